//! The layouts of `mma.sync` (version 2) and `wgmma` (version 3).

use rewarp_ir::Attr;
use rewarp_layout::Level::{Lane, Register, Warp};
use rewarp_layout::{Draw, Encoding, Fields, Matrices, Operand, Result, Shape, Tile, require};

pub const NAME: &str = "ttg.nvidia_mma";

pub struct Mma;

/// Eight rows of four lanes with `width` neighbours each, repeated to `rows` by `columns`.
fn fragment(
    tile: &mut Tile,
    width: u32,
    (row, rows): (usize, u32),
    (column, columns): (usize, u32),
) {
    tile.spread(Register, column, width).spread(Lane, column, 4).spread(Lane, row, 8);
    tile.fill(row, rows).fill(column, columns);
}

impl Encoding for Mma {
    fn names(&self) -> &'static [&'static str] {
        &[NAME]
    }

    fn version(&self, fields: Fields) -> Option<i64> {
        fields.number("versionMajor").ok().map(i64::from)
    }

    fn tile(&self, fields: Fields, shape: &Shape, operand: Option<Operand>) -> Result<Tile> {
        let (rank, version) = (shape.rank(), fields.number("versionMajor")?);
        require!(
            version == 2 || version == 3 && rank == 2,
            "only MMA version 2, and 3 at rank 2, have layouts"
        );
        // Version 2 lists the tile's size along each dimension; version 3 may add K.
        let instruction = match fields.sizes("instrShape", 3) {
            Ok(with_depth) if version == 3 => with_depth,
            _ => fields.sizes("instrShape", rank)?,
        };
        let (m, n) = (rank - 2, rank - 1);
        // Triton takes shapes that no GPU has, as long as they are made of 8x8 fragments.
        require!(
            instruction[m] >= 8 && instruction[n] >= 8,
            "an MMA instruction is at least 8x8, not {instruction:?}"
        );
        let mut tile = Tile::new(rank);
        match operand {
            None => fragment(&mut tile, 2, (m, instruction[m]), (n, instruction[n])),
            Some(operand @ Operand { left, depth, outer, width }) => {
                require!(width > 0, "an operand of MMA needs a `kWidth`");
                require!(
                    left || version == 2,
                    "MMA version 3 takes its right operand from shared memory"
                );
                let span = width * if instruction[m] == 8 { 4 } else { 8 };
                tile.repeating(&operand.order(rank));
                fragment(
                    &mut tile,
                    width,
                    (outer, if left { instruction[m] } else { 8 }),
                    (depth, span),
                );
            }
        }
        // The four warps of a group lie along M.
        let order: Vec<usize> = if version == 3 { vec![m, n] } else { (0..rank).rev().collect() };
        tile.grid(
            Warp,
            &fields.sizes("warpsPerCTA", rank)?,
            &order,
            operand.map(|operand| operand.depth),
        );
        Ok(tile)
    }

    fn draw(&self, draw: &mut Draw, rank: usize, bits: u32) -> Option<Matrices> {
        if !draw.target.supports(NAME, Some(2)) || bits > 32 {
            return None;
        }
        let width = Some(32 / bits);
        let groups = draw.target.supports(NAME, Some(3))
            && rank == 2
            && draw.warps >= 4
            && draw.pick(&[false, true]);
        let (version, warps, instruction) = if groups {
            let mut warps = draw.factors(draw.warps / 4, 2);
            warps[0] *= 4;
            (3, warps, vec![16, draw.pick(&[16, 8, 32, 64]), 256 / bits])
        } else {
            (2, draw.factors(draw.warps, rank), vec![16, 8])
        };
        let fields = [
            ("versionMajor", Attr::i64(version)),
            ("versionMinor", Attr::i64(0)),
            ("warpsPerCTA", Draw::padded(&warps, rank)),
            ("instrShape", Draw::padded(&instruction, rank)),
        ];
        Some(Matrices {
            result: Attr::record(NAME, &fields),
            widths: [width, width.filter(|_| !groups)],
        })
    }
}
