//! A trace as text.

use super::trace::{Rule, Step, Trace, Unfired};
use crate::commands::counted;

/// Of a run that failed, perhaps after thousands of firings, this many last steps are shown.
const STEPS_BEFORE_FAILURE: usize = 10;

pub(super) fn text(trace: &Trace, input: &str, color: bool) -> String {
    let skipped = trace
        .failure
        .as_ref()
        .map_or(0, |_| trace.steps.len().saturating_sub(STEPS_BEFORE_FAILURE));
    let mut parts: Vec<String> =
        trace.steps[skipped..].iter().map(|step| step_text(step, input, color)).collect();
    let (tried, untried): (Vec<_>, Vec<_>) =
        trace.unfired.iter().partition(|rule| rule.candidates > 0);
    parts.extend(tried.into_iter().map(|rule| miss_text(rule, color)));
    if !untried.is_empty() {
        parts.push(untried.into_iter().map(untried_text).collect());
    }
    let shown = trace.steps.len() - skipped;
    let part =
        if shown as u64 == trace.firings { String::new() } else { format!(", {shown} shown") };
    parts.push(format!("{}{part}\n", counted(trace.firings as usize, "firing")));
    parts.join("\n")
}

/// Its name and place; an unnamed rule's name is its place.
fn title(rule: &Rule) -> String {
    let place = format!("{}:{}", rule.source.name(), rule.line);
    if rule.name == place { place } else { format!("{} ({place})", rule.name) }
}

fn step_text(step: &Step, input: &str, color: bool) -> String {
    let at = step.line.map(|line| format!(" at {input}:{line}")).unwrap_or_default();
    let mut text = format!("Step {}: {}{at}\n", step.number, title(&step.rule));
    for (lines, sign, hue) in [(&step.removed, '-', "\x1b[31m"), (&step.added, '+', "\x1b[32m")] {
        let (on, off) = if color { (hue, "\x1b[0m") } else { ("", "") };
        text.extend(lines.iter().map(|line| format!("{on}{sign} {}{off}\n", line.text)));
    }
    text
}

pub(super) fn miss_text(unfired: &Unfired, color: bool) -> String {
    let verdict = if unfired.firings == 0 { "did not fire" } else { "did not fire everywhere" };
    let which = match unfired.closest.len() {
        _ if unfired.candidates == 1 => "its one candidate".to_owned(),
        shown if shown < unfired.candidates => {
            format!("the closest {shown} of {} candidates", unfired.candidates)
        }
        shown => format!("its {}", counted(shown, "candidate")),
    };
    let reasons: String = unfired.closest.iter().map(|reason| reason.render(color)).collect();
    format!("{} {verdict}; {which}:\n{reasons}", title(&unfired.rule))
}

pub(super) fn untried_text(unfired: &Unfired) -> String {
    let cause = unfired
        .root
        .as_ref()
        .map_or("no pass runs it".to_owned(), |root| format!("there is no `{root}`"));
    format!("{} did not fire: {cause}\n", title(&unfired.rule))
}
