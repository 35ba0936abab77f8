//! `arith.select`, the widths of casts, and the shapes of constants.

use std::cmp::Ordering;

use super::{Check, Native};
use crate::text::parse::{Draft, Parsed, Parser};
use crate::text::print::Printer;
use crate::verify::{Checked, require};
use crate::{Module, Op, Type};

pub(super) const NATIVES: &[Native] =
    &[Native { name: "select", parse: parse_select, print: print_select }];

const WIDENS: Check = |module, op| check_width(module, op, Ordering::Greater, "wider than");
const NARROWS: Check = |module, op| check_width(module, op, Ordering::Less, "narrower than");

pub(super) const CHECKS: &[(&str, Check)] = &[
    ("arith.extf", WIDENS),
    ("arith.extsi", WIDENS),
    ("arith.extui", WIDENS),
    ("arith.truncf", NARROWS),
    ("arith.trunci", NARROWS),
    ("arith.bitcast", |module, op| check_width(module, op, Ordering::Equal, "as wide as")),
    ("arith.constant", |module, op| {
        let is_dynamic = |ty: Type| ty.is_tensor() && ty.element_count().is_none();
        let mut types = module.results(op).iter().map(|&result| module.ty(result));
        require!(!types.any(is_dynamic), "needs a static shape");
        Ok(())
    }),
];

fn check_width(module: &Module, op: Op, wanted: Ordering, words: &str) -> Checked {
    let (&[source], &[result]) = (module.operands(op), module.results(op)) else { return Ok(()) };
    let [source, result] = [source, result].map(|value| module.ty(value).element());
    require!(
        result.bit_width().cmp(&source.bit_width()) == wanted,
        "needs a result {words} {source}, which {result} is not"
    );
    Ok(())
}

/// The condition's type is written only if it is not `i1`.
fn parse_select(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let start = parser.offset();
    draft.operands = parser.operands()?.into();
    parser.attr_dict(draft)?;
    parser.expect(":")?;
    let first = parser.ty()?;
    let (condition, ty) =
        if parser.eat(",") { (first, parser.ty()?) } else { (Type::bool(), first) };
    draft.result_types.push(ty);
    parser.assign_types(&mut draft.operands, &[condition, ty, ty], start)
}

fn print_select(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (operands @ &[condition, ..], &[result]) = (module.operands(op), module.results(op)) else {
        return None;
    };
    printer.text(" ");
    printer.values(operands);
    printer.attr_dict(op, " ", |_| false);
    printer.text(" : ");
    if !module.ty(condition).is_bool() {
        printer.type_of(condition);
        printer.text(", ");
    }
    printer.type_of(result);
    Some(())
}
