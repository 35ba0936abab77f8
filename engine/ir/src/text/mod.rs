//! MLIR text in and out.

mod write;
