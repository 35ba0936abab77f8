//! Triton's atomics, buffers in shared memory and descriptors.

use rewarp_dsl::code::Const;
use rewarp_ir::{Attr, Type};

use super::Fit;
use super::triton::RANKS;
use crate::generate::palette::{pointer_to, tensor};
use crate::generate::sketch::{Role, Var, ensure};

pub(super) fn atomic(fit: &mut Fit) -> Option<()> {
    let (pointers, value, result) = (fit.operand(0)?, fit.operand(1)?, fit.result()?);
    fit.sketch.same_type(value, result)?;
    let pointed =
        fit.sketch.ty(pointers).and_then(|ty| Some(ty.with_element(ty.element().pointee()?)));
    let is_update = fit.name() == "tt.atomic_rmw";
    let kind = fit.attr("atomic_rmw_op").and_then(Attr::as_int);
    const FLOAT_ADD: i64 = 5;
    const EXCHANGE: i64 = 10;
    let suits =
        |ty: Type| kind.is_none_or(|kind| kind == EXCHANGE || ty.is_float() == (kind == FLOAT_ADD));
    let is_word = |ty: Type| matches!(ty.bit_width(), Some(32 | 64)) && !ty.is_index() && suits(ty);
    let ty = fit.draw(result, pointed.as_slice(), |ty| {
        is_word(ty.element()) && pointed.is_none_or(|pointed| pointed == ty)
    })?;
    ensure(is_word(ty.element()))?;
    fit.set_type(pointers, ty.with_element(pointer_to(ty.element())))?;
    if is_update {
        let kinds: &[i64] = if ty.element().is_float() {
            &[FLOAT_ADD, FLOAT_ADD, EXCHANGE]
        } else {
            &[4, 1, 2, 3, 4, 6, 7, 8, 9, EXCHANGE]
        };
        let (kind, masks) =
            (kind.unwrap_or(fit.palette.tape.pick(kinds)), fit.palette.tape.below(2));
        fit.set_attr("atomic_rmw_op", Attr::i64(kind))?;
        fit.sketch.close(fit.operands(2)?, masks);
    }
    Some(())
}

impl Fit<'_, '_> {
    /// Gives `data` and `holder` one shape and element. `text` makes the holder's type of `16x8xf32` and the rank.
    fn hold(
        &mut self,
        data: Var,
        holder: Var,
        text: impl Fn(&str, usize) -> String,
    ) -> Option<Type> {
        self.keep_defaults(self.node);
        if self.sketch.ty(holder).is_none() {
            let shape = self.some_shape(data, RANKS)?;
            let element =
                self.common_element(&[(data, Some(&shape))], |ty| ty.bit_width() >= Some(8))?;
            let sizes: String = shape.iter().map(|size| format!("{size}x")).collect();
            let ty = Type::parse(
                &text(&format!("{sizes}{element}"), shape.len()),
                self.palette.world.registry,
            );
            self.sketch.set_type(holder, ty.ok()?)?;
        }
        let holder = self.sketch.ty(holder)?;
        let ty = tensor(holder.shape()?, holder.element());
        self.set_type(data, ty).map(|()| ty)
    }

    /// Gives a group one integer for each of these roles.
    fn integers(&mut self, group: usize, width: u32, roles: Vec<Role>) -> Option<()> {
        self.sketch
            .exactly(self.operands(group)?, roles.len())?
            .into_iter()
            .zip(roles)
            .try_for_each(|(var, role)| {
                self.sketch.suggest(var, role);
                self.sketch.set_type(var, Type::int(width))
            })
    }
}

/// A tensor, and the buffer in shared memory that holds it.
pub(super) fn stage(fit: &mut Fit, data: Var, buffer: Var) -> Option<()> {
    fit.palette.gpu?;
    let text = |contents: &str, rank| {
        let order: Vec<_> = (0..rank).rev().collect();
        let layout = format!(
            "#ttg.swizzled_shared<{{vec = 1, perPhase = 1, maxPhase = 1, order = {order:?}}}>"
        );
        format!("!ttg.memdesc<{contents}, {layout}, #ttg.shared_memory, mutable>")
    };
    fit.hold(data, buffer, text).map(drop)
}

fn descriptor_text(contents: &str, _: usize) -> String {
    format!("!tt.tensordesc<{contents}>")
}

/// An access of `data` through a descriptor, at the indices in this group of operands.
pub(super) fn window(fit: &mut Fit, data: Var, group: usize) -> Option<()> {
    let descriptor = fit.operand(0)?;
    let shape = fit.hold(data, descriptor, descriptor_text)?.shape()?;
    fit.integers(group, 32, shape.iter().map(|&size| Role::Between(0, size)).collect())
}

/// A dense tensor in memory, which may end within a window.
pub(super) fn descriptor(fit: &mut Fit) -> Option<()> {
    let (base, result, data) = (fit.operand(0)?, fit.result()?, fit.free());
    let ty = fit.hold(data, result, descriptor_text)?;
    let shape = ty.shape()?;
    fit.sketch.nodes[fit.node].keeps_defaults = false;
    fit.sketch.set_type(base, pointer_to(ty.element()))?;
    fit.integers(1, 32, shape.iter().map(|&size| Role::Between(1, 2 * size)).collect())?;
    let stride = |dim: usize| {
        Role::Equal(Const::Int(shape[dim + 1..].iter().map(|size| 2 * size).product()))
    };
    fit.integers(2, 64, (0..shape.len()).map(stride).collect())
}
