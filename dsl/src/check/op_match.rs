//! `op<...>` in a match: the relations that it states.

use rewarp_ir::{Arity, Attr, OpSpec, Symbol, ValueSpec};
use rewarp_syntax::ast::{self, AttrEntry, ExprKind as Syntax, Name, OpExpr, Span, StmtKind};

use super::declared::{codec_for, codec_of};
use super::{Checker, Typed};
use crate::code::{BinaryOp, Codec, Const, Expr, ExprKind, Guard, Slot};
use crate::matcher::schedule::RelationKind;
use crate::matcher::{Access, Select, Test};
use crate::ty::Ty;

/// One position of a list of values or types.
struct Entry {
    value: Typed,
    is_range: bool,
    /// An op that stands for all its results, for want of a declaration.
    is_bare_op: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn match_op(&mut self, op: &'a OpExpr, span: Span) -> Typed {
        let classes = self.op_classes(&op.names);
        let (slot, ty) = (self.new_slot(), classes.op_type());
        let specs = self.specs(&ty);
        if let (Some(first), Some(last)) = (op.names.first(), op.names.last()) {
            self.relate(
                RelationKind::Test { slot, test: Test::Is(classes) },
                Span { end: last.span.end, ..first.span },
            );
        }
        if let Some(operands) = &op.operands {
            let groups = shared_groups(&specs, |spec| &spec.operands);
            let entries = self.value_entries(operands, groups);
            self.match_list(slot, Access::Operand, entries, groups, span);
        }
        for entry in &op.attrs {
            match entry {
                AttrEntry::Named(name, value) => {
                    self.match_attr(slot, &specs, name, value.as_ref())
                }
                AttrEntry::Spread(other) => {
                    _ = self.error(
                        other.span,
                        "`..` copies attributes to a new op; a match names those it wants",
                    )
                }
            }
        }
        if let Some(results) = &op.results {
            let entries = results.iter().map(|ty| self.type_entry(ty)).collect();
            self.match_list(
                slot,
                Access::Result,
                entries,
                shared_groups(&specs, |spec| &spec.results),
                span,
            );
        }
        for (index, region) in op.regions.iter().enumerate() {
            self.match_region(slot, index, region);
        }
        Typed::new(ExprKind::Slot(slot), ty, span)
    }

