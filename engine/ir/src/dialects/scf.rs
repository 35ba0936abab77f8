//! Structured control flow.

use super::{Check, Native, entry_arguments, yielded};
use crate::text::parse::{Argument, Draft, Operand, Parsed, Parser};
use crate::text::print::{Elide, Printer};
use crate::verify::{Checked, require};
use crate::{Attr, Module, Op, Type, Value};

pub(super) const NATIVES: &[Native] = &[
    Native { name: "for_loop", parse: parse_for, print: print_for },
    Native { name: "if_else", parse: parse_if, print: print_if },
    Native { name: "while_loop", parse: parse_while, print: print_while },
    Native { name: "execute_region", parse: parse_execute_region, print: print_execute_region },
    Native { name: "index_switch", parse: parse_index_switch, print: print_index_switch },
    Native { name: "parallel_loop", parse: parse_parallel, print: print_parallel },
];

pub(super) const CHECKS: &[(&str, Check)] = &[
    ("scf.for", check_for),
    ("scf.if", check_if),
    ("scf.while", check_while),
    ("scf.execute_region", check_yields),
    ("scf.index_switch", check_index_switch),
];

const BODY: Elide = Elide { arguments: true, terminator: true };
const BRANCH: Elide = Elide { arguments: false, terminator: true };

/// `(%a = %x, %b = %y)`.
pub(super) fn parse_assignments(parser: &mut Parser<'_>) -> Parsed<(Vec<Argument>, Vec<Operand>)> {
    let pairs = parser.delimited("(", ")", |parser| {
        Ok((parser.argument_name()?, parser.expect("=").and_then(|()| parser.operand())?))
    })?;
    Ok(pairs.into_iter().unzip())
}

pub(super) fn print_assignments(printer: &mut Printer<'_>, arguments: &[Value], inits: &[Value]) {
    printer.text("(");
    printer.list(arguments.iter().zip(inits), |printer, (&argument, &init)| {
        printer.value(argument);
        printer.text(" = ");
        printer.value(init);
    });
    printer.text(")");
}

/// ` -> (types)` if there are results. Unless `parenthesized`, one type stands bare.
pub(super) fn print_results(printer: &mut Printer<'_>, op: Op, parenthesized: bool) {
    let results = printer.module.results(op);
    if parenthesized && !results.is_empty() {
        printer.text(" -> (");
        printer.types_of(results);
        printer.text(")");
    } else if !results.is_empty() {
        printer.text(" -> ");
        let types = printer.module.types(results);
        printer.result_types(&types);
    }
}

fn parse_for(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    if parser.eat("unsigned") {
        draft.set("unsignedCmp", Attr::unit());
    }
    let mut arguments = vec![parser.argument_name()?];
    for word in ["=", "to", "step"] {
        parser.expect(word)?;
        draft.operands.push(parser.operand()?);
    }
    if parser.eat("iter_args") {
        let (carried, mut inits) = parse_assignments(parser)?;
        parser.expect("->")?;
        let start = parser.offset();
        draft.result_types = parser.result_types()?.into();
        parser.assign_types(&mut inits, &draft.result_types, start)?;
        arguments.extend(
            carried.into_iter().zip(&draft.result_types).map(|(argument, &ty)| argument.typed(ty)),
        );
        draft.operands.extend(inits);
    }
    arguments[0].ty = if parser.eat(":") { parser.ty()? } else { Type::index() };
    draft.operands[..3].iter_mut().for_each(|bound| bound.ty = Some(arguments[0].ty));
    parser.body(draft, &arguments)?;
    parser.attr_dict(draft)
}

fn print_for(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    check_for_header(module, op).ok()?;
    let (operands, arguments, region) =
        (module.operands(op), entry_arguments(module, op, 0), *module.regions(op).first()?);
    printer.name_arguments(region);
    printer.text(if module.attr(op, "unsignedCmp").is_some() { " unsigned" } else { "" });
    for (before, value) in
        [(" ", arguments[0]), (" = ", operands[0]), (" to ", operands[1]), (" step ", operands[2])]
    {
        printer.text(before);
        printer.value(value);
    }
    if operands.len() > 3 {
        printer.text(" iter_args");
        print_assignments(printer, &arguments[1..], &operands[3..]);
        print_results(printer, op, true);
    }
    printer.text(" ");
    if !module.ty(arguments[0]).is_index() {
        printer.text(" : ");
        printer.type_of(arguments[0]);
        printer.text(" ");
    }
    printer.region(region, BODY);
    printer.attr_dict(op, " ", |name| name == "unsignedCmp");
    Some(())
}

