//! What ops compute, as terms. This mirrors the interpreter, and a test compares the two.
//!
//! Every op here treats each element alike, so one arbitrary lane stands for a whole tensor.

mod float;
mod integer;

use rewarp_ir::{Attr, EnumSpec, FloatKind, Signedness, Symbol, Type, TypeKind};

use crate::term::{MAX_WIDTH, Sort, Term};

pub(crate) const CONSTANT: &str = "arith.constant";

/// The names of the ops that have an encoding.
pub fn encoded_ops() -> impl Iterator<Item = &'static str> {
    let general =
        [CONSTANT, "arith.bitcast", "arith.select", "tt.bitcast", "tt.splat", "ub.poison"];
    let tables = [integer::OPS, float::OPS, float::UNINTERPRETED];
    general.into_iter().chain(tables.into_iter().flat_map(str::split_whitespace))
}

/// The enum attribute that an op's result depends on.
pub(crate) fn deciding_attribute(op: &str) -> Option<&'static str> {
    match op {
        "arith.cmpi" | "arith.cmpf" => Some("predicate"),
        "arith.truncf" => Some("roundingmode"),
        "tt.clampf" => Some("propagateNan"),
        _ => None,
    }
}

/// That of a number, or of the elements of a tensor or vector.
pub(crate) fn sort_of(ty: Type) -> Option<Sort> {
    use FloatKind::*;
    match *ty.element().kind() {
        TypeKind::Integer { width: width @ 1..=MAX_WIDTH, signedness: Signedness::Signless } => {
            Some(Sort::Bits(width))
        }
        TypeKind::Index => Some(Sort::Bits(64)),
        TypeKind::Float(kind @ (F16 | BF16 | TF32 | F32 | F64 | F8E5M2 | F8E4M3 | F8E3M4)) => {
            Some(Sort::Float(kind))
        }
        _ => None,
    }
}

/// The value of an integer or float attribute.
pub(crate) fn number_of(attr: Attr) -> Option<Term> {
    let bits = match *attr.kind() {
        rewarp_ir::AttrKind::Integer { value, .. } => value as u128,
        _ => attr.scalar_bits()? as u128,
    };
    Some(Term::constant(bits, Sort::Bits(sort_of(attr.ty()?)?.width())))
}

/// The attribute for a constant of type `ty`, from the bits of one element.
pub(crate) fn attribute_of(bits: u128, ty: Type) -> Attr {
    let scalar = Attr::from_bits(bits as i64, ty.element());
    if ty.shape().is_some() { Attr::splat(ty, scalar) } else { scalar }
}

/// Each single flag of a set, with whether the attribute sets it.
pub(crate) fn flags_of(spec: &EnumSpec, attr: Attr) -> Option<Vec<(Symbol, Term)>> {
    let written = spec.cases_of(attr)?;
    let cases = spec.cases.iter().filter(|case| written.contains(&case.0));
    let set = cases.fold(0, |set, case| set | case.1);
    let single = spec.cases.iter().filter(|case| case.1.count_ones() == 1);
    Some(single.map(|&(name, number)| (name, (set & number != 0).into())).collect())
}

/// One element, with the ways in which it may be less than one exact value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lane {
    pub value: Term,
    /// Its bits, which tell NaNs apart.
    pub bits: Term,
    pub poison: Term,
    /// It depends on the bits of a computed NaN, or on the sign of a `signless` zero.
    pub arbitrary: Term,
    /// It depends on an op whose fast-math flags allow other rounding.
    pub approximate: Term,
    /// It is a zero of either sign.
    pub signless: Term,
    /// If it is a NaN, its bits are open.
    pub computed: Term,
}

impl Lane {
    pub fn from_bits(bits: Term, sort: Sort) -> Lane {
        let no = Term::from(false);
        let value = bits.decode(sort);
        Lane { value, bits, poison: no, arbitrary: no, approximate: no, signless: no, computed: no }
    }

    /// A result that is as doubtful as its operands are.
    fn derived(value: Term, operands: &[Lane]) -> Lane {
        let any = |mark: fn(&Lane) -> Term| Term::any(operands.iter().map(mark));
        Lane {
            value,
            bits: value.to_bits(),
            poison: any(|lane| lane.poison),
            arbitrary: any(|lane| lane.arbitrary),
            approximate: any(|lane| lane.approximate),
            signless: false.into(),
            computed: value.sort.float().is_some().into(),
        }
    }

