//! Operators of the rule language on unknowns.

use std::rc::Rc;

use rewarp_dsl::code::{BinaryOp, Classes};
use rewarp_ir::Symbol;

use super::path::{Path, Run};
use super::symbolic::{Flags, Item, Symbolic, int};
use crate::term::{Arithmetic, Operator, Sign, Sort, Term};

/// The longest range with known ends that is spelt out.
const LONGEST_RANGE: i128 = 1 << 12;
/// How much of a range with unknown ends is spelt out.
const LONGEST_UNKNOWN_RANGE: i128 = 130;

impl Path<'_, '_> {
    /// As a match compares, and `==` but on two floats.
    pub fn equal(&mut self, a: &Symbolic, b: &Symbolic) -> Run<Term> {
        use Symbolic::*;
        Ok(match (a, b) {
            (Either(condition, both), other) | (other, Either(condition, both)) => {
                condition.if_else(self.equal(&both.0, other)?, self.equal(&both.1, other)?)
            }
            (None, None) => true.into(),
            (Scalar(a), Scalar(b)) if a.sort == b.sort => a.equals(*b),
            (String(a), String(b)) => (a == b).into(),
            (Type(a), Type(b)) => (a == b).into(),
            (Attr(a), Attr(b)) => (a == b).into(),
            (Number(a), Number(b)) if a.ty == b.ty => {
                // Equal lanes tell nothing of the other elements.
                let is_same = a.is_uniform == b.is_uniform;
                let others =
                    if is_same { true.into() } else { a.is_uniform | self.fresh(Sort::Bool) };
                a.bits.equals(b.bits) & a.is_uniform.equals(b.is_uniform) & others
            }
            (Number(number), Attr(attr)) | (Attr(attr), Number(number))
                if attr.ty() == Some(number.ty) =>
            {
                self.give_up_if(
                    !number.is_uniform,
                    "constants whose elements differ are not compared",
                )?;
                false.into()
            }
            (Flags(a), Flags(b)) if a.spec.name == b.spec.name => {
                Term::all(a.flags.iter().zip(b.flags.iter()).map(|(a, b)| a.1.equals(b.1)))
            }
            (Flags(flags), Attr(attr)) | (Attr(attr), Flags(flags)) => {
                let other = self::Flags::of(flags.spec, *attr).map_or(None, Flags);
                self.equal(&Flags(flags.clone()), &other)?
            }
            (Value(a), Value(b)) => self.is_same(*a, *b)?.into(),
            (Op(a), Op(b)) if self.graph.find_op(*a) == self.graph.find_op(*b) => true.into(),
            (Op(a), Op(b)) => {
                let (x, y) = (self.spec_of(*a)?, self.spec_of(*b)?);
                let results =
                    self.graph.op(*a).results.first().zip(self.graph.op(*b).results.first());
                match results.filter(|_| x.name == y.name) {
                    Some((&a, &b)) => self.is_same(a, b)?.into(),
                    _ => false.into(),
                }
            }
            (Use(a, x), Use(b, y)) if x == y => self.equal(&Op(*a), &Op(*b))?,
            (List(a), List(b)) => self.equal_lists(a, b)?,
            (Map(_), Map(_)) | (Function(..), Function(..)) => {
                return Err(self.give_up("these are not compared"));
            }
            _ => false.into(),
        })
    }

    fn equal_lists(&mut self, a: &[Item], b: &[Item]) -> Run<Term> {
        let mut is_equal = length(a).equals(length(b));
        let (in_a, in_b) = (positions(a), positions(b));
        for (x, at) in a.iter().zip(in_a) {
            for (y, &other) in b.iter().zip(&in_b) {
                let are_aligned = x.0 & y.0 & at.equals(other);
                if !are_aligned.is_false() && !is_equal.is_false() {
                    is_equal = is_equal & are_aligned.implies(self.equal(&x.1, &y.1)?);
                }
            }
        }
        Ok(is_equal)
    }

