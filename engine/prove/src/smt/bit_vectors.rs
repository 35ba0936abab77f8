//! Terms in SMT-LIB's theories of bit vectors and floats. This encoding is exact.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Script;
use crate::term::{Arithmetic, Operator, Rounding, Sign, Sort, Term};

pub(super) fn encode(goal: Term) -> Script {
    let parts = goal.parts();
    let mut encoder = Encoder::default();
    parts.iter().for_each(|&part| encoder.define(part));
    let has_floats = parts.iter().any(|part| part.sort.float().is_some());
    let logic = match (encoder.functions.is_empty(), has_floats) {
        (false, _) => "QF_UFBVFP",
        (_, true) => "QF_BVFP",
        _ => "QF_BV",
    };
    let Encoder { text, names, .. } = &encoder;
    let variables = parts.iter().filter(|part| part.is_variable());
    Script {
        // z3 knows no logic of floats with functions.
        logic: Some(logic).filter(|_| encoder.functions.is_empty()),
        text: format!("{text}(assert {})\n", names[&goal]),
        check: "(check-sat)",
        variables: variables.map(|variable| (*variable, names[variable].clone())).collect(),
    }
}

pub(super) fn literal(bits: u128, sort: Sort) -> String {
    match sort {
        Sort::Bool => (bits != 0).to_string(),
        Sort::Bits(width) => format!("(_ bv{bits} {width})"),
        Sort::Float(kind) => format!("({} (_ bv{bits} {}))", to_float(sort), kind.width()),
    }
}

#[derive(Default)]
struct Encoder {
    text: String,
    names: FxHashMap<Term, String>,
    functions: FxHashSet<String>,
}

fn float_widths(sort: Sort) -> String {
    let precision = sort.float().map_or(0, |kind| kind.precision());
    format!("{} {precision}", sort.width() - precision)
}

fn to_float(sort: Sort) -> String {
    format!("(_ to_fp {})", float_widths(sort))
}

fn sort_name(sort: Sort) -> String {
    match sort {
        Sort::Bool => "Bool".into(),
        Sort::Bits(width) => format!("(_ BitVec {width})"),
        Sort::Float(_) => format!("(_ FloatingPoint {})", float_widths(sort)),
    }
}

fn mode(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::NearestEven => "RNE",
        Rounding::NearestAway => "RNA",
        Rounding::Down => "RTN",
        Rounding::Up => "RTP",
        Rounding::TowardZero => "RTZ",
    }
}

fn resized(text: &str, from: u32, to: u32, sign: Sign) -> String {
    match sign {
        _ if to == from => text.to_owned(),
        _ if to < from => format!("((_ extract {} 0) {text})", to - 1),
        Sign::Signed => format!("((_ sign_extend {}) {text})", to - from),
        Sign::Unsigned => format!("((_ zero_extend {}) {text})", to - from),
    }
}

/// The function of SMT-LIB that takes the operator's arguments, with its own leading ones.
fn function(operator: Operator, sort: Sort) -> String {
    use Operator::*;
    use Sign::*;
    let name = match operator {
        Not => "not",
        And => "and",
        Or => "or",
        IfElse => "ite",
        Equal => "=",
        Less(Signed) => "bvslt",
        Less(Unsigned) => "bvult",
        Wrapping(op) | Exact(op) | Overflows(op, _) => match op {
            Arithmetic::Add => "bvadd",
            Arithmetic::Sub => "bvsub",
            Arithmetic::Mul => "bvmul",
        },
        MulHigh(_) => "bvmul",
        Div(Signed) => "bvsdiv",
        Div(Unsigned) => "bvudiv",
        Rem(Signed) => "bvsrem",
        Rem(Unsigned) => "bvurem",
        ShiftLeft => "bvshl",
        ShiftRight(Signed) => "bvashr",
        ShiftRight(Unsigned) => "bvlshr",
        BitAnd => "bvand",
        BitOr => "bvor",
        BitXor => "bvxor",
        FloatAdd => "fp.add RNE",
        FloatMul => "fp.mul RNE",
        FloatDiv => "fp.div RNE",
        Fma => "fp.fma RNE",
        Sqrt => "fp.sqrt RNE",
        Negate => "fp.neg",
        Abs => "fp.abs",
        FloatLess => "fp.lt",
        FloatEqual => "fp.eq",
        IsNan => "fp.isNaN",
        RoundToIntegral(rounding) => return format!("fp.roundToIntegral {}", mode(rounding)),
        Convert(rounding) => return format!("{} {}", to_float(sort), mode(rounding)),
        FromInt(Signed) => return format!("{} RNE", to_float(sort)),
        FromInt(Unsigned) => return format!("(_ to_fp_unsigned {}) RNE", float_widths(sort)),
        ToInt(Signed) => return format!("(_ fp.to_sbv {}) RTZ", sort.width()),
        ToInt(Unsigned) => return format!("(_ fp.to_ubv {}) RTZ", sort.width()),
        FromBits => return to_float(sort),
        Constant(_) | Variable(_) | Resize(_) | ToBits | Uninterpreted(_) => {
            unreachable!("these are no functions of SMT-LIB")
        }
    };
    name.to_owned()
}

