//! `rewarp fuzz --command`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use rayon::prelude::*;
use rewarp_ir::{Diagnostic, Module, OpSpec, Source, Trait};
use rewarp_verify::check::{
    Case, PassCounts, Rewriter, RewriterCounts, RewriterFault, RewriterFinding, RewriterFuzzer,
};
use rewarp_verify::equiv::Options;

use super::Args;
use super::shell::Shell;
use super::worker::Workers;
use crate::commands::files::{self, Input};
use crate::commands::{Outcome, counted, show};
use crate::library::error::Status;
use crate::library::includes;
use crate::{Error, Rules};

/// How many programs are tested at once. It is fixed, so that a seed gives the same on any machine.
const BATCH: usize = 16;
const DEFAULT_DIALECTS: [&str; 2] = ["arith", "scf"];

#[derive(clap::Args)]
#[command(next_help_heading = "Another program")]
pub(super) struct CommandArgs {
    /// Fuzzes this shell command, which rewrites IR from standard input to standard output
    ///
    /// Any --rules then only steer the programs, and --save names a folder for reproducers.
    #[arg(long, value_name = "CMD")]
    pub command: Option<String>,
    /// Aims programs at the ops of these dialects [default: those of the files or the rules, or else arith,scf]
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        requires = "command",
        alias = "dialects"
    )]
    dialect: Vec<String>,
    /// A command that succeeds only on valid IR, such as mlir-opt; an error on such IR is then a finding
    #[arg(long, value_name = "CMD", requires = "command")]
    validate: Option<String>,
    /// After how long one run of the command is a hang
    #[arg(long, value_name = "SECONDS", default_value_t = 10, requires = "command", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Goes on after the first finding
    #[arg(long, requires = "command")]
    keep_going: bool,
    /// Assumes that pointer arguments never overlap, as a software pipeliner does
    #[arg(long, requires = "command")]
    no_alias: bool,
    /// The command answers as `worker.rs` describes, and this names it in reproducers
    #[arg(long, requires = "command", hide = true)]
    worker: Option<String>,
}

pub(super) fn run(args: &Args, command: &str) -> Outcome {
    let (own, seed) = (&args.external, args.check.seed);
    let mut rules = args.check.rules.load()?;
    let given = read_modules(args, &rules)?;
    aim_at_dialects(&mut rules, &own.dialect, &given)?;
    args.check.save.as_deref().map(files::create_folder).transpose()?;
    let generator = rules.generator()?;
    let given = given.into_iter().map(|module| rules.case(generator.rules(), module));
    let timeout = Duration::from_secs(own.timeout.into());
    let start_error = &OnceLock::new();
    let shell = Shell { command, validator: own.validate.as_deref(), timeout, start_error };
    let workers = Workers { command, idle: Mutex::default(), start_error };
    let (rewriter, title): (&dyn Rewriter, _) = match &own.worker {
        Some(title) => (&workers, title.as_str()),
        None => (&shell, command),
    };
    let options = Options::default().aliasing(!own.no_alias);
    let mut fuzzer =
        RewriterFuzzer::new(&generator, rewriter, given.collect::<Result<_, _>>()?, options, seed);

    let (start, progress) = (Instant::now(), ProgressBar::new(args.seconds.into()));
    let is_late = || start.elapsed() >= Duration::from_secs(args.seconds.into());
    'fuzzing: while !is_late() {
        progress.set_position(start.elapsed().as_secs());
        let batch = Vec::from_iter((0..BATCH).filter_map(|_| fuzzer.propose()));
        let test = |case: &Case| (!is_late()).then(|| fuzzer.test(case));
        let trials: Vec<_> = batch.par_iter().with_max_len(1).map(test).collect();
        if let Some(message) = start_error.get() {
            return Err(Error::new(message));
        }
        for (case, trial) in batch.iter().zip(trials) {
            let found = trial.map_or(0, |trial| fuzzer.learn(case, trial));
            for number in (1..=fuzzer.findings.len()).skip(fuzzer.findings.len() - found) {
                progress.suspend(|| report(args, title, number, &fuzzer.findings[number - 1]))?;
            }
            if found > 0 && (!own.keep_going || is_late()) {
                break 'fuzzing;
            }
        }
    }
    progress.finish_and_clear();
    summarize(&fuzzer.counts, &fuzzer.findings, seed)
}

/// A pass's own tests may hold ops that only its compiler knows, so what cannot be read is skipped.
fn read_modules(args: &Args, rules: &Rules) -> Result<Vec<Module>, Error> {
    let mut modules = Vec::new();
    for path in files::ir_files(&args.check.files)? {
        let source = files::read(&path)?;
        let mut input = Input::new(&source, rules, true).skipping_unreadable();
        while let Some((_, module)) = input.next_module()? {
            modules.push(module);
        }
        input.finish("skipped")?.iter().for_each(show);
    }
    Ok(modules)
}

