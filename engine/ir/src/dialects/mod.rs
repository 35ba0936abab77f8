//! What declarations cannot say: irregular syntax, and checks across regions and shapes. A file per dialect.
//!
//! A declaration asks for syntax by name, with `syntax native(name);`. Checks go by the op's name, or
//! by that of the op that it is `like`.

mod affine;
mod arith;
mod builtin;
mod cf;
mod forall;
mod func;
mod linalg;
mod llvm;
mod memref;
mod pcf;
mod scf;
mod shapes;
mod ttg;
mod util;
mod vector;

pub(crate) use affine::spelled_out_maps;
pub(crate) use builtin::{full_name, printed_name, short_name};
pub(crate) use linalg::Body;
pub use linalg::Formula;
pub(crate) use ttg::drop_implied_alloc_shape;

use crate::text::format::{self, Format};
use crate::text::parse::{Draft, Parsed, Parser};
use crate::text::print::Printer;
use crate::verify::Checked;
use crate::{Module, Op, OpSpec, Syntax, Trait};

/// Syntax in Rust. Both halves start after the op's name.
pub(crate) struct Native {
    pub name: &'static str,
    pub parse: fn(&mut Parser<'_>, &mut Draft) -> Parsed<()>,
    /// Gets only ops that fit their declaration. Returns `None`, before it prints a region, to
    /// have the op printed in generic form.
    pub print: fn(&mut Printer<'_>, Op) -> Option<()>,
}

/// Gets only ops that fit their declaration and whose blocks end in terminators. Nested ops may be invalid.
pub(crate) type Check = fn(&Module, Op) -> Checked;

const NATIVES: &[&[Native]] = &[
    arith::NATIVES,
    builtin::NATIVES,
    affine::NATIVES,
    forall::NATIVES,
    linalg::NATIVES,
    llvm::NATIVES,
    memref::NATIVES,
    pcf::NATIVES,
    util::NATIVES,
    vector::NATIVES,
    func::NATIVES,
    scf::NATIVES,
    cf::NATIVES,
    ttg::NATIVES,
];
const CHECKS: &[&[(&str, Check)]] = &[
    arith::CHECKS,
    builtin::CHECKS,
    affine::CHECKS,
    forall::CHECKS,
    linalg::CHECKS,
    shapes::CHECKS,
    util::CHECKS,
    scf::CHECKS,
    cf::CHECKS,
    ttg::CHECKS,
];

/// A custom form, ready for use.
pub(crate) enum Form {
    Format(Format),
    Native(&'static Native),
}

fn natives() -> impl Iterator<Item = &'static Native> {
    NATIVES.iter().copied().flatten()
}

impl Syntax {
    /// Says what is wrong with this as a custom form of `spec`.
    pub fn check(&self, spec: &OpSpec) -> Result<(), String> {
        match self {
            Syntax::Format(text) => format::check(text, spec),
            Syntax::Native(name) if natives().any(|native| *name == native.name) => Ok(()),
            Syntax::Native(name) => {
                let names: Vec<_> = natives().map(|native| native.name).collect();
                Err(format!("there is no native syntax `{name}`; there are {}", names.join(", ")))
            }
        }
    }

    pub(crate) fn compile(&self, spec: &'static OpSpec) -> Option<Form> {
        match self {
            Syntax::Format(text) => Format::compile(text, spec).ok().map(Form::Format),
            Syntax::Native(name) => natives().find(|native| *name == native.name).map(Form::Native),
        }
    }
}

pub(crate) fn check_for(spec: &OpSpec) -> Option<Check> {
    let by_name = CHECKS
        .iter()
        .copied()
        .flatten()
        .find(|entry| spec.model_name() == entry.0)
        .map(|entry| entry.1);
    by_name
        .or(spec.formula.is_some().then_some(linalg::check))
        .or(spec.has_trait(Trait::FunctionLike.name()).then_some(func::check))
}

/// The operands of the terminator of the entry block of one of the op's regions.
pub(crate) fn yielded(module: &Module, op: Op, region: usize) -> Option<&[crate::Value]> {
    Some(module.operands(module.last_op(module.entry_block(op, region)?)?))
}

/// The arguments of the entry block of one of the op's regions.
pub(crate) fn entry_arguments(module: &Module, op: Op, region: usize) -> &[crate::Value] {
    module.entry_block(op, region).map_or(&[], |block| module.arguments(block))
}
