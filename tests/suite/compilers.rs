//! The checker on other compilers: `equiv --passes` on their dumps, and `fuzz --command` on their passes.

use crate::support::Sandbox;

fn function(name: &str, op: &str) -> String {
    format!(
        "func.func @{name}(%a: i4, %b: i4) -> i4 {{\n  %r = arith.{op} : i4\n  return %r : i4\n}}\n"
    )
}

fn part(when: &str, pass: &str, text: &str) -> String {
    format!("// -----// IR Dump {when} Pass ({pass}) //----- //\n{text}\n")
}

/// The exit status, and the verdict and the pass of each line of the report.
fn passes(parts: &[String]) -> (i32, Vec<String>) {
    let ran = Sandbox::with(&[("k.dump", &parts.concat())]).run(&["equiv", "--passes", "k.dump"]);
    let lines = ran.stdout.lines().take_while(|line| line.starts_with(' '));
    let words = |line: &str| {
        Vec::from_iter(line.split(':').next().unwrap().split_whitespace().skip(1)).join(" ")
    };
    // The header of `next` is only there to end a dump.
    (ran.status, lines.map(words).filter(|line| line != "not checked next").collect())
}

const SUM: &str = "addi %a, %b";
const SWAPPED: &str = "addi %b, %a";
const WRONG: &str = "ori %b, %a";

#[test]
fn a_change_between_two_before_parts_is_the_work_of_the_first() {
    let module = |op| format!("module {{\n{}}}\n", function("f", op));
    let lowered = "module {\n  my.lowered\n}\n";
    let mut dump = vec![
        "a warning\n".to_owned(),
        part("Before", "nothing", &module(SUM)),
        part("Before", "swap", &module(SUM).replace("%r", "%renamed")),
        "// -----// Swapper internal IR Dump After: Half\n".to_owned() + &module(WRONG) + "\n",
        part("Before", "lower", &module(SWAPPED)),
        part("Before", "last", lowered),
    ];
    assert_eq!(passes(&dump), (0, vec!["same swap on @f".into(), "not checked lower".into()]));

    dump.insert(5, part("Before", "later", &module(WRONG)));
    let sandbox = Sandbox::with(&[("k.dump", &dump.concat())]);
    sandbox
        .run(&["equiv", "--passes", "k.dump"])
        .exits(1)
        .prints("different    lower on @f")
        .prints("    %a = ")
        .prints("- %r = arith.addi %b, %a")
        .prints("+ %r = arith.ori %b, %a");
}

#[test]
fn a_pass_that_the_dump_ends_before_is_not_checked() {
    let dump = [part("Before", "only", &function("f", SUM))];
    assert_eq!(passes(&dump), (3, vec!["not checked only".into()]));
}

#[test]
fn functions_that_are_dumped_alone_are_each_followed() {
    let dump = [
        part("After", "first", &function("f", SUM)),
        part("After", "first", &function("g", WRONG)),
        part("After", "second", &function("f", SWAPPED)),
        part("After", "second", &function("g", WRONG)),
        part(
            "After",
            "third",
            &format!("module {{\n{}{}}}\n", function("f", SWAPPED), function("g", SUM)),
        ),
    ];
    let wanted =
        ["not checked first", "not checked first", "same second on @f", "different third on @g"];
    assert_eq!(passes(&dump), (1, wanted.map(String::from).into()));
}

#[test]
fn a_pipeliner_may_assume_that_pointers_do_not_alias() {
    let kernel = |first: &str, second: &str| {
        format!(
            "module {{\ntt.func @k(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %x: i32) -> i32 {{\n{first}\n{second}\n\
             tt.return %v : i32\n}}\n}}\n"
        )
    };
    let (load, store) = ("%v = tt.load %p : !tt.ptr<i32>", "tt.store %q, %x : !tt.ptr<i32>");
    let hoisted_by = |pass| {
        passes(&[
            part("Before", pass, &kernel(store, load)),
            part("Before", "next", &kernel(load, store)),
        ])
        .0
    };
    assert_eq!((hoisted_by("tritongpu-pipeline"), hoisted_by("cse")), (0, 1));
}

