//! `rewarp layout` and `rewarp cost`, and a sample of Triton's own layouts, lowerings and timings.

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, rewarp};

const ROWS: &str = "#ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>";
const COLUMNS: &str = "#ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>";

fn tensor(shape: &str, encoding: &str) -> String {
    format!("tensor<{shape}xf32, {encoding}>")
}

fn parsed(ran: Ran) -> Value {
    serde_json::from_str(&ran.stdout).unwrap()
}

/// Each row of a file, with what `rewarp layout` says of it.
fn answers(rows: &str) -> impl Iterator<Item = (Value, Value)> {
    rows.lines().map(|line| {
        let row: Value = serde_json::from_str(line).unwrap();
        let text = |key: &str| row[key].as_str().unwrap();
        let arguments = match row.get("type") {
            Some(_) => vec![text("type")],
            None => vec![text("src"), "--to", text("dst"), "--target", text("target")],
        };
        let answer = parsed(rewarp(&[&["layout", "--json"], &arguments[..]].concat(), "").exits(0));
        (row, answer)
    })
}

#[test]
fn bases_and_lowerings_are_tritons() {
    let rows =
        [include_str!("../layouts/bases.jsonl"), include_str!("../layouts/conversions.jsonl")];
    for (row, answer) in rows.into_iter().flat_map(answers) {
        for (key, value) in row.as_object().unwrap() {
            assert!(
                ["type", "src", "dst"].contains(&key.as_str()) || answer[key] == *value,
                "{key}: {row}\n{answer}"
            );
        }
    }
}

#[test]
fn times_are_near_an_h100s() {
    let error = |(row, answer): (Value, Value)| {
        let [measured, ours] = [row, answer].map(|side| side["ns"].as_f64().unwrap());
        (ours - measured).abs() / measured.max(10.0)
    };
    let mut errors = Vec::from_iter(answers(include_str!("../layouts/times.jsonl")).map(error));
    errors.sort_by(f64::total_cmp);
    assert!(errors[errors.len() / 2] < 0.2, "{errors:?}");
}

#[test]
fn rules_can_ask_about_layouts() {
    rewarp(&["test", "tests/layouts/queries.rw"], "").exits(0);
}

#[test]
fn the_manual_is_right() {
    crate::pages::check("docs/costs.md");
    crate::pages::check("docs/layouts.md");
}

#[test]
fn an_image_keeps_its_title_as_text_and_stays_small() {
    let sandbox = Sandbox::with(&[]);
    sandbox
        .run(&["layout", &tensor("32768x32768", ROWS), "--svg", "out.svg"])
        .exits(0)
        .prints("Showing 64 of 32768 rows");
    let image = sandbox.read("out.svg");
    assert!(
        image.contains("tensor&lt;32768x32768xf32, #ttg.blocked&lt;{") && image.len() < 4 << 20
    );
    assert!(image.contains("<title>block 0, warp 3, lane 31, register 0</title>"));
}

#[test]
fn layout_refuses_what_cannot_be_converted() {
    let from = tensor("32x32", ROWS);
    let refusals = [
        (tensor("32x64", ROWS), "the shapes [32, 32] and [32, 64] differ"),
        (tensor("32x32", &ROWS.replace("[4, 1]", "[2, 1]")), "one has 4 warps and the other 2"),
        (from.replace("f32", "f16"), "one holds f32 and the other f16"),
        (
            tensor("32x32", &ROWS.replace("[4, 8]", "[4, 6]")),
            "`threadsPerWarp` must hold powers of two",
        ),
        (tensor("32x32", "#blocked"), "#blocked"),
        (
            tensor("2", "#ttg.linear<{register = [[1], [4]], lane = [], warp = [], block = []}>"),
            "in no thread",
        ),
        (
            tensor(
                "32x32",
                "#ttg.nvidia_mma<{versionMajor = 2, warpsPerCTA = [4, 1], instrShape = [16, 4]}>",
            ),
            "not [16, 4]",
        ),
        (
            tensor(
                "64x4",
                "#ttg.amd_mfma<{version = 3, warpsPerCTA = [1, 1], instrShape = [64, 4, 64], isTransposed = false}>",
            ),
            "must be transposed",
        ),
        ("tensor<32x32xf32>".to_owned(), "is not a tensor with a layout"),
    ];
    for (to, why) in refusals {
        rewarp(&["layout", &from, "--to", &to], "").exits(2).says(why);
    }
    rewarp(&["layout", &from, "--to", &from, "--target", "hip:gfx942"], "")
        .exits(2)
        .says("no warps of 32 threads");
}

