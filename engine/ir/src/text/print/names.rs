//! Names of values and blocks. Each keeps the one that it was read with, unless that would clash.

use rustc_hash::{FxHashMap, FxHashSet};
use string_interner::{Symbol as _, symbol::SymbolU32};

use super::Printer;
use super::deferred::SEPARATOR;
use crate::{Attr, Block, Def, Module, Op, Region, Trait, Value};

#[derive(Clone, Copy, PartialEq)]
enum Name {
    Unset,
    Kept(SymbolU32),
    Number(u32),
    /// An index into `Names::made`.
    Made(u32),
}

struct Scope {
    first_bound: usize,
    /// The state of the isolated op around this one, if the region starts afresh.
    outer: Option<Fresh>,
}

/// What makes new names in one isolated op, such as a function.
struct Fresh {
    owner: Op,
    /// Found on first need, which takes a walk over the op.
    taken: Option<FxHashSet<SymbolU32>>,
    next_number: u32,
    next_suffix: FxHashMap<String, u32>,
    made: FxHashSet<String>,
}

impl Fresh {
    fn new(owner: Op) -> Fresh {
        Fresh {
            owner,
            taken: None,
            next_number: 0,
            next_suffix: FxHashMap::default(),
            made: FxHashSet::default(),
        }
    }
}

pub(super) struct Names {
    /// By value: its name, and its place among the results that share it, counted from 1.
    names: Vec<(Name, u32)>,
    /// By the index of a source name: does it stand for a value in scope?
    is_bound: Vec<bool>,
    bound: Vec<SymbolU32>,
    scopes: Vec<Scope>,
    fresh: Fresh,
    made: Vec<String>,
}

impl Names {
    pub fn new(module: &Module) -> Names {
        Names {
            names: vec![(Name::Unset, 0); module.value_capacity()],
            is_bound: vec![false; module.strings.len()],
            bound: Vec::new(),
            scopes: Vec::new(),
            fresh: Fresh::new(module.root()),
            made: Vec::new(),
        }
    }

    /// `%name`, for the value with this index, once it has been printed.
    pub fn text(&self, module: &Module, index: usize) -> Option<String> {
        match self.names[index].0 {
            Name::Kept(name) => module.strings.resolve(name).map(|name| format!("%{name}")),
            Name::Made(made) => Some(format!("%{}", self.made[made as usize])),
            Name::Number(number) => Some(format!("%{number}")),
            Name::Unset => None,
        }
    }

    /// Names values that are defined together, unless they have been.
    fn choose(&mut self, module: &Module, group: &[Value]) {
        if self.names[group[0].index()].0 != Name::Unset {
            return;
        }
        let name = match module.values[group[0].index()].name {
            Some(name) if !self.is_bound[name.to_usize()] => Name::Kept(name),
            _ => self.make(module, group[0]),
        };
        for (value, place) in group.iter().zip(1..) {
            self.names[value.index()] = (name, if group.len() > 1 { place } else { 0 });
        }
    }

    fn bind(&mut self, value: Value) {
        if let Name::Kept(name) = self.names[value.index()].0
            && !std::mem::replace(&mut self.is_bound[name.to_usize()], true)
        {
            self.bound.push(name);
        }
    }

    /// Chooses and binds at once, for values that may be used before they are printed.
    fn reserve(&mut self, module: &Module, group: &[Value]) {
        self.choose(module, group);
        self.bind(group[0]);
    }

