//! `rewarp fmt`.

use std::path::{Path, PathBuf};

use rewarp_ir::Diagnostic;

use super::Outcome;
use super::files;
use crate::Error;
use crate::library::error::Status;

/// Formats rule files in place
#[derive(clap::Args)]
pub(super) struct Args {
    /// Rule files, or folders to search for .rw files; `-` formats standard input to standard output
    #[arg(value_name = "PATH", default_value = files::STANDARD)]
    paths: Vec<PathBuf>,
    /// Changes nothing, but prints what would change, and exits with 1 if anything would
    #[arg(long)]
    check: bool,
}

pub(super) fn run(args: &Args) -> Outcome {
    let paths = args.paths.iter().flat_map(|path| files::search(path, &["rw"]));
    let outcomes = paths.map(|(path, found)| found.and_then(|()| format_file(&path, args.check)));
    let statuses = outcomes.map(|outcome| outcome.unwrap_or_else(|error| super::report(&error)));
    Ok(statuses.max().unwrap_or_default())
}

fn format_file(path: &Path, check: bool) -> Outcome {
    let source = files::read(path)?;
    let formatted = rewarp_format::format(source.text()).map_err(|errors| {
        let diagnostics = errors
            .into_iter()
            .map(|error| Diagnostic::error(error.message).label(&source, error.span.range(), ""));
        Error { status: Status::Error, diagnostics: diagnostics.collect() }
    })?;
    let differs = formatted != source.text();
    if check && differs {
        let diff = similar::TextDiff::configure()
            .algorithm(similar::Algorithm::Patience)
            .diff_lines(source.text(), &formatted);
        files::print(&diff.unified_diff().header(source.name(), source.name()).to_string())?;
        return Ok(Status::Finding);
    }
    if !check && (differs || path == Path::new(files::STANDARD)) {
        files::update(path, Some(&source), |sink| sink.write_all(formatted.as_bytes()))?;
    }
    Ok(Status::Success)
}
