//! Every shipped rule file is free of warnings and passes its own tests.

use crate::support::rewarp;

#[test]
fn check_finds_nothing() {
    assert_eq!(rewarp(&["check", "rules"], "").exits(0).stderr, "");
}

#[test]
fn their_tests_pass() {
    rewarp(&["test", "rules"], "").exits(0).prints("rules/triton/hoist-ext.rw");
}

#[test]
fn testing_a_pack_runs_the_tests_beside_it() {
    rewarp(&["test", "triton/fold"], "").exits(0).prints("triton/fold.test: 2 tests, 0 failed");
}

#[test]
fn each_pack_is_listed_with_a_summary_and_has_a_manual() {
    let listing = rewarp(&["rules"], "").exits(0).prints("triton/fold").stdout;
    for line in listing.lines().filter(|line| !line.is_empty()) {
        let (name, summary) = line.split_once(' ').unwrap();
        assert!(summary.ends_with('.'), "{line}");
        let manual = rewarp(&["rules", name], "").exits(0).stdout;
        assert!(manual.replace('\n', " ").starts_with(summary.trim()), "{manual}");
        assert!(
            name.contains("lib/") || name.starts_with("tiling/") || manual.contains("\nRules:\n"),
            "{manual}"
        );
    }
}

#[test]
fn the_readme_command_shows_what_the_readme_says() {
    let readme = include_str!("../../README.md");
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo run -- ")).unwrap();
    let ran =
        rewarp(&Vec::from_iter(command.split_whitespace().take_while(|word| *word != "#")), "");
    let diff = readme.split("```diff\n").nth(1).unwrap().lines().take_while(|line| *line != "```");
    diff.fold(ran.exits(0), |ran, line| ran.prints(line));
}

#[test]
fn an_edited_copy_of_a_pack_takes_effect() {
    let source = rewarp(&["rules", "triton/hoist-ext", "--source"], "").exits(0).stdout;
    let sandbox = crate::support::Sandbox::with(&[
        ("kernel.ttgir", include_str!("../../examples/transpose.ttgir")),
        ("copy.rw", &source),
        ("edited.rw", &source.replace("== 1;", "== 2;")),
    ]);
    let converts_f16 = |rules| {
        let output = sandbox.run(&["opt", "kernel.ttgir", "--rules", rules]).exits(0).stdout;
        output.lines().any(|line| line.contains("convert_layout") && line.contains("xf16"))
    };
    assert!(converts_f16("copy.rw") && !converts_f16("edited.rw"));
}

#[test]
fn a_module_that_no_target_fits_keeps_its_conversions() {
    let kernel = r#"
        #a = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [4], warpsPerCTA = [1], order = [0]}>
        #b = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [4], warpsPerCTA = [1], order = [0]}>
        module attributes {"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 4 : i32} {
          tt.func @f(%x: tensor<8xf32, #a>) -> tensor<8xf32, #b> {
            %y = ttg.convert_layout %x : tensor<8xf32, #a> -> tensor<8xf32, #b>
            tt.return %y : tensor<8xf32, #b>
          }
        }"#;
    rewarp(&["opt", "--rules", "triton/layouts"], kernel).exits(0).prints("ttg.convert_layout");
}
