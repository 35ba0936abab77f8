//! The bodies that the custom form of named ops leaves out.

use super::formula::Term;
use crate::{Attr, Block, InsertPoint, Module, Op, OpSpec, OpState, Symbol, Type, TypeKind, Value};

/// A block of scalar ops, as data. Values are numbered: first the arguments, then each op's result.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    types: Vec<Type>,
    arguments: usize,
    steps: Vec<Step>,
    yielded: usize,
}

#[derive(Clone, Debug)]
struct Step {
    name: Symbol,
    operands: Vec<usize>,
    attrs: Vec<(Symbol, Attr)>,
}

/// Each function of two operands, with its op on floats, integers, booleans and complex numbers.
const BINARY: [(&str, [&str; 4]); 10] = [
    ("add", ["arith.addf", "arith.addi", "arith.ori", "complex.add"]),
    ("sub", ["arith.subf", "arith.subi", "", "complex.sub"]),
    ("mul", ["arith.mulf", "arith.muli", "arith.andi", "complex.mul"]),
    ("div", ["arith.divf", "arith.divsi", "", "complex.div"]),
    ("div_unsigned", ["", "arith.divui", "", ""]),
    ("max_signed", ["arith.maximumf", "arith.maxsi", "arith.maxsi", ""]),
    ("min_signed", ["arith.minimumf", "arith.minsi", "arith.minsi", ""]),
    ("max_unsigned", ["arith.maximumf", "arith.maxui", "arith.maxui", ""]),
    ("min_unsigned", ["arith.minimumf", "arith.minui", "arith.minui", ""]),
    ("powf", ["math.powf", "", "", ""]),
];

impl Body {
    /// The body that the declaration gives an op whose operands have these types; `Ok(None)` if it
    /// gives none. The error is worded to follow the op's name.
    pub(super) fn implied(
        spec: &OpSpec,
        types: &[Type],
        attrs: &[(Symbol, Attr)],
    ) -> Result<Option<Body>, String> {
        let Some(term) = spec.formula.as_ref().and_then(|formula| formula.body.as_ref()) else {
            return Ok(None);
        };
        let case = |name: &str| {
            let attr = attrs.iter().rfind(|entry| entry.0 == name)?.1;
            spec.attr(name)?.kind.as_enum()?.case_of(attr)
        };
        let mut body = Body::over(types).ok_or("needs an output")?;
        let chosen;
        let term = match term {
            Term::Chosen(name) => {
                let function = case(name).ok_or(format!("needs the attribute `{name}`"))?;
                chosen = Term::Call(function, (0..types.len() - 1).map(Term::Input).collect());
                &chosen
            }
            _ => term,
        };
        body.yielded = body.term(term, case("cast").is_some_and(|cast| cast == "cast_unsigned"))?;
        Ok(Some(body))
    }

    /// A body of one op on these arguments, which gives an element of the last of `types`.
    pub(super) fn single(
        types: &[Type],
        name: Symbol,
        operands: Vec<usize>,
        attrs: Vec<(Symbol, Attr)>,
    ) -> Option<Body> {
        let mut body = Body::over(types)?;
        body.yielded = body.push(Step { name, operands, attrs }, body.types[body.yielded]);
        Some(body)
    }

    fn over(types: &[Type]) -> Option<Body> {
        let (arguments, yielded) = (types.len(), types.len().checked_sub(1)?);
        let types = types.iter().map(|&ty| super::element(ty)).collect();
        Some(Body { types, arguments, steps: Vec::new(), yielded })
    }

    fn push(&mut self, step: Step, ty: Type) -> usize {
        self.steps.push(step);
        self.types.push(ty);
        self.types.len() - 1
    }

    fn op(&mut self, name: &str, operands: &[usize]) -> usize {
        let step = Step { name: name.into(), operands: operands.to_vec(), attrs: Vec::new() };
        self.push(step, self.output_type())
    }

    fn output_type(&self) -> Type {
        self.types[self.arguments - 1]
    }

    fn term(&mut self, term: &Term, unsigned: bool) -> Result<usize, String> {
        match term {
            Term::Out => Ok(self.arguments - 1),
            Term::Input(input) if input + 1 < self.arguments => self.cast(*input, unsigned),
            Term::Input(input) => Err(format!("needs at least {} input(s)", input + 1)),
            Term::Chosen(name) => Err(format!("is declared with `${name}` inside a call")),
            Term::Call(function, arguments) => {
                let unsigned = unsigned || function.ends_with("_unsigned");
                let mut values = Vec::new();
                for argument in arguments {
                    values.push(match *argument {
                        Term::Input(0) if *function == "select" && values.is_empty() => 0,
                        _ => self.term(argument, unsigned)?,
                    });
                }
                let (count, ty) = (values.len(), self.output_type());
                self.call(function, &values).ok_or_else(|| {
                    format!("cannot compute `{function}` of {count} value(s) of type {ty}")
                })
            }
        }
    }