    fn make(&mut self, module: &Module, value: Value) -> Name {
        let Names { fresh, is_bound, scopes, .. } = self;
        let taken = fresh.taken.get_or_insert_with(|| {
            let defined = module.walk(fresh.owner).flat_map(|op| {
                module
                    .nested_blocks(op)
                    .flat_map(|block| module.arguments(block))
                    .chain(module.results(op))
            });
            let taken: FxHashSet<_> =
                defined.filter_map(|value| module.values[value.index()].name).collect();
            let numbers =
                taken.iter().filter_map(|&name| module.strings.resolve(name)?.parse::<u32>().ok());
            let after = numbers
                .filter(|&number| number < u32::MAX / 2)
                .max()
                .map_or(0, |highest| highest + 1);
            let outer = scopes.iter().filter_map(|scope| Some(scope.outer.as_ref()?.next_number));
            fresh.next_number = outer.fold(after, u32::max);
            taken
        });
        let is_free = |text: &str| {
            module
                .strings
                .get(text)
                .is_none_or(|name| !taken.contains(&name) && !is_bound[name.to_usize()])
        };
        let Some(stem) = stem(module, value) else {
            while !is_free(&fresh.next_number.to_string()) {
                fresh.next_number += 1;
            }
            fresh.next_number += 1;
            return Name::Number(fresh.next_number - 1);
        };
        let was_made = |text: &str| {
            fresh.made.contains(text)
                || scopes.iter().any(|scope| {
                    scope.outer.as_ref().is_some_and(|outer| outer.made.contains(text))
                })
        };
        let next = fresh.next_suffix.entry(stem.clone()).or_default();
        let text = loop {
            *next += 1;
            let text = match *next - 1 {
                tried if stem == "arg" => format!("arg{tried}"),
                0 => stem.clone(),
                tried => format!("{stem}_{}", tried - 1),
            };
            if is_free(&text) && !was_made(&text) {
                break text;
            }
        };
        fresh.made.insert(text.clone());
        self.made.push(text);
        Name::Made(self.made.len() as u32 - 1)
    }
}

/// What a new name for the value starts with; `None` for a plain number.
fn stem(module: &Module, value: Value) -> Option<String> {
    let old =
        module.value_name(value).filter(|name| !name.starts_with(|c: char| c.is_ascii_digit()));
    let without_suffix = |name: &str| match name.rsplit_once('_') {
        Some((stem, suffix)) if !stem.is_empty() && suffix.parse::<u32>().is_ok() => {
            stem.to_owned()
        }
        _ => name.to_owned(),
    };
    let Def::Result(op, _) = module.def(value) else {
        return Some(
            old.filter(|name| !name.starts_with("arg")).map_or("arg".to_owned(), without_suffix),
        );
    };
    old.map(without_suffix).or_else(|| {
        let constant =
            module.attr(op, "value").filter(|_| module.has_trait(op, Trait::ConstantLike))?;
        Some(match (constant.as_bool(), constant.as_int(), Attr::ty(constant)) {
            (Some(truth), ..) => truth.to_string(),
            (_, Some(number), Some(ty)) if ty.is_index() => format!("c{number}"),
            (_, Some(number), Some(ty)) => format!("c{number}_{ty}"),
            _ => "cst".to_owned(),
        })
    })
}

/// The op's results, in the runs that share a name. One without a name joins the run before it.
fn result_groups(module: &Module, op: Op) -> impl Iterator<Item = &[Value]> {
    let name = |value: &Value| module.values[value.index()].name;
    module.results(op).chunk_by(move |a, b| name(b).is_none() || name(a) == name(b))
}

