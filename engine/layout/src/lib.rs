//! Linear layouts over GF(2), and the cost interface of targets.
//!
//! A [`Layout`] says which thread holds which element. [`Layouts`] reads one from a tensor type's encoding, and
//! infers the encodings of views. A [`Target`] prices what layouts alone decide. This crate names no op and no
//! vendor: backends add their [`Encoding`]s and targets, and build on [`lowering`].

#![warn(missing_docs)]

mod cost;
mod encodings;
mod error;
mod fit;
pub mod gf2;
mod layout;
pub mod lowering;
mod shape;
mod target;
mod tile;
mod views;

pub use cost::{Cost, Kind};
pub use encodings::{
    Draw, Encoding, Fields, Layouts, Matrices, Operand, linear_encoding, slice_encoding,
    stored_bits,
};
pub use error::{Error, Result};
pub use fit::threads_around;
pub use layout::{Layout, Level};
pub use shape::{PerDim, Shape};
pub use target::{Fold, Hardware, Target};
pub use tile::Tile;
