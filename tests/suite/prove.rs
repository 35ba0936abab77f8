//! `rewarp prove`. Without an SMT solver on the PATH, only its refusal can be tested.

use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use rewarp::{builtin, targets};
use rewarp_ir::{AttrClass, Module, OpSpec, Source};
use rewarp_prove::{Equivalence, Options, Solvers, encoded_ops, prove_equivalence};
use rewarp_verify::equiv::{self, Effort, Verdict};

use crate::support::seeded;

#[test]
fn without_a_solver_it_says_how_to_get_one() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rewarp"));
    let done = command.args(["prove", "--rules", "arith/simplify"]).env("PATH", "").output();
    let done = done.unwrap();
    assert_eq!(done.status.code(), Some(2));
    assert!(String::from_utf8(done.stderr).unwrap().contains("z3-solver"));
}

#[test]
fn the_manual() {
    if Solvers::find().is_some() {
        crate::pages::check("docs/prove.md");
    }
}

const TYPES: [&str; 8] = ["i1", "i8", "i32", "i64", "index", "f16", "f32", "f64"];
/// The proofs know of these only that they are functions.
const OPAQUE: &str =
    "remf rsqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan
    atan2 sinh cosh tanh asinh acosh atanh erf erfc powf";
/// With the other flags the interpreter has no one right answer.
const FLAGS: [&str; 4] = ["nsw", "nuw", "nnan", "ninf"];

fn width(ty: &str) -> u32 {
    ty[1..].parse().unwrap_or(64)
}

/// Edge values of both kinds of number, and arbitrary bits.
fn bits() -> impl Strategy<Value = (u64, Option<f64>)> {
    let floats = vec![0.0, -0.0, 1.0, -1.5, 2.5, 0.1, 128.0, 1e-7, 3e9, f64::INFINITY, f64::NAN];
    let edge = (0..64u32, -1..=1i64).prop_map(|(bit, by)| (1u64 << bit).wrapping_add_signed(by));
    let integers = prop_oneof![0..9u64, (1..4u64).prop_map(u64::wrapping_neg), edge, any::<u64>()];
    (integers, prop::option::weighted(0.7, select(floats)))
}

fn literal(ty: &str, (bits, float): (u64, Option<f64>)) -> String {
    let kind = rewarp_ir::FloatKind::from_name(ty);
    let bits = kind.zip(float).map_or(bits, |(kind, value)| kind.encode(value));
    let bits = bits & u64::MAX >> (64 - width(ty));
    if kind.is_some() { format!("0x{bits:X}") } else { (bits as i64).to_string() }
}

fn parse(body: &str) -> Option<Module> {
    let text = format!("func.func @f() -> i64 {{\n{body}\nreturn %out : i64\n}}");
    let mut module = Module::parse(&Source::new("f.mlir", text), &builtin::registry()).ok()?;
    module.verify().ok().map(|()| module)
}

