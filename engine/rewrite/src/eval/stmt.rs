//! Statements.

use std::rc::Rc;

use rewarp_dsl::code::{BinaryOp, Binding, Expr, ExprKind, Guard, Slot, Stmt};

use super::{Machine, operators};
use crate::Val;
use crate::stop::{Eval, Stop};
use crate::val::{check_length, missing};

const FUEL_PER_EDIT: usize = 2;

/// How a statement ended.
pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return(Val),
}

impl Machine<'_> {
    pub(super) fn block(&mut self, statements: &[Stmt]) -> Eval<Flow> {
        for statement in statements {
            match self.statement(statement)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    #[inline]
    fn statement(&mut self, statement: &Stmt) -> Eval<Flow> {
        match statement {
            Stmt::Let(binding, value) => {
                let value = self.eval(value)?;
                self.bind(binding, value)?;
            }
            Stmt::Assign { slot, path, adds, value } => self
                .assign(*slot, path, *adds, value)
                .map_err(|stop| stop.at(path.last().unwrap_or(value).span))?,
            Stmt::Expr(expr) => _ = self.eval(expr)?,
            Stmt::Return(value) => return Ok(Flow::Return(self.eval(value)?)),
            Stmt::Break => return Ok(Flow::Break),
            Stmt::Continue => return Ok(Flow::Continue),
            Stmt::If(arms, otherwise) => {
                for (condition, body) in arms {
                    if self.test(condition)? {
                        return self.block(body);
                    }
                }
                return self.block(otherwise);
            }
            Stmt::For(binding, over, body) => {
                for item in self.items(over)? {
                    self.bind(binding, item)?;
                    if let Some(flow) = self.round(body, over)? {
                        return Ok(flow);
                    }
                }
            }
            Stmt::While(condition, body) => {
                while self.test(condition)? {
                    if let Some(flow) = self.round(body, condition)? {
                        return Ok(flow);
                    }
                }
            }
            Stmt::Where(guard) if self.holds(guard)? => {}
            Stmt::Where(guard) => return Err(Stop::decline(guard.condition.span)),
            Stmt::At(place, body) => return self.build_at(place, body),
            Stmt::Fire(op, assigned, body) => return self.fire(op, assigned, body),
            Stmt::Explore { binding, starts, is_depth_first, body } => {
                return self.explore(binding, starts, *is_depth_first, body);
            }
            Stmt::Visit(items) => self.visit(items)?,
            Stmt::Minimize { span, questions, body } => {
                return self.minimize(*span, questions, body);
            }
            Stmt::Terms(terms) => terms.iter().try_for_each(|term| self.add_term(term))?,
            Stmt::Erase(op) => {
                let erased = self.eval(op)?.get();
                erased.and_then(|erased| self.erase(erased)).map_err(|stop| stop.at(op.span))?;
            }
            Stmt::Replace { op, slot, with, is_pdll } => {
                self.replace(op, *slot, with, *is_pdll).map_err(|stop| stop.at(with.span))?
            }
        }
        Ok(Flow::Next)
    }

    /// One round of a loop, and how the loop ends if this was its last.
    #[inline]
    pub(super) fn round(&mut self, body: &[Stmt], head: &Expr) -> Eval<Option<Flow>> {
        self.burn_fuel().map_err(|stop| stop.at(head.span))?;
        let start = self.module.checkpoint();
        let flow = self.block(body)?;
        // Edits take memory until the rule ends.
        self.spend(FUEL_PER_EDIT * self.module.changes_since(start).len());
        Ok(match flow {
            Flow::Next | Flow::Continue => None,
            Flow::Break => Some(Flow::Next),
            returned => Some(returned),
        })
    }

    /// Tests a guard, and makes its remark if it fails.
    pub(super) fn holds(&mut self, guard: &Guard) -> Eval<bool> {
        let holds = self.test(&guard.condition)?;
        if let Some(remark) = guard.remark.as_ref().filter(|_| !holds) {
            let text = self.eval(remark)?.get()?;
            self.remarks.push((self.origin, text));
        }
        if !holds && self.miss.is_some() {
            let remark = guard.remark.as_ref().and(self.remarks.last()).map(|remark| remark.1);
            self.failed_guard = (self.witnesses(&guard.condition), remark);
        }
        Ok(holds)
    }

    #[inline(always)]
    pub(super) fn bind(&mut self, binding: &Binding, value: Val) -> Eval<()> {
        match binding {
            Binding::Slot(slot) => {
                self.set(*slot, value);
                Ok(())
            }
            Binding::Tuple(parts, span) => {
                self.take_apart(parts, &value).map_err(|stop| stop.at(*span))
            }
        }
    }

    #[inline(never)]
    fn take_apart(&mut self, parts: &[Binding], value: &Val) -> Eval<()> {
        let items: &[Val] = value.get()?;
        if items.len() != parts.len() {
            return Err(
                format!("this takes a list of {} apart into {}", items.len(), parts.len()).into()
            );
        }
        parts.iter().zip(items).try_for_each(|(part, item)| self.bind(part, item.clone()))
    }

    #[inline(never)]
    fn assign(&mut self, slot: Slot, path: &[Expr], adds: bool, value: &Expr) -> Eval<()> {
        let start = self.push_arguments(path)?;
        // `list += [item]` needs no list for the item.
        let item = if let ExprKind::List(items) = &value.kind
            && adds
            && items.len() == 1
        {
            items.first()
        } else {
            None
        };
        let value = self.eval(item.unwrap_or(value))?;
        if let Val::String(_) = self.slot(slot) {
            self.charge(&self.slot(slot).clone());
        }
        let (frames, keys) = self.stack.split_at_mut(start);
        let mut place = &mut frames[self.base + slot];
        for key in keys.iter_mut().map(std::mem::take) {
            place = match place {
                Val::List(items) => {
                    let position = operators::position(key.get()?, items.len())?;
                    &mut Rc::make_mut(items)[position]
                }
                Val::Map(map) => Rc::make_mut(map).place(key),
                _ => return Err(missing()),
            };
        }
        match (&mut *place, item) {
            (Val::List(items), Some(_)) => {
                check_length(items.len() + 1)?;
                Rc::make_mut(items).push(value);
            }
            // Adding to a key that a map lacks starts it.
            (_, Some(_)) => *place = Val::list([value]),
            (Val::None, _) => *place = value,
            _ if adds => *place = operators::binary(BinaryOp::Add, std::mem::take(place), &value)?,
            _ => *place = value,
        }
        self.pop_to(start);
        Ok(())
    }
}
