//! How every command finds, reads and writes files.

mod input;
mod output;
mod overwrite;
mod temporary;

use std::io;
use std::path::{Path, PathBuf};

use rewarp_ir::Source;
use walkdir::{DirEntry, WalkDir};

pub use self::input::{Content, Input, InputArgs, Part};
pub use self::output::{create_folder, print, print_error, update, write};
pub use self::overwrite::{Protected, is_same};
use crate::Error;
use crate::library::files::{read_file, read_text};
use crate::library::includes;

/// What stands for standard input or output.
pub const STANDARD: &str = "-";

pub const IR_EXTENSIONS: &[&str] = &["mlir", "ttir", "ttgir"];
pub const RULE_EXTENSIONS: &[&str] = &["rw", "pdll"];

pub fn read(path: &Path) -> Result<Source, Error> {
    let (name, text) = match path == Path::new(STANDARD) {
        true => ("<stdin>".to_owned(), read_text(io::stdin(), 0)),
        false => (path.display().to_string(), read_file(path)),
    };
    match text {
        Ok(text) => Ok(Source::new(name, text)),
        Err(cause) => Err(Error::new(format!("cannot read {name}: {cause}"))),
    }
}

/// The files that a path stands for, in order, each with whether it could be listed.
pub fn search(path: &Path, extensions: &[&str]) -> Vec<(PathBuf, Result<(), Error>)> {
    if !path.is_dir() {
        return vec![(path.to_owned(), Ok(()))];
    }
    // Editors' locks, macOS's resource forks and `.git` are not the user's files.
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut found = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() || !has_extension(entry.path(), extensions) => {
            }
            Ok(entry) => found.push((entry.into_path(), Ok(()))),
            Err(cause) => {
                let error = Error::new(format!("cannot search {}: {cause}", path.display()));
                found.push((cause.path().unwrap_or(path).to_owned(), Err(error)));
            }
        }
    }
    if found.is_empty() {
        let wanted = extensions.join(" or .");
        let error = Error::new(format!("there is no .{wanted} file in {}", path.display()));
        found.push((path.to_owned(), Err(error)));
    }
    found
}

/// The IR files that the paths stand for, in order.
pub fn ir_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let found = paths.iter().flat_map(|path| search(path, IR_EXTENSIONS));
    found.map(|(path, listed)| listed.map(|()| path)).collect()
}

/// The names with each folder replaced by the rule files in it, and whether each could be listed.
pub fn rule_files(names: &[String]) -> Vec<Result<String, Error>> {
    let expand = |name: &String| match Path::new(name).is_dir() && includes::find(name).is_err() {
        true => (search(Path::new(name), &["rw"]).into_iter())
            .map(|(path, found)| found.map(|()| path.display().to_string()))
            .collect(),
        false => vec![Ok(name.clone())],
    };
    names.iter().flat_map(expand).collect()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|wanted| own == *wanted))
}
