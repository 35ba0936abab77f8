//! The ops that give a value of a wanted type. One that cannot gives `None`, before it adds anything.

use std::cmp::Ordering;

use rewarp_ir::{FloatKind, Type};

use super::{Named, Writer, int, shape_of, shaped};

const FLOAT_OPS: [&str; 9] =
    ["addf", "addf", "addf", "addf", "mulf", "maxnumf", "maximumf", "minnumf", "subf"];
const INTEGER_OPS: [&str; 9] =
    ["addi", "addi", "addi", "muli", "maxsi", "minui", "xori", "andi", "subi"];

type Producer = fn(&mut Writer, Type) -> Option<Named>;

impl Writer<'_> {
    pub(super) fn value(&mut self, ty: Type) -> Named {
        self.tape.section();
        if let Some(known) = self.earlier(|known| known == ty).filter(|_| self.tape.one_in(3)) {
            return known;
        }
        if self.budget == 0 || self.tape.one_in(3) {
            return if self.tape.one_in(8) { self.constant(ty) } else { self.load(ty) };
        }
        self.budget -= 1;
        let produced = (0..4).find_map(|_| {
            let producer = self.tape.weighted::<Producer>(&[
                (8, |writer, ty| {
                    let left = writer.value(ty);
                    Some(writer.combined(left))
                }),
                (8, |writer, ty| writer.reduction(ty)),
                (8, |writer, ty| writer.product(ty, None)),
                (5, |writer, ty| Some(writer.selection(ty))),
                (4, |writer, ty| writer.broadcast(ty)),
                (3, |writer, ty| writer.cast(ty)),
                (3, |writer, ty| writer.view(ty)),
                (2, |writer, ty| writer.counted_loop(ty)),
                (3, |writer, ty| writer.branch(ty)),
                (1, |writer, ty| writer.open_loop(ty)),
                (1, |writer, ty| writer.call(ty)),
                (1, |writer, ty| writer.scan(ty)),
                (1, |writer, ty| writer.gather(ty)),
                (1, |writer, ty| writer.pair(ty)),
            ]);
            producer(self, ty)
        });
        produced.unwrap_or_else(|| self.load(ty))
    }

    pub(super) fn constant(&mut self, ty: Type) -> Named {
        let number = self.tape.pick(&[0, 0, 0, 1, 1, -1, 2, 3]);
        self.number(ty, number)
    }

    /// Other things may happen between the ops of an expression.
    fn interrupt(&mut self, ty: Type) {
        if self.tape.one_in(8) {
            self.effect(ty);
        }
    }

    /// The last of each list is the one that does not associate.
    fn operator(&mut self, ty: Type, associates: bool) -> &'static str {
        let all = if ty.element().is_float() { &FLOAT_OPS } else { &INTEGER_OPS };
        self.tape.pick(&all[..all.len() - usize::from(associates)])
    }

    pub(super) fn combined(&mut self, known: Named) -> Named {
        let other = self.value(known.ty);
        self.combine(known, other)
    }

    pub(super) fn combine(&mut self, known: Named, other: Named) -> Named {
        let (ty, name) = (known.ty, self.operator(known.ty, false));
        self.interrupt(ty);
        let (left, right) = if self.tape.one_in(4) { (other, known) } else { (known, other) };
        self.op(ty, format!("arith.{name} {left}, {right} : {ty}"))
    }

    fn selection(&mut self, ty: Type) -> Named {
        let like = if self.tape.one_in(2) { int() } else { ty };
        let condition = self.condition(like);
        let chosen = match self.tape.one_in(3) {
            true if like == ty => self.load_where(ty, Some(&condition)),
            true => {
                let mask = self.splat(condition.clone(), ty);
                self.load_where(ty, Some(&mask))
            }
            false => self.value(ty),
        };
        self.interrupt(ty);
        let other = if self.tape.one_in(2) { self.constant(ty) } else { self.value(ty) };
        self.op(ty, format!("arith.select {condition}, {chosen}, {other} : {}, {ty}", condition.ty))
    }

    /// The region of a reduction or a scan.
    fn combiner(&mut self, element: Type, op: &str) -> String {
        let (name, [a, b, c]) =
            (self.operator(element, true), [(); 3].map(|()| self.name(element)));
        format!(
            "({{\n^bb0({a}: {element}, {b}: {element}):\n{c} = arith.{name} {a}, {b} : {element}\n{op}.return {c} : {element}\n}})"
        )
    }

    pub(super) fn reduction(&mut self, ty: Type) -> Option<Named> {
        let mut shape = shape_of(ty).to_vec();
        let axis = if self.tape.one_in(3) { self.tape.below(shape.len() + 1) } else { shape.len() };
        shape.insert(axis, self.further_size(shape_of(ty))?);
        let (source, region) =
            (self.value(shaped(&shape, ty.element())), self.combiner(ty.element(), "tt.reduce"));
        let types = format!("({}) -> {ty}", source.ty);
        Some(self.op(
            ty,
            format!("\"tt.reduce\"({source}) <{{axis = {axis} : i32}}> {region} : {types}"),
        ))
    }

    fn scan(&mut self, ty: Type) -> Option<Named> {
        let (axis, reverse) = (self.tape.below(ty.shape()?.len()), self.tape.one_in(3));
        let (source, region) = (self.value(ty), self.combiner(ty.element(), "tt.scan"));
        let attrs = format!("<{{axis = {axis} : i32, reverse = {reverse}}}>");
        Some(self.op(ty, format!("\"tt.scan\"({source}) {attrs} {region} : ({ty}) -> {ty}")))
    }

    pub(super) fn product(&mut self, ty: Type, sum: Option<&Named>) -> Option<Named> {
        let &[rows @ 16..=64, columns @ 16..=64] = shape_of(ty) else { return None };
        let [half, single] = [FloatKind::F16, FloatKind::F32].map(Type::float);
        let (factor, depth) = match ty.element() {
            element if element == int() => (Type::int(8), 32),
            element if element.is_float() => {
                (self.tape.pick(&[half, half, half, element]), self.tape.pick(&[16, 32, columns]))
            }
            _ => return None,
        };
        let [a, b] =
            [[rows, depth], [depth, columns]].map(|shape| self.value(shaped(&shape, factor)));
        let sum = match sum {
            Some(sum) => sum.clone(),
            None if self.tape.one_in(3) => self.value(ty),
            None => self.constant(ty),
        };
        let precision =
            if factor == single { self.tape.pick(&["ieee", "tf32", "tf32x3"]) } else { "ieee" };
        let types = format!("{} * {} -> {ty}", a.ty, b.ty);
        Some(self.op(ty, format!("tt.dot {a}, {b}, {sum}, inputPrecision = {precision} : {types}")))
    }

    fn broadcast(&mut self, ty: Type) -> Option<Named> {
        let mut shape = ty.shape()?.to_vec();
        if shape.len() == 1 || self.tape.one_in(4) {
            let scalar = self.value(ty.element());
            return Some(self.splat(scalar, ty));
        }
        let axis = self.tape.below(shape.len());
        let size = shape.remove(axis);
        let source = self.value(shaped(&shape, ty.element()));
        Some(self.repeat(&source, axis, size))
    }

    fn cast(&mut self, ty: Type) -> Option<Named> {
        let (to, from) = (ty.element(), self.element());
        let from = if from == to { super::some_element(self.tape) } else { from };
        let name = match (from.is_float(), to.is_float(), from.bit_width().cmp(&to.bit_width())) {
            (false, true, _) => "sitofp",
            // Out of range, a conversion would give poison, which hides faults.
            (true, false, Ordering::Equal) => {
                let source = self.value(ty.with_element(from));
                return Some(self.op(ty, format!("tt.bitcast {source} : {} -> {ty}", source.ty)));
            }
            (true, true, Ordering::Less) => "extf",
            (true, true, Ordering::Greater) => "truncf",
            (false, false, Ordering::Less) => self.tape.pick(&["extsi", "extui"]),
            (false, false, Ordering::Greater) => "trunci",
            _ => return None,
        };
        let source = self.value(ty.with_element(from));
        Some(self.op(ty, format!("arith.{name} {source} : {} to {ty}", source.ty)))
    }

    fn view(&mut self, ty: Type) -> Option<Named> {
        let shape = ty.shape()?;
        if shape.len() == 1 || self.tape.one_in(3) {
            let count: i64 = shape.iter().product();
            let rows = self.tape.pick(&[1, 2, self.sizes[0], self.sizes[1]]).min(count);
            let source =
                self.value(shaped(&[rows, count / rows][usize::from(rows == 1)..], ty.element()));
            return Some(self.op(ty, format!("tt.reshape {source} : {} -> {ty}", source.ty)));
        }
        let mut order = self.tape.permutation(shape.len());
        order.reverse();
        let mut source = shape.to_vec();
        order.iter().zip(shape).for_each(|(&axis, &size)| source[axis] = size);
        let source = self.value(shaped(&source, ty.element()));
        let order = Vec::from_iter(order.iter().map(usize::to_string)).join(", ");
        Some(self.op(
            ty,
            format!("tt.trans {source} {{order = array<i32: {order}>}} : {} -> {ty}", source.ty),
        ))
    }

    fn gather(&mut self, ty: Type) -> Option<Named> {
        let (shape, places) = (ty.shape()?, ty.with_element(int()));
        let axis = self.tape.below(shape.len());
        let (source, any, last) =
            (self.value(ty), self.value(places), self.number(places, shape[axis] - 1));
        let indices = self.op(places, format!("arith.andi {any}, {last} : {places}"));
        let types = format!("({ty}, {places}) -> {ty}");
        Some(
            self.op(ty, format!("tt.gather {source}[{indices}] {{axis = {axis} : i32}} : {types}")),
        )
    }

    /// Joins two values or loads a pair, and splits that again.
    fn pair(&mut self, ty: Type) -> Option<Named> {
        let shape = ty.shape().filter(|shape| shape.len() < 3)?;
        let both = shaped(&[shape, &[2]].concat(), ty.element());
        let mut source = self.value(both);
        if self.tape.one_in(2) {
            let (a, b) = (self.value(ty), self.value(ty));
            let joined = self.op(both, format!("tt.join {a}, {b} : {ty} -> {both}"));
            source = self.combine(joined, source);
        }
        let [a, b] = [(); 2].map(|()| self.name(ty));
        self.scope.text.line(format!("{a}, {b} = tt.split {source} : {both} -> {ty}"));
        Some(self.combine(a, b))
    }
}
