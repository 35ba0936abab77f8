//! Building ops, and changing the root.

use rewarp_dsl::code::{AttrEntry, BuildOp, Results};
use rewarp_ir::{OpSpec, Symbol, Type};

use super::graph::{Graph, Kind, OpId, ValueId};
use super::path::{Path, Run};
use super::symbolic::Symbolic;
use crate::semantics::CONSTANT;

impl Path<'_, '_> {
    pub fn build(&mut self, written: &BuildOp) -> Run<OpId> {
        let operands = Symbolic::list(self.eval_all(&written.operands)?);
        let op = self.new_op(written.name, operands)?;
        let spec = self.spec_of(op)?;
        let mut types = match &written.results {
            Results::Given(types) => {
                let types = Symbolic::list(self.eval_all(types)?);
                self.spliced_types(types)?
            }
            Results::Inherited(slot) | Results::Inferred(Some(slot)) => {
                let old = self.op(self.frame.slots[*slot].clone())?;
                self.types_of(self.graph.op(old).results.clone())?
            }
            Results::Inferred(None) => Vec::new(),
        };
        for entry in &written.attrs {
            match entry {
                AttrEntry::Named(name, value) => {
                    let value = self.eval(value)?;
                    self.set_attribute(op, *name, value, types.first().copied())?;
                }
                AttrEntry::Spread(other) => {
                    let other = self.eval(other).and_then(|other| self.op(other))?;
                    self.give_up_if(
                        (!self.graph.op(op).attrs.is_empty()).into(),
                        "`..` is only modelled before other attributes",
                    )?;
                    let other = self.graph.current(other);
                    self.graph.op_mut(op).models.push(other);
                }
            }
        }
        if let Results::Inferred(_) = written.results {
            types = self.inferred_types(op, spec)?.unwrap_or(types);
        }
        self.add_results(op, &types);
        Ok(op)
    }

    /// An op without results yet.
    pub fn new_op(&mut self, name: Symbol, operands: Symbolic) -> Run<OpId> {
        let spec = self.context.signatures.encoded_op(name);
        let spec = spec.ok_or_else(|| self.give_up(&format!("`{name}` has no encoding")))?;
        let operands = self.spliced_values(operands)?;
        let op = self.graph.add_op(Kind::Encoded(spec), 0);
        let node = self.graph.op_mut(op);
        (node.exists, node.is_new, node.operands) = (true, true, operands);
        Ok(op)
    }

    pub fn add_results(&mut self, op: OpId, types: &[Type]) {
        types.iter().for_each(|&ty| _ = self.graph.add_result(op, Some(ty)));
    }

    /// A new op with the name and attributes of another, and by default its operands and types.
    pub fn copy(
        &mut self,
        original: OpId,
        operands: Option<Symbolic>,
        types: Option<Symbolic>,
    ) -> Run<OpId> {
        let (name, original) = (self.spec_of(original)?.name, self.graph.current(original));
        let node = self.graph.op(original).clone();
        let operands =
            operands.unwrap_or(Symbolic::list(node.operands.into_iter().map(Symbolic::Value)));
        let types = match types {
            Some(types) => self.spliced_types(types)?,
            None => self.types_of(node.results)?,
        };
        let op = self.new_op(name, operands)?;
        self.graph.op_mut(op).models.push(original);
        self.add_results(op, &types);
        Ok(op)
    }

    fn inferred_types(&mut self, op: OpId, spec: &OpSpec) -> Run<Option<Vec<Type>>> {
        if spec.name == CONSTANT {
            let value = self.attribute(op, Symbol::new("value"))?;
            return Ok(if let Symbolic::Number(number) = self.settle(value)? {
                Some(vec![number.ty])
            } else {
                None
            });
        }
        let operands = self.types_of(self.graph.op(op).operands.clone())?;
        Ok(spec.infer_results(&operands, &[]).map(|types| types.to_vec()))
    }

    /// `result` is the type that a constant's number takes.
    pub fn set_attribute(
        &mut self,
        op: OpId,
        name: Symbol,
        value: Symbolic,
        result: Option<Type>,
    ) -> Run<()> {
        let spec = self.spec_of(op)?;
        // Attributes that the op does not declare leave its result alone.
        let Some(field) = spec.attr(&name) else { return Ok(()) };
        let attr = match value.clone().split() {
            (is_present, Symbolic::Scalar(number)) if spec.name == CONSTANT => {
                let ty = result.ok_or_else(|| self.fail())?;
                self.number_attribute(number, ty)?.when(is_present)
            }
            _ => self.encode(value, field)?,
        };
        let attrs = &mut self.graph.op_mut(op).attrs;
        attrs.retain(|entry| entry.0 != name);
        attrs.push((name, attr));
        Ok(())
    }

