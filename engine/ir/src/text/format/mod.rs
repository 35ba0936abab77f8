//! Format strings: one description of an op's custom form, for parsing and printing alike.
//!
//! The notation is that of MLIR's `assemblyFormat`, and so is the spacing of what is printed.

mod compile;
mod custom;
mod parse;
mod print;

use crate::{OpSpec, Symbol};

/// Some of an op's operands or results.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Values {
    Operand(usize),
    Result(usize),
    Operands,
    Results,
}

#[derive(Debug)]
enum Kind {
    Literal(Symbol),
    /// Text that is printed and not read.
    Blank(&'static str),
    Operands(Values),
    /// A declared attribute, by its index. Unless `qualified`, a dialect attribute drops its name.
    Attr {
        index: usize,
        qualified: bool,
    },
    /// A string attribute written as `@name`.
    SymbolName(usize),
    /// A list of integers without its brackets.
    Ints(usize),
    /// `[%a, 4]`: an operand group, and a list of integers with a hole for each operand.
    Mixed(usize, usize),
    /// `%a[%b], %c[%d]`: two operand groups of one size.
    Indexed(usize, usize),
    /// `%a, %b : type, type`, or nothing.
    Typed(usize),
    /// Says that an optional result is there, whose type goes without saying.
    Present(usize),
    Types {
        of: Values,
        qualified: bool,
    },
    FunctionType(Values, Values),
    Custom(&'static custom::Directive, custom::Arguments),
    Region(usize),
    Successor(usize),
    AttrDict {
        keyword: bool,
    },
    /// `(then):(otherwise)?`. The element of `then` at `anchor` decides which is printed.
    Optional {
        then: Vec<Element>,
        anchor: usize,
        otherwise: Vec<Element>,
    },
    /// Optional groups in any order.
    AnyOrder(Vec<Element>),
}

#[derive(Debug)]
struct Element {
    kind: Kind,
    space_before: bool,
}

/// A compiled format string.
#[derive(Debug)]
pub(crate) struct Format {
    spec: &'static OpSpec,
    elements: Vec<Element>,
    /// The attributes that have a place of their own, outside `attr-dict`.
    placed: Vec<Symbol>,
    /// Is there an older form, which text with a placed attribute in `attr-dict` must be in?
    is_strict: bool,
    /// Groups of operands and results that the format has no place for, so that they must be empty.
    absent: Vec<Values>,
}

pub(crate) use compile::check;
