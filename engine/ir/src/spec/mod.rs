//! Declarations as plain data: what an op is made of, and how it is written.

mod attrs;
mod registry;
mod type_rules;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub use attrs::{AttrClass, AttrField, AttrSpec, EnumSpec, EnumStorage, ParamStyle};
pub(crate) use registry::OpInfo;
pub use registry::{Declarations, Deferred, DialectSpec, OpCheck, Registry};
pub use type_rules::{Bindings, TypeRule};

use crate::{Attr, AttrKind, Source, Symbol, Type};

/// The attribute that holds the size of each operand group.
pub const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
/// The attribute that holds the size of each result group.
pub const RESULT_SEGMENTS: &str = "resultSegmentSizes";

macro_rules! traits {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The traits that the engine acts on. Declarations may name others, for rules to ask about.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Trait {
            $($(#[$doc])* $name,)*
        }

        impl Trait {
            /// Every trait that the engine acts on.
            pub const ALL: &[Trait] = &[$(Trait::$name,)*];

            /// The name in declarations.
            pub fn name(self) -> &'static str {
                match self {
                    $(Trait::$name => stringify!($name),)*
                }
            }
        }
    };
}

traits! {
    /// No effect but its results, whatever its regions hold.
    Pure,
    /// No effects but those of the ops in its regions.
    RecursivelyPure,
    /// `RecursivelyPure` unless an operand is a memref.
    PureOnTensors,
    /// Reads memory.
    MemoryRead,
    /// Writes memory.
    MemoryWrite,
    /// Allocates memory, which goes away with the result.
    MemoryAlloc,
    /// The order of its operands does not matter.
    Commutative,
    /// Each element of a result depends on the same element of each operand.
    Elementwise,
    /// Its result is the attribute `value`.
    ConstantLike,
    /// Ends a block.
    Terminator,
    /// Its blocks need no terminator.
    NoTerminator,
    /// Each of its regions has at most one block.
    SingleBlock,
    /// Its regions use no value from outside.
    IsolatedFromAbove,
    /// The `sym_name`s of the ops directly in it are unique.
    SymbolTable,
    /// A function: `function_type` gives its entry block's arguments and what it returns.
    FunctionLike,
    /// A terminator that leaves its parent. In a function, its operands are what that returns.
    ReturnLike,
    /// Calls the function that its attribute `callee` names.
    CallLike,
    /// Records the size of each operand group, which is otherwise done only if several vary.
    AttrSizedOperandSegments,
    /// Its operand groups of varying size all have the same size.
    SameVariadicOperandSize,
    /// Its shaped operands and results have one shape.
    SameShape,
    /// Its tensor operands and results have one encoding.
    SameEncoding,
    /// Its operands and results have one element type.
    SameElementType,
}

impl Trait {
    #[inline]
    pub(crate) fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// How many values, or regions, a declared name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

/// A named group of operands or results.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct ValueSpec {
    pub name: Symbol,
    pub arity: Arity,
    pub ty: TypeRule,
}

/// A named region or successor.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct PartSpec {
    pub name: Symbol,
    pub arity: Arity,
}

/// Where something is declared, and its doc comment.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Origin {
    pub doc: String,
    /// The declared name in its file.
    pub place: Option<(Source, Range<usize>)>,
}

/// One way to write an op in custom form.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Syntax {
    /// A format string.
    Format(String),
    /// Irregular syntax, by the name of the Rust code that reads and writes it.
    Native(Symbol),
}

/// The declaration of an op.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct OpSpec {
    pub name: Symbol,
    pub operands: Vec<ValueSpec>,
    pub results: Vec<ValueSpec>,
    /// The inherent attributes, which generic form writes as properties.
    pub attrs: Vec<AttrField>,
    pub regions: Vec<PartSpec>,
    pub successors: Vec<PartSpec>,
    pub traits: Vec<Symbol>,
    /// Type variables, each with the rule that its type obeys.
    pub type_vars: Vec<(Symbol, TypeRule)>,
    /// The op that ends its blocks, which custom form leaves out when it has no operands.
    pub terminator: Option<Symbol>,
    /// The ops that it may stand directly in; any, if empty.
    pub parents: Vec<Symbol>,
    /// A boolean attribute that makes the op pure.
    pub pure_if: Option<Symbol>,
    /// A boolean attribute that makes a read an effect that must stay.
    pub impure_if: Option<Symbol>,
    /// Attributes that only older versions of the dialect have, with their defaults there. As a property,
    /// one shows that the module is in an older spelling, and is dropped if it has its default.
    pub legacy_attrs: Vec<(Symbol, Option<Attr>)>,
    /// What it computes, if it is a loop nest over its operands.
    pub formula: Option<crate::Formula>,
    /// Its custom forms, the current version's first. Without one, the op is written in generic form.
    pub syntax: Vec<Syntax>,
    /// The ops whose checks, clauses and meaning it inherits through `like`, the nearest last.
    pub models: Vec<Symbol>,
    /// The interfaces that its declaration, or that of a model, has clauses for.
    pub interfaces: Vec<Symbol>,
    pub origin: Origin,
}

/// The positions of each declared group among an op's operands or results.
pub type Ranges = SmallVec<[Range<usize>; 6]>;

impl OpSpec {
    /// An op with a name and nothing else.
    pub fn new(name: impl Into<Symbol>) -> OpSpec {
        OpSpec {
            name: name.into(),
            operands: Vec::new(),
            results: Vec::new(),
            attrs: Vec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            traits: Vec::new(),
            type_vars: Vec::new(),
            terminator: None,
            parents: Vec::new(),
            pure_if: None,
            impure_if: None,
            legacy_attrs: Vec::new(),
            formula: None,
            syntax: Vec::new(),
            models: Vec::new(),
            interfaces: Vec::new(),
            origin: Origin::default(),
        }
    }

