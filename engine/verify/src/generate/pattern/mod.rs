//! Runs a pattern backwards: where the matcher would look at the IR, this makes the IR so.

mod guards;
mod unify;

use rewarp_dsl::Program;
use rewarp_dsl::code::{Classes, Const};
use rewarp_dsl::matcher::{Access, Select, Sink, StepKind, Test};
use rewarp_dsl::program::Pattern;
use rewarp_ir::{Symbol, Trait};

use super::catalog;
use super::sketch::{ListId, NodeId, Side, Sketch, Source, TypeConstraint, Var, ensure};
use super::tape::Tape;
use super::vocabulary::Vocabulary;

/// What a slot of the pattern stands for.
#[derive(Clone, Debug, Default)]
enum Term {
    #[default]
    Unknown,
    Const(Const),
    Tuple(Vec<Term>),
    /// An index into [`Reader::ops`].
    Op(usize),
    Value(Var),
    /// What these groups hold, from a position on.
    Values(Vec<ListId>, usize),
    Type(Var),
    Types(Vec<ListId>, usize),
    Element(Var),
    Rank(Var),
    Encoding(Var),
    /// An op's attribute, or what it stands for.
    Attr(NodeId, Symbol),
    /// The number that a constant op gives, which may be one for all elements.
    Number(NodeId),
    /// A region of an op, or its block.
    Body(NodeId, usize),
    Bodies(NodeId),
    /// Some ops, each of which is tied to the rest so.
    Ops(Link),
}

/// How an op is tied to the rest of the sketch.
#[derive(Clone, Copy, Debug)]
enum Link {
    None,
    Defines(Var),
    /// It gives the value as a result, or as an argument of one of its blocks.
    Owns(Var),
    Uses(Var),
    Ends(NodeId, usize),
    Inside(NodeId, usize),
    Around(NodeId),
    Precedes(NodeId),
    Follows(NodeId),
}

struct Reader<'a> {
    program: &'a Program,
    vocabulary: &'a Vocabulary,
    tape: &'a mut Tape,
    sketch: Sketch,
    /// An op becomes a node once something needs its name.
    ops: Vec<(Link, Option<NodeId>)>,
    /// How much more of the guards' code is looked at.
    fuel: usize,
}

/// A sketch whose first node the pattern is likely to match.
pub(super) fn sketch(
    program: &Program,
    pattern: &Pattern,
    vocabulary: &Vocabulary,
    tape: &mut Tape,
) -> Option<Sketch> {
    let fuel = tape.pick(&[300, 300, 60, 300, 20, 0]);
    let mut reader =
        Reader { program, vocabulary, tape, sketch: Sketch::default(), ops: Vec::new(), fuel };
    let mut slots = vec![Term::Unknown; pattern.slots];
    slots[pattern.root] = reader.add_op(Link::None);
    for step in &pattern.steps {
        reader.step(&step.kind, &mut slots)?;
    }
    reader.finish()
}

