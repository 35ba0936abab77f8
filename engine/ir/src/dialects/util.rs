//! IREE's globals, and its assumptions about integers.

use super::{Check, Native};
use crate::text::VISIBILITIES;
use crate::text::parse::{Draft, Parsed, Parser};
use crate::text::print::{Place, Printer};
use crate::verify::require;
use crate::{Attr, Module, Op};

pub(super) const NATIVES: &[Native] = &[
    Native { name: "assumptions", parse: parse_assumptions, print: print_assumptions },
    Native { name: "global_value", parse: parse_global, print: print_global },
];

pub(super) const CHECKS: &[(&str, Check)] = &[("util.assume.int", |module, op| {
    require!(assumptions(module, op).is_some(), "needs a list of assumptions for each operand");
    Ok(())
})];

const ASSUMPTION: &str = "util.int.assumption";

fn assumptions(module: &Module, op: Op) -> Option<Vec<&'static [Attr]>> {
    let rows = module.attr(op, "assumptions")?.as_array()?;
    let is_assumption = |attr: &Attr| attr.dialect_name().is_some_and(|name| name == ASSUMPTION);
    let row = |row: &Attr| row.as_array().filter(|row| row.iter().all(is_assumption));
    rows.iter().map(row).collect::<Option<_>>().filter(|_| rows.len() == module.operands(op).len())
}

/// `%a<umin = 1>, %b[<udiv = 4>, <umax = 3>] : index, index`.
fn parse_assumptions(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let one = |parser: &mut Parser<'_>| parser.dialect_attr(ASSUMPTION.into(), parser.offset());
    let mut rows = Vec::new();
    while rows.is_empty() || parser.eat(",") {
        draft.operands.push(parser.operand()?);
        rows.push(Attr::array(if parser.at("[") {
            parser.delimited("[", "]", one)?
        } else {
            vec![one(parser)?]
        }));
    }
    draft.set("assumptions", Attr::array(rows));
    parser.expect(":")?;
    let start = parser.offset();
    draft.result_types = parser.types()?.into();
    parser.assign_types(&mut draft.operands, &draft.result_types, start)?;
    parser.attr_dict(draft)
}

fn print_assumptions(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (rows, operands) =
        (assumptions(module, op).filter(|rows| !rows.is_empty())?, module.operands(op));
    let separate = |printer: &mut Printer<'_>| {
        if rows.len() > 1 { printer.newline() } else { printer.text(" ") }
    };
    printer.text(if rows.len() > 1 { " " } else { "" });
    printer.indented(|printer| {
        printer.indented(|printer| {
            for (i, (&operand, row)) in operands.iter().zip(&rows).enumerate() {
                printer.text(if i > 0 { ", " } else { "" });
                separate(printer);
                printer.value(operand);
                printer.text(if row.len() == 1 { "" } else { "[" });
                printer.list(*row, |printer, assumption| match assumption.params() {
                    [] => printer.text("<>"),
                    params => printer.attr_body(params),
                });
                printer.text(if row.len() == 1 { "" } else { "]" });
            }
        });
        separate(printer);
    });
    printer.text(": ");
    printer.types_of(operands);
    printer.attr_dict(op, " ", |name| name == "assumptions");
    Some(())
}

/// `private mutable @name {attrs} : type = value`, where a value that has the type stands alone.
fn parse_global(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    if VISIBILITIES.contains(&parser.spelling()) {
        draft.set("sym_visibility", Attr::string(parser.take()));
    }
    if parser.eat("mutable") {
        draft.set("is_mutable", Attr::unit());
    }
    draft.set("sym_name", Attr::string(&parser.symbol_name()?));
    parser.attr_dict(draft)?;
    let mut ty = parser.eat(":").then(|| parser.ty()).transpose()?;
    if parser.eat("=") {
        let value = parser.attr()?;
        draft.set("initial_value", value);
        ty = ty.or(value.ty());
    }
    draft.set(
        "type",
        Attr::of_type(ty.ok_or_else(|| parser.expected("`:` and the global's type"))?),
    );
    Ok(())
}

fn print_global(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (ty, value) = (module.attr(op, "type")?.as_type()?, module.attr(op, "initial_value"));
    if let Some(visibility) = module.attr(op, "sym_visibility") {
        printer.display(format_args!(
            " {}",
            visibility.as_str().filter(|word| VISIBILITIES.contains(word))?
        ));
    }
    printer.text(if module.attr(op, "is_mutable").is_some() { " mutable " } else { " " });
    printer.symbol_name(module.attr(op, "sym_name")?.as_str()?);
    let spec = module.spec(op)?;
    printer.attr_dict(op, " ", |name| spec.attr(&name).is_some() && name != "inlining_policy");
    if value.and_then(Attr::ty) != Some(ty) {
        printer.text(" : ");
        printer.ty(ty);
    }
    if let Some(value) = value {
        printer.text(" = ");
        printer.attr(value, Place::Alone);
    }
    Some(())
}
