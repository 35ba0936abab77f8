//! Dense arrays and dense elements.

use super::attrs::Literal;
use super::{Parsed, Parser, Token};
use crate::{Attr, AttrKind, Type};

/// The elements of little-endian hexadecimal data: one for a splat, else `count`.
fn hex_elements(digits: &str, width: u32, count: i64) -> Option<Vec<i64>> {
    let pairs = digits.as_bytes().chunks(2).map(|pair| {
        u8::from_str_radix(str::from_utf8(pair).ok().filter(|pair| pair.len() == 2)?, 16).ok()
    });
    let bytes: Vec<u8> = pairs.collect::<Option<_>>()?;
    let size = width.div_ceil(8) as usize;
    let number =
        |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | i64::from(byte));
    let fits = bytes.len() == size || Some(bytes.len()) == size.checked_mul(count as usize);
    fits.then(|| bytes.chunks(size).map(number).collect())
}

impl Parser<'_> {
    /// `array<i32: 1, 2>`.
    pub(super) fn dense_array(&mut self) -> Parsed<Attr> {
        self.take();
        self.expect("<")?;
        let start = self.offset();
        let element = self.ty()?;
        if element.bit_width().is_none_or(|width| width > 64) {
            return Err(
                self.error(self.span_from(start), "a dense array holds numbers of 64 bits at most")
            );
        }
        if self.eat(":") {
            self.dense_array_until(">", element)
        } else {
            self.expect(">").map(|()| Attr::dense_array(element, &[]))
        }
    }

    /// The numbers of a dense array, and `close`.
    pub fn dense_array_until(&mut self, close: &str, element: Type) -> Parsed<Attr> {
        let mut values = Vec::new();
        self.list_until(close, |parser| {
            let literal = parser.literal()?;
            parser.value_of(&literal, element).map(|value| values.push(value as i64))
        })?;
        Ok(Attr::new(AttrKind::DenseArray { element, values }))
    }

    /// `dense<...> : type`. Strings, complex numbers, packed booleans and very wide numbers stay text.
    pub(super) fn dense(&mut self) -> Parsed<Attr> {
        let before = self.cursor;
        self.take();
        let body = self.cursor;
        if !self.at("<") {
            return Err(self.expected("`<`"));
        }
        self.skip_group()?;
        self.expect(":")?;
        let type_start = self.offset();
        let ty = self.ty()?;
        let (Some(shape), Some(count)) = (ty.shape(), ty.element_count()) else {
            return Err(self.error(
                self.span_from(type_start),
                "dense elements need a type with a static shape",
            ));
        };
        let after = std::mem::replace(&mut self.cursor, body);
        self.take();
        let width = ty.element().bit_width().filter(|&width| (1..=64).contains(&width));
        let Some(width) = width.filter(|&width| width > 1 || self.token() != Token::String) else {
            self.cursor = before;
            return self.opaque_attr();
        };
        let mut values = Vec::new();
        if self.token() == Token::String {
            let span = self.span();
            let digits = self.take().trim_matches('"').strip_prefix("0x");
            let elements = digits.and_then(|digits| hex_elements(digits, width, count));
            values = elements.ok_or_else(|| {
                self.error(span, format!("this is not the hexadecimal data of a {ty}"))
            })?;
            let mask = if ty.element().is_float() { u64::MAX >> (64 - width) } else { u64::MAX };
            values.iter_mut().for_each(|value| *value &= mask as i64);
        } else if !self.at(">") || count > 0 {
            let shape = if self.at("[") { shape } else { &[] };
            self.elements(shape, &mut |parser, literal| {
                parser.value_of(&literal, ty.element()).map(|value| values.push(value as i64))
            })?;
        }
        self.expect(">")?;
        self.cursor = after;
        Ok(Attr::dense(ty, values))
    }

    /// `dense<...>` or the like, without the type that usually follows it.
    pub fn elements_of_type(&mut self, ty: Type) -> Parsed<Attr> {
        let start = self.offset();
        self.expect_token(Token::Word, "`dense<...>`")?;
        self.skip_group()?;
        let span = self.span_from(start);
        let typed = format!("{} : {ty}", &self.text[span.clone()]);
        Attr::parse(&typed, self.module.registry()).map_err(|error| self.error(span, error.message))
    }

    fn elements(
        &mut self,
        shape: &[i64],
        found: &mut dyn FnMut(&Self, Literal) -> Parsed<()>,
    ) -> Parsed<()> {
        let Some((&size, inner)) = shape.split_first() else {
            let literal = self.literal()?;
            return found(self, literal);
        };
        let start = self.offset();
        let count = self.delimited("[", "]", |parser| parser.elements(inner, found))?.len();
        if count as i64 != size {
            return Err(self.error(
                self.span_from(start),
                format!("this list has {count} items, but the type says {size}"),
            ));
        }
        Ok(())
    }
}
