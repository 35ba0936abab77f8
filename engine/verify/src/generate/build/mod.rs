//! Adds ops to one function, and in the end makes sure that what they compute is observed.

mod bounded;
mod emit;
mod grow;
mod mutate;

use rewarp_ir::{
    Attr, Block, Change, InsertPoint, Module, Op, OpState, Symbol, Trait, Type, Value,
};

use super::palette::{Gpu, Palette};
use super::sketch::{Role, ensure};
use crate::shrink::edits::sync_signature;

pub(super) struct Builder<'a> {
    pub module: Module,
    pub palette: Palette<'a>,
    function: Op,
    /// The op that returns.
    exit: Op,
    /// New ops go before it.
    anchor: Op,
    /// The [`Value::index`] from which values are new.
    first_new: usize,
    /// Ops that have to keep their number of results.
    sealed: Vec<Op>,
    /// How many more ops may be added at random.
    pub budget: usize,
    /// Whether the ops of a pattern stand with nothing between them.
    pub is_plain: bool,
    /// How often an operand is a value that is already there, against 4 for a new argument.
    pub reuse: usize,
    /// Whether a loop's bound may be any number. That finds more, but runs are slow.
    pub is_unbounded: bool,
    /// Whether integers mostly have a range that can be worked out, and how many more ops may compute them.
    pub is_bounded: bool,
    pub bounded_ops: usize,
}

