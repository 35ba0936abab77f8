//! The structural verifier: dominance, terminators, and what declarations say of types and attributes.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::module::{PLACES, Signature};
use crate::{
    Arity, Attr, Bindings, Diagnostic, Module, Op, OpSpec, PartSpec, Trait, Type, TypeRule, Value,
    ValueSpec,
};

/// What is wrong with an op, worded to follow its name.
pub(crate) type Checked = Result<(), String>;

/// Returns the message as the error unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !($condition) {
            return Err(format!($($message)*));
        }
    };
}
pub(crate) use require;

thread_local! {
    /// Signatures found valid. Most ops repeat a few, and what is in them is never freed.
    static VALID: RefCell<[Option<Signature>; PLACES]> = const { RefCell::new([None; PLACES]) };
}

impl Module {
    /// Checks the whole module, and reports a fault. It changes nothing, but clauses run on a `&mut`.
    pub fn verify(&mut self) -> Result<(), Diagnostic> {
        let with_clauses = self.verify_structure()?;
        self.verify_clauses(&with_clauses)
    }

    /// The part of [`verify`](Self::verify) that runs no clause. Gives the ops that are left to check.
    pub fn verify_structure(&self) -> Result<Vec<Op>, Diagnostic> {
        let mut with_clauses = Vec::new();
        for op in self.walk(self.root()) {
            self.check(op, &mut with_clauses).map_err(|fault| self.fault(op, fault))?;
            if self.has_trait(op, Trait::SymbolTable) {
                self.check_symbols(op)?;
            }
        }
        Ok(with_clauses)
    }

    /// Checks each op: its operands' dominance, its place in its block, its declaration, and how its
    /// blocks end; for a terminator, also that it suits its parent. Nested ops are not checked.
    pub fn verify_ops(&mut self, ops: &[Op]) -> Result<(), Diagnostic> {
        let mut with_clauses = Vec::new();
        for &op in ops {
            let parent = self.parent_op(op).filter(|_| self.has_trait(op, Trait::Terminator));
            for op in [op].into_iter().chain(parent) {
                self.check(op, &mut with_clauses).map_err(|fault| self.fault(op, fault))?;
            }
        }
        self.verify_clauses(&with_clauses)
    }

    /// The registry's checks come last, so that they can rely on the op's own.
    fn verify_clauses(&mut self, ops: &[Op]) -> Result<(), Diagnostic> {
        if !ops.is_empty()
            && let Some(runner) = self.registry().clause_runner()
        {
            runner.verify(self, ops)?;
        }
        ops.iter().try_for_each(|&op| self.check_further(op).map_err(|fault| self.fault(op, fault)))
    }

    #[cold]
    fn fault(&self, op: Op, fault: String) -> Diagnostic {
        self.label(Diagnostic::error(format!("`{}` {fault}", self.name(op))), op, "")
    }

    /// An op that may have a `verify` clause is added to `with_clauses`, and its checks end there.
    fn check(&self, op: Op, with_clauses: &mut Vec<Op>) -> Checked {
        let info = self.ops[op.index()].info;
        self.check_place(op)?;
        if let Some(spec) = info.spec {
            self.check_declaration(op, spec)?;
            self.check_blocks(op, spec)?;
            if !spec.parents.is_empty()
                && !self.parent_op(op).is_some_and(|parent| {
                    spec.parents.contains(&self.name(parent)) || self.spec(parent).is_none()
                })
            {
                let names: Vec<_> = spec.parents.iter().map(|name| format!("`{name}`")).collect();
                return Err(format!("must stand directly in {}", names.join(" or ")));
            }
            info.check.map_or(Ok(()), |check| check(self, op))?;
        }
        if self.may_have_verify_clause(op) {
            with_clauses.push(op);
            return Ok(());
        }
        self.check_further(op)
    }

    fn check_further(&self, op: Op) -> Checked {
        self.registry().checks().iter().try_for_each(|check| check(self, op))
    }

    /// Does the op have the operands, results, attributes and regions that its declaration lists?
    pub(crate) fn fits_declaration(&self, op: Op) -> bool {
        self.spec(op).is_some_and(|spec| self.check_declaration(op, spec).is_ok())
    }