/// A use of the op on constants, whose result comes out as bits. All NaNs come out the same.
fn application(
    spec: &OpSpec,
    [from, to]: [&str; 2],
    values: &[(u64, Option<f64>)],
    picks: &[usize],
) -> String {
    let (mut text, mut operands, mut types) = (String::new(), Vec::new(), Vec::new());
    for (index, &value) in values[..spec.operands.len()].iter().enumerate() {
        let ty = if spec.name == "arith.select" && index == 0 { "i1" } else { from };
        text += &format!("%{index} = arith.constant {} : {ty}\n", literal(ty, value));
        operands.push(format!("%{index}"));
        types.push(ty);
    }
    let attributes = spec.attrs.iter().zip(&picks[1..]).filter_map(|(field, pick)| {
        let value = match &field.kind {
            AttrClass::Unit => (pick % 2 == 0).then(|| "unit".to_owned())?,
            AttrClass::Enum(cases) if cases.separator.is_some() => {
                let flags = cases.cases.iter().filter(|case| FLAGS.contains(&&*case.0));
                cases.attr_of(&flags.chain(&cases.cases[..1]).nth(pick % 4)?.0)?.to_string()
            }
            AttrClass::Enum(cases) if !field.optional || spec.name == "arith.truncf" => {
                cases.attr_of(&cases.cases[pick % cases.cases.len()].0)?.to_string()
            }
            _ => return None,
        };
        Some(format!("{} = {value}", field.name))
    });
    let results = match spec.results.len() {
        1 => vec![to],
        _ => vec![to, if spec.name == "arith.addui_extended" { "i1" } else { to }],
    };
    text += &format!(
        "%r:{} = \"{}\"({}) <{{{}}}> : ({}) -> ({})\n",
        results.len(),
        spec.name,
        operands.join(", "),
        attributes.collect::<Vec<_>>().join(", "),
        types.join(", "),
        results.join(", ")
    );
    let position = picks[0] % results.len();
    let (result, ty) = (format!("%r#{position}"), results[position]);
    let int = format!("i{}", width(ty));
    text += &match &ty[..2] {
        "in" => format!("%bits = arith.index_cast {result} : index to i64\n"),
        _ if ty == int => format!("%bits = arith.ori {result}, {result} : {ty}\n"),
        _ => format!(
            "%nan = arith.cmpf uno, {result}, {result} : {ty}
             %mark = arith.constant 0x1 : {ty}
             %number = arith.select %nan, %mark, {result} : {ty}
             %bits = arith.bitcast %number : {ty} to {int}\n"
        ),
    };
    text + &match width(ty) {
        64 => "%out = arith.ori %bits, %bits : i64".to_owned(),
        _ => format!("%out = arith.extui %bits : {int} to i64"),
    }
}

#[test]
fn the_encoding_of_each_op_agrees_with_the_interpreter() {
    let Some(solvers) = Solvers::find() else { return };
    let options = Options { solvers, timeout: Duration::from_secs(60), types: None };
    let difference = |before: &Module, after: &Module| {
        let quick = equiv::Options::default().effort(Effort::Quick);
        match equiv::compare(before, after, targets::layouts(), &quick) {
            Verdict::Different(difference) => Some(difference.before),
            _ => None,
        }
    };
    let refines = |before: &Module, after: &Module| {
        let verdict = prove_equivalence(before, after, targets::layouts(), &options);
        matches!(verdict, Equivalence::Proved)
    };
    let constant = |value: &str| parse(&format!("%out = arith.constant {value} : i64")).unwrap();
    let poison = parse("%out = ub.poison : i64").unwrap();
    let trap = parse("%0 = arith.constant 0 : i64\n%out = arith.divsi %0, %0 : i64").unwrap();

    // Every case holds the first two. A splat only passes its operand's lane on.
    let others = ["arith.constant", "ub.poison", "tt.splat"];
    for name in encoded_ops().filter(|name| !others.contains(name)) {
        let spec = builtin::registry().op(name).unwrap();
        let is_opaque = OPAQUE.split_whitespace().any(|op| name.split_once('.').unwrap().1 == op);
        let fits = |types: &[&str; 2]| {
            !(name.ends_with("bitcast") && types.contains(&"index"))
                && parse(&application(spec, *types, &[(1, None); 3], &[0; 5])).is_some()
        };
        let pairs = TYPES.iter().flat_map(|&from| TYPES.map(|to| [from, to]));
        let cases = (select(Vec::from_iter(pairs.filter(fits))), [bits(), bits(), bits()]);
        let cases = (cases, any::<[usize; 5]>());
        let outcome = TestRunner::new(seeded(12)).run(&cases, |((types, values), picks)| {
            let text = application(spec, types, &values, &picks);
            let program = parse(&text).unwrap();
            let agrees = match difference(&program, &poison) {
                Some(_) if is_opaque => !refines(&program, &poison),
                // Zeros of either sign, or the bits of a NaN, leave the result open.
                Some(value) if difference(&program, &constant("7777")).is_none() => {
                    value != "7777" && refines(&poison, &program)
                }
                Some(value) => {
                    let value = constant(&value);
                    refines(&program, &value) && refines(&value, &program)
                }
                None if difference(&program, &trap).is_some() => {
                    (is_opaque || refines(&program, &poison)) && refines(&poison, &program)
                }
                None => refines(&program, &trap),
            };
            prop_assert!(agrees, "{text}");
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{name}: {failure}"));
    }
}
