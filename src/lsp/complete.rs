//! Completion. The word at the cursor is replaced by one that nothing defines, the statement is
//! finished, and the checker then tells which names it would have accepted there.

use std::collections::BTreeSet;

use lsp_types::{CompletionItem, CompletionItemKind as ItemKind, Documentation, TextEdit};
use rewarp_dsl::program::Referent;
use rewarp_dsl::{BuiltinKind, CURSOR, Program};
use rewarp_ir::Source;
use rewarp_syntax::token::Token;
use rewarp_syntax::tokenize;

use super::describe::{builtin_text, origin};
use super::workspace::{Document, Workspace};
use crate::library::includes;
use crate::library::outline::{Entry, Kind, outline};

const ITEM_WORDS: &[&str] = &[
    "Analysis",
    "Attr",
    "Constraint",
    "Enum",
    "Hint",
    "Op",
    "Option",
    "Pass",
    "Pattern",
    "Property",
    "Rewrite",
    "Test",
    "Type",
    "fn",
    "let",
    "type",
];
const STATEMENT_WORDS: &[&str] = &[
    "at", "erase", "fn", "for", "if", "let", "not", "replace", "return", "rewrite", "var", "where",
    "while", "explore", "visit", "fire", "minimize", "pay", "require",
];
/// What an unfinished statement may lack.
const ENDINGS: &[&str] =
    &["", ";", ",", " {}", " {", " => 0,", " with _;", " then 0 else 0;", " else 0;", ";}"];

pub(super) fn completions(
    workspace: &Workspace,
    document: &Document,
    offset: usize,
) -> Option<Vec<CompletionItem>> {
    let text = document.source.text();
    let is_word = |next: char| next.is_alphanumeric() || next == '_';
    let before = text[..offset].trim_end_matches(is_word);
    let item = |label: &str, start: usize, kind: ItemKind, (detail, doc): (String, String)| {
        let edit = TextEdit::new(document.lines.range(start..offset), label.to_owned());
        CompletionItem {
            kind: Some(kind),
            documentation: Some(Documentation::String(doc)),
            text_edit: Some(edit.into()),
            ..CompletionItem::new_simple(label.to_owned(), detail)
        }
    };
    let line = text[..offset].rsplit('\n').next()?.trim_start();
    if let Some(typed) = line.strip_prefix("#include \"").filter(|typed| !typed.contains('"')) {
        let paths = includes::includable().into_iter();
        let start = offset - typed.len();
        return Some(
            paths.map(|path| item(&path, start, ItemKind::FILE, Default::default())).collect(),
        );
    }

    let marked = format!("{before}{CURSOR}");
    let tokens: Vec<Token<'_>> =
        tokenize(0, &marked).ok()?.into_iter().map(|token| token.1).collect();
    // In a comment, a string or embedded IR, the word is no token.
    let (&Token::Word(CURSOR), earlier) = tokens.split_last()? else { return None };

    let open = open_brackets(earlier);
    let finished = finish(&marked, &open, text[offset..].trim_start_matches(is_word));
    let (program, _) = workspace.compile(Source::new(document.source.name(), finished));

    let known = NameInfo::new(&program, before.len(), earlier.last() == Some(&Token::Dot));
    let dotted_start = before.trim_end_matches(|next| is_word(next) || next == '.').len();
    let names = program.choices.iter().filter(|name| *name != "_").collect::<BTreeSet<_>>();
    let names = names.into_iter().map(|name| {
        let (kind, texts) = known.describe(name);
        item(name, if name.contains('.') { dotted_start } else { before.len() }, kind, texts)
    });
    let keywords = match (open.last(), earlier.last()) {
        (None, None | Some(Token::Semicolon | Token::BraceClose | Token::String(_))) => ITEM_WORDS,
        (Some(Token::BraceOpen), Some(Token::Semicolon | Token::BraceOpen | Token::BraceClose))
            if program.choices.iter().any(|name| name == "len") =>
        {
            STATEMENT_WORDS
        }
        _ => &[],
    };
    let keywords =
        keywords.iter().map(|word| item(word, before.len(), ItemKind::KEYWORD, Default::default()));
    Some(names.chain(keywords).collect())
}

