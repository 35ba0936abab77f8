//! Float operations under fast-math flags, and on lanes that are already less than exact.

use super::{action, elementwise};
use crate::interpret::float::{COMPUTED_NAN, Format};
use crate::interpret::machine::Run;
use crate::interpret::program::{Action, Freedom};
use crate::interpret::site::Site;
use crate::interpret::value::{Lane, Marks, Value, each, map_bits, map_lanes};

const NEGATIVE_ZERO: u64 = 1 << 63;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct FastMath {
    no_nans: bool,
    no_infinities: bool,
    /// What the flags add to every result.
    leeway: Marks,
}

/// The flags that let an op round otherwise.
fn rounding_flags(op: &str) -> &'static [&'static str] {
    match op.split_once('.').unwrap_or_default().1 {
        "minimumf" | "maximumf" | "minnumf" | "maxnumf" | "negf" | "absf" | "copysign"
        | "clampf" | "floor" | "ceil" | "trunc" | "round" | "roundeven" => &[],
        "addf" | "subf" | "mulf" | "fma" => &["reassoc", "contract"],
        _ => &["reassoc", "arcp", "contract", "afn"],
    }
}

impl FastMath {
    pub fn of(site: &mut Site) -> Self {
        let flags = site.flags("fastmath");
        site.program().has_fast_math |= !flags.is_empty() || site.name() == "tt.approx_divf";
        let any = |names: &[&str]| {
            !names.is_empty() && flags.iter().any(|flag| *flag == "fast" || names.contains(flag))
        };
        let approximate = site.name() == "tt.approx_divf" || any(rounding_flags(site.name()));
        let epsilon = site.result(0).and_then(|kind| kind.format()).map_or(0.0, Format::epsilon);
        let coarsest = &mut site.program().fast_math_epsilon;
        *coarsest = if approximate { coarsest.max(epsilon) } else { *coarsest };
        let leeway = Marks::SIGNLESS.when(any(&["nsz"])) | Marks::APPROXIMATE.when(approximate);
        Self { no_nans: any(&["nnan"]), no_infinities: any(&["ninf"]), leeway }
    }

    /// The marks of a result for which the op reads or produces `lane`.
    pub fn marks(self, lane: Lane) -> Marks {
        let x = lane.float();
        let excluded = (self.no_nans && x.is_nan()) || (self.no_infinities && x.is_infinite());
        // Only a zero has a free sign. A zero that is later computed from another number does not.
        (lane.marks | self.leeway).without(Marks::SIGNLESS.when(x != 0.0))
            | Marks::POISON.when(excluded)
    }
}

/// Drops the noise of `f64` sums from a widened lane, so that ties are seen as ties.
pub(super) fn denoise(lane: Lane) -> f64 {
    const NOISE: u64 = (1 << 12) - 1;
    match lane.marks.has(Marks::REORDERED) && lane.float().is_finite() {
        true => f64::from_bits((lane.bits + NOISE / 2) & !NOISE),
        false => lane.float(),
    }
}

/// A lane as a value of its format, for an op that jumps: a comparison, a cast, a floor.
pub(crate) fn settle(format: Format, lane: Lane) -> Lane {
    match lane.marks.has(Marks::REORDERED) {
        true => Lane { bits: format.round(denoise(lane)).to_bits(), ..lane },
        false => lane,
    }
}

