//! `minimize`, `pay` and `require`.
//!
//! A question is a variable that will hold a set, and asking it is a test of membership. A term's condition is
//! checked like any other, and then taken apart into the clauses of [`Term`].

use rewarp_ir::Symbol;
use rewarp_syntax::ast::{self, Name, Span};

use super::Checker;
use super::scope::Mode;
use crate::choice::{Clause, FORBID, Part, Term};
use crate::code::{BinaryOp, Comprehension, Const, Expr, ExprKind, Fold, Slot, Stmt};
use crate::program::RuleOption;
use crate::ty::Ty;

const FORMS: &str = "a cut can price `a && !b` and `a != b`, where `a` may be several questions joined by `||` or `any`, and `b` several joined by `&&` or `all`";

/// A test, and the result that is wanted of it.
type Literal = (Expr, bool);

impl<'a> Checker<'a> {
    pub(super) fn minimize(
        &mut self,
        written: &'a [(Name, ast::TypeExpr)],
        body: &'a [ast::Stmt],
        span: Span,
    ) -> Stmt {
        let span = Span { end: span.start + "minimize".len() as u32, ..span };
        if !self.frame().questions.is_empty() {
            self.error(span, "this is inside another `minimize`").note("move it to a function");
        }
        let mut questions = Vec::new();
        for (name, key) in written {
            let answers = Ty::Set(self.plain_type(key).into());
            questions.push((self.forbiddable(name, span), self.declare_slot(name, answers, false)));
        }
        let outer = std::mem::replace(&mut self.frame().questions, questions.clone());
        let body = self.in_mode(Mode::Pure, |checker| checker.statements(body));
        self.frame().questions = outer;
        let mut early = Vec::new();
        Stmt::walk(&body, &mut |_| {}, &mut |expr| {
            early.extend(question_in(&questions, expr).map(|_| expr.span))
        });
        for read in early {
            self.error(read, "the answers are not known until the `minimize` ends")
                .note("inside it, ask only in the condition of a `pay` or a `require`");
        }
        Stmt::Minimize { span, questions, body }
    }

    /// Lets the option `forbid` use the name.
    fn forbiddable(&mut self, name: &Name, span: Span) -> Symbol {
        let (name, options) = (Symbol::new(&name.text), &mut self.program.options);
        match options.iter_mut().find(|option| !option.forbiddable.is_empty()) {
            Some(option) if option.forbiddable.contains(&name) => {}
            Some(option) => option.forbiddable.push(name),
            None => options.push(RuleOption {
                tries: Vec::new(),
                name: FORBID.to_owned(),
                span,
                ty: Ty::String,
                choices: Vec::new(),
                forbiddable: vec![name],
                default: Const::String(Symbol::new("")),
            }),
        }
        name
    }

    pub(super) fn pay(&mut self, pay: &'a ast::Pay, span: Span) -> Stmt {
        self.in_block(|checker| {
            let literals = Vec::from_iter(checker.condition(pay.condition.as_ref()));
            let price = Some(checker.expect(&pay.price, &Ty::Float));
            let mut term = Term {
                span,
                price,
                name: None,
                subject: None,
                details: Vec::new(),
                clauses: Vec::new(),
            };
            if let Some((name, arguments)) = &pay.item {
                let mut values = arguments.iter().map(|argument| checker.expr(argument, None));
                let subject = values.next();
                term.details = values.map(|detail| detail.expr).collect();
                let is_in_ir =
                    |ty: &Ty| matches!(ty, Ty::Op(_) | Ty::Value | Ty::Handle("Use") | Ty::Never);
                term.subject = subject
                    .filter(|subject| subject.ty.contains(&is_in_ir))
                    .map(|subject| subject.expr);
                if term.subject.is_none() {
                    checker.error(
                        name.span,
                        "the first argument has to hold the op or value that this is paid for",
                    );
                }
                term.name = Some(checker.forbiddable(name, span));
            }
            checker.terms(term, literals)
        })
    }

    pub(super) fn require(&mut self, require: &'a ast::Require, span: Span) -> Stmt {
        self.in_block(|checker| {
            let mut literals = Vec::from_iter(checker.condition(require.condition.as_ref()));
            literals.push((checker.expect(&require.required, &Ty::Bool), false));
            let details =
                require.reason.iter().map(|reason| checker.expr(reason, None).expr).collect();
            let term =
                Term { span, price: None, name: None, subject: None, details, clauses: Vec::new() };
            checker.terms(term, literals)
        })
    }

    fn condition(&mut self, condition: Option<&'a ast::Expr>) -> Option<Literal> {
        let test = self.expect(condition?, &Ty::Bool);
        self.assume(condition?, true);
        Some((test, true))
    }

    /// The terms that pay if all the literals hold. That is two of them for `a != b`.
    fn terms(&mut self, term: Term, literals: Vec<Literal>) -> Stmt {
        let questions = self.frame().questions.clone();
        if questions.is_empty() {
            self.error(term.span, "this belongs inside a `minimize`");
        }
        match Splitter(&questions).terms(term, literals) {
            Ok(terms) => Stmt::Terms(terms),
            Err((span, fault)) => {
                self.error(span, format!("a minimum cut cannot express this: {fault}")).note(FORMS);
                Stmt::Terms(Vec::new())
            }
        }
    }
}

