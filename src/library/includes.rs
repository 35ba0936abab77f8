//! Where rule files come from: the disk first, then the built-in ones.

use std::path::Path;
use std::sync::LazyLock;

use rewarp_dsl::{Includes, RuleFile};
use rewarp_ir::{Diagnostic, Source};

use super::outline::{Entry, outline};
use super::{builtin, files};

/// Upstream's op definitions, by the end of their paths, and the dialects in them.
const TD_FILES: &[(&str, &str)] = &[
    ("AffineOps.td", "affine"),
    ("ArithOps.td", "arith"),
    ("BufferizationOps.td", "bufferization"),
    ("BuiltinOps.td", "builtin"),
    ("ControlFlowOps.td", "cf"),
    ("FuncOps.td", "func"),
    ("GPUOps.td", "gpu"),
    ("HALOps.td", "hal"),
    ("LLVMIntrinsicOps.td", "llvm"),
    ("LLVMOps.td", "llvm"),
    ("LinalgOps.td", "linalg"),
    ("LinalgStructuredOps.td", "linalg"),
    ("MathOps.td", "math"),
    ("MemRefOps.td", "memref"),
    ("NVVMOps.td", "nvvm"),
    ("ROCDLOps.td", "rocdl"),
    ("SCFOps.td", "scf"),
    ("TensorOps.td", "tensor"),
    ("TritonAMDGPUOps.td", "amdg"),
    ("TritonGPUOps.td", "ttg"),
    ("TritonIntelGPUOps.td", "ttig"),
    ("TritonNvidiaGPUOps.td", "ttng"),
    ("TritonOps.td", "tt"),
    ("UBOps.td", "ub"),
    ("UtilOps.td", "util"),
    ("VectorOps.td", "vector"),
];

/// How the names end of upstream's files that define no op.
const TD_SUPPORT: &[&str] = &[
    "AttrDefs.td",
    "Attributes.td",
    "Base.td",
    "Constraints.td",
    "Dialect.td",
    "Interface.td",
    "Interfaces.td",
    "Types.td",
];

/// The folders of `rules/` that hold no packs.
const LIBRARY_FOLDERS: &[&str] = &["compat", "dialects", "lib", "tiling"];
/// How the name ends of the file that holds a rule file's further tests.
const TESTS_SUFFIX: &str = ".test.rw";

/// The name of each built-in interface, with the path of its file.
static INTERFACES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let mut found = Vec::new();
    for path in includable() {
        let Some(source) = builtin::file(&path) else { continue };
        let heads = source.text().lines().filter_map(|line| line.strip_prefix("Interface "));
        let names = heads.filter_map(|head| head.split('(').next()?.rsplit(' ').next());
        found.extend(names.map(|name| (name.to_owned(), path.clone())));
    }
    found
});

/// Looks for an included file beside the one that includes it, then among the built-in ones.
pub(crate) struct SearchPath;

impl Includes for SearchPath {
    fn find(&self, path: &str, from: &RuleFile) -> Result<RuleFile, String> {
        let beside = Path::new(from.source.name()).with_file_name(path);
        if !from.built_in && beside.exists() {
            return on_disk(&beside);
        }
        let built_in_beside = || built_in(beside.to_str()?.strip_prefix("rules/")?);
        // A user's file may be from an earlier release, and use the names that this path had then.
        let with_former_names = || built_in(&format!("compat/{path}")).filter(|_| !from.built_in);
        let found = with_former_names()
            .or_else(|| built_in(path))
            .or_else(|| from.built_in.then(built_in_beside)?);
        found.ok_or_else(|| {
            let meant = rewarp_ir::did_you_mean(path, includable())
                .map(|name| format!("; did you mean `{name}`?"));
            format!("it is neither beside this file nor built in{}", meant.unwrap_or_default())
        })
    }

