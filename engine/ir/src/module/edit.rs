//! Every way to change a module. Each edit is journaled; none checks that the IR stays valid.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::journal::Undo;
use super::{Owner, Run, Slot};
use crate::spec::OPERAND_SEGMENTS;
use crate::{Attr, Block, Change, Def, Module, Op, Region, Symbol, Type, Use, Value};

/// A place between ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum InsertPoint {
    Before(Op),
    After(Op),
    Start(Block),
    End(Block),
}

/// What a new op is made of.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct OpState {
    pub name: Symbol,
    pub operands: SmallVec<[Value; 4]>,
    pub result_types: SmallVec<[Type; 2]>,
    pub attrs: Vec<(Symbol, Attr)>,
    /// How many regions the op has. They start without blocks.
    pub regions: usize,
    pub successors: Vec<Block>,
    /// The size of each declared operand group, for ops that record them. If empty, the groups are
    /// filled from the left.
    pub segments: SmallVec<[usize; 4]>,
    /// The op whose location and span the new one takes.
    pub origin: Option<Op>,
}

impl OpState {
    /// An op with a name and nothing else.
    pub fn new(name: impl Into<Symbol>) -> OpState {
        OpState {
            name: name.into(),
            operands: SmallVec::new(),
            result_types: SmallVec::new(),
            attrs: Vec::new(),
            regions: 0,
            successors: Vec::new(),
            segments: SmallVec::new(),
            origin: None,
        }
    }

    /// Appends operands.
    pub fn operands(mut self, values: &[Value]) -> OpState {
        self.operands.extend_from_slice(values);
        self
    }

    /// Appends the operands of the next declared group.
    pub fn operand_group(mut self, values: &[Value]) -> OpState {
        self.segments.push(values.len());
        self.operands(values)
    }

    /// Appends results of these types.
    pub fn results(mut self, types: &[Type]) -> OpState {
        self.result_types.extend_from_slice(types);
        self
    }

    /// Sets an attribute.
    pub fn attr(mut self, name: impl Into<Symbol>, value: Attr) -> OpState {
        self.attrs.push((name.into(), value));
        self
    }

    /// Sets the number of regions.
    pub fn regions(self, regions: usize) -> OpState {
        OpState { regions, ..self }
    }

    /// Takes the location and span of `op`.
    pub fn origin(self, op: Op) -> OpState {
        OpState { origin: Some(op), ..self }
    }
}

/// The substitutions of a clone. Cloning adds the values and blocks that it copies.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Mapping {
    pub values: FxHashMap<Value, Value>,
    pub blocks: FxHashMap<Block, Block>,
}

impl Mapping {
    /// Makes clones use `to` in place of `from`.
    pub fn insert(&mut self, from: Value, to: Value) {
        self.values.insert(from, to);
    }

    /// What stands for `value`: itself, unless it is mapped.
    pub fn get(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }
}

impl Module {
    /// Creates a detached op, with its declared defaults and operand segment sizes filled in.
    pub fn create_op(&mut self, mut state: OpState) -> Op {
        let info = self.info(state.name);
        if let Some(spec) = info.spec.filter(|_| info.operand_segments) {
            let given = state.attrs.iter().any(|entry| entry.0 == OPERAND_SEGMENTS);
            if !given || !state.segments.is_empty() {
                state.attrs.push(spec.segments_attr(&state.segments, state.operands.len()));
            }
        }
        if let Some(spec) = info.spec.filter(|_| info.result_segments) {
            state.attrs.insert(0, spec.result_segments_attr(&[], state.result_types.len()));
        }
        let op = self.alloc_op(info, info.complete(state.attrs), &state.result_types);
        for _ in 0..state.regions {
            let region = self.alloc_region();
            self.adopt_region(op, region);
        }
        if !state.successors.is_empty() {
            self.rare_mut(op).successors = state.successors;
        }
        if let Some(origin) = state.origin {
            self.copy_origin(op, origin);
        }
        self.announce(op);
        self.attach_operands(op, &state.operands);
        op
    }

    /// Creates an op and inserts it.
    pub fn build(&mut self, state: OpState, at: InsertPoint) -> Op {
        let op = self.create_op(state);
        self.insert_op(op, at);
        op
    }