#[test]
fn a_kernel_that_is_compiled_again_is_no_change() {
    let early = format!("module {{\n{}}}\n", function("f", WRONG));
    let late =
        format!("module attributes {{\"ttg.num-warps\" = 4 : i32}} {{\n{}}}\n", function("f", SUM));
    assert_eq!(
        passes(&[part("Before", "cse", &late), part("Before", "inline", &early)]),
        (3, vec!["not checked inline".into()])
    );
}

#[test]
fn a_dump_in_which_nothing_can_be_run_is_undecided() {
    let opaque = |name| format!("func.func @f() {{\n  \"my.{name}\"() : () -> ()\n  return\n}}\n");
    let dump = [part("Before", "rename", &opaque("a")), part("After", "rename", &opaque("b"))];
    assert_eq!(passes(&dump), (3, vec!["not checked rename on @f".into()]));
    assert_eq!(passes(&[function("f", SUM)]).0, 2);
}

#[cfg(unix)]
mod commands {
    use super::{SUM, function};
    use crate::support::{Ran, Sandbox};

    /// The given program, which has an addition among other ops, is the first that is tried.
    fn fuzz(command: &str, flags: &[&str]) -> (Ran, Sandbox) {
        let padded =
            function("f", SUM).replace("  return %r", "  %s = arith.xori %r, %a : i4\n  return %s");
        let sandbox = Sandbox::with(&[("lit.mlir", &format!("my.unknown\n// -----\n{padded}"))]);
        (sandbox.run(&[&["fuzz", "lit.mlir", "--command", command], flags].concat()), sandbox)
    }

    #[test]
    fn a_wrong_result_is_shrunk_and_saved() {
        let (ran, sandbox) = fuzz("sed s/arith.addi/arith.subi/", &["--save", "found"]);
        ran.exits(1)
            .prints("finding 1, wrong result")
            .prints("arith.subi")
            .says("skipped 1 of the 2");
        let saved = sandbox.read("found/wrong-result-1.mlir");
        assert!(saved.contains("= arith.addi") && !saved.contains("arith.xori"), "{saved}");
        sandbox.run(&["opt", "found"]).exits(0);
    }

    #[test]
    fn each_kind_of_fault_is_named() {
        let on_addition = |action: &str| {
            format!("p=$(cat); case $p in *arith.addi*) {action};; esac; echo \"$p\"")
        };
        for (command, flags, kind) in [
            ("sed s/arith.addi/arith.addf/".to_owned(), &[][..], "invalid output"),
            (
                on_addition("echo Assertion failed >&2; kill -ABRT $$"),
                &[],
                "crash: Assertion failed",
            ),
            (
                on_addition("echo error: no >&2; exit 1"),
                &["--validate", "true"],
                "failure: error: no",
            ),
        ] {
            fuzz(&command, flags).0.exits(1).prints(&format!("finding 1, {kind}"));
        }
        // It hangs once, so that shrinking takes no time.
        let hang = "grep -q '@f(%a' && mkdir once && exec sleep 30";
        fuzz(hang, &["--timeout", "2"]).0.exits(1).prints("finding 1, hang");
    }

    #[test]
    fn one_error_in_functions_of_several_names_is_one_finding() {
        let files = ["first", "second"].map(|name| function(name, SUM));
        let sandbox = Sandbox::with(&[("lit.mlir", &files.join("// -----\n"))]);
        let command = r#"name=$(grep -oE '@(first|second)') && echo "tt.assert
            error: bad $name" >&2 && exit 1; exit 0"#;
        let flags = ["--validate", "true", "--keep-going", "--seconds", "2"];
        let ran = sandbox.run(&[&["fuzz", "lit.mlir", "--command", command], &flags[..]].concat());
        assert!(!ran.stdout.contains("bad @second"), "{}", ran.stdout);
        ran.exits(1).prints("finding 1, failure: error: bad @first");
    }

    #[test]
    fn a_command_that_shows_nothing_is_undecided() {
        fuzz("cat", &["--seconds", "1"]).0.exits(3).prints("changed 0 of");
        fuzz("no-such-command", &[]).0.exits(2).says("cannot run `no-such-command`");
        fuzz("cat", &["--dialect", "airth"]).0.exits(2).says("did you mean `arith`");
    }
}

