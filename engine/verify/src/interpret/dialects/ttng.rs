//! Triton's `ttng` dialect: warp-group and tensor-memory products, and copies through descriptors.

use smallvec::smallvec;

use super::synchronization::mbarrier_cell;
use super::tt::descriptor::{self, Window};
use super::tt::dot::Dot;
use super::ttg::{self, read, write};
use super::{Compiled, action, no_effect, well_formed};
use crate::interpret::machine::{Machine, Run};
use crate::interpret::program::Action;
use crate::interpret::site::Site;
use crate::interpret::threads::Queue;
use crate::interpret::value::{Value, Values};

pub(super) fn compile(op: &str, site: &mut Site) -> Compiled {
    Ok(Some(match op {
        "warp_group_dot" => warp_group_dot(site)?,
        "tmem_alloc" => ttg::allocate(site)?,
        "tmem_load" => ttg::load(site)?,
        "tmem_store" => {
            effect(site, 3, |machine, operands| match machine.decide(&operands[2])? {
                0 => Ok(()),
                _ => write(machine, &operands[0], &operands[1]),
            })?
        }
        "tc_gen5_mma" => tensor_memory_dot(site)?,
        "async_tma_copy_global_to_local" => {
            let (window, identity) = (Window::of(site)?, site.identity());
            let (rank, element_bytes) = (window.rank(), site.operand(0)?.element.bytes());
            well_formed(site.operand_count() == rank + 4)?;
            site.program().synchronizes = true;
            effect(site, rank + 4, move |machine, operands| {
                if machine.decide(&operands[rank + 3])? == 0 {
                    return Ok(());
                }
                let tile = window.load(machine, &operands[0], &operands[1..=rank])?;
                let mbarrier = mbarrier_cell(machine, &operands[rank + 1])?;
                machine.threads.start_transfer(Queue::TmaLoad);
                write(machine, &operands[rank + 2], &tile)?;
                let bytes = tile.len() as u64 * element_bytes;
                if !machine.threads.signal_bytes(mbarrier, bytes as i64) {
                    machine.trace.unmodelled.push(identity);
                }
                Ok(())
            })?
        }
        "async_tma_copy_local_to_global" => {
            let (window, store) = (Window::of(site)?, site.new_store());
            let rank = window.rank();
            window.require_size(&site.operand(rank + 1)?.shape()?)?;
            site.program().synchronizes = true;
            effect(site, rank + 2, move |machine, operands| {
                machine.threads.start_transfer(Queue::TmaStore);
                machine.threads.commit_group(Queue::TmaStore);
                let tile = read(machine, &operands[rank + 1])?;
                window
                    .accesses(machine, &operands[0], &operands[1..=rank])?
                    .store(machine, store, &tile);
                Ok(())
            })?
        }
        "tensormap_create" => descriptor::create_map(site)?,
        "reinterpret_tensor_descriptor" => descriptor::read_map(site)?,
        _ => return Ok(None),
    }))
}

/// An op with at least `operands` operands besides tokens, which `run` does not see.
fn effect(
    site: &Site,
    operands: usize,
    run: impl Fn(&mut Machine, &[Value]) -> Run<()> + 'static,
) -> Run<Action> {
    let is_data = |&at: &usize| !site.operand(at).is_ok_and(|kind| kind.is_token());
    let (data, tokens): (Vec<_>, _) =
        ((0..site.operand_count()).filter(is_data).collect(), no_effect(site));
    well_formed(data.len() >= operands)?;
    Ok(action(move |machine, all| {
        run(machine, &data.iter().map(|&at| all[at].clone()).collect::<Values>())?;
        tokens(machine, all)
    }))
}

/// `c`, or zeros if the flag says not to use it.
fn accumulator(machine: &mut Machine, c: Value, used: Option<&Value>) -> Run<Value> {
    let used = used.map_or(Ok(1), |flag| machine.decide(flag))?;
    Ok(if used != 0 { c } else { Value::from(0).spread(c.shape()) })
}

fn warp_group_dot(site: &mut Site) -> Run<Action> {
    let (dot, a_is_shared) = (Dot::of(site)?, site.operand(0)?.is_shared());
    let is_async = site.is_set("isAsync");
    site.program().synchronizes |= is_async;
    Ok(action(move |machine, operands| {
        machine.threads.start_transfer(Queue::WarpGroupDot);
        machine.threads.commit_group(Queue::WarpGroupDot);
        let a = if a_is_shared { read(machine, &operands[0])? } else { operands[0].clone() };
        let b = read(machine, &operands[1])?;
        let c = accumulator(machine, operands[2].clone(), operands.get(3))?;
        let product = dot.run(machine, &a, &b, &c)?;
        match is_async {
            true => machine.threads.defer_result(&product),
            false => machine.threads.wait_for_groups(Queue::WarpGroupDot, 0),
        }
        Ok(smallvec![product])
    }))
}

/// Its operands after the first five are mbarriers to signal, and then a predicate for each.
fn tensor_memory_dot(site: &mut Site) -> Run<Action> {
    let (dot, is_async, identity) = (Dot::of(site)?, site.is_set("is_async"), site.identity());
    site.program().synchronizes |= is_async;
    effect(site, 5, move |machine, operands| {
        if machine.decide(&operands[4])? == 0 {
            return Ok(());
        }
        machine.threads.start_transfer(Queue::TensorMemoryDot);
        let [a, b, c] = [0, 1, 2].map(|at| read(machine, &operands[at]));
        let c = accumulator(machine, c?, Some(&operands[3]))?;
        let product = dot.run(machine, &a?, &b?, &c)?;
        write(machine, &operands[2], &product)?;
        let (mbarriers, predicates) = operands[5..].split_at((operands.len() - 5) / 2);
        for (mbarrier, predicate) in mbarriers.iter().zip(predicates) {
            if machine.decide(predicate)? != 0 {
                let cell = mbarrier_cell(machine, mbarrier)?;
                if !machine.threads.arrive(cell, 1, 0, Some(Queue::TensorMemoryDot)) {
                    machine.trace.unmodelled.push(identity);
                }
            }
        }
        if !is_async && mbarriers.is_empty() {
            machine.threads.commit_group(Queue::TensorMemoryDot);
            machine.threads.wait_for_groups(Queue::TensorMemoryDot, 0);
        }
        Ok(())
    })
}
