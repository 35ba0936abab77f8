//! Collects instructions, and hands out registers and labels.

use super::{Address, Chunk, Instruction, Register, Site};
use crate::code::Span;

/// Until the chunk is finished, an instruction's target is the number of its label.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub id: Address,
    /// How many scopes are around it.
    depth: usize,
}

#[derive(Default)]
pub(super) struct Assembler {
    chunk: Chunk,
    labels: Vec<usize>,
    depth: usize,
    /// The first free register. Temporaries are freed by lowering it again.
    pub top: Register,
    /// The inlined call that is being lowered.
    call: Option<u32>,
}

impl Assembler {
    /// The register after the slots takes the result.
    pub fn new(slots: usize) -> Assembler {
        let mut assembler = Assembler { top: slots as Register, ..Assembler::default() };
        assembler.chunk.result = assembler.temporary();
        assembler
    }

    pub fn result(&self) -> Register {
        self.chunk.result
    }

    pub fn temporary(&mut self) -> Register {
        self.top += 1;
        self.chunk.registers = self.chunk.registers.max(self.top as usize);
        self.top - 1
    }

    pub fn emit(&mut self, instruction: Instruction, span: Span) {
        self.chunk.code.push(instruction);
        self.chunk.sites.push(Site { span, call: self.call });
    }

    /// Emits an instruction that cannot fail.
    pub fn plain(&mut self, instruction: Instruction) {
        self.emit(instruction, Span::default());
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(0);
        Label { id: self.labels.len() as Address - 1, depth: self.depth }
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label.id as usize] = self.chunk.code.len();
    }

    /// Leaves the scopes that the label is outside of.
    pub fn jump(&mut self, label: Label) {
        (label.depth..self.depth).for_each(|_| self.plain(Instruction::Leave));
        self.plain(Instruction::Jump { target: label.id });
    }

    pub fn entry(&mut self) {
        let label = self.label();
        self.place(label);
        self.chunk.entries.push(label.id);
    }

    pub fn enter(&mut self, instruction: Instruction, span: Span) {
        self.emit(instruction, span);
        self.depth += 1;
    }

    pub fn leave(&mut self) {
        self.plain(Instruction::Leave);
        self.depth -= 1;
    }

    pub fn enter_call(&mut self, span: Span) {
        self.chunk.calls.push(Site { span, call: self.call });
        self.call = Some(self.chunk.calls.len() as u32 - 1);
    }

    pub fn leave_call(&mut self) {
        self.call = self.call.and_then(|call| self.chunk.calls[call as usize].call);
    }

    /// Gives each jump its address. One that leads to another goes straight on, and one to the next place is left out.
    pub fn finish(self) -> Chunk {
        let Assembler { mut chunk, labels, .. } = self;
        // From each position, the first instruction that does something.
        let mut onward = Vec::from_iter(0..=chunk.code.len());
        for (at, instruction) in chunk.code.iter().enumerate().rev() {
            if let Instruction::Jump { target } = instruction {
                onward[at] = onward[labels[*target as usize]];
            }
        }
        let is_idle = |at: usize| onward[at] != at && onward[at] == onward[at + 1];
        let mut addresses = vec![0; onward.len()];
        (0..chunk.code.len())
            .for_each(|at| addresses[at + 1] = addresses[at] + Address::from(!is_idle(at)));
        let targets =
            chunk.code.iter_mut().filter_map(Instruction::target).chain(&mut chunk.entries);
        targets.for_each(|target| *target = addresses[onward[labels[*target as usize]]]);
        let all = chunk.code.into_iter().zip(chunk.sites).enumerate();
        (chunk.code, chunk.sites) =
            all.filter(|&(at, _)| !is_idle(at)).map(|(_, kept)| kept).unzip();
        chunk
    }
}
