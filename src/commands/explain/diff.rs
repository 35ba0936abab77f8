//! The lines that a firing changed, in time that grows with the change and not with the module.

use rewarp_ir::{Change, Checkpoint, Module, Op, OpText, Type};

use super::trace::OpLine;
use super::tracer::Focus;

#[derive(Clone, PartialEq)]
struct Line {
    text: OpText,
    depth: usize,
    is_in_focus: bool,
    conversion: Option<(Type, Type)>,
}

/// The text of each op when it was last seen.
pub(super) struct Snapshot<'f> {
    focus: &'f Focus,
    lines: Vec<Option<Line>>,
}

impl<'f> Snapshot<'f> {
    pub fn of(module: &Module, focus: &'f Focus) -> Self {
        let mut lines = vec![None; module.op_capacity()];
        module.walk(module.root()).for_each(|op| lines[op.index()] = line(module, op, focus));
        Snapshot { focus, lines }
    }

    /// Catches up with the changes since `start`, and gives what went and what came.
    pub fn advance(&mut self, module: &Module, start: Checkpoint) -> (Vec<OpLine>, Vec<OpLine>) {
        self.lines.resize(module.op_capacity(), None);
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for (op, is_moved) in touched(module, start) {
            let new = line(module, op, self.focus);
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
        let indented = |(op, Line { text, depth, is_in_focus, conversion })| OpLine {
            op,
            text,
            indent: depth - margin,
            is_in_focus,
            conversion,
        };
        (removed.into_iter().map(indented).collect(), added.into_iter().map(indented).collect())
    }
}

fn line(module: &Module, op: Op, focus: &Focus) -> Option<Line> {
    module.is_live(op).then(|| Line {
        text: module.op_text(op),
        depth: module.ancestors(op).count(),
        is_in_focus: focus.has_op(module, op),
        conversion: conversion(module, op),
    })
}

/// The types of an op's operand and result, if it converts a layout.
pub(super) fn conversion(module: &Module, op: Op) -> Option<(Type, Type)> {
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
