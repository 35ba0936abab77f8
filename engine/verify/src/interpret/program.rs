//! Compiles a function, and those it calls, into instructions that need no further look at the IR.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;
use rewarp_ir::{self as ir, Module, Op, with_stack};
use rewarp_layout::Layouts;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::dialects;
use super::kind::Kind;
use super::machine::{Machine, OP_COST, Run, Stop};
use super::site::Site;
use super::threads::Issuer;
use super::value::{Element, Values};

/// Runs one op: from its operands to its results.
pub(crate) type Action = Box<dyn Fn(&mut Machine, Values) -> Run<Values>>;

pub(crate) struct Operand {
    pub slot: u32,
    /// The op may take the value, and so update a tensor in place.
    pub last_use: bool,
}

pub(crate) struct Instruction {
    pub op: Op,
    pub action: Action,
    pub operands: SmallVec<[Operand; 3]>,
    pub results: SmallVec<[(u32, Kind); 1]>,
    pub cost: u64,
    /// If it may touch memory.
    pub issuer: Option<Rc<Issuer>>,
    /// It may take the result of a product that is still running.
    pub passes_values_on: bool,
}

/// A way in which an op's definition leaves its result open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Freedom {
    ElementOrder,
    /// The last place of a quotient or a root.
    Rounding,
    /// The low bits of a dot's factors, under this `inputPrecision`.
    SplitFactors(i64),
}

#[derive(Default)]
pub(crate) enum Exit {
    /// Hands its operands to the op that owns the region.
    #[default]
    Leave,
    /// Goes to the target after the first if its first operand is that case, else to the first.
    /// Each target is a block and the operands passed to it.
    Branch { cases: Vec<u64>, targets: Vec<(usize, Range<usize>)> },
}

#[derive(Default)]
pub(crate) struct Block {
    /// Its place in [`Program::blocks`], unless it is empty.
    pub number: Option<usize>,
    pub parameters: Vec<u32>,
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    pub exit_operands: SmallVec<[Operand; 3]>,
}

pub(crate) struct Region {
    /// Never empty.
    pub blocks: Vec<Block>,
    /// Its scalars may be replaced by tensors, to do many runs in one.
    pub is_lanewise: bool,
}

impl Region {
    /// A lower bound on the work of one run.
    pub fn least_cost(&self) -> u64 {
        self.blocks[0]
            .instructions
            .iter()
            .fold(OP_COST, |cost, instruction| cost + OP_COST + instruction.cost)
    }
}

pub(crate) struct Function {
    pub body: Region,
    pub slots: usize,
}

#[derive(Default)]
pub(crate) struct Program {
    /// The entry function first.
    pub functions: Vec<Function>,
    /// The first op of each block.
    pub blocks: Vec<Op>,
    /// The ops that write global memory.
    pub stores: Vec<Op>,
    /// The ops that stop a run if it reaches them.
    pub unsupported: Vec<Stop>,
    /// The ops that run as uninterpreted functions.
    pub uninterpreted: Vec<Op>,
    /// Numbers that occur in the program, to take inputs from.
    pub constants: IndexSet<(Element, u64)>,
    /// The sizes of its tensors' dimensions.
    pub extents: IndexSet<u64>,
    pub has_fast_math: bool,
    /// The last place of the coarsest format in which fast-math flags allow other rounding.
    pub fast_math_epsilon: f64,
    /// Likewise of the accumulators of dots that have fewer than 32 bits.
    pub narrow_sum_epsilon: f64,
    /// An entry for each op whose result is left open.
    pub underspecified: Vec<Freedom>,
    /// How many of Triton's ops ask for correct rounding.
    pub precise_ops: usize,
    /// It has barriers, waits or asynchronous ops.
    pub synchronizes: bool,
    pub orders_global_memory: bool,
    pub reads_launch: bool,
    pub casts_to_pointer: bool,
}

impl Program {
    pub fn compile(module: &Module, layouts: &Layouts, function: Op) -> Self {
        let mut compiler = Compiler {
            module,
            layouts,
            program: Self::default(),
            functions: IndexSet::from([function]),
            slots: FxHashMap::default(),
            used_later: FxHashSet::default(),
        };
        while let Some(&next) = compiler.functions.get_index(compiler.program.functions.len()) {
            compiler.slots.clear();
            let body = compiler.region(module.regions(next)[0]);
            compiler.program.functions.push(Function { body, slots: compiler.slots.len() });
        }
        compiler.program
    }
}

pub(super) struct Compiler<'m> {
    pub module: &'m Module,
    pub layouts: &'m Layouts,
    pub program: Program,
    /// The functions met so far, all with bodies.
    pub functions: IndexSet<Op>,
    slots: FxHashMap<ir::Value, u32>,
    /// Ops are compiled last to first, so a use that is not yet here is the last.
    used_later: FxHashSet<ir::Value>,
}

