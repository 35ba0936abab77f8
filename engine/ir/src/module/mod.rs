//! The IR of one file: arenas of ops, values, blocks and regions, and what can be read from them.
//!
//! Handles are never reused, so one that outlives its op stays safe to query.

mod dominance;
mod edit;
mod journal;
mod links;
mod signature;
mod strings;
mod walk;

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use string_interner::symbol::SymbolU32;

pub use edit::{InsertPoint, Mapping, OpState};
pub use journal::{Change, Checkpoint};
pub(crate) use signature::{PLACES, Signature};

use crate::spec::OpInfo;
use crate::text::Spelling;
use crate::{Attr, Diagnostic, OpSpec, Registry, Source, Symbol, Trait, Type};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(NonZeroU32);

        impl $name {
            /// A small number, unique in the module, for indexing side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }

            /// The handle with this [`index`](Self::index).
            #[inline]
            pub fn from_index(index: usize) -> Self {
                Self(u32::try_from(index + 1).ok().and_then(NonZeroU32::new).expect("fewer than 2^32 handles"))
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}{}", stringify!($name), self.index())
            }
        }
    )*};
}

handles! {
    /// An operation.
    Op,
    /// An op's result or a block's argument.
    Value,
    /// A list of ops, with arguments.
    Block,
    /// A list of blocks, owned by an op.
    Region,
    /// A place in the operand pool, and a node of its value's use list.
    Slot,
}

/// Operand `index` of `op`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Use {
    pub op: Op,
    pub index: usize,
}

/// Where a value comes from, and its position there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Def {
    Result(Op, usize),
    Argument(Block, usize),
}

/// The `loc(...)` of an op or block argument, valid in its own module. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loc(pub(crate) Option<SymbolU32>);

/// A stretch of a pool or of the source.
#[derive(Clone, Copy, Default)]
pub(crate) struct Run {
    start: u32,
    len: u32,
}

impl Run {
    pub(crate) fn new(range: Range<usize>) -> Run {
        Run { start: range.start as u32, len: range.len() as u32 }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Clone)]
pub(crate) struct OpData {
    pub info: &'static OpInfo,
    /// A sorted dictionary of properties and discardable attributes alike.
    pub attrs: Attr,
    pub rare: Option<Box<Rare>>,
    operands: Run,
    results: Run,
    block: Option<Block>,
    prev: Option<Op>,
    next: Option<Op>,
    /// Rises along the block.
    order: u64,
    pub loc: Loc,
    pub span: Run,
    live: bool,
}

/// What most ops lack.
#[derive(Clone, Default)]
pub(crate) struct Rare {
    pub regions: Vec<Region>,
    pub successors: Vec<Block>,
    /// Attributes that were written as properties, but that no declaration lists.
    pub properties: Vec<Symbol>,
}

#[derive(Clone, Copy)]
enum Owner {
    Op(Op),
    Block(Block),
}

#[derive(Clone)]
pub(crate) struct ValueData {
    ty: Type,
    owner: Owner,
    position: u32,
    first_use: Option<Slot>,
    last_use: Option<Slot>,
    pub name: Option<SymbolU32>,
}

#[derive(Clone, Copy)]
struct Link {
    op: Op,
    prev: Option<Slot>,
    next: Option<Slot>,
}

#[derive(Clone)]
pub(crate) struct BlockData {
    region: Region,
    arguments: Vec<Value>,
    first: Option<Op>,
    last: Option<Op>,
    pub name: Option<SymbolU32>,
}

#[derive(Clone)]
struct RegionData {
    /// `None` only while the parser is inside the region.
    owner: Option<Op>,
    blocks: Vec<Block>,
    dominators: OnceLock<dominance::Dominators>,
}

/// The IR of one file. Every change goes through its undo journal; see [`Module::checkpoint`].
#[derive(Clone)]
pub struct Module {
    pub(crate) ops: Vec<OpData>,
    pub(crate) values: Vec<ValueData>,
    pub(crate) blocks: Vec<BlockData>,
    regions: Vec<RegionData>,
    operands: Vec<Value>,
    links: Vec<Link>,
    results: Vec<Value>,
    pub(crate) argument_locs: FxHashMap<Value, Loc>,
    /// Names of values and blocks, and the text of locations.
    pub(crate) strings: strings::Strings,
    infos: FxHashMap<Symbol, &'static OpInfo>,
    pub(crate) root: Op,
    registry: Registry,
    pub(crate) source: Option<Source>,
    /// Ops with a higher index were built later.
    pub(crate) ops_in_source: usize,
    pub(crate) spelling: Spelling,
    journal: journal::Journal,
}