    fn value_entries(
        &mut self,
        written: &'a [ast::Expr],
        groups: Option<&[ValueSpec]>,
    ) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (position, expr) in written.iter().enumerate() {
            match &expr.kind {
                Syntax::Call(callee, arguments) if matches!(&callee.kind, Syntax::Name(name) if name == "either" && self.find_item(name, self.cx.file).is_none()) =>
                {
                    entries.extend(self.either(arguments, expr.span));
                }
                _ => {
                    let value = self.expr(expr, Some(&Ty::Value));
                    let is_first_result = self.takes_first_result(groups, position, written.len());
                    entries.push(self.value_entry(value, is_first_result));
                }
            }
        }
        entries
    }

    fn value_entry(&mut self, value: Typed, is_first_result: bool) -> Entry {
        let has_one_result = |spec: &&OpSpec| {
            matches!(
                spec.results.as_slice(),
                [ValueSpec { arity: Arity::One | Arity::Optional, .. }]
            )
        };
        let specs = self.specs(&value.ty);
        let is_op = matches!(value.ty.present(), Ty::Op(_));
        let is_all_results = match self.is_pdll() {
            true => !is_first_result,
            // A trait or a computed op is not PDLL, and so need not follow its rule.
            false => {
                value.ty.present() != &Ty::op()
                    && (specs.is_empty() || !specs.iter().all(has_one_result))
            }
        };
        let is_range = matches!(value.ty.present(), Ty::List(_)) || (is_op && is_all_results);
        let wanted = if is_range { Ty::list(Ty::Value) } else { Ty::Value };
        Entry {
            value: Typed { expr: self.convert(value, &wanted), ty: wanted },
            is_range,
            is_bare_op: is_op && is_range,
        }
    }

    /// Two operands in either order.
    fn either(&mut self, arguments: &'a [ast::Argument], span: Span) -> Vec<Entry> {
        let [first, second] = arguments else {
            self.error(span, "`either` takes two operands");
            return Vec::new();
        };
        let to = [first, second].map(|argument| {
            let value = Typed { expr: self.expect(&argument.value, &Ty::Value), ty: Ty::Value };
            self.variable(value)
        });
        let from = [self.new_slot(), self.new_slot()];
        self.relate(RelationKind::Either { from, to }, span);
        let entry = |slot| Entry {
            value: Typed::new(ExprKind::Slot(slot), Ty::Value, span),
            is_range: false,
            is_bare_op: false,
        };
        from.map(entry).into()
    }

    /// The results that have a given type, or list of types.
    fn type_entry(&mut self, written: &'a ast::Expr) -> Entry {
        let ty = self.expr(written, Some(&Ty::Type));
        let is_range = matches!(ty.ty.present(), Ty::List(_));
        let wanted = if is_range { Ty::list(Ty::Type) } else { Ty::Type };
        let (results, ty) =
            (self.new_slot(), Typed { expr: self.convert(ty, &wanted), ty: wanted });
        self.relate_part(results, Access::Type, ty);
        Entry {
            value: Typed::new(ExprKind::Slot(results), Ty::Never, written.span),
            is_range,
            is_bare_op: false,
        }
    }

    /// With as many entries as the op has declared groups, each is one group. Otherwise they go
    /// by position, and a range takes the rest.
    fn match_list(
        &mut self,
        owner: Slot,
        side: fn(Select) -> Access,
        entries: Vec<Entry>,
        groups: Option<&[ValueSpec]>,
        span: Span,
    ) {
        let by_group =
            !self.is_pdll() && groups.is_some_and(|groups| groups.len() == entries.len());
        let is_fixed =
            groups.is_some_and(|groups| groups.iter().all(|group| group.arity == Arity::One));
        let first_range = entries.iter().position(|entry| entry.is_range);
        let count = entries.iter().filter(|entry| !entry.is_range).count();
        if !by_group && (first_range.is_none() || count > 0) {
            let test = Test::Count { of: side(Select::All), count, exact: first_range.is_none() };
            self.relate(RelationKind::Test { slot: owner, test }, span);
        }
        let length = entries.len();
        for (index, entry) in entries.into_iter().enumerate() {
            if entry.is_bare_op && index + 1 < length && !by_group {
                let warning = self.problems.warning(
                    entry.value.span(),
                    "this op stands for all its results, and so for all the operands from here on",
                );
                warning.note("write `.0` after it to mean its first result");
            }
            let single = !entry.is_range;
            let select = match first_range {
                _ if by_group && is_fixed && single => Select::At(index),
                _ if by_group => Select::Group { index, single },
                Some(0) if length == 1 => Select::All,
                Some(first) if first <= index => Select::Tail { index, single },
                _ => Select::At(index),
            };
            self.relate_part(owner, side(select), entry.value);
        }
    }

    fn match_attr(
        &mut self,
        op: Slot,
        specs: &[&'static OpSpec],
        name: &Name,
        value: Option<&'a ast::Expr>,
    ) {
        let field = self.attr_field(specs, name);
        let access = Access::Attr(Symbol::new(&name.text));
        let unit = Typed::constant(Const::Attr(Attr::unit()), Ty::attr(), name.span);
        let value = value.map_or(unit, |value| self.expr(value, Some(&Ty::attr())));
        let span = value.span();
        let own = Expr {
            kind: ExprKind::Read(Box::new(Expr { kind: ExprKind::Slot(op), span }), access),
            span,
        };
        if value.ty == Ty::Never.optional() {
            let condition = Expr {
                kind: ExprKind::Binary(BinaryOp::Equal, Box::new(own), Box::new(value.expr)),
                span,
            };
            return self.relate(RelationKind::Guard(Guard { condition, remark: None }), span);
        } else if value.ty.fits(&Ty::attr()) {
            return self.relate_part(op, access, value);
        }
        let Some(codec) =
            field.and_then(|field| codec_of(&field.kind)).or_else(|| codec_for(&value.ty))
        else {
            self.unfit(&value, "cannot be an attribute");
            return;
        };
        self.check_case(&codec, &value.expr);
        let value = Typed { expr: self.convert(value, &codec.ty()), ty: codec.ty() };
        let slot = self.variable(value);
        let value = Expr { kind: ExprKind::Decode(Box::new(own), codec), span };
        self.relate(RelationKind::Compute { value, to: slot }, span);
        self.relate(RelationKind::Test { slot, test: Test::Present }, span);
    }

    /// Reports a literal, or one in a list, that is not a case of its enum.
    pub(super) fn check_case(&mut self, codec: &Codec, value: &Expr) {
        match (codec, &value.kind) {
            (Codec::Enum(spec) | Codec::Flags(spec), ExprKind::Const(Const::String(case)))
                if spec.attr_of(case).is_none() =>
            {
                let cases: Vec<_> = spec.cases.iter().map(|case| case.0.as_str()).collect();
                self.error(value.span, format!("`{case}` is not one of {}", cases.join(", ")))
                    .suggest(case, &cases);
            }
            (_, ExprKind::List(items)) => {
                items.iter().for_each(|item| self.check_case(codec, item))
            }
            _ => {}
        }
    }

    /// The region has one block, with these arguments, that ends in the op written last.
    fn match_region(&mut self, op: Slot, index: usize, region: &'a ast::RegionExpr) {
        let block = self.new_slot();
        self.relate_read(op, Access::Body(index), block, region.span);
        if let Some(arguments) = &region.arguments {
            let entries = self.value_entries(arguments, None);
            self.match_list(block, Access::Argument, entries, None, region.span);
        }
        match region.body.split_last() {
            Some((ast::Stmt { kind: StmtKind::Expr(terminator), .. }, before)) => {
                before.iter().for_each(|statement| self.match_statement(statement));
                let terminator = Typed { expr: self.expect(terminator, &Ty::op()), ty: Ty::op() };
                self.relate_part(block, Access::Terminator, terminator);
            }
            Some((last, _)) => {
                _ = self.error(last.span, "a matched body ends with the op that ends the block")
            }
            None => {}
        }
    }
}

/// The declared groups, if the alternatives agree on them.
pub(super) fn shared_groups(
    specs: &[&'static OpSpec],
    groups: fn(&OpSpec) -> &Vec<ValueSpec>,
) -> Option<&'static [ValueSpec]> {
    let arities = |spec: &&'static OpSpec| groups(spec).iter().map(|group| group.arity);
    let first = specs.first()?;
    specs.iter().all(|spec| arities(spec).eq(arities(first))).then(|| groups(first).as_slice())
}
