//! Follows each function through a dump, and says which pass changed it.
//!
//! A part may show a whole module or one function, before a pass or after it. So what a part is
//! compared with is not the part before it, but the last one that showed the same function.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use rewarp_ir::{Attr, Module, Op, PassHeader, Trait};

use crate::commands::files::{Content, Part};

/// A pass, and the line of its header.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub name: &'a str,
    pub line: usize,
    /// Did it see one function alone? Only such a pass must keep what a private function computes.
    is_local: bool,
}

/// A function as one part shows it.
#[derive(Clone)]
pub(super) struct Version {
    pub module: Arc<Module>,
    pub function: Op,
    /// Of the function, and of those that it calls.
    fingerprints: HashMap<&'static str, u64>,
}

impl Version {
    /// Is this the function's name, or that of one that it calls at any depth?
    pub fn reaches(&self, name: &str) -> bool {
        self.fingerprints.contains_key(name)
    }
}

pub(super) enum Change<'a> {
    Function { pass: Pass<'a>, name: &'static str, before: Version, after: Version },
    Unreadable { pass: Pass<'a>, reason: String },
}

#[derive(Default)]
pub(super) struct History<'a> {
    /// The last version of each function, and the pass that was about to run on it.
    functions: HashMap<&'static str, (Version, Option<Pass<'a>>)>,
    previous: Option<Previous<'a>>,
    /// The inliner, while it runs other passes on single functions.
    inliner: Option<Pass<'a>>,
}

struct Previous<'a> {
    text: &'a str,
    running: Option<Pass<'a>>,
    unreadable: Option<String>,
}

impl<'a> History<'a> {
    /// Takes the next part, and gives what has changed in it.
    pub fn advance(&mut self, part: &Part<'a>, content: Content) -> Vec<Change<'a>> {
        let header = part.chunk.pass;
        let module = match content {
            // Between the steps of a pass, the IR need not mean anything.
            _ if header.is_some_and(|header| header.is_internal) => return Vec::new(),
            _ if header.is_some_and(|header| header.failed) => Err("the pass failed".to_owned()),
            Content::Module(module) if module.is_blank() => return Vec::new(),
            Content::Module(module) => Ok(Arc::from(module)),
            Content::Unreadable(cause) if header.is_some() => Err(cause.message),
            Content::Unreadable(_) | Content::Invalid(_) => return Vec::new(),
        };
        let module = module.and_then(|module: Arc<Module>| match is_lowered(&module) {
            true => Err("it is lowered to LLVM".to_owned()),
            false => Ok(module),
        });
        let pass = header.map(|header| self.pass(header, part.line, module.as_deref().ok()));
        let (ended, running) =
            if header.is_some_and(|header| header.is_after) { (pass, None) } else { (None, pass) };
        let text = part.source.text()[part.chunk.range.clone()].trim();
        let current = Previous { text, running, unreadable: module.clone().err() };
        let previous = self.previous.replace(current);

        let mut changes = Vec::new();
        match &module {
            Ok(module) => self.update(module, ended, running, part.line, &mut changes),
            Err(_) => self.functions.retain(|name, _| !text.contains(&format!("@{name}"))),
        }
        let culprit = ended.or(previous.as_ref().and_then(|previous| previous.running));
        let is_changed = previous.as_ref().is_none_or(|previous| previous.text != text);
        let reason = module.err().or(previous.and_then(|previous| previous.unreadable));
        if let Some((pass, reason)) =
            culprit.zip(reason).filter(|_| is_changed && changes.is_empty())
        {
            changes.push(Change::Unreadable { pass, reason });
        }
        changes
    }

    /// The pass that the dump ends before, if what it starts from could be compared.
    pub fn unfinished(self) -> Option<Change<'a>> {
        let pass = self.previous.filter(|last| last.unreadable.is_none())?.running?;
        Some(Change::Unreadable {
            pass,
            reason: "the dump does not show the IR after it".to_owned(),
        })
    }

