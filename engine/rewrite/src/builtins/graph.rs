//! Reading the IR: ops, values, uses, blocks and regions.

use rewarp_ir::{Block, Def, Module, Op, Region, Trait, Use, Value};
use rustc_hash::FxHashSet;

use crate::Val;

builtins! {
    /// Its full name.
    Field "name(of: Op) -> String" |m, of: Op| m.module.name(of);
    /// The first part of its name.
    Field "dialect(of: Op) -> String" |m, of: Op| m.module.name(of).dialect();
    /// All its operands.
    Field "operands(of: Op) -> List<Value>" |m, of: Op| m.module.operands(of);
    /// All its results.
    Field "results(of: Op) -> List<Value>" |m, of: Op| m.module.results(of);
    /// Its operands, as uses.
    Field "operand_uses(of: Op) -> List<Use>" |m, of: Op| Val::list((0..m.module.operands(of).len()).map(|index| Use { op: of, index }));
    /// The uses of all its results.
    Field "uses(of: Op) -> List<Use>" |m, of: Op| Val::list(m.module.results(of).iter().flat_map(|&result| m.module.uses(result)));
    /// The ops that use its results, each once.
    Field "users(of: Op) -> List<Op>" |m, of: Op| users(m.module, m.module.results(of));
    /// The op that holds it.
    Field "parent(of: Op) -> Op?" |m, of: Op| m.module.parent_op(of);
    /// The ops that hold it, innermost first.
    Field "ancestors(of: Op) -> List<Op>" |m, of: Op| Val::list(m.module.ancestors(of).skip(1));
    /// The block that holds it.
    Field "block(of: Op) -> Block?" |m, of: Op| m.module.parent_block(of);
    /// The region that holds it.
    Field "region(of: Op) -> Region?" |m, of: Op| m.module.parent_region(of);
    /// The function that it is, or is in.
    Field "function(of: Op) -> Op?" |m, of: Op| m.module.ancestors(of).find(|&op| m.module.has_trait(op, Trait::FunctionLike));
    /// The nearest module that it is, or is in.
    Field "module(of: Op) -> Op" |m, of: Op| {
        let is_module = |&op: &Op| m.module.name(op) == m.module.name(m.module.root());
        m.module.ancestors(of).find(is_module).unwrap_or(m.module.root())
    };
    /// The op after it in its block.
    Field "next(of: Op) -> Op?" |m, of: Op| m.module.next_op(of);
    /// The op before it in its block.
    Field "previous(of: Op) -> Op?" |m, of: Op| m.module.prev_op(of);
    /// Its own regions.
    Field "regions(of: Op) -> List<Region>" |m, of: Op| m.module.regions(of);
    /// The blocks of its own regions.
    Field "blocks(of: Op) -> List<Block>" |m, of: Op| Val::list(m.module.nested_blocks(of));
    /// The entry block of its first region.
    Field "body(of: Op) -> Block?" |m, of: Op| m.module.entry_block(of, 0);
    /// The blocks that it may branch to.
    Field "successors(of: Op) -> List<Block>" |m, of: Op| m.module.successors(of);

    /// Its type.
    Field "type(of: Value) -> Type" |m, of: Value| m.module.ty(of);
    /// The type of each.
    Field "types(of: List<Value>) -> List<Type>" |m, of: Vec<Value>| m.module.types(&of);
    /// The op that it is a result of; `none` for a block's argument.
    Field "definer(of: Value) -> Op?" |m, of: Value| m.module.defining_op(of);
    /// The op that it is a result of, or whose block it is an argument of.
    Field "owner(of: Value) -> Op" |m, of: Value| match m.module.def(of) {
        Def::Result(op, _) => op,
        Def::Argument(block, _) => m.module.block_owner(block),
    };
    /// Its position among the results or arguments.
    Field "index(of: Value) -> Int" |m, of: Value| {
        let (Def::Result(_, index) | Def::Argument(_, index)) = m.module.def(of);
        index
    };
    /// The block that defines it.
    Field "block(of: Value) -> Block?" |m, of: Value| m.module.defining_block(of);
    /// Its uses, oldest first.
    Field "uses(of: Value) -> List<Use>" |m, of: Value| Val::list(m.module.uses(of));
    /// The ops that use it, each once.
    Field "users(of: Value) -> List<Op>" |m, of: Value| users(m.module, &[of]);

    /// The op that has the operand.
    Field "owner(of: Use) -> Op" |_, of: Use| of.op;
    /// The operand's position.
    Field "index(of: Use) -> Int" |_, of: Use| of.index;
    /// The value that is used.
    Field "value(of: Use) -> Value" |m, of: Use| *m.module.operands(of.op).get(of.index).ok_or("the op no longer has this operand")?;

    /// Its arguments.
    Field "arguments(of: Block) -> List<Value>" |m, of: Block| m.module.arguments(of);
    /// Its ops, the terminator included.
    Field "ops(of: Block) -> List<Op>" |m, of: Block| Val::list(m.module.ops(of));
    /// Its last op.
    Field "terminator(of: Block) -> Op?" |m, of: Block| m.module.last_op(of);
    /// The op whose region holds it.
    Field "owner(of: Block) -> Op" |m, of: Block| m.module.block_owner(of);
    /// The region that holds it.
    Field "region(of: Block) -> Region" |m, of: Block| m.module.block_region(of);
    /// Its blocks, the entry first.
    Field "blocks(of: Region) -> List<Block>" |m, of: Region| m.module.blocks(of);
    /// The op that it belongs to.
    Field "owner(of: Region) -> Op" |m, of: Region| m.module.region_owner(of);

    /// An operand, as a use.
    Function "operand_use(of: Op, index: Int) -> Use" |m, of: Op, index: i64| Use { op: of, index: crate::eval::operators::position(index, m.module.operands(of).len())? };
    /// The operands that the op's declaration gives this name; none if it has no such group.
    Function "named_operands(of: Op, name: String) -> List<Value>" |m, of: Op, name: &str| m.module.named_operands(of, name);
    /// Is it used exactly once?
    Function "has_one_use(value: Value) -> Bool" |m, value: Value| m.module.has_one_use(value);
    /// Is it used at all?
    Function "is_used(value: Value) -> Bool" |m, value: Value| m.module.has_uses(value);
    /// All the ops nested in it, in the order of the text.
    Function "walk(outer: Op) -> List<Op>" |m, outer: Op| Val::list(m.module.walk(outer).skip(1));
    /// Is `inner` the op `outer`, or nested in it?
    Function "contains(outer: Op, inner: Op) -> Bool" |m, outer: Op, inner: Op| m.module.contains(outer, inner);
    /// Is `inner` in the region, at any depth?
    Function "contains(outer: Region, inner: Op) -> Bool" |m, outer: Region, inner: Op| m.module.ancestors(inner).any(|op| m.module.parent_region(op) == Some(outer));
    /// May `user` use the value?
    Function "dominates(value: Value, user: Op) -> Bool" |m, value: Value, user: Op| m.module.dominates(value, user);
    /// Does `a` start before `b` in the text?
    Function "is_before(a: Op, b: Op) -> Bool" |m, a: Op, b: Op| m.module.text_order(a, b).is_lt();
    /// The ops in the order of the text.
    Function "in_order(ops: List<Op>) -> List<Op>" |m, ops: Vec<Op>| {
        let mut ops = ops;
        ops.sort_by(|&a, &b| m.module.text_order(a, b));
        ops
    };
    /// Has it no effect but its results, those of the ops in it included?
    Function "is_pure(of: Op) -> Bool" |m, of: Op| m.module.is_pure(of);
    /// Does it at most read or allocate memory? An undeclared op may do anything.
    Function "is_read_only(of: Op) -> Bool" |m, of: Op| m.module.is_read_only(of);
    /// Has it not been erased?
    Function "is_live(of: Op) -> Bool" |m, of: Op| m.module.is_live(of);
    /// Has it a declaration?
    Function "is_declared(of: Op) -> Bool" |m, of: Op| m.module.spec(of).is_some();
    /// The op of this `sym_name` in the nearest op around `near` that has one.
    Function "find_symbol(near: Op, name: String) -> Op?" |m, near: Op, name: &str| {
        m.module.ancestors(near).filter(|&op| m.module.has_trait(op, Trait::SymbolTable)).find_map(|table| m.module.lookup_symbol(table, name))
    };
}

fn users(module: &Module, values: &[Value]) -> Val {
    let mut seen = FxHashSet::default();
    Val::list(
        values.iter().flat_map(|&value| module.users(value)).filter(|&user| seen.insert(user)),
    )
}
