//! Run-time values: scalars and dense row-major tensors of lanes.
//!
//! A lane is 64 bits, read according to its static type, and a set of [`Marks`] that follow it
//! through every operation.

use std::borrow::Cow;
use std::ops::{BitOr, BitOrAssign};
use std::rc::Rc;

use num_bigint::BigInt;
use smallvec::SmallVec;

use super::float::Format;
use super::integer::Number;

/// The type of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Element {
    Int(u32),
    Float(Format),
    Pointer,
}

impl Element {
    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Float(format) => format.width(),
            Self::Pointer => 64,
        }
    }

    /// Its size in memory.
    #[inline]
    pub fn bytes(self) -> u64 {
        self.width().div_ceil(8).next_power_of_two().into()
    }

    /// A lane's bit pattern, as an integer lane of the same width.
    #[inline]
    pub fn encode(self, lane: u64) -> u64 {
        match self {
            Self::Float(format) => format.encode(f64::from_bits(lane)),
            _ => lane,
        }
    }

    #[inline]
    pub fn decode(self, bits: u64) -> u64 {
        match self {
            Self::Float(format) => format.decode(bits).to_bits(),
            _ => bits,
        }
    }

    pub fn show(self, lane: Lane) -> String {
        match self {
            _ if lane.marks.has(Marks::POISON) => "poison".into(),
            _ if lane.marks.has(Marks::UNDEFINED) => "undefined".into(),
            Self::Int(1) => (lane.bits != 0).to_string(),
            Self::Int(width) => BigInt::signed(lane.bits, width).to_string(),
            Self::Float(Format::F64) => format!("{:?}", lane.float()),
            Self::Float(_) => format!("{:?}", lane.float() as f32),
            Self::Pointer => format!("{:#x}", lane.bits),
        }
    }
}

/// The ways in which a lane is less than one exact value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks(u8);

impl Marks {
    pub const NONE: Self = Self(0);
    pub const POISON: Self = Self(1);
    /// Never initialized: an empty tensor's element, or a masked load with no fallback.
    pub const UNDEFINED: Self = Self(2);
    /// Depends on the bits of a computed NaN, or on the sign of a `SIGNLESS` zero.
    pub const ARBITRARY: Self = Self(4);
    /// If it is zero, either sign will do.
    pub const SIGNLESS: Self = Self(8);
    /// Depends on an op whose fast-math flags allow other rounding.
    pub const APPROXIMATE: Self = Self(16);
    /// Depends on a sum or product whose order is free. Such lanes are not rounded.
    pub const REORDERED: Self = Self(32);
    /// No value at all.
    pub const INVALID: Self = Self(Self::POISON.0 | Self::UNDEFINED.0);

    /// Whether any of `marks` is set.
    pub fn has(self, marks: Self) -> bool {
        self.0 & marks.0 != 0
    }

    pub fn without(self, marks: Self) -> Self {
        Self(self.0 & !marks.0)
    }

    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lane {
    pub bits: u64,
    pub marks: Marks,
}

impl Lane {
    pub const POISON: Self = Self { bits: 0, marks: Marks::POISON };
    pub const UNDEFINED: Self = Self { bits: 0, marks: Marks::UNDEFINED };

    pub fn new(bits: u64) -> Self {
        Self { bits, marks: Marks::NONE }
    }

    pub fn marked(self, marks: Marks) -> Self {
        Self { bits: self.bits, marks: self.marks | marks }
    }

    pub fn float(self) -> f64 {
        f64::from_bits(self.bits)
    }
}

pub(crate) type Shape = SmallVec<[usize; 4]>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tensor {
    pub shape: Shape,
    pub bits: Vec<u64>,
    /// Empty while no lane has any.
    marks: Vec<Marks>,
}

impl Tensor {
    pub fn new(shape: &[usize], bits: Vec<u64>) -> Self {
        Self { shape: shape.into(), bits, marks: Vec::new() }
    }

