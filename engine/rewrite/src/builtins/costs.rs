//! What work costs on the target. Each query gives `none` for a type without a layout.

use rewarp_ir::{Symbol, Type};
use rewarp_layout::lowering::Addresses;
use rewarp_layout::{Cost, Fold, Layout, Level, Target, stored_bits};

use super::layouts::dimension;
use crate::stop::Eval;
use crate::{Machine, Val};

builtins! {
    /// The target's name, such as "vendor:model", if there is one.
    Function "target_name() -> String?" |m| m.target.map(|target| target.hardware().name);
    /// The name of the target that costs are for. If the module names no known one, it is the first that fits the module.
    Function "priced_target() -> String?" |m| m.target().ok().map(|target| target.hardware().name);
    /// The text itself, for a guard's remark that the rules cannot do their job on this module. A compiler in which they
    /// replace a pass then runs its own.
    Function "unsupported(why: String) -> String" |m, why: Symbol| *m.unsupported.insert(why);
    /// The bytes of shared memory that a block may use.
    Function "shared_limit() -> Int" |m| m.target()?.hardware().shared_bytes as i64;
    /// Moving a tensor from one layout to another.
    Function "conversion_cost(source: Type, result: Type) -> Cost?" |m, source: Type, result: Type| {
        let to = m.layouts.of(result).ok();
        query(m, source, |target, from| {
            let to = to.filter(|to| from.converts_to(to).is_ok());
            Ok(to.map(|to| target.convert(from, &to, stored_bits(source))))
        })?
    };
    /// Reducing tensors of one layout along an axis, with this many instructions to combine two partial results.
    Function "reduction_cost(operands: List<Type>, axis: Int, combine: Int) -> Cost?" |m, operands: Vec<Type>, axis: usize, combine: u32| {
        fold(m, &operands, axis, combine, |target, fold| target.reduce(fold))?
    };
    /// As `reduction_cost`, keeping every partial result.
    Function "scan_cost(operands: List<Type>, axis: Int, combine: Int) -> Cost?" |m, operands: Vec<Type>, axis: usize, combine: u32| {
        fold(m, &operands, axis, combine, |target, fold| target.scan(fold))?
    };
    /// Doing this many simple instructions to each element. Threads that hold copies repeat the work.
    Function "compute_cost(of: Type, instructions: Float) -> Cost?" |m, of: Type, instructions: f64| {
        query(m, of, |target, layout| Ok(Some(target.compute(layout, instructions.min(u32::MAX.into())))))?
    };
    /// Loading a tensor from global memory, or storing it. For each dimension, `runs` has the lengths of the aligned runs
    /// of consecutive addresses, of those that one instruction may move, and of equal addresses.
    Function "access_cost(data: Type, runs: List<(Int, Int, Int)>, store: Bool) -> Cost?" |m, data: Type, runs: Vec<Vec<u32>>, store: bool| {
        query(m, data, |target, layout| {
            if runs.len() != layout.shape().rank() {
                return Err("`runs` needs one entry for each dimension".into());
            }
            let [contiguous, vector, constant] = [0, 1, 2].map(|part| runs.iter().map(|run| run[part]).collect());
            Ok(Some(target.access(layout, stored_bits(data), &Addresses { contiguous, vector, constant }, store)))
        })?
    };
    /// Loading a tensor from a buffer in shared memory that is contiguous along `dim`, or storing it there.
    Function "staging_cost(data: Type, dim: Int, store: Bool) -> Cost?" |m, data: Type, dim: usize, store: bool| {
        query(m, data, |target, layout| Ok(Some(target.stage(layout, stored_bits(data), dimension(layout, dim)?, store))))?
    };
    /// A product on the matrix units, over `depth` operands of `bits` each.
    Function "product_cost(result: Type, depth: Int, bits: Int) -> Cost?" |m, result: Type, depth: u32, bits: u32| {
        query(m, result, |target, layout| Ok(Some(target.multiply(layout, depth, bits))))?
    };
    /// One barrier across the block.
    Function "barrier_cost() -> Cost" |m| tuple(m.target()?.hardware().barriers(1));
}

fn query(
    machine: &Machine<'_>,
    ty: Type,
    price: impl FnOnce(&dyn Target, &Layout) -> Eval<Option<Cost>>,
) -> Eval<Option<Val>> {
    let Ok(layout) = machine.layouts.of(ty) else { return Ok(None) };
    let target = machine.target()?;
    let lanes = layout.count(Level::Lane);
    if !target.hardware().warp_sizes.contains(&lanes) {
        return Err(format!("{} has no warps of {lanes} threads", target.hardware().name).into());
    }
    Ok(price(target, &layout)?.map(tuple))
}

fn fold(
    machine: &Machine<'_>,
    operands: &[Type],
    axis: usize,
    combine: u32,
    price: fn(&dyn Target, Fold<'_>) -> Cost,
) -> Eval<Option<Val>> {
    let bits = Vec::from_iter(operands.iter().copied().map(stored_bits));
    query(machine, *operands.first().ok_or("there are no operands")?, |target, layout| {
        let axis = dimension(layout, axis)?;
        Ok(Some(price(target, Fold { layout, axis, bits: &bits, combine: combine.into() })))
    })
}

/// The language's `Cost`.
fn tuple(cost: Cost) -> Val {
    let counts = [cost.shared_bytes, cost.barriers, cost.global_accesses, cost.instructions()];
    let counts = counts.map(|count| Val::Int(count as i64));
    Val::list([cost.ns.into(), cost.kind().name().into()].into_iter().chain(counts))
}
