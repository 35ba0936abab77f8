//! A checked program as bytes, which load much faster than its text. Only the build that wrote them can read them.

use rewarp_ir::{Registry, Source};
use serde::{Deserialize, Deserializer, de};

use crate::matcher::DecisionTree;
use crate::program::{Pattern, Phase, PhaseKind, Program};
use crate::ty::{HANDLES, HandleName};

impl Program {
    /// All but its sources' text and its declarations.
    pub fn save(&self) -> postcard::Result<Vec<u8>> {
        let names: Vec<&str> = self.sources.iter().map(Source::name).collect();
        postcard::to_allocvec(&(names, self))
    }

    /// The program that was saved, given the same declarations and the same source for each name.
    pub fn restore(
        bytes: &[u8],
        registry: &Registry,
        source: impl Fn(&str) -> Option<Source>,
    ) -> Option<Program> {
        let (names, mut program): (Vec<&str>, Program) =
            rewarp_ir::saved::with_registry(registry, || postcard::from_bytes(bytes)).ok()?;
        program.sources = names.into_iter().map(source).collect::<Option<_>>()?;
        program.registry = registry.clone();
        rebuild_trees(&mut program.phases, &program.patterns);
        Some(program)
    }
}

fn rebuild_trees(phases: &mut [Phase], patterns: &[Pattern]) {
    for phase in phases {
        match &mut phase.kind {
            PhaseKind::Greedy(rules) | PhaseKind::Once { rules, .. } => {
                *rules = DecisionTree::new(patterns, rules.patterns().to_vec());
            }
            PhaseKind::Repeat(phases) => rebuild_trees(phases, patterns),
            PhaseKind::Cse => {}
        }
    }
}

pub(crate) fn handle<'de, D: Deserializer<'de>>(from: D) -> Result<HandleName, D::Error> {
    let name = <&str>::deserialize(from)?;
    let known = HANDLES.iter().copied().find(|&known| known == name);
    known.ok_or_else(|| de::Error::unknown_variant(name, HANDLES))
}
