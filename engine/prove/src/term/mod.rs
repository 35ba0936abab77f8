//! Terms over booleans, bit vectors and floats.
//!
//! Terms are interned for the life of their thread, so they are `Copy` and compare by address.
//! Building one folds constants and simplifies.

mod bounds;
mod build;
mod fold;
mod simplify;

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash, Hasher};

use rewarp_ir::FloatKind;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(crate) use self::bounds::Bounds;

/// The widest bit vector.
pub(crate) const MAX_WIDTH: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Bool,
    Bits(u32),
    /// A format of IEEE 754, with a single NaN.
    Float(FloatKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rounding {
    NearestEven,
    NearestAway,
    Down,
    Up,
    TowardZero,
}

/// Where a result is called unspecified, no formula may depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    /// By its bits.
    Constant(u128),
    Variable(u32),
    Not,
    And,
    Or,
    IfElse,
    Equal,
    Less(Sign),
    Wrapping(Arithmetic),
    /// Unspecified where it overflows as signed.
    Exact(Arithmetic),
    Overflows(Arithmetic, Sign),
    MulHigh(Sign),
    /// Rounds toward zero. Unspecified for a divisor of zero, and where it overflows.
    Div(Sign),
    /// Unspecified for a divisor of zero.
    Rem(Sign),
    ShiftLeft,
    ShiftRight(Sign),
    BitAnd,
    BitOr,
    BitXor,
    /// Extends or truncates.
    Resize(Sign),
    FloatAdd,
    FloatMul,
    FloatDiv,
    Fma,
    Sqrt,
    Negate,
    Abs,
    RoundToIntegral(Rounding),
    Convert(Rounding),
    FromInt(Sign),
    /// Rounds toward zero. Unspecified where the result does not fit.
    ToInt(Sign),
    FromBits,
    /// Of a NaN, the bits of any NaN.
    ToBits,
    FloatLess,
    /// As IEEE 754 compares.
    FloatEqual,
    IsNan,
    /// A function of which only the name is known.
    Uninterpreted(&'static str),
}

type Arguments = SmallVec<[Term; 3]>;

#[derive(Debug)]
pub(crate) struct Node {
    pub operator: Operator,
    pub arguments: Arguments,
    pub sort: Sort,
    /// Of a bit vector, read as signed.
    pub bounds: Bounds,
    /// It depends on the structure alone, so that ordering by it is the same on any thread.
    digest: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Term(&'static Node);

impl std::ops::Deref for Term {
    type Target = Node;

    fn deref(&self) -> &Node {
        self.0
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Term) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest);
    }
}

thread_local! {
    static TERMS: RefCell<FxHashMap<(Operator, Sort, Arguments), Term>> = RefCell::default();
}

impl Term {
    pub fn new(operator: Operator, arguments: &[Term], sort: Sort) -> Term {
        let mut arguments = Arguments::from_slice(arguments);
        if operator.commutes() {
            // A constant goes last.
            arguments.sort_by_key(|argument| (argument.bits().is_some(), argument.digest));
        }
        fold::fold(operator, &arguments, sort)
            .or_else(|| simplify::simplify(operator, &arguments, sort))
            .unwrap_or_else(|| {
                let term = Term::intern(operator, arguments, sort);
                match (sort, term.bounds.single()) {
                    (Sort::Bits(width), Some(value)) => Term::int(value, width),
                    _ => term,
                }
            })
    }

    fn intern(operator: Operator, arguments: Arguments, sort: Sort) -> Term {
        TERMS.with_borrow_mut(|terms| {
            *terms.entry((operator, sort, arguments)).or_insert_with_key(|key| {
                let (arguments, digest) = (key.2.clone(), FxBuildHasher.hash_one(key));
                let bounds = Bounds::of(operator, &arguments, sort);
                Term(Box::leak(Box::new(Node { operator, arguments, sort, bounds, digest })))
            })
        })
    }

    pub fn constant(bits: u128, sort: Sort) -> Term {
        Term::intern(Operator::Constant(bits & mask(sort.width())), Arguments::new(), sort)
    }

    pub fn variable(id: u32, sort: Sort) -> Term {
        Term::intern(Operator::Variable(id), Arguments::new(), sort)
    }

    pub fn width(self) -> u32 {
        self.sort.width()
    }

    /// The bits of a constant.
    pub fn bits(self) -> Option<u128> {
        if let Operator::Constant(bits) = self.operator { Some(bits) } else { None }
    }

    pub fn as_bool(self) -> Option<bool> {
        self.bits().map(|bits| bits != 0)
    }

    pub fn as_signed(self) -> Option<i128> {
        self.bits().map(|bits| sign_extend(bits, self.width()))
    }

    pub fn as_float(self) -> Option<f64> {
        Some(self.sort.float()?.decode(self.bits()? as u64))
    }

    pub fn is_true(self) -> bool {
        self.as_bool() == Some(true)
    }

    pub fn is_false(self) -> bool {
        self.as_bool() == Some(false)
    }

    pub fn is_variable(self) -> bool {
        matches!(self.operator, Operator::Variable(_))
    }

    /// The term and all within it, each once, and each after its arguments.
    pub fn parts(self) -> Vec<Term> {
        let (mut parts, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = vec![(self, false)];
        while let Some((term, is_ready)) = pending.pop() {
            if is_ready {
                parts.push(term);
            } else if seen.insert(term) {
                pending.push((term, true));
                pending.extend(term.arguments.iter().rev().map(|&argument| (argument, false)));
            }
        }
        parts
    }

    /// The terms that it is the conjunction of.
    pub fn conjuncts(self) -> Vec<Term> {
        let (mut conjuncts, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = vec![self];
        while let Some(term) = pending.pop() {
            match term.operator {
                _ if !seen.insert(term) => {}
                Operator::And => pending.extend(&term.arguments),
                _ => conjuncts.push(term),
            }
        }
        conjuncts
    }

    /// Rebuilds the term, with some of its parts replaced.
    pub fn substitute(self, replacement: impl Fn(Term) -> Option<Term>) -> Term {
        let mut rebuilt = FxHashMap::<Term, Term>::default();
        for part in self.parts() {
            let new = replacement(part).unwrap_or_else(|| {
                let arguments: Arguments = part.arguments.iter().map(|old| rebuilt[old]).collect();
                match arguments == part.arguments {
                    true => part,
                    false => Term::new(part.operator, &arguments, part.sort),
                }
            });
            rebuilt.insert(part, new);
        }
        rebuilt[&self]
    }
}

impl Operator {
    fn commutes(self) -> bool {
        use Operator::*;
        match self {
            Wrapping(op) | Exact(op) | Overflows(op, _) => op != Arithmetic::Sub,
            And | Or | Equal | MulHigh(_) | BitAnd | BitOr | BitXor => true,
            _ => matches!(self, FloatAdd | FloatMul | FloatEqual),
        }
    }
}

impl Sort {
    pub fn width(self) -> u32 {
        match self {
            Sort::Bool => 1,
            Sort::Bits(width) => width,
            Sort::Float(kind) => kind.width(),
        }
    }

    pub fn float(self) -> Option<FloatKind> {
        if let Sort::Float(kind) = self { Some(kind) } else { None }
    }
}

impl Sign {
    pub fn of(is_signed: bool) -> Sign {
        if is_signed { Sign::Signed } else { Sign::Unsigned }
    }
}

pub(crate) fn mask(width: u32) -> u128 {
    !u128::MAX.unbounded_shl(width)
}

fn sign_extend(bits: u128, width: u32) -> i128 {
    (bits << (MAX_WIDTH - width)) as i128 >> (MAX_WIDTH - width)
}

/// Hands out variables, the same ones on each run.
#[derive(Clone, Default)]
pub(crate) struct Variables(u32);

impl Variables {
    pub fn fresh(&mut self, sort: Sort) -> Term {
        self.0 += 1;
        Term::variable(self.0, sort)
    }
}
