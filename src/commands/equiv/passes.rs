//! `rewarp equiv --passes`: which pass in a compiler's dump changed what a function computes?

use std::path::Path;

use rayon::prelude::*;
use rewarp_ir::{Attr, Diagnostic, Module, Op, Trait};
use rewarp_verify::equiv::{
    Counterexample, Effort, Options, Verdict, compare, compare_across_pass,
};
use similar::{Algorithm, ChangeTag};

use super::history::{Change, History, Version, functions};
use crate::commands::files::{self, Input};
use crate::commands::{Outcome, counted};
use crate::library::error::Status;
use crate::library::targets;
use crate::{Error, Rules};

/// How many changes wait to be compared at once, for each thread. Each holds two modules.
const CHANGES_PER_THREAD: usize = 4;

enum PassVerdict {
    Same,
    Different(Box<Counterexample>),
    Undecided(String),
    NotChecked(String),
}

#[derive(Default)]
struct Summary {
    same: usize,
    different: usize,
    undecided: usize,
    not_checked: usize,
    /// The report on the first pass that is different.
    first: Option<String>,
}

pub(super) fn run(path: &Path, rules: &Rules, options: Options) -> Outcome {
    let source = files::read(path)?;
    let mut input = Input::new(&source, rules, false);
    if !input.is_dump {
        let error =
            Diagnostic::error(format!("{} is no dump: it has no `IR Dump` header", source.name()));
        let help = "keep the standard error of a run with MLIR_ENABLE_DUMP=1 or --mlir-print-ir-before-all";
        return Err(Error::from(error.note(help)));
    }
    let (mut history, mut summary) = (History::default(), Summary::default());
    let mut changes = input.by_ref().flat_map(|(part, content)| history.advance(&part, content));
    let batch_size = CHANGES_PER_THREAD * rayon::current_num_threads();
    while let batch @ [_, ..] = &Vec::from_iter(changes.by_ref().take(batch_size))[..] {
        let verdicts: Vec<_> =
            batch.par_iter().with_max_len(1).map(|change| judge(change, options)).collect();
        for (change, verdict) in batch.iter().zip(verdicts) {
            files::print(&summary.add(change, verdict))?;
        }
    }
    if let Some(change) = history.unfinished() {
        files::print(&summary.add(&change, judge(&change, options)))?;
    }
    input.finish("skipped")?;
    let Summary { same, different, undecided, not_checked, first } = summary;
    files::print(&format!(
        "{}{}: {same} same, {different} different, {undecided} undecided, {not_checked} not checked\n",
        first.unwrap_or_default(),
        counted(same + different + undecided + not_checked, "change")
    ))?;
    Ok(match () {
        _ if different > 0 => Status::Finding,
        _ if undecided > 0 || same == 0 && not_checked > 0 => Status::Undecided,
        _ => Status::Success,
    })
}

fn judge(change: &Change<'_>, options: Options) -> PassVerdict {
    let (pass, before, after) = match change {
        Change::Function { pass, before, after, .. } => (pass, before, after),
        Change::Unreadable { reason, .. } => return PassVerdict::NotChecked(reason.clone()),
    };
    let signature = |version: &Version| version.module.attr(version.function, "function_type");
    let modules = [before, after].map(with_one_entry_point);
    match compare_across_pass(pass.name, modules.each_ref(), targets::layouts(), options) {
        Verdict::Same(_) => PassVerdict::Same,
        Verdict::Different(found)
            if found.inputs.is_empty() && signature(before) != signature(after) =>
        {
            PassVerdict::NotChecked("the function's signature changed".to_owned())
        }
        Verdict::Different(found) => PassVerdict::Different(found),
        Verdict::Undecided(reason) => {
            let quick = options.effort(Effort::Moderate);
            let can_run = |module| {
                matches!(compare(module, module, targets::layouts(), &quick), Verdict::Same(_))
            };
            match modules.iter().all(can_run) {
                true => PassVerdict::Undecided(reason),
                false => PassVerdict::NotChecked(reason),
            }
        }
    }
}

