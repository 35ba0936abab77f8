//! `fire` blocks as firings, and overruling a `minimize`.

use crate::support::Sandbox;

const INPUT: &str = r#"func.func @f() {
  "ex.a"() {size = 1} : () -> () loc("k.py":7:3)
  "ex.a"() {size = 9} : () -> () loc("k.py":8:3)
  "ex.a"() {size = 2} : () -> () loc("k.py":9:3)
  return
}"#;

fn rules(body: &str) -> String {
    format!(
        "Pattern Each {{
          let f = op<func.func>;
          rewrite f with {{ let ops = [op for op in walk(f) if op is ex.a]; {body} }};
        }}
        Pass P {{ once Each; }}"
    )
}

/// The output and the diagnostics of `opt`.
fn opt(body: &str, flags: &[&str], status: i32) -> (String, String) {
    let sandbox = Sandbox::with(&[("rules.rw", &rules(body)), ("input.mlir", INPUT)]);
    let ran =
        sandbox.run(&[&["opt", "input.mlir", "-r", "rules.rw"], flags].concat()).exits(status);
    (ran.stdout, ran.stderr)
}

/// For each `ex.a`, whether it has been marked.
fn marks(output: &str) -> Vec<bool> {
    output.lines().filter(|line| line.contains("ex.a")).map(|line| line.contains("mark")).collect()
}

const MARK_SMALL: &str = r#"var count = 0;
    for op in ops {
      fire op {
        count += 1;
        set_attribute(op, "mark", count);
        where attribute(op, "size").int < 5 else "too large";
      }
    }"#;

#[test]
fn a_declined_block_is_undone_alone_with_its_assignments() {
    let (output, remarks) = opt(MARK_SMALL, &[], 0);
    assert_eq!(marks(&output), [true, false, true]);
    assert!(output.contains("mark = 2") && remarks.contains("too large"), "{output}{remarks}");
}

#[test]
fn each_block_counts_as_a_firing() {
    assert_eq!(marks(&opt(MARK_SMALL, &["--max-rewrites", "1"], 0).0), [true, false, false]);
}

#[test]
fn a_later_decline_keeps_the_blocks_and_undoes_the_rest() {
    let body = format!(r#"{MARK_SMALL} set_attribute(ops[1], "mark", 0); where false;"#);
    assert_eq!(marks(&opt(&body, &[], 0).0), [true, false, true]);
}

#[test]
fn blocks_after_another_change_are_part_of_its_firing() {
    let body = format!(r#"set_attribute(ops[1], "mark", 0); {MARK_SMALL} where false;"#);
    assert_eq!(marks(&opt(&body, &[], 0).0), [false; 3]);
}

#[test]
fn a_block_that_builds_invalid_ir_is_blamed_at_its_op() {
    let body = r#"fire ops[1] { op<arith.addi>() -> (); op<func.return>; }"#;
    let (_, error) = opt(body, &[], 1);
    assert!(error.contains("`Each` builds invalid IR") && error.contains("size = 9"), "{error}");
}

#[test]
fn forbid_overrules_terms_and_answers_by_place() {
    let body = r#"minimize marked(Op) {
          for op in ops { pay attribute(op, "size").int for marking(op) if marked(op); pay 5 if !marked(op); }
        }
        for op in marked { set_attribute(op, "mark", 1); }"#;
    for (forbid, expected) in [
        ("", [true, false, true]),
        ("marking at k.py:7", [false, false, true]),
        ("marked at 4; !marked at k.py:8:3 ex.a @f", [true, true, false]),
        ("marking at k.py:7 @g; marking at y:7; marking at k.py:7:4", [true, false, true]),
    ] {
        let (output, _) = opt(body, &["--set", &format!("forbid={forbid}")], 0);
        assert_eq!(marks(&output), expected, "{forbid}");
    }
    for (forbid, complaint) in [
        ("markd at 4", "did you mean `marked`"),
        ("marked", "NAME at"),
        ("marked at x", "no place"),
    ] {
        let (_, error) = opt(body, &["--set", &format!("forbid={forbid}")], 2);
        assert!(error.contains(complaint), "{error}");
    }
}
