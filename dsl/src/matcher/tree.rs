//! One decision tree for a set of patterns. It switches on op names and on interned attributes
//! and types at fixed paths from the root, so that a rule that cannot match costs nothing.

use indexmap::IndexSet;
use rewarp_ir::{Attr, Symbol, Type};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::{Access, Sink, StepKind, Test};
use crate::code::Const;
use crate::program::{Pattern, PatternId};

/// Only a pattern's first `either`s are spelt out in the tree, since each doubles its branches.
const EITHERS_IN_TREE: usize = 3;
/// Tests of alternatives that would give one pattern more branches than this are left to its steps.
const MAX_BRANCHES: usize = 256;
const MAX_DEPTH: usize = 32;

/// A path from the root op, at whose end is an op, an attribute or a type.
pub type Question = Vec<Access>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Answer {
    OpName(Symbol),
    Attr(Attr),
    Type(Type),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DecisionTree {
    /// Highest benefit first, then in source order. Nodes hold ranks in this list.
    patterns: Vec<PatternId>,
    // Their order depends on addresses, so they are not saved, and `Program::restore` builds them again.
    #[serde(skip)]
    questions: IndexSet<Question, FxBuildHasher>,
    #[serde(skip)]
    nodes: Vec<Node>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    ranks: Vec<usize>,
    /// A question, and the next node for each answer.
    switches: Vec<(usize, FxHashMap<Answer, usize>)>,
}

impl DecisionTree {
    pub(crate) fn new(all: &[Pattern], mut patterns: Vec<PatternId>) -> Self {
        patterns.sort_by_key(|&id| (std::cmp::Reverse(all[id].benefit), id));
        patterns.dedup();
        let mut tree = Self { nodes: vec![Node::default()], ..Self::default() };
        for (rank, &id) in patterns.iter().enumerate() {
            let eithers = all[id]
                .steps
                .iter()
                .filter(|step| matches!(step.kind, StepKind::Either { .. }))
                .count();
            for swaps in 0..1 << eithers.min(EITHERS_IN_TREE) {
                tree.insert(rank, necessary_tests(&all[id], swaps));
            }
        }
        Self { patterns, ..tree }
    }

    /// The patterns, in the order that they are tried.
    pub fn patterns(&self) -> &[PatternId] {
        &self.patterns
    }

    /// Fills `found` with the patterns that may match, in the order to try them. It is whole up to `most`.
    #[inline]
    pub fn candidates(
        &self,
        ask: &impl Fn(&[Access]) -> Option<Answer>,
        most: usize,
        found: &mut Vec<PatternId>,
    ) {
        found.clear();
        self.descend(0, ask, most, found);
        if found.len() > 1 {
            found.sort_unstable();
            found.dedup();
        }
        found.iter_mut().for_each(|rank| *rank = self.patterns[*rank]);
    }

    fn descend(
        &self,
        mut node: usize,
        ask: &impl Fn(&[Access]) -> Option<Answer>,
        most: usize,
        ranks: &mut Vec<usize>,
    ) {
        let follow = |(question, cases): &(usize, FxHashMap<_, usize>)| {
            cases.get(&ask(&self.questions[*question])?).copied()
        };
        loop {
            let Node { ranks: own, switches } = &self.nodes[node];
            own.iter().take(most).for_each(|&rank| ranks.push(rank));
            let Some((last, others)) = switches.split_last() else { return };
            others.iter().filter_map(follow).for_each(|next| self.descend(next, ask, most, ranks));
            let Some(next) = follow(last) else { return };
            node = next;
        }
    }

    fn insert(&mut self, rank: usize, tests: Vec<(Question, Vec<Answer>)>) {
        let mut frontier = vec![0];
        for (question, answers) in tests.into_iter().take(MAX_DEPTH) {
            if frontier.len() * answers.len() <= MAX_BRANCHES {
                let (question, _) = self.questions.insert_full(question);
                let branches = frontier
                    .iter()
                    .flat_map(|&node| answers.iter().map(move |&answer| (node, answer)));
                frontier =
                    branches.map(|(node, answer)| self.child(node, question, answer)).collect();
            }
        }
        for node in frontier {
            let ranks = &mut self.nodes[node].ranks;
            ranks.extend((ranks.last() != Some(&rank)).then_some(rank));
        }
    }

    fn child(&mut self, node: usize, question: usize, answer: Answer) -> usize {
        let fresh = self.nodes.len();
        let switches = &mut self.nodes[node].switches;
        let index =
            switches.iter().position(|(asked, _)| *asked == question).unwrap_or_else(|| {
                switches.push((question, FxHashMap::default()));
                switches.len() - 1
            });
        let child = *switches[index].1.entry(answer).or_insert(fresh);
        if child == fresh {
            self.nodes.push(Node::default());
        }
        child
    }
}

/// What has to hold at fixed paths, nearest to the root first. Bit `i` of `swaps` turns the `i`th
/// `either` round.
fn necessary_tests(pattern: &Pattern, swaps: usize) -> Vec<(Question, Vec<Answer>)> {
    let mut paths: Vec<Option<Question>> = vec![None; pattern.slots];
    paths[pattern.root] = Some(Vec::new());
    let mut tests = Vec::new();
    let mut eithers = 0..EITHERS_IN_TREE;
    for step in &pattern.steps {
        match &step.kind {
            &StepKind::Read { from, access, to: Sink::Bind(to) } => {
                paths[to] = paths[from].as_ref().map(|path| [path.as_slice(), &[access]].concat());
            }
            StepKind::Either { from, to } => {
                let Some(swap) = eithers.next().map(|index| swaps >> index & 1) else { continue };
                for (side, sink) in to.iter().enumerate() {
                    if let &Sink::Bind(slot) = sink {
                        paths[slot] = paths[from[side ^ swap]].clone();
                    }
                }
            }
            StepKind::Test { slot, test } => {
                let answers = match test {
                    Test::Is(classes) if classes.traits.is_empty() => {
                        classes.names.iter().copied().map(Answer::OpName).collect()
                    }
                    Test::Equals(Const::Attr(attr)) => vec![Answer::Attr(*attr)],
                    Test::Equals(Const::Type(ty)) => vec![Answer::Type(*ty)],
                    _ => continue,
                };
                tests.extend(paths[*slot].clone().map(|path| (path, answers)));
            }
            _ => {}
        }
    }
    tests.sort_by_key(|(path, _)| path.len());
    tests
}
