//! Fits any op by its declaration alone: candidates are drawn, and the declaration judges them.

use rewarp_ir::{
    Arity, Attr, AttrClass, Bindings, MEANS, OpSpec, Trait, Type, TypeRule, VERIFY, ValueSpec,
};

use super::{Fit, Precedence};
use crate::generate::palette::tensor;
use crate::generate::sketch::{ListId, Var, ensure};

/// A value with its declared group.
type Port = (&'static ValueSpec, Var);

/// Could an op have these types, whatever its others are?
fn allows(spec: &OpSpec, typed: &[(&ValueSpec, Type)]) -> bool {
    let mut bindings = Bindings::default();
    typed.iter().for_each(|&(group, ty)| bindings.observe(group, ty));
    let has = |wanted: Trait| spec.has_trait(wanted.name());
    let agree = |part: &dyn Fn(Type) -> Option<Type>| {
        let mut parts = typed.iter().filter_map(|typed| part(typed.1));
        parts.next().is_none_or(|first| parts.all(|other| other == first))
    };
    let form = |ty: Type| ty.with_element(Type::bool());
    typed.iter().all(|(group, ty)| group.ty.accepts(*ty, &bindings))
        && (!has(Trait::SameElementType) || agree(&|ty| Some(ty.element())))
        && (!(has(Trait::SameShape) || has(Trait::Elementwise)) || agree(&|ty| Some(form(ty))))
}

impl Fit<'_, '_> {
    fn groups(&self) -> Vec<(&'static ValueSpec, ListId)> {
        let node = &self.sketch.nodes[self.node];
        let declared =
            node.spec.into_iter().flat_map(|spec| spec.operands.iter().chain(&spec.results));
        declared.zip(node.operands.iter().chain(&node.results).copied()).collect()
    }

    fn declared_ports(&self) -> Vec<Port> {
        let ports = |(group, list): (_, ListId)| {
            self.sketch.lists[list].items.iter().map(move |&var| (group, var))
        };
        self.groups().into_iter().flat_map(ports).collect()
    }

    /// Joins the types of the values that share a type variable.
    pub(super) fn link_variables(&mut self) -> Option<()> {
        let ports = self.declared_ports();
        for &(group, var) in &ports {
            let TypeRule::Var(name) = group.ty else { continue };
            let first =
                ports.iter().find(|other| other.0.name == name || other.0.ty == group.ty)?;
            self.sketch.same_type(first.1, var)?;
        }
        Some(())
    }

    /// Decides what the op's recipe, if it has one of this precedence, has left open.
    pub(super) fn follow_declaration(&mut self, recipe: Option<Precedence>) -> Option<()> {
        let Some(spec) = self.sketch.nodes[self.node].spec else { return self.follow_nothing() };
        let is_terminator = spec.has_trait(Trait::Terminator.name());
        self.close_groups(recipe.is_none() && !is_terminator)?;
        self.link_variables()?;
        if recipe != Some(Precedence::Links) && !is_terminator {
            self.draw_types(spec)?;
        }
        for (region, part) in spec.regions.iter().enumerate() {
            if part.arity == Arity::One
                && spec.formula.is_none()
                && self.sketch.body(self.node, region).terminator.is_none()
            {
                self.region(region, &spec.terminator?)?;
            }
        }
        self.draw_attrs(Some(spec))
    }

    /// An op without a declaration gets one result, and values of any type.
    fn follow_nothing(&mut self) -> Option<()> {
        let count = self.palette.tape.pick(&[1, 2]);
        self.sketch.close(self.operands(0)?, count);
        self.sketch.close(self.results()?, 1);
        self.draw_attrs(None)
    }

    fn close_groups(&mut self, is_free: bool) -> Option<()> {
        let groups = self.groups();
        // An optional operand tends to need those before it, as a load's fallback needs a mask.
        let is_given = |(group, list): &(&ValueSpec, ListId)| {
            group.arity == Arity::Optional && !self.sketch.lists[*list].items.is_empty()
        };
        let last_given = groups.iter().rposition(is_given).unwrap_or(0);
        let mut goes_on = is_free;
        for (at, &(group, list)) in groups.iter().enumerate() {
            let wanted = match (&group.ty, group.arity) {
                (TypeRule::Each(name), _) => {
                    let model = groups.iter().find(|other| other.0.name == *name)?;
                    self.sketch.same_types(&[model.1, list], 0)?;
                    0
                }
                (_, Arity::Optional) => {
                    goes_on &= self.palette.tape.one_in(2);
                    usize::from(goes_on || is_free && at < last_given)
                }
                (_, Arity::Variadic) if is_free => self.palette.tape.pick(&[1, 2, 1]),
                _ => 0,
            };
            if self.sketch.close(list, wanted).is_empty() && group.arity == Arity::Optional {
                goes_on = false;
            }
        }
        Some(())
    }

    fn draw_types(&mut self, spec: &'static OpSpec) -> Option<()> {
        let mut ports = self.declared_ports();
        for &(group, var) in &ports {
            if let TypeRule::TypeOfAttr(name) = group.ty
                && let Some(value) = self.attr(&name)
            {
                self.set_type(var, value.ty()?)?;
            }
        }
        let start = self.palette.tape.below(ports.len());
        ports.rotate_left(start);
        for &(group, var) in &ports {
            let typed: Vec<_> = ports
                .iter()
                .filter_map(|&(group, var)| Some((group, self.sketch.ty(var)?)))
                .collect();
            let mut bindings = Bindings::default();
            typed.iter().for_each(|&(group, ty)| bindings.observe(group, ty));
            match group.ty.infer(&bindings) {
                Some(ty) if self.sketch.ty(var).is_none() => self.sketch.set_type(var, ty)?,
                _ => {
                    let related = typed.iter().map(|typed| self.perhaps_reshaped(spec, typed.1));
                    let related: Vec<_> = related.collect();
                    let is_constant = matches!(group.ty, TypeRule::TypeOfAttr(_));
                    let can_be_written = |ty: Type| {
                        ty.element_count().is_some() && ty.element().bit_width().is_some()
                    };
                    self.draw(var, &related, |ty| {
                        (!is_constant || can_be_written(ty))
                            && allows(spec, &[&typed[..], &[(group, ty)]].concat())
                    })?;
                }
            }
            if let TypeRule::TypeOfAttr(name) = group.ty
                && self.attr(&name).is_none()
            {
                let value =
                    self.palette.constant(self.sketch.ty(var)?, &self.sketch.vars[var].role)?;
                self.set_attr(&name, value)?;
            }
        }
        Some(())
    }

    /// An op with clauses may relate its shapes in any way. The usual ways are tried, and the clauses judge them.
    fn perhaps_reshaped(&mut self, spec: &OpSpec, ty: Type) -> Type {
        let is_open = (spec.has_clause(VERIFY) || spec.has_clause(MEANS))
            && super::recipe_for(&self.sketch.nodes[self.node]).is_none();
        let Some(shape) = ty.shape().filter(|_| is_open && ty.is_tensor()) else { return ty };
        let (mut sizes, tape) = (shape.to_vec(), &mut *self.palette.tape);
        match (tape.below(8), ty.element_count()) {
            (1 | 2, _) => sizes.reverse(),
            (3, _) => sizes = tape.permutation(sizes.len()).iter().map(|&dim| shape[dim]).collect(),
            (4, Some(count)) => sizes = vec![count],
            (5, _) if sizes.len() > 1 => _ = sizes.remove(tape.below(shape.len())),
            (6, _) => sizes.insert(tape.below(shape.len() + 1), tape.pick(&[1, 2])),
            _ => {}
        }
        tensor(&sizes, ty.element())
    }

    fn draw_attrs(&mut self, spec: Option<&'static OpSpec>) -> Option<()> {
        for (name, place) in self.sketch.nodes[self.node].attrs.clone() {
            if self.sketch.attrs[place].is_none() {
                let class = spec.and_then(|spec| spec.attr(&name)).map(|field| &field.kind);
                self.sketch.attrs[place] =
                    Some(self.palette.attr(class.unwrap_or(&AttrClass::Any))?);
            }
        }
        let Some(spec) = spec else { return Some(()) };
        for field in spec
            .attrs
            .iter()
            .filter(|field| spec.legacy_attrs.iter().all(|legacy| legacy.0 != field.name))
        {
            let is_kept = field.optional && self.sketch.nodes[self.node].keeps_defaults;
            if self.attr(&field.name).is_none() && !is_kept {
                let value: Option<Attr> = self.palette.field(field);
                value.map_or(ensure(field.optional), |value| self.set_attr(&field.name, value))?;
            }
        }
        Some(())
    }
}
