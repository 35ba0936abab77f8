//! Tries inputs on one pair of functions until they differ or the work allowed is done.

use super::coverage::Coverage;
use super::edges::Rng;
use super::inputs::{Flavour, Generator, Plan};
use super::judge::{Findings, Judge, Mismatch, Outcome};
use super::postponed::{Cutoff, Postponed, Retry};
use super::side::Side;
use super::{Comparison, Counterexample, Effort, Evidence, Options, Verdict, races};
use crate::interpret::kind::Kind;
use crate::interpret::machine::{Inputs, Mode, Reason, Stop};

/// The work of setting up and comparing two runs.
const TRIAL_COST: u64 = 400;

struct Limits {
    trials: u64,
    kernel_trials: u64,
    exhaustive_bits: u64,
    /// The work after which no new input is tried, unless little has been seen.
    work: u64,
    /// The most work of a run that is made just because it is long.
    long_run: u64,
}

impl Limits {
    fn of(effort: Effort) -> Self {
        let (trials, kernel_trials, exhaustive_bits, work, long_run) = match effort {
            Effort::Quick => (160, 48, 8, 1 << 21, 0),
            Effort::Moderate => (1000, 200, 12, 1 << 24, 0),
            Effort::Patient => (3000, 400, 12, 1 << 23, 1 << 23),
            Effort::Thorough => (30_000, 3000, 16, 1 << 27, 1 << 25),
        };
        Self { trials, kernel_trials, exhaustive_bits, work, long_run }
    }

    /// Long runs are left for last, so that they do not take the work of many short ones.
    fn first_fuel(&self) -> u64 {
        if self.long_run >= self.work { self.work / 64 } else { self.work / 12 }
    }

    /// The most work of one run, and of a search that has seen little.
    fn ceiling(&self) -> u64 {
        8 * self.work
    }
}

/// How many times the work of A makes an unfinished run of B suspect.
const FAR_LONGER: u64 = 256;

/// How much a trial invites variations on its input.
#[derive(Clone, Copy, PartialEq)]
enum Novelty {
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
    options: &'a Options,
    mode: Mode,
    spent: u64,
    /// The fuel of A's next run: low, to cut long loops short, unless no run needs so little.
    fuel: u64,
    /// Whether B's next run gets all the fuel there is.
    is_patient: bool,
    postponed: Postponed,
    coverage: [Coverage; 2],
    finished: u64,
    too_long: u64,
    /// Whether a run was given up that a patient search would make.
    skipped_long_run: bool,
    /// Whether the next run follows the threads, whatever its turn.
    watches_threads: bool,
    evidence: Evidence,
    stored: Vec<bool>,
    approximate: u64,
    far_off: (u64, Option<Verdict>),
    /// Why A's first unfinished run ended.
    first_stop: Option<Stop>,
    /// Why the verdict cannot be "same".
    doubt: Option<String>,
    /// Whether that doubt is of something that the programs were seen to do differently.
    is_suspicious: bool,
    /// Why no input can be run.
    obstacle: Option<Stop>,
}

