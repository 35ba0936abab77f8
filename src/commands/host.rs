//! `rewarp host`: what a compiler needs to run rules between its own passes.
//!
//! It is hidden, and its JSON is not stable: the Python package comes with the command that it runs.

use std::mem::ManuallyDrop;
use std::path::Path;

use rewarp_dsl::Program;
use rewarp_dsl::code::Const;
use rewarp_dsl::program::{Place, Relation};
use serde_json::{Map, Value, json};

use super::files::{self, STANDARD};
use super::{Outcome, RuleArgs};
use crate::library::error::Status;
use crate::library::targets;
use crate::{Error, Rules};

/// Describes rules, or runs some of their phases on standard input
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    rules: RuleArgs,
    /// The phases to run, by their positions in the description
    #[arg(long, value_delimiter = ',')]
    phases: Option<Vec<usize>>,
}

pub(super) fn run(args: &Args) -> Outcome {
    // The process ends with this command, so freeing the rules would be wasted work.
    let mut rules = ManuallyDrop::new(args.rules.load()?);
    let answer = match &args.phases {
        Some(phases) => rewrite(&mut rules, phases)?,
        None => describe(&rules),
    };
    files::print(&answer.to_string())?;
    Ok(Status::Success)
}

fn rewrite(rules: &mut Rules, phases: &[usize]) -> Result<Value, Error> {
    let mut wanted = (0..).map(|position| phases.contains(&position));
    for stage in &mut rules.stages {
        stage.program.phases.retain(|_| wanted.next() == Some(true));
    }
    let source = files::read(Path::new(STANDARD))?;
    let mut module = ManuallyDrop::new(rules.parse(&source, 0..source.text().len())?);
    let reports = rules.run(&mut module, &mut ())?;
    let remarks = reports.iter().flat_map(|report| &report.remarks);
    let remarks = remarks.map(|remark| json!([remark.message, remark.to_string()]));
    Ok(json!({
        "ir": module.print(),
        "remarks": Value::from_iter(remarks),
        "unsupported": reports.iter().find_map(|report| report.unsupported).map(|why| why.as_str()),
    }))
}

fn describe(rules: &Rules) -> Value {
    let programs = || rules.stages.iter().map(|stage| &stage.program);
    let sources = programs().flat_map(|program| &program.sources);
    let sources = sources.map(|source| [source.name(), source.text()].to_vec());
    let phases = programs().flat_map(|program| {
        let places = move |places: &[Place]| {
            Value::from_iter(places.iter().map(|place| describe_place(program, place)))
        };
        program.phases.iter().map(move |phase| places(&phase.places))
    });
    let options = programs().flat_map(|program| &program.options);
    let tries = options
        .filter(|option| !option.tries.is_empty())
        .map(|option| (option.name.clone(), option.tries.iter().map(setting).collect()));
    let limits = targets::all().map(|target| target.hardware());
    let limits = limits.map(|hardware| (hardware.name.to_owned(), hardware.shared_bytes.into()));
    json!({
        "sources": Value::from_iter(sources),
        "phases": Value::from_iter(phases),
        "tries": Map::from_iter(tries),
        "shared_limits": Map::from_iter(limits),
    })
}

fn setting(value: &Const) -> Value {
    match *value {
        Const::Bool(value) => value.into(),
        Const::Int(value) => value.into(),
        Const::Float(value) => value.into(),
        Const::String(text) => text.as_str().into(),
        Const::None | Const::Type(_) | Const::Attr(_) => Value::Null,
    }
}

fn describe_place(program: &Program, place: &Place) -> Value {
    let source = program.source(place.span);
    let (line, _) = source.line_column(place.span.range().start);
    json!({
        "relation": match place.relation {
            Relation::Before => "before",
            Relation::Instead => "instead of",
            Relation::After => "after",
        },
        "name": place.pass,
        "run": place.run,
        "stage": place.stage,
        "origin": format!("{}:{line}", source.name()),
    })
}
