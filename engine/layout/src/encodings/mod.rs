//! From the encoding of a tensor type to its [`Layout`], and back.

mod blocked;
mod draw;
mod fields;
mod infer;

use std::sync::{Arc, PoisonError, RwLock};

use rewarp_ir::{Attr, Type};
use rustc_hash::FxHashMap;

use blocked::{Blocked, list};
pub use draw::{Draw, Matrices};
pub use fields::Fields;

use crate::{Error, Layout, Level, Result, Shape, Target, Tile, require};

const BLOCKED: &str = "ttg.blocked";
const SLICE: &str = "ttg.slice";
const LINEAR: &str = "ttg.linear";
const GENERIC_LINEAR: &str = "ttg.generic_linear";
const OPERAND: &str = "ttg.dot_op";

/// The layout of a vendor's matrix instructions: of their result, and of their operands.
pub trait Encoding: Send + Sync {
    /// The attribute's names, without the `#`.
    fn names(&self) -> &'static [&'static str];

    /// The version of the instructions, for [`Target::supports`].
    fn version(&self, fields: Fields) -> Option<i64>;

    /// The pattern of one block's threads over a tensor of rank 2 or 3: a result, or else this operand.
    fn tile(&self, fields: Fields, shape: &Shape, operand: Option<Operand>) -> Result<Tile>;

    /// A random layout of this kind, for tensors of rank 2 or 3 and operands of this width, if the target has one.
    fn draw(&self, draw: &mut Draw, rank: usize, bits: u32) -> Option<Matrices>;
}

/// One operand of a matrix product.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// Is it the left one?
    pub left: bool,
    /// The dimension that the product sums over.
    pub depth: usize,
    /// The dimension that it shares with the result.
    pub outer: usize,
    /// How many neighbours along the depth a thread holds; 0 if not stated.
    pub width: u32,
}

impl Operand {
    /// The dimensions from the depth outward.
    pub fn order(self, rank: usize) -> Vec<usize> {
        [self.depth, self.outer].into_iter().chain(0..rank - 2).collect()
    }
}

/// The encodings that can be read, and the layouts read so far.
pub struct Layouts {
    encodings: Vec<&'static dyn Encoding>,
    cache: RwLock<FxHashMap<Type, Result<Arc<Layout>>>>,
}

impl Layouts {
    /// Knows blocked, slice, linear and operand encodings, and those given.
    pub fn new(encodings: impl IntoIterator<Item = &'static dyn Encoding>) -> Layouts {
        Layouts { encodings: encodings.into_iter().collect(), cache: RwLock::default() }
    }

    /// The layout of a tensor type, with the bases that Triton 3.9 gives it.
    pub fn of(&self, ty: Type) -> Result<Arc<Layout>> {
        if let Some(known) = self.cache.read().unwrap_or_else(PoisonError::into_inner).get(&ty) {
            return known.clone();
        }
        let layout =
            parts(ty).and_then(|(encoding, shape)| self.read(encoding, &shape, true)).map(Arc::new);
        self.cache.write().unwrap_or_else(PoisonError::into_inner).insert(ty, layout.clone());
        layout
    }

    /// Is this an encoding that spreads a tensor over threads, valid or not?
    pub fn knows(&self, encoding: Attr) -> bool {
        match encoding.dialect_name().map(|name| name.as_str()) {
            Some(BLOCKED | LINEAR | GENERIC_LINEAR) => true,
            Some(SLICE | OPERAND) => {
                encoding.field("parent").is_some_and(|parent| self.knows(parent))
            }
            _ => self.find(encoding).is_some(),
        }
    }

    /// Fails unless `target` can run tensors of this type.
    pub fn check_target(&self, ty: Type, target: &dyn Target) -> Result<()> {
        let (hardware, lanes) = (target.hardware(), self.of(ty)?.count(Level::Lane));
        let root = std::iter::successors(ty.encoding(), |encoding| encoding.field("parent")).last();
        if let Some((root, name)) = root.zip(root.and_then(Attr::dialect_name))
            && let Some(encoding) = self.find(root)
        {
            let version = encoding.version(Fields(root));
            let which = version.map_or(String::new(), |version| format!(" version {version}"));
            require!(
                target.supports(&name, version),
                "{} has no `#{name}`{which} layouts",
                hardware.name
            );
        }
        require!(
            hardware.warp_sizes.contains(&lanes),
            "{} has no warps of {lanes} threads",
            hardware.name
        );
        Ok(())
    }

