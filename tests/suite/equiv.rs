//! The verdicts of `equiv` on the programs in tests/equiv.
//!
//! A line `// VERDICT, WORDS: OLD => NEW && OLD => NEW` compares a program with an edited copy. The report must
//! start with the verdict and hold the words.

use rewarp_ir::{Module, Source};
use rewarp_verify::equiv::{Effort, Options, compare};

fn report(before: &str, after: &str) -> String {
    let [before, after] = [before, after].map(|text| {
        let module = Module::parse(&Source::new("case.mlir", text), &rewarp::builtin::registry());
        module
            .and_then(|mut module| module.verify().map(|()| module))
            .unwrap_or_else(|e| panic!("{e}"))
    });
    let options = Options::default().effort(Effort::Quick);
    compare(&before, &after, rewarp::targets::layouts(), &options).to_string()
}

fn check(file: &str) {
    let mut failures = Vec::new();
    for case in file.split("// -----\n") {
        let is_claim = |line: &&str| line.starts_with("// ") && line.contains(" => ");
        let (claims, program): (Vec<_>, Vec<_>) = case.lines().partition(is_claim);
        let program = program.join("\n");
        assert!(!claims.is_empty(), "nothing is claimed of\n{program}");
        for claim in claims {
            let (expected, edits) = claim["// ".len()..].split_once(": ").unwrap();
            let (verdict, words) = expected.split_once(", ").unwrap_or((expected, ""));
            let edited = edits.split(" && ").fold(program.clone(), |text, edit| {
                let (old, new) = edit.split_once(" => ").unwrap();
                assert!(text.contains(old), "{claim}: there is no `{old}`");
                text.replacen(old, new, 1)
            });
            let report = report(&program, &edited);
            if !report.starts_with(verdict) || !report.contains(words) {
                failures.push(format!("{claim}\n{report}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn integers() {
    check(include_str!("../equiv/integers.mlir"));
}

#[test]
fn floats() {
    check(include_str!("../equiv/floats.mlir"));
}

#[test]
fn tensors() {
    check(include_str!("../equiv/tensors.mlir"));
}

#[test]
fn kernels() {
    check(include_str!("../equiv/kernels.mlir"));
}
