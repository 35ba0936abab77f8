//! The modules of an IR file: one, those of a split file, or the parts of a compiler's dump.

use std::collections::VecDeque;
use std::path::Path;

use rewarp_ir::{Chunk, Diagnostic, Module, Severity, Source};

use crate::{Error, Rules};

#[derive(clap::Args)]
pub struct InputArgs {
    /// Treats the parts between `// -----` lines as separate modules
    #[arg(long)]
    pub split_input_file: bool,
}

/// Reads the parts of one file, each when it is asked for.
pub struct Input<'a> {
    source: &'a Source,
    rules: &'a Rules,
    pending: VecDeque<Chunk<'a>>,
    pub is_dump: bool,
    /// Does the file have more than one part?
    pub is_split: bool,
    skips_unreadable: bool,
    modules: usize,
    /// How many parts were unreadable, and why the first one with a header was.
    unreadable: usize,
    cause: Option<(bool, Diagnostic)>,
}

pub struct Part<'a> {
    pub source: &'a Source,
    pub chunk: Chunk<'a>,
    /// What reports call it: the file, and if that has several parts, the line and the pass.
    pub name: String,
    /// The line that it starts on, its header included.
    pub line: usize,
}

pub enum Content {
    Module(Box<Module>),
    Invalid(Error),
    /// In a dump: a warning, say, or a stage in a dialect that is not declared.
    Unreadable(Diagnostic),
}

impl<'a> Input<'a> {
    pub fn new(source: &'a Source, rules: &'a Rules, split: bool) -> Input<'a> {
        let pending = VecDeque::from(rewarp_ir::chunks(source.text(), split));
        let is_dump = pending.iter().any(|chunk| chunk.pass.is_some());
        let is_split = pending.len() > 1;
        Input {
            source,
            rules,
            pending,
            is_dump,
            is_split,
            skips_unreadable: is_dump,
            modules: 0,
            unreadable: 0,
            cause: None,
        }
    }

    /// Treats a part that is not valid IR as a dump does, even in another kind of file.
    pub fn skipping_unreadable(self) -> Input<'a> {
        Input { skips_unreadable: true, ..self }
    }

    /// Visits each module of a file, and warns of the parts that it skips.
    pub fn for_each_module(
        path: &Path,
        rules: &Rules,
        split: bool,
        mut visit: impl FnMut(&Part<'_>, Module) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let source = super::read(path)?;
        let mut input = Input::new(&source, rules, split);
        while let Some((part, module)) = input.next_module()? {
            visit(&part, module)?;
        }
        input.finish("skipped")?.iter().for_each(crate::commands::show);
        Ok(())
    }

    /// Passes over what is unreadable, and over parts that hold only comments.
    pub fn next_module(&mut self) -> Result<Option<(Part<'a>, Module)>, Error> {
        while let Some((part, content)) = self.next() {
            match content {
                Content::Module(module) if self.is_split && module.is_blank() => {}
                Content::Module(module) => return Ok(Some((part, *module))),
                Content::Invalid(error) => return Err(error),
                Content::Unreadable(_) => {}
            }
        }
        Ok(None)
    }

    /// A remark on the unreadable parts, which says that they were `handled` so. It is an error if there were no others.
    pub fn finish(self, handled: &str) -> Result<Option<Diagnostic>, Error> {
        let Some((_, mut cause)) = self.cause else { return Ok(None) };
        if self.modules == 0 {
            return Err(cause.into());
        }
        let (name, parts) = (self.source.name(), self.unreadable + self.modules);
        let summary =
            format!("{handled} {} of the {parts} parts of {name}, as unreadable", self.unreadable);
        let reason = std::mem::replace(&mut cause.message, summary);
        match cause.labels.first_mut() {
            Some(label) => label.message = reason,
            None => cause.notes.insert(0, reason),
        }
        cause.severity = Severity::Remark;
        Ok(Some(cause))
    }

    /// What follows the module, such as a warning or the compiler's result, becomes a part of its own.
    fn read_dumped(&mut self, chunk: &mut Chunk<'a>) -> Result<Module, Diagnostic> {
        let (mut module, end) =
            Module::parse_prefix(self.source, chunk.range.clone(), &self.rules.registry)?;
        if let Some(rest) = chunk.split_off(end) {
            self.pending.push_front(rest);
            self.is_split = true;
        }
        module.verify().map(|()| module)
    }

    fn part(&self, chunk: Chunk<'a>) -> Part<'a> {
        let file = self.source.name();
        if !self.is_split {
            return Part { source: self.source, chunk, name: file.to_owned(), line: 1 };
        }
        let line = self.source.line(chunk.range.start - usize::from(chunk.header.is_some()));
        let pass = chunk.pass.as_ref().map(|pass| format!(" ({pass})")).unwrap_or_default();
        Part { source: self.source, chunk, name: format!("{file}:{line}{pass}"), line }
    }
}

impl<'a> Iterator for Input<'a> {
    type Item = (Part<'a>, Content);

    fn next(&mut self) -> Option<Self::Item> {
        let mut chunk = self.pending.pop_front()?;
        let read = match chunk.pass {
            Some(_) => self.read_dumped(&mut chunk),
            None => self.rules.parse(self.source, chunk.range.clone()),
        };
        let content = match read {
            Ok(module) => {
                self.modules += usize::from(!module.is_blank());
                Content::Module(Box::new(module))
            }
            Err(error) if self.skips_unreadable => {
                self.unreadable += 1;
                let is_stage = chunk.pass.is_some();
                if self.cause.as_ref().is_none_or(|(was_stage, _)| is_stage && !was_stage) {
                    self.cause = Some((is_stage, error.clone()));
                }
                Content::Unreadable(error)
            }
            Err(error) => Content::Invalid(error.into()),
        };
        Some((self.part(chunk), content))
    }
}
