//! Executes a compiled [`Program`], and records what an observer could see of the run.

use std::borrow::Cow;
use std::rc::Rc;

use rewarp_ir::{Op, with_stack};
use rustc_hash::FxHashMap;

use super::fill::{Fill, mix};
use super::memory::Memory;
use super::program::{Block, Exit, Freedom, Function, Instruction, Operand, Program, Region};
use super::threads::Threads;
use super::value::{Lane, Marks, Value, Values, common_shape};

/// The work of running one op, in units of about one lane.
pub(crate) const OP_COST: u64 = 16;
const MAX_CALL_DEPTH: usize = 32;
/// No tensor has more lanes than this.
pub(crate) const MAX_LANES: usize = 1 << 24;
/// The most lanes that a run may hold at once, in tensors and in memory. Each takes about 9 bytes.
pub(crate) const MEMORY_BUDGET: usize = 1 << 26;
/// What an element's history of accesses takes, in lanes.
const HISTORY_LANES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    UndefinedBehaviour,
    /// A failed assertion: defined behaviour, and the end of the run.
    Trap,
    OutOfFuel,
    OutOfMemory,
    Unsupported,
}

/// Why a run ended early.
#[derive(Clone, Debug)]
pub(crate) struct Stop {
    pub reason: Reason,
    pub detail: Cow<'static, str>,
    pub at: Option<Op>,
}

pub(crate) type Run<T> = Result<T, Stop>;

impl Stop {
    pub const AFFINE_OVERFLOW: &str = "an affine map overflows";

    pub fn new(reason: Reason, detail: impl Into<Cow<'static, str>>) -> Self {
        Self { reason, detail: detail.into(), at: None }
    }

    pub fn undefined(detail: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Reason::UndefinedBehaviour, detail)
    }

    pub fn unsupported(detail: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Reason::Unsupported, detail)
    }

    pub fn too_large() -> Self {
        let megabytes = (MEMORY_BUDGET * size_of::<u64>()) >> 20;
        Self::new(Reason::OutOfMemory, format!("the run needs more than {megabytes} MiB"))
    }

    fn too_long() -> Self {
        Self::new(Reason::OutOfFuel, "the run is too long")
    }
}

/// Undefined behaviour unless `holds`.
pub(crate) fn require(holds: bool, otherwise: &'static str) -> Run<()> {
    if holds { Ok(()) } else { Err(Stop::undefined(otherwise)) }
}

/// Everything that a run depends on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    pub arguments: Vec<Value>,
    /// The contents behind each pointer argument, by the argument's position.
    pub regions: Vec<Option<Fill>>,
    pub shared: Vec<Lane>,
    pub program_id: [u32; 3],
    pub programs: [u32; 3],
    /// Chooses the uninterpreted functions, and the memory outside all regions.
    pub seed: u64,
}

impl Inputs {
    /// Triton may hand a reduction's combiner its operands in either order.
    pub fn swaps_combiner_operands(&self) -> bool {
        self.seed & 1 == 1
    }

    pub fn lanes(&self) -> usize {
        self.arguments.iter().map(Value::len).sum::<usize>() + self.shared.len()
    }
}

/// How both programs of a pair are run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mode {
    /// Carry sums whose order is free, and all that follows from them, in `f64`.
    pub widens_sums: bool,
    /// An op of unknown meaning computes the same whatever its attributes are.
    pub ignores_attributes: bool,
    pub watches_shared_memory: bool,
    pub watches_global_memory: bool,
    /// The ops that have one of these make use of it. The others give the plainest result.
    pub exploited: Vec<Freedom>,
}

impl Mode {
    pub fn exploits(&self, freedom: Freedom) -> bool {
        self.exploited.contains(&freedom)
    }
}

/// A side effect whose number and order matter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Event {
    pub what: Rc<str>,
    pub digest: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Trace {
    pub events: Vec<Event>,
    /// How often each of the program's blocks ran, up to 255.
    pub visits: Vec<u8>,
    /// For each of the program's stores, whether it wrote a value.
    pub stored: Vec<bool>,
    /// Whether any value stored was other than NaN.
    pub stored_numbers: bool,
    /// A hash of the results of all sums and products whose order is free.
    pub sums: u64,
    /// Marks of the values that decided a branch or an address; they weaken every result.
    pub control: Marks,
    /// A hash of what the ops of unknown meaning were applied to.
    pub applications: u64,
    /// A hash for each barrier or wait whose effect is not modelled.
    pub unmodelled: Vec<u64>,
    /// Whether memory was touched since the last of those.
    pub accessed: bool,
    /// Whether a value has steered the run.
    pub has_branched: bool,
    /// If it was given up early: about how much more work it needed.
    pub foreseen_work: u64,
}

