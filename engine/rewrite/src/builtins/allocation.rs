//! Placing buffers in one memory.
//!
//! The method is Gergov's for dynamic storage allocation, followed by moving apart what still overlaps.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::Val;

builtins! {
    /// An offset for each buffer, such that those in use at the same time lie apart. A buffer has a size, an alignment,
    /// the time of its first use and the time after its last. Larger buffers are placed first, and equal ones in order.
    Function "buffer_offsets(buffers: List<(Int, Int, Int, Int)>) -> List<Int>" |_, buffers: Vec<Vec<usize>>| {
        let buffers = buffers.iter().map(|parts| Buffer { size: parts[0], alignment: parts[1].max(1), life: parts[2]..parts[3] });
        let offsets = offsets(&Vec::from_iter(buffers)).ok_or("these buffers are too large to place")?;
        Val::list(offsets.into_iter().map(|offset| Val::Int(offset as i64)))
    };
}

#[derive(Debug)]
struct Buffer {
    size: usize,
    alignment: usize,
    life: Range<usize>,
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

fn offsets(buffers: &[Buffer]) -> Option<Vec<usize>> {
    // Far below this, no sum of sizes can overflow.
    let total = buffers.iter().try_fold(0u32, |total, buffer| {
        total.checked_add(u32::try_from((buffer.size + buffer.alignment).div_ceil(1 << 10)).ok()?)
    });
    total?;
    let mut order = Vec::from_iter(0..buffers.len());
    order.retain(|&index| buffers[index].size > 0 && !buffers[index].life.is_empty());
    order.sort_by_key(|&index| std::cmp::Reverse(buffers[index].size));
    let mut offsets = first_offsets(buffers, order.clone());
    while move_apart(buffers, &order, &mut offsets) {}
    Some(offsets)
}

/// Fills the lowest free shelf, a height over a span of time, with the largest buffer that touches no other shelf.
fn first_offsets(buffers: &[Buffer], mut waiting: Vec<usize>) -> Vec<usize> {
    let mut offsets = vec![0; buffers.len()];
    // By height, then by age.
    let mut shelves = BTreeMap::from([((0, 0), 0..usize::MAX)]);
    let mut age = 1..;
    while !waiting.is_empty()
        && let Some(((height, _), span)) = shelves.pop_first()
    {
        let fits = |&index: &usize| {
            let life = &buffers[index].life;
            overlap(life, &span) && !shelves.values().any(|other| overlap(life, other))
        };
        let Some(position) = waiting.iter().position(fits) else { continue };
        let index = waiting.remove(position);
        let Buffer { size, alignment, life } = &buffers[index];
        offsets[index] = usize::next_multiple_of(height, *alignment);
        let above = (offsets[index] + size, span.start.max(life.start)..span.end.min(life.end));
        let earlier = (span.start < life.start).then_some((height, span.start..life.end));
        let later = (life.end < span.end).then_some((height, life.start..span.end));
        for ((height, span), age) in
            [Some(above), earlier, later].into_iter().flatten().zip(&mut age)
        {
            shelves.insert((height, age), span);
        }
    }
    offsets
}

/// Of buffers that overlap, the first stays and the others go above all that they overlap. Says whether any moved.
fn move_apart(buffers: &[Buffer], order: &[usize], offsets: &mut [usize]) -> bool {
    let before = offsets.to_vec();
    let bytes = |index: usize| before[index]..before[index] + buffers[index].size;
    let mut stays = vec![false; buffers.len()];
    for &index in order {
        let clashes = order.iter().copied().filter(|&other| {
            other != index
                && overlap(&buffers[index].life, &buffers[other].life)
                && overlap(&bytes(index), &bytes(other))
        });
        stays[index] = !clashes.clone().any(|other| stays[other]);
        if !stays[index] {
            let top = clashes.map(|other| offsets[other] + buffers[other].size).max();
            offsets[index] = top.unwrap_or(0).next_multiple_of(buffers[index].alignment);
        }
    }
    order.iter().any(|&index| !stays[index])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Buffer, offsets, overlap};

    #[test]
    fn buffers_share_memory_only_at_different_times() {
        let buffer = |size, life| Buffer { size, alignment: 16, life };
        let buffers = [buffer(8, 0..9), buffer(100, 1..3), buffer(50, 3..5), buffer(40, 4..6)];
        assert_eq!(offsets(&buffers).unwrap(), [112, 0, 0, 64]);
        assert_eq!(offsets(&[buffer(1 << 62, 0..1), buffer(1 << 62, 0..1)]), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn buffers_in_use_together_are_aligned_and_apart(
            drawn in prop::collection::vec((0..300usize, 0..8u32, 0..20usize, 0..12usize), 0..14)
        ) {
            let buffers = Vec::from_iter(drawn.into_iter().map(|(size, bits, start, length)| {
                Buffer { size, alignment: 1 << bits, life: start..start + length }
            }));
            let placed = Vec::from_iter(buffers.iter().zip(offsets(&buffers).unwrap()));
            for (index, &(buffer, at)) in placed.iter().enumerate() {
                prop_assert_eq!(at % buffer.alignment, 0);
                for &(other, other_at) in &placed[..index] {
                    let share = overlap(&(at..at + buffer.size), &(other_at..other_at + other.size));
                    prop_assert!(!(share && overlap(&buffer.life, &other.life)));
                }
            }
        }
    }
}
