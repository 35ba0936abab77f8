//! Interfaces, and the clauses that ops have for them.

use rewarp_ir::{OpSpec, Symbol};
use rewarp_syntax::ast::{self, InterfaceClause, InterfaceKind, ItemKind, Name, Span, StmtKind};

use super::function::Signature;
use super::items::ItemId;
use super::scope::{Frame, Mode};
use super::stmt::may_reach_end;
use super::{Checker, Typed};
use crate::code::{Classes, Clause, Expr, ExprKind, Function, FunctionId, Interface};
use crate::extensions::is_checked_whole;
use crate::load::Role;
use crate::program::Referent;
use crate::ty::Ty;

impl<'a> Checker<'a> {
    /// Reports the clauses that are for no interface, and has the others checked.
    pub(super) fn check_clauses(&mut self) {
        for (file, declaration) in self.declarations_by_priority() {
            if !is_checked_whole(self.files, file, self.environment.thorough) {
                continue;
            }
            if declaration.keyword == "extend" {
                self.in_context(file, |checker| checker.op_classes(&declaration.names));
            }
            for clause in &declaration.interface_clauses {
                let name = &clause.interface;
                let mut interfaces = self.interfaces_named(&name.text);
                interfaces.retain(|&interface| self.is_clause_for(name, interface));
                for &interface in &interfaces {
                    self.meaning(interface, name.span);
                    self.refer(name.span, &Ty::Never, Referent::Defined(self.name_span(interface)));
                }
                if interfaces.is_empty() && !self.files[file].lacks_names {
                    let declared = self.files.iter().flat_map(|file| file.interfaces());
                    let mut known = Vec::from_iter(declared.map(|(_, name)| name.text.clone()));
                    known.extend(self.environment.includes.interface_names());
                    self.error(name.span, format!("there is no interface `{}`", name.text))
                        .suggest(&name.text, &known);
                }
                if !self.files[file].origin.built_in {
                    self.program.extended_interfaces.push(Symbol::new(&name.text));
                }
            }
        }
    }

    /// Checks the head of an interface, and every clause for it.
    pub(super) fn interface(
        &mut self,
        function: &'a ast::Function,
        kind: InterfaceKind,
        signature: &Signature<'a>,
    ) -> Interface {
        let mut interface =
            Interface { is_conjunctive: kind == InterfaceKind::All, clauses: Vec::new() };
        // A default seldom needs its parameters.
        self.cx
            .locals
            .retain(|local| function.params.iter().all(|own| own.name.span != local.span));
        let Some(name) = &function.name else { return interface };
        if let Some(fault) = fault_in_head(kind, signature) {
            self.error(name.span, fault);
            return interface;
        }
        let mut items = self.interfaces_named(&name.text).into_iter();
        let Some(item) = items.find(|&id| self.name_span(id) == name.span) else {
            return interface;
        };
        let hidden = self.program.registry.hidden_ops();
        for (file, declaration) in self.declarations_by_priority() {
            let mut earlier: Option<Span> = None;
            for clause in &declaration.interface_clauses {
                let head = &clause.interface;
                if head.text != name.text || !self.is_clause_for(head, item) {
                    continue;
                }
                if let Some(first) =
                    earlier.replace(head.span).filter(|_| !interface.is_conjunctive)
                {
                    self.error(head.span, format!("`{}` is given twice", name.text))
                        .related(first, "first here");
                }
                for ops in self.groups(&declaration.names) {
                    let (problems, errors) = (self.problems.count(), self.problems.errors);
                    let function = self.in_context(file, |checker| {
                        checker.cx.library = Some(item.file);
                        checker.clause(clause, ops.op_type(), function, kind, signature)
                    });
                    // A user's declaration of a built-in op may lack the parts that the clause names.
                    let is_built_in = self.files[file].origin.built_in;
                    if is_built_in && ops.names.iter().any(|name| hidden.contains(name)) {
                        let fits = errors == self.problems.errors;
                        self.problems.truncate(problems);
                        if !fits {
                            continue;
                        }
                    }
                    interface.clauses.push(Clause { ops, function });
                }
            }
        }
        interface
    }

    /// The declarations of ops with their files, each before those whose clauses beat its own.
    fn declarations_by_priority(&self) -> Vec<(usize, &'a ast::Declaration)> {
        let (mut order, mut seen) = (Vec::new(), vec![false; self.files.len()]);
        let others = (0..self.files.len()).filter(|&file| self.files[file].role != Role::Included);
        others.chain([0]).for_each(|root| self.list_items(root, &mut seen, &mut order));
        order.sort_by_key(|id| {
            let file = &self.files[id.file];
            (file.role != Role::Dialect, !file.origin.built_in)
        });
        let declaration = |id: ItemId| match &self.item(id).kind {
            ItemKind::Declaration(own) if !own.interface_clauses.is_empty() => Some((id.file, own)),
            _ => None,
        };
        order.into_iter().filter_map(declaration).collect()
    }

    fn interfaces_named(&self, name: &str) -> Vec<ItemId> {
        let in_file = |file: usize| {
            let named = self.files[file].interfaces().filter(move |(_, own)| own.text == name);
            named.map(move |(index, _)| ItemId { file, index })
        };
        (0..self.files.len()).flat_map(in_file).collect()
    }

