//! Matrix products. Float products are summed in `f64` and rounded once.

use std::ops::{AddAssign, Mul};

use smallvec::smallvec;

use crate::interpret::dialects::fast_math::settle;
use crate::interpret::dialects::{action, function, well_formed};
use crate::interpret::float::{Format, Rounding};
use crate::interpret::integer::{mask, sign_extend};
use crate::interpret::machine::{Machine, Run, Stop};
use crate::interpret::program::{Action, Freedom};
use crate::interpret::site::Site;
use crate::interpret::value::{Element, Lane, Marks, Shape, Tensor, Value};
use crate::interpret::view::{View, coordinates, row_major};

/// How many multiply-adds cost as much as one lane of an elementwise op.
const PRODUCTS_PER_LANE: usize = 6;
// Values of `inputPrecision`.
const TF32: i64 = 0;
const IEEE: i64 = 2;

pub(crate) fn splits_factors(precision: i64) -> bool {
    ![TF32, IEEE].contains(&precision)
}

pub(crate) struct Dot {
    factors: [Element; 2],
    sum: Element,
    /// `f32` factors lose all but ten bits of their mantissas.
    truncates: bool,
    /// The precision under which `f32` factors are split into narrower parts.
    splits: Option<Freedom>,
}

impl Dot {
    /// For an op whose first three operands are the factors and the accumulator.
    pub fn of(site: &mut Site) -> Run<Self> {
        let factors = [site.operand(0)?.element, site.operand(1)?.element];
        let precision = site.int("inputPrecision").unwrap_or(IEEE);
        let is_split = splits_factors(precision) && factors[0] == Element::Float(Format::F32);
        let splits = is_split.then_some(Freedom::SplitFactors(precision));
        site.program().underspecified.extend(splits);
        Ok(Self { factors, sum: site.operand(2)?.element, truncates: precision == TF32, splits })
    }

    pub fn run(&self, machine: &mut Machine, a: &Value, b: &Value, c: &Value) -> Run<Value> {
        let ([batch @ .., m, k], [b_batch @ .., b_k, n], [c_batch @ .., c_m, c_n]) =
            (a.shape(), b.shape(), c.shape())
        else {
            return Err(Stop::unsupported("its operands are not matrices"));
        };
        well_formed((batch, k, batch, m, n) == (b_batch, b_k, c_batch, c_m, c_n) && m * n * k > 0)?;
        let (m, n, k) = (*m, *n, *k);
        machine.spend((c.len() * k / PRODUCTS_PER_LANE) as u64)?;

        let mut row_marks = vec![Marks::NONE; c.len() / n];
        let mut column_marks = vec![Marks::NONE; c.len() / m];
        if a.marks() | b.marks() != Marks::NONE {
            a.lanes().enumerate().for_each(|(at, lane)| row_marks[at / k] |= lane.marks);
            for (at, lane) in b.lanes().enumerate() {
                column_marks[at / (k * n) * n + at % n] |= lane.marks;
            }
        }
        let mut underflows = Vec::new();
        let (bits, order) = match self.sum {
            Element::Float(format) => {
                // Hardware sums in `f32` at least, so a narrower dot rounds as one between two casts does.
                let is_narrow = format.width() < Format::F32.width();
                let start = |lane| if is_narrow { settle(format, lane) } else { lane }.float();
                let mut sums: Vec<_> = c.lanes().map(start).collect();
                let (mut left, right) = (self.floats(0, a)?, self.floats(1, b)?);
                if let Some(split @ Freedom::SplitFactors(precision)) = self.splits
                    && machine.mode.exploits(split)
                {
                    // More than the split loses, so that it stands out from the order of the sum.
                    let error = 1.0 - precision as f64 / 4096.0;
                    left.iter_mut().for_each(|factor| *factor *= error);
                }
                multiply(&left, &right, &mut sums, [m, n, k]);
                let order = machine.free_order();
                let finish = |x: f64| match order == Marks::NONE || x.is_nan() {
                    true => format.round(x),
                    false if is_narrow => {
                        settle(format, Lane::new(x.to_bits()).marked(order)).float()
                    }
                    false => x,
                };
                let bits: Vec<_> = sums.iter().map(|&x| finish(x).to_bits()).collect();
                let is_lost = |&at: &usize| sums[at] != 0.0 && f64::from_bits(bits[at]) == 0.0;
                underflows.extend((0..sums.len()).filter(is_lost));
                (bits, order)
            }
            _ => {
                let [a, b, mut sums] = [(a, self.factors[0]), (b, self.factors[1]), (c, self.sum)]
                    .map(|(value, element)| {
                        let wrapping =
                            |&bits| std::num::Wrapping(sign_extend(bits, element.width()));
                        value.bits().iter().map(wrapping).collect::<Vec<_>>()
                    });
                multiply(&a, &b, &mut sums, [m, n, k]);
                (sums.iter().map(|x| x.0 as u64 & mask(self.sum.width())).collect(), Marks::NONE)
            }
        };
        let result = if a.marks() | b.marks() | c.marks() == Marks::NONE && underflows.is_empty() {
            Value::from(Tensor::new(c.shape(), bits)).marked(order)
        } else {
            Value::generate(c.shape(), |at| {
                let factors = row_marks[at / n] | column_marks[at / (m * n) * n + at % n];
                // The sign of a sum that rounds to zero depends on where the hardware rounds.
                let sign = Marks::SIGNLESS.when(underflows.binary_search(&at).is_ok());
                Lane { bits: bits[at], marks: factors | c.lane(at).marks | order | sign }
            })
        };
        // A term that joins the sum may leave its result as it was, and yet change what follows.
        machine.record_sum(c);
        machine.record_sum(&result);
        Ok(result)
    }

