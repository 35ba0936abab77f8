//! MLIR text as people have it: samples, untidy files, mistakes and limits.

use rewarp::builtin;
use rewarp_ir::{MAX_ATTR_DEPTH, MAX_REGION_DEPTH, Module, Source, chunks};

pub(crate) const SAMPLES: [&str; 3] = [
    include_str!("../ir/core.mlir"),
    include_str!("../ir/triton-3.9.ttgir"),
    include_str!("../ir/triton-3.6.ttgir"),
];

pub(crate) fn read(text: &str) -> Result<Module, rewarp_ir::Diagnostic> {
    let mut module = Module::parse(&Source::new("input.mlir", text), &builtin::registry())?;
    module.verify().map(|()| module)
}

fn print(text: &str) -> String {
    read(text).unwrap().print()
}

fn in_function(body: &str) -> String {
    format!("func.func @f(%a: i32, %x: f32) {{\n{body}\n  return\n}}\n")
}

#[test]
fn samples_come_back_byte_for_byte() {
    for sample in SAMPLES {
        assert_eq!(print(sample), sample);
    }
}

#[test]
fn generic_form_holds_the_same_ir() {
    for sample in SAMPLES {
        let generic = read(sample).unwrap().print_generic();
        assert!(!generic.contains(" func.func ") && !generic.contains(" tt.func "));
        assert_eq!(print(&generic), sample);
    }
}

#[test]
fn large_modules_print_like_small_ones() {
    let one = |n| {
        format!(
            "func.func @f{n}(%a: i32, %b: i32) {{\n  %0 = arith.subi %a, %a : i32\n  %1 = arith.subi %b, %0 : i32\n  %2 = arith.subi %1, %1 overflow<nsw> : i32\n  return\n}}\n"
        )
    };
    let text: String = (0..1000).map(one).collect();
    assert_eq!(print(&read(&text).unwrap().print_generic()), text);
}

#[test]
fn untidy_files_give_the_same_result() {
    for sample in SAMPLES {
        let untidy = sample.replace("\n  ", " // é\n\t").replace('\n', "\r\n");
        let untidy = format!("\u{feff}{}", untidy.trim_end());
        let without_resources = |text: &str| text.split("{-#").next().map(str::to_owned);
        assert_eq!(without_resources(&print(&untidy)), without_resources(sample));
    }
}

