//! Small changes to a function that leave it valid, and mostly defined.

use rewarp_ir::{Attr, InsertPoint, Mapping, Op, OpState, Trait};

use super::Builder;
use crate::generate::catalog;
use crate::generate::palette::Family;
use crate::generate::recipes::reduced_loops;
use crate::generate::sketch::{Role, Sketch, ensure};
use crate::shrink::edits::editable_ops;
use crate::shrink::types::{relayout, resize, retype};

impl Builder<'_> {
    /// Moves the anchor to some op, and returns it.
    pub fn wander(&mut self) -> Option<Op> {
        let ops = editable_ops(&self.module, self.function);
        let mentioned: Vec<_> = ops
            .iter()
            .copied()
            .filter(|&op| self.palette.vocabulary.ops.contains(&self.module.name(op)))
            .collect();
        self.anchor = self
            .palette
            .tape
            .choose(&mentioned)
            .filter(|_| self.palette.tape.one_in(2))
            .or(self.palette.tape.choose(&ops))?;
        Some(self.anchor)
    }

    /// Changes the op at the anchor, or something about it.
    pub fn mutate(&mut self) -> Option<()> {
        type Mutation = fn(&mut Builder, Op) -> Option<()>;
        let bounds = 24 / self.palette.vocabulary.rarity_of_bounded_integers();
        let mutation = self.palette.tape.weighted::<Mutation>(&[
            (4, |builder, op| builder.redraw_attr(op)),
            (3, |builder, op| builder.rewire(op)),
            (3, |builder, op| builder.interpose(op)),
            (2, |builder, _| {
                builder.grow().and_then(|op| {
                    builder.splice(*builder.module.results(op).first()?).or(Some(()))
                })
            }),
            (2, |builder, op| builder.rename(op)),
            (2, |builder, op| builder.observe(*builder.module.results(op).first()?)),
            (2, |builder, op| builder.duplicate(op)),
            (bounds, |builder, op| builder.bound_operand(op)),
            (1, |builder, _| builder.redraw_loop_bounds()),
            (1, |builder, op| builder.remove(op)),
            (1, |builder, op| builder.swap_operands(op)),
            (1, |builder, op| builder.advance(op)),
            (1, |builder, _| builder.disturb()),
            (2, |builder, op| builder.resize(op)),
            (1, |builder, op| builder.change_element(op)),
            (2, |builder, op| builder.change_layout(op)),
        ]);
        self.attempt(|builder| mutation(builder, builder.anchor))
    }

    /// Builds a sketch that gives an operand of the op at the anchor, or that uses a value before it.
    pub fn graft(&mut self, sketch: Sketch) -> Option<()> {
        let suits = |name| catalog::suits(self.palette.family.max(Family::Tensors), name);
        ensure(
            !self.is_in_formula()
                && sketch.nodes.iter().all(|node| {
                    suits(node.name)
                        && (node.parent.is_some() || !node.has_trait(Trait::Terminator))
                }),
        )?;
        let (op, index) =
            (self.anchor, self.palette.tape.below(self.module.operands(self.anchor).len()));
        if let Some(&old) =
            self.module.operands(op).get(index).filter(|_| self.palette.tape.one_in(2))
        {
            let new = self.realize_as(sketch, self.module.ty(old))?;
            self.module.set_operand(op, index, new);
            return Some(());
        }
        let free: Vec<_> =
            sketch.vars.roots().into_iter().filter(|&var| sketch.is_free(var)).collect();
        let (var, value) = (self.palette.tape.choose(&free)?, self.recent_value()?);
        let root = self.realize_on(sketch, var, value)?;
        self.module
            .results(root)
            .first()
            .copied()
            .and_then(|result| self.splice(result))
            .or(Some(()))
    }

    fn redraw_attr(&mut self, op: Op) -> Option<()> {
        if self.module.has_trait(op, Trait::ConstantLike) {
            let value = self.palette.constant(self.module.attr(op, "value")?.ty()?, &Role::Any)?;
            self.module.set_attr(op, "value", value);
            return Some(());
        }
        if let Some(maps) = self.module.indexing_maps(op) {
            let config =
                self.palette.tiling(&reduced_loops(&maps, self.module.results(op).len()))?;
            self.module.set_attr(op, "lowering_config", config);
            return Some(());
        }
        // Other attributes are tied to shapes, or to one another.
        let field = self.palette.tape.choose(&self.module.spec(op)?.attrs)?;
        ensure(matches!(
            field.name.as_str(),
            "predicate"
                | "overflowFlags"
                | "fastmath"
                | "isVolatile"
                | "reverse"
                | "inputPrecision"
                | "nofold"
                | "unsignedCmp"
                | "addrSpace"
        ))?;
        match self.palette.field(&field) {
            Some(value) => self.module.set_attr(op, field.name, value),
            None => self.module.remove_attr(op, &field.name),
        }
        Some(())
    }

    fn rewire(&mut self, op: Op) -> Option<()> {
        let index = self.palette.tape.below(self.module.operands(op).len());
        let value =
            self.supply(self.module.ty(*self.module.operands(op).get(index)?), &Role::Any)?;
        self.module.set_operand(op, index, value);
        Some(())
    }

    /// Passes an operand through another op, or through another layout and back.
    fn interpose(&mut self, op: Op) -> Option<()> {
        let index = self.palette.tape.below(self.module.operands(op).len());
        let old = *self.module.operands(op).get(index)?;
        let ty = self.module.ty(old);
        let new = match self
            .palette
            .encoding(ty, |_| ty.is_tensor())
            .filter(|_| self.palette.tape.one_in(2))
        {
            Some(encoding) => self.convert(old, ty.with_encoding(encoding)),
            None => (0..8).find_map(|_| {
                let name = self.any_op()?;
                let is_alike = |builder: &Self, value| {
                    builder.module.ty(value).with_encoding(None) == ty.with_encoding(None)
                };
                self.attempt(|builder| {
                    builder
                        .apply(name, old, None)
                        .and_then(|new| builder.module.results(new).first().copied())
                        .filter(|&new| is_alike(builder, new))
                })
            })?,
        };
        let new = self.convert(new, ty);
        self.module.set_operand(op, index, new);
        Some(())
    }

    /// Puts another elementwise op with the same types in its place.
    fn rename(&mut self, op: Op) -> Option<()> {
        ensure(self.module.has_trait(op, Trait::Elementwise) && self.module.is_pure(op))?;
        let (operands, types) =
            (self.module.operands(op).to_vec(), self.module.types(self.module.results(op)));
        let new = (0..16).find_map(|_| {
            let mentioned = self
                .palette
                .tape
                .choose(&self.palette.vocabulary.ops)
                .filter(|_| self.palette.tape.one_in(2));
            let name = mentioned.unwrap_or(catalog::arithmetic_op(self.palette.tape));
            let spec = self.module.registry().op(&name).filter(|spec| {
                spec.has_trait(Trait::Elementwise.name()) && !spec.has_trait("Cast")
            })?;
            self.attempt(|builder| {
                Some(builder.insert(OpState::new(spec.name).operands(&operands).results(&types)))
            })
        })?;
        let results = self.module.results(new).to_vec();
        self.anchor = new;
        self.module.replace_op(op, &results);
        Some(())
    }

    fn duplicate(&mut self, op: Op) -> Option<()> {
        ensure(!self.module.has_trait(op, Trait::Terminator))?;
        let copy = self.module.clone_op(op, &mut Mapping::default());
        self.module.insert_op(copy, InsertPoint::Before(op));
        let result = self.module.results(copy).first().copied();
        result.and_then(|result| self.splice(result)).or(Some(()))
    }

    /// Takes out an op that is only there for its effect.
    fn remove(&mut self, op: Op) -> Option<()> {
        ensure(self.module.results(op).iter().all(|&result| !self.module.has_uses(result)))?;
        self.anchor = self.module.next_op(op)?;
        self.module.erase_op(op);
        Some(())
    }

    fn swap_operands(&mut self, op: Op) -> Option<()> {
        let mut operands = self.module.operands(op).to_vec();
        let [a, b] = [(); 2].map(|()| self.palette.tape.below(operands.len()));
        ensure(a != b && self.module.ty(operands[a]) == self.module.ty(operands[b]))?;
        operands.swap(a, b);
        self.module.set_operands(op, &operands);
        Some(())
    }

    /// Swaps the op with the one before it.
    fn advance(&mut self, op: Op) -> Option<()> {
        let previous =
            self.module.prev_op(op).filter(|_| !self.module.has_trait(op, Trait::Terminator))?;
        self.module.insert_op(op, InsertPoint::Before(previous));
        self.check(&Vec::from_iter(self.module.walk(op)))
    }

    /// Changes one size wherever it occurs.
    fn resize(&mut self, op: Op) -> Option<()> {
        let shape = self.module.ty(*self.module.results(op).first()?).shape()?;
        let (old, new) = (self.palette.tape.choose(shape)?, self.palette.static_size());
        ensure(old > 1 && resize(&mut self.module, self.function, old, new))
    }

    fn change_element(&mut self, op: Op) -> Option<()> {
        let (old, new) = (
            self.module.ty(*self.module.results(op).first()?).element(),
            self.palette.fresh_element(),
        );
        // Without casts, whose widths would have to stay in order.
        let is_plain = |op| {
            !self.module.spec(op).is_some_and(|spec| {
                spec.has_trait("Cast") || spec.has_trait("Dot") || spec.has_trait("Atomic")
            })
        };
        ensure(
            old.is_float() == new.is_float()
                && old.bit_width() > Some(1)
                && self.module.walk(self.function).all(is_plain),
        )?;
        ensure(retype(&mut self.module, self.function, &|ty| {
            if ty.element() == old { ty.with_element(new) } else { ty }
        }))
    }

    /// Changes one layout wherever it occurs, also as the parent of others.
    fn change_layout(&mut self, op: Op) -> Option<()> {
        let ty = self.module.ty(*self.module.results(op).first()?);
        let old = ty.encoding().filter(|old| ty.is_tensor() && old.field("parent").is_none())?;
        let feeds_dot = self.module.walk(self.function).find(|&dot| {
            self.module.name(dot) == "tt.dot"
                && self.module.ty(self.module.results(dot)[0]).encoding() == Some(old)
        });
        let is_same_kind = |new: Attr| new.dialect_name() == old.dialect_name();
        // The operands of a product on the matrix units depend on its instruction.
        ensure(feeds_dot.is_none() || old.field("sizePerThread").is_some())?;
        let new = self.palette.encoding(ty, is_same_kind)?;
        ensure(relayout(&mut self.module, self.function, old, new))
    }
}
