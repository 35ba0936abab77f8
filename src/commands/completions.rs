//! `rewarp completions`.

use clap::builder::PossibleValuesParser;
use clap::{Arg, CommandFactory};
use clap_complete::Shell;

use super::Outcome;
use super::files;
use crate::library::error::Status;
use crate::library::{includes, targets};

/// Prints a script that completes rewarp's arguments in a shell
///
/// For bash, add `source <(rewarp completions bash)` to ~/.bashrc.
#[derive(clap::Args)]
pub(super) struct Args {
    shell: Shell,
}

pub(super) fn run(args: &Args) -> Outcome {
    let packs = PossibleValuesParser::new(includes::packs().into_iter().map(|name| &*name.leak()));
    let targets = PossibleValuesParser::new(targets::all().map(|target| target.hardware().name));
    let with_values = |argument: Arg| match argument.get_id().as_str() {
        "target" => argument.value_parser(targets.clone()),
        "pack" => argument.value_parser(packs.clone()),
        // Only bash goes on to offer files when no listed value fits.
        "rules" if args.shell == Shell::Bash && !argument.is_positional() => {
            argument.value_parser(packs.clone())
        }
        _ => argument,
    };
    let mut command = super::Command::command().mut_subcommands(|sub| sub.mut_args(with_values));
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "rewarp", &mut script);
    files::print(&String::from_utf8_lossy(&script))?;
    Ok(Status::Success)
}