impl<'a> Search<'a> {
    pub fn run(name: &'a str, a: &'a Side, b: &'a Side, options: &'a Options) -> Comparison {
        let undecided = |reason: String| Verdict::Undecided(format!("@{name}: {reason}"));
        let (inputs, results) = a.signature().as_function().unwrap_or_default();
        let generator = (inputs.iter().chain(results).try_for_each(|&ty| Kind::of(ty).map(drop)))
            .and_then(|()| Generator::new(a, b, options.aliasing));
        let generator = match generator {
            Ok(generator) => generator,
            Err(stop) => return undecided(stop.detail.into()).into(),
        };
        let counts = |side: &Side| {
            side.signature().as_function().map(|(inputs, results)| (inputs.len(), results.len()))
        };
        if counts(a) != counts(b)
            || !a.parameters().eq(b.parameters())
            || !a.results().eq(b.results())
        {
            let [before, after] = [a, b].map(|side| side.signature().to_string());
            return Counterexample::of_interface(name, "the signatures differ", &before, &after)
                .into();
        }
        let limits = Limits::of(options.effort);
        let unsupported =
            |side: &Side| side.program.unsupported.last().map(|stop| side.cannot_run(stop));
        let mut search = Search {
            name,
            a,
            b,
            generator,
            options,
            mode: a.mode_with(b),
            spent: 0,
            fuel: limits.first_fuel(),
            limits,
            is_patient: false,
            postponed: Postponed::default(),
            coverage: [a, b].map(|side| Coverage::new(&side.program)),
            finished: 0,
            too_long: 0,
            skipped_long_run: false,
            watches_threads: false,
            evidence: Evidence { stores: a.program.stores.len(), ..Evidence::default() },
            stored: vec![false; a.program.stores.len()],
            approximate: 0,
            far_off: (0, None),
            first_stop: None,
            doubt: unsupported(a).or_else(|| unsupported(b)),
            is_suspicious: false,
            obstacle: None,
        };
        let ended = search.try_all().and_then(|()| search.retry_postponed());
        let Search { spent: work, is_suspicious, skipped_long_run, .. } = search;
        let unreached = search.coverage[0].unreached(&a.program).collect();
        let verdict = ended.err().unwrap_or_else(|| search.conclude().unwrap_or_else(undecided));
        Comparison { verdict, work, is_suspicious, skipped_long_run, unreached }
    }

    fn has_work_left(&self) -> bool {
        const ENOUGH_RUNS: usize = 3;
        let has_seen_all =
            !self.stored.contains(&false) && self.coverage.iter().all(Coverage::is_complete);
        self.obstacle.is_none()
            && self.spent
                < match self.doubt {
                    None if self.evidence.runs < ENOUGH_RUNS => self.limits.ceiling(),
                    None if !has_seen_all => 2 * self.limits.work,
                    _ => self.limits.work,
                }
    }

    fn try_all(&mut self) -> Result<(), Verdict> {
        let mut rng = Rng(self.options.seed);
        if let Some(bits) =
            self.generator.input_bits().filter(|&bits| bits <= self.limits.exhaustive_bits)
        {
            // One input is all there is to try, so it may take all the fuel.
            self.fuel = if bits == 0 { self.limits.ceiling() } else { self.fuel };
            let mut patterns = 0..1 << bits;
            while let Some(pattern) = patterns.next().filter(|_| self.has_work_left()) {
                // An odd factor visits every pattern, but not the small ones first.
                let (inputs, flavour) = self.generator.enumerate(pattern * 0x9E37, rng.next());
                self.trial(&inputs, flavour)?;
            }
            // Each input met just one choice of the uninterpreted functions, so those need more trials.
            if [self.a, self.b].iter().all(|side| side.program.uninterpreted.is_empty()) {
                self.evidence.exhaustive = self.has_work_left() && self.too_long == 0;
                return Ok(());
            }
        }
        let is_kernel = self.generator.is_kernel;
        let (mut good, mut novel, mut planned) = (Vec::<Plan>::new(), Vec::new(), 0);
        for trial in 0..if is_kernel { self.limits.kernel_trials } else { self.limits.trials } {
            if !self.has_work_left() {
                break;
            }
            if let Some((inputs, flavour)) =
                (trial % 2 == 1).then(|| self.generator.corner(trial / 2, rng.next())).flatten()
            {
                self.trial(&inputs, flavour)?;
                continue;
            }
            let parents = if novel.len() > 1 && rng.one_in(2) { &novel } else { &good };
            let plan = self.generator.plan(planned, parents, &mut rng);
            planned += 1;
            match self.trial(&self.generator.realize(&plan), plan.flavour)? {
                Novelty::None => continue,
                Novelty::Observed => {}
                Novelty::New => novel.push(plan.clone()),
            }
            good.push(plan);
        }
        Ok(())
    }