    /// Whether `a < b`, and whether neither comes first. A NaN is in no order.
    pub fn order(&mut self, a: Symbolic, b: Symbolic) -> Run<(Term, Term)> {
        Ok(match (self.plain(a)?, self.plain(b)?) {
            (Symbolic::Scalar(a), Symbolic::Scalar(b)) => match a.sort {
                Sort::Bool => (!a & b, a.equals(b)),
                Sort::Bits(_) => (a.less(b, Sign::Signed), a.equals(b)),
                Sort::Float(_) => (a.less(b, Sign::Signed), a.float_equals(b)),
            },
            (Symbolic::String(a), Symbolic::String(b)) => ((a < b).into(), (a == b).into()),
            (a @ Symbolic::List(_), b) => {
                let (a, b) = (self.elements(a)?, self.elements(b)?);
                let mut order = (Term::from(a.len() < b.len()), Term::from(a.len() == b.len()));
                for (x, y) in a.into_iter().zip(b).rev() {
                    let (is_less, is_equal) = self.order(x, y)?;
                    order = (is_less | is_equal & order.0, is_equal & order.1);
                }
                order
            }
            _ => (false.into(), false.into()),
        })
    }

    /// Any operator whose right side always runs.
    pub fn binary(&mut self, operator: BinaryOp, a: Symbolic, b: Symbolic) -> Run<Symbolic> {
        use BinaryOp::*;
        let holds = match operator {
            Equal | NotEqual => {
                let is_equal = match (a.clone().split(), b.clone().split()) {
                    ((has_x, Symbolic::Scalar(x)), (has_y, Symbolic::Scalar(y)))
                        if x.sort.float().and(y.sort.float()).is_some() =>
                    {
                        has_x.if_else(has_y & x.float_equals(y), !has_y)
                    }
                    _ => self.equal(&a, &b)?,
                };
                if operator == Equal { is_equal } else { !is_equal }
            }
            Less | LessEqual | Greater | GreaterEqual => {
                let (a, b) = if matches!(operator, Less | LessEqual) { (a, b) } else { (b, a) };
                let (is_less, is_equal) = self.order(a, b)?;
                is_less | is_equal & matches!(operator, LessEqual | GreaterEqual).into()
            }
            In => {
                let candidates = match self.plain(b)? {
                    Symbolic::Map(entries) => {
                        entries.iter().map(|entry| (true.into(), entry.0.clone())).collect()
                    }
                    list => self.items(list)?,
                };
                let mut is_found = Term::from(false);
                for (is_there, item) in &candidates {
                    is_found = is_found | *is_there & self.equal(&a, item)?;
                }
                is_found
            }
            _ => return self.combine(operator, a, b),
        };
        Ok(holds.into())
    }

    fn combine(&mut self, operator: BinaryOp, a: Symbolic, b: Symbolic) -> Run<Symbolic> {
        Ok(match (self.plain(a)?, self.plain(b)?) {
            (Symbolic::Scalar(a), Symbolic::Scalar(b)) if operator == BinaryOp::Range => {
                self.range(a, b)?
            }
            (Symbolic::Scalar(a), Symbolic::Scalar(b)) => self.arithmetic(operator, a, b)?.into(),
            (Symbolic::List(a), Symbolic::List(b)) if operator == BinaryOp::Add => {
                Symbolic::sparse(a.iter().chain(b.iter()).cloned())
            }
            (Symbolic::String(a), Symbolic::String(b)) => {
                Symbolic::String(Symbol::new(&format!("{a}{b}")))
            }
            (map @ Symbolic::Map(_), Symbolic::Map(more)) if operator == BinaryOp::Add => {
                more.iter().try_fold(map, |map, (key, value)| {
                    self.with_entry(map, key.clone(), value.clone())
                })?
            }
            _ => return Err(self.give_up("this operator is not modelled on such values")),
        })
    }

    pub fn arithmetic(&mut self, operator: BinaryOp, a: Term, b: Term) -> Run<Term> {
        use BinaryOp::*;
        if a.sort.float().is_some() {
            return Ok(match operator {
                Add => a + b,
                Subtract => a - b,
                Multiply => a * b,
                Divide => a.with(Operator::FloatDiv, b),
                _ => return Err(self.give_up("the remainder of floats is not modelled")),
            });
        }
        let op = match operator {
            Add => Arithmetic::Add,
            Subtract => Arithmetic::Sub,
            Multiply => Arithmetic::Mul,
            Divide => {
                self.fail_if(b.is_zero() | a.is_least() & b.equals(int(-1)))?;
                return Ok(a.quotient(b, Sign::Signed));
            }
            _ => return self.fail_if(b.is_zero()).map(|()| a.remainder(b, Sign::Signed)),
        };
        self.fail_if(a.overflows(op, b, Sign::Signed))?;
        Ok(a.with(Operator::Exact(op), b))
    }

