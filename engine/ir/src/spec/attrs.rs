//! Declarations of attributes: an op's, a dialect's, and enums.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Attr, AttrKind, Origin, Param, Symbol, Type};

/// What kind of attribute a declared name holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum AttrClass {
    Any,
    /// Present or absent.
    Unit,
    Bool,
    /// An integer of this type.
    Int(Type),
    /// A float of this type.
    Float(Type),
    String,
    /// `array<i32: ...>` of this element type.
    DenseArray(Type),
    /// `[...]` of this kind of item.
    Array(Box<AttrClass>),
    Dictionary,
    Type,
    SymbolRef,
    AffineMap,
    /// A bare word among a dialect's parameters.
    Keyword,
    Enum(#[serde(with = "crate::saved::enumeration")] Arc<EnumSpec>),
    /// A dialect attribute of this name.
    Dialect(Symbol),
}

impl AttrClass {
    /// The enum, if this is one.
    pub fn as_enum(&self) -> Option<&EnumSpec> {
        if let AttrClass::Enum(spec) = self { Some(spec) } else { None }
    }

    /// Is `attr` of this kind?
    pub fn accepts(&self, attr: Attr) -> bool {
        match (self, attr.kind()) {
            (AttrClass::Any, _)
            | (AttrClass::Unit, AttrKind::Unit)
            | (AttrClass::String, AttrKind::String(_) | AttrKind::Opaque { .. })
            | (AttrClass::Dictionary, AttrKind::Dictionary(_))
            | (AttrClass::Type, AttrKind::Type(_))
            | (AttrClass::SymbolRef, AttrKind::SymbolRef(_))
            | (AttrClass::AffineMap, AttrKind::AffineMap(_))
            | (AttrClass::Keyword, AttrKind::Keyword(_)) => true,
            (AttrClass::Bool, _) => attr.as_bool().is_some(),
            (AttrClass::Int(wanted), AttrKind::Integer { ty, .. })
            | (AttrClass::Float(wanted), AttrKind::Float { ty, .. })
            | (AttrClass::DenseArray(wanted), AttrKind::DenseArray { element: ty, .. }) => {
                wanted == ty
            }
            (AttrClass::Array(class), AttrKind::Array(items)) => {
                items.iter().all(|&item| class.accepts(item))
            }
            (AttrClass::Enum(spec), _) => spec.accepts(attr),
            (AttrClass::Dialect(wanted), AttrKind::Dialect { name, .. }) => wanted == name,
            _ => false,
        }
    }

    /// `attr` in this kind's stored form: a number takes the declared type, a list of integers becomes
    /// a dense array, a string becomes an enum case. `None` if it cannot be one.
    pub fn coerce(&self, attr: Attr) -> Option<Attr> {
        if self.accepts(attr) {
            return Some(attr);
        }
        match self {
            AttrClass::Int(ty) => attr.as_int().map(|value| Attr::int(value, *ty)),
            AttrClass::Float(ty) => attr
                .as_float()
                .or(attr.as_int().map(|value| value as f64))
                .map(|value| Attr::float(value, *ty)),
            AttrClass::DenseArray(element) => {
                attr.as_ints().map(|values| Attr::dense_array(*element, &values))
            }
            AttrClass::Array(class) => {
                let items = attr.as_array().or_else(|| Attr::ints(&attr.as_ints()?).as_array())?;
                items
                    .iter()
                    .map(|&item| class.coerce(item))
                    .collect::<Option<Vec<_>>>()
                    .map(Attr::array)
            }
            AttrClass::Unit => (attr.as_bool() == Some(true)).then(Attr::unit),
            AttrClass::SymbolRef => attr.as_str().map(Attr::symbol_ref),
            AttrClass::Keyword => attr.as_str().map(Attr::keyword),
            AttrClass::Enum(spec) => match attr.as_int() {
                Some(number) => spec.attr_of(&spec.cases.iter().find(|case| case.1 == number)?.0),
                None => spec.attr_of(attr.as_str()?),
            },
            _ => None,
        }
    }
}

