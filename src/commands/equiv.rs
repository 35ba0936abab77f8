//! `rewarp equiv`.

use std::path::{Path, PathBuf};

use rewarp_ir::Module;
use rewarp_verify::equiv::{Options, Verdict, compare};

use super::Outcome;
use crate::error::Status;
use crate::files::{self, STANDARD};
use crate::{Error, Rules, targets};

/// Runs two IR files on the same inputs, and says whether B computes what A does
#[derive(clap::Args)]
pub(super) struct Args {
    /// The original, or - for standard input
    a: PathBuf,
    /// What was made of it; it may be more defined than A, never less
    b: PathBuf,
    /// Chooses other inputs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Assumes that pointer arguments never overlap, as a software pipeliner does
    #[arg(long)]
    no_alias: bool,
    /// A rule file that declares ops of the two files; its rules are not run
    #[arg(long, short, value_name = "RULES")]
    rules: Vec<String>,
}

pub(super) fn run(args: &Args) -> Outcome {
    if [&args.a, &args.b].iter().all(|path| *path == Path::new(STANDARD)) {
        return Err(Error::new("only one of the two files can be standard input"));
    }
    let rules = Rules::load(&args.rules)?;
    let read = |path| -> Result<Module, Error> {
        let source = files::read(path)?;
        Ok(rules.parse(&source, 0..source.text().len())?)
    };
    let options = Options::default().seed(args.seed).aliasing(!args.no_alias);
    let verdict = compare(&read(&args.a)?, &read(&args.b)?, targets::layouts(), &options);
    files::print(&format!("{verdict}\n"))?;
    Ok(match verdict {
        Verdict::Same(_) => Status::Fine,
        Verdict::Different(_) => Status::Finding,
        Verdict::Undecided(_) => Status::Undecided,
    })
}
