//! The types that ops can have, out of those that a proof covers.

use std::rc::Rc;

use rewarp_dsl::code::Classes;
use rewarp_ir::{
    Attr, Bindings, InsertPoint, Module, OpSpec, OpState, Registry, Symbol, Type, TypeRule,
};
use rustc_hash::FxHashMap;

use crate::semantics::{self, CONSTANT};

/// The types of an op's operands, and then of its results.
pub(super) type Signature = Rc<[Type]>;

pub(super) struct Signatures {
    /// Ops are built here, for the verifier to judge.
    scratch: Module,
    /// The declared ops that have an encoding.
    pub encoded: Vec<&'static OpSpec>,
    /// The types that a value may have.
    pub types: Vec<Type>,
    valid: FxHashMap<Symbol, Rc<[Signature]>>,
    traits_of_other_ops: FxHashMap<Symbol, bool>,
}

pub(super) fn is_in(spec: &OpSpec, classes: &Classes) -> bool {
    classes.names.contains(&spec.name) || classes.traits.iter().any(|&name| spec.has_trait(name))
}

impl Signatures {
    pub fn new(registry: &Registry) -> Signatures {
        Signatures {
            scratch: Module::new(registry),
            encoded: semantics::encoded_ops().filter_map(|name| registry.op(name)).collect(),
            types: Vec::new(),
            valid: FxHashMap::default(),
            traits_of_other_ops: FxHashMap::default(),
        }
    }

    pub fn set_types(&mut self, types: Vec<Type>) {
        self.types = types;
        self.valid.clear();
    }

    pub fn encoded_op(&self, name: Symbol) -> Option<&'static OpSpec> {
        self.encoded.iter().copied().find(|spec| spec.name == name)
    }

    /// Do the classes hold an op that has no encoding?
    pub fn has_other_ops(&mut self, classes: &Classes) -> bool {
        let (registry, encoded) = (self.scratch.registry(), &self.encoded);
        let is_other = |name: Symbol| encoded.iter().all(|spec| spec.name != name);
        let mut is_trait_of_other = |name: Symbol| {
            *self.traits_of_other_ops.entry(name).or_insert_with(|| {
                let mut ops =
                    registry.dialects().into_iter().flat_map(|dialect| registry.ops(&dialect));
                ops.any(|spec| spec.has_trait(name) && is_other(spec.name))
            })
        };
        classes.names.iter().any(|&name| is_other(name))
            || classes.traits.iter().any(|&name| is_trait_of_other(name))
    }

    pub fn of(&mut self, spec: &'static OpSpec) -> Rc<[Signature]> {
        if let Some(known) = self.valid.get(&spec.name) {
            return known.clone();
        }
        let mut prefixes = vec![(Vec::new(), Bindings::default())];
        for group in spec.operands.iter().chain(&spec.results) {
            let variable =
                if let TypeRule::Var(name) = group.ty { spec.type_var(name) } else { None };
            let mut longer = Vec::new();
            for (prefix, bindings) in &prefixes {
                let obeys = |ty| {
                    variable.into_iter().chain([&group.ty]).all(|rule| rule.accepts(ty, bindings))
                };
                for &ty in self.types.iter().filter(|&&ty| obeys(ty)) {
                    let mut bindings = bindings.clone();
                    bindings.observe(group, ty);
                    longer.push(([&prefix[..], &[ty]].concat(), bindings));
                }
            }
            prefixes = longer;
        }
        let all = prefixes.into_iter().map(|(types, _)| Signature::from(types));
        let valid: Rc<[_]> = all.filter(|types| self.is_valid(spec, types)).collect();
        self.valid.insert(spec.name, valid.clone());
        valid
    }

    pub fn is_valid(&mut self, spec: &'static OpSpec, types: &[Type]) -> bool {
        if types.len() != spec.operands.len() + spec.results.len() {
            return false;
        }
        if spec.name == CONSTANT {
            return types[0].element_count().is_some();
        }
        // MLIR asks this, and the declaration does not.
        if spec.name.ends_with("bitcast") && types.iter().any(|ty| ty.element().is_index()) {
            return false;
        }
        let (module, (operands, results)) =
            (&mut self.scratch, types.split_at(spec.operands.len()));
        let (start, body) = (module.checkpoint(), module.body());
        let operands: Vec<_> = operands.iter().map(|&ty| module.add_argument(body, ty)).collect();
        let mut state = OpState::new(spec.name).operands(&operands).results(results);
        let required = spec.attrs.iter().filter(|field| !field.optional);
        state.attrs.extend(required.filter_map(|field| Some((field.name, first_case(field)?))));
        let op = module.build(state, InsertPoint::End(body));
        let is_valid = module.verify_ops(&[op]).is_ok();
        module.rollback(start);
        is_valid
    }
}

fn first_case(field: &rewarp_ir::AttrField) -> Option<Attr> {
    let cases = field.kind.as_enum()?;
    cases.attr_of(&cases.cases.first()?.0)
}
