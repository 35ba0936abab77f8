//! The undo journal: what changed since a checkpoint, and how to take it back.

use string_interner::symbol::SymbolU32;

use super::{Run, Slot};
use crate::{Attr, Block, Loc, Module, Op, Region, Type, Value};

/// One event of an edit. An op that is named may have been erased since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// The op was created. Each op nested in a clone has its own event.
    Created(Op),
    /// The op was put into a block, for the first time or from elsewhere.
    Inserted(Op),
    /// The op was erased. Each op nested in it has its own event.
    Erased(Op),
    /// The op's operands, attributes, results, result types, blocks or block arguments changed.
    Modified(Op),
    /// The value became an operand of the op.
    UseAdded(Value, Op),
    /// The value stopped being an operand of the op.
    UseRemoved(Value, Op),
    /// The value's type changed.
    Retyped(Value),
}

/// A state that a module can return to, until the next [`Module::commit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    steps: usize,
    changes: usize,
    version: u64,
}

/// The step that reverses one primitive edit.
#[derive(Clone)]
pub(super) enum Undo {
    SetLive(Op, bool),
    Unlink(Op),
    Link(Op, Block, Option<Op>),
    UnlinkUse(Slot),
    LinkUse(Slot, Value, Option<Slot>),
    SetOperands(Op, Run),
    SetResults(Op, Run),
    SetAttrs(Op, Attr),
    SetLoc(Op, Loc, Run),
    SetType(Value, Type),
    SetName(Value, Option<SymbolU32>),
    SetArguments(Block, Box<[Value]>),
    PopArgument(Block),
    PopBlock(Region),
    SetBlocks(Region, Box<[Block]>),
}

#[derive(Clone, Default)]
pub(super) struct Journal {
    steps: Vec<Undo>,
    changes: Vec<Change>,
    version: u64,
    last_version: u64,
    /// Each event that was done or undone, once [`Module::history`] has been asked for.
    history: Option<Vec<Change>>,
}

impl Journal {
    #[inline]
    pub(super) fn undo_by(&mut self, step: Undo) {
        self.steps.push(step);
        self.last_version += 1;
        self.version = self.last_version;
    }

    #[inline]
    pub(super) fn report(&mut self, change: Change) {
        self.changes.push(change);
        if let Some(history) = &mut self.history {
            history.push(change);
        }
    }
}

impl Module {
    /// Marks the present state. Checkpoints nest.
    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        let Journal { steps, changes, version, .. } = &self.journal;
        Checkpoint { steps: steps.len(), changes: changes.len(), version: *version }
    }

    /// The events since a checkpoint, oldest first.
    #[inline]
    pub fn changes_since(&self, checkpoint: Checkpoint) -> &[Change] {
        &self.journal.changes[checkpoint.changes..]
    }

    /// How many events there have been since the last commit.
    #[inline]
    pub fn change_count(&self) -> usize {
        self.journal.changes.len()
    }

    /// The events since this was first called. A commit keeps them, and a rollback names them again.
    pub fn history(&mut self) -> &[Change] {
        self.journal.history.get_or_insert_default()
    }

    /// Forgets how to undo what has been done, which ends every checkpoint.
    #[inline]
    pub fn commit(&mut self) {
        self.journal.steps.clear();
        self.journal.changes.clear();
    }

    /// A number that differs whenever the IR does. A rollback restores the checkpoint's.
    #[inline]
    pub fn version(&self) -> u64 {
        self.journal.version
    }

    /// Undoes everything since a checkpoint, the order of use lists included.
    pub fn rollback(&mut self, checkpoint: Checkpoint) {
        while self.journal.steps.len() > checkpoint.steps
            && let Some(step) = self.journal.steps.pop()
        {
            match step {
                Undo::SetLive(op, live) => self.ops[op.index()].live = live,
                Undo::Unlink(op) => _ = self.unlink_op(op),
                Undo::Link(op, block, next) => self.link_op(op, block, next),
                Undo::UnlinkUse(slot) => _ = self.unlink_use(slot),
                Undo::LinkUse(slot, value, prev) => self.link_use_after(slot, value, prev),
                Undo::SetOperands(op, run) => self.ops[op.index()].operands = run,
                Undo::SetResults(op, run) => self.put_results(op, run),
                Undo::SetAttrs(op, attrs) => self.ops[op.index()].attrs = attrs,
                Undo::SetLoc(op, loc, span) => {
                    (self.ops[op.index()].loc, self.ops[op.index()].span) = (loc, span)
                }
                Undo::SetType(value, ty) => self.values[value.index()].ty = ty,
                Undo::SetName(value, name) => self.values[value.index()].name = name,
                Undo::SetArguments(block, arguments) => self.put_arguments(block, arguments.into()),
                Undo::PopArgument(block) => _ = self.blocks[block.index()].arguments.pop(),
                Undo::PopBlock(region) => _ = self.blocks_mut(region).pop(),
                Undo::SetBlocks(region, blocks) => self.put_blocks(region, blocks.into()),
            }
        }
        if let Some(history) = &mut self.journal.history {
            history.extend(self.journal.changes.iter().skip(checkpoint.changes));
        }
        self.journal.changes.truncate(checkpoint.changes);
        self.journal.version = checkpoint.version;
    }

    pub(super) fn put_results(&mut self, op: Op, run: Run) {
        self.ops[op.index()].results = run;
        for (position, value) in self.results[run.range()].iter().enumerate() {
            self.values[value.index()].position = position as u32;
        }
    }

    pub(super) fn put_arguments(&mut self, block: Block, arguments: Vec<Value>) {
        for (position, value) in arguments.iter().enumerate() {
            self.values[value.index()].position = position as u32;
        }
        self.blocks[block.index()].arguments = arguments;
    }

    pub(super) fn put_blocks(&mut self, region: Region, blocks: Vec<Block>) {
        for block in &blocks {
            self.blocks[block.index()].region = region;
        }
        *self.blocks_mut(region) = blocks;
    }
}
