//! The instructions, which work on the registers of one frame.

use rewarp_ir::{AttrSpec, Symbol};
use serde::{Deserialize, Serialize};

use crate::code::{BinaryOp, Classes, Codec, Const, Expr, Span};
use crate::matcher::Access;

/// A variable's slot, or a temporary above those.
pub type Register = u32;
/// The position of an instruction.
pub type Address = u32;

/// A register, or a part of the tuple in it, which is read where it lies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operand {
    pub register: Register,
    /// A byte for each step into a tuple, the first lowest: the element's index plus one.
    pub path: u32,
}

impl From<Register> for Operand {
    fn from(register: Register) -> Operand {
        Operand { register, path: 0 }
    }
}

/// `to` takes the result. Those that *enter* run what follows them as a scope of their own, up to a `Leave`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Instruction {
    Copy {
        to: Register,
        from: Operand,
    },
    Const {
        to: Register,
        value: Const,
    },
    Option {
        to: Register,
        index: u32,
    },
    Closure {
        to: Register,
        function: u32,
        captured: Box<[Operand]>,
    },
    List {
        to: Register,
        items: Box<[Operand]>,
    },
    EmptyMap {
        to: Register,
    },
    Push {
        list: Register,
        item: Operand,
    },
    Insert {
        map: Register,
        key: Operand,
        value: Operand,
    },
    Unpack {
        from: Operand,
        to: Box<[Register]>,
    },
    /// The keys of the path lie from `first` on, and then the value.
    Assign {
        slot: Register,
        first: Register,
        keys: u32,
        change: Change,
    },

    /// The arguments lie from `first` on, and there the callee's frame starts.
    Call {
        to: Register,
        function: u32,
        first: Register,
        count: u32,
    },
    CallValue {
        to: Register,
        function: Operand,
        first: Register,
        count: u32,
    },
    Builtin1 {
        to: Register,
        index: u16,
        argument: Operand,
    },
    Builtin2 {
        to: Register,
        index: u16,
        arguments: [Operand; 2],
    },
    Builtin {
        to: Register,
        index: u16,
        arguments: Box<[Operand]>,
    },

    Read {
        to: Register,
        of: Operand,
        access: Box<Access>,
    },
    /// The length and an element of a list in the IR, which is not built for that.
    Count {
        to: Register,
        of: Operand,
        list: IrList,
    },
    Item {
        to: Register,
        of: Operand,
        list: IrList,
        at: Operand,
    },
    Index {
        to: Register,
        of: Operand,
        at: Operand,
    },
    Slice {
        to: Register,
        of: Operand,
        ends: Box<[Option<Operand>; 2]>,
    },
    Negate {
        to: Register,
        of: Operand,
    },
    /// If `is_spent`, nothing else reads `left`, so it may be extended in place.
    Binary {
        to: Register,
        operator: BinaryOp,
        left: Operand,
        right: Operand,
        is_spent: bool,
    },
    ToFloat {
        to: Register,
        of: Operand,
    },
    Collect {
        to: Register,
        of: Operand,
    },
    Decode {
        to: Register,
        of: Operand,
        codec: Box<Codec>,
    },
    Require {
        value: Operand,
        was_read: bool,
    },
    Cast {
        value: Operand,
        classes: Box<Classes>,
    },

    Jump {
        target: Address,
    },
    JumpIf {
        test: Operand,
        when: bool,
        target: Address,
    },
    JumpIfNone {
        value: Operand,
        when: bool,
        target: Address,
    },
    JumpIfIs {
        value: Operand,
        classes: Box<Classes>,
        when: bool,
        target: Address,
    },
    JumpIfEqual {
        left: Operand,
        right: Operand,
        when: bool,
        target: Address,
    },
    JumpIfIn {
        item: Operand,
        collection: Operand,
        when: bool,
        target: Address,
    },
    /// The ends of the range lie in `first` and the register after it.
    JumpIfWithin {
        item: Operand,
        first: Register,
        when: bool,
        target: Address,
    },
    /// Starts on the collection in `state`, and jumps. The register after it keeps the position.
    Iterate {
        state: Register,
        target: Address,
    },
    /// Jumps if there is another element. A range has its end for a collection.
    Next {
        state: Register,
        to: Register,
        target: Address,
    },
    /// Charges the edits of a loop's last round, and the round itself unless `Next` has.
    Round {
        is_counted: bool,
    },
    /// Ends the innermost scope, or the chunk.
    Leave,

    Remark {
        text: Operand,
    },
    Decline,
    /// Enters, and builds at a point, before an op or at the end of a block.
    At {
        place: Operand,
    },
    /// Enters, and jumps if it is undone.
    Fire {
        op: Operand,
        assigned: Box<[Register]>,
        target: Address,
    },
    Explore {
        is_depth_first: bool,
    },
    Visit {
        items: Operand,
    },
    /// Jumps if the exploration has another item.
    NextFound {
        to: Register,
        target: Address,
    },
    /// Enters.
    Minimize,
    BeginTerm,
    /// Adds a question about a key, or about each of some keys, to a clause. Jumps if that then holds in any case.
    Ask {
        question: u16,
        key: Operand,
        is_list: bool,
        is_first: bool,
        answer: bool,
        target: Address,
    },
    /// Jumps if the clause has no question, and so cannot hold.
    EndClause {
        answer: bool,
        target: Address,
    },
    /// Jumps unless something has to be known about the term.
    AddTerm {
        price: Option<Operand>,
        span: Box<Span>,
        target: Address,
    },
    /// Jumps unless the term will be explained.
    Describe {
        name: Option<Symbol>,
        subject: Option<Operand>,
        target: Address,
    },
    Detail {
        details: Operand,
    },
    Solve {
        questions: Box<[(Symbol, Register)]>,
    },

    BuildAttr {
        to: Register,
        attr: Box<NewAttr>,
    },
    BuildOp {
        to: Register,
        op: Box<NewOp>,
    },
    AddBlock {
        to: Register,
        op: Register,
        region: u32,
    },
    AddArguments {
        to: Register,
        block: Register,
        types: Operand,
    },
    /// Adds the terminator that the op implies, unless the block has one.
    Terminate {
        block: Register,
    },
    Erase {
        op: Operand,
    },
    /// Makes `op` the origin of new ops, and keeps the former one in `outer`.
    BeginReplace {
        op: Register,
        outer: Register,
    },
    Replace {
        op: Register,
        outer: Register,
        with: Operand,
        is_pdll: bool,
    },

    // Only observed code has these.
    RecordTest {
        condition: usize,
        holds: bool,
    },
    RecordOperands {
        left: Operand,
        right: Operand,
        place: u32,
    },
    /// Finds out why a guard failed, in a frame with this many slots.
    Witness {
        condition: Box<Expr>,
        slots: u32,
        has_remark: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Set,
    Add,
    /// `list += [item]`, with no list for the item.
    Append,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum IrList {
    Operands,
    Results,
    Arguments,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewAttr {
    #[serde(with = "rewarp_ir::saved::attribute")]
    pub spec: &'static AttrSpec,
    pub entries: Vec<Entry>,
}

/// An attribute of a new op, or a field of a new attribute. Without a name, it stands for all those of another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub name: Option<Symbol>,
    pub value: Operand,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewOp {
    pub name: Symbol,
    pub operands: Vec<(Operand, Span)>,
    pub types: Vec<Operand>,
    /// The op whose result types it takes.
    pub like: Option<Operand>,
    /// Whether its declaration has the first word on its result types.
    pub is_inferred: bool,
    pub attrs: Vec<Entry>,
    pub regions: usize,
}

impl Instruction {
    pub(super) fn target(&mut self) -> Option<&mut Address> {
        use Instruction::*;
        match self {
            Jump { target }
            | JumpIf { target, .. }
            | JumpIfNone { target, .. }
            | JumpIfIs { target, .. }
            | JumpIfEqual { target, .. }
            | JumpIfIn { target, .. }
            | JumpIfWithin { target, .. }
            | Iterate { target, .. }
            | Next { target, .. }
            | Fire { target, .. }
            | NextFound { target, .. }
            | Ask { target, .. }
            | EndClause { target, .. }
            | AddTerm { target, .. }
            | Describe { target, .. } => Some(target),
            _ => None,
        }
    }
}
