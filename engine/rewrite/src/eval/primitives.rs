//! Single steps of evaluation, for a tool that walks checked code by itself.

use rewarp_dsl::code::{Classes, Codec};
use rewarp_ir::{Attr, AttrClass};

use super::{Machine, access, codec};
use crate::Val;

impl Machine<'_> {
    /// What a builtin gives, unless it fails.
    pub fn builtin_value(&mut self, index: usize, arguments: &[Val]) -> Option<Val> {
        self.reset();
        (self.builtins[index].run)(self, &Vec::from_iter(arguments)).ok()
    }

    /// The test `is`.
    pub fn is_of(&self, subject: &Val, classes: &Classes) -> bool {
        access::is(self.module, subject, classes)
    }

    /// What an attribute holds, or `none`.
    pub fn decode(attr: Attr, how: &Codec) -> Val {
        codec::decode(Some(attr), how)
    }

    /// The attribute of a declared kind for a value. It is `None` if the value does not fit, and
    /// holds `None` if the value stands for no attribute.
    pub fn encode(value: &Val, class: &AttrClass) -> Option<Option<Attr>> {
        codec::encode(value, Some(class)).ok()
    }
}
