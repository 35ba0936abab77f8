//! The machine that runs a program's bytecode over one module.

pub(crate) mod access;
mod analysis;
mod attempt;
mod build;
mod cache;
mod call;
pub(crate) mod codec;
mod collections;
mod execute;
mod explore;
mod fire;
mod frame;
mod interface;
mod matcher;
mod minimize;
pub(crate) mod operators;
mod primitives;
mod reads;
mod recording;
mod witness;

use rewarp_dsl::Program;
use rewarp_dsl::bytecode::{Chunk, Lowering, Unit};
use rewarp_dsl::code::FunctionId;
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
use crate::{List, Settings, Val};

/// The calls and loop rounds that one attempt of a rule may take: this many, and more for each op.
const BASE_FUEL: u64 = 5_000_000;
const FUEL_PER_OP: u64 = 20_000;
const ELEMENTS_PER_FUEL: usize = 16;
const FUEL_PER_EDIT: usize = 2;

type Arguments = SmallVec<[Val; 3]>;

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
    declarations: &'static [rewarp_dsl::BuiltinDecl],
    options: Vec<Val>,
    /// Runs of registers that no frame lies in at present.
    segments: Vec<Box<[Val]>>,
    empty_list: List,
    /// Of calls. An analysis counts its own way, so the native stack has a count too.
    native_depth: usize,
    depth: usize,
    fuel: u64,
    /// How many of the module's changes have been paid for.
    charged_edits: usize,
    /// By function, as far as there have been calls.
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
    pub(crate) remarks: Vec<(Op, Val)>,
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
            declarations: builtins::declarations(),
            options: settings.options.iter().copied().chain(defaults).map(Val::from).collect(),
            segments: Vec::new(),
            empty_list: List::default(),
            native_depth: 0,
            charged_edits: 0,
            depth: 0,
            fuel: 0,
            cached: Vec::new(),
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
        self.reset();
        self.call_with(function, arguments, &[]).map_err(|stop| {
            stop.at(self.program.functions[function].span).into_diagnostic(self.program)
        })
    }

    #[inline]
    fn reset(&mut self) {
        (self.depth, self.charged_edits) = (0, self.module.change_count());
        self.fuel = BASE_FUEL + FUEL_PER_OP * self.module.op_capacity() as u64;
    }

    #[inline]
    fn lowering(&self) -> Lowering<'static> {
        let is_timed = !self.ledger.report.functions.is_empty();
        Lowering {
            builtins: self.declarations,
            is_observed: is_timed || self.recording.is_some() || self.miss.is_some(),
        }
    }

    #[inline]
    fn chunk(&self, unit: Unit) -> &'a Chunk {
        self.program.chunk(unit, self.lowering())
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
    #[inline(always)]
    pub(crate) fn charge(&mut self, value: &Val) {
        let cost = match value {
            Val::List(items) => items.len() / ELEMENTS_PER_FUEL,
            Val::Text(text) => text.len() / ELEMENTS_PER_FUEL,
            _ => return,
        };
        self.spend(cost);
    }

    #[inline]
    fn spend(&mut self, fuel: usize) {
        self.fuel = self.fuel.saturating_sub(fuel as u64);
    }

    /// Edits take memory until the rule ends.
    fn charge_round(&mut self, is_counted: bool) -> Eval<()> {
        let edits = self.module.change_count();
        let charged = std::mem::replace(&mut self.charged_edits, edits);
        self.spend(FUEL_PER_EDIT * edits.saturating_sub(charged));
        if is_counted { Ok(()) } else { self.burn_fuel() }
    }

    /// The target, which cost queries need.
    pub(crate) fn target(&self) -> Eval<&'static dyn Target> {
        let stand_in = || *self.stand_in.get_or_init(|| (self.find_stand_in)(self.module));
        Ok(self.target.or_else(stand_in).ok_or("this needs a target, and none fits the module")?)
    }
}
