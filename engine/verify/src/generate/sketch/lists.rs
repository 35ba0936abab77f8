//! Lists of values whose length may be open, and how positions fall into declared groups.

use rewarp_ir::{Arity, OpSpec, TypeRule, ValueSpec};

use super::{ListId, NodeId, Sketch, Source, TypeConstraint, Var, ensure};
use crate::generate::tape::Tape;

#[derive(Clone, Debug, Default)]
pub(in crate::generate) struct List {
    pub items: Vec<Var>,
    /// How long it may get.
    limit: usize,
    /// Of the items that are added.
    source: Source,
    rules: Vec<&'static TypeRule>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::generate) enum Side {
    Operands,
    Results,
}

impl List {
    pub fn open(source: Source) -> List {
        List { limit: usize::MAX, source, ..List::default() }
    }

    pub fn of(items: Vec<Var>) -> List {
        List { limit: items.len(), items, ..List::default() }
    }

    pub fn is_open(&self) -> bool {
        self.items.len() < self.limit
    }
}

impl Sketch {
    /// A list for each declared group, or one for all values of an op without a declaration.
    pub(super) fn add_groups(
        &mut self,
        declared: Option<(&'static OpSpec, &'static [ValueSpec])>,
        source: Source,
    ) -> Vec<ListId> {
        let Some((spec, groups)) = declared else {
            return vec![self.lists.add(List::open(source))];
        };
        let add = |group: &'static ValueSpec| {
            let of_variable =
                if let TypeRule::Var(name) = group.ty { spec.type_var(name) } else { None };
            let rules = of_variable.into_iter().chain([&group.ty]).collect();
            let limit = if group.arity == Arity::Variadic { usize::MAX } else { 1 };
            let list = self.lists.add(List { items: Vec::new(), limit, source, rules });
            self.extend(list, usize::from(group.arity == Arity::One));
            list
        };
        groups.iter().map(add).collect()
    }

    /// Makes the list at least `length` long.
    pub fn extend(&mut self, list: ListId, length: usize) -> Option<()> {
        ensure(length <= self.lists[list].limit)?;
        while self.lists[list].items.len() < length {
            let var = self.add_var(self.lists[list].source);
            self.lists[list]
                .rules
                .clone()
                .into_iter()
                .for_each(|rule| self.constrain(var, TypeConstraint::Rule(rule)));
            self.lists[list].items.push(var);
        }
        Some(())
    }

    /// The items, which are as near to `wanted` in number as they can be, and stay so.
    pub fn close(&mut self, list: ListId, wanted: usize) -> Vec<Var> {
        self.extend(list, wanted.min(self.lists[list].limit));
        let list = &mut self.lists[list];
        list.limit = list.items.len();
        list.items.clone()
    }

    pub fn exactly(&mut self, list: ListId, length: usize) -> Option<Vec<Var>> {
        Some(self.close(list, length)).filter(|items| items.len() == length)
    }

    pub fn same_list(&mut self, a: ListId, b: ListId) -> Option<()> {
        let length = self.lists[a].items.len().max(self.lists[b].items.len());
        self.extend(a, length)?;
        self.extend(b, length)?;
        let Some(other) = self.lists.join(a, b) else { return Some(()) };
        let list = &mut self.lists[a];
        list.limit = list.limit.min(other.limit);
        list.rules.extend(other.rules);
        if list.source == Source::Free {
            list.source = other.source;
        }
        list.items.clone().into_iter().zip(other.items).try_for_each(|(a, b)| self.same_value(a, b))
    }

    /// Gives lists one length, `wanted` if nothing else decides it, and the same types.
    pub fn same_types(&mut self, lists: &[ListId], wanted: usize) -> Option<()> {
        let limit = lists.iter().map(|&list| self.lists[list].limit).min()?;
        let length =
            lists.iter().map(|&list| self.lists[list].items.len()).max()?.max(wanted.min(limit));
        let first = self.exactly(lists[0], length)?;
        for &list in &lists[1..] {
            first
                .iter()
                .zip(self.exactly(list, length)?)
                .try_for_each(|(&a, b)| self.same_type(a, b))?;
        }
        Some(())
    }

    pub fn groups(&self, node: NodeId, side: Side) -> Vec<ListId> {
        match side {
            Side::Operands => self.nodes[node].operands.clone(),
            Side::Results => self.nodes[node].results.clone(),
        }
    }

    /// The values that the groups hold so far.
    pub fn items(&self, groups: &[ListId]) -> Vec<Var> {
        groups.iter().flat_map(|&group| &self.lists[group].items).copied().collect()
    }

    /// The operands, then the results.
    pub fn ports(&self, node: NodeId) -> Vec<Var> {
        [self.items(&self.nodes[node].operands), self.items(&self.nodes[node].results)].concat()
    }

    /// Makes the groups hold at least `count` values: one in each from the left, then more in any.
    pub fn fill(&mut self, groups: &[ListId], count: usize, tape: &mut Tape) -> Option<()> {
        while self.items(groups).len() < count {
            let open: Vec<_> =
                groups.iter().copied().filter(|&group| self.lists[group].is_open()).collect();
            let empty = open.iter().copied().find(|&group| self.lists[group].items.is_empty());
            let group = empty.or_else(|| {
                if tape.one_in(4) { tape.choose(&open) } else { open.first().copied() }
            })?;
            self.extend(group, self.lists[group].items.len() + 1)?;
        }
        Some(())
    }

    pub fn fill_exactly(
        &mut self,
        groups: &[ListId],
        count: usize,
        tape: &mut Tape,
    ) -> Option<Vec<Var>> {
        self.fill(groups, count, tape)?;
        let items: Vec<_> = groups.iter().flat_map(|&group| self.close(group, 0)).collect();
        (items.len() == count).then_some(items)
    }

    /// The value at a position, which the groups before it can then no longer move.
    pub fn at(&mut self, groups: &[ListId], mut position: usize, tape: &mut Tape) -> Option<Var> {
        self.fill(groups, position + 1, tape)?;
        for &group in groups {
            if let Some(&var) = self.lists[group].items.get(position) {
                return Some(var);
            }
            position -= self.close(group, 0).len();
        }
        None
    }
}
