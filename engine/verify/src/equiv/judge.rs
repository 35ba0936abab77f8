//! Compares two runs on the same input: results, memory and side effects.

use super::inputs::{Flavour, Generator};
use super::report::{show_shape, show_value};
use super::side::Side;
use crate::interpret::kind::Kind;
use crate::interpret::machine::{Machine, Reason, Run, Stop};
use crate::interpret::settle;
use crate::interpret::value::{Element, Lane, Marks, Value, Values};
use crate::interpret::view::coordinates;

/// The relative tolerance for sums whose order changed, once both sides carry them in `f64`.
const REORDERED_TOLERANCE: f64 = 1e-5;
/// The tolerance under fast-math flags, in units of the last place.
const APPROXIMATE_ULPS: f64 = 8.0;

pub(super) struct Outcome<'a> {
    pub side: &'a Side<'a>,
    pub machine: Machine<'a>,
    pub results: Run<Values>,
}

#[derive(Clone)]
pub(super) struct Mismatch {
    pub what: String,
    pub before: String,
    pub after: String,
}

fn mismatch(
    what: impl Into<String>,
    before: impl Into<String>,
    after: impl Into<String>,
) -> Mismatch {
    Mismatch { what: what.into(), before: before.into(), after: after.into() }
}

/// What the comparison of two runs that do not differ has seen.
#[derive(Default)]
pub(super) struct Findings {
    /// Some defined value or side effect was compared.
    pub observed: bool,
    pub tolerated: bool,
    /// Lanes under fast-math flags. Any one may be far off after a cancellation; many may not.
    pub approximate: u64,
    pub far_off: u64,
    pub first_far_off: Option<Mismatch>,
}

pub(super) struct Judge<'a> {
    a: &'a Outcome<'a>,
    b: &'a Outcome<'a>,
    generator: &'a Generator,
    flavour: Flavour,
    findings: Findings,
}

type Judged = Result<(), Mismatch>;

impl<'a> Judge<'a> {
    /// `a` finished or trapped; `b` finished, trapped or met undefined behaviour.
    pub fn compare(
        a: &'a Outcome,
        b: &'a Outcome,
        generator: &'a Generator,
        flavour: Flavour,
    ) -> Result<Findings, Mismatch> {
        let mut judge = Judge { a, b, generator, flavour, findings: Findings::default() };
        let control = a.machine.trace.control;
        let took_any_path = control.has(Marks::ARBITRARY | Marks::APPROXIMATE)
            || (control.has(Marks::REORDERED) && flavour == Flavour::Extreme);
        match judge.runs() {
            Err(found) if control.has(Marks::APPROXIMATE) && flavour == Flavour::Tame => {
                return Ok(Findings {
                    approximate: 1,
                    far_off: 1,
                    first_far_off: Some(found),
                    ..Findings::default()
                });
            }
            Err(_) if took_any_path => return Ok(Findings::default()),
            result => result?,
        }
        Ok(judge.findings)
    }

    fn runs(&mut self) -> Judged {
        let (ours, theirs) = match (&self.a.results, &self.b.results) {
            (Ok(ours), Ok(theirs)) => (ours, theirs),
            (Err(_), Err(Stop { reason: Reason::Trap, .. })) => return Ok(()),
            (_, theirs) => {
                let is_undefined =
                    theirs.as_ref().is_err_and(|stop| stop.reason == Reason::UndefinedBehaviour);
                let what = if is_undefined {
                    "only B has undefined behaviour"
                } else {
                    "an assertion fails in only one"
                };
                return Err(mismatch(what, self.a.ending(), self.b.ending()));
            }
        };
        for (at, ((ours, theirs), kind)) in
            ours.iter().zip(theirs).zip(self.a.side.results()).enumerate()
        {
            self.values(&format!("result {at}"), kind, ours, theirs)?;
        }
        for (at, (buffer, kind)) in
            self.a.machine.inputs.arguments.iter().zip(self.a.side.parameters()).enumerate()
        {
            if kind.is_shared() {
                let observed = self.findings.observed;
                self.values(&format!("the buffer of argument {at}"), kind, buffer, buffer)?;
                self.findings.observed = observed
                    || self.a.machine.shared.get(..buffer.len())
                        != self.a.machine.inputs.shared.get(..buffer.len());
            }
        }
        self.memory()?;
        self.events()
    }