impl Encoder {
    fn define(&mut self, term: Term) {
        if let Some(bits) = term.bits() {
            self.names.insert(term, literal(bits, term.sort));
            return;
        }
        let (name, sort) = (format!("t{}", self.names.len()), sort_name(term.sort));
        _ = match term.operator {
            Operator::Variable(_) => writeln!(self.text, "(declare-const {name} {sort})"),
            Operator::ToBits => {
                let float = term.arguments[0];
                let (decode, float) = (to_float(float.sort), &self.names[&float]);
                writeln!(
                    self.text,
                    "(declare-const {name} {sort})(assert (= ({decode} {name}) {float}))"
                )
            }
            _ => {
                let value = self.value(term);
                writeln!(self.text, "(define-fun {name} () {sort} {value})")
            }
        };
        self.names.insert(term, name);
    }

    /// Applies a function to the term's arguments, at another width.
    fn apply_at(&self, function: &str, term: Term, width: u32, sign: Sign) -> String {
        let arguments = term.arguments.iter().map(|argument| match argument.sort {
            Sort::Bits(own) => resized(&self.names[argument], own, width, sign),
            _ => self.names[argument].clone(),
        });
        format!("({function} {})", arguments.collect::<Vec<_>>().join(" "))
    }

    fn value(&mut self, term: Term) -> String {
        use Operator::*;
        let (a, b) = (term.arguments[0], term.arguments[term.arguments.len() - 1]);
        let width = b.width();
        let needed = a.bounds.width().max(b.bounds.width());
        let function = match term.operator {
            Resize(sign) => return resized(&self.names[&a], width, term.width(), sign),
            Uninterpreted(name) => self.declare(name, term),
            operator => function(operator, term.sort),
        };
        let narrowed = |to: u32| {
            let to = to.min(width);
            resized(&self.apply_at(&function, term, to, Sign::Signed), to, width, Sign::Signed)
        };
        match term.operator {
            Wrapping(_) | Exact(_) => narrowed(term.bounds.width()),
            // One more bit holds the quotient of the least number by -1.
            Div(Sign::Signed) | Rem(Sign::Signed) => narrowed(needed + 1),
            MulHigh(sign) => {
                let product = self.apply_at(&function, term, 2 * width, sign);
                format!("((_ extract {} {width}) {product})", 2 * width - 1)
            }
            Overflows(op, sign) => {
                let wide = match (op, sign) {
                    (Arithmetic::Mul, Sign::Signed) => a.bounds.width() + b.bounds.width(),
                    (Arithmetic::Mul, Sign::Unsigned) => 2 * width,
                    _ => width + 1,
                };
                let exact = self.apply_at(&function, term, wide, sign);
                let wrapped = resized(&resized(&exact, wide, width, sign), width, wide, sign);
                format!("(distinct {exact} {wrapped})")
            }
            _ => {
                let arguments: Vec<_> = term.arguments.iter().map(|x| &*self.names[x]).collect();
                format!("({function} {})", arguments.join(" "))
            }
        }
    }

    fn declare(&mut self, name: &str, call: Term) -> String {
        let sorts: Vec<_> =
            call.arguments.iter().map(|argument| sort_name(argument.sort)).collect();
        let function = format!("|{name} {}|", sorts.join(" "));
        if self.functions.insert(function.clone()) {
            let result = sort_name(call.sort);
            _ = writeln!(self.text, "(declare-fun {function} ({}) {result})", sorts.join(" "));
        }
        function
    }
}