impl Module {
    /// A module whose root is a `builtin.module` with one empty block.
    pub fn new(registry: &Registry) -> Module {
        let mut module = Module::without_root(registry);
        module.add_root();
        module
    }

    pub(crate) fn without_root(registry: &Registry) -> Module {
        Module {
            ops: Vec::new(),
            values: Vec::new(),
            blocks: Vec::new(),
            regions: Vec::new(),
            operands: Vec::new(),
            links: Vec::new(),
            results: Vec::new(),
            argument_locs: FxHashMap::default(),
            strings: strings::Strings::new(),
            infos: FxHashMap::default(),
            root: Op::from_index(0),
            registry: registry.clone(),
            source: None,
            ops_in_source: 0,
            spelling: Spelling::default(),
            journal: journal::Journal::default(),
        }
    }

    pub(crate) fn add_root(&mut self) {
        self.root = self.create_op(OpState::new("builtin.module").regions(1));
        self.add_block(self.regions(self.root)[0], &[]);
        self.commit();
    }

    /// The declarations in force.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The text that the module was parsed from.
    pub fn source(&self) -> Option<&Source> {
        self.source.as_ref()
    }

    /// The outermost op, a `builtin.module`.
    pub fn root(&self) -> Op {
        self.root
    }

    /// The root's block.
    pub fn body(&self) -> Block {
        self.blocks(self.regions(self.root)[0])[0]
    }

    /// One more than the highest [`Op::index`] so far.
    pub fn op_capacity(&self) -> usize {
        self.ops.len()
    }

    /// One more than the highest [`Value::index`] so far.
    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    /// How many operands there have been so far.
    pub fn operand_capacity(&self) -> usize {
        self.operands.len()
    }

    /// Has the op been neither erased nor rolled back?
    #[inline]
    pub fn is_live(&self, op: Op) -> bool {
        self.ops[op.index()].live
    }

    /// Is the value still a result of a live op, or an argument of a block in one?
    pub fn is_live_value(&self, value: Value) -> bool {
        match self.def(value) {
            Def::Result(op, i) => self.is_live(op) && self.results(op).get(i) == Some(&value),
            Def::Argument(block, i) => {
                self.arguments(block).get(i) == Some(&value)
                    && self.is_live(self.block_owner(block))
            }
        }
    }

    /// The op's full name.
    #[inline]
    pub fn name(&self, op: Op) -> Symbol {
        self.ops[op.index()].info.name
    }