    fn values(&mut self, name: &str, kind: Kind, ours: &Value, theirs: &Value) -> Judged {
        let [ours, theirs] =
            [(self.a, ours), (self.b, theirs)].map(|(outcome, value)| match kind.is_shared() {
                true => Value::generate(value.shape(), |at| {
                    outcome
                        .machine
                        .shared
                        .get(value.bits()[at] as usize)
                        .copied()
                        .unwrap_or(Lane::POISON)
                }),
                false => value.clone(),
            });
        if ours.shape() != theirs.shape() {
            return Err(mismatch(
                format!("the shape of {name} differs"),
                show_shape(ours.shape()),
                show_shape(theirs.shape()),
            ));
        }
        if kind.is_token() {
            return Ok(());
        }
        let element = if kind.is_descriptor() { Element::Int(64) } else { kind.element };
        let place = |at| match ours.shape() {
            [] => name.to_owned(),
            shape => format!("{name} at {:?}", coordinates(shape, at)),
        };
        self.lanes(ours.len(), |at| (element, ours.lane(at), theirs.lane(at)), place)
    }

    fn memory(&mut self) -> Judged {
        let (ours, theirs) = (&self.a.machine.memory, &self.b.machine.memory);
        let place = |address| self.generator.show_address(address);
        let trace = &self.a.machine.trace;
        let is_plain = trace.stored_numbers && !self.a.side.program.has_fast_math;
        if is_plain && ours.wrote_same_as(theirs) {
            self.findings.observed = true;
        } else {
            if let Some(address) = theirs.stray_write(ours) {
                return Err(mismatch(
                    format!("only B writes {}", place(address)),
                    "leaves it alone",
                    "writes it",
                ));
            }
            for region in ours.written().chunk_by(|x, y| x.1 == y.1 && x.0.abs_diff(y.0) < 1 << 32)
            {
                let pair = |at: usize| {
                    let (address, element) = region[at];
                    (element, ours.peek(address, element), theirs.peek(address, element))
                };
                self.lanes(region.len(), pair, |at| place(region[at].0))?;
            }
        }
        theirs.stray_read(ours).map_or(Ok(()), |address| {
            Err(mismatch(
                format!("only B reads {}, which may be out of bounds", place(address)),
                "leaves it alone",
                "reads it",
            ))
        })
    }