impl Reader<'_> {
    fn step(&mut self, step: &StepKind, slots: &mut [Term]) -> Option<()> {
        match step {
            StepKind::Read { from, access, to } => {
                let found = self.read(&slots[*from].clone(), *access)?;
                self.require(&found);
                self.sink(*to, found, slots)
            }
            StepKind::Either { from, to } => {
                let first = self.tape.below(2);
                (0..2).try_for_each(|at| self.sink(to[at], slots[from[at ^ first]].clone(), slots))
            }
            StepKind::Users { from, to } => {
                let value = self.first_value(&slots[*from].clone());
                slots[*to] = self.add_op(value.map_or(Link::None, Link::Uses));
                Some(())
            }
            StepKind::Test { slot, test } => {
                if let (Term::Unknown, Test::Is(classes)) = (&slots[*slot], test)
                    && classes.names.iter().any(|name| self.program.registry.op(name).is_some())
                {
                    slots[*slot] = self.add_op(Link::None);
                }
                self.test(&slots[*slot].clone(), test)
            }
            StepKind::Compute { value, to } => {
                // What a pattern spells out as an attribute is not left to chance.
                let spare = self.fuel;
                self.fuel = spare.max(8);
                let found = self.evaluate(value, slots, None);
                self.fuel = self.fuel.min(spare);
                self.sink(*to, found, slots)
            }
            StepKind::Guard(guard) => {
                self.evaluate(&guard.condition, slots, Some(true));
                Some(())
            }
            StepKind::Not(_) => Some(()),
        }
    }

    fn sink(&mut self, sink: Sink, found: Term, slots: &mut [Term]) -> Option<()> {
        match (sink, slots[sink.slot()].clone()) {
            (Sink::Bind(slot), _) | (Sink::Compare(slot), Term::Unknown) => slots[slot] = found,
            (Sink::Compare(_), bound) => self.unify(&bound, &found)?,
        }
        Some(())
    }

    fn add_op(&mut self, link: Link) -> Term {
        self.ops.push((link, None));
        Term::Op(self.ops.len() - 1)
    }

    fn known_op(&mut self, node: NodeId) -> Term {
        self.ops.push((Link::None, Some(node)));
        Term::Op(self.ops.len() - 1)
    }

    /// The node of an op. If it has none yet, it gets a name from `classes`.
    fn node(&mut self, op: usize, classes: &Classes) -> Option<NodeId> {
        let (link, known) = self.ops[op];
        if let Link::Defines(var) | Link::Owns(var) = link
            && let Source::Result(node) | Source::Argument(node, _) = self.sketch.vars[var].source
        {
            return Some(node);
        } else if known.is_some() {
            return known;
        }
        let (registry, is_any) = (&self.program.registry, *classes == Classes::default());
        let name = match link {
            Link::Around(_) if is_any => catalog::control_op(self.tape, self.vocabulary),
            Link::Ends(node, _) if is_any => self.sketch.nodes[node].spec?.terminator?,
            _ => catalog::op_of(self.tape, registry, self.vocabulary, classes)?,
        };
        let node = self.sketch.add_node(name, registry);
        self.ops[op].1 = Some(node);
        self.tie(node, link).map(|()| node)
    }

    /// Makes `link` hold of the node.
    fn tie(&mut self, node: NodeId, link: Link) -> Option<()> {
        match link {
            Link::Defines(var) => self.sketch.set_source(var, Source::Result(node))?,
            Link::Owns(_) if !self.sketch.nodes[node].bodies.is_empty() && !self.tape.one_in(4) => {
            }
            Link::Owns(var) => self.sketch.set_source(var, Source::Result(node))?,
            Link::Ends(owner, region) => self.sketch.terminate(owner, region, node)?,
            Link::Inside(owner, region) => self.sketch.nodes[node].parent = Some((owner, region)),
            Link::Around(_) if self.sketch.nodes[node].has_trait(Trait::FunctionLike) => {}
            Link::Around(inner) => self.enclose(inner, node)?,
            Link::Precedes(next) => self.sketch.nodes[next].previous = Some(node),
            Link::Follows(previous) => self.sketch.nodes[node].previous = Some(previous),
            Link::None | Link::Uses(_) => {}
        }
        Some(())
    }

    /// Puts `inner`, or the op that it is in, into a region of `outer`.
    fn enclose(&mut self, mut inner: NodeId, outer: NodeId) -> Option<()> {
        while let Some((parent, _)) = self.sketch.nodes[inner].parent {
            inner = parent;
        }
        let region = self.tape.below(self.sketch.nodes[outer].bodies.len());
        ensure(inner != outer && !self.sketch.nodes[outer].bodies.is_empty())?;
        if self.sketch.nodes[inner].has_trait(Trait::Terminator) {
            return self.sketch.terminate(outer, region, inner);
        }
        self.sketch.body(outer, region);
        self.sketch.nodes[inner].parent = Some((outer, region));
        Some(())
    }

    fn any_node(&mut self, op: usize) -> Option<NodeId> {
        self.node(op, &Classes::default())
    }

    fn first_value(&mut self, term: &Term) -> Option<Var> {
        match term {
            Term::Value(var) => Some(*var),
            Term::Values(groups, from) => self.sketch.at(groups, *from, self.tape),
            _ => None,
        }
    }

    /// The groups that `access` selects from.
    fn groups(&mut self, owner: &Term, access: Access) -> Option<(Vec<ListId>, Select)> {
        match (owner, access) {
            (&Term::Op(op), Access::Operand(select) | Access::Result(select)) => {
                let node = self.any_node(op)?;
                let side = if matches!(access, Access::Operand(_)) {
                    Side::Operands
                } else {
                    Side::Results
                };
                let has_segments = side == Side::Operands
                    && self.sketch.nodes[node].spec.is_some_and(|spec| spec.has_operand_segments());
                self.sketch.nodes[node].is_sealed |= side == Side::Results;
                let select = match select {
                    Select::Tail { index, single } if has_segments => {
                        Select::Group { index, single }
                    }
                    other => other,
                };
                Some((self.sketch.groups(node, side), select))
            }
            (&Term::Body(node, region), Access::Argument(select)) => {
                Some((vec![self.sketch.body(node, region).arguments], select))
            }
            _ => None,
        }
    }

    fn read(&mut self, owner: &Term, access: Access) -> Option<Term> {
        Some(match (access, owner) {
            (_, Term::Unknown) => Term::Unknown,
            (Access::Operand(_) | Access::Result(_) | Access::Argument(_), _) => {
                let (groups, select) = self.groups(owner, access)?;
                match select {
                    Select::All => Term::Values(groups, 0),
                    Select::Tail { index, single: false } => Term::Values(groups, index),
                    Select::Group { index, single: false } => {
                        Term::Values(vec![*groups.get(index)?], 0)
                    }
                    Select::Group { index, single: true } => {
                        Term::Value(self.sketch.exactly(*groups.get(index)?, 1)?[0])
                    }
                    Select::At(index) => Term::Value(self.sketch.at(&groups, index, self.tape)?),
                    Select::Only => {
                        Term::Value(self.sketch.fill_exactly(&groups, 1, self.tape)?[0])
                    }
                    Select::Tail { index, single: true } => {
                        Term::Value(self.sketch.fill_exactly(&groups, index + 1, self.tape)?[index])
                    }
                }
            }
            (Access::Definer, _) => {
                let var = self.first_value(owner)?;
                self.add_op(Link::Defines(var))
            }
            (Access::Attr(name), &Term::Op(op)) => Term::Attr(self.any_node(op)?, name),
            (Access::Type, &Term::Value(var)) => Term::Type(var),
            (Access::Type, Term::Values(groups, from)) => Term::Types(groups.clone(), *from),
            (Access::Type, &Term::Attr(node, _))
                if self.sketch.nodes[node].has_trait(Trait::ConstantLike) =>
            {
                Term::Type(*self.sketch.ports(node).last()?)
            }
            (Access::Body(region), &Term::Op(op)) => {
                let node = self.any_node(op)?;
                self.sketch.body(node, region);
                Term::Body(node, region)
            }
            (Access::Terminator, &Term::Body(node, region)) => {
                match self.sketch.body(node, region).terminator {
                    Some(terminator) => self.known_op(terminator),
                    None => self.add_op(Link::Ends(node, region)),
                }
            }
            _ => Term::Unknown,
        })
    }

    /// Makes sure that the term is there.
    fn require(&mut self, term: &Term) {
        if let &Term::Attr(node, name) = term {
            self.sketch.attr_place(node, name);
        }
    }

    fn test(&mut self, term: &Term, test: &Test) -> Option<()> {
        match test {
            Test::Is(classes) => self.classify(term, classes),
            Test::Equals(constant) => self.unify(term, &Term::Const(*constant)),
            Test::Present => {
                self.require(term);
                Some(())
            }
            Test::Count { .. } if matches!(term, Term::Unknown) => Some(()),
            &Test::Count { of, count, exact } => {
                let (groups, _) = self.groups(term, of)?;
                if exact {
                    self.sketch.fill_exactly(&groups, count, self.tape).map(drop)
                } else {
                    self.sketch.fill(&groups, count, self.tape)
                }
            }
        }
    }

    fn classify(&mut self, term: &Term, classes: &Classes) -> Option<()> {
        let names = || classes.names.clone();
        match *term {
            Term::Op(op) => drop(self.node(op, classes)?),
            Term::Value(_) => {
                return self.read(term, Access::Definer).and_then(|op| self.classify(&op, classes));
            }
            Term::Type(var) => self.sketch.constrain(var, TypeConstraint::Class(names())),
            Term::Element(var) => self.sketch.constrain(var, TypeConstraint::ElementClass(names())),
            Term::Encoding(var) => self.sketch.constrain(var, TypeConstraint::Encoding(names())),
            _ => self.require(term),
        }
        Some(())
    }

    /// Ties up what the steps left loose.
    fn finish(mut self) -> Option<Sketch> {
        self.any_node(0)?;
        for op in 0..self.ops.len() {
            let (side, var) = match self.ops[op] {
                (Link::Owns(var), Some(node)) if self.sketch.is_free(var) => {
                    let (arguments, position) =
                        (self.sketch.body(node, 0).arguments, self.tape.below(2));
                    let argument = self.sketch.at(&[arguments], position, self.tape)?;
                    self.sketch.same_value(argument, var)?;
                    continue;
                }
                (Link::Defines(var) | Link::Owns(var), Some(node))
                    if self.sketch.vars[var].source == Source::Result(node) =>
                {
                    (Side::Results, var)
                }
                (Link::Uses(var), _) => (Side::Operands, var),
                _ => continue,
            };
            let node = self.any_node(op)?;
            let groups = self.sketch.groups(node, side);
            self.sketch.fill(&groups, 1, self.tape)?;
            let items = self.sketch.items(&groups);
            if !items.iter().any(|&item| self.sketch.vars.root(item) == self.sketch.vars.root(var))
            {
                self.sketch.same_value(self.tape.pick(&items), var)?;
            }
        }
        for node in 0..self.sketch.nodes.len() {
            let (spec, is_placed) =
                (self.sketch.nodes[node].spec, self.sketch.nodes[node].parent.is_some());
            let parent =
                spec.filter(|_| !is_placed).and_then(|spec| self.tape.choose(&spec.parents));
            if let Some(parent) = parent.filter(|parent| {
                self.program
                    .registry
                    .op(parent)
                    .is_some_and(|spec| !spec.has_trait(Trait::FunctionLike.name()))
            }) {
                let outer = self.sketch.add_node(parent, &self.program.registry);
                self.enclose(node, outer)?;
            }
        }
        Some(self.sketch)
    }
}
