//! Fits [`Timing`] to conversions timed on an H100, and cross-validates the fit.
//!
//!     cargo run -p rewarp-nvidia --example calibrate -- h100.jsonl

use std::error::Error;
use std::process::ExitCode;

use rewarp_ir::{Registry, Type};
use rewarp_layout::{Layouts, Target, stored_bits};
use rewarp_nvidia::{ENCODINGS, H100, Timing, Work};

const FOLDS: usize = 5;

/// Round guesses from the hardware's documentation, so that no fold starts from what the others taught.
const GUESS: Timing = Timing {
    moving: 1.0,
    shuffle_latency: 28.0,
    shuffle_issue: 2.0,
    shuffle_stall: 2.0,
    crossbar: 2.0,
    round_trip: 30.0,
    turnaround: 10.0,
    barrier: 10.0,
    wavefront_issue: 1.0,
    banks: 1.0,
};

const CONSTANTS: [fn(&mut Timing) -> &mut f64; 10] = [
    |timing| &mut timing.moving,
    |timing| &mut timing.shuffle_latency,
    |timing| &mut timing.shuffle_issue,
    |timing| &mut timing.shuffle_stall,
    |timing| &mut timing.crossbar,
    |timing| &mut timing.round_trip,
    |timing| &mut timing.turnaround,
    |timing| &mut timing.barrier,
    |timing| &mut timing.wavefront_issue,
    |timing| &mut timing.banks,
];

struct Row {
    work: Work,
    ns: f64,
    stable: bool,
}

impl Row {
    fn estimate(&self, timing: &Timing) -> f64 {
        timing.cycles(&self.work) * H100.hardware().cycle_ns
    }

    fn error(&self, estimate: f64) -> f64 {
        (estimate - self.ns).abs() / self.ns.max(10.0)
    }
}

/// Coordinate descent on the sum of the errors of the stable rows.
fn fit<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> Timing {
    let loss = |timing: &Timing| -> f64 {
        rows.clone().filter(|row| row.stable).map(|row| row.error(row.estimate(timing))).sum()
    };
    let mut best = GUESS;
    for step in [1.5, 1.2, 1.05, 1.02].into_iter().flat_map(|step| [step, 1.0 / step].repeat(20)) {
        for constant in CONSTANTS {
            let mut tried = best;
            *constant(&mut tried) *= step;
            if loss(&tried) < loss(&best) {
                best = tried;
            }
        }
    }
    best
}

fn spearman(a: &[f64], b: &[f64]) -> f64 {
    let centred_ranks = |values: &[f64]| -> Vec<f64> {
        values
            .iter()
            .map(|value| values.iter().map(|other| f64::from(value.total_cmp(other) as i8)).sum())
            .collect()
    };
    let dot = |a: &[f64], b: &[f64]| -> f64 { a.iter().zip(b).map(|(a, b)| a * b).sum() };
    let (a, b) = (centred_ranks(a), centred_ranks(b));
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let layouts = Layouts::new(ENCODINGS.iter().copied());
    let mut rows = Vec::new();
    for line in
        std::fs::read_to_string(std::env::args().nth(1).ok_or("usage: calibrate ROWS.jsonl")?)?
            .lines()
    {
        let row: serde_json::Value = serde_json::from_str(line)?;
        let ty = |side| {
            Type::parse(row[side].as_str().unwrap_or_default(), &Registry::default())
                .map_err(|why| why.render(false))
        };
        let (from, to) = (ty("src")?, ty("dst")?);
        let work = H100.work(&*layouts.of(from)?, &*layouts.of(to)?, stored_bits(from));
        rows.push(Row {
            work,
            ns: row["ns"].as_f64().ok_or("a row has no `ns`")?,
            stable: row["stable"] != false,
        });
    }
    println!("{:#.2?}", fit(rows.iter()));

    let without = |fold| {
        fit(rows.iter().enumerate().filter(move |(i, _)| i % FOLDS != fold).map(|(_, row)| row))
    };
    let fits: Vec<Timing> = (0..FOLDS).map(without).collect();
    let estimates: Vec<f64> =
        rows.iter().enumerate().map(|(i, row)| row.estimate(&fits[i % FOLDS])).collect();
    let mut errors: Vec<f64> =
        rows.iter().zip(&estimates).map(|(row, &estimate)| row.error(estimate)).collect();
    errors.sort_by(f64::total_cmp);
    let error = *errors.get(errors.len() / 2).ok_or("there are no rows")?;
    let correlation = spearman(&estimates, &Vec::from_iter(rows.iter().map(|row| row.ns)));
    println!(
        "{FOLDS}-fold cross-validation: Spearman {correlation:.3}, median error {:.1}%",
        100.0 * error
    );
    Ok(ExitCode::from(u8::from(!(correlation >= 0.9 && error <= 0.2))))
}
