//! The vector ops whose attributes or result types follow from their operands' shapes.

use super::{Native, linalg};
use crate::text::parse::{Draft, Operand, Parsed, Parser};
use crate::text::print::Printer;
use crate::{AffineExpr, AffineMap, Attr, Op, Type, Value};

pub(super) const NATIVES: &[Native] = &[
    Native { name: "contraction", parse: parse_contraction, print: print_contraction },
    Native { name: "masked", parse: parse_masked, print: print_masked },
    Native { name: "outer_product", parse: parse_outer_product, print: print_outer_product },
    Native { name: "shuffle", parse: parse_shuffle, print: print_shuffle },
    Native { name: "to_elements", parse: parse_to_elements, print: print_to_elements },
    Native { name: "transfer", parse: parse_transfer, print: print_transfer },
];

/// More results than this are not spelled by one type.
const MAX_ELEMENTS: i64 = 1 << 20;
const LEADING: [&str; 4] = ["fastmath", "indexing_maps", "iterator_types", "kind"];

/// `attr-dict : type, ...`, with a type for each of the first `count` operands.
fn parse_types(parser: &mut Parser<'_>, draft: &mut Draft, count: usize) -> Parsed<Vec<Type>> {
    parser.attr_dict(draft)?;
    parser.expect(":")?;
    let (start, types) = (parser.offset(), parser.types()?);
    let count = count.min(draft.operands.len());
    parser.assign_types(&mut draft.operands[..count], &types, start).map(|()| types)
}

fn print_types(printer: &mut Printer<'_>, op: Op, values: &[Value], written: &[&str]) {
    printer.attr_dict(op, " ", |name| written.contains(&name.as_str()));
    printer.text(" : ");
    printer.types_of(values);
}

fn print_operands<'m>(printer: &mut Printer<'m>, op: Op) -> &'m [Value] {
    let operands = printer.module.operands(op);
    printer.text(" ");
    printer.values(operands);
    operands
}

fn parse_contraction(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    linalg::parse_leading(parser, draft)?;
    draft.operands = parser.operands()?.into();
    parse_types(parser, draft, 2)?;
    parser.expect("into")?;
    draft.result_types.push(parser.ty()?);
    Ok(())
}

fn print_contraction(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let is_exact = printer.module.enum_case(op, "fastmath").is_some_and(|flags| flags == "none");
    linalg::print_leading(printer, op, &LEADING[usize::from(is_exact)..]);
    let operands = print_operands(printer, op);
    print_types(printer, op, operands.get(..2)?, &LEADING);
    printer.text(" into ");
    printer.types_of(printer.module.results(op));
    Some(())
}

/// `%mask { op } : type -> types`, where the results of `op` are yielded without saying.
fn parse_masked(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    draft.operands = parser.operands()?.into();
    let region = parser.body(draft, &[])?;
    if let Some(end) = draft.implied.last().copied()
        && let Some(masked) = parser.module.prev_op(end)
        && parser.module.blocks(region).len() == 1
    {
        let results = parser.module.results(masked).to_vec();
        parser.module.set_operands(end, &results);
        parser.module.commit();
    }
    parse_types(parser, draft, 1)?;
    if parser.eat("->") {
        draft.result_types =
            if parser.at("(") { parser.result_types()? } else { parser.types()? }.into();
    }
    Ok(())
}

fn print_masked(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let &[masked, end] = &module.ops(module.entry_block(op, 0)?).collect::<Vec<_>>()[..] else {
        return None;
    };
    (module.operands(end) == module.results(masked) && module.attrs(end).is_empty())
        .then_some(())?;
    let mask = print_operands(printer, op).get(..1)?;
    printer.text(" { ");
    printer.op_without_results(masked);
    printer.text(" }");
    print_types(printer, op, mask, &[]);
    if !module.results(op).is_empty() {
        printer.text(" -> ");
        printer.types_of(module.results(op));
    }
    Some(())
}

/// The result of an outer product, or of a vector times a scalar.
fn outer_product_type(lhs: Type, rhs: Type) -> Type {
    use crate::TypeKind::Vector;
    match (lhs.kind(), rhs.kind()) {
        (Vector { shape, element, scalable }, Vector { shape: columns, scalable: inner, .. }) => {
            Type::new(Vector {
                shape: [&shape[..], columns].concat(),
                element: *element,
                scalable: scalable
                    .iter()
                    .copied()
                    .chain(inner.iter().map(|dim| dim + shape.len()))
                    .collect(),
            })
        }
        _ => lhs,
    }
}

fn parse_outer_product(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    draft.operands = parser.operands()?.into();
    let [lhs, rhs] = parse_types(parser, draft, 2)?[..] else {
        return Err(parser.expected("two types"));
    };
    draft.result_types.push(outer_product_type(lhs, rhs));
    Ok(())
}

