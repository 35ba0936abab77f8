//! Affine maps applied to values: `affine_map<...>(%dim)[%symbol]`.

use super::scf::{parse_assignments, print_assignments, print_results};
use super::{Check, Native, entry_arguments, shapes, yielded};
use crate::text::parse::{Draft, Operand, Parsed, Parser, Token};
use crate::text::print::{Elide, Place, Printer};
use crate::verify::{Checked, require};
use crate::{AffineExpr, AffineMap, Attr, Module, Op, Symbol, Type, Value};

pub(super) const NATIVES: &[Native] = &[
    Native { name: "affine_map", parse, print },
    Native { name: "affine_loop", parse: parse_loop, print: print_loop },
];

pub(super) const CHECKS: &[(&str, Check)] = &[
    ("affine.apply", |module, op| {
        require!(map(module, op)?.results.len() == 1, "needs a map with one result");
        Ok(())
    }),
    ("affine.for", |module, op| {
        check_loop_header(module, op)?;
        let results = module.types(module.results(op));
        module.check_types("what it yields", yielded(module, op, 0).unwrap_or_default(), &results)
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

fn parse_application(parser: &mut Parser<'_>) -> Parsed<(Attr, Vec<Operand>)> {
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
    Ok((
        attr,
        dims.into_iter().chain(symbols).map(|operand| operand.typed(Type::index())).collect(),
    ))
}

fn print_application(printer: &mut Printer<'_>, map: Attr, operands: &[Value]) -> Option<()> {
    let (dims, symbols) = operands.split_at_checked(map.as_affine_map()?.dims)?;
    printer.attr(map, Place::Alone);
    printer.text("(");
    printer.values(dims);
    printer.text(")");
    if !symbols.is_empty() {
        printer.text("[");
        printer.values(symbols);
        printer.text("]");
    }
    Some(())
}

fn parse(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let (map, operands) = parse_application(parser)?;
    draft.set("map", map);
    draft.operands.extend(operands);
    draft.result_types.push(Type::index());
    parser.attr_dict(draft)
}

fn print(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    map(module, op).ok()?;
    printer.text(" ");
    print_application(printer, module.attr(op, "map")?, module.operands(op))?;
    printer.attr_dict(op, " ", |name| name == "map");
    Some(())
}

/// Which maps an op of this name writes as a number, a value or subscripts. They need no alias.
pub(crate) fn spelled_out_maps(name: Symbol) -> Option<fn(&AffineMap) -> bool> {
    match name.as_str() {
        "affine.load" | "affine.store" => Some(|_| true),
        "affine.for" => {
            Some(|map| matches!(map.results[..], [AffineExpr::Constant(_) | AffineExpr::Symbol(0)]))
        }
        _ => None,
    }
}

/// For each bound of a loop: the word before it, how a map's results combine, and the map's attribute.
const BOUNDS: [(&str, &str, &str); 2] =
    [("=", "max", "lowerBoundMap"), ("to", "min", "upperBoundMap")];

/// `%i = 0 to min #map(%a)[%b] step 2 iter_args(%x = %init) -> (type) { ... }`.
fn parse_loop(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let mut arguments = vec![parser.argument_name()?.typed(Type::index())];
    for (word, extremum, name) in BOUNDS {
        parser.expect(word)?;
        parser.eat(extremum);
        let short = |symbols, result| {
            Attr::affine_map(AffineMap { dims: 0, symbols, results: vec![result] })
        };
        let (map, operands) = match parser.token() {
            Token::Value => {
                (short(1, AffineExpr::Symbol(0)), vec![parser.operand()?.typed(Type::index())])
            }
            Token::Integer | Token::Minus => {
                (short(0, AffineExpr::Constant(parser.integer()?)), Vec::new())
            }
            _ => parse_application(parser)?,
        };
        draft.set(name, map);
        draft.group(&operands);
    }
    let step = if parser.eat("step") { parser.integer()? } else { 1 };
    draft.set("step", Attr::int(step, Type::index()));
    let mut inits = Vec::new();
    if parser.eat("iter_args") {
        let carried;
        (carried, inits) = parse_assignments(parser)?;
        let start = parser.offset();
        draft.result_types = parser.arrow_types()?.into();
        parser.assign_types(&mut inits, &draft.result_types, start)?;
        arguments.extend(
            carried.into_iter().zip(&draft.result_types).map(|(argument, &ty)| argument.typed(ty)),
        );
    }
    draft.group(&inits);
    parser.body(draft, &arguments)?;
    parser.attr_dict(draft)
}

fn print_loop(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    check_loop_header(module, op).ok()?;
    let (arguments, region) = (entry_arguments(module, op, 0), *module.regions(op).first()?);
    printer.name_arguments(region);
    printer.text(" ");
    printer.value(arguments[0]);
    for (group, (word, extremum, name)) in BOUNDS.into_iter().enumerate() {
        let (map, operands) = (module.attr(op, name)?, module.operand_group(op, group)?);
        printer.display(format_args!(" {word} "));
        match (&map.as_affine_map()?.results[..], operands) {
            ([AffineExpr::Constant(bound)], []) => printer.display(bound),
            ([AffineExpr::Symbol(0)], &[bound]) => printer.value(bound),
            ([_], _) => print_application(printer, map, operands)?,
            _ => {
                printer.display(format_args!("{extremum} "));
                print_application(printer, map, operands)?
            }
        }
    }
    if let step @ 2.. = module.attr(op, "step")?.as_int()? {
        printer.display(format_args!(" step {step}"));
    }
    if let inits @ [_, ..] = module.operand_group(op, 2)? {
        printer.text(" iter_args");
        print_assignments(printer, &arguments[1..], inits);
        print_results(printer, op, true);
    }
    printer.text(" ");
    printer.region(region, Elide { arguments: true, terminator: true });
    printer.attr_dict(op, " ", |name| name == "step" || BOUNDS.iter().any(|bound| name == bound.2));
    Some(())
}

fn check_loop_header(module: &Module, op: Op) -> Checked {
    for (group, (_, _, name)) in BOUNDS.into_iter().enumerate() {
        let map = module.attr(op, name).and_then(Attr::as_affine_map).ok_or("needs two maps")?;
        let given = module.operand_group(op, group).unwrap_or_default().len();
        require!(!map.results.is_empty(), "needs a result in `{name}`");
        require!(
            given == map.dims + map.symbols,
            "has {given} operand(s), which do not fit `{name}`"
        );
    }
    require!(module.attr(op, "step").and_then(Attr::as_int) > Some(0), "needs a positive step");
    let types = [vec![Type::index()], module.types(module.results(op))].concat();
    module.check_types("its block arguments", entry_arguments(module, op, 0), &types)
}
