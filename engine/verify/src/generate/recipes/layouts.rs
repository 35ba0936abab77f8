//! Gives each tensor of a sketch a layout that suits the ops on both sides of it.

use rewarp_ir::{Attr, Trait, Type};
use rewarp_layout::{Layouts, Result, slice_encoding};

use super::Fit;
use crate::generate::palette::Palette;
use crate::generate::sketch::{NodeId, Sketch, Source, Var, ensure};

/// How an op ties the layouts of its tensors, from the loosest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    None,
    Same,
    View,
    Slice,
    Product,
}

fn tie(sketch: &Sketch, node: NodeId) -> Tie {
    let node = &sketch.nodes[node];
    match node.model_name().as_str() {
        "tt.dot" => Tie::Product,
        "tt.reduce" | "tt.expand_dims" => Tie::Slice,
        "tt.trans" | "tt.reshape" | "tt.join" | "tt.split" => Tie::View,
        "ttg.convert_layout" | "tt.histogram" => Tie::None,
        _ if node.spec.is_none()
            || node.has_trait(Trait::Terminator)
            || node.name.dialect() == "scf" =>
        {
            Tie::None
        }
        _ => Tie::Same,
    }
}

fn tensors(sketch: &Sketch, node: NodeId) -> Vec<Var> {
    sketch
        .ports(node)
        .into_iter()
        .filter(|&var| sketch.ty(var).is_some_and(Type::is_tensor))
        .collect()
}

pub(super) fn assign(sketch: &mut Sketch, palette: &mut Palette) -> Option<()> {
    if palette.gpu.is_none() {
        return Some(());
    }
    let mut pending: Vec<_> =
        (0..sketch.nodes.len()).filter(|&node| tie(sketch, node) != Tie::None).collect();
    let precedence = |sketch: &Sketch, node| {
        let (tie, open) = (tie(sketch, node), tensors(sketch, node));
        let is_started = open.iter().any(|&var| sketch.open_type(var).encoding.is_some());
        let is_constrained =
            open.iter().any(|&var| !sketch.open_type(var).admits_encoding(Attr::unit()));
        // Copying a layout decides nothing new, so it goes first.
        (is_started, is_started && tie == Tie::Same, tie == Tie::Product, is_constrained, tie)
    };
    while let Some(next) = (0..pending.len()).max_by_key(|&at| precedence(sketch, pending[at])) {
        palette.tape.section();
        let mut fit = Fit { sketch, palette, node: pending.remove(next) };
        let open = tensors(fit.sketch, fit.node);
        match tie(fit.sketch, fit.node) {
            Tie::Product => fit.lay_out_product(),
            Tie::Slice => fit.lay_out_slice(),
            Tie::View => fit.lay_out_view(),
            _ => fit.lay_out_alike(&open).map(drop).or(ensure(open.is_empty())),
        }?;
    }
    for var in sketch.vars.roots() {
        if let Some(ty) = sketch.ty(var).filter(|ty| ty.is_tensor()) {
            let encoding = Fit { sketch, palette, node: 0 }.lay_out_alike(&[var])?;
            palette.world.layouts.of(ty.with_encoding(encoding)).ok()?;
        }
    }
    Some(())
}

impl Fit<'_, '_> {
    fn encoding(&self, var: Var) -> Option<Attr> {
        self.sketch.open_type(var).encoding
    }

    fn lay_out_alike(&mut self, vars: &[Var]) -> Option<Attr> {
        self.lay_out_with(vars, |_| true)
    }

    /// Gives the values one layout: the one that some have, or else one that `wanted` accepts.
    fn lay_out_with(&mut self, vars: &[Var], wanted: impl Fn(Attr) -> bool) -> Option<Attr> {
        let known = vars.iter().find_map(|&var| self.encoding(var));
        let (sketch, ty) = (&*self.sketch, self.sketch.ty(*vars.first()?)?);
        let is_scan =
            sketch.nodes.get(self.node).is_some_and(|node| node.model_name() == "tt.scan");
        let admits = |encoding| {
            wanted(encoding)
                && vars.iter().all(|&var| sketch.open_type(var).admits_encoding(encoding))
        };
        let encoding = match known {
            None if is_scan => self.palette.blocked(ty.rank()?)?,
            None => self.palette.encoding(ty, admits)?,
            Some(known) => known,
        };
        vars.iter().try_for_each(|&var| self.sketch.set_encoding(var, encoding))?;
        Some(encoding)
    }

    /// The operands and the results that are tensors.
    fn sides(&self) -> (Vec<Var>, Vec<Var>) {
        let is_result = |&var: &Var| self.sketch.vars[var].source == Source::Result(self.node);
        tensors(self.sketch, self.node).into_iter().partition(|var| !is_result(var))
    }