impl Printer<'_> {
    #[inline]
    pub fn value(&mut self, value: Value) {
        let start = self.writer.out.len();
        let place = self.name_of(value);
        if place > 0 {
            self.text("#");
            self.unsigned(u64::from(place) - 1);
        }
        if let Some(holes) = &mut self.holes {
            holes.push((value, start..self.writer.out.len()));
        }
    }

    /// Writes `%name`, and returns the value's place among those that share it, or 0 if none does.
    #[inline]
    fn name_of(&mut self, value: Value) -> u32 {
        let module = self.module;
        let group = || {
            module
                .defining_op(value)
                .and_then(|op| result_groups(module, op).find(|group| group.contains(&value)))
        };
        let Some(names) = &mut self.names else {
            let group = group().unwrap_or(std::slice::from_ref(&value));
            if self.defers_names {
                self.display(format_args!("{SEPARATOR}{}{SEPARATOR}", group[0].index()));
            }
            match module.value_name(group[0]) {
                Some(name) => self.display(format_args!("%{name}")),
                None => self.display(format_args!("%v{}", group[0].index())),
            }
            if self.defers_names {
                self.display(SEPARATOR);
            }
            return group
                .iter()
                .position(|&member| member == value && group.len() > 1)
                .map_or(0, |place| place as u32 + 1);
        };
        if names.names[value.index()].0 == Name::Unset {
            names.reserve(module, group().unwrap_or(&[value]));
        }
        let (name, place) = names.names[value.index()];
        self.writer.text("%");
        match name {
            Name::Kept(name) => self.writer.text(module.strings.resolve(name).unwrap_or_default()),
            Name::Made(index) => self.writer.text(&names.made[index as usize]),
            Name::Number(number) => self.writer.unsigned(number.into()),
            Name::Unset => {}
        }
        place
    }

    /// `%a, %b:2 = `.
    #[inline]
    pub(super) fn result_names(&mut self, op: Op) {
        let module = self.module;
        self.list(result_groups(module, op), |printer, group| {
            if let Some(names) = &mut printer.names {
                names.choose(module, group);
                // The results of one op come into scope after its regions, but must differ from each other.
                if group.len() < module.results(op).len() {
                    names.bind(group[0]);
                }
            }
            printer.name_of(group[0]);
            if group.len() > 1 {
                printer.text(":");
                printer.unsigned(group.len() as u64);
            }
        });
        if !module.results(op).is_empty() {
            self.text(" = ");
        }
    }

    #[inline]
    pub(super) fn bind_results(&mut self, op: Op) {
        if let (Some(names), Some(&first)) = (&mut self.names, self.module.results(op).first()) {
            names.bind(first);
        }
    }

    /// Opens the region's scope, so that custom syntax can show its entry block's arguments ahead of
    /// it. Printing the region closes the scope.
    pub fn name_arguments(&mut self, region: Region) {
        let module = self.module;
        let Some(names) = &mut self.names else { return };
        let owner = module.region_owner(region);
        let outer = module
            .has_trait(owner, Trait::IsolatedFromAbove)
            .then(|| std::mem::replace(&mut names.fresh, Fresh::new(owner)));
        names.scopes.push(Scope { first_bound: names.bound.len(), outer });
        let blocks = module.blocks(region);
        for &block in blocks {
            module.arguments(block).iter().for_each(|&argument| names.reserve(module, &[argument]));
            if blocks.len() > 1 {
                module
                    .ops(block)
                    .flat_map(|op| result_groups(module, op))
                    .for_each(|group| names.reserve(module, group));
            }
        }
    }

    pub(super) fn open_scopes(&self) -> usize {
        self.names.as_ref().map_or(0, |names| names.scopes.len())
    }

    #[inline]
    pub(super) fn close_scopes_to(&mut self, open: usize) {
        let Some(names) = &mut self.names else { return };
        for scope in names.scopes.split_off(open).into_iter().rev() {
            names
                .bound
                .drain(scope.first_bound..)
                .for_each(|name| names.is_bound[name.to_usize()] = false);
            if let Some(outer) = scope.outer {
                names.fresh = outer;
            }
        }
    }

    /// Names the region's blocks, all afresh if any clash, and returns the predecessors of each.
    pub(super) fn name_blocks(&mut self, region: Region) -> FxHashMap<Block, Vec<Block>> {
        let module = self.module;
        let blocks = module.blocks(region);
        let old = |block: Block| {
            module.strings.resolve(module.blocks[block.index()].name?).map(str::to_owned)
        };
        let mut names: Vec<_> = blocks
            .iter()
            .enumerate()
            .map(|(i, &block)| old(block).unwrap_or_else(|| format!("bb{i}")))
            .collect();
        if names.len() > 1 && names.iter().collect::<FxHashSet<_>>().len() < names.len() {
            names = (0..blocks.len()).map(|i| format!("bb{i}")).collect();
        }
        self.block_names.extend(blocks.iter().copied().zip(names));
        let mut predecessors = FxHashMap::<_, Vec<_>>::default();
        for &block in blocks {
            module
                .block_successors(block)
                .iter()
                .for_each(|&next| predecessors.entry(next).or_default().push(block));
        }
        predecessors
    }
}
