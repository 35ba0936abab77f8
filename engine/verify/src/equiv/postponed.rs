//! Inputs on which a run was cut short, to be tried again once the cheap ones are done.

use super::coverage::Coverage;
use super::inputs::Flavour;
use crate::interpret::machine::{Inputs, MEMORY_BUDGET};

/// How many inputs are kept for each reason.
const MOST_INPUTS: usize = 16;

pub(super) enum Cutoff {
    /// A finished, and B did not.
    OnlyB,
    /// A got to these blocks, of which some had not run.
    NewBlocks(Vec<u8>),
    /// A needs about 2 to the power of this much work.
    Long(u32),
}

pub(super) struct Retry {
    pub inputs: Inputs,
    pub flavour: Flavour,
    pub cutoff: Cutoff,
}

#[derive(Default)]
pub(super) struct Postponed(Vec<Retry>);

impl Postponed {
    pub fn add(&mut self, inputs: &Inputs, flavour: Flavour, cutoff: Cutoff, coverage: &Coverage) {
        self.0.retain(
            |old| !matches!(&old.cutoff, Cutoff::NewBlocks(visits) if !coverage.lacks(visits)),
        );
        let alike = self.0.iter().filter(|old| old.cutoff.rank() == cutoff.rank()).count();
        let room = if let Cutoff::Long(_) = cutoff { 1 } else { MOST_INPUTS };
        let lanes = self.0.iter().map(|old| old.inputs.lanes()).sum::<usize>() + inputs.lanes();
        if alike < room && lanes <= MEMORY_BUDGET / 2 {
            self.0.push(Retry { inputs: inputs.clone(), flavour, cutoff });
        }
    }

    /// The most urgent first, and long runs from the shortest up.
    pub fn take(&mut self) -> Vec<Retry> {
        self.0.sort_by_key(|retry| retry.cutoff.rank());
        std::mem::take(&mut self.0)
    }
}

impl Cutoff {
    fn rank(&self) -> u32 {
        match self {
            Self::OnlyB => 0,
            Self::NewBlocks(_) => 1,
            Self::Long(magnitude) => 2 + magnitude,
        }
    }
}
