//! What most ops have in common with many others, so that work on one serves them all.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::spec::OpInfo;
use crate::{Attr, Module, Op, Type};

/// How many signatures a table holds.
pub(crate) const PLACES: usize = 256;

/// All that an op with few operands and results is, but for its regions and which values it uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Signature {
    info: *const OpInfo,
    attrs: Attr,
    operands: usize,
    types: [Option<Type>; 5],
}

impl Module {
    /// The op's signature and its place in a table.
    #[inline]
    pub(crate) fn signature(&self, op: Op) -> Option<(Signature, usize)> {
        let (data, operands, results) =
            (&self.ops[op.index()], self.operands(op), self.results(op));
        let mut signature = Signature {
            info: data.info,
            attrs: data.attrs,
            operands: operands.len(),
            types: [None; 5],
        };
        let mut hasher = FxHasher::default();
        (signature.info, data.attrs).hash(&mut hasher);
        for (index, &value) in operands.iter().chain(results).enumerate() {
            signature.types.get_mut(index)?.insert(self.ty(value)).hash(&mut hasher);
        }
        Some((signature, hasher.finish() as usize % PLACES))
    }
}
