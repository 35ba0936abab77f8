//! Bit vectors as mathematical integers, for the products and quotients that are too wide to solve bit by bit.
//!
//! Bitwise operators on two unknowns are only bounded, so this encoding has every solution of the
//! goal, and may have more.

use std::fmt::Write;

use num_bigint::BigInt;
use rewarp_ir::with_stack;
use rustc_hash::FxHashMap;

use super::Script;
use crate::term::Sign::{Signed, Unsigned};
use crate::term::{Arithmetic, Bounds, Operator, Sign, Sort, Term};

/// The goal holds no floats.
pub(super) fn encode(goal: Term) -> Script {
    let mut encoder = Encoder::default();
    let goal = encoder.read(goal, Signed);
    Script {
        logic: None,
        text: format!("{}(assert {goal})\n", encoder.text),
        // Left to itself, z3 turns bounded integers back into bits.
        check: "(check-sat-using (then simplify propagate-values solve-eqs smt))",
        variables: encoder.variables,
    }
}

#[derive(Default)]
struct Encoder {
    text: String,
    /// A bit vector has a name for each way to read it.
    names: FxHashMap<(Term, Sign), String>,
    variables: Vec<(Term, String)>,
    count: usize,
}

fn number(value: impl Into<BigInt>) -> String {
    let text = value.into().to_string();
    text.strip_prefix('-').map_or(text.clone(), |magnitude| format!("(- {magnitude})"))
}

fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

fn least(width: u32, sign: Sign) -> BigInt {
    if sign == Signed { -power(width - 1) } else { 0.into() }
}

fn fits(value: &str, width: u32, sign: Sign) -> String {
    let low = least(width, sign);
    format!("(and (<= {} {value}) (< {value} {}))", number(low.clone()), low + power(width))
}

/// A number that is at most one modulus out of range, brought into it.
fn wrapped_once(value: &str, width: u32, sign: Sign) -> String {
    let (low, modulus) = (least(width, sign), power(width));
    let (past, low) = (&low + &modulus, number(low));
    format!(
        "(ite (< {value} {low}) (+ {value} {modulus}) (ite (< {value} {past}) {value} (- {value} {modulus})))"
    )
}

fn wrapped(value: &str, width: u32, sign: Sign) -> String {
    let (low, modulus) = (number(least(width, sign)), power(width));
    format!(
        "(ite {} {value} (+ (mod (- {value} {low}) {modulus}) {low}))",
        fits(value, width, sign)
    )
}

fn symbol(op: Arithmetic) -> char {
    match op {
        Arithmetic::Add => '+',
        Arithmetic::Sub => '-',
        Arithmetic::Mul => '*',
    }
}

/// The one way to read the result that its operator computes, if it has only one.
fn own_sign(term: Term) -> Option<Sign> {
    use Operator::*;
    match term.operator {
        Variable(_) | Exact(_) => Some(Signed),
        MulHigh(sign) | Div(sign) | Rem(sign) | ShiftRight(sign) => Some(sign),
        Resize(sign) if term.width() > term.arguments[0].width() => Some(sign),
        BitXor if term.arguments[1].as_signed() == Some(-1) => Some(Signed),
        BitAnd | BitOr | BitXor => Some(Unsigned),
        _ => None,
    }
}

impl Encoder {
    fn define(&mut self, sort: &str, value: &str) -> String {
        self.count += 1;
        _ = writeln!(self.text, "(define-fun t{} () {sort} {value})", self.count);
        format!("t{}", self.count)
    }

    fn declare(&mut self, sort: &str) -> String {
        self.count += 1;
        _ = writeln!(self.text, "(declare-const t{} {sort})", self.count);
        format!("t{}", self.count)
    }

    fn read(&mut self, term: Term, sign: Sign) -> String {
        let is_bool = term.sort == Sort::Bool;
        // Where both readings agree, they share a name.
        let sign = match own_sign(term) {
            _ if is_bool => Signed,
            own if term.bounds.is_natural() => own.unwrap_or(Signed),
            _ => sign,
        };
        if let Some(name) = self.names.get(&(term, sign)) {
            return name.clone();
        }
        let name = with_stack(|| match (term.operator, own_sign(term)) {
            (Operator::Constant(bits), _) if is_bool => (bits != 0).to_string(),
            (Operator::Constant(bits), _) if sign == Unsigned => number(bits),
            (Operator::Constant(_), _) => number(term.bounds.low),
            (_, Some(own)) if own != sign && !is_bool => {
                let other = self.read(term, own);
                self.define("Int", &wrapped_once(&other, term.width(), sign))
            }
            (Operator::Variable(_), _) => self.variable(term),
            _ => {
                let value = self.value(term, sign);
                self.define(if is_bool { "Bool" } else { "Int" }, &value)
            }
        });
        // That two products agree is far from plain to a solver.
        let other = self.names.get(&(term, Sign::of(sign == Unsigned)));
        if let Some(other) = other.filter(|_| own_sign(term).is_none() && term.bits().is_none()) {
            _ = writeln!(
                self.text,
                "(assert (= {name} {}))",
                wrapped_once(other, term.width(), sign)
            );
        }
        self.names.insert((term, sign), name.clone());
        name
    }

    fn variable(&mut self, term: Term) -> String {
        let name = self.declare(if term.sort == Sort::Bool { "Bool" } else { "Int" });
        if let Sort::Bits(width) = term.sort {
            _ = writeln!(self.text, "(assert {})", fits(&name, width, Signed));
        }
        self.variables.push((term, name.clone()));
        name
    }

