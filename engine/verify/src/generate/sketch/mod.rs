//! A piece of a program with holes: ops whose operand counts, types and attributes are still open.
//!
//! A pattern gives a sketch of many ops, and random growth a sketch of one. Recipes fill the holes.
//! Whatever contradicts itself gives `None`, and the generator tries again with other choices.

mod classes;
mod lists;

use rewarp_dsl::code::Const;
use rewarp_ir::{
    Arity, Attr, Bindings, OpSpec, Registry, Symbol, Trait, Type, TypeKind, TypeRule, Value,
};

use self::classes::Classes;
pub(super) use self::lists::{List, Side};

/// A value of a sketch.
pub(super) type Var = usize;
pub(super) type NodeId = usize;
pub(super) type ListId = usize;

#[derive(Clone, Debug, Default)]
pub(super) struct Sketch {
    pub nodes: Vec<Node>,
    pub vars: Classes<VarData>,
    pub types: Classes<OpenType>,
    pub lists: Classes<List>,
    pub attrs: Classes<Option<Attr>>,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub name: Symbol,
    pub spec: Option<&'static OpSpec>,
    /// A list for each declared group.
    pub operands: Vec<ListId>,
    pub results: Vec<ListId>,
    /// Those that it has to have.
    pub attrs: Vec<(Symbol, usize)>,
    /// One for each region; `None` leaves the region empty.
    pub bodies: Vec<Option<Body>>,
    /// The op and region that it has to stand in.
    pub parent: Option<(NodeId, usize)>,
    /// The op that has to come right before it.
    pub previous: Option<NodeId>,
    /// The pattern counts its results or looks into its regions, so it cannot be given more results.
    pub is_sealed: bool,
    /// Its optional attributes are not drawn.
    pub keeps_defaults: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub arguments: ListId,
    pub terminator: Option<NodeId>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct VarData {
    pub source: Source,
    ty: usize,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Source {
    /// Any value of its type.
    #[default]
    Free,
    /// This value, converted if its layout is another.
    Given(Value),
    Result(NodeId),
    Argument(NodeId, usize),
}

/// What a free value should be like for the program to be defined.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Any,
    /// Mostly a constant from the first number to the second.
    Between(i64, i64),
    /// The usual edge values, but mostly those from the first number to the second.
    Within(i64, i64),
    /// This number, in every element.
    Equal(Const),
    /// What a structured op writes into. Each dynamic size is that of a dimension of another value.
    Destination { sizes: Vec<(Var, usize)>, is_read: bool },
}

/// A type in the making. The layout of a tensor is decided after all shapes and elements.
#[derive(Clone, Debug, Default)]
pub(super) struct OpenType {
    pub ty: Option<Type>,
    pub encoding: Option<Attr>,
    pub constraints: Vec<TypeConstraint>,
}

/// What a declaration or a guard asks of a type.
#[derive(Clone, Debug)]
pub(super) enum TypeConstraint {
    Rule(&'static TypeRule),
    /// One of these classes, as `is` names them.
    Class(Vec<Symbol>),
    ElementClass(Vec<Symbol>),
    Element(Type),
    Rank(usize),
    /// An encoding with one of these names.
    Encoding(Vec<Symbol>),
}

pub(super) fn ensure(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// Fills `place`, or checks that it is filled with the same.
fn agree<T: PartialEq + Copy>(place: &mut Option<T>, value: Option<T>) -> Option<()> {
    value.map_or(Some(()), |value| ensure(*place.get_or_insert(value) == value))
}

fn is_of_class(ty: Type, class: Symbol) -> bool {
    match (class.as_str(), ty.kind()) {
        ("float", TypeKind::Float(_))
        | ("integer", TypeKind::Integer { .. })
        | ("index", TypeKind::Index)
        | ("tensor", TypeKind::Tensor { .. })
        | ("vector", TypeKind::Vector { .. })
        | ("memref", TypeKind::MemRef { .. }) => true,
        _ => ty.dialect_name() == Some(class),
    }
}

impl OpenType {
    pub fn admits(&self, ty: Type) -> bool {
        self.ty.is_none_or(|known| known == ty)
            && self.constraints.iter().all(|constraint| match constraint {
                TypeConstraint::Rule(rule) => rule.accepts(ty, &Bindings::default()),
                TypeConstraint::Class(classes) => {
                    classes.iter().any(|&class| is_of_class(ty, class))
                }
                TypeConstraint::ElementClass(classes) => {
                    classes.iter().any(|&class| is_of_class(ty.element(), class))
                }
                TypeConstraint::Element(element) => ty.element() == *element,
                TypeConstraint::Rank(rank) => ty.rank().unwrap_or(0) == *rank,
                TypeConstraint::Encoding(_) => ty.shape().is_some(),
            })
    }

    pub fn admits_encoding(&self, encoding: Attr) -> bool {
        self.constraints.iter().all(|constraint| match constraint {
            TypeConstraint::Encoding(names) => {
                encoding.dialect_name().is_some_and(|name| names.contains(&name))
            }
            _ => true,
        })
    }

    pub fn rank(&self) -> Option<usize> {
        self.constraints.iter().find_map(|constraint| {
            if let TypeConstraint::Rank(rank) = constraint { Some(*rank) } else { None }
        })
    }
}

impl Node {
    pub fn has_trait(&self, wanted: Trait) -> bool {
        self.spec.is_some_and(|spec| spec.has_trait(wanted.name()))
    }
}

impl Sketch {
    pub fn add_var(&mut self, source: Source) -> Var {
        let ty = self.types.add(OpenType::default());
        self.vars.add(VarData { source, ty, role: Role::Any })
    }

    /// An op with the operands and results that its declaration demands.
    pub fn add_node(&mut self, name: Symbol, registry: &Registry) -> NodeId {
        let (node, spec) = (self.nodes.len(), registry.op(&name));
        let operands = self.add_groups(spec.map(|spec| (spec, &spec.operands[..])), Source::Free);
        let results =
            self.add_groups(spec.map(|spec| (spec, &spec.results[..])), Source::Result(node));
        let bodies = vec![
            None;
            spec.map_or(0, |spec| spec
                .regions
                .iter()
                .filter(|part| part.arity != Arity::Variadic)
                .count())
        ];
        let (attrs, parent, previous, is_sealed, keeps_defaults) = Default::default();
        self.nodes.push(Node {
            name,
            spec,
            operands,
            results,
            attrs,
            bodies,
            parent,
            previous,
            is_sealed,
            keeps_defaults,
        });
        node
    }

    /// The one block of a region.
    pub fn body(&mut self, node: NodeId, region: usize) -> Body {
        let count = self.nodes[node].bodies.len().max(region + 1);
        self.nodes[node].bodies.resize(count, None);
        self.nodes[node].bodies[region].unwrap_or_else(|| {
            let arguments = self.lists.add(List::open(Source::Argument(node, region)));
            *self.nodes[node].bodies[region].insert(Body { arguments, terminator: None })
        })
    }

    /// Makes `terminator` end a region of `node`.
    pub fn terminate(&mut self, node: NodeId, region: usize, terminator: NodeId) -> Option<()> {
        let mut body = self.body(node, region);
        agree(&mut body.terminator, Some(terminator))?;
        self.nodes[node].bodies[region] = Some(body);
        agree(&mut self.nodes[terminator].parent, Some((node, region)))
    }

    pub fn open_type(&self, var: Var) -> &OpenType {
        &self.types[self.vars[var].ty]
    }

    pub fn open_type_mut(&mut self, var: Var) -> &mut OpenType {
        &mut self.types[self.vars[var].ty]
    }

    /// The type without the layout of a tensor.
    pub fn ty(&self, var: Var) -> Option<Type> {
        self.open_type(var).ty
    }

    pub fn full_type(&self, var: Var) -> Option<Type> {
        let open = self.open_type(var);
        open.ty.map(|ty| if ty.is_tensor() { ty.with_encoding(open.encoding) } else { ty })
    }

    /// Decides a type, and its layout if it has one.
    pub fn set_type(&mut self, var: Var, ty: Type) -> Option<()> {
        let (bare, encoding) =
            if ty.is_tensor() { (ty.with_encoding(None), ty.encoding()) } else { (ty, None) };
        let open = self.open_type_mut(var);
        ensure(open.admits(bare))?;
        open.ty = Some(bare);
        agree(&mut open.encoding, encoding)
    }

    pub fn set_encoding(&mut self, var: Var, encoding: Attr) -> Option<()> {
        agree(&mut self.open_type_mut(var).encoding, Some(encoding))
    }

    pub fn constrain(&mut self, var: Var, constraint: TypeConstraint) {
        self.open_type_mut(var).constraints.push(constraint);
    }

    pub fn same_type(&mut self, a: Var, b: Var) -> Option<()> {
        let Some(other) = self.types.join(self.vars[a].ty, self.vars[b].ty) else {
            return Some(());
        };
        let open = self.open_type_mut(a);
        open.constraints.extend(other.constraints);
        agree(&mut open.ty, other.ty)?;
        agree(&mut open.encoding, other.encoding)
    }

    pub fn same_value(&mut self, a: Var, b: Var) -> Option<()> {
        self.same_type(a, b)?;
        let Some(other) = self.vars.join(a, b) else { return Some(()) };
        self.suggest(a, other.role);
        self.set_source(a, other.source)
    }

    /// Gives a value a role, unless it has one.
    pub fn suggest(&mut self, var: Var, role: Role) {
        if self.vars[var].role == Role::Any {
            self.vars[var].role = role;
        }
    }

    pub fn set_source(&mut self, var: Var, source: Source) -> Option<()> {
        let own = &mut self.vars[var].source;
        if *own == Source::Free {
            *own = source;
        }
        ensure(*own == source || source == Source::Free)
    }

    pub fn is_free(&self, var: Var) -> bool {
        self.vars[var].source == Source::Free
    }

    /// The place of an attribute, which the op then has to have.
    pub fn attr_place(&mut self, node: NodeId, name: Symbol) -> usize {
        self.nodes[node]
            .attrs
            .iter()
            .find(|entry| entry.0 == name)
            .map(|entry| entry.1)
            .unwrap_or_else(|| {
                let place = self.attrs.add(None);
                self.nodes[node].attrs.push((name, place));
                place
            })
    }

    /// An attribute that has been decided, in the form that the declaration gives it.
    pub fn attr(&self, node: NodeId, name: &str) -> Option<Attr> {
        let node = &self.nodes[node];
        let value = self.attrs[node.attrs.iter().find(|entry| entry.0 == name)?.1]?;
        Some(node.spec.and_then(|spec| spec.attr(name)?.kind.coerce(value)).unwrap_or(value))
    }

    pub fn needs_attr(&self, node: NodeId, name: &str) -> bool {
        self.nodes[node].attrs.iter().any(|entry| entry.0 == name)
    }

    pub fn set_attr(&mut self, node: NodeId, name: &str, value: Attr) -> Option<()> {
        let class = self.nodes[node].spec.and_then(|spec| Some(&spec.attr(name)?.kind));
        let value = class.map_or(Some(value), |class| class.coerce(value))?;
        let place = self.attr_place(node, Symbol::new(name));
        self.attrs[place].get_or_insert(value);
        ensure(self.attr(node, name) == Some(value))
    }

    pub fn same_attr(&mut self, a: usize, b: usize) -> Option<()> {
        let other = self.attrs.join(a, b).flatten();
        agree(&mut self.attrs[a], other)
    }
}
