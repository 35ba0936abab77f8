//! Ops of one signature differ only in their operands' names, so a format is run once for them all.

use std::ops::Range;

use super::Printer;
use crate::dialects::{self, Form};
use crate::module::{PLACES, Signature};
use crate::{Module, Op, Value};

/// In a smaller module, few signatures repeat.
const LEAST_OPS: usize = 2000;

/// The text of an op after its name.
pub(super) struct Template {
    signature: Signature,
    /// Each piece of text, and the operand that follows it.
    pieces: Vec<(String, usize)>,
    rest: String,
}

/// Where each value was written.
pub(super) type Holes = Vec<(Value, Range<usize>)>;

pub(super) fn table(module: &Module) -> Vec<Option<Box<Template>>> {
    (0..PLACES).filter(|_| module.op_capacity() >= LEAST_OPS).map(|_| None).collect()
}

impl Printer<'_> {
    /// Like [`custom_form`](Self::custom_form), by way of a template if there can be one.
    #[inline]
    pub(super) fn templated_form(&mut self, op: Op) -> Option<()> {
        let module = self.module;
        let is_plain = !self.templates.is_empty() && module.ops[op.index()].rare.is_none();
        let Some((signature, place)) = is_plain.then(|| module.signature(op)).flatten() else {
            return self.custom_form(op);
        };
        let name = dialects::printed_name(module, op);
        if let Some(template) = self.templates[place].take_if(|known| known.signature == signature)
        {
            self.text(name);
            for (text, operand) in &template.pieces {
                self.text(text);
                self.value(module.operands(op)[*operand]);
            }
            self.text(&template.rest);
            self.templates[place] = Some(template);
            return Some(());
        }
        let start = self.out.len() + name.len();
        self.holes = Some(Holes::new());
        let (printed, holes) = (self.custom_form(op), self.holes.take());
        if let Some(template) =
            printed.and(holes).and_then(|holes| self.template(op, signature, start, holes))
        {
            self.templates[place] = Some(Box::new(template));
        }
        printed
    }

    fn template(
        &self,
        op: Op,
        signature: Signature,
        mut start: usize,
        holes: Holes,
    ) -> Option<Template> {
        let (operands, forms) =
            (self.module.operands(op), self.module.ops[op.index()].info.forms());
        // Native syntax may look beyond the signature, and a new line depends on the indentation.
        if forms.iter().any(|form| matches!(form, Form::Native(_)))
            || self.out[start..].contains('\n')
        {
            return None;
        }
        let mut pieces = Vec::new();
        for (value, hole) in holes {
            let mut uses = (0..operands.len()).filter(|&index| operands[index] == value);
            let only = uses.next().filter(|_| uses.next().is_none())?;
            pieces.push((self.out[start..hole.start].to_owned(), only));
            start = hole.end;
        }
        Some(Template { signature, pieces, rest: self.out[start..].to_owned() })
    }
}
