//! Loops, branches and calls. Each gives a first result of the wanted type, and may give more.

use rewarp_ir::Type;

use super::{Named, Writer, int, shape_of};

const MAX_DEPTH: usize = 3;
/// After so many, a kernel only finishes what it has begun.
const MAX_VALUES: usize = 80;
/// What a kernel's author may ask of a loop.
const LOOP_ATTRIBUTES: [(usize, &str); 6] = [
    (8, ""),
    (2, "tt.num_stages = 2 : i32"),
    (2, "tt.num_stages = 3 : i32"),
    (1, "tt.loop_unroll_factor = 2 : i32"),
    (1, "tt.loop_unroll_factor = 3 : i32, tt.num_stages = 4 : i32"),
    (3, "tt.flatten"),
];

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

fn types(values: &[Named]) -> String {
    list(values.iter().map(|value| value.ty))
}

impl Writer<'_> {
    fn results(&mut self, first: Type) -> Option<Vec<Named>> {
        let has_room = self.scope.depth < MAX_DEPTH && self.scope.text.values < MAX_VALUES;
        let mut results = vec![has_room.then(|| self.name(first))?];
        for _ in 0..self.tape.pick(&[0, 0, 0, 0, 1, 1, 2]) {
            let ty = if self.tape.one_in(2) { first } else { self.some_type() };
            results.push(self.name(ty));
        }
        Some(results)
    }

    fn offer(&mut self, results: &[Named]) -> Option<Named> {
        self.scope.visible.extend_from_slice(results);
        for result in &results[1..] {
            if result.ty.element().pointee().is_none() && !self.tape.one_in(4) {
                self.scope.unobserved.push(result.clone());
            }
        }
        results.first().cloned()
    }

    /// Writes a block, up to its closing brace, that yields what `compute` gives.
    fn block(&mut self, arguments: &[Named], compute: impl FnOnce(&mut Self) -> Vec<Named>) {
        let (visible, outer) =
            (self.scope.visible.len(), std::mem::take(&mut self.scope.unobserved));
        let shared = self.scope.shared.len();
        self.scope.visible.extend_from_slice(arguments);
        self.scope.depth += 1;
        let maybe_statement = |writer: &mut Self| {
            if writer.tape.one_in(5) && writer.scope.text.values < MAX_VALUES {
                writer.statement();
            }
        };
        maybe_statement(self);
        let yielded = compute(self);
        maybe_statement(self);
        while let Some(value) = self.scope.unobserved.pop() {
            self.store(&value);
        }
        self.scope.text.line(format!("scf.yield {} : {}", list(&yielded), types(&yielded)));
        self.scope.depth -= 1;
        self.scope.visible.truncate(visible);
        self.scope.shared.truncate(shared);
        self.scope.unobserved = outer;
    }

    /// A small number, known or not. An unknown one may be negative, or depend on a loop around.
    fn bound(&mut self, known: &[i64]) -> Named {
        let number = self.tape.pick(known);
        let unknown = match (self.tape.below(8), self.scope.counters.last()) {
            (0, Some(counter)) => return counter.clone(),
            (0..5, _) => self.argument(int(), 2),
            _ => return self.number(int(), number),
        };
        let (count, name) = (self.number(int(), 6), self.tape.pick(&["remui", "remsi"]));
        self.op(int(), format!("arith.{name} {unknown}, {count} : i32"))
    }

    fn start(&mut self, ty: Type) -> Named {
        if self.tape.one_in(4) { self.value(ty) } else { self.constant(ty) }
    }

    /// What a loop carries on to its next trip.
    fn update(&mut self, carried: &Named) -> Named {
        let ty = carried.ty;
        if ty.element().pointee().is_some() {
            let step = self.number(ty.with_element(int()), shape_of(ty).iter().product());
            return self.advanced(carried, &step);
        }
        let updated = match self.tape.below(8) {
            0..4 => self.product(ty, Some(carried)).or_else(|| {
                let part = self.reduction(ty)?;
                Some(self.combine(carried.clone(), part))
            }),
            4 => self.counted_loop(ty),
            5 => Some(self.value(ty)),
            _ => None,
        };
        updated.unwrap_or_else(|| self.combined(carried.clone()))
    }

    pub(super) fn counted_loop(&mut self, ty: Type) -> Option<Named> {
        let mut results = self.results(ty)?;
        let lower =
            if self.tape.one_in(5) { self.bound(&[1, 2, -1]) } else { self.number(int(), 0) };
        let (upper, step) = (self.bound(&[4, 3, 2, 5, 1, 0]), self.tape.pick(&[1, 1, 1, 2, 3]));
        let step = self.number(int(), step);
        let mut starts = Vec::from_iter(results.iter().map(|result| self.start(result.ty)));
        if self.tape.one_in(4) {
            let data = self.some_type();
            let pointers = self.pointers(data, 1);
            results.push(self.name(pointers.ty));
            starts.push(pointers);
        }
        let (counter, carried) =
            (self.name(int()), Vec::from_iter(starts.iter().map(|start| self.name(start.ty))));
        let pairs =
            list(carried.iter().zip(&starts).map(|(name, start)| format!("{name} = {start}")));
        self.scope.text.line(format!(
            "{} = scf.for {counter} = {lower} to {upper} step {step} iter_args({pairs}) -> ({}) : i32 {{",
            list(&results),
            types(&results)
        ));
        self.scope.counters.push(counter.clone());
        self.block(&[&[counter], &carried[..]].concat(), |writer| {
            carried.iter().map(|value| writer.update(value)).collect()
        });
        self.scope.counters.pop();
        let attributes = self.tape.weighted(&LOOP_ATTRIBUTES);
        self.scope.text.line(format!("}} {{{attributes}}}"));
        self.offer(&results)
    }

    pub(super) fn open_loop(&mut self, ty: Type) -> Option<Named> {
        let mut results = self.results(ty)?;
        let mut starts = Vec::from_iter(results.iter().map(|result| self.start(result.ty)));
        let (limit, one) = (self.bound(&[3, 2, 0]), self.number(int(), 1));
        starts.push(self.number(int(), 0));
        results.push(self.name(int()));
        let [tested, carried] =
            [(); 2].map(|()| Vec::from_iter(starts.iter().map(|start| self.name(start.ty))));
        let (pairs, all) = (
            tested.iter().zip(&starts).map(|(name, start)| format!("{name} = {start}")),
            types(&results),
        );
        let text = &mut self.scope.text;
        text.line(format!(
            "{} = scf.while ({}) : ({all}) -> ({all}) {{",
            list(&results),
            list(pairs)
        ));
        let goes_on = text.value(format!("arith.cmpi slt, {}, {limit} : i32", tested.last()?));
        let arguments = list(carried.iter().map(|value| format!("{value}: {}", value.ty)));
        text.line(format!(
            "scf.condition({goes_on}) {} : {all}\n}} do {{\n^bb0({arguments}):",
            list(&tested)
        ));
        let (counter, data) = carried.split_last()?;
        self.scope.counters.push(counter.clone());
        self.block(&carried, |writer| {
            let mut next = Vec::from_iter(data.iter().map(|value| writer.update(value)));
            next.push(writer.op(int(), format!("arith.addi {counter}, {one} : i32")));
            next
        });
        self.scope.counters.pop();
        self.scope.text.line("}");
        self.offer(&results)
    }

    pub(super) fn branch(&mut self, ty: Type) -> Option<Named> {
        let (results, condition) = (self.results(ty)?, self.condition(int()));
        self.scope.text.line(format!(
            "{} = scf.if {condition} -> ({}) {{",
            list(&results),
            types(&results)
        ));
        for end in ["} else {", "}"] {
            self.block(&[], |writer| {
                results.iter().map(|result| writer.value(result.ty)).collect()
            });
            self.scope.text.line(end);
        }
        self.offer(&results)
    }

    pub(super) fn call(&mut self, ty: Type) -> Option<Named> {
        let caller = std::mem::take(&mut self.scope);
        self.scope.depth = caller.depth;
        let given = self.argument(ty, 1);
        let result = self.combined(given);
        let callee = std::mem::replace(&mut self.scope, caller);
        let name = format!("@callee{}", self.callees.len());
        self.callees.push(format!(
            "tt.func private {name}({}) -> {ty} {{\n{}tt.return {result} : {ty}\n}}\n",
            callee.text.arguments.join(", "),
            callee.text.body
        ));
        let mut operands = vec![self.value(ty)];
        operands.extend(callee.arguments[1..].iter().map(|argument| self.argument(argument.ty, 2)));
        Some(self.op(
            ty,
            format!("tt.call {name}({}) : ({}) -> {ty}", list(&operands), types(&operands)),
        ))
    }
}
