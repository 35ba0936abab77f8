//! The custom forms of structured ops.

use super::{Body, default_maps};
use crate::dialects::{Native, entry_arguments};
use crate::text::parse::{Draft, Parsed, Parser};
use crate::text::print::{Elide, Place, Printer};
use crate::{Attr, Module, Op, Symbol, Type};

pub(in crate::dialects) const NATIVES: &[Native] = &[
    Native { name: "linalg_generic", parse: parse_generic, print: print_generic },
    Native { name: "linalg_named", parse: parse_named, print: print_named },
    Native { name: "linalg_kind", parse: parse_kind, print: print_kind },
    Native { name: "linalg_kind_assigned", parse: parse_kind_assigned, print: print_kind_assigned },
    Native { name: "linalg_destination", parse: parse_destination, print: print_destination },
];

/// What `linalg.generic` writes in the dictionary before its operands.
const LEADING: [&str; 4] = ["doc", "indexing_maps", "iterator_types", "library_call"];
/// MLIR's cache, which shows in generic form only.
const MEMOIZED: &str = "linalg.memoized_indexing_maps";
/// The lists that `linalg.transpose`, `broadcast` and `reduce` write after their operands.
const LISTS: [&str; 2] = ["permutation", "dimensions"];

/// `ins(...) outs(...)`, either of which may be missing. Returns the operands' types, and how many are inputs.
fn parse_operands(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<(Vec<Type>, usize)> {
    for word in ["ins", "outs"] {
        let mut group = Vec::new();
        if parser.eat(word) {
            parser.expect("(")?;
            group = parser.typed_operands()?;
            parser.expect(")")?;
        }
        draft.group(&group);
    }
    Ok((draft.operands.iter().filter_map(|operand| operand.ty).collect(), draft.segments[0]))
}

fn print_operands(printer: &mut Printer<'_>, op: Op) {
    for (group, open) in [" ins(", " outs("].into_iter().enumerate() {
        if let Some(values @ [_, ..]) = printer.module.operand_group(op, group) {
            printer.text(open);
            printer.typed_values(values);
            printer.text(")");
        }
    }
}

fn print_results(printer: &mut Printer<'_>, op: Op) {
    let types = printer.module.types(printer.module.results(op));
    if !types.is_empty() {
        printer.text(" -> ");
        printer.result_types(&types);
    }
}

/// Text writes the cases of `iterator_types` as strings.
pub(in crate::dialects) fn parse_leading(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let start = parser.offset();
    let leading = parser.untyped_attr()?.as_dictionary().ok_or_else(|| {
        parser.error(
            parser.span_from(start),
            "expected a dictionary with `indexing_maps` and `iterator_types`",
        )
    })?;
    for &(name, value) in leading {
        let field = draft.info.spec.and_then(|spec| spec.attr(&name));
        draft.set(name, field.and_then(|field| field.kind.coerce(value)).unwrap_or(value));
    }
    Ok(())
}

pub(in crate::dialects) fn print_leading(printer: &mut Printer<'_>, op: Op, names: &[&str]) {
    let written = |&(name, value): &(Symbol, Attr)| match value.as_array() {
        Some(cases) if name == "iterator_types" => {
            let words = cases.iter().filter_map(|case| case.params().first()?.value.as_str());
            (name, Attr::array(words.map(Attr::string)))
        }
        _ => (name, value),
    };
    let attrs = printer.module.attrs(op).iter().filter(|entry| names.contains(&entry.0.as_str()));
    printer.text(" ");
    printer.dictionary(attrs.map(written), Place::Alone);
}

fn parse_generic(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    parse_leading(parser, draft)?;
    parser.attr_dict(draft)?;
    parse_operands(parser, draft)?;
    if parser.eat("attrs") {
        parser.expect("=")?;
        parser.attr_dict(draft)?;
    }
    parser.region(draft, &[])?;
    draft.result_types = parser.arrow_types()?.into();
    Ok(())
}

fn print_generic(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    print_leading(printer, op, &LEADING);
    print_operands(printer, op);
    printer.attr_dict(op, " attrs =  ", |name| LEADING.contains(&name.as_str()));
    printer.text(" ");
    printer.region(*printer.module.regions(op).first()?, Elide::default());
    print_results(printer, op);
    Some(())
}

/// Records the body that the declaration implies. The op began at `start`.
fn imply_body(
    parser: &mut Parser<'_>,
    draft: &mut Draft,
    types: &[Type],
    start: usize,
) -> Parsed<()> {
    let Some(spec) = draft.info.spec else { return Ok(()) };
    draft.body = Body::implied(spec, types, &draft.attrs).map_err(|fault| {
        parser.error(parser.span_from(start), format!("`{}` {fault}", spec.name))
    })?;
    parser.empty_region(draft);
    Ok(())
}

fn has_implied_body(module: &Module, op: Op) -> Option<()> {
    let body =
        Body::implied(module.spec(op)?, &module.types(module.operands(op)), module.attrs(op));
    body.ok()??.describes(module, module.entry_block(op, 0)?).then_some(())
}

fn parse_named(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let start = parser.offset();
    let is_listed = parser.eat("indexing_maps");
    if is_listed {
        parser.expect("=")?;
        draft.set("indexing_maps", parser.untyped_attr()?);
    }
    if parser.eat("<") {
        draft.attrs.extend(parser.dictionary()?.fields());
        parser.expect(">")?;
    }
    parser.attr_dict(draft)?;
    let (types, inputs) = parse_operands(parser, draft)?;
    parser.attr_dict(draft)?;
    draft.result_types = parser.arrow_types()?.into();
    let spec = draft.info.spec.filter(|spec| spec.attr("indexing_maps").is_some());
    if let Some(maps) = spec.and_then(|spec| default_maps(spec, &types, inputs, &draft.attrs)) {
        let maps = Attr::array(maps.into_iter().map(Attr::affine_map));
        draft.attrs.insert(0, ("indexing_maps".into(), maps));
    }
    imply_body(parser, draft, &types, start)
}

fn print_named(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    has_implied_body(module, op)?;
    let spec = module.spec(op)?;
    if !module.has_implied_maps(op) {
        printer.text(" indexing_maps = ");
        printer.attr(module.attr(op, "indexing_maps")?, Place::Alone);
    }
    let is_placed = |name: Symbol| {
        matches!(name.as_str(), "indexing_maps" | "kind") && spec.attr(&name).is_some()
    };
    printer.attr_dict(op, " ", |name| name == MEMOIZED || is_placed(name));
    print_operands(printer, op);
    print_results(printer, op);
    Some(())
}

/// `<add>`, and then as other named ops.
fn parse_kind(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    if let Some(field) = draft.info.spec.and_then(|spec| spec.attr("kind")) {
        draft.set("kind", parser.attr_of_class(&field.kind)?);
    }
    parse_named(parser, draft)
}

fn print_kind(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let kind = printer.module.enum_case(op, "kind")?;
    printer.display(format_args!(" <{kind}>"));
    print_named(printer, op)
}

/// `kind=#linalg.elementwise_kind<add>`, as LLVM 22 has it.
fn parse_kind_assigned(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    parser.expect("kind")?;
    parser.expect("=")?;
    parse_kind(parser, draft)
}

fn print_kind_assigned(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let kind = printer.module.attr(op, "kind")?;
    printer.text(" kind=");
    printer.attr(kind, Place::Alone);
    print_named(printer, op)
}

/// The operands of the one op in the short form `{ arith.addf }`: a reduction's accumulator comes
/// first, and a map does not read its output.
fn short_operands(arguments: usize, reduces: bool) -> Vec<usize> {
    let last = arguments.saturating_sub(1);
    reduces.then_some(last).into_iter().chain(0..last).collect()
}

/// `linalg.map`, `reduce`, `transpose` and `broadcast`, whose results go without saying.
fn parse_destination(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let (start, Some(spec)) = (parser.offset(), draft.info.spec) else { return Ok(()) };
    let is_implied = spec.formula.as_ref().is_some_and(|formula| formula.body.is_some());
    let mut payload = None;
    if !is_implied && parser.eat("{") {
        let name = parser.key()?;
        payload = Some((
            name,
            if parser.at("{") { parser.dictionary()?.fields().collect() } else { vec![] },
        ));
        parser.expect("}")?;
    }
    parser.attr_dict(draft)?;
    let (types, inputs) = parse_operands(parser, draft)?;
    draft.result_types = types[inputs..].iter().copied().filter(|ty| ty.is_tensor()).collect();
    for field in LISTS.iter().filter_map(|name| spec.attr(name)) {
        parser.expect(&field.name)?;
        parser.expect("=")?;
        draft.set(field.name, parser.attr_of_class(&field.kind)?);
    }
    parser.attr_dict(draft)?;
    if is_implied {
        return imply_body(parser, draft, &types, start);
    }
    if let Some((name, attrs)) = payload {
        let operands = short_operands(types.len(), spec.attr("dimensions").is_some());
        draft.body = Body::single(&types, name, operands, attrs);
        parser.empty_region(draft);
        return Ok(());
    }
    let arguments = parser.delimited("(", ")", Parser::argument)?;
    parser.region(draft, &arguments).map(drop)
}

/// The one op of a body that has a short form.
fn payload(module: &Module, op: Op) -> Option<Op> {
    let (block, types) = (module.entry_block(op, 0)?, module.types(module.operands(op)));
    let first = module.first_op(block)?;
    let operands = short_operands(types.len(), module.spec(op)?.attr("dimensions").is_some());
    let body = Body::single(&types, module.name(first), operands, module.attrs(first).to_vec())?;
    (types.len() > 1 && module.spec(first).is_some() && body.describes(module, block))
        .then_some(first)
}

fn print_destination(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let spec = module.spec(op)?;
    let is_implied = spec.formula.as_ref()?.body.is_some();
    let payload =
        if is_implied { has_implied_body(module, op).map(|()| None)? } else { payload(module, op) };
    if let Some(payload) = payload {
        printer.display(format_args!(" {{ {}", module.name(payload)));
        printer.attr_dict(payload, " ", |_| false);
        printer.text(" }");
    }
    print_operands(printer, op);
    for field in LISTS.iter().filter_map(|name| spec.attr(name)) {
        printer.display(format_args!(" {} = ", field.name));
        printer.attr_of_class(module.attr(op, field.name)?, &field.kind);
        printer.text(" ");
    }
    printer.attr_dict(op, " ", |name| spec.attr(&name).is_some());
    if !is_implied && payload.is_none() {
        let region = *module.regions(op).first()?;
        printer.name_arguments(region);
        printer.indented(|printer| {
            printer.newline();
            printer.text("(");
            printer.list(entry_arguments(module, op, 0).iter().copied(), Printer::argument);
            printer.text(") ");
            printer.region(region, Elide { arguments: true, terminator: false });
        });
    }
    Some(())
}
