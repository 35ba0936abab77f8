//! Builtin attributes and literals.

use std::ops::Range;

use super::{Parsed, Parser, Token};
use crate::attr::wrap;
use crate::{Attr, AttrKind, DYNAMIC, FloatKind, Signedness, Symbol, Type, TypeKind};

/// Words that open an attribute which is kept as text.
const OPAQUE_WORDS: [&str; 4] = ["dense_resource", "sparse", "distinct", "loc"];
const STRUCTURED_WORDS: [&str; 8] =
    ["true", "false", "unit", "dense", "array", "affine_map", "affine_set", "strided"];

/// A number or boolean whose type is not yet known.
pub(super) struct Literal {
    negative: bool,
    token: Token,
    span: Range<usize>,
}

/// The bytes that a string literal stands for; `None` if it has a bad escape.
fn unescape(literal: &str) -> Option<Vec<u8>> {
    let mut rest = literal[1..literal.len() - 1].bytes();
    let mut bytes = Vec::with_capacity(literal.len());
    let digit = |byte: u8| char::from(byte).to_digit(16);
    while let Some(byte) = rest.next() {
        bytes.push(match if byte == b'\\' { rest.next() } else { None } {
            None => byte,
            Some(b'n') => b'\n',
            Some(b't') => b'\t',
            Some(quoted @ (b'\\' | b'"')) => quoted,
            Some(high) => (digit(high)? * 16 + digit(rest.next()?)?) as u8,
        });
    }
    Some(bytes)
}

