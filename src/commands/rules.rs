//! `rewarp rules`.

use std::fmt::Write;

use rewarp_dsl::code::Span;
use rewarp_dsl::program::{Phase, PhaseKind};
use rewarp_dsl::{BuiltinKind, Program};
use rewarp_syntax::file_comment;

use super::Outcome;
use super::files;
use crate::library::error::Status;
use crate::library::includes;
use crate::library::outline::{Entry, Kind, outline};
use crate::{Error, Rules};

const BUILTINS: &str = "builtins";

/// Lists the built-in packs, or documents one
#[derive(clap::Args)]
pub(super) struct Args {
    /// A built-in pack, library or dialect, such as triton/layouts or dialects/tt; a rule file; or `builtins`
    pack: Option<String>,
    /// Prints the pack's text, to copy and edit
    #[arg(long, requires = "pack")]
    source: bool,
}

pub(super) fn run(args: &Args) -> Outcome {
    files::print(&match &args.pack {
        Some(name) if name == BUILTINS => builtins(),
        Some(name) if args.source => includes::find(name)?.source.text().to_owned(),
        Some(name) => manual(&Rules::load([name])?.stages[0].program),
        None => listing()?,
    })?;
    Ok(Status::Success)
}

/// The packs and then the libraries, each with the first sentence of its comment.
fn listing() -> Result<String, Error> {
    let libraries = includes::libraries().into_iter();
    let names = [includes::packs(), libraries.map(|path| path.replace(".rw", "")).collect()];
    let width = names.iter().flatten().map(String::len).max().unwrap_or(0);
    let mut text = String::new();
    for group in names.iter().filter(|group| !group.is_empty()) {
        text += if text.is_empty() { "" } else { "\n" };
        for name in group {
            let comment = file_comment(includes::find(name)?.source.text());
            let summary = comment.split("\n\n").next().unwrap_or_default().replace('\n', " ");
            let sentence = summary.split_inclusive(". ").next().unwrap_or_default();
            _ = writeln!(text, "{name:width$}  {}", sentence.trim_end());
        }
    }
    Ok(text)
}

fn builtins() -> String {
    let mut text = "What every rule file can use without an `#include`.\n".to_owned();
    for (title, kind) in [
        ("Fields, written `owner.name`", BuiltinKind::Field),
        ("Functions", BuiltinKind::Function),
        ("Rewrites, which change the IR", BuiltinKind::Rewrite),
    ] {
        let all = rewarp_rewrite::declarations().iter().filter(|builtin| builtin.kind == kind);
        section(&mut text, title, all.map(|own| described(own.signature, own.doc)).collect());
    }
    text
}

/// Of a pack, what it runs; of a library or a dialect, what it offers.
fn manual(program: &Program) -> String {
    let outlines: Vec<_> = program.sources.iter().map(|source| outline(source.text())).collect();
    let entry_at = |span: Span| {
        outlines[span.file as usize].iter().find(|entry| entry.extent.contains(&span.range().start))
    };
    let mut text = file_comment(program.sources[0].text()) + "\n";
    let options = program.options.iter().filter_map(|option| match &option.forbiddable[..] {
        [] => entry_at(option.span).map(documented),
        names => {
            let names = Vec::from_iter(names.iter().map(|name| name.as_str())).join(", ");
            let doc =
                format!("Overrules a choice, as in `NAME at FILE:LINE`. The names are {names}.");
            Some(described(&format!("{}: String = \"\"", option.name), &doc))
        }
    });
    section(&mut text, "Options, for --set NAME=VALUE", options.collect());

    let mut run = Vec::new();
    program.phases.iter().for_each(|phase| phase.collect_patterns(&mut run));
    if run.is_empty() {
        for (title, kind) in [
            ("Types", Kind::Type),
            ("Constants", Kind::Constant),
            ("Functions", Kind::Function),
            ("Declarations", Kind::Declaration),
        ] {
            let entries = outlines[0].iter().filter(|entry| entry.kind == kind);
            section(&mut text, title, entries.map(documented).collect());
        }
    } else {
        section(
            &mut text,
            "Phases",
            program.phases.iter().map(|phase| phase_text(program, phase, 1)).collect(),
        );
        let patterns = program.patterns.iter().enumerate().filter(|(id, _)| run.contains(id));
        let rules = patterns.map(|(_, pattern)| {
            described(&pattern.name, entry_at(pattern.span).map_or("", |entry| &entry.doc))
        });
        section(&mut text, "Rules", rules.collect());
    }
    text.trim_start().to_owned()
}

fn section(text: &mut String, title: &str, body: String) {
    if !body.is_empty() {
        _ = write!(text, "\n{title}:\n{body}");
    }
}

fn documented(entry: &Entry) -> String {
    described(entry.head.strip_prefix("Option ").unwrap_or(&entry.head), &entry.doc)
}

fn described(head: &str, doc: &str) -> String {
    let lines = doc.lines().map(|line| format!("      {line}").trim_end().to_owned() + "\n");
    format!("  {head}\n{}", lines.collect::<String>())
}

fn phase_text(program: &Program, phase: &Phase, depth: usize) -> String {
    let indent = "  ".repeat(depth);
    match &phase.kind {
        PhaseKind::Repeat(phases) => {
            let inner: String =
                phases.iter().map(|phase| phase_text(program, phase, depth + 1)).collect();
            format!("{indent}repeat\n{inner}")
        }
        // A file without a pass has a phase that is written nowhere.
        _ if phase.label == "greedy" => format!("{indent}{}\n", phase.label),
        _ => {
            let words =
                Vec::from_iter(program.text(phase.span).trim_end_matches(';').split_whitespace());
            format!("{indent}{}\n", words.join(" "))
        }
    }
}
