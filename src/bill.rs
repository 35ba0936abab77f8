//! What a module costs, by source line. The prices themselves come from rules.

use std::collections::BTreeMap;

use rewarp_ir::{Diagnostic, Lines, Module, Op, Symbol};
use rewarp_layout::Target;
use rewarp_rewrite::{Machine, Val};
use serde_json::{Value, json};

use crate::{Error, Rules};

pub const PRICING: &str = "triton/lib/pricing";

/// The sum over some ops. Time counts every run of an op; the counts are static.
#[derive(Clone, Default)]
pub struct Sum {
    pub ns: f64,
    pub conversions: u64,
    pub barriers: u64,
    pub global_accesses: u64,
    /// The most that is needed at once.
    pub shared_bytes: u64,
    /// The time of each kind of op.
    by_name: BTreeMap<Symbol, f64>,
}

pub struct Bill {
    pub target: &'static dyn Target,
    /// Its shared memory includes buffers, where a line's is scratch alone.
    pub total: Sum,
    pub lines: BTreeMap<(String, usize), Sum>,
}

impl Bill {
    pub fn new(rules: &Rules, module: &mut Module) -> Result<Bill, Error> {
        let refuse = |why: &str, help: &str| {
            module.label(Diagnostic::error(why), module.root(), "").note(help)
        };
        let ops = Vec::from_iter(module.walk(module.root()));
        let types = || ops.iter().flat_map(|&op| module.results(op)).map(|&value| module.ty(value));
        if types().any(|ty| ty.is_tensor()) && types().all(|ty| ty.encoding().is_none()) {
            let help = "prices come from layouts, which Triton's .ttgir files have";
            return Err(refuse("the tensors of this module have no layouts", help).into());
        }
        let unknown =
            || refuse("this module names no target that is known", "give one with `--target`");
        let target = rules.target_of(module)?.ok_or_else(unknown)?;

        let stage = rules.stages.last().expect("the pricing is loaded");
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

        let (mut bill, lines) =
            (Bill { target, total: Sum::default(), lines: BTreeMap::new() }, Lines::new(module));
        for (&op, charge) in ops.iter().zip(&charges) {
            if let Val::List(charge) = charge {
                let (file, line) = lines.of(op).unwrap_or_default();
                bill.lines.entry((file.to_owned(), line)).or_default().add(module.name(op), charge);
                bill.total.add(module.name(op), charge);
            }
        }
        bill.total.shared_bytes = peaks.iter().map(count).max().unwrap_or(0);
        Ok(bill)
    }

    pub fn is_over_limit(&self) -> bool {
        self.total.shared_bytes > self.target.hardware().shared_bytes
    }

    pub fn to_json(&self) -> Value {
        let line = |((file, line), sum): (&(String, usize), &Sum)| {
            let mut object = sum.to_json();
            (object["file"], object["line"]) = (json!(file), json!(line));
            object["ops"] = json!(sum.costliest());
            object
        };
        let mut object = self.total.to_json();
        object["over_limit"] = json!(self.is_over_limit());
        object["lines"] = self.lines.iter().map(line).collect();
        object
    }
}

impl Sum {
    /// `charge` has the fields of a sum, in their order.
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

    fn to_json(&self) -> Value {
        json!({
            "ns": rounded(self.ns),
            "conversions": self.conversions,
            "barriers": self.barriers,
            "global_accesses": self.global_accesses,
            "shared_bytes": self.shared_bytes,
        })
    }
}

/// A time, to the hundredth that JSON shows.
pub fn rounded(ns: f64) -> f64 {
    (ns * 100.0).round() / 100.0
}

fn count(value: &Val) -> u64 {
    if let Val::Int(count) = value { count.unsigned_abs() } else { 0 }
}
