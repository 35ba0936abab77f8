//! `rewarp explain`.

mod choices;
mod costs;
mod diff;
mod misses;
mod page;
mod reason;
mod text;
mod trace;
mod tracer;
mod wording;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use rewarp_ir::{Diagnostic, Module, Place};

use super::files::{
    self, IR_EXTENSIONS, Input, InputArgs, Part, Protected, RULE_EXTENSIONS, STANDARD,
};
use super::{Outcome, RuleArgs};
use crate::library::cost::PRICING;
use crate::library::error::Status;
use crate::{Error, Rules};
use costs::CostTracker;
use text::Text;
use tracer::Focus;
use wording::Wording;

/// Shows which rules fired, and why the rest did not
#[derive(clap::Args)]
pub(super) struct Args {
    /// MLIR text, - for standard input, or a folder to search for IR
    #[arg(value_name = "FILE", default_value = STANDARD)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    rules: RuleArgs,
    /// Only this rule, with more of its candidates; an unnamed one goes by its FILE:LINE
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Only the ops at a LINE of the input or a FILE:LINE of its source, such as `kernel.py:42 tt.reduce`; says what a choice decided for them, and why
    #[arg(long, value_name = "PLACE")]
    at: Option<Place>,
    /// Stops after this many firings
    #[arg(long, value_name = "N")]
    max_rewrites: Option<u64>,
    /// Writes a web page that steps through the firings, in place of the text
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
}

pub(super) fn run(args: &Args) -> Outcome {
    if args.rules.rules.is_empty() {
        return Err(Error::new("there is nothing to explain without `--rules`"));
    }
    let pricing = args.html.as_ref().map(|_| PRICING);
    let rules =
        Rules { max_rewrites: args.max_rewrites, ..args.rules.load_with(pricing.as_slice())? };
    let paths = files::ir_files(&args.files)?;
    if let Some(page) = &args.html {
        let protected = Protected::new(&paths, &[IR_EXTENSIONS, RULE_EXTENSIONS]);
        protected.and_rules(&rules).check("--html", page)?;
    }
    let mut explainer = Explainer { args, rules: &rules, status: None, page: None };
    for path in &paths {
        Input::for_each_module(path, &rules, args.input.split_input_file, |part, module| {
            explainer.explain(part, module, paths.len() > 1)
        })?;
    }
    if let Some((path, page)) = args.html.as_ref().zip(explainer.page) {
        page.write(path)?;
    }
    match (explainer.status, &args.at) {
        (None, Some(Place { file: None, line: Some(line), function: None, .. })) => {
            Err(Error::new(format!("no op starts on line {line}")))
        }
        (None, Some(place)) => {
            let help =
                "a line of a source file needs IR with locations, as `install(dump=...)` writes it";
            let error = Diagnostic::error(format!("no op is at `{place}`"));
            Err(place.file.iter().fold(error, |error, _| error.note(help)).into())
        }
        (status, _) => Ok(status.unwrap_or_default()),
    }
}

struct Explainer<'a> {
    args: &'a Args,
    rules: &'a Rules,
    /// `None` until a module has been explained.
    status: Option<Status>,
    page: Option<Page>,
}

/// Of several modules, a page shows the first in which a rule fires.
struct Page {
    html: String,
    has_steps: bool,
    /// Which module it shows, if there was a choice.
    chosen: Option<String>,
}

impl Explainer<'_> {
    fn explain(
        &mut self,
        part: &Part<'_>,
        mut module: Module,
        many_files: bool,
    ) -> Result<(), Error> {
        let Explainer { args, rules, .. } = *self;
        let is_here = |place: &Place| {
            // The rules may yet build an op of that name there.
            let place =
                Place { op: place.op.clone().filter(|_| place.line.is_none()), ..place.clone() };
            let located = place.locate(&module);
            module.walk(module.root()).any(|op| located.has(&module, op, None))
        };
        if !args.at.as_ref().is_none_or(is_here)
            || self.page.as_ref().is_some_and(|page| page.has_steps)
        {
            return Ok(());
        }
        let input = part.source.name();
        let focus = Focus {
            rule: args.rule.clone(),
            place: args.at.as_ref().map(|place| place.locate(&module)),
        };
        let name = (many_files || part.name != input).then(|| part.name.clone());
        let mut costs = args.html.as_ref().map(|_| CostTracker::start(rules, &mut module));
        let trace = tracer::trace(rules, &mut module, &focus, costs.as_mut())?;
        if let Some(mut costs) = costs {
            let at_end = costs.total(&mut module);
            let html = page::page(&trace, &Wording::new(&module), &costs, at_end, part);
            self.page = Some(Page { html, has_steps: !trace.steps.is_empty(), chosen: name });
        } else {
            let color = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
            let gap = if self.status.is_some() { "\n" } else { "" };
            let heading = name.map(|name| format!("{gap}== {name}\n")).unwrap_or_default();
            let text = Text { trace: &trace, wording: &Wording::new(&module), input, color };
            files::print(&(heading + &text.of(&focus)))?;
        }
        trace.remarks.iter().for_each(super::show);
        let status = trace.failure.as_ref().map_or(Status::Success, super::report);
        self.status = self.status.max(Some(status));
        Ok(())
    }
}

impl Page {
    fn write(self, path: &Path) -> Result<(), Error> {
        if let Some(name) = self.chosen {
            super::show(&Diagnostic::remark(format!("the page shows one module: {name}")));
        }
        files::write(path, |sink| sink.write_all(self.html.as_bytes()))
    }
}