fn question_in(questions: &[(Symbol, Slot)], expr: &Expr) -> Option<usize> {
    questions.iter().position(|&(_, own)| matches!(expr.kind, ExprKind::Slot(slot) if slot == own))
}

struct Splitter<'q>(&'q [(Symbol, Slot)]);

type Split<T> = Result<T, (Span, &'static str)>;

impl Splitter<'_> {
    fn terms(&self, term: Term, mut pending: Vec<Literal>) -> Split<Vec<Term>> {
        let mut terms = vec![term];
        pending.reverse();
        while let Some((expr, holds)) = pending.pop() {
            let span = expr.span;
            match expr.kind {
                _ if !self.asks(&expr) => self.add(&mut terms, (expr, holds))?,
                ExprKind::Not(inner) => pending.push((*inner, !holds)),
                ExprKind::Binary(operator, left, right) if operator == conjunction(holds) => {
                    pending.extend([(*right, holds), (*left, holds)])
                }
                ExprKind::Binary(
                    operator @ (BinaryOp::Equal | BinaryOp::NotEqual),
                    left,
                    right,
                ) => {
                    if [&left, &right].iter().any(|side| is_compound(side)) || terms.len() > 1 {
                        return Err((
                            span,
                            "`==` and `!=` compare single questions, once in a term",
                        ));
                    }
                    let differ = (operator == BinaryOp::NotEqual) == holds;
                    let mut other = terms.clone();
                    for (terms, answer) in [(&mut terms, true), (&mut other, false)] {
                        self.add(terms, ((*left).clone(), answer))?;
                        self.add(terms, ((*right).clone(), answer != differ))?;
                    }
                    terms.extend(other);
                }
                _ => self.add(&mut terms, (expr, holds))?,
            }
        }
        Ok(terms)
    }

    fn add(&self, terms: &mut [Term], literal: Literal) -> Split<()> {
        let (span, mut clause) = (literal.0.span, Clause { answer: None, parts: Vec::new() });
        self.gather(literal, &mut clause)?;
        for term in terms {
            match clause
                .answer
                .filter(|_| term.clauses.iter().any(|other| other.answer == clause.answer))
            {
                Some(true) => {
                    return Err((span, "it costs something only if two answers are both yes"));
                }
                Some(false) => {
                    return Err((span, "it costs something only if two answers are both no"));
                }
                None => term.clauses.push(clause.clone()),
            }
        }
        Ok(())
    }

    /// Adds the alternatives by which a literal can hold.
    fn gather(&self, (expr, holds): Literal, clause: &mut Clause) -> Split<()> {
        let span = expr.span;
        let (part, answer) = match expr.kind {
            _ if !self.asks(&expr) => (Part::Known(expr, holds), None),
            ExprKind::Not(inner) => return self.gather((*inner, !holds), clause),
            ExprKind::Binary(operator, left, right) if operator == conjunction(!holds) => {
                self.gather((*left, holds), clause)?;
                return self.gather((*right, holds), clause);
            }
            ExprKind::Comprehension(each)
                if matches!((&each.fold, holds), (Fold::Any, true) | (Fold::All, false)) =>
            {
                let (question, value, answer) = self.question((each.value, holds))?;
                let keys = Comprehension { fold: Fold::List, value, clauses: each.clauses };
                (
                    Part::Keys(question, Expr { kind: ExprKind::Comprehension(keys.into()), span }),
                    Some(answer),
                )
            }
            _ => {
                let (question, key, answer) = self.question((expr, holds))?;
                (Part::Key(question, key), Some(answer))
            }
        };
        if answer.is_some() && clause.answer.is_some_and(|earlier| Some(earlier) != answer) {
            return Err((span, "it costs something if one answer is yes or another is no"));
        }
        clause.answer = clause.answer.or(answer);
        clause.parts.push(part);
        Ok(())
    }

    /// The question, its key, and the answer that is wanted.
    fn question(&self, (expr, holds): Literal) -> Split<(usize, Expr, bool)> {
        match expr.kind {
            ExprKind::Not(inner) => self.question((*inner, !holds)),
            ExprKind::Binary(BinaryOp::In, key, set)
                if let Some(question) = question_in(self.0, &set) =>
            {
                Ok((question, *key, holds))
            }
            _ => Err((expr.span, "it combines questions in another way than a cut can")),
        }
    }

    fn asks(&self, expr: &Expr) -> bool {
        let mut asks = false;
        expr.walk(&mut |part| asks |= question_in(self.0, part).is_some());
        asks
    }
}

/// The operator whose two sides both have to come out as `holds`, if the whole does.
fn conjunction(holds: bool) -> BinaryOp {
    if holds { BinaryOp::And } else { BinaryOp::Or }
}

fn is_compound(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..))
}
