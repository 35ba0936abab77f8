//! The named items of a rule file, as manuals and editors show them.

use std::ops::Range;

use rewarp_syntax::ast::{Function, Item, ItemKind, Name, Pattern};
use rewarp_syntax::token::Token;
use rewarp_syntax::{doc_comment, tokenize};

/// A constant's value is part of its head up to this many bytes in all.
const LONGEST_CONSTANT: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Option,
    Pass,
    Pattern,
    Function,
    Constant,
    Type,
    Declaration,
    Test,
}

pub(crate) struct Entry {
    pub kind: Kind,
    pub name: String,
    pub name_range: Range<usize>,
    pub extent: Range<usize>,
    /// The item without its body, on one line.
    pub head: String,
    pub doc: String,
}

/// In source order. Items with syntax errors are left out.
pub(crate) fn outline(text: &str) -> Vec<Entry> {
    let entry = |item: &Item| {
        let (kind, name) = named(item)?;
        Some(Entry {
            kind,
            name: name.text.clone(),
            name_range: name.span.range(),
            extent: item.span.range(),
            head: head(&text[item.span.range()]),
            doc: doc_comment(text, item.span.range().start),
        })
    };
    rewarp_syntax::parse(0, text).0.items.iter().filter_map(entry).collect()
}

fn named(item: &Item) -> Option<(Kind, &Name)> {
    Some(match &item.kind {
        ItemKind::Option { name, .. } => (Kind::Option, name),
        ItemKind::Pass { name, .. } => (Kind::Pass, name),
        ItemKind::Pattern(Pattern { name, .. }) => (Kind::Pattern, name.as_ref()?),
        ItemKind::Function(Function { name, .. }) => (Kind::Function, name.as_ref()?),
        ItemKind::Constant { name, .. } => (Kind::Constant, name),
        ItemKind::Alias { name, .. } => (Kind::Type, name),
        ItemKind::Declaration(declaration) => (Kind::Declaration, declaration.names.first()?),
        ItemKind::Test { name, .. } => (Kind::Test, name),
        _ => return None,
    })
}

/// The text of an item up to its body, without comments and line breaks.
fn head(item: &str) -> String {
    use Token::{BraceOpen, BracketClose, BracketOpen, ParenClose, ParenOpen};
    let tokens = tokenize(0, item).unwrap_or_default();
    let is_long = item.starts_with("let") && item.len() > LONGEST_CONSTANT;
    let (mut head, mut depth, mut previous) = (String::new(), 0, None);
    for (start, token, end) in tokens {
        match token {
            BraceOpen | Token::FatArrow | Token::Semicolon if depth == 0 => break,
            Token::Assign if is_long => break,
            ParenOpen | BracketOpen => depth += 1,
            ParenClose | BracketClose => {
                depth -= 1;
                head.truncate(head.trim_end_matches(',').len());
            }
            _ => {}
        }
        let is_apart = |(before, before_end)| {
            before_end < start
                && !matches!(before, ParenOpen | BracketOpen)
                && !matches!(token, ParenClose | BracketClose)
        };
        head.extend(previous.is_some_and(is_apart).then_some(' '));
        head += &item[start..end];
        previous = Some((token, end));
    }
    head
}
