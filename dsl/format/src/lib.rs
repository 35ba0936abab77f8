//! Lays out rule files.
//!
//! It works on tokens, not on the syntax tree: the output has the input's tokens and comments in the
//! same order, and only white space and the commas before closing brackets differ.

mod layout;
mod page;
mod pieces;
mod plan;

use rewarp_syntax::SyntaxError;
use rewarp_syntax::ast::Span;

use pieces::Pieces;

/// The text as `rewarp fmt` writes it, with the line ending that its first line has.
pub fn format(text: &str) -> Result<String, Vec<SyntaxError>> {
    let errors = rewarp_syntax::parse(0, text).1;
    if !errors.is_empty() {
        return Err(errors);
    }
    let unix = text.replace("\r\n", "\n");
    let pieces = Pieces::new(&unix).map_err(|error| vec![error])?;
    let formatted = layout::file(&pieces);
    // A few numbers, as in `1 . 5`, would fuse without their spaces.
    let has_same_tokens = Pieces::new(&formatted).is_ok_and(|new| new.tokens().eq(pieces.tokens()));
    if !has_same_tokens || !rewarp_syntax::parse(0, &formatted).1.is_empty() {
        let message = "this file would read differently once formatted".to_owned();
        return Err(vec![SyntaxError { span: Span::default(), message }]);
    }
    let is_windows = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    Ok(if is_windows { formatted.replace('\n', "\r\n") } else { formatted })
}