    #[inline]
    fn check_place(&self, op: Op) -> Checked {
        let Some(block) = self.parent_block(op) else {
            require!(op == self.root(), "is in no block");
            require!(
                self.operands(op).is_empty() && self.successors(op).is_empty(),
                "is the root, and cannot have operands"
            );
            return Ok(());
        };
        for &value in self.operands(op).iter().filter(|&&value| !self.is_plainly_visible(value, op))
        {
            let name = || self.value_to_string(value);
            require!(self.is_live_value(value), "uses {}, which has been erased", name());
            require!(
                self.dominates(value, op),
                "uses {} where its definition does not dominate",
                name()
            );
            let home = self
                .defining_block(value)
                .filter(|&home| home != block)
                .map(|home| self.block_owner(home));
            if let Some(home) = home
                && let Some(wall) = self
                    .ancestors(op)
                    .skip(1)
                    .take_while(|&outer| outer != home)
                    .find(|&outer| self.has_trait(outer, Trait::IsolatedFromAbove))
            {
                return Err(format!(
                    "uses {}, which is defined outside the `{}` around it",
                    name(),
                    self.name(wall)
                ));
            }
        }
        let ends_block = self.has_trait(op, Trait::Terminator) || !self.successors(op).is_empty();
        require!(!ends_block || self.next_op(op).is_none(), "must be the last op of its block");
        for &target in self.successors(op) {
            require!(
                self.block_region(target) == self.block_region(block),
                "branches to a block of another region"
            );
            require!(
                self.blocks(self.block_region(block)).first() != Some(&target),
                "branches to the entry block"
            );
        }
        Ok(())
    }

