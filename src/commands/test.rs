//! `rewarp test`.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use rewarp_dsl::RuleFile;
use rewarp_dsl::program::Test;
use rewarp_ir::{Diagnostic, Source};
use rewarp_verify::check::Case;
use rewarp_verify::equiv::Effort;

use super::files;
use super::{Outcome, counted};
use crate::library::error::Status;
use crate::library::includes;
use crate::library::verify::verify_case;
use crate::{Error, Rules};

/// Runs the tests in rule files, and in the NAME.test.rw beside each
#[derive(clap::Args)]
pub(super) struct Args {
    /// Rule files, folders of them, or built-in packs
    #[arg(value_name = "RULES", required = true)]
    rules: Vec<String>,
    /// Rewrites each `after` that differs to what the rules give
    #[arg(long)]
    bless: bool,
}

/// A test that did not pass.
struct TestFailure {
    diagnostics: Vec<Diagnostic>,
    /// The text that would make it pass, and where that goes.
    fix: Option<(Range<usize>, String)>,
}

impl<E: Into<Error>> From<E> for TestFailure {
    fn from(error: E) -> TestFailure {
        TestFailure { diagnostics: error.into().diagnostics, fix: None }
    }
}

pub(super) fn run(args: &Args) -> Outcome {
    let (mut status, mut tested) = (Status::Success, HashSet::new());
    for name in files::rule_files(&args.rules) {
        let found = name.and_then(|name| Ok((includes::find(&name)?, name)));
        let sibling = found.as_ref().ok().and_then(|(file, name)| {
            let name = match name.strip_suffix(".rw") {
                Some(stem) => format!("{stem}.test.rw"),
                None => format!("{name}.test"),
            };
            Some(includes::tests_of(file)?.map(|tests| (tests, name)).map_err(Error::from))
        });
        for found in [found].into_iter().chain(sibling) {
            let outcome =
                found.and_then(|(file, name)| match tested.insert(file.identity.clone()) {
                    true => test_file(file, &name, args.bless),
                    false => Ok(Status::Success),
                });
            status = status.max(outcome.unwrap_or_else(|error| super::report(&error)));
        }
    }
    Ok(status)
}

fn test_file(file: RuleFile, name: &str, bless: bool) -> Outcome {
    if bless && file.built_in {
        return Err(Error::new(format!("`{name}` is built in, and only a file can be blessed")));
    }
    let mut rules = Rules::from_file(file)?;
    let program = &rules.stages[0].program;
    let (tests, source) = (program.tests.clone(), program.sources[0].clone());
    let (mut failures, mut fixes) = (0, Vec::new());
    for test in &tests {
        match run_test(&mut rules, &source, test) {
            Ok(()) => {}
            Err(TestFailure { fix: Some(fix), .. }) if bless => fixes.push(fix),
            Err(failed) => {
                failures += 1;
                failed.diagnostics.iter().for_each(super::show);
                files::print(&format!("FAILED {name}: {}\n", test.name))?;
            }
        }
    }
    let blessed =
        if fixes.is_empty() { String::new() } else { format!(", {} blessed", fixes.len()) };
    save(Path::new(name), &source, fixes)?;
    files::print(&format!(
        "{name}: {}, {failures} failed{blessed}\n",
        counted(tests.len(), "test")
    ))?;
    Ok(if failures == 0 { Status::Success } else { Status::Finding })
}

