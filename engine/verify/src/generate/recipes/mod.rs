//! Fills the holes of a sketch, one op at a time, spreading out from what is known.
//!
//! An op's declaration is enough to fit most ops, users' own included. A recipe adds what a
//! declaration cannot say, such as how a transpose's shapes relate. It works from whichever
//! operands and results already have types.

mod arith;
mod control;
mod declared;
mod layouts;
mod linalg;
mod memory;
mod memref;
mod packing;
mod tensor;
mod triton;

use std::ops::RangeInclusive;

use rewarp_ir::{Attr, Symbol, Trait, Type};

pub(super) use self::linalg::reduced_loops;
use super::palette::{Palette, is_memref, pointer_to, tensor};
use super::sketch::{ListId, Node, NodeId, Role, Side, Sketch, Source, Var, ensure};

/// How early an op is fitted: one that allows few types goes before one that allows many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Any,
    Narrow,
    Narrowest,
    /// It only says which types are the same, and decides none.
    Links,
}

impl Node {
    /// An op that is `like` another is fitted as that one is.
    fn model_name(&self) -> Symbol {
        self.spec.map_or(self.name, |spec| spec.model_name())
    }
}

type Recipe = fn(&mut Fit) -> Option<()>;

fn recipe_for(node: &Node) -> Option<(Precedence, Recipe)> {
    let name = node.model_name();
    let (dialect, op) = name.as_str().split_once('.')?;
    match dialect {
        "arith" | "math" => arith::recipe(op),
        _ if node.has_trait(Trait::CallLike) => Some((Precedence::Any, control::call)),
        "scf" | "cf" => control::recipe(name.as_str()),
        "tt" | "ttg" => triton::recipe(op),
        "tensor" | "affine" => tensor::recipe(name.as_str()),
        "memref" => memref::recipe(op),
        "linalg" if op.ends_with("pack") => Some((Precedence::Narrowest, packing::pack)),
        _ => linalg::recipe(node.spec?),
    }
}

/// Decides every count, type and attribute of the sketch.
pub(super) fn solve(sketch: &mut Sketch, palette: &mut Palette) -> Option<()> {
    let (mut pending, mut seen) = (Vec::new(), 0);
    loop {
        for node in std::mem::replace(&mut seen, sketch.nodes.len())..seen {
            Fit { sketch, palette, node }.link_variables()?;
            pending.push(node);
        }
        palette.tape.section();
        let start = palette.tape.below(pending.len());
        pending.rotate_left(start);
        let Some(next) = (0..pending.len()).max_by_key(|&at| priority(sketch, pending[at])) else {
            break;
        };
        let mut fit = Fit { sketch, palette, node: pending.remove(next) };
        let recipe = recipe_for(&fit.sketch.nodes[fit.node]);
        if let Some((_, recipe)) = recipe {
            recipe(&mut fit)?;
        }
        fit.follow_declaration(recipe.map(|recipe| recipe.0))?;
    }
    for var in sketch.vars.roots() {
        Fit { sketch, palette, node: 0 }.draw(var, &[], |_| true)?;
    }
    layouts::assign(sketch, palette)
}

fn priority(sketch: &Sketch, node: NodeId) -> impl Ord + use<> {
    let precedence = recipe_for(&sketch.nodes[node]).map_or(Precedence::Any, |recipe| recipe.0);
    let known: Vec<_> = sketch.ports(node).into_iter().filter_map(|var| sketch.ty(var)).collect();
    let is_pinned =
        sketch.nodes[node].has_trait(Trait::ConstantLike) && sketch.attr(node, "value").is_some();
    // A terminator waits for its parent, which may give it operands.
    let is_ready =
        !sketch.nodes[node].has_trait(Trait::Terminator) || precedence == Precedence::Links;
    let has_shape = known.iter().any(|ty| ty.shape().is_some());
    (is_ready, precedence == Precedence::Links, is_pinned, has_shape, precedence, !known.is_empty())
}

/// One op of a sketch, being fitted.
struct Fit<'f, 'a> {
    sketch: &'f mut Sketch,
    palette: &'f mut Palette<'a>,
    node: NodeId,
}

impl Fit<'_, '_> {
    fn name(&self) -> Symbol {
        self.sketch.nodes[self.node].model_name()
    }

    fn operands(&self, group: usize) -> Option<ListId> {
        self.sketch.nodes[self.node].operands.get(group).copied()
    }

    fn results(&self) -> Option<ListId> {
        self.sketch.nodes[self.node].results.first().copied()
    }

