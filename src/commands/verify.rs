//! `rewarp verify`.

use std::path::PathBuf;

use indicatif::ProgressBar;
use rayon::prelude::*;
use rewarp_ir::Diagnostic;
use rewarp_verify::Generator;
use rewarp_verify::check::{self, Case, Finding, RuleId, RuleSet, Tally};
use rewarp_verify::equiv::Effort;

use super::files;
use super::findings::{self, CheckArgs};
use super::verdicts::{HEADER, RuleVerdict};
use super::{Outcome, counted};
use crate::Error;
use crate::library::error::Status;

/// Property-tests rules, on generated programs or the given ones
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    check: CheckArgs,
    /// How many programs each rule has to fire on [default: 300 to 4,800, by their cost]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    cases: Option<u32>,
    /// Tests only this rule; may be repeated
    #[arg(long, value_name = "NAME")]
    rule: Vec<String>,
    /// Shows every branch that no program took, also those of built-in files
    #[arg(long)]
    coverage: bool,
    /// Writes the generated programs on which a rule fired into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "files")]
    out_dir: Option<PathBuf>,
}

pub(super) fn run(args: &Args) -> Outcome {
    let rules = args.check.load()?;
    let generator = rules.generator()?;
    let (set, chosen) = (generator.rules(), chosen(generator.rules(), &args.rule)?);
    let (tallies, mut found, doubts) = match args.check.files.is_empty() {
        true => (generated(args, &generator, &chosen)?, Vec::new(), Vec::new()),
        false => given(args, set, args.check.cases(&rules, set)?, &chosen),
    };
    found.extend(tallies.iter().flat_map(|tally| &tally.findings).cloned());
    // The smallest for each rule.
    found.sort_by_key(|finding| (finding.rules.clone(), finding.ops()));
    found.dedup_by_key(|finding| finding.rules.clone());
    findings::report(args.check.save.as_deref(), &rules, set, &found)?;

    let outcomes = tallies.iter().flat_map(|tally| &tally.outcomes).copied().collect();
    let was_generated = args.check.files.is_empty();
    let verdict = |rule| RuleVerdict::new(set, rule, &outcomes, &found, was_generated);
    let verdicts: Vec<_> = chosen.iter().copied().zip(&tallies).map(verdict).collect();
    let rows: Vec<_> = verdicts.iter().map(|verdict| (verdict.rule, verdict.row())).collect();
    let refuted = verdicts.iter().filter(|verdict| verdict.is_refuted).count();
    let undecided = verdicts.iter().filter(|verdict| verdict.gap.is_some()).count();
    let warnings = verdicts.iter().filter_map(|verdict| verdict.warning(args.coverage));
    warnings.for_each(|warning| super::show(&warning));
    doubts.iter().for_each(super::show);
    let (passed, seed) = (chosen.len() - refuted - undecided, args.check.seed);
    let table = findings::table(set, HEADER, &rows);
    files::print(&format!(
        "{table}{}: {passed} passed, {refuted} refuted, {undecided} undecided (seed {seed})\n",
        counted(chosen.len(), "rule")
    ))?;
    Ok(match (found.is_empty(), doubts.is_empty() && undecided == 0 && !chosen.is_empty()) {
        (false, _) => Status::Finding,
        (true, false) => Status::Undecided,
        (true, true) => Status::Success,
    })
}

pub(super) fn chosen(set: &RuleSet, names: &[String]) -> Result<Vec<RuleId>, Error> {
    let mut rules = set.running();
    let known: Vec<_> = rules.iter().map(|&rule| &set.pattern(rule).name).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(name)) {
        return Err(Diagnostic::error(format!("the rules run no pattern `{name}`"))
            .suggest(name, known)
            .into());
    }
    rules.retain(|&rule| names.is_empty() || names.contains(&set.pattern(rule).name));
    Ok(rules)
}

fn generated(args: &Args, generator: &Generator, chosen: &[RuleId]) -> Result<Vec<Tally>, Error> {
    args.out_dir.as_deref().map(files::create_folder).transpose()?;
    let progress = ProgressBar::new(chosen.len() as u64);
    let test = |(position, &rule): (usize, &RuleId)| {
        let mut texts = Vec::new();
        let mut keep = |case: &Case| {
            texts.extend(args.out_dir.as_ref().map(|folder| (folder, case.module.print())))
        };
        let tally = check::verify(
            generator,
            rule,
            args.cases.map(|cases| cases as usize),
            args.check.seed,
            &mut keep,
        );
        let name = generator
            .rules()
            .pattern(rule)
            .name
            .replace(|letter: char| !letter.is_alphanumeric(), "_");
        for (count, (folder, text)) in texts.into_iter().enumerate() {
            files::write(&folder.join(format!("{position}-{name}-{count}.mlir")), |sink| {
                sink.write_all(text.as_bytes())
            })?;
        }
        progress.inc(1);
        Ok(tally)
    };
    let tallies = chosen.par_iter().enumerate().with_max_len(1).map(test).collect();
    progress.finish_and_clear();
    tallies
}

/// A tally for each rule, what was found, and a warning for each program that could not be judged.
fn given(
    args: &Args,
    set: &RuleSet,
    cases: Vec<Case>,
    chosen: &[RuleId],
) -> (Vec<Tally>, Vec<Finding>, Vec<Diagnostic>) {
    let progress = ProgressBar::new(cases.len() as u64);
    let test = |case: Case| {
        let case = Case { seed: args.check.seed, effort: Effort::Thorough, ..case };
        let run = set.run_with_coverage(&case);
        let name = case.module.source().map(|source| source.name().to_owned()).unwrap_or_default();
        let judged = set.examine(&case, &run);
        progress.inc(1);
        (name, run, judged)
    };
    let (mut tallies, mut found, mut doubts) =
        (vec![Tally::default(); chosen.len()], Vec::new(), Vec::new());
    for (name, run, judged) in cases.into_par_iter().with_max_len(1).map(test).collect::<Vec<_>>() {
        for (&rule, tally) in chosen.iter().zip(&mut tallies) {
            if run.fired.contains(&rule) {
                tally.count(rule, &run, judged.as_ref().ok());
            }
        }
        match judged {
            Ok(judgement) => doubts.extend(
                judgement
                    .doubt
                    .map(|reason| Diagnostic::warning(format!("{name} is undecided: {reason}"))),
            ),
            Err(finding) => found.push(*finding),
        }
    }
    progress.finish_and_clear();
    (tallies, found, doubts)
}
