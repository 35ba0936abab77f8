//! A trace as one web page. All that comes from the user goes in as JSON, and comes out as text.

use indexmap::IndexMap;
use rewarp_ir::{Op, Type};
use rewarp_layout::{Layout, stored_bits};
use rewarp_syntax::doc_comment;
use serde_json::{Value, json};

use super::costs::{CostTracker, Repriced};
use super::diff::conversion;
use super::text::{line_text, unfired_text};
use super::trace::{OpLine, Rule, Step, Trace};
use super::wording::Wording;
use crate::commands::files::Part;
use crate::library::targets;

/// Each explanation solves its group again, so only this many of the costliest conversions get one.
const CONVERSIONS_EXPLAINED: usize = 100;

struct Data<'a> {
    trace: &'a Trace<'a>,
    wording: &'a Wording<'a>,
    costs: &'a CostTracker<'a>,
    /// What many steps may share, each listed once and known by its place.
    rules: IndexMap<(String, String, usize), Value>,
    conversions: IndexMap<(Type, Type), Value>,
}

pub(super) fn page(
    trace: &Trace<'_>,
    wording: &Wording<'_>,
    costs: &CostTracker<'_>,
    at_end: f64,
    input: &Part<'_>,
) -> String {
    let mut data =
        Data { trace, wording, costs, rules: IndexMap::new(), conversions: IndexMap::new() };
    let steps: Value = trace.steps.iter().map(|step| data.step(step)).collect();
    let left = data.conversions_left();
    let data = json!({
        "input": input.source.name(),
        "inputText": input.source.text()[input.chunk.range.clone()],
        "inputLine": input.source.line(input.chunk.range.start),
        "outputText": wording.module.print(),
        "unit": costs.target.map_or("ops", |_| "ns"),
        "target": costs.target.map(|target| target.hardware().name),
        "before": costs.at_start,
        "after": at_end,
        "firings": trace.firings,
        "steps": steps,
        "left": left,
        "rules": Value::from_iter(data.rules.into_values()),
        "conversions": Value::from_iter(data.conversions.into_values()),
        "unfired": Value::from_iter(trace.unfired.iter().map(|rule| unfired_text(rule, false))),
        "remarks": Value::from_iter(trace.remarks.iter().map(ToString::to_string)),
        "failure": trace.failure.as_ref().map(ToString::to_string),
    });
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        // Without a `<`, no text can end the element that it is in.
        data = data.to_string().replace('<', "\\u003c"),
        script = concat!(
            include_str!("common.js"),
            include_str!("diff.js"),
            include_str!("layouts.js"),
            include_str!("views.js"),
            include_str!("page.js")
        ),
    )
}

impl Data<'_> {
    fn step(&mut self, step: &Step) -> Value {
        let Data { trace, wording, .. } = *self;
        let mut side = |lines: &[OpLine]| {
            Value::from_iter(lines.iter().map(|line| {
                json!({
                    "text": line_text(line, wording),
                    "op": line.op.index(),
                    "name": wording.module.name(line.op).as_str(),
                    "conversion": line.conversion.and_then(|types| self.conversion(types)),
                })
            }))
        };
        let (removed, added) = (side(&step.removed), side(&step.added));
        let repriced = step.repriced.iter().map(|&Repriced { op, before, after }| {
            json!({
                "name": wording.module.name(op).as_str(), "position": wording.position(op),
                "before": before.amount, "after": after.amount, "runs": [before.runs, after.runs],
            })
        });
        json!({
            "number": step.number, "rule": self.rule(&step.rule), "line": step.line,
            "cost": self.costs.at_start + step.change_so_far,
            "removed": removed, "added": added, "repriced": Value::from_iter(repriced),
            "choice": trace.choices.iter().find_map(|choices| choices.gain(step.number, wording)),
        })
    }

    /// Those of the result, the costliest first.
    fn conversions_left(&mut self) -> Value {
        let Data { trace, wording, costs, .. } = *self;
        let module = wording.module;
        let mut left: Vec<(Op, _)> = module
            .walk(module.root())
            .filter_map(|op| Some((op, conversion(module, op)?)))
            .collect();
        left.sort_by(|a, b| costs.charge(b.0).amount.total_cmp(&costs.charge(a.0).amount));
        Value::from_iter(left.into_iter().enumerate().map(|(rank, (op, types))| {
            let reasons = || trace.choices.iter().flat_map(|choices| choices.reasons(&[op], wording));
            json!({
                "text": wording.op(op),
                "position": wording.position(op),
                "place": wording.input_place(op).to_string(),
                "ns": costs.charge(op).amount,
                "runs": costs.charge(op).runs,
                "conversion": self.conversion(types),
                "why": (rank < CONVERSIONS_EXPLAINED).then(|| String::from_iter(reasons().map(|reason| reason.text))),
            })
        }))
    }

    fn rule(&mut self, rule: &Rule) -> usize {
        let (file, text) = (rule.source.name(), rule.source.text());
        let entry = self.rules.entry((file.to_owned(), rule.name.clone(), rule.extent.start));
        let index = entry.index();
        entry.or_insert_with(|| {
            json!({
                "name": rule.name,
                "place": format!("{file}:{}", rule.line),
                "doc": doc_comment(text, rule.extent.start),
                "text": text[rule.extent.clone()],
            })
        });
        index
    }

    /// `None` if there is no layout to draw.
    fn conversion(&mut self, types: (Type, Type)) -> Option<usize> {
        if let Some(known) = self.conversions.get_index_of(&types) {
            return Some(known);
        }
        let (from, to) =
            (targets::layouts().of(types.0).ok()?, targets::layouts().of(types.1).ok()?);
        from.converts_to(&to).ok()?;
        let price = self.costs.target.map(|target| {
            let cost = target.convert(&from, &to, stored_bits(types.0));
            json!({"kind": cost.kind().name(), "ns": cost.ns, "bytes": cost.shared_bytes, "barriers": cost.barriers})
        });
        let sides = [side(types.0, &from), side(types.1, &to)];
        let conversion = json!({"shape": from.shape().sizes(), "sides": sides, "price": price});
        Some(self.conversions.insert_full(types, conversion).0)
    }
}

/// The register, lane, warp and block of an element are the XOR of those of its index's bits.
fn side(ty: Type, layout: &Layout) -> Value {
    json!({
        "encoding": ty.encoding().map(|encoding| encoding.to_string()),
        "owners": Value::from_iter(layout.invert().iter().map(|&slot| json!(layout.unpack(slot)))),
        "counts": rewarp_layout::Level::ALL.map(|level| layout.count(level)),
        "copies": layout.compact().slots() / layout.shape().elements(),
    })
}
