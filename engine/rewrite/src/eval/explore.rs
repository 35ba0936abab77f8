//! `explore`: a loop over a worklist that holds each item once.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Machine;
use crate::Val;
use crate::stop::Eval;
use crate::val::check_length;

#[derive(Default)]
pub(super) struct Exploration {
    is_depth_first: bool,
    seen: FxHashSet<Val>,
    /// The new items of this round.
    found: Vec<Val>,
    pending: VecDeque<Val>,
}

impl Exploration {
    pub fn next(&mut self) -> Option<Val> {
        let found = self.found.drain(..);
        match self.is_depth_first {
            true => found.rev().for_each(|item| self.pending.push_front(item)),
            false => self.pending.extend(found),
        }
        self.pending.pop_front()
    }
}

impl Machine<'_> {
    pub(super) fn explore<T>(
        &mut self,
        is_depth_first: bool,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(
            &mut self.exploration,
            Exploration { is_depth_first, ..Exploration::default() },
        );
        let result = run(self);
        self.exploration = outer;
        result
    }

    pub(super) fn visit(&mut self, items: &Val) -> Eval<()> {
        let items = self.elements(items)?;
        let Exploration { seen, found, .. } = &mut self.exploration;
        found.extend(
            items.get::<&[Val]>()?.iter().filter(|&item| seen.insert(item.clone())).cloned(),
        );
        check_length(seen.len())
    }
}
