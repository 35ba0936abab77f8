//! What each op does, a file per dialect.
//!
//! A dialect's `compile` reads an op's attributes and types once, and returns the [`Action`] that
//! runs it, or `None` for an op that it does not know.

mod affine;
mod amdg;
mod arith;
mod cf;
mod fast_math;
mod func;
mod iree;
mod linalg;
mod math;
mod memref;
mod scf;
mod synchronization;
mod tensor;
mod tt;
mod ttg;
mod ttng;
mod uninterpreted;

use smallvec::smallvec;

pub(super) use self::cf::exit;
pub(crate) use self::fast_math::settle;
pub(crate) use self::tt::descriptor::dense_descriptor;
pub(crate) use self::tt::dot::splits_factors;
use super::machine::{Machine, Run, Stop, require_same_shapes};
use super::program::Action;
use super::site::Site;
use super::value::{Lane, Value, Values};

type Compiled = Run<Option<Action>>;

pub(super) fn compile(site: &mut Site) -> Run<Action> {
    let (dialect, op) = site.name().split_once('.').unwrap_or_default();
    if synchronization::is_named_like_one(op)
        && let Some(action) = synchronization::compile(site)?
    {
        return Ok(action);
    }
    let known = match (dialect, op) {
        ("affine", _) => affine::compile(op, site)?,
        ("amdg" | "amdgpu", _) => amdg::compile(op, site)?,
        ("arith", _) => arith::compile(op, site)?,
        ("cf", "assert") | ("tt", "assert") => Some(cf::assert(site)),
        ("func" | "tt", "call") => Some(func::call(site)?),
        ("hal" | "iree_codegen" | "iree_tensor_ext" | "util", _) => iree::compile(site)?,
        ("linalg", _) => linalg::compile(op, site)?,
        ("llvm", "intr.assume") => Some(cf::assume()),
        ("math", _) => math::compile(op, site)?,
        ("memref", _) => memref::compile(op, site)?,
        ("rocdl", "s.setprio" | "sched.barrier") => Some(no_effect(site)),
        ("scf", _) => scf::compile(op, site)?,
        ("tensor", _) => tensor::compile(op, site)?,
        ("tt", _) => tt::compile(op, site)?,
        ("ttg", _) => ttg::compile(op, site)?,
        ("ttng", _) => ttng::compile(op, site)?,
        ("ub", "poison") => Some(constant(site.result(0)?.filled(Lane::POISON)?)),
        _ => None,
    };
    known.map_or_else(|| uninterpreted::compile(site), Ok)
}

fn action(run: impl Fn(&mut Machine, Values) -> Run<Values> + 'static) -> Action {
    Box::new(run)
}

fn exactly<const N: usize>(operands: Values) -> Run<[Value; N]> {
    if operands.len() != N {
        return Err(Stop::unsupported("it has the wrong number of operands"));
    }
    let mut operands = operands.into_iter();
    Ok(std::array::from_fn(|_| operands.next().unwrap_or_default()))
}

/// An op with `N` operands and one result.
fn function<const N: usize>(
    run: impl Fn(&mut Machine, [Value; N]) -> Run<Value> + 'static,
) -> Action {
    action(move |machine, operands| Ok(smallvec![run(machine, exactly(operands)?)?]))
}

/// An op that treats each lane alike, whatever the shape of its operands.
fn elementwise<const N: usize>(
    site: &mut Site,
    run: impl Fn(&[Value; N]) -> Run<Value> + 'static,
) -> Action {
    site.is_lanewise = true;
    function(move |_, operands| {
        require_same_shapes(&operands)?;
        run(&operands)
    })
}

fn constant(value: Value) -> Action {
    function(move |_, []| Ok(value.clone()))
}

/// An op whose results are its first operands.
fn forward(site: &mut Site) -> Action {
    site.cost = 0;
    let results = site.result_count();
    action(move |_, mut operands| {
        operands.truncate(results);
        Ok(operands)
    })
}

/// An op that changes nothing that is modelled. Its results are tokens.
fn no_effect(site: &Site) -> Action {
    let tokens = site.result_count();
    action(move |_, _| Ok(smallvec![Value::from(0); tokens]))
}

/// Refuses an op whose types or attributes break its definition.
fn well_formed(holds: bool) -> Run<()> {
    if holds { Ok(()) } else { Err(Stop::unsupported("its types and attributes do not agree")) }
}
