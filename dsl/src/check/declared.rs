//! What the dialects' declarations say of the names in a rule.

use rewarp_ir::{
    Attr, AttrClass, AttrField, Diagnostic, OpSpec, Registry, Symbol, Trait, Type, did_you_mean,
};
use rewarp_syntax::ast::{Name, Span};

use super::{Checker, Typed};
use crate::CURSOR;
use crate::code::{ATTR_KINDS, Classes, Codec, Const, TYPE_KINDS};
use crate::program::Referent;
use crate::ty::Ty;

impl Classes {
    /// An op's name has a dot, and a trait's starts with a capital.
    pub(super) fn as_written(names: &[Name]) -> Self {
        let symbols = names.iter().map(|name| Symbol::new(&name.text));
        let (traits, names) =
            symbols.partition(|name| !name.contains('.') && name.starts_with(char::is_uppercase));
        Self { names, traits }
    }

    pub(super) fn op_type(&self) -> Ty {
        if self.traits.is_empty() { Ty::Op(self.names.as_slice().into()) } else { Ty::op() }
    }
}

impl Checker<'_> {
    /// The declaration of an op, if the file being checked sees it.
    pub(super) fn spec(&self, name: Symbol) -> Option<&'static OpSpec> {
        let sees = |file: &crate::load::Loaded| {
            file.td_dialects.iter().any(|dialect| dialect == name.dialect())
        };
        let visible = !self.is_pdll() || self.files.iter().any(sees);
        visible.then(|| self.program.registry.op(&name)).flatten()
    }

    /// The declarations of all the alternatives, or none if one lacks it.
    pub(super) fn specs(&self, ty: &Ty) -> Vec<&'static OpSpec> {
        let Ty::Op(names) = ty.present() else { return Vec::new() };
        names.iter().map(|&name| self.spec(name)).collect::<Option<_>>().unwrap_or_default()
    }

    /// Is the file being checked known to spell its names right? Looking them up would load their declarations.
    fn is_trusted(&self) -> bool {
        self.files[self.cx.file].origin.built_in && !self.environment.thorough
    }

    /// Checks the right side of `is`.
    pub(super) fn classes(&mut self, subject: &Typed, names: &[Name]) -> Classes {
        let kinds = match subject.ty.present() {
            Ty::Op(_) | Ty::Value => return self.op_classes(names),
            Ty::Enum(name, cases) => return self.case_classes(*name, cases, names),
            Ty::Type => TYPE_KINDS,
            Ty::Attr(_) => ATTR_KINDS,
            _ => {
                self.unfit(subject, "cannot be tested with `is`");
                return Classes::default();
            }
        };
        for name in names {
            if kinds == ATTR_KINDS {
                self.offer_attrs(name);
            }
            if !name.text.contains('.') && !kinds.contains(&name.text.as_str()) {
                let registry = &self.program.registry;
                let full = self.search_dialects(|dialect| {
                    let full = format!("{dialect}.{}", name.text);
                    registry.attr(&full).or(registry.ty(&full)).map(|_| full)
                });
                let message = format!(
                    "`{}` is neither a name with its dialect nor a kind of `{}`",
                    name.text,
                    subject.ty.present()
                );
                let problem = self.error(name.span, message).suggest(&name.text, kinds);
                match full {
                    Some(full) => problem.note(format!("did you mean `{full}`?")),
                    None => problem.note(format!("the kinds are {}", kinds.join(", "))),
                };
            } else if name.text.contains('.') && kinds == ATTR_KINDS {
                let dialect = self.name_dialect(name).dialect();
                if !self.is_trusted() {
                    let known = self.program.registry.attrs(dialect);
                    self.misspelt(
                        name,
                        "attribute",
                        &Vec::from_iter(known.iter().map(|spec| spec.name)),
                    );
                }
            }
        }
        Classes::as_written(names)
    }

    pub(super) fn op_classes(&mut self, names: &[Name]) -> Classes {
        let classes = Classes::as_written(names);
        for name in names {
            self.offer(name, |registry, dialect| {
                let specs = registry.ops(dialect).into_iter();
                specs.flat_map(|spec| spec.traits.iter().copied().chain([spec.name])).collect()
            });
            if classes.traits.iter().any(|known| *known == name.text.as_str()) {
                self.check_trait(name);
            } else if name.text.contains('.') {
                self.check_op_name(name);
            } else {
                self.error(
                    name.span,
                    format!("an op's name starts with its dialect, as in `arith.{}`", name.text),
                );
            }
        }
        classes
    }

    /// If an editor's cursor is in a name, lists for it what each dialect declares.
    fn offer(&mut self, name: &Name, declared: fn(&Registry, &str) -> Vec<Symbol>) {
        if name.text.ends_with(CURSOR) {
            let registry = &self.program.registry;
            let known =
                Vec::from_iter(registry.dialects().iter().flat_map(|own| declared(registry, own)));
            self.error(name.span, "this name is unfinished").suggest(CURSOR, &known);
        }
    }

    pub(super) fn offer_attrs(&mut self, name: &Name) {
        self.offer(name, |registry, dialect| {
            registry.attrs(dialect).iter().map(|spec| spec.name).collect()
        });
    }

    pub(super) fn name_dialect(&mut self, name: &Name) -> Symbol {
        let symbol = Symbol::new(&name.text);
        if !self.dialects.contains(&symbol.dialect()) {
            self.dialects.push(symbol.dialect());
        }
        self.refer(name.span, &Ty::Never, Referent::Declared(symbol));
        symbol
    }

    fn check_op_name(&mut self, name: &Name) {
        let symbol = self.name_dialect(name);
        let is_pdll = self.is_pdll();
        if (is_pdll && !self.environment.thorough)
            || self.is_trusted()
            || self.program.registry.op(&symbol).is_some()
        {
            return;
        }
        let registry = &self.program.registry;
        let dialects = registry.dialects();
        let meant = did_you_mean(symbol.dialect(), &dialects);
        let dialect = if dialects.iter().any(|known| known == symbol.dialect()) {
            Some(symbol.dialect().to_owned())
        } else {
            meant.map(|name| name.to_string())
        };
        let known: Vec<_> = dialect
            .iter()
            .flat_map(|dialect| registry.ops(dialect))
            .map(|spec| spec.name)
            .collect();
        let is_partial = registry.dialect(symbol.dialect()).is_some_and(|own| own.is_partial);
        if dialect.as_deref() == Some(symbol.dialect()) && !is_pdll && !is_partial {
            let refusal = registry.dialect(symbol.dialect()).and_then(|own| own.refusal.clone());
            let advice = refusal.unwrap_or_else(|| {
                format!("if the op exists, declare it in a rule file: `Op {symbol}(...) -> (...);`")
            });
            self.error(name.span, format!("`{symbol}` is not declared"))
                .suggest(&name.text, &known)
                .note(advice);
        } else {
            self.misspelt(name, "op", &known);
        }
    }

    /// Warns of a name that is not known, but is close to one that is.
    pub(super) fn misspelt(&mut self, name: &Name, what: &str, known: &[Symbol]) {
        if !known.iter().any(|known| *known == name.text.as_str())
            && (name.text.ends_with(CURSOR) || did_you_mean(&name.text, known).is_some())
        {
            self.problems
                .warning(name.span, format!("no {what} `{}` is declared", name.text))
                .suggest(&name.text, known);
        }
    }

    /// What `find` gives for each dialect: first those that the rules have named, then the rest.
    pub(super) fn search_dialects<T>(&self, find: impl Fn(&str) -> Option<T>) -> Option<T> {
        let named = self.dialects.iter().find_map(|dialect| find(dialect));
        named.or_else(|| self.program.registry.dialects().iter().find_map(|dialect| find(dialect)))
    }

    fn check_trait(&mut self, name: &Name) {
        let registry = &self.program.registry;
        let declares = |dialect: &str| {
            registry
                .ops(dialect)
                .iter()
                .any(|spec| spec.has_trait(name.text.as_str()))
                .then_some(())
        };
        if !self.is_trusted()
            && Trait::ALL.iter().all(|known| known.name() != name.text)
            && self.search_dialects(declares).is_none()
        {
            let specs = registry.dialects().into_iter().flat_map(|dialect| registry.ops(&dialect));
            let known: Vec<Symbol> = specs.flat_map(|spec| spec.traits.iter().copied()).collect();
            self.error(name.span, format!("no op has the trait `{}`", name.text))
                .suggest(&name.text, &known);
        }
    }

    /// The declared attribute of an op that a pattern names.
    pub(super) fn attr_field(
        &mut self,
        specs: &[&'static OpSpec],
        name: &Name,
    ) -> Option<&'static AttrField> {
        let found = specs.iter().find_map(|spec| spec.attr(&name.text));
        if found.is_none() {
            let known: Vec<_> =
                specs.iter().flat_map(|spec| &spec.attrs).map(|field| field.name).collect();
            self.misspelt(name, "attribute", &known);
        }
        found
    }

    pub(super) fn type_literal(&mut self, text: &Name, span: Span) -> Typed {
        let parsed = Type::parse(&text.text, &self.program.registry);
        self.literal(parsed.map(Const::Type), Ty::Type, span)
    }

    pub(super) fn attr_literal(&mut self, text: &Name, span: Span) -> Typed {
        let parsed = Attr::parse(&text.text, &self.program.registry);
        self.literal(parsed.map(Const::Attr), Ty::attr(), span)
    }

    fn literal(&mut self, parsed: Result<Const, Diagnostic>, ty: Ty, span: Span) -> Typed {
        match parsed {
            Ok(value) => Typed::constant(value, ty, span),
            Err(error) => self.fail(span, format!("this is not MLIR: {}", error.message)),
        }
    }
}