/// Those that the tokens leave open, outermost first.
fn open_brackets<'t>(tokens: &[Token<'t>]) -> Vec<Token<'t>> {
    let mut open = Vec::new();
    for &token in tokens {
        match token {
            Token::ParenClose | Token::BracketClose | Token::BraceClose | Token::AngleClose => {
                _ = open.pop()
            }
            _ if token == Token::BraceOpen || closer(token).is_some() => open.push(token),
            _ => {}
        }
    }
    open
}

/// What closes a bracket inside a statement.
fn closer(token: Token<'_>) -> Option<char> {
    match token {
        Token::ParenOpen => Some(')'),
        Token::BracketOpen => Some(']'),
        Token::AttrsOpen => Some('}'),
        Token::AngleOpen(_) => Some('>'),
        _ => None,
    }
}

/// Of the ways to go on after the cursor, the first with the fewest syntax errors.
fn finish(marked: &str, open: &[Token<'_>], rest: &str) -> String {
    let (rest_of_line, later) = rest.split_at(rest.find('\n').unwrap_or(rest.len()));
    let closers: String = open.iter().rev().map_while(|&token| closer(token)).collect();
    let first_closer = closers.get(..1).unwrap_or_default().to_owned() + rest_of_line;
    let mut best = (usize::MAX, String::new());
    for (middle, kept) in
        [(rest_of_line, ""), ("", rest_of_line), (&closers, ""), (&first_closer, "")]
    {
        for ending in ENDINGS {
            let text = [marked, middle, ending, kept, later].concat();
            let errors = rewarp_syntax::parse(0, &text).1;
            // An error at the cursor's statement would drop it, and weighs more than any other.
            let near = marked.len() - CURSOR.len()..text.len() - later.trim_start().len() + 1;
            let is_near = errors.iter().any(|error| near.contains(&error.span.range().start));
            let score = errors.len() + 1000 * usize::from(is_near);
            if score < best.0 {
                best = (score, text);
            }
            if score == 0 {
                return best.1;
            }
        }
    }
    best.1
}

/// Where the type and the documentation of a name are looked up.
struct NameInfo<'a> {
    program: &'a Program,
    items: Vec<Entry>,
    cursor: usize,
    after_dot: bool,
}

impl<'a> NameInfo<'a> {
    fn new(program: &'a Program, cursor: usize, after_dot: bool) -> Self {
        let items = program.sources.iter().flat_map(|source| outline(source.text())).collect();
        NameInfo { program, items, cursor, after_dot }
    }

    fn describe(&self, name: &str) -> (ItemKind, (String, String)) {
        let builtin = |is_field: bool| {
            let mut all = rewarp_rewrite::declarations().iter();
            all.find(|own| own.name() == name && (own.kind == BuiltinKind::Field) == is_field)
                .map(builtin_text)
        };
        if name.contains('.') {
            let doc = origin(&self.program.registry, name).map(|origin| origin.doc.clone());
            (ItemKind::CLASS, (String::new(), doc.unwrap_or_default()))
        } else if self.after_dot {
            (ItemKind::FIELD, builtin(true).unwrap_or_default())
        } else if let Some(ty) = self.type_of_local(name) {
            (ItemKind::VARIABLE, (ty, String::new()))
        } else if let Some(entry) = self.items.iter().find(|entry| entry.name == name) {
            let kind = match entry.kind {
                Kind::Function => ItemKind::FUNCTION,
                Kind::Constant | Kind::Option => ItemKind::CONSTANT,
                _ => ItemKind::CLASS,
            };
            (kind, (entry.head.clone(), entry.doc.clone()))
        } else {
            builtin(false)
                .map_or((ItemKind::FIELD, Default::default()), |texts| (ItemKind::FUNCTION, texts))
        }
    }

    /// That of the last variable of this name in the cursor's item.
    fn type_of_local(&self, name: &str) -> Option<String> {
        let item = &self.items.iter().find(|entry| entry.extent.contains(&self.cursor));
        let scope = item.map_or(0, |entry| entry.extent.start)..self.cursor;
        let declared = self.program.references.iter().filter(|reference| {
            matches!(reference.target, Referent::Defined(span) if span == reference.span)
                && scope.contains(&reference.span.range().start)
                && self.program.text(reference.span) == name
        });
        declared.max_by_key(|reference| reference.span).map(|reference| reference.ty.to_string())
    }
}
