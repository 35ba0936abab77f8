//! Functions of any dialect: `private @name(%a: type {attrs}) -> type attributes {...} { ... }`.

use super::Native;
use crate::text::VISIBILITIES;
use crate::text::parse::{Argument, Draft, Parsed, Parser, Token};
use crate::text::print::{Elide, Place, Printer};
use crate::verify::{Checked, require};
use crate::{Attr, Module, Op, Symbol, Trait, Type};

pub(super) const NATIVES: &[Native] = &[
    Native { name: "function", parse, print },
    Native { name: "keyed_function", parse: parse_keyed, print: print_keyed },
];

pub(super) const IN_SIGNATURE: [&str; 5] =
    ["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"];

pub(super) struct Signature {
    pub inputs: Vec<Type>,
    pub results: Vec<Type>,
    /// Do the inputs end in `...`?
    pub is_variadic: bool,
}

fn parse(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    if VISIBILITIES.contains(&parser.spelling()) {
        draft.set("sym_visibility", Attr::string(parser.take()));
    }
    draft.set("sym_name", Attr::string(&parser.symbol_name()?));
    let arguments = parse_function_type(parser, draft)?;
    parse_body(parser, draft, &arguments)
}

/// `(%a: type) -> (types) as ("key", ...) { ... }`, which has a key for each result in place of a name.
fn parse_keyed(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let arguments = parse_function_type(parser, draft)?;
    let keys = match parser.eat("as") {
        true if parser.at("(") => parser.delimited("(", ")", Parser::untyped_attr)?,
        true => vec![parser.untyped_attr()?],
        false => Vec::new(),
    };
    draft.set("keys", Attr::array(keys));
    parse_body(parser, draft, &arguments)
}

fn parse_function_type(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<Vec<Argument>> {
    let (Signature { inputs, results, .. }, arguments) = parse_signature(parser, draft, false)?;
    draft.set("function_type", Attr::of_type(Type::function(&inputs, &results)));
    Ok(arguments)
}

/// Sets the attributes of the arguments and results. Also returns the arguments, if they have names.
pub(super) fn parse_signature(
    parser: &mut Parser<'_>,
    draft: &mut Draft,
    may_be_variadic: bool,
) -> Parsed<(Signature, Vec<Argument>)> {
    let start = parser.offset();
    let attrs = |parser: &mut Parser<'_>| {
        if parser.at("{") { parser.dictionary() } else { Ok(Attr::dictionary([])) }
    };
    let (mut arguments, mut inputs, mut is_variadic) = (Vec::new(), Vec::new(), false);
    parser.delimited("(", ")", |parser| {
        if may_be_variadic && parser.is_next(")") && parser.eat("...") {
            is_variadic = true;
            return Ok(());
        }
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
        inputs.push(input);
        Ok(())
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
    let signature = Signature { inputs: types(&inputs), results: types(&results), is_variadic };
    for (name, list) in [("arg_attrs", inputs), ("res_attrs", results)] {
        if list.iter().any(|item| item.1.fields().next().is_some()) {
            draft.set(name, Attr::array(list.iter().map(|item| item.1)));
        }
    }
    Ok((signature, arguments))
}

/// `attributes {...} { ... }`, either of which may be missing.
pub(super) fn parse_body(
    parser: &mut Parser<'_>,
    draft: &mut Draft,
    arguments: &[Argument],
) -> Parsed<()> {
    parser.attr_dict_with_keyword(draft)?;
    if parser.at("{") {
        parser.body(draft, arguments)?;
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
) -> Option<Vec<&'static [(Symbol, Attr)]>> {
    let Some(list) = module.attr(op, name) else { return Some(vec![&[]; count]) };
    list.as_array()
        .filter(|list| list.len() == count)?
        .iter()
        .map(|attrs| attrs.as_dictionary())
        .collect()
}

fn print(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    if let Some(visibility) = module.attr(op, "sym_visibility") {
        printer.display(format_args!(
            " {}",
            visibility.as_str().filter(|word| VISIBILITIES.contains(word))?
        ));
    }
    printer.text(" ");
    printer.symbol_name(module.attr(op, "sym_name")?.as_str()?);
    print_function_type(printer, op)?;
    print_body(printer, op, |name| IN_SIGNATURE.contains(&name.as_str()))
}

fn print_keyed(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    print_function_type(printer, op)?;
    if let keys @ [_, more @ ..] = printer.module.attr(op, "keys")?.as_array()? {
        printer.text(if more.is_empty() { " as " } else { " as (" });
        printer.list(keys, |printer, &key| printer.attr(key, Place::Alone));
        printer.text(if more.is_empty() { "" } else { ")" });
    }
    print_body(printer, op, |name| name == "keys" || IN_SIGNATURE.contains(&name.as_str()))
}

fn print_function_type(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let (inputs, results) = signature(printer.module, op)?;
    let signature =
        Signature { inputs: inputs.to_vec(), results: results.to_vec(), is_variadic: false };
    print_signature(printer, op, &signature)
}

pub(super) fn print_signature(
    printer: &mut Printer<'_>,
    op: Op,
    signature: &Signature,
) -> Option<()> {
    let (module, Signature { inputs, results, is_variadic }) = (printer.module, signature);
    let input_attrs = attrs_of_each(module, op, "arg_attrs", inputs.len())?;
    let result_attrs = attrs_of_each(module, op, "res_attrs", results.len())?;
    let &[region] = module.regions(op) else { return None };
    let arguments = module.entry_block(op, 0).map(|entry| module.arguments(entry));
    if arguments.is_some_and(|arguments| module.types(arguments) != *inputs) {
        return None;
    }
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
    printer.text(match (is_variadic, inputs.is_empty()) {
        (false, _) => ")",
        (true, true) => "...)",
        (true, false) => ", ...)",
    });
    if !results.is_empty() {
        let plain =
            results.len() == 1 && results[0].as_function().is_none() && result_attrs[0].is_empty();
        printer.text(if plain { " -> " } else { " -> (" });
        printer.list(0..results.len(), |printer, i| typed(printer, results[i], result_attrs[i]));
        printer.text(if plain { "" } else { ")" });
    }
    Some(())
}

/// The attributes that are not `written` before, and any body.
pub(super) fn print_body(
    printer: &mut Printer<'_>,
    op: Op,
    written: impl Fn(Symbol) -> bool,
) -> Option<()> {
    printer.attr_dict(op, " attributes ", written);
    if let Some(entry) = printer.module.entry_block(op, 0) {
        printer.text(" ");
        printer.region(
            printer.module.block_region(entry),
            Elide { arguments: true, terminator: false },
        );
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
