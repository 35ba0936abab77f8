//! The rule files that ship with rewarp. `REWARP_RULES` names a folder to read in their place.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rewarp_dsl::declare;
use rewarp_ir::{Registry, Source};

struct Embedded {
    path: &'static str,
    text: &'static str,
    /// What `build.rs` made of it, if anything.
    saved: &'static [u8],
}

/// Sorted by path.
static EMBEDDED: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));
static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    std::env::var_os("REWARP_RULES").filter(|folder| !folder.is_empty()).map(PathBuf::from)
});

fn embedded(path: &str) -> Option<&'static Embedded> {
    EMBEDDED.binary_search_by_key(&path, |file| file.path).ok().map(|at| &EMBEDDED[at])
}

/// The folder that is read in place of the embedded files, if any.
pub(crate) fn folder() -> Option<&'static Path> {
    FOLDER.as_deref()
}

/// The file at a path such as `triton/lib/layouts.rw`. The source is named `rules/` and that path.
pub fn file(path: &str) -> Option<Source> {
    let name = ["rules/", path].concat();
    Some(match &*FOLDER {
        Some(folder) => Source::new(name, fs::read_to_string(folder.join(path)).ok()?),
        None => Source::embedded(name, embedded(path)?.text),
    })
}

/// What the build made of a pack or a dialect.
pub(crate) fn saved(path: &str) -> Option<&'static [u8]> {
    Some(embedded(path)?.saved).filter(|saved| !saved.is_empty() && FOLDER.is_none())
}

/// The path of every `.rw` file, sorted.
pub fn paths() -> Vec<String> {
    paths_under("")
}

/// The built-in dialects, each loaded when it is first needed.
pub fn registry() -> Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
        let paths = paths_under("dialects");
        let names =
            paths.iter().filter_map(|path| path.strip_prefix("dialects/")?.strip_suffix(".rw"));
        let declared = Registry::new(names.map(str::to_owned).collect(), |name| {
            let path = format!("dialects/{name}.rw");
            match (file(&path).map(|source| &*Box::leak(Box::new(source))), saved(&path)) {
                (Some(source), Some(saved)) => declare::restore(saved, source),
                (source, _) => source.map(declare::declare_lazily).unwrap_or_default(),
            }
        });
        declared.with_clauses(super::clauses::Clauses::default(), false).with_check(|module, op| {
            let checked = super::targets::layouts().check_op(module, op);
            checked.map_err(|why| format!("has a layout that does not fit: {why}"))
        })
    });
    REGISTRY.clone()
}

pub(crate) fn paths_under(start: &str) -> Vec<String> {
    let Some(root) = &*FOLDER else {
        let paths = EMBEDDED.iter().map(|file| file.path);
        return paths.filter(|path| path.starts_with(start)).map(str::to_owned).collect();
    };
    let (mut found, mut folders) = (Vec::new(), vec![PathBuf::from(start)]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder)).into_iter().flatten().flatten() {
            let path = folder.join(entry.file_name());
            match path.extension() {
                _ if entry.file_name().as_encoded_bytes()[0] == b'.' => {}
                None => folders.push(path),
                Some(extension) if extension == "rw" => {
                    found.push(path.to_string_lossy().replace('\\', "/"))
                }
                Some(_) => {}
            }
        }
    }
    found.sort();
    found
}
