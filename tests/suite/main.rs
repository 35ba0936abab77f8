//! The integration tests, in one binary because linking is slow.

mod ir_properties;
mod ir_text;
mod equiv;
mod pages;
mod opt;
mod packs;
mod support;
