//! The lines that a firing changed, in time that grows with the change and not with the module.

use rewarp_ir::{Change, Checkpoint, Module, Op, Type};

use super::trace::OpLine;

#[derive(Clone, PartialEq)]
struct Line {
    text: String,
    depth: usize,
    conversion: Option<(Type, Type)>,
}

/// The text of each op when it was last seen.
#[derive(Default)]
pub(super) struct Snapshot {
    lines: Vec<Option<Line>>,
}

/// Ops with their indented text.
pub(super) type Side = Vec<(Op, OpLine)>;

impl Snapshot {
    pub fn of(module: &Module) -> Snapshot {
        let mut lines = vec![None; module.op_capacity()];
        module.walk(module.root()).for_each(|op| lines[op.index()] = line(module, op));
        Snapshot { lines }
    }

    /// Catches up with the changes since `start`, and gives what went and what came.
    pub fn advance(&mut self, module: &Module, start: Checkpoint) -> (Side, Side) {
        self.lines.resize(module.op_capacity(), None);
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for (op, is_moved) in touched(module, start) {
            let new = line(module, op);
            let old = std::mem::replace(&mut self.lines[op.index()], new.clone());
            if old != new || is_moved {
                removed.extend(old.map(|old| (op, old)));
                added.extend(new.map(|new| (op, new)));
            }
        }
        // An erased op has no place left, but it remembers where in the input it came from.
        removed.sort_by_key(|&(op, _)| (module.span(op).map(|span| span.start), op));
        added.sort_by(|a, b| module.text_order(a.0, b.0));
        let margin = removed.iter().chain(&added).map(|(_, line)| line.depth).min().unwrap_or(0);
        let indented = |(op, line): (Op, Line)| {
            let text = "  ".repeat(line.depth - margin) + &line.text;
            (op, OpLine { text, conversion: line.conversion })
        };
        (removed.into_iter().map(indented).collect(), added.into_iter().map(indented).collect())
    }
}

fn line(module: &Module, op: Op) -> Option<Line> {
    module.is_live(op).then(|| Line {
        text: module.op_summary(op),
        depth: module.ancestors(op).count(),
        conversion: conversion(module, op),
    })
}

fn conversion(module: &Module, op: Op) -> Option<(Type, Type)> {
    let (&[operand], &[result]) = (module.operands(op), module.results(op)) else { return None };
    let (from, to) = (module.ty(operand), module.ty(result));
    (module.name(op) == "ttg.convert_layout").then_some((from, to))
}

/// Each op whose text may differ, and whether it has a new place.
fn touched(module: &Module, start: Checkpoint) -> Vec<(Op, bool)> {
    let mut ops = Vec::new();
    for &change in module.changes_since(start) {
        match change {
            Change::Inserted(op) if module.is_live(op) => {
                ops.extend(module.walk(op).map(|op| (op, true)))
            }
            Change::Created(op) | Change::Erased(op) | Change::Modified(op) => {
                ops.push((op, false))
            }
            Change::Retyped(value) => ops.extend(module.users(value).map(|op| (op, false))),
            // A value may take over the name of the one that it replaces.
            Change::UseAdded(value, _) => {
                ops.extend(module.defining_op(value).map(|op| (op, false)))
            }
            Change::Inserted(_) | Change::UseRemoved(..) => {}
        }
    }
    ops.sort_unstable_by_key(|&(op, is_moved)| (op, !is_moved));
    ops.dedup_by_key(|entry| entry.0);
    ops
}
