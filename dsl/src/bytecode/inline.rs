//! Puts the bodies of small functions in place of their calls.

use super::lower::{Frame, Goal, Lowerer};
use super::{Instruction, Operand};
use crate::BuiltinKind;
use crate::code::{Const, Evaluation, Expr, ExprKind, FunctionId, Span, Stmt};

/// The most expressions of an inlined function.
const MAX_SIZE: usize = 48;
/// The same with all that is inlined into it, at any depth.
const MAX_TOTAL_SIZE: usize = 6 * MAX_SIZE;
const MAX_DEPTH: usize = 5;
/// A frame is swept after each call, so a large one takes no more variables.
const MAX_REGISTERS: u32 = 160;
/// The builtins, beside fields that give one thing, that take less time than looking up a remembered result.
const QUICK_BUILTINS: [&str; 9] = [
    "len",
    "attribute",
    "has_one_use",
    "is_used",
    "is_live",
    "is_declared",
    "min",
    "max",
    "operand_use",
];

impl Lowerer<'_> {
    /// Lowers a call without making one, or else returns false.
    pub fn inline(&mut self, id: FunctionId, arguments: &[Expr], goal: Goal, span: Span) -> bool {
        let function = &self.program.functions[id];
        let is_remembered = match function.evaluation {
            Evaluation::EachCall => false,
            Evaluation::CachedUntilChange => true,
            _ => return false,
        };
        let mut room = MAX_SIZE;
        if self.lowering.is_observed
            || self.inlined > MAX_TOTAL_SIZE
            || self.functions.len() > MAX_DEPTH
            || self.out.top > MAX_REGISTERS
            || !self.fits(id, is_remembered, &mut room)
        {
            return false;
        }
        let mut moved: Vec<Operand> = self.operands(arguments).into();
        moved.resize_with(function.slots, || self.out.temporary().into());
        let end = self.out.label();
        let caller = std::mem::replace(
            &mut self.frame,
            Frame { moved, exit: (goal, end), loops: Vec::new() },
        );
        let is_outermost = self.inlined == 0;
        self.inlined += MAX_SIZE - room;
        self.functions.push(id);
        self.out.enter_call(span);
        self.block(&function.body);
        if let Goal::Register(to) = goal
            && !matches!(function.body.last(), Some(Stmt::Return(_)))
        {
            self.out.plain(Instruction::Const { to, value: Const::None });
        }
        self.out.place(end);
        self.out.leave_call();
        self.functions.pop();
        if is_outermost {
            self.inlined = 0;
        }
        self.frame = caller;
        true
    }

    /// Is the function within `room`, and made of plain statements? One whose result would be remembered has to be
    /// `quick`: all its work is in calls that are remembered in their turn, so no recursion gets slower.
    fn fits(&self, id: FunctionId, quick: bool, room: &mut usize) -> bool {
        let function = &self.program.functions[id];
        if self.functions.contains(&id) || !function.captures.is_empty() || function.slots > *room {
            return false;
        }
        let (mut is_plain, mut exprs) = (true, Vec::new());
        let mut look = |statement: &Stmt| {
            is_plain &=
                matches!(statement, Stmt::Let(..) | Stmt::Return(_) | Stmt::If(..) | Stmt::Expr(_));
        };
        Stmt::walk(&function.body, &mut look, &mut |expr| exprs.push(expr));
        let Some(left) = room.checked_sub(exprs.len() + 1).filter(|_| is_plain) else {
            return false;
        };
        *room = left;
        exprs.iter().all(|expr| match &expr.kind {
            ExprKind::BuildOp(_) => false,
            _ if !quick => true,
            ExprKind::Call(callee, _) => match self.program.functions[*callee].evaluation {
                Evaluation::EachCall => self.fits(*callee, quick, room),
                Evaluation::Interface(_) => false,
                _ => true,
            },
            ExprKind::Builtin(index, _) => {
                let builtin = self.lowering.builtins[*index];
                let gives_one =
                    builtin.kind == BuiltinKind::Field && !builtin.signature.contains("List<");
                gives_one
                    || QUICK_BUILTINS.contains(&builtin.name())
                    || self.ir_list(expr).is_some()
            }
            ExprKind::CallValue(..)
            | ExprKind::Comprehension(_)
            | ExprKind::Function(..)
            | ExprKind::List(_)
            | ExprKind::Map(_)
            | ExprKind::BuildAttr(..) => false,
            _ => true,
        })
    }
}
