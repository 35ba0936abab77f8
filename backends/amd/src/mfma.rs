//! The layouts of CDNA's matrix instructions, for waves of 64.

use rewarp_ir::Attr;
use rewarp_layout::Level::{Lane, Register, Warp};
use rewarp_layout::{Draw, Encoding, Fields, Matrices, Operand, Result, Shape, Tile, require};

pub const NAME: &str = "ttg.amd_mfma";
const LANES: u32 = 64;

pub struct Mfma;

impl Encoding for Mfma {
    fn names(&self) -> &'static [&'static str] {
        &[NAME]
    }

    fn version(&self, fields: Fields) -> Option<i64> {
        fields.number("version").ok().map(i64::from)
    }

    fn tile(&self, fields: Fields, shape: &Shape, operand: Option<Operand>) -> Result<Tile> {
        let rank = shape.rank();
        let (m, n) = (rank - 2, rank - 1);
        let instruction = fields.numbers("instrShape")?;
        require!(
            matches!(instruction[..], [32, 32, ..] | [16, 16, ..] | [4, 64, ..] | [64, 4, ..]),
            "MFMA has instructions of 32x32, 16x16, 4x64 and 64x4, not {instruction:?}"
        );
        require!(
            instruction[0] != 64 || fields.flag("isTransposed"),
            "a 64x4 MFMA layout must be transposed"
        );
        let size = |dim: usize| instruction[dim - m];
        let (warps, tiles) =
            (fields.sizes("warpsPerCTA", rank)?, fields.sizes_or_ones("tilesPerWarp", rank)?);
        let mut tile = Tile::new(rank);
        if let Some(operand @ Operand { depth, outer, width, .. }) = operand {
            require!(width > 0, "an operand of MFMA needs a `kWidth`");
            tile.repeating(&operand.order(rank)).spread(Register, depth, width);
            tile.spread(Lane, outer, size(outer)).spread(Lane, depth, LANES / size(outer));
            // The long operand of a narrow instruction stands for 16 blocks.
            tile.spread(Register, depth, if size(outer) == LANES { 16 } else { 1 })
                .fill(depth, shape.size(depth));
            tile.spread(Register, outer, tiles[outer]).grid(
                Warp,
                &warps,
                &Vec::from_iter((0..rank).rev()),
                Some(depth),
            );
            return Ok(tile);
        }

        // Lanes lie side by side along one dimension, and each holds a short strip along the other.
        let (across, along) = if fields.flag("isTransposed") { (m, n) } else { (n, m) };
        let strip = if fields.number("elementBitWidth") == Ok(64) { 1 } else { 4 };
        tile.spread(Register, along, strip).spread(Lane, across, size(across)).spread(
            Lane,
            along,
            LANES / size(across),
        );
        tile.spread(Register, along, size(m) * size(n) / (LANES * strip));
        // Registers run through a whole row of tiles before the next row.
        tile.spread(Register, n, tiles[n]).spread(Warp, n, warps[n]);
        tile.spread(Register, n, shape.size(n) / size(n) / warps[n] / tiles[n]);
        tile.spread(Register, m, tiles[m]).spread(Warp, m, warps[m]);
        if rank == 3 {
            tile.spread(Warp, 0, warps[0]);
        }
        Ok(tile)
    }

    fn draw(&self, draw: &mut Draw, rank: usize, bits: u32) -> Option<Matrices> {
        let version = (1..=4)
            .rfind(|&version| draw.target.supports(NAME, Some(version)))
            .filter(|_| bits <= 32)?;
        let size = draw.pick(&[16, 32]);
        let width = match bits {
            32 => 1,
            8 if version >= 3 => 8,
            _ => 4,
        };
        let fields = [
            ("version", Attr::i64(version)),
            ("warpsPerCTA", Draw::padded(&draw.factors(draw.warps, rank), rank)),
            ("instrShape", Draw::padded(&[size, size, LANES / size * width], 3)),
            ("isTransposed", Attr::bool(draw.pick(&[true, false]))),
        ];
        Some(Matrices { result: Attr::record(NAME, &fields), widths: [Some(width); 2] })
    }
}
