//! Interfaces: which clause an op gets, from which files, and the mistakes in them.

use crate::support::Sandbox;

const LIBRARY: &str = r#"
Interface label(op: Op, prefix: String) -> String => "default";
fn quoted(text: String) -> String => "<" + text + ">";
extend Elementwise { label => "trait"; }
extend arith.addi | arith.negf { label => prefix + show(len(op.operands)); }
"#;

/// Marks each op with what `label` gives for it.
const LABELS: &str = r#"
Pattern Mark {
  let op = op<>;
  where len(op.results) > 0;
  rewrite op with { set_attribute(op, "label", label(op, "own ")); };
}
Pass Labels { once Mark; }
"#;

const KERNEL: &str = r#"
func.func @f(%x: i32) -> i32 {
  %0 = arith.constant 1 : i32
  %1 = arith.muli %x, %0 : i32
  %2 = arith.addi %1, %1 : i32
  %3 = "my.add"(%2, %2) : (i32, i32) -> i32
  %4 = "my.other"(%3, %3) : (i32, i32) -> i32
  return %4 : i32
}"#;

/// The labels of the kernel's ops after two files have run, which both include `LIBRARY`.
fn labels(first: &str, second: &str) -> Vec<String> {
    let [first, second] = [first, second].map(|text| format!("#include \"lib.rw\"\n{text}"));
    let files = [("lib.rw", LIBRARY), ("a.rw", &first), ("b.rw", &second), ("k.mlir", KERNEL)];
    let ran = Sandbox::with(&files).run(&["opt", "k.mlir", "-r", "a.rw", "-r", "b.rw"]);
    let output = ran.exits(0).stdout;
    let marks = output.split("label = \"").skip(1);
    marks.filter_map(|rest| Some(rest.split_once('"')?.0.to_owned())).collect()
}

#[test]
fn an_op_gets_its_own_clause_or_its_models_or_its_traits_or_the_default() {
    let ops = "Op my.add { like arith.addi; } Op my.other { form_of arith.addi; }";
    assert_eq!(labels(ops, LABELS), ["default", "trait", "own 2", "own 2", "trait"]);
    let own_operands =
        "Op my.add(a: i32, b: i32) -> (c: i32) { like arith.addi; syntax \"$a, $b attr-dict\"; }";
    assert_eq!(labels(own_operands, LABELS)[3..], ["trait", "default"]);
}

#[test]
fn clauses_of_an_earlier_file_beat_the_librarys_and_see_its_functions() {
    let earlier = r#"
        fn twice(text: String) -> String => text + text;
        Op my.add { like arith.addi; label => quoted(twice(show(lhs.type))); }
        extend arith.addi { label { let parts = [lhs, rhs, result]; return show(len(parts)); } }
        extend Pure { label => "pure"; }
        Op my.other(a: i32, b: i32) -> (c: i32);
        extend my.other { label => "extended"; }"#;
    assert_eq!(labels(earlier, LABELS), ["pure", "pure", "3", "<i32i32>", "extended"]);
}

#[test]
fn all_clauses_of_a_conjunctive_interface_have_to_hold() {
    let rules = r#"
        Interface all fits(op: Op, most: Int) => false;
        extend Elementwise { fits => len(op.operands) <= most; }
        extend arith.addi { fits { let same = lhs == rhs; where !same else "it doubles"; } }
        extend arith.muli { fits => true; }
        Pattern Mark {
          let op = op<>;
          where len(op.results) > 0;
          rewrite op with { set_attribute(op, "label", show([fits(op, 1), fits(op, 2)])); };
        }
        Pass Labels { once Mark; }"#;
    let (never, wide) = ("[false, false]", "[false, true]");
    assert_eq!(labels("", rules), [never, wide, never, never, never]);
}

#[test]
fn built_in_clauses_reach_a_copy_of_their_library_but_no_namesake() {
    let namesake = "Interface forwards(op: Op) -> Int => 0;\nfn f(op: Op) => forwards(op) + 1;";
    Sandbox::with(&[("own.rw", namesake)]).run(&["check", "own.rw"]).exits(0);

    let copy = include_str!("../../rules/lib/flow.rw").to_owned()
        + "Pattern { let op = op<scf.if>; erase op where len(forwards(op)) == 1; }";
    let kernel = "func.func @f(%c: i1) {\n scf.if %c { \"my.effect\"() : () -> () }\n return\n}";
    let sandbox = Sandbox::with(&[("copy.rw", &copy), ("k.mlir", kernel)]);
    assert!(!sandbox.run(&["opt", "k.mlir", "-r", "copy.rw"]).exits(0).stdout.contains("scf.if"));
}

