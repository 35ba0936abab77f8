//! Builtins that read or change the IR, and those on constants' attributes and tensors' types.

use rewarp_dsl::matcher::{Access, Select};
use rewarp_ir::Symbol;

use crate::rule::graph::{Fact, Graph, OpId, ValueId};
use crate::rule::path::{Path, Run};
use crate::rule::symbolic::{Number, Symbolic, int};
use crate::term::{Sign, Sort, Term};

impl Path<'_, '_> {
    pub(super) fn on_ir(&mut self, name: &str, arguments: &[Symbolic]) -> Run<Option<Symbolic>> {
        use Symbolic::{List, Op, Scalar, String, Type, Use, Value};
        let subject = || arguments[0].clone();
        Ok(Some(match (name, arguments) {
            ("name", &[Op(op)]) => String(self.spec_of(op)?.name),
            ("dialect", &[Op(op)]) => String(Symbol::new(self.spec_of(op)?.name.dialect())),
            ("operands", [Op(_)]) => self.read(subject(), Access::Operand(Select::All))?,
            ("results", [Op(_)]) => self.read(subject(), Access::Result(Select::All))?,
            ("attribute", &[Op(_), String(name)]) => self.read(subject(), Access::Attr(name))?,
            ("is_pure" | "is_read_only" | "is_declared", &[Op(op)]) => {
                self.spec_of(op).map(|_| Term::from(true))?.into()
            }
            ("type" | "types", [Value(_) | List(_) | Symbolic::Number(_)]) => {
                self.read(subject(), Access::Type)?
            }
            ("definer", &[Value(value)]) => self.definer_of(value)?,
            ("index", &[Value(value)])
                if self.graph.op(self.graph.definer(value)).spec().is_some() =>
            {
                int(self.graph.index(value)).into()
            }
            ("has_one_use", &[Value(value)]) => self.has_one_use(value).into(),
            // All that a match has found by definers is available at its root.
            ("dominates", &[Value(value), Op(Graph::ROOT)]) => {
                Term::from(self.graph.definer(value) != Graph::ROOT).into()
            }
            ("constant", &[Value(value)]) => self.constant_of(value)?,
            ("int" | "float", &[Value(value)]) => {
                match self.constant_of(value).and_then(|attr| self.settle(attr))? {
                    Symbolic::None => Symbolic::None,
                    attr => return self.on_ir(name, &[attr]),
                }
            }
            ("int", [Symbolic::Number(number)]) => number.int(),
            ("float", [Symbolic::Number(number)]) => number.float(),
            ("bool", [Symbolic::Number(number)]) => number.bool(),
            ("splat", &[Symbolic::Number(Number { ty, bits, is_uniform })]) => {
                let element = Number { ty: ty.element(), bits, is_uniform: true.into() };
                Symbolic::Number(element).when(is_uniform & ty.shape().is_some().into())
            }
            ("number_attr", &[Scalar(value), Type(ty)]) => self.number_attribute(value, ty)?,
            ("size", &[Type(ty)]) if ty.shape().is_some() => {
                Symbolic::from(self.measure("size")).when(ty.element_count().is_some().into())
            }
            ("rank", &[Type(ty)]) if ty.shape().is_some() => self.measure("rank").into(),
            ("operand_use", &[Op(op), Scalar(index)]) => {
                let (count, index) =
                    (self.spec_of(op)?.operands.len(), self.known_int(index)? as usize);
                self.fail_if((index >= count).into())?;
                Use(op, index)
            }
            ("operand_uses", &[Op(op)]) => {
                Symbolic::list((0..self.spec_of(op)?.operands.len()).map(|index| Use(op, index)))
            }
            ("value", &[Use(op, index)]) => {
                self.read(Op(op), Access::Operand(Select::At(index)))?
            }
            ("index", &[Use(_, index)]) => int(index).into(),
            ("owner", &[Use(op, _)]) => Op(op),
            ("before", [Op(Graph::ROOT)]) => subject(),
            ("clone", &[Op(op)]) => Op(self.copy(op, None, None)?),
            ("clone", [Op(op), operands @ List(_), types]) => {
                Op(self.copy(*op, Some(operands.clone()), Some(types.clone()))?)
            }
            ("build", [String(name), operands, types, _]) => {
                let (op, types) =
                    (self.new_op(*name, operands.clone())?, self.spliced_types(types.clone())?);
                self.add_results(op, &types);
                Op(op)
            }
            ("set_operands", [Op(op), values @ List(_)]) => {
                let values = self.spliced_values(values.clone())?;
                self.edit(*op, |path, op| {
                    path.graph.op_mut(op).operands = values;
                    Ok(())
                })?
            }
            ("set_operand", &[Use(op, index), Value(value)]) => self.edit(op, |path, op| {
                path.graph.op_mut(op).operands[index] = value;
                Ok(())
            })?,
            ("set_attribute", [Op(op), String(name), value]) => self.edit(*op, |path, op| {
                let result = path.type_of(path.graph.op(op).results[0])?;
                path.set_attribute(op, *name, value.clone(), Some(result))
            })?,
            _ => return Ok(None),
        }))
    }

    fn edit(&mut self, op: OpId, change: impl FnOnce(&mut Self, OpId) -> Run<()>) -> Run<Symbolic> {
        self.edited(op)?.map_or(Ok(()), |op| change(self, op)).map(|()| Symbolic::None)
    }

    fn has_one_use(&mut self, value: ValueId) -> Term {
        let has_one_use = self.fresh(Sort::Bool);
        self.graph.facts.push(Fact::HasOneUse(value, has_one_use));
        has_one_use
    }

    /// The size or the rank that the tensors of a run share: any number that is not negative.
    fn measure(&self, name: &str) -> Term {
        let (id, width) = if name == "size" { (1 << 30, 62) } else { (1 << 29, 8) };
        Term::variable(id, Sort::Bits(width)).resize(64, Sign::Unsigned)
    }
}
