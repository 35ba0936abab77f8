//! What a run did and did not do, as plain data.

use std::ops::Range;

use rewarp_ir::{Diagnostic, Op, OpText, Source, Type};

use super::choices::Choices;
use super::costs::Repriced;
use crate::Error;

pub(super) struct Trace<'a> {
    pub steps: Vec<Step>,
    /// How many firings there were, those out of focus included.
    pub firings: u64,
    /// The rules that did not fire; with a focus, also those that did so elsewhere.
    pub unfired: Vec<Unfired>,
    /// Of each rule file that has a `minimize`.
    pub choices: Vec<Choices<'a>>,
    pub remarks: Vec<Diagnostic>,
    /// What ended the run early.
    pub failure: Option<Error>,
}

#[derive(Clone)]
pub(super) struct Rule {
    pub name: String,
    pub source: Source,
    /// The bytes of the whole pattern.
    pub extent: Range<usize>,
    pub line: usize,
}

/// One firing.
pub(super) struct Step {
    /// From 1, as `--max-rewrites` counts.
    pub number: u64,
    pub rule: Rule,
    /// The line of the input that the root op is on, or came from.
    pub line: Option<usize>,
    /// The ops that went or changed, as they were: one line each.
    pub removed: Vec<OpLine>,
    /// The ops that came or changed, as they are.
    pub added: Vec<OpLine>,
    /// If the run is priced: the ops whose cost it changed.
    pub repriced: Vec<Repriced>,
    /// And by how much the steps up to this one, shown or not, have changed the cost.
    pub change_so_far: f64,
}

pub(super) struct OpLine {
    pub op: Op,
    pub text: OpText,
    /// How much deeper it is nested than the step's outermost op.
    pub indent: usize,
    pub is_in_focus: bool,
    /// The types of its operand and its result, if it converts a layout.
    pub conversion: Option<(Type, Type)>,
}

pub(super) struct Unfired {
    pub rule: Rule,
    /// How often it fired on other ops.
    pub firings: u64,
    /// How many ops have the name that its root asks for.
    pub candidates: usize,
    /// Why it failed on those where it got furthest, labelled in the rule and in the IR.
    pub closest: Vec<Diagnostic>,
    /// Why it had no candidate, if it had none.
    pub absence: String,
}
