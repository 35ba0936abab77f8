//! Laws of the matcher, the lints, the journal and the checker, on random rules.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use rewarp_dsl::program::{Phase, PhaseKind};
use rewarp_ir::{Module, Op};
use rewarp_rewrite::{Firing, Machine, Observer, Outcome, Settings, Val};

use super::{RULE_FILES, compile, parse, read, settings};
use crate::support::seeded;

/// Ops with few names, types and attributes, so that random patterns match often.
fn program() -> impl Strategy<Value = String> {
    let op = (
        select(vec!["a", "b"]),
        vec(any::<Index>(), 0..=2),
        select(vec!["", "{k = 1}", "{k = 2}"]),
        select(vec!["i32", "f32"]),
    );
    vec(op, 40).prop_map(|ops| {
        let (mut text, mut types) = ("%v0 = \"ex.start\"() : () -> i32\n".to_owned(), vec!["i32"]);
        for (name, operands, attrs, ty) in ops {
            let operands: Vec<usize> = operands
                .iter()
                .map(|index| types.len() - 1 - index.index(types.len().min(3)))
                .collect();
            let values: Vec<_> = operands.iter().map(|operand| format!("%v{operand}")).collect();
            let inputs: Vec<_> = operands.iter().map(|&operand| types[operand]).collect();
            text += &format!(
                "%v{} = \"ex.{name}\"({}) {attrs} : ({}) -> {ty}\n",
                types.len(),
                values.join(", "),
                inputs.join(", ")
            );
            types.push(ty);
        }
        text
    })
}

fn op_over(operand: impl Strategy<Value = String> + Clone) -> impl Strategy<Value = String> {
    let operands = prop_oneof![
        Just(String::new()),
        vec(operand.clone(), 0..=2).prop_map(|all| format!("({})", all.join(", "))),
        operand.clone().prop_map(|first| format!("({first}, _: ValueRange)")),
        (operand.clone(), operand).prop_map(|(a, b)| format!("(either({a}, {b}))")),
    ];
    let names = select(vec!["ex.a", "ex.b", "ex.a | ex.b", ""]);
    let attrs =
        select(vec!["", "", "", "{k = attr<\"1\">}", "{k = 2}", "{k = _: Attr}", "{k = none}"]);
    let results =
        select(vec!["", "", "", "-> (type<\"i32\">)", "-> (t)", "-> (_: TypeRange)", "-> ()"]);
    (names, operands, attrs, results).prop_map(|(name, operands, attrs, results)| {
        format!("op<{name}>{operands} {attrs} {results}")
    })
}

fn rule_set() -> impl Strategy<Value = String> {
    let leaf = select(vec!["_", "_", "x", "_: Value<t>", "_: Value<type<\"f32\">>"])
        .prop_map(str::to_owned);
    let operand = leaf.prop_recursive(2, 4, 2, |inner| op_over(inner).prop_map(|op| op + ".0"));
    let guard = select(vec![
        "true",
        "true",
        "len(root.operands) == 1",
        "root.0.type.bits == 32",
        "root is ex.a",
    ]);
    vec((op_over(operand), guard, 0..3), 12).prop_map(|rules| {
        let names: Vec<_> = (0..rules.len()).map(|n| format!("R{n}")).collect();
        let rule = |(name, (op, guard, benefit)): (&String, &(String, &str, i32))| {
            format!("Pattern {name} with benefit({benefit}) {{ let x: Value; let t: Type; let root = {op}; where {guard}; replace root with op<ex.done>; }}\n")
        };
        names.iter().zip(&rules).map(rule).collect::<String>() + &format!("Pass P {{ once reverse {}; }}", names.join(", "))
    })
}

/// What trying every rule on every op finds, and what the driver does.
#[derive(Default)]
struct Comparison {
    matches: Vec<(Op, Vec<usize>)>,
    fired: Vec<(Op, usize)>,
}

impl Observer for Comparison {
    fn phase_started(&mut self, machine: &mut Machine<'_>, phase: &Phase) {
        let PhaseKind::Once { rules, .. } = &phase.kind else { unreachable!() };
        for op in machine.module.ops(machine.module.body()).collect::<Vec<_>>() {
            let fires =
                |&rule: &usize| matches!(machine.probe(rule, op).unwrap().0, Outcome::Fired);
            self.matches.push((op, rules.patterns().iter().copied().filter(fires).collect()));
        }
    }

    fn fired(&mut self, _: &Module, firing: &Firing) {
        self.fired.push((firing.root, firing.pattern));
    }
}

/// Statements over the ops `a` and `b` and the values `v` and `w`, whether or not they make sense.
const EDITS: &[&str] = &[
    "erase a;",
    "replace a with b;",
    "replace a with op<ex.new>(v);",
    "replace_uses(v, w);",
    "clone(a);",
    "clone(a, [v: w]);",
    "clone(a, [v], [w.type]);",
    "at before(b) { move(a); }",
    "at after(v) { op<ex.new>(v, w) -> (v.type); }",
    "at end_of(a.body ?? b.block) { op<ex.new>(v); }",
    "set_operands(a, [v, w]);",
    "set_operand(operand_use(a, 0), v);",
    "set_type(v, w.type);",
    "set_attribute(a, \"n\", 1);",
    "set_attribute(a, \"value\", none);",
    "add_result(a, v.type);",
    "add_argument(a.block, v.type);",
    "add_block(a.region, [v.type]);",
    "clone_region(a.region, b.region);",
    "inline(a.block, a.block.arguments);",
    "remove(v);",
    "show([a, b]);",
    "in_order(walk(a) + [b] + v.users);",
    "where dominates(v, a) || is_pure(b) || a.next != b.previous;",
];

