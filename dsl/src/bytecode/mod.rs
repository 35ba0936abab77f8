//! Register bytecode, into which each function and pattern is lowered when it first runs.

mod assembler;
mod choices;
mod conditions;
mod expr;
mod inline;
mod instruction;
mod lower;
mod stmt;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

pub use instruction::{
    Address, Change, Entry, Instruction, IrList, NewAttr, NewOp, Operand, Register,
};
pub use lower::Fragment;

use crate::code::{FunctionId, Span};
use crate::program::PatternId;
use crate::{BuiltinDecl, Program};

/// The code of one frame.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Chunk {
    pub code: Vec<Instruction>,
    /// A function has its body, and an analysis then its first fact. A pattern has one for each step, with nested
    /// steps in their place, then for its rewrite and for its price.
    pub entries: Vec<Address>,
    pub registers: usize,
    /// Where an entry leaves its value.
    pub result: Register,
    /// For each instruction.
    sites: Vec<Site>,
    /// The calls that were inlined.
    calls: Vec<Site>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Site {
    span: Span,
    /// The inlined call that it is a part of.
    call: Option<u32>,
}

impl Chunk {
    /// Where an instruction is written, and then each inlined call that leads there.
    pub fn places(&self, address: usize) -> impl Iterator<Item = Span> {
        let outer = |site: &Site| site.call.map(|call| self.calls[call as usize]);
        std::iter::successors(Some(self.sites[address]), outer).map(|site| site.span)
    }
}

#[derive(Clone, Copy)]
pub enum Unit {
    Function(FunctionId),
    Pattern(PatternId),
}

/// How code is lowered.
#[derive(Clone, Copy)]
pub struct Lowering<'a> {
    pub builtins: &'a [BuiltinDecl],
    /// Observed code inlines nothing and reports its conditions, for profiles, coverage and explanations.
    pub is_observed: bool,
}

/// A program's chunks: those of the functions, then those of the patterns.
#[derive(Default)]
pub struct Bytecode {
    chunks: OnceLock<Vec<[OnceLock<Box<Chunk>>; 2]>>,
    /// Empty unless the program was restored.
    pub(crate) saved: Vec<&'static [u8]>,
}

impl Program {
    /// The program must not be changed once it has run.
    #[inline]
    pub fn chunk(&self, unit: Unit, lowering: Lowering) -> &Chunk {
        let index = match unit {
            Unit::Function(id) => id,
            Unit::Pattern(id) => self.functions.len() + id,
        };
        let empty = || self.units().map(|_| Default::default()).collect();
        let make = || {
            let saved = self.bytecode.saved.get(index).filter(|_| !lowering.is_observed);
            let restored = saved.map(|bytes| crate::saved::read(bytes, &self.registry));
            Box::new(restored.unwrap_or_else(|| lower::unit(self, unit, lowering)))
        };
        self.bytecode.chunks.get_or_init(empty)[index][usize::from(lowering.is_observed)]
            .get_or_init(make)
    }

    pub(crate) fn units(&self) -> impl Iterator<Item = Unit> {
        let functions = (0..self.functions.len()).map(Unit::Function);
        functions.chain((0..self.patterns.len()).map(Unit::Pattern))
    }
}
