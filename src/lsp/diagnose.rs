//! The checker's diagnostics, placed in the document that was checked.

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity};
use rewarp_dsl::Program;
use rewarp_ir::{Diagnostic, Label, Severity};

use super::describe::includes;
use super::workspace::{Document, Workspace};

/// No editor shows more to any use.
const MAX_DIAGNOSTICS: usize = 500;

/// An error in an included file is shown on the `#include`. Its warnings are its own affair.
pub(super) fn convert(
    workspace: &Workspace,
    document: &Document,
    program: &Program,
    diagnostics: &[Diagnostic],
) -> Vec<lsp_types::Diagnostic> {
    let is_here = |label: &&Label| label.source == document.source;
    let convert_one = |diagnostic: &Diagnostic| {
        let here = diagnostic.labels.iter().find(is_here);
        let (range, origin) = match (here, diagnostic.labels.first()) {
            (Some(label), _) => (label.span.clone(), String::new()),
            (None, _) if !diagnostic.is_error() => return None,
            (None, None) => (0..0, String::new()),
            (None, Some(label)) => {
                let includes = includes(program.sources[0].text());
                let direct = includes.iter().find(|path| label.source.name().ends_with(&path.text));
                let range = direct.or(includes.first()).map_or(0..0, |path| path.span.range());
                (range, format!("in {}: ", label.source.name()))
            }
        };
        let remarks = here.map(|label| &label.message).filter(|message| !message.is_empty());
        let lines = [&diagnostic.message].into_iter().chain(remarks).chain(&diagnostic.notes);
        let others = diagnostic.labels.iter().filter(|&label| Some(label) != here);
        let related = others.filter_map(|label| {
            let message = if label.message.is_empty() { "here" } else { &label.message };
            let location = workspace.location(&label.source, label.span.clone())?;
            Some(DiagnosticRelatedInformation { location, message: message.to_owned() })
        });
        Some(lsp_types::Diagnostic {
            range: document.lines.range(range),
            severity: Some(match diagnostic.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Remark => DiagnosticSeverity::INFORMATION,
            }),
            source: Some("rewarp".into()),
            message: origin + &lines.map(String::as_str).collect::<Vec<_>>().join("\n"),
            related_information: Some(related.collect()),
            ..Default::default()
        })
    };
    diagnostics.iter().filter_map(convert_one).take(MAX_DIAGNOSTICS).collect()
}