    fn library_of(&self, name: &str) -> Option<&'static str> {
        static LIBRARIES: LazyLock<Vec<(String, Vec<Entry>)>> = LazyLock::new(|| {
            let entries =
                |path: String| Some((path.clone(), outline(builtin::file(&path)?.text())));
            libraries().into_iter().filter_map(entries).collect()
        });
        let defining = LIBRARIES.iter().find(|(_, all)| all.iter().any(|entry| entry.name == name));
        defining.map(|(path, _)| path.as_str())
    }

    fn library_of_interface(&self, name: &str) -> Option<RuleFile> {
        built_in(&INTERFACES.iter().find(|(own, _)| own == name)?.1)
    }

    fn interface_names(&self) -> Vec<String> {
        INTERFACES.iter().map(|(name, _)| name.clone()).collect()
    }

    fn dialect_files(&self) -> Vec<RuleFile> {
        builtin::paths_under("dialects").iter().filter_map(|path| built_in(path)).collect()
    }

    fn dialects_of(&self, path: &str) -> Option<Vec<String>> {
        let name = path.rsplit('/').next()?;
        let dialect =
            TD_FILES.iter().find(|known| known.0 == name).map(|known| vec![known.1.to_owned()]);
        dialect.or_else(|| TD_SUPPORT.iter().any(|end| name.ends_with(end)).then(Vec::new))
    }
}

/// A file, or else a built-in pack.
pub(crate) fn find(name: &str) -> Result<RuleFile, Diagnostic> {
    let path = Path::new(name);
    if path.exists() && !path.is_dir() {
        return on_disk(path)
            .map_err(|cause| Diagnostic::error(format!("cannot read {name}: {cause}")));
    }
    built_in(&format!("{name}.rw")).or_else(|| built_in(name)).ok_or_else(|| {
        let error = Diagnostic::error(format!("`{name}` is neither a file nor a built-in pack"));
        match Path::new(&format!("{name}.rw")).is_file() {
            true => error.note(format!("did you mean `{name}.rw`?")),
            false => error.suggest(name, packs()).note("`rewarp rules` lists the packs"),
        }
    })
}

/// The file `NAME.test.rw` beside `NAME.rw`, if there is one.
pub(crate) fn tests_of(file: &RuleFile) -> Option<Result<RuleFile, Diagnostic>> {
    let name = file.source.name().strip_suffix(".rw")?.to_owned() + TESTS_SUFFIX;
    match file.built_in {
        true => built_in(name.strip_prefix("rules/")?).map(Ok),
        false => Path::new(&name).is_file().then(|| find(&name)),
    }
}

/// The built-in files that `#include` may name today.
pub(crate) fn includable() -> Vec<String> {
    let is_hidden = |path: &String| {
        path.starts_with("dialects/") || path.starts_with("compat/") || path.ends_with(TESTS_SUFFIX)
    };
    builtin::paths().into_iter().filter(|path| !is_hidden(path)).collect()
}

/// The built-in files that are meant to be run, as `--rules` names them.
pub(crate) fn packs() -> Vec<String> {
    let is_pack = |path: &&String| {
        let (folder, file) = path.split_once('/').unwrap_or_default();
        !file.is_empty() && !file.contains('/') && !LIBRARY_FOLDERS.contains(&folder)
    };
    includable().iter().filter(is_pack).map(|path| path.replace(".rw", "")).collect()
}

/// The built-in files that are meant to be included, as `#include` names them.
pub(crate) fn libraries() -> Vec<String> {
    let is_library = |path: &String| {
        let folder = path.rsplit_once('/').unwrap_or_default().0;
        ["lib", "triton/lib"].contains(&folder) || path == "tiling/tiling.rw"
    };
    includable().into_iter().filter(is_library).collect()
}

/// Text that need not be saved. Its name says where its includes are.
pub(crate) fn from_source(source: Source) -> RuleFile {
    let path = Path::new(source.name());
    let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned()).display().to_string();
    RuleFile { source, identity, built_in: false }
}

fn on_disk(path: &Path) -> Result<RuleFile, String> {
    let text = files::read_file(path).map_err(|cause| cause.to_string())?;
    Ok(from_source(Source::new(path.display().to_string(), text)))
}

/// A path of an earlier release leads to the file under `compat` that forwards it.
pub(crate) fn built_in(path: &str) -> Option<RuleFile> {
    let source = builtin::file(path).or_else(|| builtin::file(&format!("compat/{path}")))?;
    Some(RuleFile { identity: format!("built-in {}", source.name()), source, built_in: true })
}
