//! The command line: a file for each subcommand.

mod analyze;
mod check;
mod completions;
mod cost;
mod equiv;
mod explain;
mod files;
mod findings;
mod fmt;
mod fuzz;
mod host;
mod huge_pages;
mod layout;
mod lsp;
mod opt;
mod prove;
mod rules;
mod stats;
mod test;
mod verdicts;
mod verify;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;
use rewarp_ir::Diagnostic;
use rewarp_layout::{Hardware, Target};

use crate::library::error::Status;
use crate::{Error, Rules};

/// Rewrites GPU compilers' IR with declarative rules, and checks the rules.
///
/// Exit status: 0 fine, 1 a finding, 2 the job could not be done, 3 undecided.
#[derive(Parser)]
#[command(name = "rewarp", version)]
enum Command {
    Opt(opt::Args),
    Check(check::Args),
    Test(test::Args),
    Equiv(equiv::Args),
    Verify(verify::Args),
    Fuzz(fuzz::Args),
    Prove(prove::Args),
    Explain(explain::Args),
    Analyze(analyze::Args),
    Cost(cost::Args),
    Layout(layout::Args),
    Rules(rules::Args),
    Fmt(fmt::Args),
    Lsp(lsp::Args),
    Completions(completions::Args),
    #[command(hide = true)]
    Host(host::Args),
}

type Outcome = Result<Status, Error>;

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    huge_pages::expect_input(0);
    let outcome = match Command::parse() {
        Command::Opt(args) => opt::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Analyze(args) => analyze::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Fuzz(args) => fuzz::run(&args),
        Command::Prove(args) => prove::run(&args),
        Command::Test(args) => test::run(&args),
        Command::Equiv(args) => equiv::run(&args),
        Command::Cost(args) => cost::run(&args),
        Command::Layout(args) => layout::run(&args),
        Command::Rules(args) => rules::run(&args),
        Command::Fmt(args) => fmt::run(&args),
        Command::Lsp(args) => lsp::run(&args),
        Command::Completions(args) => completions::run(&args),
        Command::Host(args) => host::run(&args),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| report(&error)).code())
}

/// The flags that say which rules run, and how.
#[derive(clap::Args)]
struct RuleArgs {
    /// A rule file, or a built-in pack such as triton/layouts; repeat it to run several in order
    #[arg(long, short, value_name = "RULES")]
    rules: Vec<String>,
    /// Sets an option of the rules
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// The target to price for, such as cuda:90, hip:gfx942 or xpu:pvc [default: the module's]
    #[arg(long)]
    target: Option<String>,
    /// The Triton that will compile the result, such as 3.9 [default: allow only what all lower rightly]
    #[arg(long, value_name = "VERSION", value_parser = release)]
    triton_version: Option<String>,
}

impl RuleArgs {
    fn load(&self) -> Result<Rules, Error> {
        self.load_with(&[])
    }

    /// With more rule files after the user's.
    fn load_with(&self, more: &[&str]) -> Result<Rules, Error> {
        let mut rules =
            Rules::load(self.rules.iter().map(String::as_str).chain(more.iter().copied()))?;
        if let Some(release) = &self.triton_version {
            // Rules that do not ask for the version, or do not know this one, keep their default.
            _ = rules.set("triton_version", release);
        }
        self.set.iter().try_for_each(|(name, value)| rules.set(name, value))?;
        self.target.iter().try_for_each(|name| rules.set_target(name))?;
        Ok(rules)
    }
}

/// `3.7` of `3.7.1+git1234`.
fn release(version: &str) -> Result<String, &'static str> {
    let mut numbers = version.split('.').map(str::parse::<u32>);
    match (numbers.next(), numbers.next()) {
        (Some(Ok(major)), Some(Ok(minor))) => Ok(format!("{major}.{minor}")),
        _ => Err("expected a version such as 3.9 or 3.7.1"),
    }
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or("expected NAME=VALUE")
}

/// Writes to standard error.
fn show(diagnostic: &Diagnostic) {
    let color = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    files::print_error(&diagnostic.render(color));
}

fn report(error: &Error) -> Status {
    error.diagnostics.iter().for_each(show);
    error.status
}

fn flag_shared_memory(what: &str, bytes: u64, target: &dyn Target) {
    let Hardware { name, shared_bytes: limit, .. } = target.hardware();
    if bytes > *limit {
        show(&Diagnostic::warning(format!(
            "{what} needs {bytes} bytes of shared memory, over the limit of {limit} on {name}"
        )));
    }
}

/// `1 error`, `2 errors`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A time, to the hundredth that JSON shows.
fn rounded(ns: f64) -> f64 {
    (ns * 100.0).round() / 100.0
}
