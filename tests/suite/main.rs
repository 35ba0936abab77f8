//! The integration tests, in one binary because linking is slow.

mod compilers;
mod costs;
mod equiv;
mod host;
mod inputs;
mod interfaces;
mod ir_properties;
mod ir_text;
mod language;
mod library;
mod lsp;
mod opt;
mod outputs;
mod packs;
mod pages;
mod prove;
mod releases;
mod shared_memory;
mod structured;
mod support;
mod verify;
mod workbench;