    /// The first value of a group of operands.
    fn operand(&mut self, group: usize) -> Option<Var> {
        self.first(self.operands(group)?)
    }

    fn result(&mut self) -> Option<Var> {
        self.first(self.results()?)
    }

    fn first(&mut self, list: ListId) -> Option<Var> {
        self.sketch.extend(list, 1)?;
        Some(self.sketch.lists[list].items[0])
    }

    fn shape(&self, var: Var) -> Option<&'static [i64]> {
        self.sketch.ty(var).map(|ty| ty.shape().unwrap_or_default())
    }

    fn element(&self, var: Var) -> Option<Type> {
        self.sketch.ty(var).map(Type::element)
    }

    fn attr(&self, name: &str) -> Option<Attr> {
        self.sketch.attr(self.node, name)
    }

    fn set_attr(&mut self, name: &str, value: Attr) -> Option<()> {
        self.sketch.set_attr(self.node, name, value)
    }

    /// An attribute that is a position below `bound`.
    fn axis(&mut self, name: &str, bound: usize) -> Option<usize> {
        let drawn = self.palette.tape.below(bound) as i64;
        let axis = self.attr(name).and_then(Attr::as_int).unwrap_or(drawn);
        self.set_attr(name, Attr::i64(axis))?;
        usize::try_from(axis).ok().filter(|&axis| axis < bound)
    }

    /// An attribute that is a permutation of `rank` dimensions.
    fn order(&mut self, name: &str, rank: usize) -> Option<Vec<usize>> {
        let mut drawn = self.palette.tape.permutation(rank);
        drawn.reverse();
        let order = self
            .attr(name)
            .and_then(Attr::as_ints)
            .unwrap_or(drawn.iter().map(|&dim| dim as i64).collect());
        self.set_attr(name, Attr::ints(&order))?;
        ensure(order.len() == rank && (0..rank as i64).all(|dim| order.contains(&dim)))?;
        Some(order.into_iter().map(|dim| dim as usize).collect())
    }

    fn rank(&mut self, var: Var, ranks: RangeInclusive<usize>) -> usize {
        let known = self.shape(var).map(<[i64]>::len).or(self.sketch.open_type(var).rank());
        known.unwrap_or(self.palette.rank().clamp(*ranks.start(), *ranks.end()))
    }

    /// The shape that `var` has, or else one that it could have.
    fn some_shape(&mut self, var: Var, ranks: RangeInclusive<usize>) -> Option<Vec<i64>> {
        let (model, rank) = (self.palette.model(), self.rank(var, ranks.clone()));
        let usual = model.shape().filter(|shape| shape.len() == rank);
        let shape =
            self.shape(var).or(usual).map_or_else(|| self.palette.shape(rank), <[i64]>::to_vec);
        ranks.contains(&shape.len()).then_some(shape)
    }

    /// One element type for all these values, each of which is a tensor of this shape or a scalar.
    fn common_element(
        &mut self,
        parts: &[(Var, Option<&[i64]>)],
        wanted: impl Fn(Type) -> bool,
    ) -> Option<Type> {
        let with =
            |shape: Option<&[i64]>, element| shape.map_or(element, |shape| tensor(shape, element));
        let known: Vec<_> = parts.iter().filter_map(|part| self.sketch.ty(part.0)).collect();
        let fits = |sketch: &Sketch, element| {
            parts.iter().all(|&(var, shape)| sketch.open_type(var).admits(with(shape, element)))
        };
        let element = self
            .elements(&known)
            .into_iter()
            .find(|&element| wanted(element) && fits(self.sketch, element))?;
        parts.iter().try_for_each(|&(var, shape)| self.set_type(var, with(shape, element)))?;
        Some(element)
    }

    fn set_type(&mut self, var: Var, ty: Type) -> Option<()> {
        self.palette.prefer(ty);
        self.sketch.set_type(var, ty)
    }

    /// Element types to try in order, mostly starting with those of `related`.
    fn elements(&mut self, related: &[Type]) -> Vec<Type> {
        let mut elements: Vec<_> = related.iter().map(|ty| ty.element()).collect();
        let drawn = self.palette.element();
        elements.insert(if self.palette.tape.one_in(4) { 0 } else { elements.len() }, drawn);
        elements.extend((0..6).map(|_| self.palette.fresh_element()));
        elements.extend([32, 8, 64, 1].map(Type::int));
        elements.extend([rewarp_ir::FloatKind::F32, rewarp_ir::FloatKind::F16].map(Type::float));
        elements.extend(self.palette.vocabulary.types.iter().map(|ty| ty.element()));
        if self.palette.family.is_triton() {
            let is_stored =
                |ty: &&Type| !ty.is_index() && ty.bit_width().is_some_and(|width| width >= 8);
            let pointers: Vec<_> =
                elements.iter().filter(is_stored).map(|&ty| pointer_to(ty)).collect();
            elements.extend(related.iter().filter_map(|ty| ty.element().pointee()));
            elements.extend(pointers);
        } else {
            elements.push(Type::index());
        }
        elements
    }

    /// Gives `var` a type, if it has none, that `wanted` accepts and that is likely to resemble `related`.
    fn draw(&mut self, var: Var, related: &[Type], wanted: impl Fn(Type) -> bool) -> Option<Type> {
        if let Some(known) = self.sketch.ty(var) {
            return Some(known);
        }
        let rank = self.rank(var, 1..=4);
        let mut models = related.to_vec();
        models.extend([
            self.palette.model(),
            Type::bool(),
            tensor(&self.palette.shape(rank), Type::bool()),
        ]);
        models.retain(|&model| !is_memref(model));
        models.retain(|model| model.dialect_name().is_none() || model.shape().is_none());
        let elements = self.elements(related);
        let made = models
            .iter()
            .flat_map(|model| elements.iter().map(|&element| model.with_element(element)));
        let mentioned = self
            .palette
            .tape
            .choose(&self.palette.vocabulary.types)
            .filter(|_| self.palette.tape.one_in(4));
        let mut candidates =
            mentioned.into_iter().chain(made).chain(self.palette.vocabulary.types.iter().copied());
        let bare = |ty: Type| if ty.is_tensor() { ty.with_encoding(None) } else { ty };
        let ty = candidates
            .find(|&ty| self.sketch.open_type(var).admits(bare(ty)) && wanted(bare(ty)))?;
        self.set_type(var, ty)?;
        Some(bare(ty))
    }

    /// Makes `var` an `index`, which is mostly a constant in this range if it is free.
    fn index(&mut self, var: Var, low: i64, high: i64) -> Option<()> {
        self.sketch.suggest(var, Role::Between(low, high));
        self.sketch.set_type(var, Type::index())
    }

    /// Adds an op that gives the free value `result`.
    fn define(&mut self, result: Var, name: &str, operands: &[Var]) -> Option<NodeId> {
        let node = self.sketch.add_node(Symbol::new(name), self.palette.world.registry);
        for (side, given) in [(Side::Operands, operands), (Side::Results, &[result])] {
            let groups = self.sketch.groups(node, side);
            let own = self.sketch.fill_exactly(&groups, given.len(), self.palette.tape)?;
            own.into_iter()
                .zip(given)
                .try_for_each(|(own, &given)| self.sketch.same_value(own, given))?;
        }
        Some(node)
    }

    fn free(&mut self) -> Var {
        self.sketch.add_var(Source::Free)
    }

    /// The arguments of a region's block, and the groups of operands of the op that ends it.
    fn region(&mut self, region: usize, terminator: &str) -> Option<(ListId, Vec<ListId>)> {
        let body = self.sketch.body(self.node, region);
        let last = body.terminator.unwrap_or_else(|| {
            self.sketch.add_node(Symbol::new(terminator), self.palette.world.registry)
        });
        ensure(self.sketch.nodes[last].name == terminator)?;
        self.sketch.terminate(self.node, region, last)?;
        Some((body.arguments, self.sketch.groups(last, Side::Operands)))
    }

    /// Makes `result`, if it is free, combine two values in a way whose order does not matter.
    fn combine(&mut self, result: Var, operands: [Var; 2], element: Type) -> Option<()> {
        let ops: &[&str] = match element.is_float() {
            true => &["addf", "maxnumf", "addf", "maximumf", "minnumf", "minimumf"],
            false => {
                &["addi", "maxsi", "addi", "minui", "xori", "andi", "ori", "muli", "minsi", "maxui"]
            }
        };
        let name = format!("arith.{}", self.palette.tape.pick(ops));
        if self.sketch.is_free(result) {
            self.define(result, &name, &operands)?;
        }
        // With flags against overflow, the order would matter.
        if let Source::Result(node) = self.sketch.vars[result].source {
            self.keep_defaults(node);
        }
        Some(())
    }

    /// Stops the optional attributes of `node` from being drawn.
    fn keep_defaults(&mut self, node: NodeId) {
        self.sketch.nodes[node].keeps_defaults = true;
    }
}
