//! A whole kernel as Triton's front end writes one: pointers and scalars come in, and results are stored.
//! A compiler's passes look for such programs, and only such programs go through all of its stages.
//!
//! It is written backwards. Each store asks for a value of some type, whose op asks for its operands.

mod control;
mod memory;
mod values;

use rewarp_ir::{FloatKind, Type};

use super::FunctionText;
use crate::generate::palette::tensor;
use crate::generate::tape::Tape;

const MAX_ELEMENTS: i64 = 4096;

/// The text of a module without layouts.
pub(in crate::generate) fn program(tape: &mut Tape) -> String {
    let (rows, columns): (&[i64], &[i64]) = tape.pick(&[
        (&[2, 4, 8][..], &[4, 8, 32][..]),
        (&[2, 4, 8, 16], &[32, 64, 128, 256]),
        (&[16, 32, 64], &[16, 32, 64]),
    ]);
    let sizes = [tape.pick(rows), tape.pick(columns)];
    let element = some_element(tape);
    let budget = tape.pick(&[1, 2, 3, 4, 6, 10]);
    let mut writer =
        Writer { tape, sizes, element, budget, scope: Scope::default(), callees: vec![] };
    for _ in 0..writer.tape.pick(&[1, 1, 1, 2]) {
        writer.statement();
    }
    while let Some(value) = writer.scope.unobserved.pop() {
        writer.store(&value);
    }
    let Writer { tape, scope, callees, .. } = writer;
    let is_aligned = !tape.one_in(4);
    let promise = |text: &String| match is_aligned && text.contains("ptr") {
        true => format!("{text} {{tt.divisibility = 16 : i32}}"),
        false => text.clone(),
    };
    let arguments = Vec::from_iter(scope.text.arguments.iter().map(promise)).join(", ");
    format!(
        "{}tt.func public @f({arguments}) {{\n{}tt.return\n}}",
        callees.concat(),
        scope.text.body
    )
}

fn some_element(tape: &mut Tape) -> Type {
    let [single, half] = [FloatKind::F32, FloatKind::F16].map(Type::float);
    tape.weighted(&[(6, single), (4, int()), (1, half), (1, Type::int(8))])
}

fn int() -> Type {
    Type::int(32)
}

fn shape_of(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or_default()
}

/// Triton has no tensors of rank 0.
fn shaped(shape: &[i64], element: Type) -> Type {
    if shape.is_empty() { element } else { tensor(shape, element) }
}

#[derive(Clone)]
struct Named {
    name: String,
    ty: Type,
}

impl std::fmt::Display for Named {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

/// A function, at the place where ops are being added.
#[derive(Default)]
struct Scope {
    text: FunctionText,
    arguments: Vec<Named>,
    visible: Vec<Named>,
    /// The text and the result of each visible op that is written only once.
    shared: Vec<(String, Named)>,
    /// The counters of the loops around.
    counters: Vec<Named>,
    /// Results of loops and branches that are to be stored before their block ends.
    unobserved: Vec<Named>,
    depth: usize,
}

struct Writer<'t> {
    tape: &'t mut Tape,
    /// Most dimensions have one of these sizes, so that values fit together.
    sizes: [i64; 2],
    element: Type,
    /// How many more ops may ask for operands.
    budget: usize,
    scope: Scope,
    callees: Vec<String>,
}

impl Writer<'_> {
    /// Adds an op with one result, which later ops may use too.
    fn op(&mut self, ty: Type, text: impl std::fmt::Display) -> Named {
        let value = Named { name: self.scope.text.value(text), ty };
        self.scope.visible.push(value.clone());
        value
    }

    /// Adds an op without effects, unless it is there already. It is not offered as an operand.
    fn shared(&mut self, ty: Type, text: String) -> Named {
        if let Some((_, known)) = self.scope.shared.iter().find(|known| known.0 == text) {
            return known.clone();
        }
        let value = Named { name: self.scope.text.value(&text), ty };
        self.scope.shared.push((text, value.clone()));
        value
    }

    fn name(&mut self, ty: Type) -> Named {
        self.scope.text.values += 1;
        Named { name: format!("%{}", self.scope.text.values), ty }
    }

    /// An argument of this type: a new one, once in `rarity` times.
    fn argument(&mut self, ty: Type, rarity: usize) -> Named {
        let known = Vec::from_iter(self.scope.arguments.iter().filter(|known| known.ty == ty));
        if let Some(known) = self.tape.choose(&known).filter(|_| !self.tape.one_in(rarity)) {
            return known.clone();
        }
        let value = Named { name: self.scope.text.argument(&ty.to_string()), ty };
        self.scope.arguments.push(value.clone());
        value
    }

    fn earlier(&mut self, wanted: impl Fn(Type) -> bool) -> Option<Named> {
        let fitting = Vec::from_iter(self.scope.visible.iter().filter(|value| wanted(value.ty)));
        self.tape.recent(&fitting).cloned()
    }

    fn element(&mut self) -> Type {
        if self.tape.one_in(4) { some_element(self.tape) } else { self.element }
    }

    fn some_type(&mut self) -> Type {
        let [rows, columns] = self.sizes;
        let shapes: [(usize, &[i64]); 6] = [
            (8, &[rows, columns]),
            (6, &[rows]),
            (2, &[columns]),
            (2, &[]),
            (1, &[columns, rows]),
            (1, &[rows, 1]),
        ];
        let element = self.element();
        shaped(self.tape.weighted(&shapes), element)
    }

    /// A size for one more dimension of `shape`, if there is room for one.
    fn further_size(&mut self, shape: &[i64]) -> Option<i64> {
        let other = if shape.contains(&self.sizes[1]) { self.sizes[0] } else { self.sizes[1] };
        let size = self.tape.pick(&[other, other, other, self.sizes[0], 2]);
        (shape.len() < 3 && shape.iter().product::<i64>() * size <= MAX_ELEMENTS).then_some(size)
    }

    fn statement(&mut self) {
        let ty = self.some_type();
        let results = match self.tape.below(8) {
            0..3 => self.counted_loop(ty),
            3 => self.branch(ty),
            _ => None,
        };
        match results {
            Some(first) => self.scope.unobserved.push(first),
            None => self.effect(ty),
        }
    }

    /// Stores a value, often one that is there already.
    fn effect(&mut self, ty: Type) {
        let is_data = |ty: Type| ty.element().bit_width() > Some(1);
        let known = self.earlier(is_data).filter(|_| self.tape.one_in(2));
        let value = known.unwrap_or_else(|| self.value(ty));
        self.store(&value);
    }
}