    pub fn op(&mut self, value: Symbolic) -> Run<OpId> {
        match self.plain(value)? {
            Symbolic::Op(op) => Ok(op),
            _ => Err(self.fail()),
        }
    }

    pub fn types_of(&mut self, values: Vec<ValueId>) -> Run<Vec<Type>> {
        values.into_iter().map(|value| self.type_of(value)).collect()
    }

    /// The parts of nested lists, without those that are `none`.
    fn spliced(&mut self, value: Symbolic) -> Run<Vec<Symbolic>> {
        match self.settle(value)? {
            Symbolic::None => Ok(Vec::new()),
            list @ Symbolic::List(_) => {
                let parts = self.elements(list)?.into_iter().map(|element| self.spliced(element));
                Ok(parts.collect::<Run<Vec<_>>>()?.concat())
            }
            single => Ok(vec![single]),
        }
    }

    pub fn spliced_values(&mut self, value: Symbolic) -> Run<Vec<ValueId>> {
        let mut values = Vec::new();
        for part in self.spliced(value)? {
            match part {
                Symbolic::Value(value) => values.push(value),
                Symbolic::Op(op) => {
                    self.spec_of(op)?;
                    self.fail_if(self.graph.op(op).results.is_empty().into())?;
                    values.extend(&self.graph.op(op).results);
                }
                _ => {}
            }
        }
        Ok(values)
    }

    pub fn spliced_types(&mut self, value: Symbolic) -> Run<Vec<Type>> {
        let parts = self.spliced(value)?.into_iter();
        Ok(parts
            .filter_map(|part| if let Symbolic::Type(ty) = part { Some(ty) } else { None })
            .collect())
    }

    /// Whether this run makes a change to `op`, which has to be the root.
    fn changes_root(&mut self, op: OpId) -> Run<bool> {
        self.give_up_if(
            (op != Graph::ROOT).into(),
            "changing an op other than the root is not modelled",
        )?;
        let is_active = self.decide(self.active())?;
        self.give_up_if(
            (is_active && self.graph.replacement.is_some()).into(),
            "changing the root after it is replaced is not modelled",
        )?;
        Ok(is_active)
    }

    /// The op to apply a change of `op` to, if this run makes the change.
    pub fn edited(&mut self, op: OpId) -> Run<Option<OpId>> {
        if !self.changes_root(op)? {
            return Ok(None);
        }
        // A further copy, since ops that have been built may take attributes from the last one.
        self.graph.edited_root = Some(self.copy(op, None, None)?);
        Ok(self.graph.edited_root)
    }

    pub fn replace(&mut self, old: Symbolic, new: Symbolic) -> Run<()> {
        let old = self.op(old)?;
        if !self.changes_root(old)? {
            return Ok(());
        }
        let (new, types) = (self.settle(new)?, self.types_of(self.graph.op(old).results.clone())?);
        if let Symbolic::Op(new) = new
            && self.graph.op(new).is_new
            && self.graph.op(new).results.is_empty()
        {
            self.add_results(new, &types);
        }
        let values = self.spliced_values(new)?;
        let fits = self.types_of(values.clone())? == types;
        self.fail_if((!fits).into())?;
        if values == self.graph.op(old).results && self.graph.edited_root.is_none() {
            return self.assume(false.into());
        }
        self.graph.replacement = Some(values);
        Ok(())
    }

    /// Makes it an error for an op that stays to be invalid.
    pub fn check_new_ops(&mut self) -> Run<()> {
        let replacement = self.graph.replacement.clone().unwrap_or_default();
        for op in self.graph.slice(replacement.iter().map(|&value| self.graph.definer(value))) {
            let node = self.graph.op(op).clone();
            self.give_up_if(
                (op == Graph::ROOT).into(),
                "a replacement that uses the root is not modelled",
            )?;
            let Some(spec) = node.spec().filter(|_| node.is_new) else { continue };
            let types = self.types_of([&node.operands[..], &node.results].concat())?;
            let is_valid = node.operands.len() == spec.operands.len()
                && self.context.signatures.is_valid(spec, &types);
            self.fail_if((!is_valid).into())?;
            for field in spec.attrs.iter().filter(|field| !field.optional) {
                let attr = self.attribute(op, field.name).and_then(|attr| self.plain(attr))?;
                if spec.name == CONSTANT {
                    let Symbolic::Number(number) = attr else {
                        return Err(
                            self.give_up("a new constant whose elements differ is not modelled")
                        );
                    };
                    self.fail_if((number.ty != types[0]).into())?;
                }
            }
        }
        Ok(())
    }
}
