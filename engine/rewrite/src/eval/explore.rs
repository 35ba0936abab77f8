//! `explore`: a loop over a worklist that holds each item once.

use std::collections::VecDeque;

use rewarp_dsl::code::{Binding, Expr, Stmt};
use rustc_hash::FxHashSet;

use super::Machine;
use super::stmt::Flow;
use crate::Val;
use crate::stop::Eval;
use crate::val::check_length;

#[derive(Default)]
pub(super) struct Exploration {
    seen: FxHashSet<Val>,
    /// The new items of this round.
    found: Vec<Val>,
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn explore(
        &mut self,
        binding: &Binding,
        starts: &Expr,
        is_depth_first: bool,
        body: &[Stmt],
    ) -> Eval<Flow> {
        let outer = std::mem::take(&mut self.exploration);
        let mut run = || {
            self.visit(starts)?;
            let mut pending = VecDeque::new();
            loop {
                let found = self.exploration.found.drain(..);
                match is_depth_first {
                    true => found.rev().for_each(|item| pending.push_front(item)),
                    false => pending.extend(found),
                }
                let Some(item) = pending.pop_front() else { return Ok(Flow::Next) };
                self.bind(binding, item)?;
                if let Some(flow) = self.round(body, starts)? {
                    return Ok(flow);
                }
            }
        };
        let flow = run();
        self.exploration = outer;
        flow
    }

    #[inline(never)]
    pub(super) fn visit(&mut self, items: &Expr) -> Eval<()> {
        for item in self.items(items)? {
            let Exploration { seen, found } = &mut self.exploration;
            if seen.insert(item.clone()) {
                found.push(item);
                check_length(seen.len()).map_err(|stop| stop.at(items.span))?;
            }
        }
        Ok(())
    }
}
