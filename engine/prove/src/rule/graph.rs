//! The IR around a rule's root. A run knows only as much of it as the rule has looked at.

use rewarp_dsl::code::Classes;
use rewarp_ir::{OpSpec, Symbol, Type};

use super::symbolic::Symbolic;
use crate::term::Term;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct OpId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ValueId(usize);

#[derive(Clone, Debug)]
pub(super) enum Kind {
    /// Any op outside these classes. It may be no op at all, where its result is a block's argument.
    Unexamined(Vec<Classes>),
    /// It stands for the block that its result is an argument of.
    Argument,
    Encoded(&'static OpSpec),
    /// An op of these classes that has no encoding. Its result may be anything.
    Unencoded(Classes),
}

#[derive(Clone, Debug)]
pub(super) struct OpNode {
    pub kind: Kind,
    /// Whether it has been settled that it is an op.
    pub exists: bool,
    /// The rule built it.
    pub is_new: bool,
    pub operands: Vec<ValueId>,
    pub results: Vec<ValueId>,
    /// Those that have been read or set.
    pub attrs: Vec<(Symbol, Symbolic)>,
    /// The ops that it copies its other attributes from, the strongest last.
    pub models: Vec<OpId>,
    /// How many definers lead from the root to it.
    pub depth: usize,
    /// The op that it has turned out to be.
    pub same_as: Option<OpId>,
}

#[derive(Clone, Debug)]
pub(super) struct ValueNode {
    /// Next to an op without an encoding, it is only chosen when it is asked for.
    pub ty: Option<Type>,
    pub definer: OpId,
    /// The value that it has turned out to be.
    pub same_as: Option<ValueId>,
}

/// What a guard has learnt of values, beyond the ops that define them.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fact {
    HasOneUse(ValueId, Term),
    /// The least value, the greatest, and how many low bits are zero.
    Range(ValueId, [Term; 3]),
    /// If the first term holds, the first value less the second is at least the second term.
    Difference([ValueId; 2], [Term; 2]),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Graph {
    ops: Vec<OpNode>,
    values: Vec<ValueNode>,
    /// Pairs of values that have been settled to differ.
    pub distinct: Vec<[ValueId; 2]>,
    pub facts: Vec<Fact>,
    /// The root as the rewrite has changed it in place.
    pub edited_root: Option<OpId>,
    /// What takes the place of the root's results.
    pub replacement: Option<Vec<ValueId>>,
}

impl Graph {
    pub const ROOT: OpId = OpId(0);

    pub fn add_op(&mut self, kind: Kind, depth: usize) -> OpId {
        let (operands, results, attrs, models) = Default::default();
        let (exists, is_new, same_as) = (self.ops.is_empty(), false, None);
        self.ops.push(OpNode {
            kind,
            exists,
            is_new,
            operands,
            results,
            attrs,
            models,
            depth,
            same_as,
        });
        OpId(self.ops.len() - 1)
    }

    pub fn add_result(&mut self, definer: OpId, ty: Option<Type>) -> ValueId {
        self.values.push(ValueNode { ty, definer, same_as: None });
        let value = ValueId(self.values.len() - 1);
        self.op_mut(definer).results.push(value);
        value
    }

    /// Adds an operand of which nothing is known but its type.
    pub fn add_operand(&mut self, user: OpId, ty: Option<Type>) {
        let definer = self.add_op(Kind::Unexamined(Vec::new()), self.op(user).depth + 1);
        let value = self.add_result(definer, ty);
        self.op_mut(user).operands.push(value);
    }

    pub fn find_op(&self, op: OpId) -> OpId {
        self.ops[op.0].same_as.map_or(op, |other| self.find_op(other))
    }

    pub fn find(&self, value: ValueId) -> ValueId {
        self.values[value.0].same_as.map_or(value, |other| self.find(other))
    }

    pub fn op(&self, op: OpId) -> &OpNode {
        &self.ops[self.find_op(op).0]
    }

    pub fn op_mut(&mut self, op: OpId) -> &mut OpNode {
        let op = self.find_op(op);
        &mut self.ops[op.0]
    }

    pub fn value(&self, value: ValueId) -> &ValueNode {
        &self.values[self.find(value).0]
    }

    pub fn value_mut(&mut self, value: ValueId) -> &mut ValueNode {
        let value = self.find(value);
        &mut self.values[value.0]
    }

    pub fn definer(&self, value: ValueId) -> OpId {
        self.find_op(self.value(value).definer)
    }

    /// Its position among its definer's results.
    pub fn index(&self, value: ValueId) -> usize {
        let results = &self.op(self.definer(value)).results;
        results.iter().position(|&result| self.find(result) == self.find(value)).unwrap_or(0)
    }

    /// The op as the rule sees it now.
    pub fn current(&self, op: OpId) -> OpId {
        self.edited_root.filter(|_| op == Graph::ROOT).unwrap_or(op)
    }

    /// These ops and all that they depend on, each after the definers of its operands.
    pub fn slice(&self, ops: impl IntoIterator<Item = OpId>) -> Vec<OpId> {
        let mut slice = Vec::new();
        let mut pending: Vec<_> = ops.into_iter().map(|op| (self.find_op(op), false)).collect();
        let mut is_seen = vec![false; self.ops.len()];
        while let Some((op, is_ready)) = pending.pop() {
            if is_ready {
                slice.push(op);
            } else if !std::mem::replace(&mut is_seen[op.0], true) {
                pending.push((op, true));
                let operands = self.op(op).operands.iter().rev();
                pending.extend(operands.map(|&operand| (self.definer(operand), false)));
            }
        }
        slice
    }

    pub fn depends_on(&self, user: OpId, other: OpId) -> bool {
        self.slice([user]).contains(&self.find_op(other))
    }
}

impl OpNode {
    pub fn spec(&self) -> Option<&'static OpSpec> {
        if let Kind::Encoded(spec) = self.kind { Some(spec) } else { None }
    }

    pub fn attr(&self, name: Symbol) -> Option<&Symbolic> {
        self.attrs.iter().find(|entry| entry.0 == name).map(|entry| &entry.1)
    }
}
