//! Attributes of ops, and the declarations of dialect attributes, types and enums.

use rewarp_ir::{
    Attr, AttrClass, AttrField, AttrSpec, EnumSpec, EnumStorage, ParamStyle, Symbol, Type,
};
use rewarp_syntax::ast::{Declaration, Field, Name, Suffix, Term, TermKind};

use super::{Declared, Declarer, symbol};

const CLASSES: [(&str, AttrClass); 9] = [
    ("Any", AttrClass::Any),
    ("Unit", AttrClass::Unit),
    ("Bool", AttrClass::Bool),
    ("String", AttrClass::String),
    ("Dictionary", AttrClass::Dictionary),
    ("Type", AttrClass::Type),
    ("SymbolRef", AttrClass::SymbolRef),
    ("AffineMap", AttrClass::AffineMap),
    ("Keyword", AttrClass::Keyword),
];

impl Declarer<'_> {
    /// `name: class`, `name: class?` or `name: class = default`.
    pub(super) fn attr_field(&self, field: &Field) -> Declared<AttrField> {
        if field.term.suffix == Some(Suffix::Variadic) {
            return self.fail(field.term.span, "a list of attributes is written `[Class]`");
        }
        let kind = self.attr_class(&field.term)?;
        let default = field.default.as_ref().map(|term| self.default(term, &kind)).transpose()?;
        let optional =
            field.term.suffix.is_some() || default.is_some() || matches!(kind, AttrClass::Unit);
        Ok(AttrField { name: self.label(field)?, kind, optional, default })
    }

    fn attr_class(&self, term: &Term) -> Declared<AttrClass> {
        match &term.kind {
            TermKind::Name(name) if name.contains('.') => {
                let own = self.made.enums.iter().find(|spec| spec.name == name.as_str());
                let spec = own.or_else(|| self.registry.enumeration(name));
                Ok(spec.map_or_else(
                    || AttrClass::Dialect(Symbol::new(name)),
                    |spec| AttrClass::Enum(spec.clone()),
                ))
            }
            TermKind::Name(word) => match CLASSES.into_iter().find(|class| class.0 == word) {
                Some((_, class)) => Ok(class),
                None => self.number_type(term).map(|ty| {
                    if ty.is_float() { AttrClass::Float(ty) } else { AttrClass::Int(ty) }
                }),
            },
            TermKind::List(items) if items.len() == 1 => {
                Ok(AttrClass::Array(Box::new(self.attr_class(&items[0])?)))
            }
            TermKind::Call(name, items) if name.text == "DenseArray" && items.len() == 1 => {
                self.number_type(self.bare(&items[0])?).map(AttrClass::DenseArray)
            }
            _ => self.fail(
                term.span,
                "expected a class of attribute, such as `i32`, `[String]` or `DenseArray(i64)`",
            ),
        }
    }

    fn number_type(&self, term: &Term) -> Declared<Type> {
        let word = self.word(term)?;
        Type::scalar(word)
            .filter(|ty| ty.bit_width().is_some_and(|width| (1..=64).contains(&width)))
            .ok_or_else(|| {
                self.error(
                    term.span,
                    format!("`{word}` is neither a class of attribute nor a type of number"),
                )
                .suggest(word, CLASSES.map(|class| class.0))
            })
    }

    fn default(&self, term: &Term, class: &AttrClass) -> Declared<Attr> {
        let written = match (&term.kind, class) {
            (TermKind::String(text), AttrClass::String | AttrClass::Enum(_)) => Attr::string(text),
            _ => self.attr_value(term)?,
        };
        class
            .coerce(written)
            .ok_or_else(|| self.error(term.span, format!("this is not a value of {class}")))
    }

    /// A string here holds MLIR text.
    fn attr_value(&self, term: &Term) -> Declared<Attr> {
        match &term.kind {
            TermKind::Int(value) => Ok(Attr::i64(*value)),
            TermKind::Name(word) => {
                Ok(word.parse().map_or_else(|_| Attr::keyword(word.as_str()), Attr::bool))
            }
            TermKind::String(text) => Attr::parse(text, self.registry)
                .map_err(|error| self.error(term.span, error.message)),
            TermKind::List(items) => items
                .iter()
                .map(|item| self.attr_value(item))
                .collect::<Declared<Vec<_>>>()
                .map(Attr::array),
            TermKind::Call(..) => self.fail(term.span, "expected a value"),
        }
    }

    pub(super) fn attr_spec(&self, name: &Name, declaration: &Declaration) -> Declared<AttrSpec> {
        let fields = declaration.params.iter().flatten().map(|field| self.attr_field(field));
        let mut spec = AttrSpec {
            name: symbol(name),
            fields: fields.collect::<Declared<_>>()?,
            style: ParamStyle::Positional,
            always: Vec::new(),
            alias: None,
            origin: self.origin(name, declaration),
        };
        for clause in &declaration.clauses {
            let term = self.only_term(clause)?;
            match (clause.word.text.as_str(), self.word(term)?) {
                ("alias", stem) if !stem.contains('.') && stem.is_ascii() => {
                    spec.alias = Some(stem.into())
                }
                ("alias", _) => return self.fail(term.span, "an alias is one word in ASCII"),
                ("always", field) if spec.field(field).is_some() => spec.always.push(field.into()),
                ("always", field) => {
                    return self.fail(term.span, format!("there is no field `{field}`"));
                }
                ("style", "braced") => spec.style = ParamStyle::Braced,
                ("style", "named") => spec.style = ParamStyle::Named,
                ("style", "positional") => spec.style = ParamStyle::Positional,
                ("style", word) => {
                    return Err(self.unknown(
                        term.span,
                        "style",
                        word,
                        &["braced", "named", "positional"],
                    ));
                }
                _ => return Err(self.unknown_clause(clause, &["alias", "always", "style"])),
            }
        }
        Ok(spec)
    }

    pub(super) fn enum_spec(&self, name: &Name, declaration: &Declaration) -> Declared<EnumSpec> {
        let mut spec = EnumSpec {
            name: symbol(name),
            cases: Vec::new(),
            storage: EnumStorage::Attr(symbol(name)),
            separator: None,
            legacy: None,
            origin: self.origin(name, declaration),
        };
        for clause in &declaration.clauses {
            let term = self.only_term(clause)?;
            match clause.word.text.as_str() {
                "flags" => spec.separator = Some(self.string(term)?.into()),
                "stored" if self.word(term)? == "tagged" => {
                    let (dialect, mnemonic) = name.text.split_once('.').unwrap_or_default();
                    spec.storage = EnumStorage::Tagged(dialect.into(), mnemonic.into());
                }
                "legacy" => spec.legacy = Some(self.number_type(term)?),
                "stored" => spec.storage = EnumStorage::Int(self.number_type(term)?),
                _ => return Err(self.unknown_clause(clause, &["flags", "legacy", "stored"])),
            }
        }
        for case in declaration.params.iter().flatten() {
            let (TermKind::Name(word) | TermKind::String(word)) = &case.term.kind else {
                return self.fail(case.term.span, "a case is a word or a string");
            };
            let number = match &case.default {
                None => spec.cases.last().map_or(0, |&(_, last)| {
                    last.wrapping_add(if spec.separator.is_some() { last.max(1) } else { 1 })
                }),
                Some(Term { kind: TermKind::Int(number), .. }) => *number,
                Some(term) => return self.fail(term.span, "expected a number"),
            };
            spec.cases.push((Symbol::new(word), number));
        }
        Ok(spec)
    }
}
