//! The layouts of RDNA's matrix instructions, for waves of 32.

use rewarp_ir::{Attr, AttrKind, Symbol};
use rewarp_layout::Level::{Lane, Register, Warp};
use rewarp_layout::{
    Draw, Encoding, Fields, Level, Matrices, Operand, PerDim, Result, Shape, Tile, require,
};

pub const NAME: &str = "ttg.amd_wmma";

pub struct Wmma;

/// Where the instructions of a block lie, in units of one. Triton 3.6 states counts where 3.9 states bases.
fn arrangement(fields: Fields, rank: usize) -> Result<Vec<(Level, PerDim)>> {
    if fields.has("ctaLayout") {
        return Fields(fields.attr("ctaLayout")?).levels(rank);
    }
    Ok(row_major(&fields.sizes_or_ones("tilesPerWarp", rank)?, &fields.sizes("warpsPerCTA", rank)?))
}

fn row_major(tiles: &[u32], warps: &[u32]) -> Vec<(Level, PerDim)> {
    let along = |dim: usize| {
        let levels =
            (0..tiles[dim].ilog2()).map(|_| Register).chain((0..warps[dim].ilog2()).map(|_| Warp));
        let unit =
            move |bit| (0..tiles.len()).map(|other| u32::from(other == dim) << bit).collect();
        levels.zip((0..u32::BITS).map(unit))
    };
    (0..tiles.len()).rev().flat_map(along).collect()
}

impl Encoding for Wmma {
    fn names(&self) -> &'static [&'static str] {
        &[NAME]
    }

    fn version(&self, fields: Fields) -> Option<i64> {
        fields.number("version").ok().map(i64::from)
    }

    fn tile(&self, fields: Fields, shape: &Shape, operand: Option<Operand>) -> Result<Tile> {
        let (rank, version) = (shape.rank(), fields.number("version")?);
        require!((1..=3).contains(&version), "WMMA has versions 1 to 3, not {version}");
        let instruction = if fields.has("instrShape") {
            fields.sizes("instrShape", 3)?
        } else {
            PerDim::from_elem(16, 3)
        };
        // Lanes lie side by side along one dimension, and each holds a strip along the other.
        let (across, along) =
            if fields.flag("isTranspose") { (rank - 2, rank - 1) } else { (rank - 1, rank - 2) };
        let mut arrangement = arrangement(fields, rank)?;
        let mut tile = Tile::new(rank);
        match operand {
            None if version == 1 => {
                _ = tile.spread(Lane, across, 16).spread(Lane, along, 2).spread(Register, along, 8)
            }
            None => {
                tile.spread(Register, along, 8).spread(Lane, across, 16).spread(Lane, along, 2);
                tile.fill(along, instruction[0]);
            }
            Some(operand @ Operand { depth, outer, width, .. }) => {
                require!(width > 0, "an operand of WMMA needs a `kWidth`");
                tile.repeating(&operand.order(rank))
                    .spread(Register, depth, width)
                    .spread(Lane, outer, 16);
                // In the first version, both halves of a wave hold the same.
                if version == 1 {
                    tile.replicate(Lane, 2)
                } else {
                    tile.spread(Lane, depth, 2)
                };
                tile.spread(Register, depth, instruction[2] / (2 * width));
                tile.fill(outer, instruction[usize::from(outer == across)]);
                arrangement.iter_mut().for_each(|(_, basis)| basis[depth] = 0);
                arrangement
                    .retain(|(level, basis)| *level != Register || basis.iter().any(|&at| at != 0));
            }
        }
        tile.arrange(&arrangement);
        Ok(tile)
    }

    fn draw(&self, draw: &mut Draw, rank: usize, bits: u32) -> Option<Matrices> {
        let version = (1..=3).find(|&version| draw.target.supports(NAME, Some(version)))?;
        // Triton 3.9 cannot read back what it prints for rank 3 or a single warp.
        if draw.lanes != 32 || rank != 2 || draw.warps == 1 || bits > 16 {
            return None;
        }
        let bases = row_major(&[1, 1], &draw.factors(draw.warps, 2));
        let warps = Attr::array(bases.iter().map(|(_, basis)| Draw::padded(basis, 2)));
        let mut fields = vec![
            ("version", Attr::i64(version)),
            ("isTranspose", Attr::bool(draw.pick(&[true, false]))),
            ("ctaLayout", Attr::new(AttrKind::Dictionary(vec![(Symbol::new(Warp.name()), warps)]))),
        ];
        if version == 3 {
            fields.push(("instrShape", Draw::padded(&[16, 16, 32], 3)));
        }
        let width = if version == 1 { 16 } else { 8 };
        Some(Matrices { result: Attr::record(NAME, &fields), widths: [Some(width); 2] })
    }
}
