//! A trace as text.

use indexmap::IndexMap;
use rewarp_ir::Op;

use super::choices::{Reason, table};
use super::diff::conversion;
use super::trace::{OpLine, Rule, Step, Trace, Unfired};
use super::tracer::Focus;
use super::wording::{Wording, amount};
use crate::commands::counted;

/// Of a run that failed, perhaps after thousands of firings, this many last steps are shown.
const STEPS_BEFORE_FAILURE: usize = 10;
/// What is said of the choices at one place fits this many lines, with the last lines that follow it.
const SCREENFUL: usize = 54;
/// Of a step there, this many lines of each side are shown.
const LINES_IN_BRIEF: usize = 3;

pub(super) struct Text<'a> {
    pub trace: &'a Trace<'a>,
    pub wording: &'a Wording<'a>,
    pub input: &'a str,
    pub color: bool,
}

impl Text<'_> {
    pub fn of(&self, focus: &Focus) -> String {
        let Text { trace, wording, .. } = *self;
        let module = wording.module;
        let mut reasons = Vec::new();
        if focus.place.is_some() {
            let ops =
                Vec::from_iter(module.walk(module.root()).filter(|&op| focus.has_op(module, op)));
            reasons.extend(trace.choices.iter().flat_map(|choices| choices.reasons(&ops, wording)));
            reasons.retain(|reason| focus.has_rule(&reason.rule));
        }
        let is_chosen = |step: &Step| {
            trace.choices.iter().any(|choices| choices.decision(step.number).is_some())
        };
        let (mut parts, shown) = match !reasons.is_empty()
            || focus.place.is_some() && trace.steps.iter().any(is_chosen)
        {
            true => self.in_brief(reasons, focus),
            false => self.in_full(focus),
        };
        let part =
            if shown as u64 == trace.firings { String::new() } else { format!(", {shown} shown") };
        parts.push(format!("{}{part}\n", counted(trace.firings as usize, "firing")));
        parts.join("\n")
    }

    /// The parts of the text, and how many steps they show.
    fn in_full(&self, focus: &Focus) -> (Vec<String>, usize) {
        let Trace { steps, unfired, failure, .. } = self.trace;
        let skipped =
            failure.as_ref().map_or(0, |_| steps.len().saturating_sub(STEPS_BEFORE_FAILURE));
        let mut parts = Vec::from_iter(steps[skipped..].iter().map(|step| self.step(step, false)));
        let (tried, untried): (Vec<_>, Vec<_>) =
            unfired.iter().partition(|rule| rule.candidates > 0);
        parts.extend(tried.into_iter().map(|rule| unfired_text(rule, self.color)));
        parts.push(untried.into_iter().map(|rule| unfired_text(rule, self.color)).collect());
        if focus.place.is_none() && focus.rule.is_none() && failure.is_none() {
            parts.push(self.conversions_left());
        }
        parts.retain(|part| !part.is_empty());
        (parts, steps.len() - skipped)
    }

    /// For a place that a choice has decided on: the costliest outcomes, then the last steps, as far as they fit.
    fn in_brief(&self, mut reasons: Vec<Reason>, focus: &Focus) -> (Vec<String>, usize) {
        let module = self.wording.module;
        reasons.sort_by(|a, b| {
            let rank = |reason: &Reason| conversion(module, reason.op).is_some();
            rank(b).cmp(&rank(a)).then(b.ns.total_cmp(&a.ns))
        });
        let mut room = SCREENFUL;
        let mut fits = |part: &String| {
            room.checked_sub(part.lines().count() + 1).inspect(|left| room = *left).is_some()
        };
        let mut parts =
            Vec::from_iter(reasons.iter().map(|reason| self.reason(reason)).take_while(&mut fits));
        let steps = self.trace.steps.iter().rev().map(|step| self.step(step, true));
        let steps = Vec::from_iter(steps.take_while(&mut fits));
        let (left_out, shown) = (&reasons[parts.len()..], steps.len());
        parts.extend(steps.into_iter().rev());

        let mut more = String::new();
        if !left_out.is_empty() {
            let names: IndexMap<_, _> =
                left_out.iter().map(|reason| (module.name(reason.op).as_str(), ())).collect();
            let names = Vec::from_iter(names.into_keys()).join(", ");
            more += &format!(
                "There is more here, on {names}. Add an op's name to the place, or give its line in the IR.\n"
            );
        }
        let mut idle =
            Vec::from_iter(self.trace.unfired.iter().map(|rule| rule.rule.name.as_str()));
        idle.retain(|&name| self.trace.steps.iter().all(|step| step.rule.name != name));
        if focus.rule.is_none() && !idle.is_empty() {
            more += &format!(
                "For why these did not fire here, add `--rule NAME`: {}\n",
                idle.join(", ")
            );
        }
        parts.extend(Some(more).filter(|more| !more.is_empty()));
        (parts, shown)
    }

    fn reason(&self, reason: &Reason) -> String {
        let Reason { op, peers, text, .. } = reason;
        let fate = if self.wording.module.is_live(*op) {
            "In the result"
        } else {
            "Before it was rewritten"
        };
        let lines = [op].into_iter().chain(peers).map(|&op| format!("  {}\n", self.wording.op(op)));
        format!("{fate}, from {}:\n{}{text}", self.wording.position(*op), String::from_iter(lines))
    }

    /// In brief, it shows only the ops in focus, and the terms of its choice.
    fn step(&self, step: &Step, is_brief: bool) -> String {
        let at = step.line.map(|line| format!(" at {}:{line}", self.input)).unwrap_or_default();
        let mut text = format!("Step {}: {}{at}\n", step.number, title(&step.rule));
        let mut hidden = step.removed.len() + step.added.len();
        for (lines, sign, hue) in [(&step.removed, '-', "\x1b[31m"), (&step.added, '+', "\x1b[32m")]
        {
            let (on, off) = if self.color { (hue, "\x1b[0m") } else { ("", "") };
            let shown = lines.iter().filter(|line| !is_brief || line.is_in_focus);
            for line in shown.take(if is_brief { LINES_IN_BRIEF } else { usize::MAX }) {
                text += &format!("{on}{sign} {}{off}\n", line_text(line, self.wording));
                hidden -= 1;
            }
        }
        if hidden > 0 {
            text += &format!("  and {}\n", counted(hidden, "more line"));
        }
        if let Some((ns, items)) =
            self.trace.choices.iter().find_map(|choices| choices.gain(step.number, self.wording))
        {
            let verdict = if ns > 0.0 { "more, as `forbid` asks" } else { "less" };
            text += &format!(
                "By its prices, this costs {} ns {verdict}:\n{}",
                amount(ns.abs()),
                table(&items)
            );
        }
        text
    }

    fn conversions_left(&self) -> String {
        let Wording { module, names, .. } = self.wording;
        let left: Vec<Op> =
            module.walk(module.root()).filter(|&op| conversion(module, op).is_some()).collect();
        if left.is_empty() || self.trace.choices.is_empty() {
            return String::new();
        }
        let mut text = format!(
            "{} left, each with the flag that asks why:\n",
            counted(left.len(), "conversion")
        );
        for &op in &left {
            let result = module.value_text(module.results(op)[0]).with(names);
            text += &format!(
                "  {result} ({}): --at '{}'\n",
                self.wording.position(op),
                self.wording.input_place(op)
            );
        }
        text
    }
}

pub(super) fn line_text(line: &OpLine, wording: &Wording<'_>) -> String {
    "  ".repeat(line.indent) + &line.text.with(&wording.names)
}

/// Its name and place; an unnamed rule's name is its place.
fn title(rule: &Rule) -> String {
    let place = format!("{}:{}", rule.source.name(), rule.line);
    if rule.name == place { place } else { format!("{} ({place})", rule.name) }
}

pub(super) fn unfired_text(unfired: &Unfired, color: bool) -> String {
    let verdict = if unfired.firings == 0 { "did not fire" } else { "did not fire everywhere" };
    let which = match unfired.closest.len() {
        0 => return format!("{} did not fire: {}\n", title(&unfired.rule), unfired.absence),
        _ if unfired.candidates == 1 => "its one candidate".to_owned(),
        shown if shown < unfired.candidates => {
            format!("the closest {shown} of {} candidates", unfired.candidates)
        }
        shown => format!("its {}", counted(shown, "candidate")),
    };
    let reasons: String = unfired.closest.iter().map(|reason| reason.render(color)).collect();
    format!("{} {verdict}; {which}:\n{reasons}", title(&unfired.rule))
}
