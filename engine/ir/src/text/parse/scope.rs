//! Names of values and blocks: what is in scope, and what has been used before its definition.

use std::ops::Range;

use rustc_hash::FxHashMap;
use string_interner::{Symbol as _, symbol::SymbolU32};

use super::{Operand, Parsed, Parser, Token};
use crate::{Block, MAX_REGION_DEPTH, Region, Type, TypeKind, Value};

/// A name stands for `count` values with consecutive handles.
#[derive(Clone, Copy)]
struct Binding {
    first: Value,
    count: u32,
    /// The depth of the innermost isolated region around the definition.
    isolation: u16,
}

struct Forward {
    placeholder: Value,
    operand: Operand,
}

struct OpenRegion {
    region: Region,
    first_name: usize,
    isolation: u16,
    start: usize,
    /// Each block named so far, with its first mention for as long as it has no definition.
    blocks: FxHashMap<SymbolU32, (Block, Option<Range<usize>>)>,
}

#[derive(Default)]
pub(super) struct Scope {
    /// By the index of the name.
    bindings: Vec<Option<Binding>>,
    /// The names defined in the open regions, and the bindings that they hide.
    names: Vec<SymbolU32>,
    hidden: Vec<(usize, Binding)>,
    forward: FxHashMap<SymbolU32, Vec<Forward>>,
    open: Vec<OpenRegion>,
}

