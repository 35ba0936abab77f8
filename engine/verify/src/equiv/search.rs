//! Tries inputs on one pair of functions until they differ or the work allowed is done.

use super::coverage::Coverage;
use super::edges::Dice;
use super::inputs::{Flavour, Generator, Plan};
use super::judge::{Findings, Judge, Mismatch, Outcome};
use super::side::Side;
use super::{Counterexample, Effort, Evidence, Options, Verdict};
use crate::interpret::kind::Kind;
use crate::interpret::machine::{Inputs, Reason, Stop};

struct Limits {
    trials: u64,
    kernel_trials: u64,
    exhaustive_bits: u64,
    /// The work after which no new input is tried, unless little has been seen.
    work: u64,
}

impl Limits {
    fn of(effort: Effort) -> Self {
        let (trials, kernel_trials, exhaustive_bits, work) = match effort {
            Effort::Quick => (160, 48, 8, 1 << 21),
            Effort::Moderate => (2000, 200, 12, 1 << 24),
            Effort::Thorough => (30_000, 3000, 16, 1 << 27),
        };
        Self { trials, kernel_trials, exhaustive_bits, work }
    }

    /// The most work of one run, and of a search that has seen little.
    fn ceiling(&self) -> u64 {
        8 * self.work
    }
}

/// An input on which a run was cut short, to be tried again once the cheap ones are done.
struct Postponed {
    inputs: Inputs,
    flavour: Flavour,
    /// Where A got to; `None` if it finished, and B did not.
    visits: Option<Vec<u8>>,
}

/// How much a trial invites variations on its input.
#[derive(Clone, Copy, PartialEq)]
enum Promise {
    None,
    Observed,
    /// It took a path that no other had.
    New,
}

pub(super) struct Search<'a> {
    name: &'a str,
    a: &'a Side<'a>,
    b: &'a Side<'a>,
    generator: Generator,
    limits: Limits,
    seed: u64,
    spent: u64,
    /// The fuel of A's next run: low, to cut long loops short, unless no run needs so little.
    fuel: u64,
    /// Whether B's next run gets all the fuel there is.
    is_patient: bool,
    postponed: Vec<Postponed>,
    coverage: [Coverage; 2],
    finished: u64,
    too_long: u64,
    evidence: Evidence,
    stored: Vec<bool>,
    approximate: u64,
    far_off: (u64, Option<Verdict>),
    /// Why A's first unfinished run ended.
    first_stop: Option<Stop>,
    /// Why the verdict cannot be "same".
    doubt: Option<String>,
}

impl<'a> Search<'a> {
    pub fn run(name: &'a str, a: &'a Side, b: &'a Side, options: &Options) -> Verdict {
        let undecided = |reason: String| Verdict::Undecided(format!("@{name}: {reason}"));
        let (inputs, results) = a.signature().as_function().unwrap_or_default();
        let generator = (inputs.iter().chain(results).try_for_each(|&ty| Kind::of(ty).map(drop)))
            .and_then(|()| Generator::new(a, b, options.aliasing));
        let generator = match generator {
            Ok(generator) => generator,
            Err(stop) => return undecided(stop.detail.into()),
        };
        let counts = |side: &Side| {
            side.signature().as_function().map(|(inputs, results)| (inputs.len(), results.len()))
        };
        if counts(a) != counts(b)
            || !a.parameters().eq(b.parameters())
            || !a.results().eq(b.results())
        {
            let [before, after] = [a, b].map(|side| side.signature().to_string());
            return Counterexample::of_interface(name, "the signatures differ", &before, &after);
        }
        let limits = Limits::of(options.effort);
        let unsupported =
            |side: &Side| side.program.unsupported.last().map(|stop| side.cannot_run(stop));
        let mut search = Search {
            name,
            a,
            b,
            generator,
            seed: options.seed,
            spent: 0,
            fuel: limits.work / 12,
            limits,
            is_patient: false,
            postponed: Vec::new(),
            coverage: [a, b].map(|side| Coverage::new(&side.program)),
            finished: 0,
            too_long: 0,
            evidence: Evidence { stores: a.program.stores.len(), ..Evidence::default() },
            stored: vec![false; a.program.stores.len()],
            approximate: 0,
            far_off: (0, None),
            first_stop: None,
            doubt: unsupported(a).or_else(|| unsupported(b)),
        };
        match search.try_all().and_then(|()| search.retry_postponed()) {
            Err(different) => different,
            Ok(()) => search.conclude().unwrap_or_else(undecided),
        }
    }

    fn has_work_left(&self) -> bool {
        const ENOUGH_RUNS: usize = 3;
        let has_seen_all =
            !self.stored.contains(&false) && self.coverage.iter().all(Coverage::is_complete);
        self.spent
            < match self.doubt {
                None if self.evidence.runs < ENOUGH_RUNS => self.limits.ceiling(),
                None if !has_seen_all => 2 * self.limits.work,
                _ => self.limits.work,
            }
    }

