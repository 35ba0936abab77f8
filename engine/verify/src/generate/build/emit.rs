//! Turns a solved sketch into ops.

use rewarp_ir::{Attr, AttrKind, InsertPoint, Op, OpState, Trait, Type, Value};
use rustc_hash::FxHashMap;

use super::Builder;
use crate::generate::recipes;
use crate::generate::sketch::{NodeId, Role, Sketch, Source, Var, ensure};
use crate::shrink::edits::sync_signature;

struct Emitter<'s> {
    sketch: &'s Sketch,
    values: FxHashMap<Var, Value>,
    ops: Vec<Option<Op>>,
    started: Vec<bool>,
}

impl Builder<'_> {
    /// Solves a sketch and builds it. Returns the op of its first node.
    pub fn realize(&mut self, mut sketch: Sketch) -> Option<Op> {
        recipes::solve(&mut sketch, &mut self.palette)?;
        let count = sketch.nodes.len();
        let mut emitter = Emitter {
            sketch: &sketch,
            values: FxHashMap::default(),
            ops: vec![None; count],
            started: vec![false; count],
        };
        self.attempt(|builder| {
            let outermost = builder
                .palette
                .tape
                .permutation(count)
                .into_iter()
                .filter(|&node| emitter.home(node).is_none());
            outermost
                .collect::<Vec<_>>()
                .into_iter()
                .try_for_each(|node| emitter.node(builder, node).map(drop))?;
            emitter.ops[0]
        })
    }
}

