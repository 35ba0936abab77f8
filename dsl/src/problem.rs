//! Errors and warnings about rule files, while they are being gathered.

use rewarp_ir::{Diagnostic, Source, did_you_mean};
use rewarp_syntax::ast::Span;

pub(crate) struct Problem {
    is_error: bool,
    span: Span,
    message: String,
    related: Vec<(Span, String)>,
    notes: Vec<String>,
    choices: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Problems {
    all: Vec<Problem>,
    pub errors: usize,
}

impl Problems {
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
        self.errors += 1;
        self.add(true, span, message.into())
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
        self.add(false, span, message.into())
    }

    fn add(&mut self, is_error: bool, span: Span, message: String) -> &mut Problem {
        self.all.push_mut(Problem {
            is_error,
            span,
            message,
            related: Vec::new(),
            notes: Vec::new(),
            choices: Vec::new(),
        })
    }

    /// Forgets what has been found since there were `count` problems.
    pub fn truncate(&mut self, count: usize) {
        self.errors -= self.all.drain(count..).filter(|problem| problem.is_error).count();
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn take_choices(&mut self) -> Vec<String> {
        self.all.iter_mut().flat_map(|problem| std::mem::take(&mut problem.choices)).collect()
    }

    /// In source order, and once each, though a Constraint is checked wherever it is inlined.
    pub fn into_diagnostics(mut self, sources: &[Source]) -> Vec<Diagnostic> {
        self.all.sort_by(|a, b| (a.span, &a.message).cmp(&(b.span, &b.message)));
        self.all.dedup_by(|a, b| a.span == b.span && a.message == b.message);
        let convert = |problem: Problem| {
            let start = if problem.is_error { Diagnostic::error } else { Diagnostic::warning };
            let labels = [(problem.span, String::new())].into_iter().chain(problem.related);
            let labelled = labels.fold(start(problem.message), |diagnostic, (span, text)| {
                diagnostic.label(&sources[span.file as usize], span.range(), text)
            });
            problem.notes.into_iter().fold(labelled, Diagnostic::note)
        };
        self.all.into_iter().map(convert).collect()
    }
}

impl Problem {
    pub fn related(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        self.related.push((span, text.into()));
        self
    }

    pub fn note(&mut self, text: impl Into<String>) -> &mut Self {
        self.notes.push(text.into());
        self
    }

    /// Names the candidate closest to a misspelt word, if one is close.
    pub fn suggest<S: AsRef<str>>(&mut self, word: &str, candidates: &[S]) -> &mut Self {
        if word.ends_with(crate::CURSOR) {
            self.choices.extend(candidates.iter().map(|name| name.as_ref().to_owned()));
        }
        let closest = did_you_mean(word, candidates.iter().map(AsRef::as_ref));
        self.notes.extend(closest.map(|name| format!("did you mean `{name}`?")));
        self
    }
}
