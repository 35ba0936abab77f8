//! The match part of a rule: steps that bind and test slots, and the tree that picks the rules
//! worth trying on an op.

pub(crate) mod schedule;
mod tree;

use rewarp_ir::Symbol;
use serde::{Deserialize, Serialize};

pub use tree::{Answer, DecisionTree, Question};

use crate::code::{Classes, Const, Expr, Guard, Slot, Span};

/// One step from an entity of the IR to a neighbour, which may be missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Access {
    Operand(Select),
    Result(Select),
    /// Of a block.
    Argument(Select),
    /// The op that defines a value, or the first of a list.
    Definer,
    /// Of an op, or a field of an attribute.
    Attr(Symbol),
    /// Of a value, a typed attribute or each value of a list.
    Type,
    /// The only block of an op's region.
    Body(usize),
    Terminator,
}

/// A part of a list of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Select {
    All,
    /// The one value of a list that has no other.
    Only,
    At(usize),
    /// A group of the op's declaration; as a value if `single`.
    Group {
        index: usize,
        single: bool,
    },
    /// PDLL's reading of a position at or after a range, when it has no declaration: the segment
    /// of an op that has segments, or else the rest of the list.
    Tail {
        index: usize,
        single: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub kind: StepKind,
    pub span: Span,
}

/// Where a step's value goes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sink {
    Bind(Slot),
    /// The slot is bound already, and has to be equal.
    Compare(Slot),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum StepKind {
    Read {
        from: Slot,
        access: Access,
        to: Sink,
    },
    /// Tries two values in both orders.
    Either {
        from: [Slot; 2],
        to: [Sink; 2],
    },
    /// Tries each user of a value, or of the first of a list.
    Users {
        from: Slot,
        to: Slot,
    },
    Test {
        slot: Slot,
        test: Test,
    },
    Compute {
        value: Expr,
        to: Sink,
    },
    Guard(Guard),
    /// Passes if these steps find no match.
    Not(Vec<Step>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Test {
    Is(Classes),
    Equals(Const),
    Present,
    /// The length of the list that the access gives.
    Count {
        of: Access,
        count: usize,
        exact: bool,
    },
}

impl Sink {
    pub fn slot(self) -> Slot {
        let (Sink::Bind(slot) | Sink::Compare(slot)) = self;
        slot
    }
}
