//! The language's maps: values that iterate in the order in which their keys were added.

use std::hash::{Hash, Hasher};

use rustc_hash::FxBuildHasher;

use crate::Val;

/// Up to this size, a search of a vector beats hashing.
const SMALL: usize = 12;

/// A large map shares its structure with its copies, so passing one on and changing it is cheap.
#[derive(Clone, Debug, Default)]
pub struct Map {
    /// All the entries, while there are few.
    small: Vec<(Val, Val)>,
    /// Each value with the time at which its key came.
    large: Option<im::HashMap<Val, (usize, Val), FxBuildHasher>>,
    clock: usize,
}

impl Map {
    pub fn len(&self) -> usize {
        self.large.as_ref().map_or(self.small.len(), im::HashMap::len)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, key: &Val) -> Option<&Val> {
        match &self.large {
            Some(large) => large.get(key).map(|entry| &entry.1),
            None => self.small.iter().find(|entry| entry.0 == *key).map(|entry| &entry.1),
        }
    }

    pub(crate) fn get_mut(&mut self, key: &Val) -> Option<&mut Val> {
        match &mut self.large {
            Some(large) => large.get_mut(key).map(|entry| &mut entry.1),
            None => self.small.iter_mut().find(|entry| entry.0 == *key).map(|entry| &mut entry.1),
        }
    }

    /// A key that is there keeps its place.
    pub fn insert(&mut self, key: Val, value: Val) {
        if let Some(place) = self.get_mut(&key) {
            *place = value;
        } else if self.large.is_none() && self.small.len() < SMALL {
            self.small.push((key, value));
        } else {
            let large = self.large.get_or_insert_default();
            for (key, value) in self.small.drain(..).chain([(key, value)]) {
                large.insert(key, (self.clock, value));
                self.clock += 1;
            }
        }
    }

    pub(crate) fn remove(&mut self, key: &Val) {
        match &mut self.large {
            Some(large) => _ = large.remove(key),
            None => self.small.retain(|entry| entry.0 != *key),
        }
    }

    pub fn entries(&self) -> Vec<(&Val, &Val)> {
        let Some(large) = &self.large else {
            return self.small.iter().map(|(key, value)| (key, value)).collect();
        };
        let mut entries: Vec<_> = large.iter().collect();
        entries.sort_unstable_by_key(|(_, (time, _))| *time);
        entries.into_iter().map(|(key, (_, value))| (key, value)).collect()
    }
}

impl<K: Into<Val>, V: Into<Val>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Map {
        let mut map = Map::default();
        entries.into_iter().for_each(|(key, value)| map.insert(key.into(), value.into()));
        map
    }
}

/// Order does not count.
impl PartialEq for Map {
    fn eq(&self, other: &Map) -> bool {
        self.len() == other.len()
            && self.entries().into_iter().all(|(key, value)| other.get(key) == Some(value))
    }
}

impl Eq for Map {}

impl Hash for Map {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.len().hash(state);
    }
}
