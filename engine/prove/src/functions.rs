//! Proves that one function without loops refines another.

use std::time::Instant;

use rewarp_ir::{
    Attr, AttrClass, AttrKind, Block, InsertPoint, Module, Op, OpState, Type, Value, with_stack,
};
use rewarp_layout::Layouts;
use rewarp_verify::equiv::{self, Counterexample, Effort};
use rustc_hash::FxHashMap;

use crate::semantics::{
    CONSTANT, Effect, Lane, Mismatch, Site, attribute_of, deciding_attribute, number_of, sort_of,
};
use crate::smt::{Answer, Model, Solver};
use crate::term::{Sign, Sort, Term, Variables};
use crate::{FIRST_SLICE, Options, SLICE_GROWTH};

/// The most ops that are encoded for one function, those of each call counted anew.
const MAX_OPS: usize = 100_000;
const MAX_CALL_DEPTH: usize = 64;
/// The most elements of a constant whose elements differ.
const MAX_ELEMENTS: usize = 4096;

/// The answer of [`prove_equivalence`].
#[derive(Clone, Debug)]
pub enum Equivalence {
    Proved,
    /// The interpreter has confirmed it.
    Different(Box<Counterexample>),
    Undecided(String),
}

/// Compares each public function of `before` with its namesake in `after`, as `equiv::compare` pairs them.
pub fn prove_equivalence(
    before: &Module,
    after: &Module,
    layouts: &Layouts,
    options: &Options,
) -> Equivalence {
    // Testing finds what differs in the interfaces, and most other differences sooner than a solver does.
    let testing = equiv::Options::default().effort(Effort::Quick);
    if let equiv::Verdict::Different(difference) = equiv::compare(before, after, layouts, &testing)
    {
        return Equivalence::Different(difference);
    }
    let (ours, mut theirs) = (equiv::entry_points(before), equiv::entry_points(after));
    let (mut solver, mut doubts) = (Solver::new(&options.solvers), Vec::new());
    doubts.extend(ours.is_empty().then(|| "A has no function".to_owned()));
    for (name, function) in ours {
        let partner = theirs.iter().position(|other| other.0 == name).unwrap_or(0);
        let pair =
            Pair { modules: [before, after], functions: [function, theirs.remove(partner).1] };
        match pair.prove(&mut solver, layouts, Instant::now() + options.timeout) {
            Ok(None) => {}
            Ok(Some(difference)) => return Equivalence::Different(difference),
            Err(doubt) => doubts.push(format!("@{name}: {doubt}")),
        }
    }
    if doubts.is_empty() {
        Equivalence::Proved
    } else {
        Equivalence::Undecided(doubts.join("\n  "))
    }
}

struct Pair<'a> {
    modules: [&'a Module; 2],
    functions: [Op; 2],
}

impl Pair<'_> {
    fn prove(
        &self,
        solver: &mut Solver,
        layouts: &Layouts,
        deadline: Instant,
    ) -> Result<Option<Box<Counterexample>>, String> {
        let mut inputs = Inputs::of(self.modules[0], self.functions[0])?;
        let before = inputs.run(self.modules[0], self.functions[0])?;
        let after = inputs.run(self.modules[1], self.functions[1])?;
        let mismatch = Mismatch::of(
            (&before.results, before.is_undefined),
            (&after.results, after.is_undefined),
        );
        let doubts = [
            (
                mismatch.certain,
                "the solver found a difference that running the functions does not show",
            ),
            (
                mismatch.possible,
                "a result differs in a way that fast-math flags may allow, and that leeway is not modelled",
            ),
        ];
        for (goal, doubt) in doubts {
            let (mut answer, mut slice) = (Answer::Unknown, FIRST_SLICE);
            while matches!(answer, Answer::Unknown) {
                answer = solver.solve(inputs.premise & goal, inputs.premise, &[], slice, deadline);
                if Instant::now() + slice > deadline {
                    break;
                }
                slice *= SLICE_GROWTH;
            }
            match answer {
                Answer::Unsatisfiable => {}
                Answer::Unknown => return Err(solver.excuse()),
                Answer::Satisfiable(model) => {
                    return self.confirm(&inputs, &model, layouts).map(Some).ok_or(doubt.into());
                }
            }
        }
        Ok(None)
    }

    /// Runs both functions on a model's inputs.
    fn confirm(
        &self,
        inputs: &Inputs,
        model: &Model,
        layouts: &Layouts,
    ) -> Option<Box<Counterexample>> {
        let [before, after] =
            [0, 1].map(|side| inputs.pinned(self.modules[side], self.functions[side], model));
        let testing = equiv::Options::default().effort(Effort::Quick);
        let ((before, shown), (after, _)) = (before?, after?);
        let equiv::Verdict::Different(mut difference) =
            equiv::compare(&before, &after, layouts, &testing)
        else {
            return None;
        };
        difference.inputs = shown;
        Some(difference)
    }
}

