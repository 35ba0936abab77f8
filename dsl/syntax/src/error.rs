//! Syntax errors, in words.

use lalrpop_util::ParseError;
use logos::Logos;

use crate::ast::Span;
use crate::token::Token;

/// Text that is not in the grammar.
#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
}

impl SyntaxError {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

pub(crate) const BAD_ESCAPE: &str =
    r#"a string knows the escapes \n, \t, \", \\ and two hexadecimal digits"#;

pub(crate) type Failure<'t> = ParseError<usize, Token<'t>, SyntaxError>;

pub(crate) fn describe(file: u32, text: &str, failure: Failure<'_>) -> SyntaxError {
    let (start, token, end, expected) = match failure {
        ParseError::User { error } => return error,
        ParseError::UnrecognizedEof { location, expected } => (location, None, location, expected),
        ParseError::InvalidToken { location } => (location, None, location, Vec::new()),
        ParseError::ExtraToken { token: (start, token, end) } => {
            (start, Some(token), end, Vec::new())
        }
        ParseError::UnrecognizedToken { token: (start, token, end), expected } => {
            (start, Some(token), end, expected)
        }
    };
    let end = text.ceil_char_boundary(end);
    let found = &text[start..end];
    let wanted = summarize(&expected);
    let message = match token {
        None => format!("the file ends where {wanted} should follow"),
        Some(Token::Invalid) if found.starts_with('"') => "this string is never closed".to_owned(),
        Some(Token::Invalid) if found.starts_with("[{") => {
            return SyntaxError::new(
                Span::new(file, start, start + 2),
                "this `[{` has no `}]` with balanced braces",
            );
        }
        Some(Token::Invalid) => format!("`{}` means nothing in a rule file", found.escape_debug()),
        Some(Token::Fence(_)) => format!("expected {wanted}, found a `[{{ }}]` block"),
        Some(Token::Word("and")) => "`and` is written `&&`".to_owned(),
        Some(Token::Word("or")) => "`or` is written `||`".to_owned(),
        Some(_) => format!("expected {wanted}, found `{found}`"),
    };
    SyntaxError::new(Span::new(file, start, end), message)
}

/// The white space after the token before an error, if a line or a block ends between the two.
pub(crate) fn place_for_semicolon(text: &str, error: &SyntaxError) -> Option<usize> {
    let (before, rest) = text.split_at(error.span.range().start);
    let (previous, std::ops::Range { end, .. }) = Token::lexer(before).spanned().last()?;
    if matches!(previous, Ok(Token::BraceOpen | Token::BraceClose | Token::Semicolon))
        && rest.trim().is_empty()
    {
        return None;
    }
    let is_at_end = before[end..].contains('\n') || rest.starts_with('}') || rest.trim().is_empty();
    (is_at_end && text[end..].starts_with([' ', '\t', '\r', '\n'])).then_some(end)
}

/// Names a class of tokens in place of its members.
fn summarize(expected: &[String]) -> String {
    let names: Vec<&str> = expected.iter().map(|name| name.trim_matches('"')).collect();
    let has = |name| names.contains(&name);
    if has("Pattern") {
        return "an item such as `Pattern`, `fn` or `Pass`".to_owned();
    } else if has("let") && has("return") {
        return "a statement".to_owned();
    } else if has("op<") {
        return "an expression".to_owned();
    } else if has("List<") {
        return "a type".to_owned();
    }
    let closers = [";", ",", ")", "]", "}", "{", "=>", "with", "then", "else", "close>"];
    let mut words: Vec<String> = (names.iter())
        .filter(|name| **name != "clause")
        .filter(|name| names.len() <= 6 || closers.contains(name))
        .map(|&name| match name {
            "word" => "a name".to_owned(),
            "string" => "a string".to_owned(),
            "int" => "an integer".to_owned(),
            "fence" => "`[{`".to_owned(),
            "attrs{" => "`{`".to_owned(),
            "close>" => "`>`".to_owned(),
            _ => format!("`{name}`"),
        })
        .collect();
    match words.pop() {
        None => "something else".to_owned(),
        Some(only) if words.is_empty() => only,
        Some(last) => format!("{} or {last}", words.join(", ")),
    }
}