/// The verdict on a pass that turns one body of a function into another.
fn verdict_on(signature: &str, before: &str, after: &str) -> String {
    let module = |body| format!("module {{\nfunc.func @f{signature} {{\n{body}\n}}\n}}\n");
    let dump = [part("Before", "pass", &module(before)), part("Before", "next", &module(after))];
    passes(&dump).1.concat().replace(" pass on @f", "")
}

#[test]
fn a_pass_may_fold_a_function_with_other_rounding() {
    let folded = |value| format!("%r = arith.constant {value} : f32\nreturn %r : f32");
    let call = "%x = arith.constant 1.0 : f32\n%r = math.cosh %x : f32\nreturn %r : f32";
    assert_eq!(verdict_on("() -> f32", call, &folded("1.5430806")), "same");
    assert_eq!(verdict_on("() -> f32", call, &folded("1.55")), "different");
    let beside = |body: &str| {
        format!("%o = math.cosh %a fastmath<nnan> : f32\n{body}")
            .replace("%r : f32", "%r, %o : f32, f32")
    };
    let signature = "(%a: f32) -> (f32, f32)";
    assert_eq!(verdict_on(signature, &beside(call), &beside(&folded("1.5430806"))), "same");
}

#[test]
fn a_pass_may_take_an_undefined_divisor_for_zero() {
    let quotient = |divisor| {
        let ty = "tensor<1xi8>";
        format!("%d = {divisor} : {ty}\n%r = arith.divui %a, %d : {ty}\nreturn %r : {ty}")
    };
    let (signature, by_zero) =
        ("(%a: tensor<1xi8>) -> tensor<1xi8>", quotient("arith.constant dense<0>"));
    assert_ne!(verdict_on(signature, &quotient("tensor.empty()"), &by_zero), "different");
    assert_eq!(verdict_on(signature, &quotient("arith.constant dense<1>"), &by_zero), "different");
}

#[test]
fn a_pass_may_narrow_an_offset_into_a_short_buffer() {
    let load = |offset, ty| {
        format!(
            "%n = arith.trunci %i : i64 to i32\n%q = tt.addptr %p, {offset} : !tt.ptr<f32>, {ty}
            %r = tt.load %q : !tt.ptr<f32>\nreturn %r : f32"
        )
    };
    let verdict = |promise| {
        let signature = format!("(%p: !tt.ptr<f32> {promise}, %i: i64) -> f32");
        verdict_on(&signature, &load("%i", "i64"), &load("%n", "i32"))
    };
    assert_eq!(verdict("{tt.pointer_range = 32 : i32}"), "same");
    assert_eq!(verdict(""), "different");
}

#[test]
fn a_pass_may_select_between_tensors_of_unlike_sizes() {
    let signature = "(%c: i1, %a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32>";
    let branch = "%r = scf.if %c -> tensor<?xf32> { scf.yield %a : tensor<?xf32> }
        else { scf.yield %b : tensor<?xf32> }\nreturn %r : tensor<?xf32>";
    let select =
        |arms| format!("%r = arith.select %c, {arms} : tensor<?xf32>\nreturn %r : tensor<?xf32>");
    assert_eq!(verdict_on(signature, branch, &select("%a, %b")), "same");
    assert_eq!(verdict_on(signature, branch, &select("%b, %a")), "different");
}

#[test]
fn a_pass_may_drop_the_notes_on_an_op_of_unknown_meaning() {
    let assembly = |text, note| {
        let attrs =
            format!("{{constraints = \"=r,r\", {note} packed_element = 1 : i32, pure = true}}");
        format!(
            "%r = tt.elementwise_inline_asm \"{text}\" {attrs} %x : f32 -> f32\nreturn %r : f32"
        )
    };
    let noted = assembly("one", "loop.stage = 3 : i32,");
    assert_eq!(verdict_on("(%x: f32) -> f32", &noted, &assembly("one", "")), "same");
    assert_ne!(verdict_on("(%x: f32) -> f32", &noted, &assembly("other", "")), "same");
}

