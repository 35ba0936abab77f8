//! What it takes for two terms of a pattern to be equal.

use rewarp_dsl::code::Const;
use rewarp_ir::{Attr, FloatKind, Trait, Type};

use super::{Reader, Term};
use crate::generate::sketch::{List, ListId, Role, TypeConstraint, Var, ensure};

fn attr_of(constant: Const) -> Option<Attr> {
    match constant {
        Const::Attr(attr) => Some(attr),
        Const::Bool(value) => Some(Attr::bool(value)),
        Const::Int(value) => Some(Attr::i64(value)),
        Const::Float(value) => Some(Attr::float(value, Type::float(FloatKind::F64))),
        Const::String(text) => Some(Attr::string(&text)),
        Const::Type(ty) => Some(Attr::of_type(ty)),
        Const::None => None,
    }
}

impl Reader<'_> {
    fn constrain(&mut self, var: Var, constraint: TypeConstraint) -> Option<()> {
        self.sketch.constrain(var, constraint);
        Some(())
    }

    /// A list that stands for the values; unless it is a whole group, one of at least `least` items that is closed.
    fn list(&mut self, groups: &[ListId], from: usize, least: usize) -> Option<ListId> {
        if let ([only], 0) = (groups, from) {
            return Some(*only);
        }
        self.sketch.fill(groups, from + least, self.tape)?;
        let count = self.sketch.items(groups).len();
        let items = self.sketch.fill_exactly(groups, count, self.tape)?;
        Some(self.sketch.lists.add(List::of(items[from..].to_vec())))
    }

    fn lists(
        &mut self,
        (a, a_from): (&[ListId], usize),
        (b, b_from): (&[ListId], usize),
    ) -> Option<[ListId; 2]> {
        let length = self
            .sketch
            .items(a)
            .len()
            .saturating_sub(a_from)
            .max(self.sketch.items(b).len().saturating_sub(b_from));
        Some([self.list(a, a_from, length)?, self.list(b, b_from, length)?])
    }

    /// Makes two terms equal, as far as that is plain how.
    pub(super) fn unify(&mut self, a: &Term, b: &Term) -> Option<()> {
        self.unify_in_order(a, b).or_else(|| self.unify_in_order(b, a)).unwrap_or(Some(()))
    }

    /// `None` if there is nothing to do for these kinds of terms in this order.
    fn unify_in_order(&mut self, a: &Term, b: &Term) -> Option<Option<()>> {
        Some(match (a, b) {
            (&Term::Element(var), &Term::Const(Const::Type(ty))) => {
                self.constrain(var, TypeConstraint::Element(ty))
            }
            (&Term::Rank(var), &Term::Const(Const::Int(rank @ 0..8))) => {
                self.constrain(var, TypeConstraint::Rank(rank as usize))
            }
            (&Term::Value(a), &Term::Value(b)) => self.sketch.same_value(a, b),
            (&Term::Type(a), &Term::Type(b)) => self.sketch.same_type(a, b),
            (&Term::Type(var), &Term::Const(Const::Type(ty))) => self.sketch.set_type(var, ty),
            (&Term::Encoding(var), &Term::Const(Const::Attr(encoding))) => {
                self.sketch.set_encoding(var, encoding)
            }
            (Term::Values(a, i), Term::Values(b, j)) => {
                self.lists((a, *i), (b, *j)).and_then(|[a, b]| self.sketch.same_list(a, b))
            }
            (Term::Types(a, i), Term::Types(b, j)) => {
                self.lists((a, *i), (b, *j)).and_then(|lists| self.sketch.same_types(&lists, 1))
            }
            (Term::Values(groups, from), Term::Tuple(parts)) => {
                let items = self.sketch.fill_exactly(groups, from + parts.len(), self.tape)?;
                items[*from..]
                    .iter()
                    .zip(parts)
                    .try_for_each(|(&item, part)| self.unify(&Term::Value(item), part))
            }
            // A plain number suits a constant of any type.
            (&Term::Attr(node, name), Term::Const(Const::Int(_) | Const::Float(_)))
                if name == "value" && self.sketch.nodes[node].has_trait(Trait::ConstantLike) =>
            {
                let kind = if matches!(b, Term::Const(Const::Int(_))) { "int" } else { "float" };
                self.number(kind, node).and_then(|number| self.unify(&number, b))
            }
            (&Term::Attr(node, name), &Term::Const(constant)) => {
                self.sketch.set_attr(node, &name, attr_of(constant)?)
            }
            (&Term::Attr(node, name), Term::Tuple(parts)) => {
                let part = |part: &Term| {
                    if let Term::Const(constant) = part { attr_of(*constant) } else { None }
                };
                self.sketch.set_attr(
                    node,
                    &name,
                    Attr::array(parts.iter().map(part).collect::<Option<Vec<_>>>()?),
                )
            }
            (&Term::Attr(a, a_name), &Term::Attr(b, b_name)) => {
                let places = [self.sketch.attr_place(a, a_name), self.sketch.attr_place(b, b_name)];
                self.sketch.same_attr(places[0], places[1])
            }
            (&Term::Number(node), &Term::Const(number @ (Const::Int(_) | Const::Float(_)))) => {
                let result = *self.sketch.ports(node).last()?;
                self.sketch.vars[result].role = Role::Equal(number);
                Some(())
            }
            (&Term::Op(a), &Term::Op(b)) => {
                let node = self.ops[a].1?;
                match self.ops[b] {
                    (_, Some(other)) => ensure(node == other),
                    (link, None) => self.tie(node, link).inspect(|()| self.ops[b].1 = Some(node)),
                }
            }
            _ => return None,
        })
    }
}