fn check_for_header(module: &Module, op: Op) -> Checked {
    let types = module.types(module.operands(op));
    require!(types.len() >= 3, "needs two bounds and a step");
    module.check_types("its results", module.results(op), &types[3..])?;
    module.check_types("its block arguments", entry_arguments(module, op, 0), &types[2..])
}

fn check_for(module: &Module, op: Op) -> Checked {
    check_for_header(module, op).and_then(|()| check_yields(module, op))
}

/// Every exit from the op's regions must give its results.
fn check_yields(module: &Module, op: Op) -> Checked {
    let results = module.types(module.results(op));
    let exits = module
        .nested_blocks(op)
        .filter_map(|block| module.last_op(block))
        .filter(|&exit| module.name(exit) == "scf.yield");
    exits
        .into_iter()
        .try_for_each(|exit| module.check_types("what it yields", module.operands(exit), &results))
}

fn parse_if(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    draft.operands.push(parser.operand()?.typed(Type::bool()));
    draft.result_types = parser.arrow_types()?.into();
    parser.body(draft, &[])?;
    if parser.eat("else") {
        parser.body(draft, &[])?;
    } else {
        parser.empty_region(draft);
    }
    parser.attr_dict(draft)
}

fn print_if(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (&[condition], &[then, otherwise]) = (module.operands(op), module.regions(op)) else {
        return None;
    };
    printer.text(" ");
    printer.value(condition);
    print_results(printer, op, true);
    printer.text(" ");
    printer.region(then, BRANCH);
    if !module.blocks(otherwise).is_empty() {
        printer.text(" else ");
        printer.region(otherwise, BRANCH);
    }
    printer.attr_dict(op, " ", |_| false);
    Some(())
}

fn check_if(module: &Module, op: Op) -> Checked {
    require!(
        module.results(op).is_empty() || module.entry_block(op, 1).is_some(),
        "has results, so it needs an `else`"
    );
    require!(
        module.nested_blocks(op).all(|block| module.arguments(block).is_empty()),
        "cannot have block arguments"
    );
    check_yields(module, op)
}

fn parse_while(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let (arguments, mut inits) =
        if parser.at("(") { parse_assignments(parser)? } else { Default::default() };
    parser.expect(":")?;
    let start = parser.offset();
    let (inputs, results) = parser.function_type()?;
    parser.assign_types(&mut inits, &inputs, start)?;
    (draft.operands, draft.result_types) = (inits.into(), results.into());
    let arguments: Vec<_> =
        arguments.into_iter().zip(inputs).map(|(argument, ty)| argument.typed(ty)).collect();
    parser.body(draft, &arguments)?;
    parser.expect("do")?;
    parser.body(draft, &[])?;
    parser.attr_dict_with_keyword(draft)
}

fn print_while(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (inits, arguments, &[before, after]) =
        (module.operands(op), entry_arguments(module, op, 0), module.regions(op))
    else {
        return None;
    };
    (module.types(inits) == module.types(arguments)).then(|| printer.name_arguments(before))?;
    if !inits.is_empty() {
        printer.text(" ");
        print_assignments(printer, arguments, inits);
    }
    printer.text(" : ");
    printer.signature(inits, module.results(op));
    printer.text(" ");
    printer.region(before, BODY);
    printer.text(" do ");
    printer.region(after, BRANCH);
    printer.attr_dict(op, " attributes ", |_| false);
    Some(())
}

