//! The integration tests, in one binary because linking is slow.

mod equiv;
mod pages;
mod opt;
mod packs;
mod support;
