//! `rewarp fmt`, `rules`, `completions` and `explain --html`, and the help that a newcomer gets.

use std::process::Command;

use crate::support::{Sandbox, rewarp};

const UNTIDY: &str = "let  A=1;";
const TIDY: &str = "let A = 1;\n";

#[test]
fn fmt_checks_and_then_rewrites_a_folder() {
    let files = [("r/a.rw", UNTIDY), ("r/ü/b.rw", UNTIDY), ("r/notes.txt", UNTIDY)];
    let sandbox = Sandbox::with(&files);
    sandbox.run(&["fmt", "--check", "r"]).exits(1).prints("b.rw").prints("+let A = 1;");
    assert_eq!(sandbox.read("r/a.rw"), UNTIDY);
    sandbox.run(&["fmt", "r"]).exits(0);
    assert_eq!(files.map(|(name, _)| sandbox.read(name)), [TIDY, TIDY, UNTIDY]);
    assert_eq!(sandbox.run(&["fmt", "--check", "r"]).exits(0).stdout, "");
}

#[test]
fn fmt_leaves_a_broken_file_and_goes_on() {
    let sandbox = Sandbox::with(&[("a.rw", "\nlet  A=;"), ("b.rw", UNTIDY)]);
    sandbox.run(&["fmt", "a.rw", "gone.rw", "b.rw"]).exits(2).says("a.rw:2:8").says("gone.rw");
    assert_eq!([sandbox.read("a.rw"), sandbox.read("b.rw")], ["\nlet  A=;", TIDY]);
}

#[test]
fn fmt_filters_standard_input() {
    assert_eq!(rewarp(&["fmt"], UNTIDY).exits(0).stdout, TIDY);
    assert_eq!(rewarp(&["fmt", "-"], TIDY).exits(0).stdout, TIDY);
    assert_eq!(rewarp(&["fmt"], "// a\rlet  A=1;\r").exits(0).stdout, "// a\nlet A = 1;\n");
    rewarp(&["fmt", "--check"], "\u{feff}let A = 1;\r\n").exits(0);
}

#[test]
fn rules_documents_a_pack() {
    let pack = "//! Tidies.\n\n/// How many.\nOption most: Int = 4;\nfn helper() => most;\n\
        /// Drops it.\n///\n/// Always.\nPattern Drop => erase op<a.b> where helper() > 0;\n\
        Pass Tidy { repeat { once Drop; } cse; }";
    let manual = "Tidies.\n\nOptions, for --set NAME=VALUE:\n  most: Int = 4\n      How many.\n\n\
        Phases:\n  repeat\n    once Drop\n  cse\n\n\
        Rules:\n  Drop\n      Drops it.\n\n      Always.\n";
    assert_eq!(Sandbox::with(&[("p.rw", pack)]).run(&["rules", "p.rw"]).exits(0).stdout, manual);
}

#[test]
fn rules_lists_and_documents_libraries_and_dialects() {
    rewarp(&["rules"], "").exits(0).prints("triton/layouts ").prints("\ntriton/lib/pricing ");
    rewarp(&["rules", "triton/lib/pricing"], "").exits(0).prints("  fn price(op: Op) -> Float\n");
    rewarp(&["rules", "dialects/scf"], "").exits(0).prints("  Op scf.if(condition: i1)");
    rewarp(&["rules", "builtins"], "").exits(0).prints("  with_encoding(");
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_packs_and_targets() {
    let sandbox =
        Sandbox::with(&[("c.bash", &rewarp(&["completions", "bash"], "").exits(0).stdout)]);
    for (words, wanted) in [
        ("expl", "explain"),
        ("opt --rules triton/layo", "triton/layouts"),
        ("cost --target xpu:p", "xpu:pvc"),
    ] {
        let script = format!(
            "source c.bash; COMP_WORDS=(rewarp {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _rewarp rewarp ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo $COMPREPLY"
        );
        let shell =
            Command::new("bash").args(["-c", &script]).current_dir(sandbox.path("")).output();
        assert_eq!(String::from_utf8(shell.unwrap().stdout).unwrap().trim(), wanted);
    }
}

#[test]
fn a_newcomers_slips_get_one_error_that_names_the_cure() {
    for (rules, cure) in [
        ("Pattern {\n  let a = op<a.b>\n  let b = op<a.c>(a);\n  erase b;\n}", "a.rw:2:17"),
        ("fn f() { return 1 }", "a `;` is missing after this"),
        ("let A = 1 // é\r\nOp a.b(in: Any);", "a `;` is missing after this"),
        ("let A = true\n  and false;", "`and` is written `&&`"),
        ("let A = [1].len();", "there is a function of that name: `len(x)`"),
        ("fn f(t: Type) => t.encoding is blocked;", "did you mean `ttg.blocked`?"),
        ("fn f(op: Op) => price(op);", "`#include \"triton/lib/pricing.rw\"` defines it"),
        ("Pattern => erase op<tt.splat>(x);", "write `x: Value`"),
        ("Pattern => erase op<triton_gpu.convert_layout>;", "which writes `ttg.`"),
    ] {
        Sandbox::with(&[("a.rw", rules)])
            .run(&["check", "a.rw"])
            .exits(1)
            .says(cure)
            .says("1 error,");
    }
    let sandbox = Sandbox::with(&[("a.rw", "let A = 1;")]);
    sandbox.run(&["opt", "a.rw"]).exits(2).says("give a rule file with `--rules`");
    sandbox.run(&["check", "a"]).exits(2).says("did you mean `a.rw`?");
    let narrowing = "func.func @f(%x: tensor<4xf32>) { %y = arith.truncf %x : tensor<4xf32> to tensor<2xf16>\n return }";
    rewarp(&["opt"], narrowing).exits(2).says("needs `out` to be tensor<4xf16>");
}

#[test]
fn the_page_holds_no_markup_of_the_user_and_never_replaces_an_input() {
    let kernel = r#""my.op"() {note = "</script><b>"} : () -> ()"#;
    let sandbox = Sandbox::with(&[("k.mlir", kernel), ("a.rw", "Pattern => erase op<my.op>;")]);
    sandbox.run(&["explain", "--rules", "a.rw", "--html", "k.mlir"]).exits(2).says("k.mlir");
    assert_eq!(sandbox.read("k.mlir"), kernel);
    sandbox.run(&["explain", "k.mlir", "--rules", "a.rw", "--html", "k.html"]).exits(0);
    let page = sandbox.read("k.html");
    assert!(page.contains(r"\u003c/script>\u003cb>") && !page.contains("<b>"));
}