#[test]
fn mistakes_are_named() {
    let declared = "Interface size(op: Op) -> Int => 0;\n";
    for (text, message) in [
        ("extend arith.addi { sise => 1; }", "did you mean `size`?"),
        ("extend arith.addi { forward => []; }", "did you mean `forwards`?"),
        ("extend arith.addi { size => \"x\"; }", "expected `Int`, found `String`"),
        ("extend arith.addi { size => lsh.index; }", "did you mean `lhs`?"),
        ("extend arith.addi { size => 1; size => 2; }", "`size` is given twice"),
        ("extend arith.addi { size => true else \"no\"; }", "belongs in a Pattern"),
        ("extend arith.addi { size { if true { return 1; } } }", "may end without returning"),
        ("extend arith.addi { traits Pure; }", "only adds clauses for interfaces"),
        ("extend arith.adi { size => 1; }", "did you mean `arith.addi`?"),
        ("Attr a.b(n: i32) { size => 1; }", "only an op has clauses"),
        ("Interface other(n: Int) -> Int => n;", "first parameter of an interface is the op"),
        ("Interface other(op: Op) => 1;", "declares its result type"),
    ] {
        let sandbox = Sandbox::with(&[("bad.rw", &format!("{declared}{text}"))]);
        let errors = sandbox.run(&["check", "bad.rw"]).exits(1).stderr;
        assert!(errors.contains(message), "{text}\n{errors}");
    }
}

#[test]
fn the_new_words_are_still_names() {
    let text = "fn extend(all: Int, Interface: Int) -> Int => all + Interface;\nlet form_of = extend(1, 2);";
    Sandbox::with(&[("old.rw", text)]).run(&["check", "old.rw"]).exits(0);
}

/// What `rewarp opt` says of a function with these arguments and this op.
fn refusal(rules: &str, arguments: &str, op: &str) -> String {
    let kernel = format!("tt.func @f({arguments}) {{\n  %0 = {op}\n  tt.return\n}}");
    let sandbox = Sandbox::with(&[("ops.rw", rules), ("k.ttir", &kernel)]);
    sandbox.run(&["opt", "k.ttir", "-r", "ops.rw"]).exits(2).stderr
}

#[test]
fn invalid_ops_are_refused_by_their_verify_clauses() {
    let arguments = "%m: tensor<8x4xf32>, %i: tensor<4xi32>, %j: tensor<2x2xi32>";
    let rules = "Op my.trans { like tt.trans; verify => order[0] != 0; }
        Op my.widen { like arith.extsi; }
        extend arith.addi { verify => lhs != rhs else \"adds a value to itself\"; }";
    let gather = |index: &str, ty: &str, axis: u8| {
        let result = ty.replace("i32", "f32");
        format!(
            "tt.gather %m[{index}] {{axis = {axis} : i32}} : (tensor<8x4xf32>, {ty}) -> {result}"
        )
    };
    let trans = |order: &str, shape: &str| {
        format!(
            "my.trans %m {{order = array<i32: {order}>}} : tensor<8x4xf32> -> tensor<{shape}xf32>"
        )
    };
    for (op, message) in [
        (gather("%i", "tensor<4xi32>", 9), "`tt.gather` has the axis 9, but 2 dimension(s)"),
        (gather("%i", "tensor<4xi32>", 0), "to differ along its axis alone"),
        (gather("%j", "tensor<2x2xi32>", 0), "to differ along its axis alone"),
        ("tt.cat %i, %i : tensor<4xi32> -> tensor<64xi32>".into(), "elements of both operands"),
        ("tt.unsplat %i : tensor<4xi32>".into(), "needs a tensor of one element"),
        ("arith.index_cast %i : tensor<4xi32> to tensor<4xi8>".into(), "`index` on one side"),
        ("tt.bitcast %i : tensor<4xi32> -> tensor<4xi8>".into(), "of the same width"),
        (trans("7, 7, 7", "4x8"), "`my.trans` needs `order` to be a permutation of 2 dimensions"),
        (trans("1, 0", "8x4"), "`my.trans` needs a result of the shape [4, 8]"),
        (trans("0, 1", "8x4"), "`my.trans` fails one of its checks"),
        ("my.widen %i : tensor<4xi32> to tensor<4xi8>".into(), "needs a result wider than i32"),
        ("arith.addi %i, %i : tensor<4xi32>".into(), "`arith.addi` adds a value to itself"),
    ] {
        let said = refusal(rules, arguments, &op);
        assert!(said.contains(message), "{op}\n{said}");
    }
}

#[test]
fn a_firing_that_breaks_a_verify_clause_is_an_error() {
    let rules = "extend arith.muli { verify => lhs != rhs else \"squares\"; }
        Pattern Square => replace op<arith.addi>(x: Value, x) with op<arith.muli>(x, x);";
    let sandbox = Sandbox::with(&[("square.rw", rules), ("k.mlir", KERNEL)]);
    let said = sandbox.run(&["opt", "k.mlir", "-r", "square.rw"]).exits(1).stderr;
    assert!(said.contains("`Square`") && said.contains("`arith.muli` squares"), "{said}");
}

#[test]
fn a_redeclared_op_keeps_the_clauses_that_still_fit_it() {
    let declare = |operand: &str| {
        format!(
            "Op tt.unsplat({operand}: Tensor) -> (result: element_of({operand})) {{
               attrs new: Unit; syntax \"${operand} attr-dict : type(${operand})\";
             }}"
        )
    };
    let (arguments, op) = ("%i: tensor<4xi32>", "tt.unsplat %i : tensor<4xi32>");
    assert!(refusal(&declare("src"), arguments, op).contains("needs a tensor of one element"));
    let kernel = format!("tt.func @f({arguments}) {{\n  %0 = {op}\n  tt.return\n}}");
    let sandbox = Sandbox::with(&[("ops.rw", &declare("input")), ("k.ttir", &kernel)]);
    sandbox.run(&["opt", "k.ttir", "-r", "ops.rw"]).exits(0);
}

