//! Expressions.

use std::rc::Rc;

use rewarp_dsl::code::{BinaryOp, Comprehension, Const, Expr, ExprKind, Fold, Generator};

use super::{Machine, access, codec, operators};
use crate::stop::{Eval, Stop};
use crate::val::{Closure, check_length, missing};
use crate::{Map, Val};

/// What a comprehension has made so far.
#[derive(Default)]
struct Gathered {
    items: Vec<Val>,
    map: Map,
    /// The value that ended it early.
    decisive: Option<Val>,
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn eval(&mut self, expr: &Expr) -> Eval<Val> {
        match &expr.kind {
            ExprKind::Slot(slot) => Ok(self.slot(*slot).clone()),
            ExprKind::Builtin(index, arguments) => self.call_builtin(*index, arguments, expr),
            _ => self.common(expr).map_err(|stop| stop.at(expr.span)),
        }
    }

    /// The value of an expression that only names a variable or a part of one.
    #[inline(always)]
    fn peek(&self, expr: &Expr) -> Option<&Val> {
        let variable = |expr: &Expr| match &expr.kind {
            ExprKind::Slot(slot) => Some(self.slot(*slot)),
            ExprKind::Required(inner, _) if let ExprKind::Slot(slot) = inner.kind => {
                Some(self.slot(slot)).filter(|value| !value.is_none())
            }
            _ => None,
        };
        match &expr.kind {
            ExprKind::Element(tuple, index) if let Val::List(items) = variable(tuple)? => {
                items.get(*index)
            }
            _ => variable(expr),
        }
    }

    /// Looks at an expression's value, without a copy if it is at hand.
    #[inline(always)]
    fn look<T>(&mut self, expr: &Expr, at: impl FnOnce(&Self, &Val) -> T) -> Eval<T> {
        if let Some(value) = self.peek(expr) {
            return Ok(at(self, value));
        }
        let value = self.eval(expr)?;
        let seen = at(self, &value);
        value.discard();
        Ok(seen)
    }

    #[inline(always)]
    pub(super) fn test(&mut self, condition: &Expr) -> Eval<bool> {
        if self.recording.is_some() {
            return self.test_and_record(condition);
        }
        // Each arm of a `match` is one of these.
        if let ExprKind::Is(subject, classes) = &condition.kind
            && let ExprKind::Slot(slot) = subject.kind
        {
            return Ok(access::is(self.module, self.slot(slot), classes));
        }
        self.test_further(condition)
    }

    pub(super) fn test_further(&mut self, condition: &Expr) -> Eval<bool> {
        match &condition.kind {
            ExprKind::Not(operand) => Ok(!self.test(operand)?),
            ExprKind::Binary(BinaryOp::And, left, right) => {
                Ok(self.test(left)? && self.test(right)?)
            }
            ExprKind::Binary(BinaryOp::Or, left, right) => {
                Ok(self.test(left)? || self.test(right)?)
            }
            ExprKind::Binary(operator @ (BinaryOp::Equal | BinaryOp::NotEqual), left, right)
                if let ExprKind::Const(Const::None) = right.kind =>
            {
                self.look(left, |_, value| value.is_none() == (*operator == BinaryOp::Equal))
            }
            ExprKind::Is(subject, classes) => {
                self.look(subject, |machine, subject| access::is(machine.module, subject, classes))
            }
            ExprKind::Binary(BinaryOp::In, item, range)
                if let ExprKind::Binary(BinaryOp::Range, from, to) = &range.kind =>
            {
                let item: Option<i64> = self.eval(item)?.get()?;
                let range = self.eval(from)?.get()?..self.eval(to)?.get()?;
                Ok(item.is_some_and(|item| range.contains(&item)))
            }
            ExprKind::Binary(BinaryOp::In, item, collection)
                if let Some(Val::Map(_) | Val::Set(_)) = self.peek(collection) =>
            {
                let item = self.eval(item)?;
                self.look(collection, |_, map| {
                    map.get::<&Map>().is_ok_and(|map| map.get(&item).is_some())
                })
            }
            _ => self
                .look(condition, |_, value| value.get())?
                .map_err(|stop| stop.at(condition.span)),
        }
    }

