//! Random growth: backwards from a type that is needed, and forwards from a value that is there.

use rewarp_dsl::code::Const;
use rewarp_ir::{Attr, Op, OpState, Symbol, Type, Value};

use super::Builder;
use crate::generate::catalog;
use crate::generate::palette::{Family, is_memref};
use crate::generate::sketch::{Role, Side, Sketch, Source, ensure};

/// How many ops are tried where one is needed.
const ATTEMPTS: usize = 8;

#[derive(Clone, Copy)]
enum Origin {
    Argument,
    Existing,
    Constant,
    Op,
    Conversion,
    Poison,
}

fn is_memory(ty: Type) -> bool {
    ty.element().pointee().is_some()
        || ty.dialect_name().is_some() && ty.shape().is_some()
        || is_memref(ty)
}

impl Builder<'_> {
    /// A value of this type.
    pub(super) fn supply(&mut self, ty: Type, role: &Role) -> Option<Value> {
        self.palette.tape.section();
        if self.is_bounded
            && *role == Role::Any
            && !self.palette.tape.one_in(6)
            && let Some(value) = self.bounded(ty)
        {
            return Some(value);
        }
        let (visible, module) = (self.visible(), &self.module);
        let alike = visible
            .into_iter()
            .filter(|&value| module.ty(value).with_encoding(None) == ty.with_encoding(None));
        let (same, convertible): (Vec<_>, Vec<_>) =
            alike.partition(|&value| module.ty(value) == ty);
        let grows = usize::from(self.budget > 0);
        let origin = match role {
            // Arguments never are, and a rule may spread it further than the program did.
            Role::Any
                if self.palette.family == Family::Scalars
                    && grows == 1
                    && self.palette.tape.one_in(24) =>
            {
                Origin::Poison
            }
            Role::Any => self.palette.tape.weighted(&[
                (4, Origin::Argument),
                (
                    self.reuse * same.len().min(1) * if is_memory(ty) { 3 } else { 1 },
                    Origin::Existing,
                ),
                (1, Origin::Constant),
                (5 * grows, Origin::Op),
                (
                    grows * self.reuse * convertible.len().min(1) * usize::from(ty.is_tensor()),
                    Origin::Conversion,
                ),
            ]),
            Role::Equal(_) | Role::Within(..) => Origin::Constant,
            _ if ty.shape().is_some() || !self.palette.tape.one_in(3) => Origin::Constant,
            _ if self.is_unbounded => Origin::Argument,
            &Role::Between(0, high @ 1..) => return self.small(ty, high),
            _ => Origin::Constant,
        };
        match origin {
            Origin::Argument => None,
            Origin::Poison => Some(self.insert_value(OpState::new("ub.poison"), ty)),
            Origin::Existing => self.palette.tape.recent(&same),
            Origin::Constant => self.constant(ty, role),
            Origin::Op => self.produce(ty),
            Origin::Conversion => {
                self.palette.tape.recent(&convertible).map(|value| self.convert(value, ty))
            }
        }
        .or_else(|| {
            self.argument(ty)
                .or_else(|| self.palette.tape.recent(&same))
                .or_else(|| self.constant(ty, role))
        })
    }

    /// What a region yields: mostly something computed in it.
    pub(super) fn compute(&mut self, ty: Type) -> Option<Value> {
        let block = self.module.parent_block(self.anchor);
        let is_spare = |&value: &Value| {
            self.module.ty(value) == ty
                && self.module.defining_block(value) == block
                && self.module.defining_op(value).is_some()
                && !self.module.has_uses(value)
        };
        if let Some(spare) = self.visible().into_iter().rfind(is_spare) {
            return Some(spare);
        }
        let reuse = std::mem::replace(&mut self.reuse, 10);
        let produced = (!self.palette.tape.one_in(4)).then(|| self.produce(ty)).flatten();
        let value = produced.or_else(|| self.supply(ty, &Role::Any));
        self.reuse = reuse;
        value
    }

    /// A number from 0 to `high` that is only known at run time.
    fn small(&mut self, ty: Type, high: i64) -> Option<Value> {
        let (number, count) =
            (self.argument(ty)?, self.constant(ty, &Role::Equal(Const::Int(high + 1)))?);
        Some(self.insert_value(OpState::new("arith.remui").operands(&[number, count]), ty))
    }

    fn constant(&mut self, ty: Type, role: &Role) -> Option<Value> {
        let value = self.palette.constant(ty, role)?;
        Some(self.insert_value(OpState::new("arith.constant").attr("value", value), ty))
    }

    pub(super) fn convert(&mut self, value: Value, ty: Type) -> Value {
        if self.module.ty(value) == ty {
            value
        } else {
            self.insert_value(OpState::new("ttg.convert_layout").operands(&[value]), ty)
        }
    }

    /// What a structured op writes into. `sizes` gives a tensor and its dimension for each dynamic size.
    pub(super) fn destination(
        &mut self,
        ty: Type,
        sizes: &[(Value, usize)],
        is_read: bool,
    ) -> Option<Value> {
        let dynamic = ty.shape()?.iter().filter(|&&size| size < 0).count();
        if sizes.len() != dynamic || dynamic == 0 && self.palette.tape.one_in(3) {
            return self.supply(ty, &Role::Any);
        }
        let mut size = |&(tensor, dim): &(Value, usize)| {
            let dim = self.insert_value(
                OpState::new("arith.constant").attr("value", Attr::int(dim as i64, Type::index())),
                Type::index(),
            );
            self.insert_value(OpState::new("tensor.dim").operands(&[tensor, dim]), Type::index())
        };
        let sizes: Vec<_> = sizes.iter().map(&mut size).collect();
        let empty = self.insert_value(OpState::new("tensor.empty").operands(&sizes), ty);
        if !is_read {
            return Some(empty);
        }
        let filler = self.constant(ty.element(), &Role::Between(0, 2))?;
        let fill = self.insert(
            OpState::new("linalg.fill")
                .operand_group(&[filler])
                .operand_group(&[empty])
                .results(&[ty])
                .regions(1),
        );
        self.module.complete_structured(fill).ok().map(|()| self.module.results(fill)[0])
    }

    pub(super) fn any_op(&mut self) -> Option<Symbol> {
        let (is_in_formula, depth) =
            (self.is_in_formula(), self.module.ancestors(self.anchor).count());
        let palette = &mut self.palette;
        let name = match is_in_formula {
            true => catalog::arithmetic_op(palette.tape),
            false => catalog::any_op(
                palette.tape,
                palette.world.registry,
                palette.vocabulary,
                palette.family,
            )?,
        };
        // The module, the function, the anchor and two levels of regions.
        (name.dialect() != "scf" || depth < 5).then_some(name)
    }

    pub(super) fn sketch_of(&self, name: Symbol) -> Sketch {
        let mut sketch = Sketch::default();
        sketch.add_node(name, self.palette.world.registry);
        sketch
    }

    /// Builds a sketch so that the first result of its first op has this type.
    pub fn realize_as(&mut self, mut sketch: Sketch, ty: Type) -> Option<Value> {
        let result = sketch.at(&sketch.groups(0, Side::Results), 0, self.palette.tape)?;
        sketch.set_type(result, ty)?;
        self.realize(sketch).and_then(|op| self.module.results(op).first().copied())
    }

    /// Builds a sketch in which `value` is the free value `var`, perhaps in another layout.
    pub fn realize_on(&mut self, mut sketch: Sketch, var: usize, value: Value) -> Option<Op> {
        let ty = self.module.ty(value);
        let is_converted =
            ty.is_tensor() && self.palette.gpu.is_some() && self.palette.tape.one_in(3);
        sketch.set_source(var, Source::Given(value))?;
        sketch.set_type(var, if is_converted { ty.with_encoding(None) } else { ty })?;
        self.realize(sketch)
    }

    fn produce(&mut self, ty: Type) -> Option<Value> {
        self.budget = self.budget.saturating_sub(1);
        (0..ATTEMPTS)
            .find_map(|_| self.any_op().and_then(|name| self.realize_as(self.sketch_of(name), ty)))
    }

    /// An op that takes `value` in this group of operands, or in any.
    pub(super) fn apply(&mut self, name: Symbol, value: Value, group: Option<usize>) -> Option<Op> {
        let mut sketch = self.sketch_of(name);
        let groups = sketch.groups(0, Side::Operands);
        let drawn =
            if self.palette.tape.one_in(2) { self.palette.tape.below(groups.len()) } else { 0 };
        let list = *groups.get(group.unwrap_or(drawn))?;
        sketch.extend(list, 1)?;
        let var = sketch.lists[list].items[0];
        self.realize_on(sketch, var, value)
    }

    /// One of the nearest values that an op here may use.
    pub fn recent_value(&mut self) -> Option<Value> {
        let (mut visible, is_in_formula) = (self.visible(), self.is_in_formula());
        visible.retain(|&value| !is_in_formula || self.module.ty(value).shape().is_none());
        self.palette.tape.recent(&visible)
    }

    /// Adds one op, which mostly uses a recent value.
    pub fn grow(&mut self) -> Option<Op> {
        self.budget = self.budget.saturating_sub(1);
        (0..ATTEMPTS).find_map(|_| {
            self.palette.tape.section();
            let name = self.any_op()?;
            match self.recent_value().filter(|_| !self.palette.tape.one_in(8)) {
                Some(value) => self.apply(name, value, None),
                None => {
                    ensure(!self.is_in_formula()).and_then(|()| self.realize(self.sketch_of(name)))
                }
            }
        })
    }

    /// Between two ops of a pattern, may write to memory that they could read, or add another op.
    pub(super) fn disturb(&mut self) -> Option<()> {
        ensure(!self.is_in_formula())?;
        // What it adds is not disturbed in turn.
        let is_plain = std::mem::replace(&mut self.is_plain, true);
        let mut memory = self.visible();
        memory.retain(|&value| is_memory(self.module.ty(value)));
        let added = match (self.palette.tape.below(8), self.palette.tape.recent(&memory)) {
            (4.., Some(memory)) => {
                let (name, group) = match self.module.ty(memory).dialect_name().map(Symbol::as_str)
                {
                    Some("ttg.memdesc") => ("ttg.local_store", 1),
                    _ if is_memref(self.module.ty(memory)) => ("memref.store", 1),
                    Some("tt.tensordesc") => ("tt.descriptor_store", 0),
                    _ => (
                        self.palette.tape.pick(&[
                            "tt.store",
                            "tt.store",
                            "tt.atomic_rmw",
                            "tt.load",
                        ]),
                        0,
                    ),
                };
                self.apply(Symbol::new(name), memory, Some(group))
            }
            (3, _) if self.budget > 0 => self.grow(),
            _ => None,
        };
        self.is_plain = is_plain;
        added.map(drop)
    }

    /// Adds a loop or a branch, and goes on inside it.
    pub fn descend(&mut self) -> Option<()> {
        let name = catalog::control_op(self.palette.tape, self.palette.vocabulary);
        let budget = std::mem::take(&mut self.budget);
        let op = self.realize(self.sketch_of(name));
        self.budget = budget;
        let blocks: Vec<_> = self.module.nested_blocks(op?).collect();
        self.anchor = self.module.last_op(self.palette.tape.choose(&blocks)?)?;
        Some(())
    }

    /// Goes on after the loop or branch around the anchor.
    pub fn ascend(&mut self) {
        let outer = self.module.parent_op(self.anchor).filter(|&outer| outer != self.function);
        self.anchor = outer.and_then(|outer| self.module.next_op(outer)).unwrap_or(self.anchor);
    }

    /// Makes an op from the anchor on use `value` in place of another value of its type.
    pub fn splice(&mut self, value: Value) -> Option<()> {
        let (module, ty) = (&self.module, self.module.ty(value));
        let later = std::iter::successors(Some(self.anchor), |&op| module.next_op(op));
        let uses = later.flat_map(|op| {
            module.operands(op).iter().enumerate().map(move |(index, &old)| (op, index, old))
        });
        let mut uses: Vec<_> =
            uses.filter(|&(.., old)| old != value && module.ty(old) == ty).collect();
        uses.reverse();
        let (op, index, _) = self.palette.tape.recent(&uses)?;
        self.module.set_operand(op, index, value);
        Some(())
    }
}