/// What both functions run on. A tensor is one lane, at a position that all tensors of its shape share.
struct Inputs {
    arguments: Vec<Lane>,
    positions: FxHashMap<&'static [i64], Term>,
    variables: Variables,
    /// What is known of them.
    premise: Term,
}

impl Inputs {
    fn of(module: &Module, function: Op) -> Result<Inputs, String> {
        let mut inputs = Inputs {
            arguments: Vec::new(),
            positions: FxHashMap::default(),
            variables: Variables::default(),
            premise: true.into(),
        };
        let hints = module.attr(function, "arg_attrs").and_then(Attr::as_array).unwrap_or_default();
        for (index, &argument) in arguments(module, function).iter().enumerate() {
            let sort = encodable(module.ty(argument))?;
            let bits = inputs.variables.fresh(Sort::Bits(sort.width()));
            let divisor =
                hints.get(index).and_then(|hints| hints.field("tt.divisibility")?.as_int());
            if let Some(divisor) =
                divisor.filter(|&divisor| divisor > 1 && module.ty(argument).is_int())
            {
                let wide = bits.resize(bits.width().max(64), Sign::Signed);
                inputs.premise = inputs.premise
                    & wide.remainder(wide.like(divisor.into()), Sign::Signed).is_zero();
            }
            inputs.arguments.push(Lane::from_bits(bits, sort));
        }
        Ok(inputs)
    }

    fn run(&mut self, module: &Module, function: Op) -> Result<Effect, String> {
        let arguments = self.arguments.clone();
        let mut encoder = Encoder {
            module,
            inputs: self,
            lanes: FxHashMap::default(),
            is_undefined: false.into(),
            ops: 0,
            depth: 0,
        };
        let results = encoder.region(function, 0, &arguments, true.into())?;
        Ok(Effect { results, is_undefined: encoder.is_undefined })
    }

    /// The row-major position of the lane that stands for tensors of this type.
    fn position(&mut self, ty: Type) -> Term {
        *self.positions.entry(ty.shape().unwrap_or_default()).or_insert_with(|| {
            let position = self.variables.fresh(Sort::Bits(64));
            let count = position.like(ty.element_count().unwrap_or_default().max(1).into());
            self.premise = self.premise & position.less(count, Sign::Unsigned);
            position
        })
    }

    /// A copy of the module whose function ignores its arguments for the model's, and those by name.
    fn pinned(
        &self,
        module: &Module,
        function: Op,
        model: &Model,
    ) -> Option<(Module, Vec<(String, String)>)> {
        let (mut pinned, mut shown) = (module.clone(), Vec::new());
        let start = InsertPoint::Start(module.entry_block(function, 0)?);
        for (&argument, lane) in arguments(module, function).iter().zip(&self.arguments) {
            let (ty, bits) = (module.ty(argument), model.evaluate(lane.bits).bits()?);
            let constant =
                OpState::new(CONSTANT).attr("value", attribute_of(bits, ty)).results(&[ty]);
            let constant = pinned.build(constant, start);
            pinned.replace_all_uses(argument, pinned.results(constant)[0]);
            shown.push((module.value_to_string(argument), attribute_of(bits, ty).to_string()));
        }
        Some((pinned, shown))
    }
}

fn arguments(module: &Module, function: Op) -> &[Value] {
    module.entry_block(function, 0).map_or(&[], |block| module.arguments(block))
}

fn encodable(ty: Type) -> Result<Sort, String> {
    let is_number = ty.shape().is_none()
        || ty.is_tensor()
        || matches!(ty.kind(), rewarp_ir::TypeKind::Vector { .. });
    let sort = sort_of(ty).filter(|_| is_number && ty.element_count().is_some());
    sort.ok_or_else(|| format!("the type {ty} has no encoding"))
}

struct Encoder<'a> {
    module: &'a Module,
    inputs: &'a mut Inputs,
    lanes: FxHashMap<Value, Lane>,
    is_undefined: Term,
    ops: usize,
    depth: usize,
}

