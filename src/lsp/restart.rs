//! Declarations live as long as the process, so each edit of a file with some would leave a copy behind. The server
//! therefore replaces itself now and then. Its process and its streams stay, and the editor notices nothing.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::workspace::Workspace;

/// How many checks of declarations one image of the server makes.
const CHECKS: usize = 16;
const DOCUMENTS: &str = "documents.json";

/// A folder that goes when the server ends.
pub(super) struct Scratch(pub PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Scratch> {
        Ok(Scratch(tempfile::TempDir::with_prefix("rewarp-lsp-")?.keep()))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

/// Returns only if it is not yet time, or if the server cannot be replaced.
pub(super) fn if_due(workspace: &Workspace) {
    if workspace.declaring_checks.get() >= CHECKS {
        workspace.declaring_checks.set(0);
        _ = restart(workspace);
    }
}

#[cfg(unix)]
fn restart(workspace: &Workspace) -> io::Result<()> {
    use std::os::unix::process::CommandExt;

    let folder = workspace.scratch().ok_or(io::ErrorKind::NotFound)?;
    fs::write(folder.join(DOCUMENTS), serde_json::to_vec(&workspace.texts())?)?;
    Err(std::process::Command::new(std::env::current_exe()?)
        .args(["lsp", "--resume"])
        .arg(folder)
        .exec())
}

#[cfg(not(unix))]
fn restart(_: &Workspace) -> io::Result<()> {
    Ok(())
}

/// The workspace as the last image left it. The editor has its diagnostics already.
pub(super) fn resume(folder: &Path) -> io::Result<Workspace> {
    let texts: Vec<(_, String, _)> = serde_json::from_slice(&fs::read(folder.join(DOCUMENTS))?)?;
    let mut workspace = Workspace::in_folder(Scratch(folder.to_owned()));
    texts.into_iter().for_each(|(uri, text, version)| workspace.set(uri, &text, version));
    workspace.check_stale();
    workspace.declaring_checks.set(0);
    Ok(workspace)
}
