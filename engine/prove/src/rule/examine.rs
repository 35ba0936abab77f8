//! Looking at unknown IR. The first look at a part of it chooses what is there.

use rewarp_dsl::code::Classes;
use rewarp_dsl::matcher::{Access, Select};
use rewarp_ir::{OpSpec, Symbol, Type};

use super::graph::{Kind, OpId, ValueId};
use super::path::{Path, Run, Unreachable};
use super::signatures::{Signature, is_in};
use super::symbolic::Symbolic;
use crate::semantics::CONSTANT;

/// How many definers a rule may follow from its root.
const MAX_DEPTH: usize = 8;

impl Path<'_, '_> {
    /// Whether an op, or a value's definer, is of the classes.
    pub fn is_of(&mut self, op: OpId, classes: &Classes) -> Run<bool> {
        match &self.graph.op(op).kind {
            Kind::Argument => Ok(false),
            Kind::Encoded(spec) => Ok(is_in(spec, classes)),
            Kind::Unencoded(own) if own == classes => Ok(true),
            Kind::Unencoded(_) => {
                Ok(self.context.signatures.has_other_ops(classes) && self.choose(2)? == 0)
            }
            Kind::Unexamined(excluded) if excluded.contains(classes) => Ok(false),
            Kind::Unexamined(_) => {
                let is_inside = self.choose(2)? == 1;
                match &mut self.graph.op_mut(op).kind {
                    Kind::Unexamined(excluded) if !is_inside => excluded.push(classes.clone()),
                    _ => self.examine(op, Some(classes))?,
                }
                Ok(is_inside)
            }
        }
    }

    /// Chooses the name and the types of an op that has not been examined.
    fn examine(&mut self, op: OpId, classes: Option<&Classes>) -> Run<()> {
        let node = self.graph.op(op);
        let Kind::Unexamined(excluded) = node.kind.clone() else { return Ok(()) };
        let result = node.results.first().copied();
        if node.depth > MAX_DEPTH {
            return Err(
                self.give_up(&format!("this looks more than {MAX_DEPTH} ops up from the root"))
            );
        }
        let result_type = result.map(|value| self.type_of(value)).transpose()?;
        let signatures = &mut self.context.signatures;
        let mut ways: Vec<(&'static OpSpec, Signature, usize)> = Vec::new();
        for spec in signatures.encoded.clone() {
            if classes.is_none_or(|classes| is_in(spec, classes))
                && !excluded.iter().any(|out| is_in(spec, out))
            {
                for types in signatures.of(spec).iter() {
                    let results = types[spec.operands.len()..].iter().enumerate();
                    let fitting = results.filter(|&(index, &ty)| {
                        result_type.map_or(index == 0, |wanted| wanted == ty)
                    });
                    ways.extend(fitting.map(|(index, _)| (spec, types.clone(), index)));
                }
            }
        }
        let has_others = classes.is_none_or(|classes| signatures.has_other_ops(classes));
        let way = self.choose(ways.len() + usize::from(has_others))?;
        self.graph.op_mut(op).exists = true;
        let Some((spec, types, position)) = ways.get(way) else {
            self.graph.op_mut(op).kind = Kind::Unencoded(classes.cloned().unwrap_or_default());
            return Ok(());
        };
        let node = self.graph.op_mut(op);
        node.kind = Kind::Encoded(spec);
        node.results.clear();
        let (operands, results) = types.split_at(spec.operands.len());
        operands.iter().for_each(|&ty| self.graph.add_operand(op, Some(ty)));
        for (index, &ty) in results.iter().enumerate() {
            match result.filter(|_| index == *position) {
                Some(value) => self.graph.op_mut(op).results.push(value),
                None => _ = self.graph.add_result(op, Some(ty)),
            }
        }
        Ok(())
    }

    /// The declaration of an op that needs an encoding.
    pub fn spec_of(&mut self, op: OpId) -> Run<&'static OpSpec> {
        self.examine(op, None)?;
        self.graph.op(op).spec().ok_or_else(|| self.lacks_encoding(op))
    }

    pub fn lacks_encoding(&mut self, op: OpId) -> Unreachable {
        let limitation = self.unencoded(op).unwrap_or_default();
        self.give_up(&limitation)
    }

