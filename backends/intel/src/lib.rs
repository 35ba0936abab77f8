//! Layouts and costs of Intel GPUs: DPAS, and conversions by sub-group shuffle and transpose.

#![warn(missing_docs)]

mod dpas;
mod gpu;

use rewarp_layout::{Encoding, Target};

/// The layouts of the systolic arrays.
pub static ENCODINGS: &[&dyn Encoding] = &[&dpas::Dpas];

/// The GPUs, the likeliest first.
pub static TARGETS: &[&dyn Target] = &[&gpu::PVC, &gpu::BMG];
