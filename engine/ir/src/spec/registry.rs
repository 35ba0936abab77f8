//! The declarations in force, loaded a dialect at a time.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::dialects::{self, Check, Form};
use crate::intern::dialect_of;
use crate::{Attr, AttrSpec, ClauseRunner, EnumSpec, Module, Op, OpSpec, Origin, Symbol, Trait};

/// What is said of a dialect as a whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct DialectSpec {
    pub name: Symbol,
    /// Why text in this dialect is refused, such as that it is an old spelling.
    pub refusal: Option<String>,
    /// Is its compiler one that writes `#a.b<c>` for every enum, where others write `#a<b c>`?
    pub has_plain_enums: bool,
    /// May a rule name ops of it that are not declared?
    pub is_partial: bool,
    pub origin: Origin,
}

/// The declarations of one file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Declarations {
    pub ops: Vec<OpSpec>,
    pub attrs: Vec<AttrSpec>,
    pub types: Vec<AttrSpec>,
    pub enums: Vec<Arc<EnumSpec>>,
    pub dialects: Vec<DialectSpec>,
}

impl Declarations {
    /// Is nothing declared?
    pub fn is_empty(&self) -> bool {
        self.ops.len()
            + self.attrs.len()
            + self.types.len()
            + self.enums.len()
            + self.dialects.len()
            == 0
    }
}

/// A further check of one op, run by the verifier after its own. The error is worded to follow the op's name.
pub type OpCheck = Arc<dyn Fn(&Module, Op) -> Result<(), String> + Send + Sync>;

/// Declarations that are made when one of their names is first looked up.
#[allow(missing_docs)]
pub struct Deferred {
    pub names: Vec<&'static str>,
    pub are_ops: bool,
    /// May look up other declarations in the registry, but not in a cycle.
    pub declare: Box<dyn Fn(&Registry) -> Declarations + Send + Sync>,
}

type Loader = dyn Fn(&str) -> Vec<Deferred> + Send + Sync;

/// What the ops of one name share.
pub(crate) struct OpInfo {
    pub name: Symbol,
    pub spec: Option<&'static OpSpec>,
    pub traits: u32,
    /// The attributes of an op that is given none.
    pub defaults: Attr,
    /// Does it record the sizes of its operand groups, and of its result groups?
    pub operand_segments: bool,
    pub result_segments: bool,
    /// Is each declared operand group, and each result group, one value?
    pub single_operands: bool,
    pub single_results: bool,
    pub check: Option<Check>,
    pub has_verify_clause: bool,
    forms: OnceLock<Vec<Form>>,
}

impl OpInfo {
    fn new(name: Symbol, spec: Option<&'static OpSpec>) -> OpInfo {
        let traits =
            Trait::ALL.iter().filter(|known| spec.is_some_and(|spec| spec.has_trait(known.name())));
        let defaults = spec
            .iter()
            .flat_map(|spec| &spec.attrs)
            .filter_map(|field| Some((field.name, field.default?)));
        OpInfo {
            name,
            spec,
            traits: traits.map(|known| known.bit()).sum(),
            defaults: Attr::dictionary(defaults),
            operand_segments: spec.is_some_and(OpSpec::has_operand_segments),
            result_segments: spec.is_some_and(|spec| super::varying(&spec.results) > 1),
            single_operands: spec.is_some_and(|spec| super::varying(&spec.operands) == 0),
            single_results: spec.is_some_and(|spec| super::varying(&spec.results) == 0),
            check: spec.and_then(dialects::check_for),
            has_verify_clause: spec.is_some_and(|spec| spec.has_clause(crate::VERIFY)),
            forms: OnceLock::new(),
        }
    }

    /// The op's custom forms, compiled on first use.
    #[inline]
    pub fn forms(&self) -> &[Form] {
        self.forms.get_or_init(|| {
            self.spec
                .iter()
                .flat_map(|&spec| spec.syntax.iter().filter_map(move |syntax| syntax.compile(spec)))
                .collect()
        })
    }

    /// Is an attribute of this name one of the op's properties?
    pub fn declares(&self, name: Symbol) -> bool {
        self.spec.is_some_and(|spec| spec.attrs.iter().any(|field| field.name == name))
            || self.operand_segments && name == super::OPERAND_SEGMENTS
            || self.result_segments && name == super::RESULT_SEGMENTS
    }

    /// Do only older versions of the dialect have this attribute?
    pub fn is_legacy(&self, name: Symbol) -> bool {
        self.spec.is_some_and(|spec| spec.legacy_attrs.iter().any(|entry| entry.0 == name))
    }

    /// The dictionary of `attrs`, with defaults for what they leave out.
    #[inline]
    pub fn complete(&self, attrs: Vec<(Symbol, Attr)>) -> Attr {
        if attrs.is_empty() {
            self.defaults
        } else {
            Attr::dictionary(self.defaults.fields().chain(attrs))
        }
    }
}

