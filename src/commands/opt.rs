//! `rewarp opt`.

use std::collections::HashMap;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rewarp_ir::{Diagnostic, Module};
use rewarp_rewrite::Report;

use super::files::{self, Content, Input, InputArgs, Protected, RULE_EXTENSIONS, STANDARD};
use super::stats::Stats;
use super::{Outcome, RuleArgs, huge_pages};
use crate::library::error::Status;
use crate::{Error, Rules};

/// Files are taken this many for each thread at a time, which bounds what waits to be printed.
const FILES_PER_THREAD: usize = 64;

/// Rewrites IR; with no rules, parses, verifies and prints it
#[derive(clap::Args)]
pub(super) struct Args {
    /// MLIR text, - for standard input, or a folder to search for IR, such as a Triton cache
    #[arg(value_name = "FILE", default_value = STANDARD)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleArgs,
    /// The file to write [default: standard output]
    #[arg(short, value_name = "OUT", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// Writes each result into this folder, under its input's name or its path in a given folder
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Prints ops in generic form
    #[arg(long)]
    generic: bool,
    #[command(flatten)]
    input: InputArgs,
    /// Shows firings and time by phase and by rule, on standard error
    #[arg(long)]
    stats: bool,
    /// Stops after this many firings in each module
    #[arg(long, value_name = "N")]
    max_rewrites: Option<u64>,
}

struct Job {
    input: PathBuf,
    /// `None` if it shares standard output with others.
    output: Option<PathBuf>,
    /// Does the result replace the input?
    is_in_place: bool,
}

/// What came of one input.
#[derive(Default)]
struct FileResult {
    status: Status,
    diagnostics: Vec<Diagnostic>,
    reports: Vec<Vec<Report>>,
    /// What waits for its turn on standard output.
    text: Vec<u8>,
}

impl FileResult {
    fn keep<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result
            .map_err(|error| {
                self.status = self.status.max(error.status);
                self.diagnostics.extend(error.diagnostics);
            })
            .ok()
    }
}

pub(super) fn run(args: &Args) -> Outcome {
    // The process ends with this command, so freeing the rules would be wasted work.
    let rules = ManuallyDrop::new(Rules {
        max_rewrites: args.max_rewrites,
        timed: args.stats,
        ..args.rules.load()?
    });
    if let [input] = &args.files[..] {
        huge_pages::expect_input(input.metadata().map_or(0, |file| file.len()));
    }
    let jobs = jobs(args, &rules)?;
    let (mut status, mut stats) = (Status::Success, Stats::new(&rules));
    let mut finish = |done: FileResult| {
        done.diagnostics.iter().for_each(super::show);
        done.reports.iter().for_each(|reports| stats.add(reports));
        status = status.max(done.status);
        files::write(Path::new(STANDARD), |sink| sink.write_all(&done.text))
    };
    if let [job] = &jobs[..] {
        finish(process(args, &rules, job))?;
    } else {
        for batch in jobs.chunks(rayon::current_num_threads() * FILES_PER_THREAD) {
            let done: Vec<FileResult> =
                batch.par_iter().with_max_len(1).map(|job| process(args, &rules, job)).collect();
            done.into_iter().try_for_each(&mut finish)?;
        }
    }
    if args.stats {
        files::print_error(&stats.table());
    }
    Ok(status)
}

