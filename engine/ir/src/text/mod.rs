//! MLIR text in and out.

mod chunks;
pub(crate) mod format;
mod lines;
pub(crate) mod parse;
mod place;
pub(crate) mod print;

use rustc_hash::FxHashMap;

pub use chunks::{Chunk, PassHeader, chunks};
pub use lines::{Line, Lines};
pub use place::{Located, Place};
pub use print::deferred::{OpText, ValueNames};

use crate::{Attr, Symbol, Type};

/// The largest source, in bytes.
pub const MAX_SOURCE_BYTES: usize = 2 << 30;
/// How deep regions may nest.
pub const MAX_REGION_DEPTH: usize = 1000;
/// How deep types and attributes may nest, aliases expanded.
pub const MAX_ATTR_DEPTH: usize = 200;
/// The most dimensions of a type.
pub const MAX_RANK: usize = 256;
/// The most text that one alias may stand for, in bytes, the aliases in it expanded.
pub const MAX_ALIAS_BYTES: usize = 64 << 20;

/// What a module remembers of its text, so as to be written as it was read.
#[derive(Clone, Default)]
pub(crate) struct Spelling {
    pub aliases: Vec<Alias>,
    /// The `{-# ... #-}` sections.
    pub resources: Vec<String>,
    /// Were the ops written without a `module` around them?
    pub bare: bool,
    /// Which of an op's custom forms was read, for ops that have several.
    pub syntax: FxHashMap<Symbol, usize>,
    /// Was anything read that only an older version of its dialect writes?
    pub legacy: bool,
}

#[derive(Clone)]
pub(crate) struct Alias {
    /// With its `#` or `!`.
    pub name: String,
    pub value: AliasValue,
    /// Was it defined after the first op?
    pub trailing: bool,
    /// Is it printed even if no type or attribute needs it? So it is if none did in the source.
    pub pinned: bool,
}

#[derive(Clone)]
pub(crate) enum AliasValue {
    Attr(Attr),
    Type(Type),
    Location(String),
}

/// Runs one level of a recursion over regions, on a new stack if this one is nearly full.
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, level)
}

/// What may stand before the name of a symbol.
pub(crate) const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];