    fn check_blocks(&self, op: Op, spec: &OpSpec) -> Checked {
        for (i, &region) in self.regions(op).iter().enumerate() {
            let blocks = self.blocks(region);
            require!(
                blocks.len() <= 1 || !self.has_trait(op, Trait::SingleBlock),
                "may have one block in a region, but has {}",
                blocks.len()
            );
            require!(
                !blocks.is_empty()
                    || spec.regions.get(i).is_none_or(|part| part.arity != Arity::One),
                "needs a block in its region `{}`",
                spec.regions[i].name
            );
            for &block in blocks.iter().filter(|_| !self.has_trait(op, Trait::NoTerminator)) {
                let last = self.last_op(block).filter(|&last| {
                    self.has_trait(last, Trait::Terminator) || self.spec(last).is_none()
                });
                let Some(last) = last else {
                    return Err("has a block that does not end in a terminator".to_owned());
                };
                if let Some(wanted) = spec.terminator {
                    require!(
                        self.name(last) == wanted,
                        "needs `{wanted}` at the end of its blocks, not `{}`",
                        self.name(last)
                    );
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn check_declaration(&self, op: Op, spec: &OpSpec) -> Checked {
        check_count("region", &spec.regions, self.regions(op).len())?;
        check_count("successor", &spec.successors, self.successors(op).len())?;
        let Some((signature, slot)) = self.signature(op) else {
            return self.check_signature(op, spec);
        };
        if VALID.with_borrow(|valid| valid[slot] != Some(signature)) {
            self.check_signature(op, spec)?;
            VALID.with_borrow_mut(|valid| valid[slot] = Some(signature));
        }
        Ok(())
    }

    fn check_signature(&self, op: Op, spec: &OpSpec) -> Checked {
        let (attrs, operands, results) = (self.attrs(op), self.operands(op), self.results(op));
        for field in &spec.attrs {
            match self.attr(op, field.name) {
                Some(value) => require!(
                    field.kind.accepts(value),
                    "has `{} = {value}`, but that attribute is {}",
                    field.name,
                    field.kind
                ),
                None => require!(field.optional, "needs the attribute `{}`", field.name),
            }
        }
        let misfit = |what, groups: &[ValueSpec], count| {
            format!("has {count} {what}(s), which do not fit ({})", describe(groups))
        };
        let operand_ranges = spec
            .operand_ranges(operands.len(), attrs)
            .ok_or_else(|| misfit("operand", &spec.operands, operands.len()))?;
        let result_ranges = spec
            .result_ranges(results.len(), attrs)
            .ok_or_else(|| misfit("result", &spec.results, results.len()))?;
        let operand_groups = spec
            .operands
            .iter()
            .zip(operand_ranges)
            .map(|(group, range)| (group, &operands[range]));
        let groups: Vec<_> = operand_groups
            .chain(
                spec.results
                    .iter()
                    .zip(result_ranges)
                    .map(|(group, range)| (group, &results[range])),
            )
            .collect();
        let mut bindings = Bindings::new(attrs);
        for (group, values) in &groups {
            values.iter().take(1).for_each(|&value| bindings.observe(group, self.ty(value)));
        }
        for &(group, values) in &groups {
            if let Some(model) = group.ty.repeated_group() {
                let model_values = groups
                    .iter()
                    .find(|other| other.0.name == model)
                    .map_or(&[][..], |other| other.1);
                let mut wanted = self.types(model_values);
                wanted.retain(|&ty| group.ty.repeats(ty));
                require!(
                    self.types(values) == wanted,
                    "needs `{}` to have the types of `{model}`",
                    group.name
                );
            }
            let var_rule =
                if let TypeRule::Var(name) = group.ty { spec.type_var(name) } else { None };
            for ty in values.iter().map(|&value| self.ty(value)) {
                if let Some(broken) = var_rule
                    .into_iter()
                    .chain([&group.ty])
                    .find(|rule| !rule.accepts(ty, &bindings))
                {
                    // A type whose element is right can be shown with the right shape and encoding.
                    let reshaped = match broken {
                        TypeRule::ShapeOf(model, _) => {
                            bindings.get(*model).map(|model| model.with_element(ty.element()))
                        }
                        _ => None,
                    };
                    let wanted = (broken
                        .infer(&bindings)
                        .or(reshaped.filter(|&fit| broken.accepts(fit, &bindings))))
                    .map_or(broken.to_string(), |ty| self.type_to_string(ty));
                    return Err(format!(
                        "needs `{}` to be {wanted}, but it is {}",
                        group.name,
                        self.type_to_string(ty)
                    ));
                }
            }
        }
        self.check_same(op, Trait::SameShape, "shape", Type::shape)?;
        self.check_same(op, Trait::SameEncoding, "encoding", |ty| {
            ty.encoding().filter(|_| ty.is_tensor())
        })?;
        self.check_same(op, Trait::SameElementType, "element type", |ty| Some(ty.element()))
    }

    fn check_same<T: PartialEq>(
        &self,
        op: Op,
        promise: Trait,
        what: &str,
        part: impl Fn(Type) -> Option<T>,
    ) -> Checked {
        let values = self.operands(op).iter().chain(self.results(op));
        let mut types = values
            .map(|&value| self.ty(value))
            .filter(|&ty| self.has_trait(op, promise) && part(ty).is_some());
        let Some(first) = types.next() else { return Ok(()) };
        match types.find(|&other| part(other) != part(first)) {
            Some(other) => Err(format!(
                "needs one {what} throughout, but has {} and {}",
                self.type_to_string(first),
                self.type_to_string(other)
            )),
            None => Ok(()),
        }
    }

    /// Checks that `values`, described as `what`, have the types `wanted`.
    pub(crate) fn check_types(&self, what: &str, values: &[Value], wanted: &[Type]) -> Checked {
        let list = |types: &[Type]| {
            types.iter().map(|&ty| self.type_to_string(ty)).collect::<Vec<_>>().join(", ")
        };
        let same = values.iter().map(|&value| self.ty(value)).eq(wanted.iter().copied());
        require!(
            same,
            "needs {what} to be ({}), not ({})",
            list(wanted),
            list(&self.types(values))
        );
        Ok(())
    }

    /// Names must be unique, and a call must fit its callee. One that is missing is no fault, since
    /// a dump may show a function alone.
    fn check_symbols(&self, table: Op) -> Result<(), Diagnostic> {
        let mut symbols = FxHashMap::default();
        let members = || self.nested_blocks(table).flat_map(|block| self.ops(block));
        for op in members() {
            if let Some(name) = self.attr(op, "sym_name").and_then(Attr::as_str)
                && let Some(first) = symbols.insert(name, op)
            {
                return Err(self.label(
                    self.fault(op, format!("defines @{name} a second time")),
                    first,
                    "first here",
                ));
            }
        }
        let ops = members()
            .filter(|&op| !self.has_trait(op, Trait::SymbolTable))
            .flat_map(|op| self.walk(op));
        for call in ops.filter(|&op| self.has_trait(op, Trait::CallLike)) {
            let callee =
                self.attr(call, "callee").and_then(Attr::as_str).and_then(|name| symbols.get(name));
            if let Some((inputs, results)) = callee
                .and_then(|&callee| self.attr(callee, "function_type")?.as_type()?.as_function())
            {
                let checked = self.check_types("its operands", self.operands(call), inputs);
                checked
                    .and_then(|()| self.check_types("its results", self.results(call), results))
                    .map_err(|fault| self.fault(call, fault))?;
            }
        }
        Ok(())
    }
}

#[inline]
fn check_count(what: &str, parts: &[PartSpec], count: usize) -> Checked {
    let open_ended = parts.last().is_some_and(|last| last.arity == Arity::Variadic);
    require!(
        count == parts.len() || open_ended && count + 1 >= parts.len(),
        "needs {} {what}(s), but has {count}",
        parts.len()
    );
    Ok(())
}

fn describe(groups: &[ValueSpec]) -> String {
    let suffix = |arity| match arity {
        Arity::One => "",
        Arity::Optional => "?",
        Arity::Variadic => "*",
    };
    groups
        .iter()
        .map(|group| format!("{}{}", group.name, suffix(group.arity)))
        .collect::<Vec<_>>()
        .join(", ")
}
