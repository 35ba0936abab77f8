//! Arena IR with MLIR text in and out.
