//! Why evaluation ended early.

use rewarp_dsl::Program;
use rewarp_dsl::code::Span;
use rewarp_ir::Diagnostic;

/// How many of the innermost calls an error shows.
const CALLS_SHOWN: usize = 3;

pub(crate) type Eval<T> = Result<T, Stop>;

/// Boxed, so that a result is no larger than a value.
pub(crate) struct Stop(Box<Reason>);

struct Reason {
    /// `None` if a `where` declined.
    error: Option<String>,
    /// Where it happened, then the calls that led there.
    places: Vec<Span>,
}

impl Stop {
    pub fn decline(span: Span) -> Stop {
        Stop(Box::new(Reason { error: None, places: vec![span] }))
    }

    /// The guard that declined, if this is no error.
    pub fn declined_at(&self) -> Option<Span> {
        self.0.places.first().copied().filter(|_| self.0.error.is_none())
    }

    /// Locates the error, unless it has a place.
    #[cold]
    pub fn at(mut self, span: Span) -> Stop {
        if self.0.places.is_empty() {
            self.0.places.push(span);
        }
        self
    }

    #[cold]
    pub fn called_from(mut self, span: Span) -> Stop {
        if self.0.places.len() <= CALLS_SHOWN && !self.0.places.contains(&span) {
            self.0.places.push(span);
        }
        self
    }

    pub fn into_diagnostic(self, program: &Program) -> Diagnostic {
        let error =
            Diagnostic::error(self.0.error.unwrap_or_else(|| "this does not hold".to_owned()));
        self.0.places.iter().enumerate().fold(error, |error, (depth, &span)| {
            error.label(
                program.source(span),
                span.range(),
                if depth == 0 { "" } else { "called from here" },
            )
        })
    }
}

impl From<String> for Stop {
    #[cold]
    fn from(message: String) -> Stop {
        Stop(Box::new(Reason { error: Some(message), places: Vec::new() }))
    }
}

impl From<&str> for Stop {
    #[cold]
    fn from(message: &str) -> Stop {
        message.to_owned().into()
    }
}

impl From<rewarp_layout::Error> for Stop {
    fn from(error: rewarp_layout::Error) -> Stop {
        error.to_string().into()
    }
}
