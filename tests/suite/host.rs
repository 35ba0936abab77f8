//! What a compiler that hosts rules is told: places, values to try, and modules that rules cannot handle.

use serde_json::{Value, json};

use crate::support::{Sandbox, rewarp};

const RULES: &str = r#"
Option factor: Int = 1 with tune(2, -4);
Option way: "a" | "b" = "a" with tune("b");
Pattern Multiply => replace op<arith.addf>(a: Value, b: Value) with op<arith.mulf>(a, b);
Pattern Subtract => replace op<arith.mulf>(a: Value, b: Value) with op<arith.subf>(a, b);
Pass Early { instead of last fold of front; before second sink; greedy Multiply; }
Pass All { run Early; greedy Subtract; }
"#;
const IR: &str = "func.func @f(%x: f32) -> f32 {\n%y = arith.addf %x, %x : f32\nreturn %y : f32\n}";

fn host(rules: &str, flags: &[&str], input: &str) -> Value {
    let sandbox = Sandbox::with(&[("my.rw", rules)]);
    let path = sandbox.path("my.rw");
    let arguments = [&["host", "--rules", path.to_str().unwrap()], flags].concat();
    serde_json::from_str(&rewarp(&arguments, input).exits(0).stdout).unwrap()
}

#[test]
fn each_phase_has_its_places_and_can_run_alone() {
    let description = host(RULES, &[], "");
    let place = |index: usize| {
        ["relation", "run", "name", "stage"].map(|key| &description["phases"][0][index][key])
    };
    assert_eq!(json!(place(0)), json!(["instead of", -1, "fold", "front"]));
    assert_eq!(json!(place(1)), json!(["before", 1, "sink", null]));
    assert_eq!(description["phases"][1], json!([]));
    assert_eq!(description["tries"], json!({"factor": [2, -4], "way": ["b"]}));
    for (phases, op) in [("0", "mulf"), ("1", "addf"), ("0,1", "subf")] {
        assert!(host(RULES, &["--phases", phases], IR)["ir"].as_str().unwrap().contains(op));
    }
}

#[test]
fn opt_runs_every_phase_wherever_it_belongs() {
    let sandbox = Sandbox::with(&[("my.rw", RULES), ("f.mlir", IR)]);
    sandbox.run(&["opt", "f.mlir", "--rules", "my.rw"]).exits(0).prints("arith.subf");
}

#[test]
fn malformed_places_and_values_are_errors() {
    for (text, message) in [
        ("Pass P { instead fold; cse; }", "this is not a place"),
        ("Pass P { after fold, sink; cse; }", "this is not a place"),
        ("Pass P { repeat { after fold; cse; } }", "this is not a phase"),
        ("Option n: Int = 1 with tune(true);", "takes an integer, not `true`"),
        ("Option n: Int = 1 with tune(1 + 1);", "a value to try is a literal"),
        ("Option n: Int = 1 with benefit(2);", "only `with tune(...)`"),
    ] {
        Sandbox::with(&[("my.rw", text)]).run(&["check", "my.rw"]).exits(1).says(message);
    }
}

#[test]
fn layouts_say_so_where_no_target_fits() {
    let module = |lanes: u32| {
        let blocked = |run| {
            format!(
                "tensor<512xf32, #ttg.blocked<{{sizePerThread = [{run}], threadsPerWarp = [{lanes}], warpsPerCTA = [4], order = [0]}}>>"
            )
        };
        let (from, to) = (blocked(1), blocked(4));
        format!(
            "module attributes {{ttg.target = \"hip:gfx942\", \"ttg.threads-per-warp\" = {lanes} : i32}} {{\n\
             tt.func @f(%x: {from}) -> {to} {{\n%y = ttg.convert_layout %x : {from} -> {to}\ntt.return %y : {to}\n}}\n}}"
        )
    };
    let pack = "#include \"triton/layouts.rw\"\nPass All { run Layouts; }";
    let unsupported = |lanes| host(pack, &["--phases=0,1,2"], &module(lanes))["unsupported"].take();
    assert!(unsupported(4).as_str().unwrap().contains("no target fits"));
    // The target that the module names has no warps of 32, but another has.
    assert_eq!([unsupported(32), unsupported(64)], [Value::Null, Value::Null]);
}

#[test]
fn each_frame_of_a_trace_has_its_own_line() {
    let rules = "fn inner(n: Int) -> Int => floor_div(1, n);\n\n\
                 Pattern { let add = op<arith.addf>; where outer(len(add.regions)) > 0; erase add; }\n\n\
                 fn outer(n: Int) -> Int => inner(n);\n";
    let sandbox = Sandbox::with(&[("my.rw", rules), ("f.mlir", IR)]);
    sandbox.run(&["opt", "f.mlir", "--rules", "my.rw"]).exits(1).says("my.rw:1:").says("my.rw:3:");
}
