//! Every shipped rule file is free of warnings and passes its own tests.

use crate::support::rewarp;

fn shipped() -> Vec<String> {
    rewarp::builtin::paths().iter().map(|path| format!("rules/{path}")).collect()
}

fn run_on_all(command: &str) -> crate::support::Ran {
    let paths = shipped();
    let arguments: Vec<&str> =
        [command].into_iter().chain(paths.iter().map(String::as_str)).collect();
    rewarp(&arguments, "").exits(0)
}

#[test]
fn check_finds_nothing() {
    assert_eq!(run_on_all("check").stderr, "");
}

#[test]
fn their_tests_pass() {
    run_on_all("test").prints("rules/triton/hoist-ext.rw");
}

#[test]
fn each_pack_is_listed_with_a_summary_and_has_a_manual() {
    for line in rewarp(&["rules"], "").exits(0).prints("triton/fold").stdout.lines() {
        let (name, summary) = line.split_once(' ').unwrap();
        assert!(summary.ends_with('.'), "{line}");
        rewarp(&["rules", name], "").exits(0).prints(summary.trim()).prints("Rules:");
    }
}

#[test]
fn the_readme_command_shows_what_the_readme_says() {
    let readme = include_str!("../../README.md");
    let command =
        readme.lines().find_map(|line| line.strip_prefix("cargo run --release -- ")).unwrap();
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
