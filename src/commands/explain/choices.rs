//! What a `minimize` chose for an op and what else it could have chosen, in words and prices.

use std::fmt::Write;

use indexmap::{IndexMap, IndexSet};
use rewarp_dsl::Program;
use rewarp_dsl::choice::FORBID;
use rewarp_dsl::code::Span;
use rewarp_ir::Op;
use rewarp_rewrite::choice::{Alternative, Decision, Fate, Log, Outcome, Term};

use super::wording::{Wording, amount};
use crate::commands::counted;

/// How many of the terms in which two sets of answers differ are listed. The others are summed by name.
const TERMS_SHOWN: usize = 5;
const CAUSES_SHOWN: usize = 3;
const ALTERNATIVES_SHOWN: usize = 3;
/// Less than this is rounding, or a price that only breaks ties.
const LEAST_NS: f64 = 0.05;

/// The decisions of one rule file.
pub(super) struct Choices<'a> {
    pub program: &'a Program,
    /// How many firings came before the file's first.
    pub earlier_firings: u64,
    pub during_run: Log,
    /// What its rules choose when they are tried again on the result.
    pub on_result: Log,
}

/// Why an op is as it is.
pub(super) struct Reason {
    pub op: Op,
    /// The other ops that were asked about and have the same reason.
    pub peers: Vec<Op>,
    pub rule: String,
    /// What is paid for the op.
    pub ns: f64,
    pub text: String,
}

/// A line of a comparison: a signed price, and what it is for.
pub(super) type Item = (f64, String);

