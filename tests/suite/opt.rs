//! `opt` and `test`: files, options and exit statuses.

use crate::support::{Sandbox, rewarp};

const IR: &str = "func.func @f(%x: i32) -> i32 {
  %c = arith.constant 2 : i32
  %y = arith.muli %x, %c : i32
  return %y : i32
}
";
const DOUBLE: &str = "Option factor: Int = 2;
Pattern Double => replace op<arith.muli>(x: Value, c: Value) with op<arith.addi>(x, x)
  where c.int == factor;
";

fn sandbox() -> Sandbox {
    Sandbox::with(&[("in.mlir", IR), ("double.rw", DOUBLE), ("out.mlir", "precious")])
}

#[test]
fn reads_standard_input_and_without_rules_changes_nothing() {
    assert_eq!(rewarp(&["opt"], IR).exits(0).stdout.trim(), IR.trim());
}

#[test]
fn a_rule_fires_and_what_it_leaves_dead_goes() {
    let sandbox = sandbox();
    sandbox.run(&["opt", "in.mlir", "--rules", "double.rw", "-o", "out.mlir"]).exits(0);
    let output = sandbox.read("out.mlir");
    assert!(output.contains("%y = arith.addi %x, %x") && !output.contains("constant"), "{output}");
}

#[test]
fn options_are_set_and_checked() {
    let run =
        |setting| sandbox().run(&["opt", "in.mlir", "--rules", "double.rw", "--set", setting]);
    run("factor=3").exits(0).prints("arith.muli");
    run("factor=two").exits(2).says("takes an integer");
    run("factr=3").exits(2).says("did you mean `factor`");
}

#[test]
fn faults_are_located_and_leave_the_output_file_alone() {
    let sandbox = sandbox();
    sandbox.write("typo.rw", &DOUBLE.replace("arith.addi", "arith.adi"));
    sandbox.write("typo.mlir", &IR.replace("%x, %c", "%x, %d"));
    sandbox.write("invalid.rw", &DOUBLE.replace("addi>(x, x)", "addf>(x, x)"));
    sandbox.write(
        "endless.rw",
        "Pattern Swap => replace op<arith.muli>(a: Value, b: Value) with op<arith.muli>(b, a);",
    );
    for (input, rules, status, message) in [
        ("in.mlir", "typo.rw", 2, "typo.rw:2:"),
        ("typo.mlir", "double.rw", 2, "typo.mlir:3:"),
        ("absent.mlir", "double.rw", 2, "cannot read absent.mlir"),
        ("in.mlir", "triton/flod", 2, "did you mean `triton/fold`"),
        ("in.mlir", "invalid.rw", 1, "`Double` builds invalid IR"),
        ("in.mlir", "endless.rw", 1, "`Swap`"),
    ] {
        sandbox
            .run(&["opt", input, "--rules", rules, "-o", "out.mlir"])
            .exits(status)
            .says(message);
        assert_eq!(sandbox.read("out.mlir"), "precious");
    }
    sandbox.run(&["check", "typo.rw"]).exits(1).says("did you mean `arith.addi`");
}

#[test]
fn an_attribute_that_grows_without_end_is_an_error() {
    let sandbox = sandbox();
    for (grown, message) in
        [("[old]", "may nest 200 deep"), ("[old, old]", "may have 100000 parts")]
    {
        let rule = format!(
            r#"Pattern => rewrite r: Op<arith.muli> with {{
                 let old = attribute(r, "tag") ?? to_attr(0);
                 set_attribute(r, "tag", {grown});
               }};"#
        );
        sandbox.write("grow.rw", &rule);
        sandbox
            .run(&["opt", "in.mlir", "--rules", "grow.rw"])
            .exits(1)
            .says(message)
            .says("grow.rw:3:");
    }
}

#[test]
fn one_bad_file_does_not_stop_the_others() {
    let sandbox = sandbox();
    sandbox.write("bad.mlir", "nonsense");
    sandbox
        .run(&["opt", "bad.mlir", "in.mlir", "--rules", "double.rw", "--out-dir", "done"])
        .exits(2)
        .says("bad.mlir:1:");
    assert!(sandbox.read("done/in.mlir").contains("arith.addi"));
    assert!(!sandbox.path("done/bad.mlir").exists());
}

#[test]
fn two_inputs_never_share_an_output() {
    let sandbox = sandbox();
    sandbox.write("other/in.mlir", IR);
    sandbox
        .run(&["opt", "in.mlir", "other/in.mlir", "--out-dir", "done"])
        .exits(2)
        .says("would both be written");
    sandbox.run(&["opt", "in.mlir", "other/in.mlir", "-o", "out.mlir"]).exits(2).says("--out-dir");
}

#[test]
fn a_failing_test_shows_a_diff_and_can_be_blessed() {
    let sandbox = sandbox();
    sandbox.write(
        "tested.rw",
        &format!("{DOUBLE}Test \"two\" {{\n  before [{{{IR}}}]\n  after [{{{IR}}}]\n}}\n"),
    );
    sandbox.run(&["test", "tested.rw"]).exits(1).prints("FAILED tested.rw: two").says("arith.addi");
    sandbox.run(&["test", "tested.rw", "--bless"]).exits(0).prints("1 blessed");
    assert!(sandbox.read("tested.rw").contains("      %y = arith.addi %x, %x : i32\n"));
    sandbox.run(&["test", "tested.rw"]).exits(0).prints("1 test, 0 failed");
}
