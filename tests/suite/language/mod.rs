//! The rule language: what its constructs mean, what it says of mistakes, and its reference.

mod choices;
mod diagnostics;
mod limits;
mod properties;
mod reference;
mod values;

use rewarp_dsl::{Environment, Includes, Program, RuleFile};
use rewarp_ir::{Diagnostic, Module, Source};
use rewarp_rewrite::Settings;

use crate::support::{ROOT, Sandbox, rewarp};

const RULE_FILES: [&str; 4] = ["matching.rw", "rewriting.rw", "passes.rw", "plain.pdll"];

fn read(name: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/tests/language/{name}")).unwrap()
}

struct NoIncludes;

impl Includes for NoIncludes {
    fn find(&self, _: &str, _: &RuleFile) -> Result<RuleFile, String> {
        Err("there are no files".to_owned())
    }

    fn dialects_of(&self, _: &str) -> Option<Vec<String>> {
        None
    }
}

/// The program with its warnings, or the first error.
fn compile(text: &str) -> Result<(Program, Vec<Diagnostic>), Diagnostic> {
    let file = RuleFile {
        source: Source::new("rules.rw", text),
        identity: String::new(),
        built_in: false,
    };
    let environment = Environment {
        builtins: rewarp_rewrite::declarations(),
        registry: rewarp::builtin::registry(),
        includes: &NoIncludes,
        extensions: &[],
        thorough: true,
    };
    let (program, diagnostics) = rewarp_dsl::compile(file, &environment);
    diagnostics
        .iter()
        .find(|found| found.is_error())
        .cloned()
        .map_or(Ok((program, diagnostics)), Err)
}

fn parse(text: &str) -> Result<Module, Diagnostic> {
    let mut module = Module::parse(&Source::new("input.mlir", text), &rewarp::builtin::registry())?;
    module.verify().map(|()| module)
}

fn settings() -> Settings {
    Settings::new(rewarp::targets::layouts())
}

#[test]
fn rule_files_pass_their_tests() {
    for name in RULE_FILES {
        let path = format!("tests/language/rules/{name}");
        assert_eq!(rewarp(&["check", &path], "").exits(0).stderr, "");
        rewarp(&["test", &path], "").exits(0).prints(" tests, 0 failed");
    }
}

#[test]
fn rule_files_mean_the_same_however_they_are_saved() {
    let clean = read("rules/matching.rw");
    let saved = format!(
        "\u{feff}{}",
        clean.trim_end().replace("  ", "\t").replace('\n', "\r\n").replace(" with ", "\u{a0}with ")
    );
    let sandbox = Sandbox::with(&[("règles à moi.rw", &saved)]);
    let tests = format!("{} tests, 0 failed", clean.matches("\nTest ").count());
    sandbox.run(&["test", "règles à moi.rw"]).exits(0).prints(&tests);
}

#[test]
fn includes_are_read_once_and_hidden_by_own_names() {
    let sandbox = Sandbox::with(&[
        (
            "main.rw",
            "#include \"lib/a.rw\"\n#include \"lib/b.rw\"\nlet OWN = 1;\nPattern => replace op<ex.a> with op<ex.b> {n = OWN + theirs()};",
        ),
        ("lib/a.rw", "#include \"b.rw\"\nlet OWN = 20;\nfn theirs() -> Int => OWN + DEEP;"),
        (
            "lib/b.rw",
            "#include \"a.rw\"\nlet DEEP = 300;\nPattern => replace op<ex.b> {n = n: Int} with op<ex.c> {n = n};",
        ),
        ("in.mlir", "\"ex.a\"() : () -> ()"),
    ]);
    assert_eq!(sandbox.run(&["check", "main.rw"]).exits(0).stderr, "");
    sandbox
        .run(&["opt", "in.mlir", "--rules", "main.rw"])
        .exits(0)
        .prints("\"ex.c\"() {n = 321 : i64}");
}

#[test]
fn max_rewrites_counts_across_files() {
    let sandbox = Sandbox::with(&[
        (
            "up.rw",
            "Pattern => replace op<ex.a> {n = n: Int} with op<ex.a> {n = n + 1} where n < 3;",
        ),
        ("on.rw", "Pattern => replace op<ex.a> {n = n: Int} with op<ex.a> {n = n + 10};"),
        ("in.mlir", "\"ex.a\"() {n = 0} : () -> ()"),
    ]);
    for (limit, reached) in
        [("0", "n = 0 "), ("2", "n = 2 "), ("5", "n = 23 "), ("3003", "n = 30003 ")]
    {
        let arguments = ["opt", "in.mlir", "-r", "up.rw", "-r", "on.rw", "--max-rewrites", limit];
        sandbox.run(&arguments).exits(0).prints(reached);
    }
}

#[test]
fn none_is_caught_before_the_run() {
    let warnings = |body: &str| {
        let text = format!("fn f(a: Value) -> Int {{ {body} }}");
        Sandbox::with(&[("a.rw", &text)]).run(&["check", "a.rw"]).exits(0).stderr
    };
    assert!(warnings("return len(a.definer.operands);").contains("this may be `none`"));
    for checked in [
        "return len(a.definer?.operands ?? []);",
        "return len(a.definer!.operands);",
        "return if a is tt.splat then a.definer.src.type.rank else 0;",
        "let op = a.definer; if op == none { return 0; } return len(op.operands);",
    ] {
        assert_eq!(warnings(checked), "", "{checked}");
    }
}