/// Declarations, indexed. They live as long as the process, like types and attributes.
struct Table {
    declarations: &'static Declarations,
    ops: FxHashMap<&'static str, (&'static OpSpec, OnceLock<&'static OpInfo>)>,
}

impl Table {
    fn leak(declarations: Declarations) -> &'static Table {
        let declarations: &'static Declarations = Box::leak(Box::new(declarations));
        let ops = declarations
            .ops
            .iter()
            .map(|spec| (spec.name.as_str(), (spec, OnceLock::new())))
            .collect();
        Box::leak(Box::new(Table { declarations, ops }))
    }
}

/// The declarations of one built-in dialect.
struct Parts {
    all: Vec<(Deferred, OnceLock<&'static Table>)>,
    /// By each name, and whether it is an op's.
    index: FxHashMap<(&'static str, bool), SmallVec<[usize; 2]>>,
}

impl Parts {
    fn new(all: Vec<Deferred>) -> Parts {
        let mut index = FxHashMap::<_, SmallVec<_>>::default();
        for (position, part) in all.iter().enumerate() {
            part.names
                .iter()
                .for_each(|&name| index.entry((name, part.are_ops)).or_default().push(position));
        }
        Parts { all: all.into_iter().map(|part| (part, OnceLock::new())).collect(), index }
    }
}

struct Loaded {
    names: Vec<String>,
    load: Box<Loader>,
    dialects: Vec<OnceLock<&'static Parts>>,
    undeclared: Mutex<FxHashMap<Symbol, &'static OpInfo>>,
}

/// The declarations in force. Clones are cheap, share what has been loaded, and may cross threads.
#[derive(Clone)]
pub struct Registry {
    loaded: Arc<Loaded>,
    /// Users' declarations, the latest last. They hide loaded ones of the same name.
    added: Arc<[&'static Table]>,
    checks: Arc<[OpCheck]>,
    clause_runner: Option<Arc<dyn ClauseRunner>>,
    has_users_clauses: bool,
}

impl Default for Registry {
    /// A registry that declares nothing.
    fn default() -> Registry {
        Registry::new(Vec::new(), |_| Vec::new())
    }
}

impl std::fmt::Debug for Registry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Registry").field(&self.dialects()).finish()
    }
}

impl Registry {
    /// A registry that calls `load` the first time one of these dialects is needed.
    pub fn new(
        names: Vec<String>,
        load: impl Fn(&str) -> Vec<Deferred> + Send + Sync + 'static,
    ) -> Registry {
        let dialects = names.iter().map(|_| OnceLock::new()).collect();
        Registry::plain(Arc::new(Loaded {
            names,
            load: Box::new(load),
            dialects,
            undeclared: Mutex::default(),
        }))
    }

    fn plain(loaded: Arc<Loaded>) -> Registry {
        Registry {
            loaded,
            added: Arc::default(),
            checks: Arc::default(),
            clause_runner: None,
            has_users_clauses: false,
        }
    }

    /// This registry with more declarations, which hide those of the same name.
    pub fn extended(&self, declarations: Declarations) -> Registry {
        if declarations.is_empty() {
            return self.clone();
        }
        Registry {
            added: self.added.iter().copied().chain([Table::leak(declarations)]).collect(),
            ..self.clone()
        }
    }

    /// Has it been [`extended`](Self::extended)?
    pub fn is_extended(&self) -> bool {
        !self.added.is_empty()
    }

    /// This registry with one more check for the verifier to run on every op.
    pub fn with_check(
        &self,
        check: impl Fn(&Module, Op) -> Result<(), String> + Send + Sync + 'static,
    ) -> Registry {
        Registry {
            checks: self.checks.iter().cloned().chain([Arc::new(check) as OpCheck]).collect(),
            ..self.clone()
        }
    }

    /// This registry with what runs its `verify` and `means` clauses. With `has_users_clauses`, any op
    /// may have one, whatever its declaration says.
    pub fn with_clauses(
        &self,
        runner: impl ClauseRunner + 'static,
        has_users_clauses: bool,
    ) -> Registry {
        Registry { clause_runner: Some(Arc::new(runner)), has_users_clauses, ..self.clone() }
    }

    pub(crate) fn clause_runner(&self) -> Option<Arc<dyn ClauseRunner>> {
        self.clause_runner.clone()
    }

    #[inline]
    pub(crate) fn has_users_clauses(&self) -> bool {
        self.has_users_clauses
    }

