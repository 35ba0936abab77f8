//! The layouts of DPAS, the instruction of the systolic arrays. Each matrix is dealt out to the lanes row by row.

use rewarp_ir::Attr;
use rewarp_layout::Level::{Lane, Register, Warp};
use rewarp_layout::{Draw, Encoding, Fields, Matrices, Operand, Result, Shape, Tile, require};

pub const NAMES: &[&str] = &["ttig.dpas", "triton_intel_gpu.dpas"];

pub struct Dpas;

impl Encoding for Dpas {
    fn names(&self) -> &'static [&'static str] {
        NAMES
    }

    fn version(&self, _: Fields) -> Option<i64> {
        None
    }

    fn tile(&self, fields: Fields, shape: &Shape, operand: Option<Operand>) -> Result<Tile> {
        let rank = shape.rank();
        let (row, column) = (rank - 2, rank - 1);
        let (rows, columns) = (fields.size("repeatCount")?, fields.size("executionSize")?);
        let (depth, packing) = (fields.size("systolicDepth")?, fields.size("opsPerChan")?);
        let lanes = fields.size("threadsPerWarp")?;
        require!(
            packing <= 8 && depth <= 64,
            "DPAS packs at most 8 elements into a channel, at most 64 deep"
        );
        let (warps, cluster) =
            (fields.sizes("warpsPerCTA", rank)?, fields.sizes("repCluster", rank)?);

        let mut tile = Tile::new(rank);
        let (height, width) = match operand {
            None => (rows, columns),
            // The left operand is packed into 16 bits, the right one into 32.
            Some(Operand { left: true, .. }) => {
                let packed = (packing / 2).max(1);
                tile.spread(Register, column, packed);
                (rows, depth * packing / packed)
            }
            Some(Operand { left: false, .. }) => {
                tile.spread(Register, row, packing);
                (depth * packing, columns)
            }
        };
        // As in Triton, a row takes a lane for each channel even if the sub-group is said to be smaller.
        tile.spread(Lane, column, width).spread(Lane, row, lanes / width).fill(row, height);
        let shared = operand.map(|operand| operand.depth);
        for dim in [column, row].into_iter().filter(|&dim| Some(dim) != shared) {
            tile.spread(Register, dim, cluster[dim]);
        }
        tile.grid(Warp, &warps, &Vec::from_iter((0..rank).rev()), shared);
        if let Some(operand) = operand {
            tile.repeating(&operand.order(rank));
        }
        Ok(tile)
    }

    fn draw(&self, draw: &mut Draw, rank: usize, bits: u32) -> Option<Matrices> {
        if !draw.target.supports(NAMES[0], None) || bits > 32 {
            return None;
        }
        let packing = 32 / bits;
        let cluster = [draw.pick(&[1, 2, 4]), draw.pick(&[1, 2])];
        let number = |number: u32| Attr::i64(number.into());
        let fields = [
            ("repeatCount", number(8)),
            ("systolicDepth", number(8)),
            ("executionSize", number(16)),
            ("opsPerChan", number(packing)),
            ("threadsPerWarp", number(draw.lanes)),
            ("warpsPerCTA", Draw::padded(&draw.factors(draw.warps, rank), rank)),
            ("repCluster", Draw::padded(&cluster, rank)),
            // The sizes of a cluster's operands, which Triton prints and ignores.
            ("A", Draw::padded(&[8 * cluster[0], 8 * packing], rank)),
            ("B", Draw::padded(&[8 * packing, 16 * cluster[1]], rank)),
            ("C", Draw::padded(&[8 * cluster[0], 16 * cluster[1]], rank)),
        ];
        Some(Matrices {
            result: Attr::record(NAMES[0], &fields),
            widths: [Some((packing / 2).max(1)), Some(packing)],
        })
    }
}
