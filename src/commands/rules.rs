//! `rewarp rules`.

use std::fmt::Write;

use rewarp_dsl::Program;
use rewarp_dsl::code::Span;
use rewarp_syntax::{doc_comment, file_comment};

use super::Outcome;
use crate::error::Status;
use crate::{Rules, files, includes};

/// Lists the built-in packs, or documents one
#[derive(clap::Args)]
pub(super) struct Args {
    /// A built-in pack or library, or a rule file
    pack: Option<String>,
    /// Prints the pack's text, to copy and edit
    #[arg(long, requires = "pack")]
    source: bool,
}

pub(super) fn run(args: &Args) -> Outcome {
    let mut text = String::new();
    match &args.pack {
        Some(name) if args.source => text += includes::find(name)?.source.text(),
        Some(name) => text = manual(&Rules::load([name])?.stages[0].program),
        None => {
            for name in includes::packs() {
                let comment = file_comment(includes::find(&name)?.source.text());
                _ = writeln!(text, "{name:<18} {}", comment.lines().next().unwrap_or_default());
            }
        }
    }
    files::print(&text)?;
    Ok(Status::Fine)
}

fn manual(program: &Program) -> String {
    let mut text = file_comment(program.sources[0].text()) + "\n";
    let mut section = |title: &str, entries: Vec<(String, Span)>| {
        if !entries.is_empty() {
            _ = writeln!(text, "\n{title}:");
        }
        for (head, span) in entries {
            _ = writeln!(text, "  {head}");
            doc_comment(program.source(span).text(), span.start as usize)
                .lines()
                .for_each(|line| _ = writeln!(text, "      {line}"));
        }
    };
    // An option's or a function's first line says all: its type, its choices and its default.
    let head = |span: Span| {
        let line =
            program.source(span).text()[span.start as usize..].lines().next().unwrap_or_default();
        (
            line.split(" =>").next().unwrap_or(line).trim_end_matches([';', '{', ' ']).to_owned(),
            span,
        )
    };
    section("Options", program.options.iter().map(|option| head(option.span)).collect());
    let mut used = Vec::new();
    program.phases.iter().for_each(|phase| phase.collect_patterns(&mut used));
    let patterns = program.patterns.iter().enumerate().filter(|(id, _)| used.contains(id));
    section("Rules", patterns.map(|(_, pattern)| (pattern.name.clone(), pattern.span)).collect());
    let mut functions: Vec<Span> =
        program.exports.iter().map(|export| program.functions[export.function].span).collect();
    functions.retain(|span| span.file == 0 && program.phases.is_empty());
    functions.sort();
    section("Functions", functions.into_iter().map(head).collect());
    text.trim_start().to_owned()
}