    /// The loaded ops that a user's declarations hide.
    pub fn hidden_ops(&self) -> Vec<Symbol> {
        let added = self.added.iter().flat_map(|table| &table.declarations.ops);
        added
            .map(|spec| spec.name)
            .filter(|name| Registry::plain(self.loaded.clone()).op(name).is_some())
            .collect()
    }

    /// The checks added by [`with_check`](Self::with_check).
    pub fn checks(&self) -> &[OpCheck] {
        &self.checks
    }

    /// The declaration of an op.
    pub fn op(&self, name: &str) -> Option<&'static OpSpec> {
        self.tables(name, true).find_map(|table| table.ops.get(name)).map(|entry| entry.0)
    }

    /// The declaration of a dialect attribute.
    pub fn attr(&self, name: &str) -> Option<&'static AttrSpec> {
        self.tables(name, false)
            .find_map(|table| table.declarations.attrs.iter().find(|spec| spec.name == name))
    }

    /// The declaration of a dialect type.
    pub fn ty(&self, name: &str) -> Option<&'static AttrSpec> {
        self.tables(name, false)
            .find_map(|table| table.declarations.types.iter().find(|spec| spec.name == name))
    }

    /// The declaration of an enum.
    pub fn enumeration(&self, name: &str) -> Option<&'static Arc<EnumSpec>> {
        self.tables(name, false)
            .find_map(|table| table.declarations.enums.iter().find(|spec| spec.name == name))
    }

    /// What is declared of a dialect as a whole.
    pub fn dialect(&self, name: &str) -> Option<&'static DialectSpec> {
        self.tables(name, false)
            .find_map(|table| table.declarations.dialects.iter().find(|spec| spec.name == name))
    }

    /// The ops of a dialect, sorted by name.
    pub fn ops(&self, dialect: &str) -> Vec<&'static OpSpec> {
        self.list(dialect, true, |declarations| &declarations.ops, |spec| spec.name)
    }

    /// The attributes of a dialect, sorted by name.
    pub fn attrs(&self, dialect: &str) -> Vec<&'static AttrSpec> {
        self.list(dialect, false, |declarations| &declarations.attrs, |spec| spec.name)
    }

    /// The names of all dialects, sorted. Nothing is loaded.
    pub fn dialects(&self) -> Vec<String> {
        let added = self
            .added
            .iter()
            .flat_map(|table| &table.declarations.ops)
            .map(|spec| spec.name.dialect().to_owned());
        let mut names: Vec<_> = self.loaded.names.iter().cloned().chain(added).collect();
        names.sort();
        names.dedup();
        names
    }

    pub(crate) fn info(&self, name: Symbol) -> &'static OpInfo {
        let make = |spec| &*Box::leak(Box::new(OpInfo::new(name, spec)));
        match self.tables(&name, true).find_map(|table| table.ops.get(name.as_str())) {
            Some((spec, info)) => info.get_or_init(|| make(Some(*spec))),
            None => self
                .loaded
                .undeclared
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(name)
                .or_insert_with(|| make(None)),
        }
    }

    fn list<T>(
        &self,
        dialect: &str,
        ops: bool,
        items: fn(&Declarations) -> &Vec<T>,
        name: fn(&T) -> Symbol,
    ) -> Vec<&'static T> {
        let parts = self.parts(dialect).into_iter().flat_map(|parts| &parts.all);
        let loaded = parts.filter(|part| part.0.are_ops == ops).map(|part| self.table(part));
        let all = self
            .added
            .iter()
            .rev()
            .copied()
            .chain(loaded)
            .flat_map(|table| items(table.declarations));
        let mut found: Vec<_> = all.filter(|item| name(item).dialect() == dialect).collect();
        found.sort_by_key(|item| name(item));
        found.dedup_by_key(|item| name(item));
        found
    }

    /// The tables that may declare `name`, the one that counts first.
    fn tables<'a>(&'a self, name: &'a str, ops: bool) -> impl Iterator<Item = &'static Table> + 'a {
        let loaded = self.parts(dialect_of(name)).into_iter().flat_map(move |parts| {
            let index: &FxHashMap<(&str, bool), _> = &parts.index;
            let positions = index.get(&(name, ops)).into_iter().flatten();
            positions.map(move |&position| self.table(&parts.all[position]))
        });
        self.added.iter().rev().copied().chain(loaded)
    }

    fn parts(&self, dialect: &str) -> Option<&'static Parts> {
        let Loaded { names, load, dialects, .. } = &*self.loaded;
        let position = names.iter().position(|known| known == dialect)?;
        Some(dialects[position].get_or_init(|| Box::leak(Box::new(Parts::new(load(dialect))))))
    }

    fn table(&self, (part, table): &(Deferred, OnceLock<&'static Table>)) -> &'static Table {
        table.get_or_init(|| Table::leak((part.declare)(&Registry::plain(self.loaded.clone()))))
    }
}
