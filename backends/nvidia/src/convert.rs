//! Triton's lowering of a conversion to PTX: `shfl`, or shared memory through vectors, `stmatrix` and `ldmatrix`.

use std::cmp::Reverse;

use rewarp_layout::gf2::Vectors;
use rewarp_layout::lowering::{Route, Scratch, Side, Transfer, VECTOR_BITS, both};
use rewarp_layout::{Cost, Layout, Level};

use crate::Work;

const BANKS: u32 = 32;

/// A way to move a row of 128 bits between registers and shared memory.
#[derive(Clone, Copy, PartialEq)]
enum Instruction {
    /// One thread holds the row.
    Vector,
    /// Four neighbouring lanes hold 32 bits each.
    Matrix,
    /// Eight lanes, four apart, hold 16 bits each.
    Transposed,
}

impl Instruction {
    fn available(bits: u32, matrices: bool) -> &'static [Instruction] {
        let all = &[Instruction::Vector, Instruction::Matrix, Instruction::Transposed];
        match bits {
            16 if matrices => all,
            8 | 32 if matrices => &all[..2],
            _ => &all[..1],
        }
    }

    /// The lane bases that move along a row.
    fn along_row(self, side: &Side) -> &[u32] {
        match self {
            Instruction::Vector => &[],
            Instruction::Matrix => &side.lanes[..2],
            Instruction::Transposed => &side.lanes[2..5],
        }
    }

    /// The bases that tell apart the eight rows of one wavefront.
    fn phase(self, side: &Side, row: &[u32]) -> Option<Vectors> {
        match self {
            Instruction::Vector => Some(side.lanes[..3].into()),
            Instruction::Matrix => Some(side.lanes[2..5].into()),
            Instruction::Transposed => {
                let register = side.registers.iter().find(|basis| !row.contains(basis))?;
                Some([register].into_iter().chain(&side.lanes[..2]).copied().collect())
            }
        }
    }
}

/// The bases of a row that both instructions can move, if there is one.
fn common_row(transfer: &Transfer, store: Instruction, load: Instruction) -> Option<Vectors> {
    let mut sides = [
        (&transfer.store, store.along_row(&transfer.store)),
        (&transfer.load, load.along_row(&transfer.load)),
    ];
    sides.sort_by_key(|(_, lanes)| lanes.len());
    let [(wide, wide_lanes), (narrow, narrow_lanes)] = sides;
    let shared = (VECTOR_BITS / transfer.bits).ilog2() as usize - narrow_lanes.len();
    let mut row: Vectors = both(&wide.registers, &narrow.registers).get(..shared)?.into();
    let (from_registers, from_lanes) = narrow_lanes.split_at(narrow_lanes.len() - wide_lanes.len());
    let fits = from_registers.iter().all(|basis| wide.registers.contains(basis))
        && from_lanes == wide_lanes;
    row.extend_from_slice(narrow_lanes);
    (fits && !row.contains(&0)).then_some(row)
}

/// The pair of instructions with the fewest bank conflicts, and then the smallest buffer.
fn choose(transfer: &Transfer, store_matrices: bool) -> (Scratch, [Instruction; 2]) {
    let full_warp = transfer.store.lanes.len() == 5 && transfer.load.lanes.len() == 5;
    let stores = Instruction::available(transfer.bits, store_matrices).iter().filter(|_| full_warp);
    let pairs = stores.flat_map(|&store| {
        Instruction::available(transfer.bits, true).iter().map(move |&load| [store, load])
    });
    let arranged = pairs.filter_map(|pair @ [store, load]| {
        let row = common_row(transfer, store, load)?;
        let phases = [store.phase(&transfer.store, &row)?, load.phase(&transfer.load, &row)?];
        // Matrix instructions on both sides move four matrices at a time, which must be in the same round.
        let kept = if pair.contains(&Instruction::Vector) { 0 } else { 2 };
        Some((transfer.arrange(row, phases, kept), pair))
    });
    arranged
        .min_by_key(|(scratch, _)| {
            (scratch.conflicts(true) + scratch.conflicts(false), Reverse(scratch.rounds()))
        })
        .unwrap_or_else(|| (transfer.vectorized(None), [Instruction::Vector; 2]))
}

/// The instructions of one side and their wavefronts.
fn accesses(
    transfer: &Transfer,
    scratch: &Scratch,
    instruction: Instruction,
    store: bool,
) -> (u64, u64) {
    let side = transfer.side(store);
    let (count, passes) = if instruction == Instruction::Vector {
        let (count, bits) = transfer.vectors(scratch, store);
        // Neighbouring lanes that load the same wide vector are served together.
        let merged = !store && side.lanes.iter().take(2).any(|&basis| basis == 0);
        (count, count * u64::from(bits >> u32::from(merged)).div_ceil(32))
    } else {
        let words = (u64::from(transfer.bits) << side.registers.len()) / 32;
        ((words / 4).max(scratch.rounds()), words)
    };
    (count, passes * scratch.conflicts(store))
}

pub fn work(from: &Layout, to: &Layout, bits: u32, store_matrices: bool) -> Work {
    let idle = Work { warps: from.count(Level::Warp), ..Work::default() };
    match Route::of(from, to, bits) {
        Route::Registers(moves) => {
            Work { counts: Cost { arithmetic: moves, ..Cost::default() }, moves, ..idle }
        }
        Route::Shuffle(exchange) => {
            let counts = Cost {
                shuffles: exchange.shuffles,
                arithmetic: exchange.selects + 4,
                ..Cost::default()
            };
            Work { counts, moves: exchange.selects, ..idle }
        }
        Route::Shared => {
            let transfer = Transfer::new(from, to, bits, BANKS);
            let (scratch, [store, load]) = choose(&transfer, store_matrices);
            let (shared_stores, written) = accesses(&transfer, &scratch, store, true);
            let (shared_loads, read) = accesses(&transfer, &scratch, load, false);
            Work {
                counts: Cost { shared_stores, shared_loads, ..transfer.overhead(&scratch) },
                moves: transfer.permutes(&scratch),
                wavefronts: written + read,
                rounds: scratch.rounds(),
                ..idle
            }
        }
    }
}
