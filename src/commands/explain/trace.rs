//! What a run did and did not do, as plain data.

use std::ops::Range;

use rewarp_ir::{Diagnostic, Source, Type};

use crate::Error;

pub(crate) struct Trace {
    pub steps: Vec<Step>,
    /// How many firings there were, those out of focus included.
    pub firings: u64,
    /// The rules that did not fire; with a focus, also those that did so elsewhere.
    pub unfired: Vec<Unfired>,
    pub remarks: Vec<Diagnostic>,
    /// What ended the run early.
    pub failure: Option<Error>,
}

#[derive(Clone)]
pub(crate) struct Rule {
    pub name: String,
    pub source: Source,
    /// The bytes of the whole pattern.
    pub extent: Range<usize>,
    pub line: usize,
}

/// One firing.
pub(crate) struct Step {
    /// From 1, as `--max-rewrites` counts.
    pub number: u64,
    pub rule: Rule,
    /// The line of the input that the root op is on, or came from.
    pub line: Option<usize>,
    /// The ops that went or changed, as they were: one indented line each.
    pub removed: Vec<OpLine>,
    /// The ops that came or changed, as they are.
    pub added: Vec<OpLine>,
}

pub(crate) struct OpLine {
    pub text: String,
    /// The types of its operand and its result, if it converts a layout.
    pub conversion: Option<(Type, Type)>,
}

pub(crate) struct Unfired {
    pub rule: Rule,
    /// How often it fired on other ops.
    pub firings: u64,
    /// How many ops have the name that its root asks for.
    pub candidates: usize,
    /// Why it failed on those where it got furthest, labelled in the rule and in the IR.
    pub closest: Vec<Diagnostic>,
    /// What its root asks for, as written; `None` if no pass runs the rule.
    pub root: Option<String>,
}