    fn range(&mut self, from: Term, to: Term) -> Run<Symbolic> {
        let most = (to.bounds.high - from.bounds.low).max(0);
        let is_known = from.bits().and(to.bits()).is_some();
        let count = most.min(if is_known { LONGEST_RANGE } else { LONGEST_UNKNOWN_RANGE });
        let has =
            |offset| from.less(to, Sign::Signed) & int(offset).less(to - from, Sign::Unsigned);
        if count < most {
            self.give_up_if(has(count), "this range is too long to follow")?;
        }
        Ok(Symbolic::sparse((0..count).map(|offset| (has(offset), (from + int(offset)).into()))))
    }

    pub fn is(&mut self, subject: Symbolic, classes: &Classes) -> Run<Term> {
        let (is_present, subject) = subject.split();
        let is_kind = |kind: &str| classes.names.iter().any(|name| *name == kind);
        let holds = match self.settle(subject)? {
            Symbolic::Op(op) => self.is_of(op, classes)?,
            Symbolic::Value(value) => self.is_of(self.graph.definer(value), classes)?,
            Symbolic::Number(number) if number.ty.shape().is_some() => is_kind("dense"),
            Symbolic::Number(number) => {
                is_kind(if number.ty.is_float() { "float" } else { "integer" })
            }
            Symbolic::Flags(flags) => is_kind(&flags.spec.name),
            other => other.known().is_some_and(|value| self.context.machine.is_of(&value, classes)),
        };
        Ok(is_present & holds.into())
    }

    /// `collection[index]`.
    pub fn index(&mut self, collection: Symbolic, index: Symbolic) -> Run<Symbolic> {
        let mut found = Symbolic::None;
        let items = match self.plain(collection)? {
            Symbolic::Map(entries) => {
                for (key, value) in entries.iter() {
                    found = Symbolic::merge(self.equal(key, &index)?, value, &found);
                }
                return Ok(found);
            }
            list => self.items(list)?,
        };
        let index = self.scalar(index)?;
        self.fail_if(!index.less(length(&items), Sign::Unsigned))?;
        let candidates = items
            .iter()
            .zip(positions(&items))
            .map(|(item, at)| (item.0 & at.equals(index), &item.1));
        let mut candidates = candidates.filter(|candidate| !candidate.0.is_false());
        found = candidates.next().map(|first| first.1.clone()).unwrap_or_default();
        Ok(candidates.fold(found, |found, (is_it, item)| Symbolic::merge(is_it, item, &found)))
    }

    /// The collection with one element or entry changed.
    pub fn with_entry(
        &mut self,
        collection: Symbolic,
        key: Symbolic,
        value: Symbolic,
    ) -> Run<Symbolic> {
        let items = match self.plain(collection)? {
            Symbolic::Map(mut entries) => {
                for position in 0..entries.len() {
                    let is_equal = self.equal(&entries[position].0, &key)?;
                    if self.decide(is_equal)? {
                        Rc::make_mut(&mut entries)[position].1 = value;
                        return Ok(Symbolic::Map(entries));
                    }
                }
                Rc::make_mut(&mut entries).push((key, value));
                return Ok(Symbolic::Map(entries));
            }
            list => self.items(list)?,
        };
        let index = self.scalar(key)?;
        self.fail_if(!index.less(length(&items), Sign::Unsigned))?;
        let changed = items.iter().zip(positions(&items));
        Ok(Symbolic::sparse(
            changed.map(|(item, at)| (item.0, Symbolic::merge(at.equals(index), &value, &item.1))),
        ))
    }
}

/// The index that each item has if the list holds it, and then the list's length.
pub(super) fn positions(items: &[Item]) -> Vec<Term> {
    let mut positions = vec![int(0)];
    for (index, (is_there, _)) in items.iter().enumerate() {
        positions.push(positions[index] + is_there.if_else(int(1), int(0)));
    }
    positions
}

pub(super) fn length(items: &[Item]) -> Term {
    positions(items)[items.len()]
}
