//! Changing the IR, beside `op<...>`, `replace` and `erase`.

use rewarp_ir::{
    Attr, Block, Def, InsertPoint, Mapping, Op, OpState, Region, Symbol, Type, Use, Value,
};

use crate::eval::codec;
use crate::eval::operators::position;
use crate::stop::Eval;
use crate::{Machine, Map, Val};

builtins! {
    /// The place just before an op.
    Function "before(anchor: Op) -> Point" |_, anchor: Op| InsertPoint::Before(anchor);
    /// The place just after an op.
    Function "after(anchor: Op) -> Point" |_, anchor: Op| InsertPoint::After(anchor);
    /// The first place where a value exists.
    Function "after(value: Value) -> Point" |m, value: Value| match m.module.def(value) {
        Def::Result(op, _) => InsertPoint::After(op),
        Def::Argument(block, _) => InsertPoint::Start(block),
    };
    /// The place before a block's first op.
    Function "start_of(block: Block) -> Point" |_, block: Block| InsertPoint::Start(block);
    /// The place after a block's last op.
    Function "end_of(block: Block) -> Point" |_, block: Block| InsertPoint::End(block);

    /// Builds a copy of an op, with its regions.
    Rewrite "clone(original: Op) -> Op" |m, original: Op| copy(m, original, &mut Mapping::default())?;
    /// Builds a copy that uses other values, in its regions too.
    Rewrite "clone(original: Op, substitutes: Map<Value, Value>) -> Op" |m, original: Op, substitutes: &Map| copy(m, original, &mut mapping(substitutes)?)?;
    /// Builds a copy with other operands and result types.
    Rewrite "clone(original: Op, operands: List<Value>, types: List<Type>) -> Op" |m, original: Op, operands: Vec<Value>, types: Vec<Type>| {
        let op = copy(m, original, &mut Mapping::default())?;
        m.module.set_operands(op, &operands);
        set_result_types(m, op, &types);
        op
    };
    /// Builds an op whose name is computed. It takes the location of `like`.
    Rewrite "build(name: String, operands: List<Value>, types: List<Type>, like: Op) -> Op" |m, name: Symbol, operands: Vec<Value>, types: Vec<Type>, like: Op| {
        if !name.contains('.') {
            return Err(format!("an op's name starts with its dialect, and `{name}` has none").into());
        }
        let point = m.point()?;
        m.module.build(OpState::new(name).operands(&operands).results(&types).origin(like), point)
    };
    /// Builds copies of a block's ops but the last, with these values for its arguments. Gives what stands for the last op's operands.
    Rewrite "inline(block: Block, arguments: List<Value>) -> List<Value>" |m, block: Block, arguments: Vec<Value>| inline(m, block, &arguments)?;
    /// Moves an op to where new ops go.
    Rewrite "move(moved: Op)" |m, moved: Op| {
        m.release(moved)?;
        let point = m.point()?;
        let inside = match point {
            InsertPoint::Before(op) | InsertPoint::After(op) => op,
            InsertPoint::Start(block) | InsertPoint::End(block) => m.module.block_owner(block),
        };
        if m.module.contains(moved, inside) {
            return Err("an op cannot move into itself".into());
        }
        m.module.insert_op(moved, point)
    };
    /// Adds copies of a region's blocks to another.
    Rewrite "clone_region(original: Region, into: Region)" |m, original: Region, into: Region| m.module.clone_region(original, into, &mut Mapping::default());
    /// Adds a block with arguments of these types.
    Rewrite "add_block(region: Region, types: List<Type>) -> Block" |m, region: Region, types: Vec<Type>| m.module.add_block(region, &types);
    /// Makes every use of `old` use `new`.
    Rewrite "replace_uses(old: Value, new: Value)" |m, old: Value, new: Value| m.module.replace_all_uses(old, new);
    /// Changes one operand.
    Rewrite "set_operand(use: Use, value: Value)" |m, at: Use, value: Value| {
        let index = position(at.index as i64, m.module.operands(at.op).len())?;
        m.module.set_operand(at.op, index, value)
    };
    /// Changes all operands. Recorded group sizes stay.
    Rewrite "set_operands(of: Op, values: List<Value>)" |m, of: Op, values: Vec<Value>| m.module.set_operands(of, &values);
    /// Changes the operands that the op's declaration gives this name.
    Rewrite "set_operands(of: Op, name: String, values: List<Value>)" |m, of: Op, name: Symbol, values: Vec<Value>| {
        let group = m.module.spec(of).and_then(|spec| spec.operand_index(&name));
        if !group.is_some_and(|group| m.module.set_operand_group(of, group, &values)) {
            return Err(format!("`{}` has no operands `{name}`", m.module.name(of)).into());
        }
    };
    /// Changes a value's type in place. A constant's attribute follows.
    Rewrite "set_type(value: Value, new: Type)" |m, value: Value, new: Type| set_type(m, value, new);
    /// Sets an attribute to an attribute or a plain value; `none` removes it.
    Rewrite "set_attribute<T>(of: Op, name: String, value: T)" |m, of: Op, name: Symbol, value: &Val| {
        match codec::encode(value, m.module.spec(of).and_then(|spec| spec.attr(&name)).map(|field| &field.kind))? {
            Some(attr) => m.module.set_attr(of, name, attr),
            None => m.module.remove_attr(of, &name),
        }
    };
    /// Gives an op the location of another.
    Rewrite "set_location(of: Op, like: Op)" |m, of: Op, like: Op| m.module.copy_loc(of, like);
    /// Adds a last result.
    Rewrite "add_result(of: Op, new: Type) -> Value" |m, of: Op, new: Type| m.module.add_result(of, new);
    /// Adds a last argument.
    Rewrite "add_argument(of: Block, new: Type) -> Value" |m, of: Block, new: Type| m.module.add_argument(of, new);
    /// Takes an unused result from its op, or an unused argument from its block.
    Rewrite "remove(value: Value)" |m, value: Value| match m.module.def(value) {
        _ if !m.module.is_live_value(value) => return Err("this value is already gone".into()),
        _ if m.module.has_uses(value) => return Err("this value is still used".into()),
        Def::Result(op, index) => m.module.remove_result(op, index),
        Def::Argument(block, index) => m.module.remove_argument(block, index),
    };
    /// Tells the user something about an op that stays.
    Rewrite "remark(about: Op, text: String)" |m, about: Op, text: &str| m.remarks.push((about, text.to_owned().into()));
}

