//! Prices as tables for the terminal.

use std::collections::BTreeSet;

use super::Kernel;
use crate::commands::counted;
use crate::library::cost::Totals;

const HEADS: [&str; 5] = ["ns", "share", "conversions", "barriers", "shared bytes"];
/// The kinds of op that a line lists.
const NAMED_OPS: usize = 3;

/// A row for each line of one kernel.
pub fn by_line(kernel: &Kernel) -> String {
    let (before, after, nothing) = (&kernel.before, kernel.after.as_ref(), Totals::default());
    let places = BTreeSet::from_iter(
        before.lines.keys().chain(after.iter().flat_map(|cost| cost.lines.keys())),
    );
    let mut rows = vec![heads(kernel, "line")];
    for place @ (file, line) in places {
        let old = before.lines.get(place).unwrap_or(&nothing);
        let new = after.map(|cost| cost.lines.get(place).unwrap_or(&nothing));
        let names = if old.ns > 0.0 { old } else { new.unwrap_or(old) }.costliest();
        let file = file.rsplit(['/', '\\']).next().unwrap_or(file);
        let label = format!("{file}:{line}  {}", names[..names.len().min(NAMED_OPS)].join(", "));
        rows.push(row(old, new, before.total.ns, label));
    }
    let label = format!("total on {}", before.target.hardware().name);
    rows.push(total(kernel, before.total.ns, label));
    aligned(&rows)
}

/// A row for each kernel, the costliest first; with rules, for those that change, the greatest gain first.
pub fn by_kernel(kernels: &[Kernel], failed: usize) -> String {
    // The stages of a dump are one kernel: they have no shares, and keep the order of their passes.
    let is_dump = kernels.iter().any(|kernel| kernel.is_dumped);
    let all = if is_dump { 0.0 } else { kernels.iter().map(|kernel| kernel.before.total.ns).sum() };
    let rank = |kernel: &Kernel| match &kernel.after {
        Some(after) => after.total.ns / kernel.before.total.ns,
        None => -kernel.before.total.ns,
    };
    let mut listed =
        Vec::from_iter(kernels.iter().filter(|kernel| kernel.verdict() != Some("same")));
    if !is_dump {
        listed.sort_by(|a, b| a.verdict().cmp(&b.verdict()).then(rank(a).total_cmp(&rank(b))));
    }
    let rows = listed.iter().map(|kernel| {
        let verdict = kernel.verdict().map(|verdict| format!("{verdict:<8}"));
        total(kernel, all, verdict.unwrap_or_default() + &kernel.name)
    });
    let rows = Vec::from_iter(
        listed.first().map(|kernel| heads(kernel, "kernel")).into_iter().chain(rows),
    );

    let mut summary = counted(kernels.len(), "kernel");
    if kernels.iter().any(|kernel| kernel.after.is_some()) {
        let count =
            |verdict| kernels.iter().filter(|kernel| kernel.verdict() == Some(verdict)).count();
        let counts =
            ["better", "worse", "same"].map(|verdict| format!("{} {verdict}", count(verdict)));
        summary += &format!(": {}", counts.join(", "));
    }
    if failed > 0 {
        summary += &format!("; {} could not be priced", counted(failed, "file"));
    }
    aligned(&rows) + &summary + "\n"
}

fn heads(kernel: &Kernel, last: &str) -> [String; 6] {
    let [ns, share, conversions, barriers, shared] = HEADS;
    let second = if kernel.after.is_some() { "change" } else { share };
    [ns, second, conversions, barriers, shared, last].map(str::to_owned)
}

fn total(kernel: &Kernel, whole: f64, label: String) -> [String; 6] {
    let is_over = kernel.after.as_ref().unwrap_or(&kernel.before).is_over_limit();
    let label = if is_over { label + "  (over the shared memory limit)" } else { label };
    row(&kernel.before.total, kernel.after.as_ref().map(|cost| &cost.total), whole, label)
}

fn row(old: &Totals, new: Option<&Totals>, whole: f64, label: String) -> [String; 6] {
    let cell = |show: fn(&Totals) -> String| match new.map(show) {
        Some(new) if new != show(old) => format!("{} -> {new}", show(old)),
        _ => show(old),
    };
    let second = match new {
        None if whole > 0.0 => format!("{:.1}%", 100.0 * old.ns / whole),
        Some(new) if new.ns != old.ns && old.ns > 0.0 => {
            format!("{:+.1}%", 100.0 * (new.ns / old.ns - 1.0))
        }
        _ => String::new(),
    };
    [
        cell(|sum| format!("{:.1}", sum.ns)),
        second,
        cell(|sum| sum.conversions.to_string()),
        cell(|sum| sum.barriers.to_string()),
        cell(|sum| sum.shared_bytes.to_string()),
        // A location's text is the user's, and must not steer the terminal.
        label.replace(char::is_control, "?"),
    ]
}

fn aligned(rows: &[[String; 6]]) -> String {
    let widths =
        [0, 1, 2, 3, 4].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let line = |[cells @ .., label]: &[String; 6]| {
        let cells = cells.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}  "));
        String::from_iter(cells) + label + "\n"
    };
    rows.iter().map(line).collect()
}
