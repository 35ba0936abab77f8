//! A parallel loop whose iterations each compute one tile of a tensor.

use super::FunctionText;
use crate::generate::tape::Tape;

pub(super) fn program(tape: &mut Tape) -> String {
    let mut text = FunctionText::default();
    let (element, op) = tape.pick(&[("i32", "arith.addi"), ("f32", "arith.mulf")]);
    let is_normalized = tape.one_in(2);
    let (mut bounds, mut shape) = ([const { Vec::new() }; 3], Vec::new());
    let (mut counters, mut offsets, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
    for dim in 0..tape.pick(&[1, 2]) {
        let (tile, trips) = (tape.pick(&[2, 1, 3, 4]), tape.pick(&[2, 1, 3, 1, 4, 0]));
        let lower = if is_normalized { 0 } else { tape.pick(&[0, 0, 1, 3]) };
        let short = if trips > 0 && tape.one_in(3) { tape.between(0, tile - 1) } else { 0 };
        let (upper, counter) = (lower + trips * tile - short, format!("%i{dim}"));
        let own = if is_normalized { [0, trips, 1] } else { [lower, upper, tile] };
        bounds.iter_mut().zip(own).for_each(|(list, bound)| list.push(bound.to_string()));
        let offset = match is_normalized {
            true => text.value(format!("affine.apply affine_map<(i) -> (i * {tile})>({counter})")),
            false => counter.clone(),
        };
        sizes.push(match short {
            0 => tile.to_string(),
            _ => {
                text.value(format!("affine.min affine_map<(i) -> ({upper} - i, {tile})>({offset})"))
            }
        });
        shape.push((upper + tape.pick(&[0, 0, 2])).max(tile).to_string());
        offsets.push(offset);
        counters.push(counter);
    }
    let static_size =
        |size: &String| if size.starts_with('%') { "?".to_owned() } else { size.clone() };
    let [whole, tile] = [shape, sizes.iter().map(static_size).collect()]
        .map(|shape| format!("tensor<{}x{element}>", shape.join("x")));
    let strides = vec!["1"; sizes.len()].join(", ");
    let slice = format!("[{}] [{}] [{strides}]", offsets.join(", "), sizes.join(", "));
    let (input, start) = (text.argument(&whole), text.argument(&whole));
    let sources = [input.as_str(), tape.pick(&["%out", &input, &start])];
    let [a, b] = sources.map(|source| {
        text.value(format!("tensor.extract_slice {source}{slice} : {whole} to {tile}"))
    });
    let result = if tape.one_in(4) { b } else { text.value(format!("{op} {a}, {b} : {tile}")) };
    let [lower, upper, step] = bounds.map(|list| list.join(", "));
    format!(
        "func.func @f({}) -> {whole} {{
           %result = scf.forall ({}) = ({lower}) to ({upper}) step ({step})
               shared_outs(%out = {start}) -> ({whole}) {{
             {}
             scf.forall.in_parallel {{
               tensor.parallel_insert_slice {result} into %out{slice} : {tile} into {whole}
             }}
           }}
           return %result : {whole}
         }}",
        text.arguments.join(", "),
        counters.join(", "),
        text.body
    )
}
