//! Cheap bounds on bit vectors. They settle most tests for overflow without the solver, and let it
//! work at fewer bits than the rule language's 64.

use super::{Arithmetic, MAX_WIDTH, Operator, Sign, Sort, Term, mask, sign_extend};

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub low: i128,
    pub high: i128,
}

impl Bounds {
    pub fn full(width: u32) -> Bounds {
        Bounds { low: i128::MIN >> (MAX_WIDTH - width), high: i128::MAX >> (MAX_WIDTH - width) }
    }

    fn around(values: &[i128]) -> Bounds {
        let (low, high) = values
            .iter()
            .fold((i128::MAX, i128::MIN), |(low, high), &value| (low.min(value), high.max(value)));
        Bounds { low, high }
    }

    pub fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_natural(self) -> bool {
        self.low >= 0
    }

    /// The least width that holds them as signed.
    pub fn width(self) -> u32 {
        let digits = |x: i128| MAX_WIDTH - (x ^ (x >> (MAX_WIDTH - 1))).leading_zeros();
        digits(self.low).max(digits(self.high)) + 1
    }

    /// Of the result before it wraps, if they fit in `width` bits.
    pub fn of_exact(op: Arithmetic, a: Bounds, b: Bounds, width: u32) -> Option<Bounds> {
        Bounds::corners(a, b, |x, y| op.checked(x, y)).filter(|exact| exact.width() <= width)
    }

    fn corners(a: Bounds, b: Bounds, apply: impl Fn(i128, i128) -> Option<i128>) -> Option<Bounds> {
        Some(Bounds::around(&[
            apply(a.low, b.low)?,
            apply(a.low, b.high)?,
            apply(a.high, b.low)?,
            apply(a.high, b.high)?,
        ]))
    }

    pub(super) fn of(operator: Operator, arguments: &[Term], sort: Sort) -> Bounds {
        let width = sort.width();
        Bounds::if_known(operator, arguments, width)
            .filter(|bounds| matches!(sort, Sort::Bits(_)) && bounds.width() <= width)
            .unwrap_or(Bounds::full(width))
    }

    fn if_known(operator: Operator, arguments: &[Term], width: u32) -> Option<Bounds> {
        use Operator::*;
        if let Constant(bits) = operator {
            return Some(Bounds::around(&[sign_extend(bits, width)]));
        }
        let (a, b) = (arguments.first()?.bounds, arguments.last()?.bounds);
        let up_to = |high| Bounds { low: 0, high };
        Some(match operator {
            IfElse => {
                let then = arguments[1].bounds;
                Bounds::around(&[then.low, then.high, b.low, b.high])
            }
            Wrapping(op) | Exact(op) => Bounds::of_exact(op, a, b, width)?,
            Resize(Sign::Signed) => a,
            Resize(Sign::Unsigned) if arguments[0].width() < width => {
                up_to(mask(arguments[0].width()) as i128)
            }
            Div(Sign::Signed) if b.is_natural() && b.high > 0 => {
                Bounds::corners(a, Bounds { low: b.low.max(1), ..b }, i128::checked_div)?
            }
            Div(Sign::Signed) => {
                Bounds::around(&[a.low, a.high, a.low.checked_neg()?, a.high.checked_neg()?])
            }
            Rem(Sign::Signed) => {
                let most = (b.high.max(1) - 1).max(!b.low);
                Bounds { low: a.low.clamp(-most, 0), high: a.high.clamp(0, most) }
            }
            ShiftRight(Sign::Signed) if b.is_natural() => {
                Bounds::corners(a, b, |x, by| Some(x >> by.min(127)))?
            }
            ShiftRight(Sign::Signed) => Bounds::around(&[a.low, a.high, a.low.signum().min(0), 0]),
            ShiftRight(Sign::Unsigned) if b.low > 0 => {
                up_to((mask(width) >> b.low.min(127)) as i128)
            }
            ShiftLeft if b.is_natural() && b.high < 127 => {
                Bounds::corners(a, b, |x, by| x.checked_mul(1 << by))?
            }
            BitAnd if a.is_natural() || b.is_natural() => {
                up_to([a, b].iter().filter(|x| x.is_natural()).map(|x| x.high).min()?)
            }
            BitAnd | BitOr | BitXor => {
                let full = Bounds::full(a.width().max(b.width()));
                if a.is_natural() && b.is_natural() { up_to(full.high) } else { full }
            }
            _ => return None,
        })
    }
}

impl Arithmetic {
    pub(super) fn checked(self, a: i128, b: i128) -> Option<i128> {
        match self {
            Arithmetic::Add => a.checked_add(b),
            Arithmetic::Sub => a.checked_sub(b),
            Arithmetic::Mul => a.checked_mul(b),
        }
    }
}
