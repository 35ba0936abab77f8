//! The integration tests, in one binary because linking is slow.

mod equiv;
mod pages;
//! Tests of the command and the library, as one binary, since linking is slow.

mod opt;
mod packs;
mod support;
