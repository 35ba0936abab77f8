//! Reductions and scans: first within each thread, then across lanes, then across warps.

use super::staged;
use crate::gf2::Vectors;
use crate::{Cost, Fold, Layout, Level, Target};

/// The steps that leave one partial result for each warp along the axis.
pub fn within_warps(target: &(impl Target + ?Sized), fold: Fold) -> Cost {
    let steps = u64::from(fold.layout.distinct(Level::Register)) - fold.rows();
    target.hardware().arithmetic(fold.layout, steps * fold.combine) + target.reduce_lanes(fold)
}

/// Triton converts the warps' partial results to a layout that has them in lanes, and reduces those. Unless lanes
/// were free for that, it has to convert back.
pub fn across_warps(target: &(impl Target + ?Sized), fold: Fold) -> Cost {
    let convert = |from: &Layout, to: &Layout| {
        let each = fold.bits.iter().map(|&bits| target.convert(from, to, bits));
        // Operands lie side by side in the scratch memory.
        each.fold(Cost::default(), |all, one| Cost {
            shared_bytes: all.shared_bytes + one.shared_bytes,
            ..all + one
        })
    };
    let mut partial = folded(fold.layout, fold.axis);
    let mut cost = Cost::default();
    while partial.shape().size(fold.axis) > 1 {
        let gathered = into_lanes(&partial, fold.axis);
        let reuse = target.hardware().barriers(u64::from(cost.shared_bytes > 0));
        cost = cost
            + reuse
            + convert(&partial, &gathered)
            + target.reduce_lanes(Fold { layout: &gathered, ..fold });
        let next = folded(&gathered, fold.axis);
        if next.shape() == partial.shape() {
            break;
        }
        partial = next;
    }
    match (partial.slice(fold.axis), fold.layout.slice(fold.axis)) {
        (Ok(got), Ok(wanted)) if got != wanted => {
            cost + target.hardware().barriers(1) + convert(&got, &wanted)
        }
        _ => cost,
    }
}

/// The layout once registers and lanes are reduced: the axis keeps one element for each warp and block along it.
fn folded(layout: &Layout, axis: usize) -> Layout {
    let (old, mask) = (layout.shape(), layout.shape().mask(axis));
    let outer = [Level::Warp, Level::Block].map(|level| layout.bases(level));
    let left = outer.into_iter().flatten().filter(|&basis| basis & mask != 0).count();
    let shape = old.with_size(axis, old.size(axis).min(1 << left)).expect("a smaller shape");
    let mut next = (0..).map(|bit| 1 << bit);
    let levels = Level::ALL.map(|level| {
        let moved = layout.bases(level).iter().map(|&basis| {
            let mut at = old.coordinates(basis);
            at[axis] =
                if level >= Level::Warp && at[axis] != 0 { next.next().unwrap_or(0) } else { 0 };
            shape.index(&at)
        });
        moved.collect()
    });
    Layout::new(shape, levels).unwrap_or_else(|_| layout.clone()).compact()
}

/// Trades the warp and block bases along the axis for lane bases: for unused ones, if there are enough.
fn into_lanes(layout: &Layout, axis: usize) -> Layout {
    let mask = layout.shape().mask(axis);
    let [registers, mut lanes, mut warps, mut blocks]: [Vectors; 4] = layout.levels().clone();
    let outer: Vec<&mut u32> =
        warps.iter_mut().chain(&mut blocks).filter(|basis| **basis & mask != 0).collect();
    let enough = lanes.iter().filter(|&&basis| basis == 0).count() >= outer.len();
    for (basis, lane) in
        outer.into_iter().zip(lanes.iter_mut().filter(|basis| !enough || **basis == 0))
    {
        std::mem::swap(basis, lane);
    }
    Layout::new(layout.shape().clone(), [registers, lanes, warps, blocks]).expect("the same bases")
}

/// A scan runs along each thread's neighbours, across lanes for every such run, and adds up what came before.
pub fn scan(target: &(impl Target + ?Sized), fold: Fold) -> Cost {
    let (hardware, layout) = (target.hardware(), fold.layout);
    let registers = u64::from(layout.distinct(Level::Register));
    let runs = registers / u64::from(layout.run(Level::Register, fold.axis));
    let steps = u64::from(layout.along(Level::Lane, fold.axis).ilog2());
    let warps = u64::from(layout.along(Level::Warp, fold.axis));
    let lanes = target.reduce_lanes(fold);
    // Each run also fetches its neighbour's total, and within one warp the total of the run before.
    let shuffles =
        if steps == 0 { 0 } else { runs * (steps + 1 + u64::from(warps == 1)) * fold.words() };
    let ns = lanes.ns * shuffles as f64 / (fold.rows() * steps * fold.words()).max(1) as f64;
    let combines = 2 * registers + runs * (steps + warps - 1);
    let cost = Cost { ns, shuffles, ..Cost::default() }
        + hardware.arithmetic(layout, combines * (fold.combine + 1));
    if warps == 1 {
        return cost;
    }
    let others = layout.count(Level::Lane) / layout.along(Level::Lane, fold.axis)
        * layout.count(Level::Warp);
    let bytes: u32 = fold.bits.iter().map(|bits| bits / 8).sum();
    let accesses = runs * fold.bits.len() as u64;
    let access_ns = staged(hardware, layout, 32, 1, true).ns / registers as f64;
    let memory = Cost {
        ns: access_ns * (accesses * (warps + 1)) as f64,
        shared_bytes: runs * u64::from(others) * u64::from(bytes),
        shared_stores: accesses,
        shared_loads: accesses * warps,
        ..Cost::default()
    };
    cost + memory + Cost { barriers: 1, ..hardware.barriers(2) }
}