impl Emitter<'_> {
    fn operands(&self, node: NodeId) -> Vec<Var> {
        self.sketch.items(&self.sketch.nodes[node].operands)
    }

    /// The values that `nodes` use, directly or through the ops that give them, and each op's regions.
    fn inputs(&self, mut nodes: Vec<NodeId>) -> Vec<Var> {
        let (mut inputs, mut next) = (Vec::new(), 0);
        while let Some(&node) = nodes.get(next) {
            next += 1;
            let operands = self.operands(node);
            let definers = operands.iter().filter_map(|&var| {
                if let Source::Result(definer) = self.sketch.vars[var].source {
                    Some(definer)
                } else {
                    None
                }
            });
            let nested = (0..self.sketch.nodes.len()).filter(|&inner| {
                self.sketch.nodes[inner].parent.is_some_and(|parent| parent.0 == node)
            });
            for found in definers.chain(nested).collect::<Vec<_>>() {
                if !nodes.contains(&found) {
                    nodes.push(found);
                }
            }
            inputs.extend(operands);
        }
        inputs
    }

    /// The region that the node has to be in: its parent's, or one whose arguments it needs.
    fn home(&self, node: NodeId) -> Option<(NodeId, usize)> {
        self.home_within(node, self.sketch.nodes.len())
    }

    fn home_within(&self, node: NodeId, depth: usize) -> Option<(NodeId, usize)> {
        self.sketch.nodes[node].parent.or_else(|| {
            self.operands(node).into_iter().find_map(|var| match self.sketch.vars[var].source {
                Source::Argument(owner, region) => Some((owner, region)),
                Source::Result(definer) => self.home_within(definer, depth.checked_sub(1)?),
                _ => None,
            })
        })
    }

    fn value(&mut self, builder: &mut Builder, var: Var) -> Option<Value> {
        let (var, ty) = (self.sketch.vars.root(var), self.sketch.full_type(var)?);
        if let Some(&value) = self.values.get(&var) {
            return Some(value);
        }
        let value = match (self.sketch.vars[var].source, &self.sketch.vars[var].role) {
            (Source::Result(node), _) => {
                return self.node(builder, node).and_then(|_| self.values.get(&var).copied());
            }
            (Source::Argument(..), _) => return None,
            (Source::Given(value), _) => builder.convert(value, ty),
            (Source::Free, Role::Destination { sizes, is_read }) => {
                let sizes = sizes
                    .iter()
                    .map(|&(var, dim)| Some((self.value(builder, var)?, dim)))
                    .collect::<Option<Vec<_>>>()?;
                builder.destination(ty, &sizes, *is_read)?
            }
            (Source::Free, role) => builder.supply(ty, role)?,
        };
        self.values.insert(var, value);
        Some(value)
    }

    fn node(&mut self, builder: &mut Builder, id: NodeId) -> Option<Op> {
        if self.ops[id].is_some() {
            return self.ops[id];
        }
        ensure(!std::mem::replace(&mut self.started[id], true))?;
        let node = &self.sketch.nodes[id];
        // The op before this one has to be next to it, so what this one needs goes before both.
        let neighbour = node
            .previous
            .map(|previous| self.sketch.items(&self.sketch.nodes[previous].results))
            .unwrap_or_default();
        let is_near = |var: &Var| {
            neighbour
                .iter()
                .any(|&other| self.sketch.vars.root(other) == self.sketch.vars.root(*var))
        };
        self.operands(id)
            .into_iter()
            .filter(|var| !is_near(var))
            .try_for_each(|var| self.value(builder, var).map(drop))?;
        self.hoist(builder, id)?;
        match node.previous {
            Some(previous) => drop(self.node(builder, previous)?),
            None if self.sketch.nodes.len() > 1 && !builder.is_plain => drop(builder.disturb()),
            None => {}
        }
        let mut state = self.state(builder, id)?;
        let op = match node.spec {
            _ if node.has_trait(Trait::FunctionLike) || node.has_trait(Trait::SymbolTable) => {
                builder.function
            }
            Some(spec) if !spec.successors.is_empty() => builder.branch(state)?,
            _ if node.has_trait(Trait::CallLike) => builder.call(state)?,
            _ if node.has_trait(Trait::Terminator) => state
                .operands
                .iter()
                .try_for_each(|&value| builder.export(value))
                .map(|()| builder.exit)?,
            _ => {
                state.regions = node.bodies.len();
                builder.insert(state)
            }
        };
        if op != builder.function {
            self.regions(builder, id, op)?;
        }
        for (var, &value) in
            self.sketch.items(&node.results).into_iter().zip(builder.module.results(op))
        {
            self.values.insert(self.sketch.vars.root(var), value);
        }
        builder.sealed.extend(node.is_sealed.then_some(op));
        self.ops[id] = Some(op);
        if let Some(next) = self
            .sketch
            .nodes
            .iter()
            .position(|other| other.previous == Some(id))
            .filter(|&next| !self.started[next])
        {
            self.follow(builder, op, next)?;
        }
        Some(op)
    }

    /// Builds `next` right after `op`, and before `op` what it needs from elsewhere.
    fn follow(&mut self, builder: &mut Builder, op: Op, next: NodeId) -> Option<()> {
        for var in self.operands(next).into_iter().filter(|&var| self.sketch.is_free(var)) {
            builder.before(op, |builder| self.value(builder, var))?;
        }
        self.node(builder, next).map(drop)
    }

    fn state(&mut self, builder: &mut Builder, id: NodeId) -> Option<OpState> {
        let node = &self.sketch.nodes[id];
        let results = self
            .sketch
            .items(&node.results)
            .into_iter()
            .map(|var| self.sketch.full_type(var))
            .collect::<Option<Vec<_>>>()?;
        let mut state = OpState::new(node.name).results(&results);
        for &group in &node.operands {
            let values = self.sketch.lists[group]
                .items
                .iter()
                .map(|&var| self.value(builder, var))
                .collect::<Option<Vec<_>>>()?;
            state = state.operand_group(&values);
        }
        for &(name, _) in &node.attrs {
            let value = self.sketch.attr(id, &name)?;
            // A constant was drawn before its layout.
            let is_constant = node.has_trait(Trait::ConstantLike)
                && matches!(value.kind(), AttrKind::Dense { .. });
            state = state.attr(
                name,
                if is_constant { Attr::with_type(value, *results.first()?)? } else { value },
            );
        }
        Some(state)
    }

    /// Builds outside an op's regions some of what they use and do not have to hold.
    fn hoist(&mut self, builder: &mut Builder, id: NodeId) -> Option<()> {
        let (nested, others): (Vec<_>, Vec<_>) = (0..self.sketch.nodes.len())
            .partition(|&node| self.home(node).is_some_and(|home| home.0 == id));
        let inputs = self.inputs(nested);
        let is_padding = self.sketch.nodes[id].name == "tensor.pad";
        for &var in &inputs {
            let is_same =
                |other: &&Var| self.sketch.vars.root(**other) == self.sketch.vars.root(var);
            let uses = others
                .iter()
                .filter(|&&node| node != id)
                .flat_map(|&node| self.operands(node))
                .filter(|other| is_same(&other))
                .count();
            let is_shared = inputs.iter().filter(is_same).count().max(uses) > 1;
            let is_hoisted = match self.sketch.vars[var].source {
                Source::Free => is_shared || is_padding && !builder.palette.tape.one_in(6),
                Source::Result(node) => {
                    !self.started[node]
                        && self.home(node).is_none()
                        && builder.palette.tape.one_in(if is_shared { 2 } else { 5 })
                }
                _ => false,
            };
            if is_hoisted {
                self.value(builder, var)?;
            }
        }
        Some(())
    }

    fn regions(&mut self, builder: &mut Builder, id: NodeId, op: Op) -> Option<()> {
        for (region, body) in self.sketch.nodes[id].bodies.iter().enumerate() {
            let Some(body) = body else { continue };
            let arguments = &self.sketch.lists[body.arguments].items;
            let types = arguments
                .iter()
                .map(|&var| self.sketch.full_type(var))
                .collect::<Option<Vec<Type>>>()?;
            let block = builder.module.add_block(builder.module.regions(op)[region], &types);
            self.values.extend(
                arguments
                    .iter()
                    .map(|&var| self.sketch.vars.root(var))
                    .zip(builder.module.arguments(block).iter().copied()),
            );
            let last = body.terminator?;
            let placeholder = builder
                .module
                .build(OpState::new(self.sketch.nodes[last].name), InsertPoint::End(block));
            self.started[last] = true;
            let end = builder.before(placeholder, |builder| {
                for inner in (0..self.sketch.nodes.len())
                    .filter(|&inner| inner != last && self.home(inner) == Some((id, region)))
                    .collect::<Vec<_>>()
                {
                    self.node(builder, inner)?;
                }
                let is_control = self.sketch.nodes[id].name.dialect() == "scf";
                for var in self.operands(last).into_iter().map(|var| self.sketch.vars.root(var)) {
                    if is_control && self.sketch.is_free(var) && !self.values.contains_key(&var) {
                        self.values.insert(var, builder.compute(self.sketch.full_type(var)?)?);
                    }
                }
                self.state(builder, last).map(|state| builder.insert(state))
            })?;
            builder.module.erase_op(placeholder);
            self.ops[last] = Some(end);
        }
        builder.module.complete_structured(op).ok()
    }
}

