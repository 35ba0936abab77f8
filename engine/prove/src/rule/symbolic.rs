//! Values of the rule language that depend on unknowns.

use std::rc::Rc;

use rewarp_dsl::code::FunctionId;
use rewarp_ir::{Attr, EnumSpec, FloatKind, Symbol, Type};
use rewarp_rewrite::Val;

use super::graph::{OpId, ValueId};
use crate::semantics::{attribute_of, flags_of, number_of};
use crate::term::{Sort, Term};

pub(super) const INT: Sort = Sort::Bits(64);
pub(super) const FLOAT: Sort = Sort::Float(FloatKind::F64);

/// An element of a list, with the condition under which the list has it.
pub(super) type Item = (Term, Symbolic);

#[derive(Clone, Debug, Default)]
pub(super) enum Symbolic {
    #[default]
    None,
    /// A `Bool`, an `Int` or a `Float`.
    Scalar(Term),
    String(Symbol),
    Type(Type),
    /// One that is known, and is neither a number nor flags.
    Attr(Attr),
    Number(Number),
    Flags(Flags),
    Value(ValueId),
    Op(OpId),
    Use(OpId, usize),
    /// A list or a tuple.
    List(Rc<Vec<Item>>),
    Map(Rc<Vec<(Symbolic, Symbolic)>>),
    Function(FunctionId, Rc<[Symbolic]>),
    /// The first if the condition holds, and else the second. Only the second can be `none`.
    Either(Term, Rc<(Symbolic, Symbolic)>),
}

/// The attribute of a constant.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    pub ty: Type,
    /// Those of one element.
    pub bits: Term,
    /// Whether all elements are the same. True of a scalar.
    pub is_uniform: Term,
}

/// An attribute that holds a set of flags.
#[derive(Clone, Debug)]
pub(super) struct Flags {
    pub spec: &'static EnumSpec,
    /// Each single flag, with whether it is set.
    pub flags: Rc<[(Symbol, Term)]>,
}

impl Flags {
    /// `is_set` gets each flag's number.
    pub fn new(spec: &'static EnumSpec, mut is_set: impl FnMut(i64) -> Term) -> Flags {
        let single = spec.cases.iter().filter(|case| case.1.count_ones() == 1);
        Flags { spec, flags: single.map(|&(name, number)| (name, is_set(number))).collect() }
    }

    pub fn of(spec: &'static EnumSpec, attr: Attr) -> Option<Flags> {
        Some(Flags { spec, flags: flags_of(spec, attr)?.into() })
    }

    /// The names of those that are set, with each name that stands for several.
    pub fn names(&self) -> Symbolic {
        let single = || self.spec.cases.iter().filter(|case| case.1.count_ones() == 1);
        let cases = self.spec.cases.iter().filter(|case| case.1 != 0).map(|&(name, number)| {
            let parts = single().zip(self.flags.iter()).filter(|(case, _)| case.1 & number != 0);
            (Term::all(parts.map(|(_, flag)| flag.1)), Symbolic::String(name))
        });
        Symbolic::sparse(cases)
    }

    /// The attribute, if `is_set` decides each flag.
    pub fn attribute(&self, is_set: impl Fn(Term) -> Option<bool>) -> Option<Attr> {
        let mut names = Vec::new();
        for &(name, flag) in self.flags.iter() {
            names.extend(is_set(flag)?.then_some(name));
        }
        let none = self.spec.cases.iter().find(|case| case.1 == 0).map(|case| case.0);
        names.extend(none.filter(|_| names.is_empty()));
        self.spec.attr_of(&self.spec.join(&names))
    }
}

impl From<Term> for Symbolic {
    fn from(term: Term) -> Symbolic {
        Symbolic::Scalar(term)
    }
}

pub(super) fn int(value: impl TryInto<i128>) -> Term {
    Term::int(value.try_into().unwrap_or_default(), 64)
}

impl Symbolic {
    pub fn list(items: impl IntoIterator<Item = Symbolic>) -> Symbolic {
        Symbolic::sparse(items.into_iter().map(|item| (true.into(), item)))
    }

    pub fn sparse(items: impl IntoIterator<Item = Item>) -> Symbolic {
        Symbolic::List(Rc::new(items.into_iter().filter(|item| !item.0.is_false()).collect()))
    }

    /// This value if the condition holds, and else `none`.
    pub fn when(self, condition: Term) -> Symbolic {
        let (is_present, value) = self.split();
        let is_present = is_present & condition;
        match is_present.as_bool() {
            Some(true) => value,
            Some(false) => Symbolic::None,
            None => Symbolic::Either(is_present, Rc::new((value, Symbolic::None))),
        }
    }

    /// Whether it is not `none`, and what it is then.
    pub fn split(self) -> (Term, Symbolic) {
        match self {
            Symbolic::None => (false.into(), self),
            Symbolic::Either(is_present, both) if matches!(both.1, Symbolic::None) => {
                (is_present, both.0.clone())
            }
            _ => (true.into(), self),
        }
    }