    fn events(&mut self) -> Judged {
        let (ours, theirs) = (&self.a.machine.trace.events, &self.b.machine.trace.events);
        let Some(at) = (0..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at))
        else {
            self.findings.observed |= !ours.is_empty();
            return Ok(());
        };
        let [before, mut after] = [ours, theirs]
            .map(|events| events.get(at).map_or("nothing".into(), |event| event.what.to_string()));
        if before == after {
            after += ", with other operands";
        }
        Err(mismatch(format!("side effect {} differs", at + 1), before, after))
    }

    fn lanes(
        &mut self,
        count: usize,
        pair: impl Fn(usize) -> (Element, Lane, Lane),
        place: impl Fn(usize) -> String,
    ) -> Judged {
        let mut typical = None;
        let (mut first, mut differing) = (None, 0);
        for at in 0..count {
            let (element, ours, theirs) = pair(at);
            let typical = || {
                *typical.get_or_insert_with(|| typical_magnitude((0..count).map(|at| pair(at).1)))
            };
            let agreement =
                self.lane(element, ours.marked(self.a.machine.trace.control), theirs, typical);
            let describe = |why: &str| {
                mismatch(
                    format!("{} differs", place(at)),
                    element.show(ours),
                    element.show(theirs) + why,
                )
            };
            let findings = &mut self.findings;
            findings.observed |= agreement != Agreement::Open;
            match agreement {
                Agreement::Open | Agreement::Exact => {}
                Agreement::Close => findings.tolerated = true,
                Agreement::Approximate { is_close, is_equal } => {
                    findings.approximate += 1;
                    findings.tolerated |= !is_equal;
                    findings.far_off += u64::from(!is_close);
                    if !is_close && findings.first_far_off.is_none() {
                        findings.first_far_off = Some(describe(""));
                    }
                }
                Agreement::Differs(why) => {
                    first.get_or_insert_with(|| describe(why));
                    differing += 1;
                }
            }
        }
        first.map_or(Ok(()), |first| match count {
            1 => Err(first),
            _ => Err(Mismatch {
                what: format!("{} ({differing} of {count} elements do)", first.what),
                ..first
            }),
        })
    }

    fn lane(
        &self,
        element: Element,
        ours: Lane,
        theirs: Lane,
        typical: impl FnOnce() -> f64,
    ) -> Agreement {
        let is_reordered = ours.marks.has(Marks::REORDERED);
        if ours.marks.has(Marks::INVALID | Marks::ARBITRARY)
            || (ours.marks.has(Marks::APPROXIMATE) && self.flavour != Flavour::Tame)
            || (is_reordered && self.flavour == Flavour::Extreme)
        {
            return Agreement::Open;
        }
        let (x, y, epsilon) = match element {
            Element::Float(format) => (
                settle(format, ours).float(),
                settle(format, theirs).float(),
                Some(format.epsilon()),
            ),
            _ => (ours.float(), theirs.float(), None),
        };
        let (is_float, is_valid) = (epsilon.is_some(), !theirs.marks.has(Marks::INVALID));
        let both_zero = is_float && x == 0.0 && y == 0.0;
        let is_equal = x.to_bits() == y.to_bits()
            || (is_float && x.is_nan() && y.is_nan())
            || (both_zero && ours.marks.has(Marks::SIGNLESS));
        let is_within = |tolerance: f64, floor: f64| {
            is_float
                && (x - y).is_finite()
                && (x - y).abs() <= tolerance * x.abs().max(y.abs()).max(floor)
        };
        let rounding = APPROXIMATE_ULPS * epsilon.unwrap_or(0.0);
        if ours.marks.has(Marks::APPROXIMATE) {
            // An extension does not make a value more exact.
            let rounding = rounding.max(APPROXIMATE_ULPS * self.a.side.program.fast_math_epsilon);
            // An exponential magnifies rounding by the logarithm of its result.
            let rounding = rounding * (libm::log(x.abs()) / APPROXIMATE_ULPS).max(1.0);
            let is_close = is_valid && (is_equal || is_within(rounding, typical().max(1.0)));
            Agreement::Approximate { is_close, is_equal }
        } else if !is_valid {
            Agreement::Differs("")
        } else if theirs.marks.has(Marks::APPROXIMATE) {
            Agreement::Differs(", or what else its fast-math flags allow")
        } else if both_zero
            && theirs.marks.has(Marks::SIGNLESS)
            && !ours.marks.has(Marks::SIGNLESS | Marks::REORDERED)
        {
            Agreement::Differs(", of either sign")
        } else if is_equal {
            Agreement::Exact
        } else if theirs.marks.has(Marks::ARBITRARY) {
            Agreement::Open
        } else {
            // A side that spells the sum out has rounded at every step.
            let tolerance = if theirs.marks.has(Marks::REORDERED) {
                REORDERED_TOLERANCE
            } else {
                rounding.max(REORDERED_TOLERANCE)
            };
            // Hardware may round a narrow accumulator at every step, or only at the end.
            let tolerance =
                tolerance.max(APPROXIMATE_ULPS * self.a.side.program.narrow_sum_epsilon);
            if is_reordered && is_within(tolerance, typical().max(1e-7)) {
                Agreement::Close
            } else {
                Agreement::Differs("")
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Agreement {
    /// The first program leaves the value open.
    Open,
    Exact,
    Close,
    Approximate {
        is_close: bool,
        is_equal: bool,
    },
    Differs(&'static str),
}

/// The geometric mean of the finite, non-zero floats: the scale of an error after cancellation.
fn typical_magnitude(lanes: impl Iterator<Item = Lane>) -> f64 {
    let exponents =
        lanes.map(Lane::float).filter(|x| x.is_normal()).map(|x| f64::from(libm::ilogb(x)));
    let (sum, count) =
        exponents.fold((0.0, 0.0), |(sum, count), exponent| (sum + exponent, count + 1.0));
    if count > 0.0 { libm::exp2(sum / count) } else { 0.0 }
}

impl Outcome<'_> {
    fn ending(&self) -> String {
        match &self.results {
            Ok(results) if results.is_empty() => "finishes".into(),
            Ok(results) => {
                let shown = results
                    .iter()
                    .zip(self.side.results())
                    .map(|(value, kind)| show_value(value, kind.element));
                format!("returns {}", shown.collect::<Vec<_>>().join(", "))
            }
            Err(stop) if stop.reason == Reason::Trap => {
                format!("fails the assertion {}", self.side.explain(stop))
            }
            Err(stop) => self.side.explain(stop),
        }
    }
}