/// The generator builds programs around patterns, so this adds one for each op. They are never run.
fn aim_at_dialects(rules: &mut Rules, named: &[String], given: &[Module]) -> Result<(), Error> {
    let known = rules.registry.dialects();
    if let Some(name) = named.iter().find(|name| !known.contains(name)) {
        return Err(Diagnostic::error(format!("no dialect `{name}` is declared"))
            .suggest(name, known)
            .into());
    }
    if named.is_empty() && !rules.rule_set()?.running().is_empty() {
        return Ok(());
    }
    let mut dialects = BTreeSet::from_iter(named.iter().map(String::as_str));
    if dialects.is_empty() {
        let names =
            given.iter().flat_map(|module| module.walk(module.root()).map(|op| module.name(op)));
        dialects.extend(names.map(|name| name.dialect()).chain(DEFAULT_DIALECTS));
    }
    let structural = [Trait::Terminator, Trait::FunctionLike, Trait::SymbolTable, Trait::CallLike];
    let stands_alone = |spec: &&OpSpec| {
        spec.parents.is_empty() && !structural.iter().any(|kind| spec.has_trait(kind.name()))
    };
    let ops =
        dialects.into_iter().flat_map(|dialect| rules.registry.ops(dialect)).filter(stands_alone);
    let text: String = ops.map(|spec| format!("Pattern => erase op<{}>;\n", spec.name)).collect();
    rules.add(includes::from_source(Source::new("<dialects>", text)))
}

fn kind(fault: &RewriterFault) -> &'static str {
    match fault {
        RewriterFault::WrongResult(_) => "wrong result",
        RewriterFault::InvalidOutput(_) => "invalid output",
        RewriterFault::Failure(_) => "failure",
        RewriterFault::Crash(_) => "crash",
        RewriterFault::Hang => "hang",
    }
}

/// Shows a finding, and saves it.
fn report(
    args: &Args,
    command: &str,
    number: usize,
    finding: &RewriterFinding,
) -> Result<(), Error> {
    let RewriterFinding { pass, fault, input, output, .. } = finding;
    let detail = match fault {
        RewriterFault::WrongResult(found) => found.to_string(),
        RewriterFault::InvalidOutput(error) => error.to_string(),
        RewriterFault::Failure(message) | RewriterFault::Crash(message) => message.clone(),
        RewriterFault::Hang => format!("no answer after {} s", args.external.timeout),
    };
    let place = if pass.is_empty() { String::new() } else { format!(" in {pass}") };
    let headline = format!("{}{place}: {detail}", kind(fault));
    let output = output.iter().map(|text| format!("its output:\n{}\n\n", text.trim_end()));
    files::print(&format!(
        "finding {number}, {headline}\nthe program:\n{input}\n{}",
        String::from_iter(output)
    ))?;
    let Some(folder) = &args.check.save else { return Ok(()) };
    let comment = format!("{command}\n{headline}");
    let text: String =
        comment.lines().map(|line| format!("// {line}\n")).chain([input.clone()]).collect();
    let path = unused_name(folder, &kind(fault).replace(' ', "-"));
    files::write(&path, |sink| sink.write_all(text.as_bytes()))?;
    files::print_error(&format!("saved {}\n", path.display()));
    Ok(())
}

/// The reproducers of earlier runs stay.
fn unused_name(folder: &Path, stem: &str) -> PathBuf {
    let mut paths = (1..).map(|number| folder.join(format!("{stem}-{number}.mlir")));
    paths.find(|path| !path.exists()).unwrap_or_default()
}

fn summarize(counts: &RewriterCounts, findings: &[RewriterFinding], seed: u64) -> Outcome {
    let RewriterCounts { programs, refused, first_refusal, passes } = counts;
    let changed: usize = passes.values().map(|pass| pass.changed).sum();
    let same: usize = passes.values().map(|pass| pass.same).sum();
    let is_one_command = passes.keys().all(String::is_empty);
    if let Some(message) = first_refusal {
        let warning =
            Diagnostic::warning(format!("the command failed on {}", counted(*refused, "program")));
        let help =
            is_one_command.then_some("with `--validate`, a failure on valid IR is a finding");
        show(&help.into_iter().fold(warning.note(message), Diagnostic::note));
    }
    let repeated = findings.iter().zip(1..).filter(|(finding, _)| finding.duplicates > 0);
    let repeats: String = repeated
        .map(|(finding, number)| {
            format!("finding {number} recurred in {}\n", counted(finding.duplicates, "program"))
        })
        .collect();
    let (status, verdict) = match (findings.len(), same) {
        (0, 0) => (Status::Undecided, "undecided".to_owned()),
        (0, _) => (Status::Success, "found nothing".to_owned()),
        (count, _) => (Status::Finding, format!("found {}", counted(count, "fault"))),
    };
    let programs = counted(*programs, "program");
    let row = |(name, PassCounts { runs, changed, same }): (_, &_)| {
        format!("{runs:>7} {changed:>7} {same:>7}  {name}\n")
    };
    let summary = match is_one_command {
        true => format!("{verdict}: the command changed {changed} of {programs}"),
        false => format!(
            "   runs changed    same\n{}{verdict}: {} on {programs}",
            String::from_iter(passes.iter().map(row)),
            counted(changed, "change")
        ),
    };
    files::print(&format!(
        "{repeats}{summary}, and {same} of those compared the same (seed {seed})\n"
    ))?;
    Ok(status)
}
