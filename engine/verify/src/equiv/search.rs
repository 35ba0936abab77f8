//! Tries inputs on one pair of functions until they differ or the work allowed is done.

use rewarp_ir::{Module, Op, Type, Value};
use rewarp_layout::Layouts;

use super::edges::Dice;
use super::inputs::{Flavour, Generator, Plan};
use super::judge::{Findings, Judge, Mismatch, Outcome};
use super::{Counterexample, Effort, Evidence, Options, Verdict};
use crate::interpret::kind::Kind;
use crate::interpret::machine::{Inputs, Machine, Reason, Stop};
use crate::interpret::program::Program;

/// One function, compiled.
pub(super) struct Side<'m> {
    pub module: &'m Module,
    pub function: Op,
    pub program: Program,
}

impl<'m> Side<'m> {
    pub fn new(module: &'m Module, function: Op, layouts: &Layouts) -> Self {
        Self { module, function, program: Program::compile(module, layouts, function) }
    }

    pub fn arguments(&self) -> &'m [Value] {
        self.module.entry_block(self.function, 0).map_or(&[], |block| self.module.arguments(block))
    }

    fn signature(&self) -> Type {
        let declared = self
            .module
            .attr(self.function, "function_type")
            .and_then(|attr| attr.as_type()?.as_function());
        Type::function(&self.module.types(self.arguments()), declared.unwrap_or_default().1)
    }

    pub fn parameters(&self) -> impl Iterator<Item = Kind> {
        self.arguments().iter().flat_map(|&value| Kind::of(self.module.ty(value)))
    }

    pub fn results(&self) -> impl Iterator<Item = Kind> {
        let declared = self
            .module
            .attr(self.function, "function_type")
            .and_then(|attr| attr.as_type()?.as_function());
        declared.unwrap_or_default().1.iter().flat_map(|&ty| Kind::of(ty))
    }

    fn locate(&self, op: Op) -> String {
        let place = self.module.source().zip(self.module.span(op));
        let place = place.map(|(source, span)| {
            format!(" at {}:{}", source.name(), source.line_column(span.start).0)
        });
        format!("{}{}", self.module.name(op), place.unwrap_or_default())
    }

    pub fn explain(&self, stop: &Stop) -> String {
        stop.at.map_or_else(
            || stop.detail.to_string(),
            |op| format!("{} ({})", stop.detail, self.locate(op)),
        )
    }

    fn cannot_run(&self, stop: &Stop) -> String {
        format!("cannot run {}: {}", self.locate(stop.at.unwrap_or(self.function)), stop.detail)
    }

    fn run<'a>(
        &'a self,
        inputs: &'a Inputs,
        fuel: u64,
        widen_sums: bool,
        spent: &mut u64,
    ) -> Outcome<'a> {
        let mut machine = Machine::new(&self.program, inputs, fuel, widen_sums);
        let results = machine.call(0, inputs.arguments.iter().cloned().collect());
        *spent += fuel - machine.fuel;
        Outcome { side: self, machine, results }
    }
}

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
            finished: 0,
            too_long: 0,
            evidence: Evidence { stores: a.program.stores.len(), ..Evidence::default() },
            stored: vec![false; a.program.stores.len()],
            approximate: 0,
            far_off: (0, None),
            first_stop: None,
            doubt: unsupported(a).or_else(|| unsupported(b)),
        };
        match search.try_all() {
            Err(different) => different,
            Ok(()) => search.conclude().unwrap_or_else(undecided),
        }
    }

    fn has_work_left(&self) -> bool {
        const ENOUGH_RUNS: usize = 3;
        let has_seen_little = self.evidence.runs < ENOUGH_RUNS && self.doubt.is_none();
        self.spent < if has_seen_little { self.limits.ceiling() } else { self.limits.work }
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
            self.evidence.exhaustive = self.has_work_left() && self.too_long == 0;
            return Ok(());
        }
        let is_kernel = self.generator.is_kernel();
        let (mut good, mut planned) = (Vec::<Plan>::new(), 0);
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
            let plan = self.generator.plan(planned, &good, &mut dice);
            planned += 1;
            if self.trial(&self.generator.realize(&plan), plan.flavour)? {
                good.push(plan);
            }
        }
        Ok(())
    }

    /// Runs both sides on one input, and says whether that is worth varying.
    fn trial(&mut self, inputs: &Inputs, flavour: Flavour) -> Result<bool, Verdict> {
        let start = self.spent;
        self.spent += inputs.arguments.iter().map(|argument| argument.len() as u64).sum::<u64>();
        let ours = self.a.run(inputs, self.fuel, false, &mut self.spent);
        if !self.goes_on_after(&ours, self.spent - start) {
            return Ok(false);
        }
        let theirs = self.b.run(inputs, self.limits.ceiling(), false, &mut self.spent);
        if let Err(stop @ Stop { reason: Reason::OutOfFuel | Reason::Unsupported, .. }) =
            &theirs.results
        {
            self.doubt.get_or_insert_with(|| match stop.reason {
                Reason::OutOfFuel => "B runs far longer than A, or for ever".into(),
                _ => self.b.cannot_run(stop),
            });
            return Ok(false);
        }
        let mut judged = Judge::compare(&ours, &theirs, &self.generator, flavour);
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
            return Ok(false);
        }
        if theirs.machine.trace.synchronizations < trace.synchronizations {
            self.doubt.get_or_insert_with(|| "B has fewer barriers or waits than A, and races between threads are not modelled".into());
        }
        self.approximate += findings.approximate;
        self.far_off.0 += findings.far_off;
        if let (None, Some(mismatch)) = (&self.far_off.1, findings.first_far_off) {
            self.far_off.1 = Some(self.refutation(inputs, mismatch));
        }
        self.evidence.runs += usize::from(findings.observed);
        self.evidence.within_tolerance |= findings.tolerated;
        self.stored.iter_mut().zip(&trace.stored).for_each(|(ever, now)| *ever |= now);
        Ok(findings.observed && (self.stored.is_empty() || trace.stored_numbers))
    }

    /// Notes how A's run ended, and says whether B must match it.
    fn goes_on_after(&mut self, ours: &Outcome, work: u64) -> bool {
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
            Reason::Unsupported => drop(self.doubt.get_or_insert_with(|| self.a.cannot_run(stop))),
            Reason::OutOfFuel => {
                self.too_long += 1;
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
        Ok(Verdict::Same(self.evidence))
    }
}
