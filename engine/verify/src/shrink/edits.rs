//! The ways to make a program smaller, the boldest first. None has to keep what it computes.

use rewarp_ir::{Arity, Attr, Block, Change, InsertPoint, Module, Op, Symbol, Trait, Type, Value};

use super::types::Retyping;

#[derive(Clone, Debug)]
pub(super) enum Edit {
    /// What these ops used is returned, and what they gave becomes arguments.
    Cut(Op, Vec<Op>),
    /// Returns all that an op used, in place of what it gave.
    Peel(Op, Op),
    /// Puts the block of one of an op's regions in the op's place.
    Inline(Op, Block),
    /// Uses an operand in place of the op's result.
    Bypass(Op, Value),
    Erase(Op),
    /// One value that a function returns, or that a loop or branch gives.
    DropResult(Op, usize),
    DropArguments(Op),
    /// Uses an earlier argument of a function for a later one.
    Merge(Value, Value),
    DropOperands(Op, usize),
    SetAttr(Op, Symbol, Option<Attr>),
    Types(Op, Retyping),
}

/// The ops of a function but for those in bodies that have to stay as they are, such as a reduction's.
pub(crate) fn editable_ops(module: &Module, function: Op) -> Vec<Op> {
    let is_open = |op: Op| {
        module.name(op) == "linalg.generic"
            || module.name(op).dialect() == "scf" && !module.has_trait(op, Trait::Terminator)
    };
    let is_editable =
        |&op: &Op| module.ancestors(op).skip(1).take_while(|&outer| outer != function).all(is_open);
    module.walk(function).skip(1).filter(is_editable).collect()
}

fn returns(module: &Module, function: Op) -> Vec<Op> {
    let ends = module.nested_blocks(function).filter_map(|block| module.last_op(block));
    ends.filter(|&op| module.has_trait(op, Trait::ReturnLike)).collect()
}

/// Makes a function's type agree with its arguments and with what it returns.
pub(crate) fn sync_signature(module: &mut Module, function: Op) {
    let inputs = module
        .entry_block(function, 0)
        .map(|block| module.types(module.arguments(block)))
        .unwrap_or_default();
    let results = returns(module, function)
        .first()
        .map(|&op| module.types(module.operands(op)))
        .unwrap_or_default();
    module.set_attr(function, "function_type", Attr::of_type(Type::function(&inputs, &results)));
    for (name, count) in [("arg_attrs", inputs.len()), ("res_attrs", results.len())] {
        if let Some(each) = module.attr(function, name).and_then(Attr::as_array) {
            let each = each.iter().copied().chain(std::iter::repeat(Attr::dictionary([])));
            module.set_attr(function, name, Attr::array(each.take(count)));
        }
    }
}

/// Those that have a body.
pub(crate) fn functions(module: &Module) -> Vec<Op> {
    let is_function =
        |&op: &Op| module.has_trait(op, Trait::FunctionLike) && module.entry_block(op, 0).is_some();
    module.walk(module.root()).filter(is_function).collect()
}

pub(super) fn peelings(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for function in functions(module) {
        for op in editable_ops(module, function)
            .into_iter()
            .filter(|&op| !module.has_trait(op, Trait::Terminator))
        {
            let mut users = module.results(op).iter().flat_map(|&result| module.users(result));
            let is_last = module.parent_op(op) == Some(function)
                && users.all(|user| {
                    module.has_trait(user, Trait::ReturnLike)
                        && module.parent_op(user) == Some(function)
                });
            edits.extend(is_last.then_some(Edit::Peel(function, op)));
            edits.extend(inlinings(module, op));
        }
    }
    edits
}

fn inlinings(module: &Module, op: Op) -> impl Iterator<Item = Edit> {
    module
        .nested_blocks(op)
        .filter(move |_| module.name(op).dialect() == "scf")
        .map(move |block| Edit::Inline(op, block))
}

pub(super) fn all(module: &Module) -> Vec<Edit> {
    let functions = functions(module);
    let mut edits: Vec<_> = functions
        .iter()
        .filter(|_| functions.len() > 1)
        .map(|&function| Edit::Erase(function))
        .collect();
    for function in functions {
        structural(module, function, &mut edits);
        edits.extend(
            Retyping::all(module, function)
                .into_iter()
                .map(|retyping| Edit::Types(function, retyping)),
        );
    }
    edits
}

