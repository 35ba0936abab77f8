//! Reads guards for what they want. It follows one path through their code and takes what is
//! plain: that a value is a constant, has some kind of type, or comes from some op. Whatever it
//! misses, or gets wrong, is left to the search.

use rewarp_dsl::code::{
    BinaryOp, Binding, Classes, Codec, Comprehension, Const, Expr, ExprKind, Fold, Generator, Stmt,
};
use rewarp_dsl::matcher::{Access, Select};
use rewarp_ir::Symbol;

use super::{Link, Reader, Term};
use crate::generate::sketch::{Role, Source, TypeConstraint};

/// What a call costs, so that recursion ends soon.
const CALL_FUEL: usize = 20;

fn bind(binding: &Binding, term: Term, slots: &mut [Term]) {
    match (binding, term) {
        (Binding::Slot(slot), term) => slots[*slot] = term,
        (Binding::Tuple(bindings, _), Term::Tuple(parts)) => {
            bindings.iter().zip(parts).for_each(|(binding, part)| bind(binding, part, slots))
        }
        _ => {}
    }
}

/// Does this say no, whatever the IR is?
fn refuses(result: &Expr) -> bool {
    matches!(result.kind, ExprKind::Const(Const::None | Const::Bool(false)))
}

/// How many arms of a chain of conditions may say yes. Each is followed as often as any other.
fn ways(result: &Expr) -> usize {
    match &result.kind {
        ExprKind::If(_, yes, no) => usize::from(!refuses(yes)) + ways(no),
        _ => usize::from(!refuses(result)),
    }
}

