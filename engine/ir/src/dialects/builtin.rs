//! `module`, and the ops whose dialect goes without saying.

use super::{Check, Native};
use crate::text::parse::{Draft, Parsed, Parser, Token};
use crate::text::print::{Elide, Printer};
use crate::verify::require;
use crate::{Attr, Module, Op, Registry, Symbol};

pub(super) const NATIVES: &[Native] =
    &[Native { name: "module", parse: parse_module, print: print_module }];

pub(super) const CHECKS: &[(&str, Check)] = &[("builtin.module", |module, op| {
    require!(super::entry_arguments(module, op, 0).is_empty(), "cannot have block arguments");
    Ok(())
})];

/// Each op whose regions have a default dialect, and that dialect's prefix.
const DEFAULT_DIALECTS: [(&str, &str); 2] =
    [("builtin.module", "builtin."), ("func.func", "func.")];

/// The op that custom form calls `written`.
pub(crate) fn full_name(written: &str, registry: &Registry) -> Symbol {
    let prefixes = DEFAULT_DIALECTS.iter().filter(|_| !written.contains('.'));
    let declared =
        prefixes.filter_map(|(_, prefix)| registry.op(&format!("{prefix}{written}"))).next();
    declared.map_or_else(|| Symbol::new(written), |spec| spec.name)
}

/// The name in full if `dotted`, or else without a default dialect.
pub(crate) fn short_name(name: Symbol, dotted: bool) -> &'static str {
    let short = DEFAULT_DIALECTS.iter().find_map(|(_, prefix)| name.as_str().strip_prefix(prefix));
    short.filter(|_| !dotted).unwrap_or(name.as_str())
}

/// What custom form calls the op where it stands.
#[inline]
pub(crate) fn printed_name(module: &Module, op: Op) -> &'static str {
    let name = module.name(op).as_str();
    let short = DEFAULT_DIALECTS.iter().find_map(|&(parent, prefix)| {
        let short = name.strip_prefix(prefix).filter(|short| !short.contains('.'))?;
        (module.name(module.parent_op(op).unwrap_or(op)) == parent).then_some(short)
    });
    short.unwrap_or(name)
}

fn parse_module(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    if parser.token() == Token::At {
        draft.set("sym_name", Attr::string(&parser.symbol_name()?));
    }
    parser.attr_dict_with_keyword(draft)?;
    parser.body(draft, &[]).map(drop)
}

fn print_module(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    module.entry_block(op, 0)?;
    if let Some(name) = module.attr(op, "sym_name") {
        printer.text(" ");
        printer.symbol_name(name.as_str()?);
    }
    printer.attr_dict(op, " attributes ", |name| name == "sym_name");
    printer.text(" ");
    printer.region(module.regions(op)[0], Elide::default());
    Some(())
}