#[test]
fn locations_and_names_are_kept() {
    let text = r#"#start = loc("k.py":1:0)
func.func @f(%in: i32 loc("in"(#start))) {
  %sum = arith.addi %in, %in : i32 loc(#both)
  return loc(unknown)
} loc(#start)
#both = loc(fused[#start, "k.py":2:4 to :9])
"#;
    assert_eq!(print(text), text);
    assert_eq!(print(&read(text).unwrap().print_generic()), text);
}

#[test]
fn spellings_of_one_layout_are_one_type() {
    let text = "func.func @f(%a: tensor<8xf32, #ttg.dot_op<{parent=#x.y, opIdx=0, kWidth=0}>>)
        -> tensor<8xf32, #ttg.dot_op<{opIdx = 0, parent = #x.y}>> {
      return %a : tensor<8 x f32, #ttg.dot_op<{opIdx = 0, parent = #x.y}>>
    }";
    assert_eq!(print(text).matches("#ttg.dot_op<{opIdx = 0, parent = #x.y}>").count(), 3);
}

#[test]
fn a_field_that_triton_always_writes_is_filled_in() {
    let parse = |fields| {
        rewarp_ir::Attr::parse(
            &format!("#ttg.nvidia_mma<{{{fields}, warpsPerCTA = [4, 1]}}>"),
            &builtin::registry(),
        )
        .unwrap()
    };
    assert_eq!(parse("versionMajor = 2"), parse("versionMajor = 2, versionMinor = 0"));
    assert!(parse("versionMajor = 2").to_string().contains("versionMinor = 0"));
}

#[test]
fn dumps_are_cut_at_their_headers() {
    let dump = "// -----// IR Dump Before A //----- //\nmodule {\n}\n\n// -----\n\
                // -----// IR Dump Before B //----- //\r\nmodule {\n}\n";
    let headers = |split| {
        chunks(dump, split).iter().map(|chunk| chunk.header.map(str::len)).collect::<Vec<_>>()
    };
    assert_eq!(headers(false), [Some(38), Some(38)]);
    assert_eq!(headers(true), [Some(38), Some(8), Some(38)]);
}

#[test]
fn mistakes_are_located_and_named() {
    let mistakes = [
        "  %0 = arith.adi %a, %a : i32",
        "  %0 = mine.twice %a : i32",
        "  %0 = triton_gpu.convert_layout %a : i32 -> i32",
        "  %0 = arith.addi %a, %b : i32",
        "  %0 = arith.addi %a, %x : i32",
        "  %0 = arith.addi %a %a : i32",
        "  %0 = arith.cmpi sl, %a, %a : i32",
        "  %0 = arith.addi %1, %a : i32\n  %1 = arith.addi %a, %a : i32",
        "  %a = arith.constant 1 : i32",
        "  %0 = arith.constant 300 : i8",
        "  %0 = arith.extf %x : f32 to f16",
        "  %0 = tt.splat %x : f32 -> tensor<4xf32, #blocked>",
        "  %0 = scf.for %i = %a to %a step %a iter_args(%s = %x) -> (f32) : i32 {\n    scf.yield %i : i32\n  }",
        "  return",
    ];
    let report = |body: &str| format!("{}\n", read(&in_function(body)).unwrap_err());
    insta::assert_snapshot!(mistakes.map(report).join("\n"));
}

#[test]
fn a_stray_quote_in_an_unknown_attribute_is_refused() {
    let error = read("\"a.b\"() {c = #a.c<x\" y\n z>} : () -> ()\n").unwrap_err();
    assert_eq!(error.message, "this string is never closed");
}

#[test]
fn a_structured_op_must_list_dimensions_that_it_has() {
    for (name, list) in [("broadcast", "dimensions = [0]"), ("transpose", "permutation = []")] {
        let op = format!("linalg.{name} ins(%t : tensor<i8>) outs(%t : tensor<i8>) {list}");
        let error = read(&format!("%t = tensor.empty() : tensor<i8>\n%r = {op}\n")).unwrap_err();
        assert!(error.message.contains("indexing maps"), "{error}");
    }
}

#[test]
fn nesting_is_read_up_to_the_limits_and_refused_past_them() {
    let regions = |depth| "\"a.b\"() ({\n".repeat(depth) + &"}) : () -> ()\n".repeat(depth);
    assert_eq!(print(&regions(MAX_REGION_DEPTH)).lines().count(), 2 * MAX_REGION_DEPTH);
    let lists = |depth| {
        format!("\"a.b\"() {{c = {}{}}} : () -> ()\n", "[".repeat(depth), "]".repeat(depth))
    };
    assert_eq!(print(&lists(MAX_ATTR_DEPTH)), lists(MAX_ATTR_DEPTH));

    let doubling: String = (0..60).map(|i| format!("#a{} = [#a{i}, #a{i}]\n", i + 1)).collect();
    let refused = [
        (regions(100_000), "regions may nest 1000 deep"),
        (lists(100_000), "may nest 200 deep"),
        (format!("!t = {}", "!a.b<".repeat(100_000)), "may nest 200 deep"),
        (format!("!t = tensor<{}f32>", "1x".repeat(100_000)), "256 dimensions"),
        (format!("#a0 = 1\n{doubling}"), "64 MiB"),
    ];
    for (text, message) in refused {
        assert!(read(&text).unwrap_err().message.contains(message), "{message}");
    }
}

#[test]
fn built_in_declarations_are_valid() {
    let registry = builtin::registry();
    for path in builtin::paths().iter().filter(|path| path.starts_with("dialects/")) {
        let source = builtin::file(path).unwrap();
        let (declared, diagnostics) = rewarp_dsl::declare::declare_file(&source, &registry);
        assert_eq!(diagnostics, []);
        for op in declared.ops {
            let loaded = registry.op(&op.name).map(|spec| format!("{spec:?}"));
            assert_eq!(loaded, Some(format!("{op:?}")));
            assert_eq!(*path, format!("dialects/{}.rw", op.name.dialect()));
        }
    }
}

#[test]
fn mistakes_in_declarations_are_located_and_named() {
    let text = r#"Op plain;
Op a.types(x: Flaot);
Op a.relation(x: Any) -> (y: shape_of(z, i1));
Op a.clause { trait Pure; }
Op a.trait { traits pure; }
Op a.like { like a.missing; }
Op a.default { attrs n: i32 = "text"; }
Op a.format(x: Any) { syntax "$y attr-dict"; }
Op a.result() -> (y: Any) { syntax "attr-dict"; }
Op a.twice | a.twice;
Attr a.style { style curly; }
"#;
    let (declared, diagnostics) =
        rewarp_dsl::declare::declare_file(&Source::new("mine.rw", text), &builtin::registry());
    assert!(declared.is_empty());
    insta::assert_snapshot!(
        diagnostics.iter().map(|error| error.render(false)).collect::<String>()
    );
}

/// The page's blocks are a rule file, an input and what comes of it.
#[test]
fn the_manual_adds_a_dialect() {
    let page = include_str!("../../docs/dialects.md");
    let blocks: Vec<_> =
        page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect();
    let [("rw", rules), ("mlir", before), ("sh", _), ("mlir", after), ..] = blocks[..] else {
        panic!("the page no longer opens with its example")
    };
    assert!(read(before).unwrap_err().message.contains("is not declared"));
    let rules = rewarp::Rules::from_text("tile.rw", rules).unwrap();
    assert_eq!(rules.apply("kernel.mlir", before).unwrap().text(), after);
}

#[test]
fn spellings_that_the_compilers_accept_are_read() {
    let buffer = |end| format!("!ttg.memdesc<4x8xf32, #a.b, #ttg.shared_memory, mutable{end}>");
    let allocated = |end| {
        let (own, used) = (buffer(""), buffer(end));
        format!("%m = ttg.local_alloc : () -> {own}\nttg.local_dealloc %m : {used}")
    };
    assert!(read(&in_function(&allocated(", 8x8"))).is_err());
    let empty = "%t = tensor.empty() : tensor<f32>";
    assert!(
        read(&in_function(
            &format!("{empty}\n%s = tt.splat %t : tensor<f32> -> tensor<4xf32>")
                .replace("<f32>", "<2xf32>")
        ))
        .is_err()
    );
    for (written, printed) in [
        (allocated(", 4x8"), "mutable>\n  return"),
        (format!("{empty}\n%s = tt.splat %t : tensor<f32> -> tensor<4xf32>"), "tt.splat %t"),
        (
            format!("{empty}\n%r = linalg.fill ins(%x : f32) outs(%t : tensor<f32>) {{note}} -> tensor<f32>"),
            "linalg.fill {note} ins(",
        ),
        (
            "%t = tensor.empty() : tensor<32x32xf32, #ttg.amd_mfma<{warpsPerCTA = [1, 1], instrShape = [32, 32]}>>".into(),
            "#ttg.amd_mfma<{warpsPerCTA",
        ),
        (
            "%m, %v, %i = \"a.b\"() : () -> (memref<8x4xf32>, vector<2xindex>, index)
             iree_gpu.async_dma %m[%v, %i] to %m[%i, %i], vector<2x4xf32>
               : memref<8x4xf32> [vector<2xindex>, index], memref<8x4xf32>".into(),
            ": memref<8x4xf32> [vector<2xindex>, index], memref<8x4xf32>",
        ),
        ("%u = tti.experimental_fpsan_embed %x : (f32) -> i32".into(), "fpsan_embed %x : (f32) -> i32"),
    ] {
        let text = print(&in_function(&written));
        assert!(text.contains(printed), "{text}");
    }
}

#[test]
fn a_rule_may_name_an_undeclared_op_of_a_partial_dialect() {
    assert!(rewarp::Rules::from_text("r.rw", "Pattern => erase op<transform.my.step>;").is_ok());
    assert!(rewarp::Rules::from_text("r.rw", "Pattern => erase op<arith.my.step>;").is_err());
}