/// The plain value that a declared attribute reads as, if it is not just an `Attr`.
pub(super) fn codec_of(class: &AttrClass) -> Option<Codec> {
    Some(match class {
        AttrClass::Unit => Codec::Flag,
        AttrClass::Bool => Codec::Bool,
        AttrClass::Int(_) => Codec::Int,
        AttrClass::Float(_) => Codec::Float,
        AttrClass::String | AttrClass::Keyword | AttrClass::SymbolRef => Codec::String,
        AttrClass::Type => Codec::Type,
        AttrClass::DenseArray(element) if !element.is_float() => Codec::Ints,
        AttrClass::Array(item) => Codec::List(codec_of(item).map(Box::new)),
        AttrClass::Enum(spec) if spec.separator.is_some() => Codec::Flags(spec.clone()),
        AttrClass::Enum(spec) => Codec::Enum(spec.clone()),
        _ => return None,
    })
}

/// How to read an attribute that has no declaration as a value of this type.
pub(super) fn codec_for(ty: &Ty) -> Option<Codec> {
    Some(match ty.present() {
        Ty::Bool => Codec::Bool,
        Ty::Int => Codec::Int,
        Ty::Float => Codec::Float,
        Ty::String => Codec::String,
        Ty::Type => Codec::Type,
        Ty::List(item) if **item == Ty::Int => Codec::Ints,
        Ty::List(item) if item.fits(&Ty::attr()) => Codec::List(None),
        Ty::List(item) => Codec::List(Some(Box::new(codec_for(item)?))),
        _ => return None,
    })
}

impl Codec {
    pub(super) fn ty(&self) -> Ty {
        match self {
            Codec::Bool | Codec::Flag => Ty::Bool,
            Codec::Int => Ty::Int,
            Codec::Float => Ty::Float,
            Codec::String | Codec::Enum(_) => Ty::String,
            Codec::Type => Ty::Type,
            Codec::Ints => Ty::list(Ty::Int),
            Codec::Flags(_) => Ty::list(Ty::String),
            Codec::List(item) => Ty::list(item.as_ref().map_or(Ty::attr(), |item| item.ty())),
        }
    }
}