    pub fn filled(shape: &[usize], lane: Lane) -> Self {
        let count = shape.iter().product();
        let marks = if lane.marks == Marks::NONE { Vec::new() } else { vec![lane.marks; count] };
        Self { shape: shape.into(), bits: vec![lane.bits; count], marks }
    }

    #[inline]
    pub fn set(&mut self, index: usize, lane: Lane) {
        self.bits[index] = lane.bits;
        if self.marks.is_empty() {
            if lane.marks == Marks::NONE {
                return;
            }
            self.marks = vec![Marks::NONE; self.bits.len()];
        }
        self.marks[index] = lane.marks;
    }

    /// Writes the lanes of `value` to `positions`.
    pub fn scatter(&mut self, positions: &[usize], value: &Value) {
        positions.iter().enumerate().for_each(|(from, &to)| self.set(to, value.lane(from)));
    }

    /// A scalar if it has no dimensions, as in Triton.
    pub fn into_value(self) -> Value {
        let value = Value::from(self);
        if value.shape().is_empty() { value.lane(0).into() } else { value }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Scalar(Lane),
    Tensor(Rc<Tensor>),
}

pub(crate) type Values = SmallVec<[Value; 3]>;

impl Default for Value {
    fn default() -> Self {
        Self::Scalar(Lane::POISON)
    }
}

impl From<Tensor> for Value {
    fn from(tensor: Tensor) -> Self {
        Self::Tensor(Rc::new(tensor))
    }
}

impl From<Lane> for Value {
    fn from(lane: Lane) -> Self {
        Self::Scalar(lane)
    }
}

impl From<i64> for Value {
    fn from(index: i64) -> Self {
        Self::Scalar(Lane::new(index as u64))
    }
}

impl Value {
    /// A tensor whose lanes are a function of their row-major position.
    pub fn generate(shape: &[usize], mut lane: impl FnMut(usize) -> Lane) -> Self {
        let mut tensor = Tensor::filled(shape, Lane::default());
        (0..tensor.bits.len()).for_each(|index| tensor.set(index, lane(index)));
        tensor.into()
    }

    pub fn shape(&self) -> &[usize] {
        match self {
            Self::Scalar(_) => &[],
            Self::Tensor(tensor) => &tensor.shape,
        }
    }

    pub fn bits(&self) -> &[u64] {
        match self {
            Self::Scalar(lane) => std::slice::from_ref(&lane.bits),
            Self::Tensor(tensor) => &tensor.bits,
        }
    }

    pub fn len(&self) -> usize {
        self.bits().len()
    }

    /// A scalar has the same lane at every index.
    #[inline]
    pub fn lane(&self, index: usize) -> Lane {
        match self {
            Self::Scalar(lane) => *lane,
            Self::Tensor(tensor) => Lane {
                bits: tensor.bits[index],
                marks: tensor.marks.get(index).copied().unwrap_or_default(),
            },
        }
    }

    pub fn lanes(&self) -> impl Iterator<Item = Lane> {
        (0..self.len()).map(|index| self.lane(index))
    }

    /// The marks of all lanes together.
    pub fn marks(&self) -> Marks {
        match self {
            Self::Scalar(lane) => lane.marks,
            Self::Tensor(tensor) => {
                tensor.marks.iter().fold(Marks::NONE, |all, &marks| all | marks)
            }
        }
    }

    pub fn marked(self, marks: Marks) -> Self {
        match self {
            Self::Scalar(lane) => lane.marked(marks).into(),
            _ if marks == Marks::NONE => self,
            _ => {
                let mut tensor = self.into_tensor();
                tensor.marks.resize(tensor.bits.len(), Marks::NONE);
                tensor.marks.iter_mut().for_each(|old| *old |= marks);
                tensor.into()
            }
        }
    }

    /// The lanes that [`into_tensor`](Self::into_tensor) would copy.
    pub fn cost_of_update(&self) -> usize {
        if matches!(self, Self::Tensor(tensor) if Rc::strong_count(tensor) == 1) {
            0
        } else {
            self.len()
        }
    }

