//! Warnings about checked code. Those about patterns that can have no effect are certain: what the
//! analysis does not understand, it takes to be possible.

mod facts;
mod impossible;
mod shadowed;
mod unchecked_none;

use crate::load::Loaded;
use crate::problem::Problems;
use crate::program::PatternId;
use crate::{BuiltinDecl, Program};
use facts::{Reading, Terms};

struct Linter<'a> {
    program: &'a Program,
    terms: Terms,
    /// By pattern: what holds of a match, for each way to order its `either`s.
    readings: Vec<Vec<Reading>>,
}

pub(crate) fn lint(
    program: &Program,
    files: &[Loaded],
    builtins: &[BuiltinDecl],
    problems: &mut Problems,
) {
    let is_own_file = |file: u32| file == 0 || !files[file as usize].origin.built_in;
    unchecked_none::report(program, builtins, &is_own_file, problems);
    let mut terms = Terms::default();
    let readings = program.patterns.iter().map(|pattern| terms.readings(pattern)).collect();
    let linter = Linter { program, terms, readings };
    let is_own = |&id: &PatternId| is_own_file(program.patterns[id].span.file);
    let possible: Vec<PatternId> = (0..program.patterns.len())
        .filter(is_own)
        .filter(|&id| !linter.report_impossible(id, problems))
        .collect();
    linter.report_shadowed(&possible, problems);
}
