//! Lowers `minimize` and its terms.

use rewarp_ir::Symbol;

use super::Instruction as I;
use super::assembler::Label;
use super::lower::Lowerer;
use crate::choice::{Clause, Part, Term};
use crate::code::{Slot, Span, Stmt};

impl Lowerer<'_> {
    pub fn minimize(&mut self, span: Span, questions: &[(Symbol, Slot)], body: &[Stmt]) {
        self.out.enter(I::Minimize, span);
        self.block(body);
        let questions = questions.iter().map(|&(name, slot)| (name, self.register(slot))).collect();
        self.out.emit(I::Solve { questions }, span);
        self.out.leave();
    }

    pub fn term(&mut self, term: &Term) {
        let end = self.out.label();
        self.out.plain(I::BeginTerm);
        term.clauses.iter().for_each(|clause| self.scoped(|lowerer| lowerer.clause(clause, end)));
        let price = term.price.as_ref().map(|price| self.operand(price));
        let span = term.price.as_ref().map_or(term.span, |price| price.span);
        self.out.emit(I::AddTerm { price, span: term.span.into(), target: end.id }, span);
        let subject = term.subject.as_ref().map(|subject| self.operand(subject));
        self.out.plain(I::Describe { name: term.name, subject, target: end.id });
        let (to, items) = (self.out.temporary(), self.operands(&term.details));
        self.out.plain(I::List { to, items });
        self.out.plain(I::Detail { details: to.into() });
        self.out.place(end);
    }

    /// Jumps to `unpaid` if the clause cannot hold.
    fn clause(&mut self, clause: &Clause, unpaid: Label) {
        let (holds, answer, mut is_first) = (self.out.label(), clause.answer == Some(true), true);
        for part in &clause.parts {
            match part {
                Part::Known(test, wanted) => self.jump_if(test, *wanted, holds),
                Part::Key(question, written) | Part::Keys(question, written) => {
                    let (question, key, is_list) =
                        (*question as u16, self.operand(written), matches!(part, Part::Keys(..)));
                    self.out.emit(
                        I::Ask { question, key, is_list, is_first, answer, target: holds.id },
                        written.span,
                    );
                    is_first = false;
                }
            }
        }
        self.out.plain(match is_first {
            true => I::Jump { target: unpaid.id },
            false => I::EndClause { answer, target: unpaid.id },
        });
        self.out.place(holds);
    }
}
