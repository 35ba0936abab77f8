//! `memref.global`, whose initial value is written without its type.

use super::Native;
use crate::text::parse::{Draft, Parsed, Parser, Token};
use crate::text::print::Printer;
use crate::{Attr, Op, Type};

pub(super) const NATIVES: &[Native] = &[
    Native {
        name: "global_memref",
        parse: |p, d| parse(p, d, true),
        print: |p, op| print(p, op, true),
    },
    Native {
        name: "global_memref_22",
        parse: |p, d| parse(p, d, false),
        print: |p, op| print(p, op, false),
    },
];

fn value_type(memref: Type) -> Type {
    Type::tensor(memref.shape().unwrap_or_default(), memref.element(), None)
}

/// Without `alignment_clause`, as in LLVM 22, the alignment stands among the other attributes.
fn parse(parser: &mut Parser<'_>, draft: &mut Draft, alignment_clause: bool) -> Parsed<()> {
    if parser.token() == Token::String {
        draft.set("sym_visibility", Attr::string(&parser.string()?));
    }
    if parser.eat("constant") {
        draft.set("constant", Attr::unit());
    }
    draft.set("sym_name", Attr::string(&parser.symbol_name()?));
    parser.expect(":")?;
    let ty = parser.ty()?;
    draft.set("type", Attr::of_type(ty));
    if parser.eat("=") {
        let value = if parser.eat("uninitialized") {
            Attr::unit()
        } else {
            parser.elements_of_type(value_type(ty))?
        };
        draft.set("initial_value", value);
    }
    if alignment_clause && parser.eat("alignment") {
        parser.expect("=")?;
        draft.set("alignment", parser.number(Type::int(64))?);
    }
    parser.attr_dict_without(draft, |name| alignment_clause && name == "alignment")
}

fn print(printer: &mut Printer<'_>, op: Op, alignment_clause: bool) -> Option<()> {
    let module = printer.module;
    let ty = module.attr(op, "type")?.as_type()?;
    if let Some(visibility) = module.attr(op, "sym_visibility") {
        printer.display(format_args!(" {visibility}"));
    }
    printer.text(if module.attr(op, "constant").is_some() { " constant " } else { " " });
    printer.symbol_name(module.attr(op, "sym_name")?.as_str()?);
    printer.text(" : ");
    printer.ty(ty);
    match module.attr(op, "initial_value") {
        Some(value) if value == Attr::unit() => printer.text(" = uninitialized"),
        Some(value) => {
            printer.text(" = ");
            printer.text(value.to_string().strip_suffix(&format!(" : {}", value_type(ty)))?);
        }
        None => {}
    }
    if let Some(alignment) =
        module.attr(op, "alignment").and_then(Attr::as_int).filter(|_| alignment_clause)
    {
        printer.display(format_args!(" alignment = {alignment}"));
    }
    let spec = module.spec(op)?;
    printer.attr_dict(op, " ", |name| {
        spec.attr(&name).is_some() && (alignment_clause || name != "alignment")
    });
    Some(())
}
