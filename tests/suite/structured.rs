//! Structured ops and IREE's dialects, the ranges of indices, and tiling.

use rewarp::builtin;
use rewarp_ir::{Module, Op};

use crate::ir_text::read;
use crate::support::{Sandbox, rewarp};

const NAMED: &str = include_str!("../structured/named.mlir");
const SAMPLES: [&str; 5] = [
    include_str!("../structured/mlir.mlir"),
    include_str!("../structured/iree.mlir"),
    include_str!("../structured/llvm22.mlir"),
    include_str!("../structured/lowering.mlir"),
    NAMED,
];

/// The lines of a file but for its comments, with the maps that have aliases spelled out.
fn spelled_out(text: &str) -> Vec<String> {
    let (aliases, lines): (Vec<_>, Vec<_>) = text
        .lines()
        .filter(|line| !line.starts_with("//"))
        .partition(|line| line.starts_with("#map"));
    let expand = |line: &str| {
        let definitions = aliases.iter().rev().filter_map(|alias| alias.split_once(" = "));
        definitions.fold(line.to_owned(), |line, (name, map)| line.replace(name, map))
    };
    lines.into_iter().map(expand).collect()
}

#[test]
fn samples_are_printed_as_their_compiler_prints_them() {
    for sample in SAMPLES {
        let printed = spelled_out(&read(sample).unwrap().print());
        let wanted = spelled_out(sample);
        printed.iter().zip(&wanted).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
        assert_eq!(printed.len(), wanted.len());
    }
}

#[test]
fn generic_form_holds_the_same_ir() {
    for sample in SAMPLES {
        let generic = read(sample).unwrap().print_generic();
        assert_eq!(read(&generic).unwrap().print_generic(), generic);
        let custom = read(&generic).unwrap().print();
        assert_eq!(spelled_out(&read(&custom).unwrap().print_generic()), spelled_out(&generic));
    }
}

#[test]
fn named_ops_have_the_maps_and_bodies_that_iree_gives_them() {
    let describe = |text| {
        let module: Module = read(text).unwrap();
        let steps = |op: Op| {
            let block = module.entry_block(op, 0).unwrap();
            let results = module.ops(block).flat_map(|step| module.results(step));
            let values: Vec<_> = module.arguments(block).iter().chain(results).collect();
            let number = |value| values.iter().position(|&known| known == value);
            let step = |step| {
                (module.name(step), module.operands(step).iter().map(number).collect::<Vec<_>>())
            };
            module.ops(block).map(step).collect::<Vec<_>>()
        };
        let ops = module.walk(module.root());
        ops.filter_map(|op| Some((module.indexing_maps(op)?, steps(op)))).collect::<Vec<_>>()
    };
    let (named, generalized) =
        (describe(NAMED), describe(include_str!("../structured/generalized.mlir")));
    named.iter().zip(&generalized).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert_eq!((named.len(), generalized.len()), (59, 59));
}

#[test]
fn a_named_op_whose_body_was_changed_is_printed_in_generic_form() {
    let generic = read(NAMED).unwrap().print_generic().replacen("arith.addf", "arith.subf", 1);
    assert_eq!(read(&generic).unwrap().print().matches("\"linalg.").count(), 1);
}

