//! Every command reads dumps, split files and folders.

use rewarp_ir::chunks;

use crate::support::Sandbox;

const KERNEL: &str = include_str!("../../examples/transpose.ttgir");
const ADD: &str =
    "func.func @f(%x: i8) -> i8 {\n  %y = arith.addi %x, %x : i8\n  return %y : i8\n}\n";
const TO_MULTIPLY: &str =
    "Pattern Wrong => replace op<arith.addi>(a: Value, b: Value) with op<arith.muli>(a, b);\n";
const WARNING: &str = "knobs.py:504: UserWarning: it's unset\n  warn_once(\"x)\n";
const LOWERED: &str = "module {\n  my.lowered   %0  // as it was\n}\n\n";

fn header(pass: &str) -> String {
    format!("// -----// IR Dump Before Pass ({pass}) ('builtin.module' operation) //----- //\n")
}

/// With text before, between and after its stages, and a stage that cannot be read.
fn dump(module: &str) -> String {
    let [first, second, third] = ["inline", "cse", "to-llvm"].map(header);
    format!("{WARNING}{first}{module}\n{WARNING}{second}{module}\n{third}{LOWERED}done\n")
}

#[test]
fn headers_name_their_pass_in_every_spelling() {
    for (header, wanted, anchor) in [
        ("IR Dump After CSE (cse) //----- //", "after cse", None),
        ("IR Dump Before A //----- //", "before A", None),
        ("IR Dump After (anonymous namespace)::X (x-y) //----- //", "after x-y", None),
        ("IR Dump Before C (c) ('tt.func' operation: @f) //----- //", "before c", Some("tt.func")),
        (
            "IR Dump Before P: to-gpu{target=cuda:90 a=(b)} ('builtin.module' operation) //----- //",
            "before to-gpu",
            Some("builtin.module"),
        ),
        ("SoftwarePipeliner internal IR Dump After: LowerLoops", "after LowerLoops", None),
    ] {
        let text = format!("// -----// {header}\r\nmodule {{}}\n");
        let pass = chunks(&text, false)[0].pass.expect(header);
        assert_eq!((pass.to_string().as_str(), pass.anchor), (wanted, anchor));
        assert_eq!((pass.is_internal, pass.failed), (header.contains("internal"), false));
    }
    assert!(
        chunks("// -----// IR Dump After X Failed (x) //----- //", false)[0].pass.unwrap().failed
    );
}

#[test]
fn opt_rewrites_a_dump_and_copies_what_it_cannot_read() {
    let sandbox = Sandbox::with(&[("k.dump", &dump(ADD)), ("r.rw", TO_MULTIPLY)]);
    sandbox
        .run(&["opt", "k.dump", "-r", "r.rw", "-o", "out.dump"])
        .exits(0)
        .says("copied 3 of the 5 parts of k.dump")
        .says("`my.lowered` is not declared");
    let wanted = dump(&ADD.replace("addi", "muli"));
    let lines =
        |text: &str| Vec::from_iter(text.lines().filter(|line| !line.is_empty()).map(String::from));
    assert_eq!(lines(&sandbox.read("out.dump")), lines(&wanted));
    assert_eq!(sandbox.run(&["opt", "out.dump"]).exits(0).stdout, sandbox.read("out.dump"));
}

#[test]
fn a_dump_with_nothing_readable_is_an_error() {
    let sandbox = Sandbox::with(&[("k.dump", &(header("cse") + LOWERED))]);
    for command in
        [&["opt"][..], &["cost"], &["equiv", "k.dump"], &["explain", "-r", "triton/fold"]]
    {
        sandbox.run(&[command, &["k.dump"]].concat()).exits(2).says("k.dump:3:");
    }
}

#[test]
fn the_result_that_follows_a_dump_is_a_module_of_its_own() {
    let module = "#m = affine_map<(d0) -> (d0)>\nmodule attributes {a.m = #m} {\n} loc(#l)\n#l = loc(unknown)\n";
    let sandbox = Sandbox::with(&[("k.dump", &format!("{}{module}\n\n{module}", header("cse")))]);
    let ran = sandbox.run(&["opt", "k.dump"]).exits(0);
    assert_eq!((ran.stdout.matches("module attr").count(), ran.stderr.as_str()), (2, ""));
}

