//! The backends, and which of their targets a module is for.

use std::sync::LazyLock;

use rewarp_ir::{Attr, Diagnostic, Module, Op};
use rewarp_layout::{Encoding, Layouts, Target};

/// A vendor's encodings and targets.
type Backend = (&'static &'static [&'static dyn Encoding], &'static &'static [&'static dyn Target]);

static BACKENDS: &[Backend] = &[
    (&rewarp_nvidia::ENCODINGS, &rewarp_nvidia::TARGETS),
    (&rewarp_amd::ENCODINGS, &rewarp_amd::TARGETS),
    (&rewarp_intel::ENCODINGS, &rewarp_intel::TARGETS),
];

/// Reads the layouts of every vendor.
pub fn layouts() -> &'static Layouts {
    static LAYOUTS: LazyLock<Layouts> = LazyLock::new(|| {
        Layouts::new(BACKENDS.iter().flat_map(|backend| backend.0.iter().copied()))
    });
    &LAYOUTS
}

/// Every target, each vendor's likeliest first.
pub fn all() -> impl Iterator<Item = &'static dyn Target> {
    BACKENDS.iter().flat_map(|backend| backend.1.iter().copied())
}

/// The target that `--target` calls `name`.
pub fn named(name: &str) -> Result<&'static dyn Target, Diagnostic> {
    all().find(|target| target.hardware().name == name).ok_or_else(|| {
        let names: Vec<_> = all().map(|target| target.hardware().name).collect();
        Diagnostic::error(format!("unknown target `{name}`"))
            .note(format!("the targets are {}", names.join(", ")))
    })
}

/// The target called `requested`, which must fit the module, or else the one that the module names, if it is known
/// and has warps of the module's size.
pub fn select(
    module: &Module,
    requested: Option<&str>,
) -> Result<Option<&'static dyn Target>, Diagnostic> {
    let Some(name) = requested else {
        let stated = stated(module, "ttg.target").and_then(|(_, name)| name.as_str());
        let target = stated.and_then(|name| all().find(|target| target.stands_for(name)));
        return Ok(target.filter(|&target| foreign_warps(module, target).is_none()));
    };
    let target = named(name)?;
    let refuse = |op, why: String| {
        module.label(
            Diagnostic::error(format!("the target {name} does not fit this module: {why}")),
            op,
            "here",
        )
    };
    if let Some((op, lanes)) = foreign_warps(module, target) {
        return Err(refuse(op, format!("{name} has no warps of {lanes} threads")));
    }
    for op in module.walk(module.root()) {
        let arguments = module.nested_blocks(op).flat_map(|block| module.arguments(block));
        for ty in module.results(op).iter().chain(arguments).map(|&value| module.ty(value)) {
            if ty.encoding().is_some() && layouts().of(ty).is_ok() {
                layouts().check_target(ty, target).map_err(|why| refuse(op, why.to_string()))?;
            }
        }
    }
    Ok(Some(target))
}

/// Where the module states a size of warps that the target lacks, and that size.
fn foreign_warps(module: &Module, target: &dyn Target) -> Option<(Op, i64)> {
    let (op, lanes) = stated(module, "ttg.threads-per-warp")?;
    let lanes = lanes.as_int()?;
    let sizes = target.hardware().warp_sizes;
    sizes.iter().all(|&size| i64::from(size) != lanes).then_some((op, lanes))
}

/// The first target that fits the module.
pub fn stand_in(module: &Module) -> Option<&'static dyn Target> {
    all().find(|target| select(module, Some(target.hardware().name)).is_ok())
}

/// An attribute of the module, or else of the first module directly in it that has it.
fn stated(module: &Module, name: &str) -> Option<(Op, Attr)> {
    let mut ops = [module.root()].into_iter().chain(module.ops(module.body()));
    ops.find_map(|op| Some((op, module.attr(op, name)?)))
}
