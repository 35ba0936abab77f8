//! `rewarp prove`.

use std::path::PathBuf;
use std::time::Duration;

use indicatif::ProgressBar;
use rayon::prelude::*;
use rewarp_ir::{Diagnostic, Type};
use rewarp_prove::{Options, Proof, Solvers, Verdict};

use super::{Outcome, RuleArgs, counted, files, findings, verify};
use crate::Error;
use crate::library::error::Status;

/// Proves rules on numbers right for all inputs and constants, with an SMT solver
#[derive(clap::Args)]
#[command(mut_arg("rules", |rules| rules.required(true)))]
pub(super) struct Args {
    #[command(flatten)]
    rules: RuleArgs,
    /// Proves only this rule; may be repeated
    #[arg(long, value_name = "NAME")]
    rule: Vec<String>,
    /// The element types to prove at [default: i1,i8,i16,i32,i64,index,f16,bf16,f32,f64, and those that a rule names]
    #[arg(long, value_name = "TYPE,...", value_delimiter = ',', value_parser = element_type)]
    types: Option<Vec<Type>>,
    #[command(flatten)]
    solver: SolverArgs,
    /// Appends each counterexample as a test to this rule file; a new file includes the rules
    #[arg(long, value_name = "RULES")]
    save: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct SolverArgs {
    /// The most time for the proof of one rule or function
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    timeout: u64,
}

impl SolverArgs {
    pub fn options(&self) -> Result<Options, Error> {
        let solvers = Solvers::find().ok_or_else(|| {
            Diagnostic::error("a proof needs an SMT solver, and neither `z3` nor `bitwuzla` is on the PATH")
                .note("install z3 with your distribution's package manager, or with `pip install z3-solver`")
        })?;
        Ok(Options { solvers, timeout: Duration::from_secs(self.timeout), types: None })
    }
}

fn element_type(name: &str) -> Result<Type, &'static str> {
    rewarp_prove::element_type(name)
        .ok_or("expected i1 to i128, index, or a float type with infinities of up to 64 bits")
}

pub(super) fn run(args: &Args) -> Outcome {
    let rules = args.rules.load()?;
    args.save.iter().try_for_each(|path| findings::check_save(path, &[]))?;
    let set = rules.rule_set()?;
    let chosen = verify::chosen(&set, &args.rule)?;
    let options = Options { types: args.types.clone(), ..args.solver.options()? };
    let progress = ProgressBar::new(chosen.len() as u64);
    let prove = |&rule| {
        let proof = rewarp_prove::prove_rule(&set, rule, &options);
        progress.inc(1);
        proof
    };
    let proofs: Vec<Proof> = chosen.par_iter().with_max_len(1).map(prove).collect();
    progress.finish_and_clear();

    let (mut rows, mut found, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
    for (&rule, Proof { verdict, proved_at }) in chosen.iter().zip(proofs) {
        let word = match verdict {
            Verdict::Proved => "proved",
            Verdict::Refuted(finding) => {
                found.push(*finding);
                "refuted"
            }
            Verdict::Undecided(doubt) => {
                doubts.push(doubt);
                "undecided"
            }
        };
        let types: Vec<_> = proved_at.iter().map(Type::to_string).collect();
        rows.push((rule, format!("{word:9}  {}", types.join(" ")).trim_end().to_owned()));
    }
    findings::report(args.save.as_deref(), &rules, &set, &found)?;
    doubts.iter().for_each(super::show);
    let (refuted, undecided) = (found.len(), doubts.len());
    files::print(&format!(
        "{}{}: {} proved, {refuted} refuted, {undecided} undecided\n",
        findings::table(&set, "verdict    proved at", &rows),
        counted(chosen.len(), "rule"),
        chosen.len() - refuted - undecided,
    ))?;
    Ok(match (refuted, undecided) {
        (0, 0) if !chosen.is_empty() => Status::Success,
        (0, _) => Status::Undecided,
        _ => Status::Finding,
    })
}
