//! `rewarp check`.

use super::{Outcome, counted, files};
use crate::library::error::Status;
use crate::library::{builtin, includes, rules};

/// Reports the errors and warnings in rule files
#[derive(clap::Args)]
pub(super) struct Args {
    /// Rule files, folders of them, or built-in packs
    #[arg(value_name = "RULES", required = true)]
    rules: Vec<String>,
}

pub(super) fn run(args: &Args) -> Outcome {
    let (mut status, mut errors, mut warnings) = (Status::Success, 0, 0);
    for name in files::rule_files(&args.rules) {
        match name.and_then(|name| Ok(includes::find(&name)?)) {
            Ok(file) => {
                for diagnostic in
                    rules::compile(file, &builtin::registry(), &includes::SearchPath, true).1
                {
                    super::show(&diagnostic);
                    *(if diagnostic.is_error() { &mut errors } else { &mut warnings }) += 1;
                }
            }
            Err(unreadable) => status = super::report(&unreadable),
        }
    }
    if errors + warnings > 0 {
        let (errors, warnings) = (counted(errors, "error"), counted(warnings, "warning"));
        files::print_error(&format!("{errors}, {warnings}\n"));
    }
    Ok(status.max(if errors > 0 { Status::Finding } else { Status::Success }))
}