fn structural(module: &Module, function: Op, edits: &mut Vec<Edit>) {
    let mut ops = editable_ops(module, function);
    ops.retain(|&op| !module.has_trait(op, Trait::Terminator));
    edits.extend(ops.iter().flat_map(|&op| inlinings(module, op)));
    for size in std::iter::successors(Some(ops.len().div_ceil(2)), |size| Some(size / 2))
        .take_while(|&size| size > 0)
    {
        edits.extend(ops.rchunks(size).map(|chunk| Edit::Cut(function, chunk.to_vec())));
    }
    let returned = returns(module, function).first().map_or(0, |&op| module.operands(op).len());
    edits.extend((0..returned).rev().map(|index| Edit::DropResult(function, index)));
    for &op in &ops {
        let results = module.results(op);
        edits.extend(
            results.iter().all(|&result| !module.has_uses(result)).then_some(Edit::Erase(op)),
        );
        let alike = module
            .operands(op)
            .iter()
            .filter(|&&operand| module.types(results) == [module.ty(operand)]);
        edits.extend(alike.map(|&operand| Edit::Bypass(op, operand)));
        edits.extend(
            (0..results.len())
                .filter(|_| !module.regions(op).is_empty())
                .map(|index| Edit::DropResult(op, index)),
        );
    }
    edits.push(Edit::DropArguments(function));
    for op in module.walk(function).skip(1) {
        let Some(spec) = module.spec(op) else { continue };
        let optional =
            spec.operands.iter().enumerate().rev().filter(|group| group.1.arity == Arity::Optional);
        edits.extend(optional.map(|(group, _)| Edit::DropOperands(op, group)));
        let droppable = module.attrs(op).iter().filter(|entry| {
            spec.attr(&entry.0).is_none_or(|field| field.optional && field.default != Some(entry.1))
        });
        edits.extend(droppable.map(|entry| Edit::SetAttr(op, entry.0, None)));
        if let Some(ty) = module
            .attr(op, "value")
            .and_then(Attr::ty)
            .filter(|_| module.has_trait(op, Trait::ConstantLike))
        {
            let one = if ty.element().is_float() {
                Attr::float(1.0, ty.element())
            } else {
                Attr::int(1, ty.element())
            };
            edits.push(Edit::SetAttr(
                op,
                Symbol::new("value"),
                Some(if ty.shape().is_some() { Attr::splat(ty, one) } else { one }),
            ));
        }
    }
    // Merging is quadratic, and only worth it once little is left.
    let arguments = module
        .entry_block(function, 0)
        .map(|block| module.arguments(block))
        .filter(|arguments| arguments.len() <= 8)
        .unwrap_or_default();
    for (at, &later) in arguments.iter().enumerate().filter(|(_, later)| {
        module.users(**later).all(|user| module.has_trait(user, Trait::Terminator))
    }) {
        edits.extend(
            arguments[..at]
                .iter()
                .filter(|&&earlier| module.ty(earlier) == module.ty(later))
                .map(|&earlier| Edit::Merge(earlier, later)),
        );
    }
}

impl Edit {
    /// `None` if it does not apply. What it leaves may be invalid.
    pub fn apply(&self, module: &mut Module) -> Option<()> {
        let start = module.checkpoint();
        let has_changed = |is_valid: bool| is_valid.then_some(());
        match *self {
            Edit::Cut(function, ref ops) => cut(module, function, ops)?,
            Edit::Peel(function, op) => {
                let exit = *returns(module, function).first()?;
                let used = module
                    .walk(op)
                    .flat_map(|inner| module.operands(inner))
                    .filter(|&&value| module.dominates(value, op));
                let returned: Vec<_> = module.operands(exit).iter().chain(used).copied().collect();
                module.set_operands(exit, &returned);
                cut(module, function, &[op])?;
            }
            Edit::Inline(op, block) => inline(module, op, block)?,
            Edit::Bypass(op, operand) => module.replace_op(op, &[operand]),
            Edit::Erase(op) => module.erase_op(op),
            Edit::DropResult(op, index) => drop_result(module, op, index)?,
            Edit::DropArguments(function) => drop_arguments(module, function)?,
            Edit::Merge(earlier, later) => {
                module.replace_all_uses(later, earlier);
                drop_arguments(module, module.block_owner(module.defining_block(later)?))?;
            }
            Edit::DropOperands(op, group) => has_changed(
                module.operand_group(op, group + 1).is_none_or(<[_]>::is_empty)
                    && module.set_operand_group(op, group, &[]),
            )?,
            Edit::SetAttr(op, name, Some(value)) => module.set_attr(op, name, value),
            Edit::SetAttr(op, name, None) => module.remove_attr(op, &name),
            Edit::Types(function, retyping) => has_changed(retyping.apply(module, function))?,
        }
        let mut next = 0;
        while let Some(&change) = module.changes_since(start).get(next) {
            next += 1;
            if let Change::UseRemoved(value, _) = change
                && let Some(op) =
                    module.defining_op(value).filter(|&op| module.is_live(op) && module.is_dead(op))
            {
                module.erase_op(op);
            }
        }
        for function in functions(module) {
            sync_signature(module, function);
        }
        module.commit();
        Some(())
    }
}

