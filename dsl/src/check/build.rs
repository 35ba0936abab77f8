//! `op<...>` in a rewrite, and `attr<...> {...}`.

use rewarp_ir::{Attr, AttrField, Symbol};
use rewarp_syntax::ast::{self, ExprKind as Syntax, Name, OpExpr, Span, TypeKind};

use super::declared::{codec_for, codec_of};
use super::op_match::shared_groups;
use super::{Checker, Typed};
use crate::code::{AttrEntry, BuildOp, BuildRegion, Const, Expr, ExprKind, Results};
use crate::ty::Ty;

impl<'a> Checker<'a> {
    /// `results` says where the result types come from if none are written.
    pub(super) fn build_op(&mut self, op: &'a OpExpr, mut results: Results, span: Span) -> Typed {
        let classes = self.op_classes(&op.names);
        let ty = classes.op_type();
        let specs = self.specs(&ty);
        let groups = shared_groups(&specs, |spec| &spec.operands);
        let written = op.operands.as_deref().unwrap_or_default();
        let operand = |(position, expr)| {
            let value = self.expr(expr, None);
            match matches!(value.ty, Ty::Op(_))
                && self.takes_first_result(groups, position, written.len())
            {
                true => self.convert(value, &Ty::Value),
                false => self.spliced(value, &Ty::Value),
            }
        };
        let operands = written.iter().enumerate().map(operand).collect();
        // To PDLL, no types and types that are only declared say the same as no list.
        let is_open = |types: &[ast::Expr]| {
            types.is_empty() || types.iter().any(|ty| matches!(ty.kind, Syntax::Declare(..)))
        };
        if let Some(types) = op.results.as_ref().filter(|types| !(self.is_pdll() && is_open(types)))
        {
            let one = |expr| {
                let value = self.expr(expr, None);
                self.spliced(value, &Ty::Type)
            };
            results = Results::Given(types.iter().map(one).collect());
        }
        let attrs = self
            .attr_entries(&op.attrs, &Ty::op(), |checker, name| checker.attr_field(&specs, name));
        let regions = op
            .regions
            .iter()
            .map(|region| self.in_block(|checker| checker.build_region(region)))
            .collect();
        let (&[name], []) = (classes.names.as_slice(), classes.traits.as_slice()) else {
            return self.fail(span, "an op that a rewrite builds needs one name");
        };
        Typed::new(
            ExprKind::BuildOp(Box::new(BuildOp { name, operands, attrs, results, regions })),
            ty,
            span,
        )
    }

    /// Checks a part of a list of values or types: one of them, `none`, or lists and tuples of such.
    /// An op stands for its results.
    pub(super) fn spliced(&mut self, value: Typed, element: &Ty) -> Expr {
        fn splices(ty: &Ty, element: &Ty) -> bool {
            match ty.present() {
                Ty::List(inner) => splices(inner, element),
                Ty::Tuple(parts) => parts.iter().all(|(_, part)| splices(part, element)),
                Ty::Op(_) => *element == Ty::Value,
                other => other.fits(element),
            }
        }
        if splices(&value.ty, element) { value.expr } else { self.convert(value, element) }
    }

    /// `spread` is the type that `..` copies from.
    fn attr_entries(
        &mut self,
        written: &'a [ast::AttrEntry],
        spread: &Ty,
        mut declared: impl FnMut(&mut Self, &Name) -> Option<&'static AttrField>,
    ) -> Vec<AttrEntry> {
        let entry = |entry: &'a ast::AttrEntry| match entry {
            ast::AttrEntry::Spread(other) => AttrEntry::Spread(self.expect(other, spread)),
            ast::AttrEntry::Named(name, value) => {
                let codec = declared(self, name).and_then(|field| codec_of(&field.kind));
                let unit = Typed::constant(Const::Attr(Attr::unit()), Ty::attr(), name.span);
                let value = value.as_ref().map_or(unit, |value| {
                    self.expr(value, codec.as_ref().map(|codec| codec.ty()).as_ref())
                });
                let expr = match codec {
                    _ if value.ty.fits(&Ty::attr().optional()) => value.expr,
                    Some(codec) => {
                        self.check_case(&codec, &value.expr);
                        self.convert(value, &codec.ty().optional())
                    }
                    None if codec_for(&value.ty).is_some() => value.expr,
                    None => self.unfit(&value, "cannot be an attribute").expr,
                };
                AttrEntry::Named(Symbol::new(&name.text), expr)
            }
        };
        written.iter().map(entry).collect()
    }

    fn build_region(&mut self, region: &'a ast::RegionExpr) -> BuildRegion {
        let mut arguments = Vec::new();
        for argument in region.arguments.iter().flatten() {
            if let Syntax::Declare(name, constraint) = &argument.kind
                && let TypeKind::Typed(kind @ ("Value" | "ValueRange"), ty) = &constraint.kind
            {
                let wanted = if *kind == "Value" { Ty::Type } else { Ty::list(Ty::Type) };
                let (ty, own) = (self.expect(ty, &wanted), self.plain_type(constraint));
                arguments.push((self.declare_slot(name, own, false), ty));
            } else {
                self.error(
                    argument.span,
                    "a new block's argument is `name: Value<type>` or `name: ValueRange<types>`",
                );
            }
        }
        let loops = std::mem::take(&mut self.frame().loops);
        self.frame().regions += 1;
        let body = self.statements(&region.body);
        self.frame().regions -= 1;
        self.frame().loops = loops;
        BuildRegion { arguments, body }
    }

    pub(super) fn build_attr(
        &mut self,
        name: &Name,
        fields: &'a [ast::AttrEntry],
        span: Span,
    ) -> Typed {
        self.offer_attrs(name);
        let symbol = self.name_dialect(name);
        let Some(spec) = self.program.registry.attr(&symbol) else {
            let known: Vec<_> = self
                .program
                .registry
                .attrs(symbol.dialect())
                .iter()
                .map(|spec| spec.name)
                .collect();
            self.error(name.span, format!("no attribute `{symbol}` is declared"))
                .suggest(&symbol, &known);
            return Typed::error(span);
        };
        let entries = self.attr_entries(fields, &Ty::attr(), |checker, name| {
            let field = spec.field(&name.text);
            if field.is_none() {
                let known: Vec<_> = spec.fields.iter().map(|field| field.name).collect();
                checker
                    .error(name.span, format!("`{symbol}` has no field `{}`", name.text))
                    .suggest(&name.text, &known);
            }
            field
        });
        let gives = |field: &AttrField| {
            entries
                .iter()
                .any(|entry| !matches!(entry, AttrEntry::Named(name, _) if *name != field.name))
        };
        if let Some(missing) = spec.fields.iter().find(|field| !field.optional && !gives(field)) {
            self.error(span, format!("`{symbol}` needs the field `{}`", missing.name));
        }
        Typed::new(ExprKind::BuildAttr(spec, entries), Ty::Attr([symbol].into()), span)
    }
}