    /// Gives more fuel to the runs of B that ran out, to those of A that got where no other did, and
    /// to one run of A of each length that can be afforded.
    fn retry_postponed(&mut self) -> Result<(), Verdict> {
        let (work, limit) = (self.limits.work, self.spent + self.limits.ceiling() / 2);
        self.is_patient = true;
        for fuel in [work / 3, work].map(|fuel| fuel.max(self.fuel)) {
            for Retry { inputs, flavour, cutoff } in self.postponed.take() {
                self.fuel = match cutoff {
                    Cutoff::NewBlocks(visits) if !self.coverage[0].lacks(&visits) => continue,
                    Cutoff::Long(magnitude) => 4 << magnitude,
                    _ => fuel,
                };
                if self.spent < limit && self.obstacle.is_none() {
                    self.trial(&inputs, flavour)?;
                }
            }
        }
        Ok(())
    }

    /// Keeps the input of a run of A that ran out of fuel, if it is worth another try.
    fn postpone(&mut self, ours: &Outcome, flavour: Flavour, work: u64) {
        let (trace, coverage) = (&ours.machine.trace, &self.coverage[0]);
        let needed = trace.foreseen_work.saturating_add(work);
        self.skipped_long_run |=
            trace.foreseen_work > 0 && needed <= Limits::of(Effort::Patient).long_run;
        let cutoff = if needed > self.limits.ceiling() {
            return;
        } else if coverage.lacks(&trace.visits) {
            Cutoff::NewBlocks(trace.visits.clone())
        } else if trace.foreseen_work > 0 && needed <= self.limits.long_run && !self.is_patient {
            Cutoff::Long(needed.ilog2())
        } else {
            return;
        };
        self.postponed.add(ours.machine.inputs, flavour, cutoff, coverage);
    }

    /// Runs both sides on one input.
    fn trial(&mut self, inputs: &Inputs, flavour: Flavour) -> Result<Novelty, Verdict> {
        // Following the threads is slow, and races depend on the path far more than on the data.
        const WATCHED_RUNS: u64 = 8;
        let (start, mut mode) = (self.spent, self.mode.clone());
        let is_watched = std::mem::take(&mut self.watches_threads)
            || self.finished < WATCHED_RUNS / 2
            || self.finished % WATCHED_RUNS == 2;
        mode.watches_shared_memory &= is_watched;
        self.spent += TRIAL_COST + inputs.lanes() as u64;
        let ours = self.a.run(inputs, self.fuel, &mode, &mut self.spent);
        let (work, ceiling) = (self.spent - start, self.limits.ceiling());
        if !self.goes_on_after(&ours, flavour, work) {
            return Ok(Novelty::None);
        }
        let fuel = if self.is_patient { ceiling } else { (2 * self.fuel).min(ceiling) };
        let theirs = self.b.run(inputs, fuel, &mode, &mut self.spent);
        if let Err(
            stop @ Stop {
                reason: Reason::OutOfFuel | Reason::OutOfMemory | Reason::Unsupported,
                ..
            },
        ) = &theirs.results
        {
            match stop.reason {
                Reason::OutOfFuel if fuel < ceiling => {
                    self.too_long += 1;
                    self.postponed.add(inputs, flavour, Cutoff::OnlyB, &self.coverage[0]);
                }
                // A tiled loop may well take some times the work.
                Reason::OutOfFuel if work * FAR_LONGER > ceiling => self.too_long += 1,
                Reason::OutOfFuel => self.suspect("B runs far longer than A, or for ever".into()),
                _ => self.have_doubt(self.b.cannot_run(stop)),
            }
            return Ok(Novelty::None);
        }
        // MLIR composes affine maps as if their integers had no bounds.
        if theirs.results.as_ref().is_err_and(|stop| stop.detail == Stop::AFFINE_OVERFLOW) {
            return Ok(Novelty::None);
        }
        let mut judged = Judge::compare(&ours, &theirs, &self.generator, flavour);
        let is_out_of_range = |address| self.generator.is_out_of_range(address);
        if judged.is_err() && ours.machine.memory.touched().any(is_out_of_range) {
            return Ok(Novelty::None);
        }
        let trace = &ours.machine.trace;
        if judged.is_err() && trace.sums != 0 && trace.sums != theirs.machine.trace.sums {
            let mode = Mode { widens_sums: true, ..mode.clone() };
            let [ours, theirs] = [self.a, self.b]
                .map(|side| side.run(inputs, self.limits.ceiling(), &mode, &mut self.spent));
            let widened = match ours.results {
                Ok(_) => Judge::compare(&ours, &theirs, &self.generator, flavour),
                Err(_) => Ok(Findings::default()),
            };
            judged = widened
                .map(|findings| Findings { tolerated: findings.observed, ..findings })
                .or(judged);
        }
        let is_far_off = judged.as_ref().is_ok_and(|findings| findings.far_off > 0);
        if (judged.is_err() || is_far_off)
            && trace.applications != theirs.machine.trace.applications
            && let Some(op) = self.op_of_unknown_meaning()
            && !self.mistakes_one_op_for_another(inputs, flavour)
        {
            self.is_suspicious = true;
            return Err(Verdict::Undecided(format!(
                "@{}: whether they differ depends on what {op} computes, which is not known",
                self.name
            )));
        }
        let findings = judged.map_err(|mismatch| self.refutation(inputs, mismatch))?;
        if ours.results.is_err() {
            return Ok(Novelty::None);
        }
        let may_race = races::compare(&ours, &theirs, &self.generator);
        if let Some(why) = may_race.map_err(|race| self.refutation(inputs, race))? {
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
            return Ok(Novelty::None);
        }
        let [of_a, of_b] = &mut self.coverage;
        let is_new = of_a.add(&trace.visits) | of_b.add(&theirs.machine.trace.visits);
        if is_new && !is_watched && self.mode.watches_shared_memory {
            self.watches_threads = true;
            self.trial(inputs, flavour)?;
        }
        Ok(if is_new { Novelty::New } else { Novelty::Observed })
    }

