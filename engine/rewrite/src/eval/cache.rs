//! A cache of the results of small questions about the IR, which rules ask over and over between two changes.

use std::hash::BuildHasher;

use rewarp_dsl::code::{CACHED_ARGUMENTS, FunctionId};
use rustc_hash::FxBuildHasher;

use super::Machine;
use crate::Val;
use crate::stop::Eval;

const ENTRIES_PER_OP: usize = 8;
const MOST_ENTRIES: usize = 1 << 14;

/// One call. Each has one place in the table, and takes it from whichever was there.
#[derive(Clone, Default)]
pub(super) struct CacheEntry {
    /// The function and the module's version.
    asked: Option<(FunctionId, u64)>,
    arguments: [Val; CACHED_ARGUMENTS],
    result: Val,
}

impl Machine<'_> {
    /// For a machine that looks at a few ops, where a table for the whole module would take longer to make.
    pub fn with_small_cache(mut self) -> Self {
        self.cache.resize_with(ENTRIES_PER_OP, Default::default);
        self
    }

    /// Calls a function on the arguments from `start` up, unless that has been done since the IR changed.
    #[inline(never)]
    pub(super) fn call_through_cache(&mut self, id: FunctionId, start: usize) -> Eval<Val> {
        if self.cache.is_empty() {
            let entries = (ENTRIES_PER_OP * self.module.op_capacity()).min(MOST_ENTRIES);
            self.cache.resize(entries.next_power_of_two(), CacheEntry::default());
        }
        let (asked, given) = (Some((id, self.module.version())), &self.stack[start..]);
        let place = FxBuildHasher.hash_one((id, given)) as usize & (self.cache.len() - 1);
        let known = &self.cache[place];
        if known.asked == asked && known.arguments[..given.len()] == *given {
            self.stack.truncate(start);
            return Ok(known.result.clone());
        }
        let arguments = std::array::from_fn(|index| given.get(index).cloned().unwrap_or_default());
        let result = self.run_body(id, start, &[])?;
        self.cache[place] = CacheEntry { asked, arguments, result: result.clone() };
        Ok(result)
    }
}