/// The kind as a declaration writes it.
impl fmt::Display for AttrClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            AttrClass::Int(ty) | AttrClass::Float(ty) => write!(f, "{ty}"),
            AttrClass::DenseArray(element) => write!(f, "DenseArray({element})"),
            AttrClass::Array(item) => write!(f, "[{item}]"),
            AttrClass::Enum(spec) => f.write_str(&spec.name),
            AttrClass::Dialect(name) => f.write_str(name),
            _ => write!(f, "{self:?}"),
        }
    }
}

/// A declared attribute of an op, or field of a dialect attribute or type.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct AttrField {
    pub name: Symbol,
    pub kind: AttrClass,
    /// May it be absent? True of units and of fields with a default.
    pub optional: bool,
    pub default: Option<Attr>,
}

/// How an enum's case is held in an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum EnumStorage {
    /// As its number, of this type.
    Int(Type),
    /// As `#name<case>`.
    Attr(Symbol),
    /// As `#dialect<mnemonic case>`.
    Tagged(Symbol, Symbol),
}

/// The declaration of an enum.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct EnumSpec {
    pub name: Symbol,
    pub cases: Vec<(Symbol, i64)>,
    pub storage: EnumStorage,
    /// For a set of bits, the text that joins its cases.
    pub separator: Option<Symbol>,
    /// The type of the plain number that older versions of the dialect have in its place.
    pub legacy: Option<Type>,
    pub origin: Origin,
}

impl EnumSpec {
    /// The stored form of a case, or of several flags joined by `,` or `|`.
    pub fn attr_of(&self, text: &str) -> Option<Attr> {
        let number =
            |word: &str| self.cases.iter().find(|case| case.0 == word.trim()).map(|case| case.1);
        let number = match self.separator {
            Some(_) => {
                text.split([',', '|']).try_fold(0, |bits, word| Some(bits | number(word)?))?
            }
            None => number(text)?,
        };
        let words = || {
            self.cases_in(number)
                .unwrap_or_default()
                .into_iter()
                .map(|case| Param::positional(Attr::keyword(case)))
        };
        Some(match self.storage {
            EnumStorage::Int(ty) => Attr::int(number, ty),
            EnumStorage::Attr(name) => Attr::dialect(name, words().collect()),
            EnumStorage::Tagged(dialect, mnemonic) => {
                let case = Attr::keyword(self.join(&self.cases_in(number)?).as_str());
                Attr::dialect(
                    dialect,
                    vec![
                        Param::positional(Attr::keyword(mnemonic)),
                        Param { spaced: true, ..Param::positional(case) },
                    ],
                )
            }
        })
    }

    /// The case that `attr` holds, if it holds exactly one.
    pub fn case_of(&self, attr: Attr) -> Option<Symbol> {
        self.cases_of(attr).filter(|cases| cases.len() == 1).map(|cases| cases[0])
    }

    /// The case or the flags that `attr` holds.
    pub fn cases_of(&self, attr: Attr) -> Option<Vec<Symbol>> {
        let words = match self.storage {
            EnumStorage::Int(ty) => {
                return self.cases_in(attr.as_int().filter(|_| attr.ty() == Some(ty))?);
            }
            _ if attr.dialect_name() == Some(self.name) => attr.params(),
            EnumStorage::Tagged(dialect, _) if attr.dialect_name() == Some(dialect) => {
                attr.params().get(1..)?
            }
            _ => return None,
        };
        let mut cases = Vec::new();
        for param in words {
            let text = if let AttrKind::Opaque { text, .. } = param.value.kind() {
                text
            } else {
                param.value.as_str()?
            };
            for word in text.split('|') {
                cases.push(self.cases.iter().find(|case| case.0 == word.trim())?.0);
            }
        }
        (cases.len() == 1 || self.separator.is_some() && !cases.is_empty()).then_some(cases)
    }

    /// Cases as custom form writes them.
    pub fn join(&self, cases: &[Symbol]) -> String {
        cases
            .iter()
            .map(|case| case.as_str())
            .collect::<Vec<_>>()
            .join(self.separator.map_or("", Symbol::as_str))
    }

    fn accepts(&self, attr: Attr) -> bool {
        self.legacy.is_some() && self.legacy == attr.ty() || self.cases_of(attr).is_some()
    }

