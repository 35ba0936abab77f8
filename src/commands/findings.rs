//! What `verify`, `fuzz` and `prove` share: their inputs, and how they show and save what they find.

use std::path::{Path, PathBuf};

use rewarp_ir::{Diagnostic, Source};
use rewarp_verify::check::{Case, Finding, RuleId, RuleSet};

use super::files::{self, IR_EXTENSIONS, Input, Protected};
use super::{RuleArgs, counted};
use crate::{Error, Rules};

#[derive(clap::Args)]
#[command(mut_arg("rules", |rules| rules.required(true)))]
pub(super) struct CheckArgs {
    /// MLIR files, or folders of them
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub rules: RuleArgs,
    /// Chooses the programs and their inputs
    #[arg(long, value_name = "S", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    pub seed: u64,
    /// Appends each counterexample as a test to this rule file; a new file includes the rules
    #[arg(long, value_name = "RULES")]
    pub save: Option<PathBuf>,
    /// Accepted as by `opt`; these commands always split their files
    #[arg(long, hide = true)]
    split_input_file: bool,
}

impl CheckArgs {
    /// Loads the rules, and refuses a wrong `--save` before any work is done.
    pub fn load(&self) -> Result<Rules, Error> {
        let rules = self.rules.load()?;
        self.save.iter().try_for_each(|path| check_save(path, &self.files))?;
        Ok(rules)
    }

    /// The modules of the given files.
    pub fn cases(&self, rules: &Rules, set: &RuleSet) -> Result<Vec<Case>, Error> {
        let mut cases = Vec::new();
        for path in files::ir_files(&self.files)? {
            Input::for_each_module(&path, rules, true, |_, module| {
                rules.case(set, module).map(|case| cases.push(case))
            })?;
        }
        Ok(cases)
    }
}

/// Refuses a `--save` that names one of the inputs, or anything but a rule file.
pub(super) fn check_save(path: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    Protected::new(inputs, &[IR_EXTENSIONS]).check("--save", path)?;
    read_saved(path).map(drop)
}

/// The rule file that `--save` appends to, if it exists.
fn read_saved(path: &Path) -> Result<Option<Source>, Error> {
    let Some(source) = path.is_file().then(|| files::read(path)).transpose()? else {
        return Ok(None);
    };
    match rewarp_syntax::parse(0, source.text()).1.first() {
        None => Ok(Some(source)),
        Some(error) => {
            let message =
                format!("`--save` appends to a rule file, and {} is none", path.display());
            Err(Diagnostic::error(message)
                .label(&source, error.span.range(), &error.message)
                .into())
        }
    }
}

pub(super) fn report(
    save: Option<&Path>,
    rules: &Rules,
    set: &RuleSet,
    findings: &[Finding],
) -> Result<(), Error> {
    for finding in findings {
        files::print(&format!(
            "{}{}\n",
            set.headline(finding).render(false),
            set.evidence(finding)
        ))?;
    }
    let Some((path, first)) = save.zip(findings.first()) else { return Ok(()) };
    let original = read_saved(path)?;
    let mut text = match &original {
        Some(source) => source.text().to_owned(),
        None => include(
            rules.stages[first.rules.first().map_or(0, |rule| rule.stage)].program.sources[0]
                .name(),
            path,
        ),
    };
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut tests: Vec<_> =
        findings.iter().map(|finding| set.as_test(finding).replace('\n', newline)).collect();
    // One that only differs in its seed, which comes last, is there already.
    tests
        .retain(|test| test.rsplit_once("seed").is_none_or(|(program, _)| !text.contains(program)));
    for test in &tests {
        text += &format!("{}{newline}{test}", if text.ends_with('\n') { "" } else { newline });
    }
    files::update(path, original.as_ref(), |sink| sink.write_all(text.as_bytes()))?;
    let count = counted(tests.len(), "new test");
    files::print_error(&format!("saved {count} in {}\n", path.display()));
    Ok(())
}

/// The line with which the file at `from` includes the rule file called `name`.
fn include(name: &str, from: &Path) -> String {
    let folder = std::path::absolute(from).ok().and_then(|from| from.parent()?.canonicalize().ok());
    let path = match Path::new(name).canonicalize().ok().zip(folder) {
        Some((file, folder)) => {
            let shared =
                file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
            folder
                .components()
                .skip(shared)
                .map(|_| Path::new(".."))
                .chain(file.iter().skip(shared).map(Path::new))
                .collect()
        }
        None => PathBuf::from(name.strip_prefix("rules/").unwrap_or(name)),
    };
    format!(
        "#include \"{}\"\n",
        path.display().to_string().replace('\\', "\\\\").replace('"', "\\\"")
    )
}

/// A row for each rule: its name, then its text.
pub(super) fn table(set: &RuleSet, header: &str, rows: &[(RuleId, String)]) -> String {
    let rows = rows.iter().map(|(rule, text)| (set.pattern(*rule).name.as_str(), text.as_str()));
    let rows: Vec<_> = [("rule", header)].into_iter().chain(rows).collect();
    let width = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0);
    rows.iter().map(|(name, text)| format!("{name:width$}  {text}\n")).collect()
}
