//! Ops on packed data: `linalg.pack` and `linalg.unpack`, and Triton's scaled products.

use rewarp_ir::{Attr, DYNAMIC, FloatKind, Type};

use super::Fit;
use crate::generate::palette::tensor;
use crate::generate::sketch::{Role, ensure};

const TILING: [&str; 3] = ["inner_dims_pos", "static_inner_tiles", "outer_dims_perm"];

pub(super) fn pack(fit: &mut Fit) -> Option<()> {
    let (source, destination, result) = (fit.operand(0)?, fit.operand(1)?, fit.result()?);
    fit.sketch.same_type(destination, result)?;
    fit.keep_defaults(fit.node);
    let packs = fit.name() == "linalg.pack";
    let (plain, packed) = if packs { (source, result) } else { (result, source) };
    // Two such ops only cancel if they tile alike.
    let other =
        (0..fit.sketch.nodes.len()).find(|&node| fit.sketch.attr(node, TILING[1]).is_some());
    let model = other.filter(|_| !fit.palette.tape.one_in(5)).unwrap_or(fit.node);
    let [dims, tiles, order] =
        TILING.map(|name| fit.attr(name).or(fit.sketch.attr(model, name)).and_then(Attr::as_ints));
    let known = fit.shape(packed).filter(|_| fit.shape(plain).is_none());
    let count = tiles.as_ref().or(dims.as_ref()).map(Vec::len);
    let mut shape = match known {
        Some(packed) => packed[..packed.len().checked_sub(count.unwrap_or(1))?].to_vec(),
        None => fit.some_shape(plain, 1..=3)?,
    };
    let (rank, tape) = (shape.len(), &mut *fit.palette.tape);
    ensure(rank > 0 && !shape.contains(&DYNAMIC))?;
    let permutation = |tape: &mut crate::generate::Tape| {
        tape.permutation(rank).into_iter().map(|dim| dim as i64).collect::<Vec<_>>()
    };
    let count = count.unwrap_or(if known.is_some() { 1 } else { 1 + tape.below(rank) });
    let dims = dims.unwrap_or_else(|| permutation(tape).into_iter().take(count).collect());
    let tiles = known.map(|packed| packed[rank..].to_vec()).or(tiles);
    let tiles = tiles.unwrap_or_else(|| dims.iter().map(|_| tape.pick(&[2, 4, 3, 1])).collect());
    let order = order.or_else(|| (model == fit.node && tape.one_in(3)).then(|| permutation(tape)));
    let outer = order.clone().unwrap_or((0..rank as i64).collect());
    let is_dim = |dim: &i64| (0..rank as i64).contains(dim);
    ensure(outer.len() == rank && outer.iter().chain(&dims).all(is_dim))?;
    ensure(tiles.len() == dims.len() && tiles.iter().all(|&tile| tile > 0))?;
    let tile = |dim: usize| dims.iter().position(|&d| d == dim as i64).map_or(1, |at| tiles[at]);
    for (&dim, &count) in outer.iter().zip(known.unwrap_or_default()) {
        let short = if tape.one_in(2) { tape.between(0, tile(dim as usize) - 1) } else { 0 };
        shape[dim as usize] = count * tile(dim as usize) - short;
    }
    let counts = outer.iter().map(|&dim| (shape[dim as usize] - 1) / tile(dim as usize) + 1);
    let tiled: Vec<_> = counts.chain(tiles.iter().copied()).collect();
    if packs {
        let is_padded = (0..rank).any(|dim| shape[dim] % tile(dim) != 0) || tape.one_in(6);
        let padding = fit.sketch.close(fit.operands(2)?, usize::from(is_padded));
        ensure(!is_padded || !padding.is_empty())?;
    }
    fit.common_element(&[(plain, Some(&shape)), (packed, Some(&tiled))], |_| true)?;
    let lists = TILING.into_iter().zip([Some(&dims), Some(&tiles), order.as_ref()]);
    lists
        .filter_map(|(name, list)| Some((name, list?)))
        .try_for_each(|(name, list)| fit.set_attr(name, Attr::ints(list)))
}

pub(super) fn scaled_dot(fit: &mut Fit) -> Option<()> {
    /// How many numbers share a scale.
    const GROUP: i64 = 32;
    let (sum, result) = (fit.operand(2)?, fit.result()?);
    fit.sketch.same_type(sum, result)?;
    fit.keep_defaults(fit.node);
    let drawn = [(); 2].map(|()| fit.palette.tape.pick(&[16, 32]));
    let &[m, n] = fit.shape(sum).unwrap_or(&drawn) else { return None };
    let k = fit.palette.tape.pick(&[GROUP, 2 * GROUP]);
    fit.set_type(sum, tensor(&[m, n], Type::float(FloatKind::F32)))?;
    // By the value of Triton's `ScaleDotElemType`.
    let formats = [
        (0, Type::float(FloatKind::F8E4M3FN)),
        (1, Type::float(FloatKind::F8E5M2)),
        (4, Type::int(8)),
        (5, Type::float(FloatKind::BF16)),
        (6, Type::float(FloatKind::F16)),
    ];
    for (side, name) in ["a_elem_type", "b_elem_type"].into_iter().enumerate() {
        let wanted = fit.attr(name).and_then(Attr::as_int);
        let drawn = fit.palette.tape.pick(&formats);
        let (format, stored) =
            formats.into_iter().find(|format| Some(format.0) == wanted).unwrap_or(drawn);
        fit.set_attr(name, Attr::i64(format))?;
        let (factor, depth) = (fit.operand(side)?, if stored.is_int() { k / 2 } else { k });
        fit.set_type(factor, tensor(&if side == 0 { [m, depth] } else { [depth, n] }, stored))?;
        let is_scaled = !fit.palette.tape.one_in(3);
        for scale in fit.sketch.close(fit.operands(3 + side)?, usize::from(is_scaled)) {
            // The exponents of numbers near one.
            fit.sketch.suggest(scale, Role::Between(124, 127));
            fit.set_type(scale, tensor(&[[m, n][side], k / GROUP], Type::int(8)))?;
        }
    }
    Some(())
}
