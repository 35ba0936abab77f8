//! Runs a program's phases over a module.

mod constants;
mod cse;
mod ledger;
mod report;
mod runaway;
mod worklist;

use std::time::Instant;

use rewarp_dsl::Program;
use rewarp_dsl::matcher::{Access, Answer, DecisionTree, Select};
use rewarp_dsl::program::{PatternId, Phase, PhaseKind};
use rewarp_ir::{Change, Checkpoint, Module, Op};

pub(crate) use ledger::Ledger;
pub use report::{Cause, Failure, Firing, Observer, Report, RuleStats};
use worklist::Worklist;

use crate::eval::access;
use crate::{Machine, Outcome, Settings, Val};

/// The most rounds of a `repeat`.
const MAX_ROUNDS: usize = 1000;

/// Going backward along a chain of replacements moves the same uses again and again. So after this many
/// firings of this many changes, a sweep goes on from the first op.
const HEAVY_FIRINGS: usize = 16;
const HEAVY_CHANGES: usize = 256;

/// Applies the program to the module. After a failure, the module holds the firings before it.
pub fn run(
    program: &Program,
    module: &mut Module,
    settings: &Settings,
    observer: &mut dyn Observer,
) -> Result<Report, Box<Failure>> {
    let mut driver = Driver::new(program, module, settings, observer);
    for phase in &program.phases {
        let (started, earlier) = (Instant::now(), driver.firings());
        driver.machine.ledger.runaway.restart(driver.machine.module);
        driver.phase(phase)?;
        let firings = driver.firings() - earlier;
        driver.machine.ledger.report.phases.push((firings, started.elapsed()));
    }
    let remarks = report::remarks(driver.machine.module, &driver.machine.remarks);
    Ok(Report { remarks, unsupported: driver.machine.unsupported, ..driver.machine.ledger.report })
}

/// Tries one rule on one op, and says whether it fired.
pub fn fire(
    program: &Program,
    module: &mut Module,
    settings: &Settings,
    (pattern, root): (PatternId, Op),
) -> Result<bool, Box<Failure>> {
    let (start, mut observer) = (module.checkpoint(), ());
    let mut driver = Driver::new(program, module, settings, &mut observer);
    driver.machine.ledger.runaway.restart(driver.machine.module);
    driver.try_rule(pattern, root, start)
}

struct Driver<'a> {
    machine: Machine<'a>,
    settings: &'a Settings,
    worklist: Worklist,
    candidates: Vec<PatternId>,
    heavy_firings: usize,
}

type Driven<T> = Result<T, Box<Failure>>;

impl<'a> Driver<'a> {
    fn new(
        program: &'a Program,
        module: &'a mut Module,
        settings: &'a Settings,
        observer: &'a mut dyn Observer,
    ) -> Self {
        let mut machine = Machine::new(program, module, settings);
        machine.ledger.report.rules = vec![RuleStats::default(); program.patterns.len()];
        if settings.timed {
            machine.ledger.report.functions = vec![Default::default(); program.functions.len()];
        }
        machine.ledger.observer = Some(observer);
        Driver {
            machine,
            settings,
            worklist: Worklist::default(),
            candidates: Vec::new(),
            heavy_firings: 0,
        }
    }

    fn is_stopped(&self) -> bool {
        self.machine.ledger.is_stopped()
    }

    fn firings(&self) -> u64 {
        self.machine.ledger.report.firings
    }

    fn phase(&mut self, phase: &Phase) -> Driven<()> {
        if self.is_stopped() {
            return Ok(());
        }
        self.observe(|observer, machine| observer.phase_started(machine, phase));
        match &phase.kind {
            // A guard may look far beyond the ops that a change puts on the worklist, so sweep again.
            PhaseKind::Greedy(rules) => while self.fires(|driver| driver.drain(rules))? {},
            PhaseKind::Once { rules, reverse } => {
                let module = &*self.machine.module;
                let mut ops: Vec<Op> = module.walk(module.root()).skip(1).collect();
                if *reverse {
                    ops.reverse();
                }
                ops.into_iter().try_for_each(|op| self.visit(op, rules))?;
                self.worklist.clear();
            }
            PhaseKind::Cse => {
                cse::merge_equal_ops(self.machine.module);
                self.machine.module.commit();
            }
            PhaseKind::Repeat(phases) => {
                let mut rounds = 0;
                while self
                    .fires(|driver| phases.iter().try_for_each(|phase| driver.phase(phase)))?
                {
                    rounds += 1;
                    if rounds == MAX_ROUNDS && self.settings.max_rewrites.is_none() {
                        return Err(self.machine.endless());
                    }
                }
            }
        }
        self.observe(|observer, machine| observer.phase_ended(machine, phase));
        Ok(())
    }

    fn fires(&mut self, work: impl FnOnce(&mut Self) -> Driven<()>) -> Driven<bool> {
        let firings = self.firings();
        work(self)?;
        Ok(self.firings() != firings && !self.is_stopped())
    }

