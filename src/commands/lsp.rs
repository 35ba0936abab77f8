//! `rewarp lsp`.

use super::Outcome;

/// Serves an editor over standard input and output, by the Language Server Protocol
#[derive(clap::Args)]
pub(super) struct Args {
    /// What some clients pass to ask for the only transport that there is
    #[arg(long, hide = true)]
    stdio: bool,
    /// Where the server left its documents when it replaced itself
    #[arg(long, hide = true)]
    resume: Option<std::path::PathBuf>,
}

pub(super) fn run(args: &Args) -> Outcome {
    crate::lsp::serve(args.resume.as_deref())
}
