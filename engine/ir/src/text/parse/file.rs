//! The top level of a file: aliases, resource sections, locations and the root op.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Parsed, Parser, Token};
use crate::text::{Alias, AliasValue};
use crate::{
    Attr, Diagnostic, Loc, MAX_ALIAS_BYTES, MAX_SOURCE_BYTES, Module, Registry, Source, Type,
};

/// A low estimate, which leaves room for the ops that rules add.
const BYTES_PER_OP: usize = 32;

#[derive(Default)]
pub(super) struct Aliases<'s> {
    defined: FxHashMap<&'s str, Definition>,
    /// Aliases named in locations, which may be defined later.
    in_locations: Vec<Range<usize>>,
    /// Is a definition being parsed? Then `deepest` and `expanded` measure it.
    pub defining: bool,
    pub deepest: usize,
    expanded: usize,
    after_first_op: bool,
}

#[derive(Clone, Copy)]
struct Definition {
    index: usize,
    depth: usize,
    bytes: usize,
}

impl Module {
    /// Parses MLIR text, in generic or custom form. It does not [`verify`](Module::verify) it.
    pub fn parse(source: &Source, registry: &Registry) -> Result<Module, Diagnostic> {
        Module::parse_range(source, 0..source.text().len(), registry)
    }

    /// Parses one of a file's [`chunks`](crate::chunks), or MLIR that is embedded in other text.
    pub fn parse_range(
        source: &Source,
        range: Range<usize>,
        registry: &Registry,
    ) -> Result<Module, Diagnostic> {
        Module::parse_text(source, range, registry, false).map(|(module, _)| module)
    }

    /// Parses one part of a compiler's dump, and gives the offset of the text that follows it. The
    /// module ends at a blank line, or before what is no op.
    pub fn parse_prefix(
        source: &Source,
        range: Range<usize>,
        registry: &Registry,
    ) -> Result<(Module, usize), Diagnostic> {
        Module::parse_text(source, range, registry, true)
    }

    /// Was it read from text that holds no op?
    pub fn is_blank(&self) -> bool {
        self.spelling.bare && self.first_op(self.body()).is_none()
    }

    fn parse_text(
        source: &Source,
        range: Range<usize>,
        registry: &Registry,
        is_prefix: bool,
    ) -> Result<(Module, usize), Diagnostic> {
        if range.end > MAX_SOURCE_BYTES {
            return Err(Diagnostic::error(format!(
                "{} is too large: IR may have {} GiB at most",
                source.name(),
                MAX_SOURCE_BYTES >> 30
            )));
        }
        let mut parser = Parser::new(source, range.clone(), registry);
        parser.module.reserve(range.len() / BYTES_PER_OP);
        parser.file(is_prefix).map_err(|error| *error)?;
        parser.module.source = Some(source.clone());
        parser.module.ops_in_source = parser.module.op_capacity();
        let end = match parser.token() {
            Token::End => range.end,
            _ => parser.text[..parser.offset()].trim_end_matches([' ', '\t']).len(),
        };
        Ok((parser.module, end))
    }
}

