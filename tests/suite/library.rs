//! The Rust API gives what the commands do.

use rewarp::{EquivOptions, Equivalence, Rules, Severity, Verdict};

use crate::support::rewarp;

const KERNEL: &str = include_str!("../../examples/transpose.ttgir");
const ADD: &str = "func.func @f(%x: i8) -> i8 {
  %y = arith.addi %x, %x : i8
  %z = arith.addi %y, %x : i8
  return %z : i8
}";

fn replacing_additions(with: &str) -> Rules {
    let text = format!("Pattern P => replace op<arith.addi>(a: Value, b: Value) with {with};");
    Rules::from_text("p.rw", &text).unwrap()
}

#[test]
fn costs_are_those_of_the_command() {
    let printed = rewarp(&["cost", "--json", "-r", "triton/layouts"], KERNEL).exits(0).stdout;
    let printed: serde_json::Value = serde_json::from_str(&printed).unwrap();
    let rules = Rules::load(["triton/layouts"]).unwrap();
    let rewritten = rules.apply("k", KERNEL).unwrap();
    let kernel = &printed["kernels"][0];
    for (text, wanted) in [(KERNEL, kernel), (rewritten.text(), &kernel["after"])] {
        let cost = rules.cost("k", text).unwrap();
        assert!((cost.total().ns - wanted["ns"].as_f64().unwrap()).abs() < 0.01);
        assert_eq!(cost.total().barriers, wanted["barriers"]);
        assert_eq!(cost.lines().map(|line| line.2.conversions).sum::<u64>(), wanted["conversions"]);
        assert_eq!(cost.target(), kernel["target"]);
    }
    assert!(!rules.cost("k", ADD).unwrap_err().is_fault_of_rules());
}

#[test]
fn equiv_has_three_answers() {
    let against = |after: &str| {
        Rules::default().equiv(("a", ADD), ("b", after), EquivOptions::default().seed(1))
    };
    assert!(against(&ADD.replace("%y, %x", "%x, %y")).unwrap().is_same());
    assert!(matches!(against(&ADD.replace("addi", "muli")), Ok(Equivalence::Different(_))));
    let opaque = ADD.replace("arith.addi %x, %x : i8", "\"my.op\"(%x) : (i8) -> i8");
    assert!(matches!(against(&opaque), Ok(Equivalence::Undecided(_))));
    assert!(against("nonsense").is_err());
}

#[test]
fn a_verdict_tells_undecided_from_passed() {
    let verdict = |with: &str| replacing_additions(with).verdict("k", ADD).unwrap();
    assert!(verdict("op<arith.subi>(a, op<arith.subi>(op<arith.subi>(b, b), b))").is_passed());
    assert!(matches!(verdict("a"), Verdict::Refuted(error) if error.to_string().contains("`P`")));
    let opaque = "op<my.add>(a, b) -> (a.type)";
    assert!(matches!(verdict(opaque), Verdict::Undecided(why) if why.contains("my.add")));
    assert!(!replacing_additions(opaque).verify("k", ADD).unwrap());
}

#[test]
fn firings_can_be_limited() {
    let mut rules = replacing_additions("op<arith.addi>(b, a)");
    assert!(rules.apply("k", ADD).unwrap_err().is_fault_of_rules());
    rules.set_max_rewrites(Some(3));
    assert_eq!(rules.apply("k", ADD).unwrap().firings(), 3);
}

#[test]
fn diagnostics_have_a_severity_and_a_place() {
    let error = Rules::default().apply("k.mlir", &ADD.replace("addi %y", "adi %y")).unwrap_err();
    let [diagnostic] = &error.diagnostics()[..] else { panic!("{error}") };
    let label = &diagnostic.labels()[0];
    assert_eq!((label.file.as_str(), label.line, label.column), ("k.mlir", 3, 8));
    assert_eq!(diagnostic.severity(), Severity::Error);
    assert!(diagnostic.notes()[0].contains("arith.addi"));

    let text = "Pattern { let r = op<arith.addi>(a: Value, b: Value); where a == b else \"kept\"; replace r with a; }";
    let rules = Rules::from_text("r.rw", text).unwrap();
    let rewritten = rules.apply("k.mlir", &ADD.replace("addi %x, %x", "muli %x, %x")).unwrap();
    let remark = &rewritten.diagnostics()[0];
    assert_eq!(
        (remark.severity(), remark.message(), remark.labels()[0].line),
        (Severity::Remark, "kept", 3)
    );

    let warned = "Pattern => erase op<a.b>(unused: Value);";
    assert_eq!(
        Rules::from_text("r.rw", warned).unwrap().warnings()[0].severity(),
        Severity::Warning
    );
}