    /// What is wrong with an op that has no encoding.
    pub fn unencoded(&self, op: OpId) -> Option<String> {
        let Kind::Unencoded(classes) = &self.graph.op(op).kind else { return None };
        let is_other = |name: &&Symbol| self.context.signatures.encoded_op(**name).is_none();
        Some(match (classes.names.iter().find(is_other), classes.traits.first()) {
            (Some(name), _) => format!("`{name}` has no encoding"),
            (None, Some(name)) => format!("some ops with the trait `{name}` have no encoding"),
            (None, None) => "this may be any op, and not all have an encoding".to_owned(),
        })
    }

    pub fn type_of(&mut self, value: ValueId) -> Run<Type> {
        if let Some(ty) = self.graph.value(value).ty {
            return Ok(ty);
        }
        let index = self.choose(self.context.signatures.types.len())?;
        Ok(*self.graph.value_mut(value).ty.insert(self.context.signatures.types[index]))
    }

    pub fn definer_of(&mut self, value: ValueId) -> Run<Symbolic> {
        let op = self.graph.definer(value);
        let node = self.graph.op(op);
        if matches!(node.kind, Kind::Unexamined(_)) && !node.exists {
            match self.choose(2)? {
                0 => self.graph.op_mut(op).exists = true,
                _ => self.graph.op_mut(op).kind = Kind::Argument,
            }
        }
        Ok(if self.graph.op(op).exists { Symbolic::Op(op) } else { Symbolic::None })
    }

    /// The attribute that a constant gives, or `none`.
    pub fn constant_of(&mut self, value: ValueId) -> Run<Symbolic> {
        let (op, names) = (self.graph.definer(value), vec![Symbol::new(CONSTANT)]);
        match self.is_of(op, &Classes { names, traits: Vec::new() })? {
            true => self.attribute(op, Symbol::new("value")),
            false => Ok(Symbolic::None),
        }
    }

    /// Has the op this many operands or results, or unless `exact`, more?
    pub fn has_count(&mut self, op: OpId, of: Access, count: usize, exact: bool) -> Run<bool> {
        self.examine(op, None)?;
        let node = self.graph.op(op);
        // Guards may yet rule out all the ops without an encoding that have a trait.
        if let Kind::Unencoded(classes) = &node.kind
            && classes.names.is_empty()
            && node.operands.is_empty()
            && of == Access::Operand(Select::All)
            && exact
        {
            (0..count).for_each(|_| self.graph.add_operand(op, None));
            return Ok(true);
        }
        let length = self.selected(op, of)?.map(|values| values.len());
        Ok(length.is_some_and(|length| length == count || length > count && !exact))
    }

    fn selected(&mut self, op: OpId, access: Access) -> Run<Option<Vec<ValueId>>> {
        let node = self.graph.op(op);
        match (access, &node.kind) {
            (Access::Operand(Select::At(index)), Kind::Unencoded(_))
                if index < node.operands.len() => {}
            (Access::Result(Select::At(0) | Select::Only), Kind::Unencoded(classes))
                if classes.names.is_empty() && !node.results.is_empty() => {}
            _ => _ = self.spec_of(op)?,
        }
        let (all, select) = match access {
            Access::Operand(select) => (&self.graph.op(self.graph.current(op)).operands, select),
            Access::Result(select) => (&self.graph.op(op).results, select),
            _ => return Ok(None),
        };
        // Each group of an op with an encoding is one value.
        let selected = match select {
            Select::All | Select::Only => Some(&all[..]),
            Select::At(index) | Select::Group { index, .. } => all.get(index..=index),
            Select::Tail { index, .. } => all.get(index..),
        };
        Ok(selected.map(<[ValueId]>::to_vec))
    }

    /// Where `access` leads from `owner`, or `none`.
    pub fn read(&mut self, owner: Symbolic, access: Access) -> Run<Symbolic> {
        let (is_present, owner) = owner.split();
        let part = match (access, self.settle(owner)?) {
            (Access::Operand(select) | Access::Result(select), Symbolic::Op(op)) => {
                let is_list = matches!(
                    select,
                    Select::All
                        | Select::Group { single: false, .. }
                        | Select::Tail { single: false, .. }
                );
                match self.selected(op, access)?.as_deref() {
                    Some(values) if is_list => {
                        Symbolic::list(values.iter().copied().map(Symbolic::Value))
                    }
                    Some(&[value]) => Symbolic::Value(value),
                    _ => Symbolic::None,
                }
            }
            (Access::Definer, Symbolic::Value(value)) => self.definer_of(value)?,
            (Access::Type, Symbolic::Value(value)) => Symbolic::Type(self.type_of(value)?),
            (Access::Type, Symbolic::Number(number)) => Symbolic::Type(number.ty),
            (Access::Type, Symbolic::Attr(attr)) => {
                attr.ty().map_or(Symbolic::None, Symbolic::Type)
            }
            (Access::Definer | Access::Type, list @ Symbolic::List(_)) => {
                let mut values = self.elements(list)?.into_iter();
                match access {
                    Access::Definer => self.read(values.next().unwrap_or_default(), access)?,
                    _ => Symbolic::list(
                        values.map(|value| self.read(value, access)).collect::<Run<Vec<_>>>()?,
                    ),
                }
            }
            (Access::Attr(name), Symbolic::Op(op)) => {
                self.attribute(self.graph.current(op), name)?
            }
            (Access::Body(_), Symbolic::Op(op)) => self.spec_of(op).map(|_| Symbolic::None)?,
            (Access::Attr(_), Symbolic::Attr(_)) => {
                return Err(self.give_up("this reads a dialect's attribute"));
            }
            _ => Symbolic::None,
        };
        Ok(part.when(is_present))
    }

