//! `scf.forall`: a parallel loop whose bounds mix numbers and values.

use super::scf::{parse_assignments, print_assignments, print_results};
use super::{Check, Native, entry_arguments, shapes};
use crate::text::parse::{Draft, Operand, Parsed, Parser};
use crate::text::print::{Elide, Printer};
use crate::verify::{Checked, require};
use crate::{Attr, Module, Op, Type};

pub(super) const NATIVES: &[Native] = &[Native { name: "forall_loop", parse, print }];

pub(super) const CHECKS: &[(&str, Check)] =
    &[("scf.forall", |module, op| bounds(module, op).map(drop))];

/// The operand group and the attribute of the lower bounds, the upper bounds and the steps.
const BOUNDS: [(&str, &str); 3] =
    [("lower", "staticLowerBound"), ("upper", "staticUpperBound"), ("steps", "staticStep")];

fn parse_bound(parser: &mut Parser<'_>, word: &str) -> Parsed<(Vec<i64>, Vec<Operand>)> {
    let mut operands = Vec::new();
    parser.expect(word)?;
    Ok((parser.delimited("(", ")", |parser| parser.size_or_operand(&mut operands))?, operands))
}

fn parse(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let mut arguments =
        parser.delimited("(", ")", |parser| Ok(parser.argument_name()?.typed(Type::index())))?;
    let all = |value| (vec![value; arguments.len()], Vec::new());
    let bounds = match parser.at("in") {
        true => [all(0), parse_bound(parser, "in")?, all(1)],
        false => {
            [parse_bound(parser, "=")?, parse_bound(parser, "to")?, parse_bound(parser, "step")?]
        }
    };
    for ((numbers, operands), (_, name)) in bounds.into_iter().zip(BOUNDS) {
        draft.set(name, Attr::dense_array(Type::int(64), &numbers));
        draft.group(&operands);
    }
    let (shared, mut inits) =
        if parser.eat("shared_outs") { parse_assignments(parser)? } else { Default::default() };
    let start = parser.offset();
    draft.result_types = parser.arrow_types()?.into();
    parser.assign_types(&mut inits, &draft.result_types, start)?;
    draft.group(&inits);
    arguments.extend(
        shared.into_iter().zip(&draft.result_types).map(|(argument, &ty)| argument.typed(ty)),
    );
    parser.body(draft, &arguments)?;
    parser.attr_dict(draft)
}

fn print(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (bounds, region) = (bounds(module, op).ok()?, *module.regions(op).first()?);
    let (indices, shared) = entry_arguments(module, op, 0).split_at(bounds[0].len());
    let is_normalized =
        bounds[0].iter().all(|&lower| lower == 0) && bounds[2].iter().all(|&step| step == 1);
    printer.name_arguments(region);
    printer.text(" (");
    printer.values(indices);
    printer.text(")");
    let openings: &[_] =
        if is_normalized { &[(1, " in (")] } else { &[(0, " = ("), (1, " to ("), (2, " step (")] };
    for &(bound, open) in openings {
        printer.text(open);
        printer.sizes(&bounds[bound], module.named_operands(op, BOUNDS[bound].0));
        printer.text(")");
    }
    if !shared.is_empty() {
        printer.text(" shared_outs");
        print_assignments(printer, shared, module.named_operands(op, "outputs"));
        print_results(printer, op, true);
    }
    printer.text(" ");
    printer.region(region, Elide { arguments: true, terminator: shared.is_empty() });
    printer.attr_dict(op, " ", |name| BOUNDS.iter().any(|bound| name == bound.1));
    Some(())
}

/// The bounds and steps of a loop that is well formed.
fn bounds(module: &Module, op: Op) -> Result<Vec<Vec<i64>>, String> {
    let bounds = BOUNDS.iter().map(|(group, name)| shapes::mixed(module, op, group, name));
    let bounds = bounds.collect::<Result<Vec<_>, _>>()?;
    check_loops(module, op, &bounds).map(|()| bounds)
}

fn check_loops(module: &Module, op: Op, bounds: &[Vec<i64>]) -> Checked {
    let loops = bounds[0].len();
    require!(
        bounds.iter().all(|bound| bound.len() == loops),
        "needs two bounds and a step for each loop"
    );
    let mapped = module.attr(op, "mapping").and_then(Attr::as_array).map_or(0, <[_]>::len);
    require!(mapped == 0 || mapped >= loops, "has {loops} loop(s), but its `mapping` has {mapped}");
    let arguments =
        [vec![Type::index(); loops], module.types(module.named_operands(op, "outputs"))].concat();
    module.check_types("its block arguments", entry_arguments(module, op, 0), &arguments)
}
