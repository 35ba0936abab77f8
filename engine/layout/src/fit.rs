//! Whether the layouts of an op fit it, as Triton's verifier decides.
//!
//! An op's declaration says by a trait how its layouts are related:
//!
//! | Trait | The result is |
//! |---|---|
//! | `PermutesDims` | the operand with its dimensions in the order of `order` |
//! | `Reshapes` | the operand in another shape, in any layout if `allow_reorder` is set |
//! | `Stretches` | the operand repeated along dimensions of size 1 |
//! | `AddsPair`, `DropsPair` | the operand with, or without, a last dimension of 2 within each thread |
//! | `DoublesAxis` | the operand with two neighbours along `axis` for each element |

use rewarp_ir::{Attr, Module, Op, Type};

use crate::{Error, Layout, Layouts, Level, Result, Shape, require};

/// The attributes that give the number of lanes, warps and blocks.
const COUNTS: [(Level, &str); 3] = [
    (Level::Lane, "ttg.threads-per-warp"),
    (Level::Warp, "ttg.num-warps"),
    (Level::Block, "ttg.num-ctas"),
];
/// Lists the warps of each region of an op that divides the block.
const WARPS_BY_REGION: &str = "partitionNumWarps";

/// What a view's check makes of registers that repeat others.
#[derive(Clone, Copy, PartialEq)]
enum Copies {
    Ignored,
    /// They must agree too, as either Triton 3.9 or 3.6 counts them.
    Compared,
}

impl Layouts {
    /// Fails if a layout that `op` defines is malformed, is for other threads than run it, or does not follow from
    /// its operands' layouts.
    pub fn check_op(&self, module: &Module, op: Op) -> Result<()> {
        let (operands, results) = (module.operands(op), module.results(op));
        for &result in results {
            let ty = module.ty(result);
            // An operand's type was checked where it was defined.
            if ty.encoding().is_some() && operands.iter().all(|&value| module.ty(value) != ty) {
                self.check_threads(module, op, ty)?;
            }
        }
        for block in module.nested_blocks(op) {
            if let Some(first) = module.first_op(block) {
                let mut types = module.arguments(block).iter().map(|&value| module.ty(value));
                types.try_for_each(|ty| self.check_threads(module, first, ty))?;
            }
        }
        let (Some(spec), [from, ..], [to, ..]) = (module.spec(op), operands, results) else {
            return Ok(());
        };
        let (from, to) = (module.ty(*from), module.ty(*to));
        if from.encoding().is_none() && to.encoding().is_none() {
            return Ok(());
        }
        spec.traits.iter().try_for_each(|name| self.check_relation(module, op, name, from, to))
    }

    fn is_distributed(&self, ty: Type) -> bool {
        ty.is_tensor() && ty.encoding().is_some_and(|encoding| self.knows(encoding))
    }

    fn check_threads(&self, module: &Module, op: Op, ty: Type) -> Result<()> {
        if !self.is_distributed(ty) {
            return Ok(());
        }
        let layout =
            self.of(ty).map_err(|why| Error::new(format!("`{ty}` is malformed: {why}")))?;
        for (level, name) in COUNTS {
            let count = layout.count(level);
            if let Some(stated) = threads_around(module, op, level) {
                require!(
                    stated == i64::from(count),
                    "`{ty}` is laid out over {count} {}s, but `{name}` is {stated}",
                    level.name()
                );
            }
        }
        Ok(())
    }

    fn check_relation(
        &self,
        module: &Module,
        op: Op,
        name: &str,
        from: Type,
        to: Type,
    ) -> Result<()> {
        let axis = || module.attr(op, "axis").and_then(Attr::as_int).unwrap_or(0) as usize;
        match name {
            "PermutesDims" => self.check_view(from, to, Copies::Compared, |layout| {
                let order = module.attr(op, "order").and_then(Attr::as_ints).unwrap_or_default();
                layout.transpose(&Vec::from_iter(order.iter().map(|&dim| dim as usize)))
            }),
            "Reshapes" if module.attr(op, "allow_reorder").is_none() => {
                self.check_view(from, to, Copies::Compared, |layout| {
                    layout.reshape(Shape::new(to.shape().unwrap_or_default())?)
                })
            }
            "Stretches" if from.encoding() != to.encoding() => {
                self.check_view(to, from, Copies::Ignored, |layout| {
                    layout.shrink(Shape::new(from.shape().unwrap_or_default())?)
                })
            }
            "AddsPair" => self.check_view(to, from, Copies::Ignored, Layout::split),
            "DropsPair" => self.check_view(from, to, Copies::Ignored, Layout::split),
            "DoublesAxis" => {
                self.check_view(from, to, Copies::Ignored, |layout| layout.widen(axis()))
            }
            _ => Ok(()),
        }
    }

    /// `to` must be what `view` makes of `from`.
    fn check_view(
        &self,
        from: Type,
        to: Type,
        copies: Copies,
        view: impl Fn(&Layout) -> Result<Layout>,
    ) -> Result<()> {
        require!(
            from.encoding().is_some() == to.encoding().is_some(),
            "only one of `{from}` and `{to}` has a layout"
        );
        if self.is_distributed(from) && self.is_distributed(to) {
            let (expected, found) = (view(&*self.of(from)?)?, self.of(to)?);
            require!(
                expected.is_equivalent(&found),
                "`{to}` is not a view of `{from}`: data would have to move; `{}` fits",
                crate::linear_encoding(&expected)
            );
            require!(
                copies == Copies::Ignored
                    || expected == *found
                    || view(&self.with_copies(from)?)? == self.with_copies(to)?,
                "`{to}` is not a view of `{from}`: it repeats other registers; `{}` fits",
                crate::linear_encoding(&expected)
            );
        }
        Ok(())
    }
}

/// How many lanes, warps or blocks run `op`, if an op around it says so.
pub fn threads_around(module: &Module, op: Op, level: Level) -> Option<i64> {
    let (_, name) = COUNTS.into_iter().find(|(own, _)| *own == level)?;
    module.ancestors(op).find_map(|inner| {
        let outer = module.parent_op(inner)?;
        let of_region = || {
            let warps = module.attr(module.parent_op(outer)?, WARPS_BY_REGION)?.as_ints()?;
            let region = module.parent_region(inner)?;
            // The op that lists them holds the op whose regions they are for, in its second region.
            let holder = module.regions(module.parent_op(outer)?).get(1).copied();
            let position = module.regions(outer).iter().position(|&own| own == region)?;
            warps.get(position).copied().filter(|_| module.parent_region(outer) == holder)
        };
        (level == Level::Warp)
            .then(of_region)
            .flatten()
            .or_else(|| module.attr(outer, name)?.as_int())
    })
}
