//! Snapshots of what the commands say about the cases in tests/language/diagnostics.
//! A line `// ----- TITLE --FLAGS` starts a case.

use super::{compile, read};
use crate::support::Sandbox;

const INPUT: &str = "\
func.func @f(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %sum = arith.addi %x, %two : i32
  return %sum : i32
}
";

/// `status` is that of every case, if they share one.
fn transcript(file: &str, command: &[&str], status: Option<i32>) -> String {
    let mut transcript = String::new();
    for case in read(&format!("diagnostics/{file}.rw")).split("// ----- ").skip(1) {
        let (title, rules) = case.split_once('\n').unwrap();
        let flags = title.split_whitespace().skip_while(|word| !word.starts_with("--"));
        let arguments: Vec<&str> =
            command.iter().copied().chain(["rules.rw"]).chain(flags).collect();
        let ran = Sandbox::with(&[("rules.rw", rules), ("input.mlir", INPUT)]).run(&arguments);
        assert!(status.is_none_or(|status| status == ran.status), "{title}: {ran:?}");
        transcript +=
            &format!("===== {title}: exit {}\n{}{}\n", ran.status, ran.stdout, ran.stderr);
    }
    transcript
}

#[test]
fn errors() {
    for file in ["syntax", "names", "types", "patterns", "choices"] {
        insta::assert_snapshot!(file, transcript(file, &["check"], Some(1)));
    }
}

#[test]
fn warnings() {
    insta::assert_snapshot!(transcript("warnings", &["check"], Some(0)));
}

#[test]
fn running() {
    insta::assert_snapshot!(transcript("running", &["opt", "input.mlir", "--rules"], Some(1)));
}

#[test]
fn explain() {
    insta::assert_snapshot!(transcript("explain", &["explain", "input.mlir", "--rules"], None));
}

#[test]
fn the_arms_of_an_if_do_not_nest() {
    let arms = " else if n == 1 { return 1; }".repeat(2000);
    compile(&format!("fn f(n: Int) -> Int {{ if n == 0 {{ return 0; }}{arms} return 2; }}"))
        .unwrap();
}

#[test]
fn limits() {
    let chain = |count: usize, link: fn(usize) -> String| (1..=count).map(link).collect::<String>();
    let files = [
        format!("let A = {}1{};", "(".repeat(100_000), ")".repeat(100_000)),
        format!("let A = 1{};", " + 1".repeat(100_000)),
        format!("fn f(x: Op) -> Bool => true{};", " && x is ex.a | ex.b".repeat(10_000)),
        format!("fn f(x: Op) -> Int => match x {{ {} _ => 0 }};", "ex.a => 1, ".repeat(700)),
        " ".repeat(rewarp_syntax::MAX_FILE_BYTES + 1),
        format!("Pattern => erase op<ex.a>({});", "_, ".repeat(3000)),
        "Constraint C0() {}".to_owned()
            + &chain(40, |n| format!("Constraint C{n}() {{ C{0}(); C{0}(); }}", n - 1)),
        "Pass P0 { cse; }".to_owned()
            + &chain(40, |n| format!("Pass P{n} {{ run P{0}, P{0}; }}", n - 1)),
    ];
    let messages = files.map(|text| compile(&text).err().expect("it is refused").message);
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn files_that_cannot_be_loaded() {
    let sandbox = Sandbox::with(&[]);
    (0..=101)
        .for_each(|n| sandbox.write(&format!("{n}.rw"), &format!("#include \"{}.rw\"", n + 1)));
    let [deep, lost] = [("0.rw", 1), ("arith/simplfy", 2)]
        .map(|(name, status)| sandbox.run(&["check", name]).exits(status).stderr);
    insta::assert_snapshot!(deep + &lost);
}
