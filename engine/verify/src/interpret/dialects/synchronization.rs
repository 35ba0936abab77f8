//! Barriers, fences, waits and mbarriers, of all dialects.

use super::{Compiled, action, no_effect, well_formed};
use crate::interpret::fill::mix;
use crate::interpret::machine::{Machine, Run, require};
use crate::interpret::program::Action;
use crate::interpret::site::Site;
use crate::interpret::threads::{Hazard, Queue, space};
use crate::interpret::value::Value;

pub(super) fn compile(site: &mut Site) -> Compiled {
    let identity = site.identity();
    let action = match site.name() {
        "ttg.barrier" => barrier(site, site.int("addrSpace")?),
        "ttg.local_barrier" => barrier(site, space::LOCAL),
        // Outside Triton a run is one thread, whose fellows are not known.
        "gpu.barrier" if site.is_in_kernel() => barrier(site, space::ALL),
        "gpu.barrier" | "amdg.cond_barrier" | "ttng.tensormap_fenceproxy_acquire" => {
            effect(site, move |machine, _| machine.synchronize_unmodelled(identity))
        }
        "ttng.fence_async_shared" => {
            let is_for_cluster = site.is_set("bCluster");
            effect(site, move |machine, _| {
                machine.threads.synchronize(Hazard::ProxyFence);
                machine.trace.unmodelled.extend(is_for_cluster.then_some(identity));
            })
        }
        "ttg.async_commit_group" => {
            effect(site, |machine, _| machine.threads.commit_group(Queue::Copy))
        }
        "ttg.async_wait" => {
            let pending = site.int("num")?.max(0) as usize;
            effect(site, move |machine, _| machine.threads.wait_for_groups(Queue::Copy, pending))
        }
        // It counts instructions, whose number is up to the lowering.
        "amdg.async_wait" | "amdgpu.async_wait" => effect(site, move |machine, _| {
            machine.threads.commit_group(Queue::Copy);
            machine.threads.wait_for_groups(Queue::Copy, 0);
            machine.synchronize_unmodelled(identity);
        }),
        "ttng.async_tma_store_wait" => {
            let pending = site.int("pendings")?.max(0) as usize;
            effect(site, move |machine, _| {
                machine.threads.wait_for_groups(Queue::TmaStore, pending)
            })
        }
        "ttng.warp_group_dot_wait" => {
            let pending = site.int("pendings")?.max(0) as usize;
            site.cost = 0;
            action(move |machine, operands| {
                machine.threads.wait_for_groups(Queue::WarpGroupDot, pending);
                Ok(operands)
            })
        }
        _ => match mbarrier(site, identity)? {
            Some(action) => action,
            None => return Ok(None),
        },
    };
    site.program().synchronizes = true;
    Ok(Some(action))
}

pub(super) fn is_named_like_one(op: &str) -> bool {
    ["barrier", "wait", "commit", "fence"].iter().any(|word| op.contains(word))
}

/// An op whose results are tokens.
fn effect(site: &Site, run: impl Fn(&mut Machine, &[Value]) + 'static) -> Action {
    let tokens = no_effect(site);
    action(move |machine, operands| {
        run(machine, &operands);
        tokens(machine, operands)
    })
}

fn barrier(site: &mut Site, spaces: i64) -> Action {
    site.program().orders_global_memory |= spaces & (space::GLOBAL_READ | space::GLOBAL_WRITE) != 0;
    effect(site, move |machine, _| {
        machine.threads.barrier(spaces);
        if spaces & space::TENSOR != 0 && machine.threads.has_tensor_memory {
            machine.synchronize_unmodelled((spaces & space::TENSOR) as u64);
        }
    })
}

/// The element of shared memory that holds an mbarrier. One that the run has allocated must be set up.
pub(super) fn mbarrier_cell(machine: &mut Machine, buffer: &Value) -> Run<u64> {
    well_formed(buffer.len() > 0)?;
    let cell = machine.decide(buffer)?;
    let is_given = (cell as usize) < machine.inputs.shared.len();
    require(is_given || machine.threads.is_mbarrier(cell), "an mbarrier is not initialized")?;
    Ok(cell)
}

fn mbarrier(site: &Site, identity: u64) -> Compiled {
    let Some(op) = site.name().strip_prefix("ttng.") else { return Ok(None) };
    // Every thread arrives for its own copies, which is what a count of this size stands for.
    let all_threads = if site.is_set("noIncrement") { i64::MAX } else { 0 };
    let (count, bytes, after) = match op {
        "init_barrier" => {
            let count = Some(site.int("count")?).filter(|_| !site.is_in_cluster());
            return Ok(Some(effect(site, move |machine, operands| {
                machine.threads.init_mbarrier(operands[0].lane(0).bits, count);
            })));
        }
        "inval_barrier" => {
            return Ok(Some(effect(site, |machine, operands| {
                machine.threads.invalidate_mbarrier(operands[0].lane(0).bits);
            })));
        }
        "wait_barrier" => {
            return Ok(Some(predicated(site, identity, |machine, cell, operands| {
                let parity = machine.decide(&operands[1])?;
                machine.threads.wait_for_phase(cell, parity)
            })));
        }
        "barrier_expect" => (1, site.int("size")?, None),
        "arrive_barrier" => (site.int("count")?, 0, None),
        "tc_gen5_commit" => (1, 0, Some(Queue::TensorMemoryDot)),
        "async_copy_mbarrier_arrive" => (all_threads, 0, Some(Queue::Copy)),
        _ => return Ok(None),
    };
    Ok(Some(predicated(site, identity, move |machine, cell, _| {
        // One thread arrives for all, so the lowering starts with a barrier.
        if after != Some(Queue::Copy) {
            machine.threads.barrier(space::LOCAL);
        }
        Ok(machine.threads.arrive(cell, count, bytes, after))
    })))
}

/// An op on the mbarrier that is its first operand. `run` says whether its effect was modelled.
fn predicated(
    site: &Site,
    identity: u64,
    run: impl Fn(&mut Machine, u64, &[Value]) -> Run<bool> + 'static,
) -> Action {
    let is_flag = |&at: &usize| site.operand(at).is_ok_and(|kind| kind.element.width() == 1);
    let (predicate, tokens) = ((1..site.operand_count()).find(is_flag), no_effect(site));
    action(move |machine, operands| {
        if predicate.map_or(Ok(1), |at| machine.decide(&operands[at]))? != 0 {
            let cell = mbarrier_cell(machine, &operands[0])?;
            if !run(machine, cell, &operands)? {
                let first_lanes = operands.iter().flat_map(|operand| operand.bits().first());
                machine.trace.unmodelled.push(first_lanes.fold(identity, |all, &x| mix(all, x)));
            }
        }
        tokens(machine, operands)
    })
}
