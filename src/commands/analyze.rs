//! `rewarp analyze`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rewarp_dsl::program::Export;
use rewarp_dsl::ty::Ty;
use rewarp_ir::{Diagnostic, Module, Op, Source};
use rewarp_rewrite::{Machine, Val};

use super::files::{self, Input, InputArgs, STANDARD};
use super::{Outcome, RuleArgs};
use crate::library::error::Status;
use crate::library::{includes, rules};
use crate::{Error, Rules};

/// The library that serves if no rules are given.
const RANGES: &str = "lib/ranges";

/// Prints IR with what an analysis finds beside each op
#[derive(clap::Args)]
pub(super) struct Args {
    /// An `Analysis` or function that takes one value or one op. Without --rules, one of lib/ranges, such as `known_range`
    #[arg(value_name = "ANALYSIS")]
    name: String,
    /// An MLIR file, or - for standard input
    #[arg(default_value = STANDARD)]
    file: PathBuf,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: &Args) -> Outcome {
    let mut rules =
        args.rules.load_with(if args.rules.rules.is_empty() { &[RANGES] } else { &[] })?;
    let (stage, analysis) = find_analysis(&mut rules, &args.name)?;
    let stage = &rules.stages[stage];
    let source = files::read(&args.file)?;
    let mut input = Input::new(&source, &rules, args.input.split_input_file);
    let mut notes = BTreeMap::<usize, Vec<String>>::new();
    while let Some((_, mut module)) = input.next_module()? {
        let settings = rules.settings(stage, rules.target_of(&module)?);
        let ops: Vec<Op> = module.walk(module.root()).collect();
        let mut machine = Machine::new(&stage.program, &mut module, &settings);
        for op in ops {
            let Some(span) = machine.module.span(op) else { continue };
            let facts = facts_of(&mut machine, &analysis, op)?;
            notes.entry(source.line_column(span.start).0).or_default().extend(facts);
        }
    }
    input.finish("left without facts")?.iter().for_each(super::show);
    files::print(&annotated(&source, &notes))?;
    Ok(Status::Success)
}

/// The last rule file that has the function, and the function.
fn find_analysis(rules: &mut Rules, name: &str) -> Result<(usize, Export), Error> {
    let mut known = Vec::new();
    for (index, stage) in rules.stages.iter_mut().enumerate().rev() {
        // A run leaves out the functions of built-in libraries that no rule calls.
        let registry = stage.program.registry.clone();
        let (program, diagnostics) =
            rules::compile(stage.file.clone(), &registry, &includes::SearchPath, true);
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Error { status: Status::Error, diagnostics });
        }
        let setting = |option: &rewarp_dsl::program::RuleOption| {
            let earlier = stage.program.options.iter().position(|old| old.name == option.name);
            earlier.map_or(option.default, |position| stage.options[position])
        };
        stage.options = program.options.iter().map(setting).collect();
        stage.program = program;
        match stage.program.export(name) {
            Some(export) if subject(export).is_some() => return Ok((index, export.clone())),
            Some(export) => {
                let span = stage.program.functions[export.function].span;
                let message =
                    format!("`{name}` has to take one `Value` or one `Op`, and change nothing");
                return Err(stage.program.error_at(span, message).into());
            }
            None => {}
        }
        let usable = stage.program.exports.iter().filter(|export| subject(export).is_some());
        known.extend(usable.map(|export| stage.program.functions[export.function].name.clone()));
    }
    Err(Diagnostic::error(format!("the rules have no analysis `{name}`"))
        .suggest(name, known)
        .into())
}

/// The type of its one parameter, and of its result.
fn subject(analysis: &Export) -> Option<(&Ty, &Ty)> {
    let Ty::Function(function) = &*analysis.ty else { return None };
    let [subject @ (Ty::Value | Ty::Op(_))] = &function.params[..] else { return None };
    (!function.rewrites).then_some((subject, &function.result))
}

/// Those of the op itself, or of its results and its blocks' arguments. `none` is left out.
fn facts_of(machine: &mut Machine, analysis: &Export, op: Op) -> Result<Vec<String>, Diagnostic> {
    let Some((subject, result)) = subject(analysis) else { return Ok(Vec::new()) };
    let module = &*machine.module;
    let subjects: Vec<_> = match subject {
        Ty::Op(names) if !names.is_empty() && !names.contains(&module.name(op)) => Vec::new(),
        Ty::Op(_) => vec![(String::new(), Val::Op(op))],
        _ => {
            let arguments = module.nested_blocks(op).flat_map(|block| module.arguments(block));
            let values: Vec<_> = module.results(op).iter().chain(arguments).collect();
            let is_only_result = values.len() == 1 && module.results(op).len() == 1;
            let label = |value| match is_only_result {
                true => String::new(),
                false => module.value_to_string(value) + ": ",
            };
            values.into_iter().map(|&value| (label(value), Val::Value(value))).collect()
        }
    };
    let mut facts = Vec::new();
    for (label, subject) in subjects {
        let fact = machine.evaluate(analysis.function, &[subject])?;
        facts.extend((!fact.is_none()).then(|| label + &shown(&fact, result, machine.module)));
    }
    Ok(facts)
}

/// A fact as the rule language writes it, with the names of tuples' parts.
fn shown(fact: &Val, ty: &Ty, module: &Module) -> String {
    match (fact, ty) {
        (_, Ty::Optional(present)) => shown(fact, present, module),
        (Val::List(items), Ty::List(item)) => {
            let items: Vec<_> = items.iter().map(|fact| shown(fact, item, module)).collect();
            format!("[{}]", items.join(", "))
        }
        (Val::List(items), Ty::Tuple(parts)) => {
            let parts = items.iter().zip(parts.iter()).map(|(fact, (name, ty))| {
                name.map_or_else(String::new, |name| format!("{name} = "))
                    + &shown(fact, ty, module)
            });
            format!("({})", parts.collect::<Vec<_>>().join(", "))
        }
        // It has to stay within its comment.
        _ => fact.show(module).replace(['\n', '\r'], " "),
    }
}

/// The text, with the notes for each line in a comment at its end.
fn annotated(source: &Source, notes: &BTreeMap<usize, Vec<String>>) -> String {
    let lines = (1..).zip(source.text().lines()).map(|(number, line)| match notes.get(&number) {
        Some(facts) if !facts.is_empty() => format!("{line}  // {}\n", facts.join("; ")),
        _ => format!("{line}\n"),
    });
    lines.collect()
}
