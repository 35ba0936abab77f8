//! Makes a program smaller for as long as it goes on failing.

pub(crate) mod edits;
pub(crate) mod types;

use proptest::strategy::ValueTree;
use rewarp_ir::{Attr, Module, Trait, Type};

use self::edits::Edit;

/// A search for the smallest failing program. As with any [`ValueTree`], `simplify` says that the
/// current one fails, and `complicate` that it does not; either then moves on to another.
pub struct Shrinker {
    smallest: Module,
    candidate: Option<Module>,
    edits: Vec<Edit>,
    next: usize,
    /// How many edits have been tried since one was kept.
    tried: usize,
}

/// Every kept edit lowers this, so the search ends.
fn weight(module: &Module) -> (usize, u64) {
    let of_type = |ty: Type| {
        let sizes = ty
            .shape()
            .into_iter()
            .flatten()
            .map(|&size| if size < 0 { 1 << 10 } else { size as u64 });
        8 + sizes.sum::<u64>()
            + u64::from(ty.shape().is_some())
            + ty.encoding().map_or(0, types::intricacy)
            + ty.element().bit_width().map_or(0, |width| u64::from(width != 32))
    };
    let of_attr = |attr: Attr| {
        let number = attr.splat_value().unwrap_or(attr);
        let is_plain =
            matches!(number.as_int(), Some(0 | 1)) || number.as_float().is_some_and(|x| x == 1.0);
        1 + u64::from(!is_plain)
    };
    let mut weight = (0, 0);
    for op in module.walk(module.root()) {
        let arguments = module.nested_blocks(op).flat_map(|block| module.arguments(block));
        let is_default =
            |name, value| module.spec(op).and_then(|spec| spec.attr(name)?.default) == Some(value);
        let attrs = module.attrs(op).iter().filter(|(name, value)| !is_default(name, *value));
        weight.0 += if module.has_trait(op, Trait::ConstantLike) { 1 } else { 2 };
        weight.1 += module
            .results(op)
            .iter()
            .chain(arguments)
            .map(|&value| of_type(module.ty(value)))
            .sum::<u64>();
        weight.1 +=
            module.operands(op).len() as u64 + attrs.map(|entry| of_attr(entry.1)).sum::<u64>();
    }
    weight
}

/// The program with one op less at its end, whose operands it returns instead, or with one loop
/// or branch less, in each way there is.
pub(crate) fn peelings(module: &Module) -> impl Iterator<Item = Module> {
    edits::peelings(module).into_iter().filter_map(|edit| {
        let mut peeled = module.clone();
        edit.apply(&mut peeled).and_then(|()| peeled.verify().ok()).map(|()| peeled)
    })
}

impl Shrinker {
    /// Starts from a program that has not been tested yet, or that fails.
    pub fn new(module: Module) -> Shrinker {
        Shrinker { smallest: module, candidate: None, edits: Vec::new(), next: 0, tried: 0 }
    }

    /// The smallest program found that `fails` accepts, after at most `steps` questions.
    pub fn minimize(
        module: Module,
        steps: usize,
        mut fails: impl FnMut(&Module) -> bool,
    ) -> Module {
        let mut shrinker = Shrinker::new(module);
        shrinker.simplify();
        for _ in 0..steps {
            match shrinker.candidate.as_ref().map(&mut fails) {
                Some(true) => shrinker.simplify(),
                Some(false) => shrinker.complicate(),
                None => break,
            };
        }
        shrinker.smallest
    }

    fn advance(&mut self) -> bool {
        let limit = weight(&self.smallest);
        self.candidate = None;
        while self.candidate.is_none() && self.tried < self.edits.len() {
            let (edit, mut module) =
                (&self.edits[self.next % self.edits.len()], self.smallest.clone());
            (self.next, self.tried) = (self.next % self.edits.len() + 1, self.tried + 1);
            self.candidate = edit
                .apply(&mut module)
                .filter(|()| weight(&module) < limit && module.verify().is_ok())
                .map(|()| module);
        }
        self.candidate.is_some()
    }
}

impl ValueTree for Shrinker {
    type Value = String;

    fn current(&self) -> String {
        self.candidate.as_ref().unwrap_or(&self.smallest).print()
    }

    fn simplify(&mut self) -> bool {
        if let Some(smaller) = self.candidate.take() {
            self.smallest = smaller;
        }
        let count = std::mem::replace(&mut self.edits, edits::all(&self.smallest)).len();
        // It goes on from about the same kind of edit, as those before it have just been tried.
        (self.next, self.tried) =
            (self.next.saturating_sub(1) * self.edits.len() / count.max(1), 0);
        self.advance()
    }

    fn complicate(&mut self) -> bool {
        self.advance()
    }
}
