//! Tensor descriptors and block pointers: a window that moves over a strided tensor in memory.
//!
//! At run time both are a vector: the base address, whether to pad with NaN, and then the tensor's
//! sizes, its strides and the window's offsets.

use smallvec::smallvec;

use super::access::{Accesses, Atomic};
use crate::interpret::dialects::{action, exactly, function, well_formed};
use crate::interpret::integer::sign_extend;
use crate::interpret::kind::Kind;
use crate::interpret::machine::{Machine, Run, Stop};
use crate::interpret::program::Action;
use crate::interpret::site::Site;
use crate::interpret::value::{Element, Lane, Shape, Tensor, Value, Values};
use crate::interpret::view::View;

const HEADER: usize = 2;
const PAD_NAN: i64 = 2;

/// A descriptor of a dense tensor at `base`.
pub(crate) fn dense_descriptor(base: u64, sizes: &[usize]) -> Value {
    let strides = View::whole(sizes).strides;
    let geometry = sizes.iter().map(|&size| size as u64).chain(strides.iter().map(|&s| s as u64));
    let words: Vec<_> =
        [base, 0].into_iter().chain(geometry).chain(sizes.iter().map(|_| 0)).collect();
    Tensor::new(&[words.len()], words).into()
}

fn widths(site: &Site) -> Run<Vec<u32>> {
    (0..site.operand_count()).map(|at| Ok(site.operand(at)?.element.width())).collect()
}

fn signed(value: &Value, width: u32) -> Lane {
    let lane = value.lane(0);
    Lane { bits: sign_extend(lane.bits, width) as u64, ..lane }
}

pub(super) fn make(site: &Site) -> Run<Action> {
    let (rank, widths) = (site.result(0)?.shape()?.len(), widths(site)?);
    well_formed([1 + 2 * rank, 1 + 3 * rank].contains(&widths.len()))?;
    // Triton's verifier lets the two differ, and then its lowerings disagree on the strides.
    let base = site.operand(0)?.pointee()?;
    well_formed(base.bytes() == site.result(0)?.element.bytes())?;
    let pads_nan = site.int("padding").is_ok_and(|padding| padding == PAD_NAN);
    Ok(action(move |_, operands| {
        let mut words: Vec<_> =
            operands.iter().zip(&widths).map(|(v, &width)| signed(v, width)).collect();
        words.insert(1, Lane::new(pads_nan.into()));
        let word = |at| words.get(at).copied().unwrap_or_default();
        Ok(smallvec![Value::generate(&[HEADER + 3 * rank], word)])
    }))
}

/// `ttng.tensormap_create`. It lists dimensions innermost first, and leaves out that one's stride.
pub(crate) fn create_map(site: &Site) -> Run<Action> {
    let (sizes, strides, steps) = (site.segment(3)?, site.segment(4)?, site.segment(5)?);
    well_formed(sizes.len() == strides.len() + 1 && site.int("interleave_layout")? == 0)?;
    let pads_nan = site.int("fill_mode")? != 0;
    let element_bytes = site.operand(1)?.pointee()?.bytes();
    Ok(action(move |machine, operands| {
        well_formed(operands[steps.clone()].iter().all(|step| step.lane(0) == Lane::new(1)))?;
        let mut words = vec![operands[1].lane(0), Lane::new(pads_nan.into())];
        words.extend(operands[sizes.clone()].iter().rev().map(|size| signed(size, 32)));
        words.extend(operands[strides.clone()].iter().rev().map(|stride| stride.lane(0)));
        words.push(Lane::new(element_bytes));
        let word = |at| words.get(at).copied().unwrap_or_default();
        let address = machine.decide(&operands[0])?;
        machine.tensor_maps.insert(address, Value::generate(&[HEADER + 3 * sizes.len()], word));
        Ok(Values::new())
    }))
}