impl Encoder<'_> {
    /// What a region yields. It runs when `runs` holds.
    fn region(
        &mut self,
        owner: Op,
        index: usize,
        arguments: &[Lane],
        runs: Term,
    ) -> Result<Vec<Lane>, String> {
        let module = self.module;
        match module.regions(owner).get(index).map(|&region| module.blocks(region)) {
            Some([]) if index > 0 => Ok(Vec::new()),
            Some(&[block]) => with_stack(|| self.block(block, arguments, runs)),
            _ => Err(self.refusal(owner, "it is not one block")),
        }
    }

    fn block(&mut self, block: Block, arguments: &[Lane], runs: Term) -> Result<Vec<Lane>, String> {
        let module = self.module;
        self.lanes.extend(module.arguments(block).iter().copied().zip(arguments.iter().copied()));
        for op in module.ops(block) {
            let operands =
                module.operands(op).iter().map(|operand| self.lanes.get(operand).copied());
            let operands = operands
                .collect::<Option<Vec<_>>>()
                .ok_or_else(|| self.refusal(op, "it uses a value from outside"))?;
            if module.has_trait(op, rewarp_ir::Trait::ReturnLike) {
                return Ok(operands);
            }
            self.ops += 1;
            if self.ops > MAX_OPS {
                return Err(format!("it runs more than {MAX_OPS} ops"));
            }
            let Effect { results, is_undefined } = self.op(op, &operands, runs)?;
            self.is_undefined = self.is_undefined | runs & is_undefined;
            self.lanes.extend(module.results(op).iter().copied().zip(results));
        }
        Err(self.refusal(module.block_owner(block), "it does not return"))
    }

    fn refusal(&self, op: Op, reason: &str) -> String {
        let place = self.module.source().zip(self.module.span(op));
        let place = place.map(|(source, span)| {
            format!(" at {}:{}", source.name(), source.line_column(span.start).0)
        });
        format!("cannot encode {}{}: {reason}", self.module.name(op), place.unwrap_or_default())
    }

    fn op(&mut self, op: Op, operands: &[Lane], runs: Term) -> Result<Effect, String> {
        let (module, no) = (self.module, Term::from(false));
        match (module.name(op).as_str(), operands) {
            ("llvm.intr.assume", &[condition]) => Ok(Effect {
                results: Vec::new(),
                is_undefined: condition.poison | !condition.value.is_set(),
            }),
            ("scf.if", &[condition]) => {
                let holds = condition.value.is_set();
                let (then, otherwise) = (
                    self.region(op, 0, &[], runs & holds)?,
                    self.region(op, 1, &[], runs & !holds)?,
                );
                let results =
                    then.into_iter().zip(otherwise).map(|(a, b)| Lane::select(condition, a, b));
                Ok(Effect { results: results.collect(), is_undefined: condition.poison })
            }
            ("func.call" | "tt.call", _) => {
                let name = module.attr(op, "callee").and_then(Attr::as_str).unwrap_or_default();
                let callee =
                    module.ancestors(op).find_map(|table| module.lookup_symbol(table, name));
                let callee = callee
                    .filter(|_| self.depth < MAX_CALL_DEPTH)
                    .ok_or_else(|| self.refusal(op, "it may recurse"))?;
                self.depth += 1;
                let results = self.region(callee, 0, operands, runs)?;
                self.depth -= 1;
                Ok(Effect { results, is_undefined: no })
            }
            _ => {
                self.elementwise(op, operands).ok_or_else(|| self.refusal(op, "it has no encoding"))
            }
        }
    }

    fn elementwise(&mut self, op: Op, operands: &[Lane]) -> Option<Effect> {
        let (module, spec) = (self.module, self.module.spec(op)?);
        let ty = module.ty(*module.results(op).first()?);
        let (name, sort) = (spec.name.as_str(), encodable(ty).ok()?);
        let bits = match name {
            CONSTANT => self.constant(module.attr(op, "value")?, ty)?,
            "tt.make_range" => {
                let position = self.inputs.position(ty).resize(32, Sign::Signed);
                position + position.like(module.attr(op, "start")?.as_int()?.into())
            }
            // Triton rounds these less exactly in a kernel.
            "arith.divf" | "math.sqrt"
                if module.ancestors(op).any(|outer| module.name(outer) == "tt.func") =>
            {
                return None;
            }
            _ => {
                crate::encoded_ops().find(|&encoded| encoded == name)?;
                let mut flags = Vec::new();
                for (field, attr) in spec
                    .attrs
                    .iter()
                    .filter_map(|field| Some((field, module.attr(op, field.name)?)))
                {
                    match &field.kind {
                        AttrClass::Unit => flags.push((field.name, true.into())),
                        AttrClass::Enum(cases) if cases.separator.is_some() => {
                            flags.extend(crate::semantics::flags_of(cases, attr)?)
                        }
                        _ => {}
                    }
                }
                let case =
                    deciding_attribute(name).and_then(|attribute| module.enum_case(op, attribute));
                return Site { name, operands, sort, flags: &flags, case }.encode();
            }
        };
        Some(Lane::from_bits(bits, sort).into())
    }

    fn constant(&mut self, attr: Attr, ty: Type) -> Option<Term> {
        let AttrKind::Dense { values, .. } = attr.kind() else { return number_of(attr) };
        let elements = values.iter().map(|&bits| number_of(Attr::from_bits(bits, ty.element())));
        let mut elements = elements.take(MAX_ELEMENTS + 1).collect::<Option<Vec<_>>>()?;
        let (last, position) =
            (elements.pop().filter(|_| values.len() <= MAX_ELEMENTS)?, self.inputs.position(ty));
        Some((0..).zip(elements).fold(last, |others, (at, bits)| {
            position.equals(position.like(at)).if_else(bits, others)
        }))
    }
}
