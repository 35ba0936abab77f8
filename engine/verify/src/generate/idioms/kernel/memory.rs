//! Offsets, masks, loads and stores.

use rewarp_ir::Type;

use super::{Named, Writer, int, shape_of, shaped};
use crate::generate::palette::pointer_to;

impl Writer<'_> {
    pub(super) fn number(&mut self, ty: Type, number: i64) -> Named {
        let literal = match ty.element() {
            element if element.is_float() => format!("{number}.0"),
            element if element == Type::bool() => (number != 0).to_string(),
            _ => number.to_string(),
        };
        let text = match ty.shape() {
            Some(_) => format!("arith.constant dense<{literal}> : {ty}"),
            None if ty == Type::bool() => format!("arith.constant {literal}"),
            None => format!("arith.constant {literal} : {ty}"),
        };
        self.shared(ty, text)
    }

    /// Repeats a scalar to the shape of `like`.
    pub(super) fn splat(&mut self, scalar: Named, like: Type) -> Named {
        let Some(shape) = like.shape() else { return scalar };
        let ty = shaped(shape, scalar.ty);
        self.shared(ty, format!("tt.splat {scalar} : {} -> {ty}", scalar.ty))
    }

    /// Gives `value` a dimension of `size` at `axis`.
    pub(super) fn repeat(&mut self, value: &Named, axis: usize, size: i64) -> Named {
        let mut shape = shape_of(value.ty).to_vec();
        shape.insert(axis, 1);
        let thin = shaped(&shape, value.ty.element());
        let text =
            format!("tt.expand_dims {value} {{axis = {axis} : i32}} : {} -> {thin}", value.ty);
        let expanded = self.shared(thin, text);
        shape[axis] = size;
        let ty = shaped(&shape, thin.element());
        if size == 1 {
            expanded
        } else {
            self.shared(ty, format!("tt.broadcast {expanded} : {thin} -> {ty}"))
        }
    }

    fn index_op(&mut self, name: &str, left: &Named, right: &Named) -> Named {
        self.shared(left.ty, format!("arith.{name} {left}, {right} : {}", left.ty))
    }

    fn scaled(&mut self, index: Named, factor: i64) -> Named {
        if factor == 1 {
            return index;
        }
        let factor = self.number(index.ty, factor);
        self.index_op("muli", &index, &factor)
    }

    /// Each element's place along `axis`, times `stride`.
    pub(super) fn positions(&mut self, shape: &[i64], axis: usize, stride: i64) -> Named {
        let (size, ty) = (shape[axis], shaped(&[shape[axis]], int()));
        let range = self
            .shared(ty, format!("tt.make_range {{start = 0 : i32, end = {size} : i32}} : {ty}"));
        let range = self.scaled(range, stride);
        let others = (0..shape.len()).filter(|&other| other != axis);
        others.fold(range, |value, other| self.repeat(&value, other, shape[other]))
    }

    /// No two of them are equal.
    fn offsets(&mut self, shape: &[i64]) -> Named {
        let mut order = Vec::from_iter((0..shape.len()).rev());
        if self.tape.one_in(5) {
            self.tape.shuffle(&mut order);
        }
        let (mut stride, mut terms) = (self.tape.pick(&[1, 1, 1, 1, 1, 1, 2]), Vec::new());
        for axis in order {
            terms.push(self.positions(shape, axis, stride));
            stride *= shape[axis];
        }
        for counter in self.scope.counters.clone() {
            if !self.tape.one_in(6) {
                let start = self.scaled(counter, stride);
                terms.push(self.splat(start, shaped(shape, int())));
                stride *= 8;
            }
        }
        if terms.is_empty() || self.tape.one_in(8) {
            let shift = self.tape.pick(&[0, 1, 16, stride]);
            terms.push(self.number(shaped(shape, int()), shift));
        }
        let first = terms.remove(0);
        terms.iter().fold(first, |sum, term| self.index_op("addi", &sum, term))
    }

    pub(super) fn advanced(&mut self, pointers: &Named, offsets: &Named) -> Named {
        self.op(
            pointers.ty,
            format!("tt.addptr {pointers}, {offsets} : {}, {}", pointers.ty, offsets.ty),
        )
    }

    /// Pointers to a value of type `data`. Once in `rarity` times they are of an array of their own.
    pub(super) fn pointers(&mut self, data: Type, rarity: usize) -> Named {
        let ty = data.with_element(pointer_to(data.element()));
        if let Some(known) = self.earlier(|known| known == ty).filter(|_| self.tape.one_in(3)) {
            if !self.tape.one_in(3) {
                return known;
            }
            let step = self.tape.pick(&[1, 16, 4096]);
            let step = self.number(data.with_element(int()), step);
            return self.advanced(&known, &step);
        }
        let base = self.argument(ty.element(), rarity);
        let (base, offsets) = (self.splat(base, data), self.offsets(shape_of(data)));
        self.advanced(&base, &offsets)
    }

    /// A truth value for each element of `like`.
    pub(super) fn condition(&mut self, like: Type) -> Named {
        let (ty, shape) = (like.with_element(Type::bool()), shape_of(like));
        if let Some(known) = self.earlier(|known| known == ty).filter(|_| !self.tape.one_in(3)) {
            return known;
        }
        let (left, right) = match self.tape.below(8) {
            0..3 if !shape.is_empty() => {
                let scalar = self.condition(int());
                return self.splat(scalar, like);
            }
            3 if self.budget > 0 => {
                let data = like.with_element(self.element());
                (self.value(data), self.value(data))
            }
            _ if shape.is_empty() => {
                let counter = self.tape.choose(&self.scope.counters);
                let limit = self.tape.below(3) as i64;
                (counter.unwrap_or_else(|| self.argument(int(), 2)), self.number(int(), limit))
            }
            _ => {
                let (axis, limit) = (self.tape.below(shape.len()), self.argument(int(), 3));
                (self.positions(shape, axis, 1), self.splat(limit, like))
            }
        };
        let test = match left.ty.element().is_float() {
            true => self.tape.pick(&["cmpf olt", "cmpf oge", "cmpf une"]),
            false => self.tape.pick(&["cmpi slt", "cmpi slt", "cmpi sgt", "cmpi eq", "cmpi ne"]),
        };
        self.op(ty, format!("arith.{test}, {left}, {right} : {}", left.ty))
    }

    /// A descriptor whose windows have the type `data`, and the place of one, if the hardware allows it.
    fn window(&mut self, data: Type) -> Option<(String, String)> {
        let &[rows @ 8..=256, columns @ 16..=256] = shape_of(data) else { return None };
        let (element, base) = (data.element(), self.argument(pointer_to(data.element()), 1));
        let [height, width, zero] = [5 * rows - 1, columns, 0].map(|size| self.number(int(), size));
        let [stride, one] = [columns, 1].map(|size| self.number(Type::int(64), size));
        let contents = format!("<{rows}x{columns}x{element}>");
        let descriptor = self.scope.text.value(format!(
            "tt.make_tensor_descriptor {base}, [{height}, {width}], [{stride}, {one}] : <{element}>, {contents}"
        ));
        let row = self.scope.counters.last().cloned().unwrap_or(zero.clone());
        let row = self.scaled(row, rows);
        Some((format!("{descriptor}[{row}, {zero}]"), format!("!tt.tensordesc{contents}")))
    }

    pub(super) fn load(&mut self, ty: Type) -> Named {
        if let Some((place, descriptor)) = self.tape.one_in(24).then(|| self.window(ty)).flatten() {
            return self.op(ty, format!("tt.descriptor_load {place} : {descriptor} -> {ty}"));
        }
        let mask = self.tape.one_in(3).then(|| self.condition(ty));
        self.load_where(ty, mask.as_ref())
    }

    pub(super) fn load_where(&mut self, ty: Type, mask: Option<&Named>) -> Named {
        let pointers = self.pointers(ty, 2);
        let masking = match (mask, self.tape.below(6)) {
            (None, _) => String::new(),
            (Some(mask), 0) => format!(", {mask}"),
            (Some(mask), 1) => format!(", {mask}, {}", self.value(ty)),
            (Some(mask), _) => format!(", {mask}, {}", self.constant(ty)),
        };
        self.op(ty, format!("tt.load {pointers}{masking} : {}", pointers.ty))
    }

    pub(super) fn store(&mut self, value: &Named) {
        let ty = value.ty;
        if let Some((place, descriptor)) = self.tape.one_in(24).then(|| self.window(ty)).flatten() {
            return self
                .scope
                .text
                .line(format!("tt.descriptor_store {place}, {value} : {descriptor}, {ty}"));
        }
        let rarity = self.tape.pick(&[1, 1, 2]);
        let pointers = self.pointers(ty, rarity);
        let mask = self.tape.one_in(4).then(|| self.condition(ty));
        if ty.element().bit_width() == Some(32) && self.tape.one_in(12) {
            let kind =
                if ty.element().is_float() { "fadd" } else { self.tape.pick(&["add", "max"]) };
            let mask = mask.unwrap_or_else(|| self.number(ty.with_element(Type::bool()), 1));
            let types = format!("({}, {ty}, {}) -> {ty}", pointers.ty, mask.ty);
            self.op(
                ty,
                format!(
                    "tt.atomic_rmw {kind}, acq_rel, gpu, {pointers}, {value}, {mask} : {types}"
                ),
            );
            return;
        }
        let masking = mask.map(|mask| format!(", {mask}")).unwrap_or_default();
        self.scope.text.line(format!("tt.store {pointers}, {value}{masking} : {}", pointers.ty));
    }
}