    fn try_all(&mut self) -> Result<(), Verdict> {
        let mut dice = Dice(self.seed);
        if let Some(bits) =
            self.generator.input_bits().filter(|&bits| bits <= self.limits.exhaustive_bits)
        {
            // One input is all there is to try, so it may take all the fuel.
            self.fuel = if bits == 0 { self.limits.ceiling() } else { self.fuel };
            let mut patterns = 0..1 << bits;
            while let Some(pattern) = patterns.next().filter(|_| self.has_work_left()) {
                // An odd factor visits every pattern, but not the small ones first.
                let (inputs, flavour) = self.generator.enumerate(pattern * 0x9E37, dice.next());
                self.trial(&inputs, flavour)?;
            }
            // Each input met just one choice of the uninterpreted functions, so those need more trials.
            if [self.a, self.b].iter().all(|side| side.program.uninterpreted.is_empty()) {
                self.evidence.exhaustive = self.has_work_left() && self.too_long == 0;
                return Ok(());
            }
        }
        let is_kernel = self.generator.is_kernel();
        let (mut good, mut novel, mut planned) = (Vec::<Plan>::new(), Vec::new(), 0);
        for trial in 0..if is_kernel { self.limits.kernel_trials } else { self.limits.trials } {
            if !self.has_work_left() {
                break;
            }
            if let Some((inputs, flavour)) =
                (trial % 2 == 1).then(|| self.generator.corner(trial / 2, dice.next())).flatten()
            {
                self.trial(&inputs, flavour)?;
                continue;
            }
            let parents = if novel.len() > 1 && dice.one_in(2) { &novel } else { &good };
            let plan = self.generator.plan(planned, parents, &mut dice);
            planned += 1;
            match self.trial(&self.generator.realize(&plan), plan.flavour)? {
                Promise::None => continue,
                Promise::Observed => {}
                Promise::New => novel.push(plan.clone()),
            }
            good.push(plan);
        }
        Ok(())
    }

    /// Gives more fuel to the runs of B that ran out, and to those of A that got where no other did.
    fn retry_postponed(&mut self) -> Result<(), Verdict> {
        let (work, limit) = (self.limits.work, self.spent + self.limits.ceiling() / 2);
        self.is_patient = true;
        for fuel in [work / 3, work].map(|fuel| fuel.max(self.fuel)) {
            let mut postponed = std::mem::take(&mut self.postponed);
            postponed.sort_by_key(|one| one.visits.is_some());
            for Postponed { inputs, flavour, visits } in postponed {
                let is_wanted = visits.is_none_or(|visits| self.coverage[0].lacks(&visits));
                if is_wanted && self.spent < limit {
                    self.fuel = fuel;
                    self.trial(&inputs, flavour)?;
                }
            }
        }
        Ok(())
    }

    fn postpone(&mut self, inputs: &Inputs, flavour: Flavour, visits: Option<&[u8]>) {
        const MOST: usize = 16;
        self.too_long += 1;
        let coverage = &self.coverage[0];
        self.postponed
            .retain(|old| old.visits.as_ref().is_none_or(|visits| coverage.lacks(visits)));
        let alike = self.postponed.iter().filter(|old| old.visits.is_some() == visits.is_some());
        if alike.count() < MOST {
            let visits = visits.map(<[u8]>::to_vec);
            self.postponed.push(Postponed { inputs: inputs.clone(), flavour, visits });
        }
    }

    /// Runs both sides on one input.
    fn trial(&mut self, inputs: &Inputs, flavour: Flavour) -> Result<Promise, Verdict> {
        let start = self.spent;
        self.spent += inputs.arguments.iter().map(|argument| argument.len() as u64).sum::<u64>();
        let ours = self.a.run(inputs, self.fuel, false, &mut self.spent);
        let (work, ceiling) = (self.spent - start, self.limits.ceiling());
        if !self.goes_on_after(&ours, flavour, work) {
            return Ok(Promise::None);
        }
        let fuel = if self.is_patient { ceiling } else { (2 * self.fuel).min(ceiling) };
        let theirs = self.b.run(inputs, fuel, false, &mut self.spent);
        if let Err(stop @ Stop { reason: Reason::OutOfFuel | Reason::Unsupported, .. }) =
            &theirs.results
        {
            match stop.reason {
                Reason::OutOfFuel if fuel < ceiling => self.postpone(inputs, flavour, None),
                Reason::OutOfFuel => {
                    self.have_doubt("B runs far longer than A, or for ever".into())
                }
                _ => self.have_doubt(self.b.cannot_run(stop)),
            }
            return Ok(Promise::None);
        }
        let mut judged = Judge::compare(&ours, &theirs, &self.generator, flavour);
        let is_out_of_range = |address| self.generator.is_out_of_range(address);
        if judged.is_err() && ours.machine.memory.touched().any(is_out_of_range) {
            return Ok(Promise::None);
        }
        let trace = &ours.machine.trace;
        if judged.is_err() && trace.sums != 0 && trace.sums != theirs.machine.trace.sums {
            let [ours, theirs] = [self.a, self.b]
                .map(|side| side.run(inputs, self.limits.ceiling(), true, &mut self.spent));
            let widened = match ours.results {
                Ok(_) => Judge::compare(&ours, &theirs, &self.generator, flavour),
                Err(_) => Ok(Findings::default()),
            };
            judged = widened
                .map(|findings| Findings { tolerated: findings.observed, ..findings })
                .or(judged);
        }
        let findings = judged.map_err(|mismatch| self.refutation(inputs, mismatch))?;
        if ours.results.is_err() {
            return Ok(Promise::None);
        }
        if theirs.machine.trace.synchronizations < trace.synchronizations {
            let why =
                "B has fewer barriers or waits than A, and races between threads are not modelled";
            self.have_doubt(why.into());
        }
        self.approximate += findings.approximate;
        self.far_off.0 += findings.far_off;
        if let (None, Some(mismatch)) = (&self.far_off.1, findings.first_far_off) {
            self.far_off.1 = Some(self.refutation(inputs, mismatch));
        }
        self.evidence.runs += usize::from(findings.observed);
        self.evidence.within_tolerance |= findings.tolerated;
        self.stored.iter_mut().zip(&trace.stored).for_each(|(ever, now)| *ever |= now);
        if !findings.observed || !(self.stored.is_empty() || trace.stored_numbers) {
            return Ok(Promise::None);
        }
        let [of_a, of_b] = &mut self.coverage;
        let is_new = of_a.add(&trace.visits) | of_b.add(&theirs.machine.trace.visits);
        Ok(if is_new { Promise::New } else { Promise::Observed })
    }