    fn pass(&mut self, header: PassHeader<'a>, line: usize, module: Option<&Module>) -> Pass<'a> {
        let is_bare = module.is_some_and(|module| module.span(module.root()).is_none());
        let is_nested = header.anchor.map_or(is_bare, |anchor| anchor != "builtin.module");
        let pass = Pass { name: header.name, line, is_local: is_nested && is_bare };
        if !is_nested {
            self.inliner = (header.name == "inline" && !header.is_after).then_some(pass);
        }
        self.inliner.unwrap_or(pass)
    }

    fn update(
        &mut self,
        module: &Arc<Module>,
        ended: Option<Pass<'a>>,
        running: Option<Pass<'a>>,
        line: usize,
        changes: &mut Vec<Change<'a>>,
    ) {
        let functions = functions(module);
        let own = HashMap::from_iter(
            functions.iter().map(|&(name, op)| (name, (op, fingerprint(module, op)))),
        );
        for (name, function) in functions {
            let fingerprints = reachable(module, name, &own);
            let after = Version { module: module.clone(), function, fingerprints };
            let is_private = text_attr(module, function, "sym_visibility") == Some("private");
            let Some((before, last)) = self.functions.insert(name, (after.clone(), running)) else {
                let reason = format!("the dump does not show @{name} before it");
                changes.extend(
                    ended.filter(|_| !is_private).map(|pass| Change::Unreadable { pass, reason }),
                );
                continue;
            };
            let pass =
                ended.or(last).unwrap_or(Pass { name: "(not in the dump)", line, is_local: false });
            let differs = |(name, new)| before.fingerprints.get(name).is_some_and(|old| old != new);
            if after.fingerprints.iter().any(differs)
                && (pass.is_local || !is_private)
                && !is_new_compilation(&before.module, module)
            {
                changes.push(Change::Function { pass, name, before, after });
            }
        }
    }
}

/// Triton compiles a kernel once for each configuration, and no pass takes layouts away again.
fn is_new_compilation(before: &Module, after: &Module) -> bool {
    let has_layouts = |module: &Module| module.attr(module.root(), "ttg.num-warps").is_some();
    has_layouts(before) && !has_layouts(after) && after.span(after.root()).is_some()
}

fn is_lowered(module: &Module) -> bool {
    functions(module).is_empty()
        && module.walk(module.root()).any(|op| module.name(op) == "llvm.func")
}

pub(super) fn functions(module: &Module) -> Vec<(&'static str, Op)> {
    let has_body =
        |&op: &Op| module.has_trait(op, Trait::FunctionLike) && module.entry_block(op, 0).is_some();
    let named = |op| Some((text_attr(module, op, "sym_name")?, op));
    module.walk(module.root()).filter(has_body).filter_map(named).collect()
}

fn text_attr(module: &Module, op: Op, name: &str) -> Option<&'static str> {
    module.attr(op, name).and_then(Attr::as_str)
}

/// The fingerprints of a function and of all that it calls.
fn reachable(
    module: &Module,
    name: &'static str,
    all: &HashMap<&'static str, (Op, u64)>,
) -> HashMap<&'static str, u64> {
    let (mut found, mut pending) = (HashMap::new(), vec![name]);
    while let Some(name) = pending.pop() {
        if let Some(&(function, fingerprint)) = all.get(name)
            && found.insert(name, fingerprint).is_none()
        {
            pending.extend(module.walk(function).filter_map(|op| text_attr(module, op, "callee")));
        }
    }
    found
}

/// The same for two functions that differ only in names, aliases and locations.
fn fingerprint(module: &Module, function: Op) -> u64 {
    let (mut hasher, mut values, mut blocks) =
        (DefaultHasher::new(), HashMap::new(), HashMap::new());
    for op in module.walk(function) {
        (module.name(op), module.attr_dictionary(op)).hash(&mut hasher);
        let arguments = module.nested_blocks(op).flat_map(|block| module.arguments(block));
        for &value in module.operands(op).iter().chain(module.results(op)).chain(arguments) {
            let next = values.len();
            (values.entry(value).or_insert(next), module.ty(value)).hash(&mut hasher);
        }
        let parent = module.parent_block(op).filter(|_| op != function);
        for block in parent.into_iter().chain(module.successors(op).iter().copied()) {
            let next = blocks.len();
            blocks.entry(block).or_insert(next).hash(&mut hasher);
        }
    }
    hasher.finish()
}
