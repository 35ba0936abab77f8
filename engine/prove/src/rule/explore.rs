//! Makes every run of a rule, for each type and each kind of shape.

use std::collections::VecDeque;
use std::time::Instant;

use rewarp_dsl::Program;
use rewarp_dsl::code::{Const, Expr, ExprKind, Stmt};
use rewarp_dsl::matcher::{StepKind, Test};
use rewarp_dsl::program::Pattern;
use rewarp_ir::{DYNAMIC, Type};
use rustc_hash::FxHashSet;

use super::goals::{Claim, Goal};
use super::path::{Context, Path};
use crate::semantics::sort_of;

/// The most runs that may wait to be made.
const MAX_PENDING: usize = 200_000;
/// The most runs of a rule that has a clause which cannot be followed. They can only refute it.
const MAX_RUNS_IN_DOUBT: usize = 4000;

/// The goals of all runs, each once, and whether all runs were made.
pub(super) fn explore(
    context: &mut Context,
    pattern: &Pattern,
    elements: &[Type],
    named: &[Type],
) -> (Vec<Goal>, bool) {
    let (mut goals, mut seen, mut is_complete) = (Vec::new(), FxHashSet::default(), true);
    // Each stands for all tensors of a static or a dynamic shape.
    let tensors = [2, DYNAMIC].map(|size| Type::tensor(&[size], Type::bool(), None));
    let mut shapes = vec![Type::bool()];
    for shape in tensors.into_iter().chain(named.iter().map(|ty| ty.with_element(Type::bool()))) {
        shapes.extend((!shapes.contains(&shape)).then_some(shape));
    }
    let mut runs_in_doubt = 0;
    for shape in shapes {
        let shaped = elements.iter().map(|&element| shape.with_element(element));
        let scalars = elements.iter().copied().filter(|_| shape.shape().is_some());
        context.signatures.set_types(shaped.chain(scalars).collect());
        let mut pending = VecDeque::from([Vec::new()]);
        while let Some(choices) = pending.pop_front() {
            if Instant::now() > context.deadline || runs_in_doubt > MAX_RUNS_IN_DOUBT {
                return (goals, false);
            }
            let mut path = Path::new(context, choices, pattern.span);
            let has_fired = path.fire(pattern).is_ok();
            let found = path.goals(has_fired).unwrap_or_default();
            let escapes = found.iter().any(|goal| {
                matches!(goal.claim, Claim::Escapes(..)) && goal.condition.conjuncts().len() < 8
            });
            runs_in_doubt += usize::from(escapes || runs_in_doubt > 0 && !is_complete);
            goals.extend(found.into_iter().filter(|goal| {
                seen.insert((goal.claim.clone(), goal.condition, goal.scene.types.clone()))
            }));
            match pending.len() < MAX_PENDING {
                true => pending.extend(path.alternatives),
                false => is_complete = false,
            }
        }
    }
    (goals, is_complete)
}

/// The types with an encoding that a rule, or a function that it calls, spells out.
pub(super) fn named_types(program: &Program, pattern: &Pattern) -> Vec<Type> {
    let (mut constants, mut functions) = (Vec::new(), Vec::new());
    let visit =
        |expr: &Expr, constants: &mut Vec<Const>, functions: &mut Vec<usize>| match expr.kind {
            ExprKind::Const(constant) => constants.push(constant),
            ExprKind::Call(id, _) | ExprKind::Function(id, _) if !functions.contains(&id) => {
                functions.push(id)
            }
            _ => {}
        };
    for step in &pattern.steps {
        match &step.kind {
            StepKind::Test { test: Test::Equals(constant), .. } => constants.push(*constant),
            StepKind::Compute { value, .. } => {
                value.walk(&mut |expr| visit(expr, &mut constants, &mut functions))
            }
            StepKind::Guard(guard) => {
                guard.condition.walk(&mut |expr| visit(expr, &mut constants, &mut functions))
            }
            _ => {}
        }
    }
    let (mut body, mut visited) = (Some(&pattern.rewrite), 0);
    while let Some(statements) = body {
        Stmt::walk(statements, &mut |_| {}, &mut |expr| {
            visit(expr, &mut constants, &mut functions)
        });
        body = functions.get(visited).map(|&id| &program.functions[id].body);
        visited += 1;
    }
    let types = constants.into_iter().filter_map(|constant| match constant {
        Const::Type(ty) => Some(ty),
        Const::Attr(attr) => attr.ty(),
        _ => None,
    });
    types.filter(|&ty| sort_of(ty).is_some()).collect()
}