/// `ttng.reinterpret_tensor_descriptor`, of a map that the run has created.
pub(crate) fn read_map(site: &Site) -> Run<Action> {
    let window = site.result(0)?;
    let strides = HEADER + window.dims.len()..HEADER + 2 * window.dims.len();
    Ok(function(move |machine, [address]| {
        let address = machine.decide(&address)?;
        let map = machine.tensor_maps.get(&address);
        let map = map.ok_or(Stop::unsupported("its descriptor was made elsewhere"))?;
        Ok(Value::generate(map.shape(), |at| {
            let unit = if strides.contains(&at) { window.element.bytes() as i64 } else { 1 };
            Lane { bits: (map.lane(at).bits as i64 / unit) as u64, ..map.lane(at) }
        }))
    }))
}

pub(super) fn advance(site: &Site) -> Run<Action> {
    let (rank, widths) = (site.result(0)?.shape()?.len(), widths(site)?);
    well_formed(widths.len() == 1 + rank)?;
    Ok(action(move |_, operands| {
        let mut moved = operands[0].clone().into_tensor();
        for dim in 0..rank {
            let (at, by) = (HEADER + 2 * rank + dim, signed(&operands[1 + dim], widths[1 + dim]));
            let old = operands[0].lane(at);
            moved.set(
                at,
                Lane { bits: old.bits.wrapping_add(by.bits), marks: old.marks | by.marks },
            );
        }
        Ok(smallvec![moved.into()])
    }))
}

/// What one op knows of the window before it runs.
pub(crate) struct Window {
    element: Element,
    shape: Shape,
    /// The dimensions whose bounds are checked.
    checked: Vec<i64>,
    pads_nan: bool,
}