impl Builder<'_> {
    /// Builds a call, and a private function for it to call unless there is one of that name.
    fn call(&mut self, state: OpState) -> Option<Op> {
        let callee = state.attrs.iter().find(|entry| entry.0 == "callee")?.1.as_str()?;
        if self.module.lookup_symbol(self.module.parent_op(self.function)?, callee).is_none() {
            let function = OpState::new(self.module.name(self.function))
                .regions(1)
                .attr("sym_name", Attr::string(callee));
            let function = self.module.build(
                function.attr("sym_visibility", Attr::string("private")),
                InsertPoint::Before(self.function),
            );
            let block = self
                .module
                .add_block(self.module.regions(function)[0], &self.module.types(&state.operands));
            let exit = self
                .module
                .build(OpState::new(self.module.name(self.exit)), InsertPoint::End(block));
            self.sealed.push(function);
            let caller = std::mem::replace(&mut self.function, function);
            let results = self.before(exit, |builder| {
                builder.disturb();
                state.result_types.iter().map(|&ty| builder.compute(ty)).collect::<Option<Vec<_>>>()
            });
            self.function = caller;
            self.module.set_operands(exit, &results?);
            sync_signature(&mut self.module, function);
        }
        Some(self.insert(state))
    }

    /// Ends the block with a branch whose ways meet again at the anchor.
    fn branch(&mut self, mut state: OpState) -> Option<Op> {
        let block = self
            .module
            .parent_block(self.anchor)
            .filter(|&block| self.module.block_owner(block) == self.function)?;
        let (region, spec) =
            (self.module.block_region(block), self.module.registry().op(&state.name)?);
        let passed = state
            .segments
            .iter()
            .scan(0, |start, &size| Some(std::mem::replace(start, *start + size)..*start));
        let passed: Vec<_> =
            passed.map(|range| self.module.types(&state.operands[range])).collect();
        let passed = passed.get(passed.len().checked_sub(spec.successors.len())?..)?;
        let ty = passed.iter().flatten().next().copied().unwrap_or(Type::int(32));
        state.successors =
            passed.iter().map(|types| self.module.add_block(region, types)).collect();
        let (ways, join) = (state.successors.clone(), self.module.add_block(region, &[ty]));
        for op in std::iter::successors(Some(self.anchor), |&op| self.module.next_op(op))
            .collect::<Vec<_>>()
        {
            self.module.insert_op(op, InsertPoint::End(join));
        }
        let branch = self.module.build(state, InsertPoint::End(block));
        for way in ways {
            let onward = self.module.build(
                OpState { successors: vec![join], ..OpState::new("cf.br") },
                InsertPoint::End(way),
            );
            let value = self.before(onward, |builder| builder.compute(ty))?;
            self.append_operand(onward, value);
        }
        Some(branch)
    }
}
