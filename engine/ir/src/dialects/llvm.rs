//! LLVM's functions, calls and globals, which open with keywords such as `internal` or `fastcc`.

use super::Native;
use super::func::{self, IN_SIGNATURE};
use crate::text::parse::{Draft, Parsed, Parser, Token};
use crate::text::print::{Elide, Place, Printer};
use crate::{Attr, AttrField, Op, Param, Registry, Symbol, Type};

pub(super) const NATIVES: &[Native] = &[
    Native { name: "llvm_function", parse: parse_function, print: print_function },
    Native { name: "llvm_call", parse: parse_call, print: print_call },
    Native { name: "llvm_global", parse: parse_global, print: print_global },
];

/// The attributes that are written as keywords, in their order. The last takes any word.
const KEYWORDS: [&str; 4] = ["linkage", "visibility_", "unnamed_addr", CONVENTION];
const CONVENTION: &str = "CConv";
const PREFIX: &str = "!llvm.";

fn keyword_fields(
    spec: Option<&'static crate::OpSpec>,
) -> impl Iterator<Item = &'static AttrField> {
    KEYWORDS.into_iter().filter_map(move |name| spec?.attr(name))
}

fn parse_keywords(parser: &mut Parser<'_>, draft: &mut Draft) {
    for field in keyword_fields(draft.info.spec) {
        let word = parser.spelling();
        let value = match field.kind.as_enum() {
            _ if parser.token() != Token::Word => return,
            Some(cases) => cases.attr_of(word),
            None => Some(Attr::dialect("llvm.cconv", vec![Param::positional(Attr::keyword(word))])),
        };
        if let Some(value) = value {
            draft.set(field.name, value);
            parser.take();
        }
    }
}

/// Leaves out those at their default, except one that is `always` written.
fn print_keywords(printer: &mut Printer<'_>, op: Op, always: &str) -> Option<()> {
    let module = printer.module;
    for field in keyword_fields(module.spec(op)) {
        let value = module.attr(op, field.name);
        if value != field.default || field.name == always {
            let word = module.enum_case(op, &field.name);
            let word = word.or_else(|| value?.params().first()?.value.as_str())?;
            printer.display(format_args!(" {word}"));
        }
    }
    Some(())
}

fn is_keyword(name: Symbol) -> bool {
    KEYWORDS.contains(&name.as_str())
}

/// `!llvm.func<i32 (ptr, ...)>`. Inside it, LLVM's types go without their prefix.
fn function_type(signature: &func::Signature, registry: &Registry) -> Option<Type> {
    let nested = |ty: &Type| {
        let text = ty.to_string();
        text.strip_prefix(PREFIX).unwrap_or(&text).to_owned()
    };
    let result = match &signature.results[..] {
        [] => "void".to_owned(),
        [result] => nested(result),
        _ => return None,
    };
    let rest = signature.is_variadic.then(|| "...".to_owned());
    let inputs = Vec::from_iter(signature.inputs.iter().map(nested).chain(rest));
    Type::parse(&format!("{PREFIX}func<{result} ({})>", inputs.join(", ")), registry).ok()
}

/// The inverse of [`function_type`].
fn signature_of(ty: Type, registry: &Registry) -> Option<func::Signature> {
    let text = ty.to_string();
    let body = text.strip_prefix("!llvm.func<")?.strip_suffix(")>")?;
    let (mut depth, mut has_opened) = (0, false);
    let is_separator = |next: char| {
        let opens_inputs = next == '(' && !has_opened && depth == 0;
        has_opened |= opens_inputs;
        depth += i32::from("<([".contains(next) && !opens_inputs) - i32::from(">)]".contains(next));
        opens_inputs || next == ',' && depth == 0
    };
    let mut pieces: Vec<_> = body.split(is_separator).map(str::trim).collect();
    pieces.retain(|piece| !piece.is_empty());
    let is_variadic = pieces.pop_if(|last| *last == "...").is_some();
    let parse = |piece: &&str| {
        Type::parse(piece, registry)
            .or_else(|_| Type::parse(&[PREFIX, piece].concat(), registry))
            .ok()
    };
    let (result, inputs) = pieces.split_first()?;
    let results = if *result == "void" { Vec::new() } else { vec![parse(result)?] };
    Some(func::Signature {
        inputs: inputs.iter().map(parse).collect::<Option<_>>()?,
        results,
        is_variadic,
    })
}