    /// A clause is for the interface that its file sees, and else for any of its name. But a built-in
    /// clause is not for a user's interface, unless that is a copy of the built-in one.
    fn is_clause_for(&self, head: &Name, interface: ItemId) -> bool {
        let (file, named) = (head.span.file as usize, self.interfaces_named(&head.text));
        let seen =
            self.visible[file].iter().find_map(|&own| named.iter().find(|id| id.file == own));
        let is_copy = || {
            let text = self.program.text(self.item(interface).span);
            let library = self.environment.includes.library_of_interface(&head.text);
            let first_line = text.lines().next().unwrap_or_default();
            let head = first_line.split("=>").next().unwrap_or_default().trim_end();
            library.is_some_and(|library| library.source.text().contains(head))
        };
        match seen {
            Some(&seen) => seen == interface,
            None => {
                !self.files[file].origin.built_in
                    || self.files[interface.file].origin.built_in
                    || is_copy()
            }
        }
    }

    /// The ops that can share one checked body, since their parts have the same names and places.
    fn groups(&self, names: &[Name]) -> Vec<Classes> {
        let Classes { names, traits } = Classes::as_written(names);
        let mut groups: Vec<Classes> = Vec::new();
        for name in names {
            let is_alike = |group: &&mut Classes| {
                self.spec(group.names[0]).zip(self.spec(name)).is_some_and(have_same_parts)
            };
            match groups.iter_mut().find(is_alike) {
                Some(group) => group.names.push(name),
                None => groups.push(Classes { names: vec![name], traits: Vec::new() }),
            }
        }
        groups.extend((!traits.is_empty()).then_some(Classes { names: Vec::new(), traits }));
        groups
    }

    fn clause(
        &mut self,
        clause: &'a InterfaceClause,
        op_type: Ty,
        interface: &'a ast::Function,
        kind: InterfaceKind,
        signature: &Signature<'a>,
    ) -> FunctionId {
        let (result, is_conjunct) = (signature.result.clone(), kind == InterfaceKind::All);
        self.cx.frames.push(Frame {
            result: Some(result.clone()),
            is_conjunct,
            ..Frame::default()
        });
        let mode = if signature.rewrites { Mode::Rewrite } else { Mode::Pure };
        let body = self.in_mode(mode, |checker| {
            for (index, (written, own)) in
                interface.params.iter().zip(&signature.params).enumerate()
            {
                let ty = if index == 0 { op_type.clone() } else { own.ty.clone() };
                let local = checker.declare_parameter(&written.name, ty);
                checker.cx.subject.get_or_insert(local);
            }
            match &clause.body[..] {
                [ast::Stmt { kind: StmtKind::Return(Some(with)), span }]
                    if signature.rewrites && result == Ty::unit() =>
                {
                    vec![checker.replacement(Expr { kind: ExprKind::Slot(0), span: *span }, with)]
                }
                body => checker.block(body),
            }
        });
        let (name, span) = (clause.interface.text.clone(), clause.interface.span);
        if !is_conjunct && !result.fits(&Ty::unit()) && may_reach_end(&clause.body) {
            self.error(span, format!("this may end without returning its `{result}`"));
        }
        let slots = self.cx.frames.pop().unwrap_or_default().is_variable.len();
        let (extent, params) = (clause.span, signature.params.len());
        self.add_function(Function {
            name,
            span,
            extent,
            params,
            slots,
            body: body.into(),
            ..Function::default()
        })
    }

    /// The names that the declaration of a clause's op gives to its parts.
    pub(super) fn subject_parts(&self) -> Vec<&'static str> {
        let specs = self.cx.subject.iter().filter_map(|op| op.ty()).flat_map(|ty| self.specs(ty));
        specs.take(1).flat_map(part_names).map(Symbol::as_str).collect()
    }

    /// In a clause, `name` stands for `op.name`.
    pub(super) fn subject_part(&mut self, name: &str, span: Span) -> Option<Typed> {
        let subject = self.cx.subject.clone().filter(|_| self.subject_parts().contains(&name))?;
        let references = self.program.references.len();
        let op = self.read_local(&subject, span);
        self.program.references.truncate(references);
        let part = self.declared_part(&op, &Name { text: name.to_owned(), span })?;
        self.refer(span, &part.ty, Referent::Field);
        Some(part)
    }
}

fn fault_in_head(kind: InterfaceKind, signature: &Signature<'_>) -> Option<&'static str> {
    if signature.params.first().is_none_or(|first| first.ty != Ty::op()) {
        Some("the first parameter of an interface is the op: `op: Op`")
    } else if !signature.generics.is_empty() {
        Some("an interface has no type parameters")
    } else if signature.result == Ty::Never {
        Some("an interface declares its result type")
    } else if kind == InterfaceKind::All && signature.result != Ty::Bool {
        Some("an `Interface all` gives a `Bool`")
    } else {
        None
    }
}

fn part_names(spec: &OpSpec) -> impl Iterator<Item = Symbol> {
    let values = spec.operands.iter().chain(&spec.results).map(|group| group.name);
    let regions = spec.regions.iter().map(|region| region.name);
    values.chain(spec.attrs.iter().map(|field| field.name)).chain(regions)
}

fn have_same_parts((a, b): (&OpSpec, &OpSpec)) -> bool {
    let arities = |spec: &OpSpec| {
        let values = spec.operands.iter().chain(&spec.results);
        (spec.operands.len(), Vec::from_iter(values.map(|group| group.arity)))
    };
    // Two ops may give one name to attributes of different classes.
    let classes = |spec: &OpSpec| {
        Vec::from_iter(spec.attrs.iter().map(|field| (field.kind.to_string(), field.optional)))
    };
    part_names(a).eq(part_names(b)) && arities(a) == arities(b) && classes(a) == classes(b)
}
