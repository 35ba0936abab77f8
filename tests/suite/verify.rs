//! `rewarp verify`, `rewarp fuzz` and the library's generator.

use proptest::test_runner::{Config, TestCaseError, TestError, TestRng, TestRunner};
use rewarp::Rules;

use crate::support::{ROOT, Sandbox};

const WRONG: &str = "
Pattern RemainderAsMask => replace op<arith.remsi>(x: Value, op<arith.constant> {value = attr<\"8 : i32\">})
  with op<arith.andi>(x, op<arith.constant> {value = attr<\"7 : i32\">});
";
const RIGHT: &str =
    "Pattern NegateTwice => replace op<arith.negf>(op<arith.negf>(x: Value)) with x;\n";
const KERNEL: &str = "
func.func @kernel(%a: i32, %x: f32) -> (i32, f32) {
  %n = arith.constant 2 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : i32
  %minus = arith.negf %x : f32
  %plus = arith.negf %minus : f32
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %a) -> i32 {
    %square = arith.muli %so_far, %a : i32
    %rest = arith.remsi %square, %c8 : i32
    %next = arith.subi %rest, %so_far : i32
    scf.yield %next : i32
  }
  return %sum, %plus : i32, f32
}";

fn with_rules(rules: &str) -> Sandbox {
    Sandbox::with(&[("rules.rw", rules), ("kernels/kernel.mlir", KERNEL)])
}

/// The lines of the counterexample.
fn program(report: &str) -> Vec<&str> {
    let lines = report.lines().skip_while(|line| *line != "program:").skip(1);
    lines.take_while(|line| line.starts_with(' ')).collect()
}

/// The first parts of the file get their verdicts. .ci/checks/verify.sh has an optimized build, and takes all.
fn verdicts(file: &str, count: usize) {
    let text = std::fs::read_to_string(format!("{ROOT}/tests/verify/{file}")).unwrap();
    for part in text.split("// ----- ").skip(1).take(count) {
        let (title, rules) = part.split_once('\n').unwrap();
        let (status, cases) = if title.starts_with("refuted") { (1, "100") } else { (0, "3") };
        let ran =
            Sandbox::with(&[(file, rules)]).run(&["verify", "--rules", file, "--cases", cases]);
        assert_eq!(ran.status, status, "{title}\n{}{}", ran.stdout, ran.stderr);
    }
}

#[test]
fn rules_on_integers() {
    verdicts("integers.rw", 13);
}

#[test]
fn rules_on_floats() {
    verdicts("floats.rw", 14);
}

#[test]
fn rules_on_loops_and_branches() {
    verdicts("control.rw", 5);
}

#[test]
fn rules_on_kernels() {
    verdicts("kernels.rw", 9);
}

#[test]
fn rules_on_tensors() {
    verdicts("tensors.rw", 5);
}

#[test]
fn rules_on_threads() {
    verdicts("threads.rw", 4);
}

#[test]
fn rules_in_plain_pdll() {
    verdicts("plain.pdll", 5);
}

#[test]
fn the_manual() {
    crate::pages::check("docs/verify.md");
}

#[test]
fn only_the_wrong_rule_is_blamed_and_a_seed_gives_the_same_report() {
    let sandbox = with_rules(&format!("{RIGHT}{WRONG}"));
    let run = || sandbox.run(&["verify", "--rules", "rules.rw", "--cases", "10", "--seed", "7"]);
    let ran = run().exits(1).prints("`RemainderAsMask` changes what a program computes");
    assert_eq!(
        ran.prints("2 rules: 1 passed, 1 refuted, 0 undecided (seed 7)").stdout,
        run().stdout
    );
}

#[test]
fn a_given_program_is_shrunk_to_the_wrong_firing() {
    let sandbox = with_rules(&format!("{RIGHT}{WRONG}"));
    for command in ["verify", "fuzz"] {
        let ran = sandbox
            .run(&[command, "kernels", "--rules", "rules.rw"])
            .exits(1)
            .prints("after `RemainderAsMask`");
        // The function, the constant, the remainder, the return and a brace.
        assert_eq!(program(&ran.stdout).len(), 5, "{}", ran.stdout);
    }
}

#[test]
fn a_rule_that_does_not_fire_on_the_given_programs_is_undecided() {
    let sandbox =
        with_rules(&format!("{RIGHT}Pattern Unused => replace op<arith.ori>(x: Value, x) with x;"));
    sandbox.write("tiny.mlir", "func.func @f(%x: f8E5M2) -> f8E5M2 { %0 = arith.negf %x : f8E5M2 %1 = arith.negf %0 : f8E5M2 return %1 : f8E5M2 }");
    let arguments = ["verify", "tiny.mlir", "--rules", "rules.rw"];
    sandbox.run(&arguments).exits(3).says("`Unused` never fired on these files");
    sandbox.run(&[&arguments[..], &["--rule", "NegateTwice"]].concat()).exits(0);
    sandbox
        .run(&[&arguments[..], &["--rule", "NegateTwise"]].concat())
        .exits(2)
        .says("did you mean `NegateTwice`?");
}

#[test]
fn a_saved_counterexample_fails_until_the_rule_is_mended() {
    for saved in ["rules.rw", "kernels/found.rw"] {
        let sandbox = with_rules(
            &format!("{WRONG}Pass Mask {{ once RemainderAsMask; }}").replace('\n', "\r\n"),
        );
        for count in ["saved 1 new test", "saved 0 new tests"] {
            sandbox
                .run(&["verify", "--rules", "rules.rw", "--save", saved, "--seed", "3"])
                .exits(1)
                .says(count);
        }
        sandbox.run(&["test", saved]).exits(1).says("result 0 differs");
        sandbox.write(
            "rules.rw",
            &sandbox.read("rules.rw").replace("op<arith.remsi>", "op<arith.remui>"),
        );
        sandbox.run(&["test", saved]).exits(0).prints("1 test, 0 failed");
    }
}

#[test]
fn fuzz_names_two_rules_that_only_loop_together() {
    let double = "Pattern Double => replace op<arith.addi>(x: Value, x) with op<arith.subi>(x, op<arith.subi>(op<arith.xori>(x, x), x));\n";
    let undo = "Pattern Undo => replace op<arith.subi>(x: Value, op<arith.subi>(op<arith.xori>(y: Value, y), z: Value)) with op<arith.addi>(x, z);\n";
    for alone in [double, undo] {
        with_rules(alone).run(&["verify", "--rules", "rules.rw", "--cases", "5"]).exits(0);
    }
    let ran = with_rules(&format!("{RIGHT}{double}{undo}")).run(&["fuzz", "--rules", "rules.rw"]);
    ran.exits(1).prints("do not terminate: `Double`, `Undo` undo each other");
}

#[test]
fn fuzz_finds_a_rule_that_relies_on_the_order_and_saves_that_order() {
    let sandbox = with_rules(
        "Pattern Equal => replace op<arith.cmpi>(x: Value<type<\"i32\">>, x) {predicate = \"eq\"} with op<arith.constant> {value = true};
         Pattern Others => replace op<arith.cmpi>(x: Value<type<\"i32\">>, x) {predicate = p: Attr} with op<arith.constant> {value = false}
           where p.int < 3;",
    );
    sandbox.run(&["verify", "--rules", "rules.rw", "--cases", "10"]).exits(0);
    sandbox
        .run(&["fuzz", "--rules", "rules.rw", "--save", "rules.rw"])
        .exits(1)
        .prints("after `Others`")
        .prints("with: shuffle");
    sandbox.run(&["test", "rules.rw"]).exits(1);
}

#[test]
fn a_hint_leads_to_what_the_pattern_does_not_show() {
    let rule = "Option fold: Bool = false;
        Pattern Odd => replace op<arith.negf>(x: Value) with x where fold && product(x.type.shape) == 37 * 37;";
    with_rules(&format!("{rule} Hint Odd {{ sizes 37; ranks 2; set fold = [false, true]; }}"))
        .run(&["verify", "--rules", "rules.rw"])
        .exits(1)
        .prints("tensor<37x37x")
        .prints("with: set fold = true;");
}

#[test]
fn a_branch_that_is_never_taken_is_shown_and_withholds_a_pass() {
    let rules = "Pattern Rare => replace op<arith.negf>(op<arith.negf>(x: Value)) with x
        where x.type.bits <= 64 || len(x.users) == 1000;";
    with_rules(rules)
        .run(&["verify", "--rules", "rules.rw", "--cases", "3"])
        .exits(3)
        .prints("1/2  undecided: a branch was never taken")
        .says("len(x.users) == 1000");
}

#[test]
fn a_rule_that_relies_on_an_unknown_op_is_undecided() {
    let rules = "Op my.neg(src: T) -> (result: T) { types T: f32; traits Pure, Elementwise; }
        Pattern Twice => replace op<my.neg>(op<my.neg>(x: Value)) with x;";
    with_rules(rules)
        .run(&["verify", "--rules", "rules.rw", "--cases", "3"])
        .exits(3)
        .says("depends on what `my.neg` computes");
}

#[test]
fn a_constant_moves_to_where_the_guard_flips() {
    let rules = "Pattern Fits {
          let x = op<arith.remui>(_, modulus: Value<type<\"i32\">>);
          let root = op<arith.cmpi>(x, limit: Value) {predicate = \"ult\"};
          let m: Int = modulus.int;
          let n: Int = limit.int;
          where m > 70 * 71 && m - 1 <= n;
          replace root with op<arith.constant> {value = true};
        }";
    with_rules(rules).run(&["verify", "--rules", "rules.rw", "--cases", "50"]).exits(1);
}

#[test]
fn a_faulty_hint_is_an_error() {
    for (clause, message) in [
        ("size 4;", "a hint has no such clause"),
        ("sizes 0;", "expected a number from 1 to 65536"),
        ("ops arith.nothing;", "expected the name of a declared op"),
        ("types \"tensor<4xf32>\";", "expected an integer or float type"),
        ("set speed = [1];", "there is no option `speed`"),
        ("targets \"cuda:1\";", "unknown target `cuda:1`"),
        ("example [{ func.func @f( }]", "rules.rw:2:"),
    ] {
        with_rules(&format!("{RIGHT}Hint {{ {clause} }}"))
            .run(&["verify", "--rules", "rules.rw"])
            .exits(2)
            .says(message);
    }
}

#[test]
fn the_strategy_shrinks_a_failing_program() {
    let rules = Rules::from_text("rules.rw", &format!("{RIGHT}{WRONG}")).unwrap();
    let config = Config { failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config.clone(), TestRng::deterministic_rng(config.rng_algorithm));
    let keeps_remainders =
        |text: String| match rules.apply("generated", &text)?.text().contains("arith.remsi") {
            false if text.contains("arith.remsi") => {
                Err(TestCaseError::fail("the remainder is gone"))
            }
            _ => Ok(()),
        };
    let Err(TestError::Fail(_, smallest)) =
        runner.run(&rules.programs().unwrap(), keeps_remainders)
    else {
        panic!("it passed")
    };
    assert!(smallest.lines().count() <= 7, "{smallest}");
}

#[test]
fn bytes_drive_the_same_checks() {
    let [wrong, right] = [WRONG, RIGHT].map(|text| Rules::from_text("rules.rw", text).unwrap());
    let inputs = || (0..12u8).map(|byte| [byte, byte / 2, 3, byte]);
    assert!(inputs().any(|bytes| {
        wrong.fuzz_target().unwrap()(&bytes).is_err_and(|error| error.is_fault_of_rules())
    }));
    inputs().for_each(|bytes| right.fuzz_target().unwrap()(&bytes).unwrap());
}