fn mapping(substitutes: &Map) -> Eval<Mapping> {
    let values = substitutes.entries().map(|(from, to)| Ok((from.get()?, to.get()?)));
    Ok(Mapping { values: values.collect::<Eval<_>>()?, ..Mapping::default() })
}

fn copy(machine: &mut Machine<'_>, original: Op, mapping: &mut Mapping) -> Eval<Op> {
    let point = machine.point()?;
    let op = machine.module.clone_op(original, mapping);
    machine.module.insert_op(op, point);
    Ok(op)
}

fn set_type(machine: &mut Machine<'_>, value: Value, ty: Type) {
    let module = &mut *machine.module;
    module.set_type(value, ty);
    if let Some(op) =
        module.defining_op(value).filter(|&op| module.has_trait(op, rewarp_ir::Trait::ConstantLike))
        && let Some(attr) = module.attr(op, "value").and_then(|attr: Attr| attr.with_type(ty))
    {
        module.set_attr(op, "value", attr);
    }
}

fn set_result_types(machine: &mut Machine<'_>, op: Op, types: &[Type]) {
    for index in (types.len()..machine.module.results(op).len()).rev() {
        machine.module.remove_result(op, index);
    }
    for (index, &ty) in types.iter().enumerate() {
        match machine.module.results(op).get(index) {
            Some(&result) => set_type(machine, result, ty),
            None => _ = machine.module.add_result(op, ty),
        }
    }
}

fn inline(machine: &mut Machine<'_>, block: Block, arguments: &[Value]) -> Eval<Vec<Value>> {
    let own = machine.module.arguments(block);
    if own.len() != arguments.len() {
        return Err(format!(
            "the block has {} arguments, and is given {}",
            own.len(),
            arguments.len()
        )
        .into());
    }
    let mut mapping = Mapping {
        values: own.iter().copied().zip(arguments.iter().copied()).collect(),
        ..Mapping::default()
    };
    let mut ops: Vec<Op> = machine.module.ops(block).collect();
    let last = ops.pop().ok_or("the block is empty")?;
    for op in ops {
        copy(machine, op, &mut mapping)?;
    }
    Ok(machine.module.operands(last).iter().map(|&value| mapping.get(value)).collect())
}
