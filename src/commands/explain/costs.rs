//! The cost of a module as a run goes on: nanoseconds on its target, or else its count of ops.
//!
//! A step is priced by the ops that it touches, so that pricing takes time in proportion to the trace.

use rewarp_ir::{Module, Op};
use rewarp_layout::Target;
use rewarp_rewrite::{Machine, Val};

use crate::Rules;
use crate::library::cost::ModuleCost;

/// What an op costs in one run of its function.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Charge {
    pub amount: f64,
    /// How often it runs.
    pub runs: f64,
}

/// An op whose charge a step changed.
pub(super) struct Repriced {
    pub op: Op,
    pub before: Charge,
    pub after: Charge,
}

pub(super) struct CostTracker<'a> {
    rules: &'a Rules,
    pub target: Option<&'static dyn Target>,
    pub at_start: f64,
    /// By op, as it was when it was last touched.
    charges: Vec<Charge>,
}

impl<'a> CostTracker<'a> {
    pub fn start(rules: &'a Rules, module: &mut Module) -> Self {
        let target = ModuleCost::new(rules, module).ok().map(|cost| cost.target);
        let mut costs = CostTracker { rules, target, at_start: 0.0, charges: Vec::new() };
        costs.at_start = costs.total(module);
        costs
    }

    /// Prices every op anew.
    pub fn total(&mut self, module: &mut Module) -> f64 {
        let ops = Vec::from_iter(module.walk(module.root()).skip(1));
        self.reprice(module, &ops);
        ops.iter().map(|&op| self.charge(op).amount).sum()
    }

    pub fn charge(&self, op: Op) -> Charge {
        self.charges.get(op.index()).copied().unwrap_or_default()
    }

    /// Prices these ops anew, and gives those whose charge differs.
    pub fn reprice(&mut self, module: &mut Module, ops: &[Op]) -> Vec<Repriced> {
        self.charges.resize(module.op_capacity(), Charge::default());
        let live = Vec::from_iter(ops.iter().map(|&op| module.is_live(op)));
        let pricing = self.target.and(self.rules.pricing().ok());
        let mut machine = pricing.map(|stage| {
            Machine::new(&stage.program, module, &self.rules.settings(stage, self.target))
        });
        let mut changed = Vec::new();
        for (&op, is_live) in ops.iter().zip(live) {
            let after = match &mut machine {
                _ if !is_live => Charge::default(),
                Some(machine) => charge(machine, op).unwrap_or_default(),
                None => Charge { amount: 1.0, runs: 1.0 },
            };
            let before = std::mem::replace(&mut self.charges[op.index()], after);
            changed.extend((before.amount != after.amount).then_some(Repriced {
                op,
                before,
                after,
            }));
        }
        changed
    }
}

fn charge(machine: &mut Machine<'_>, op: Op) -> Option<Charge> {
    let mut call =
        |name| match machine.evaluate(machine.program.export(name)?.function, &[op.into()]) {
            Ok(Val::Float(number)) => Some(number.0),
            _ => None,
        };
    Some(Charge { amount: call("price")?, runs: call("frequency")? })
}
