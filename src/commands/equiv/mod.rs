//! `rewarp equiv`.

mod history;
mod passes;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rewarp_ir::Module;
use rewarp_prove::{Equivalence, prove_equivalence};
use rewarp_verify::equiv::{Options, Verdict, compare};

use super::files::{self, Content, Input, InputArgs, STANDARD};
use super::prove::SolverArgs;
use super::{Outcome, counted};
use crate::library::error::Status;
use crate::library::targets;
use crate::{Error, Rules};

/// Runs two IR files on the same inputs, and says whether B computes what A does
#[derive(clap::Args)]
pub(super) struct Args {
    /// The original: a file, - for standard input, or a folder
    #[arg(required_unless_present = "passes")]
    a: Option<PathBuf>,
    /// What was made of it; it may be more defined than A, never less
    #[arg(required_unless_present = "passes")]
    b: Option<PathBuf>,
    /// In place of A and B, checks each pass of a compiler's dump, as MLIR_ENABLE_DUMP=1 writes one
    #[arg(long, value_name = "DUMP", conflicts_with = "a")]
    passes: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
    /// Chooses other inputs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Assumes that pointer arguments never overlap, as a software pipeliner does
    #[arg(long)]
    no_alias: bool,
    /// Proves it for all inputs, with an SMT solver; for functions on numbers, without loops
    #[arg(long)]
    prove: bool,
    #[command(flatten)]
    solver: SolverArgs,
    /// A rule file that declares ops of the two files; its rules are not run
    #[arg(long, short, value_name = "RULES")]
    rules: Vec<String>,
}

impl Args {
    fn options(&self) -> Options {
        Options::default().seed(self.seed).aliasing(!self.no_alias)
    }
}

pub(super) fn run(args: &Args) -> Outcome {
    let rules = Rules::load(&args.rules)?;
    match (&args.a, &args.b, &args.passes) {
        (_, _, Some(dump)) => passes::run(dump, &rules, args.options()),
        (Some(a), Some(b), _) if a.is_dir() && b.is_dir() => compare_folders(args, &rules, [a, b]),
        (Some(a), Some(b), _) if a != b || a != Path::new(STANDARD) => {
            compare_files(args, &rules, [a, b])
        }
        _ => Err(Error::new("only one of the two files can be standard input")),
    }
}

/// Compares the files that have the same path below each folder.
fn compare_folders(args: &Args, rules: &Rules, folders: [&PathBuf; 2]) -> Outcome {
    let mut names = BTreeSet::new();
    for folder in folders {
        let paths = files::ir_files(std::slice::from_ref(folder))?;
        names.extend(
            paths.iter().filter_map(|path| Some(path.strip_prefix(folder).ok()?.to_owned())),
        );
    }
    let statuses = names.iter().map(|name| {
        compare_files(args, rules, [&folders[0].join(name), &folders[1].join(name)])
            .unwrap_or_else(|error| super::report(&error))
    });
    Ok(statuses.max().unwrap_or_default())
}

/// Compares each part of one file with that in the same place of the other.
fn compare_files(args: &Args, rules: &Rules, paths: [&Path; 2]) -> Outcome {
    let sources = [files::read(paths[0])?, files::read(paths[1])?];
    let [mut a, mut b] =
        sources.each_ref().map(|source| Input::new(source, rules, args.input.split_input_file));
    let options = args.options();
    let proof = args.prove.then(|| args.solver.options()).transpose()?;
    let judge = |before: &Module, after: &Module| match &proof {
        None => judgement(&compare(before, after, targets::layouts(), &options)),
        Some(proof) => match prove_equivalence(before, after, targets::layouts(), proof) {
            Equivalence::Proved => (Status::Success, "proved: the same on all inputs".to_owned()),
            Equivalence::Different(difference) => judgement(&Verdict::Different(difference)),
            Equivalence::Undecided(reason) => judgement(&Verdict::Undecided(reason)),
        },
    };
    let (mut status, mut previous) = (Status::Success, None);
    for pairs in 0.. {
        let (before, after) = match (next_stage(&mut a), next_stage(&mut b)) {
            (Some(before), Some(after)) => (before, after),
            (None, None) => break,
            (before, _) => {
                let longer = usize::from(before.is_none());
                let (longer, shorter) = (sources[longer].name(), sources[1 - longer].name());
                let count = counted(pairs, "module");
                return Err(Error::new(format!("{shorter} has {count}, and {longer} has more")));
            }
        };
        let texts = [(&sources[0], &before.0), (&sources[1], &after.0)]
            .map(|(source, part)| source.text()[part.chunk.range.clone()].trim());
        let verdict = match (before.1, after.1) {
            (Content::Invalid(error), _) | (_, Content::Invalid(error)) => return Err(error),
            (Content::Unreadable(_), Content::Unreadable(_))
                if texts[0].lines().eq(texts[1].lines()) =>
            {
                continue;
            }
            (Content::Unreadable(cause), _) | (_, Content::Unreadable(cause)) => {
                judgement(&Verdict::Undecided(cause.message))
            }
            // Most passes of a dump change nothing.
            (Content::Module(before), Content::Module(after)) => match previous.take() {
                Some((compared, verdict)) if compared == texts => verdict,
                _ => judge(&before, &after),
            },
        };
        let is_one_of_many = a.is_split || args.a.as_deref().is_some_and(Path::is_dir);
        let name = if is_one_of_many { before.0.name + ": " } else { String::new() };
        files::print(&format!("{name}{}\n", verdict.1))?;
        status = status.max(verdict.0);
        previous = Some((texts, verdict));
    }
    for input in [a, b] {
        input.finish("skipped")?.iter().for_each(super::show);
    }
    Ok(status)
}

/// The next part that is a module or stands for one, and so has a counterpart.
fn next_stage<'a>(input: &mut Input<'a>) -> Option<(files::Part<'a>, Content)> {
    let is_split = input.is_split;
    input.find(|(part, content)| match content {
        Content::Module(module) => !is_split || !module.is_blank(),
        Content::Invalid(_) => true,
        Content::Unreadable(_) => part.chunk.pass.is_some(),
    })
}

/// The exit status, and the report.
fn judgement(verdict: &Verdict) -> (Status, String) {
    let status = match verdict {
        Verdict::Same(_) => Status::Success,
        Verdict::Different(_) => Status::Finding,
        Verdict::Undecided(_) => Status::Undecided,
    };
    (status, verdict.to_string())
}
