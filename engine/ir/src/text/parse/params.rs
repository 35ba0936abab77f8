//! The parameters of dialect attributes and types, which need no declaration.
//!
//! Each dialect has its own grammar. What looks like `name = value`, a list, a dictionary, a word or a
//! builtin attribute gets that structure, and any other parameter is kept as text.

use std::ops::Range;

use super::{Parsed, Parser, Token};
use crate::{Attr, AttrKind, AttrSpec, Param, ParamStyle, Symbol};

impl Parser<'_> {
    /// Does the `<...>` of a name that began at `start` follow? With no name, it is at `start` itself.
    pub(super) fn at_body(&self, start: usize) -> bool {
        self.at("<") && (self.offset() == self.cursor.previous_end || self.offset() == start)
    }

    /// What follows the name of a dialect attribute that began at `start`.
    pub fn dialect_attr(&mut self, name: Symbol, start: usize) -> Parsed<Attr> {
        let params = if self.at_body(start) {
            self.expect("<").and_then(|()| self.params(false))?
        } else {
            Vec::new()
        };
        let spec = self.module.registry().attr(&name);
        Ok(Attr::dialect(name, self.canonical(name, spec, params, start)?))
    }

    /// Parameters up to and including `>`.
    pub(super) fn params(&mut self, mut spaced: bool) -> Parsed<Vec<Param>> {
        let mut params = Vec::new();
        if self.eat(">") {
            // `#a.b<>` and `#a.b` may differ to their dialect.
            return Ok(vec![Param::positional(Attr::new(AttrKind::Opaque {
                text: String::new(),
                ty: None,
            }))]);
        }
        loop {
            let name = (self.token() == Token::Word && self.peek() == Token::Equal)
                .then(|| Symbol::new(self.take()));
            if name.is_some() {
                self.take();
            }
            params.push(Param { name, value: self.param(true)?, spaced });
            if self.eat(">") {
                return Ok(params);
            }
            spaced = !self.eat(",");
        }
    }

    /// One value. With `top`, a space may part it from the next.
    fn param(&mut self, top: bool) -> Parsed<Attr> {
        use Token::*;
        let before = self.cursor;
        let structured = self.nested(Self::structured_param);
        let ends = match self.token() {
            Comma | Greater | RBracket | RBrace => true,
            Word | String | Integer | Float | Hash | Bang | At | LBrace | LBracket => {
                top && self.offset() > self.cursor.previous_end
            }
            _ => false,
        };
        match structured {
            Ok(value) if ends => return Ok(value),
            // Only what follows a failed guess is read again: a named attribute or type has one meaning.
            Err(error)
                if matches!(before.token, Hash | Bang)
                    || self.aliases.deepest > crate::MAX_ATTR_DEPTH =>
            {
                return Err(error);
            }
            _ => self.cursor = before,
        }
        loop {
            match self.token() {
                Comma | Greater | RParen | RBracket | RBrace | End
                    if self.offset() == before.start =>
                {
                    return Err(self.expected("a parameter"));
                }
                Comma | Greater | RBracket | RBrace => break,
                RParen | End => return Err(self.expected("`>`")),
                Less | LParen | LBracket | LBrace | Resources => self.skip_group()?,
                _ => _ = self.take(),
            }
        }
        Ok(Attr::new(AttrKind::Opaque {
            text: self.expand(self.span_from(before.start))?,
            ty: None,
        }))
    }

    fn structured_param(&mut self) -> Parsed<Attr> {
        match self.token() {
            Token::LBracket => {
                self.delimited("[", "]", |parser| parser.param(false)).map(Attr::array)
            }
            Token::LBrace => {
                let entry = |parser: &mut Self| {
                    Ok((
                        parser.key()?,
                        if parser.eat("=") { parser.param(false)? } else { Attr::unit() },
                    ))
                };
                self.delimited("{", "}", entry)
                    .map(|entries| Attr::new(AttrKind::Dictionary(entries)))
            }
            Token::Word if self.at("none") || !self.at_attr_word() && !self.at_type() => {
                Ok(Attr::keyword(self.take()))
            }
            _ => self.attr(),
        }
    }

    /// Parameters in their declared order, without defaults. With a field that the declaration does
    /// not know, as from another version of the dialect, they stay as they are written.
    pub(super) fn canonical(
        &self,
        name: Symbol,
        spec: Option<&AttrSpec>,
        params: Vec<Param>,
        start: usize,
    ) -> Parsed<Vec<Param>> {
        let Some(spec) = spec else {
            return self.check_dialect(&name, self.span_from(start)).map(|()| params);
        };
        let given: Option<Vec<_>> = match (spec.style, &params[..]) {
            _ if params.iter().any(|param| param.spaced) => None,
            (ParamStyle::Braced, [Param { name: None, value, .. }]) => {
                value.as_dictionary().map(<[_]>::to_vec)
            }
            (ParamStyle::Braced, _) => None,
            (ParamStyle::Named, _) => {
                params.iter().map(|param| Some((param.name?, param.value))).collect()
            }
            (ParamStyle::Positional, _) => {
                let field = |(i, param): (usize, &Param)| {
                    Some((spec.fields.get(i).filter(|_| param.name.is_none())?.name, param.value))
                };
                params.iter().enumerate().map(field).collect()
            }
        };
        let Some(given) = given else { return Ok(params) };
        let (known, unknown): (Vec<_>, Vec<_>) =
            given.into_iter().partition(|entry| spec.field(&entry.0).is_some());
        match (spec.build_params(&known), unknown.first()) {
            (Ok(canonical), None) => Ok(canonical),
            (Ok(_), Some(_)) => Ok(params),
            (Err(message), None) => Err(self.error(self.span_from(start), message)),
            (Err(message), Some((field, _))) => {
                let error = self
                    .error(self.span_from(start), message)
                    .note(format!("it has `{field}`, which is not one of its fields"));
                Err(error.suggest(field, spec.fields.iter().map(|field| field.name)).into())
            }
        }
    }

    /// Fails if `name` is of a dialect that is declared as refused.
    pub(super) fn check_dialect(&self, name: &str, span: Range<usize>) -> Parsed<()> {
        match self
            .module
            .registry()
            .dialect(crate::intern::dialect_of(name))
            .and_then(|dialect| dialect.refusal.as_ref())
        {
            Some(reason) => Err(self.error(span, format!("cannot read `{name}`: {reason}"))),
            None => Ok(()),
        }
    }
}
