//! The type of a view of a tensor under which no data moves, with an encoding that Triton's verifier accepts.
//!
//! Like Triton, each function keeps a blocked encoding blocked if it can, and otherwise spells out the bases.

use rewarp_ir::{Attr, Type};

use super::{
    BLOCKED, Blocked, Fields, Layouts, OPERAND, SLICE, is, linear_encoding, parts, slice_encoding,
};
use crate::{Layout, Level, Result, Shape, require};

impl Layouts {
    /// The type whose dimension `i` is `order[i]` of `ty`.
    pub fn transpose(&self, ty: Type, order: &[usize]) -> Result<Type> {
        let layout = self.with_copies(ty)?.transpose(order)?;
        let dims: Vec<_> = order.iter().copied().map(Some).collect();
        let same = ty.encoding().filter(|_| order.is_sorted());
        Ok(self.retype(
            ty,
            &layout,
            same.or(blocked(ty).map(|blocked| blocked.select(&dims).attr())),
        ))
    }

    /// The same elements in row-major order, in another shape.
    pub fn reshape(&self, ty: Type, sizes: &[i64]) -> Result<Type> {
        let ((encoding, from), to) = (parts(ty)?, Shape::new(sizes)?);
        let layout = self.with_copies(ty)?.reshape(to.clone())?;
        if from == to {
            return Ok(ty);
        }
        let blocked = blocked(ty).filter(|_| from.rank() > 0 && to.rank() > 0);
        let dropped = (0..from.rank()).find(|&dim| from.without(dim).is_ok_and(|rest| rest == to));
        let candidates = [
            blocked.map(|blocked| blocked.reshaped(&from, &to).attr()),
            dropped.map(|dim| slice_encoding(encoding, dim)),
            encoding.field("parent").filter(|_| is(encoding, SLICE)),
        ];
        let result = self.retype(ty, &layout, candidates.into_iter().flatten());
        self.portable(result, self.of(ty)?.reshape(to)?)
    }

    /// Two tensors of type `ty`, interleaved along a new last dimension.
    pub fn join(&self, ty: Type) -> Result<Type> {
        let before = self.with_copies(ty)?;
        let (layout, rank) = (before.join()?, before.shape().rank());
        if let Some(parent) = ty
            .encoding()
            .filter(|&encoding| is(encoding, SLICE))
            .and_then(|slice| slice.field("parent"))
        {
            let joined = Type::tensor(&layout.shape().sizes(), ty.element(), Some(parent));
            if self
                .split(joined)
                .and_then(|half| self.with_copies(half))
                .is_ok_and(|half| half == before)
            {
                return Ok(joined);
            }
        }
        let doubled = blocked(ty).map(|blocked| {
            let mut blocked =
                blocked.select(&(0..rank).map(Some).chain([None]).collect::<Vec<_>>());
            blocked.boxes[0][rank] = 2;
            blocked.attr()
        });
        Ok(self.retype(ty, &layout, doubled))
    }

    /// Each half of a tensor whose last dimension is a pair within one thread.
    pub fn split(&self, ty: Type) -> Result<Type> {
        let layout = self.with_copies(ty)?.split()?;
        let dims: Vec<_> = (0..layout.shape().rank()).map(Some).collect();
        Ok(self.retype(ty, &layout, blocked(ty).map(|blocked| blocked.select(&dims).attr())))
    }

    /// The type in which each element has become two neighbours along `dim`.
    pub fn widen(&self, ty: Type, dim: usize) -> Result<Type> {
        let layout = self.with_copies(ty)?.widen(dim)?;
        self.portable(
            self.retype(ty, &layout, scaled(ty, dim, |count| count * 2)),
            self.of(ty)?.widen(dim)?,
        )
    }

    /// The type in which each pair of neighbours along `dim` has become one element.
    pub fn narrow(&self, ty: Type, dim: usize) -> Result<Type> {
        let before = self.with_copies(ty)?;
        let layout = before.narrow(dim)?;
        let paired = layout.widen(dim)? == before
            && blocked(ty).is_none_or(|blocked| blocked.boxes[0][dim] > 1);
        require!(
            paired,
            "neighbours along dimension {dim} are not in a thread's first two registers"
        );
        self.portable(
            self.retype(ty, &layout, scaled(ty, dim, |count| (count / 2).max(1))),
            self.of(ty)?.narrow(dim)?,
        )
    }

    /// The type with a new dimension of size 1 at `dim`. Only a slice on that dimension has one.
    pub fn expand(&self, ty: Type, dim: usize) -> Result<Type> {
        let (encoding, shape) = parts(ty)?;
        let fields = Fields(encoding);
        require!(
            is(encoding, SLICE) && fields.number("dim")? as usize == dim,
            "the layout is not a slice on dimension {dim}"
        );
        Ok(Type::tensor(&shape.with_unit(dim)?.sizes(), ty.element(), Some(fields.attr("parent")?)))
    }

