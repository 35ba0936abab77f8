//! A trace as one web page. All that comes from the user goes in as JSON, and comes out as text.

mod costs;

use indexmap::IndexMap;
use rewarp_ir::Type;
use rewarp_layout::{Layout, Target, stored_bits};
use rewarp_syntax::doc_comment;
use serde_json::{Value, json};

pub(crate) use costs::CostTracker;

use super::trace::{OpLine, Rule, Step, Trace};
use crate::library::targets;

/// What many steps may share, each listed once and known by its place.
#[derive(Default)]
struct Tables {
    rules: IndexMap<(String, String, usize), Value>,
    conversions: IndexMap<(Type, Type), Value>,
}

/// `unfired` has the text for each rule that did not fire.
pub(crate) fn page(
    trace: &Trace,
    costs: &CostTracker<'_>,
    input: &str,
    unfired: &[String],
) -> String {
    let mut tables = Tables::default();
    let mut step = |(step, cost): (&Step, &Option<f64>)| {
        let mut side = |lines: &[OpLine]| {
            let line = |line: &OpLine| {
                json!([
                    line.text,
                    line.conversion.and_then(|types| tables.conversion(types, costs.target))
                ])
            };
            lines.iter().map(line).collect::<Value>()
        };
        let (removed, added) = (side(&step.removed), side(&step.added));
        json!({
            "number": step.number, "rule": tables.rule(&step.rule), "line": step.line, "cost": cost,
            "removed": removed, "added": added,
        })
    };
    let steps: Value = trace.steps.iter().zip(&costs.steps).map(&mut step).collect();

    let data = json!({
        "input": input,
        "unit": costs.target.map_or("ops", |_| "ns"),
        "target": costs.target.map(|target| target.hardware().name),
        "before": costs.before,
        "after": costs.after,
        "firings": trace.firings,
        "steps": steps,
        "rules": Value::from_iter(tables.rules.into_values()),
        "conversions": Value::from_iter(tables.conversions.into_values()),
        "unfired": unfired,
        "remarks": Value::from_iter(trace.remarks.iter().map(ToString::to_string)),
        "failure": trace.failure.as_ref().map(ToString::to_string),
    });
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        // Without a `<`, no text can end the element that it is in.
        data = data.to_string().replace('<', "\\u003c"),
        script =
            concat!(include_str!("diff.js"), include_str!("layouts.js"), include_str!("page.js")),
    )
}

impl Tables {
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
    fn conversion(&mut self, types: (Type, Type), target: Option<&dyn Target>) -> Option<usize> {
        if let Some(known) = self.conversions.get_index_of(&types) {
            return Some(known);
        }
        let (from, to) =
            (targets::layouts().of(types.0).ok()?, targets::layouts().of(types.1).ok()?);
        from.converts_to(&to).ok()?;
        let price = target.map(|target| {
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
