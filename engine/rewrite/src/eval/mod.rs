//! The machine that evaluates checked code over one module.

pub(crate) mod access;
mod analysis;
mod attempt;
mod build;
mod cache;
mod call;
pub(crate) mod codec;
mod explore;
mod expr;
mod fire;
mod interface;
mod matcher;
mod minimize;
pub(crate) mod operators;
mod primitives;
mod reads;
mod recording;
mod stmt;
mod witness;

use rewarp_dsl::Program;
use rewarp_dsl::code::{FunctionId, Slot};
use rewarp_ir::{Diagnostic, InsertPoint, Located, Module, Op, Symbol};
use rewarp_layout::{Layouts, Target};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use attempt::Outcome;
pub use matcher::Miss;
pub use recording::{ExprId, Recording};
pub use witness::Witness;

use crate::builtins::{self, Builtin};
use crate::choice::Log;
use crate::driver::Ledger;
use crate::stop::Eval;
use crate::{Settings, Val};

/// The calls and loop rounds that one attempt of a rule may take: this many, and more for each op.
const BASE_FUEL: u64 = 5_000_000;
const FUEL_PER_OP: u64 = 20_000;
const ELEMENTS_PER_FUEL: usize = 16;

type Arguments = SmallVec<[Val; 4]>;

/// Evaluates a program's code over a module, and remembers what it has worked out.
pub struct Machine<'a> {
    pub module: &'a mut Module,
    pub program: &'a Program,
    pub recording: Option<Box<Recording>>,
    pub(crate) layouts: &'static Layouts,
    pub(crate) target: Option<&'static dyn Target>,
    find_stand_in: crate::StandIn,
    stand_in: std::cell::OnceCell<Option<&'static dyn Target>>,
    builtins: &'static [Builtin],
    options: Vec<Val>,
    /// The slots of all frames; those of the running one start at `base`.
    stack: Vec<Val>,
    base: usize,
    depth: usize,
    fuel: u64,
    /// By function.
    cached: Vec<FxHashMap<Arguments, Val>>,
    cache: Vec<cache::CacheEntry>,
    analyses: analysis::Analyses,
    /// By interface and op name.
    clauses: FxHashMap<(FunctionId, Symbol), std::rc::Rc<[FunctionId]>>,
    /// Where an `Interface all` last failed.
    failed_clause: rewarp_dsl::code::Span,
    /// Where new ops go, innermost `at` last.
    points: Vec<InsertPoint>,
    /// The op that is being rewritten. New ops take its location.
    origin: Op,
    /// New ops whose result types could not be inferred, and will be those of what they replace.
    untyped: Vec<Op>,
    /// Ops that lost their terminator.
    unterminated: Vec<Op>,
    pub(crate) remarks: Vec<(Op, Symbol)>,
    pub(crate) unsupported: Option<Symbol>,
    pub(crate) ledger: Ledger<'a>,
    /// The innermost `explore` that is running.
    exploration: explore::Exploration,
    choices: minimize::Choices,
    /// Those that `is_at` has been asked about.
    pub(crate) places: FxHashMap<Symbol, Located>,
    /// What the rules chose and why, if someone asks.
    pub log: Option<Log>,
    /// While a rule is being probed, where it got furthest.
    miss: Option<Miss>,
    /// While a rule is being probed, what the last guard to fail saw and said.
    failed_guard: (Vec<Witness>, Option<Symbol>),
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, module: &'a mut Module, settings: &Settings) -> Self {
        let defaults =
            program.options.iter().map(|option| option.default).skip(settings.options.len());
        Machine {
            origin: module.root(),
            ledger: Ledger::new(module, settings),
            module,
            program,
            recording: None,
            layouts: settings.layouts,
            target: settings.target,
            find_stand_in: settings.stand_in,
            stand_in: std::cell::OnceCell::new(),
            builtins: builtins::all(),
            options: settings.options.iter().copied().chain(defaults).map(Val::from).collect(),
            stack: Vec::new(),
            base: 0,
            depth: 0,
            fuel: 0,
            cached: vec![FxHashMap::default(); program.functions.len()],
            cache: Vec::new(),
            analyses: analysis::Analyses::default(),
            clauses: FxHashMap::default(),
            failed_clause: Default::default(),
            points: Vec::new(),
            untyped: Vec::new(),
            unterminated: Vec::new(),
            remarks: Vec::new(),
            unsupported: None,
            exploration: explore::Exploration::default(),
            places: FxHashMap::default(),
            choices: minimize::Choices::default(),
            log: None,
            miss: None,
            failed_guard: Default::default(),
        }
    }

    /// Calls a function that does not rewrite, such as an export or a property.
    pub fn evaluate(&mut self, function: FunctionId, arguments: &[Val]) -> Result<Val, Diagnostic> {
        self.reset(0);
        self.stack.extend_from_slice(arguments);
        self.invoke(function, 0, &[]).map_err(|stop| {
            stop.at(self.program.functions[function].span).into_diagnostic(self.program)
        })
    }

    /// Starts afresh, with one frame.
    #[inline]
    fn reset(&mut self, slots: usize) {
        self.pop_to(0);
        self.stack.resize_with(slots, || Val::None);
        (self.base, self.depth) = (0, 0);
        self.refuel();
    }

    #[inline]
    fn refuel(&mut self) {
        self.fuel = BASE_FUEL + FUEL_PER_OP * self.module.op_capacity() as u64;
    }

    #[inline]
    pub(crate) fn burn_fuel(&mut self) -> Eval<()> {
        self.fuel = self
            .fuel
            .checked_sub(1)
            .ok_or("this seems never to end: it has run for millions of steps")?;
        Ok(())
    }

    /// Takes fuel for work on a long list or string, so that an endless loop that grows one ends soon.
    #[inline]
    fn charge(&mut self, value: &Val) {
        let cost = match value {
            Val::List(items) => items.len() / ELEMENTS_PER_FUEL,
            Val::String(text) => text.len() / ELEMENTS_PER_FUEL,
            _ => return,
        };
        self.spend(cost);
    }

    #[inline]
    fn spend(&mut self, fuel: usize) {
        self.fuel = self.fuel.saturating_sub(fuel as u64);
    }

    #[inline]
    fn slot(&self, slot: Slot) -> &Val {
        &self.stack[self.base + slot]
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, value: Val) {
        std::mem::replace(&mut self.stack[self.base + slot], value).discard();
    }

    /// Drops the slots from `start` up.
    #[inline]
    fn pop_to(&mut self, start: usize) {
        while self.stack.len() > start
            && let Some(value) = self.stack.pop()
        {
            value.discard();
        }
    }

    /// The target, which cost queries need.
    pub(crate) fn target(&self) -> Eval<&'static dyn Target> {
        let stand_in = || *self.stand_in.get_or_init(|| (self.find_stand_in)(self.module));
        Ok(self.target.or_else(stand_in).ok_or("this needs a target, and none fits the module")?)
    }
}
