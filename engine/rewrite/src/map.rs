//! The language's maps: values that iterate in the order in which their keys were added.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::Val;

/// Up to this size, a copy beats sharing.
const SMALL: usize = 32;

/// A plain table, until a large one is copied. The copy is persistent, so that a search may fork it again and again.
#[derive(Debug)]
pub struct Map(Entries);

#[derive(Debug)]
enum Entries {
    /// With its persistent equal, once a copy has been taken.
    Flat(IndexMap<Val, Val, FxBuildHasher>, OnceCell<Persistent>),
    Forked(Persistent),
}

#[derive(Clone, Debug)]
struct Persistent {
    /// Each value with the time at which its key came.
    entries: im::HashMap<Val, (usize, Val), FxBuildHasher>,
    clock: usize,
}

impl Map {
    pub fn len(&self) -> usize {
        match &self.0 {
            Entries::Flat(flat, _) => flat.len(),
            Entries::Forked(forked) => forked.entries.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, key: &Val) -> Option<&Val> {
        match &self.0 {
            Entries::Flat(flat, _) => flat.get(key),
            Entries::Forked(forked) => forked.entries.get(key).map(|entry| &entry.1),
        }
    }

    /// The value of a key, which is added with `none` if it is missing.
    pub(crate) fn place(&mut self, key: Val) -> &mut Val {
        // Changing the table under its copies would make each next copy start afresh.
        if let Entries::Flat(_, copy) = &mut self.0
            && let Some(copy) = copy.take()
        {
            self.0 = Entries::Forked(copy);
        }
        match &mut self.0 {
            Entries::Flat(flat, _) => flat.entry(key).or_default(),
            Entries::Forked(Persistent { entries, clock }) => {
                *clock += 1;
                &mut entries.entry(key).or_insert((*clock, Val::None)).1
            }
        }
    }

    /// A key that is there keeps its place.
    pub fn insert(&mut self, key: Val, value: Val) {
        *self.place(key) = value;
    }

    pub(crate) fn without(&self, key: &Val) -> Map {
        let mut map = self.clone();
        match &mut map.0 {
            Entries::Flat(flat, _) => _ = flat.shift_remove(key),
            Entries::Forked(forked) => _ = forked.entries.remove(key),
        }
        map
    }

    pub fn keys(&self) -> impl Iterator<Item = &Val> {
        self.entries().map(|(key, _)| key)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Val, &Val)> {
        let (flat, mut timed) = match &self.0 {
            Entries::Flat(flat, _) => (flat.as_slice(), Vec::new()),
            Entries::Forked(forked) => (Default::default(), Vec::from_iter(&forked.entries)),
        };
        timed.sort_unstable_by_key(|(_, (time, _))| *time);
        flat.iter().chain(timed.into_iter().map(|(key, (_, value))| (key, value)))
    }
}

impl Default for Map {
    fn default() -> Map {
        Map(Entries::Flat(IndexMap::default(), OnceCell::new()))
    }
}

impl Clone for Map {
    fn clone(&self) -> Map {
        Map(match &self.0 {
            Entries::Flat(flat, _) if flat.len() <= SMALL => {
                Entries::Flat(flat.clone(), OnceCell::new())
            }
            Entries::Flat(flat, copy) => {
                let timed = flat
                    .iter()
                    .zip(0..)
                    .map(|((key, value), time)| (key.clone(), (time, value.clone())));
                Entries::Forked(
                    copy.get_or_init(|| Persistent { entries: timed.collect(), clock: flat.len() })
                        .clone(),
                )
            }
            Entries::Forked(forked) => Entries::Forked(forked.clone()),
        })
    }
}

impl<K: Into<Val>, V: Into<Val>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Map {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value.into()));
        Map(Entries::Flat(entries.collect(), OnceCell::new()))
    }
}

/// Order does not count.
impl PartialEq for Map {
    fn eq(&self, other: &Map) -> bool {
        self.len() == other.len()
            && self.entries().all(|(key, value)| other.get(key) == Some(value))
    }
}

impl Eq for Map {}

impl Hash for Map {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.len().hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::{Map, SMALL, Val};

    #[test]
    fn copies_change_apart_and_keep_their_order() {
        for size in [3, 3 * SMALL as i64] {
            let mut first: Map = (0..size).rev().map(|key| (key, key)).collect();
            let mut second = first.without(&Val::Int(1));
            second.insert(Val::Int(1), Val::Bool(true));
            first.insert(Val::Int(2), Val::None);
            let third = first.clone();

            let keys = |map: &Map| Vec::from_iter(map.keys().cloned());
            assert_eq!(keys(&third), Vec::from_iter((0..size).rev().map(Val::Int)));
            assert_eq!(keys(&second), Vec::from_iter((2..size).rev().chain([0, 1]).map(Val::Int)));
            assert_eq!(third.get(&Val::Int(1)), Some(&Val::Int(1)));
            assert_eq!(third.get(&Val::Int(2)), Some(&Val::None));
            assert_eq!(second.get(&Val::Int(2)), Some(&Val::Int(2)));
        }
    }
}
