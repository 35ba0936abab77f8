//! The laws of the layout algebra, on random layouts.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rewarp_ir::Type;
use rewarp_layout::gf2::{self, Span, Vectors};
use rewarp_layout::lowering::{Route, Transfer};
use rewarp_layout::{Layout, Layouts, Level, Shape, linear_encoding};

fn shapes() -> impl Strategy<Value = Shape> {
    let sizes = prop::collection::vec((0..5u32).prop_map(|bits| 1i64 << bits), 1..4);
    sizes.prop_map(|sizes| Shape::new(&sizes).unwrap())
}

/// Layouts of 4 warps of 8 lanes, with copies; with `swizzles`, some bases are sums of others.
fn layouts_of(shape: Shape, swizzles: usize) -> impl Strategy<Value = Layout> + Clone {
    let mut bases = gf2::identity(shape.bits()).to_vec();
    bases.resize(bases.len().max(4) + 1, 0);
    let count = bases.len();
    let sums = prop::collection::vec((0..count, 0..count), 0..=swizzles);
    (Just(bases).prop_shuffle(), sums).prop_map(move |(mut bases, sums)| {
        for (i, j) in sums.into_iter().filter(|(i, j)| i != j) {
            bases[i] ^= bases[j];
        }
        Layout::new(
            shape.clone(),
            [&bases[5..], &bases[..3], &bases[3..5], &[]].map(Vectors::from_slice),
        )
        .unwrap()
    })
}

fn layouts() -> impl Strategy<Value = Layout> {
    shapes().prop_flat_map(|shape| layouts_of(shape, 3))
}

fn pairs(swizzles: usize) -> impl Strategy<Value = (Layout, Layout)> {
    shapes().prop_flat_map(move |shape| {
        (layouts_of(shape.clone(), swizzles), layouts_of(shape, swizzles))
    })
}

fn with_order() -> impl Strategy<Value = (Layout, Vec<usize>)> {
    layouts().prop_flat_map(|layout| {
        (Just(layout.clone()), Just(Vec::from_iter(0..layout.shape().rank())).prop_shuffle())
    })
}

fn matrices() -> impl Strategy<Value = Vec<u32>> {
    prop::collection::vec(0..256u32, 8)
}

fn held(layout: &Layout, slot: u32) -> Vec<u32> {
    let [register, lane, warp, block] = layout.unpack(slot % layout.slots());
    layout.shape().coordinates(layout.element(register, lane, warp, block)).to_vec()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn composition_is_associative_and_applies_in_turn(a in matrices(), b in matrices(), c in matrices(), x in 0..256u32) {
        prop_assert_eq!(gf2::compose(&gf2::compose(&a, &b), &c), gf2::compose(&a, &gf2::compose(&b, &c)));
        prop_assert_eq!(gf2::apply(&gf2::compose(&a, &b), x), gf2::apply(&a, gf2::apply(&b, x)));
        prop_assert_eq!(&gf2::compose(&a, &gf2::identity(8))[..], &a[..]);
    }

    #[test]
    fn rank_counts_the_image(a in matrices()) {
        let image: std::collections::BTreeSet<u32> = (0..256).map(|x| gf2::apply(&a, x)).collect();
        let span = Span::of(&a);
        prop_assert_eq!(image.len(), 1 << span.rank());
        prop_assert!((0..256).all(|y| span.contains(y) == image.contains(&y)));
        prop_assert_eq!(Span::of(a.iter().chain(&span.complement(8))).rank(), 8);
        prop_assert_eq!(gf2::invert(&a, 8).is_some(), span.rank() == 8);
    }

    #[test]
    fn the_inverse_finds_a_holder_that_is_no_copy(layout in layouts()) {
        let inverse = layout.invert();
        prop_assert_eq!(gf2::compose(&layout.columns(), &inverse), gf2::identity(layout.shape().bits()));
        prop_assert!(inverse.iter().all(|slot| slot & layout.copies() == 0));
    }

    #[test]
    fn a_conversion_fetches_the_wanted_elements((from, to) in pairs(3)) {
        prop_assert_eq!(gf2::compose(&from.columns(), &from.sources(&to)), to.columns());
        prop_assert_eq!(from.sources(&from), gf2::identity(from.columns().len()));
    }

    #[test]
    fn a_transpose_permutes_coordinates_and_can_be_undone((layout, order) in with_order(), slot: u32) {
        let moved = layout.transpose(&order).unwrap();
        prop_assert_eq!(held(&moved, slot), Vec::from_iter(order.iter().map(|&dim| held(&layout, slot)[dim])));
        let back = Vec::from_iter((0..order.len()).map(|dim| order.iter().position(|&other| other == dim).unwrap()));
        prop_assert_eq!(moved.transpose(&back).unwrap(), layout);
    }

    #[test]
    fn a_reshape_keeps_row_major_indices(layout in layouts(), slot: u32) {
        let flat = layout.reshape(Shape::new(&[layout.shape().elements().into()]).unwrap()).unwrap();
        prop_assert_eq!(held(&flat, slot), [layout.shape().index(&held(&layout, slot))]);
        prop_assert!(flat.is_view_of(&layout));
        prop_assert_eq!(flat.reshape(layout.shape().clone()).unwrap(), layout);
    }

    #[test]
    fn a_split_undoes_a_join(layout in layouts(), slot in 0..32u32) {
        let joined = layout.join().unwrap();
        prop_assert_eq!(held(&joined, 2 * slot + 1), [held(&layout, slot), vec![1]].concat());
        prop_assert_eq!(&joined.split().unwrap(), &layout);
        prop_assert_eq!(layout.widen(0).unwrap().narrow(0).unwrap(), layout);
    }

    #[test]
    fn a_slice_leaves_each_thread_its_rows((layout, order) in with_order(), lane in 0..8u32, warp in 0..4u32) {
        let rows = |layout: &Layout, dropped: Option<usize>| {
            let of = |register| {
                let mut at = layout.shape().coordinates(layout.element(register, lane, warp, 0)).to_vec();
                dropped.map(|dim| at.remove(dim));
                at
            };
            (0..layout.count(Level::Register)).map(of).collect::<std::collections::BTreeSet<_>>()
        };
        prop_assert_eq!(rows(&layout.slice(order[0]).unwrap(), None), rows(&layout, Some(order[0])));
    }

    #[test]
    fn equivalence_ignores_only_repeated_registers((a, b) in pairs(0)) {
        prop_assert!(a.is_equivalent(&a.compact()));
        prop_assert_eq!(a.is_equivalent(&b), a.compact() == b.compact());
        prop_assert_eq!(Route::of(&a, &a.compact(), 8), Route::Registers(0));
    }

    #[test]
    fn a_linear_encoding_reads_back(layout in layouts()) {
        let ty = Type::tensor(&layout.shape().sizes(), Type::int(8), Some(linear_encoding(&layout)));
        prop_assert_eq!(&*Layouts::new([]).of(ty).unwrap(), &layout);
    }

    #[test]
    fn the_rounds_of_a_transfer_cover_the_tensor((from, to) in pairs(2), bits in prop::sample::select(&[8u32, 16, 32, 64])) {
        let transfer = Transfer::new(&from, &to, bits, 32);
        let scratch = transfer.vectorized(None);
        let bytes = u64::from(from.shape().elements() * bits / 8);
        prop_assert_eq!(transfer.overhead(&scratch).shared_bytes * scratch.rounds(), bytes);
        let (count, width) = transfer.vectors(&scratch, false);
        prop_assert_eq!(count * u64::from(width), u64::from(to.compact().count(Level::Register) * bits));
    }
}
