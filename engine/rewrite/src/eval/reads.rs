//! Which parts of the IR a step of evaluation reads, so that a fact outlives the changes to other parts.

use std::sync::LazyLock;

use rewarp_dsl::matcher::Access;
use rewarp_ir::{Change, Def, Module, Op, Trait, Value};

use super::Machine;
use crate::{Val, builtins};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    /// An op's operands, attributes and block; its results and arguments, with their types.
    Op(Op),
    Uses(Value),
    /// Any change may bear on it.
    Everything,
}

impl Part {
    pub fn changed_by(change: Change) -> Option<Part> {
        match change {
            Change::Created(op)
            | Change::Inserted(op)
            | Change::Erased(op)
            | Change::Modified(op) => Some(Part::Op(op)),
            Change::UseAdded(value, _) | Change::UseRemoved(value, _) => Some(Part::Uses(value)),
            // Its owner is reported as modified too.
            Change::Retyped(_) => None,
        }
    }
}

/// How far from its arguments a builtin looks.
#[derive(Clone, Copy)]
enum Reach {
    Nothing,
    Own,
    Uses,
    Ancestors,
    /// The ops nested in it, if there are any.
    Nested,
    LastOp,
    Everything,
}

/// By builtin. One that takes a part of the IR, and is not listed, is taken to read all of it.
static REACHES: LazyLock<Vec<Reach>> = LazyLock::new(|| {
    let reach = |builtin: &rewarp_dsl::BuiltinDecl| {
        let parameters = builtin.signature.split("->").next().unwrap_or_default();
        let mut words = parameters.split(|next: char| !next.is_alphanumeric());
        match builtin.name() {
            "show" | "debug" => Reach::Everything,
            _ if !words
                .any(|word| ["Op", "Value", "Use", "Block", "Region", "Point"].contains(&word)) =>
            {
                Reach::Nothing
            }
            "name" | "dialect" | "is_declared" | "definer" | "owner" | "variable" => Reach::Nothing,
            "operands" | "results" | "operand_uses" | "operand_use" | "named_operands"
            | "regions" | "blocks" | "body" | "arguments" | "attrs" | "attribute" | "type"
            | "types" | "index" | "value" | "constant" | "int" | "float" | "parent" | "block"
            | "region" | "is_live" | "indexing_maps" => Reach::Own,
            "uses" | "users" | "has_one_use" | "is_used" => Reach::Uses,
            "ancestors" | "function" | "module" | "contains" | "warps_around" | "lanes_around" => {
                Reach::Ancestors
            }
            "is_pure" | "is_read_only" => Reach::Nested,
            "terminator" => Reach::LastOp,
            _ => Reach::Everything,
        }
    };
    builtins::declarations().iter().map(reach).collect()
});

/// The op whose changes can change what is read of this.
fn holder(module: &Module, value: &Val) -> Option<Op> {
    Some(match *value {
        Val::Op(op) | Val::Use(op, _) => op,
        Val::Value(value) => match module.def(value) {
            Def::Result(op, _) => op,
            Def::Argument(block, _) => module.block_owner(block),
        },
        Val::Block(block) => module.block_owner(block),
        Val::Region(region) => module.region_owner(region),
        _ => return None,
    })
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn note_builtin(&mut self, index: usize, arguments: &[&Val]) {
        match REACHES[index] {
            Reach::Nothing => {}
            Reach::Everything => self.analyses.depend_on(Part::Everything),
            reach => arguments.iter().for_each(|argument| self.note_read(argument, reach)),
        }
    }

    #[inline(never)]
    pub(super) fn note_access(&mut self, owner: &Val, access: Access) {
        match access {
            Access::Definer => {}
            Access::Terminator => self.note_read(owner, Reach::LastOp),
            _ => self.note_read(owner, Reach::Own),
        }
    }

    fn note_read(&mut self, value: &Val, reach: Reach) {
        if let Val::List(items) = value {
            return items.iter().for_each(|item| self.note_read(item, reach));
        }
        let module = &*self.module;
        let Some(op) = holder(module, value) else { return };
        let mut read = |part| self.analyses.depend_on(part);
        match (reach, value) {
            (Reach::Uses, &Val::Value(value)) => return read(Part::Uses(value)),
            (Reach::Uses, _) => {
                module.results(op).iter().for_each(|&result| read(Part::Uses(result)))
            }
            (Reach::Ancestors, _) => module.ancestors(op).for_each(|outer| read(Part::Op(outer))),
            (Reach::Nested, _) if !module.regions(op).is_empty() => read(Part::Everything),
            // Nothing is put after a terminator, unless that is then moved or erased.
            (Reach::LastOp, &Val::Block(block)) => {
                let last =
                    module.last_op(block).filter(|&last| module.has_trait(last, Trait::Terminator));
                read(last.map_or(Part::Everything, Part::Op));
            }
            _ => {}
        }
        read(Part::Op(op));
    }
}
