//! The documents that the editor has open, whose text counts in place of what is on disk.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use lsp_types::{Location, PublishDiagnosticsParams, Uri};
use rewarp_dsl::{Includes, Program, RuleFile};
use rewarp_ir::{Diagnostic, Source};

use super::lines::Lines;
use super::restart::Scratch;
use super::{diagnose, uri};
use crate::library::includes::{self, SearchPath};
use crate::library::{builtin, rules};

pub(super) struct Document {
    pub source: Source,
    pub lines: Lines,
    /// What the last check made of it.
    pub program: Program,
    identity: String,
    version: i32,
    is_stale: bool,
}

#[derive(Default)]
pub(super) struct Workspace {
    documents: BTreeMap<Uri, Document>,
    /// For copies of built-in files, since an editor can only show what is on disk.
    scratch: OnceCell<Option<Scratch>>,
    /// How many checks have met declarations.
    pub declaring_checks: Cell<usize>,
}

impl Workspace {
    pub fn in_folder(scratch: Scratch) -> Workspace {
        Workspace { scratch: Some(scratch).into(), ..Workspace::default() }
    }

    pub fn scratch(&self) -> Option<&Path> {
        Some(&self.scratch.get_or_init(|| Scratch::new().ok()).as_ref()?.0)
    }

    /// Each document's text and version.
    pub fn texts(&self) -> Vec<(&Uri, &str, i32)> {
        self.documents
            .iter()
            .map(|(uri, document)| (uri, document.source.text(), document.version))
            .collect()
    }

    pub fn get(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(uri)
    }

    pub fn set(&mut self, uri: Uri, text: &str, version: i32) {
        // A source drops a byte order mark, but the editor's columns count it.
        let text = text.strip_prefix('\u{feff}').map_or(text.to_owned(), |rest| format!(" {rest}"));
        let RuleFile { source, identity, .. } =
            includes::from_source(Source::new(uri::to_name(&uri), text));
        let (lines, program) = (Lines::new(&source), Program::default());
        let document = Document { source, lines, program, identity, version, is_stale: true };
        match self.documents.insert(uri, document) {
            Some(old) => self.documents.values_mut().for_each(|other| {
                other.is_stale |= other.program.sources.contains(&old.source);
            }),
            None => self.touch_all(),
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.remove(uri);
        self.touch_all();
    }

    /// What any document includes may have changed.
    pub fn touch_all(&mut self) {
        self.documents.values_mut().for_each(|document| document.is_stale = true);
    }

    /// Checks what has changed, and gives the diagnostics to publish for each document.
    pub fn check_stale(&mut self) -> Vec<PublishDiagnosticsParams> {
        let check = |(uri, document): (&Uri, &Document)| {
            let (program, found) = self.compile(document.source.clone());
            let diagnostics = diagnose::convert(self, document, &program, &found);
            let params =
                PublishDiagnosticsParams::new(uri.clone(), diagnostics, Some(document.version));
            (program, params)
        };
        let stale = self.documents.iter().filter(|(_, document)| document.is_stale);
        let (programs, published): (Vec<_>, _) = stale.map(check).unzip();
        let stale = self.documents.values_mut().filter(|document| document.is_stale);
        for (document, program) in stale.zip(programs) {
            (document.program, document.is_stale) = (program, false);
        }
        published
    }

    pub fn compile(&self, source: Source) -> (Program, Vec<Diagnostic>) {
        let checked =
            rules::compile(includes::from_source(source), &builtin::registry(), self, true);
        self.declaring_checks.update(|count| count + usize::from(checked.0.registry.is_extended()));
        checked
    }

    /// `None` if it is in a built-in file that cannot be copied to disk.
    pub fn location(&self, source: &Source, range: Range<usize>) -> Option<Location> {
        let open = self.documents.iter().find(|(_, document)| document.source == *source);
        let uri = match open {
            Some((uri, _)) => uri.clone(),
            None => uri::from_path(&std::path::absolute(self.path_of(source)?).ok()?)?,
        };
        Some(Location::new(uri, Lines::new(source).range(range)))
    }

    fn path_of(&self, source: &Source) -> Option<PathBuf> {
        let Some(built_in) = source.name().strip_prefix("rules/") else {
            return Some(Path::new(source.name()).to_owned());
        };
        if let Some(folder) = builtin::folder() {
            return Some(folder.join(built_in));
        }
        let path = self.scratch()?.join(built_in);
        if !path.exists() {
            write_read_only(&path, source.text()).ok()?;
        }
        Some(path)
    }
}

impl Includes for Workspace {
    fn find(&self, path: &str, from: &RuleFile) -> Result<RuleFile, String> {
        let file = SearchPath.find(path, from)?;
        let open = self.documents.values().find(|document| document.identity == file.identity);
        Ok(RuleFile { source: open.map_or(file.source, |open| open.source.clone()), ..file })
    }

    fn dialects_of(&self, path: &str) -> Option<Vec<String>> {
        SearchPath.dialects_of(path)
    }

    fn library_of(&self, name: &str) -> Option<&'static str> {
        SearchPath.library_of(name)
    }

    fn library_of_interface(&self, name: &str) -> Option<RuleFile> {
        SearchPath.library_of_interface(name)
    }

    fn interface_names(&self) -> Vec<String> {
        SearchPath.interface_names()
    }

    fn dialect_files(&self) -> Vec<RuleFile> {
        SearchPath.dialect_files()
    }
}

/// The editor then warns anyone who means to change the copy.
fn write_read_only(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, text)?;
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions)
}