    /// A tensor to modify: this one if nothing else holds it, else a copy.
    pub fn into_tensor(self) -> Tensor {
        match self {
            Self::Scalar(lane) => Tensor::filled(&[], lane),
            Self::Tensor(tensor) => Rc::unwrap_or_clone(tensor),
        }
    }

    pub fn reshaped(self, shape: &[usize]) -> Self {
        Tensor { shape: shape.into(), ..self.into_tensor() }.into()
    }

    /// Repeats a scalar; a tensor stays as it is.
    pub fn spread(self, shape: &[usize]) -> Self {
        match self {
            Self::Scalar(lane) => Tensor::filled(shape, lane).into(),
            tensor => tensor,
        }
    }

    /// The tensor of the lanes at `positions`.
    pub fn gather(&self, shape: &[usize], positions: &[usize]) -> Self {
        let Self::Tensor(source) = self else { return self.clone().spread(shape) };
        let bits = positions.iter().map(|&at| source.bits[at]).collect();
        let marks = match source.marks.is_empty() {
            true => Vec::new(),
            false => positions.iter().map(|&at| source.marks[at]).collect(),
        };
        Tensor { shape: shape.into(), bits, marks }.into()
    }
}

/// The shape of an elementwise result; `None` if all operands are scalars.
pub(crate) fn common_shape(operands: &[Value]) -> Option<&[usize]> {
    operands.iter().find(|operand| matches!(operand, Value::Tensor(_))).map(Value::shape)
}

/// As `array::from_fn`, which costs a call for each element unless the build optimizes across crates.
#[inline(always)]
pub(crate) fn each<T: Copy + Default, const N: usize>(item: impl Fn(usize) -> T) -> [T; N] {
    let (mut items, mut at) = ([T::default(); N], 0);
    while at < N {
        items[at] = item(at);
        at += 1;
    }
    items
}

/// Applies `f` to each lane's bits. A result has the marks of all its operands.
#[inline]
pub(crate) fn map_bits<const N: usize>(
    operands: &[Value; N],
    f: impl Fn([u64; N]) -> u64,
) -> Value {
    let Some(shape) = common_shape(operands) else {
        let marks = operands.iter().fold(Marks::NONE, |all, operand| all | operand.marks());
        return Lane { bits: f(operands.each_ref().map(|operand| operand.bits()[0])), marks }
            .into();
    };
    let (columns, marks) = columns(operands, shape);
    let count = shape.iter().product();
    let columns: [&[u64]; N] = std::array::from_fn(|operand| &columns[operand][..count]);
    let mut bits = Vec::with_capacity(count);
    bits.extend((0..count).map(|at| f(each(|operand| columns[operand][at]))));
    Tensor { shape: shape.into(), bits, marks }.into()
}

type Columns<'a> = SmallVec<[Cow<'a, [u64]>; 3]>;

fn columns<'a>(operands: &'a [Value], shape: &[usize]) -> (Columns<'a>, Vec<Marks>) {
    let count = shape.iter().product();
    let mut marks = Vec::new();
    let columns = operands.iter().map(|operand| {
        if operand.marks() != Marks::NONE {
            marks.resize(count, Marks::NONE);
            marks.iter_mut().enumerate().for_each(|(at, all)| *all |= operand.lane(at).marks);
        }
        match operand {
            Value::Scalar(lane) => Cow::Owned(vec![lane.bits; count]),
            Value::Tensor(tensor) => Cow::Borrowed(&tensor.bits[..]),
        }
    });
    (columns.collect(), marks)
}

/// Applies `f` to each lane; it decides the marks, and may fail.
#[inline]
pub(crate) fn map_lanes<const N: usize, E>(
    operands: &[Value; N],
    mut f: impl FnMut([Lane; N]) -> Result<Lane, E>,
) -> Result<Value, E> {
    let mut lane = |at| f(each(|operand| operands[operand].lane(at)));
    let Some(shape) = common_shape(operands) else { return lane(0).map(Value::Scalar) };
    let mut tensor = Tensor::filled(shape, Lane::default());
    for at in 0..tensor.bits.len() {
        tensor.set(at, lane(at)?);
    }
    Ok(tensor.into())
}
