//! Files that are still being written. An error or an interrupt removes them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use tempfile::NamedTempFile;

/// The thread that handles a signal keeps the lock, so that no more files appear.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

pub(super) struct TemporaryFile {
    pub file: File,
    path: PathBuf,
}

impl TemporaryFile {
    /// A hidden file in the same folder, since a rename cannot leave its file system.
    pub fn beside(path: &Path) -> io::Result<TemporaryFile> {
        static WATCHER: Once = Once::new();
        WATCHER.call_once(remove_on_interrupt);
        let (folder, mut unfinished) = (path.parent().unwrap_or(path), unfinished());
        let created: NamedTempFile =
            tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        let (file, path) = created.keep()?;
        unfinished.insert(path.clone());
        Ok(TemporaryFile { file, path })
    }

    pub fn rename_to(self, path: &Path) -> io::Result<()> {
        fs::rename(&self.path, path)
    }

    pub fn copy_into(self, path: &Path) -> io::Result<()> {
        // An interrupt waits until the copy is whole.
        let _lock = unfinished();
        io::copy(&mut File::open(&self.path)?, &mut File::create(path)?).map(drop)
    }
}

impl Drop for TemporaryFile {
    fn drop(&mut self) {
        // After a rename there is nothing to remove.
        _ = fs::remove_file(&self.path);
        unfinished().remove(&self.path);
    }
}

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
fn remove_on_interrupt() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use std::io::IsTerminal;

    // `nohup` takes the terminal away, and its SIGHUP has to stay ignored.
    let hangup = io::stderr().is_terminal().then_some(SIGHUP);
    let wanted = [SIGINT, SIGTERM, SIGXFSZ].into_iter().chain(hangup);
    let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) else { return };
    std::thread::spawn(move || {
        // Past `ulimit -f`, the write fails and reports it.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            let unfinished = unfinished();
            unfinished.iter().for_each(|path| _ = fs::remove_file(path));
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

#[cfg(not(unix))]
fn remove_on_interrupt() {}
