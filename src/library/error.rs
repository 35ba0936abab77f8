//! The library's one error type, and the exit status that goes with it.

use std::fmt;

use rewarp_ir::Diagnostic;
use rewarp_rewrite::Failure;

/// How a command ends. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    #[default]
    Success,
    Undecided,
    Finding,
    /// The job could not be done.
    Error,
}

impl Status {
    pub fn code(self) -> u8 {
        match self {
            Status::Success => 0,
            Status::Finding => 1,
            Status::Error => 2,
            Status::Undecided => 3,
        }
    }
}

/// Why rules could not be loaded or applied. `Display` gives the located messages.
pub struct Error {
    pub(crate) status: Status,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Diagnostic::error(message).into()
    }

    /// Whether the rules ran and did wrong: they did not terminate, built invalid IR or failed on
    /// the way. Otherwise an input could not be read.
    pub fn is_fault_of_rules(&self) -> bool {
        self.status == Status::Finding
    }

    /// The messages, with their places. At least one is an error.
    pub fn diagnostics(&self) -> Vec<crate::Diagnostic> {
        self.diagnostics.iter().cloned().map(crate::Diagnostic).collect()
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error { status: Status::Error, diagnostics: vec![diagnostic] }
    }
}

impl From<Box<Failure>> for Error {
    fn from(failure: Box<Failure>) -> Error {
        Error { status: Status::Finding, diagnostics: vec![failure.diagnostic] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text: String =
            self.diagnostics.iter().map(|diagnostic| diagnostic.render(false)).collect();
        f.write_str(text.trim_end())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
