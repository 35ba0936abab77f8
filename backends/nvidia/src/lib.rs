//! Layouts and costs of NVIDIA GPUs: MMA v2 and v3, and the lowering of conversions to PTX.

#![warn(missing_docs)]

mod convert;
mod gpu;
mod mma;
mod timing;

use rewarp_layout::{Encoding, Target};

pub use gpu::{Gpu, H100};
pub use timing::{Timing, Work};

/// The layouts of the tensor cores.
pub static ENCODINGS: &[&dyn Encoding] = &[&mma::Mma];

/// The GPUs, the likeliest first.
pub static TARGETS: &[&dyn Target] = &[
    &H100,
    &gpu::A100,
    &gpu::B200,
    &gpu::B300,
    &gpu::RTX4090,
    &gpu::RTX3090,
    &gpu::RTX5090,
    &gpu::T4,
];
