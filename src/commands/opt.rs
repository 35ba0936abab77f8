//! `rewarp opt`.

use std::collections::HashMap;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rewarp_ir::{Diagnostic, Module};
use rewarp_rewrite::Report;

use super::stats::Stats;
use super::{Outcome, RuleArgs};
use crate::error::Status;
use crate::files::{self, STANDARD};
use crate::{Error, Rules, huge_pages};

/// Files are taken this many for each thread at a time, which bounds what waits to be printed.
const FILES_PER_THREAD: usize = 64;

/// Rewrites IR; with no rules, parses, verifies and prints it
#[derive(clap::Args)]
pub(super) struct Args {
    /// MLIR text, or - for standard input
    #[arg(value_name = "FILE", default_value = STANDARD)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleArgs,
    /// The file to write [default: standard output]
    #[arg(short, value_name = "OUT", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// Writes each result into this folder, under its input's name
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Prints ops in generic form
    #[arg(long)]
    generic: bool,
    /// Treats the parts between `// -----` lines as separate modules
    #[arg(long)]
    split_input_file: bool,
    /// Shows firings and time by phase and by rule, on standard error
    #[arg(long)]
    stats: bool,
    /// Stops after this many firings in each module
    #[arg(long, value_name = "N")]
    max_rewrites: Option<u64>,
    /// Only names each rule file that is read, ending in a zero byte; for the Python package's cache keys
    #[arg(long, hide = true)]
    list_sources: bool,
}

/// What came of one input.
#[derive(Default)]
struct Done {
    status: Status,
    diagnostics: Vec<Diagnostic>,
    reports: Vec<Vec<Report>>,
    /// What waits for its turn on standard output.
    text: Vec<u8>,
}

impl Done {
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
    if args.list_sources {
        let sources = rules.stages.iter().flat_map(|stage| &stage.program.sources);
        files::print(&sources.flat_map(|source| [source.name(), "\0"]).collect::<String>())?;
        return Ok(Status::Fine);
    }
    if let [input] = &args.files[..] {
        huge_pages::expect_input(input.metadata().map_or(0, |file| file.len()));
    }
    let jobs: Vec<_> = args.files.iter().zip(destinations(args)?).collect();
    let (mut status, mut stats) = (Status::Fine, Stats::new(&rules));
    let mut finish = |done: Done| {
        done.diagnostics.iter().for_each(super::show);
        done.reports.iter().for_each(|reports| stats.add(reports));
        status = status.max(done.status);
        files::write(Path::new(STANDARD), |sink| sink.write_all(&done.text))
    };
    if let [(input, output)] = &jobs[..] {
        finish(process(args, &rules, input, output.as_deref()))?;
    } else {
        for batch in jobs.chunks(rayon::current_num_threads() * FILES_PER_THREAD) {
            let done: Vec<Done> = batch
                .par_iter()
                .with_max_len(1)
                .map(|(input, output)| process(args, &rules, input, output.as_deref()))
                .collect();
            done.into_iter().try_for_each(&mut finish)?;
        }
    }
    if args.stats {
        eprint!("{}", stats.table());
    }
    Ok(status)
}

/// Where each input's result goes; `None` if it shares standard output with others.
fn destinations(args: &Args) -> Result<Vec<Option<PathBuf>>, Error> {
    let Some(folder) = &args.out_dir else {
        return match (&args.output, args.files.len()) {
            (output, 1) => Ok(vec![Some(output.clone().unwrap_or(STANDARD.into()))]),
            (None, count) => Ok(vec![None; count]),
            (Some(_), _) => Err(Error::new("`-o` takes one input; for several, use `--out-dir`")),
        };
    };
    let mut taken = HashMap::new();
    let mut outputs = Vec::new();
    for input in &args.files {
        let name = input.file_name().filter(|&name| name != STANDARD);
        let name = name.ok_or_else(|| {
            Error::new(format!(
                "`--out-dir` names each result after its input, and `{}` has no name",
                input.display()
            ))
        })?;
        let output = folder.join(name);
        if let Some(other) = taken.insert(name, input) {
            return Err(Error::new(format!(
                "{} and {} would both be written to {}",
                other.display(),
                input.display(),
                output.display()
            )));
        }
        outputs.push(Some(output));
    }
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::new(format!("cannot create {}: {cause}", folder.display())))?;
    Ok(outputs)
}

fn process(args: &Args, rules: &Rules, input: &Path, output: Option<&Path>) -> Done {
    let mut done = Done::default();
    let Some(source) = done.keep(files::read(input)) else { return done };
    let chunks = rewarp_ir::chunks(source.text(), args.split_input_file);
    let mut text = Vec::new();
    let mut last: Option<Module> = None;
    let print = |module: Option<Module>, sink: &mut dyn Write| {
        module.map_or(Ok(()), |module| module.write_to(sink, args.generic))
    };
    for chunk in chunks {
        // Only the last module is printed straight to its destination, and most files have just one.
        _ = print(last.take(), &mut text);
        text.extend(chunk.header.iter().flat_map(|header| [header, "\n"]).flat_map(str::bytes));
        let rewritten = rules
            .parse(&source, chunk.range)
            .map_err(Error::from)
            .and_then(|mut module| Ok((rules.run(&mut module, &mut ())?, module)));
        if let Some((mut reports, module)) = done.keep(rewritten) {
            done.diagnostics.extend(reports.iter_mut().flat_map(|report| report.remarks.drain(..)));
            done.reports.extend(args.stats.then_some(reports));
            last = Some(module);
        }
    }
    match output {
        // As in MLIR's tools, the parts without errors are still shown; but no file gets a partial result.
        Some(output) if done.status == Status::Fine || output == Path::new(STANDARD) => {
            let written = files::write(output, |sink| -> io::Result<()> {
                sink.write_all(&text).and_then(|()| print(last, sink))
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