    fn lay_out_slice(&mut self) -> Option<()> {
        let (operands, results) = self.sides();
        let (full, thin) =
            if self.name() == "tt.reduce" { (operands, results) } else { (results, operands) };
        if let Some(slice) = thin.iter().find_map(|&var| self.encoding(var)) {
            self.sketch.set_encoding(*full.first()?, slice.field("parent")?)?;
        }
        let slice =
            slice_encoding(self.lay_out_alike(&full)?, self.attr("axis")?.as_int()? as usize);
        thin.into_iter().try_for_each(|var| self.sketch.set_encoding(var, slice))
    }

    fn lay_out_view(&mut self) -> Option<()> {
        let (operands, results) = self.sides();
        let is_known = |vars: &[Var]| vars.iter().any(|&var| self.encoding(var).is_some());
        // Any layout can be joined, but few can be split.
        let is_backward = !is_known(&operands) && (is_known(&results) || self.name() == "tt.split");
        let (from, to) = if is_backward { (results, operands) } else { (operands, results) };
        let (layouts, source, result) = (
            self.palette.world.layouts,
            self.sketch.ty(*from.first()?)?,
            self.sketch.ty(*to.first()?)?,
        );
        let order = self.attr("order").and_then(Attr::as_ints).unwrap_or_default();
        let mut order: Vec<_> = order.into_iter().map(|dim| dim as usize).collect();
        if is_backward {
            order = (0..order.len())
                .map(|dim| order.iter().position(|&other| other == dim))
                .collect::<Option<_>>()?;
        }
        let name = self.name();
        let view =
            |encoding| view_of(layouts, &name, source.with_encoding(encoding), result, &order).ok();
        let encoding = self.lay_out_with(&from, |encoding| view(encoding).is_some())?;
        let viewed = view(encoding)?;
        let reorders = self.attr("allow_reorder").is_some() && !self.palette.tape.one_in(4);
        let expected = layouts.of(viewed).ok()?;
        let fits = |encoding| {
            layouts.of(result.with_encoding(encoding)).is_ok_and(|layout| {
                if reorders { layout.is_view_of(&expected) } else { layout == expected }
            })
        };
        let reordered = if reorders {
            self.lay_out_with(&to, fits)
        } else {
            to.iter().find_map(|&var| self.encoding(var))
        };
        let encoding = reordered.or(viewed.encoding()).filter(|&encoding| fits(encoding))?;
        to.into_iter().try_for_each(|var| self.sketch.set_encoding(var, encoding))
    }

    fn lay_out_product(&mut self) -> Option<()> {
        let (factors, result) = ([self.operand(0)?, self.operand(1)?], self.result()?);
        let (rank, bits) = (self.shape(result)?.len(), self.element(factors[0])?.bit_width()?);
        let known = self
            .encoding(result)
            .or(factors.into_iter().find_map(|var| self.encoding(var)?.field("parent")));
        let blocked = self
            .palette
            .blocked(rank)
            .filter(|&blocked| self.sketch.open_type(result).admits_encoding(blocked));
        let is_blocked =
            |encoding: &Attr| encoding.dialect_name().is_some_and(|name| name == "ttg.blocked");
        let matrices = match known {
            Some(known) if is_blocked(&known) => None,
            Some(_) => Some(self.palette.product(rank, bits, known)?),
            None if blocked.is_some() && self.palette.tape.one_in(2) => None,
            None => self
                .palette
                .product(rank, bits, None)
                .filter(|matrices| matrices.widths.iter().all(Option::is_some)),
        };
        let parent = matrices.map(|matrices| matrices.result).or(known).or(blocked)?;
        self.sketch.set_encoding(result, parent)?;
        for (index, var) in factors.into_iter().enumerate() {
            let plain = Attr::record(
                "ttg.dot_op",
                &[("opIdx", Attr::i64(index as i64)), ("parent", parent)],
            );
            self.sketch.set_encoding(
                var,
                matrices.map_or(Some(plain), |matrices| matrices.operand(index))?,
            )?;
        }
        Some(())
    }
}

/// The type on the other side of a view, which has the shape of `other`, under which no data moves.
fn view_of(layouts: &Layouts, name: &str, ty: Type, other: Type, order: &[usize]) -> Result<Type> {
    match name {
        "tt.trans" => layouts.transpose(ty, order),
        "tt.reshape" => layouts.reshape(ty, other.shape().unwrap_or_default()),
        _ if other.rank() > ty.rank() => layouts.join(ty),
        _ => layouts.split(ty),
    }
}
