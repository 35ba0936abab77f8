//! Lowers a function, a pattern, or a piece of either.

use super::assembler::{Assembler, Label};
use super::{Chunk, Instruction, Lowering, Operand, Register, Unit};
use crate::Program;
use crate::code::{Const, Evaluation, Expr, ExprKind, FunctionId, Slot, Stmt};
use crate::matcher::{Step, StepKind};

/// What a value is wanted for.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Register(Register),
    /// To jump if it is this.
    Jump(bool, Label),
}

/// The function whose code is being lowered, which may be an inlined one.
pub(super) struct Frame {
    /// Where each slot lies, if that is not the register of its number.
    pub moved: Vec<Operand>,
    /// What `return` does with its value, and where it goes.
    pub exit: (Goal, Label),
    /// Where `break` and `continue` go, the innermost last.
    pub loops: Vec<(Label, Label)>,
}

pub(super) struct Lowerer<'a> {
    pub program: &'a Program,
    pub lowering: Lowering<'a>,
    pub out: Assembler,
    pub frame: Frame,
    /// The function of the chunk, and those that are being inlined into it.
    pub functions: Vec<FunctionId>,
    /// How many expressions the outermost call that is being inlined has brought in.
    pub inlined: usize,
    /// Variables that a new op's region assigns to, which may happen in the middle of an expression.
    pub volatile: Vec<Slot>,
}

/// A piece of code, to be run in a copy of the frame that it is from.
pub enum Fragment<'a> {
    Expr(&'a Expr),
    /// Only a `return` leaves it by its last instruction.
    Stmt(&'a Stmt),
}

impl Fragment<'_> {
    pub fn lower(self, program: &Program, slots: usize, lowering: Lowering) -> Chunk {
        let mut lowerer = Lowerer::new(program, slots, lowering);
        match self {
            Fragment::Expr(expr) => lowerer.value_entry(expr),
            Fragment::Stmt(statement) => lowerer.body_entry(std::slice::from_ref(statement)),
        }
        lowerer.out.finish()
    }
}

pub(super) fn unit(program: &Program, unit: Unit, lowering: Lowering) -> Chunk {
    match unit {
        Unit::Function(id) => {
            let function = &program.functions[id];
            let mut lowerer = Lowerer::new(program, function.slots, lowering);
            lowerer.functions.push(id);
            lowerer.body_entry(&function.body);
            if let Evaluation::Analysis { initial } = &function.evaluation {
                lowerer.value_entry(initial);
            }
            lowerer.out.finish()
        }
        Unit::Pattern(id) => {
            let pattern = &program.patterns[id];
            let mut lowerer = Lowerer::new(program, pattern.slots, lowering);
            lowerer.steps(&pattern.steps);
            lowerer.body_entry(&pattern.rewrite);
            pattern.cheaper.iter().for_each(|price| lowerer.value_entry(price));
            lowerer.out.finish()
        }
    }
}

impl<'a> Lowerer<'a> {
    fn new(program: &'a Program, slots: usize, lowering: Lowering<'a>) -> Self {
        let mut out = Assembler::new(slots);
        let exit = (Goal::Register(out.result()), out.label());
        let frame = Frame { moved: Vec::new(), exit, loops: Vec::new() };
        Lowerer {
            program,
            lowering,
            out,
            frame,
            functions: Vec::new(),
            inlined: 0,
            volatile: Vec::new(),
        }
    }

    fn value_entry(&mut self, expr: &Expr) {
        self.out.entry();
        self.evaluate(expr, self.out.result());
        self.out.plain(Instruction::Leave);
    }

    fn body_entry(&mut self, body: &[Stmt]) {
        let mut regions = Vec::new();
        Stmt::walk(body, &mut |_| {}, &mut |expr| {
            if let ExprKind::BuildOp(op) = &expr.kind {
                regions.extend(&op.regions);
            }
        });
        let mut note = |statement: &Stmt| {
            if let Stmt::Assign { slot, .. } = statement {
                self.volatile.push(*slot);
            }
        };
        regions.iter().for_each(|region| Stmt::walk(&region.body, &mut note, &mut |_| {}));
        self.out.entry();
        self.block(body);
        if !matches!(body.last(), Some(Stmt::Return(_))) {
            self.out.plain(Instruction::Const { to: self.out.result(), value: Const::None });
            self.out.plain(Instruction::Leave);
        }
        self.out.place(self.frame.exit.1);
        self.out.plain(Instruction::Leave);
    }

    /// The engine takes most steps by itself. A guard's result says whether it holds.
    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match &step.kind {
                StepKind::Compute { value, .. } => self.value_entry(value),
                StepKind::Guard(guard) => {
                    self.out.entry();
                    let (to, holds) = (self.out.result(), self.out.label());
                    self.guard(guard, holds);
                    for value in [false, true] {
                        self.out.plain(Instruction::Const { to, value: Const::Bool(value) });
                        self.out.plain(Instruction::Leave);
                        if !value {
                            self.out.place(holds);
                        }
                    }
                }
                StepKind::Not(inner) => {
                    self.out.entry();
                    self.steps(inner);
                }
                _ => self.out.entry(),
            }
        }
    }

    pub fn slot(&self, slot: Slot) -> Operand {
        self.frame.moved.get(slot).copied().unwrap_or((slot as Register).into())
    }

    /// A slot that is written to. Only parameters lie within tuples, and those never are.
    pub fn register(&self, slot: Slot) -> Register {
        self.slot(slot).register
    }

    /// Frees the temporaries that `lower` takes. Code nests as deep as its text does.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let top = self.out.top;
        let result = stacker::maybe_grow(128 << 10, 4 << 20, || lower(self));
        self.out.top = top;
        result
    }

    pub fn achieve(&mut self, goal: Goal, expr: &Expr) {
        match goal {
            Goal::Register(to) => self.evaluate(expr, to),
            Goal::Jump(when, label) => self.jump_if(expr, when, label),
        }
    }
}
