//! Types.

use super::{Parsed, Parser, Token};
use crate::{Attr, AttrKind, DYNAMIC, FloatKind, Signedness, Symbol, Type, TypeKind};

/// The widest integer type, as in MLIR.
const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;
const COMPOUND_TYPES: [&str; 5] = ["tensor", "vector", "memref", "complex", "tuple"];

fn scalar_type(word: &str) -> Option<TypeKind> {
    let prefixes =
        [("i", Signedness::Signless), ("si", Signedness::Signed), ("ui", Signedness::Unsigned)];
    let integer = prefixes.into_iter().find_map(|(prefix, signedness)| {
        let width =
            word.strip_prefix(prefix)?.parse().ok().filter(|&width| width <= MAX_INTEGER_WIDTH)?;
        Some(TypeKind::Integer { width, signedness })
    });
    integer.or_else(|| match word {
        "index" => Some(TypeKind::Index),
        "none" => Some(TypeKind::None),
        _ => FloatKind::from_name(word).map(TypeKind::Float),
    })
}

impl Type {
    /// The type that one word stands for, such as `i32`, `bf16` or `index`.
    pub fn scalar(word: &str) -> Option<Type> {
        scalar_type(word).map(Type::new)
    }
}

#[derive(Default)]
struct Dimensions {
    shape: Vec<i64>,
    scalable: Vec<usize>,
    unranked: bool,
}