    /// Whether two values are the same one.
    pub fn is_same(&mut self, a: ValueId, b: ValueId) -> Run<bool> {
        let (a, b) = (self.graph.find(a), self.graph.find(b));
        let (x, y) = (self.graph.definer(a), self.graph.definer(b));
        if a == b || self.graph.op(x).is_new || self.graph.op(y).is_new {
            return Ok(a == b);
        }
        if self.type_of(a)? != self.type_of(b)? || !self.may_be_same(a, b) {
            return Ok(false);
        }
        let is_same = self.choose(2)? == 0;
        if is_same {
            self.unify(a, b)?
        } else {
            self.graph.distinct.push([a, b])
        }
        Ok(is_same)
    }

    fn may_be_same(&self, a: ValueId, b: ValueId) -> bool {
        let graph = &self.graph;
        let (x, y) = (graph.definer(a), graph.definer(b));
        let is_this_pair =
            |pair: &[ValueId; 2]| [[a, b], [b, a]].contains(&pair.map(|value| graph.find(value)));
        !graph.distinct.iter().any(is_this_pair)
            && !graph.depends_on(x, y)
            && !graph.depends_on(y, x)
    }

    /// Makes two values one, with all that is known of either.
    fn unify(&mut self, a: ValueId, b: ValueId) -> Run<()> {
        let (a, b) = (self.graph.find(a), self.graph.find(b));
        if a == b {
            return Ok(());
        }
        if self.type_of(a)? != self.type_of(b)? || !self.may_be_same(a, b) {
            return Err(self.abandon());
        }
        let (kept, dropped) = (self.graph.definer(a), self.graph.definer(b));
        let (ours, theirs) = (self.graph.op(kept).clone(), self.graph.op(dropped).clone());
        let fits = match (&ours.kind, &theirs.kind) {
            (Kind::Unexamined(_), Kind::Argument | Kind::Encoded(_) | Kind::Unencoded(_)) => {
                return self.unify(b, a);
            }
            (Kind::Encoded(spec), Kind::Unexamined(excluded)) => {
                !excluded.iter().any(|out| is_in(spec, out))
            }
            (Kind::Argument, _) => !theirs.exists,
            (_, Kind::Unexamined(_)) => true,
            (Kind::Encoded(x), Kind::Encoded(y)) => {
                x.name == y.name && self.graph.index(a) == self.graph.index(b)
            }
            (Kind::Unencoded(_), Kind::Unencoded(_)) => return Err(self.lacks_encoding(kept)),
            _ => false,
        };
        if !fits {
            return Err(self.abandon());
        }
        let node = self.graph.op_mut(kept);
        node.exists |= theirs.exists;
        if let (Kind::Unexamined(excluded), Kind::Unexamined(more)) = (&mut node.kind, &theirs.kind)
        {
            excluded.extend(more.iter().cloned());
        }
        for (&x, &y) in ours.operands.iter().zip(&theirs.operands) {
            self.unify(x, y)?;
        }
        let results = if theirs.spec().is_some() { ours.results } else { vec![a] };
        for (&x, &y) in results.iter().zip(&theirs.results) {
            self.graph.value_mut(y).same_as = Some(x);
        }
        self.graph.op_mut(dropped).same_as = Some(kept);
        for (name, value) in theirs.attrs {
            match self.graph.op(kept).attr(name).cloned() {
                Some(own) => {
                    let is_equal = self.equal(&own, &value)?;
                    self.condition = self.condition & is_equal;
                }
                None => self.graph.op_mut(kept).attrs.push((name, value)),
            }
        }
        Ok(())
    }
}