impl Reader<'_> {
    /// What `expr` stands for. A condition is made to be `wanted`, where that is plain how.
    pub(super) fn evaluate(
        &mut self,
        expr: &Expr,
        slots: &mut [Term],
        wanted: Option<bool>,
    ) -> Term {
        match expr.kind {
            ExprKind::Const(constant) => Term::Const(constant),
            ExprKind::Slot(slot) => slots[slot].clone(),
            _ if self.fuel == 0 => Term::Unknown,
            _ => {
                self.fuel -= 1;
                self.compound(expr, slots, wanted).unwrap_or_default()
            }
        }
    }

    fn evaluate_all(&mut self, parts: &[Expr], slots: &mut [Term]) -> Vec<Term> {
        parts.iter().map(|part| self.evaluate(part, slots, None)).collect()
    }

    fn compound(&mut self, expr: &Expr, slots: &mut [Term], wanted: Option<bool>) -> Option<Term> {
        Some(match &expr.kind {
            ExprKind::Not(inner) => {
                self.evaluate(inner, slots, wanted.map(|wanted| !wanted)).negated()
            }
            ExprKind::Required(inner, _) | ExprKind::ToFloat(inner) => {
                self.evaluate(inner, slots, wanted)
            }
            ExprKind::Negate(inner) => match self.evaluate(inner, slots, None) {
                Term::Const(Const::Int(value)) => Term::Const(Const::Int(value.wrapping_neg())),
                Term::Const(Const::Float(value)) => Term::Const(Const::Float(-value)),
                _ => return None,
            },
            ExprKind::Let(slot, value, body) => {
                slots[*slot] = self.evaluate(value, slots, None);
                self.evaluate(body, slots, wanted)
            }
            ExprKind::If(condition, yes, no) => {
                let is_taken = !refuses(yes) && self.tape.one_in(1 + ways(no));
                self.evaluate(condition, slots, Some(is_taken));
                self.evaluate(if is_taken { yes } else { no }, slots, wanted)
            }
            ExprKind::Binary(op, left, right) => {
                return self.binary(*op, [left, right], slots, wanted);
            }
            ExprKind::Is(subject, classes) if wanted == Some(true) => {
                let subject = self.evaluate(subject, slots, None);
                self.classify(&subject, classes)?;
                return None;
            }
            ExprKind::List(parts) => Term::Tuple(self.evaluate_all(parts, slots)),
            ExprKind::Element(tuple, index) => self.evaluate(tuple, slots, None).at(*index)?,
            ExprKind::Index(list, index) => {
                match (self.evaluate(list, slots, None), self.evaluate(index, slots, None)) {
                    (list, Term::Const(Const::Int(index @ 0..16))) => {
                        self.item(&list, index as usize)?
                    }
                    _ => return None,
                }
            }
            ExprKind::Read(owner, access) => {
                let owner = self.evaluate(owner, slots, None);
                self.read(&owner, *access)?
            }
            ExprKind::Decode(attr, codec) => {
                let attr = self.evaluate(attr, slots, None);
                match (codec, wanted) {
                    (Codec::Flag | Codec::Bool, Some(true)) => {
                        self.unify(&attr, &Term::Const(Const::Bool(true))).map(|()| attr)?
                    }
                    _ => attr,
                }
            }
            ExprKind::Builtin(builtin, arguments) => {
                let arguments = self.evaluate_all(arguments, slots);
                self.builtin(rewarp_rewrite::declarations()[*builtin].name(), &arguments)?
            }
            ExprKind::Call(function, arguments) => {
                let (function, mut frame) =
                    (&self.program.functions[*function], self.evaluate_all(arguments, slots));
                self.fuel = self.fuel.checked_sub(CALL_FUEL)?;
                frame.resize(function.slots.max(frame.len()), Term::Unknown);
                self.run(&function.body, &mut frame, wanted)?
            }
            ExprKind::Comprehension(comprehension) => {
                return self.comprehension(comprehension, slots, wanted);
            }
            _ => return None,
        })
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        sides: [&Expr; 2],
        slots: &mut [Term],
        wanted: Option<bool>,
    ) -> Option<Term> {
        match (op, wanted) {
            (BinaryOp::And, Some(true)) | (BinaryOp::Or, Some(false)) => {
                sides.into_iter().for_each(|side| drop(self.evaluate(side, slots, wanted)))
            }
            (BinaryOp::And | BinaryOp::Or, _) => {
                let side = self.tape.pick(&sides);
                self.evaluate(side, slots, wanted);
            }
            (BinaryOp::OrElse, _) => return Some(self.evaluate(sides[0], slots, wanted)),
            _ => {
                let [left, right] = sides.map(|side| self.evaluate(side, slots, None));
                match (op, wanted?, &right) {
                    (BinaryOp::Equal, true, _) | (BinaryOp::NotEqual, false, _) => {
                        self.unify(&left, &right)?
                    }
                    (BinaryOp::Equal | BinaryOp::NotEqual, _, Term::Const(Const::None)) => {
                        self.require(&left)
                    }
                    (BinaryOp::In, true, &Term::Attr(node, name)) => {
                        self.add_flag(node, name, &left)?
                    }
                    (BinaryOp::In, true, _) => {
                        self.some_item(&right).and_then(|item| self.unify(&left, &item))?
                    }
                    (_, wanted, _) => self.bound(op, wanted, [&left, &right])?,
                }
            }
        }
        None
    }

    /// Keeps a constant on the wanted side of the number that it is compared with.
    fn bound(&mut self, op: BinaryOp, wanted: bool, sides: [&Term; 2]) -> Option<()> {
        let (is_less, is_strict) = match op {
            BinaryOp::Less => (true, true),
            BinaryOp::LessEqual => (true, false),
            BinaryOp::Greater => (false, true),
            BinaryOp::GreaterEqual => (false, false),
            _ => return None,
        };
        let (node, limit, is_below) = match sides {
            [&Term::Number(node), &Term::Const(Const::Int(n))] => (node, n, is_less == wanted),
            [&Term::Const(Const::Int(n)), &Term::Number(node)] => (node, n, is_less != wanted),
            _ => return None,
        };
        let (result, gap) = (*self.sketch.ports(node).last()?, i64::from(is_strict == wanted));
        let role = &mut self.sketch.vars[result].role;
        let (low, high) = match *role {
            Role::Any => (i64::MIN, i64::MAX),
            Role::Within(low, high) => (low, high),
            _ => return None,
        };
        *role = match is_below {
            true => Role::Within(low, high.min(limit.saturating_sub(gap))),
            false => Role::Within(low.max(limit.saturating_add(gap)), high),
        };
        Some(())
    }

    fn add_flag(&mut self, node: usize, name: Symbol, flag: &Term) -> Option<()> {
        let Term::Const(Const::String(flag)) = *flag else { return None };
        let spec = self.sketch.nodes[node].spec?.attr(&name)?.kind.as_enum()?;
        let mut flags =
            self.sketch.attr(node, &name).and_then(|attr| spec.cases_of(attr)).unwrap_or_default();
        flags.push(flag);
        flags.extend(
            self.tape.choose(&spec.cases).filter(|_| self.tape.one_in(4)).map(|case| case.0),
        );
        let place = self.sketch.attr_place(node, name);
        self.sketch.attrs[place] = Some(spec.attr_of(&spec.join(&flags))?);
        Some(())
    }

    /// What the statements return.
    fn run(
        &mut self,
        statements: &[Stmt],
        slots: &mut [Term],
        wanted: Option<bool>,
    ) -> Option<Term> {
        for statement in statements {
            match statement {
                Stmt::Let(binding, value) => {
                    bind(binding, self.evaluate(value, slots, None), slots)
                }
                Stmt::Where(guard) => drop(self.evaluate(&guard.condition, slots, Some(true))),
                Stmt::Return(value) => return Some(self.evaluate(value, slots, wanted)),
                Stmt::If(arms, otherwise) => {
                    let taken = arms.iter().find(|(condition, body)| {
                        let is_taken = !matches!(&body[..], [Stmt::Return(result)] if refuses(result)) && self.tape.one_in(2);
                        self.evaluate(condition, slots, Some(is_taken));
                        is_taken
                    });
                    if let Some(result) =
                        self.run(taken.map_or(otherwise, |arm| &arm.1), slots, wanted)
                    {
                        return Some(result);
                    }
                }
                _ => {}
            }
        }
        None
    }

    /// Makes one item pass, or for `all` each item that is there so far.
    fn comprehension(
        &mut self,
        comprehension: &Comprehension,
        slots: &mut [Term],
        wanted: Option<bool>,
    ) -> Option<Term> {
        let Comprehension { fold, value, clauses } = comprehension;
        if let (Fold::All, Some(true), [Generator::For(binding, list)]) =
            (fold, wanted, &clauses[..])
        {
            let Term::Values(groups, from) = self.evaluate(list, slots, None) else { return None };
            for var in self.sketch.items(&groups).into_iter().skip(from) {
                bind(binding, Term::Value(var), slots);
                self.evaluate(value, slots, wanted);
            }
            return None;
        }
        matches!((fold, wanted), (Fold::Any, Some(true)) | (Fold::First, _)).then_some(())?;
        for clause in clauses {
            match clause {
                Generator::For(binding, list) => {
                    let list = self.evaluate(list, slots, None);
                    bind(binding, self.some_item(&list)?, slots);
                }
                Generator::Let(binding, value) => {
                    bind(binding, self.evaluate(value, slots, None), slots)
                }
                Generator::If(condition) => drop(self.evaluate(condition, slots, Some(true))),
            }
        }
        Some(self.evaluate(value, slots, wanted))
    }

    fn item(&mut self, list: &Term, index: usize) -> Option<Term> {
        match list {
            Term::Values(groups, from) => {
                self.sketch.at(groups, from + index, self.tape).map(Term::Value)
            }
            Term::Types(groups, from) => {
                self.sketch.at(groups, from + index, self.tape).map(Term::Type)
            }
            Term::Bodies(node) => {
                (index < self.sketch.nodes[*node].bodies.len()).then_some(Term::Body(*node, index))
            }
            Term::Body(..) => Some(list.clone()),
            Term::Ops(link) => Some(self.add_op(*link)),
            _ => list.clone().at(index),
        }
    }

    fn some_item(&mut self, list: &Term) -> Option<Term> {
        let count = match list {
            Term::Values(groups, from) | Term::Types(groups, from) => {
                self.sketch.items(groups).len().saturating_sub(*from)
            }
            Term::Bodies(node) => self.sketch.nodes[*node].bodies.len(),
            Term::Tuple(parts) => parts.len(),
            _ => 1,
        };
        let index = self.tape.below(count);
        self.item(list, index)
    }

    fn builtin(&mut self, name: &str, arguments: &[Term]) -> Option<Term> {
        let subject = arguments.first()?;
        Some(match (name, subject) {
            ("type" | "types", _) => self.read(subject, Access::Type)?,
            ("definer", Term::Value(_)) => self.read(subject, Access::Definer)?,
            ("owner", &Term::Value(var)) => self.add_op(Link::Owns(var)),
            ("operands", _) => self.read(subject, Access::Operand(Select::All))?,
            ("results", _) => self.read(subject, Access::Result(Select::All))?,
            ("arguments", _) => self.read(subject, Access::Argument(Select::All))?,
            ("terminator", _) => self.read(subject, Access::Terminator)?,
            ("body", _) => self.read(subject, Access::Body(0))?,
            ("first", _) => self.item(subject, 0)?,
            ("element", &Term::Type(var)) => Term::Element(var),
            ("rank", &Term::Type(var)) => Term::Rank(var),
            ("encoding", &Term::Type(var)) => Term::Encoding(var),
            // A use stands for its op, which is all that is followed from it.
            ("users" | "uses", &Term::Value(var)) => Term::Ops(Link::Uses(var)),
            ("users" | "uses", Term::Op(_)) => self
                .read(subject, Access::Result(Select::At(0)))
                .and_then(|result| self.builtin(name, &[result]))?,
            ("owner", Term::Op(_)) | ("blocks", Term::Body(..)) | ("splat", Term::Attr(..)) => {
                subject.clone()
            }
            ("owner", &Term::Body(node, _)) => self.known_op(node),
            ("ops", &Term::Body(node, region)) => Term::Ops(Link::Inside(node, region)),
            ("constant" | "int" | "float", &Term::Value(var)) => {
                if self.sketch.is_free(var) && !self.tape.one_in(16) {
                    self.classify(
                        subject,
                        &Classes { names: vec![Symbol::new("arith.constant")], traits: Vec::new() },
                    )?;
                }
                let Source::Result(node) = self.sketch.vars[var].source else { return None };
                self.number(name, node)?
            }
            ("int" | "float", &Term::Attr(node, attr)) if attr == "value" => {
                self.number(name, node)?
            }
            ("int" | "float" | "bool" | "string" | "ints", Term::Attr(..)) => subject.clone(),
            (_, &Term::Op(op)) => return self.neighbour(name, op, arguments.get(1)),
            _ => return None,
        })
    }

    /// The value of a constant op, read as `kind`.
    pub(super) fn number(&mut self, kind: &str, node: usize) -> Option<Term> {
        let classes: &[&str] = match kind {
            "constant" => return Some(Term::Attr(node, Symbol::new("value"))),
            "int" => &["integer", "index"],
            _ => &["float"],
        };
        let result = *self.sketch.ports(node).last()?;
        if !self.tape.one_in(16) {
            self.sketch.constrain(
                result,
                TypeConstraint::ElementClass(classes.iter().copied().map(Symbol::new).collect()),
            );
        }
        Some(Term::Number(node))
    }

    fn neighbour(&mut self, name: &str, op: usize, second: Option<&Term>) -> Option<Term> {
        let node = self.ops[op].1?;
        let known = |reader: &mut Self, node: Option<usize>, link| match node {
            Some(node) => reader.known_op(node),
            None => reader.add_op(link),
        };
        Some(match (name, second) {
            ("parent", _) => known(
                self,
                self.sketch.nodes[node].parent.map(|parent| parent.0),
                Link::Around(node),
            ),
            ("previous", _) => known(self, self.sketch.nodes[node].previous, Link::Precedes(node)),
            ("next", _) => known(
                self,
                self.sketch.nodes.iter().position(|other| other.previous == Some(node)),
                Link::Follows(node),
            ),
            ("ancestors", _) => Term::Ops(Link::Around(node)),
            ("regions" | "blocks", _) => Term::Bodies(node),
            ("walk", _) if !self.sketch.nodes[node].bodies.is_empty() => {
                Term::Ops(Link::Inside(node, 0))
            }
            ("attribute", Some(&Term::Const(Const::String(name)))) => Term::Attr(node, name),
            _ => return None,
        })
    }
}

impl Term {
    fn at(self, index: usize) -> Option<Term> {
        if let Term::Tuple(parts) = self { parts.into_iter().nth(index) } else { None }
    }

    fn negated(self) -> Term {
        if let Term::Const(Const::Bool(value)) = self {
            Term::Const(Const::Bool(!value))
        } else {
            Term::Unknown
        }
    }
}