fn run_test(rules: &mut Rules, source: &Source, test: &Test) -> Result<(), TestFailure> {
    rules.reset();
    test.settings.iter().try_for_each(|(name, value)| rules.set(name, value))?;
    test.target.iter().try_for_each(|name| rules.set_target(&name.text))?;
    let before = test.before.span.range();
    let mut module = rules.parse(source, before.clone())?;
    if let Some(equivalent) = test.equivalent {
        let set = rules.rule_set()?;
        let case = rules.case(&set, module.clone())?;
        let case =
            Case { seed: equivalent.seed, shuffle: test.shuffle, effort: Effort::Thorough, ..case };
        if !verify_case(&set, case)? {
            let error = Diagnostic::error(format!("the test \"{}\" is undecided", test.name));
            return Err(error
                .label(source, test.span.range(), "")
                .note("`rewarp equiv` says why")
                .into());
        }
    }
    let unchanged = module.clone();
    let remarks = rules.run(&mut module, &mut ())?.remove(0).remarks;
    if let Some(missing) = test
        .remarks
        .iter()
        .find(|wanted| !remarks.iter().any(|remark| remark.message.contains(&wanted.text)))
    {
        let error = Diagnostic::error(format!("the test \"{}\" gets no such remark", test.name))
            .label(source, missing.span.range(), "");
        return Err(remarks
            .iter()
            .fold(error, |error, remark| error.note(format!("it gets: {}", remark.message)))
            .into());
    }
    let after = test.after.as_ref().map(|after| after.span.range());
    let fix = || {
        after
            .clone()
            .map(|after| (after.clone(), fenced(source, &before, after.start, &module.print())))
    };
    let expected = match &after {
        Some(after) => {
            let range = before.start.min(after.start)..after.end;
            let own = with_aliases(source, range.start, after);
            // Only an error needs the text in its place, which takes a copy of the whole file.
            let in_place = || {
                let mut whole = source.text().to_owned();
                whole.replace_range(range.clone(), &own);
                rules.parse(&Source::new(source.name(), whole), range.clone())
            };
            rules
                .parse_text("after", &own)
                .or_else(|_| in_place())
                .map_err(|error| TestFailure { diagnostics: vec![error], fix: fix() })?
        }
        None if test.unchanged => unchanged,
        None => return Ok(()),
    };
    let (expected, actual) = (expected.print_bare(), module.print_bare());
    if expected == actual {
        return Ok(());
    }
    let diff = similar::TextDiff::from_lines(&expected, &actual)
        .unified_diff()
        .header("expected", "actual")
        .to_string();
    let at = after.as_ref().unwrap_or(&before).start;
    let error = Diagnostic::error(format!("the test \"{}\" gives other IR", test.name)).label(
        source,
        at - 2..at,
        "",
    );
    Err(TestFailure { diagnostics: vec![error.note(diff.trim_end())], fix: fix() })
}

/// The name that a line such as `#blocked = ...` defines.
fn alias_of(line: &str) -> Option<&str> {
    line.split_once('=')
        .map(|(name, _)| name.trim())
        .filter(|name| name.starts_with(['#', '!']) && !name.contains(['<', ' ']))
}

/// The text from `start` to the end of `after`, blanked up to `after` but for the aliases that it may use.
fn with_aliases(source: &Source, start: usize, after: &Range<usize>) -> String {
    let text = source.text();
    let own: Vec<&str> = text[after.clone()].lines().filter_map(alias_of).collect();
    let mut shared = String::new();
    for line in text[start..after.start].split_inclusive('\n') {
        match alias_of(line) {
            Some(name) if !own.contains(&name) => shared += line,
            _ => shared.extend(line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' })),
        }
    }
    shared + &text[after.clone()]
}

/// IR as the inside of the fence that opens at `start`, without the aliases that `before` has.
fn fenced(source: &Source, before: &Range<usize>, start: usize, ir: &str) -> String {
    let text = source.text();
    let line = &text[text[..start].rfind('\n').map_or(0, |newline| newline + 1)..start];
    let indent = &line[..line.len() - line.trim_start().len()];
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let inherited: Vec<&str> = text[before.clone()]
        .lines()
        .map(str::trim)
        .filter(|line| before.end < start && alias_of(line).is_some())
        .collect();
    let lines = ir.lines().filter(|line| !line.is_empty() && !inherited.contains(line));
    lines
        .map(|line| format!("{newline}{indent}  {line}"))
        .chain([format!("{newline}{indent}")])
        .collect()
}

fn save(path: &Path, source: &Source, fixes: Vec<(Range<usize>, String)>) -> Result<(), Error> {
    if fixes.is_empty() {
        return Ok(());
    }
    let mut text = source.text().to_owned();
    fixes.into_iter().rev().for_each(|(range, fixed)| text.replace_range(range, &fixed));
    files::update(path, Some(source), |sink| sink.write_all(text.as_bytes()))
}