    /// Is the op declared with a trait of this name, given as `&str` or [`Symbol`]?
    pub fn has_trait<K>(&self, name: K) -> bool
    where
        Symbol: PartialEq<K>,
    {
        self.traits.iter().any(|declared| *declared == name)
    }

    /// Does its declaration, or that of a model, have a clause for this interface?
    pub fn has_clause(&self, interface: &str) -> bool {
        self.interfaces.iter().any(|own| *own == interface)
    }

    /// The name that Rust code knows it by: that of its furthest model, or else its own.
    pub fn model_name(&self) -> Symbol {
        self.models.first().copied().unwrap_or(self.name)
    }

    /// The position of the operand group with this name.
    pub fn operand_index(&self, name: &str) -> Option<usize> {
        self.operands.iter().position(|group| group.name == name)
    }

    /// The position of the result group with this name.
    pub fn result_index(&self, name: &str) -> Option<usize> {
        self.results.iter().position(|group| group.name == name)
    }

    /// The declared attribute with this name.
    pub fn attr(&self, name: &str) -> Option<&AttrField> {
        self.attrs.iter().find(|field| field.name == name)
    }

    /// Does the op record the sizes of its operand groups in an attribute?
    #[inline]
    pub fn has_operand_segments(&self) -> bool {
        match varying(&self.operands) {
            0 => false,
            1 => self.has_trait(Trait::AttrSizedOperandSegments.name()),
            _ => !self.has_trait(Trait::SameVariadicOperandSize.name()),
        }
    }

    /// How `count` operands fall into the declared groups; `None` if they do not fit.
    pub fn operand_ranges(&self, count: usize, attrs: &[(Symbol, Attr)]) -> Option<Ranges> {
        if self.has_operand_segments() {
            return recorded_ranges(
                &self.operands,
                count,
                attrs.iter().find(|entry| entry.0 == OPERAND_SEGMENTS)?.1,
            );
        }
        even_ranges(&self.operands, count)
    }

    /// How `count` results fall into the declared groups; `None` if they do not fit.
    pub fn result_ranges(&self, count: usize, attrs: &[(Symbol, Attr)]) -> Option<Ranges> {
        if varying(&self.results) <= 1 {
            return even_ranges(&self.results, count);
        }
        match attrs.iter().find(|entry| entry.0 == RESULT_SEGMENTS) {
            Some(entry) => recorded_ranges(&self.results, count, entry.1),
            None => ranges(&self.results, count, sizes_from_left(&self.results, count)),
        }
    }

    /// The attribute that records group sizes: `sizes` padded with empty groups, or if there are
    /// none, `count` operands given out from the left.
    pub fn segments_attr(&self, sizes: &[usize], count: usize) -> (Symbol, Attr) {
        (Symbol::new(OPERAND_SEGMENTS), record_sizes(&self.operands, sizes, count))
    }

    /// Like [`segments_attr`](Self::segments_attr), for results.
    pub(crate) fn result_segments_attr(&self, sizes: &[usize], count: usize) -> (Symbol, Attr) {
        (Symbol::new(RESULT_SEGMENTS), record_sizes(&self.results, sizes, count))
    }
}

fn record_sizes(groups: &[ValueSpec], sizes: &[usize], count: usize) -> Attr {
    let mut sizes: Vec<i64> = match sizes {
        [] => sizes_from_left(groups, count).map(|size| size as i64).collect(),
        _ => sizes.iter().map(|&size| size as i64).collect(),
    };
    sizes.resize(sizes.len().max(groups.len()), 0);
    Attr::dense_array(Type::int(32), &sizes)
}

#[inline]
fn varying(groups: &[ValueSpec]) -> usize {
    groups.iter().filter(|group| group.arity != Arity::One).count()
}

fn sizes_from_left(groups: &[ValueSpec], count: usize) -> impl Iterator<Item = usize> {
    let mut spare = count.saturating_sub(groups.len() - varying(groups));
    groups.iter().map(move |group| {
        let size = match group.arity {
            Arity::One => return 1,
            Arity::Optional => spare.min(1),
            Arity::Variadic => spare,
        };
        spare -= size;
        size
    })
}

fn even_ranges(groups: &[ValueSpec], count: usize) -> Option<Ranges> {
    let varying = varying(groups);
    let each = count.checked_sub(groups.len() - varying)? / varying.max(1);
    ranges(
        groups,
        count,
        groups.iter().map(|group| if group.arity == Arity::One { 1 } else { each }),
    )
}

/// Groups past the end of the record are empty: versions of a dialect differ in their last groups.
fn recorded_ranges(groups: &[ValueSpec], count: usize, record: Attr) -> Option<Ranges> {
    let AttrKind::DenseArray { values, .. } = record.kind() else { return None };
    ranges(groups, count, values.iter().map(|&size| size as usize).chain(std::iter::repeat(0)))
}

fn ranges(
    groups: &[ValueSpec],
    count: usize,
    sizes: impl Iterator<Item = usize>,
) -> Option<Ranges> {
    let (mut ranges, mut start) = (Ranges::new(), 0usize);
    for (group, size) in groups.iter().zip(sizes) {
        if group.arity == Arity::One && size != 1 || group.arity == Arity::Optional && size > 1 {
            return None;
        }
        let end = start.checked_add(size)?;
        ranges.push(start..end);
        start = end;
    }
    (start == count).then_some(ranges)
}
