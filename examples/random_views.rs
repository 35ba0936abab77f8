//! Prints modules that view tensors of random layouts, with inferred result types, for Triton to verify.
//!
//!     cargo run --example random_views -- TARGET COUNT

use std::error::Error;

use rewarp::targets;
use rewarp_ir::{FloatKind, Type};
use rewarp_layout::{Draw, Layouts, Level, Shape};

fn sizes(draw: &mut Draw, elements: u32) -> Vec<i64> {
    let rank = draw.pick(&[1, 2, 2, 3]);
    draw.factors(elements, rank).iter().map(|&size| size.into()).collect()
}

/// One op on `%x`, and the type of `%x`; `None` if the drawn layout does not allow the drawn op.
fn view(layouts: &Layouts, draw: &mut Draw) -> Option<(String, Type)> {
    let (kind, elements) = (draw.pick(&[0, 1, 2, 3, 4, 5]), 2 << (draw.choose)(12));
    let mut shape = sizes(draw, elements);
    shape.extend((kind == 3).then_some(2));
    let encoding = draw.encoding(layouts, &Shape::new(&shape).ok()?);
    let from = Type::tensor(&shape, Type::int(8), Some(encoding));
    let axis = (draw.choose)(shape.len());
    let op = match kind {
        0 => {
            let mut order = Vec::from_iter(0..shape.len());
            order.swap(0, axis);
            order.rotate_left((draw.choose)(shape.len()));
            let list = Vec::from_iter(order.iter().map(usize::to_string)).join(", ");
            format!(
                "%y = tt.trans %x {{order = array<i32: {list}>}} : {from} -> {}",
                layouts.transpose(from, &order).ok()?
            )
        }
        1 => format!(
            "%y = tt.reshape %x : {from} -> {}",
            layouts.reshape(from, &sizes(draw, elements)).ok()?
        ),
        2 => format!("%y = tt.join %x, %x : {from} -> {}", layouts.join(from).ok()?),
        3 => format!("%y, %z = tt.split %x : {from} -> {}", layouts.split(from).ok()?),
        _ => {
            let (narrow, wide) = if kind == 4 {
                (from, layouts.widen(from, axis).ok()?)
            } else {
                (layouts.narrow(from, axis).ok()?, from)
            };
            let wide = wide.with_element(Type::float(FloatKind::F16));
            return Some((
                format!("%y = ttg.fp4_to_fp %x {{axis = {axis} : i32}} : {narrow} -> {wide}"),
                narrow,
            ));
        }
    };
    Some((op, from))
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, name, count] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: TARGET COUNT".into());
    };
    let target = targets::named(name).map_err(|why| why.render(false))?;
    let mut state = 1u64;
    let mut choose = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % below
    };
    let mut draw =
        Draw { target, lanes: target.hardware().warp_sizes[0], warps: 4, choose: &mut choose };
    for (op, from) in std::iter::repeat_with(|| view(targets::layouts(), &mut draw))
        .flatten()
        .take(count.parse()?)
    {
        let lanes = targets::layouts().of(from)?.count(Level::Lane);
        let attributes = format!(
            r#""ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = {lanes} : i32"#
        );
        println!(
            "module attributes {{{attributes}}} {{ tt.func @f(%x: {from}) {{ {op} tt.return }} }}"
        );
    }
    Ok(())
}