    fn call(&mut self, function: &str, values: &[usize]) -> Option<usize> {
        let ty = self.output_type();
        let binary = BINARY.iter().find(|entry| entry.0 == function).map(|entry| entry.1);
        Some(match (function, values, binary) {
            ("select", [_, _, _], _) => self.op("arith.select", values),
            (_, [_, _], Some(names)) => {
                let name = match ty.kind() {
                    TypeKind::Float(_) => names[0],
                    TypeKind::Integer { width: 1, .. } => names[2],
                    TypeKind::Integer { .. } | TypeKind::Index => names[1],
                    _ => names[3],
                };
                self.op(Some(name).filter(|name| !name.is_empty())?, values)
            }
            (_, &[value], None) if ty.is_float() => match function {
                "negf" => self.op("arith.negf", values),
                "abs" => self.op("math.absf", values),
                "square" => self.op("arith.mulf", &[value, value]),
                "reciprocal" => {
                    let attrs = vec![("value".into(), Attr::float(1.0, ty))];
                    let one = self
                        .push(Step { name: "arith.constant".into(), operands: vec![], attrs }, ty);
                    self.op("arith.divf", &[one, value])
                }
                _ => self.op(&format!("math.{function}"), values),
            },
            _ => return None,
        })
    }

    /// Every input is converted to the output's element type.
    fn cast(&mut self, value: usize, unsigned: bool) -> Result<usize, String> {
        use TypeKind::{Float, Index, Integer};
        let (from, to) = (self.types[value], self.output_type());
        let (grows, shrinks) =
            (from.bit_width() < to.bit_width(), from.bit_width() > to.bit_width());
        let either = |signed, other| if unsigned { other } else { signed };
        let name = match (from.kind(), to.kind()) {
            _ if from == to => return Ok(value),
            (Float(_), Integer { .. }) => either("arith.fptosi", "arith.fptoui"),
            (Integer { .. }, Float(_)) => either("arith.sitofp", "arith.uitofp"),
            (Index, Integer { .. }) | (Integer { .. }, Index) => "arith.index_cast",
            (Integer { .. }, Integer { .. }) if grows => either("arith.extsi", "arith.extui"),
            (Integer { .. }, Integer { .. }) if shrinks => "arith.trunci",
            (Float(_), Float(_)) if grows => "arith.extf",
            (Float(_), Float(_)) if shrinks => "arith.truncf",
            _ => return Err(format!("cannot convert {from} to {to}")),
        };
        Ok(self.op(name, &[value]))
    }

    /// Fills the op's empty region.
    pub fn build(&self, module: &mut Module, op: Op) {
        let block = module.add_block(module.regions(op)[0], &self.types[..self.arguments]);
        let mut values = module.arguments(block).to_vec();
        for (step, &ty) in self.steps.iter().zip(&self.types[self.arguments..]) {
            let operands: Vec<_> = step.operands.iter().map(|&operand| values[operand]).collect();
            let mut state = OpState::new(step.name).operands(&operands).results(&[ty]).origin(op);
            state.attrs.clone_from(&step.attrs);
            let built = module.build(state, InsertPoint::End(block));
            values.push(module.results(built)[0]);
        }
        let end = OpState::new("linalg.yield").operands(&[values[self.yielded]]).origin(op);
        module.build(end, InsertPoint::End(block));
    }

    /// Is the block what [`build`](Self::build) would make, so that text may leave it out?
    pub(super) fn describes(&self, module: &Module, block: Block) -> bool {
        let mut values: Vec<Value> = module.arguments(block).to_vec();
        let mut ops = module.ops(block);
        let is_step = |step: &Step| {
            ops.next().is_some_and(|op| {
                let wanted = step.operands.iter().map(|&operand| values.get(operand));
                let same = module.name(op) == step.name
                    && module.operands(op).iter().map(Some).eq(wanted)
                    && module.regions(op).is_empty()
                    && module.attr_dictionary(op)
                        == module.ops[op.index()].info.complete(step.attrs.clone());
                values.extend(module.results(op));
                same
            })
        };
        self.steps.iter().all(is_step)
            && module.types(&values) == self.types
            && ops.next().is_some_and(|end| {
                module.operands(end) == [values[self.yielded]]
                    && module.attrs(end).is_empty()
                    && module.name(end) == "linalg.yield"
            })
    }
}
