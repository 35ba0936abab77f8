//! `rewarp fuzz`.

mod command;
mod shell;
mod worker;

use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use rewarp_verify::check::Fuzzer;

use super::files;
use super::findings::{self, CheckArgs};
use super::{Outcome, counted};
use crate::library::error::Status;

/// Fuzzes a rule set with mutated programs, and with its rules in other orders; or fuzzes another program
#[derive(clap::Args)]
#[command(mut_arg("rules", |rules| rules.required(false).required_unless_present("command")))]
pub(super) struct Args {
    #[command(flatten)]
    check: CheckArgs,
    /// How long to go on if nothing is found
    #[arg(long, value_name = "N", default_value_t = 60)]
    seconds: u32,
    #[command(flatten)]
    external: command::CommandArgs,
}

pub(super) fn run(args: &Args) -> Outcome {
    if let Some(command) = &args.external.command {
        return command::run(args, command);
    }
    let rules = args.check.load()?;
    let generator = rules.generator()?;
    let set = generator.rules();
    let mut fuzzer = Fuzzer::new(&generator, args.check.cases(&rules, set)?, args.check.seed);
    let (start, progress) = (Instant::now(), ProgressBar::new(args.seconds.into()));
    let mut found = None;
    while found.is_none()
        && !fuzzer.firings.is_empty()
        && start.elapsed() < Duration::from_secs(args.seconds.into())
    {
        progress.set_position(start.elapsed().as_secs());
        found = fuzzer.step();
    }
    progress.finish_and_clear();
    findings::report(args.check.save.as_deref(), &rules, set, found.as_slice())?;
    let rows: Vec<_> =
        fuzzer.firings.iter().map(|&(rule, firings)| (rule, format!("{firings:>7}"))).collect();
    let (status, verdict) = match (&found, fuzzer.passed) {
        (Some(_), _) => (Status::Finding, "found a fault"),
        (None, 0) => (Status::Undecided, "undecided"),
        (None, _) => (Status::Success, "found nothing"),
    };
    let (table, programs) =
        (findings::table(set, "firings", &rows), counted(fuzzer.programs, "program"));
    files::print(&format!(
        "{table}{verdict}: rules fired on {programs}, of which {} compared the same (seed {})\n",
        fuzzer.passed, args.check.seed
    ))?;
    Ok(status)
}
