//! The cost of a module as a run goes on: nanoseconds on its target, or else its count of ops.

use rewarp_ir::Module;
use rewarp_layout::Target;

use crate::Rules;
use crate::commands::explain::trace::Step;
use crate::library::cost::ModuleCost;

/// Pricing a large module after each of many steps would be quadratic. So each line that a step
/// changes earns the pricing of this many ops, and a step that cannot pay for all goes unpriced.
const OPS_PER_LINE: usize = 25;
const OPS_AT_START: usize = 100_000;

pub(crate) struct CostTracker<'a> {
    /// With the pricing as their last file.
    rules: &'a Rules,
    pub(super) target: Option<&'static dyn Target>,
    pub(super) before: Option<f64>,
    pub(super) steps: Vec<Option<f64>>,
    pub(super) after: Option<f64>,
    credit: usize,
    /// The ops of the module when it was last priced.
    size: usize,
}

impl<'a> CostTracker<'a> {
    pub fn start(rules: &'a Rules, module: &Module) -> Self {
        let target = ModuleCost::new(rules, &mut module.clone()).ok().map(|cost| cost.target);
        let mut costs = CostTracker {
            rules,
            target,
            before: None,
            steps: Vec::new(),
            after: None,
            credit: OPS_AT_START,
            size: 0,
        };
        costs.before = costs.measure(module);
        costs
    }

    pub fn step(&mut self, module: &Module, step: &Step) {
        self.credit += OPS_PER_LINE * (step.removed.len() + step.added.len());
        let cost = self.credit.checked_sub(self.size).and_then(|left| {
            self.credit = left;
            self.measure(module)
        });
        self.steps.push(cost);
    }

    /// What is left of dead code goes after the last step.
    pub fn finish(&mut self, module: &Module) {
        self.after = self.measure(module);
    }

    fn measure(&mut self, module: &Module) -> Option<f64> {
        self.size = module.op_capacity();
        match self.target {
            Some(_) => {
                ModuleCost::new(self.rules, &mut module.clone()).ok().map(|cost| cost.total.ns)
            }
            None => Some(module.walk(module.root()).skip(1).count() as f64),
        }
    }
}
