//! Attributes: interned, structured, and equal when their values are.

use crate::intern::{Interner, interned_handle};
use crate::{AffineMap, AffineSet, Signedness, Symbol, Type, TypeKind};

/// An interned attribute. `Display` gives its MLIR text, without aliases.
#[derive(Clone, Copy)]
pub struct Attr(&'static AttrKind);
interned_handle!(Attr);

/// One parameter of a dialect attribute or type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    /// The `name` of `name = value`.
    pub name: Option<Symbol>,
    /// The value. Numbers written without a type are `i64` or `f64`.
    pub value: Attr,
    /// Does a space, rather than a comma, part it from the parameter before?
    pub spaced: bool,
}

impl Param {
    /// A parameter without a name.
    pub fn positional(value: Attr) -> Param {
        Param { name: None, value, spaced: false }
    }

    /// `name = value`.
    pub fn named(name: impl Into<Symbol>, value: Attr) -> Param {
        Param { name: Some(name.into()), value, spaced: false }
    }
}

/// What an [`Attr`] is made of. The constructors on [`Attr`] keep the invariants stated here.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum AttrKind {
    Unit,
    /// Sign-extended from the type's width; zero-extended for `i1` (the booleans) and unsigned types.
    Integer {
        value: i128,
        ty: Type,
    },
    Float {
        bits: u64,
        ty: Type,
    },
    String(String),
    Type(Type),
    Array(Vec<Attr>),
    /// `array<i32: 1, 2>`. Integers are held as they are, floats as bits.
    DenseArray {
        element: Type,
        values: Vec<i64>,
    },
    /// Sorted by name, except among a dialect's parameters, where order is syntax.
    Dictionary(Vec<(Symbol, Attr)>),
    /// `dense<...> : ty` in row-major order, held like `DenseArray`. A splat has exactly one value.
    Dense {
        ty: Type,
        values: Vec<i64>,
    },
    /// `@root::@nested`.
    SymbolRef(Vec<Symbol>),
    AffineMap(AffineMap),
    AffineSet(AffineSet),
    /// `strided<[8, 1], offset: ?>`.
    Strided {
        strides: Vec<i64>,
        offset: i64,
    },
    /// `#name<params>`. In `#name<{a = 1}>` the one parameter is a dictionary.
    Dialect {
        name: Symbol,
        params: Vec<Param>,
    },
    /// A bare word among a dialect's parameters.
    Keyword(Symbol),
    /// Text with no known structure, and the type that followed it.
    Opaque {
        text: String,
        ty: Option<Type>,
    },
}

/// `value` as an integer attribute of type `ty` holds it.
pub(crate) fn wrap(value: i128, ty: Type) -> i128 {
    let (width, unsigned) = match *ty.kind() {
        TypeKind::Integer { width, signedness } => {
            (width, ty.is_bool() || signedness == Signedness::Unsigned)
        }
        _ => (64, false),
    };
    match 128u32.saturating_sub(width) {
        128 => 0,
        shift if unsigned => ((value as u128) << shift >> shift) as i128,
        shift => value << shift >> shift,
    }
}

impl Attr {
    /// Interns an attribute.
    pub fn new(kind: AttrKind) -> Attr {
        static ATTRS: Interner<AttrKind> = Interner::new();
        Attr(ATTRS.intern(kind))
    }