impl Parser<'_> {
    /// Does a type start here?
    pub fn at_type(&self) -> bool {
        match self.token() {
            Token::Bang | Token::LParen => true,
            Token::Word => {
                COMPOUND_TYPES.contains(&self.spelling()) || scalar_type(self.spelling()).is_some()
            }
            _ => false,
        }
    }

    pub fn ty(&mut self) -> Parsed<Type> {
        let (start, word_end) = (self.offset(), self.cursor.end);
        let end = match self.text.as_bytes().get(word_end) {
            _ if !matches!(self.token(), Token::Word | Token::Bang) || self.aliases.defining => {
                None
            }
            Some(b'<') => self.group_end(word_end),
            _ => Some(word_end),
        };
        if let Some((&ty, end)) =
            end.and_then(|end| Some((self.known_types.get(&self.text[start..end])?, end)))
        {
            self.seek(end);
            return Ok(ty);
        }
        let ty = self.nested(Self::new_type)?;
        if end == Some(self.cursor.previous_end) {
            self.known_types.insert(&self.text[self.span_from(start)], ty);
        }
        Ok(ty)
    }

    /// A type of the dialect type `name`, which may be written as its bare `<...>`.
    pub fn type_or_body(&mut self, name: Symbol) -> Parsed<Type> {
        if self.at("<") {
            self.nested(|parser| parser.dialect_type(name, parser.offset()))
        } else {
            self.ty()
        }
    }

    /// One or more types, parted by commas.
    pub fn types(&mut self) -> Parsed<Vec<Type>> {
        let mut types = vec![self.ty()?];
        while self.eat(",") {
            types.push(self.ty()?);
        }
        Ok(types)
    }

    /// `(a, b)`, or one type without parentheses.
    pub fn result_types(&mut self) -> Parsed<Vec<Type>> {
        if self.at("(") { self.delimited("(", ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// `-> (a, b)`, or nothing.
    pub fn arrow_types(&mut self) -> Parsed<Vec<Type>> {
        if self.eat("->") { self.result_types() } else { Ok(Vec::new()) }
    }

    /// `(a, b) -> c`.
    pub fn function_type(&mut self) -> Parsed<(Vec<Type>, Vec<Type>)> {
        let inputs = self.delimited("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    fn new_type(&mut self) -> Parsed<Type> {
        let (span, word) = (self.span(), self.spelling());
        match self.token() {
            Token::LParen => self
                .function_type()
                .map(|(inputs, results)| Type::new(TypeKind::Function { inputs, results })),
            Token::Bang if self.at_alias() => self.type_alias(),
            Token::Bang => {
                self.take();
                self.dialect_type(Symbol::new(&word[1..]), span.start)
            }
            Token::Word if COMPOUND_TYPES.contains(&word) => {
                self.compound_type(word).map(Type::new)
            }
            Token::Word => {
                let Some(kind) = scalar_type(word) else {
                    let known = COMPOUND_TYPES
                        .into_iter()
                        .chain(FloatKind::ALL.map(FloatKind::name))
                        .chain(["index"]);
                    return Err(self.expected("a type").suggest(word, known).into());
                };
                self.take();
                Ok(Type::new(kind))
            }
            _ => Err(self.expected("a type")),
        }
    }

    fn compound_type(&mut self, word: &str) -> Parsed<TypeKind> {
        let start = self.offset();
        self.take();
        if word == "tuple" {
            return self.delimited("<", ">", Self::ty).map(TypeKind::Tuple);
        }
        self.expect("<")?;
        let Dimensions { shape, scalable, unranked } = self.dimensions()?;
        let element = self.ty()?;
        let mut extras = Vec::new();
        while self.eat(",") {
            extras.push(self.attr()?);
        }
        self.expect(">")?;
        let is_layout =
            |attr: Attr| matches!(attr.kind(), AttrKind::AffineMap(_) | AttrKind::Strided { .. });
        Ok(match (word, unranked, &extras[..]) {
            ("vector", false, []) if !shape.contains(&DYNAMIC) => {
                TypeKind::Vector { shape, element, scalable }
            }
            _ if !scalable.is_empty() => {
                return Err(
                    self.error(self.span_from(start), "only a vector has scalable dimensions")
                );
            }
            ("complex", false, []) if shape.is_empty() => TypeKind::Complex(element),
            ("tensor", true, []) => TypeKind::UnrankedTensor(element),
            ("tensor", false, [] | [_]) => {
                TypeKind::Tensor { shape, element, encoding: extras.pop() }
            }
            ("memref", true, [] | [_]) => TypeKind::UnrankedMemRef { element, space: extras.pop() },
            ("memref", false, &[space]) if !is_layout(space) => {
                TypeKind::MemRef { shape, element, layout: None, space: Some(space) }
            }
            ("memref", false, [] | [_] | [_, _]) => TypeKind::MemRef {
                shape,
                element,
                layout: extras.first().copied(),
                space: extras.get(1).copied(),
            },
            _ => {
                return Err(
                    self.error(self.span_from(start), format!("this is not a valid {word} type"))
                );
            }
        })
    }

    /// `4x?x[8]x` or `*x`. The lexer cuts such text in the wrong places, so this reads characters.
    fn dimensions(&mut self) -> Parsed<Dimensions> {
        let mut dimensions = Dimensions::default();
        loop {
            let scalable = self.eat("[");
            if scalable {
                dimensions.scalable.push(dimensions.shape.len());
            }
            match self.spelling() {
                "*" if dimensions.shape.is_empty() && !dimensions.unranked => {
                    dimensions.unranked = true;
                    self.take();
                }
                "?" if !dimensions.unranked => {
                    dimensions.shape.push(DYNAMIC);
                    self.take();
                }
                spelling if self.token() == Token::Integer && !dimensions.unranked => {
                    let digits = spelling.split('x').next().unwrap_or_default();
                    let size = digits.parse().map_err(|_| {
                        self.error(self.span(), "this dimension does not fit in 63 bits")
                    })?;
                    dimensions.shape.push(size);
                    self.seek(self.offset() + digits.len());
                }
                _ if scalable => return Err(self.expected("a dimension")),
                _ => return Ok(dimensions),
            }
            if scalable {
                self.expect("]")?;
            }
            // Lexing `x4x4x...` as a word at each dimension takes time quadratic in the rank.
            if dimensions.shape.len() > crate::MAX_RANK {
                return Err(self.error(
                    self.span(),
                    format!("a type may have {} dimensions at most", crate::MAX_RANK),
                ));
            }
            if !self.spelling().starts_with('x') {
                return Err(self.expected("`x` and an element type"));
            }
            self.seek(self.offset() + 1);
        }
    }

    /// What follows the name of a dialect type that began at `start`.
    fn dialect_type(&mut self, name: Symbol, start: usize) -> Parsed<Type> {
        let (mut shaped, mut params) = (None, Vec::new());
        if self.at_body(start) {
            self.take();
            shaped = self.shape_and_element();
            if shaped.is_none() || !self.eat(">") {
                let spaced = shaped.is_some() && !self.eat(",");
                params = self.params(spaced)?;
            }
        }
        if let Some((shape, _)) = &shaped {
            crate::dialects::drop_implied_alloc_shape(name, shape, &mut params);
        }
        let spec = self.module.registry().ty(&name).filter(|_| shaped.is_none());
        let params = self.canonical(name, spec, params, start)?;
        Ok(Type::new(TypeKind::Dialect { name, shaped, params }))
    }

    /// `4x8xf16` at the start of a dialect type's parameters, or nothing.
    fn shape_and_element(&mut self) -> Option<(Vec<i64>, Type)> {
        let after_size =
            self.text[self.offset()..].trim_start_matches(|c: char| c.is_ascii_digit() || c == '?');
        if !after_size.starts_with('x') || self.spelling().starts_with('x') {
            return None;
        }
        let before = self.cursor;
        let plain = self.dimensions().ok().filter(|dimensions| dimensions.scalable.is_empty());
        let shaped = plain.and_then(|dimensions| Some((dimensions.shape, self.ty().ok()?)));
        if shaped.is_none() {
            self.cursor = before;
        }
        shaped
    }
}