pub(crate) struct Machine<'a> {
    program: &'a Program,
    pub inputs: &'a Inputs,
    frame: Vec<Value>,
    depth: usize,
    pub fuel: u64,
    pub mode: &'a Mode,
    /// The lanes of the values in all frames.
    held: usize,
    pub threads: Threads,
    pub memory: Memory<'a>,
    /// On-chip memory. A descriptor of it is a tensor of indices into this.
    pub shared: Vec<Lane>,
    /// The point of the innermost structured op, a value per loop.
    pub indices: Values,
    /// Tiles that the iterations of a parallel loop have produced: destination, positions, lanes.
    pub tiles: Vec<(usize, Vec<usize>, Value)>,
    /// The descriptors that the run has built in global memory, by address. Their strides are in bytes.
    pub tensor_maps: FxHashMap<u64, Value>,
    /// The bytes of global scratch memory handed out.
    pub scratch: u64,
    pub trace: Trace,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, inputs: &'a Inputs, fuel: u64, mode: &'a Mode) -> Self {
        Self {
            program,
            inputs,
            frame: Vec::new(),
            depth: 0,
            fuel,
            mode,
            held: 0,
            threads: Threads::new(mode.watches_shared_memory, mode.watches_global_memory),
            memory: Memory::new(&inputs.regions, inputs.seed),
            shared: inputs.shared.clone(),
            indices: Values::new(),
            tiles: Vec::new(),
            tensor_maps: FxHashMap::default(),
            scratch: 0,
            trace: Trace {
                visits: vec![0; program.blocks.len()],
                stored: vec![false; program.stores.len()],
                ..Trace::default()
            },
        }
    }

    pub fn call(&mut self, function: usize, arguments: Values) -> Run<Values> {
        let Function { body, slots, .. } = &self.program.functions[function];
        if self.depth == MAX_CALL_DEPTH {
            return Err(Stop::too_long());
        }
        let caller = std::mem::replace(&mut self.frame, vec![Value::default(); *slots]);
        self.depth += 1;
        let results = self.run(body, arguments);
        self.depth -= 1;
        let callee = std::mem::replace(&mut self.frame, caller);
        self.held -= callee.iter().map(tensor_lanes).sum::<usize>();
        results
    }

    /// Runs a region from its entry block to a terminator that leaves it.
    pub fn run(&mut self, region: &Region, arguments: Values) -> Run<Values> {
        with_stack(|| self.run_blocks(region, arguments))
    }

    fn run_blocks(&mut self, region: &Region, mut arguments: Values) -> Run<Values> {
        let mut next = 0;
        loop {
            let block @ Block { parameters, instructions, exit, exit_operands, .. } =
                &region.blocks[next];
            self.visit(block);
            self.spend(OP_COST)?;
            if parameters.len() != arguments.len() {
                return Err(Stop::unsupported("a block is given the wrong number of values"));
            }
            for (&slot, value) in parameters.iter().zip(arguments) {
                self.set(slot, value);
            }
            for instruction in instructions {
                self.instruction(instruction)
                    .map_err(|stop| Stop { at: stop.at.or(Some(instruction.op)), ..stop })?;
            }
            let operands = self.fetch(exit_operands);
            let Exit::Branch { cases, targets } = exit else { return Ok(operands) };
            let mut choice = 0;
            if !cases.is_empty() {
                let flag = self.decide(&operands[0])?;
                choice = cases.iter().position(|&case| case == flag).map_or(0, |case| case + 1);
            }
            let (block, passed) = &targets[choice];
            (next, arguments) = (*block, operands[passed.clone()].into());
        }
    }

    fn visit(&mut self, block: &Block) {
        if let Some(number) = block.number {
            self.trace.visits[number] = self.trace.visits[number].saturating_add(1);
        }
    }

    fn fetch(&mut self, operands: &[Operand]) -> Values {
        let fetch = |operand: &Operand| {
            let slot = &mut self.frame[operand.slot as usize];
            if !operand.last_use {
                return slot.clone();
            }
            self.held -= tensor_lanes(slot);
            std::mem::take(slot)
        };
        operands.iter().map(fetch).collect()
    }

    fn instruction(&mut self, instruction: &Instruction) -> Run<()> {
        self.spend(OP_COST + instruction.cost)?;
        let operands = self.fetch(&instruction.operands);
        if let Some(issuer) = &instruction.issuer {
            self.threads.enter(issuer);
        }
        if self.threads.has_deferred_results() && !instruction.passes_values_on {
            self.threads.read_registers(instruction.op, &operands);
        }
        let results = (instruction.action)(self, operands)?;
        if results.len() != instruction.results.len() {
            return Err(Stop::unsupported("it has the wrong number of results"));
        }
        for ((slot, kind), value) in instruction.results.iter().zip(results) {
            if !kind.admits(&value) {
                let shape = value.shape();
                return Err(Stop::undefined(format!("a result of shape {shape:?} is not {kind}")));
            }
            self.set(*slot, value);
        }
        match instruction.cost > 0 || instruction.issuer.is_some() {
            true => self.reserve(0),
            false => Ok(()),
        }
    }

    #[inline]
    fn set(&mut self, slot: u32, value: Value) {
        self.held += tensor_lanes(&value);
        self.held -= tensor_lanes(&std::mem::replace(&mut self.frame[slot as usize], value));
    }

    /// Gives up if so many more lanes would take the run past its budget of memory.
    fn reserve(&self, lanes: usize) -> Run<()> {
        let memory =
            self.memory.size() + 2 * self.shared.len() + HISTORY_LANES * self.threads.size();
        if self.held + memory + lanes <= MEMORY_BUDGET { Ok(()) } else { Err(Stop::too_large()) }
    }

    /// Runs a region of scalars once for each lane of `shape`: all at once, if its ops allow.
    pub fn run_lanewise(
        &mut self,
        region: &Region,
        shape: &[usize],
        arguments: Values,
    ) -> Run<Values> {
        let count = self.lanes(shape)?;
        let results = &region.blocks[0].exit_operands;
        if count == 0 {
            return Ok(results.iter().map(|_| Value::default().spread(shape)).collect());
        }
        if region.is_lanewise {
            self.spend((count * region.blocks[0].instructions.len()) as u64)?;
            let results = self.run(region, arguments)?;
            return Ok(results.into_iter().map(|result| result.spread(shape)).collect());
        }
        let pick = |values: &Values, at| values.iter().map(|value| value.lane(at).into()).collect();
        let indices = std::mem::take(&mut self.indices);
        let mut rows = Vec::with_capacity(count);
        for at in 0..count {
            self.indices = pick(&indices, at);
            rows.push(self.run(region, pick(&arguments, at))?);
        }
        self.indices = indices;
        Ok((0..rows[0].len()).map(|n| Value::generate(shape, |at| rows[at][n].lane(0))).collect())
    }

    pub fn spend(&mut self, work: u64) -> Run<()> {
        self.fuel = self.fuel.checked_sub(work).ok_or_else(Stop::too_long)?;
        Ok(())
    }

    /// Gives up now if the fuel cannot cover the `work` of some runs of `body`.
    pub fn foresee(&mut self, body: &Region, work: u128) -> Run<()> {
        if work <= self.fuel.into() {
            return Ok(());
        }
        self.visit(&body.blocks[0]);
        self.trace.foreseen_work = work.try_into().unwrap_or(u64::MAX);
        Err(Stop::too_long())
    }

    /// Pays for a tensor whose shape was computed, and gives its number of lanes.
    pub fn lanes(&mut self, shape: &[usize]) -> Run<usize> {
        let bound = shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size.max(1)));
        bound.filter(|&count| count <= MAX_LANES).ok_or_else(Stop::too_long)?;
        let count = shape.iter().product();
        self.spend(count as u64)?;
        self.reserve(count)?;
        Ok(count)
    }

    /// The bits of a scalar that steers the run.
    pub fn decide(&mut self, value: &Value) -> Run<u64> {
        self.decide_lane(value.lane(0))
    }

    #[inline]
    pub fn decide_lane(&mut self, lane: Lane) -> Run<u64> {
        let invalid = lane.marks.has(Marks::INVALID);
        require(!invalid, "a condition, bound or address is poison or undefined")?;
        self.trace.has_branched = true;
        self.trace.control |= lane.marks.without(Marks::SIGNLESS);
        Ok(lane.bits)
    }

    pub fn indices_of(&mut self, values: &[Value]) -> Run<Vec<i64>> {
        values.iter().map(|value| Ok(self.decide(value)? as i64)).collect()
    }

    /// The marks for the operands of a sum or product whose order is free.
    pub fn free_order(&self) -> Marks {
        Marks::REORDERED.when(self.mode.widens_sums)
    }

    pub fn record_sum(&mut self, result: &Value) {
        let hash = result.bits().iter().fold(0, |hash, &bits| mix(hash, bits));
        self.trace.sums = self.trace.sums.wrapping_add(hash);
    }

    pub fn record_application(&mut self, arguments: &Value) {
        let hash = arguments.bits().iter().fold(0, |hash, &bits| mix(hash, bits));
        self.trace.applications = self.trace.applications.wrapping_add(hash);
    }

    /// Notes a barrier or wait whose effect is not modelled, if it had an access to order.
    pub fn synchronize_unmodelled(&mut self, identity: u64) {
        let accessed = std::mem::take(&mut self.trace.accessed);
        self.trace.unmodelled.extend(accessed.then_some(identity));
    }
}

#[inline]
fn tensor_lanes(value: &Value) -> usize {
    if let Value::Tensor(tensor) = value { tensor.bits.len() } else { 0 }
}

/// Undefined behaviour unless all tensors among `operands` have one shape.
pub(crate) fn require_same_shapes(operands: &[Value]) -> Run<()> {
    let Some(shape) = common_shape(operands) else { return Ok(()) };
    let fits = |value: &Value| matches!(value, Value::Scalar(_)) || value.shape() == shape;
    require(operands.iter().all(fits), "the operands' shapes differ")
}
