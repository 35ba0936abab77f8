//! Ops: their results' names, generic form, and the choice of a custom form.

use std::ops::Range;

use smallvec::SmallVec;
use string_interner::symbol::SymbolU32;

use super::{Parsed, Parser, Token};
use crate::dialects::{self, Form};
use crate::module::Run;
use crate::spec::OpInfo;
use crate::{Attr, Block, Diagnostic, OPERAND_SEGMENTS, Op, RESULT_SEGMENTS, Region, Symbol, Type};

/// A use of a value by name, and the type that the text gives it, if any.
#[derive(Clone, Copy)]
pub(crate) struct Operand {
    pub(super) name: SymbolU32,
    pub(super) index: u32,
    start: u32,
    end: u32,
    pub ty: Option<Type>,
}

impl Operand {
    pub fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn typed(self, ty: Type) -> Operand {
        Operand { ty: Some(ty), ..self }
    }
}

/// The op that is being parsed.
pub(crate) struct Draft {
    pub info: &'static OpInfo,
    pub operands: SmallVec<[Operand; 4]>,
    /// The size of each declared operand group. Custom forms of ops that record them fill this in.
    pub segments: SmallVec<[usize; 4]>,
    pub result_types: SmallVec<[Type; 2]>,
    pub attrs: Vec<(Symbol, Attr)>,
    pub regions: Vec<Region>,
    pub successors: Vec<Block>,
    /// Nested ops that the text leaves out, which take this op's location.
    pub implied: Vec<Op>,
    /// What to fill the first region with, if the text leaves that out.
    pub body: Option<dialects::Body>,
    pub(super) properties: Option<Attr>,
}

/// What one `<{...}>` means for one op.
#[derive(Clone)]
pub(super) struct Properties {
    completed: Attr,
    undeclared: Vec<Symbol>,
}

impl Draft {
    pub fn new(info: &'static OpInfo) -> Draft {
        Draft {
            info,
            operands: SmallVec::new(),
            segments: SmallVec::new(),
            result_types: SmallVec::new(),
            attrs: Vec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            implied: Vec::new(),
            body: None,
            properties: None,
        }
    }

    pub fn set(&mut self, name: impl Into<Symbol>, value: Attr) {
        self.attrs.push((name.into(), value));
    }

    /// Appends the operands of the next declared group.
    pub fn group(&mut self, operands: &[Operand]) {
        self.segments.push(operands.len());
        self.operands.extend_from_slice(operands);
    }
}