    #[inline]
    pub(super) fn eval_all(&mut self, exprs: &[Expr]) -> Eval<Vec<Val>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.eval(expr)?);
        }
        Ok(values)
    }

    /// The kinds that most of the time goes to. The others are apart, to keep this frame small.
    #[inline(never)]
    fn common(&mut self, expr: &Expr) -> Eval<Val> {
        match &expr.kind {
            ExprKind::Slot(slot) => Ok(self.slot(*slot).clone()),
            ExprKind::Const(constant) => Ok((*constant).into()),
            ExprKind::Call(function, arguments) => {
                let start = self.push_arguments(arguments)?;
                self.invoke(*function, start, &[]).map_err(|stop| stop.called_from(expr.span))
            }
            ExprKind::Builtin(index, arguments) => self.call_builtin(*index, arguments, expr),
            ExprKind::Element(tuple, index) => self.look(tuple, |_, tuple| {
                tuple.get::<&[Val]>()?.get(*index).cloned().ok_or_else(missing)
            })?,
            ExprKind::Read(owner, step) if self.analyses.is_reading() => {
                let owner = self.eval(owner)?;
                self.note_access(&owner, *step);
                Ok(access::read(self.module, &owner, *step))
            }
            ExprKind::Read(owner, step) => {
                self.look(owner, |machine, owner| access::read(machine.module, owner, *step))
            }
            ExprKind::Not(_)
            | ExprKind::Is(..)
            | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => self.test(expr).map(Val::Bool),
            ExprKind::Binary(BinaryOp::In, _, range)
                if matches!(range.kind, ExprKind::Binary(BinaryOp::Range, ..)) =>
            {
                self.test(expr).map(Val::Bool)
            }
            ExprKind::Binary(BinaryOp::OrElse, left, right) => match self.eval(left)? {
                Val::None => self.eval(right),
                value => Ok(value),
            },
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right),
            ExprKind::If(..) | ExprKind::Let(..) => self.branch(expr),
            ExprKind::List(parts) => self.list(parts),
            ExprKind::Required(value, _) => match self.eval(value)? {
                Val::None => Err(self.absent(value)),
                value => Ok(value),
            },
            _ => self.uncommon(expr),
        }
    }

    /// Follows a chain of `if`s and `let`s, such as a `match` becomes, to the value at its end.
    #[inline(never)]
    fn branch(&mut self, mut expr: &Expr) -> Eval<Val> {
        loop {
            expr = match &expr.kind {
                ExprKind::If(condition, then, otherwise) => {
                    if self.test(condition)? {
                        then
                    } else {
                        otherwise
                    }
                }
                ExprKind::Let(slot, value, body) => {
                    let value = self.eval(value)?;
                    self.set(*slot, value);
                    body
                }
                _ => return self.eval(expr),
            };
        }
    }

    #[inline(never)]
    fn list(&mut self, parts: &[Expr]) -> Eval<Val> {
        Ok(Val::List(Rc::new(self.eval_all(parts)?)))
    }

    #[inline(never)]
    fn binary(&mut self, operator: BinaryOp, left: &Expr, right: &Expr) -> Eval<Val> {
        let (place, left, right) = (left, self.eval(left)?, self.eval(right)?);
        if let Some(recording) = &mut self.recording {
            recording.add_operands(place, &left, &right);
        }
        self.charge(&left);
        self.charge(&right);
        let result = operators::binary(operator, left, &right);
        right.discard();
        result
    }

    #[inline(never)]
    fn uncommon(&mut self, expr: &Expr) -> Eval<Val> {
        let called = |stop: Stop| stop.called_from(expr.span);
        Ok(match &expr.kind {
            ExprKind::Slot(_)
            | ExprKind::Const(_)
            | ExprKind::Call(..)
            | ExprKind::Builtin(..)
            | ExprKind::Element(..)
            | ExprKind::Read(..)
            | ExprKind::Not(_)
            | ExprKind::Is(..)
            | ExprKind::Binary(..)
            | ExprKind::If(..)
            | ExprKind::Let(..)
            | ExprKind::List(_)
            | ExprKind::Required(_, _) => return self.common(expr),
            ExprKind::Option(index) => self.options[*index].clone(),
            ExprKind::Function(function, captured) => Val::Function(Rc::new(Closure {
                function: *function,
                captured: self.eval_all(captured)?,
            })),
            ExprKind::CallValue(function, arguments) => {
                let function = self.eval(function)?;
                let start = self.push_arguments(arguments)?;
                return self.invoke_value(&function, start).map_err(called);
            }

            ExprKind::Map(entries) => return self.map_literal(entries),
            ExprKind::Comprehension(comprehension) => return self.comprehension(comprehension),
            ExprKind::Index(collection, index) => {
                match (&self.eval(collection)?, &self.eval(index)?) {
                    (Val::Map(map), key) => map.get(key).into(),
                    (list, index) => {
                        let items: &[Val] = list.get()?;
                        items[operators::position(index.get()?, items.len())?].clone()
                    }
                }
            }
            ExprKind::Slice(list, from, to) => {
                return self
                    .slice(list, from.as_deref(), to.as_deref())
                    .inspect(|made| self.charge(made));
            }
            ExprKind::Negate(operand) => match self.eval(operand)? {
                Val::Float(value) => (-value.0).into(),
                value => return operators::binary(BinaryOp::Subtract, Val::Int(0), &value),
            },
            ExprKind::Cast(value, classes) => match self.eval(value)? {
                Val::Op(op) if !classes.names.contains(&self.module.name(op)) => {
                    let wanted: Vec<_> = classes.names.iter().map(|name| name.as_str()).collect();
                    return Err(format!(
                        "expected `Op<{}>`, found `{}`",
                        wanted.join(" | "),
                        self.module.name(op)
                    )
                    .into());
                }
                value => value,
            },
            ExprKind::ToFloat(value) => {
                self.eval(value)?.get::<Option<i64>>()?.map(|int| int as f64).into()
            }
            ExprKind::Collect(collection) => {
                let collected = match self.eval(collection)? {
                    Val::List(items) => Val::set(items.iter().cloned()),
                    Val::Set(set) => Val::list(set.keys()),
                    absent => absent,
                };
                self.charge(&collected);
                collected
            }
            ExprKind::Decode(attr, how) => codec::decode(self.eval(attr)?.get()?, how),
            ExprKind::BuildAttr(spec, entries) => self.build_attr(spec, entries)?.into(),
            ExprKind::BuildOp(op) => self.build_op(op)?.into(),
        })
    }

    #[cold]
    fn absent(&self, expr: &Expr) -> Stop {
        match (&expr.kind, self.untyped.last()) {
            (ExprKind::Read(..), Some(&op)) => self.needs_types(op),
            (ExprKind::Read(..), None) => "the op has no such value, or not exactly one".into(),
            _ => missing(),
        }
    }

    #[inline(never)]
    fn map_literal(&mut self, entries: &[(Expr, Expr)]) -> Eval<Val> {
        let entries = entries.iter().map(|(key, value)| Ok((self.eval(key)?, self.eval(value)?)));
        Ok(entries.collect::<Eval<Map>>()?.into())
    }

    #[inline(never)]
    fn slice(&mut self, list: &Expr, from: Option<&Expr>, to: Option<&Expr>) -> Eval<Val> {
        let list = self.eval(list)?;
        let items: &[Val] = list.get()?;
        let mut end = |end: Option<&Expr>, default: usize| {
            end.map_or(Ok(default), |end| self.eval(end)?.get())
        };
        let (from, to) = (end(from, 0)?, end(to, items.len())?);
        Ok(items
            .get(from..to)
            .ok_or_else(|| format!("{from}..{to} is no part of a list of {}", items.len()))?
            .into())
    }

    #[inline(never)]
    fn comprehension(&mut self, comprehension: &Comprehension) -> Eval<Val> {
        let mut gathered = Gathered::default();
        self.gather(comprehension, &comprehension.clauses, &mut gathered)?;
        Ok(match comprehension.fold {
            Fold::List => Val::List(Rc::new(gathered.items)),
            Fold::Map { .. } => gathered.map.into(),
            Fold::Any => gathered.decisive.is_some().into(),
            Fold::All => gathered.decisive.is_none().into(),
            Fold::First => gathered.decisive.into(),
        })
    }

    fn gather(
        &mut self,
        whole: &Comprehension,
        clauses: &[Generator],
        into: &mut Gathered,
    ) -> Eval<()> {
        for (index, clause) in clauses.iter().enumerate() {
            match clause {
                Generator::If(condition) if self.test(condition)? => {}
                Generator::If(_) => return Ok(()),
                Generator::Let(binding, value) => {
                    let value = self.eval(value)?;
                    self.bind(binding, value)?;
                }
                Generator::For(binding, over) => {
                    let mut items = self.items(over)?;
                    while into.decisive.is_none()
                        && let Some(item) = items.next()
                    {
                        self.burn_fuel()?;
                        self.bind(binding, item)?;
                        self.gather(whole, &clauses[index + 1..], into)?;
                    }
                    return Ok(());
                }
            }
        }
        match &whole.fold {
            Fold::List => into.items.push(self.eval(&whole.value)?),
            Fold::Map { key } => into.map.insert(self.eval(key)?, self.eval(&whole.value)?),
            Fold::Any => into.decisive = self.test(&whole.value)?.then_some(Val::None),
            Fold::All => into.decisive = (!self.test(&whole.value)?).then_some(Val::None),
            Fold::First => {
                into.decisive = Some(self.eval(&whole.value)?).filter(|value| !value.is_none())
            }
        }
        check_length(into.items.len())
    }

    /// What a `for` goes over. A range is never spelt out.
    pub(super) fn items(&mut self, over: &Expr) -> Eval<Items> {
        if let ExprKind::Binary(BinaryOp::Range, from, to) = &over.kind {
            return Ok(Items {
                list: None,
                positions: self.eval(from)?.get()?..self.eval(to)?.get()?,
            });
        }
        let list = match self.eval(over)? {
            Val::List(items) => items,
            Val::Map(map) => {
                self.spend(map.len());
                Rc::new(map.entries().into_iter().map(Val::from).collect())
            }
            Val::Set(set) => {
                self.spend(set.len());
                Rc::new(set.keys().cloned().collect())
            }
            _ => return Err(missing().at(over.span)),
        };
        Ok(Items { positions: 0..list.len() as i64, list: Some(list) })
    }
}

pub(super) struct Items {
    list: Option<Rc<Vec<Val>>>,
    positions: std::ops::Range<i64>,
}

impl Iterator for Items {
    type Item = Val;

    #[inline(always)]
    fn next(&mut self) -> Option<Val> {
        let position = self.positions.next()?;
        Some(self.list.as_ref().map_or(Val::Int(position), |list| list[position as usize].clone()))
    }
}
