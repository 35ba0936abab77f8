//! Reading inputs and writing results.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use rewarp_ir::{MAX_SOURCE_BYTES, Source};
use walkdir::WalkDir;

use crate::Error;

/// What stands for standard input or output.
pub(crate) const STANDARD: &str = "-";

pub(crate) fn read(path: &Path) -> Result<Source, Error> {
    let (name, text) = match path == Path::new(STANDARD) {
        true => ("<stdin>".to_owned(), read_text(io::stdin(), 0)),
        false => (path.display().to_string(), read_file(path)),
    };
    match text {
        Ok(text) => Ok(Source::new(name, text)),
        Err(cause) => Err(Error::new(format!("cannot read {name}: {cause}"))),
    }
}

pub(crate) fn read_file(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    read_text(&file, file.metadata()?.len())
}

fn read_text(reader: impl Read, expected: u64) -> io::Result<String> {
    let limit = MAX_SOURCE_BYTES as u64;
    let mut bytes = Vec::new();
    if expected <= limit {
        bytes.reserve_exact(expected as usize);
        reader.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if expected.max(bytes.len() as u64) > limit {
        return Err(io::Error::other(format!("a file may hold {} GiB at most", limit >> 30)));
    }
    String::from_utf8(bytes).map_err(|error| {
        let line = 1 + error.as_bytes()[..error.utf8_error().valid_up_to()]
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count();
        io::Error::other(format!("line {line} is not UTF-8 text"))
    })
}

/// The files that a path stands for, in order, each with whether it could be listed.
pub(crate) fn search(path: &Path, extensions: &[&str]) -> Vec<(PathBuf, Result<(), Error>)> {
    if !path.is_dir() {
        return vec![(path.to_owned(), Ok(()))];
    }
    let mut found = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry)
                if entry
                    .path()
                    .extension()
                    .is_none_or(|own| extensions.iter().all(|wanted| own != *wanted)) => {}
            Ok(entry) => found.push((entry.into_path(), Ok(()))),
            Err(cause) => {
                let error = Error::new(format!("cannot search {}: {cause}", path.display()));
                found.push((cause.path().unwrap_or(path).to_owned(), Err(error)));
            }
        }
    }
    if found.is_empty() {
        let error = Error::new(format!(
            "there is no .{} file in {}",
            extensions.join(" or ."),
            path.display()
        ));
        found.push((path.to_owned(), Err(error)));
    }
    found
}

/// Replaces a file whole or not at all.
pub(crate) fn write(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let buffered = |sink: &mut dyn Write| {
        let mut sink = BufWriter::with_capacity(1 << 16, sink);
        content(&mut sink).and_then(|()| sink.flush())
    };
    let existing = fs::metadata(path).ok();
    let written = match &existing {
        _ if path == Path::new(STANDARD) => buffered(&mut io::stdout().lock()),
        // A device or a pipe cannot be replaced.
        Some(special) if !special.is_file() => {
            File::create(path).and_then(|mut file| buffered(&mut file))
        }
        _ => replace(path, existing, buffered),
    };
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write {}: {cause}", path.display())))
        }
        _ => Ok(()),
    }
}

/// Writes to standard output. A reader that has gone away is no error.
pub(crate) fn print(text: &str) -> Result<(), Error> {
    write(Path::new(STANDARD), |sink| sink.write_all(text.as_bytes()))
}

fn replace(
    path: &Path,
    existing: Option<fs::Metadata>,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let create = |path: &Path| File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    content(&mut file)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.persist(&path).map(drop).map_err(|error| error.error)
}
