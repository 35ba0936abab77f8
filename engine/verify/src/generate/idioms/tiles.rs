//! A kernel that walks over an array a block at a time: the usual shape of masks, offsets and sums.

use super::FunctionText;
use crate::generate::palette::Palette;
use crate::generate::tape::Tape;

pub(super) fn program(palette: &mut Palette) -> Option<String> {
    let needs_layouts = palette.vocabulary.ops.iter().any(|name| name.dialect() == "ttg");
    let (mut attributes, mut layout) = (String::new(), String::new());
    let mut block = palette.tape.pick(&[4, 8, 2]);
    if palette.tape.one_in(if needs_layouts { 1 } else { 4 }) {
        let gpu = palette.choose_gpu()?;
        attributes = gpu.module_attributes();
        layout = format!(", {}", palette.blocked(1)?);
        block *= palette.tape.pick(&[1, 16]);
    }
    let tape = &mut *palette.tape;
    let element = tape.pick(&["i32", "i32", "f32"]);
    let mut kernel = Kernel { tape, text: FunctionText::default(), block, element };
    kernel.write();
    let Kernel { text, .. } = kernel;
    Some(format!(
        "!indices = tensor<{block}xi32{layout}>
         !mask = tensor<{block}xi1{layout}>
         !data = tensor<{block}x{element}{layout}>
         !pointers = tensor<{block}x!tt.ptr<{element}>{layout}>
         module attributes {{{attributes}}} {{ tt.func @f({}) {{\n{}tt.return\n}} }}",
        text.arguments.join(", "),
        text.body
    ))
}

struct Kernel<'t> {
    tape: &'t mut Tape,
    text: FunctionText,
    block: i64,
    element: &'static str,
}

impl Kernel<'_> {
    fn constant(&mut self, number: i64) -> String {
        self.text.value(format!("arith.constant {number} : i32"))
    }

    fn splat(&mut self, scalar: &str) -> String {
        self.text.value(format!("tt.splat {scalar} : i32 -> !indices"))
    }

    fn filled(&mut self, number: i64) -> String {
        self.text.value(format!("arith.constant dense<{number}> : !indices"))
    }

    fn pointers(&mut self, base: &str, offsets: &str) -> String {
        let all =
            self.text.value(format!("tt.splat {base} : !tt.ptr<{}> -> !pointers", self.element));
        self.text.value(format!("tt.addptr {all}, {offsets} : !pointers, !indices"))
    }

    fn reduce(&mut self, data: &str, add: &str) -> String {
        let element = self.element;
        self.text.value(format!(
            "\"tt.reduce\"({data}) <{{axis = 0 : i32}}> ({{
             ^bb0(%a: {element}, %b: {element}):
               %sum = {add} %a, %b : {element}
               tt.reduce.return %sum : {element}
             }}) : (!data) -> {element}"
        ))
    }

    fn write(&mut self) {
        let (block, element) = (self.block, self.element);
        let (add, zero) =
            if element == "f32" { ("arith.addf", "0.0") } else { ("arith.addi", "0") };
        let [input, output] = [(); 2].map(|()| self.text.argument(&format!("!tt.ptr<{element}>")));
        let short = self.tape.pick(&[0, 1, block - 1, 0, -1]);
        let size = block * self.tape.pick(&[2, 3, 1, 4, 9, 17]) - short;
        let (size, limit) = match self.tape.one_in(3) {
            true => {
                let size = self.text.argument("i32");
                let limit = self.splat(&size);
                (size, limit)
            }
            false => {
                let limit = size + self.tape.pick(&[0, 0, 0, -1, 1]);
                (self.constant(size), self.filled(limit))
            }
        };
        let range = self
            .text
            .value(format!("tt.make_range {{start = 0 : i32, end = {block} : i32}} : !indices"));
        let (step, stride) = (self.constant(block), self.filled(block));
        let (mut lower, mut first) = (self.constant(0), range.clone());
        if self.tape.one_in(4) {
            let axis = self.tape.pick(&["x", "y"]);
            let id = self.text.value(format!("tt.get_program_id {axis} : i32"));
            lower = self.text.value(format!("arith.muli {id}, {step} : i32"));
            let start = self.splat(&lower);
            first = self.text.value(format!("arith.addi {start}, {range} : !indices"));
        }
        let zeros = self.text.value(format!("arith.constant dense<{zero}> : !data"));
        let nothing = self.text.value(format!("arith.constant {zero} : {element}"));
        let pointers = self.pointers(&input, &first);
        self.text.line(format!(
            "%offsets_after, %pointers_after, %partial_after, %total_after = scf.for %counter = {lower} to {size} step {step}
                 iter_args(%offsets = {first}, %pointers = {pointers}, %partial = {zeros}, %total = {nothing})
                 -> (!indices, !pointers, !data, {element}) : i32 {{"
        ));
        let mut offsets = "%offsets".to_owned();
        if self.tape.one_in(2) {
            let start = self.splat("%counter");
            offsets = self.text.value(format!("arith.addi {start}, {range} : !indices"));
        }
        let predicate = self.tape.pick(&["slt", "slt", "slt", "ult", "sle"]);
        let mask =
            self.text.value(format!("arith.cmpi {predicate}, {offsets}, {limit} : !indices"));
        let from = match self.tape.below(5) {
            0 => "%pointers".to_owned(),
            1 => pointers,
            2 => {
                let (name, divisor) =
                    (self.tape.pick(&["remsi", "divsi"]), self.tape.between(2, 3 * block));
                let divisor = self.filled(divisor);
                let part = self.text.value(format!("arith.{name} {offsets}, {divisor} : !indices"));
                self.pointers(&input, &part)
            }
            _ => self.pointers(&input, &offsets),
        };
        let masking =
            if self.tape.one_in(5) { String::new() } else { format!(", {mask}, {zeros}") };
        let mut data = self.text.value(format!("tt.load {from}{masking} : !pointers"));
        if self.tape.one_in(3) {
            let base = self.tape.pick(&[&output, &output, &input]).clone();
            let to = self.pointers(&base, &offsets);
            self.text.line(format!("tt.store {to}, {data}, {mask} : !pointers"));
        }
        if self.tape.one_in(3) {
            let from = self.pointers(&output, &offsets);
            let other = self.text.value(format!("tt.load {from}, {mask}, {zeros} : !pointers"));
            data = self.text.value(format!("{add} {data}, {other} : !data"));
        }
        let (mut partial, mut total) = ("%partial".to_owned(), "%total".to_owned());
        if self.tape.one_in(2) {
            partial = self.text.value(format!("{add} %partial, {data} : !data"));
        } else {
            let sum = self.reduce(&data, add);
            total = self.text.value(format!("{add} %total, {sum} : {element}"));
        }
        let next = self.text.value(format!("arith.addi %offsets, {stride} : !indices"));
        let moved = self.text.value(format!("tt.addptr %pointers, {stride} : !pointers, !indices"));
        self.text.line(format!("scf.yield {next}, {moved}, {partial}, {total} : !indices, !pointers, !data, {element}\n}}"));
        let mut total = "%total_after".to_owned();
        for _ in 0..self.tape.pick(&[1, 2]) {
            let sum = self.reduce("%partial_after", add);
            total = self.text.value(format!("{add} {total}, {sum} : {element}"));
        }
        self.text.line(format!("tt.store {output}, {total} : !tt.ptr<{element}>"));
    }
}
