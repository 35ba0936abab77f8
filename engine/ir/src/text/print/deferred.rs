//! Text about a module that is still changing, with its values named as the finished module will be printed.

use super::Printer;
use super::names::Names;
use crate::{Module, Op, Value};

/// Parts the text from a value's index, that from its present name, and that from more text. No printed string has it.
pub(super) const SEPARATOR: char = '\u{1}';

/// The text of an op or a value, whose values have yet to be named. Two are equal if they read the same at present.
#[derive(Clone, Debug)]
pub struct OpText(String);

/// The names that [`Module::print`] gives a module's values.
pub struct ValueNames(Vec<Option<String>>);

impl Module {
    /// Like [`op_summary`](Self::op_summary).
    pub fn op_text(&self, op: Op) -> OpText {
        self.deferred(|printer| printer.op(op))
    }

    /// Like [`value_to_string`](Self::value_to_string).
    pub fn value_text(&self, value: Value) -> OpText {
        self.deferred(|printer| printer.value(value))
    }

    fn deferred(&self, print: impl FnOnce(&mut Printer<'_>)) -> OpText {
        OpText(self.fragment(true, |printer| {
            printer.defers_names = true;
            print(printer);
        }))
    }
}

impl PartialEq for OpText {
    fn eq(&self, other: &OpText) -> bool {
        let none = ValueNames(Vec::new());
        self.with(&none) == other.with(&none)
    }
}

impl OpText {
    /// A value that has gone since keeps the name that it had.
    pub fn with(&self, names: &ValueNames) -> String {
        let (mut text, mut parts) = (String::new(), self.0.split(SEPARATOR));
        while let Some(plain) = parts.next() {
            text += plain;
            if let Some((index, earlier)) = parts.next().zip(parts.next()) {
                let last =
                    index.parse().ok().and_then(|index: usize| names.0.get(index)?.as_deref());
                text += last.unwrap_or(earlier);
            }
        }
        text
    }
}

impl ValueNames {
    /// It takes as long as printing the module.
    pub fn of(module: &Module) -> ValueNames {
        let mut printer = Printer::new(module, false, None);
        _ = printer.file();
        let names = printer.names.take().unwrap_or_else(|| Names::new(module));
        ValueNames((0..module.value_capacity()).map(|index| names.text(module, index)).collect())
    }
}