#[test]
fn cost_prices_each_stage_that_has_layouts() {
    let early = header("to-gpu") + ADD + "\n";
    let sandbox = Sandbox::with(&[("k.dump", &(early + &dump(KERNEL))), ("k.ttgir", KERNEL)]);
    let json = |file| -> serde_json::Value {
        serde_json::from_str(&sandbox.run(&["cost", file, "--json"]).exits(0).stdout).unwrap()
    };
    let (stages, alone) = (json("k.dump")["kernels"].take(), json("k.ttgir")["kernels"][0].take());
    assert_eq!(stages.as_array().unwrap().len(), 2);
    assert_eq!(
        (&stages[1]["ns"], &stages[1]["part"]["pass"]),
        (&alone["ns"], &"before cse".into())
    );
    sandbox.run(&["cost", "k.dump"]).exits(0).prints("k.dump:9 (before inline)").says("skipped 3");
}

#[test]
fn explain_equiv_and_verify_take_each_part() {
    let split = format!("// RUN: true\n// -----\n{ADD}// -----\n{ADD}");
    for (text, flags, second) in
        [(dump(ADD), &[][..], "a:11 (before cse)"), (split, &["--split-input-file"], "a:7")]
    {
        let at = text.rfind("addi").unwrap();
        let changed = format!("{}muli{}", &text[..at], &text[at + 4..]);
        let sandbox =
            Sandbox::with(&[("a", &text), ("b", &changed), ("r.rw", TO_MULTIPLY), ("one", ADD)]);
        let run = |command: &[&str]| sandbox.run(&[command, flags].concat());

        let all = run(&["explain", "a", "-r", "r.rw"]).exits(0).prints(&format!("== {second}\n"));
        assert_eq!(all.stdout.matches("Step 1: Wrong").count(), 2);
        let line = text[..at].lines().count().to_string();
        let focused = run(&["explain", "a", "-r", "r.rw", "--at", &line]).exits(0).prints(second);
        assert_eq!(focused.stdout.matches("Step 1: Wrong").count(), 1);
        run(&["explain", "a", "-r", "r.rw", "--html", "a.html"]).exits(0).says("shows one module");

        run(&["equiv", "a", "a"]).exits(0).prints(&format!("{second}: same"));
        run(&["equiv", "a", "b"]).exits(1).prints(": same").prints(&format!("{second}: different"));
        run(&["equiv", "a", "one"]).exits(2).says("one has 1 module, and a has more");
        run(&["verify", "a", "-r", "r.rw"]).exits(1).prints("refuted");
    }
}

#[test]
fn a_folder_keeps_its_structure_and_its_hidden_files_are_skipped() {
    let sandbox = Sandbox::with(&[
        (".cache/A/k.ttgir", ADD),
        (".cache/B/k.ttgir", ADD),
        (".cache/B/k.ptx", "not IR"),
        (".cache/B/._k.ttgir", "\0\u{5}"),
        (".cache/.git/k.mlir", "nor this"),
        ("rules/r.rw", TO_MULTIPLY),
        ("rules/.#r.rw", "a lock"),
    ]);
    sandbox.run(&["opt", ".cache", "-r", "rules/r.rw", "--out-dir", "out"]).exits(0);
    assert!(
        ["A", "B"].iter().all(|key| sandbox.read(&format!("out/{key}/k.ttgir")).contains("muli"))
    );
    sandbox.run(&["equiv", ".cache", "out"]).exits(1).prints("B/k.ttgir: different");
    sandbox.run(&["explain", ".cache", "-r", "rules/r.rw"]).exits(0).prints("== .cache/B/k.ttgir");
    for command in [&["check"][..], &["test"], &["fmt", "--check"]] {
        sandbox.run(&[command, &["rules"]].concat()).exits(0);
    }
    for _ in 0..2 {
        sandbox.run(&["opt", ".cache", "--out-dir", ".cache/out"]).exits(0);
    }
    assert!(
        sandbox.path(".cache/out/A/k.ttgir").exists() && !sandbox.path(".cache/out/out").exists()
    );
}

#[test]
fn bytecode_is_named() {
    let sandbox = Sandbox::with(&[]);
    std::fs::write(sandbox.path("k.mlirbc"), b"ML\xefR\x0dMLIR22\0").unwrap();
    sandbox.run(&["opt", "k.mlirbc"]).exits(2).says("MLIR bytecode");
}
