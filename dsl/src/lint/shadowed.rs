//! Patterns that never get a turn: an earlier one takes every op that they match.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Linter;
use super::facts::{Fact, Reading, Term, TermId};
use crate::code::{Const, ExprKind, Stmt};
use crate::matcher::{Access, Answer, DecisionTree, Select};
use crate::problem::Problems;
use crate::program::{Pattern, PatternId, Phase, PhaseKind};

/// How many earlier rules are compared with one, which keeps thousands of like rules from taking long.
const RIVALS: usize = 200;

impl Linter<'_> {
    pub(super) fn report_shadowed(&self, patterns: &[PatternId], problems: &mut Problems) {
        let is_certain: Vec<bool> =
            self.program.patterns.iter().map(|pattern| self.always_fires(pattern)).collect();
        let mut trees = Vec::new();
        gather_trees(&self.program.phases, &mut trees);
        let mut hidden_by: FxHashMap<PatternId, Option<PatternId>> = FxHashMap::default();
        for tree in trees {
            for &id in tree.patterns() {
                let rival = hidden_by.entry(id).or_insert(Some(id));
                *rival = rival.and_then(|_| self.rival(tree, id, &is_certain));
            }
        }
        for &id in patterns {
            let pattern = &self.program.patterns[id];
            match hidden_by.get(&id).map(|rival| rival.map(|rival| &self.program.patterns[rival])) {
                Some(Some(rival)) => {
                    let order = if rival.benefit > pattern.benefit {
                        "has a higher benefit"
                    } else {
                        "comes first"
                    };
                    problems
                        .warning(
                            pattern.span,
                            format!(
                                "`{}` is shadowed by `{}`, and never fires",
                                pattern.name, rival.name
                            ),
                        )
                        .related(rival.span, format!("this matches all that it does, and {order}"))
                        .note(format!(
                            "to try it first, write `with benefit({})`",
                            rival.benefit.saturating_add(1)
                        ));
                }
                None if pattern.span.file == 0 => {
                    _ = problems.warning(pattern.span, format!("no pass runs `{}`", pattern.name))
                }
                _ => {}
            }
        }
    }

    fn rival(&self, tree: &DecisionTree, id: PatternId, is_certain: &[bool]) -> Option<PatternId> {
        let readings = &self.readings[id];
        let mut rivals = Vec::new();
        tree.candidates(&|path| self.answer(&readings[0], path), RIVALS, &mut rivals);
        let rank = |id: PatternId| (std::cmp::Reverse(self.program.patterns[id].benefit), id);
        rivals.into_iter().take_while(|&rival| rank(rival) < rank(id)).take(RIVALS).find(|&rival| {
            let covers = |own: &Reading| {
                self.readings[rival]
                    .iter()
                    .any(|theirs| theirs.iter().all(|(fact, _)| self.implies(own, fact)))
            };
            is_certain[rival] && readings.iter().all(covers)
        })
    }

    /// What one op that fits the reading would tell the decision tree.
    fn answer(&self, reading: &Reading, path: &[Access]) -> Option<Answer> {
        let root = self.terms.find(&Term::Root);
        let term = path
            .iter()
            .fold(root, |owner, &access| self.terms.find(&Term::Part(owner?, access)))?;
        reading.iter().find_map(|(fact, _)| match (fact, self.terms.pinned(fact)) {
            (Fact::Is(subject, classes), _) if *subject == term => {
                classes.names.first().copied().map(Answer::OpName)
            }
            (_, Some((subject, Const::Attr(attr)))) if subject == term => Some(Answer::Attr(attr)),
            (_, Some((subject, Const::Type(ty)))) if subject == term => Some(Answer::Type(ty)),
            _ => None,
        })
    }

    fn implies(&self, reading: &Reading, wanted: &Fact) -> bool {
        matches!(*wanted, Fact::Exists(term) if self.always_exists(term))
            || reading.iter().any(|(known, _)| match (known, wanted) {
                (Fact::Is(a, own), Fact::Is(b, wider)) => {
                    a == b
                        && own.names.iter().all(|&name| self.admits(wider, name))
                        && own.traits.iter().all(|name| wider.traits.contains(name))
                }
                (
                    &Fact::Count { owner, of, count, .. },
                    &Fact::Count { owner: same, of: list, count: least, exact: false },
                ) => (owner, of) == (same, list) && count >= least,
                (&Fact::Count { owner, of, count, .. }, &Fact::Exists(part)) => self
                    .position(part)
                    .is_some_and(|(list, index)| list == (owner, of) && index < count),
                _ => known == wanted,
            })
    }

    /// Given its owner, which is a fact of its own.
    fn always_exists(&self, term: TermId) -> bool {
        match *self.terms.get(term) {
            Term::Part(_, Access::Operand(select) | Access::Result(select)) => {
                matches!(select, Select::All | Select::Tail { single: false, .. })
            }
            Term::Part(owner, Access::Type) => {
                matches!(
                    self.terms.get(owner),
                    Term::Part(_, Access::Operand(_) | Access::Result(_))
                )
            }
            _ => false,
        }
    }

    /// Whether a match is sure to change the IR.
    fn always_fires(&self, pattern: &Pattern) -> bool {
        fn changes(body: &[Stmt]) -> bool {
            body.iter().any(|statement| match statement {
                Stmt::At(_, inner) => changes(inner),
                _ => matches!(statement, Stmt::Erase(_) | Stmt::Replace { .. }),
            })
        }
        let mut may_stop = false;
        Stmt::walk(
            &pattern.rewrite,
            &mut |statement| may_stop |= matches!(statement, Stmt::Return(_)),
            &mut |_| {},
        );
        let (mut pending, mut seen) = (vec![&pattern.rewrite], FxHashSet::default());
        while let Some(body) = pending.pop() {
            Stmt::walk(
                body,
                &mut |statement| may_stop |= matches!(statement, Stmt::Where(_)),
                &mut |expr| {
                    if let ExprKind::Call(function, _) | ExprKind::Function(function, _) = expr.kind
                        && seen.insert(function)
                    {
                        pending.push(&self.program.functions[function].body);
                    }
                },
            );
        }
        pattern.cheaper.is_none()
            && !may_stop
            && changes(&pattern.rewrite)
            && !self.may_keep_root(pattern)
    }

    /// `replace root with f(root)` changes nothing if `f` gives the root's own result.
    fn may_keep_root(&self, pattern: &Pattern) -> bool {
        let mut may_keep = false;
        let mut look = |statement: &Stmt| {
            if let Stmt::Replace { with, .. } = statement {
                may_keep |= match with.kind {
                    ExprKind::BuildOp(_) => false,
                    ExprKind::Slot(slot) => {
                        !pattern.variables.iter().any(|variable| variable.1 == slot)
                            || is_computed(pattern, slot)
                    }
                    _ => true,
                };
            }
        };
        Stmt::walk(&pattern.rewrite, &mut look, &mut |_| {});
        may_keep
    }
}

fn is_computed(pattern: &Pattern, slot: usize) -> bool {
    use crate::matcher::{Sink, StepKind};
    pattern.steps.iter().any(|step| matches!(step.kind, StepKind::Compute { to: Sink::Bind(bound), .. } if bound == slot))
}

fn gather_trees<'p>(phases: &'p [Phase], trees: &mut Vec<&'p DecisionTree>) {
    for phase in phases {
        match &phase.kind {
            PhaseKind::Greedy(rules) | PhaseKind::Once { rules, .. } => trees.push(rules),
            PhaseKind::Repeat(inner) => gather_trees(inner, trees),
            PhaseKind::Cse => {}
        }
    }
}
