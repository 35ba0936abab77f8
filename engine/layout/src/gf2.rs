//! Linear algebra over GF(2). A vector is the bits of a `u32`, and a matrix is the list of its columns.

use smallvec::SmallVec;

/// A list of vectors: the columns of a matrix, or the generators of a subspace.
pub type Vectors = SmallVec<[u32; 12]>;

/// Multiplies a matrix by a vector. Bits of `vector` beyond the last column are ignored.
pub fn apply(columns: &[u32], vector: u32) -> u32 {
    columns
        .iter()
        .zip(0..u32::BITS)
        .filter(|&(_, bit)| vector >> bit & 1 == 1)
        .fold(0, |sum, (column, _)| sum ^ column)
}

/// The matrix that applies `inner` and then `outer`.
pub fn compose(outer: &[u32], inner: &[u32]) -> Vectors {
    inner.iter().map(|&column| apply(outer, column)).collect()
}

/// The first `bits` unit vectors.
pub fn identity(bits: usize) -> Vectors {
    (0..bits).map(|bit| 1 << bit).collect()
}

/// The dimension of the space that `vectors` generate.
pub fn rank(vectors: &[u32]) -> usize {
    Span::of(vectors).rank()
}

/// The dimension of the intersection of two spaces.
pub fn common_rank(a: &[u32], b: &[u32]) -> usize {
    rank(a) + rank(b) - Span::of(a.iter().chain(b)).rank()
}

/// A right inverse of a matrix with `rows` rows, which prefers early columns; `None` unless the matrix is onto.
pub fn invert(columns: &[u32], rows: usize) -> Option<Vectors> {
    let span = Span::of(columns);
    (0..rows).map(|row| span.solve(1 << row)).collect()
}

/// A subspace in echelon form, which remembers how it was built from its first 32 generators.
#[derive(Clone, Debug, Default)]
pub struct Span {
    /// By lowest set bit: a vector of the space, and the set of generators that sum to it.
    pivots: [(u32, u32); 32],
    generators: u32,
}

impl Span {
    /// The space that `vectors` generate.
    pub fn of<'a>(vectors: impl IntoIterator<Item = &'a u32>) -> Span {
        let mut span = Span::default();
        for &vector in vectors {
            span.insert(vector);
        }
        span
    }

    /// Adds a generator, and says whether the space grew.
    pub fn insert(&mut self, vector: u32) -> bool {
        let (rest, used) = self.reduce(vector);
        if rest != 0 {
            self.pivots[rest.trailing_zeros() as usize] =
                (rest, used | 1u32.checked_shl(self.generators).unwrap_or(0));
        }
        self.generators += 1;
        rest != 0
    }

    /// The generators, as a bit set, that sum to `vector`. One that depends on earlier ones is never used.
    pub fn solve(&self, vector: u32) -> Option<u32> {
        let (rest, used) = self.reduce(vector);
        (rest == 0).then_some(used)
    }

    /// Is `vector` in the space?
    pub fn contains(&self, vector: u32) -> bool {
        self.solve(vector).is_some()
    }

    /// The dimension of the space.
    pub fn rank(&self) -> usize {
        self.pivots.iter().filter(|pivot| pivot.0 != 0).count()
    }

    /// The unit vectors, ascending, that extend the space to all vectors of `bits` bits.
    pub fn complement(&self, bits: usize) -> Vectors {
        (0..bits).filter(|&bit| self.pivots[bit].0 == 0).map(|bit| 1 << bit).collect()
    }

    fn reduce(&self, mut vector: u32) -> (u32, u32) {
        let mut used = 0;
        while let Some(&(pivot, generators)) = self.pivots.get(vector.trailing_zeros() as usize)
            && pivot != 0
        {
            vector ^= pivot;
            used ^= generators;
        }
        (vector, used)
    }
}
