//! `rewarp cost`.

mod tables;

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{Outcome, RuleArgs};
use crate::bill::{Bill, PRICING};
use crate::error::Status;
use crate::{Error, Rules, files};

/// In a folder, the files that have layouts.
const EXTENSION: &str = "ttgir";

/// Prices IR by source line; with rules, before against after
#[derive(clap::Args)]
pub(super) struct Args {
    /// MLIR text, - for standard input, or a folder to search for *.ttgir, such as a Triton cache
    #[arg(value_name = "FILE", default_value = files::STANDARD)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleArgs,
    /// Prints JSON
    #[arg(long)]
    json: bool,
}

/// One file's prices.
struct Kernel {
    file: String,
    before: Bill,
    after: Option<Bill>,
}

pub(super) fn run(args: &Args) -> Outcome {
    // As the last rule file, it shares their options and declarations. It has no patterns to run.
    let rules = args.rules.load_with(&[PRICING])?;
    let paths: Vec<_> =
        args.files.iter().flat_map(|path| files::search(path, &[EXTENSION])).collect();
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} files, {eta} left");
    let bar = ProgressBar::new(paths.len() as u64).with_style(style.expect("a valid template"));
    let results: Vec<_> = paths
        .into_par_iter()
        .map(|(path, found)| {
            let kernel = found.and_then(|()| price(&rules, &path));
            bar.inc(1);
            (path, kernel)
        })
        .collect();
    bar.finish_and_clear();

    let (mut status, mut kernels, mut failed) = (Status::Fine, Vec::new(), Vec::new());
    for (path, result) in results {
        match result {
            Ok(kernel) => {
                kernel.flag_shared_memory();
                kernels.push(kernel);
            }
            Err(error) => {
                status = status.max(super::report(&error));
                failed.push(
                    json!({"file": path.to_string_lossy(), "error": error.diagnostics[0].message}),
                );
            }
        }
    }
    files::print(&match (&kernels[..], &args.files[..]) {
        _ if args.json => {
            let kernels = Value::from_iter(kernels.iter().map(Kernel::to_json));
            format!("{:#}\n", json!({"kernels": kernels, "failed": failed}))
        }
        ([], _) => String::new(),
        ([kernel], [path]) if !path.is_dir() => tables::by_line(kernel),
        _ => tables::by_kernel(&kernels, failed.len()),
    })?;
    Ok(status)
}

fn price(rules: &Rules, path: &Path) -> Result<Kernel, Error> {
    let source = files::read(path)?;
    let mut module = rules.parse(&source, 0..source.text().len())?;
    let before = Bill::new(rules, &mut module)?;
    let after = (rules.stages.len() > 1).then(|| {
        rules.run(&mut module, &mut ())?;
        Bill::new(rules, &mut module)
    });
    Ok(Kernel { file: source.name().to_owned(), before, after: after.transpose()? })
}

impl Kernel {
    fn flag_shared_memory(&self) {
        for (bill, when) in [(Some(&self.before), ""), (self.after.as_ref(), " after the rules")] {
            if let Some(bill) = bill {
                super::flag_shared_memory(
                    &format!("{}{when}", self.file),
                    bill.total.shared_bytes,
                    bill.target,
                );
            }
        }
    }

    /// `better`, `worse` or `same`, if there are rules. Fitting the shared memory counts before time.
    fn verdict(&self) -> Option<&'static str> {
        /// Smaller changes are far below the model's error.
        const SAME_WITHIN: f64 = 0.001;
        let (before, after) = (&self.before, self.after.as_ref()?);
        let (gain, least) = (before.total.ns - after.total.ns, before.total.ns * SAME_WITHIN);
        Some(match (before.is_over_limit(), after.is_over_limit()) {
            (true, false) => "better",
            (false, true) => "worse",
            _ if gain > least => "better",
            _ if gain < -least => "worse",
            _ => "same",
        })
    }

    fn to_json(&self) -> Value {
        let mut object = self.before.to_json();
        object["file"] = json!(self.file);
        object["target"] = json!(self.before.target.hardware().name);
        if let Some(after) = &self.after {
            object["after"] = after.to_json();
            object["verdict"] = json!(self.verdict());
        }
        object
    }
}