fn cut(module: &mut Module, function: Op, ops: &[Op]) -> Option<()> {
    let (entry, exits) = (module.entry_block(function, 0)?, returns(module, function));
    let mut loose: Vec<Value> = Vec::new();
    // Last to first, so that what only they use is unused by its turn. Ops that hold others stay, unless they are alone.
    for &op in ops
        .iter()
        .rev()
        .filter(|&&op| ops.len() == 1 || module.name(op).dialect() != "scf")
        .collect::<Vec<_>>()
    {
        if !module.is_live(op) {
            continue;
        }
        for result in module.results(op).to_vec() {
            for &exit in &exits {
                let kept: Vec<_> = module
                    .operands(exit)
                    .iter()
                    .copied()
                    .filter(|&value| value != result)
                    .collect();
                module.set_operands(exit, &kept);
            }
            if module.has_uses(result) {
                let argument = module.add_argument(entry, module.ty(result));
                module.replace_all_uses(result, argument);
            }
        }
        loose.extend(module.operands(op));
        module.erase_op(op);
    }
    if let [exit] = exits[..] {
        for value in loose {
            let is_computed = module.is_live_value(value)
                && module
                    .defining_op(value)
                    .is_some_and(|op| !module.has_trait(op, Trait::ConstantLike));
            if is_computed && !module.has_uses(value) && module.dominates(value, exit) {
                module.set_operands(exit, &[module.operands(exit), &[value]].concat());
            }
        }
    }
    Some(())
}

fn inline(module: &mut Module, op: Op, block: Block) -> Option<()> {
    let function =
        module.ancestors(op).find(|&outer| module.has_trait(outer, Trait::FunctionLike))?;
    let (entry, last) = (module.entry_block(function, 0)?, module.last_op(block)?);
    for argument in module.arguments(block).to_vec() {
        let free = module.add_argument(entry, module.ty(argument));
        module.replace_all_uses(argument, free);
    }
    for inner in module.ops(block).filter(|&inner| inner != last).collect::<Vec<_>>() {
        module.insert_op(inner, InsertPoint::Before(op));
    }
    let yielded = module.operands(last).to_vec();
    let results = yielded.get(yielded.len().checked_sub(module.results(op).len())?..)?;
    module.replace_op(op, results);
    Some(())
}

/// Counts from the end, since that is where loops keep the operands and arguments that they carry.
fn drop_result(module: &mut Module, op: Op, index: usize) -> Option<()> {
    let remove = |module: &mut Module, op: Op, back: usize| {
        let mut operands = module.operands(op).to_vec();
        let removed = operands.remove(operands.len().checked_sub(back)?);
        module.set_operands(op, &operands);
        Some(removed)
    };
    if module.has_trait(op, Trait::FunctionLike) {
        return returns(module, op).into_iter().try_for_each(|exit| {
            remove(
                module,
                exit,
                module.operands(exit).len().checked_sub(index).filter(|&back| back > 0)?,
            )
            .map(drop)
        });
    }
    let back = module.results(op).len() - index;
    (!module.has_uses(module.results(op)[index]) && module.name(op).dialect() == "scf")
        .then_some(())?;
    let start =
        if module.spec(op)?.has_trait("Loop") { Some(remove(module, op, back)?) } else { None };
    for block in module.nested_blocks(op).collect::<Vec<_>>() {
        remove(module, module.last_op(block)?, back)?;
        if let Some(start) = start {
            let at = module.arguments(block).len().checked_sub(back)?;
            module.replace_all_uses(module.arguments(block)[at], start);
            module.remove_argument(block, at);
        }
    }
    module.remove_result(op, index);
    Some(())
}

fn drop_arguments(module: &mut Module, function: Op) -> Option<()> {
    let entry = module.entry_block(function, 0)?;
    let mut attrs = module.attr(function, "arg_attrs").and_then(Attr::as_array).map(<[_]>::to_vec);
    for at in (0..module.arguments(entry).len()).rev() {
        if !module.has_uses(module.arguments(entry)[at]) {
            module.remove_argument(entry, at);
            attrs
                .iter_mut()
                .filter(|attrs| at < attrs.len())
                .for_each(|attrs| _ = attrs.remove(at));
        }
    }
    attrs.into_iter().for_each(|attrs| module.set_attr(function, "arg_attrs", Attr::array(attrs)));
    Some(())
}