    /// The op's declaration.
    #[inline]
    pub fn spec(&self, op: Op) -> Option<&'static OpSpec> {
        self.ops[op.index()].info.spec
    }

    /// The declaration of the ops of a name. It is faster than asking the registry.
    pub fn spec_named(&mut self, name: Symbol) -> Option<&'static OpSpec> {
        self.info(name).spec
    }

    /// Is the op declared with this trait?
    #[inline]
    pub fn has_trait(&self, op: Op, wanted: Trait) -> bool {
        self.ops[op.index()].info.traits & wanted.bit() != 0
    }

    /// The op's operands.
    #[inline]
    pub fn operands(&self, op: Op) -> &[Value] {
        &self.operands[self.ops[op.index()].operands.range()]
    }

    /// The op's results.
    #[inline]
    pub fn results(&self, op: Op) -> &[Value] {
        &self.results[self.ops[op.index()].results.range()]
    }

    /// The operands of the declared group at `group`; `None` if they do not fit the declaration.
    pub fn operand_group(&self, op: Op, group: usize) -> Option<&[Value]> {
        let operands = self.operands(op);
        if self.ops[op.index()].info.single_operands
            && self.spec(op)?.operands.len() == operands.len()
        {
            return operands.get(group..=group);
        }
        operands
            .get(self.spec(op)?.operand_ranges(operands.len(), self.attrs(op))?.get(group)?.clone())
    }

    /// The results of the declared group at `group`; `None` if they do not fit the declaration.
    pub fn result_group(&self, op: Op, group: usize) -> Option<&[Value]> {
        let results = self.results(op);
        if self.ops[op.index()].info.single_results && self.spec(op)?.results.len() == results.len()
        {
            return results.get(group..=group);
        }
        results
            .get(self.spec(op)?.result_ranges(results.len(), self.attrs(op))?.get(group)?.clone())
    }

    /// The operands that the declaration calls `name`; empty if there are none.
    pub fn named_operands(&self, op: Op, name: &str) -> &[Value] {
        self.spec(op)
            .and_then(|spec| self.operand_group(op, spec.operand_index(name)?))
            .unwrap_or_default()
    }

    /// The op's regions.
    #[inline]
    pub fn regions(&self, op: Op) -> &[Region] {
        self.ops[op.index()].rare.as_ref().map_or(&[], |rare| &rare.regions)
    }

    /// The blocks that the op may branch to.
    #[inline]
    pub fn successors(&self, op: Op) -> &[Block] {
        self.ops[op.index()].rare.as_ref().map_or(&[], |rare| &rare.successors)
    }

    /// The op's properties and discardable attributes, sorted by name, with declared defaults filled in.
    #[inline]
    pub fn attrs(&self, op: Op) -> &'static [(Symbol, Attr)] {
        self.attr_dictionary(op).as_dictionary().unwrap_or_default()
    }

    /// [`attrs`](Self::attrs) as one interned dictionary, which compares in constant time.
    #[inline]
    pub fn attr_dictionary(&self, op: Op) -> Attr {
        self.ops[op.index()].attrs
    }

    /// The attribute with this name, given as `&str` or [`Symbol`].
    #[inline]
    pub fn attr<K>(&self, op: Op, name: K) -> Option<Attr>
    where
        Symbol: PartialEq<K>,
    {
        self.attrs(op).iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// The case that an attribute declared as an enum holds, such as `slt`.
    pub fn enum_case(&self, op: Op, name: &str) -> Option<&'static str> {
        self.spec(op)?.attr(name)?.kind.as_enum()?.case_of(self.attr(op, name)?).map(Symbol::as_str)
    }

    /// A tagged enum as `#a.b<c>`, if the module is for a compiler that writes it so.
    pub(crate) fn plain_enum(&self, op: Op, name: Symbol, value: Attr) -> Option<Attr> {
        let spec = self
            .spec(op)?
            .attr(&name)?
            .kind
            .as_enum()
            .filter(|spec| matches!(spec.storage, crate::EnumStorage::Tagged(..)))?;
        let mut dialects =
            self.infos.keys().filter_map(|name| self.registry.dialect(name.dialect()));
        let cases = Attr::keyword(spec.join(&spec.cases_of(value)?).as_str());
        dialects
            .any(|dialect| dialect.has_plain_enums)
            .then(|| Attr::dialect(spec.name, vec![crate::Param::positional(cases)]))
    }

    /// The op's location.
    pub fn loc(&self, op: Op) -> Loc {
        self.ops[op.index()].loc
    }

    /// The location of a block argument, or of a result's op.
    pub fn value_loc(&self, value: Value) -> Loc {
        match self.def(value) {
            Def::Result(op, _) => self.loc(op),
            Def::Argument(..) => self.argument_locs.get(&value).copied().unwrap_or_default(),
        }
    }

    /// The text inside `loc(...)`, as it was written.
    pub fn loc_text(&self, loc: Loc) -> Option<&str> {
        self.strings.resolve(loc.0?)
    }

    /// The bytes of the source that hold the op, or the op that it was made from.
    pub fn span(&self, op: Op) -> Option<Range<usize>> {
        Some(self.ops[op.index()].span.range()).filter(|span| !span.is_empty())
    }

    /// Adds a label on the first line of the op, or of the nearest op around it that has a span.
    pub fn label(&self, diagnostic: Diagnostic, op: Op, message: impl Into<String>) -> Diagnostic {
        let span = self.ancestors(op).find_map(|op| self.span(op));
        let (Some(source), Some(span)) = (&self.source, span) else { return diagnostic };
        let line = source.text()[span.clone()].lines().next().unwrap_or_default();
        let mut message = message.into();
        if op.index() >= self.ops_in_source {
            let made = format!("the `{}` that was made from this op", self.name(op));
            message = if message.is_empty() { made } else { message.replacen("this op", &made, 1) };
        }
        diagnostic.label(source, span.start..span.start + line.len(), message)
    }

    /// The block that holds the op; `None` for the root and for ops that are detached or erased.
    #[inline]
    pub fn parent_block(&self, op: Op) -> Option<Block> {
        self.ops[op.index()].block
    }

    /// The region that holds the op.
    #[inline]
    pub fn parent_region(&self, op: Op) -> Option<Region> {
        self.parent_block(op).map(|block| self.block_region(block))
    }

    /// The op whose region holds the op.
    #[inline]
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.parent_block(op).map(|block| self.block_owner(block))
    }

    /// The op after this one in its block.
    #[inline]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.ops[op.index()].next
    }

    /// The op before this one in its block.
    #[inline]
    pub fn prev_op(&self, op: Op) -> Option<Op> {
        self.ops[op.index()].prev
    }

    /// The value's type.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value.index()].ty
    }

    /// The types of some values.
    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    /// Where the value comes from.
    #[inline]
    pub fn def(&self, value: Value) -> Def {
        let data = &self.values[value.index()];
        match data.owner {
            Owner::Op(op) => Def::Result(op, data.position as usize),
            Owner::Block(block) => Def::Argument(block, data.position as usize),
        }
    }

    /// The op that the value is a result of.
    #[inline]
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        if let Owner::Op(op) = self.values[value.index()].owner { Some(op) } else { None }
    }

    /// The block in which the value is defined.
    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.values[value.index()].owner {
            Owner::Op(op) => self.parent_block(op),
            Owner::Block(block) => Some(block),
        }
    }

    /// The name that the value was written with, without `%`. The results of `%x:2` share one.
    pub fn value_name(&self, value: Value) -> Option<&str> {
        self.strings.resolve(self.values[value.index()].name?)
    }

    /// The value's uses, oldest first.
    #[inline]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> + '_ {
        let slots = std::iter::successors(self.values[value.index()].first_use, |slot| {
            self.links[slot.index()].next
        });
        slots.map(|slot| {
            let op = self.links[slot.index()].op;
            Use { op, index: slot.index() - self.ops[op.index()].operands.start as usize }
        })
    }

    /// The op of each use, so an op that uses the value twice comes twice.
    #[inline]
    pub fn users(&self, value: Value) -> impl Iterator<Item = Op> + '_ {
        self.uses(value).map(|at| at.op)
    }

    /// Is the value used?
    #[inline]
    pub fn has_uses(&self, value: Value) -> bool {
        self.values[value.index()].first_use.is_some()
    }

    /// Is the value used exactly once?
    #[inline]
    pub fn has_one_use(&self, value: Value) -> bool {
        let data = &self.values[value.index()];
        data.first_use.is_some() && data.first_use == data.last_use
    }

    /// The block's arguments.
    #[inline]
    pub fn arguments(&self, block: Block) -> &[Value] {
        &self.blocks[block.index()].arguments
    }

    /// The block's ops in order.
    #[inline]
    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> + '_ {
        std::iter::successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// The block's first op.
    #[inline]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block.index()].first
    }

    /// The block's last op: its terminator, if it needs one.
    #[inline]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block.index()].last
    }

    /// The region that holds the block.
    #[inline]
    pub fn block_region(&self, block: Block) -> Region {
        self.blocks[block.index()].region
    }

    /// The op whose region holds the block.
    #[inline]
    pub fn block_owner(&self, block: Block) -> Op {
        self.region_owner(self.block_region(block))
    }

    /// The region's blocks, the entry first.
    #[inline]
    pub fn blocks(&self, region: Region) -> &[Block] {
        &self.regions[region.index()].blocks
    }

    /// The entry block of the op's region at `region`.
    pub fn entry_block(&self, op: Op, region: usize) -> Option<Block> {
        self.blocks(*self.regions(op).get(region)?).first().copied()
    }

    /// The op that owns the region.
    #[inline]
    pub fn region_owner(&self, region: Region) -> Op {
        self.regions[region.index()].owner.unwrap_or(self.root)
    }
}
