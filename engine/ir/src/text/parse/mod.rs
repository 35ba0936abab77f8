//! The parser: recursive descent, straight into the module's arenas. This file is its cursor.

mod affine;
mod attrs;
mod dense;
mod file;
mod generic;
mod lexer;
mod ops;
mod params;
mod regions;
mod scope;
mod types;

use std::ops::Range;

use logos::Logos;
use rustc_hash::FxHashMap;

pub(crate) use lexer::Token;
pub(crate) use ops::{Draft, Operand};
pub(crate) use regions::Argument;

use super::MAX_ATTR_DEPTH;
use crate::spec::OpInfo;
use crate::{Attr, Diagnostic, Module, Registry, Source, Type};

/// Boxed, so that the result of a step that succeeds fits in registers.
pub(crate) type Parsed<T> = Result<T, Box<Diagnostic>>;

/// A token and where it is. Assigning an earlier one to the parser goes back to it.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    token: Token,
    start: usize,
    end: usize,
    /// Where the token before it ended.
    previous_end: usize,
}

pub(crate) struct Parser<'s> {
    source: &'s Source,
    /// The source, up to the end of what is to be parsed.
    text: &'s str,
    pub cursor: Cursor,
    pub module: Module,
    scope: scope::Scope,
    aliases: file::Aliases<'s>,
    /// Nesting of types and attributes.
    depth: usize,
    // Real IR repeats a few spellings many times, so each is parsed once.
    known_types: FxHashMap<&'s str, Type>,
    known_dictionaries: FxHashMap<&'s str, Attr>,
    known_tails: FxHashMap<&'s [u8], generic::Tail>,
    known_ops: FxHashMap<&'s str, &'static OpInfo>,
    known_properties: FxHashMap<(crate::Symbol, Attr), ops::Properties>,
}