impl Parser<'_> {
    /// Is the current word one that opens a builtin attribute?
    pub fn at_attr_word(&self) -> bool {
        STRUCTURED_WORDS.contains(&self.spelling()) || OPAQUE_WORDS.contains(&self.spelling())
    }

    /// Any attribute, with the `: type` that may follow it.
    pub fn attr(&mut self) -> Parsed<Attr> {
        let may_be_typed = matches!(self.token(), Token::Hash | Token::String);
        let attr = self.untyped_attr()?;
        if may_be_typed && self.eat(":") {
            return Ok(Attr::new(AttrKind::Opaque {
                text: attr.to_string(),
                ty: Some(self.ty()?),
            }));
        }
        Ok(attr)
    }

    /// Any attribute. A colon after a string or a dialect attribute is left for the caller.
    pub fn untyped_attr(&mut self) -> Parsed<Attr> {
        self.nested(|parser| match parser.token() {
            Token::Integer | Token::Float | Token::Minus => parser.typed_number(),
            Token::String => parser.string_attr(),
            Token::LBracket => parser.delimited("[", "]", Self::attr).map(Attr::array),
            Token::LBrace => parser.dictionary(),
            Token::At => parser.symbol_ref(),
            Token::Hash if parser.at_alias() => parser.attr_alias(),
            Token::Hash => {
                let start = parser.offset();
                let name = Symbol::new(&parser.take()[1..]);
                parser.dialect_attr(name, start)
            }
            Token::Word if parser.at_attr_word() => parser.worded_attr(),
            _ if parser.at_type() => parser.ty().map(Attr::of_type),
            _ => Err(parser
                .expected("an attribute")
                .suggest(parser.spelling(), STRUCTURED_WORDS)
                .into()),
        })
    }

    /// `{a = 1, b}`, or an alias of one.
    pub fn dictionary(&mut self) -> Parsed<Attr> {
        let start = self.offset();
        let end = if self.at("{") && !self.aliases.defining { self.group_end(start) } else { None };
        if let Some((&known, end)) =
            end.and_then(|end| Some((self.known_dictionaries.get(&self.text[start..end])?, end)))
        {
            self.seek(end);
            return Ok(known);
        }
        if self.token() == Token::Hash {
            let attr = self.untyped_attr()?;
            return attr
                .as_dictionary()
                .map(|_| attr)
                .ok_or_else(|| self.error(self.span_from(start), "expected a dictionary"));
        }
        let mut entries = self.delimited("{", "}", |parser| {
            let span = parser.span();
            let name = parser.key()?;
            Ok((name, if parser.eat("=") { parser.attr()? } else { Attr::unit() }, span))
        })?;
        entries.sort_by_key(|entry| entry.0);
        if let Some([_, (name, _, span)]) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(self.error(span.clone(), format!("the attribute `{name}` is given twice")));
        }
        let dictionary = Attr::new(AttrKind::Dictionary(
            entries.into_iter().map(|(name, value, _)| (name, value)).collect(),
        ));
        if end == Some(self.cursor.previous_end) {
            self.known_dictionaries.insert(&self.text[self.span_from(start)], dictionary);
        }
        Ok(dictionary)
    }

    /// A word, or a string that stands for one.
    pub fn key(&mut self) -> Parsed<Symbol> {
        match self.token() {
            Token::String => self.string().map(|text| Symbol::new(&text)),
            _ => self.expect_token(Token::Word, "a name").map(Symbol::new),
        }
    }

    /// A string that holds text.
    pub fn string(&mut self) -> Parsed<String> {
        let span = self.span();
        self.expect_token(Token::String, "a string")?;
        self.text_of(span)
    }

    fn text_of(&self, span: Range<usize>) -> Parsed<String> {
        String::from_utf8(self.bytes_of(span.clone())?)
            .map_err(|_| self.error(span, "this name is not valid UTF-8"))
    }

    fn bytes_of(&self, span: Range<usize>) -> Parsed<Vec<u8>> {
        unescape(&self.text[span.clone()])
            .ok_or_else(|| self.error(span, "this string has an unknown escape"))
    }

    fn string_attr(&mut self) -> Parsed<Attr> {
        let text = String::from_utf8(self.bytes_of(self.span())?);
        let literal = self.take();
        Ok(Attr::new(text.map_or_else(
            |_| AttrKind::Opaque { text: literal.to_owned(), ty: None },
            AttrKind::String,
        )))
    }

    /// `@name`.
    pub fn symbol_name(&mut self) -> Parsed<String> {
        let span = self.span();
        let name = &self.expect_token(Token::At, "a name that starts with `@`")?[1..];
        if name.starts_with('"') {
            self.text_of(span.start + 1..span.end)
        } else {
            Ok(name.to_owned())
        }
    }

    fn symbol_ref(&mut self) -> Parsed<Attr> {
        let mut path = vec![Symbol::new(&self.symbol_name()?)];
        while self.text[self.offset()..].starts_with("::") {
            self.seek(self.offset() + 2);
            path.push(Symbol::new(&self.symbol_name()?));
        }
        Ok(Attr::new(AttrKind::SymbolRef(path)))
    }

    fn worded_attr(&mut self) -> Parsed<Attr> {
        match self.spelling() {
            "true" | "false" => Ok(Attr::bool(self.take() == "true")),
            "unit" => self.expect("unit").map(|()| Attr::unit()),
            "dense" => self.dense(),
            "array" => self.dense_array(),
            "affine_map" | "affine_set" => self.affine_attr(),
            "strided" => self.strided(),
            _ => self.opaque_attr(),
        }
    }

    /// A word and its bracketed groups as text, and any `: type`.
    pub(super) fn opaque_attr(&mut self) -> Parsed<Attr> {
        let start = self.offset();
        self.take();
        while matches!(self.token(), Token::Less | Token::LBracket | Token::LParen)
            && self.offset() == self.cursor.previous_end
        {
            self.skip_group()?;
        }
        let text = self.expand(self.span_from(start))?;
        let ty = if self.eat(":") { Some(self.ty()?) } else { None };
        Ok(Attr::new(AttrKind::Opaque { text, ty }))
    }

    /// Passes over the bracketed group that opens here.
    pub fn skip_group(&mut self) -> Parsed<()> {
        let end = self.group_end(self.offset()).ok_or_else(|| {
            self.error(self.span(), format!("this `{}` is never closed", self.spelling()))
        })?;
        self.seek(end);
        Ok(())
    }

    fn strided(&mut self) -> Parsed<Attr> {
        let size = |parser: &mut Self| if parser.eat("?") { Ok(DYNAMIC) } else { parser.integer() };
        self.take();
        self.expect("<")?;
        let strides = self.delimited("[", "]", size)?;
        let mut offset = 0;
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = size(self)?;
        }
        self.expect(">")?;
        Ok(Attr::new(AttrKind::Strided { strides, offset }))
    }

    pub(super) fn literal(&mut self) -> Parsed<Literal> {
        let negative = self.eat("-");
        let literal = Literal { negative, token: self.token(), span: self.span() };
        if !matches!(literal.token, Token::Integer | Token::Float)
            && (negative || !self.at("true") && !self.at("false"))
        {
            return Err(self.expected("a number"));
        }
        self.take();
        Ok(literal)
    }

    /// An integer without a type.
    pub fn integer(&mut self) -> Parsed<i64> {
        let literal = self.literal()?;
        self.value_of(&literal, Type::index()).map(|value| value as i64)
    }

    /// A number or boolean of a known type, which is not written.
    pub fn number(&mut self, ty: Type) -> Parsed<Attr> {
        let literal = self.literal()?;
        self.number_of(&literal, ty)
    }

    fn typed_number(&mut self) -> Parsed<Attr> {
        let start = self.offset();
        let literal = self.literal()?;
        let text = &self.text[self.span_from(start)];
        let ty = match literal.token {
            _ if self.eat(":") => self.ty()?,
            Token::Float => Type::float(FloatKind::F64),
            _ => Type::int(64),
        };
        if ty.bit_width().is_some_and(|width| width > if ty.is_float() { 64 } else { 128 }) {
            return Ok(Attr::new(AttrKind::Opaque {
                text: text.split_whitespace().collect(),
                ty: Some(ty),
            }));
        }
        self.number_of(&literal, ty)
    }

    fn number_of(&self, literal: &Literal, ty: Type) -> Parsed<Attr> {
        let value = self.value_of(literal, ty)?;
        Ok(Attr::new(if ty.is_float() {
            AttrKind::Float { bits: value as u64, ty }
        } else {
            AttrKind::Integer { value, ty }
        }))
    }

    /// An integer's value as its attribute holds it, or a float's bits.
    pub(super) fn value_of(&self, literal: &Literal, ty: Type) -> Parsed<i128> {
        let text = &self.text[literal.span.clone()];
        let fail = |message: String| Err(self.error(literal.span.clone(), message));
        let magnitude = || match text.strip_prefix("0x") {
            Some(digits) => u128::from_str_radix(digits, 16).ok(),
            None => text.parse().ok(),
        };
        match (ty.kind(), literal.token) {
            (_, Token::Word) if ty.bit_width() == Some(1) => Ok(wrap((text == "true").into(), ty)),
            (TypeKind::Float(kind), Token::Float) => {
                let value: f64 = text.parse().unwrap_or(f64::NAN);
                Ok(kind.encode(if literal.negative { -value } else { value }).into())
            }
            (TypeKind::Float(kind), Token::Integer) => match magnitude() {
                _ if !text.starts_with("0x") => {
                    fail(format!("a number of type {ty} needs a decimal point: `{text}.0`"))
                }
                Some(bits) if !literal.negative && bits >> kind.width().min(64) == 0 => {
                    Ok(bits as i128)
                }
                _ => fail(format!("these are not the bits of an {ty}")),
            },
            (TypeKind::Integer { .. } | TypeKind::Index, Token::Integer) => {
                let signedness = if let TypeKind::Integer { signedness, .. } = ty.kind() {
                    *signedness
                } else {
                    Signedness::Signed
                };
                let all_ones =
                    u128::MAX.unbounded_shr(128u32.saturating_sub(ty.bit_width().unwrap_or(64)));
                let largest = match (literal.negative, signedness) {
                    (true, Signedness::Unsigned) => 0,
                    (true, _) => all_ones / 2 + 1,
                    (false, Signedness::Signed) => all_ones / 2,
                    (false, _) => all_ones,
                };
                match magnitude().filter(|&magnitude| magnitude <= largest) {
                    Some(magnitude) if literal.negative => {
                        Ok(wrap((magnitude as i128).wrapping_neg(), ty))
                    }
                    Some(magnitude) => Ok(wrap(magnitude as i128, ty)),
                    None => fail(format!("this number does not fit in {ty}")),
                }
            }
            _ => fail(format!("`{text}` is not a value of type {ty}")),
        }
    }
}
