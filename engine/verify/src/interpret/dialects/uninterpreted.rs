//! Ops of which only purity is known: each is a seeded function of its operands and attributes.

use std::rc::Rc;

use smallvec::SmallVec;

use super::action;
use super::fast_math::settle;
use crate::interpret::fill::{Fill, mix};
use crate::interpret::kind::Kind;
use crate::interpret::machine::{Event, Mode, Run, Stop, require_same_shapes};
use crate::interpret::program::Action;
use crate::interpret::site::Site;
use crate::interpret::value::{Element, Lane, Marks, Value, common_shape, map_bits};

pub(super) fn compile(site: &mut Site) -> Run<Action> {
    if !site.is_pure() || site.region_count() > 0 {
        return Err(Stop::unsupported("what it does is not known"));
    }
    if site.is_elementwise() { lanewise(site, true) } else { whole(site) }
}

/// Hashes of an op's name, with its attributes and without.
#[derive(Clone, Copy)]
struct Identity([u64; 2]);

impl Identity {
    fn of(site: &mut Site) -> Self {
        Self([
            site.uninterpreted(),
            site.name().bytes().fold(0, |hash, byte| mix(hash, byte.into())),
        ])
    }

    fn under(self, mode: &Mode) -> u64 {
        self.0[usize::from(mode.ignores_attributes)]
    }
}

/// Folds a lane into a hash and a set of marks. All NaNs are one argument.
fn absorb(so_far: Lane, element: Element, lane: Lane) -> Lane {
    let bits = match element {
        Element::Float(_) if lane.float().is_nan() => f64::NAN.to_bits(),
        Element::Float(format) => settle(format, lane).bits,
        _ => lane.bits,
    };
    let open = lane.marks.has(Marks::SIGNLESS) && lane.float() == 0.0;
    let marks = so_far.marks | lane.marks | Marks::ARBITRARY.when(open);
    Lane { bits: mix(so_far.bits, bits), marks }
}

fn operand_elements(site: &Site) -> Run<Vec<Element>> {
    (0..site.operand_count()).map(|at| Ok(site.operand(at)?.data()?.element)).collect()
}

/// A function of each lane. One that is not pure also depends on, and counts as, a side effect.
pub(super) fn lanewise(site: &mut Site, is_pure: bool) -> Run<Action> {
    let (identity, elements) = (Identity::of(site), operand_elements(site)?);
    let results =
        (0..site.result_count()).map(|at| site.result(at)?.data()).collect::<Run<Vec<_>>>()?;
    let fixed_shape =
        results.first().filter(|kind| kind.is_tensor()).and_then(|kind| kind.shape().ok());
    let (what, is_commutative) = (Rc::<str>::from(site.name()), site.is_commutative());
    site.is_lanewise = is_pure;
    Ok(action(move |machine, operands| {
        require_same_shapes(&operands)?;
        let time = if is_pure { 0 } else { machine.trace.events.len() as u64 };
        let start = Lane::new(mix(mix(machine.inputs.seed, identity.under(machine.mode)), time));
        let hash = |at| {
            let mut lanes: SmallVec<[_; 3]> =
                operands.iter().map(|operand| operand.lane(at)).collect();
            if is_commutative {
                lanes.sort_by_key(|lane| lane.bits);
            }
            lanes
                .into_iter()
                .zip(&elements)
                .fold(start, |hash, (lane, &element)| absorb(hash, element, lane))
        };
        let hashes = match common_shape(&operands).or(fixed_shape.as_deref()) {
            Some(shape) => Value::generate(shape, hash),
            None => hash(0).into(),
        };
        if is_pure && !operands.is_empty() {
            machine.record_application(&hashes);
        } else if !is_pure {
            let digest = hashes.bits().iter().fold(0, |digest, &bits| mix(digest, bits));
            machine.trace.events.push(Event { what: what.clone(), digest });
        }
        let result = |(n, kind): (usize, &Kind)| {
            let fill = Fill::plain(kind.element, n as u64);
            map_bits(std::array::from_ref(&hashes), |[hash]| fill.lane(hash))
        };
        Ok(results.iter().enumerate().map(result).collect())
    }))
}

/// Every lane of every result depends on all lanes of all operands.
fn whole(site: &mut Site) -> Run<Action> {
    let (identity, elements) = (Identity::of(site), operand_elements(site)?);
    let result = |at| {
        site.result(at)?.data().and_then(|kind| Ok((kind.element, kind.filled(Lane::POISON)?)))
    };
    let results = (0..site.result_count()).map(result).collect::<Run<Vec<_>>>()?;
    let is_commutative = site.is_commutative();
    Ok(action(move |machine, mut operands| {
        if is_commutative {
            operands.sort_by(|a, b| a.bits().cmp(b.bits()));
        }
        let mut hash = Lane::new(mix(machine.inputs.seed, identity.under(machine.mode)));
        for (operand, &element) in operands.iter().zip(&elements) {
            machine.spend(operand.len() as u64)?;
            hash = operand.lanes().fold(hash, |hash, lane| absorb(hash, element, lane));
        }
        if !operands.is_empty() {
            machine.record_application(&hash.into());
        }
        let result = |(n, (element, blank)): (usize, &(Element, Value))| {
            let fill = Fill::plain(*element, mix(hash.bits, n as u64));
            let lane = |at: usize| Lane { bits: fill.lane(at as u64), marks: hash.marks };
            match blank {
                Value::Scalar(_) => lane(0).into(),
                Value::Tensor(blank) => Value::generate(&blank.shape, lane),
            }
        };
        Ok(results.iter().enumerate().map(result).collect())
    }))
}
