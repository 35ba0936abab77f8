//! Layouts and costs of AMD GPUs: MFMA and WMMA, and the lowering of conversions to DPP and LDS instructions.

#![warn(missing_docs)]

mod gpu;
mod mfma;
mod wmma;

use rewarp_layout::{Encoding, Target};

/// The layouts of the matrix cores.
pub static ENCODINGS: &[&dyn Encoding] = &[&mfma::Mfma, &wmma::Wmma];

/// The GPUs, the likeliest first.
pub static TARGETS: &[&dyn Target] = &[
    &gpu::MI300,
    &gpu::MI200,
    &gpu::MI350,
    &gpu::NAVI31,
    &gpu::STRIX_HALO,
    &gpu::NAVI48,
    &gpu::NAVI44,
    &gpu::GFX1250,
];
