//! Order within a block, and dominance across blocks and regions.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{Block, Def, Module, Op, Region, Trait, Value};

/// For each reachable block of a region, the numbers of its subtree in the dominator tree.
#[derive(Clone)]
pub(super) struct Dominators(FxHashMap<Block, Range<usize>>);

impl Module {
    /// Does `a` come before `b`? Both must be in one block.
    #[inline]
    pub fn is_before(&self, a: Op, b: Op) -> bool {
        self.ops[a.index()].order < self.ops[b.index()].order
    }

    /// Is the value defined on every path to `op`, so that `op` may use it?
    #[inline]
    pub fn dominates(&self, value: Value, op: Op) -> bool {
        match self.def(value) {
            Def::Result(def, _) => self.op_dominates(def, op),
            Def::Argument(block, _) => {
                self.lift(op, block).is_some_and(|(_, inner)| self.block_dominates(block, inner))
            }
        }
    }

    /// A yes for a live value that dominates `op`, unless an isolated op may stand between them.
    pub fn may_use(&self, op: Op, value: Value) -> bool {
        self.is_plainly_visible(value, op)
            || self.is_live_value(value)
                && self.defining_block(value).map(|block| self.block_region(block))
                    == self.parent_region(op)
                && self.dominates(value, op)
    }

    /// A quick yes for a live value that is defined earlier in a block around `op`, and not outside an isolated op.
    #[inline]
    pub(crate) fn is_plainly_visible(&self, value: Value, mut op: Op) -> bool {
        let (home, order) = match self.def(value) {
            Def::Result(def, i) if self.results(def).get(i) == Some(&value) => {
                (self.parent_block(def), self.ops[def.index()].order)
            }
            Def::Argument(block, i) if self.arguments(block).get(i) == Some(&value) => {
                (Some(block), 0)
            }
            _ => return false,
        };
        while let Some(block) = self.parent_block(op) {
            if Some(block) == home {
                return order < self.ops[op.index()].order;
            }
            op = self.block_owner(block);
            if self.has_trait(op, Trait::IsolatedFromAbove) {
                break;
            }
        }
        false
    }

    /// Has `a` finished on every path to `b`? An op does not dominate itself or what it holds.
    #[inline]
    pub fn op_dominates(&self, a: Op, b: Op) -> bool {
        let Some(block) = self.parent_block(a) else { return false };
        match self.lift(b, block) {
            Some((b, inner)) if inner == block => self.is_before(a, b),
            Some((_, inner)) => self.block_dominates(block, inner),
            None => false,
        }
    }

    /// Does every path to `b` pass through `a`? Both must be in one region.
    #[inline]
    pub fn block_dominates(&self, a: Block, b: Block) -> bool {
        a == b || {
            let region = self.block_region(a);
            let Dominators(tree) =
                self.regions[region.index()].dominators.get_or_init(|| self.dominators(region));
            tree.get(&b)
                .is_none_or(|inner| tree.get(&a).is_some_and(|outer| outer.contains(&inner.start)))
        }
    }

    /// The ancestor of `op` in the region of `block`, and its block.
    #[inline]
    fn lift(&self, mut op: Op, block: Block) -> Option<(Op, Block)> {
        loop {
            let inner = self.parent_block(op)?;
            if inner == block || self.block_region(inner) == self.block_region(block) {
                return Some((op, inner));
            }
            op = self.block_owner(inner);
        }
    }

    /// The blocks that `block` may branch to.
    pub fn block_successors(&self, block: Block) -> &[Block] {
        self.last_op(block).map_or(&[], |op| self.successors(op))
    }

    /// The region's reachable blocks in reverse post-order.
    pub fn reverse_post_order(&self, region: Region) -> Vec<Block> {
        let mut seen: rustc_hash::FxHashSet<Block> =
            self.blocks(region).first().copied().into_iter().collect();
        let mut stack: Vec<_> = seen.iter().map(|&entry| (entry, 0)).collect();
        let mut order = Vec::new();
        while let Some((block, visited)) = stack.pop() {
            let Some(&next) = self.block_successors(block).get(visited) else {
                order.push(block);
                continue;
            };
            stack.push((block, visited + 1));
            if seen.insert(next) {
                stack.push((next, 0));
            }
        }
        order.reverse();
        order
    }

    /// The iteration of Cooper, Harvey and Kennedy, over positions in reverse post-order.
    fn dominators(&self, region: Region) -> Dominators {
        let order = self.reverse_post_order(region);
        let position: FxHashMap<Block, usize> = order.iter().copied().zip(0..).collect();
        let mut predecessors = vec![Vec::new(); order.len()];
        for (from, &block) in order.iter().enumerate() {
            self.block_successors(block)
                .iter()
                .for_each(|to| predecessors[position[to]].push(from));
        }
        // A block's first predecessor comes before it, so these already form a tree.
        let mut parent: Vec<usize> =
            predecessors.iter().map(|from| from.first().copied().unwrap_or(0)).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in 1..order.len() {
                let common = predecessors[block].iter().rev().copied().reduce(|mut a, mut b| {
                    while a != b {
                        if a > b { a = parent[a] } else { b = parent[b] }
                    }
                    a
                });
                changed |= common
                    .is_some_and(|common| std::mem::replace(&mut parent[block], common) != common);
            }
        }
        let mut size = vec![1; order.len()];
        (1..order.len()).rev().for_each(|block| size[parent[block]] += size[block]);
        let (mut start, mut free) = (vec![0; order.len()], vec![1; order.len()]);
        for block in 1..order.len() {
            start[block] = free[parent[block]];
            free[parent[block]] += size[block];
            free[block] = start[block] + 1;
        }
        Dominators(
            order
                .iter()
                .enumerate()
                .map(|(i, &block)| (block, start[i]..start[i] + size[i]))
                .collect(),
        )
    }
}
