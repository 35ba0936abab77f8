//! Which blocks of a program have run, in runs whose outcome was compared.

use rewarp_ir::Op;

use crate::interpret::program::Program;

/// For each block, a bit for having run once, twice, and more often.
pub(super) struct Coverage(Vec<u8>);

impl Coverage {
    pub fn new(program: &Program) -> Self {
        Self(vec![0; program.blocks.len()])
    }

    /// Counts a run, and says whether it did anything new.
    pub fn add(&mut self, visits: &[u8]) -> bool {
        let mut is_new = false;
        for (seen, &count) in self.0.iter_mut().zip(visits) {
            let bit = (1 << count.min(3)) >> 1;
            is_new |= *seen & bit != bit;
            *seen |= bit;
        }
        is_new
    }

    pub fn is_complete(&self) -> bool {
        !self.0.contains(&0)
    }

    /// Whether a run got to a block that has not run yet.
    pub fn lacks(&self, visits: &[u8]) -> bool {
        self.0.iter().zip(visits).any(|(&seen, &count)| seen == 0 && count > 0)
    }

    /// The first op of each block that has not run.
    pub fn unreached<'p>(&'p self, program: &'p Program) -> impl Iterator<Item = Op> {
        self.0.iter().zip(&program.blocks).filter(|block| *block.0 == 0).map(|block| *block.1)
    }
}
