//! Moves a program's constants to where a rule's answer flips. A guard that is off by one, or a range
//! that is too narrow, is only wrong there.

use std::hash::BuildHasher;

use rewarp_ir::{Attr, Op, Trait};
use rewarp_rewrite::{Machine, Outcome, Recording};
use rustc_hash::FxBuildHasher;

use super::{Case, Outcomes, RuleId, RuleSet};
use crate::generate::Tape;

/// What an attempt costs beside the conditions that it tests, in tests.
const ATTEMPT_COST: usize = 30;
/// How many ops of a program the rule is tried on, and how many constants are looked at.
const MOST_ROOTS: usize = 8;
const MOST_CONSTANTS: usize = 10;

/// Where a constant is moved to, among the values at which the rule fires.
#[derive(Clone, Copy, PartialEq)]
enum Aim {
    Anywhere,
    Highest,
    Between,
}

/// One attempt of the rule on one op.
struct Attempt {
    has_fired: bool,
    recording: Recording,
}

impl Attempt {
    /// Tells the ways to fire apart. All ways to decline are one.
    fn path(&self) -> Option<u64> {
        let hashes = self.recording.outcomes.iter().map(|outcome| FxBuildHasher.hash_one(outcome));
        self.has_fired.then(|| hashes.fold(0, u64::wrapping_add))
    }
}

/// Tries one rule on single ops, and counts the work.
pub(super) struct Prober<'r> {
    pub rules: &'r RuleSet<'r>,
    pub rule: RuleId,
    pub work: usize,
    /// A rule that only holds ranges against each other gains nothing from ordinary values.
    pub may_sweep: bool,
}

impl Prober<'_> {
    fn with_machine<T>(&self, case: &mut Case, run: impl FnOnce(&mut Machine) -> T) -> T {
        let settings = self.rules.settings(case, self.rule.stage);
        let program = self.rules.stages[self.rule.stage].program;
        run(&mut Machine::new(program, &mut case.module, &settings))
    }

    /// On a new machine, so that no remembered fact hides the code behind it. An error counts as a firing.
    fn attempt(&mut self, case: &mut Case, root: Op) -> Attempt {
        let attempt = self.with_machine(case, |machine| {
            machine.recording = Some(Box::default());
            let probed = machine.probe(self.rule.pattern, root);
            let has_fired = matches!(probed, Ok((Outcome::Fired, _)) | Err(_));
            Attempt { has_fired, recording: *machine.recording.take().unwrap_or_default() }
        });
        self.work += ATTEMPT_COST + attempt.recording.tests;
        attempt
    }

    fn attempts(&mut self, case: &mut Case) -> Vec<(Op, Attempt)> {
        let mut roots: Vec<_> = case.module.walk(case.module.root()).skip(1).collect();
        self.with_machine(case, |machine| {
            roots.retain(|&op| machine.may_be_root(self.rule.pattern, op))
        });
        roots.into_iter().rev().take(MOST_ROOTS).map(|op| (op, self.attempt(case, op))).collect()
    }

    /// What sets the rule's firings on this program apart: the conditions on their paths, and the
    /// signs and order of the numbers that they computed with.
    pub fn features(&mut self, case: &Case) -> (Outcomes, Vec<u64>) {
        let (mut outcomes, mut features) = (Outcomes::default(), Vec::new());
        let attempts = self.attempts(&mut case.clone());
        for (_, Attempt { recording, .. }) in attempts.iter().filter(|entry| entry.1.has_fired) {
            outcomes.extend(&recording.outcomes);
            let class = |number: i64| (number.signum(), number.unsigned_abs() >= 1 << 30);
            features.extend(recording.operands.iter().map(|&(place, left, right)| {
                FxBuildHasher.hash_one((place, class(left), class(right), left.cmp(&right)))
            }));
        }
        features.extend(outcomes.iter().map(|outcome| FxBuildHasher.hash_one(outcome)));
        (outcomes, features)
    }

    /// The case with some constants moved so that the rule only just fires, or only just takes a path.
    pub fn move_to_boundary(&mut self, case: &Case, rng: &mut Tape) -> Option<Case> {
        let mut case = case.clone();
        let mut attempts = self.attempts(&mut case);
        attempts.retain(|(_, attempt)| attempt.has_fired || attempt.recording.tests > 0);
        let chosen = rng.below(attempts.len());
        let (root, mut attempt) = attempts.into_iter().nth(chosen)?;
        let mut constants = constants_behind(&case, root);
        // The nearest constant is mostly the limit that the others are held against, so it moves last.
        let nearest = *constants.first()?;
        rng.shuffle(&mut constants);
        // What a rule computes from a constant may be wrong for a few ordinary values. That shows best
        // while the other constants, such as masks and bounds, let as much through as they can.
        let is_plain = self.may_sweep && case.module.regions(root).is_empty();
        let is_sweep = is_plain && attempt.has_fired && rng.one_in(3);
        if is_sweep {
            constants.retain(|&constant| constant != nearest);
        }
        let others = match attempt.has_fired {
            true if is_sweep => constants.len().min(2),
            true => rng.pick(&[0, 0, 1, 2]),
            false => 0,
        };
        let (mut moves, mut is_changed) = (0, false);
        constants.insert(others.min(constants.len()), nearest);
        for constant in constants {
            let aim = match is_sweep {
                true if constant == nearest => Aim::Between,
                true => Aim::Highest,
                false => Aim::Anywhere,
            };
            if let Some(moved) = self.move_constant(&mut case, root, constant, &attempt, aim, rng) {
                (attempt, moves, is_changed) = (moved, moves + 1, true);
            }
            if moves > others || aim == Aim::Between {
                break;
            }
        }
        case.module.commit();
        is_changed.then_some(case)
    }

    /// Gives the attempt at the new value. Without one, the constant stays as it was.
    fn move_constant(
        &mut self,
        case: &mut Case,
        root: Op,
        constant: Op,
        before: &Attempt,
        aim: Aim,
        rng: &mut Tape,
    ) -> Option<Attempt> {
        let (start, old) = (case.module.checkpoint(), case.module.attr(constant, "value")?);
        let (ty, number) = (old.ty()?, old.splat_value().unwrap_or(old).as_int()?);
        let highest = i64::MAX >> (64 - ty.element().bit_width()?.min(64));
        let mut attempt_at = |number: i64| {
            let scalar = Attr::int(number, ty.element());
            let value = if ty.shape().is_some() { Attr::splat(ty, scalar) } else { scalar };
            case.module.set_attr(constant, "value", value);
            self.attempt(case, root)
        };
        let found = find_boundary(number, highest, before, &mut attempt_at, aim, rng);
        let moved = found.filter(|&found| found != number).map(attempt_at);
        if moved.is_none() {
            case.module.rollback(start);
        }
        moved
    }
}

