//! Types and attributes as MLIR text.

use std::fmt::{self, Write as _};

use rustc_apfloat::{Float as _, ieee::Double};
use rustc_hash::FxHashMap;

use crate::{Attr, AttrKind, DYNAMIC, FloatKind, Param, Signedness, Symbol, Type, TypeKind};

/// Where an attribute stands, which decides whether `: i64` and `: f64` go without saying.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Alone,
    InArray,
    /// At any depth of arrays and dictionaries among a dialect's parameters.
    InParams,
}

/// Appends types and attributes to a string, by their aliases where they have one.
#[derive(Default)]
pub(crate) struct Writer {
    pub out: String,
    /// Alias names with their `#` or `!`.
    pub attr_aliases: FxHashMap<Attr, String>,
    pub type_aliases: FxHashMap<Type, String>,
    /// Once set, the text of each type is made once.
    pub aliases_are_final: bool,
    type_texts: FxHashMap<Type, String>,
}

impl Writer {
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    pub fn display(&mut self, value: impl fmt::Display) {
        write!(self.out, "{value}").expect("writing to memory succeeds");
    }

    #[inline]
    pub fn unsigned(&mut self, mut number: u64) {
        let (mut digits, mut start) = ([0; 20], 20);
        while start == 20 || number > 0 {
            start -= 1;
            digits[start] = b'0' + (number % 10) as u8;
            number /= 10;
        }
        self.out.extend(digits[start..].iter().map(|&digit| char::from(digit)));
    }

    /// `@name`.
    pub fn symbol_name(&mut self, name: &str) {
        self.text("@");
        self.name(name);
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut each: impl FnMut(&mut Self, T)) {
        for (i, item) in items.into_iter().enumerate() {
            if i > 0 {
                self.text(", ");
            }
            each(self, item);
        }
    }

    #[inline]
    pub fn ty(&mut self, ty: Type) {
        if let Some(text) = self.type_texts.get(&ty).or_else(|| self.type_aliases.get(&ty)) {
            return self.out.push_str(text);
        }
        let start = self.out.len();
        self.type_in_full(ty);
        if self.aliases_are_final {
            self.type_texts.insert(ty, self.out[start..].to_owned());
        }
    }

