//! The integration tests, in one binary because linking is slow.

mod costs;
mod equiv;
mod interfaces;
mod ir_properties;
mod ir_text;
mod language;
mod lsp;
mod opt;
mod packs;
mod pages;
mod structured;
mod support;
mod verify;
mod workbench;