    /// The type with the same layout under the plainest encoding: blocked if one fits, or else linear.
    pub fn simplify(&self, ty: Type) -> Result<Type> {
        let layout = self.of(ty)?.compact();
        let dims = 0..layout.shape().rank();
        let spread = |level| {
            let mut sizes: crate::PerDim =
                dims.clone().map(|dim| layout.along(level, dim)).collect();
            // Copies belong to a dimension that is used up; the slowest is the likeliest.
            if let Some(&dim) = layout.order(Level::Lane).last() {
                sizes[dim] *= layout.count(level) / layout.distinct(level);
            }
            sizes
        };
        let boxes = [
            dims.clone().map(|dim| layout.run(Level::Register, dim)).collect(),
            spread(Level::Lane),
            spread(Level::Warp),
        ];
        let orders = [Level::Register, Level::Lane, Level::Warp].map(|level| layout.order(level));
        let candidates = orders
            .into_iter()
            .map(|order| Blocked { boxes: boxes.clone(), order, blocks: Vec::new() }.attr());
        Ok(self.retype(ty, &layout, candidates))
    }

    /// Triton's default type for a shape: one element in each thread, along the last dimensions first.
    pub fn row_major(ty: Type, lanes: u32, warps: u32) -> Result<Type> {
        require!(
            lanes.is_power_of_two() && warps.is_power_of_two(),
            "lanes and warps must be powers of two"
        );
        let shape = Shape::new(ty.shape().unwrap_or_default())?;
        Ok(ty.with_encoding(Blocked::row_major(&shape, lanes, warps).attr()))
    }

    /// The type in the blocked layout that has these boxes for its threads, and this order.
    pub fn blocked(
        ty: Type,
        per_thread: &[u32],
        order: &[usize],
        lanes: u32,
        warps: u32,
    ) -> Result<Type> {
        require!(ty.is_tensor(), "only a tensor has a layout");
        let shape = Shape::new(ty.shape().unwrap_or_default())?;
        let rank = shape.rank();
        require!(
            per_thread.len() == rank,
            "a tensor of rank {rank} needs {rank} sizes for each thread"
        );
        require!(
            order.len() == rank && (0..rank).all(|dim| order.contains(&dim)),
            "the order must name each of the {rank} dimensions once"
        );
        require!(
            per_thread.iter().chain([&lanes, &warps]).all(|count| count.is_power_of_two()),
            "sizes, lanes and warps must be powers of two"
        );
        Ok(ty.with_encoding(Blocked::filled(&shape, per_thread, order, lanes, warps).attr()))
    }

    /// The layout as Triton 3.6 has it, whose verifier also compares the registers that only hold copies.
    pub(crate) fn with_copies(&self, ty: Type) -> Result<Layout> {
        let (encoding, shape) = parts(ty)?;
        self.read(encoding, &shape, false)
    }

    /// `ty`, which suits Triton 3.6, if it also has the layout that 3.9 expects.
    fn portable(&self, ty: Type, expected: Layout) -> Result<Type> {
        require!(
            *self.of(ty)? == expected,
            "each thread's box is larger than the tensor, and Triton's versions disagree on such a view"
        );
        Ok(ty)
    }

    /// The type of `layout`, under the first of `candidates` that gives it.
    fn retype(
        &self,
        ty: Type,
        layout: &Layout,
        candidates: impl IntoIterator<Item = Attr>,
    ) -> Type {
        let fits = |&encoding: &Attr| {
            self.read(encoding, layout.shape(), false).is_ok_and(|read| read == *layout)
        };
        let encoding = candidates.into_iter().find(fits).unwrap_or_else(|| linear_encoding(layout));
        Type::tensor(&layout.shape().sizes(), ty.element(), Some(encoding))
    }
}

fn blocked(ty: Type) -> Option<Blocked> {
    Blocked::read(Fields(ty.encoding().filter(|&encoding| is(encoding, BLOCKED))?), ty.rank()?).ok()
}

/// The encoding with another number of neighbours in each thread, if it states one.
fn scaled(ty: Type, dim: usize, scale: fn(u32) -> u32) -> Option<Attr> {
    if let Some(mut blocked) = blocked(ty) {
        blocked.boxes[0][dim] = scale(blocked.boxes[0][dim]);
        return Some(blocked.attr());
    }
    let fields = Fields(ty.encoding().filter(|&encoding| is(encoding, OPERAND))?);
    let (index, width) = (fields.number("opIdx").ok()?, fields.size("kWidth").ok()?);
    Some(operand_encoding(fields.attr("parent").ok()?, index, scale(width)))
}

pub fn operand_encoding(parent: Attr, index: u32, width: u32) -> Attr {
    let fields = [
        ("opIdx", Attr::i64(index.into())),
        ("parent", parent),
        ("kWidth", Attr::i64(width.into())),
    ];
    Attr::record(OPERAND, &fields[..if width == 0 { 2 } else { 3 }])
}