/// The integer constants that `root` is computed from or surrounded by, the nearest first.
fn constants_behind(case: &Case, root: Op) -> Vec<Op> {
    const MOST_OPS: usize = 64;
    let (module, mut ops, mut next) = (&case.module, vec![root], 0);
    while let Some(&op) = ops.get(next).filter(|_| next < MOST_OPS) {
        let definers = module.operands(op).iter().rev().filter_map(|&value| {
            module
                .defining_op(value)
                .or(module.defining_block(value).map(|block| module.block_owner(block)))
        });
        let terminators = module.nested_blocks(op).filter_map(|block| module.last_op(block));
        for found in definers.chain(terminators) {
            if !ops.contains(&found) {
                ops.push(found);
            }
        }
        next += 1;
    }
    let is_number = |&op: &Op| {
        let value = module.attr(op, "value").map(|value| value.splat_value().unwrap_or(value));
        module.has_trait(op, Trait::ConstantLike)
            && value.is_some_and(|value| {
                value.as_int().is_some() && value.ty().and_then(|ty| ty.bit_width()) > Some(1)
            })
    };
    ops.into_iter().filter(is_number).take(MOST_CONSTANTS).collect()
}

/// A value of a constant at which the rule fires, mostly next to one at which it does something else.
fn find_boundary(
    number: i64,
    highest: i64,
    before: &Attempt,
    attempt_at: &mut impl FnMut(i64) -> Attempt,
    aim: Aim,
    rng: &mut Tape,
) -> Option<i64> {
    let (lowest, operands) = (-highest - 1, &before.recording.operands);
    let is_unmoved = |other: Attempt| {
        other.recording.operands == *operands
            && other.recording.outcomes == before.recording.outcomes
            && other.has_fired == before.has_fired
    };
    if [number ^ 1, !number].into_iter().all(|other| is_unmoved(attempt_at(other))) {
        return None;
    }
    let mut candidates = vec![lowest, highest, -1, 0, 1, number, highest >> rng.below(48)];
    // A guard's own comparison comes last. The constant may be one side of it, or a term of one.
    let compared = operands.last().copied().into_iter().chain(rng.choose(operands));
    for (_, left, right) in compared {
        let gap = left.wrapping_sub(right);
        candidates.extend([left, right, number.wrapping_add(gap), number.wrapping_sub(gap)]);
    }
    candidates.retain(|candidate| (lowest..=highest).contains(candidate));
    candidates.sort_unstable();
    candidates.dedup();
    let paths: Vec<_> = candidates.into_iter().map(|at| (at, attempt_at(at).path())).collect();
    // Each is a value that fires, and a neighbour that does otherwise.
    let mut flips: Vec<_> = paths
        .windows(2)
        .flat_map(|pair| [(pair[0], pair[1]), (pair[1], pair[0])])
        .filter(|(inside, outside)| inside.1.is_some() && inside.1 != outside.1)
        .collect();
    if flips.iter().any(|flip| flip.1.1.is_none()) && !rng.one_in(4) {
        flips.retain(|flip| flip.1.1.is_none());
    }
    let Some(((mut inside, path), (mut outside, other_path))) = (match aim {
        Aim::Anywhere => rng.choose(&flips).filter(|_| !rng.one_in(6)),
        Aim::Highest => flips.iter().copied().max_by_key(|flip| flip.0.0),
        Aim::Between => None,
    }) else {
        let firing: Vec<_> = paths.iter().filter(|path| path.1.is_some()).collect();
        let ends = [firing.first()?.0, firing.last()?.0];
        let between = (rng.bits() >> rng.below(64)) % ends[0].abs_diff(ends[1]).max(1);
        let inner = ends[0].max(0).min(ends[1]).saturating_add_unsigned(between).min(ends[1]);
        let is_inner = (aim == Aim::Between || rng.one_in(2)) && attempt_at(inner).has_fired;
        return Some(if is_inner { inner } else { rng.pick(&ends) });
    };
    // A flip is mostly right beside one of the two, since those come from the comparisons.
    let towards = if inside < outside { 1 } else { -1 };
    let mut guesses = [inside + towards, outside - towards].into_iter();
    while inside.abs_diff(outside) > 1 {
        let middle = guesses.next().unwrap_or(inside.midpoint(outside));
        let found = attempt_at(middle).path();
        let is_inside = if other_path.is_none() { found.is_some() } else { found == path };
        *(if is_inside { &mut inside } else { &mut outside }) = middle;
    }
    Some(inside)
}