impl Parser<'_> {
    pub(super) fn open_scope(&mut self, region: Region, isolated: bool) -> Parsed<()> {
        let depth = self.scope.open.len();
        if depth > MAX_REGION_DEPTH {
            return Err(self
                .error(self.span(), format!("regions may nest {MAX_REGION_DEPTH} deep at most")));
        }
        let isolation = if isolated { depth as u16 } else { self.isolation() };
        let (first_name, start) = (self.scope.names.len(), self.offset());
        self.scope.open.push(OpenRegion {
            region,
            first_name,
            isolation,
            start,
            blocks: FxHashMap::default(),
        });
        Ok(())
    }

    pub(super) fn close_scope(&mut self) -> Parsed<()> {
        let Some(closed) = self.scope.open.pop() else { return Ok(()) };
        if let Some(span) =
            closed.blocks.into_values().filter_map(|block| block.1).min_by_key(|span| span.start)
        {
            return Err(self.error(
                span.clone(),
                format!("the block `{}` is not defined in this region", &self.text[span]),
            ));
        }
        if usize::from(closed.isolation) == self.scope.open.len() {
            let undefined =
                self.scope.forward.values().flatten().map(|forward| forward.operand.span());
            if let Some(span) =
                undefined.filter(|span| span.start >= closed.start).min_by_key(|span| span.start)
            {
                let name = &self.text[span.clone()];
                let known = self
                    .scope
                    .names
                    .iter()
                    .filter_map(|&name| self.module.strings.resolve(name))
                    .map(|name| format!("%{name}"));
                let is_word = |name: &str| !name[1..].starts_with(|c: char| c.is_ascii_digit());
                let known = known.filter(|known| is_word(name) && is_word(known));
                return Err(self
                    .error(span, format!("the value `{name}` is not defined here"))
                    .suggest(name, known)
                    .into());
            }
        }
        for name in self.scope.names.drain(closed.first_name..) {
            self.scope.bindings[name.to_usize()] = None;
        }
        while let Some((_, binding)) =
            self.scope.hidden.pop_if(|hidden| hidden.0 >= closed.first_name)
        {
            let name =
                self.module.values[binding.first.index()].name.expect("a bound value has a name");
            self.scope.bindings[name.to_usize()] = Some(binding);
        }
        Ok(())
    }

    fn isolation(&self) -> u16 {
        self.scope.open.last().map_or(0, |open| open.isolation)
    }

    /// Gives the name at `span` to `count` values from `first` on.
    pub(super) fn define(&mut self, span: Range<usize>, first: Value, count: usize) -> Parsed<()> {
        let text = &self.text[span.clone()];
        if text.contains('#') {
            return Err(self.error(span, "the name of a new value cannot hold `#`"));
        }
        let (name, isolation) = (self.module.strings.get_or_intern(&text[1..]), self.isolation());
        if self.scope.bindings.len() <= name.to_usize() {
            self.scope.bindings.resize(name.to_usize() + 1, None);
        }
        if let Some(old) = self.scope.bindings[name.to_usize()].replace(Binding {
            first,
            count: count as u32,
            isolation,
        }) {
            if old.isolation == isolation {
                let error = self.error(span, format!("the value `{text}` is defined twice"));
                let first = self.module.defining_op(old.first).and_then(|op| self.module.span(op));
                return Err(first
                    .into_iter()
                    .fold(*error, |error, op| {
                        error.label(self.source, op.start..op.start + 1, "first here")
                    })
                    .into());
            }
            self.scope.hidden.push((self.scope.names.len(), old));
        }
        self.scope.names.push(name);
        self.module.values[first.index()..][..count]
            .iter_mut()
            .for_each(|value| value.name = Some(name));
        if !self.scope.forward.is_empty() {
            for Forward { placeholder, operand } in
                self.scope.forward.remove(&name).unwrap_or_default()
            {
                let value = self.resolve(operand)?;
                self.module.move_uses(placeholder, value);
            }
        }
        Ok(())
    }

    /// The type of an operand: as written, or else that of its definition if it has been seen.
    pub fn type_of(&self, operand: Operand) -> Option<Type> {
        operand.ty.or_else(|| {
            let binding =
                self.binding(operand.name).filter(|binding| operand.index < binding.count)?;
            Some(self.module.ty(Value::from_index(binding.first.index() + operand.index as usize)))
        })
    }

    #[inline]
    fn binding(&self, name: SymbolU32) -> Option<Binding> {
        *self.scope.bindings.get(name.to_usize())?
    }

    /// The operand's value, or a placeholder for it until it is defined.
    #[inline]
    pub(super) fn resolve(&mut self, operand: Operand) -> Parsed<Value> {
        let Some(Binding { first, count, .. }) = self.binding(operand.name) else {
            let placeholder =
                self.module.placeholder(operand.ty.unwrap_or_else(|| Type::new(TypeKind::None)));
            self.scope
                .forward
                .entry(operand.name)
                .or_default()
                .push(Forward { placeholder, operand });
            return Ok(placeholder);
        };
        let text = || &self.text[operand.span()];
        if operand.index >= count {
            return Err(self.error(
                operand.span(),
                format!("there is no `{}`: the name stands for {count} value(s)", text()),
            ));
        }
        let value = Value::from_index(first.index() + operand.index as usize);
        match (operand.ty, self.module.ty(value)) {
            (Some(written), actual) if written != actual => {
                let error = self.error(
                    operand.span(),
                    format!("`{}` is used with another type than it has", text()),
                );
                Err(error
                    .note(format!("it has the type {actual}"))
                    .note(format!("it is used as {written}"))
                    .into())
            }
            _ => Ok(value),
        }
    }

    fn named_block(&mut self) -> Parsed<&mut (Block, Option<Range<usize>>)> {
        let span = self.span();
        let name = self.expect_token(Token::Label, "a block")?;
        let name = self.module.strings.get_or_intern(&name[1..]);
        let open = self.scope.open.last_mut().expect("ops are parsed in a region");
        Ok(open.blocks.entry(name).or_insert_with(|| {
            let block = self.module.alloc_block(open.region);
            self.module.blocks[block.index()].name = Some(name);
            (block, Some(span))
        }))
    }

    /// `^name`, as the target of a branch.
    pub fn successor(&mut self) -> Parsed<Block> {
        self.named_block().map(|entry| entry.0)
    }

    /// `^name`, as the start of a block.
    pub(super) fn define_block(&mut self) -> Parsed<Block> {
        let span = self.span();
        let (block, mention) = self.named_block()?;
        let (block, is_new) = (*block, mention.take().is_some());
        if is_new {
            Ok(block)
        } else {
            Err(self
                .error(span.clone(), format!("the block `{}` is defined twice", &self.text[span])))
        }
    }
}