#[test]
fn mistakes_in_shapes_are_named() {
    let mistakes = [
        "%r = tensor.extract_slice %t[2, 0] [3, 8] [1, 1] : T to tensor<3x8xf32>",
        "%r = tensor.extract_slice %t[0, 0] [2, %i] [1, 1] : T to tensor<2x8xf32>",
        "%r = tensor.empty(%i) : T",
        "%r = tensor.extract %t[%i] : T",
        "%r = tensor.collapse_shape %t [[0, 1]] : T into tensor<31xf32>",
        "%r = tensor.pad %t low[1, 0] high[0, 0] { ^bb0(%a: index, %b: index): tensor.yield %f : f32 } : T to T",
        "%r = linalg.matmul ins(%t, %t : T, T) outs(%t : T) -> T",
        "%r = linalg.conv_2d ins(%t, %t : T, T) outs(%t : T) -> T",
        "%r = linalg.transpose ins(%t : T) outs(%t : T) permutation = [0, 0]",
        "%r = linalg.div_unsigned ins(%t, %t : T, T) outs(%t : T) -> T",
        "%r = linalg.add ins(%t : T) outs(%t : T) -> T",
        "%r = linalg.map ins(%t : T) outs(%t : T) (%a: f32, %b: f32) { %k = linalg.index 2 : index linalg.yield %a : f32 }",
        "%r = linalg.fill ins(%t : T) outs(%t : T) -> T",
        "%s = tensor.empty() : tensor<f32> %r = linalg.map { math.absf } ins(%s : tensor<f32>) outs(%t : T)",
        "%s = tensor.empty(%i) : tensor<?x8xf32> %r = linalg.map { math.absf } ins(%s : tensor<?x8xf32>) outs(%t : T)",
        "%s = tensor.empty() : tensor<f32> %r = tensor.dim %s, %i : tensor<f32>",
        "%s = memref.alloc() : memref<f32> %r = memref.dim %s, %i : memref<f32>",
        "%r = affine.apply affine_map<(a, b) -> (a)>(%i)",
        "scf.forall (%a, %b) in (4) {}",
    ];
    let message = |body: &str| {
        let text = format!("func.func @f(%t: T, %i: index, %f: f32) {{\n{body}\nreturn\n}}");
        read(&text.replace('T', "tensor<4x8xf32>")).unwrap_err().message
    };
    insta::assert_snapshot!(mistakes.map(message).join("\n"));
}

#[test]
fn a_rule_builds_and_tiles_a_named_op_of_its_own() {
    let rules = r#"
        Op linalg.outer { like linalg.fill; computes "i j: i, j -> i j", "add(out, mul(a, b))"; }
        Pattern => replace op<test.outer>(a: Value, b: Value, out: Value) with op<linalg.outer>([a, b], out);"#;
    let input = r#"func.func @f(%a: tensor<3xf16>, %b: tensor<128xf16>, %out: tensor<3x128xf32>) -> tensor<3x128xf32> {
        %r = "test.outer"(%a, %b, %out) : (tensor<3xf16>, tensor<128xf16>, tensor<3x128xf32>) -> tensor<3x128xf32>
        return %r : tensor<3x128xf32>
    }"#;
    Sandbox::with(&[("outer.rw", rules), ("in.mlir", input)])
        .run(&["opt", "in.mlir", "--rules", "outer.rw", "--rules", "iree/tile-large"])
        .exits(0)
        .prints("linalg.outer ins(%1, %2 : tensor<1xf16>, tensor<64xf16>)");
}

#[test]
fn ranges_are_as_tight_as_expected_and_hold_when_run() {
    let rules = "tests/structured/ranges.rw";
    rewarp(&["test", rules], "").exits(0);
    for rule in ["Enforce", "EnforceRange"] {
        rewarp(&["verify", "--rules", rules, "--rule", rule, "--cases", "30"], "").exits(0);
    }
}

#[test]
fn pad_fusion_with_neither_the_clamp_nor_the_guard_is_refuted() {
    let file = |path| builtin::file(path).unwrap().text().to_owned();
    let (pad, clamped) = (file("tiling/pad.rw"), "Min(Max(low - span.offset, 0), span.size)");
    assert!(pad.contains(clamped));
    let verify = |pad: &str| {
        let tiling = file("tiling/tiling.rw").replace("tiling/pad.rw", "own_pad.rw");
        let pack = file("iree/tile-level.rw").replace("tiling/tiling.rw", "own_tiling.rw");
        let tests = file("iree/tile-level.test.rw").replace("tile-level.rw", "pack.rw");
        let files = [
            ("own_pad.rw", pad),
            ("own_tiling.rw", &tiling),
            ("pack.rw", &pack),
            ("pack.test.rw", &tests),
        ];
        Sandbox::with(&files).run(&[
            "verify",
            "--rules",
            "pack.rw",
            "--set",
            "pad_guard=never",
            "--cases",
            "2",
        ])
    };
    // A copy of a pack passes only once all its branches have been taken.
    assert!(verify(&pad).stdout.contains("0 refuted"));
    verify(&pad.replace(clamped, "Max(low - span.offset, 0)")).exits(1);
}
