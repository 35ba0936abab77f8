//! A checked program as bytes, which load much faster than its text. Only the build that wrote them can read them.

use std::sync::OnceLock;

use rewarp_ir::{Registry, Source};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::BuiltinDecl;
use crate::bytecode::Lowering;
use crate::matcher::DecisionTree;
use crate::program::{Pattern, Phase, PhaseKind, Program};
use crate::ty::{HANDLES, HandleName};

/// A part that few runs need. In a restored program, it is read when it is first looked at.
#[derive(Clone)]
pub struct Lazy<T> {
    value: OnceLock<T>,
    saved: Option<(&'static [u8], Registry)>,
}

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Lazy { value: value.into(), saved: None }
    }
}

impl<T: Default> Default for Lazy<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T: Deserialize<'static>> std::ops::Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.get_or_init(|| {
            let (bytes, registry) = self.saved.as_ref().expect("what has no value was restored");
            read(bytes, registry)
        })
    }
}

impl<T: Deserialize<'static> + std::fmt::Debug> std::fmt::Debug for Lazy<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: Deserialize<'static> + Serialize> Serialize for Lazy<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(&postcard::to_allocvec::<T>(self).map_err(ser::Error::custom)?)
    }
}

impl<'de: 'static, T> Deserialize<'de> for Lazy<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let saved = Some((<&[u8]>::deserialize(from)?, rewarp_ir::saved::registry()));
        Ok(Lazy { value: OnceLock::new(), saved })
    }
}

pub(crate) fn read<T: Deserialize<'static>>(bytes: &'static [u8], registry: &Registry) -> T {
    let read = rewarp_ir::saved::with_registry(registry, || postcard::from_bytes(bytes));
    read.expect("a test reads all that the build has saved")
}

impl Program {
    /// All but its sources' text and its declarations, and with its bytecode.
    pub fn save(&self, builtins: &[BuiltinDecl]) -> postcard::Result<Vec<u8>> {
        let names: Vec<&str> = self.sources.iter().map(Source::name).collect();
        let lowering = Lowering { builtins, is_observed: false };
        let chunks = self.units().map(|unit| postcard::to_allocvec(self.chunk(unit, lowering)));
        postcard::to_allocvec(&(names, self, chunks.collect::<Result<Vec<_>, _>>()?))
    }

    /// The program that was saved, given the same declarations and the same source for each name.
    pub fn restore(
        bytes: &'static [u8],
        registry: &Registry,
        source: impl Fn(&str) -> Option<Source>,
    ) -> Option<Program> {
        let (names, mut program, chunks): (Vec<&str>, Program, _) = read(bytes, registry);
        program.sources = names.into_iter().map(source).collect::<Option<_>>()?;
        (program.registry, program.bytecode.saved) = (registry.clone(), chunks);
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
