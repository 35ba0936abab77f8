//! `rewarp cost`.

mod tables;

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use rewarp_ir::{Diagnostic, Module};
use serde_json::{Value, json};

use super::files::{self, Input, InputArgs, Part};
use super::{Outcome, RuleArgs, rounded};
use crate::library::cost::{ModuleCost, PRICING, Totals, lacks_layouts};
use crate::library::error::Status;
use crate::{Error, Rules};

/// In a folder, the files that have layouts.
const EXTENSION: &str = "ttgir";

/// Prices IR by source line; with rules, before against after
#[derive(clap::Args)]
pub(super) struct Args {
    /// MLIR text, - for standard input, or a folder to search for *.ttgir, such as a Triton cache
    #[arg(value_name = "FILE", default_value = files::STANDARD)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    rules: RuleArgs,
    /// Prints JSON
    #[arg(long)]
    json: bool,
}

/// One module's prices.
struct Kernel {
    /// Its file, and its place there if that has several modules.
    name: String,
    file: String,
    /// That place as JSON.
    place: Option<Value>,
    is_dumped: bool,
    before: ModuleCost,
    after: Option<ModuleCost>,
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
            let priced = found.and_then(|()| price_file(args, &rules, &path));
            bar.inc(1);
            (path, priced)
        })
        .collect();
    bar.finish_and_clear();

    let (mut status, mut kernels, mut failed) = (Status::Success, Vec::new(), Vec::new());
    for (path, result) in results {
        match result {
            Ok((priced, remark)) => {
                remark.iter().for_each(super::show);
                priced.iter().for_each(Kernel::flag_shared_memory);
                kernels.extend(priced);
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

/// Also gives a remark on the parts of a dump that cannot be read.
fn price_file(
    args: &Args,
    rules: &Rules,
    path: &Path,
) -> Result<(Vec<Kernel>, Option<Diagnostic>), Error> {
    let source = files::read(path)?;
    let mut input = Input::new(&source, rules, args.input.split_input_file);
    let (mut kernels, mut refusal) = (Vec::new(), None);
    while let Some((part, mut module)) = input.next_module()? {
        // A dump starts before layouts and a target are assigned.
        let is_early = input.is_dump
            && (lacks_layouts(&module) || matches!(rules.target_of(&module), Ok(None)));
        match price(rules, &part, &mut module) {
            Err(error) if is_early => refusal = Some(error),
            kernel => kernels.push(kernel?),
        }
    }
    let remark = input.finish("skipped")?;
    refusal.filter(|_| kernels.is_empty()).map_or(Ok((kernels, remark)), Err)
}

fn price(rules: &Rules, part: &Part<'_>, module: &mut Module) -> Result<Kernel, Error> {
    let before = ModuleCost::new(rules, module)?;
    let after = (rules.stages.len() > 1).then(|| {
        rules.run(module, &mut ())?;
        ModuleCost::new(rules, module)
    });
    let (file, pass) = (part.source.name().to_owned(), part.chunk.pass);
    let place = json!({"line": part.line, "pass": pass.map(|pass| pass.to_string())});
    Ok(Kernel {
        name: part.name.clone(),
        place: (part.name != file).then_some(place),
        file,
        is_dumped: pass.is_some(),
        before,
        after: after.transpose()?,
    })
}

impl Kernel {
    fn flag_shared_memory(&self) {
        for (cost, when) in [(Some(&self.before), ""), (self.after.as_ref(), " after the rules")] {
            if let Some(cost) = cost {
                super::flag_shared_memory(
                    &format!("{}{when}", self.name),
                    cost.total.shared_bytes,
                    cost.target,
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
        let mut object = cost_json(&self.before);
        object["file"] = json!(self.file);
        if let Some(place) = &self.place {
            object["part"] = place.clone();
        }
        object["target"] = json!(self.before.target.hardware().name);
        if let Some(after) = &self.after {
            object["after"] = cost_json(after);
            object["verdict"] = json!(self.verdict());
        }
        object
    }
}

fn cost_json(cost: &ModuleCost) -> Value {
    let line = |(file, line, totals): (&str, usize, &Totals)| {
        let mut object = totals_json(totals);
        (object["file"], object["line"]) = (json!(file), json!(line));
        object["ops"] = json!(totals.costliest());
        object
    };
    let mut object = totals_json(&cost.total);
    object["over_limit"] = json!(cost.is_over_limit());
    object["lines"] = cost.lines().map(line).collect();
    object
}

fn totals_json(totals: &Totals) -> Value {
    json!({
        "ns": rounded(totals.ns),
        "conversions": totals.conversions,
        "barriers": totals.barriers,
        "global_accesses": totals.global_accesses,
        "shared_bytes": totals.shared_bytes,
    })
}