fn print_outer_product(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let operands = print_operands(printer, op).get(..2)?;
    let implied = outer_product_type(module.ty(operands[0]), module.ty(operands[1]));
    (module.types(module.results(op)) == [implied]).then(|| print_types(printer, op, operands, &[]))
}

fn shuffled_type(source: Type, picked: usize) -> Type {
    let inner = source.shape().and_then(|shape| shape.get(1..)).unwrap_or_default();
    source.with_shape(&[&[picked as i64], inner].concat())
}

fn parse_shuffle(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    draft.operands = parser.operands()?.into();
    let mask = parser.delimited("[", "]", Parser::integer)?;
    draft.set("mask", Attr::dense_array(Type::int(64), &mask));
    let types = parse_types(parser, draft, 2)?;
    draft.result_types.push(shuffled_type(types[0], mask.len()));
    Ok(())
}

fn print_shuffle(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (mask, operands) = (module.attr(op, "mask")?.as_ints()?, print_operands(printer, op));
    printer.text(" ");
    printer.mixed(&mask, &[]);
    let implied = shuffled_type(module.ty(*operands.first()?), mask.len());
    (module.types(module.results(op)) == [implied])
        .then(|| print_types(printer, op, operands, &["mask"]))
}

fn parse_to_elements(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let start = parser.offset();
    draft.operands.push(parser.operand()?);
    let source = parse_types(parser, draft, 1)?[0];
    let count = source.element_count().filter(|&count| count <= MAX_ELEMENTS).ok_or_else(|| {
        parser.error(
            parser.span_from(start),
            format!("expected a vector of {MAX_ELEMENTS} elements at most"),
        )
    })?;
    draft.result_types.resize(count as usize, source.element());
    Ok(())
}

fn print_to_elements(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let operands = print_operands(printer, op);
    let count = module.ty(*operands.first()?).element_count()?;
    (count == module.results(op).len() as i64).then(|| print_types(printer, op, operands, &[]))
}

/// What a transfer does unless it says otherwise: it covers the innermost dimensions, with bounds checks.
fn transfer_defaults(base: Type, vector: Type) -> [(&'static str, Attr); 2] {
    let dims = base.rank().unwrap_or(0);
    let covered = vector.rank().unwrap_or(0).saturating_sub(base.element().rank().unwrap_or(0));
    let results = (dims.saturating_sub(covered)..dims).map(AffineExpr::Dim).collect();
    [
        ("permutation_map", Attr::affine_map(AffineMap { dims, symbols: 0, results })),
        ("in_bounds", Attr::array(vec![Attr::bool(false); covered])),
    ]
}

/// A read is `%base[%i], %padding, %mask : base, vector`, a write `%vector, %base[%i], %mask : vector, base`.
fn parse_transfer(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let writes = draft.info.spec.is_some_and(|spec| spec.operand_index("padding").is_none());
    let after_comma = |parser: &mut Parser<'_>| parser.expect(",").and_then(|()| parser.operand());
    draft.group(&[parser.operand()?]);
    if writes {
        draft.group(&[after_comma(parser)?]);
    }
    draft.group(&parser.delimited("[", "]", Parser::operand)?);
    if !writes {
        draft.group(&[after_comma(parser)?]);
    }
    let mask: Option<Operand> = parser.at(",").then(|| after_comma(parser)).transpose()?;
    draft.group(mask.as_slice());
    parser.attr_dict(draft)?;
    parser.expect(":")?;
    let [first, second] = parser.types()?[..] else { return Err(parser.expected("two types")) };
    let (base, vector) = if writes { (second, first) } else { (first, second) };
    draft.operands[0].ty = Some(first);
    if writes {
        draft.operands[1].ty = Some(base);
        draft.result_types.extend(base.is_tensor().then_some(base));
    } else {
        draft.result_types.push(vector);
    }
    draft
        .attrs
        .splice(..0, transfer_defaults(base, vector).map(|(name, value)| (name.into(), value)));
    Ok(())
}

fn print_transfer(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let named = |name| module.named_operands(op, name);
    let (base, stored) = (*named("base").first()?, named("value").first().copied());
    let vector = stored.or(module.results(op).first().copied())?;
    let typed = if stored.is_some() { [vector, base] } else { [base, vector] };
    printer.text(" ");
    printer.values(&typed[..1 + usize::from(stored.is_some())]);
    printer.text("[");
    printer.values(named("indices"));
    printer.text("]");
    for &value in named("padding").iter().chain(named("mask")) {
        printer.text(", ");
        printer.value(value);
    }
    let defaults = transfer_defaults(module.ty(base), module.ty(vector));
    let implied = defaults.iter().filter(|&&(name, value)| module.attr(op, name) == Some(value));
    print_types(printer, op, &typed, &implied.map(|entry| entry.0).collect::<Vec<_>>());
    Some(())
}
