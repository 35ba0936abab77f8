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