    pub fn is_present(&self) -> Term {
        self.clone().split().0
    }

    /// `a` if the condition holds, and else `b`.
    pub fn merge(condition: Term, a: &Symbolic, b: &Symbolic) -> Symbolic {
        use Symbolic::*;
        if let Some(holds) = condition.as_bool() {
            return if holds { a } else { b }.clone();
        }
        let ((has_a, a), (has_b, b)) = (a.clone().split(), b.clone().split());
        let merged = match (a, b) {
            (None, only) | (only, None) => only,
            (Scalar(a), Scalar(b)) if a.sort == b.sort => Scalar(condition.if_else(a, b)),
            (Number(a), Number(b)) if a.ty == b.ty => Number(self::Number {
                ty: a.ty,
                bits: condition.if_else(a.bits, b.bits),
                is_uniform: condition.if_else(a.is_uniform, b.is_uniform),
            }),
            (a, b) if a.is_identical(&b) => a,
            (List(a), List(b)) => {
                let absent = (Term::from(false), None);
                Symbolic::sparse((0..a.len().max(b.len())).map(|at| match (a.get(at), b.get(at)) {
                    (Some(x), Some(y)) => {
                        (condition.if_else(x.0, y.0), Symbolic::merge(condition, &x.1, &y.1))
                    }
                    (Some(x), _) => (condition & x.0, x.1.clone()),
                    (_, y) => (!condition & y.unwrap_or(&absent).0, y.unwrap_or(&absent).1.clone()),
                }))
            }
            (a, b) => Either(condition, Rc::new((a, b))),
        };
        merged.when(condition.if_else(has_a, has_b))
    }

    /// Are they plainly the same?
    fn is_identical(&self, other: &Symbolic) -> bool {
        use Symbolic::*;
        match (self, other) {
            (String(a), String(b)) => a == b,
            (Type(a), Type(b)) => a == b,
            (Attr(a), Attr(b)) => a == b,
            (Flags(a), Flags(b)) => a.flags == b.flags,
            (Value(a), Value(b)) => a == b,
            (Op(a), Op(b)) => a == b,
            (Use(a, x), Use(b, y)) => (a, x) == (b, y),
            (List(a), List(b)) => Rc::ptr_eq(a, b),
            (Map(a), Map(b)) => Rc::ptr_eq(a, b),
            (Function(f, a), Function(g, b)) => f == g && Rc::ptr_eq(a, b),
            (Either(x, a), Either(y, b)) => x == y && Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    pub fn of_attribute(attr: Attr) -> Symbolic {
        let number = attr.ty().zip(number_of(attr.splat_value().unwrap_or(attr)));
        number.map_or(Symbolic::Attr(attr), |(ty, bits)| {
            Symbolic::Number(Number { ty, bits, is_uniform: true.into() })
        })
    }

    /// `None` for a value that no proof can hold, such as a layout.
    pub fn of(value: &Val) -> Option<Symbolic> {
        Some(match value {
            Val::None => Symbolic::None,
            Val::Bool(value) => Term::from(*value).into(),
            Val::Int(value) => int(*value).into(),
            Val::Float(value) => Term::float(value.0, FloatKind::F64).into(),
            Val::String(_) | Val::Text(_) => Symbolic::String(value.text()?.into()),
            Val::Type(ty) => Symbolic::Type(*ty),
            Val::Attr(attr) => Symbolic::of_attribute(*attr),
            Val::List(items) => {
                Symbolic::list(items.iter().map(Symbolic::of).collect::<Option<Vec<_>>>()?)
            }
            _ => return None,
        })
    }

    /// The value, if it depends on no unknown and is no part of the IR.
    pub fn known(&self) -> Option<Val> {
        Some(match self {
            Symbolic::None => Val::None,
            Symbolic::Scalar(term) => match term.sort {
                Sort::Bool => term.as_bool()?.into(),
                Sort::Bits(_) => (term.as_signed()? as i64).into(),
                Sort::Float(_) => term.as_float()?.into(),
            },
            Symbolic::String(text) => (*text).into(),
            Symbolic::Type(ty) => (*ty).into(),
            Symbolic::Attr(attr) => (*attr).into(),
            Symbolic::Number(number)
                if number.is_uniform.is_true() && number.bits.width() <= 64 =>
            {
                attribute_of(number.bits.bits()?, number.ty).into()
            }
            Symbolic::Flags(flags) => flags.attribute(Term::as_bool)?.into(),
            Symbolic::List(items) => {
                let items = items
                    .iter()
                    .map(|(is_there, item)| item.known().filter(|_| is_there.is_true()));
                Val::list(items.collect::<Option<Vec<_>>>()?)
            }
            _ => return None,
        })
    }
}