fn check_while(module: &Module, op: Op) -> Checked {
    let (inits, results) = (module.types(module.operands(op)), module.types(module.results(op)));
    for (region, wanted) in ["scf.condition", "scf.yield"].into_iter().enumerate() {
        let last = module.entry_block(op, region).and_then(|block| module.last_op(block));
        require!(
            last.is_some_and(|last| module.name(last) == wanted),
            "needs `{wanted}` at the end of region {region}"
        );
    }
    module.check_types(
        "the arguments of its first region",
        entry_arguments(module, op, 0),
        &inits,
    )?;
    module.check_types(
        "what its condition passes on",
        yielded(module, op, 0).and_then(|values| values.get(1..)).unwrap_or_default(),
        &results,
    )?;
    module.check_types(
        "the arguments of its second region",
        entry_arguments(module, op, 1),
        &results,
    )?;
    module.check_types("what it yields", yielded(module, op, 1).unwrap_or_default(), &inits)
}

fn parse_execute_region(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    draft.result_types = parser.arrow_types()?.into();
    if parser.eat("no_inline") {
        draft.set("no_inline", Attr::unit());
    }
    parser.body(draft, &[])?;
    parser.attr_dict(draft)
}

fn print_execute_region(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let region = *printer.module.regions(op).first()?;
    print_results(printer, op, false);
    let no_inline = printer.module.attr(op, "no_inline").is_some();
    printer.text(if no_inline { " no_inline " } else { " " });
    printer.region(region, BRANCH);
    printer.attr_dict(op, " ", |name| name == "no_inline");
    Some(())
}

fn parse_index_switch(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    draft.operands.push(parser.operand()?);
    parser.attr_dict(draft)?;
    if parser.eat("->") {
        draft.result_types = parser.types()?.into();
    }
    let mut cases = Vec::new();
    while parser.eat("case") {
        cases.push(parser.integer()?);
        parser.body(draft, &[])?;
    }
    draft.set("cases", Attr::dense_array(Type::int(64), &cases));
    parser.expect("default")?;
    parser.body(draft, &[])?;
    draft.regions.rotate_right(1);
    Ok(())
}

fn print_index_switch(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (&default, regions) = module.regions(op).split_first()?;
    let cases = module.attr(op, "cases")?.as_ints().filter(|cases| cases.len() == regions.len())?;
    printer.text(" ");
    printer.values(module.operands(op));
    printer.attr_dict(op, " ", |name| name == "cases");
    if !module.results(op).is_empty() {
        printer.text(" -> ");
        printer.types_of(module.results(op));
    }
    for (case, &region) in cases.into_iter().zip(regions) {
        printer.newline();
        printer.display(format_args!("case {case} "));
        printer.region(region, Elide::default());
    }
    printer.newline();
    printer.text("default ");
    printer.region(default, BRANCH);
    Some(())
}

fn check_index_switch(module: &Module, op: Op) -> Checked {
    let cases = module.attr(op, "cases").and_then(Attr::as_ints).unwrap_or_default();
    require!(
        cases.len() + 1 == module.regions(op).len(),
        "needs one region for each case, and a default"
    );
    check_yields(module, op)
}

fn parse_parallel(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let arguments =
        parser.delimited("(", ")", |parser| Ok(parser.argument_name()?.typed(Type::index())))?;
    for word in ["=", "to", "step"] {
        parser.expect(word)?;
        draft.group(&parser.delimited("(", ")", Parser::operand)?);
    }
    let mut inits =
        if parser.eat("init") { parser.delimited("(", ")", Parser::operand)? } else { Vec::new() };
    let start = parser.offset();
    draft.result_types = parser.arrow_types()?.into();
    parser.assign_types(&mut inits, &draft.result_types, start)?;
    draft.group(&inits);
    parser.body(draft, &arguments)?;
    parser.attr_dict(draft)
}

fn print_parallel(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (region, group) = (*module.regions(op).first()?, |group| module.operand_group(op, group));
    let lists = [
        (" (", entry_arguments(module, op, 0)),
        (" = (", group(0)?),
        (" to (", group(1)?),
        (" step (", group(2)?),
        (" init (", group(3)?),
    ];
    printer.name_arguments(region);
    for (open, values) in lists.into_iter().filter(|list| list.0 != " init (" || !list.1.is_empty())
    {
        printer.text(open);
        printer.values(values);
        printer.text(")");
    }
    print_results(printer, op, false);
    printer.text(" ");
    printer.region(region, Elide { arguments: true, terminator: false });
    printer.attr_dict(op, " ", |_| false);
    Some(())
}