    /// The attribute's structure.
    #[inline]
    pub fn kind(self) -> &'static AttrKind {
        self.0
    }

    /// `unit`.
    pub fn unit() -> Attr {
        Attr::new(AttrKind::Unit)
    }

    /// `true` or `false`.
    pub fn bool(value: bool) -> Attr {
        Attr::int(i64::from(value), Type::bool())
    }

    /// An integer of type `ty`, wrapped to its width.
    pub fn int(value: i64, ty: Type) -> Attr {
        Attr::new(AttrKind::Integer { value: wrap(value.into(), ty), ty })
    }

    /// An `i64`, which is also how dialect parameters hold a bare number.
    pub fn i64(value: i64) -> Attr {
        Attr::int(value, Type::int(64))
    }

    /// A float of type `ty`, rounded to it.
    pub fn float(value: f64, ty: Type) -> Attr {
        let bits = ty.as_float().map_or(value.to_bits(), |kind| kind.encode(value));
        Attr::new(AttrKind::Float { bits, ty })
    }

    /// A string.
    pub fn string(text: &str) -> Attr {
        Attr::new(AttrKind::String(text.to_owned()))
    }

    /// A type as an attribute.
    pub fn of_type(ty: Type) -> Attr {
        Attr::new(AttrKind::Type(ty))
    }

    /// `[a, b]`.
    pub fn array(items: impl IntoIterator<Item = Attr>) -> Attr {
        Attr::new(AttrKind::Array(items.into_iter().collect()))
    }

    /// `[1, 2]`: an array of `i64`.
    pub fn ints(values: &[i64]) -> Attr {
        let ty = Type::int(64);
        Attr::array(values.iter().map(|&value| Attr::int(value, ty)))
    }

    /// `array<element: 1, 2>`, for an integer element type.
    pub fn dense_array(element: Type, values: &[i64]) -> Attr {
        let values = values.iter().map(|&value| wrap(value.into(), element) as i64).collect();
        Attr::new(AttrKind::DenseArray { element, values })
    }

    /// A dictionary, sorted by name. Of two entries with one name, the later stays.
    pub fn dictionary(entries: impl IntoIterator<Item = (Symbol, Attr)>) -> Attr {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.reverse();
        entries.sort_by_key(|entry| entry.0);
        entries.dedup_by_key(|entry| entry.0);
        Attr::new(AttrKind::Dictionary(entries))
    }

    /// `dense<value> : ty`, for an integer or float `value` of the element type.
    pub fn splat(ty: Type, value: Attr) -> Attr {
        Attr::dense(ty, vec![value.scalar_bits().unwrap_or(0)])
    }

    /// `dense<[...]> : ty` from integers, or floats' bits. Equal values make a splat.
    pub fn dense(ty: Type, mut values: Vec<i64>) -> Attr {
        let element = ty.element();
        if !element.is_float() {
            values.iter_mut().for_each(|value| *value = wrap((*value).into(), element) as i64);
        }
        if values.windows(2).all(|pair| pair[0] == pair[1]) {
            values.truncate(1);
        }
        Attr::new(AttrKind::Dense { ty, values })
    }

    /// `@name`.
    pub fn symbol_ref(name: impl Into<Symbol>) -> Attr {
        Attr::new(AttrKind::SymbolRef(vec![name.into()]))
    }

    /// `affine_map<...>`.
    pub fn affine_map(map: AffineMap) -> Attr {
        Attr::new(AttrKind::AffineMap(map))
    }

    /// A bare word, for use among a dialect's parameters.
    pub fn keyword(word: impl Into<Symbol>) -> Attr {
        Attr::new(AttrKind::Keyword(word.into()))
    }

    /// `#name<params>`.
    pub fn dialect(name: impl Into<Symbol>, params: Vec<Param>) -> Attr {
        Attr::new(AttrKind::Dialect { name: name.into(), params })
    }

    /// `#name<{a = x, b = y}>` with the fields in this order. [`AttrSpec::build`](crate::AttrSpec::build)
    /// takes them in any order, and drops defaults.
    pub fn record(name: impl Into<Symbol>, fields: &[(&str, Attr)]) -> Attr {
        let fields = fields.iter().map(|&(name, value)| (Symbol::new(name), value)).collect();
        Attr::dialect(name, vec![Param::positional(Attr::new(AttrKind::Dictionary(fields)))])
    }

    /// The value of an integer or boolean, cut to 64 bits.
    pub fn as_int(self) -> Option<i64> {
        if let AttrKind::Integer { value, .. } = self.0 { Some(*value as i64) } else { None }
    }

    /// The value of a boolean.
    pub fn as_bool(self) -> Option<bool> {
        match self.0 {
            AttrKind::Integer { value, ty } if ty.is_bool() => Some(*value != 0),
            _ => None,
        }
    }

    /// The value of a float.
    pub fn as_float(self) -> Option<f64> {
        if let AttrKind::Float { bits, ty } = self.0 {
            Some(ty.as_float()?.decode(*bits))
        } else {
            None
        }
    }

    /// An integer's value or a float's bits, as dense attributes hold them.
    pub fn scalar_bits(self) -> Option<i64> {
        if let AttrKind::Float { bits, .. } = self.0 { Some(*bits as i64) } else { self.as_int() }
    }

    /// The integer or float of type `ty` that [`scalar_bits`](Self::scalar_bits) gave `bits` for.
    pub fn from_bits(bits: i64, ty: Type) -> Attr {
        if ty.is_float() {
            Attr::new(AttrKind::Float { bits: bits as u64, ty })
        } else {
            Attr::int(bits, ty)
        }
    }

    /// The text of a string or keyword, or the last name of a symbol reference.
    pub fn as_str(self) -> Option<&'static str> {
        match self.0 {
            AttrKind::String(text) => Some(text),
            AttrKind::Keyword(word) => Some(word.as_str()),
            AttrKind::SymbolRef(path) => path.last().map(|name| name.as_str()),
            _ => None,
        }
    }

    /// The type that a type attribute holds.
    pub fn as_type(self) -> Option<Type> {
        if let AttrKind::Type(ty) = self.0 { Some(*ty) } else { None }
    }

    /// The items of an array.
    pub fn as_array(self) -> Option<&'static [Attr]> {
        if let AttrKind::Array(items) = self.0 { Some(items) } else { None }
    }

    /// The entries of a dictionary.
    #[inline]
    pub fn as_dictionary(self) -> Option<&'static [(Symbol, Attr)]> {
        if let AttrKind::Dictionary(entries) = self.0 { Some(entries) } else { None }
    }

    /// The map of an `affine_map`.
    pub fn as_affine_map(self) -> Option<&'static AffineMap> {
        if let AttrKind::AffineMap(map) = self.0 { Some(map) } else { None }
    }

    /// The integers of an array or dense array, or of dense elements of rank 1 or less.
    pub fn as_ints(self) -> Option<Vec<i64>> {
        /// A splat stands for more elements than memory holds, so only short ones are spelled out.
        const LONGEST_SPLAT: i64 = 1 << 20;
        match self.0 {
            AttrKind::Array(items) => items.iter().map(|item| item.as_int()).collect(),
            AttrKind::DenseArray { element, values } if !element.is_float() => Some(values.clone()),
            AttrKind::Dense { ty, values } if !ty.element().is_float() && ty.rank()? <= 1 => {
                match values[..] {
                    [value] => Some(vec![
                        value;
                        ty.element_count().filter(|&n| n <= LONGEST_SPLAT)?
                            as usize
                    ]),
                    _ => Some(values.clone()),
                }
            }
            _ => None,
        }
    }

    /// The one value of splat dense elements.
    pub fn splat_value(self) -> Option<Attr> {
        match self.0 {
            AttrKind::Dense { ty, values } if values.len() == 1 => {
                Some(Attr::from_bits(values[0], ty.element()))
            }
            _ => None,
        }
    }

    /// The type of a typed attribute: a number or dense elements.
    pub fn ty(self) -> Option<Type> {
        match self.0 {
            AttrKind::Integer { ty, .. }
            | AttrKind::Float { ty, .. }
            | AttrKind::Dense { ty, .. } => Some(*ty),
            AttrKind::Opaque { ty, .. } => *ty,
            _ => None,
        }
    }

    /// Dense elements under another type with the same element type: any shape for a splat, as
    /// many elements otherwise.
    pub fn with_type(self, new: Type) -> Option<Attr> {
        let AttrKind::Dense { ty, values } = self.0 else { return None };
        let fits = values.len() == 1 || ty.element_count() == new.element_count();
        (fits && new.shape().is_some() && ty.element() == new.element())
            .then(|| Attr::dense(new, values.clone()))
    }

    /// The full name of a dialect attribute, without the `#`.
    pub fn dialect_name(self) -> Option<Symbol> {
        if let AttrKind::Dialect { name, .. } = self.0 { Some(*name) } else { None }
    }

    /// The parameters of a dialect attribute; empty for other attributes.
    pub fn params(self) -> &'static [Param] {
        if let AttrKind::Dialect { params, .. } = self.0 { params } else { &[] }
    }

    /// The named entries of a dictionary or dialect attribute, in braces or not, in written order.
    pub fn fields(self) -> impl Iterator<Item = (Symbol, Attr)> {
        let params = self.params().iter().flat_map(|param| {
            let braced =
                param.value.as_dictionary().filter(|_| param.name.is_none()).unwrap_or_default();
            param.name.map(|name| (name, param.value)).into_iter().chain(braced.iter().copied())
        });
        self.as_dictionary().unwrap_or_default().iter().copied().chain(params)
    }

    /// The field with this name, given as `&str` or [`Symbol`]. Fields left at their default are absent.
    pub fn field<K>(self, name: K) -> Option<Attr>
    where
        Symbol: PartialEq<K>,
    {
        self.fields().find(|field| field.0 == name).map(|field| field.1)
    }
}
