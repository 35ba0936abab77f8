//! Expressions and calls.

use std::rc::Rc;

use rewarp_dsl::code::{
    BinaryOp, Comprehension, Const, Evaluation, Expr, ExprKind, Fold, FunctionId, Generator,
};
use rewarp_ir::with_stack;

use super::attributes::to_float;
use super::path::{Frame, Path, Run, Unreachable};
use super::symbolic::{Item, Symbolic, int};
use crate::term::{Sign, Term};

/// How deep calls may nest.
const MAX_DEPTH: usize = 1000;

impl Path<'_, '_> {
    pub fn eval(&mut self, expr: &Expr) -> Run<Symbolic> {
        let outer = std::mem::replace(&mut self.span, expr.span);
        let value = with_stack(|| self.value_of(expr));
        self.span = outer;
        value
    }

    pub fn eval_all(&mut self, exprs: &[Expr]) -> Run<Vec<Symbolic>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    pub fn eval_scalar(&mut self, expr: &Expr) -> Run<Term> {
        let value = self.eval(expr)?;
        self.scalar(value)
    }

    pub fn constant(constant: Const) -> Symbolic {
        Symbolic::of(&constant.into()).unwrap_or_default()
    }

    fn value_of(&mut self, expr: &Expr) -> Run<Symbolic> {
        Ok(match &expr.kind {
            ExprKind::Const(constant) => Path::constant(*constant),
            ExprKind::Slot(slot) => self.frame.slots[*slot].clone(),
            ExprKind::Option(index) => Path::constant(self.context.options[*index]),
            ExprKind::Function(function, captured) => {
                Symbolic::Function(*function, self.eval_all(captured)?.into())
            }
            ExprKind::Call(function, arguments) => {
                let arguments = self.eval_all(arguments)?;
                self.call(*function, arguments, &[])?
            }
            ExprKind::CallValue(function, arguments) => {
                let (function, arguments) = (self.eval(function)?, self.eval_all(arguments)?);
                self.apply(function, arguments)?
            }
            ExprKind::Builtin(index, arguments) => {
                let arguments = self.eval_all(arguments)?;
                self.builtin(*index, arguments)?
            }
            ExprKind::List(items) => Symbolic::list(self.eval_all(items)?),
            ExprKind::Map(entries) => {
                entries.iter().try_fold(Symbolic::Map(Rc::default()), |map, (key, value)| {
                    let (key, value) = (self.eval(key)?, self.eval(value)?);
                    self.with_entry(map, key, value)
                })?
            }
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension)?,
            ExprKind::Element(tuple, index) => {
                let tuple = self.eval(tuple)?;
                self.index(tuple, int(*index).into())?
            }
            ExprKind::Index(collection, index) => {
                let (collection, index) = (self.eval(collection)?, self.eval(index)?);
                self.index(collection, index)?
            }
            ExprKind::Slice(list, from, to) => self.slice(list, from.as_deref(), to.as_deref())?,
            ExprKind::Not(operand) => (!self.eval_scalar(operand)?).into(),
            ExprKind::Negate(operand) => match self.eval_scalar(operand)? {
                value if value.sort.float().is_some() => (-value).into(),
                value => self.arithmetic(BinaryOp::Subtract, int(0), value)?.into(),
            },
            ExprKind::Binary(operator, left, right) => self.operation(*operator, left, right)?,
            ExprKind::Is(subject, classes) => {
                let subject = self.eval(subject)?;
                self.is(subject, classes)?.into()
            }
            ExprKind::If(condition, then, otherwise) => {
                let condition = self.eval_scalar(condition)?;
                self.branch(condition, |path, holds| {
                    path.eval(if holds { then } else { otherwise })
                })?
            }
            ExprKind::Let(slot, value, body) => {
                self.frame.slots[*slot] = self.eval(value)?;
                self.eval(body)?
            }
            ExprKind::Required(value, _) => {
                let value = self.eval(value)?;
                self.required(value)?
            }
            ExprKind::Cast(value, classes) => {
                let value = self.eval(value)?;
                let fits = self.is(value.clone(), classes)?;
                self.fail_if(value.is_present() & !fits)?;
                value
            }
            ExprKind::ToFloat(value) => match self.eval(value)?.split() {
                (is_present, Symbolic::Scalar(value)) => {
                    Symbolic::from(to_float(value)).when(is_present)
                }
                _ => Symbolic::None,
            },
            ExprKind::Read(owner, access) => {
                let owner = self.eval(owner)?;
                self.read(owner, *access)?
            }
            ExprKind::Decode(attr, codec) => {
                let attr = self.eval(attr)?;
                self.decode(attr, codec)?
            }
            ExprKind::BuildOp(op) => Symbolic::Op(self.build(op)?),
            _ => return Err(self.give_up("this kind of expression is not modelled")),
        })
    }

    fn operation(&mut self, operator: BinaryOp, left: &Expr, right: &Expr) -> Run<Symbolic> {
        let left = self.eval(left)?;
        let (is_decided, left) = match (operator, &right.kind) {
            (BinaryOp::And, _) => (!self.scalar(left)?, Term::from(false).into()),
            (BinaryOp::Or, _) => (self.scalar(left)?, Term::from(true).into()),
            (BinaryOp::OrElse, _) => left.split(),
            (BinaryOp::In, ExprKind::Binary(BinaryOp::Range, from, to)) => {
                let (from, to) = (self.eval_scalar(from)?, self.eval_scalar(to)?);
                let (is_present, Symbolic::Scalar(item)) = left.split() else {
                    return Ok(Term::from(false).into());
                };
                return Ok((is_present
                    & !item.less(from, Sign::Signed)
                    & item.less(to, Sign::Signed))
                .into());
            }
            _ => {
                let right = self.eval(right)?;
                return self.binary(operator, left, right);
            }
        };
        self.branch(
            is_decided,
            |path, is_decided| if is_decided { Ok(left.clone()) } else { path.eval(right) },
        )
    }

    fn slice(&mut self, list: &Expr, from: Option<&Expr>, to: Option<&Expr>) -> Run<Symbolic> {
        let list = self.eval(list)?;
        let elements = self.elements(list)?;
        let mut end = |end: Option<&Expr>, default: usize| match end {
            Some(end) => {
                self.eval_scalar(end).and_then(|end| self.known_int(end)).map(|end| end as usize)
            }
            None => Ok(default),
        };
        let part =
            elements.get(end(from, 0)?..end(to, elements.len())?).ok_or_else(|| self.fail())?;
        Ok(Symbolic::list(part.iter().cloned()))
    }

    fn comprehension(&mut self, comprehension: &Comprehension) -> Run<Symbolic> {
        let mut gathered = Gathered { items: Vec::new(), is_decided: false.into() };
        self.gather(comprehension, &comprehension.clauses, true.into(), &mut gathered)?;
        let Gathered { items, is_decided } = gathered;
        Ok(match comprehension.fold {
            Fold::List => Symbolic::sparse(items),
            Fold::Any => is_decided.into(),
            Fold::All => (!is_decided).into(),
            Fold::First => first_present(&items),
            Fold::Map { .. } => {
                let mut map = Symbolic::Map(Rc::default());
                for pair in self.elements(Symbolic::sparse(items))? {
                    let [key, value] = self.elements(pair)?.try_into().map_err(|_| Unreachable)?;
                    map = self.with_entry(map, key, value)?;
                }
                map
            }
        })
    }

    /// Runs the clauses in the runs where `passes` holds.
    fn gather(
        &mut self,
        whole: &Comprehension,
        clauses: &[Generator],
        passes: Term,
        into: &mut Gathered,
    ) -> Run<()> {
        let mut next = |path: &mut Self, condition: Term, clauses: &[Generator]| {
            let goes_on = condition & !into.is_decided;
            path.under(goes_on, |path| path.gather(whole, clauses, passes & condition, into));
        };
        match clauses.split_first() {
            Some((Generator::If(condition), rest)) => {
                let condition = self.eval_scalar(condition)?;
                next(self, condition, rest);
            }
            Some((Generator::Let(binding, value), rest)) => {
                let value = self.eval(value)?;
                self.bind(binding, value)?;
                next(self, true.into(), rest);
            }
            Some((Generator::For(binding, over), rest)) => {
                let over = self.eval(over)?;
                for (is_there, item) in self.items(over)? {
                    self.burn_fuel()?;
                    if self.under(is_there, |path| path.bind(binding, item)).is_some() {
                        next(self, is_there, rest);
                    }
                }
            }
            None => {
                let value = match &whole.fold {
                    Fold::Map { key } => {
                        Symbolic::list([self.eval(key)?, self.eval(&whole.value)?])
                    }
                    _ => self.eval(&whole.value)?,
                };
                let decides = match whole.fold {
                    Fold::Any => self.scalar(value.clone())?,
                    Fold::All => !self.scalar(value.clone())?,
                    Fold::First => value.is_present(),
                    Fold::List | Fold::Map { .. } => false.into(),
                };
                into.is_decided = into.is_decided | passes & decides;
                into.items.push((passes, value));
            }
        }
        Ok(())
    }

    pub fn apply(&mut self, function: Symbolic, arguments: Vec<Symbolic>) -> Run<Symbolic> {
        match self.plain(function)? {
            Symbolic::Function(function, captured) => self.call(function, arguments, &captured),
            _ => Err(self.fail()),
        }
    }

    fn call(
        &mut self,
        id: FunctionId,
        arguments: Vec<Symbolic>,
        captured: &[Symbolic],
    ) -> Run<Symbolic> {
        self.burn_fuel()?;
        if let Some(fact) = self.hypothesis(id, &arguments) {
            return fact;
        }
        let program = self.context.program;
        // An analysis runs as a function, which it is where it does not read its own fact.
        if let Evaluation::Interface(interface) = &program.functions[id].evaluation {
            let op = self.op(arguments[0].clone())?;
            let spec = self.spec_of(op)?;
            match interface.clauses_for(spec.name, Some(spec))[..] {
                [] => {}
                [.., strongest] if !interface.is_conjunctive => {
                    return self.call(strongest, arguments, &[]);
                }
                _ => {
                    return Err(
                        self.give_up("an interface with several clauses for an op is not modelled")
                    );
                }
            }
        }
        let function = &program.functions[id];
        if self.depth > MAX_DEPTH {
            return Err(self.give_up("this recurses too deeply to follow"));
        }
        // Only calls that may not happen count towards the end of a recursion.
        let is_conditional = !self.frame.reach.is_true();
        if is_conditional {
            self.bound_rounds(self.conditional_depth + 1)?;
        }
        let mut slots = arguments;
        slots.resize(function.slots, Symbolic::None);
        function
            .captures
            .iter()
            .zip(captured)
            .for_each(|(&slot, value)| slots[slot] = value.clone());
        let (called, active) = (self.called, self.active());
        let caller = std::mem::replace(&mut self.frame, Frame { slots, reach: true.into() });
        (self.called, self.depth) = (active, self.depth + 1);
        self.conditional_depth += usize::from(is_conditional);
        let result = self.body(&function.body);
        self.conditional_depth -= usize::from(is_conditional);
        (self.frame, self.called, self.depth) = (caller, called, self.depth - 1);
        result
    }
}

/// What a comprehension has made so far.
struct Gathered {
    items: Vec<Item>,
    /// When it has met the value that ends it early.
    is_decided: Term,
}

pub(super) fn first_present(items: &[Item]) -> Symbolic {
    items.iter().rev().fold(Symbolic::None, |later, (is_there, item)| {
        let (is_present, item) = item.clone().split();
        Symbolic::merge(*is_there & is_present, &item, &later)
    })
}
