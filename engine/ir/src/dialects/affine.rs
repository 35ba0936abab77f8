//! Affine maps applied to values: `affine_map<...>(%dim)[%symbol]`.

use super::{Check, Native, shapes};
use crate::text::parse::{Draft, Parsed, Parser};
use crate::text::print::{Place, Printer};
use crate::verify::{Checked, require};
use crate::{AffineMap, Attr, Module, Op, Type};

pub(super) const NATIVES: &[Native] = &[Native { name: "affine_map", parse, print }];

pub(super) const CHECKS: &[(&str, Check)] = &[
    ("affine.apply", |module, op| {
        require!(map(module, op)?.results.len() == 1, "needs a map with one result");
        Ok(())
    }),
    ("affine.min", check_extremum),
    ("affine.max", check_extremum),
    ("affine.delinearize_index", |module, op| check_basis(module, op, module.results(op).len())),
    ("affine.linearize_index", |module, op| {
        check_basis(module, op, module.named_operands(op, "indices").len())
    }),
];

fn map(module: &Module, op: Op) -> Result<&'static AffineMap, String> {
    let map = module.attr(op, "map").and_then(Attr::as_affine_map).ok_or("needs a map")?;
    let (wanted, given) = (map.dims + map.symbols, module.operands(op).len());
    require!(wanted == given, "has {given} operand(s) for a map of {wanted}");
    Ok(map)
}

fn check_extremum(module: &Module, op: Op) -> Checked {
    require!(!map(module, op)?.results.is_empty(), "needs a map with a result");
    Ok(())
}

/// The outermost index needs no bound.
fn check_basis(module: &Module, op: Op, indices: usize) -> Checked {
    let basis = shapes::mixed(module, op, "basis", "static_basis")?.len();
    require!(
        indices == basis || indices == basis + 1,
        "has {indices} indices for a basis of {basis}"
    );
    Ok(())
}

fn parse(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let start = parser.offset();
    let attr = parser.untyped_attr()?;
    let dims = parser.delimited("(", ")", Parser::operand)?;
    let symbols =
        if parser.at("[") { parser.delimited("[", "]", Parser::operand)? } else { Vec::new() };
    if attr.as_affine_map().is_none_or(|map| (map.dims, map.symbols) != (dims.len(), symbols.len()))
    {
        let message = "expected an affine map, with a value for each of its dimensions and symbols";
        return Err(parser.error(parser.span_from(start), message));
    }
    draft.set("map", attr);
    draft
        .operands
        .extend(dims.into_iter().chain(symbols).map(|operand| operand.typed(Type::index())));
    draft.result_types.push(Type::index());
    parser.attr_dict(draft)
}

fn print(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (dims, symbols) = module.operands(op).split_at(map(module, op).ok()?.dims);
    printer.text(" ");
    printer.attr(module.attr(op, "map")?, Place::Alone);
    printer.text("(");
    printer.values(dims);
    printer.text(")");
    if !symbols.is_empty() {
        printer.text("[");
        printer.values(symbols);
        printer.text("]");
    }
    printer.attr_dict(op, " ", |name| name == "map");
    Some(())
}