    /// Inserts a detached op, or moves one from where it is.
    ///
    /// # Panics
    /// If `at` is beside an op that is in no block.
    pub fn insert_op(&mut self, op: Op, at: InsertPoint) {
        if at == InsertPoint::Before(op) || at == InsertPoint::After(op) {
            return;
        }
        self.detach_op(op);
        let block_of =
            |anchor| self.parent_block(anchor).expect("the insertion point is in a block");
        let (block, next) = match at {
            InsertPoint::Before(anchor) => (block_of(anchor), Some(anchor)),
            InsertPoint::After(anchor) => (block_of(anchor), self.next_op(anchor)),
            InsertPoint::Start(block) => (block, self.first_op(block)),
            InsertPoint::End(block) => (block, None),
        };
        self.link_op(op, block, next);
        self.journal.undo_by(Undo::Unlink(op));
        self.journal.report(Change::Inserted(op));
    }

    /// Takes an op out of its block, and keeps it alive.
    pub fn detach_op(&mut self, op: Op) {
        if let Some((block, next)) = self.unlink_op(op) {
            self.journal.undo_by(Undo::Link(op, block, next));
        }
    }

    /// Erases an op with all that is nested in it. Uses of its results that remain make their ops invalid.
    pub fn erase_op(&mut self, op: Op) {
        if !self.is_live(op) {
            return;
        }
        self.detach_op(op);
        if self.regions(op).is_empty() {
            return self.kill(op);
        }
        for nested in self.walk(op).collect::<Vec<_>>() {
            self.kill(nested);
        }
    }