impl<'a> Builder<'a> {
    /// A builder of a new module with one function.
    pub fn new(palette: Palette<'a>) -> Option<Builder<'a>> {
        let mut module = Module::new(palette.world.registry);
        if let Some(Gpu { target, lanes, warps }) = palette.gpu {
            let root = module.root();
            for (name, count) in
                [("ttg.num-ctas", 1), ("ttg.num-warps", warps), ("ttg.threads-per-warp", lanes)]
            {
                module.set_attr(root, name, Attr::int(count.into(), Type::int(32)));
            }
            module.set_attr(root, "ttg.target", Attr::string(target.hardware().name));
        }
        let (function, exit) = if palette.family.is_triton() {
            ("tt.func", "tt.return")
        } else {
            ("func.func", "func.return")
        };
        let function = OpState::new(function).attr("sym_name", Attr::string("f")).regions(1);
        let function = module.build(function, InsertPoint::End(module.body()));
        let block = module.add_block(module.regions(function)[0], &[]);
        module.build(OpState::new(exit), InsertPoint::End(block));
        Builder::within(module, function, palette)
    }

    /// A builder that adds to the end of a function, which has to return in one place.
    pub fn within(module: Module, function: Op, palette: Palette<'a>) -> Option<Builder<'a>> {
        let ends = module.nested_blocks(function).filter_map(|block| module.last_op(block));
        let &[exit] =
            &ends.filter(|&op| module.has_trait(op, Trait::ReturnLike)).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let first_new = module.value_capacity();
        Some(Builder {
            module,
            palette,
            function,
            exit,
            anchor: exit,
            first_new,
            sealed: Vec::new(),
            budget: 0,
            is_plain: true,
            reuse: 1,
            is_unbounded: false,
            is_bounded: false,
            bounded_ops: 0,
        })
    }

    fn insert(&mut self, state: OpState) -> Op {
        self.module.build(state, InsertPoint::Before(self.anchor))
    }

    fn insert_value(&mut self, state: OpState, ty: Type) -> Value {
        let op = self.insert(state.results(&[ty]));
        self.module.results(op)[0]
    }

    /// Builds before another op for a while.
    fn before<T>(&mut self, anchor: Op, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.anchor, anchor);
        let built = build(self);
        self.anchor = outer;
        built
    }

    /// Keeps what `build` does only if it succeeds and its new ops are valid.
    fn attempt<T>(&mut self, build: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (start, anchor) = (self.module.checkpoint(), self.anchor);
        let built = build(self).filter(|_| {
            // A branch is checked together with its function.
            if self.module.nested_blocks(self.function).nth(1).is_some() {
                sync_signature(&mut self.module, self.function);
            }
            let created =
                self.module.changes_since(start).iter().filter_map(|change| match *change {
                    Change::Created(op) if self.module.is_live(op) => Some(op),
                    _ => None,
                });
            self.check(&Vec::from_iter(created)).is_some()
        });
        if built.is_none() {
            self.module.rollback(start);
            self.anchor = anchor;
        }
        built
    }

    /// Are the ops valid, and so what they mean?
    fn check(&mut self, ops: &[Op]) -> Option<()> {
        self.module.verify_ops(ops).and_then(|()| self.module.verify_meanings(ops)).ok()
    }

    /// A new argument, unless the function's type is settled by a call.
    fn argument(&mut self, ty: Type) -> Option<Value> {
        ensure(!self.sealed.contains(&self.function))?;
        Some(self.module.add_argument(self.module.entry_block(self.function, 0)?, ty))
    }

    /// The values that a new op may use, the nearest last.
    fn visible(&self) -> Vec<Value> {
        let (module, mut values) = (&self.module, Vec::new());
        for op in module.ancestors(self.anchor).take_while(|&op| op != self.function) {
            let earlier = std::iter::successors(module.prev_op(op), |&op| module.prev_op(op));
            values.extend(earlier.flat_map(|op| module.results(op)));
            values.extend(module.parent_block(op).map_or(&[][..], |block| module.arguments(block)));
        }
        values.reverse();
        values
    }

    /// Is the anchor in a body that computes one element?
    fn is_in_formula(&self) -> bool {
        let mut around =
            self.module.ancestors(self.anchor).skip(1).take_while(|&op| op != self.function);
        around.any(|op| self.module.name(op).dialect() != "scf")
    }

    /// Makes the function return `value`, by way of the loops and branches around it.
    fn export(&mut self, value: Value) -> Option<()> {
        let (block, ty) = (self.module.defining_block(value)?, self.module.ty(value));
        let owner = self.module.block_owner(block);
        if owner == self.function {
            ensure(self.module.dominates(value, self.exit))?;
            self.append_operand(self.exit, value);
            return Some(());
        }
        ensure(!self.sealed.contains(&owner))?;
        let yields = |builder: &mut Self, block: Block, value| {
            builder.module.last_op(block).map(|last| builder.append_operand(last, value))
        };
        match self.module.name(owner).as_str() {
            "scf.for" => {
                let start = self.argument(ty)?;
                self.append_operand(owner, start);
                self.module.add_argument(block, ty);
            }
            "scf.if" => {
                if self.module.entry_block(owner, 1).is_none() {
                    let otherwise = self.module.add_block(self.module.regions(owner)[1], &[]);
                    self.module.build(OpState::new("scf.yield"), InsertPoint::End(otherwise));
                }
                let other = self.module.nested_blocks(owner).find(|&other| other != block)?;
                let fallback = self.before(self.module.last_op(other)?, |builder| {
                    builder.supply(ty, &Role::Any)
                })?;
                yields(self, other, fallback)?;
            }
            _ => return None,
        }
        yields(self, block, value)?;
        let result = self.module.add_result(owner, ty);
        self.export(result)
    }

    fn append_operand(&mut self, op: Op, value: Value) {
        let operands = [self.module.operands(op), &[value]].concat();
        self.module.set_operands(op, &operands);
    }

    /// Returns the value, or in a kernel may store it.
    fn observe(&mut self, value: Value) -> Option<()> {
        let (ty, end) =
            (self.module.ty(value), self.module.last_op(self.module.defining_block(value)?)?);
        if ty.shape().is_some() && ty.dialect_name().is_some() {
            let is_buffer = ty.dialect_name().is_some_and(|name| name == "ttg.memdesc");
            let name = Symbol::new(if is_buffer { "ttg.local_load" } else { "tt.descriptor_load" });
            let load = self.before(end, |builder| builder.apply(name, value, Some(0)))?;
            return self.observe(self.module.results(load)[0]);
        }
        let is_stored = self.palette.family.is_triton() && self.palette.tape.one_in(3);
        let store = |builder: &mut Self| {
            (!builder.is_in_formula())
                .then(|| builder.apply(Symbol::new("tt.store"), value, Some(1)))?
        };
        match is_stored.then(|| self.before(end, store)).flatten() {
            Some(_) => Some(()),
            None => self.attempt(|builder| builder.export(value)),
        }
    }

    /// May say of a kernel's scalar arguments that they are multiples of 16, as Triton does.
    fn promise_alignment(&mut self) -> Option<()> {
        ensure(
            self.palette.family.is_triton() && self.first_new == 0 && self.palette.tape.one_in(3),
        )?;
        let promise =
            Attr::dictionary([(Symbol::new("tt.divisibility"), Attr::int(16, Type::int(32)))]);
        let types =
            self.module.types(self.module.arguments(self.module.entry_block(self.function, 0)?));
        let is_promised = |ty: Type| {
            (ty.pointee().is_some() && ty.shape().is_none() || ty == Type::int(32))
                && !self.palette.tape.one_in(3)
        };
        let each = types
            .into_iter()
            .map(is_promised)
            .map(|is_promised| if is_promised { promise } else { Attr::dictionary([]) });
        self.module.set_attr(self.function, "arg_attrs", Attr::array(each));
        Some(())
    }

    /// The module, if it is valid. One in `extra_users` of the new values that have users is observed too.
    pub fn finish(mut self, extra_users: Option<usize>) -> Option<Module> {
        self.budget = 0;
        for op in self.module.walk_post_order(self.function) {
            let mut values = self.module.results(op).to_vec();
            let is_one_of_many = values.len() > 1;
            values.extend(
                self.module
                    .nested_blocks(op)
                    .skip(1)
                    .filter(|_| op == self.function)
                    .flat_map(|block| self.module.arguments(block)),
            );
            for (at, value) in values
                .into_iter()
                .enumerate()
                .filter(|(_, value)| value.index() >= self.first_new)
                .collect::<Vec<_>>()
            {
                let is_observed = match self.module.has_uses(value) {
                    true => {
                        extra_users.is_some_and(|chances| self.palette.tape.one_in(chances))
                            && !self.module.has_trait(op, Trait::ConstantLike)
                    }
                    // Some rules are about results that nothing uses.
                    false => {
                        !((is_one_of_many && at > 0 || !self.module.is_read_only(op))
                            && self.palette.tape.one_in(3))
                    }
                };
                if is_observed {
                    self.observe(value);
                }
            }
        }
        self.promise_alignment();
        sync_signature(&mut self.module, self.function);
        self.module.commit();
        self.module.verify().is_ok().then_some(self.module)
    }
}
