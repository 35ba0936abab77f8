//! Errors, warnings and remarks as data, for programs that show them in their own way.

use std::fmt;
use std::ops::Range;

/// A message about rules or IR. `Display` renders it with excerpts, as the command does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(pub(crate) rewarp_ir::Diagnostic);

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The job could not be done, or the rules did wrong.
    Error,
    /// Something in a rule file is probably a mistake.
    Warning,
    /// A rule says why it left an op alone.
    Remark,
}

/// A place that a [`Diagnostic`] points to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// The path of the file, or the name that its text was given.
    pub file: String,
    /// The line on which it starts, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// Its bytes in the text, not counting a byte order mark.
    pub span: Range<usize>,
    /// What is said about this place. It may be empty.
    pub message: String,
}

impl Diagnostic {
    /// How much it matters.
    pub fn severity(&self) -> Severity {
        match self.0.severity {
            rewarp_ir::Severity::Error => Severity::Error,
            rewarp_ir::Severity::Warning => Severity::Warning,
            rewarp_ir::Severity::Remark => Severity::Remark,
        }
    }

    /// Its first line, without a place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The places that it points to. The first is where the problem is.
    pub fn labels(&self) -> Vec<Label> {
        let located = |label: &rewarp_ir::Label| {
            let (line, column) = label.source.line_column(label.span.start);
            let (file, message) = (label.source.name().to_owned(), label.message.clone());
            Label { file, line, column, span: label.span.clone(), message }
        };
        self.0.labels.iter().map(located).collect()
    }

    /// Further explanation, such as a name that may have been meant.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