impl Choices<'_> {
    /// What the choices have for these ops of the result. Each outcome comes once.
    pub fn reasons(&self, ops: &[Op], wording: &Wording<'_>) -> Vec<Reason> {
        let mut outcomes: IndexMap<(Span, Outcome), Vec<&Decision>> = IndexMap::new();
        let mut reasons = Vec::new();
        for &op in ops {
            let noted = self.on_result.notes.iter().find(|note| note.about == op);
            reasons.extend(noted.map(|note| Reason {
                op,
                peers: Vec::new(),
                rule: self.rule(note.rule),
                ns: 0.0,
                text: format!(
                    "`{}` leaves it alone: {}.\n",
                    self.rule(note.rule),
                    wording.details(std::slice::from_ref(&note.reason))
                ),
            }));
            let mut decisions =
                Vec::from_iter(self.on_result.decisions.iter().filter(|own| own.concerns(op)));
            if decisions.is_empty() && noted.is_none() {
                decisions.extend(self.during_run.decisions.iter().rfind(|own| own.concerns(op)));
            } else {
                let mut unrealized = None;
                decisions.retain(|decision| {
                    let reason = self.unrealized(decision, op, wording);
                    let stands = reason.is_none();
                    unrealized = unrealized.take().or(reason);
                    stands
                });
                reasons.extend(unrealized);
            }
            for decision in decisions {
                for outcome in decision.outcomes(op) {
                    let known = outcomes.entry((decision.rule, outcome)).or_default();
                    if !known.iter().any(|&other| std::ptr::eq(other, decision)) {
                        known.push(decision);
                    }
                }
            }
        }
        for (&(_, outcome), decisions) in &outcomes {
            // One outcome may be paid for by several ops, such as the conversions of one value.
            let payers = decisions[0].paid_for(outcome).into_iter().filter_map(payer);
            let mut heads = IndexSet::<Op>::from_iter(payers);
            let is_shared = heads.len() > 1;
            if heads.iter().any(|op| ops.contains(op)) {
                heads.retain(|op| ops.contains(op));
            } else {
                heads = IndexSet::from([heads.first().copied().unwrap_or(outcome.subject.op)]);
            }
            let reason = self.reason(heads[0], is_shared, outcome, decisions, wording);
            reasons.push(Reason { peers: heads.into_iter().skip(1).collect(), ..reason });
        }
        reasons
    }

    /// The decision behind a firing.
    pub fn decision(&self, step: u64) -> Option<&Decision> {
        let fate = Fate::Applied(step.checked_sub(self.earlier_firings)?);
        self.during_run.decisions.iter().find(|decision| decision.fate == fate)
    }

    /// What the decision behind a firing gained, and by which terms.
    pub fn gain(&self, step: u64, wording: &Wording<'_>) -> Option<(f64, Vec<Item>)> {
        let decision = self.decision(step)?;
        let gain = decision.gain();
        Some((gain.extra, self.items(decision, &gain, wording)))
    }

    fn rule(&self, name: Span) -> String {
        let pattern = self.program.patterns.iter().find(|pattern| pattern.span == name);
        pattern.map_or_else(String::new, |pattern| pattern.name.clone())
    }

    /// For an op that the cheapest answers would do without, although it is in the result.
    fn unrealized(&self, decision: &Decision, op: Op, wording: &Wording<'_>) -> Option<Reason> {
        let gain = decision.gain();
        let is_own = |term: &&Term| {
            term.about
                .as_ref()
                .and_then(|about| about.subjects.last())
                .is_some_and(|last| last.op == op && last.value.is_none())
        };
        let term = gain.saved.iter().map(|&index| &decision.terms[index]).find(is_own)?;
        let obstacle = match decision.fate {
            Fate::Applied(_) => "it does not run again after the steps that led here".to_owned(),
            Fate::Declined(_, Some(remark)) => format!("it then declines: {remark}"),
            Fate::Declined(guard, None) => {
                format!("it then declines, as {} does not hold", wording.quote(self.program, guard))
            }
            Fate::Idle => return None,
        };
        let rule = self.rule(decision.rule);
        let text = format!(
            "`{rule}` finds a way that is {} ns cheaper, but {obstacle}\n{}",
            amount(-gain.extra),
            table(&self.items(decision, &gain, wording))
        );
        Some(Reason { op, peers: Vec::new(), rule, ns: term.price, text })
    }

    fn reason(
        &self,
        op: Op,
        is_shared: bool,
        outcome: Outcome,
        decisions: &[&Decision],
        wording: &Wording<'_>,
    ) -> Reason {
        let rule = self.rule(decisions[0].rule);
        let mut paid = decisions[0].paid_for(outcome);
        paid.sort_by_key(|term| payer(term) != Some(op));
        let ns = paid.iter().map(|term| term.price).sum();
        let others = if is_shared { " and the others of its kind" } else { "" };
        let (mut text, name) = match outcome.answer {
            None => {
                let terms = paid
                    .iter()
                    .take(CAUSES_SHOWN)
                    .map(|term| (term.price, self.describe(term, wording)));
                (
                    format!(
                        "`{rule}` pays {} ns for it{others}:\n{}",
                        amount(ns),
                        table(&Vec::from_iter(terms))
                    ),
                    outcome.name.to_string(),
                )
            }
            Some(answer) => {
                let (word, sign) = if answer { ("yes", "") } else { ("no", "!") };
                (
                    format!("`{rule}` answers {word} to `{}`.\n", outcome.name),
                    format!("{sign}{}", outcome.name),
                )
            }
        };
        let mut alternatives = Vec::from_iter(
            decisions.iter().map(|decision| self.alternative(decision, outcome, wording)),
        );
        alternatives.sort_by(|a, b| a.0.total_cmp(&b.0));
        alternatives.dedup_by(|a, b| a.1 == b.1);
        text.extend(alternatives.iter().take(ALTERNATIVES_SHOWN).map(|(_, text)| text.as_str()));
        if alternatives[0].0.is_finite() {
            let setting = format!("{FORBID}={name} at {}", wording.place(outcome.subject));
            _ = writeln!(text, "To overrule it: --set '{}'", setting.replace('\'', r"'\''"));
        }
        Reason { op, peers: Vec::new(), rule, ns, text }
    }

    /// How much more it costs to do without an outcome, and the text for that.
    fn alternative(
        &self,
        decision: &Decision,
        outcome: Outcome,
        wording: &Wording<'_>,
    ) -> (f64, String) {
        match decision.without(outcome) {
            Ok(other) => {
                let verdict = match other.extra {
                    extra if extra.abs() < LEAST_NS => {
                        "costs the same, and a tie changes nothing".to_owned()
                    }
                    extra if extra < 0.0 => {
                        format!("costs {} ns less, but is forbidden", amount(-extra))
                    }
                    extra => format!("costs {} ns more", amount(extra)),
                };
                (
                    other.extra,
                    format!(
                        "An alternative {verdict}:\n{}",
                        table(&self.items(decision, &other, wording))
                    ),
                )
            }
            Err(conflict) => {
                // A term that is paid now has been shown, and a bare requirement only links two others.
                let is_telling = |term: &&Term| {
                    term.is_forbidden
                        || term.about.as_ref().is_some_and(|about| !about.details.is_empty())
                };
                let terms = Vec::from_iter(conflict.iter().map(|&index| &decision.terms[index]));
                let paid = decision.paid_for(outcome);
                let mut telling = Vec::from_iter(
                    terms
                        .iter()
                        .copied()
                        .filter(is_telling)
                        .filter(|&term| !paid.iter().any(|&own| std::ptr::eq(own, term))),
                );
                if telling.is_empty() {
                    telling = terms;
                }
                let lines = telling.iter().take(CAUSES_SHOWN).map(|term| {
                    let lead = match term.price.is_finite() {
                        _ if term.is_forbidden => "the option `forbid` rules out",
                        true => "it would still take a",
                        false => "required:",
                    };
                    format!("    {lead} {}\n", self.describe(term, wording))
                });
                (
                    f64::INFINITY,
                    format!("An alternative is ruled out:\n{}", String::from_iter(lines)),
                )
            }
        }
    }

    /// The largest differences first. The terms for one op are netted, so that those which cancel hide nothing.
    fn items(&self, decision: &Decision, other: &Alternative, wording: &Wording<'_>) -> Vec<Item> {
        let mut netted: IndexMap<Result<Op, usize>, (f64, &Term)> = IndexMap::new();
        for (terms, sign) in [(&other.saved, -1.0), (&other.added, 1.0)] {
            for &index in terms {
                let term = &decision.terms[index];
                let op = term.about.as_ref().and_then(|about| match about.subjects[..] {
                    [only] if only.value.is_none() && about.name.is_some() => Some(only.op),
                    _ => None,
                });
                let entry = netted.entry(op.ok_or(index)).or_insert((0.0, term));
                *entry = (entry.0 + sign * term.price, term);
            }
        }
        let mut all = Vec::from_iter(netted.into_values());
        all.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        let shown = all.iter().take(TERMS_SHOWN).take_while(|(ns, _)| ns.abs() >= LEAST_NS).count();
        let mut items = Vec::from_iter(
            all[..shown].iter().map(|&(ns, term)| (ns, self.describe(term, wording))),
        );
        let mut rest: IndexMap<_, (f64, usize)> = IndexMap::new();
        for (ns, term) in &all[shown..] {
            let (sum, count) =
                rest.entry(term.about.as_ref().and_then(|about| about.name)).or_default();
            (*sum, *count) = (*sum + ns, *count + 1);
        }
        items.extend(rest.into_iter().filter(|(_, (ns, _))| ns.abs() >= LEAST_NS).map(
            |(name, (ns, count))| {
                let kind = name.map_or(String::new(), |name| format!("{name} "));
                (ns, counted(count, &format!("smaller {kind}term")))
            },
        ));
        items
    }

    fn describe(&self, term: &Term, wording: &Wording<'_>) -> String {
        let Some(about) = &term.about else { return "the other answer".to_owned() };
        let details = wording.details(&about.details);
        let subject = about.subjects.first().map(|&subject| wording.subject(subject));
        let head = match (about.name, subject) {
            (Some(name), Some(subject)) => format!("{name} of {subject}"),
            (None, _) if !details.is_empty() => return details,
            (_, Some(subject)) => {
                format!("{} for {subject}", wording.quote(self.program, term.span))
            }
            (_, None) => wording.quote(self.program, term.span),
        };
        if details.is_empty() { head } else { format!("{head}: {details}") }
    }
}

pub(super) fn table(items: &[Item]) -> String {
    let row = |(ns, text): &Item| {
        let sign = if *ns <= -LEAST_NS { '-' } else { '+' };
        format!("{:>10}  {text}\n", format!("{sign}{}", amount(ns.abs())))
    };
    items.iter().map(row).collect()
}

/// The op that a term is paid for.
fn payer(term: &Term) -> Option<Op> {
    Some(term.about.as_ref()?.subjects.last()?.op)
}
