//! Rules that are large or long, but within the stated limits.

use crate::support::Sandbox;

/// Runs `body` as a rewrite on `root`, and expects `debug` to show `shown`.
fn shows(items: &str, body: &str, shown: &str) {
    let rules = format!(
        "{items}\nPattern P {{ let root = op<func.return>; rewrite root with {{ {body} }}; }}\nPass M {{ once P; }}"
    );
    let sandbox = Sandbox::with(&[("r.rw", &rules), ("in.mlir", "func.func @f() { return }")]);
    sandbox.run(&["opt", "in.mlir", "--rules", "r.rw"]).exits(0).says(shown);
}

#[test]
fn a_round_of_a_for_loop_is_one_step() {
    shows("", "var n = 0; for _ in 0..2600000 { n += 2; } debug(n);", "5200000");
}

#[test]
fn nested_blocks_in_a_recursion_have_stack_enough() {
    let (open, close) = ("fire root { ".repeat(150), "}".repeat(150));
    let rewrite =
        format!("Rewrite f(root: Op, n: Int) {{ {open} if n > 0 {{ f(root, n - 1); }} {close} }}");
    shows(&rewrite, "f(root, 40); debug(6 * 1234);", "7404");
}

#[test]
fn calls_beyond_the_budget_for_inlining_give_the_same() {
    let level = |n: usize| {
        let calls = vec![format!("f{}(x)", n + 1); 9].join(" + ");
        format!("fn f{n}(x: List<Op>) -> Int => {calls};\n")
    };
    let functions = String::from_iter((0..5).map(level)) + "fn f5(x: List<Op>) -> Int => len(x);";
    shows(&functions, "debug(f0([root]));", "59049");
}
