//! Statements. Where control flow parts on an unknown, each way runs on a copy of the frame, and the
//! copies are merged where the ways meet.

use rewarp_dsl::code::{BinaryOp, Binding, Expr, ExprKind, Stmt};

use super::graph::Graph;
use super::path::{Frame, Path, Run, Unreachable};
use super::symbolic::{Symbolic, int};
use crate::term::{Sign, Term};

/// The frames and values with which runs have left a block early.
#[derive(Default)]
struct Jumps {
    breaks: Option<Frame>,
    continues: Option<Frame>,
    returns: Vec<(Term, Symbolic)>,
}

impl Frame {
    /// The frame of the runs that have either; `is_first` tells them apart.
    fn merge(is_first: Term, first: Frame, second: Frame) -> Frame {
        let slots =
            first.slots.iter().zip(&second.slots).map(|(a, b)| Symbolic::merge(is_first, a, b));
        Frame { slots: slots.collect(), reach: first.reach | second.reach }
    }

    fn add_to(self, others: &mut Option<Frame>) {
        if !self.reach.is_false() {
            *others = Some(match others.take() {
                Some(others) => Frame::merge(self.reach, self, others),
                None => self,
            });
        }
    }

    fn given(&self, condition: Term) -> Frame {
        Frame { slots: self.slots.clone(), reach: self.reach & condition }
    }
}

impl Path<'_, '_> {
    /// Runs the body of a function or a rewrite, and gives what it returns.
    pub fn body(&mut self, statements: &[Stmt]) -> Run<Symbolic> {
        let mut jumps = Jumps::default();
        if self.block(statements, &mut jumps).is_ok() {
            jumps.returns.push((self.frame.reach, Symbolic::None));
        }
        let (_, last) = jumps.returns.pop().ok_or(Unreachable)?;
        Ok(jumps
            .returns
            .iter()
            .rev()
            .fold(last, |later, (reach, value)| Symbolic::merge(*reach, value, &later)))
    }

    /// It is `Unreachable` if no run gets to its end.
    fn block(&mut self, statements: &[Stmt], jumps: &mut Jumps) -> Run<()> {
        statements.iter().try_for_each(|statement| self.statement(statement, jumps))
    }

    fn statement(&mut self, statement: &Stmt, jumps: &mut Jumps) -> Run<()> {
        match statement {
            Stmt::Let(binding, value) => {
                let value = self.eval(value)?;
                self.bind(binding, value)
            }
            Stmt::Assign { slot, path, adds, value } => {
                let (keys, new) = (self.eval_all(path)?, self.eval(value)?);
                self.span = value.span;
                self.frame.slots[*slot] =
                    self.assigned(self.frame.slots[*slot].clone(), &keys, *adds, new)?;
                Ok(())
            }
            Stmt::Expr(expr) => self.eval(expr).map(drop),
            Stmt::Return(value) => {
                let value = self.eval(value)?;
                jumps.returns.push((self.frame.reach, value));
                Err(Unreachable)
            }
            Stmt::Break | Stmt::Continue => {
                let is_break = matches!(statement, Stmt::Break);
                self.frame.clone().add_to(if is_break {
                    &mut jumps.breaks
                } else {
                    &mut jumps.continues
                });
                Err(Unreachable)
            }
            Stmt::If(arms, otherwise) => self.choice(arms, otherwise, jumps),
            Stmt::For(binding, over, body) => self.for_loop(binding, over, body, jumps),
            Stmt::While(condition, body) => {
                self.repeat(condition, body, jumps, &mut |path, _| path.eval_scalar(condition))
            }
            Stmt::Where(guard) => {
                let holds = self.eval_scalar(&guard.condition)?;
                self.assume(holds)
            }
            Stmt::At(place, body) => {
                self.span = place.span;
                match self.eval(place)? {
                    Symbolic::Op(Graph::ROOT) => self.block(body, jumps),
                    _ => Err(self.give_up("only building just before the root is modelled")),
                }
            }
            Stmt::Replace { op, slot, with, .. } => {
                self.frame.slots[*slot] = self.eval(op)?;
                let new = self.eval(with)?;
                self.span = op.span;
                self.replace(self.frame.slots[*slot].clone(), new)
            }
            Stmt::Erase(op) => {
                self.span = op.span;
                Err(self.give_up("erasing an op is not modelled"))
            }
            #[allow(unreachable_patterns)]
            _ => Err(self.give_up("the statements here are not modelled")),
        }
    }

    pub fn bind(&mut self, binding: &Binding, value: Symbolic) -> Run<()> {
        match binding {
            Binding::Slot(slot) => self.frame.slots[*slot] = value,
            Binding::Tuple(parts, _) => {
                let elements = self.elements(value)?;
                self.fail_if((elements.len() != parts.len()).into())?;
                parts
                    .iter()
                    .zip(elements)
                    .try_for_each(|(part, element)| self.bind(part, element))?;
            }
        }
        Ok(())
    }

    /// `old`, with the part that `keys` lead to changed.
    fn assigned(
        &mut self,
        old: Symbolic,
        keys: &[Symbolic],
        adds: bool,
        new: Symbolic,
    ) -> Run<Symbolic> {
        let Some((key, rest)) = keys.split_first() else {
            return self.branch(old.is_present() & adds.into(), |path, adds| match adds {
                true => path.binary(BinaryOp::Add, old.clone(), new.clone()),
                false => Ok(new.clone()),
            });
        };
        let part = self.index(old.clone(), key.clone())?;
        let part = self.assigned(part, rest, adds, new)?;
        self.with_entry(old, key.clone(), part)
    }

