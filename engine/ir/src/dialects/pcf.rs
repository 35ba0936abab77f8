//! IREE's `pcf.generic` and `pcf.loop`:
//! `sync scope(#s) count(%n) execute(%ref = %init)[%id: index] : (ref types) -> (types) { ... }`.

use super::{Native, entry_arguments};
use crate::text::parse::{Argument, Draft, Parsed, Parser};
use crate::text::print::{Elide, Place, Printer};
use crate::{Attr, DYNAMIC, Op, Type};

pub(super) const NATIVES: &[Native] = &[Native { name: "parallel_workers", parse, print }];

const PLACED: [&str; 5] =
    ["scope", "is_tied", "sync_on_return", "num_index_args", "num_leading_args"];

fn parse(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let is_loop = draft.info.spec.is_some_and(|spec| spec.operand_index("count").is_some());
    if parser.eat("sync") {
        let start = parser.offset();
        let flag = parser.untyped_attr()?;
        flag.as_bool()
            .ok_or_else(|| parser.error(parser.span_from(start), "expected `true` or `false`"))?;
        draft.set("sync_on_return", flag);
    }
    parser.expect("scope")?;
    parser.expect("(")?;
    draft.set("scope", parser.attr()?);
    parser.expect(")")?;
    let mut arguments = Vec::new();
    if is_loop {
        parser.expect("count")?;
        draft.group(&parser.delimited("(", ")", Parser::operand)?);
    } else {
        match parser.eat("initialize") {
            true => parser.region(draft, &[])?,
            false => parser.empty_region(draft),
        };
        if parser.eat("->") {
            arguments = parser.delimited("(", ")", Parser::argument)?;
        }
        draft.set("num_leading_args", Attr::i64(arguments.len() as i64));
    }
    parser.expect("execute")?;
    let (references, indices) = parse_references(parser, draft)?;
    if !is_loop {
        draft.set("num_index_args", Attr::i64(indices.len() as i64));
    }
    arguments.extend(references.into_iter().chain(indices));
    parser.body(draft, &arguments)?;
    parser.attr_dict(draft)
}

/// From after `execute` to the body. Returns the body's references and its indices.
fn parse_references(
    parser: &mut Parser<'_>,
    draft: &mut Draft,
) -> Parsed<(Vec<Argument>, Vec<Argument>)> {
    let mut references = Vec::new();
    if parser.at("(") {
        references = parser.delimited("(", ")", |parser| {
            Ok((parser.argument_name()?, parser.eat("=").then(|| parser.operand()).transpose()?))
        })?;
    }
    let indices = parser.delimited("[", "]", Parser::argument)?;
    let (mut inits, mut sizes) = (Vec::new(), Vec::new());
    if !references.is_empty() {
        parser.expect(":")?;
        let start = parser.offset();
        let types = parser.delimited("(", ")", Parser::ty)?;
        parser.expect("->")?;
        let results = parser.delimited("(", ")", |parser| {
            let ty = parser.ty()?;
            if parser.at("{") {
                sizes.extend(parser.delimited("{", "}", Parser::operand)?);
            }
            Ok(ty)
        })?;
        if types.len() != references.len() || results.len() != references.len() {
            let message = format!("expected {} types on each side of `->`", references.len());
            return Err(parser.error(parser.span_from(start), message));
        }
        for ((reference, init), (ty, &result)) in
            references.iter_mut().zip(types.into_iter().zip(&results))
        {
            reference.ty = ty;
            inits.extend(init.map(|init| init.typed(result)));
        }
        draft.result_types = results.into();
    }
    draft.group(&inits);
    draft.group(&sizes);
    draft.set("is_tied", Attr::array(references.iter().map(|pair| Attr::bool(pair.1.is_some()))));
    Ok((references.into_iter().map(|pair| pair.0).collect(), indices))
}

fn dynamic_dimensions(ty: Type) -> usize {
    ty.shape().unwrap_or_default().iter().filter(|&&size| size == DYNAMIC).count()
}

fn print(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (&body, initializers) = module.regions(op).split_last()?;
    let leading = module.attr(op, "num_leading_args").map_or(Some(0), Attr::as_int)?;
    let arguments = entry_arguments(module, op, initializers.len());
    let (leading, arguments) = arguments.split_at_checked(leading.try_into().ok()?)?;
    let (references, indices) = arguments.split_at_checked(module.results(op).len())?;
    let is_tied =
        module.attr(op, "is_tied")?.as_array().filter(|all| all.len() == references.len())?;
    let [mut inits, mut sizes] =
        ["inits", "dynamic_sizes"].map(|name| module.named_operands(op, name));
    // Each result with its initial value, or else its dynamic sizes.
    let mut results = Vec::new();
    for (ty, is_tied) in module.types(module.results(op)).into_iter().zip(is_tied) {
        results.push(match is_tied.as_bool()? {
            true => (
                ty,
                Some(*inits.split_off_first().filter(|&&init| module.ty(init) == ty)?),
                &[][..],
            ),
            false => (ty, None, sizes.split_off(..dynamic_dimensions(ty))?),
        });
    }
    (inits.is_empty() && sizes.is_empty()).then_some(())?;

    let is_synchronous = module.attr(op, "sync_on_return")?.as_bool()?;
    printer.text(if is_synchronous { " sync true scope(" } else { " scope(" });
    printer.attr(module.attr(op, "scope")?, Place::Alone);
    printer.text(")");
    match initializers.first() {
        None => {
            printer.text(" count(");
            printer.values(module.named_operands(op, "count"));
            printer.text(")");
        }
        Some(&region) if !module.blocks(region).is_empty() => {
            printer.text(" initialize ");
            printer.region(region, Elide::default());
        }
        Some(_) => {}
    }
    printer.name_arguments(body);
    if !leading.is_empty() {
        printer.text(" -> (");
        printer.list(leading.iter().copied(), Printer::argument);
        printer.text(")");
    }
    printer.newline();
    printer.text(if references.is_empty() { "  execute" } else { "  execute(" });
    printer.list(references.iter().zip(&results), |printer, (&reference, &(_, init, _))| {
        printer.value(reference);
        if let Some(init) = init {
            printer.text(" = ");
            printer.value(init);
        }
    });
    printer.text(if references.is_empty() { "[" } else { ")[" });
    printer.list(indices.iter().copied(), Printer::argument);
    printer.text("]");
    if !references.is_empty() {
        printer.newline();
        printer.text("       : (");
        printer.types_of(references);
        printer.text(")");
        printer.newline();
        printer.text("      -> (");
        printer.list(results, |printer, (ty, _, sizes)| {
            printer.ty(ty);
            if !sizes.is_empty() {
                printer.text("{");
                printer.values(sizes);
                printer.text("}");
            }
        });
        printer.text(")");
    }
    printer.text(" ");
    printer.region(body, Elide { arguments: true, terminator: false });
    printer.attr_dict(op, " ", |name| PLACED.contains(&name.as_str()));
    Some(())
}
