//! The `tensor` and `affine` dialects. Slices and indices stay in bounds where sizes are static.

use rewarp_ir::{AffineExpr, AffineMap, AffineOp, Attr, DYNAMIC, Type};

use super::{Fit, Precedence, Recipe};
use crate::generate::sketch::{ListId, Var, ensure};

/// What a dynamic dimension is taken to hold at least.
const GUESSED_SIZE: i64 = 3;

pub(super) fn recipe(name: &str) -> Option<(Precedence, Recipe)> {
    let recipe: Recipe = match name {
        "tensor.extract_slice" => |fit| {
            fit.operand(0).zip(fit.result()).and_then(|(whole, part)| slice(fit, whole, part, 1))
        },
        "tensor.insert_slice" => insert_slice,
        "tensor.pad" => pad,
        "tensor.empty" => |fit| sized(fit, 0).map(drop),
        "tensor.splat" => splat,
        "tensor.generate" => |fit| sized(fit, 0).and_then(|ty| element_body(fit, ty)),
        "tensor.extract" => |fit| {
            fit.operand(0).zip(fit.result()).and_then(|(whole, part)| element(fit, whole, part, 1))
        },
        "tensor.insert" => insert,
        "tensor.from_elements" => from_elements,
        "tensor.dim" => dimension,
        "tensor.cast" => cast,
        "tensor.collapse_shape" => |fit| {
            fit.operand(0)
                .zip(fit.result())
                .and_then(|(wide, flat)| regroup(fit, wide, flat).map(drop))
        },
        "tensor.expand_shape" => expand,
        "tensor.concat" => concatenate,
        "affine.apply" => |fit| affine(fit, 1),
        "affine.min" | "affine.max" => |fit| affine(fit, 2),
        _ => return None,
    };
    Some((Precedence::Narrow, recipe))
}

fn guess(size: i64) -> i64 {
    if size == DYNAMIC { GUESSED_SIZE } else { size }
}

impl Fit<'_, '_> {
    fn set_tensors(&mut self, parts: [(Var, &[i64]); 2]) -> Option<Type> {
        self.common_element(&parts.map(|(var, shape)| (var, Some(shape))), |_| true)
    }

    /// The entries of a list that mixes an attribute and operands: each static one that is already
    /// decided, `DYNAMIC` for an operand, or `None` for one that is static and open.
    fn mixed(&mut self, name: &str, operands: ListId, rank: usize) -> Option<Vec<Option<i64>>> {
        if let Some(given) = self.attr(name) {
            return Some(
                given
                    .as_ints()
                    .filter(|given| given.len() == rank)?
                    .into_iter()
                    .map(Some)
                    .collect(),
            );
        }
        let (list, mut entries) = (&self.sketch.lists[operands], vec![None; rank]);
        let more = list.is_open() && self.palette.tape.one_in(4);
        let count = if more {
            list.items.len().max(1 + self.palette.tape.below(rank)).min(rank)
        } else {
            list.items.len()
        };
        entries.get_mut(..count)?.fill(Some(DYNAMIC));
        self.palette.tape.shuffle(&mut entries);
        Some(entries)
    }

    /// Writes such a list. An operand is mostly a constant near the entry's number.
    fn set_mixed(
        &mut self,
        name: &str,
        operands: ListId,
        entries: &[(Option<i64>, i64)],
        may_be_less: bool,
    ) -> Option<()> {
        let dynamic: Vec<_> = entries.iter().filter(|entry| entry.0 == Some(DYNAMIC)).collect();
        for (var, entry) in self.sketch.exactly(operands, dynamic.len())?.into_iter().zip(dynamic) {
            self.index(var, if may_be_less { 0 } else { entry.1 }, entry.1)?;
        }
        self.set_attr(
            name,
            Attr::ints(&entries.iter().map(|entry| entry.0.unwrap_or(entry.1)).collect::<Vec<_>>()),
        )
    }

    /// The shape of `first`, or else of `second`, or else one of the rank that the attributes have.
    fn leading_shape(&mut self, [first, second]: [Var; 2], attrs: &[&str]) -> Option<Vec<i64>> {
        let rank = attrs.iter().find_map(|name| Some(self.attr(name)?.as_ints()?.len()));
        let known = if self.shape(first).is_none() && self.shape(second).is_some() {
            second
        } else {
            first
        };
        self.some_shape(known, rank.map_or(1..=4, |rank| rank..=rank))
    }
}

