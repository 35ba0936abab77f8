//! Rule text to tokens and syntax trees. Knows nothing of the IR or of what names mean.

pub mod ast;
mod context;
mod docs;
mod error;
pub mod token;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar
);

pub use context::{MAX_NESTING, tokenize};
pub use docs::{doc_comment, file_comment};
pub use error::SyntaxError;

use std::borrow::Cow;
use std::ops::Range;

use ast::Span;
use token::Token;

/// The largest rule file, in bytes.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// Each takes another parse.
const MOST_SEMICOLONS_ADDED: usize = 8;

/// Parses a rule file, whose spans will carry `file`. What has no error is in the tree either way.
pub fn parse(file: u32, text: &str) -> (ast::File, Vec<SyntaxError>) {
    let (mut items, mut errors) = run(file, text, 0, None);
    // A missing `;` would take the next statement with it, so it is put in place of a space.
    let (mut mended, mut missing) = (Cow::Borrowed(text), Vec::new());
    while missing.len() < MOST_SEMICOLONS_ADDED
        && let Some(first) = errors.first()
        && let Some(at) = error::place_for_semicolon(&mended, first)
    {
        let attempt = [&mended[..at], ";", mended.get(at + 1..).unwrap_or_default()].concat();
        let (new_items, new_errors) = run(file, &attempt, 0, None);
        let start = first.span.range().start;
        let line_end = text[start..].find('\n').map_or(text.len(), |length| start + length);
        if new_errors.first().is_some_and(|next| next.span.range().start < line_end) {
            break;
        }
        let last = Span::new(file, text.floor_char_boundary(at - 1), at);
        missing.push(SyntaxError::new(last, "a `;` is missing after this"));
        (mended, items, errors) = (attempt.into(), new_items, new_errors);
    }
    missing.extend(errors);
    (ast::File { items }, missing)
}

/// Parses some of a file's items.
pub fn parse_range(file: u32, text: &str, range: Range<usize>) -> (ast::File, Vec<SyntaxError>) {
    let (items, errors) = run(file, &text[..range.end], range.start, None);
    (ast::File { items }, errors)
}

/// Parses the head of a function with no body: `name<T>(list: List<T>) -> T`.
pub fn parse_signature(file: u32, text: &str) -> Result<ast::Function, SyntaxError> {
    let (mut items, errors) = run(file, text, 0, Some(Token::SignatureStart));
    match (errors.into_iter().next(), items.pop().map(|item| item.kind)) {
        (None, Some(ast::ItemKind::Function(function))) => Ok(function),
        (error, _) => Err(error
            .unwrap_or_else(|| SyntaxError::new(Span::new(file, 0, 0), "expected a signature"))),
    }
}

fn unboxed<T>(items: impl IntoIterator<Item = Box<T>>) -> Vec<T> {
    items.into_iter().map(|item| *item).collect()
}

fn run<'t>(
    file: u32,
    text: &'t str,
    from: usize,
    start: Option<Token<'t>>,
) -> (Vec<ast::Item>, Vec<SyntaxError>) {
    if text.len() > MAX_FILE_BYTES {
        let message = format!("a rule file may hold {} MiB at most", MAX_FILE_BYTES >> 20);
        return (Vec::new(), vec![SyntaxError::new(Span::new(file, 0, 0), message)]);
    }
    let tokens = match context::tokenize_from(file, text, from) {
        Ok(tokens) => tokens,
        Err(error) => return (Vec::new(), vec![error]),
    };
    let tokens = start.map(|token| (0, token, 0)).into_iter().chain(tokens);
    let mut failures = Vec::new();
    let items =
        grammar::FileParser::new().parse(file, &mut failures, tokens).unwrap_or_else(|failure| {
            failures.push(failure);
            Vec::new()
        });
    (items, failures.into_iter().map(|failure| error::describe(file, text, failure)).collect())
}
