//! A cache of the results of small questions about the IR, which rules ask over and over between two changes.

use std::hash::BuildHasher;

use rewarp_dsl::code::{CACHED_ARGUMENTS, FunctionId};
use rustc_hash::FxBuildHasher;

use super::Machine;
use crate::Val;
use crate::stop::Eval;

const ENTRIES_PER_OP: usize = 4;
const MOST_ENTRIES: usize = 1 << 13;

/// One call. Each has one place in the table, and takes it from whichever was there.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct CacheEntry {
    /// The function, counted from 1, and the module's version.
    asked: (usize, u64),
    arguments: [Val; CACHED_ARGUMENTS],
    result: Val,
}

impl Machine<'_> {
    /// For a machine that looks at a few ops, where a table for the whole module would take longer to make.
    pub fn with_small_cache(mut self) -> Self {
        self.cache.resize_with(ENTRIES_PER_OP, Default::default);
        self
    }

    /// Calls a function, unless that has been done since the IR changed.
    #[inline(never)]
    pub(super) fn call_through_cache(
        &mut self,
        id: FunctionId,
        frame: &mut [Val],
        count: usize,
    ) -> Eval<Val> {
        if self.cache.is_empty() {
            let entries = (ENTRIES_PER_OP * self.module.op_capacity()).min(MOST_ENTRIES);
            self.cache.resize_with(entries.next_power_of_two(), CacheEntry::default);
        }
        let (asked, given) = ((id + 1, self.module.version()), &frame[..count]);
        let place = FxBuildHasher.hash_one((id, given)) as usize & (self.cache.len() - 1);
        let known = &self.cache[place];
        if known.asked == asked && known.arguments.iter().zip(given).all(|(a, b)| a == b) {
            return Ok(known.result.clone());
        }
        let arguments = std::array::from_fn(|index| given.get(index).cloned().unwrap_or_default());
        let result = self.run_body(id, frame, &[])?;
        self.cache[place] = CacheEntry { asked, arguments, result: result.clone() };
        Ok(result)
    }
}