#[test]
fn equiv_runs_what_an_op_means() {
    let function =
        |op: &str| format!("func.func @f(%x: f32) -> f32 {{\n  %0 = {op}\n  return %0 : f32\n}}");
    let equiv = |meaning: &str, other: &str| {
        let rules = format!(
            "Op my.neg(src: T) -> (result: T) {{ types T: f32; traits Pure; means => {meaning}; }}
             Op my.minus {{ like arith.negf; }}"
        );
        let [a, b] = ["\"my.neg\"(%x) : (f32) -> f32", other].map(function);
        let sandbox = Sandbox::with(&[("ops.rw", &rules), ("a.mlir", &a), ("b.mlir", &b)]);
        sandbox.run(&["equiv", "a.mlir", "b.mlir", "-r", "ops.rw"])
    };
    equiv("op<arith.negf>(src)", "arith.negf %x : f32").exits(0);
    equiv("op<my.minus>(src)", "arith.negf %x : f32").exits(0);
    equiv("op<arith.negf>(src)", "math.absf %x : f32").exits(1);
    equiv("op<my.neg>(src)", "arith.negf %x : f32").exits(3).prints("expand without end");
    equiv("op<arith.addi>(src, src)", "arith.negf %x : f32").exits(3).prints("invalid IR");
}

#[test]
fn a_rule_that_hangs_on_an_unknown_meaning_is_undecided() {
    let verify = |clause: &str| {
        let rules = format!(
            "Op my.neg(src: T) -> (result: T) {{ types T: f32; traits Pure, Elementwise; {clause} }}
             Pattern Twice => replace op<my.neg>(op<my.neg>(x: Value)) with x;"
        );
        Sandbox::with(&[("neg.rw", &rules)]).run(&["verify", "-r", "neg.rw", "--cases", "600"])
    };
    verify("").exits(3);
    verify("means => op<arith.negf>(src);").exits(0);
}

#[test]
fn a_packs_properties_do_not_bind_a_file_that_includes_it() {
    let rules = "#include \"arith/simplify.rw\"
        Pattern Halve {
          let one = op<arith.constant> {value = 1};
          let root = op<arith.shrui>(x: Value, one);
          where x.type.bits > 2;
          replace root with op<arith.divui>(x, op<arith.constant> {value = 2} -> (x.type));
        }
        Pass Own { once Halve; }";
    let sandbox = Sandbox::with(&[("own.rw", rules)]);
    sandbox.run(&["verify", "-r", "own.rw", "--cases", "100"]).exits(0);
}

#[test]
fn a_rule_cannot_build_a_constant_of_dynamic_shape() {
    let rules =
        "Pattern => replace op<arith.subi>(x: Value, x) with op<arith.constant> {value = 0};";
    let kernel = "func.func @f(%x: tensor<?xi32>) -> tensor<?xi32> {
        %0 = arith.subi %x, %x : tensor<?xi32>
        return %0 : tensor<?xi32>
    }";
    let sandbox = Sandbox::with(&[("zero.rw", rules), ("k.mlir", kernel)]);
    sandbox.run(&["opt", "k.mlir", "-r", "zero.rw"]).exits(1).says("needs a static shape");
}

#[test]
fn only_a_scaled_upcast_has_to_double_its_axis() {
    let opt = |op: &str| {
        let kernel = format!(
            "func.func @f(%x: tensor<32xf32>, %s: tensor<1xi8>) {{
               %0 = amdg.{op} %x scale %s {{axis = 0 : i32}} : tensor<32xf32>, tensor<1xi8> -> tensor<16xi8>
               return
             }}"
        );
        crate::support::rewarp(&["opt"], &kernel)
    };
    opt("scaled_downcast_fp4").exits(0);
    opt("scaled_upcast_fp4").exits(2).says("needs a result of the shape [64]");
}
