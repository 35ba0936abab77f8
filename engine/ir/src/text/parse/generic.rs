//! Ops in generic form.

use super::{Draft, Parsed, Parser};
use crate::{Attr, Type};

/// The longest tail, in bytes, that is worth remembering.
const LONGEST_TAIL: usize = 512;

/// What follows the operands of an op without regions. Most lines repeat a few of these.
#[derive(Clone, Copy)]
pub(super) struct Tail {
    properties: Option<Attr>,
    attrs: Option<Attr>,
    inputs: &'static [Type],
    results: &'static [Type],
}

impl<'s> Parser<'s> {
    pub(super) fn generic_form(&mut self, draft: &mut Draft) -> Parsed<()> {
        self.expect("(")?;
        self.list_until(")", |parser| {
            parser.operand().map(|operand| draft.operands.push(operand))
        })?;
        if self.at("[") {
            draft.successors = self.delimited("[", "]", Self::successor)?;
        }
        let (start, line) = (self.offset(), self.rest_of_line());
        let tail = match self.known_tails.get(line) {
            Some(&tail) => {
                self.seek(start + line.len());
                tail
            }
            None => {
                let tail = self.tail(draft)?;
                if draft.regions.is_empty() && self.span_from(start).len() == line.len() {
                    self.known_tails.insert(line, tail);
                }
                tail
            }
        };
        draft.properties = tail.properties;
        draft.attrs.extend(tail.attrs.and_then(Attr::as_dictionary).unwrap_or_default());
        draft.result_types.extend(tail.results.iter().copied());
        let signature = draft.regions.last().map_or(start, |_| self.cursor.previous_end - 1);
        self.assign_types(&mut draft.operands, tail.inputs, signature)
    }

    /// Empty if the line is long.
    #[inline]
    fn rest_of_line(&self) -> &'s [u8] {
        let rest = &self.text.as_bytes()[self.offset()..];
        rest[..memchr::memchr(b'\n', &rest[..rest.len().min(LONGEST_TAIL)]).unwrap_or(0)]
            .trim_ascii_end()
    }

    #[inline(never)]
    fn tail(&mut self, draft: &mut Draft) -> Parsed<Tail> {
        let mut properties = None;
        if self.eat("<") {
            properties = Some(self.dictionary()?);
            self.expect(">")?;
        }
        if self.eat("(") {
            self.list_until(")", |parser| parser.region(draft, &[]).map(drop))?;
        }
        let attrs = self.at("{").then(|| self.dictionary()).transpose()?;
        self.expect(":")?;
        let start = self.offset();
        let signature = match self.at("(") {
            true => {
                self.function_type().map(|(inputs, results)| Type::function(&inputs, &results))?
            }
            false => self.ty()?,
        };
        let (inputs, results) = signature
            .as_function()
            .ok_or_else(|| self.error(self.span_from(start), "expected a function type"))?;
        Ok(Tail { properties, attrs, inputs, results })
    }
}
