//! The rule files of each release keep working. `tests/releases` holds each one's `rules` folder.

use std::process::Command;

use crate::support::{ROOT, Sandbox, rewarp};

const RULES: &str = "tests/releases/dca003b";
const PACKS: [&str; 9] = [
    "amd/chain-dot",
    "amd/matmul",
    "arith/simplify",
    "intel/reduction",
    "iree/tile-large",
    "iree/tile-level",
    "triton/fold",
    "triton/hoist-ext",
    "triton/layouts",
];

#[test]
fn a_copy_of_an_old_pack_passes_its_tests_on_todays_libraries() {
    for pack in PACKS {
        let text = std::fs::read_to_string(format!("{ROOT}/{RULES}/{pack}.rw")).unwrap();
        let tests = format!("{} tests, 0 failed", text.matches("\nTest ").count());
        Sandbox::with(&[("copy.rw", &text)]).run(&["test", "copy.rw"]).exits(0).prints(&tests);
    }
}

fn with_old_folder(arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rewarp"));
    let done = command.args(arguments).current_dir(ROOT).env("REWARP_RULES", RULES).output();
    let done = done.unwrap();
    (done.status.code(), String::from_utf8([done.stdout, done.stderr].concat()).unwrap())
}

#[test]
fn an_old_folder_stands_in_for_the_built_in_one() {
    for pack in PACKS {
        let (status, said) = with_old_folder(&["test", pack]);
        assert!(status == Some(0) && said.contains(" tests, 0 failed"), "{said}");
    }
}

#[test]
fn an_op_that_old_dialects_call_like_another_keeps_its_own_meaning() {
    let function = |op: &str| {
        format!(
            "func.func @f(%x: i8) -> i32 {{\n%0 = arith.{op} %x : i8 to i32\nreturn %0 : i32\n}}"
        )
    };
    let sandbox = Sandbox::with(&[("a.mlir", &function("extsi")), ("b.mlir", &function("extui"))]);
    let [a, b] = ["a.mlir", "b.mlir"].map(|name| sandbox.path(name).display().to_string());
    let (status, said) = with_old_folder(&["equiv", &a, &b]);
    assert_eq!(status, Some(1), "{said}");
    sandbox.write("copy.rw", "Op arith.extui { like arith.extsi; }");
    rewarp(&["equiv", &a, &b, "-r", sandbox.path("copy.rw").to_str().unwrap()], "").exits(1);
}
