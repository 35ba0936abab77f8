//! Branches between blocks.

use super::{Check, Native};
use crate::text::parse::{Draft, Operand, Parsed, Parser};
use crate::text::print::Printer;
use crate::verify::Checked;
use crate::{Attr, AttrKind, Block, Module, Op, Type, Value};

pub(super) const NATIVES: &[Native] =
    &[Native { name: "switch", parse: parse_switch, print: print_switch }];

pub(super) const CHECKS: &[(&str, Check)] = &[
    ("cf.br", |module, op| check_edges(module, op, &[module.operands(op)])),
    ("cf.cond_br", |module, op| {
        check_edges(
            module,
            op,
            &[1, 2].map(|group| module.operand_group(op, group).unwrap_or_default()),
        )
    }),
    ("cf.switch", |module, op| {
        check_edges(
            module,
            op,
            &switch_edges(module, op).ok_or("has cases that do not fit its operands")?.1,
        )
    }),
];

fn check_edges(module: &Module, op: Op, passed: &[&[Value]]) -> Checked {
    let mut edges = module.successors(op).iter().zip(passed);
    edges.try_for_each(|(&target, values)| {
        module.check_types(
            "the values that it passes",
            values,
            &module.types(module.arguments(target)),
        )
    })
}

/// The value of each case, and what is passed to each successor, the default first.
fn switch_edges(module: &Module, op: Op) -> Option<(Vec<i64>, Vec<&[Value]>)> {
    let cases = module.attr(op, "case_values").map_or(Some(Vec::new()), Attr::as_ints)?;
    let (mut passed, mut rest) = (vec![module.operand_group(op, 1)?], module.operand_group(op, 2)?);
    for size in module.attr(op, "case_operand_segments")?.as_ints()? {
        let (values, later) = rest.split_at_checked(usize::try_from(size).ok()?)?;
        passed.push(values);
        rest = later;
    }
    (rest.is_empty()
        && passed.len() == cases.len() + 1
        && passed.len() == module.successors(op).len())
    .then_some((cases, passed))
}

/// `: ^block(%a : type)`.
fn parse_edge(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<Vec<Operand>> {
    parser.expect(":")?;
    draft.successors.push(parser.successor()?);
    if !parser.eat("(") {
        return Ok(Vec::new());
    }
    let operands = parser.typed_operands()?;
    parser.expect(")").map(|()| operands)
}

fn parse_switch(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let flag = parser.operand()?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    draft.group(&[flag.typed(ty)]);
    [",", "[", "default"].into_iter().try_for_each(|word| parser.expect(word))?;
    let default = parse_edge(parser, draft)?;
    draft.group(&default);
    let (mut cases, mut sizes, mut passed) = (Vec::new(), Vec::new(), Vec::new());
    while parser.eat(",") {
        cases.push(parser.integer()?);
        let operands = parse_edge(parser, draft)?;
        sizes.push(operands.len() as i64);
        passed.extend(operands);
    }
    parser.expect("]")?;
    draft.group(&passed);
    draft.set("case_operand_segments", Attr::dense_array(Type::int(32), &sizes));
    if !cases.is_empty() {
        draft.set("case_values", Attr::dense(Type::vector(&[cases.len() as i64], ty), cases));
    }
    parser.attr_dict(draft)
}

fn print_edge(
    printer: &mut Printer<'_>,
    case: impl std::fmt::Display,
    target: Block,
    passed: &[Value],
) {
    printer.newline();
    printer.display(format_args!("  {case}: "));
    printer.successor(target);
    if !passed.is_empty() {
        printer.text("(");
        printer.typed_values(passed);
        printer.text(")");
    }
}

fn print_switch(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (cases, passed) = switch_edges(module, op)?;
    if module
        .attr(op, "case_values")
        .is_some_and(|cases| !matches!(cases.kind(), AttrKind::Dense { .. }))
    {
        return None;
    }
    printer.text(" ");
    printer.typed_values(module.operand_group(op, 0)?);
    printer.text(", [");
    print_edge(printer, "default", module.successors(op)[0], passed[0]);
    for (i, case) in cases.into_iter().enumerate() {
        printer.text(",");
        print_edge(printer, case, module.successors(op)[i + 1], passed[i + 1]);
    }
    printer.newline();
    printer.text("]");
    printer.attr_dict(op, " ", |name| name == "case_values" || name == "case_operand_segments");
    Some(())
}
