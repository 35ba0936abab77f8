//! Functions of any dialect: `private @name(%a: type {attrs}) -> type attributes {...} { ... }`.

use super::Native;
use crate::text::VISIBILITIES;
use crate::text::parse::{Draft, Parsed, Parser, Token};
use crate::text::print::{Elide, Place, Printer};
use crate::verify::{Checked, require};
use crate::{Attr, Module, Op, Trait, Type};

pub(super) const NATIVES: &[Native] = &[Native { name: "function", parse, print }];

const IN_SIGNATURE: [&str; 5] =
    ["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"];

fn parse(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    if VISIBILITIES.contains(&parser.spelling()) {
        draft.set("sym_visibility", Attr::string(parser.take()));
    }
    draft.set("sym_name", Attr::string(&parser.symbol_name()?));
    let start = parser.offset();
    let attrs = |parser: &mut Parser<'_>| {
        if parser.at("{") { parser.dictionary() } else { Ok(Attr::dictionary([])) }
    };
    let mut arguments = Vec::new();
    let inputs = parser.delimited("(", ")", |parser| {
        let mut named =
            if parser.token() == Token::Value { Some(parser.argument()?) } else { None };
        let input = (
            named.as_ref().map_or_else(|| parser.ty(), |argument| Ok(argument.ty))?,
            attrs(parser)?,
        );
        if parser.at("loc") {
            let loc = parser.location()?;
            named.iter_mut().for_each(|argument| argument.loc = loc);
        }
        arguments.extend(named);
        Ok(input)
    })?;
    if !arguments.is_empty() && arguments.len() != inputs.len() {
        return Err(
            parser.error(parser.span_from(start), "either all arguments have names, or none has")
        );
    }
    let results = match parser.eat("->") {
        true if parser.at("(") => {
            parser.delimited("(", ")", |parser| Ok((parser.ty()?, attrs(parser)?)))?
        }
        true => vec![(parser.ty()?, Attr::dictionary([]))],
        false => Vec::new(),
    };
    let types = |list: &[(Type, Attr)]| list.iter().map(|item| item.0).collect::<Vec<_>>();
    draft.set("function_type", Attr::of_type(Type::function(&types(&inputs), &types(&results))));
    for (name, list) in [("arg_attrs", inputs), ("res_attrs", results)] {
        if list.iter().any(|item| item.1.fields().next().is_some()) {
            draft.set(name, Attr::array(list.iter().map(|item| item.1)));
        }
    }
    parser.attr_dict_with_keyword(draft)?;
    if parser.at("{") {
        parser.body(draft, &arguments)?;
    } else {
        parser.empty_region(draft);
    }
    Ok(())
}

fn signature(module: &Module, op: Op) -> Option<(&'static [Type], &'static [Type])> {
    module.attr(op, "function_type")?.as_type()?.as_function()
}

/// The attributes of each of `count` arguments or results; `None` if the list is malformed.
fn attrs_of_each(
    module: &Module,
    op: Op,
    name: &str,
    count: usize,
) -> Option<Vec<&'static [(crate::Symbol, Attr)]>> {
    let Some(list) = module.attr(op, name) else { return Some(vec![&[]; count]) };
    list.as_array()
        .filter(|list| list.len() == count)?
        .iter()
        .map(|attrs| attrs.as_dictionary())
        .collect()
}

fn print(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (inputs, results) = signature(module, op)?;
    let input_attrs = attrs_of_each(module, op, "arg_attrs", inputs.len())?;
    let result_attrs = attrs_of_each(module, op, "res_attrs", results.len())?;
    let &[region] = module.regions(op) else { return None };
    let arguments = module.entry_block(op, 0).map(|entry| module.arguments(entry));
    if arguments.is_some_and(|arguments| module.types(arguments) != inputs) {
        return None;
    }
    if let Some(visibility) = module.attr(op, "sym_visibility") {
        printer.display(format_args!(
            " {}",
            visibility.as_str().filter(|word| VISIBILITIES.contains(word))?
        ));
    }
    printer.text(" ");
    printer.symbol_name(module.attr(op, "sym_name")?.as_str()?);
    let typed = |printer: &mut Printer<'_>, ty: Type, attrs: &[_]| {
        printer.ty(ty);
        if !attrs.is_empty() {
            printer.text(" ");
            printer.dictionary(attrs.iter().copied(), Place::Alone);
        }
    };
    if arguments.is_some() {
        printer.name_arguments(region);
    }
    printer.text("(");
    printer.list(0..inputs.len(), |printer, i| {
        let Some(arguments) = arguments else { return typed(printer, inputs[i], input_attrs[i]) };
        printer.value(arguments[i]);
        printer.text(": ");
        typed(printer, inputs[i], input_attrs[i]);
        printer.location(module.value_loc(arguments[i]));
    });
    printer.text(")");
    if !results.is_empty() {
        let plain =
            results.len() == 1 && results[0].as_function().is_none() && result_attrs[0].is_empty();
        printer.text(if plain { " -> " } else { " -> (" });
        printer.list(0..results.len(), |printer, i| typed(printer, results[i], result_attrs[i]));
        printer.text(if plain { "" } else { ")" });
    }
    printer.attr_dict(op, " attributes ", |name| IN_SIGNATURE.contains(&name.as_str()));
    if arguments.is_some() {
        printer.text(" ");
        printer.region(region, Elide { arguments: true, terminator: false });
    }
    Some(())
}

pub(super) fn check(module: &Module, op: Op) -> Checked {
    let (inputs, results) =
        signature(module, op).ok_or("needs a function type in `function_type`")?;
    for (name, count) in [("arg_attrs", inputs.len()), ("res_attrs", results.len())] {
        require!(
            attrs_of_each(module, op, name, count).is_some(),
            "needs {count} dictionaries in `{name}`"
        );
    }
    let Some(entry) = module.entry_block(op, 0) else { return Ok(()) };
    module.check_types("its arguments", module.arguments(entry), inputs)?;
    let exits = module.nested_blocks(op).filter_map(|block| module.last_op(block));
    exits
        .filter(|&exit| module.has_trait(exit, Trait::ReturnLike))
        .try_for_each(|exit| module.check_types("what it returns", module.operands(exit), results))
}
