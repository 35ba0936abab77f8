//! The rule files that ship with rewarp. `REWARP_RULES` names a folder to read in their place.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use rewarp_dsl::declare::declare_lazily;
use rewarp_ir::{Registry, Source};

static EMBEDDED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/rules");
static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    std::env::var_os("REWARP_RULES").filter(|folder| !folder.is_empty()).map(PathBuf::from)
});

/// The folder that is read in place of the embedded files, if any.
pub(crate) fn folder() -> Option<&'static Path> {
    FOLDER.as_deref()
}

/// The file at a path such as `triton/lib/layouts.rw`. The source is named `rules/` and that path.
pub fn file(path: &str) -> Option<Source> {
    let text = match &*FOLDER {
        Some(folder) => fs::read_to_string(folder.join(path)).ok()?,
        None => EMBEDDED.get_file(path)?.contents_utf8()?.to_owned(),
    };
    Some(Source::new(format!("rules/{path}"), text))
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
            let source = file(&format!("dialects/{name}.rw"));
            source.map(|source| declare_lazily(Box::leak(Box::new(source)))).unwrap_or_default()
        });
        declared.with_clauses(super::clauses::Clauses::default(), false).with_check(|module, op| {
            let checked = super::targets::layouts().check_op(module, op);
            checked.map_err(|why| format!("has a layout that does not fit: {why}"))
        })
    });
    REGISTRY.clone()
}

pub(crate) fn paths_under(start: &str) -> Vec<String> {
    let (mut found, mut folders) = (Vec::new(), vec![PathBuf::from(start)]);
    while let Some(folder) = folders.pop() {
        for path in entries(&folder) {
            match path.extension() {
                _ if path.file_name().is_some_and(|name| name.as_encoded_bytes()[0] == b'.') => {}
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

fn entries(folder: &Path) -> Vec<PathBuf> {
    let Some(root) = &*FOLDER else {
        let dir = if folder == Path::new("") { Some(&EMBEDDED) } else { EMBEDDED.get_dir(folder) };
        return dir
            .into_iter()
            .flat_map(Dir::entries)
            .map(|entry| entry.path().to_owned())
            .collect();
    };
    let listing = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
    listing.map(|entry| folder.join(entry.file_name())).collect()
}
