//! Integers whose range an analysis can work out: constants, clamped arguments, program ids, loop
//! counters and what is computed from those. A function's plain arguments tell such a rule nothing.

use rewarp_ir::{Attr, InsertPoint, Op, OpState, Symbol, Trait, Type, Value};

use super::Builder;
use crate::generate::sketch::{Role, ensure};

/// Ops whose result is in a small range, whatever their first operand is.
const LIMITING: [&str; 8] = [
    "arith.remsi",
    "arith.minsi",
    "arith.remui",
    "arith.andi",
    "arith.minui",
    "arith.shrui",
    "arith.extsi",
    "arith.extui",
];

pub(super) fn is_integer(ty: Type) -> bool {
    (ty.element().is_int() || ty.element().is_index()) && (ty.shape().is_none() || ty.is_tensor())
}

impl Builder<'_> {
    pub(super) fn bounded(&mut self, ty: Type) -> Option<Value> {
        type Source = fn(&mut Builder, Type) -> Option<Value>;
        ensure(is_integer(ty) && ty.element_count().is_some() && !self.is_in_formula())?;
        let grows = usize::from(self.bounded_ops > 0);
        let source = if ty.element().is_bool() {
            self.palette.tape.weighted::<Source>(&[
                (3, |builder, ty| builder.comparison(ty)),
                (grows, |builder, ty| builder.computed(ty)),
            ])
        } else {
            let (kernel, tensor) = (self.palette.family.is_triton(), ty.is_tensor());
            let (kernel, tensor) = (usize::from(kernel), usize::from(tensor));
            let in_loop = usize::from(self.enclosing_loop().is_some());
            let knows = |names: &[&str]| {
                usize::from(names.iter().any(|name| self.palette.vocabulary.tests_for(name)))
            };
            let (knows_loops, knows_limits) = (knows(&["scf.for"]), knows(&LIMITING));
            let knows_sums = knows(&["arith.addi", "arith.muli", "arith.subi", "arith.select"]);
            let knows_positions = knows(&["tt.make_range", "tt.get_program_id"]);
            self.palette.tape.weighted::<Source>(&[
                (3, |builder, ty| builder.any_constant(ty)),
                (1 + 3 * knows_limits, |builder, ty| builder.limited(ty)),
                ((2 + 8 * knows_sums) * grows, |builder, ty| builder.computed(ty)),
                (kernel + knows_positions * kernel * (8 - 6 * knows_sums), |builder, ty| {
                    builder.position(ty)
                }),
                (2 * kernel * tensor, |builder, ty| {
                    builder.bounded(ty.element()).and_then(|scalar| builder.cast(scalar, ty))
                }),
                (4 * in_loop, |builder, ty| {
                    let body = builder.module.entry_block(builder.enclosing_loop()?, 0)?;
                    builder.cast(*builder.module.arguments(body).first()?, ty)
                }),
                (6 * in_loop * grows, |builder, ty| {
                    Some(builder.carry(builder.enclosing_loop()?, ty)?.0)
                }),
                (2 * knows_loops * grows, |builder, ty| {
                    let op = builder.counted_loop()?;
                    Some(builder.carry(op, ty)?.1)
                }),
            ])
        };
        self.attempt(|builder| source(builder, ty))
    }

    pub(super) fn integer_constant(&mut self, number: i64, ty: Type) -> Value {
        let scalar = Attr::int(number, ty.element());
        let value = if ty.is_tensor() { Attr::splat(ty, scalar) } else { scalar };
        self.insert_value(OpState::new("arith.constant").attr("value", value), ty)
    }

    fn any_constant(&mut self, ty: Type) -> Option<Value> {
        let number = match self.palette.tape.one_in(3) {
            true => self.palette.integer(ty.element().bit_width()?),
            false => self.palette.tape.between(-12, 20),
        };
        Some(self.integer_constant(number, ty))
    }

    fn binary(&mut self, name: &str, operands: [Value; 2]) -> Value {
        self.insert_value(OpState::new(name).operands(&operands), self.module.ty(operands[0]))
    }

    /// One of `names`, mostly one that the rule knows.
    fn known_op(&mut self, names: &[&'static str]) -> &'static str {
        let vocabulary = self.palette.vocabulary;
        let known: Vec<_> =
            names.iter().copied().filter(|name| vocabulary.tests_for(name)).collect();
        let (tape, any) = (&mut *self.palette.tape, names);
        tape.choose(&known).filter(|_| !tape.one_in(8)).unwrap_or(tape.pick(any))
    }

    fn limited(&mut self, ty: Type) -> Option<Value> {
        let (name, width) = (self.known_op(&LIMITING), i64::from(ty.element().bit_width()?));
        if name.starts_with("arith.ext") {
            let narrow = Type::int(self.palette.tape.pick(&[8, 8, 1, 16, 32]));
            let argument = self.argument(ty.with_element(narrow))?;
            return Some(self.insert_value(OpState::new(name).operands(&[argument]), ty));
        }
        let (mut value, tape) = (self.argument(ty)?, &mut *self.palette.tape);
        let mut limit = if tape.one_in(4) {
            1 << tape.below(width.min(63) as usize - 1)
        } else {
            tape.between(1, 16)
        };
        if name == "arith.shrui" {
            limit = (width - limit).max(1);
        } else if name == "arith.minsi" {
            let low = tape.between(-20, 10);
            let bound = self.integer_constant(low, ty);
            (value, limit) = (self.binary("arith.maxsi", [value, bound]), low + limit);
        }
        let limit = self.integer_constant(limit, ty);
        Some(self.binary(name, [value, limit]))
    }

    /// An op that the rule knows, on operands that are bounded in turn.
    fn computed(&mut self, ty: Type) -> Option<Value> {
        self.bounded_ops = self.bounded_ops.saturating_sub(1);
        let registry = self.palette.world.registry;
        let is_operator = |name: &Symbol| {
            registry.op(name).is_some_and(|spec| {
                spec.has_trait(Trait::Pure.name())
                    && spec.regions.is_empty()
                    && !(spec.operands.is_empty() || spec.results.is_empty())
                    && crate::generate::catalog::suits(self.palette.family, *name)
            })
        };
        let mut names: Vec<_> =
            self.palette.vocabulary.ops.iter().copied().filter(is_operator).collect();
        names.extend(["arith.addi", "arith.muli"].map(Symbol::new));
        (0..6).find_map(|_| {
            let name = self.palette.tape.pick(&names);
            self.realize_as(self.sketch_of(name), ty)
        })
    }

    fn comparison(&mut self, ty: Type) -> Option<Value> {
        let element = Some(self.palette.element()).filter(|ty| ty.is_int() && !ty.is_bool());
        let compared = ty.with_element(element.unwrap_or(Type::int(32)));
        let predicate = self.palette.world.registry.op("arith.cmpi")?.attr("predicate")?;
        let predicate = self.palette.field(predicate)?;
        let mut operands = [self.bounded(compared)?, self.any_constant(compared)?];
        if self.palette.tape.one_in(4) {
            operands = [self.bounded(compared)?, operands[0]];
        }
        let state = OpState::new("arith.cmpi").operands(&operands).attr("predicate", predicate);
        Some(self.insert_value(state, ty))
    }

    /// Where an element or a program is.
    fn position(&mut self, ty: Type) -> Option<Value> {
        let word = Type::int(32);
        let value = match ty.shape() {
            Some(&[size]) if !self.palette.tape.one_in(4) => {
                let start = self.palette.tape.pick(&[0, 0, 0, size, 3]);
                let range = OpState::new("tt.make_range").attr("start", Attr::int(start, word));
                self.insert_value(
                    range.attr("end", Attr::int(start + size, word)),
                    ty.with_element(word),
                )
            }
            _ => {
                let name = self.known_op(&["tt.get_program_id", "tt.get_num_programs"]);
                let axis = Attr::int(self.palette.tape.pick(&[0, 0, 1, 2]), word);
                self.insert_value(OpState::new(name).attr("axis", axis), word)
            }
        };
        self.cast(value, ty)
    }

    /// Converts an integer to another width, and a scalar to a tensor.
    fn cast(&mut self, mut value: Value, to: Type) -> Option<Value> {
        let from = self.module.ty(value);
        if from.element() != to.element() {
            let name = match (from.element().bit_width()?, to.element().bit_width()?) {
                _ if from.element().is_index() || to.element().is_index() => "arith.index_cast",
                (from, to) if from < to => "arith.extsi",
                _ => "arith.trunci",
            };
            value = self.insert_value(
                OpState::new(name).operands(&[value]),
                from.with_element(to.element()),
            );
        }
        if to.is_tensor() && !from.is_tensor() {
            let name = if self.palette.family.is_triton() { "tt.splat" } else { "tensor.splat" };
            value = self.insert_value(OpState::new(name).operands(&[value]), to);
        }
        Some(value)
    }

    fn enclosing_loop(&self) -> Option<Op> {
        self.module.ancestors(self.anchor).skip(1).find(|&op| self.module.name(op) == "scf.for")
    }

    /// Adds a value that a loop changes in each trip. Returns it within the loop and after it.
    fn carry(&mut self, op: Op, ty: Type) -> Option<(Value, Value)> {
        ensure(!self.sealed.contains(&op))?;
        self.bounded_ops = self.bounded_ops.saturating_sub(1);
        let (start, change) =
            self.before(op, |builder| Some((builder.bounded(ty)?, builder.bounded(ty)?)))?;
        let body = self.module.entry_block(op, 0)?;
        let (end, carried) = (self.module.last_op(body)?, self.module.add_argument(body, ty));
        let name = match self.palette.tape.one_in(4) {
            true => self.known_op(&["arith.subi", "arith.muli", "arith.maxsi", "arith.xori"]),
            false => "arith.addi",
        };
        let operands = self.palette.tape.pick(&[[carried, change], [change, carried]]);
        let next = self.before(end, |builder| builder.binary(name, operands));
        self.append_operand(op, start);
        self.append_operand(end, next);
        Some((carried, self.module.add_result(op, ty)))
    }

    /// An empty loop with constant bounds.
    fn counted_loop(&mut self) -> Option<Op> {
        let ty = if self.palette.family.is_triton() { Type::int(32) } else { Type::index() };
        let preferred = Some(self.palette.element()).filter(|ty| ty.is_int() && !ty.is_bool());
        let ty = preferred.filter(|ty| ty.bit_width() <= Some(64)).unwrap_or(ty);
        let bounds = self.loop_bounds(ty)?;
        let op = self.insert(OpState::new("scf.for").operands(&bounds).regions(1));
        let body = self.module.add_block(self.module.regions(op)[0], &[ty]);
        self.module.build(OpState::new("scf.yield"), InsertPoint::End(body));
        Some(op)
    }

    /// Adds a loop with known bounds, and goes on inside it.
    pub fn enter_counted_loop(&mut self) -> Option<()> {
        let op = self.counted_loop()?;
        self.anchor = self.module.last_op(self.module.entry_block(op, 0)?)?;
        Some(())
    }

    /// Bounds for a few trips or a few hundred, which may cross zero or the sign bit.
    fn loop_bounds(&mut self, ty: Type) -> Option<[Value; 3]> {
        let highest = i64::MAX >> (64 - ty.bit_width()?.clamp(2, 64));
        let tape = &mut *self.palette.tape;
        let many = tape.between(100, 700);
        let trips = tape.pick(&[2, 3, 1, 4, 2, 3, 0, 5, 8, 17, many, many]).min(highest);
        let step =
            tape.pick(&[1, 1, 1, 2, 3, 4, 7, 64, highest / 4]).min(highest / trips.max(1)).max(1);
        let span = trips * step - tape.pick(&[0, 0, 1, step - 1]).min(step - 1);
        let small = tape.between(-9, 9);
        let across = highest.wrapping_sub(span / 2);
        let lower = tape.pick(&[
            0,
            0,
            0,
            0,
            1,
            small,
            small,
            -span / 2,
            across,
            highest - span.max(0),
            -highest - 1,
        ]);
        let mut bounds =
            [lower, lower.wrapping_add(span), step].map(|n| self.integer_constant(n, ty));
        if self.is_bounded && self.palette.tape.one_in(4) {
            let at = self.palette.tape.pick(&[1, 0, 1, 2]);
            bounds[at] = self.limited(ty).unwrap_or(bounds[at]);
        }
        Some(bounds)
    }

    /// Gives one of the function's loops other bounds.
    pub fn redraw_loop_bounds(&mut self) -> Option<()> {
        let loops = self.module.walk(self.function).filter(|&op| self.module.name(op) == "scf.for");
        let op = self.palette.tape.choose(&loops.collect::<Vec<_>>())?;
        let ty = self.module.ty(self.module.operands(op)[0]);
        let bounds =
            self.attempt(|builder| builder.before(op, |builder| builder.loop_bounds(ty)))?;
        for (index, bound) in bounds.into_iter().enumerate() {
            let old = self.module.defining_op(self.module.operands(op)[index]);
            self.module.set_operand(op, index, bound);
            if let Some(old) = old.filter(|&old| old != self.anchor && self.module.is_dead(old)) {
                self.module.erase_op(old);
            }
        }
        Some(())
    }

    /// Replaces an integer operand, of this op or of one that it is computed from.
    pub(super) fn bound_operand(&mut self, mut op: Op) -> Option<()> {
        while self.palette.tape.one_in(2)
            && let Some(operand) = self.palette.tape.choose(self.module.operands(op))
            && let Some(definer) = self.module.defining_op(operand)
        {
            op = definer;
        }
        let index = self.palette.tape.below(self.module.operands(op).len());
        let ty = self.module.ty(*self.module.operands(op).get(index)?);
        (self.is_bounded, self.bounded_ops) = (true, self.palette.tape.below(3));
        let value =
            self.before(op, |builder| builder.supply(ty, &Role::Any).filter(|_| is_integer(ty)))?;
        self.module.set_operand(op, index, value);
        Some(())
    }
}
