//! The language's lists and tuples. A short one takes one allocation.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::Val;

pub(crate) type Items = SmallVec<[Val; 3]>;

#[derive(Clone, Default)]
pub struct List(Rc<Shared>);

#[derive(Clone, Default)]
struct Shared {
    items: Items,
    /// 0 until it is needed. Tuples of tuples are the usual keys of a search.
    hash: Cell<u64>,
}

impl List {
    /// The elements, which are copied first if something shares them.
    #[inline]
    pub(crate) fn items_mut(&mut self) -> &mut Items {
        let shared = Rc::make_mut(&mut self.0);
        shared.hash.set(0);
        &mut shared.items
    }
}

impl From<Items> for List {
    #[inline(always)]
    fn from(items: Items) -> List {
        List(Rc::new(Shared { items, hash: Cell::new(0) }))
    }
}

impl std::ops::Deref for List {
    type Target = [Val];

    #[inline(always)]
    fn deref(&self) -> &[Val] {
        &self.0.items
    }
}

impl PartialEq for List {
    #[inline]
    fn eq(&self, other: &List) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl Eq for List {}

impl Hash for List {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.0.hash.get() == 0 {
            self.0.hash.set(FxBuildHasher.hash_one(&**self));
        }
        state.write_u64(self.0.hash.get());
    }
}

impl std::fmt::Debug for List {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}