    pub fn poisoned_if(self, condition: Term) -> Lane {
        Lane { poison: self.poison | condition, ..self }
    }

    pub fn select(condition: Lane, then: Lane, otherwise: Lane) -> Lane {
        let pick = |part: fn(&Lane) -> Term| {
            condition.value.is_set().if_else(part(&then), part(&otherwise))
        };
        Lane {
            value: pick(|lane| lane.value),
            bits: pick(|lane| lane.bits),
            poison: condition.poison | pick(|lane| lane.poison),
            arbitrary: condition.arbitrary | pick(|lane| lane.arbitrary),
            approximate: condition.approximate | pick(|lane| lane.approximate),
            signless: pick(|lane| lane.signless),
            computed: pick(|lane| lane.computed),
        }
    }

    /// Whether its bits are open.
    fn has_open_bits(self) -> Term {
        match self.value.sort {
            Sort::Float(_) => self.signless | self.computed & self.value.is_nan(),
            _ => false.into(),
        }
    }

    /// How `after` may fail to refine this lane.
    pub fn compare(self, after: Lane) -> Mismatch {
        let is_defined = !self.poison & !self.arbitrary;
        let is_equal = self.value.equals(after.value) | self.signless & after.value.is_zero();
        let is_looser = after.poison | after.approximate | after.signless & !self.signless;
        Mismatch {
            certain: is_defined & !self.approximate & (is_looser | !is_equal & !after.arbitrary),
            possible: is_defined
                & (self.approximate & (after.poison | !is_equal) | after.arbitrary),
        }
    }
}

/// The inputs on which a second program does not refine a first.
#[derive(Clone, Copy)]
pub(crate) struct Mismatch {
    pub certain: Term,
    /// The difference may be within what fast-math flags allow.
    pub possible: Term,
}

impl Mismatch {
    /// Of two programs, from their results and the inputs on which each has undefined behaviour.
    pub fn of(before: (&[Lane], Term), after: (&[Lane], Term)) -> Mismatch {
        let lanes = || before.0.iter().zip(after.0).map(|(old, &new)| old.compare(new));
        Mismatch {
            certain: !before.1 & (after.1 | Term::any(lanes().map(|lane| lane.certain))),
            possible: !before.1 & Term::any(lanes().map(|lane| lane.possible)),
        }
    }
}

/// An op, as far as its meaning depends on it. It is valid.
pub(crate) struct Site<'a> {
    pub name: &'static str,
    pub operands: &'a [Lane],
    /// That of its first result.
    pub sort: Sort,
    /// Its unit attributes and flags, each with whether it is set.
    pub flags: &'a [(Symbol, Term)],
    /// The case of its [`deciding_attribute`].
    pub case: Option<&'a str>,
}

pub(crate) struct Effect {
    pub results: Vec<Lane>,
    pub is_undefined: Term,
}

impl From<Lane> for Effect {
    fn from(result: Lane) -> Effect {
        Effect { results: vec![result], is_undefined: false.into() }
    }
}

impl Site<'_> {
    fn has(&self, flag: &str) -> Term {
        Term::any(self.flags.iter().filter(|entry| entry.0 == flag).map(|entry| entry.1))
    }

    /// `None` for an op that has no encoding. A constant is its caller's to read.
    pub fn encode(&self) -> Option<Effect> {
        Some(match (self.name, self.operands) {
            ("ub.poison", []) => Lane::from_bits(Term::int(0, self.sort.width()), self.sort)
                .poisoned_if(true.into())
                .into(),
            ("tt.splat", &[source]) => source.into(),
            ("arith.select", &[condition, then, otherwise]) => {
                Lane::select(condition, then, otherwise).into()
            }
            ("arith.bitcast" | "tt.bitcast", &[source])
                if source.bits.width() == self.sort.width() =>
            {
                let arbitrary = source.arbitrary | source.has_open_bits();
                let Lane { poison, approximate, .. } = source;
                Lane { poison, arbitrary, approximate, ..Lane::from_bits(source.bits, self.sort) }
                    .into()
            }
            _ if self.operands.first()?.value.sort.float().or(self.sort.float()).is_some() => {
                float::encode(self)?.into()
            }
            _ => integer::encode(self)?,
        })
    }
}