/// The offsets are the operand group `group`, and sizes and strides follow.
fn slice(fit: &mut Fit, whole: Var, part: Var, group: usize) -> Option<()> {
    const NAMES: [&str; 3] = ["static_offsets", "static_sizes", "static_strides"];
    let leading = fit.leading_shape([whole, part], &NAMES)?;
    let (rank, known_part) =
        (leading.len(), fit.shape(part).filter(|shape| shape.len() == leading.len()));
    let is_backward = fit.shape(whole).is_none() && known_part.is_some();
    let mut lists = Vec::new();
    for (at, name) in NAMES.into_iter().enumerate() {
        lists.push(fit.mixed(name, fit.operands(group + at)?, rank)?);
    }
    let (mut entries, mut shapes) = ([const { Vec::new() }; 3], [const { Vec::new() }; 2]);
    for dim in 0..rank {
        let [offset, size, stride] =
            [lists[0][dim], known_part.map(|part| part[dim]).or(lists[1][dim]), lists[2][dim]];
        let fixed = |entry: Option<i64>| {
            entry.filter(|&number| number != DYNAMIC).map(|number| number.clamp(0, 1 << 12))
        };
        let tape = &mut *fit.palette.tape;
        let (room, drawn) = (
            if is_backward { i64::MAX } else { guess(leading[dim]) },
            tape.pick(&[1, 1, 1, 1, 2, 3]),
        );
        let step = fixed(stride)
            .unwrap_or(if fixed(size).is_some_and(|size| (size - 1) * drawn >= room) {
                1
            } else {
                drawn
            })
            .max(1);
        let most = (room.min(64) - fixed(offset).unwrap_or(0) + step - 1) / step;
        let count =
            fixed(size).unwrap_or(if tape.one_in(4) { most } else { tape.between(1, most) });
        let span = (count - 1) * step + 1;
        let start = fixed(offset).unwrap_or(tape.between(0, (room - span).min(5)));
        ensure(start + span <= room || leading[dim] == DYNAMIC)?;
        shapes[0].push(if is_backward { start + span + tape.between(0, 2) } else { leading[dim] });
        shapes[1].push(size.unwrap_or(count));
        for (list, entry) in
            entries.iter_mut().zip([(offset, start), (size, count), (stride, step)])
        {
            list.push(entry);
        }
    }
    for (at, name) in NAMES.into_iter().enumerate() {
        fit.set_mixed(name, fit.operands(group + at)?, &entries[at], at == 0)?;
    }
    if known_part.is_none() && (fit.shape(part).is_some() || fit.palette.tape.one_in(6)) {
        shapes[1].retain(|&size| size != 1);
    }
    fit.set_tensors([(whole, &shapes[0]), (part, &shapes[1])]).map(drop)
}

fn insert_slice(fit: &mut Fit) -> Option<()> {
    let (part, whole, result) = (fit.operand(0)?, fit.operand(1)?, fit.result()?);
    fit.sketch.same_type(whole, result)?;
    slice(fit, whole, part, 2)
}

fn pad(fit: &mut Fit) -> Option<()> {
    const NAMES: [&str; 2] = ["static_low", "static_high"];
    let (source, result) = (fit.operand(0)?, fit.result()?);
    let leading = fit.leading_shape([source, result], &NAMES)?;
    let is_backward = fit.shape(source).is_none() && fit.shape(result).is_some();
    let lists = [
        fit.mixed(NAMES[0], fit.operands(1)?, leading.len())?,
        fit.mixed(NAMES[1], fit.operands(2)?, leading.len())?,
    ];
    let (mut entries, mut other) = ([const { Vec::new() }; 2], Vec::new());
    for (dim, &size) in leading.iter().enumerate() {
        let mut room = if is_backward && size != DYNAMIC { size - 1 } else { 16 };
        let (mut total, mut is_dynamic) = (0, size == DYNAMIC);
        for side in fit.palette.tape.permutation(2) {
            // A static result cannot come from a dynamic amount.
            let entry = lists[side][dim]
                .filter(|&entry| !(entry == DYNAMIC && is_backward && size != DYNAMIC));
            let most = fit.palette.tape.pick(&[0, 2, 3, room, room]).min(room);
            let amount = entry
                .filter(|&entry| entry != DYNAMIC)
                .unwrap_or(fit.palette.tape.between(0, most));
            ensure((0..1 << 12).contains(&amount))?;
            (room, total, is_dynamic) =
                (room - amount, total + amount, is_dynamic || entry == Some(DYNAMIC));
            entries[side].push((entry, amount));
        }
        other.push(if is_dynamic {
            DYNAMIC
        } else if is_backward {
            Some(size - total).filter(|&size| size > 0)?
        } else {
            size + total
        });
    }
    for (side, name) in NAMES.into_iter().enumerate() {
        fit.set_mixed(name, fit.operands(1 + side)?, &entries[side], true)?;
    }
    let (from, to) = if is_backward { (other, leading) } else { (leading, other) };
    fit.set_tensors([(source, &from), (result, &to)])?;
    element_body(fit, fit.sketch.ty(result)?)
}