#[test]
fn mma_shapes_that_only_triton_takes_have_layouts() {
    for (version, shape) in [(2, "[16, 16]"), (2, "[8, 16]"), (3, "[16, 8]")] {
        let fields =
            format!("versionMajor = {version}, warpsPerCTA = [4, 1], instrShape = {shape}");
        let of = tensor("64x32", &format!("#ttg.nvidia_mma<{{{fields}}}>"));
        let layout = parsed(rewarp(&["layout", "--json", &of], "").exits(0));
        assert_eq!(layout["lane"], json!([[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]]));
    }
}

/// A function of `%x`, which has the first of `!rows` and `!columns`.
fn kernel(shape: &str, body: &str) -> String {
    format!(
        "!rows = {}\n!columns = {}\nmodule attributes {{\"ttg.num-warps\" = 4 : i32, ttg.target = \"cuda:90\"}} {{\n\
         tt.func @f(%x: !rows) {{\n{body}\ntt.return\n}}\n}}\n",
        tensor(shape, ROWS),
        tensor(shape, COLUMNS)
    )
}

const CONVERT: &str =
    "%y = ttg.convert_layout %x : !rows -> !columns\n\"test.use\"(%y) : (!columns) -> ()";

fn priced(text: &str, flags: &[&str]) -> Value {
    parsed(rewarp(&[&["cost", "--json"], flags].concat(), text).exits(0))["kernels"][0].take()
}

#[test]
fn a_loop_multiplies_time_and_nothing_else() {
    let once = priced(&kernel("32x32", CONVERT), &[]);
    let looped = |upper: &str| {
        let bounds = "%one = arith.constant 1 : i32\n%ten = arith.constant 10 : i32\n%n = tt.get_program_id x : i32";
        kernel(
            "32x32",
            &format!("{bounds}\nscf.for %i = %one to {upper} step %one : i32 {{\n{CONVERT}\n}}"),
        )
    };
    for (upper, flags, trips) in
        [("%ten", &[][..], 9.0), ("%n", &[], 16.0), ("%n", &["--set", "assumed_trips=3"], 3.0)]
    {
        let many = priced(&looped(upper), flags);
        assert!((many["ns"].as_f64().unwrap() / once["ns"].as_f64().unwrap() - trips).abs() < 0.01);
        assert_eq!((&many["barriers"], &many["conversions"]), (&once["barriers"], &json!(1)));
    }
}

#[test]
fn an_inlined_op_is_charged_to_the_outermost_call() {
    let body = CONVERT.replace("!columns\n", "!columns loc(#call)\n");
    let aliases = "#inner = loc(\"lib.py\":3:1)\n#outer = loc(\"k é.py\":7:2 to :9)\n#named = loc(\"y\"(#outer))\n\
                   #call = loc(callsite(#inner at #named))\n";
    let line = &priced(&(kernel("32x32", &body) + aliases), &[])["lines"][0];
    assert_eq!((&line["file"], &line["line"]), (&json!("k é.py"), &json!(7)));
    assert_eq!(priced(&kernel("32x32", CONVERT).replace('\n', "\r\n"), &[])["lines"][0]["line"], 5);
}

