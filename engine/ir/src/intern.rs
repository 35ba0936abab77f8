//! Process-wide interning: equal values share one `&'static` allocation, so handles compare by address.

use std::cmp::Ordering;
use std::fmt;
use std::hash::Hash;
use std::ops::Deref;
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxBuildHasher;

pub(crate) struct Interner<T: 'static>(
    RwLock<std::collections::HashSet<&'static T, FxBuildHasher>>,
);

impl<T: Hash + Eq> Interner<T> {
    pub(crate) const fn new() -> Self {
        Self(RwLock::new(std::collections::HashSet::with_hasher(FxBuildHasher)))
    }

    pub(crate) fn intern(&self, value: T) -> &'static T {
        if let Some(&known) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&value) {
            return known;
        }
        let mut set = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = set.get(&value) {
            return known;
        }
        let leaked = Box::leak(Box::new(value));
        set.insert(leaked);
        leaked
    }
}

/// Equality and hashing by address, and `Debug` as `Display`, for a handle that wraps an interned reference.
macro_rules! interned_handle {
    ($handle:ident) => {
        impl PartialEq for $handle {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.0, other.0)
            }
        }

        impl Eq for $handle {}

        impl std::hash::Hash for $handle {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self.0, state);
            }
        }

        impl std::fmt::Debug for $handle {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}
pub(crate) use interned_handle;

/// An interned string. Equality and hashing take constant time; ordering is that of the text.
#[derive(Clone, Copy)]
pub struct Symbol(&'static &'static str);
interned_handle!(Symbol);

impl Symbol {
    /// Interns `text`.
    pub fn new(text: &str) -> Symbol {
        type Table = std::collections::HashMap<&'static str, Symbol, FxBuildHasher>;
        static TABLE: RwLock<Table> = RwLock::new(Table::with_hasher(FxBuildHasher));
        if let Some(&known) = TABLE.read().unwrap_or_else(PoisonError::into_inner).get(text) {
            return known;
        }
        let mut table = TABLE.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = table.get(text) {
            return known;
        }
        let text: &'static str = Box::leak(text.into());
        let symbol = Symbol(Box::leak(Box::new(text)));
        table.insert(text, symbol);
        symbol
    }

    /// The text.
    #[inline]
    pub fn as_str(self) -> &'static str {
        self.0
    }

    /// The part of a dotted name before the first dot.
    pub fn dialect(self) -> &'static str {
        dialect_of(self.as_str())
    }
}

pub(crate) fn dialect_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(dialect, _)| dialect)
}

impl Deref for Symbol {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.0
    }
}

impl AsRef<str> for Symbol {
    fn as_ref(&self) -> &str {
        self.0
    }
}

impl From<&str> for Symbol {
    fn from(text: &str) -> Symbol {
        Symbol::new(text)
    }
}

impl PartialEq<&str> for Symbol {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self.0 == other
    }
}

impl Ord for Symbol {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(other.0)
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}