#[test]
fn a_pass_may_give_a_reshape_that_reorders_another_order() {
    let layout = |size| {
        let threads = "threadsPerWarp = [32], warpsPerCTA = [1], order = [0]";
        format!("tensor<64xi32, #ttg.blocked<{{sizePerThread = [{size}], {threads}}}>>")
    };
    let (one, two) = (layout(1), layout(2));
    let reshape = |flag, of: &str, from: &str| {
        format!("%r = tt.reshape {of} {flag} : {from} -> {one}\nreturn %r : {one}")
    };
    let converted = format!("%y = ttg.convert_layout %x : {two} -> {one}\n");
    let (signature, reordering) =
        (format!("(%x: {two}) -> {one}"), reshape("allow_reorder", "%x", &two));
    let verdict = |flag| {
        verdict_on(&signature, &(converted.clone() + &reshape(flag, "%y", &one)), &reordering)
    };
    assert_eq!(verdict("allow_reorder"), "undecided");
    assert_eq!(verdict(""), "different");
}

#[test]
fn a_pipeliner_may_divide_by_anything_for_a_trip_that_never_comes() {
    let quotient = "%q = arith.divsi %a, %b : i4";
    let module = |ahead, inside| {
        format!(
            "module {{ func.func @f(%a: i4, %b: i4, %c: i1) -> i4 {{\n{ahead}
            %r = scf.if %c -> i4 {{ {inside}\n scf.yield %q : i4 }} else {{ scf.yield %a : i4 }}
            return %r : i4\n}} }}\n"
        )
    };
    let status = |pass| {
        passes(&[
            part("Before", pass, &module("", quotient)),
            part("Before", "next", &module(quotient, "")),
        ])
        .0
    };
    assert_eq!((status("tritongpu-pipeline"), status("licm")), (0, 1));
}

#[test]
fn the_sign_of_a_nan_does_not_decide_between_stores_to_one_place() {
    let store = |value| {
        format!(
            "%nan = arith.constant dense<[0xFE00, 0xBC00]> : tensor<2xf16>
            %same = arith.maximumf %nan, %nan : tensor<2xf16>
            %both = tt.splat %p : !tt.ptr<f16> -> tensor<2x!tt.ptr<f16>>
            tt.store %both, {value} : tensor<2x!tt.ptr<f16>>\nreturn"
        )
    };
    assert_eq!(verdict_on("(%p: !tt.ptr<f16>)", &store("%same"), &store("%nan")), "same");
}

#[test]
fn triton_may_multiply_by_a_reciprocal() {
    let quotient = "%c = arith.constant 768.0 : f32\n%r = arith.divf %x, %c : f32";
    let verdict = |divisor, rest| {
        let product = format!(
            "%one = arith.constant 1.0 : f32\n%c = arith.constant {divisor} : f32
            %by = tt.approx_divf %one, %c : f32\n%r = arith.mulf %x, %by : f32\n{rest}"
        );
        verdict_on("(%x: f32) -> f32", &format!("{quotient}\n{rest}"), &product)
    };
    let at_once = "return %r : f32";
    assert_eq!([verdict("768.0", at_once), verdict("76.0", at_once)], ["same", "different"]);
    let call = r#"%s = tt.extern_elementwise %r
        {libname = "", libpath = "", pure = true, symbol = "__nv_rsqrtf"} : (f32) -> f32
        return %s : f32"#;
    assert_eq!(verdict("768.0", call), "undecided");
}

#[test]
fn a_pass_may_spell_out_a_dot_of_split_factors() {
    const TYPE: &str = "tensor<2x2xf32>";
    let dot = |name, sum, precision| {
        format!(
            "{name} = tt.dot %a, %a, {sum}, inputPrecision = {precision} : {TYPE} * {TYPE} -> {TYPE}\n"
        )
    };
    let (signature, end) = (format!("(%a: {TYPE}) -> {TYPE}"), format!("return %r : {TYPE}"));
    let verdict = |precision, after: &str| {
        verdict_on(&signature, &(dot("%r", "%a", precision) + &end), &format!("{after}{end}"))
    };
    let two = dot("%s", "%a", "tf32") + &dot("%r", "%s", "tf32");
    assert_eq!([verdict("tf32x3", &two), verdict("ieee", &two)], ["undecided", "different"]);
    assert_eq!(verdict("tf32x3", &dot("%r", "%a", "tf32")), "different");
}
