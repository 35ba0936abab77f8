//! Refuses an output that a slip on the command line has aimed at one of the user's files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::output::replaces_file;
use super::{STANDARD, has_extension};
use crate::{Error, Rules};

/// The files that no output may replace.
pub struct Protected {
    inputs: HashSet<PathBuf>,
    /// Of the kinds of file that this output is not.
    extensions: Vec<&'static str>,
}

impl Protected {
    /// The inputs, under any name, and every file with one of the extensions.
    pub fn new<'p>(
        inputs: impl IntoIterator<Item = &'p PathBuf>,
        extensions: &[&[&'static str]],
    ) -> Protected {
        Protected {
            inputs: inputs.into_iter().filter_map(|path| identity(path)).collect(),
            extensions: extensions.concat(),
        }
    }

    /// Also the rule files, and all that they include.
    pub fn and_rules(mut self, rules: &Rules) -> Protected {
        let sources = rules.stages.iter().flat_map(|stage| &stage.program.sources);
        self.inputs.extend(sources.filter_map(|source| identity(Path::new(source.name()))));
        self
    }

    /// `flag` is the one that named the output.
    pub fn check(&self, flag: &str, output: &Path) -> Result<(), Error> {
        let what = match () {
            _ if !replaces_file(output) => return Ok(()),
            _ if identity(output).is_some_and(|file| self.inputs.contains(&file)) => "an input",
            _ if has_extension(output, &self.extensions) => "another kind of file",
            _ => return Ok(()),
        };
        let output = output.display();
        Err(Error::new(format!("`{flag}` would write over {output}, which is {what}")))
    }
}

/// Do an input and an output name one file or folder?
pub fn is_same(input: &Path, output: &Path) -> bool {
    output != Path::new(STANDARD)
        && identity(output).is_some_and(|file| Some(file) == identity(input))
}

/// Hard links are different files here, since replacing one leaves the others as they were.
fn identity(path: &Path) -> Option<PathBuf> {
    if path == Path::new(STANDARD) { Path::new("/dev/stdin") } else { path }.canonicalize().ok()
}