    fn find(&self, encoding: Attr) -> Option<&'static dyn Encoding> {
        let name = encoding.dialect_name()?;
        self.encodings.iter().copied().find(|known| known.names().contains(&name.as_str()))
    }

    /// Unlike 3.6, Triton 3.9 gives no registers to the part of a blocked layout that lies outside the tensor: `trim`.
    fn read(&self, encoding: Attr, shape: &Shape, trim: bool) -> Result<Layout> {
        let (fields, rank) = (Fields(encoding), shape.rank());
        match encoding.dialect_name().map(|name| name.as_str()) {
            Some(BLOCKED) => {
                let blocked = Blocked::read(fields, rank)?;
                let layout = blocked.tile(shape, None).fit(shape, &blocked.blocks)?;
                Ok(if trim { layout.compact() } else { layout })
            }
            Some(SLICE) => {
                let dim = fields.number("dim")? as usize;
                self.read(fields.attr("parent")?, &shape.with_unit(dim)?, trim)?.slice(dim)
            }
            Some(LINEAR | GENERIC_LINEAR) => {
                let bases = fields.levels(rank)?;
                let mut order: Vec<usize> = (0..rank).rev().collect();
                let moves = |dim: usize| {
                    bases.iter().position(|(level, at)| *level == Level::Register && at[dim] != 0)
                };
                order.sort_by_key(|&dim| moves(dim).unwrap_or(usize::MAX));
                let mut tile = Tile::new(rank);
                tile.repeating(&order).trimmed().arrange(&bases);
                // The bases must leave no gaps in their own span, even where the tensor is smaller.
                tile.clone().fit(&tile.span()?, &[])?;
                tile.fit(shape, &[])
            }
            Some(OPERAND) => {
                let index = fields.number("opIdx")? as usize;
                require!(
                    index < 2 && rank >= 2,
                    "an operand's layout needs `opIdx` 0 or 1, and a rank of at least 2"
                );
                let width = if fields.number("kWidth").is_ok_and(|width| width > 0) {
                    fields.size("kWidth")?
                } else {
                    0
                };
                let operand = Operand {
                    left: index == 0,
                    depth: rank - 1 - index,
                    outer: rank - 2 + index,
                    width,
                };
                self.read_product(fields.attr("parent")?, shape, Some(operand))
            }
            _ => self.read_product(encoding, shape, None),
        }
    }

    fn read_product(
        &self,
        encoding: Attr,
        shape: &Shape,
        operand: Option<Operand>,
    ) -> Result<Layout> {
        let (fields, rank) = (Fields(encoding), shape.rank());
        let mut tile = if is(encoding, BLOCKED) {
            Blocked::read(fields, rank)?.tile(shape, operand)
        } else {
            let unknown = || Error::new(format!("`{encoding}` is not a known layout of threads"));
            let known = self.find(encoding).ok_or_else(unknown)?;
            require!(
                rank == 2 || rank == 3,
                "`#{}` needs a tensor of rank 2 or 3, not {rank}",
                known.names()[0]
            );
            known.tile(fields, shape, operand)?
        };
        let mut blocks = fields.blocks(rank)?;
        if let Some(operand) = operand {
            blocks.iter_mut().for_each(|basis| basis[operand.depth] = 0);
        }
        tile.fit(shape, &blocks)
    }
}

fn is(encoding: Attr, name: &str) -> bool {
    encoding.dialect_name().is_some_and(|own| own == name)
}

fn parts(ty: Type) -> Result<(Attr, Shape)> {
    match (ty.encoding(), ty.shape()) {
        (Some(encoding), Some(sizes)) if ty.is_tensor() => Ok((encoding, Shape::new(sizes)?)),
        _ => Err(Error::new(format!("`{ty}` is not a tensor with a layout"))),
    }
}

/// The encoding that spells out a layout's bases.
pub fn linear_encoding(layout: &Layout) -> Attr {
    let bases = |level| Attr::array(layout.coordinates(level).iter().map(|basis| list(basis)));
    let name = if layout.is_permutation() { LINEAR } else { GENERIC_LINEAR };
    Attr::record(name, &Level::ALL.map(|level| (level.name(), bases(level))))
}

/// The encoding of what is left when dimension `dim` of `parent` is reduced.
pub fn slice_encoding(parent: Attr, dim: usize) -> Attr {
    Attr::record(SLICE, &[("dim", Attr::i64(dim as i64)), ("parent", parent)])
}

/// The bits in which an element of this type is moved: at least a byte, and 64 for a pointer.
pub fn stored_bits(ty: Type) -> u32 {
    ty.element().bit_width().map_or(64, |bits| bits.clamp(8, 64).next_power_of_two())
}
