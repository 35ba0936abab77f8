//! Layouts: which thread holds which element, and the views under which no data moves.

use std::sync::Arc;

use rewarp_ir::{Op, Symbol, Type};
use rewarp_layout::{
    Layout, Layouts, Level, Shape, gf2, linear_encoding, slice_encoding, threads_around,
};

use crate::Val;
use crate::stop::Eval;

type Bases = Vec<Vec<u32>>;

builtins! {
    /// Which thread holds which element, for a tensor with a known encoding.
    Field "layout(of: Type) -> Layout?" |m, of: Type| m.layouts.of(of).ok();
    /// The sizes of its tensor.
    Field "shape(of: Layout) -> List<Int>" |_, of: Arc<Layout>| of.shape().sizes();
    /// How many different elements each thread holds.
    Field "per_thread(of: Layout) -> Int" |_, of: Arc<Layout>| of.distinct(Level::Register);
    /// How many lanes a warp has.
    Field "lanes(of: Layout) -> Int" |_, of: Arc<Layout>| of.count(Level::Lane);
    /// How many warps a block has.
    Field "warps(of: Layout) -> Int" |_, of: Arc<Layout>| of.count(Level::Warp);
    /// How many threads hold each element.
    Field "copies(of: Layout) -> Int" |_, of: Arc<Layout>| of.compact().slots() / of.shape().elements();
    /// How many warps run the op, if an op around it says so.
    Function "warps_around(inner: Op) -> Int?" |m, inner: Op| threads_around(m.module, inner, Level::Warp);
    /// How many lanes the warps that run the op have, if an op around it says so.
    Function "lanes_around(inner: Op) -> Int?" |m, inner: Op| threads_around(m.module, inner, Level::Lane);
    /// The coordinates that each bit of a level adds, lowest first. The levels are "register", "lane", "warp" and "block".
    Function "bases(of: Layout, level: String) -> List<List<Int>>" |_, of: Arc<Layout>, level: Symbol| of.coordinates(level_named(level)?);
    /// How many different coordinates along a dimension a level spans: the lanes along it, say.
    Function "span_along(of: Layout, level: String, dim: Int) -> Int" |_, of: Arc<Layout>, level: Symbol, dim: usize| of.along(level_named(level)?, dimension(&of, dim)?);
    /// How many neighbours along a dimension a thread holds in consecutive registers.
    Function "run_along(of: Layout, dim: Int) -> Int" |_, of: Arc<Layout>, dim: usize| of.contiguous(dimension(&of, dim)?);
    /// The dimensions in the order in which a level first moves along them.
    Function "order_of(of: Layout, level: String) -> List<Int>" |_, of: Arc<Layout>, level: Symbol| of.order(level_named(level)?);
    /// The coordinates of the element in a slot, which is a register, a lane, a warp and a block.
    Function "element_in(of: Layout, slot: List<Int>) -> List<Int>" |_, of: Arc<Layout>, slot: Vec<u32>| {
        let [register, lane, warp, block] = slot[..] else { return Err("a slot is a register, a lane, a warp and a block".into()) };
        of.shape().coordinates(of.element(register, lane, warp, block)).to_vec()
    };
    /// The inverse: the first slot that holds the element at these coordinates.
    Function "slot_of(of: Layout, coordinates: List<Int>) -> List<Int>" |_, of: Arc<Layout>, coordinates: Vec<u32>| {
        let element = index(of.shape(), &coordinates).ok_or("the coordinates lie outside the tensor")?;
        of.unpack(gf2::apply(&of.invert(), element)).to_vec()
    };
    /// `result` composed with the inverse of `source`: for each bit of a slot of `result`, the slot of `source` that it reads.
    Function "source_slots(source: Layout, result: Layout) -> List<List<Int>>?" |_, source: Arc<Layout>, result: Arc<Layout>| {
        (source.shape() == result.shape()).then(|| Val::list(source.sources(&result).iter().map(|&slot| source.unpack(slot).to_vec())))
    };
    /// The layout with these bases, unless they leave out an element or lie outside the shape.
    Function "linear_layout(shape: List<Int>, register: List<List<Int>>, lane: List<List<Int>>, warp: List<List<Int>>, block: List<List<Int>>) -> Layout?"
        |_, shape: Vec<i64>, register: Bases, lane: Bases, warp: Bases, block: Bases| from_bases(&shape, [register, lane, warp, block]);
    /// The encoding that spells out the layout's bases.
    Function "linear_encoding(of: Layout) -> Attr" |_, of: Arc<Layout>| linear_encoding(&of);
    /// Do both have layouts, which hold the same elements in the same registers?
    Function "is_equivalent(a: Type, b: Type) -> Bool" |m, a: Type, b: Type| matches!((m.layouts.of(a), m.layouts.of(b)), (Ok(a), Ok(b)) if a.is_equivalent(&b));
    /// Can the registers of one be read as those of the other, with elements reordered but none lost or repeated?
    Function "is_cheap_view(a: Type, b: Type) -> Bool" |m, a: Type, b: Type| matches!((m.layouts.of(a), m.layouts.of(b)), (Ok(a), Ok(b)) if a.is_view_of(&b));
    /// The type whose dimension `i` is `order[i]`. Like the views below, it moves no data, and is `none` if no encoding does that.
    Function "transposed(of: Type, order: List<Int>) -> Type?" |m, of: Type, order: Vec<usize>| m.layouts.transpose(of, &order).ok();
    /// The same elements in row-major order, in another shape.
    Function "reshaped(of: Type, shape: List<Int>) -> Type?" |m, of: Type, shape: Vec<i64>| m.layouts.reshape(of, &shape).ok();
    /// Two such tensors, interleaved along a new last dimension.
    Function "joined(of: Type) -> Type?" |m, of: Type| m.layouts.join(of).ok();
    /// Each half of a tensor whose last dimension is a pair within one thread.
    Function "halved(of: Type) -> Type?" |m, of: Type| m.layouts.split(of).ok();
    /// The type in which each element has become two neighbours along a dimension.
    Function "widened(of: Type, dim: Int) -> Type?" |m, of: Type, dim: usize| m.layouts.widen(of, dim).ok();
    /// The type in which each pair of neighbours along a dimension has become one element.
    Function "narrowed(of: Type, dim: Int) -> Type?" |m, of: Type, dim: usize| m.layouts.narrow(of, dim).ok();
    /// What is left of a tensor of rank 2 or more when a dimension is reduced: a slice.
    Function "sliced(of: Type, dim: Int) -> Type?" |_, of: Type, dim: usize| sliced(of, dim);
    /// A slice on `dim`, with that dimension put back at size 1.
    Function "expanded(of: Type, dim: Int) -> Type?" |m, of: Type, dim: usize| m.layouts.expand(of, dim).ok();
    /// The same layout under the plainest encoding: blocked if one fits, or else linear.
    Function "simplified(of: Type) -> Type?" |m, of: Type| m.layouts.simplify(of).ok();
    /// The type in a blocked layout that gives each thread a box of `size_per_thread` elements, and fills the dimensions with lanes and then warps in `order`, fastest first.
    Function "blocked(like: Type, size_per_thread: List<Int>, order: List<Int>, lanes: Int, warps: Int) -> Type" |_, like: Type, size_per_thread: Vec<u32>, order: Vec<usize>, lanes: u32, warps: u32| Layouts::blocked(like, &size_per_thread, &order, lanes, warps)?;
    /// The type with one element for each thread, along the last dimensions first.
    Function "row_major(like: Type, lanes: Int, warps: Int) -> Type?" |_, like: Type, lanes: u32, warps: u32| Layouts::row_major(like, lanes, warps).ok();
}