fn parse_function(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    parse_keywords(parser, draft);
    draft.set("sym_name", Attr::string(&parser.symbol_name()?));
    let start = parser.offset();
    let (signature, arguments) = func::parse_signature(parser, draft, true)?;
    let ty = function_type(&signature, parser.module.registry()).ok_or_else(|| {
        parser.error(parser.span_from(start), "an LLVM function has one result at most")
    })?;
    draft.set("function_type", Attr::of_type(ty));
    func::parse_body(parser, draft, &arguments)
}

fn print_function(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let signature = signature_of(module.attr(op, "function_type")?.as_type()?, module.registry())?;
    print_keywords(printer, op, "")?;
    printer.text(" ");
    printer.symbol_name(module.attr(op, "sym_name")?.as_str()?);
    func::print_signature(printer, op, &signature)?;
    func::print_body(printer, op, |name| {
        is_keyword(name) || name != "sym_visibility" && IN_SIGNATURE.contains(&name.as_str())
    })
}

/// `fastcc @f(%a) vararg(type) : (types) -> type`. An indirect call needs generic form.
fn parse_call(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    parse_keywords(parser, draft);
    if parser.token() != Token::At {
        return Err(parser.expected("the name of a function"));
    }
    draft.set("callee", parser.untyped_attr()?);
    let mut operands = parser.delimited("(", ")", Parser::operand)?;
    if parser.eat("vararg") {
        parser.expect("(")?;
        draft.set("var_callee_type", Attr::of_type(parser.ty()?));
        parser.expect(")")?;
    }
    parser.attr_dict(draft)?;
    parser.expect(":")?;
    let start = parser.offset();
    let (inputs, results) = parser.function_type()?;
    parser.assign_types(&mut operands, &inputs, start)?;
    draft.group(&operands);
    draft.group(&[]);
    draft.result_types = results.into();
    Ok(())
}

fn print_call(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    module.named_operands(op, "op_bundle_operands").is_empty().then_some(())?;
    print_keywords(printer, op, "")?;
    printer.text(" ");
    printer.attr(module.attr(op, "callee")?, Place::Alone);
    printer.text("(");
    printer.values(module.operands(op));
    printer.text(")");
    if let Some(ty) = module.attr(op, "var_callee_type") {
        printer.text(" vararg(");
        printer.ty(ty.as_type()?);
        printer.text(")");
    }
    printer.attr_dict(op, " ", |name| {
        is_keyword(name) || name == "callee" || name == "var_callee_type"
    });
    printer.text(" : ");
    printer.signature(module.operands(op), module.results(op));
    Some(())
}

/// `private constant @name(value) {attrs} : type { initializer }`. A string implies its type.
fn parse_global(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    parse_keywords(parser, draft);
    if parser.eat("constant") {
        draft.set("constant", Attr::unit());
    }
    draft.set("sym_name", Attr::string(&parser.symbol_name()?));
    parser.expect("(")?;
    let value = (!parser.at(")")).then(|| parser.attr()).transpose()?;
    draft.attrs.extend(value.map(|value| ("value".into(), value)));
    parser.expect(")")?;
    parser.attr_dict(draft)?;
    let ty = match parser.eat(":") {
        true => parser.ty()?,
        false => value
            .and_then(|value| string_type(value, parser.module.registry()))
            .ok_or_else(|| parser.expected("`:` and the global's type"))?,
    };
    draft.set("global_type", Attr::of_type(ty));
    match parser.at("{") {
        true => parser.region(draft, &[]).map(drop),
        false => Ok(_ = parser.empty_region(draft)),
    }
}

fn string_type(value: Attr, registry: &Registry) -> Option<Type> {
    let crate::AttrKind::String(text) = value.kind() else { return None };
    Type::parse(&format!("{PREFIX}array<{} x i8>", text.len()), registry).ok()
}

fn print_global(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    const PLACED: [&str; 4] = ["constant", "sym_name", "value", "global_type"];
    let module = printer.module;
    let (ty, value) = (module.attr(op, "global_type")?.as_type()?, module.attr(op, "value"));
    let initializer = *module.regions(op).first()?;
    print_keywords(printer, op, "linkage")?;
    printer.text(if module.attr(op, "constant").is_some() { " constant " } else { " " });
    printer.symbol_name(module.attr(op, "sym_name")?.as_str()?);
    printer.text("(");
    value.into_iter().for_each(|value| printer.attr(value, Place::Alone));
    printer.text(")");
    printer.attr_dict(op, " ", |name| is_keyword(name) || PLACED.contains(&name.as_str()));
    if value.and_then(|value| string_type(value, module.registry())) != Some(ty) {
        printer.text(" : ");
        printer.ty(ty);
    }
    if !module.blocks(initializer).is_empty() {
        printer.text(" ");
        printer.region(initializer, Elide::default());
    }
    Some(())
}