    fn have_doubt(&mut self, why: String) {
        self.doubt.get_or_insert(why);
    }

    /// Notes how A's run ended, and says whether B must match it.
    fn goes_on_after(&mut self, ours: &Outcome, flavour: Flavour, work: u64) -> bool {
        const ATTEMPTS_BEFORE_MORE_FUEL: u64 = 4;
        let Err(stop) = &ours.results else {
            self.finished += 1;
            if self.evidence.runs == 0
                && self.fuel == self.limits.ceiling()
                && ours.machine.trace.stored_numbers
            {
                self.fuel = (2 * work).max(self.limits.work / 12);
            }
            return true;
        };
        self.first_stop.get_or_insert_with(|| stop.clone());
        match stop.reason {
            Reason::Unsupported => self.have_doubt(self.a.cannot_run(stop)),
            Reason::OutOfFuel => {
                self.postpone(ours.machine.inputs, flavour, Some(&ours.machine.trace.visits));
                if self.evidence.runs == 0 && self.too_long >= ATTEMPTS_BEFORE_MORE_FUEL {
                    self.fuel = (self.fuel * 4).min(self.limits.ceiling());
                }
            }
            Reason::Trap | Reason::UndefinedBehaviour => {}
        }
        stop.reason == Reason::Trap
    }

    fn refutation(&self, inputs: &Inputs, Mismatch { what, before, after }: Mismatch) -> Verdict {
        let opaque = [self.a, self.b]
            .into_iter()
            .find_map(|side| Some(side.locate(*side.program.uninterpreted.last()?)));
        let notes = opaque.map(|op| format!("{op} ran as an arbitrary function of its operands"));
        Verdict::Different(Box::new(Counterexample {
            function: self.name.into(),
            inputs: self.generator.show(inputs),
            what,
            before,
            after,
            notes: notes.into_iter().collect(),
            seed: self.seed,
        }))
    }

    fn conclude(mut self) -> Result<Verdict, String> {
        const FAR_OFF_SHARE: u64 = 8;
        if let (count, Some(different)) = self.far_off
            && count * FAR_OFF_SHARE > self.approximate
        {
            return Ok(different);
        }
        if let Some(doubt) = self.doubt {
            return Err(doubt);
        }
        if let (0, Some(stop)) = (self.finished, &self.first_stop) {
            let cause = if stop.reason == Reason::Trap { "it fails the assertion " } else { "" };
            return Err(format!("A finished on no input: {cause}{}", self.a.explain(stop)));
        }
        if !self.stored.is_empty() && !self.stored.contains(&true) {
            return Err(format!("saw 0 of {} stores happen", self.stored.len()));
        }
        if self.evidence.runs == 0 {
            return Err("A gave no defined result, store or side effect to compare".into());
        }
        let unseen =
            self.a.program.stores.iter().zip(&self.stored).rev().filter(|(_, seen)| !**seen);
        self.evidence.unseen_stores = unseen.map(|(&op, _)| self.a.locate(op)).collect();
        for (side, coverage) in [self.a, self.b].into_iter().zip(&self.coverage) {
            let mut unreached: Vec<_> = coverage.unreached(&side.program).collect();
            unreached.sort_by_key(|&op| side.module.span(op).map(|span| span.start));
            self.evidence.unreached.extend(unreached.into_iter().map(|op| side.locate(op)));
        }
        Ok(Verdict::Same(self.evidence))
    }
}