    /// Redirects the uses of the op's results to `values`, one for one, and erases it.
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        for (i, &new) in values.iter().enumerate().take(self.results(op).len()) {
            self.replace_all_uses(self.results(op)[i], new);
        }
        self.erase_op(op);
    }

    /// A detached deep copy of an op, with its operands taken through `mapping`.
    pub fn clone_op(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let mut pending = Vec::new();
        let copy = self.copy_shell(op, mapping, &mut pending);
        let regions =
            self.regions(op).iter().copied().zip(self.regions(copy).iter().copied()).collect();
        self.copy_regions(regions, mapping, pending);
        copy
    }

    /// Appends copies of the blocks of `from` to `to`.
    pub fn clone_region(&mut self, from: Region, to: Region, mapping: &mut Mapping) {
        self.copy_regions(vec![(from, to)], mapping, Vec::new());
    }

    /// Sets one operand.
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        if self.operands(op)[index] != value && self.is_live(op) {
            let slot = Slot::from_index(self.ops[op.index()].operands.start as usize + index);
            self.drop_use(slot);
            self.add_use(slot, value);
            self.journal.report(Change::Modified(op));
        }
    }

    /// Replaces all operands. Segment sizes are left alone; see [`set_operand_group`](Self::set_operand_group).
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        if values.len() == self.operands(op).len() {
            return values
                .iter()
                .enumerate()
                .for_each(|(i, &value)| self.set_operand(op, i, value));
        }
        if self.is_live(op) {
            self.slots(op).for_each(|slot| self.drop_use(slot));
            self.journal.undo_by(Undo::SetOperands(op, self.ops[op.index()].operands));
            self.attach_operands(op, values);
            self.journal.report(Change::Modified(op));
        }
    }

    /// Replaces the operands of one declared group, and updates segment sizes. Returns whether the op has that group.
    pub fn set_operand_group(&mut self, op: Op, group: usize, values: &[Value]) -> bool {
        let Some(spec) = self.spec(op) else { return false };
        let mut operands = self.operands(op).to_vec();
        let ranges = spec.operand_ranges(operands.len(), self.attrs(op));
        let Some(ranges) = ranges.filter(|ranges| group < ranges.len()) else { return false };
        operands.splice(ranges[group].clone(), values.iter().copied());
        self.set_operands(op, &operands);
        if spec.has_operand_segments() {
            let mut sizes: Vec<_> = ranges.iter().map(|range| range.len()).collect();
            sizes[group] = values.len();
            let (name, sizes) = spec.segments_attr(&sizes, operands.len());
            self.set_attr(op, name, sizes);
        }
        true
    }

    /// Makes every use of `old` use `new`.
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        while old != new
            && let Some(slot) = self.values[old.index()].first_use
        {
            self.drop_use(slot);
            self.add_use(slot, new);
            self.journal.report(Change::Modified(self.links[slot.index()].op));
        }
    }

    /// Makes the uses of `old` that `wanted` accepts use `new`.
    pub fn replace_uses_if(
        &mut self,
        old: Value,
        new: Value,
        mut wanted: impl FnMut(&Module, Use) -> bool,
    ) {
        for at in self.uses(old).filter(|&at| wanted(self, at)).collect::<Vec<_>>() {
            self.set_operand(at.op, at.index, new);
        }
    }

    /// Changes a value's type in place.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        let old = std::mem::replace(&mut self.values[value.index()].ty, ty);
        if old != ty {
            self.journal.undo_by(Undo::SetType(value, old));
            self.journal.report(Change::Retyped(value));
            self.journal.report(Change::Modified(match self.def(value) {
                Def::Result(op, _) => op,
                Def::Argument(block, _) => self.block_owner(block),
            }));
        }
    }

    /// Gives `value` the name of `from`. The printer keeps names apart that would clash.
    pub fn copy_name(&mut self, value: Value, from: Value) {
        let name = self.values[from.index()].name;
        let old = std::mem::replace(&mut self.values[value.index()].name, name);
        self.journal.undo_by(Undo::SetName(value, old));
    }

    /// Gives `op` the location and span of `from`.
    pub fn copy_loc(&mut self, op: Op, from: Op) {
        self.journal.undo_by(Undo::SetLoc(op, self.loc(op), self.ops[op.index()].span));
        self.copy_origin(op, from);
    }

    /// Sets a property or discardable attribute.
    pub fn set_attr(&mut self, op: Op, name: impl Into<Symbol>, value: Attr) {
        self.set_attrs(op, self.attrs(op).iter().copied().chain([(name.into(), value)]).collect());
    }

    /// Removes an attribute. One with a declared default returns to it.
    pub fn remove_attr(&mut self, op: Op, name: &str) {
        self.set_attrs(
            op,
            self.attrs(op).iter().copied().filter(|entry| entry.0 != name).collect(),
        );
    }

    /// Replaces all attributes.
    pub fn set_attrs(&mut self, op: Op, attrs: Vec<(Symbol, Attr)>) {
        let data = &mut self.ops[op.index()];
        let old = std::mem::replace(&mut data.attrs, data.info.complete(attrs));
        if old != data.attrs {
            self.journal.undo_by(Undo::SetAttrs(op, old));
            self.journal.report(Change::Modified(op));
        }
    }

    /// Appends a result.
    pub fn add_result(&mut self, op: Op, ty: Type) -> Value {
        let value = self.alloc_value(ty, Owner::Op(op), 0);
        let results = [self.results(op), &[value]].concat();
        self.set_results(op, &results);
        value
    }

    /// Removes a result, which should be unused.
    pub fn remove_result(&mut self, op: Op, index: usize) {
        let mut results = self.results(op).to_vec();
        results.remove(index);
        self.set_results(op, &results);
    }

    /// Appends a block argument.
    pub fn add_argument(&mut self, block: Block, ty: Type) -> Value {
        self.journal.undo_by(Undo::PopArgument(block));
        self.journal.report(Change::Modified(self.block_owner(block)));
        let value = self.push_argument(block, ty);
        let loc = self.loc(self.block_owner(block));
        if loc.0.is_some() {
            self.argument_locs.insert(value, loc);
        }
        value
    }

    /// Removes a block argument, which should be unused.
    pub fn remove_argument(&mut self, block: Block, index: usize) {
        let mut arguments = self.arguments(block).to_vec();
        self.journal.undo_by(Undo::SetArguments(block, arguments.as_slice().into()));
        self.journal.report(Change::Modified(self.block_owner(block)));
        arguments.remove(index);
        self.put_arguments(block, arguments);
    }

    /// Appends an empty block to a region.
    pub fn add_block(&mut self, region: Region, argument_types: &[Type]) -> Block {
        let block = self.alloc_block(region);
        self.blocks_mut(region).push(block);
        self.journal.undo_by(Undo::PopBlock(region));
        self.journal.report(Change::Modified(self.region_owner(region)));
        argument_types.iter().for_each(|&ty| _ = self.add_argument(block, ty));
        block
    }

    /// Moves all blocks of `from` to the end of `to`.
    pub fn move_blocks(&mut self, from: Region, to: Region) {
        if from == to {
            return;
        }
        let blocks = [self.blocks(to), self.blocks(from)].concat();
        for (region, blocks) in [(from, Vec::new()), (to, blocks)] {
            self.journal.undo_by(Undo::SetBlocks(region, self.blocks(region).into()));
            self.journal.report(Change::Modified(self.region_owner(region)));
            self.put_blocks(region, blocks);
        }
    }

    fn set_results(&mut self, op: Op, results: &[Value]) {
        self.journal.undo_by(Undo::SetResults(op, self.ops[op.index()].results));
        self.journal.report(Change::Modified(op));
        let start = self.results.len();
        self.results.extend_from_slice(results);
        self.put_results(op, Run::new(start..self.results.len()));
    }

    fn copy_origin(&mut self, op: Op, from: Op) {
        (self.ops[op.index()].loc, self.ops[op.index()].span) =
            (self.loc(from), self.ops[from.index()].span);
    }

    fn announce(&mut self, op: Op) {
        self.journal.undo_by(Undo::SetLive(op, false));
        self.journal.report(Change::Created(op));
    }

    fn kill(&mut self, op: Op) {
        self.slots(op).for_each(|slot| self.drop_use(slot));
        self.ops[op.index()].live = false;
        self.journal.undo_by(Undo::SetLive(op, true));
        self.journal.report(Change::Erased(op));
    }

    fn attach_operands(&mut self, op: Op, values: &[Value]) {
        self.alloc_operands(op, values);
        self.slots(op).zip(values).for_each(|(slot, &value)| self.add_use(slot, value));
    }

    fn add_use(&mut self, slot: Slot, value: Value) {
        self.link_use(slot, value);
        self.journal.undo_by(Undo::UnlinkUse(slot));
        self.journal.report(Change::UseAdded(value, self.links[slot.index()].op));
    }

    fn drop_use(&mut self, slot: Slot) {
        let (value, prev) = (self.operands[slot.index()], self.unlink_use(slot));
        self.journal.undo_by(Undo::LinkUse(slot, value, prev));
        self.journal.report(Change::UseRemoved(value, self.links[slot.index()].op));
    }

    /// Copies an op without its operands and its regions' contents, and queues the pair in `pending`.
    fn copy_shell(&mut self, op: Op, mapping: &mut Mapping, pending: &mut Vec<(Op, Op)>) -> Op {
        let data = self.ops[op.index()].clone();
        let copy = self.alloc_op(data.info, data.attrs, &self.types(self.results(op)));
        self.copy_origin(copy, op);
        if let Some(rare) = data.rare {
            self.rare_mut(copy).properties = rare.properties;
            self.rare_mut(copy).successors = rare
                .successors
                .iter()
                .map(|block| *mapping.blocks.get(block).unwrap_or(block))
                .collect();
            for _ in rare.regions {
                let region = self.alloc_region();
                self.adopt_region(copy, region);
            }
        }
        for i in 0..self.results(op).len() {
            self.map_copy(self.results(op)[i], self.results(copy)[i], mapping);
        }
        self.announce(copy);
        pending.push((op, copy));
        copy
    }

    fn map_copy(&mut self, value: Value, copy: Value, mapping: &mut Mapping) {
        self.values[copy.index()].name = self.values[value.index()].name;
        if let Some(&loc) = self.argument_locs.get(&value) {
            self.argument_locs.insert(copy, loc);
        }
        mapping.insert(value, copy);
    }

    /// Operands come last, since a use may precede its definition in the text.
    fn copy_regions(
        &mut self,
        mut regions: Vec<(Region, Region)>,
        mapping: &mut Mapping,
        mut pending: Vec<(Op, Op)>,
    ) {
        // The copy of a region into itself, or into an op inside it, must not be copied again.
        let first_copy = self.blocks.len();
        while let Some((from, to)) = regions.pop() {
            let blocks: Vec<_> = self
                .blocks(from)
                .iter()
                .copied()
                .filter(|block| block.index() < first_copy)
                .collect();
            for &block in &blocks {
                let copy = self.add_block(to, &self.types(self.arguments(block)));
                mapping.blocks.insert(block, copy);
                for i in 0..self.arguments(block).len() {
                    self.map_copy(self.arguments(block)[i], self.arguments(copy)[i], mapping);
                }
            }
            for block in blocks {
                for op in self.ops(block).collect::<Vec<_>>() {
                    let copy = self.copy_shell(op, mapping, &mut pending);
                    self.insert_op(copy, InsertPoint::End(mapping.blocks[&block]));
                    regions.extend(
                        self.regions(op).iter().copied().zip(self.regions(copy).iter().copied()),
                    );
                }
            }
        }
        for (op, copy) in pending {
            let operands: SmallVec<[Value; 4]> =
                self.operands(op).iter().map(|&value| mapping.get(value)).collect();
            self.attach_operands(copy, &operands);
        }
    }
}