    /// The operator's result before it wraps.
    fn exact(&mut self, op: Arithmetic, term: Term, sign: Sign) -> String {
        let [a, b] = [0, 1].map(|index| self.read(term.arguments[index], sign));
        self.define("Int", &format!("({} {a} {b})", symbol(op)))
    }

    fn value(&mut self, term: Term, sign: Sign) -> String {
        use Operator::*;
        let (a, b) = (term.arguments[0], term.arguments[term.arguments.len() - 1]);
        let width = b.width();
        let mut apply = |function: &str, sign| {
            let arguments: Vec<_> = term.arguments.iter().map(|&x| self.read(x, sign)).collect();
            format!("({function} {})", arguments.join(" "))
        };
        // An unspecified result stays within the term's bounds, on which other parts rely.
        let unspecified = number(if sign == Signed { term.bounds.low } else { 0 });
        match term.operator {
            Not => apply("not", sign),
            And => apply("and", sign),
            Or => apply("or", sign),
            IfElse => apply("ite", sign),
            Equal => apply("=", Sign::of(![a, b].map(own_sign).contains(&Some(Unsigned)))),
            Less(sign) => apply("<", sign),
            Wrapping(op) | Exact(op) => {
                let exact = self.exact(op, term, sign);
                match Bounds::of_exact(op, a.bounds, b.bounds, width) {
                    Some(_) if sign == Signed => exact,
                    _ if term.operator == Exact(op) => {
                        format!("(ite {} {exact} {unspecified})", fits(&exact, width, sign))
                    }
                    _ if op == Arithmetic::Mul => wrapped(&exact, width, sign),
                    _ => wrapped_once(&exact, width, sign),
                }
            }
            Overflows(op, sign) => {
                format!("(not {})", fits(&self.exact(op, term, sign), width, sign))
            }
            MulHigh(sign) => format!("(div {} {})", apply("*", sign), power(width)),
            Div(sign) | Rem(sign) => {
                let function = if term.operator == Div(sign) { "div" } else { "mod" };
                let (x, y) = (self.read(a, sign), self.read(b, sign));
                let mut result = format!("({function} {x} {y})");
                let mut is_undefined = format!("(= {y} 0)");
                if sign == Signed && !a.bounds.is_natural() {
                    result = format!("(ite (< {x} 0) (- ({function} (- {x}) {y})) {result})");
                }
                if term.operator == Div(Signed) {
                    let least = number(least(width, Signed));
                    is_undefined =
                        format!("(or {is_undefined} (and (= {x} {least}) (= {y} (- 1))))");
                }
                format!("(ite {is_undefined} {unspecified} {result})")
            }
            ShiftLeft => {
                let shifted = self.shifted("*", a, b, sign);
                wrapped(&self.define("Int", &shifted), width, sign)
            }
            ShiftRight(sign) => self.shifted("div", a, b, sign),
            Resize(own) if term.width() > width => self.read(a, own),
            Resize(_) if sign == Signed && a.bounds.width() <= term.width() => self.read(a, sign),
            Resize(_) => wrapped(&self.read(a, own_sign(a).unwrap_or(sign)), term.width(), sign),
            BitXor if sign == Signed => format!("(- (- 1) {})", self.read(a, sign)),
            BitAnd => self.common_bits(a, b),
            BitOr | BitXor => {
                let (sum, times) = (apply("+", sign), if term.operator == BitOr { 1 } else { 2 });
                format!("(- {sum} (* {times} {}))", self.read(a & b, Unsigned))
            }
            operator => unreachable!("{operator:?} is an operator on floats"),
        }
    }

    /// `value` times or divided by two to the `amount`, with a case for each amount.
    fn shifted(&mut self, function: &str, value: Term, amount: Term, sign: Sign) -> String {
        let (x, by, width) = (self.read(value, sign), self.read(amount, Unsigned), value.width());
        let clamped = |bound: i128| bound.min(width.into()) as u32;
        let (first, last) = match amount.bounds {
            bounds if bounds.is_natural() => (clamped(bounds.low), clamped(bounds.high)),
            _ => (0, width),
        };
        (first..last).rev().fold(format!("({function} {x} {})", power(last)), |rest, case| {
            format!("(ite (= {by} {case}) ({function} {x} {}) {rest})", power(case))
        })
    }

    fn common_bits(&mut self, a: Term, b: Term) -> String {
        let width = a.width();
        let Some(mut ones) = b.bits() else {
            let (x, y, both) =
                (self.read(a, Unsigned), self.read(b, Unsigned), self.declare("Int"));
            let either = format!("(- (+ {x} {y}) {both})");
            let bounded = format!("(<= 0 {both}) (<= {both} {x}) (<= {both} {y})");
            _ = writeln!(self.text, "(assert (and {bounded} (< {either} {})))", power(width));
            return both;
        };
        // Both readings have the same bits within the width.
        let (x, mut sum) = (self.read(a, own_sign(a).unwrap_or(Signed)), "(+ 0".to_owned());
        while ones != 0 {
            let start = ones.trailing_zeros();
            let end = start + (ones >> start).trailing_ones();
            _ = write!(sum, " (- (mod {x} {}) (mod {x} {}))", power(end), power(start));
            ones &= u128::MAX.unbounded_shl(end);
        }
        sum + ")"
    }
}
