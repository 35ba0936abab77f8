//! Warnings about checked patterns that can have no effect. Each is certain: what the analysis does
//! not understand, it takes to be possible.

mod facts;
mod impossible;
mod shadowed;

use crate::Program;
use crate::load::Loaded;
use crate::problem::Problems;
use crate::program::PatternId;
use facts::{Reading, Terms};

struct Linter<'a> {
    program: &'a Program,
    terms: Terms,
    /// By pattern: what holds of a match, for each way to order its `either`s.
    readings: Vec<Vec<Reading>>,
}

pub(crate) fn lint(program: &Program, files: &[Loaded], problems: &mut Problems) {
    let mut terms = Terms::default();
    let readings = program.patterns.iter().map(|pattern| terms.readings(pattern)).collect();
    let linter = Linter { program, terms, readings };
    let is_own = |&id: &PatternId| {
        let file = program.patterns[id].span.file as usize;
        file == 0 || !files[file].origin.built_in
    };
    let possible: Vec<PatternId> = (0..program.patterns.len())
        .filter(is_own)
        .filter(|&id| !linter.report_impossible(id, problems))
        .collect();
    linter.report_shadowed(&possible, problems);
}