impl Parser<'_> {
    fn file(&mut self, is_prefix: bool) -> Parsed<()> {
        if self.text[self.cursor.previous_end..].starts_with("ML\u{fffd}R") {
            return Err(self.error(self.span(), "this is MLIR bytecode, and only text can be read"));
        }
        self.module.add_root();
        let (wrapper, body) = (self.module.root(), self.module.body());
        self.open_scope(self.module.regions(wrapper)[0], true)?;
        loop {
            match self.token() {
                Token::End => break,
                Token::Resources => self.resources()?,
                _ if is_prefix && self.is_past_module() => break,
                _ if self.at_alias_definition() => self.alias_definition()?,
                _ => {
                    self.op(body)?;
                    self.aliases.after_first_op = true;
                }
            }
        }
        self.close_scope()?;
        for span in std::mem::take(&mut self.aliases.in_locations) {
            let index = self.definition(span)?.index;
            self.module.spelling.aliases[index].pinned = true;
        }
        let module = &mut self.module;
        let only = module
            .first_op(body)
            .filter(|&op| module.next_op(op).is_none() && module.name(op) == module.name(wrapper));
        match only
            .filter(|&op| module.regions(op).len() == 1 && module.nested_blocks(op).count() == 1)
        {
            Some(root) => module.replace_root(root),
            None => module.spelling.bare = true,
        }
        Ok(())
    }

    fn is_past_module(&mut self) -> bool {
        let Aliases { after_first_op, in_locations, defined, .. } = &self.aliases;
        if !after_first_op {
            return false;
        }
        let gap = &self.text[self.cursor.previous_end..self.offset()];
        let is_apart = gap.matches('\n').nth(1).is_some();
        if self.at_alias_definition() {
            let is_defined = |span: &Range<usize>| defined.contains_key(&self.text[span.clone()]);
            return is_apart && in_locations.iter().rev().all(is_defined);
        }
        let start = self.cursor;
        let is_op = self.token() == Token::Value || self.op_name().is_ok();
        self.cursor = start;
        is_apart || !is_op
    }

    fn resources(&mut self) -> Parsed<()> {
        let mut end = self.cursor;
        while !self.text[end.start..].starts_with("#-}") {
            if end.token == Token::End {
                return Err(self.error(self.span(), "this `{-#` is never closed by `#-}`"));
            }
            end = self.lex(end.end);
        }
        self.module
            .spelling
            .resources
            .push(self.text[self.offset()..end.start + 3].replace("\r\n", "\n"));
        self.seek(end.start + 3);
        Ok(())
    }

    pub(super) fn alias_definitions(&mut self) -> Parsed<()> {
        while self.at_alias_definition() {
            self.alias_definition()?;
        }
        Ok(())
    }

    fn at_alias_definition(&self) -> bool {
        matches!(self.token(), Token::Hash | Token::Bang) && self.peek() == Token::Equal
    }

    fn alias_definition(&mut self) -> Parsed<()> {
        let (span, is_type) = (self.span(), self.token() == Token::Bang);
        let name = self.take();
        if name.contains('.') {
            return Err(self.error(span, "the name of an alias cannot hold a dot"));
        }
        if self.aliases.defined.contains_key(name) {
            let error = self.error(span, format!("the alias `{name}` is defined twice"));
            return Err(error
                .note("a file of several modules, parted by `// -----`, needs --split-input-file")
                .into());
        }
        self.take();
        (self.aliases.defining, self.aliases.deepest, self.aliases.expanded) = (true, 0, 0);
        let value = match is_type {
            true => AliasValue::Type(self.ty()?),
            false if self.at("loc") => {
                let loc = self.location()?;
                AliasValue::Location(self.module.loc_text(loc).unwrap_or_default().to_owned())
            }
            false => AliasValue::Attr(self.attr()?),
        };
        self.aliases.defining = false;
        let aliases = &mut self.module.spelling.aliases;
        let bytes = self.aliases.expanded + (self.cursor.previous_end - span.end);
        self.aliases
            .defined
            .insert(name, Definition { index: aliases.len(), depth: self.aliases.deepest, bytes });
        aliases.push(Alias {
            name: name.to_owned(),
            value,
            trailing: self.aliases.after_first_op,
            pinned: true,
        });
        Ok(())
    }

    /// Is the current `#name` or `!name` an alias, rather than a dialect's attribute or type?
    pub(super) fn at_alias(&self) -> bool {
        self.is_alias(self.span())
    }

    fn is_alias(&self, span: Range<usize>) -> bool {
        !self.text[span.end..].starts_with('<') && !self.text[span].contains('.')
    }

    fn definition(&self, span: Range<usize>) -> Parsed<Definition> {
        let name = &self.text[span.clone()];
        let undefined = || {
            self.error(span, format!("the alias `{name}` is not defined"))
                .suggest(name, self.aliases.defined.keys())
                .into()
        };
        self.aliases.defined.get(name).copied().ok_or_else(undefined)
    }

    fn use_alias(&mut self, span: Range<usize>) -> Parsed<AliasValue> {
        let Definition { index, depth, bytes } = self.definition(span.clone())?;
        if self.aliases.defining {
            self.reach_depth(self.depth + depth, span.clone())?;
            self.aliases.expanded += bytes;
        }
        if self.aliases.expanded > MAX_ALIAS_BYTES {
            return Err(self.error(
                span,
                format!("an alias may stand for {} MiB of text at most", MAX_ALIAS_BYTES >> 20),
            ));
        }
        let alias = &mut self.module.spelling.aliases[index];
        alias.pinned = matches!(alias.value, AliasValue::Location(_));
        Ok(alias.value.clone())
    }

    pub(super) fn attr_alias(&mut self) -> Parsed<Attr> {
        let attr = match self.use_alias(self.span())? {
            AliasValue::Attr(attr) => attr,
            AliasValue::Type(ty) => Attr::of_type(ty),
            AliasValue::Location(text) => {
                Attr::new(crate::AttrKind::Opaque { text: format!("loc({text})"), ty: None })
            }
        };
        self.take();
        Ok(attr)
    }

    pub(super) fn type_alias(&mut self) -> Parsed<Type> {
        let AliasValue::Type(ty) = self.use_alias(self.span())? else {
            return Err(self.expected("a type"));
        };
        self.take();
        Ok(ty)
    }

    /// The text of `span` with white space and comments cut to single spaces, and aliases of types
    /// and attributes expanded, so that it means the same in any file.
    pub(super) fn expand(&mut self, span: Range<usize>) -> Parsed<String> {
        let mut text = String::new();
        let mut cursor = self.lex(span.start);
        while cursor.start < span.end {
            if cursor.start > cursor.previous_end && !text.is_empty() {
                text.push(' ');
            }
            let token = cursor.start..cursor.end;
            // On one line, a stray quote would pair up with a later one.
            if cursor.token == Token::Invalid && self.text[token.clone()].contains('"') {
                return Err(self.error(token, "this string is never closed"));
            }
            let is_alias =
                matches!(cursor.token, Token::Hash | Token::Bang) && self.is_alias(token.clone());
            let is_location = || {
                self.definition(token.clone()).map(|known| {
                    matches!(
                        self.module.spelling.aliases[known.index].value,
                        AliasValue::Location(_)
                    )
                })
            };
            if is_alias && is_location().unwrap_or(self.text[span.clone()].starts_with("loc(")) {
                self.aliases.in_locations.push(token.clone());
                text += &self.text[token];
            } else if is_alias {
                match self.use_alias(token)? {
                    AliasValue::Attr(attr) => text += &attr.to_string(),
                    AliasValue::Type(ty) => text += &ty.to_string(),
                    AliasValue::Location(_) => {}
                }
            } else {
                text += &self.text[token];
            }
            if text.len() > MAX_ALIAS_BYTES + span.len() {
                return Err(self.error(
                    span,
                    format!(
                        "aliases may add {} MiB to an attribute at most",
                        MAX_ALIAS_BYTES >> 20
                    ),
                ));
            }
            cursor = self.lex(cursor.end);
        }
        Ok(text)
    }

    /// `loc(...)` if it is next.
    #[inline]
    pub fn location(&mut self) -> Parsed<Loc> {
        if self.eat("loc") { self.location_body() } else { Ok(Loc::default()) }
    }

    #[inline(never)]
    fn location_body(&mut self) -> Parsed<Loc> {
        let open = self.span();
        if !self.at("(") {
            return Err(self.expected("`(`"));
        }
        self.skip_group()?;
        let inner = open.end..self.cursor.previous_end - 1;
        if self.text[inner.clone()].trim().is_empty() || !self.text[inner.end..].starts_with(')') {
            return Err(self.error(self.span_from(open.start), "this is not a location"));
        }
        let text = &self.text[inner.clone()];
        if let Some(known) = self.module.strings.get(text).filter(|_| text.contains(['#', '"'])) {
            return Ok(Loc(Some(known)));
        }
        let (mut cursor, mut plain) = (self.lex(inner.start), String::new());
        while cursor.start < inner.end {
            if cursor.token == Token::Hash && self.is_alias(cursor.start..cursor.end) {
                self.aliases.in_locations.push(cursor.start..cursor.end);
            }
            plain += if cursor.start > cursor.previous_end && !plain.is_empty() { " " } else { "" };
            plain += &self.text[cursor.start..cursor.end];
            cursor = self.lex(cursor.end);
        }
        Ok(Loc(Some(self.module.strings.get_or_intern(&plain))))
    }
}
