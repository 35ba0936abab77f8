//! Building, replacing and erasing ops.

use rewarp_dsl::bytecode::{Entry, NewAttr, NewOp};
use rewarp_ir::{
    Arity, Attr, Block, InsertPoint, OPERAND_SEGMENTS, Op, OpSpec, OpState, RESULT_SEGMENTS,
    Symbol, Trait, Type, Value,
};
use smallvec::SmallVec;

use super::frame::Frame;
use super::{Machine, codec};
use crate::Val;
use crate::stop::{Eval, Stop};

type Values = SmallVec<[Value; 4]>;

impl Machine<'_> {
    /// Where the next new op goes.
    pub(crate) fn point(&self) -> Eval<InsertPoint> {
        let is_placed = |point: &InsertPoint| match *point {
            InsertPoint::Before(op) | InsertPoint::After(op) => {
                self.module.is_live(op) && op != self.module.root()
            }
            InsertPoint::Start(block) | InsertPoint::End(block) => {
                self.module.is_live(self.module.block_owner(block))
            }
        };
        Ok(self
            .points
            .last()
            .copied()
            .filter(is_placed)
            .ok_or("nothing can be built here: the place is erased, or outside the module")?)
    }

    /// The same place, named by what follows it, so that ops built there keep their order.
    fn anchored(&self, point: InsertPoint) -> InsertPoint {
        let (next, block) = match point {
            InsertPoint::After(op) => (self.module.next_op(op), self.module.parent_block(op)),
            InsertPoint::Start(block) => (self.module.first_op(block), Some(block)),
            _ => return point,
        };
        next.map(InsertPoint::Before).or(block.map(InsertPoint::End)).unwrap_or(point)
    }

    pub(super) fn point_at(&self, place: &Val) -> Eval<InsertPoint> {
        Ok(match *place {
            Val::Op(op) => InsertPoint::Before(op),
            Val::Block(block) => InsertPoint::End(block),
            _ => self.anchored(place.get()?),
        })
    }

    /// Makes ready to take an op from its place, which building may go on at.
    pub(crate) fn release(&mut self, op: Op) -> Eval<()> {
        let parent = self.module.parent_op(op).filter(|_| self.module.is_live(op));
        let parent = parent.ok_or("this op is already erased, or is the module")?;
        if self.module.next_op(op).is_none() {
            self.unterminated.push(parent);
        }
        let following = self.anchored(InsertPoint::After(op));
        self.points
            .iter_mut()
            .filter(|point| **point == InsertPoint::Before(op))
            .for_each(|point| *point = following);
        Ok(())
    }

    pub(super) fn erase(&mut self, op: Op) -> Eval<()> {
        self.release(op)?;
        self.module.erase_op(op);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn replace(&mut self, old: Op, new: &Val, is_pdll: bool) -> Eval<()> {
        if let Val::Op(new) = *new {
            self.inherit_types(new, old);
        }
        let mut values = Values::new();
        self.splice_values(new, &mut values)?;
        let results: Values = self.module.results(old).into();
        if values.len() != results.len() {
            return Err(format!(
                "`{}` needs as many values as it has results: {}, not {}",
                self.module.name(old),
                results.len(),
                values.len()
            )
            .into());
        }
        for (&result, &value) in results.iter().zip(&values) {
            let (before, after) = (self.module.ty(result), self.module.ty(value));
            // PDLL leaves it to the users' verifiers, which undeclared ops lack.
            if before != after && !is_pdll {
                let [before, after] = [before, after].map(|ty| self.module.type_to_string(ty));
                return Err(format!(
                    "a value of type {before} is replaced with one of type {after}"
                )
                .into());
            }
            if self.module.value_name(value).is_none() && self.module.value_name(result).is_some() {
                self.module.copy_name(value, result);
            }
        }
        // Replacing an op with itself is no change.
        if values.is_empty() || values != results {
            self.release(old)?;
            self.module.replace_op(old, &values);
        }
        Ok(())
    }

    fn inherit_types(&mut self, new: Op, old: Op) {
        if let Some(position) = self.untyped.iter().rposition(|&op| op == new) {
            self.untyped.remove(position);
            for ty in self.module.types(self.module.results(old)) {
                self.module.add_result(new, ty);
            }
        }
    }

    #[cold]
    pub(super) fn needs_types(&self, op: Op) -> Stop {
        format!(
            "the result types of the new `{}` cannot be inferred; write them, as in `-> (type)`",
            self.module.name(op)
        )
        .into()
    }

    fn splice_values(&self, value: &Val, into: &mut Values) -> Eval<()> {
        match value {
            Val::Value(value) => into.push(*value),
            Val::Op(op) if self.module.spec(*op).is_some() && self.untyped.contains(op) => {
                return Err(self.needs_types(*op));
            }
            Val::Op(op) => into.extend_from_slice(self.module.results(*op)),
            Val::List(items) => items.iter().try_for_each(|item| self.splice_values(item, into))?,
            _ => {}
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn build_op(&mut self, written: &NewOp, frame: &[Val]) -> Eval<Op> {
        let spec = self.module.spec_named(written.name);
        let mut state = OpState::new(written.name).origin(self.origin);
        for &(operand, span) in &written.operands {
            let start = state.operands.len();
            self.splice_values(frame.read(operand), &mut state.operands)
                .map_err(|stop| stop.at(span))?;
            state.segments.push(state.operands.len() - start);
        }
        if !spec
            .is_some_and(|spec| spec.has_operand_segments() && fit_groups(&state.segments, spec))
        {
            state.segments.clear();
        }
        written.types.iter().for_each(|&ty| splice_types(frame.read(ty), &mut state.result_types));
        if let Some(like) = written.like {
            let results = self.module.results(frame.read(like).get()?);
            state.result_types.extend(results.iter().map(|&result| self.module.ty(result)));
        }
        state.attrs =
            self.op_attrs(&written.attrs, spec, state.result_types.first().copied(), frame)?;
        if let Some(spec) = spec.filter(|_| !state.segments.is_empty()) {
            state.attrs.push(spec.segments_attr(&state.segments, state.operands.len()));
        }
        let mut is_untyped = false;
        if written.is_inferred {
            match spec.and_then(|spec| {
                spec.infer_results(&self.module.types(&state.operands), &state.attrs)
            }) {
                Some(inferred) => state.result_types = inferred.into_iter().collect(),
                None => is_untyped = written.like.is_none(),
            }
        }
        let declared = spec.map_or(0, |spec| {
            spec.regions.iter().filter(|region| region.arity != Arity::Variadic).count()
        });
        state.regions = written.regions.max(declared);
        let op = self.module.build(state, self.point()?);
        self.untyped.extend(is_untyped.then_some(op));
        if written.regions == 0 {
            self.module
                .complete_structured(op)
                .map_err(|fault| format!("the new `{}` {fault}", written.name))?;
        }
        Ok(op)
    }

    fn op_attrs(
        &self,
        entries: &[Entry],
        spec: Option<&OpSpec>,
        result: Option<Type>,
        frame: &[Val],
    ) -> Eval<Vec<(Symbol, Attr)>> {
        let mut attrs: Vec<(Symbol, Attr)> = Vec::new();
        for &Entry { name, value, span } in entries {
            let value = frame.read(value);
            let Some(name) = name else {
                attrs.extend(self.carried_attrs(value.get()?, spec));
                continue;
            };
            let is_constant = name == "value"
                && spec.is_some_and(|spec| spec.has_trait(Trait::ConstantLike.name()));
            let attr = match *value {
                Val::Attr(attr) if spec.is_none() => Ok(Some(attr)),
                Val::Bool(_) | Val::Int(_) | Val::Float(_) if is_constant => match result {
                    Some(ty) => codec::constant(value, ty).map(Some),
                    None => Err("a constant needs its type: write `-> (type)`".into()),
                },
                _ => codec::encode(
                    value,
                    spec.and_then(|spec| spec.attr(&name)).map(|field| &field.kind),
                ),
            };
            attrs.retain(|entry| entry.0 != name);
            attrs.extend(attr.map_err(|stop| stop.at(span))?.map(|attr| (name, attr)));
        }
        Ok(attrs)
    }

    /// The attributes of `other` that an op of this declaration can take over.
    fn carried_attrs(
        &self,
        other: Op,
        spec: Option<&OpSpec>,
    ) -> impl Iterator<Item = (Symbol, Attr)> {
        let inherent = move |name: Symbol| {
            name == OPERAND_SEGMENTS
                || name == RESULT_SEGMENTS
                || self.module.spec(other).is_some_and(|spec| spec.attr(&name).is_some())
        };
        self.module.attrs(other).iter().copied().filter(move |&(name, attr)| {
            spec.and_then(|spec| spec.attr(&name))
                .map_or(!inherent(name), |field| field.kind.accepts(attr))
        })
    }

    /// One argument for a type, or a list of them for a list of types.
    pub(super) fn add_arguments(&mut self, block: Block, types: &Val) -> Eval<Val> {
        let mut add = |ty| self.module.add_argument(block, ty);
        Ok(match *types {
            Val::Type(ty) => add(ty).into(),
            _ => Val::list(types.get::<Vec<Type>>()?.into_iter().map(add)),
        })
    }

    pub(super) fn terminate(&mut self, block: Block) {
        let is_ended = self
            .module
            .last_op(block)
            .is_some_and(|last| self.module.has_trait(last, Trait::Terminator));
        let implied =
            self.module.spec(self.module.block_owner(block)).and_then(|spec| spec.terminator);
        if let Some(name) = implied.filter(|_| !is_ended) {
            self.module.build(OpState::new(name).origin(self.origin), InsertPoint::End(block));
        }
    }

    #[inline(never)]
    pub(super) fn build_attr(
        &self,
        NewAttr { spec, entries }: &NewAttr,
        frame: &[Val],
    ) -> Eval<Attr> {
        let mut fields: Vec<(Symbol, Attr)> = Vec::new();
        for &Entry { name, value, span } in entries {
            if let Some(name) = name {
                let attr =
                    codec::encode(frame.read(value), spec.field(&name).map(|field| &field.kind));
                fields.retain(|field| field.0 != name);
                fields.extend(attr.map_err(|stop| stop.at(span))?.map(|attr| (name, attr)));
            } else {
                let other: Attr = frame.read(value).get()?;
                fields.extend(spec.fields.iter().filter_map(|field| {
                    Some((field.name, super::access::field(self.module, other, field.name)?))
                }));
            }
        }
        crate::nesting::bounded_attr(spec.build(&fields)?)
    }
}

/// Whether the operands, as written, are the op's declared groups in turn.
fn fit_groups(sizes: &[usize], spec: &OpSpec) -> bool {
    let fits = |(&size, group): (&usize, &rewarp_ir::ValueSpec)| match group.arity {
        Arity::One => size == 1,
        Arity::Optional => size <= 1,
        Arity::Variadic => true,
    };
    sizes.len() <= spec.operands.len()
        && sizes.iter().chain(std::iter::repeat(&0)).zip(&spec.operands).all(fits)
}

fn splice_types(value: &Val, into: &mut SmallVec<[Type; 2]>) {
    match value {
        Val::Type(ty) => into.push(*ty),
        Val::List(items) => items.iter().for_each(|item| splice_types(item, into)),
        _ => {}
    }
}