/// A region that gives the element of `ty` at each index.
fn element_body(fit: &mut Fit, ty: Type) -> Option<()> {
    let (arguments, yielded) = fit.region(0, "tensor.yield")?;
    fit.sketch
        .exactly(arguments, ty.rank()?)?
        .into_iter()
        .try_for_each(|var| fit.sketch.set_type(var, Type::index()))?;
    let value = fit.first(yielded[0])?;
    fit.sketch.set_type(value, ty.element())
}

/// An op that makes a tensor, whose dynamic sizes are the operand group `group`.
fn sized(fit: &mut Fit, group: usize) -> Option<Type> {
    let result = fit.result()?;
    let ty = fit.draw(result, &[], Type::is_tensor)?;
    let dynamic = ty.shape()?.iter().filter(|&&size| size == DYNAMIC).count();
    fit.sketch
        .exactly(fit.operands(group)?, dynamic)?
        .into_iter()
        .try_for_each(|var| fit.index(var, 1, 4))?;
    Some(ty)
}

fn splat(fit: &mut Fit) -> Option<()> {
    let (source, result) = (fit.operand(0)?, fit.result()?);
    let shape = fit.some_shape(result, 1..=4)?;
    fit.common_element(&[(source, None), (result, Some(&shape))], |_| true)?;
    sized(fit, 1).map(drop)
}

fn element(fit: &mut Fit, whole: Var, part: Var, group: usize) -> Option<()> {
    let indices = fit.operands(group)?;
    let given = fit.sketch.lists[indices].items.len();
    let shape =
        fit.some_shape(whole, given..=if fit.sketch.lists[indices].is_open() { 4 } else { given })?;
    fit.common_element(&[(whole, Some(&shape)), (part, None)], |_| true)?;
    fit.sketch
        .exactly(indices, shape.len())?
        .into_iter()
        .zip(shape)
        .try_for_each(|(var, size)| fit.index(var, 0, guess(size) - 1))
}

fn insert(fit: &mut Fit) -> Option<()> {
    let (part, whole, result) = (fit.operand(0)?, fit.operand(1)?, fit.result()?);
    fit.sketch.same_type(whole, result)?;
    element(fit, whole, part, 2)
}

fn from_elements(fit: &mut Fit) -> Option<()> {
    let result = fit.result()?;
    let count =
        fit.sketch.ty(result).map_or(Some(2), Type::element_count).filter(|&count| count <= 8)?;
    let elements = fit.sketch.close(fit.operands(0)?, count as usize);
    let shape = fit.shape(result).map_or(vec![elements.len() as i64], <[i64]>::to_vec);
    let parts: Vec<_> =
        elements.into_iter().map(|var| (var, None)).chain([(result, Some(&shape[..]))]).collect();
    fit.common_element(&parts, |_| true).map(drop)
}

fn dimension(fit: &mut Fit) -> Option<()> {
    let (source, index) = (fit.operand(0)?, fit.operand(1)?);
    let rank = fit.draw(source, &[], Type::is_tensor)?.rank().filter(|&rank| rank > 0)?;
    fit.index(index, 0, rank as i64 - 1)
}

fn cast(fit: &mut Fit) -> Option<()> {
    let (source, result) = (fit.operand(0)?, fit.result()?);
    let (first, second) =
        if fit.shape(result).is_some() { (result, source) } else { (source, result) };
    let known = fit.some_shape(first, 1..=4)?;
    let flipped = |&size: &i64| {
        if !fit.palette.tape.one_in(2) {
            size
        } else if size == DYNAMIC {
            2
        } else {
            DYNAMIC
        }
    };
    let other: Vec<_> = known.iter().map(flipped).collect();
    fit.set_tensors([(first, &known), (second, fit.shape(second).unwrap_or(&other))]).map(drop)
}