    fn cases_in(&self, number: i64) -> Option<Vec<Symbol>> {
        if let Some(case) = self.cases.iter().find(|case| case.1 == number) {
            return Some(vec![case.0]);
        }
        let flags =
            || self.cases.iter().filter(|case| case.1.count_ones() == 1 && case.1 & number != 0);
        let covered = number != 0 && flags().fold(0, |bits, case| bits | case.1) == number;
        (self.separator.is_some() && covered).then(|| flags().map(|case| case.0).collect())
    }
}

/// How a dialect attribute or type writes its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParamStyle {
    /// `<{a = 1, b = 2}>`
    Braced,
    /// `<a = 1, b = 2>`
    Named,
    /// `<1, 2>`
    Positional,
}

/// The declaration of a dialect attribute or type. Text with other fields is kept as it is written.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct AttrSpec {
    pub name: Symbol,
    /// In the order in which they are written.
    pub fields: Vec<AttrField>,
    pub style: ParamStyle,
    /// The fields that are written even at their default.
    pub always: Vec<Symbol>,
    /// The stem of the aliases that the printer makes for it: `blocked` gives `#blocked`, `#blocked1`, ...
    pub alias: Option<Symbol>,
    pub origin: Origin,
}

impl AttrSpec {
    /// The declared field with this name.
    pub fn field(&self, name: &str) -> Option<&AttrField> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// A field of `attr`, by name whatever the style, or its default.
    pub fn get(&self, attr: Attr, name: &str) -> Option<Attr> {
        self.get_in(attr.params(), name)
            .or_else(|| attr.field(name))
            .or_else(|| self.field(name)?.default)
    }

    /// A field of the dialect type `ty`, by name whatever the style, or its default.
    pub fn get_of_type(&self, ty: Type, name: &str) -> Option<Attr> {
        self.get_in(ty.params(), name).or_else(|| self.field(name)?.default)
    }

    fn get_in(&self, params: &[Param], name: &str) -> Option<Attr> {
        match self.style {
            ParamStyle::Positional => {
                params.get(self.fields.iter().position(|field| field.name == name)?)
            }
            _ => params.iter().find(|param| param.name.is_some_and(|given| given == name)),
        }
        .map(|param| param.value)
    }

    /// The attribute with these fields, in the form that the parser gives it: fields in declared
    /// order and of their declared kinds, defaults left out. The error says what is wrong.
    pub fn build(&self, given: &[(Symbol, Attr)]) -> Result<Attr, String> {
        self.build_params(given).map(|params| Attr::dialect(self.name, params))
    }

    /// The parameters that [`build`](Self::build) gives its attribute.
    pub fn build_params(&self, given: &[(Symbol, Attr)]) -> Result<Vec<Param>, String> {
        if let Some((name, _)) = given.iter().find(|entry| self.field(&entry.0).is_none()) {
            return Err(format!("`{}` has no field `{name}`", self.name));
        }
        let mut fields = Vec::new();
        for field in &self.fields {
            let Some(&(name, value)) = given.iter().rfind(|entry| entry.0 == field.name) else {
                if !field.optional {
                    return Err(format!("`{}` needs the field `{}`", self.name, field.name));
                }
                fields.extend(field.default.map(|default| (field, default)));
                continue;
            };
            let wrong = || {
                format!(
                    "the field `{name}` of `{}` is {}, which `{value}` is not",
                    self.name, field.kind
                )
            };
            fields.push((field, field.kind.coerce(value).ok_or_else(wrong)?));
        }
        let is_default = |entry: &(&AttrField, Attr)| {
            entry.0.default == Some(entry.1) && !self.always.contains(&entry.0.name)
        };
        if self.style == ParamStyle::Positional {
            while fields.pop_if(|last| is_default(last)).is_some() {}
            return Ok(fields.into_iter().map(|entry| Param::positional(entry.1)).collect());
        }
        let named = fields
            .into_iter()
            .filter(|entry| !is_default(entry))
            .map(|(field, value)| (field.name, value));
        Ok(match self.style {
            ParamStyle::Braced if !self.fields.is_empty() => {
                vec![Param::positional(Attr::new(AttrKind::Dictionary(named.collect())))]
            }
            _ => named.map(|(name, value)| Param::named(name, value)).collect(),
        })
    }
}
