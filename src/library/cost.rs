//! What a module costs, by source line. The prices themselves come from rules.

use std::collections::BTreeMap;

use rewarp_ir::{Diagnostic, Lines, Module, Op, Symbol};
use rewarp_layout::Target;
use rewarp_rewrite::{Machine, Val};

use crate::{Error, Rules};

pub const PRICING: &str = "triton/lib/pricing";

/// The cost of some ops. Time counts every run of an op; the counts are static.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    /// The estimated time, in nanoseconds.
    pub ns: f64,
    /// Layout conversions.
    pub conversions: u64,
    /// Barriers across the thread block.
    pub barriers: u64,
    /// Instructions that read or write global memory.
    pub global_accesses: u64,
    /// The most shared memory that is needed at once.
    pub shared_bytes: u64,
    /// The time of each kind of op.
    by_name: BTreeMap<Symbol, f64>,
}

/// What [`Rules::cost`] gives.
#[derive(Clone)]
pub struct ModuleCost {
    pub(crate) target: &'static dyn Target,
    pub(crate) total: Totals,
    pub(crate) lines: BTreeMap<(String, usize), Totals>,
}

impl Rules {
    /// Prices the MLIR text of one module as it is, on its own target or that of
    /// [`set_target`](Self::set_target). Messages call it `name`. These rules give their
    /// declarations and options, and are not run: to see what they save, price their output too.
    pub fn cost(&self, name: &str, text: &str) -> Result<ModuleCost, Error> {
        ModuleCost::new(self, &mut self.parse_text(name, text)?)
    }
}

/// Has the module tensors, but none with a layout?
pub fn lacks_layouts(module: &Module) -> bool {
    let results = || module.walk(module.root()).flat_map(|op| module.results(op));
    let types = || results().map(|&value| module.ty(value));
    types().any(|ty| ty.is_tensor()) && types().all(|ty| ty.encoding().is_none())
}

impl ModuleCost {
    pub(crate) fn new(rules: &Rules, module: &mut Module) -> Result<ModuleCost, Error> {
        let refuse = |why: &str, help: &str| {
            module.label(Diagnostic::error(why), module.root(), "").note(help)
        };
        let ops = Vec::from_iter(module.walk(module.root()));
        if lacks_layouts(module) {
            let help = "prices come from layouts, which Triton's .ttgir files have";
            return Err(refuse("the tensors of this module have no layouts", help).into());
        }
        let unknown =
            || refuse("this module names no target that is known", "give one with `--target`");
        let target = rules.target_of(module)?.ok_or_else(unknown)?;

        let stage = rules.pricing()?;
        let mut machine =
            Machine::new(&stage.program, module, &rules.settings(stage, Some(target)));
        let mut call = |name: &str, op: Op| {
            let export = stage.program.export(name);
            let export =
                export.ok_or_else(|| Diagnostic::error(format!("{PRICING} has no `{name}`")))?;
            machine.evaluate(export.function, &[op.into()])
        };
        let charges: Vec<_> = ops.iter().map(|&op| call("charge", op)).collect::<Result<_, _>>()?;
        let peaks: Vec<_> =
            ops.iter().map(|&op| call("shared_memory", op)).collect::<Result<_, _>>()?;

        let (mut cost, lines) = (
            ModuleCost { target, total: Totals::default(), lines: BTreeMap::new() },
            Lines::new(module),
        );
        for (&op, charge) in ops.iter().zip(&charges) {
            if let Val::List(charge) = charge {
                let (file, line) = lines.of(op).unwrap_or_default();
                cost.lines.entry((file.to_owned(), line)).or_default().add(module.name(op), charge);
                cost.total.add(module.name(op), charge);
            }
        }
        cost.total.shared_bytes = peaks.iter().map(count).max().unwrap_or(0);
        Ok(cost)
    }

    /// The target that it was priced for, such as `cuda:90`.
    pub fn target(&self) -> &'static str {
        self.target.hardware().name
    }

    /// The whole module's cost. Its shared memory includes buffers, where a line's is scratch alone.
    pub fn total(&self) -> &Totals {
        &self.total
    }

    /// The file, line and cost of each line of the user's program that costs something.
    pub fn lines(&self) -> impl Iterator<Item = (&str, usize, &Totals)> {
        self.lines.iter().map(|((file, line), totals)| (file.as_str(), *line, totals))
    }

    /// Does it need more shared memory than the target has?
    pub fn is_over_limit(&self) -> bool {
        self.total.shared_bytes > self.target.hardware().shared_bytes
    }
}

impl std::fmt::Debug for ModuleCost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("ModuleCost");
        fields.field("target", &self.target()).field("total", &self.total).finish_non_exhaustive()
    }
}

impl Totals {
    /// `charge` has the fields of the totals, in their order.
    fn add(&mut self, name: Symbol, charge: &[Val]) {
        let [Val::Float(ns), conversions, barriers, global_accesses, shared_bytes] = charge else {
            return;
        };
        self.ns += ns.0;
        self.conversions += count(conversions);
        self.barriers += count(barriers);
        self.global_accesses += count(global_accesses);
        self.shared_bytes = self.shared_bytes.max(count(shared_bytes));
        *self.by_name.entry(name).or_default() += ns.0;
    }

    /// The kinds of op, the one that takes longest first.
    pub fn costliest(&self) -> Vec<&'static str> {
        let mut names = Vec::from_iter(&self.by_name);
        names.sort_by(|a, b| b.1.total_cmp(a.1));
        names.into_iter().map(|(name, _)| name.as_str()).collect()
    }
}

fn count(value: &Val) -> u64 {
    if let Val::Int(count) = value { count.unsigned_abs() } else { 0 }
}