impl Parser<'_> {
    /// `%name` or `%name#1`.
    #[inline]
    pub fn operand(&mut self) -> Parsed<Operand> {
        let Range { start, end } = self.span();
        let text = &self.expect_token(Token::Value, "a value")?[1..];
        let (name, index) = match text.bytes().position(|byte| byte == b'#') {
            Some(hash) => (&text[..hash], text[hash + 1..].parse().unwrap_or(u32::MAX)),
            None => (text, 0),
        };
        Ok(Operand {
            name: self.module.strings.get_or_intern(name),
            index,
            start: start as u32,
            end: end as u32,
            ty: None,
        })
    }

    /// Is a value next that is not the result of the next op?
    pub fn at_operand(&self) -> bool {
        let on_new_line = || self.text[self.cursor.previous_end..self.offset()].contains('\n');
        self.token() == Token::Value && !(on_new_line() && self.peek() == Token::Equal)
    }

    /// Any number of values, parted by commas.
    pub fn operands(&mut self) -> Parsed<Vec<Operand>> {
        let mut operands = Vec::new();
        if self.at_operand() {
            operands.push(self.operand()?);
            while self.at(",") && self.peek() == Token::Value {
                self.take();
                operands.push(self.operand()?);
            }
        }
        Ok(operands)
    }

    /// Gives each operand its type. The types were read from `start` on.
    pub fn assign_types(
        &self,
        operands: &mut [Operand],
        types: &[Type],
        start: usize,
    ) -> Parsed<()> {
        if operands.len() != types.len() {
            return Err(self.error(
                self.span_from(start),
                format!("there are {} type(s) for {} operand(s)", types.len(), operands.len()),
            ));
        }
        operands.iter_mut().zip(types).for_each(|(operand, &ty)| operand.ty = Some(ty));
        Ok(())
    }

    /// `%a, %b : type, type`, or nothing.
    pub fn typed_operands(&mut self) -> Parsed<Vec<Operand>> {
        let mut operands = self.operands()?;
        if !operands.is_empty() {
            self.expect(":")?;
            let start = self.offset();
            let types = self.types()?;
            self.assign_types(&mut operands, &types, start)?;
        }
        Ok(operands)
    }

    /// `{name = value, ...}` if it is next.
    pub fn attr_dict(&mut self, draft: &mut Draft) -> Parsed<()> {
        if self.at("{") {
            draft.attrs.extend(self.dictionary()?.fields());
        }
        Ok(())
    }

    /// Like [`attr_dict`](Self::attr_dict), but what is `placed` elsewhere in the op's form may not stand in it.
    pub fn attr_dict_without(
        &mut self,
        draft: &mut Draft,
        placed: impl Fn(Symbol) -> bool,
    ) -> Parsed<()> {
        let (start, before) = (self.offset(), draft.attrs.len());
        self.attr_dict(draft)?;
        match draft.attrs[before..].iter().find(|entry| placed(entry.0)) {
            Some((name, _)) => {
                Err(self
                    .error(self.span_from(start), format!("`{name}` has its own place in this op")))
            }
            None => Ok(()),
        }
    }

    /// `attributes {name = value, ...}` if it is next.
    pub fn attr_dict_with_keyword(&mut self, draft: &mut Draft) -> Parsed<()> {
        if self.eat("attributes") {
            draft.attrs.extend(self.dictionary()?.fields());
        }
        Ok(())
    }

    /// Appends one op to `block`.
    pub(super) fn op(&mut self, block: Block) -> Parsed<()> {
        let start = self.offset();
        let mut names = SmallVec::<[(Range<usize>, usize); 1]>::new();
        if self.token() == Token::Value {
            self.list_until("=", |parser| {
                let span = parser.span();
                parser.expect_token(Token::Value, "the name of a result")?;
                let count = if parser.eat(":") { parser.integer()? } else { 1 };
                if !(1..=i64::from(u32::MAX)).contains(&count) {
                    return Err(parser.error(
                        parser.span_from(span.start),
                        "a name stands for one result or more",
                    ));
                }
                names.push((span, count as usize));
                Ok(())
            })?;
        }
        let name = self.span();
        let mut draft = Draft::new(self.op_name()?);
        if self.text.as_bytes()[name.start] == b'"' {
            self.generic_form(&mut draft)?
        } else {
            self.custom_form(&mut draft)?
        }
        let named: usize = names.iter().map(|name| name.1).sum();
        if named != 0 && named != draft.result_types.len() {
            let message = format!(
                "`{}` has {} result(s) here, but {named} are named",
                draft.info.name,
                draft.result_types.len()
            );
            return Err(self.error(start..name.end, message));
        }
        let op = self.finish_op(&mut draft)?;
        let loc = self.location()?;
        draft.implied.iter().chain([&op]).for_each(|op| self.module.ops[op.index()].loc = loc);
        self.module.ops[op.index()].span = Run::new(self.span_from(start));
        self.module.link_op(op, block, None);
        if let Some(body) = &draft.body {
            body.build(&mut self.module, op);
            self.module.commit();
        }
        let mut position = 0;
        for (span, count) in names {
            self.define(span, self.module.results(op)[position], count)?;
            position += count;
        }
        Ok(())
    }

    /// Makes the draft a detached op.
    #[inline]
    pub fn finish_op(&mut self, draft: &mut Draft) -> Parsed<Op> {
        let (attrs, undeclared) = self.finish_attrs(draft);
        let mut values = SmallVec::<[_; 4]>::new();
        for &operand in &draft.operands {
            values.push(self.resolve(operand)?);
        }
        let op = self.module.alloc_op(draft.info, attrs, &draft.result_types);
        self.module.alloc_operands(op, &values);
        self.module
            .slots(op)
            .zip(values)
            .for_each(|(slot, value)| self.module.link_use(slot, value));
        draft.regions.iter().for_each(|&region| self.module.adopt_region(op, region));
        if !draft.successors.is_empty() || !undeclared.is_empty() {
            let rare = self.module.rare_mut(op);
            (rare.successors, rare.properties) =
                (std::mem::take(&mut draft.successors), undeclared);
        }
        Ok(op)
    }

    #[inline]
    fn finish_attrs(&mut self, draft: &mut Draft) -> (Attr, Vec<Symbol>) {
        let info = draft.info;
        let (mut attrs, undeclared) =
            match draft.properties.map(|written| self.properties(info, written)) {
                Some(Properties { completed, undeclared }) => (completed, undeclared),
                None => (info.defaults, Vec::new()),
            };
        if let Some(spec) = info.spec {
            let lacks = |draft: &Draft, name| {
                attrs.field(name).is_none() && draft.attrs.iter().all(|entry| entry.0 != name)
            };

            if info.operand_segments
                && (!draft.segments.is_empty() || lacks(draft, OPERAND_SEGMENTS))
            {
                draft.attrs.push(spec.segments_attr(&draft.segments, draft.operands.len()));
            }
            if info.result_segments && lacks(draft, RESULT_SEGMENTS) {
                draft.attrs.push(spec.result_segments_attr(&[], draft.result_types.len()));
            }
        }
        if !draft.attrs.is_empty() {
            attrs = Attr::dictionary(attrs.fields().chain(draft.attrs.drain(..)));
        }
        (attrs, undeclared)
    }

    fn properties(&mut self, info: &'static OpInfo, written: Attr) -> Properties {
        let known = self.known_properties.entry((info.name, written)).or_insert_with(|| {
            let names = || written.fields().map(|entry| entry.0);
            self.module.spelling.legacy |= names().any(|name| info.is_legacy(name));
            let undeclared = names().filter(|&name| !info.declares(name)).collect();
            let old_defaults = info.spec.map_or(&[][..], |spec| &spec.legacy_attrs);
            // MLIR may write a flag that is not set as `false`.
            let is_unset = |name: Symbol, value: Attr| {
                value.as_bool() == Some(false)
                    && info
                        .spec
                        .and_then(|spec| spec.attr(&name))
                        .is_some_and(|field| matches!(field.kind, crate::AttrClass::Unit))
            };
            let kept = written.fields().filter(|&(name, value)| {
                !old_defaults.contains(&(name, Some(value))) && !is_unset(name, value)
            });
            Properties { completed: info.complete(kept.collect()), undeclared }
        });
        known.clone()
    }

    #[inline]
    pub(super) fn op_name(&mut self) -> Parsed<&'static OpInfo> {
        let (span, spelling) = (self.span(), self.spelling());
        if let Some(&info) = self.known_ops.get(spelling) {
            self.take();
            return Ok(info);
        }
        let name = match self.token() {
            Token::String if spelling.len() > 2 => self.key()?,
            Token::Word => dialects::full_name(self.take(), self.module.registry()),
            _ => return Err(self.expected("an op")),
        };
        let info = self.module.info(name);
        if info.spec.is_none() {
            self.check_dialect(&name, span.clone())?;
        }
        if !spelling.starts_with('"') && info.forms().is_empty() {
            return Err(self.no_custom_form(info, span));
        }
        self.known_ops.insert(spelling, info);
        Ok(info)
    }

    #[cold]
    fn no_custom_form(&self, info: &OpInfo, span: Range<usize>) -> Box<Diagnostic> {
        let (name, registry) = (info.name, self.module.registry());
        let generic = format!(
            "write it in generic form, `\"{name}\"(%a) : (f32) -> f32`, as `--mlir-print-op-generic` does"
        );
        if info.spec.is_some() {
            return self
                .error(span, format!("`{name}` is declared without a custom form"))
                .note(generic)
                .into();
        }
        let mut dialects = vec![name.dialect().to_owned(), "builtin".to_owned(), "func".to_owned()];
        dialects.extend(crate::did_you_mean(name.dialect(), registry.dialects()));
        let known = dialects
            .iter()
            .flat_map(|dialect| registry.ops(dialect))
            .map(|spec| dialects::short_name(spec.name, name.contains('.')));
        let example = format!(
            "Op {name}(a: T) -> (result: T) {{ types T: Any; syntax \"$a attr-dict : type($a)\"; }}"
        );
        let error = self.error(
            span,
            format!("the op `{name}` is not declared, so its custom form cannot be read"),
        );
        error
            .suggest(&name, known)
            .note(format!("either {generic}"))
            .note(format!("or declare it in a rule file that you pass with --rules: `{example}`"))
            .into()
    }

    /// Tries the op's forms in order. If none fits, the error is that of the one that got furthest.
    fn custom_form(&mut self, draft: &mut Draft) -> Parsed<()> {
        let (info, before) = (draft.info, self.cursor);
        let forms = info.forms();
        let mut furthest: Option<(usize, Box<Diagnostic>)> = None;
        for (index, form) in forms.iter().enumerate() {
            let mut result = match form {
                Form::Format(format) => format.parse(self, draft),
                Form::Native(native) => (native.parse)(self, draft),
            };
            if forms.len() > 1 && result.is_ok() {
                use Token::*;
                if matches!(
                    self.token(),
                    Value | Word | String | RBrace | Label | Hash | Bang | Resources | End
                ) {
                    let read = self.module.spelling.syntax.entry(info.name).or_default();
                    *read = index.max(*read);
                    self.module.spelling.legacy |= index > 0;
                } else {
                    result = Err(self.expected("the end of the op"));
                }
            }
            let Err(error) = result else { return Ok(()) };
            // A region has put ops into the module, which a second try would repeat.
            if !draft.regions.is_empty() {
                return Err(error);
            }
            furthest =
                furthest.filter(|best| best.0 >= self.offset()).or(Some((self.offset(), error)));
            (self.cursor, *draft) = (before, Draft::new(info));
        }
        let error = furthest.map_or_else(|| self.expected("an op"), |best| best.1);
        match info.spec.and_then(|spec| spec.syntax.first()) {
            Some(crate::Syntax::Format(format))
                if error.notes.is_empty() && error.message.starts_with("expected") =>
            {
                Err(error.note(format!("the syntax of `{}` is: {format}", info.name)).into())
            }
            _ => Err(error),
        }
    }
}
