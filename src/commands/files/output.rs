//! Writing to files and streams. A file is replaced whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rewarp_ir::Source;

use super::STANDARD;
use super::temporary::TemporaryFile;
use crate::Error;
use crate::library::files::read_file;

/// As many as Linux follows.
const MAX_SYMLINKS: usize = 40;

enum Destination {
    Stdout,
    Stderr,
    /// A device, a pipe, or a file that the shell has opened. It cannot be replaced.
    Stream,
    /// Where the symbolic links lead. The file need not exist.
    File(PathBuf),
}

/// Writes to standard output. A reader that has gone away is no error.
pub fn print(text: &str) -> Result<(), Error> {
    write(Path::new(STANDARD), |sink| sink.write_all(text.as_bytes()))
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn print_error(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

pub fn create_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path)
        .map_err(|cause| Error::new(format!("cannot create {}: {cause}", path.display())))
}

pub fn write(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    update(path, None, content)
}

/// Like [`write`], but a file that no longer holds the `original` text is left alone.
pub fn update(
    path: &Path,
    original: Option<&Source>,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let buffered = |sink: &mut dyn Write| {
        let mut sink = BufWriter::with_capacity(1 << 16, sink);
        content(&mut sink).and_then(|()| sink.flush())
    };
    let written = destination(path).and_then(|destination| match destination {
        Destination::Stdout => buffered(&mut io::stdout().lock()),
        Destination::Stderr => buffered(&mut io::stderr().lock()),
        Destination::Stream => buffered(&mut File::options().append(true).open(path)?),
        Destination::File(path) => replace(&path, original, buffered),
    });
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            let is_stdout = path == Path::new(STANDARD);
            let name = if is_stdout { Path::new("standard output") } else { path }.display();
            Err(Error::new(format!("cannot write {name}: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Would writing to this path replace a file that exists?
pub(super) fn replaces_file(path: &Path) -> bool {
    matches!(destination(path), Ok(Destination::File(file)) if file.exists())
}

fn destination(path: &Path) -> io::Result<Destination> {
    if path == Path::new(STANDARD) {
        return Ok(Destination::Stdout);
    }
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_SYMLINKS {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        // `/dev/stdout` leads here, and on to a file that `>>` may have meant to keep.
        if folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd") {
            return Ok(match path.file_name().and_then(|name| name.to_str()) {
                Some("1") => Destination::Stdout,
                Some("2") => Destination::Stderr,
                _ => Destination::Stream,
            });
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) if path.exists() && !path.is_file() => return Ok(Destination::Stream),
            Err(_) => return Ok(Destination::File(path)),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

fn replace(
    path: &Path,
    original: Option<&Source>,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if let Some(existing) = &existing {
        // Renaming over a file asks nothing of its own permissions.
        if existing.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        File::options().write(true).open(path)?;
    }
    let mut temporary = TemporaryFile::beside(path)?;
    let mut keeps_owner = true;
    if let Some(existing) = &existing {
        keeps_owner = copy_owner(existing, &temporary.file).is_ok();
        temporary.file.set_permissions(existing.permissions())?;
    }
    content(&mut temporary.file)?;
    if let Some(original) = original
        && Source::new(original.name(), read_file(path)?).text() != original.text()
    {
        return Err(io::Error::other("it has changed since it was read; run the command again"));
    }
    // Only root can give a file away, so that of another user is rewritten where it is.
    if keeps_owner { temporary.rename_to(path) } else { temporary.copy_into(path) }
}

#[cfg(unix)]
fn copy_owner(from: &Metadata, to: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let current = to.metadata()?;
    match (current.uid(), current.gid()) == (from.uid(), from.gid()) {
        true => Ok(()),
        false => fchown(to, Some(from.uid()), Some(from.gid())),
    }
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &File) -> io::Result<()> {
    Ok(())
}
