//! The linked lists under a module. Nothing here is journaled: edits and the parser build on it.

use std::sync::OnceLock;

use super::{BlockData, Link, OpData, Owner, Rare, RegionData, Run, Slot, ValueData};
use crate::spec::OpInfo;
use crate::{Attr, Block, Loc, Module, Op, Region, Symbol, Type, Value};

/// The gap in order numbers after an op appended to a block.
const ORDER_STRIDE: u64 = 1 << 30;

impl Module {
    pub(crate) fn info(&mut self, name: Symbol) -> &'static OpInfo {
        self.infos.entry(name).or_insert_with(|| self.registry.info(name))
    }

    /// Makes room for about this many ops, since growing the arenas copies them. Room that stays unused costs nothing.
    pub(crate) fn reserve(&mut self, ops: usize) {
        _ = self.ops.try_reserve(ops);
        _ = self.values.try_reserve(ops);
        _ = self.results.try_reserve(ops);
        _ = self.operands.try_reserve(2 * ops);
        _ = self.links.try_reserve(2 * ops);
    }

    /// A detached op without operands.
    pub(crate) fn alloc_op(
        &mut self,
        info: &'static OpInfo,
        attrs: Attr,
        result_types: &[Type],
    ) -> Op {
        let op = Op::from_index(self.ops.len());
        let start = self.results.len();
        for (position, &ty) in result_types.iter().enumerate() {
            let value = self.alloc_value(ty, Owner::Op(op), position);
            self.results.push(value);
        }
        self.ops.push(OpData {
            info,
            attrs,
            rare: None,
            operands: Run::default(),
            results: Run::new(start..self.results.len()),
            block: None,
            prev: None,
            next: None,
            order: 0,
            loc: Loc::default(),
            span: Run::default(),
            live: true,
        });
        op
    }

    pub(super) fn alloc_value(&mut self, ty: Type, owner: Owner, position: usize) -> Value {
        self.values.push(ValueData {
            ty,
            owner,
            position: position as u32,
            first_use: None,
            last_use: None,
            name: None,
        });
        Value::from_index(self.values.len() - 1)
    }

    pub(crate) fn alloc_region(&mut self) -> Region {
        self.regions.push(RegionData {
            owner: None,
            blocks: Vec::new(),
            dominators: OnceLock::new(),
        });
        Region::from_index(self.regions.len() - 1)
    }

    /// A block that belongs to `region`, but is not yet in its list.
    pub(crate) fn alloc_block(&mut self, region: Region) -> Block {
        self.blocks.push(BlockData {
            region,
            arguments: Vec::new(),
            first: None,
            last: None,
            name: None,
        });
        Block::from_index(self.blocks.len() - 1)
    }

    pub(crate) fn push_argument(&mut self, block: Block, ty: Type) -> Value {
        let value = self.alloc_value(ty, Owner::Block(block), self.arguments(block).len());
        self.blocks[block.index()].arguments.push(value);
        value
    }

    pub(crate) fn blocks_mut(&mut self, region: Region) -> &mut Vec<Block> {
        let data = &mut self.regions[region.index()];
        data.dominators.take();
        &mut data.blocks
    }

    pub(crate) fn rare_mut(&mut self, op: Op) -> &mut Rare {
        self.ops[op.index()].rare.get_or_insert_default()
    }

    pub(crate) fn adopt_region(&mut self, op: Op, region: Region) {
        self.regions[region.index()].owner = Some(op);
        self.rare_mut(op).regions.push(region);
    }

    /// Makes the only op in the root the root.
    pub(crate) fn replace_root(&mut self, root: Op) {
        self.unlink_op(root);
        self.ops[self.root.index()].live = false;
        self.root = root;
    }

    /// A value that stands in for one whose definition is still to be read.
    pub(crate) fn placeholder(&mut self, ty: Type) -> Value {
        self.alloc_value(ty, Owner::Op(self.root), 0)
    }

    pub(crate) fn move_uses(&mut self, old: Value, new: Value) {
        while let Some(slot) = self.values[old.index()].first_use {
            self.unlink_use(slot);
            self.link_use(slot, new);
        }
    }

    /// Gives the op fresh slots for `values`, not yet on any use list.
    pub(crate) fn alloc_operands(&mut self, op: Op, values: &[Value]) {
        let start = self.operands.len();
        self.operands.extend_from_slice(values);
        self.links.resize(self.operands.len(), Link { op, prev: None, next: None });
        self.ops[op.index()].operands = Run::new(start..self.operands.len());
    }

    #[inline]
    pub(crate) fn slots(&self, op: Op) -> impl Iterator<Item = Slot> + use<> {
        self.ops[op.index()].operands.range().map(Slot::from_index)
    }

    /// Makes `slot` the newest use of `value`.
    #[inline]
    pub(crate) fn link_use(&mut self, slot: Slot, value: Value) {
        self.link_use_after(slot, value, self.values[value.index()].last_use);
    }

    #[inline]
    pub(super) fn link_use_after(&mut self, slot: Slot, value: Value, prev: Option<Slot>) {
        self.operands[slot.index()] = value;
        let data = &mut self.values[value.index()];
        let next = match prev {
            Some(prev) => self.links[prev.index()].next.replace(slot),
            None => data.first_use.replace(slot),
        };
        match next {
            Some(next) => self.links[next.index()].prev = Some(slot),
            None => data.last_use = Some(slot),
        }
        let link = &mut self.links[slot.index()];
        (link.prev, link.next) = (prev, next);
    }

    /// Takes `slot` off its use list, and returns the use that came before it.
    #[inline]
    pub(super) fn unlink_use(&mut self, slot: Slot) -> Option<Slot> {
        let Link { prev, next, .. } = self.links[slot.index()];
        let data = &mut self.values[self.operands[slot.index()].index()];
        match prev {
            Some(prev) => self.links[prev.index()].next = next,
            None => data.first_use = next,
        }
        match next {
            Some(next) => self.links[next.index()].prev = prev,
            None => data.last_use = prev,
        }
        prev
    }

    /// Puts a detached op into `block`, before `next` or at the end.
    pub(crate) fn link_op(&mut self, op: Op, block: Block, next: Option<Op>) {
        let prev = match next {
            Some(next) => self.ops[next.index()].prev.replace(op),
            None => self.blocks[block.index()].last.replace(op),
        };
        match prev {
            Some(prev) => self.ops[prev.index()].next = Some(op),
            None => self.blocks[block.index()].first = Some(op),
        }
        let data = &mut self.ops[op.index()];
        (data.block, data.prev, data.next) = (Some(block), prev, next);
        self.assign_order(op);
        self.forget_dominators(op, block);
    }

    /// Takes the op out of its block, and returns where it was.
    pub(crate) fn unlink_op(&mut self, op: Op) -> Option<(Block, Option<Op>)> {
        let data = &mut self.ops[op.index()];
        let (block, prev, next) = (data.block.take()?, data.prev.take(), data.next.take());
        match prev {
            Some(prev) => self.ops[prev.index()].next = next,
            None => self.blocks[block.index()].first = next,
        }
        match next {
            Some(next) => self.ops[next.index()].prev = prev,
            None => self.blocks[block.index()].last = prev,
        }
        self.forget_dominators(op, block);
        Some((block, next))
    }

    fn forget_dominators(&mut self, op: Op, block: Block) {
        if !self.successors(op).is_empty() {
            self.blocks_mut(self.block_region(block));
        }
    }

    /// Dietz and Sleator's list labelling: spread out the shortest run of `n` ops from `op` on whose
    /// numbers span more than `n` squared, which costs logarithmic time, amortized.
    fn assign_order(&mut self, op: Op) {
        let base = self.prev_op(op).map_or(0, |prev| self.ops[prev.index()].order);
        let (mut count, mut cursor) = (1u64, self.next_op(op));
        let step = loop {
            let Some(bound) = cursor else { break ORDER_STRIDE };
            let room = self.ops[bound.index()].order - base;
            if room > count * count {
                break room / (count + 1);
            }
            (count, cursor) = (count + 1, self.next_op(bound));
        };
        let mut cursor = op;
        for i in 1..=count {
            self.ops[cursor.index()].order = base + i * step;
            cursor = self.next_op(cursor).unwrap_or(cursor);
        }
    }
}