/// Finds the inputs and where their results go. A result may replace its own input, and no other.
fn jobs(args: &Args, rules: &Rules) -> Result<Vec<Job>, Error> {
    let mut jobs = Vec::new();
    for path in &args.files {
        for input in files::ir_files(std::slice::from_ref(path))? {
            let output = match &args.out_dir {
                Some(folder) if is_earlier_result(&input, path, folder) => continue,
                Some(folder) => Some(folder.join(output_name(&input, path)?)),
                None => args.output.clone(),
            };
            let is_in_place = output.as_ref().is_some_and(|output| files::is_same(&input, output));
            jobs.push(Job { input, output, is_in_place });
        }
    }
    match &mut jobs[..] {
        [Job { output: output @ None, .. }] => *output = Some(STANDARD.into()),
        [_, _, ..] if args.output.is_some() => {
            return Err(Error::new("`-o` takes one input; for several, use `--out-dir`"));
        }
        _ => {}
    }
    let flag = if args.output.is_some() { "-o" } else { "--out-dir" };
    let mut written: Vec<_> =
        jobs.iter().filter_map(|job| Some((job, job.output.as_deref()?))).collect();
    written.retain(|&(_, output)| output != Path::new(STANDARD));
    if written.is_empty() {
        return Ok(jobs);
    }
    let inputs = jobs.iter().map(|job| &job.input);
    let protected = Protected::new(inputs, &[RULE_EXTENSIONS]).and_rules(rules);
    let mut taken = HashMap::new();
    for (job, output) in written {
        if let Some(other) = taken.insert(output, &job.input) {
            let [other, input, output] = [other, &job.input, output].map(Path::display);
            let message = format!("{other} and {input} would both be written to {output}");
            return Err(Error::new(message));
        }
        if !job.is_in_place {
            protected.check(flag, output)?;
        }
    }
    args.out_dir.as_deref().map(files::create_folder).transpose()?;
    Ok(jobs)
}

/// Is `input` in an output folder that lies inside the searched one?
fn is_earlier_result(input: &Path, searched: &Path, out_dir: &Path) -> bool {
    let mut folders = input.ancestors().take_while(|&folder| folder != searched).skip(1);
    folders.any(|folder| files::is_same(folder, out_dir))
}

/// The path of an input below the folder that it was found in, or else its name.
fn output_name<'p>(input: &'p Path, searched: &Path) -> Result<&'p Path, Error> {
    let below = input.strip_prefix(searched).ok().filter(|_| input != searched);
    let name = input.file_name().filter(|&name| name != STANDARD).map(Path::new);
    below.or(name).ok_or_else(|| {
        let input = input.display();
        Error::new(format!(
            "`--out-dir` names each result after its input, and `{input}` has no name"
        ))
    })
}

fn process(args: &Args, rules: &Rules, job: &Job) -> FileResult {
    let mut done = FileResult::default();
    let Some(source) = done.keep(files::read(&job.input)) else { return done };
    let mut input = Input::new(&source, rules, args.input.split_input_file);
    let (mut text, is_dump) = (Vec::new(), input.is_dump);
    let mut last: Option<Box<Module>> = None;
    let print = |module: Option<Box<Module>>, sink: &mut dyn Write| {
        module.map_or(Ok(()), |module| module.write_to(sink, args.generic))
    };
    for (part, content) in &mut input {
        // Only the last module is printed straight to its destination, and most files have just one.
        _ = print(last.take(), &mut text);
        match part.chunk.header {
            Some(header) => text.extend([header, "\n"].concat().bytes()),
            // In a dump, a blank line is what ends a module.
            None => text.extend((!text.is_empty()).then_some(b'\n')),
        }
        let rewritten = match content {
            Content::Module(module) if module.is_blank() && is_dump => continue,
            Content::Module(mut module) => rules.run(&mut module, &mut ()).map(|ran| (ran, module)),
            Content::Invalid(error) => Err(error),
            Content::Unreadable(_) => {
                text.extend(source.text()[part.chunk.range].bytes());
                continue;
            }
        };
        if let Some((mut reports, module)) = done.keep(rewritten) {
            done.diagnostics.extend(reports.iter_mut().flat_map(|report| report.remarks.drain(..)));
            done.reports.extend(args.stats.then_some(reports));
            last = Some(module);
        }
    }
    let remark = done.keep(input.finish("copied"));
    done.diagnostics.extend(remark.flatten());
    match &job.output {
        // As in MLIR's tools, the parts without errors are still shown; but no file gets a partial result.
        Some(output) if done.status == Status::Success || output == Path::new(STANDARD) => {
            let folder = output.parent().filter(|_| args.out_dir.is_some());
            let written = folder.map_or(Ok(()), files::create_folder).and_then(|()| {
                files::update(output, job.is_in_place.then_some(&source), |sink| {
                    sink.write_all(&text).and_then(|()| print(last, sink))
                })
            });
            done.keep(written);
        }
        Some(_) => {}
        None => {
            _ = print(last, &mut text);
            done.text = text;
        }
    }
    done
}