impl Window {
    /// For an op whose first operand is the descriptor.
    pub fn of(site: &Site) -> Run<Self> {
        let kind = site.operand(0)?;
        well_formed(kind.is_descriptor() && kind.element.width() <= 64)?;
        let shape = kind.shape()?;
        let checked = match site.name() {
            "tt.load" | "tt.store" => site.ints("boundaryCheck").unwrap_or_default(),
            _ => (0..shape.len() as i64).collect(),
        };
        let pads_nan = site.int("padding").is_ok_and(|padding| padding == PAD_NAN);
        Ok(Self { element: kind.element, shape, checked, pads_nan })
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// `indices` are `i32`s that move the window; there may be none.
    pub fn accesses(
        &self,
        machine: &mut Machine,
        descriptor: &Value,
        indices: &[Value],
    ) -> Run<Accesses> {
        let word = |lane| Ok(machine.decide_lane(lane)? as i64);
        let words = descriptor.lanes().map(word).collect::<Run<Vec<_>>>()?;
        well_formed(words.len() == HEADER + 3 * self.rank())?;
        let mut cells = vec![(words[0], true)];
        for (dim, &count) in self.shape.iter().enumerate() {
            let [size, stride, start] =
                [0, 1, 2].map(|field| words[HEADER + field * self.rank() + dim]);
            let moved = indices.get(dim).map_or(Ok(0), |index| machine.decide(index))?;
            let start = start.wrapping_add(sign_extend(moved, 32));
            let stride = stride.wrapping_mul(self.element.bytes() as i64);
            let unchecked = !self.checked.contains(&(dim as i64));
            let refine = |(address, inside): (i64, bool)| {
                (0..count as i64).map(move |i| start.wrapping_add(i)).map(move |i| {
                    let inside = inside && (unchecked || (0..size).contains(&i));
                    (address.wrapping_add(i.wrapping_mul(stride)), inside)
                })
            };
            cells = cells.into_iter().flat_map(refine).collect();
        }
        let pointers = Value::generate(&self.shape, |at| Lane::new(cells[at].0 as u64));
        let mask = Value::generate(&self.shape, |at| Lane::new(cells[at].1.into()));
        Accesses::new(machine, self.element, &pointers, Some(&mask))
    }

    pub fn load(&self, machine: &mut Machine, descriptor: &Value, indices: &[Value]) -> Run<Value> {
        let accesses = self.accesses(machine, descriptor, indices)?;
        let pads_nan = self.pads_nan || descriptor.lane(1).bits != 0;
        let is_float = matches!(self.element, Element::Float(_));
        let padding = Lane::new(if pads_nan && is_float { f64::NAN.to_bits() } else { 0 });
        Ok(accesses.load(machine, Value::from(padding).spread(&self.shape)))
    }

    /// Refuses a tensor that is not the window's size; leading ones may be dropped.
    pub fn require_size(&self, shape: &[usize]) -> Run<()> {
        well_formed(shape.iter().product::<usize>() == self.shape.iter().product::<usize>())
    }
}

pub(super) fn load(site: &Site) -> Run<Action> {
    let (window, shape) = (Window::of(site)?, site.result(0)?.shape()?);
    window.require_size(&shape)?;
    Ok(action(move |machine, operands| {
        Ok(smallvec![window.load(machine, &operands[0], &operands[1..])?.reshaped(&shape)])
    }))
}

/// The window of one row, and the shape of all the rows that the op's offsets pick.
fn rows(site: &Site, tile: Kind) -> Run<(Window, Shape)> {
    let (window, shape, offsets) = (Window::of(site)?, tile.shape()?, site.operand(1)?);
    well_formed(shape.len() == 2 && window.shape[..] == [1, shape[1]])?;
    well_formed(offsets.shape()?[..] == shape[..1] && offsets.int_width()? == 32)?;
    Ok((window, shape))
}

pub(super) fn gather(site: &Site) -> Run<Action> {
    let (window, shape) = rows(site, site.result(0)?)?;
    Ok(function(move |machine, [descriptor, rows, column]| {
        let load = |row: Lane| window.load(machine, &descriptor, &[row.into(), column.clone()]);
        let rows = rows.lanes().map(load).collect::<Run<Vec<_>>>()?;
        Ok(Value::generate(&shape, |at| rows[at / shape[1]].lane(at % shape[1])))
    }))
}

pub(super) fn scatter(site: &mut Site) -> Run<Action> {
    let ((window, shape), store) = (rows(site, site.operand(3)?)?, site.new_store());
    Ok(action(move |machine, operands| {
        let [descriptor, rows, column, tile] = exactly(operands)?;
        for (at, row) in rows.lanes().enumerate() {
            let accesses = window.accesses(machine, &descriptor, &[row.into(), column.clone()])?;
            accesses.store(machine, store, &View::whole(&shape).at(0, at).read(&tile));
        }
        Ok(Values::new())
    }))
}

pub(super) fn store(site: &mut Site) -> Run<Action> {
    let window = Window::of(site)?;
    window.require_size(&site.operand(1)?.shape()?)?;
    let Ok(kind) = site.int("kind") else {
        let store = site.new_store();
        return Ok(action(move |machine, operands| {
            window.accesses(machine, &operands[0], &operands[2..])?.store(
                machine,
                store,
                &operands[1],
            );
            Ok(Values::new())
        }));
    };
    // From `DescriptorReduceKind` to `RMWOp`: add, min, max, and, or, xor.
    let (min, max) = if site.operand(0)?.is_unsigned { (9, 8) } else { (7, 6) };
    let kinds = [(1, 4), (2, min), (3, max), (6, 1), (7, 2), (8, 3)];
    let (_, kind) = kinds
        .into_iter()
        .find(|pair| pair.0 == kind)
        .ok_or(Stop::unsupported("its kind is unknown"))?;
    let atomic = Atomic::of(site);
    Ok(action(move |machine, operands| {
        let accesses = window.accesses(machine, &operands[0], &operands[2..])?;
        atomic.update(machine, kind, &accesses, &operands[1])?;
        Ok(Values::new())
    }))
}
