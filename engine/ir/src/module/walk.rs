//! Traversals of the op tree, without recursion, and what they can tell about effects.

use crate::{Attr, Block, Module, Op, Trait};

impl Module {
    /// The order in which two ops start in the text. Erased ops come last.
    pub fn text_order(&self, a: Op, b: Op) -> std::cmp::Ordering {
        let path = |op| self.ancestors(op).collect::<smallvec::SmallVec<[Op; 8]>>();
        let (a, b) = (path(a), path(b));
        let Some((&a, &b)) = a.iter().rev().zip(b.iter().rev()).find(|(a, b)| a != b) else {
            return a.len().cmp(&b.len());
        };
        match (self.parent_block(a), self.parent_block(b)) {
            (Some(first), Some(second)) if first == second => {
                self.is_before(b, a).cmp(&self.is_before(a, b))
            }
            (Some(first), Some(second)) => {
                let position = |block| {
                    self.nested_blocks(self.block_owner(block)).position(|other| other == block)
                };
                position(first).cmp(&position(second))
            }
            _ => (a != self.root, a).cmp(&(b != self.root, b)),
        }
    }

    /// `op` and every op nested in it, in the order of the text.
    pub fn walk(&self, op: Op) -> impl Iterator<Item = Op> + '_ {
        let mut pending = Vec::new();
        let mut next = Some(op);
        std::iter::from_fn(move || {
            let current = next.take().or_else(|| pending.pop())?;
            next = self.next_op(current).filter(|_| current != op);
            if !self.regions(current).is_empty() {
                pending.extend(next.take());
                pending.extend(
                    self.nested_blocks(current).rev().filter_map(|block| self.first_op(block)),
                );
            }
            Some(current)
        })
    }

    /// `op` and every op nested in it, each after those that it holds.
    pub fn walk_post_order(&self, op: Op) -> Vec<Op> {
        let (mut order, mut open) = (Vec::new(), Vec::new());
        for nested in self.walk(op) {
            while let Some(done) = open.pop_if(|last| Some(*last) != self.parent_op(nested)) {
                order.push(done);
            }
            open.push(nested);
        }
        order.extend(open.into_iter().rev());
        order
    }

    /// The blocks of all of the op's own regions.
    pub fn nested_blocks(&self, op: Op) -> impl DoubleEndedIterator<Item = Block> + '_ {
        self.regions(op).iter().flat_map(|&region| self.blocks(region)).copied()
    }

    /// `op`, its parent, and so on up to the root.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = Op> + '_ {
        std::iter::successors(Some(op), |&op| self.parent_op(op))
    }

    /// Is `inner` the op `outer`, or nested in it?
    pub fn contains(&self, outer: Op, inner: Op) -> bool {
        self.ancestors(inner).any(|op| op == outer)
    }

    /// The op directly in `table` whose `sym_name` is `name`.
    pub fn lookup_symbol(&self, table: Op, name: &str) -> Option<Op> {
        let mut ops = self.nested_blocks(table).flat_map(|block| self.ops(block));
        ops.find(|&op| self.attr(op, "sym_name").and_then(Attr::as_str) == Some(name))
    }

    /// Is the op free of effects, so that it may be merged with its equal, or erased when unused?
    #[inline]
    pub fn is_pure(&self, op: Op) -> bool {
        self.has_trait(op, Trait::Pure) || self.all_effects(op, |_| false)
    }

    /// Does the op at most read or allocate memory? An undeclared op may do anything.
    #[inline]
    pub fn is_read_only(&self, op: Op) -> bool {
        self.has_trait(op, Trait::Pure)
            || self.all_effects(op, |op| {
                (self.has_trait(op, Trait::MemoryRead) || self.has_trait(op, Trait::MemoryAlloc))
                    && !self.has_trait(op, Trait::MemoryWrite)
                    && self
                        .spec(op)
                        .is_some_and(|spec| spec.impure_if.is_none_or(|flag| !self.flag(op, flag)))
            })
    }

    /// May the op be erased as it stands: unused, not a terminator, and without lasting effect?
    #[inline]
    pub fn is_dead(&self, op: Op) -> bool {
        self.results(op).iter().all(|&result| !self.has_uses(result))
            && !self.has_trait(op, Trait::Terminator)
            && self.is_read_only(op)
    }

    fn flag(&self, op: Op, name: crate::Symbol) -> bool {
        self.attr(op, name).is_some_and(|flag| flag.as_bool() != Some(false))
    }

    fn all_effects(&self, op: Op, harmless: impl Fn(Op) -> bool) -> bool {
        self.walk(op).all(|op| {
            let on_values = || {
                self.operands(op).iter().all(|&value| {
                    !matches!(
                        self.ty(value).kind(),
                        crate::TypeKind::MemRef { .. } | crate::TypeKind::UnrankedMemRef { .. }
                    )
                })
            };
            self.has_trait(op, Trait::Pure)
                || self.has_trait(op, Trait::RecursivelyPure)
                || self.has_trait(op, Trait::PureOnTensors) && on_values()
                || self
                    .spec(op)
                    .and_then(|spec| spec.pure_if)
                    .is_some_and(|flag| self.flag(op, flag))
                || harmless(op)
        })
    }
}