/// The module with its other functions private, so that they run only if this one calls them.
fn with_one_entry_point(version: &Version) -> Module {
    let mut module = Module::clone(&version.module);
    for (_, function) in functions(&version.module) {
        let visibility = if function == version.function { "public" } else { "private" };
        module.set_attr(function, "sym_visibility", Attr::string(visibility));
    }
    module.commit();
    module
}

impl Summary {
    /// Gives the change's line of the report.
    fn add(&mut self, change: &Change<'_>, verdict: PassVerdict) -> String {
        let (pass, function) = match change {
            Change::Function { pass, name, .. } => (pass, format!(" on @{name}")),
            Change::Unreadable { pass, .. } => (pass, String::new()),
        };
        let first_line = |reason: &str| format!(": {}", reason.lines().next().unwrap_or_default());
        let (count, word, reason) = match &verdict {
            PassVerdict::Same => (&mut self.same, "same", String::new()),
            PassVerdict::Different(_) => (&mut self.different, "different", String::new()),
            PassVerdict::Undecided(why) => (&mut self.undecided, "undecided", first_line(why)),
            PassVerdict::NotChecked(why) => (&mut self.not_checked, "not checked", first_line(why)),
        };
        *count += 1;
        if let (PassVerdict::Different(found), Change::Function { before, after, .. }) =
            (verdict, change)
        {
            self.first.get_or_insert_with(|| {
                let (name, line, ops) = (pass.name, pass.line, changed_ops(before, after));
                format!("\n{name} (line {line}) takes A to B, and changes {found}\n  the ops that changed:\n{ops}\n")
            });
        }
        format!("{:>7}  {word:<11}  {}{function}{reason}\n", pass.line, pass.name)
    }
}

/// A diff in which the names of values and the layouts do not count, since any pass renumbers those.
fn changed_ops(before: &Version, after: &Version) -> String {
    let sides = [before, after].map(|version| {
        let module = &*version.module;
        let functions = functions(module).into_iter().filter(|(name, _)| version.reaches(name));
        (module, Vec::from_iter(functions.flat_map(|(_, function)| module.walk(function))))
    });
    let keys = sides
        .each_ref()
        .map(|(module, ops)| Vec::from_iter(ops.iter().map(|&op| diff_key(module, op))));
    let mut text = String::new();
    for group in similar::capture_diff_slices(Algorithm::Patience, &keys[0], &keys[1]) {
        for change in group.iter_changes(&sides[0].1, &sides[1].1) {
            let (sign, module) = match change.tag() {
                ChangeTag::Equal => continue,
                ChangeTag::Delete => ('-', sides[0].0),
                ChangeTag::Insert => ('+', sides[1].0),
            };
            text += &format!("    {sign} {}\n", module.op_summary(change.value()));
        }
    }
    text
}

/// An op's name, attributes and result shapes, how deep it stands, and what defines its operands.
fn diff_key(module: &Module, op: Op) -> String {
    let attrs = module
        .attrs(op)
        .iter()
        .map(|(name, value)| format!("{name}={}", value.splat_value().unwrap_or(*value)));
    let results = module.results(op).iter().map(|&value| {
        let ty = module.ty(value);
        format!("{:?}{}", ty.shape(), ty.element())
    });
    let operands = module.operands(op).iter().map(|&value| match module.defining_op(value) {
        Some(definer) => module.name(definer).to_string(),
        None => format!(
            "{:?}",
            module
                .defining_block(value)
                .and_then(|block| module.arguments(block).iter().position(|&other| other == value))
        ),
    });
    let depth = module
        .ancestors(op)
        .take_while(|&outer| !module.has_trait(outer, Trait::FunctionLike))
        .count();
    let parts = Vec::from_iter(attrs.chain(results).chain(operands));
    format!("{} {depth} {parts:?}", module.name(op))
}