/// The marks of a result that shows the bits of `lane`.
pub(super) fn reveal(lane: Lane) -> Marks {
    let open =
        lane.bits == COMPUTED_NAN || (lane.float() == 0.0 && lane.marks.has(Marks::SIGNLESS));
    lane.marks.without(Marks::SIGNLESS) | Marks::ARBITRARY.when(open)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nature {
    Smooth,
    /// Its result jumps, so its operands must be rounded first.
    Stepped,
    /// It may return either of two zeros of opposite sign.
    PicksAnyZero,
    /// It reads the sign of its last operand.
    ReadsSign,
}

#[derive(Clone, Copy)]
struct FloatOp {
    format: Format,
    flags: FastMath,
    nature: Nature,
}

impl FloatOp {
    fn is_plain_on(self, operands: &[Value]) -> bool {
        let plain = |operand: &Value| {
            !operand.marks().has(Marks::SIGNLESS | Marks::REORDERED)
                && (self.nature != Nature::PicksAnyZero || !operand.bits().contains(&NEGATIVE_ZERO))
        };
        self.flags == FastMath::default()
            && self.nature != Nature::ReadsSign
            && operands.iter().all(plain)
    }

    fn apply<const N: usize>(
        self,
        operands: &[Value; N],
        f: &dyn Fn([f64; N]) -> f64,
    ) -> Run<Value> {
        map_lanes(operands, |mut lanes: [_; N]| {
            if self.nature == Nature::Stepped {
                lanes = each(|at| settle(self.format, lanes[at]));
            }
            let mut marks =
                lanes.iter().fold(Marks::NONE, |all, &lane| all | self.flags.marks(lane));
            let numbers = each(|at| lanes[at].float());
            let exact = f(numbers);
            let signless = |lane: Lane| self.flags.marks(lane).has(Marks::SIGNLESS);
            for at in (0..N).filter(|&at| numbers[at] == 0.0 && signless(lanes[at])) {
                let mut flipped = numbers;
                flipped[at] = -flipped[at];
                marks |= Marks::ARBITRARY.when(f(flipped) != exact && !exact.is_nan());
            }
            marks |= match self.nature {
                Nature::PicksAnyZero => {
                    let has = |zero| lanes.iter().any(|lane| lane.bits == zero);
                    Marks::SIGNLESS.when(has(0) && has(NEGATIVE_ZERO))
                }
                Nature::ReadsSign => reveal(lanes[N - 1]),
                _ => Marks::NONE,
            };
            // Or else whether a result has it would depend on the order of a reduction.
            marks = marks.without(Marks::SIGNLESS.when(exact != 0.0));
            let widened = marks.has(Marks::REORDERED) && !exact.is_nan();
            let bits = if widened { exact } else { self.format.round(exact) }.to_bits();
            Ok(Lane { bits, marks: self.flags.marks(Lane { bits, marks }) })
        })
    }
}

/// An op on floats of one format, given as a function of `f64`.
pub(super) fn float_op<const N: usize>(
    site: &mut Site,
    nature: Nature,
    f: impl Fn([f64; N]) -> f64 + 'static,
) -> Run<Action> {
    let op = FloatOp { format: site.result(0)?.format()?, flags: FastMath::of(site), nature };
    let exact = elementwise(site, move |operands| match op.is_plain_on(operands) {
        true => Ok(map_bits(operands, |bits| {
            op.format.round(f(each(|at| f64::from_bits(bits[at])))).to_bits()
        })),
        false => op.apply(operands, &f),
    });
    // A loop's running sum may be part of a reduction, as when Triton moves one out of the loop.
    if site.name() == "arith.addf" && site.is_carried() {
        return Ok(action(move |machine, operands| {
            let order = machine.free_order();
            exact(machine, operands.into_iter().map(|value| value.marked(order)).collect())
        }));
    }
    Ok(if op.format == Format::F32 { as_triton_lowers(site, exact) } else { exact })
}

/// In a kernel, a division or root of `f32` is only correctly rounded if the op says so.
fn as_triton_lowers(site: &mut Site, exact: Action) -> Action {
    const LAST_PLACE: u64 = 1 << 29;
    let name = site.name();
    match name {
        "tt.precise_divf" | "tt.precise_sqrt" => site.program().precise_ops += 1,
        "arith.divf" | "math.sqrt" if site.is_in_kernel() => {
            site.program().underspecified.push(Freedom::Rounding);
            // A result that ends in many zeros is taken to be exact.
            let nudge = |[bits]: [u64; 1]| match f64::from_bits(bits).is_finite() {
                true if bits & (0xFF * LAST_PLACE) != 0 => bits ^ LAST_PLACE,
                _ => bits,
            };
            return action(move |machine, operands| {
                let mut results = exact(machine, operands)?;
                if machine.mode.exploits(Freedom::Rounding) {
                    results[0] = map_bits(std::array::from_ref(&results[0]), nudge);
                }
                Ok(results)
            });
        }
        _ => {}
    }
    exact
}

/// An op that answers yes or no about floats of one format.
pub(super) fn float_test<const N: usize>(
    site: &mut Site,
    test: impl Fn([f64; N]) -> bool + 'static,
) -> Run<Action> {
    let (format, flags) = (site.operand(0)?.format()?, FastMath::of(site));
    Ok(elementwise(site, move |operands| {
        map_lanes(operands, |lanes: [_; N]| {
            let marks = lanes.iter().fold(Marks::NONE, |all, &lane| all | flags.marks(lane));
            // Flags on a comparison itself leave its answer exact.
            let inherited = lanes.iter().any(|lane| lane.marks.has(Marks::APPROXIMATE));
            let marks = marks.without(Marks::SIGNLESS | Marks::APPROXIMATE.when(!inherited));
            Ok(Lane { bits: test(each(|at| settle(format, lanes[at]).float())).into(), marks })
        })
    }))
}