    fn floats(&self, side: usize, factor: &Value) -> Run<Vec<f64>> {
        let Element::Float(format) = self.factors[side] else {
            return Err(Stop::unsupported("it mixes integers and floats"));
        };
        let truncate =
            |lane| Format::TF32.round_with(settle(format, lane).float(), Rounding::TowardZero);
        Ok(match self.truncates && format == Format::F32 {
            true => factor.lanes().map(truncate).collect(),
            false => factor.bits().iter().map(|&bits| f64::from_bits(bits)).collect(),
        })
    }
}

fn multiply<T: Copy + Mul<Output = T> + AddAssign>(
    a: &[T],
    b: &[T],
    c: &mut [T],
    [m, n, k]: [usize; 3],
) {
    for (row, (sums, left)) in c.chunks_mut(n).zip(a.chunks(k)).enumerate() {
        for (&x, right) in left.iter().zip(b[row / m * k * n..].chunks(n)) {
            sums.iter_mut().zip(right).for_each(|(sum, &y)| *sum += x * y);
        }
    }
}

pub(super) fn plain(site: &mut Site) -> Run<Action> {
    let dot = Dot::of(site)?;
    if let Element::Float(format) = dot.sum
        && format.width() < 32
    {
        let coarsest = &mut site.program().narrow_sum_epsilon;
        *coarsest = coarsest.max(format.epsilon());
    }
    Ok(function(move |machine, [a, b, c]| dot.run(machine, &a, &b, &c)))
}

/// One factor of `tt.dot_scaled`: packed numbers, and a scale for each group along K.
struct Scaled {
    stored: Element,
    format: Format,
    /// The scales' operand and type.
    scales: Option<(usize, Element)>,
    packed_along_k: bool,
    is_right: bool,
}

impl Scaled {
    fn of(site: &Site, is_right: bool) -> Run<Self> {
        const FORMATS: [&str; 7] =
            ["f8E4M3FN", "f8E5M2", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN", "bf16", "f16"];
        let side = usize::from(is_right);
        let name = FORMATS[site.axis(["a_elem_type", "b_elem_type"][side], FORMATS.len())?];
        let packing = ["lhs_k_pack", "rhs_k_pack"][side];
        let scales = site.segment(3 + side)?.next();
        Ok(Self {
            stored: site.operand(side)?.element,
            format: Format::named(name).unwrap_or(Format::F32),
            scales: scales.map(|at| Ok((at, site.operand(at)?.element))).transpose()?,
            packed_along_k: !site.has(packing) || site.is_set(packing),
            is_right,
        })
    }

    fn expand(&self, operands: &[Value]) -> Run<Value> {
        let stored = &operands[usize::from(self.is_right)];
        let rank = stored.shape().len();
        well_formed(rank >= 2 && stored.len() > 0)?;
        // Work on the right factor transposed, so that K is last, as it is in both scales.
        let mut order: Shape = (0..rank).collect();
        order.swap(rank - 1, rank - 1 - usize::from(self.is_right));
        let stored = View::whole(stored.shape()).transpose(&order).read(stored);
        let (strides, mut shape) = (row_major(stored.shape()), Shape::from(stored.shape()));
        let packed = if self.packed_along_k { rank - 1 } else { rank - 2 };
        let per_lane = if self.format.width() == 4 { 2 } else { 1 };
        shape[packed] *= per_lane;
        let count: usize = shape.iter().product();
        let scales = self.scales.map(|(at, element)| (&operands[at], element));
        well_formed(scales.is_none_or(|(scales, _)| count.is_multiple_of(scales.len())))?;
        let numbers = Value::generate(&shape, |at| {
            let mut point = coordinates(&shape, at);
            let shift = point[packed] % per_lane * 4;
            point[packed] /= per_lane;
            let lane = stored.lane(point.iter().zip(&strides).map(|(i, &s)| i * s as usize).sum());
            let number = match self.stored {
                Element::Float(_) => lane.float(),
                _ => self.format.decode(lane.bits >> shift & mask(self.format.width())),
            };
            let scale =
                scales.map(|(scales, element)| (scales.lane(at / (count / scales.len())), element));
            let factor = match scale {
                None => 1.0,
                Some((scale, Element::Float(_))) => scale.float(),
                Some((Lane { bits: 0xFF, .. }, _)) => f64::NAN,
                Some((scale, _)) => 2f64.powi(scale.bits as i32 - 127),
            };
            let marks = lane.marks | scale.map_or(Marks::NONE, |(scale, _)| scale.marks);
            Lane { bits: (number * factor).to_bits(), marks }
        });
        Ok(View::whole(&shape).transpose(&order).read(&numbers))
    }
}

pub(super) fn scaled(site: &Site) -> Run<Action> {
    let (left, right) = (Scaled::of(site, false)?, Scaled::of(site, true)?);
    let factors = [Element::Float(Format::F64); 2];
    let dot = Dot { factors, sum: site.operand(2)?.element, truncates: false, splits: None };
    Ok(action(move |machine, operands| {
        let (a, b) = (left.expand(&operands)?, right.expand(&operands)?);
        Ok(smallvec![dot.run(machine, &a, &b, &operands[2])?])
    }))
}