impl Compiler<'_> {
    fn slot(&mut self, value: ir::Value) -> u32 {
        let next = self.slots.len() as u32;
        *self.slots.entry(value).or_insert(next)
    }

    fn operands(&mut self, op: Op) -> SmallVec<[Operand; 3]> {
        let module = self.module;
        let is_only_block =
            module.parent_region(op).is_some_and(|region| module.blocks(region).len() == 1);
        let operand = |&value: &ir::Value| {
            let is_local = is_only_block && module.defining_block(value) == module.parent_block(op);
            Operand { slot: self.slot(value), last_use: self.used_later.insert(value) && is_local }
        };
        let mut operands: SmallVec<_> = module.operands(op).iter().rev().map(operand).collect();
        operands.reverse();
        operands
    }

    pub fn region(&mut self, region: ir::Region) -> Region {
        let blocks = self.module.blocks(region);
        let mut is_lanewise = blocks.len() == 1;
        let mut blocks: Vec<_> = with_stack(|| {
            blocks.iter().map(|&block| self.block(block, &mut is_lanewise)).collect()
        });
        if blocks.is_empty() {
            blocks.push(Block::default());
        }
        Region { blocks, is_lanewise }
    }

    fn block(&mut self, block: ir::Block, is_lanewise: &mut bool) -> Block {
        let module = self.module;
        let parameters = module.arguments(block).iter().map(|&value| self.slot(value)).collect();
        let mut compiled = Block { parameters, ..Block::default() };
        if let Some(first) = module.ops(block).next() {
            compiled.number = Some(self.program.blocks.len());
            self.program.blocks.push(first);
        }
        let mut next = module.last_op(block);
        if let Some(last) = next
            && let Ok(Some(exit)) = dialects::exit(&Site::new(self, last))
        {
            (compiled.exit, compiled.exit_operands) = (exit, self.operands(last));
            next = module.prev_op(last);
        }
        while let Some(op) = next {
            compiled.instructions.push(self.instruction(op, is_lanewise));
            next = module.prev_op(op);
        }
        compiled.instructions.reverse();
        compiled
    }

    fn instruction(&mut self, op: Op, is_lanewise: &mut bool) -> Instruction {
        let module = self.module;
        let result = |&value: &ir::Value| Ok((self.slot(value), Kind::of(module.ty(value))?));
        let compiled =
            module.results(op).iter().map(result).collect::<Run<SmallVec<[_; 1]>>>().and_then(
                |results| {
                    let tensors = || results.iter().map(|result| result.1).filter(Kind::is_tensor);
                    let extents = tensors().flat_map(|kind| kind.dims).filter(|&&size| size > 1);
                    self.program.extents.extend(extents.map(|&size| size as u64));
                    let mut site = Site::new(self, op);
                    site.cost = tensors().map(|kind| kind.static_lanes()).sum();
                    let action = dialects::compile(&mut site)?;
                    *is_lanewise &= site.is_lanewise && tensors().next().is_none();
                    Ok((action, site.cost, results))
                },
            );
        let (action, cost, results) = compiled.unwrap_or_else(|stop| {
            self.program.unsupported.push(Stop { at: Some(op), ..stop.clone() });
            (Box::new(move |_, _| Err(stop.clone())), 0, SmallVec::new())
        });
        let has_regions = !module.regions(op).is_empty();
        let issuer = (!has_regions && !module.is_pure(op)).then(|| Rc::new(self.issuer(op)));
        let name = module.name(op);
        // A choice by one condition is a branch that a canonicalizer has flattened.
        let is_branch =
            name == "arith.select" && module.ty(module.operands(op)[0]).shape().is_none();
        let passes_values_on =
            is_branch || name.dialect() == "scf" || name.starts_with("ttng.warp_group_dot");
        Instruction {
            op,
            action,
            operands: self.operands(op),
            results,
            cost,
            issuer,
            passes_values_on,
        }
    }

    fn issuer(&self, op: Op) -> Issuer {
        let values = self.module.operands(op).iter().chain(self.module.results(op));
        let tensor = values.map(|&value| self.module.ty(value)).find(|ty| ty.is_tensor());
        // A product reads all of its factors in every warp, whatever its result's layout.
        let tensor =
            tensor.filter(|_| !self.module.spec(op).is_some_and(|spec| spec.has_trait("Dot")));
        let layout =
            tensor.filter(|ty| ty.encoding().is_some()).and_then(|ty| self.layouts.of(ty).ok());
        Issuer::new(op, tensor.is_some(), layout)
    }
}