    /// An op that may be all that tells the programs apart. Where both have the same ones, other
    /// operands are a difference, unless it is a rule that is judged.
    fn op_of_unknown_meaning(&self) -> Option<String> {
        let [ours, mut theirs] = [self.a, self.b].map(Side::names_of_unknown_ops);
        // B may settle an order that A leaves open, but not the reverse.
        theirs.retain(|name| *name != "tt.cat" || ours.contains(name));
        let may_be_equal = self.options.trusts_unknown_ops || ours != theirs;
        ours.iter().chain(&theirs).next().filter(|_| may_be_equal).map(|name| format!("`{name}`"))
    }

    /// Would the programs agree if two of A's ops that only differ in attributes were one?
    fn mistakes_one_op_for_another(&mut self, inputs: &Inputs, flavour: Flavour) -> bool {
        // Otherwise the two could only agree by chance.
        if !self.a.has_unknown_ops_that_differ_in_attributes() {
            return false;
        }
        let mode = Mode { ignores_attributes: true, ..self.mode.clone() };
        let [ours, theirs] = [self.a, self.b]
            .map(|side| side.run(inputs, self.limits.ceiling(), &mode, &mut self.spent));
        ours.results.is_ok()
            && self.b.shares_unknown_ops_with(self.a)
            && Judge::compare(&ours, &theirs, &self.generator, flavour)
                .is_ok_and(|findings| findings.far_off == 0)
    }

    fn suspect(&mut self, why: String) {
        (self.doubt, self.is_suspicious) = (Some(why), true);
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
                self.fuel = (2 * work).max(self.limits.first_fuel());
            }
            return true;
        };
        self.first_stop.get_or_insert_with(|| stop.clone());
        match stop.reason {
            Reason::Unsupported => self.have_doubt(self.a.cannot_run(stop)),
            Reason::OutOfFuel | Reason::OutOfMemory => {
                let trace = &ours.machine.trace;
                let is_hopeless = stop.reason == Reason::OutOfMemory
                    || trace.foreseen_work > self.limits.ceiling();
                if is_hopeless && !trace.has_branched && self.generator.has_static_shapes() {
                    self.obstacle = Some(stop.clone());
                }
                self.too_long += 1;
                if !is_hopeless {
                    self.postpone(ours, flavour, work);
                }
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
            seed: self.options.seed,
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
        if let (0, Some(stop)) =
            (self.finished, self.obstacle.as_ref().or(self.first_stop.as_ref()))
        {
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