    pub fn type_in_full(&mut self, ty: Type) {
        match ty.kind() {
            TypeKind::Integer { width, signedness } => {
                self.text(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.display(width);
            }
            TypeKind::Index => self.text("index"),
            TypeKind::Float(kind) => self.text(kind.name()),
            TypeKind::None => self.text("none"),
            TypeKind::Complex(element) => self.shaped("complex<", &[], *element, &[]),
            TypeKind::Tensor { shape, element, encoding } => {
                self.shaped("tensor<", shape, *element, &[*encoding])
            }
            TypeKind::UnrankedTensor(element) => self.shaped("tensor<*x", &[], *element, &[]),
            TypeKind::Vector { shape, element, scalable } => {
                self.text("vector<");
                for (i, size) in shape.iter().enumerate() {
                    let (open, close) = if scalable.contains(&i) { ("[", "]") } else { ("", "") };
                    self.display(format_args!("{open}{size}{close}x"));
                }
                self.shaped("", &[], *element, &[]);
            }
            TypeKind::MemRef { shape, element, layout, space } => {
                self.shaped("memref<", shape, *element, &[*layout, *space])
            }
            TypeKind::UnrankedMemRef { element, space } => {
                self.shaped("memref<*x", &[], *element, &[*space])
            }
            TypeKind::Function { inputs, results } => {
                self.function_type(inputs.iter().copied(), results)
            }
            TypeKind::Tuple(types) => {
                self.text("tuple<");
                self.list(types.iter().copied(), Self::ty);
                self.text(">");
            }
            TypeKind::Dialect { name, .. } => {
                self.text("!");
                self.text(name);
                self.type_body(ty);
            }
        }
    }

    /// The `<...>` of a dialect type, if it has one.
    pub fn type_body(&mut self, ty: Type) {
        let TypeKind::Dialect { shaped, params, .. } = ty.kind() else { return };
        let Some((shape, element)) = shaped else { return self.attr_body(params) };
        self.text("<");
        self.dimensions(shape);
        self.ty(*element);
        self.params(params, true);
        self.text(">");
    }

    pub fn function_type(&mut self, inputs: impl IntoIterator<Item = Type>, results: &[Type]) {
        self.text("(");
        self.list(inputs, Self::ty);
        self.text(") -> ");
        self.result_types(results);
    }

    pub fn result_types(&mut self, results: &[Type]) {
        match results {
            [one] if one.as_function().is_none() => self.ty(*one),
            _ => {
                self.text("(");
                self.list(results.iter().copied(), Self::ty);
                self.text(")");
            }
        }
    }

    fn size(&mut self, size: i64) {
        if size == DYNAMIC { self.text("?") } else { self.display(size) }
    }

    fn dimensions(&mut self, shape: &[i64]) {
        for &size in shape {
            self.size(size);
            self.text("x");
        }
    }

    fn shaped(&mut self, open: &str, shape: &[i64], element: Type, extras: &[Option<Attr>]) {
        self.text(open);
        self.dimensions(shape);
        self.ty(element);
        for &extra in extras.iter().flatten() {
            self.text(", ");
            self.attr(extra, Place::InArray);
        }
        self.text(">");
    }

    /// The `<...>` of a dialect attribute, if it has one.
    pub fn attr_body(&mut self, params: &[Param]) {
        if !params.is_empty() {
            self.text("<");
            self.params(params, false);
            self.text(">");
        }
    }

    fn params(&mut self, params: &[Param], continued: bool) {
        for (i, param) in params.iter().enumerate() {
            if i > 0 || continued {
                self.text(if param.spaced { " " } else { ", " });
            }
            if let Some(name) = param.name {
                self.text(&name);
                self.text(" = ");
            }
            self.attr(param.value, Place::InParams);
        }
    }

    pub fn attr(&mut self, attr: Attr, place: Place) {
        match self.attr_aliases.get(&attr) {
            Some(alias) => self.out.push_str(alias),
            None => self.attr_in_full(attr, place),
        }
    }

    pub fn attr_in_full(&mut self, attr: Attr, place: Place) {
        match attr.kind() {
            AttrKind::Unit => self.text("unit"),
            AttrKind::Integer { ty, .. } | AttrKind::Float { ty, .. } => {
                let start = self.out.len();
                self.number(attr);
                let implied = match ty.kind() {
                    TypeKind::Integer { width: 64, signedness: Signedness::Signless } => true,
                    TypeKind::Float(FloatKind::F64) => !self.out[start..].starts_with("0x"),
                    _ => false,
                };
                if !ty.is_bool() && (place == Place::Alone || !implied) {
                    self.text(" : ");
                    self.ty(*ty);
                }
            }
            AttrKind::String(text) => self.string(text),
            AttrKind::Type(ty) => self.ty(*ty),
            AttrKind::Array(items) => {
                let inner = if place == Place::InParams { place } else { Place::InArray };
                self.text("[");
                self.list(items, |w, &item| w.attr(item, inner));
                self.text("]");
            }
            AttrKind::DenseArray { element, values } => {
                self.text("array<");
                self.ty(*element);
                self.text(if values.is_empty() { "" } else { ": " });
                self.list(values, |w, &value| w.element(value, *element));
                self.text(">");
            }
            AttrKind::Dictionary(entries) => {
                self.dictionary(
                    entries.iter().copied(),
                    if place == Place::InParams { place } else { Place::Alone },
                );
            }
            AttrKind::Dense { ty, values } => {
                self.text("dense<");
                self.elements(values, ty.shape().unwrap_or_default(), ty.element());
                self.text("> : ");
                self.ty(*ty);
            }
            AttrKind::SymbolRef(path) => {
                for (i, name) in path.iter().enumerate() {
                    self.text(if i == 0 { "@" } else { "::@" });
                    self.name(name);
                }
            }
            AttrKind::AffineMap(map) => self.display(format_args!("affine_map<{map}>")),
            AttrKind::AffineSet(set) => self.display(format_args!("affine_set<{set}>")),
            AttrKind::Strided { strides, offset } => {
                self.text("strided<[");
                self.list(strides.iter().copied(), Self::size);
                self.text("]");
                if *offset != 0 {
                    self.text(", offset: ");
                    self.size(*offset);
                }
                self.text(">");
            }
            AttrKind::Dialect { name, params } => {
                self.text("#");
                self.text(name);
                self.attr_body(params);
            }
            AttrKind::Keyword(word) => self.text(word),
            AttrKind::Opaque { text, ty } => {
                self.text(text);
                if let Some(ty) = ty {
                    self.text(" : ");
                    self.ty(*ty);
                }
            }
        }
    }

    pub fn dictionary(&mut self, entries: impl IntoIterator<Item = (Symbol, Attr)>, place: Place) {
        self.text("{");
        self.list(entries, |w, (name, value)| {
            w.name(&name);
            if !matches!(value.kind(), AttrKind::Unit) {
                w.text(" = ");
                w.attr(value, place);
            }
        });
        self.text("}");
    }

    /// An integer, boolean or float without its type.
    pub fn number(&mut self, attr: Attr) {
        match *attr.kind() {
            AttrKind::Integer { value, ty } if !ty.is_bool() => self.display(value),
            _ => {
                self.element(attr.scalar_bits().unwrap_or(0), attr.ty().unwrap_or_else(Type::index))
            }
        }
    }

    pub fn element(&mut self, bits: i64, ty: Type) {
        match *ty.kind() {
            TypeKind::Float(kind) => self.float(bits as u64, kind),
            TypeKind::Integer { signedness: Signedness::Unsigned, .. } => self.display(bits as u64),
            _ if ty.is_bool() => self.display(bits != 0),
            _ => self.display(bits),
        }
    }

    fn elements(&mut self, values: &[i64], shape: &[i64], element: Type) {
        let rows: Vec<usize> = shape
            .iter()
            .rev()
            .scan(1usize, |size, &dim| {
                *size = size.saturating_mul(dim.max(1) as usize);
                Some(*size)
            })
            .collect();
        let rows = if values.len() == 1 { &[][..] } else { &rows };
        self.list(values.iter().enumerate(), |w, (i, &value)| {
            w.out.extend(rows.iter().take_while(|&&row| i % row == 0).map(|_| '['));
            w.element(value, element);
            w.out.extend(rows.iter().take_while(|&&row| (i + 1) % row == 0).map(|_| ']'));
        });
    }

    /// As MLIR does: six decimals if they read back the same, else all digits, else the bits.
    fn float(&mut self, bits: u64, kind: FloatKind) {
        let value = kind.decode(bits);
        if value.is_finite() {
            let (number, no_padding) = (Double::from_bits(value.to_bits().into()), 0);
            let short = format!("{number:#no_padding$.6}");
            if short.parse().is_ok_and(|read| kind.encode(read) == bits) {
                return self.text(&short);
            }
            let digits = 2 + (kind.mantissa_bits() as usize + 1) * 59 / 196;
            let long = format!("{number:.digits$}");
            if long.contains('.') {
                return self.text(&long);
            }
        }
        self.display(format_args!("0x{bits:X}"));
    }

    /// A bare identifier if `name` is one, a string otherwise.
    pub fn name(&mut self, name: &str) {
        let bare = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(&byte));
        if bare { self.text(name) } else { self.string(name) }
    }

    pub fn string(&mut self, text: &str) {
        self.text("\"");
        let plain = text
            .bytes()
            .position(|byte| !(b' '..=b'~').contains(&byte) || b"\"\\".contains(&byte))
            .unwrap_or(text.len());
        self.text(&text[..plain]);
        for byte in text[plain..].bytes() {
            match byte {
                b'\\' => self.text("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte.into()),
                _ => self.display(format_args!("\\{byte:02X}")),
            }
        }
        self.text("\"");
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut writer = Writer::default();
        writer.ty(*self);
        f.pad(&writer.out)
    }
}

impl fmt::Display for Attr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut writer = Writer::default();
        writer.attr(*self, Place::Alone);
        f.pad(&writer.out)
    }
}