impl<'s> Parser<'s> {
    fn new(source: &'s Source, range: Range<usize>, registry: &Registry) -> Parser<'s> {
        let mut parser = Parser {
            source,
            text: &source.text()[..range.end],
            cursor: Cursor { token: Token::End, start: 0, end: 0, previous_end: 0 },
            module: Module::without_root(registry),
            scope: scope::Scope::default(),
            aliases: file::Aliases::default(),
            depth: 0,
            known_types: FxHashMap::default(),
            known_dictionaries: FxHashMap::default(),
            known_tails: FxHashMap::default(),
            known_ops: FxHashMap::default(),
            known_properties: FxHashMap::default(),
        };
        parser.seek(range.start);
        parser
    }

    /// Most tokens are one mark or a plain name, which is not worth starting the lexer for.
    #[inline]
    fn lex(&self, from: usize) -> Cursor {
        let (bytes, mut start) = (self.text.as_bytes(), from);
        while let Some(b' ' | b'\n') = bytes.get(start) {
            start += 1;
        }
        let (token, length) = match bytes.get(start) {
            Some(b'(') => (Token::LParen, 1),
            Some(b')') => (Token::RParen, 1),
            Some(b',') => (Token::Comma, 1),
            Some(b':') => (Token::Colon, 1),
            Some(b'=') => (Token::Equal, 1),
            Some(b'<') => (Token::Less, 1),
            Some(b'%') if let Some(length) = lexer::plain_value(&bytes[start..]) => {
                (Token::Value, length)
            }
            _ => return Cursor { previous_end: from, ..self.lex_any(start) },
        };
        Cursor { token, start, end: start + length, previous_end: from }
    }

    #[inline(never)]
    fn lex_any(&self, from: usize) -> Cursor {
        let mut lexer = Token::lexer(&self.text[from..]);
        let token = lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Invalid));
        let Range { start, end } = lexer.span();
        Cursor { token, start: from + start, end: from + end, previous_end: from }
    }

    /// Continues at a byte offset.
    #[inline(never)]
    pub fn seek(&mut self, offset: usize) {
        self.cursor = self.lex(offset);
    }

    #[inline]
    pub fn token(&self) -> Token {
        self.cursor.token
    }

    /// The token after the current one.
    pub fn peek(&self) -> Token {
        self.lex(self.cursor.end).token
    }

    /// Is the token after the current one this word or punctuation?
    pub fn is_next(&self, spelling: &str) -> bool {
        let next = self.lex(self.cursor.end);
        self.text[next.start..next.end] == *spelling
    }

    /// The text of the current token.
    #[inline]
    pub fn spelling(&self) -> &'s str {
        &self.text[self.span()]
    }

    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.cursor.start..self.cursor.end
    }

    /// Where the current token starts.
    #[inline]
    pub fn offset(&self) -> usize {
        self.cursor.start
    }

    /// From `start` to the end of the last token taken.
    #[inline]
    pub fn span_from(&self, start: usize) -> Range<usize> {
        start..self.cursor.previous_end.max(start)
    }

    /// Takes the current token, and returns its text.
    #[inline]
    pub fn take(&mut self) -> &'s str {
        let spelling = self.spelling();
        self.seek(self.cursor.end);
        spelling
    }

    /// Is the current token this word or punctuation?
    #[inline(always)]
    pub fn at(&self, spelling: &str) -> bool {
        match (&self.text.as_bytes()[self.span()], spelling.as_bytes()) {
            ([found], [wanted]) => found == wanted,
            (found, wanted) => found == wanted,
        }
    }

    /// Takes this word or punctuation if it is next.
    #[inline(always)]
    pub fn eat(&mut self, spelling: &str) -> bool {
        let found = self.at(spelling);
        if found {
            self.seek(self.cursor.end);
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, spelling: &str) -> Parsed<()> {
        if self.eat(spelling) { Ok(()) } else { Err(self.expected_spelling(spelling)) }
    }

    /// Takes a token of this kind, described as `what`, and returns its text.
    #[inline]
    pub fn expect_token(&mut self, token: Token, what: &str) -> Parsed<&'s str> {
        if self.token() == token { Ok(self.take()) } else { Err(self.expected(what)) }
    }

    /// Items parted by commas, up to and including `close`.
    #[inline(always)]
    pub fn list_until(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if self.eat(close) {
                return Ok(());
            }
            if !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
    }

    /// `open`, items parted by commas, and `close`.
    pub fn delimited<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        self.list_until(close, |parser| item(parser).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// Runs `parse` one level deeper in a type or attribute.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach_depth(self.depth + 1, self.span())?;
        self.depth += 1;
        let result = super::with_stack(|| parse(self));
        self.depth -= 1;
        result
    }

    fn reach_depth(&mut self, depth: usize, span: Range<usize>) -> Parsed<()> {
        self.aliases.deepest = self.aliases.deepest.max(depth);
        if depth > MAX_ATTR_DEPTH {
            return Err(self.error(
                span,
                format!("types and attributes may nest {MAX_ATTR_DEPTH} deep at most"),
            ));
        }
        Ok(())
    }

    /// The offset after the bracket that closes the one at `open`, by a scan that knows only
    /// brackets, strings and comments.
    fn group_end(&self, open: usize) -> Option<usize> {
        let (bytes, mut at, mut depth) = (self.text.as_bytes(), open, 0usize);
        loop {
            match (*bytes.get(at)?, bytes.get(at + 1)) {
                (b'-', Some(b'>')) | (b'>' | b'<', Some(b'=')) => at += 1,
                (b'<' | b'(' | b'[' | b'{', _) => depth += 1,
                (b'>' | b')' | b']' | b'}', _) if depth <= 1 => return Some(at + 1),
                (b'>' | b')' | b']' | b'}', _) => depth -= 1,
                (b'"', _) => at = self.lex(at).end - 1,
                (b'/', Some(b'/')) => at += bytes[at..].iter().position(|&byte| byte == b'\n')?,
                _ => {}
            }
            at += 1;
        }
    }

    #[cold]
    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(message).label(self.source, span, ""))
    }

    #[cold]
    fn expected_spelling(&self, spelling: &str) -> Box<Diagnostic> {
        self.expected(&format!("`{spelling}`"))
    }

    /// The error for finding the current token in place of `what`.
    #[cold]
    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        let spelling = self.spelling();
        let (found, span) = match self.token() {
            Token::End => (
                "the end of the input".to_owned(),
                self.cursor.previous_end.saturating_sub(1)..self.cursor.previous_end,
            ),
            Token::Invalid if spelling.starts_with('"') => {
                ("a string that does not end".to_owned(), self.span())
            }
            Token::Invalid => (
                format!("`{}`", spelling.chars().take(40).collect::<String>().escape_debug()),
                self.span(),
            ),
            _ => (format!("`{}`", &spelling[..spelling.floor_char_boundary(40)]), self.span()),
        };
        self.error(span, format!("expected {what}, found {found}"))
    }

    /// Parses all of `text` with `parse`.
    fn parse_whole<T>(
        text: &str,
        registry: &Registry,
        parse: impl FnOnce(&mut Parser<'_>) -> Parsed<T>,
    ) -> Result<T, Diagnostic> {
        let source = Source::new("<text>", text);
        let mut parser = Parser::new(&source, 0..source.text().len(), registry);
        let whole = parser.alias_definitions().and_then(|()| parse(&mut parser));
        whole
            .and_then(|value| parser.expect_token(Token::End, "nothing more").map(|_| value))
            .map_err(|error| *error)
    }
}

impl Type {
    /// Parses a type, which definitions of aliases may precede.
    pub fn parse(text: &str, registry: &Registry) -> Result<Type, Diagnostic> {
        Parser::parse_whole(text, registry, |parser| parser.ty())
    }
}

impl Attr {
    /// Parses an attribute, which definitions of aliases may precede.
    pub fn parse(text: &str, registry: &Registry) -> Result<Attr, Diagnostic> {
        Parser::parse_whole(text, registry, |parser| parser.attr())
    }
}
