//! `ttg.warp_specialize`, whose text folds two ops into one.

use super::{Check, Native, entry_arguments};
use crate::text::parse::{Draft, Parsed, Parser};
use crate::text::print::{Elide, Printer};
use crate::verify::{Checked, require};
use crate::{Attr, AttrKind, Module, Op, Param, Symbol, Type};

pub(super) const NATIVES: &[Native] = &[Native { name: "warp_specialize", parse, print }];

pub(super) const CHECKS: &[(&str, Check)] = &[("ttg.warp_specialize", check)];

const PARTITIONS: &str = "ttg.warp_specialize.partitions";
const WARPS: &str = "partitionNumWarps";

/// The captures go to the inner op, as in Triton 3.9, unless the text so far is in 3.6's spelling.
fn parse(parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
    let mut inner = Draft::new(parser.module.info(Symbol::new(PARTITIONS)));
    inner.operands = parser.delimited("(", ")", Parser::operand)?.into();
    parser.attr_dict_with_keyword(draft)?;
    parser.expect("default")?;
    parser.body(draft, &[])?;
    let mut warps = Vec::new();
    while parser.eat(&format!("partition{}", warps.len())) {
        let arguments = parser.delimited("(", ")", Parser::argument)?;
        parser.expect("num_warps")?;
        parser.expect("(")?;
        warps.push(parser.integer()?);
        parser.expect(")")?;
        parser.body(&mut inner, &arguments)?;
    }
    draft.set(WARPS, Attr::dense_array(Type::int(32), &warps));
    parser.expect(":")?;
    let start = parser.offset();
    let (inputs, results) = parser.function_type()?;
    parser.assign_types(&mut inner.operands, &inputs, start)?;
    draft.result_types = results.into();
    if parser.module.spelling.legacy {
        draft.operands = std::mem::take(&mut inner.operands);
    }
    let partitions = parser.finish_op(&mut inner)?;
    let holder = parser.empty_region(draft);
    let block = parser.new_block(holder);
    parser.module.link_op(partitions, block, None);
    draft.implied.push(partitions);
    Ok(())
}

/// The op that holds the partitions, and the values that they capture.
fn partitions(module: &Module, op: Op) -> Option<(Op, &[crate::Value])> {
    let inner = module
        .first_op(module.entry_block(op, 1)?)
        .filter(|&inner| module.name(inner) == PARTITIONS && module.next_op(inner).is_none())?;
    match (module.operands(op), module.operands(inner)) {
        ([], captures) | (captures, []) => Some((inner, captures)),
        _ => None,
    }
}

fn print(printer: &mut Printer<'_>, op: Op) -> Option<()> {
    let module = printer.module;
    let (inner, captures) =
        partitions(module, op).filter(|found| module.attrs(found.0).is_empty())?;
    let warps = module
        .attr(op, WARPS)?
        .as_ints()
        .filter(|warps| warps.len() == module.regions(inner).len())?;
    printer.text("(");
    printer.values(captures);
    printer.text(")");
    printer.attr_dict(op, " attributes ", |name| name == WARPS);
    printer.newline();
    printer.text("default ");
    printer.region(module.regions(op)[0], Elide::default());
    for (i, (&region, warps)) in module.regions(inner).iter().zip(warps).enumerate() {
        printer.newline();
        printer.name_arguments(region);
        printer.display(format_args!("partition{i}("));
        printer.list(entry_arguments(module, inner, i).iter().copied(), Printer::argument);
        printer.display(format_args!(") num_warps({warps}) "));
        printer.region(region, Elide { arguments: true, terminator: false });
    }
    printer.text(" : ");
    printer.signature(captures, module.results(op));
    Some(())
}

fn check(module: &Module, op: Op) -> Checked {
    let (inner, captures) = partitions(module, op)
        .ok_or_else(|| format!("needs one `{PARTITIONS}` in its second region"))?;
    let count = module.regions(inner).len();
    require!(
        module.attr(op, WARPS).and_then(Attr::as_ints).is_some_and(|warps| warps.len() == count),
        "needs {count} numbers in `{WARPS}`"
    );
    for partition in 0..count {
        module.check_types(
            "the arguments of each partition",
            entry_arguments(module, inner, partition),
            &module.types(captures),
        )?;
    }
    let exits =
        module.blocks(module.regions(op)[0]).iter().filter_map(|&block| module.last_op(block));
    let results = module.types(module.results(op));
    exits
        .filter(|&exit| module.successors(exit).is_empty())
        .try_for_each(|exit| module.check_types("what it yields", module.operands(exit), &results))
}

/// A buffer's type may end in the shape of its allocation, which by default is its own.
pub(crate) fn drop_implied_alloc_shape(name: Symbol, shape: &[i64], params: &mut Vec<Param>) {
    if name == "ttg.memdesc" {
        let own = Vec::from_iter(shape.iter().map(i64::to_string)).join("x");
        params.pop_if(|last| match last.value.kind() {
            AttrKind::Opaque { text, .. } => *text == own,
            _ => last.value.as_int().is_some_and(|size| shape == [size]),
        });
    }
}