    /// Visits the ops from the last to the first, as MLIR does, and again those near a change.
    fn drain(&mut self, rules: &DecisionTree) -> Driven<()> {
        let module = &*self.machine.module;
        let mut ops = module.walk_post_order(module.root());
        ops.pop();
        // IR on which no rule fires stays as it is written.
        if self.machine.program.follows_mlir && self.firings() > 0 {
            constants::gather(self.machine.module, &ops);
        }
        if self.machine.program.follows_mlir {
            // MLIR queues an op's ancestors with it, so they wait for all but their first op.
            let module = &*self.machine.module;
            let with_ancestors = |&op: &Op| {
                module.ancestors(op).take(if module.prev_op(op).is_none() { usize::MAX } else { 1 })
            };
            ops = ops.iter().flat_map(with_ancestors).filter(|&op| op != module.root()).collect();
        }
        self.shuffle(&mut ops);
        self.worklist.fill(ops);
        let mut may_turn = !self.machine.program.follows_mlir;
        self.heavy_firings = 0;
        while let Some(op) = self.worklist.pop() {
            self.visit(op, rules)?;
            if self.heavy_firings > HEAVY_FIRINGS && std::mem::take(&mut may_turn) {
                self.worklist.turn_round();
            }
        }
        Ok(())
    }

    fn shuffle<T: std::hash::Hash>(&self, items: &mut [T]) {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        if let Some(seed) = self.settings.shuffle {
            items.sort_by_cached_key(|item| {
                BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, item))
            });
        }
    }

    #[inline]
    fn visit(&mut self, op: Op, rules: &DecisionTree) -> Driven<()> {
        let module = &*self.machine.module;
        if !module.is_live(op) || self.is_stopped() {
            return Ok(());
        }
        let start = module.checkpoint();
        if module.is_dead(op) {
            self.machine.module.erase_op(op);
            self.machine.erase_dead(start);
            self.commit(start);
            return Ok(());
        }
        let mut candidates = std::mem::take(&mut self.candidates);
        rules.candidates(&|path| ask(module, op, path), usize::MAX, &mut candidates);
        if self.settings.shuffle.is_some() {
            self.shuffle(&mut candidates);
            candidates
                .sort_by_key(|&id| std::cmp::Reverse(self.machine.program.patterns[id].benefit));
        }
        for &pattern in &candidates {
            if self.try_rule(pattern, op, start)? {
                break;
            }
        }
        self.candidates = candidates;
        Ok(())
    }

    fn try_rule(&mut self, id: PatternId, root: Op, start: Checkpoint) -> Driven<bool> {
        let machine = &mut self.machine;
        let pattern = &machine.program.patterns[id];
        let started = self.settings.timed.then(Instant::now);
        let decisions = machine.decisions();
        // `cheaper` has to be able to undo all of a rewrite.
        machine.ledger.running = pattern.cheaper.is_none().then_some(id);
        let outcome = machine.attempt(id, root);
        machine.ledger.running = None;
        let stats = &mut machine.ledger.report.rules[id];
        stats.attempts += 1;
        stats.time += started.map(|started| started.elapsed()).unwrap_or_default();
        if let Some(failure) = machine.ledger.failure.take() {
            return Err(failure);
        }
        match outcome {
            Ok(Outcome::Fired) => {}
            Ok(_) => return Ok(false),
            Err(stop) => {
                let error = stop.into_diagnostic(machine.program);
                return Err(machine.blame(Cause::Error, error, id, root));
            }
        }
        if machine.module.checkpoint() != machine.ledger.settled {
            machine.keep_firing(id, root, decisions)?;
        }
        self.commit(start);
        Ok(true)
    }

    /// Lets the observer use the machine that holds it.
    fn observe(&mut self, event: impl FnOnce(&mut dyn Observer, &mut Machine<'_>)) {
        if let Some(observer) = self.machine.ledger.observer.take() {
            event(observer, &mut self.machine);
            self.machine.ledger.observer = Some(observer);
        }
    }

    /// Keeps the changes, and queues the ops that they may have made match.
    #[inline]
    fn commit(&mut self, start: Checkpoint) {
        let module = &*self.machine.module;
        self.heavy_firings += usize::from(module.changes_since(start).len() > HEAVY_CHANGES);
        for &change in module.changes_since(start) {
            let near = match change {
                Change::Created(op) | Change::Inserted(op) | Change::Modified(op) => Some(op),
                Change::UseRemoved(value, _) if module.has_one_use(value) => {
                    module.defining_op(value)
                }
                _ => None,
            };
            if let Some(op) = near.filter(|&op| module.is_live(op) && op != module.root()) {
                self.worklist.push(op);
            }
        }
        self.machine.module.commit();
    }
}

/// Answers one of the decision tree's questions.
#[inline]
fn ask(module: &Module, mut root: Op, mut path: &[Access]) -> Option<Answer> {
    while let [Access::Operand(Select::At(index)), Access::Definer, rest @ ..] = path {
        (root, path) = (module.defining_op(*module.operands(root).get(*index)?)?, rest);
    }
    if path.is_empty() {
        return Some(Answer::OpName(module.name(root)));
    }
    match path.iter().fold(Val::Op(root), |owner, &step| access::read(module, &owner, step)) {
        Val::Op(op) => Some(Answer::OpName(module.name(op))),
        Val::Attr(attr) => Some(Answer::Attr(attr)),
        Val::Type(ty) => Some(Answer::Type(ty)),
        _ => None,
    }
}
