//! The static types of the rule language.

use std::fmt;
use std::sync::Arc;

use rewarp_ir::Symbol;
use serde::{Deserialize, Serialize};

/// The type of an expression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ty {
    /// Has no values, and so fits anywhere: the element of `[]`, or an expression with an error.
    Never,
    Bool,
    Int,
    Float,
    String,
    Value,
    Type,
    /// With the names that it may have, if they are known.
    Op(Names),
    Attr(Names),
    /// One of [`HANDLES`], known only through builtins.
    Handle(#[serde(deserialize_with = "crate::saved::handle")] HandleName),
    List(Arc<Ty>),
    Set(Arc<Ty>),
    Map(Arc<(Ty, Ty)>),
    /// Its name and its cases. A value is the name of its case.
    Enum(Symbol, Names),
    Tuple(Arc<[(Option<Symbol>, Ty)]>),
    Function(Arc<FunctionTy>),
    Optional(Arc<Ty>),
    /// A type parameter of a generic function.
    Parameter(Symbol),
}

/// Alternatives; none stands for any.
pub type Names = Arc<[Symbol]>;

pub type HandleName = &'static str;

pub const HANDLES: &[HandleName] =
    &["Affine", "Block", "IntRange", "Layout", "Point", "Region", "Use"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionTy {
    pub rewrites: bool,
    pub params: Vec<Ty>,
    pub result: Ty,
}

/// What is known of a generic function's type parameters at one call.
pub(crate) type Bindings = Vec<(Symbol, Ty)>;

impl Ty {
    pub fn op() -> Ty {
        Ty::Op(Names::default())
    }

    pub fn attr() -> Ty {
        Ty::Attr(Names::default())
    }

    /// What the cost queries give.
    pub fn cost() -> Ty {
        let counts = ["shared_bytes", "barriers", "global_accesses", "instructions"];
        let parts = [("ns", Ty::Float), ("kind", Ty::String)]
            .into_iter()
            .chain(counts.map(|name| (name, Ty::Int)));
        Ty::Tuple(parts.map(|(name, ty)| (Some(Symbol::new(name)), ty)).collect())
    }

    pub fn unit() -> Ty {
        Ty::Tuple(Arc::default())
    }

    pub fn list(element: Ty) -> Ty {
        Ty::List(Arc::new(element))
    }

    pub fn map(key: Ty, value: Ty) -> Ty {
        Ty::Map(Arc::new((key, value)))
    }

    pub fn optional(self) -> Ty {
        if matches!(self, Ty::Optional(_)) { self } else { Ty::Optional(Arc::new(self)) }
    }

    /// The type without `none`.
    pub fn present(&self) -> &Ty {
        if let Ty::Optional(inner) = self { inner } else { self }
    }

    /// Whether a value of this type may stand for a `wanted` as it is. A `T?` may stand for a `T`:
    /// that it is there is checked when it is used.
    pub fn fits(&self, wanted: &Ty) -> bool {
        match (self, wanted) {
            (Ty::Never, _) | (_, Ty::Never) => true,
            (Ty::Optional(own), Ty::Optional(wanted)) => own.fits(wanted),
            (Ty::Optional(own), _) => **own != Ty::Never && own.fits(wanted),
            (_, Ty::Optional(wanted)) => self.fits(wanted),
            (Ty::Op(own), Ty::Op(wanted)) => {
                own.is_empty() || wanted.is_empty() || own.iter().any(|name| wanted.contains(name))
            }
            (Ty::Attr(_), Ty::Attr(_)) | (Ty::Int, Ty::Handle("Affine")) => true,
            (Ty::List(own), Ty::List(wanted)) | (Ty::Set(own), Ty::Set(wanted)) => own.fits(wanted),
            (Ty::Map(own), Ty::Map(wanted)) => own.0.fits(&wanted.0) && own.1.fits(&wanted.1),
            (Ty::Tuple(own), Ty::Tuple(wanted)) => {
                own.len() == wanted.len()
                    && own
                        .iter()
                        .zip(wanted.iter())
                        .all(|(a, b)| labels_agree(a.0, b.0) && a.1.fits(&b.1))
            }
            (Ty::Function(own), Ty::Function(wanted)) => {
                (wanted.rewrites || !own.rewrites)
                    && own.params.len() == wanted.params.len()
                    && wanted.params.iter().zip(&own.params).all(|(given, taken)| given.fits(taken))
                    && own.result.fits(&wanted.result)
            }
            _ => self == wanted,
        }
    }

    /// The narrowest type that both fit as they are.
    pub(crate) fn join(&self, other: &Ty) -> Option<Ty> {
        let union = |a: &Names, b: &Names| match a.is_empty() || b.is_empty() {
            true => Names::default(),
            false => a.iter().chain(b.iter().filter(|name| !a.contains(name))).copied().collect(),
        };
        Some(match (self, other) {
            (Ty::Never, ty) | (ty, Ty::Never) => ty.clone(),
            (Ty::Optional(_), _) | (_, Ty::Optional(_)) => {
                self.present().join(other.present())?.optional()
            }
            (Ty::Op(a), Ty::Op(b)) => Ty::Op(union(a, b)),
            (Ty::Attr(a), Ty::Attr(b)) => Ty::Attr(union(a, b)),
            (Ty::List(a), Ty::List(b)) => Ty::list(a.join(b)?),
            (Ty::Set(a), Ty::Set(b)) => Ty::Set(a.join(b)?.into()),
            (Ty::Map(a), Ty::Map(b)) => Ty::map(a.0.join(&b.0)?, a.1.join(&b.1)?),
            (Ty::Tuple(a), Ty::Tuple(b)) if a.len() == b.len() => {
                let pairs = a.iter().zip(b.iter());
                let joined = pairs
                    .map(|(a, b)| labels_agree(a.0, b.0).then_some((a.0.or(b.0), a.1.join(&b.1)?)));
                Ty::Tuple(joined.collect::<Option<_>>()?)
            }
            _ if self.fits(other) => other.clone(),
            (Ty::Handle("Affine"), Ty::Int) => self.clone(),
            _ => return None,
        })
    }

    /// Rebuilds the type with `leaf` applied to each part that has no parts.
    pub(crate) fn map_leaves(&self, leaf: &mut impl FnMut(&Ty) -> Ty) -> Ty {
        match self {
            Ty::List(element) => Ty::list(element.map_leaves(leaf)),
            Ty::Set(element) => Ty::Set(element.map_leaves(leaf).into()),
            Ty::Map(entry) => Ty::map(entry.0.map_leaves(leaf), entry.1.map_leaves(leaf)),
            Ty::Tuple(parts) => {
                Ty::Tuple(parts.iter().map(|(name, ty)| (*name, ty.map_leaves(leaf))).collect())
            }
            Ty::Optional(inner) => inner.map_leaves(leaf).optional(),
            Ty::Function(function) => Ty::Function(Arc::new(FunctionTy {
                rewrites: function.rewrites,
                params: function.params.iter().map(|param| param.map_leaves(leaf)).collect(),
                result: function.result.map_leaves(leaf),
            })),
            _ => leaf(self),
        }
    }

    fn parts(&self) -> Vec<&Ty> {
        match self {
            Ty::List(inner) | Ty::Set(inner) | Ty::Optional(inner) => vec![inner],
            Ty::Map(entry) => vec![&entry.0, &entry.1],
            Ty::Tuple(parts) => parts.iter().map(|(_, ty)| ty).collect(),
            Ty::Function(function) => function.params.iter().chain([&function.result]).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether `wanted` holds for the type or for one within it.
    pub(crate) fn contains(&self, wanted: &impl Fn(&Ty) -> bool) -> bool {
        wanted(self) || self.parts().into_iter().any(|part| part.contains(wanted))
    }

    pub(crate) fn size(&self) -> usize {
        1 + self.parts().into_iter().map(Ty::size).sum::<usize>()
    }

    /// Whether no part of it is still unknown, as the element of `[]` is.
    pub(crate) fn is_complete(&self) -> bool {
        !self.contains(&|ty| *ty == Ty::Never)
    }

    /// Lists and tuples are ordered like words in a dictionary.
    pub(crate) fn is_ordered(&self) -> bool {
        !self.contains(&|ty| {
            !matches!(
                ty,
                Ty::Never
                    | Ty::Bool
                    | Ty::Int
                    | Ty::Float
                    | Ty::String
                    | Ty::List(_)
                    | Ty::Tuple(_)
            )
        })
    }

    /// The type without what is known of op and attribute names, for a variable that may change.
    pub(crate) fn widened(&self) -> Ty {
        self.map_leaves(&mut |leaf| match leaf {
            Ty::Op(_) => Ty::op(),
            Ty::Attr(_) => Ty::attr(),
            _ => leaf.clone(),
        })
    }

    pub(crate) fn substitute(&self, bindings: &Bindings) -> Ty {
        if bindings.is_empty() {
            return self.clone();
        }
        self.map_leaves(&mut |leaf| {
            let bound = bindings.iter().find(|(name, _)| *leaf == Ty::Parameter(*name));
            bound.map_or(leaf, |(_, ty)| ty).clone()
        })
    }

    /// Learns the type parameters in `self` from an argument of type `given`.
    pub(crate) fn infer(&self, given: &Ty, bindings: &mut Bindings) {
        match (self, given.present()) {
            (Ty::Parameter(name), _) => {
                if let Some((_, known)) = bindings.iter_mut().find(|(bound, _)| bound == name) {
                    *known = known.join(given).unwrap_or_else(|| known.clone());
                }
            }
            (Ty::Optional(own), given) => own.infer(given, bindings),
            (Ty::List(own) | Ty::Set(own), Ty::List(given) | Ty::Set(given)) => {
                own.infer(given, bindings)
            }
            (Ty::Map(own), Ty::Map(given)) => {
                own.0.infer(&given.0, bindings);
                own.1.infer(&given.1, bindings);
            }
            (Ty::Tuple(own), Ty::Tuple(given)) => {
                own.iter()
                    .zip(given.iter())
                    .for_each(|(own, given)| own.1.infer(&given.1, bindings));
            }
            (Ty::Function(own), Ty::Function(given)) => {
                own.params
                    .iter()
                    .zip(&given.params)
                    .for_each(|(own, given)| own.infer(given, bindings));
                own.result.infer(&given.result, bindings);
            }
            _ => {}
        }
    }
}

fn labels_agree(a: Option<Symbol>, b: Option<Symbol>) -> bool {
    a.is_none() || b.is_none() || a == b
}

fn joined<T: fmt::Display>(parts: impl IntoIterator<Item = T>, separator: &str) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(separator)
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Never => f.write_str("_"),
            Ty::Op(names) if names.is_empty() => f.write_str("Op"),
            Ty::Op(names) => write!(f, "Op<{}>", joined(names.iter(), " | ")),
            Ty::Attr(_) => f.write_str("Attr"),
            Ty::Handle(name) => f.write_str(name),
            Ty::List(element) => write!(f, "List<{element}>"),
            Ty::Set(element) => write!(f, "Set<{element}>"),
            Ty::Enum(name, _) => write!(f, "{name}"),
            Ty::Map(entry) => write!(f, "Map<{}, {}>", entry.0, entry.1),
            Ty::Tuple(parts) => {
                let part = |(name, ty): &(Option<Symbol>, Ty)| {
                    name.map_or(ty.to_string(), |name| format!("{name}: {ty}"))
                };
                write!(f, "({})", joined(parts.iter().map(part), ", "))
            }
            Ty::Function(function) => {
                let word = if function.rewrites { "Rewrite" } else { "fn" };
                write!(f, "{word}({}) -> {}", joined(&function.params, ", "), function.result)
            }
            Ty::Optional(inner) if **inner == Ty::Never => f.write_str("none"),
            Ty::Optional(inner) => write!(f, "{inner}?"),
            Ty::Parameter(name) => write!(f, "{name}"),
            Ty::Bool | Ty::Int | Ty::Float | Ty::String | Ty::Value | Ty::Type => {
                write!(f, "{self:?}")
            }
        }
    }
}
