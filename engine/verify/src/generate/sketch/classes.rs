//! Unknowns that may turn out to be the same.

use std::ops::{Index, IndexMut};

/// A union-find forest whose classes each hold a `T`.
#[derive(Clone, Debug, Default)]
pub(in crate::generate) struct Classes<T> {
    parents: Vec<usize>,
    data: Vec<T>,
}

impl<T: Default> Classes<T> {
    pub fn add(&mut self, data: T) -> usize {
        self.parents.push(self.data.len());
        self.data.push(data);
        self.data.len() - 1
    }

    pub fn root(&self, mut member: usize) -> usize {
        while self.parents[member] != member {
            member = self.parents[member];
        }
        member
    }

    /// One member of each class.
    pub fn roots(&self) -> Vec<usize> {
        (0..self.data.len()).filter(|&member| self.parents[member] == member).collect()
    }

    /// Joins two classes. The first keeps its data; the second's is returned, unless they were one.
    pub fn join(&mut self, keep: usize, other: usize) -> Option<T> {
        let (keep, other) = (self.root(keep), self.root(other));
        self.parents[other] = keep;
        (keep != other).then(|| std::mem::take(&mut self.data[other]))
    }
}

impl<T: Default> Index<usize> for Classes<T> {
    type Output = T;

    fn index(&self, member: usize) -> &T {
        &self.data[self.root(member)]
    }
}

impl<T: Default> IndexMut<usize> for Classes<T> {
    fn index_mut(&mut self, member: usize) -> &mut T {
        let root = self.root(member);
        &mut self.data[root]
    }
}
