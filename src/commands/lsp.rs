//! `rewarp lsp`.

use super::Outcome;

/// Serves an editor over standard input and output, by the Language Server Protocol
#[derive(clap::Args)]
pub(super) struct Args {
    /// What some clients pass to ask for the only transport that there is
    #[arg(long, hide = true)]
    stdio: bool,
}

pub(super) fn run(_: &Args) -> Outcome {
    crate::lsp::serve()
}