fn edits() -> impl Strategy<Value = String> {
    vec((select(EDITS), [0..100, 0..100, 0..100, 0..100]), 1..5).prop_map(|edits| {
        let block = |(edit, [a, b, v, w]): &(&str, [i32; 4])| {
            format!("if true {{ let (a, b, v, w) = (pick(ops, {a}), pick(ops, {b}), pick(values, {v}), pick(values, {w})); {edit} }}\n")
        };
        edits.iter().map(block).collect()
    })
}

/// Whether the rewrite was kept, and the module after it.
fn edited(statements: &str) -> (bool, Module) {
    let rules = format!(
        "fn pick<T>(list: List<T>, n: Int) -> T => list[n % len(list)];
         Pattern Edit {{
           let root = op<ex.odd>;
           let ops = walk(root.parent);
           let values = [value for one in ops for value in one.operands + one.results];
           rewrite root with {{ {statements} }};
         }}"
    );
    let (program, _) = compile(&rules).unwrap();
    let mut module = parse(&read("fixture.mlir").replace(
        "return %pair#0",
        "\"ex.keep\"(%half, %less, %read) : (tensor<4xf32>, i1, f32) -> ()\nreturn %pair#0",
    ))
    .unwrap();
    let once = Settings { max_rewrites: Some(1), ..settings() };
    let report = rewarp_rewrite::run(&program, &mut module, &once, &mut ());
    (report.is_ok_and(|report| report.firings == 1), module)
}

proptest! {
    #![proptest_config(seeded(40))]

    /// With the last op first, no firing changes what a later match sees.
    #[test]
    fn the_tree_and_the_lints_agree_with_trying_every_rule(rules in rule_set(), ir in program()) {
        let (program, warnings) = compile(&rules).unwrap();
        let mut seen = Comparison::default();
        rewarp_rewrite::run(&program, &mut parse(&ir).unwrap(), &settings(), &mut seen).unwrap();
        let best: Vec<_> = seen.matches.iter().rev().filter_map(|(op, rules)| Some((*op, *rules.first()?))).collect();
        prop_assert!(!best.is_empty());
        prop_assert_eq!(&seen.fired, &best);
        for (id, pattern) in program.patterns.iter().enumerate() {
            let is_said = |claim: &str| warnings.iter().any(|warning| warning.message.starts_with(&format!("`{}` {claim}", pattern.name)));
            prop_assert!(!is_said("can never") || seen.matches.iter().all(|(_, rules)| !rules.contains(&id)), "{}", pattern.name);
            prop_assert!(!is_said("is shadowed") || best.iter().all(|&(_, rule)| rule != id), "{}", pattern.name);
        }
    }

    #[test]
    fn an_analysis_reaches_the_least_fixpoint(edges in vec(vec(0..8, 0..3), 8), order in vec(0..8, 8)) {
        let (program, _) = compile(&format!(
            "let EDGES: List<List<Int>> = {edges:?};
             Analysis reached(node: Int) -> List<Int> from [] =>
               sorted(unique([node] + [far for next in EDGES[node] for far in reached(next)]));
             fn agrees() -> Bool => all(reached(n) == sorted(reachable([n], fn(m) => EDGES[m])) for n in {order:?});"
        )).unwrap();
        let agrees = program.export("agrees").unwrap().function;
        let verdict = Machine::new(&program, &mut parse("").unwrap(), &settings()).evaluate(agrees, &[]);
        prop_assert_eq!(verdict.unwrap(), Val::Bool(true));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_rewrite_is_all_or_nothing(edits in edits()) {
        let untouched = edited("").1.print();
        let (is_kept, module) = edited(&format!("{edits} where false;"));
        prop_assert!(!is_kept);
        prop_assert_eq!(&module.print(), &untouched);
        match edited(&edits) {
            (true, mut module) => {
                prop_assert_eq!(module.verify().err(), None);
                prop_assert_eq!(parse(&module.print()).err(), None);
            }
            (false, module) => prop_assert_eq!(&module.print(), &untouched),
        }
    }

    #[test]
    fn a_slip_in_a_rule_file_gets_a_located_error_or_runs(file in select(&RULE_FILES[..3]), at: Index, from: Index, inserts: bool) {
        let mut text = read(&format!("rules/{file}"));
        let tokens: Vec<_> = rewarp_syntax::tokenize(0, &text).unwrap().iter().map(|token| token.0..token.2).collect();
        let (at, word) = (at.get(&tokens).clone(), format!(" {} ", &text[from.get(&tokens).clone()]));
        text.replace_range(if inserts { at.start..at.start } else { at }, &word);
        match compile(&text) {
            Err(error) => prop_assert!(!error.labels.is_empty()),
            Ok((program, _)) => {
                for mut module in program.tests.iter().filter_map(|test| parse(&test.before.text).ok()) {
                    _ = rewarp_rewrite::run(&program, &mut module, &Settings { max_rewrites: Some(20), ..settings() }, &mut ());
                    prop_assert_eq!(module.verify().err(), None);
                }
            }
        }
    }
}