fn level_named(name: Symbol) -> Eval<Level> {
    let level = Level::ALL.into_iter().find(|level| name == level.name());
    Ok(level
        .ok_or_else(|| format!("the levels are register, lane, warp and block, not `{name}`"))?)
}

pub(super) fn dimension(layout: &Layout, dim: usize) -> Eval<usize> {
    Ok(layout.shape().check(dim).map(|()| dim).map_err(|why| why.to_string())?)
}

fn index(shape: &Shape, coordinates: &[u32]) -> Option<u32> {
    Some(shape.index(coordinates)).filter(|&index| shape.coordinates(index)[..] == *coordinates)
}

fn from_bases(sizes: &[i64], levels: [Bases; 4]) -> Option<Layout> {
    let shape = Shape::new(sizes).ok()?;
    let [register, lane, warp, block] =
        levels.map(|bases| bases.iter().map(|basis| index(&shape, basis)).collect::<Option<_>>());
    Layout::new(shape, [register?, lane?, warp?, block?]).ok()
}

fn sliced(ty: Type, dim: usize) -> Option<Type> {
    let mut sizes = ty.shape().filter(|sizes| sizes.len() > dim.max(1))?.to_vec();
    sizes.remove(dim);
    Some(Type::tensor(&sizes, ty.element(), Some(slice_encoding(ty.encoding()?, dim))))
}