    /// Runs one of two blocks, and merges their frames.
    fn fork(
        &mut self,
        condition: Term,
        mut side: impl FnMut(&mut Self, bool) -> Run<()>,
    ) -> Run<()> {
        if let Some(holds) = condition.as_bool() {
            return side(self, holds);
        }
        let start = self.frame.clone();
        let [then, otherwise] =
            [(condition, true), (!condition, false)].map(|(condition, holds)| {
                self.frame = start.given(condition);
                (!self.frame.reach.is_false() && side(self, holds).is_ok())
                    .then(|| self.frame.clone())
            });
        self.frame = match (then, otherwise) {
            (Some(then), Some(otherwise)) => {
                let all_get_through = [then.reach, otherwise.reach]
                    == [start.reach & condition, start.reach & !condition];
                let merged = Frame::merge(condition, then, otherwise);
                Frame { reach: if all_get_through { start.reach } else { merged.reach }, ..merged }
            }
            (then, otherwise) => then.or(otherwise).ok_or(Unreachable)?,
        };
        Ok(())
    }

    fn choice(
        &mut self,
        arms: &[(Expr, Vec<Stmt>)],
        otherwise: &[Stmt],
        jumps: &mut Jumps,
    ) -> Run<()> {
        let Some(((condition, body), rest)) = arms.split_first() else {
            return self.block(otherwise, jumps);
        };
        let condition = self.eval_scalar(condition)?;
        self.fork(condition, |path, holds| {
            if holds { path.block(body, jumps) } else { path.choice(rest, otherwise, jumps) }
        })
    }

    fn for_loop(
        &mut self,
        binding: &Binding,
        over: &Expr,
        body: &[Stmt],
        jumps: &mut Jumps,
    ) -> Run<()> {
        if let ExprKind::Binary(BinaryOp::Range, from, to) = &over.kind {
            let (from, to) = (self.eval_scalar(from)?, self.eval_scalar(to)?);
            // The counter cannot wrap, as it has been below `to` so far.
            return self.repeat(over, body, jumps, &mut |path, round| {
                let counter = from + int(round);
                path.bind(binding, counter.into()).map(|()| counter.less(to, Sign::Signed))
            });
        }
        let items = self.eval(over).and_then(|list| self.items(list))?;
        let (outer_breaks, outer_continues) = (jumps.breaks.take(), jumps.continues.take());
        let (reach, returns) = (self.frame.reach, jumps.returns.len());
        let finished = items.into_iter().try_for_each(|(is_there, item)| {
            self.fork(is_there, |path, is_there| match is_there {
                true => path.bind(binding, item.clone()).and_then(|()| path.round(body, jumps)),
                false => Ok(()),
            })
        });
        if finished.is_ok() {
            self.frame.clone().add_to(&mut jumps.breaks);
        }
        self.leave_loop(jumps, [outer_breaks, outer_continues], (reach, returns))
    }

    /// Runs a body for as long as `goes_on` holds of the number of the round.
    fn repeat(
        &mut self,
        head: &Expr,
        body: &[Stmt],
        jumps: &mut Jumps,
        goes_on: &mut dyn FnMut(&mut Self, usize) -> Run<Term>,
    ) -> Run<()> {
        let (outer_breaks, outer_continues) = (jumps.breaks.take(), jumps.continues.take());
        let (reach, returns) = (self.frame.reach, jumps.returns.len());
        let mut uncertain_rounds = 0;
        _ = (0..).try_for_each(|round| {
            let (before, condition) = (self.frame.reach, goes_on(self, round)?);
            self.span = head.span;
            if !condition.is_true() {
                self.frame.given(!condition).add_to(&mut jumps.breaks);
                self.frame.reach = self.frame.reach & condition;
            }
            if self.frame.reach.is_false() {
                return Err(Unreachable);
            }
            self.round(body, jumps)?;
            uncertain_rounds += usize::from(self.frame.reach != before);
            self.span = head.span;
            if self.frame.reach == before { Ok(()) } else { self.bound_rounds(uncertain_rounds) }
        });
        self.leave_loop(jumps, [outer_breaks, outer_continues], (reach, returns))
    }

    fn round(&mut self, body: &[Stmt], jumps: &mut Jumps) -> Run<()> {
        self.burn_fuel()?;
        let (reach, exits) = (self.frame.reach, jumps.exits());
        if self.block(body, jumps).is_ok() {
            self.frame.clone().add_to(&mut jumps.continues);
        }
        self.frame = jumps.continues.take().ok_or(Unreachable)?;
        if exits == jumps.exits() {
            self.frame.reach = reach;
        }
        Ok(())
    }

    /// Goes on with the runs that have left a loop, which they entered with `reach` and `returns`.
    fn leave_loop(
        &mut self,
        jumps: &mut Jumps,
        [breaks, continues]: [Option<Frame>; 2],
        (reach, returns): (Term, usize),
    ) -> Run<()> {
        let left = std::mem::replace(&mut jumps.breaks, breaks);
        jumps.continues = continues;
        self.frame = left.ok_or(Unreachable)?;
        if jumps.returns.len() == returns {
            self.frame.reach = reach;
        }
        Ok(())
    }
}

impl Jumps {
    /// It changes whenever a run leaves the innermost loop.
    fn exits(&self) -> (Option<Term>, usize) {
        (self.breaks.as_ref().map(|frame| frame.reach), self.returns.len())
    }
}