/// Runs of the dimensions of `wide` make those of `flat`. Returns the shape of `wide`.
fn regroup(fit: &mut Fit, wide: Var, flat: Var) -> Option<Vec<i64>> {
    let mut groups: Vec<Vec<i64>> = Vec::new();
    if let (None, Some(flat)) = (fit.shape(wide), fit.shape(flat)) {
        let split = fit.palette.tape.below(flat.len());
        for (dim, &size) in flat.iter().enumerate() {
            let divisors: Vec<_> =
                (1..=size.min(64)).filter(|divisor| size % divisor == 0).collect();
            let factor = fit.palette.tape.choose(&divisors)?;
            groups.push(if dim == split { vec![factor, size / factor] } else { vec![size] });
        }
    } else {
        let shape = fit.some_shape(wide, 2..=4).filter(|shape| !shape.contains(&DYNAMIC))?;
        let joined = 1 + fit.palette.tape.below(shape.len() - 1);
        for (dim, size) in shape.into_iter().enumerate() {
            match groups.last_mut().filter(|_| dim == joined || fit.palette.tape.one_in(3)) {
                Some(group) => group.push(size),
                None => groups.push(vec![size]),
            }
        }
    }
    let mut dims = 0..;
    let numbered =
        groups.iter().map(|group| Attr::ints(&dims.by_ref().take(group.len()).collect::<Vec<_>>()));
    fit.set_attr("reassociation", Attr::array(numbered))?;
    let products: Vec<_> = groups.iter().map(|group| group.iter().product()).collect();
    fit.set_tensors([(wide, &groups.concat()), (flat, &products)])?;
    Some(groups.concat())
}

fn expand(fit: &mut Fit) -> Option<()> {
    let (flat, wide) = (fit.operand(0)?, fit.result()?);
    let shape = regroup(fit, wide, flat)?;
    fit.set_attr("static_output_shape", Attr::ints(&shape))
}

fn concatenate(fit: &mut Fit) -> Option<()> {
    let (sources, result) = (fit.sketch.close(fit.operands(0)?, 2), fit.result()?);
    let known =
        sources.iter().copied().find(|&var| fit.shape(var).is_some()).unwrap_or(*sources.first()?);
    let leading =
        fit.leading_shape([known, result], &[]).filter(|shape| !shape.contains(&DYNAMIC))?;
    let axis = fit.axis("dim", leading.len())?;
    let share = fit
        .shape(result)
        .and_then(|shape| shape.get(axis))
        .map_or(leading[axis], |total| total / sources.len() as i64);
    let sizes: Vec<_> = sources
        .iter()
        .map(|&var| fit.shape(var).and_then(|shape| shape.get(axis).copied()).unwrap_or(share))
        .collect();
    let with = |size| [&leading[..axis], &[size], &leading[axis + 1..]].concat();
    ensure(sizes.iter().all(|&size| size > 0))?;
    let whole = with(sizes.iter().sum());
    sources.into_iter().zip(sizes).try_for_each(|(var, size)| {
        fit.set_tensors([(var, &with(size)), (result, &whole)]).map(drop)
    })
}

fn affine(fit: &mut Fit, results: usize) -> Option<()> {
    let given = fit.attr("map").and_then(Attr::as_affine_map);
    let drawn = 1 + fit.palette.tape.below(2);
    let inputs =
        fit.sketch.close(fit.operands(0)?, given.map_or(drawn, |map| map.dims + map.symbols));
    inputs.iter().try_for_each(|&var| fit.sketch.set_type(var, Type::index()))?;
    if given.is_some() {
        return Some(());
    }
    let mut expression = |_| {
        let mut sum = AffineExpr::Constant(fit.palette.tape.between(-2, 8));
        for symbol in 0..inputs.len() {
            let op = fit.palette.tape.pick(&[
                AffineOp::Mul,
                AffineOp::Mul,
                AffineOp::FloorDiv,
                AffineOp::Mod,
                AffineOp::CeilDiv,
            ]);
            let number = fit.palette.tape.between(if op == AffineOp::Mul { -2 } else { 1 }, 4);
            let term =
                AffineExpr::binary(op, AffineExpr::Symbol(symbol), AffineExpr::Constant(number));
            sum = AffineExpr::binary(AffineOp::Add, term, sum);
        }
        sum
    };
    let map = AffineMap {
        dims: 0,
        symbols: inputs.len(),
        results: (0..results).map(&mut expression).collect(),
    };
    fit.set_attr("map", Attr::affine_map(map))
}
