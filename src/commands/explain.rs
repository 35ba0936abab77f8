//! `rewarp explain`.

use std::io::IsTerminal;
use std::path::PathBuf;

use rewarp_ir::Module;

use super::{Outcome, RuleArgs, counted};
use crate::bill::PRICING;
use crate::error::Status;
use crate::explain::{self, Focus, Meter, Rule, Step, Trace, Unfired};
use crate::files::{self, STANDARD};
use crate::{Error, Rules};

/// Of a run that failed, perhaps after thousands of firings, this many last steps are shown.
const STEPS_BEFORE_FAILURE: usize = 10;

const INPUTS: &[&str] = &["mlir", "ttir", "ttgir", "rw", "pdll"];

/// Shows which rules fired, and why the rest did not
#[derive(clap::Args)]
pub(super) struct Args {
    /// MLIR text, or - for standard input
    #[arg(value_name = "FILE", default_value = STANDARD)]
    file: PathBuf,
    #[command(flatten)]
    rules: RuleArgs,
    /// Only this rule, with more of its candidates; an unnamed one goes by its FILE:LINE
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Only the op on this line of the input, and what is made from it
    #[arg(long, value_name = "LINE")]
    at: Option<usize>,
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
    // `--html` is easily taken for a flag, and would then write over the input.
    let is_input = |out: &&PathBuf| INPUTS.iter().any(|&end| out.extension() == Some(end.as_ref()));
    if let Some(out) = args.html.as_ref().filter(is_input) {
        let out = out.display();
        return Err(Error::new(format!(
            "`--html` names the page to write, and {out} is an input's name"
        )));
    }
    let pricing = args.html.as_ref().map(|_| PRICING);
    let rules =
        Rules { max_rewrites: args.max_rewrites, ..args.rules.load_with(pricing.as_slice())? };
    let source = files::read(&args.file)?;
    let mut module = rules.parse(&source, 0..source.text().len())?;
    let focus = Focus { rule: args.rule.clone(), line: args.at };
    let mut meter = args.html.as_ref().map(|_| Meter::start(&rules, &module));
    let mut watch =
        |module: &Module, step: &Step| meter.iter_mut().for_each(|meter| meter.step(module, step));
    let trace = explain::trace(&rules, &mut module, &focus, &mut watch)?;
    if let Some((path, mut meter)) = args.html.as_ref().zip(meter) {
        meter.finish(&module);
        let unfired = trace.unfired.iter().map(|rule| match rule.candidates {
            0 => untried_text(rule),
            _ => miss_text(rule, false),
        });
        let page = explain::page(&trace, &meter, source.name(), &Vec::from_iter(unfired));
        files::write(path, |sink| sink.write_all(page.as_bytes()))?;
    } else {
        let color = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        files::print(&text(&trace, source.name(), color))?;
    }
    trace.remarks.iter().for_each(super::show);
    trace.failure.map_or(Ok(Status::Fine), Err)
}

fn text(trace: &Trace, input: &str, color: bool) -> String {
    let skipped = trace
        .failure
        .as_ref()
        .map_or(0, |_| trace.steps.len().saturating_sub(STEPS_BEFORE_FAILURE));
    let mut parts: Vec<String> =
        trace.steps[skipped..].iter().map(|step| step_text(step, input, color)).collect();
    let (tried, untried): (Vec<_>, Vec<_>) =
        trace.unfired.iter().partition(|rule| rule.candidates > 0);
    parts.extend(tried.into_iter().map(|rule| miss_text(rule, color)));
    if !untried.is_empty() {
        parts.push(untried.into_iter().map(untried_text).collect());
    }
    let shown = trace.steps.len() - skipped;
    let part =
        if shown as u64 == trace.firings { String::new() } else { format!(", {shown} shown") };
    parts.push(format!("{}{part}\n", counted(trace.firings as usize, "firing")));
    parts.join("\n")
}

/// Its name and place; an unnamed rule's name is its place.
fn title(rule: &Rule) -> String {
    let place = format!("{}:{}", rule.source.name(), rule.line);
    if rule.name == place { place } else { format!("{} ({place})", rule.name) }
}

fn step_text(step: &Step, input: &str, color: bool) -> String {
    let at = step.line.map(|line| format!(" at {input}:{line}")).unwrap_or_default();
    let mut text = format!("Step {}: {}{at}\n", step.number, title(&step.rule));
    for (lines, sign, hue) in [(&step.removed, '-', "\x1b[31m"), (&step.added, '+', "\x1b[32m")] {
        let (on, off) = if color { (hue, "\x1b[0m") } else { ("", "") };
        text.extend(lines.iter().map(|line| format!("{on}{sign} {}{off}\n", line.text)));
    }
    text
}

fn miss_text(unfired: &Unfired, color: bool) -> String {
    let verdict = if unfired.firings == 0 { "did not fire" } else { "did not fire everywhere" };
    let which = match unfired.closest.len() {
        _ if unfired.candidates == 1 => "its one candidate".to_owned(),
        shown if shown < unfired.candidates => {
            format!("the closest {shown} of {} candidates", unfired.candidates)
        }
        shown => format!("its {}", counted(shown, "candidate")),
    };
    let reasons: String = unfired.closest.iter().map(|reason| reason.render(color)).collect();
    format!("{} {verdict}; {which}:\n{reasons}", title(&unfired.rule))
}

fn untried_text(unfired: &Unfired) -> String {
    let cause = unfired
        .root
        .as_ref()
        .map_or("no pass runs it".to_owned(), |root| format!("there is no `{root}`"));
    format!("{} did not fire: {cause}\n", title(&unfired.rule))
}
