//! Why a rule did not fire on an op, in words, labelled in the rule and in the IR.

use rewarp_dsl::Program;
use rewarp_dsl::code::Span;
use rewarp_dsl::matcher::{Access, Select, Sink, StepKind, Test};
use rewarp_dsl::program::Pattern;
use rewarp_ir::{Diagnostic, Module, Op};
use rewarp_rewrite::{Miss, Outcome, Val};

/// The most characters of a value in a label.
const LONGEST: usize = 200;
const LONGEST_QUOTE: usize = 40;

pub(super) struct Attempt<'a> {
    pub program: &'a Program,
    pub module: &'a Module,
    pub pattern: &'a Pattern,
    pub root: Op,
}

impl Attempt<'_> {
    pub fn reason(&self, outcome: &Outcome, miss: &Miss) -> Diagnostic {
        let step = self
            .pattern
            .steps
            .len()
            .checked_sub(miss.steps_left)
            .and_then(|at| self.pattern.steps.get(at));
        let (verdict, span, complaint, subject) = match (outcome, step) {
            (Outcome::NoMatch, Some(step)) => {
                let (complaint, subject) = self.complaint(&step.kind, miss);
                let verdict = if matches!(step.kind, StepKind::Guard(_)) {
                    "fails a guard"
                } else {
                    "does not match"
                };
                (verdict, step.span, complaint, subject)
            }
            (Outcome::Declined(span), _) => {
                ("matches, but its rewrite declines", *span, "this does not hold".to_owned(), None)
            }
            (Outcome::NotCheaper { before, after }, _) => {
                let span =
                    self.pattern.cheaper.as_ref().map_or(self.pattern.span, |price| price.span);
                (
                    "matches, but is not cheaper",
                    span,
                    format!("the ops that it touches cost {before:.2} before and {after:.2} after"),
                    None,
                )
            }
            _ => (
                "matches, but changes nothing",
                self.pattern.span,
                "its rewrite leaves the IR as it is".to_owned(),
                None,
            ),
        };
        let mut labels: Vec<(Span, String)> = (miss.witnesses.iter())
            .map(|seen| {
                (seen.span, format!("{} is {}", self.quoted(seen.span), shortened(&seen.value)))
            })
            .collect();
        if labels.is_empty() {
            labels.push((span, complaint));
        }
        let start = Diagnostic::remark(format!("`{}` {verdict}", self.pattern.name));
        let mut reason =
            labels.into_iter().fold(start, |reason, (span, text)| self.in_rule(reason, span, text));
        reason = self.in_ir(reason, self.root, "tried on this op");
        let mut labelled = vec![self.module.span(self.root)];
        for op in subject.into_iter().chain(miss.witnesses.iter().filter_map(|seen| seen.op)) {
            if !labelled.contains(&self.module.span(op)) && self.module.is_live(op) {
                labelled.push(self.module.span(op));
                reason = self.in_ir(reason, op, "and it looked at this op");
            }
        }
        miss.remark
            .iter()
            .map(|remark| remark.to_string())
            .chain(self.coincidence(miss))
            .chain(self.bindings(miss))
            .fold(reason, Diagnostic::note)
    }

    /// For a match that the driver never got to.
    pub fn preempted(&self) -> Diagnostic {
        let reason =
            Diagnostic::remark(format!("`{}` matches, but is not applied", self.pattern.name));
        self.in_ir(
            self.in_rule(reason, self.pattern.span, "this rule".to_owned()),
            self.root,
            "matched this op",
        )
    }

    fn in_rule(&self, reason: Diagnostic, span: Span, text: String) -> Diagnostic {
        reason.label(self.program.source(span), span.range(), text)
    }

    fn in_ir(&self, reason: Diagnostic, op: Op, text: &str) -> Diagnostic {
        self.module.label(reason, op, text)
    }

    /// Labels overlap, so each repeats its text if that is short.
    fn quoted(&self, span: Span) -> String {
        let text = self.program.text(span);
        if text.len() > LONGEST_QUOTE || text.contains('\n') {
            "this".to_owned()
        } else {
            format!("`{text}`")
        }
    }

    fn show(&self, value: &Val) -> String {
        format!("`{}`", shortened(&value.show(self.module)))
    }

    /// What the step saw, and the op that it saw it in.
    fn complaint(&self, step: &StepKind, miss: &Miss) -> (String, Option<Op>) {
        let slot = |slot: usize| &miss.slots[slot];
        let near = |value: &Val| value.nearest_op(self.module);
        let differs = |known| {
            format!("this is {}, and has to be {}", self.show(&miss.found), self.show(known))
        };
        match step {
            StepKind::Test { slot: tested, test } => {
                (self.failed_test(slot(*tested), test), near(slot(*tested)))
            }
            StepKind::Read { from, access, .. } if miss.found.is_none() => {
                (self.lacks(slot(*from), *access), near(slot(*from)))
            }
            StepKind::Read { from, to: Sink::Compare(known), .. } => {
                (differs(slot(*known)), near(slot(*from)))
            }
            StepKind::Compute { to: Sink::Compare(known), .. } => (differs(slot(*known)), None),
            StepKind::Either { from, .. } => {
                let [a, b] = from.map(|from| self.show(slot(from)));
                (format!("{a} and {b} fit in neither order"), None)
            }
            StepKind::Users { from, .. } => {
                (format!("nothing uses {}", self.show(slot(*from))), near(slot(*from)))
            }
            StepKind::Not(_) => ("this matches, and must not".to_owned(), None),
            _ => ("this does not hold".to_owned(), None),
        }
    }

    fn failed_test(&self, value: &Val, test: &Test) -> String {
        match (test, value) {
            (Test::Is(_), &Val::Op(op)) => format!("found `{}`", self.module.name(op)),
            (&Test::Count { of, count, exact }, _) => {
                let (has, noun) = self.count(value, of);
                format!(
                    "the number of {noun} is {has}, and has to be {}{count}",
                    if exact { "" } else { "at least " }
                )
            }
            _ => format!("found {}", self.show(value)),
        }
    }

    fn count(&self, owner: &Val, side: Access) -> (usize, &'static str) {
        match (owner, side) {
            (&Val::Op(op), Access::Operand(_)) => (self.module.operands(op).len(), "operands"),
            (&Val::Op(op), _) => (self.module.results(op).len(), "results"),
            (&Val::Block(block), _) => (self.module.arguments(block).len(), "arguments"),
            _ => (0, "values"),
        }
    }

    fn lacks(&self, owner: &Val, access: Access) -> String {
        let shown = match *owner {
            Val::Op(op) => format!("`{}`", self.module.name(op)),
            _ => self.show(owner),
        };
        match access {
            Access::Definer if *owner == Val::list::<Val>([]) => {
                "there is no value here".to_owned()
            }
            Access::Definer => format!("{shown} is a block's argument, not an op's result"),
            Access::Attr(name) => format!("{shown} has no attribute `{name}`"),
            Access::Type => format!("{shown} has no type"),
            Access::Body(index) => format!("region {index} of {shown} is not one block"),
            Access::Terminator => "the block is empty".to_owned(),
            Access::Operand(Select::Group { .. }) | Access::Result(Select::Group { .. }) => {
                format!("{shown} does not have exactly one value in this place")
            }
            _ => {
                let (has, noun) = self.count(owner, access);
                format!("this is not among the {has} {noun} of {shown}")
            }
        }
    }

    /// A search among a value's users also finds the op that it started from, which a reader takes for a second one.
    fn coincidence(&self, miss: &Miss) -> Option<String> {
        let found = self.pattern.steps.iter().filter_map(|step| match step.kind {
            StepKind::Users { to, .. } => Some(to),
            _ => None,
        });
        let slot =
            found.into_iter().find(|&slot| miss.slots.get(slot) == Some(&self.root.into()))?;
        let (name, _) = self.pattern.variables.iter().find(|(_, own)| *own == slot)?;
        Some(format!(
            "`{name}` is the op that was tried itself; no other op got as far in its place"
        ))
    }

    /// The named variables that had values by then.
    fn bindings(&self, miss: &Miss) -> Option<String> {
        let bound = self.pattern.variables.iter().filter_map(|&(name, slot)| {
            let value = miss.slots.get(slot).filter(|value| !value.is_none())?;
            Some(format!("{name} = {}", shortened(&value.show(self.module))))
        });
        Some(bound.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
    }
}

fn shortened(text: &str) -> String {
    text.char_indices()
        .nth(LONGEST)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}