#[test]
fn buffers_in_use_count_against_the_limit() {
    let buffer = "!ttg.memdesc<128x256xf32, #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>, #ttg.shared_memory, mutable>";
    let allocate = |name| format!("%{name} = ttg.local_alloc : () -> {buffer}\n");
    let free = |name| format!("ttg.local_dealloc %{name} : {buffer}\n");
    let in_turn = priced(
        &kernel("32x32", &[allocate("a"), free("a"), allocate("b"), free("b")].concat()),
        &[],
    );
    assert_eq!((&in_turn["shared_bytes"], &in_turn["over_limit"]), (&json!(131072), &json!(false)));
    let together = kernel("32x32", &[allocate("a"), allocate("b"), free("a"), free("b")].concat());
    rewarp(&["cost"], &together)
        .exits(0)
        .says("needs 262144 bytes of shared memory, over the limit of 232448 on cuda:90");
}

#[test]
fn a_bad_file_does_not_stop_a_folder() {
    let back_and_forth = "%y = ttg.convert_layout %x : !rows -> !columns\n%z = ttg.convert_layout %y : !columns -> !rows\n\
                          \"test.use\"(%z) : (!rows) -> ()";
    let costly =
        "Pattern { let neg = op<arith.negf>(x: Value); replace neg with op<arith.divf>(x, x); }";
    let sandbox = Sandbox::with(&[
        ("cache/a/gains.ttgir", &kernel("32x32", back_and_forth)),
        ("cache/b/broken.ttgir", "module {"),
        (
            "cache/c/loses.ttgir",
            &kernel("32x32", "%y = arith.negf %x : !rows\n\"test.use\"(%y) : (!rows) -> ()"),
        ),
        ("cache/d/stays.ttgir", &kernel("32x32", CONVERT)),
        ("cache/d/stays.ptx", "not IR"),
        ("costly.rw", costly),
    ]);
    let ran = sandbox.run(&["cost", "cache", "--rules", "triton/fold", "--rules", "costly.rw"]);
    let ran = ran
        .exits(2)
        .says("broken.ttgir")
        .prints("better  cache/a/gains.ttgir")
        .prints("worse   cache/c/loses.ttgir");
    ran.prints("3 kernels: 1 better, 1 worse, 1 same; 1 file could not be priced");
}

#[test]
fn cost_needs_a_target_and_layouts() {
    let text = kernel("32x32", CONVERT);
    rewarp(&["cost"], &text.replace("cuda:90", "cuda:70"))
        .exits(2)
        .says("names no target that is known");
    let plain = "tt.func @f(%x: tensor<4xf32>) {\n%y = arith.negf %x : tensor<4xf32>\ntt.return\n}";
    rewarp(&["cost", "--target", "cuda:90"], plain).exits(2).says("have no layouts");
}

#[test]
fn the_verifier_rejects_layouts_that_do_not_fit() {
    let verify = |body: &str| rewarp(&["opt"], &kernel("32x32", body));
    let transpose =
        |result| format!("%y = tt.trans %x {{order = array<i32: 1, 0>}} : !rows -> {result}");
    verify(&transpose("!columns")).exits(0);
    verify(&transpose("!rows")).exits(2).says("data would have to move");
    verify("%y = tt.reshape %x allow_reorder : !rows -> !columns").exits(0);
    verify("%y = tt.reshape %x : !rows -> !columns").exits(2).says("data would have to move");
    let linear = |registers: &str| {
        let threads =
            "lane = [[0, 1], [0, 2], [1, 0], [2, 0], [4, 0]], warp = [[0, 0], [0, 0]], block = []";
        tensor("8x8", &format!("#ttg.linear<{{register = {registers}, {threads}}}>"))
    };
    let (once, twice) = (linear("[[0, 4]]"), linear("[[0, 4], [0, 0]]"));
    verify(&format!(
        "%c = arith.constant dense<0.0> : {once}\n%y = tt.reshape %c : {once} -> {twice}"
    ))
    .exits(2)
    .says("it repeats other registers");
    let two_warps = tensor("32x32", &ROWS.replace("[4, 1]", "[2, 1]"));
    verify(&format!("%y = ttg.convert_layout %x : !rows -> {two_warps}"))
        .exits(2)
        .says("2 warps, but `ttg.num-warps` is 4");
    verify(&format!("%y = arith.constant dense<0.0> : {}", tensor("32", ROWS)))
        .exits(2)
        .says("the tensor has rank 1");
}
