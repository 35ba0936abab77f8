//! Passes, and what running a file does.

use rewarp_syntax::ast::{self, ItemKind, Name};

use super::Checker;
use super::items::{ItemId, Meaning};
use super::places::is_place;
use crate::matcher::DecisionTree;
use crate::program::{PatternId, Phase, PhaseKind, Referent};
use crate::ty::Ty;

/// The most phases in one pass, with those of the passes that it uses.
const MAX_PHASES: usize = 1000;
const PHASES: &str = "there are `greedy A, B;`, `once A;`, `once reverse A;`, `cse;`, `run Pass;` and `repeat { ... }`";

/// The passes being expanded, and all that another has used.
#[derive(Default)]
struct Expansion {
    active: Vec<ItemId>,
    used: Vec<ItemId>,
    phases: usize,
}

/// What a name in a phase stands for.
enum Member {
    Pattern(PatternId),
    Pass(Vec<Phase>),
}

impl<'a> Checker<'a> {
    /// A file runs those of its own passes that no other uses; with none, all patterns, greedily.
    /// A file of nothing but tests runs what the first file that it includes does.
    pub(super) fn check_passes(&mut self, order: &[ItemId]) {
        let mut expansion = Expansion::default();
        let mut passes = Vec::new();
        let is_for_tests = |id: &ItemId| {
            matches!(
                self.item(*id).kind,
                ItemKind::Test { .. }
                    | ItemKind::Hint { .. }
                    | ItemKind::Include(_)
                    | ItemKind::Edition(_)
            )
        };
        let main = usize::from(order.iter().filter(|id| id.file == 0).all(is_for_tests));
        for &id in order {
            let wanted = id.file == main || !self.files[id.file].origin.built_in;
            if wanted && matches!(self.item(id).kind, ItemKind::Pass { .. }) {
                expansion.phases = 0;
                passes.push((id, self.pass(id, &mut expansion)));
            }
        }
        passes.retain(|(id, _)| id.file == main);
        if passes.is_empty() && !self.program.patterns.is_empty() {
            let rules = DecisionTree::new(
                &self.program.patterns,
                (0..self.program.patterns.len()).collect(),
            );
            let span = self.program.patterns[0].span;
            self.program.follows_mlir = self.files[0].is_pdll();
            self.program.phases.push(Phase {
                label: "greedy".to_owned(),
                span,
                kind: PhaseKind::Greedy(rules),
                places: Vec::new(),
            });
        }
        passes.retain(|(id, _)| !expansion.used.contains(id));
        self.program.phases.extend(passes.into_iter().flat_map(|(_, phases)| phases));
    }

    fn pass(&mut self, id: ItemId, expansion: &mut Expansion) -> Vec<Phase> {
        let ItemKind::Pass { name, phases } = &self.item(id).kind else { return Vec::new() };
        if expansion.active.contains(&id) {
            self.error(name.span, format!("the pass `{}` runs itself", name.text))
                .note("use `repeat { ... }`");
            return Vec::new();
        }
        expansion.active.push(id);
        let places = self.places(phases);
        let mut phases =
            self.phases(phases.iter().filter(|phase| !is_place(phase)), name, expansion);
        expansion.active.pop();
        // A pass without a place leaves those that it runs in theirs.
        if !places.is_empty() {
            phases.iter_mut().for_each(|phase| phase.places.clone_from(&places));
        }
        phases
    }

    fn phases(
        &mut self,
        written: impl Iterator<Item = &'a ast::Phase>,
        pass: &Name,
        expansion: &mut Expansion,
    ) -> Vec<Phase> {
        let mut phases = Vec::new();
        for phase in written {
            expansion.phases += 1;
            if expansion.phases > MAX_PHASES {
                self.error(pass.span, format!("a pass may have {MAX_PHASES} phases"));
                break;
            }
            let words: Vec<&str> = phase.words.iter().map(|word| word.text.as_str()).collect();
            let names = phase.words.last().into_iter().chain(&phase.more);
            let kind = match (words.as_slice(), &phase.nested) {
                (["greedy", _], None) => PhaseKind::Greedy(self.rule_set(names, expansion)),
                (["once", _] | ["once", "reverse", _], None) => PhaseKind::Once {
                    rules: self.rule_set(names, expansion),
                    reverse: words.len() == 3,
                },
                (["cse"], None) if phase.more.is_empty() => PhaseKind::Cse,
                (["repeat"], Some(nested)) => {
                    PhaseKind::Repeat(self.phases(nested.iter(), pass, expansion))
                }
                (["run", _], None) => {
                    for name in names {
                        match self.member(name, expansion) {
                            Some(Member::Pattern(_)) => {
                                _ = self.error(
                                    name.span,
                                    "`run` takes a pass; a pattern goes in `greedy` or `once`",
                                )
                            }
                            Some(Member::Pass(inner)) => phases.extend(inner),
                            None => {}
                        }
                    }
                    continue;
                }
                _ => {
                    self.error(phase.span, "this is not a phase").note(PHASES);
                    continue;
                }
            };
            let more = if phase.more.is_empty() { "" } else { ", ..." };
            phases.push(Phase {
                label: format!("{}: {}{more}", pass.text, words.join(" ")),
                span: phase.span,
                kind,
                places: Vec::new(),
            });
        }
        phases
    }

    /// A pass among the names stands for all the patterns in it.
    fn rule_set(
        &mut self,
        names: impl Iterator<Item = &'a Name>,
        expansion: &mut Expansion,
    ) -> DecisionTree {
        let mut patterns = Vec::new();
        for name in names {
            match self.member(name, expansion) {
                Some(Member::Pattern(pattern)) => patterns.push(pattern),
                Some(Member::Pass(phases)) => {
                    phases.iter().for_each(|phase| phase.collect_patterns(&mut patterns))
                }
                None => {}
            }
        }
        DecisionTree::new(&self.program.patterns, patterns)
    }

    fn member(&mut self, name: &Name, expansion: &mut Expansion) -> Option<Member> {
        let pass = self.find_item(&name.text, name.span.file as usize);
        if let Some(id) = pass.filter(|&id| matches!(self.item(id).kind, ItemKind::Pass { .. })) {
            self.refer(name.span, &Ty::Never, Referent::Defined(self.name_span(id)));
            expansion.used.push(id);
            return Some(Member::Pass(super::with_stack(|| self.pass(id, expansion))));
        }
        self.find_pattern(name).map(Member::Pattern)
    }

    pub(super) fn find_pattern(&mut self, name: &Name) -> Option<PatternId> {
        let file = name.span.file as usize;
        if let Some(id) = self.find_item(&name.text, file)
            && let Meaning::Pattern(pattern) = self.meaning(id, name.span)
        {
            self.refer(name.span, &Ty::Never, Referent::Defined(self.name_span(id)));
            return Some(pattern);
        }
        if !self.files[file].lacks_names {
            let known = self.item_names(file);
            self.error(name.span, format!("there is no pattern or pass `{}`", name.text))
                .suggest(&name.text, &known);
        }
        None
    }
}
