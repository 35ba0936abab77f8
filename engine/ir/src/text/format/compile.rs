//! From a format string to its elements, with every mistake that can be found without an op.

use super::custom::{self, Arguments, Directive, Param};
use super::{Element, Format, Kind, Values};
use crate::{Arity, AttrClass, Bindings, OpSpec, Symbol, Type, did_you_mean};

const DIRECTIVES: [&str; 13] = [
    "attr-dict",
    "attr-dict-with-keyword",
    "operands",
    "type",
    "qualified",
    "functional-type",
    "oilist",
    "symbol",
    "ints",
    "mixed",
    "indexed",
    "typed",
    "present",
];
const PUNCTUATION: [&str; 14] =
    ["->", ",", ":", "=", "<", ">", "[", "]", "{", "}", "*", "+", "?", "|"];
const MAX_NESTING: usize = 16;

type Compiled<T> = Result<T, String>;

impl Format {
    pub(crate) fn compile(text: &str, spec: &'static OpSpec) -> Compiled<Format> {
        let (elements, Compiler { placed, absent, .. }) = Compiler::run(text, spec)?;
        let is_last =
            matches!(spec.syntax.last(), Some(crate::Syntax::Format(last)) if last == text);
        Ok(Format { spec, elements, placed, absent, is_strict: !is_last })
    }
}

/// Says what is wrong with a format string for `spec`.
pub(crate) fn check(text: &str, spec: &OpSpec) -> Compiled<()> {
    Compiler::run(text, spec).map(drop)
}

struct Compiler<'a> {
    spec: &'a OpSpec,
    rest: &'a str,
    depth: usize,
    // MLIR decides spacing here, as if every optional group were printed.
    wants_space: bool,
    after_punctuation: bool,
    placed: Vec<Symbol>,
    absent: Vec<Values>,
    operands: Vec<Values>,
    typed: Vec<Values>,
    present: Vec<usize>,
    regions: usize,
    successors: usize,
    has_attr_dict: bool,
}

impl<'a> Compiler<'a> {
    fn run(text: &'a str, spec: &'a OpSpec) -> Compiled<(Vec<Element>, Compiler<'a>)> {
        let mut compiler = Compiler {
            spec,
            rest: text,
            depth: 0,
            wants_space: true,
            after_punctuation: false,
            placed: Vec::new(),
            absent: Vec::new(),
            operands: Vec::new(),
            typed: Vec::new(),
            present: Vec::new(),
            regions: 0,
            successors: 0,
            has_attr_dict: false,
        };
        let (elements, anchor) = compiler.sequence()?;
        if !compiler.rest.is_empty() || anchor.is_some() {
            return Err(
                "`^`, `|` and `)` belong in a group; as literals they need backticks".to_owned()
            );
        }
        compiler.check_complete()?;
        Ok((elements, compiler))
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) -> Compiled<()> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(format!("expected `{text}` at `{}`", self.excerpt()))
        }
    }

    fn excerpt(&self) -> &str {
        &self.rest[..self.rest.floor_char_boundary(20)]
    }

    fn word(&mut self, inner: &[char]) -> &'a str {
        self.rest = self.rest.trim_start();
        let end = self
            .rest
            .find(|c: char| !c.is_ascii_alphanumeric() && !inner.contains(&c))
            .unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        word
    }

    /// Elements up to the end of their group, and which of them is marked with `^`.
    fn sequence(&mut self) -> Compiled<(Vec<Element>, Option<usize>)> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(format!("groups may nest {MAX_NESTING} deep at most"));
        }
        let (mut elements, mut anchor) = (Vec::new(), None);
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() || self.rest.starts_with([')', '|']) {
                self.depth -= 1;
                return Ok((elements, anchor));
            }
            let kind = self.element()?;
            elements.push(Element { space_before: self.space_before(&kind), kind });
            if self.eat("^") && anchor.replace(elements.len() - 1).is_some() {
                return Err("a group has one `^`".to_owned());
            }
        }
    }

    fn space_before(&mut self, kind: &Kind) -> bool {
        let (wanted, after_punctuation) = (self.wants_space, self.after_punctuation);
        let (space, next) = match kind {
            Kind::Literal(text) => {
                let tight = if after_punctuation { ">)}]," } else { "<>(){}[]," };
                let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
                let one_of = |set: &str| text.len() == 1 && set.contains(text.as_str());
                (wanted && !one_of(tight), (!one_of("<({["), !is_word))
            }
            Kind::Blank(text) => (false, (false, text.is_empty())),
            Kind::AttrDict { .. } => (false, (wanted, false)),
            Kind::Optional { .. } | Kind::AnyOrder(_) | Kind::Present(_) => return false,
            Kind::Attr { index, .. } if matches!(self.spec.attrs[*index].kind, AttrClass::Unit) => {
                return false;
            }
            _ => (wanted || !after_punctuation, (true, false)),
        };
        (self.wants_space, self.after_punctuation) = next;
        space
    }

    fn element(&mut self) -> Compiled<Kind> {
        if self.eat("`") {
            let (text, rest) = self.rest.split_once('`').ok_or("a backtick is never closed")?;
            self.rest = rest;
            let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
            return match text {
                "" => Ok(Kind::Blank("")),
                " " => Ok(Kind::Blank(" ")),
                "\n" | "\\n" => Ok(Kind::Blank("\n")),
                _ if is_word
                    || PUNCTUATION.contains(&text)
                    || ["(", ")", "-", "..."].contains(&text) =>
                {
                    Ok(Kind::Literal(text.into()))
                }
                _ => Err(format!("`{text}` is neither one word nor one mark of punctuation")),
            };
        }
        if self.eat("(") {
            return self.optional_group();
        }
        if let Some(mark) = PUNCTUATION.into_iter().find(|mark| self.eat(mark)) {
            return Ok(Kind::Literal(mark.into()));
        }
        if self.rest.starts_with('$') {
            return self.variable();
        }
        match self.word(&['-', '_']) {
            word @ ("attr-dict" | "attr-dict-with-keyword") => {
                self.has_attr_dict |= self.depth == 1;
                Ok(Kind::AttrDict { keyword: word != "attr-dict" })
            }
            "operands" if self.spec.has_operand_segments() => {
                Err("`operands` cannot tell this op's operand groups apart".to_owned())
            }
            "operands" => self.place_operands(Values::Operands).map(Kind::Operands),
            "" => Err(format!("cannot read `{}`", self.excerpt())),
            word if let Some(directive) =
                custom::DIRECTIVES.iter().find(|known| known.name == word) =>
            {
                self.expect("(")?;
                let arguments = self.arguments(directive)?;
                self.expect(")").map(|()| Kind::Custom(directive, arguments))
            }
            word if DIRECTIVES.contains(&word) => {
                self.expect("(")?;
                let kind = self.directive(word)?;
                self.expect(")").map(|()| kind)
            }
            word => Err(
                match did_you_mean(
                    word,
                    DIRECTIVES.into_iter().chain(custom::DIRECTIVES.iter().map(|known| known.name)),
                ) {
                    Some(close) => {
                        format!("there is no directive `{word}`; did you mean `{close}`?")
                    }
                    None => {
                        format!("there is no directive `{word}`; a keyword stands in backticks")
                    }
                },
            ),
        }
    }

    fn optional_group(&mut self) -> Compiled<Kind> {
        let (then, anchor) = self.sequence()?;
        self.expect(")")?;
        let mut otherwise = Vec::new();
        if self.eat(":") {
            self.expect("(")?;
            otherwise = self.sequence()?.0;
            self.expect(")")?;
        }
        self.expect("?")?;
        let anchor =
            anchor.ok_or("an optional group needs a `^` after the element that it depends on")?;
        self.group(then, anchor, otherwise)
    }

    fn group(&self, then: Vec<Element>, anchor: usize, otherwise: Vec<Element>) -> Compiled<Kind> {
        if matches!(
            then[anchor].kind,
            Kind::Literal(_)
                | Kind::Blank(_)
                | Kind::AttrDict { .. }
                | Kind::Optional { .. }
                | Kind::AnyOrder(_)
        ) {
            return Err(
                "an optional group depends on an operand, attribute, type or region".to_owned()
            );
        }
        Ok(Kind::Optional { then, anchor, otherwise })
    }

    fn directive(&mut self, name: &str) -> Compiled<Kind> {
        Ok(match name {
            "type" => Kind::Types { of: self.typed_values()?, qualified: false },
            "qualified" if self.eat("type") => {
                self.expect("(")?;
                let of = self.typed_values()?;
                self.expect(")").map(|()| Kind::Types { of, qualified: true })?
            }
            "qualified" => Kind::Attr { index: self.attr()?, qualified: true },
            "functional-type" => Kind::FunctionType(
                self.typed_values()?,
                self.expect(",").and_then(|()| self.typed_values())?,
            ),
            "symbol" => Kind::SymbolName(self.attr()?),
            "ints" => Kind::Ints(self.attr()?),
            "mixed" => Kind::Mixed(self.operand()?, self.expect(",").and_then(|()| self.attr())?),
            "indexed" => {
                Kind::Indexed(self.operand()?, self.expect(",").and_then(|()| self.operand())?)
            }
            "typed" => Kind::Typed(self.operand()?),
            "present" => {
                let Values::Result(group) = self.values()? else {
                    return Err("`present` takes a result".to_owned());
                };
                self.present.push(group);
                Kind::Present(group)
            }
            _ => {
                let mut clauses = Vec::new();
                while clauses.is_empty() || self.eat("|") {
                    let (then, _) = self.sequence()?;
                    let anchor = then.iter().position(|element| {
                        !matches!(element.kind, Kind::Literal(_) | Kind::Blank(_))
                    });
                    let anchor = anchor
                        .filter(|_| matches!(then[0].kind, Kind::Literal(_)))
                        .ok_or("a clause of `oilist` is a keyword and what it sets")?;
                    clauses.push(Element {
                        kind: self.group(then, anchor, Vec::new())?,
                        space_before: false,
                    });
                }
                Kind::AnyOrder(clauses)
            }
        })
    }

    fn arguments(&mut self, directive: &Directive) -> Compiled<Arguments> {
        let mut arguments = Arguments::default();
        for (i, param) in directive.params.iter().enumerate() {
            if i > 0 {
                self.expect(",")?;
            }
            match param {
                Param::Types => arguments.types = Some(self.typed_values()?),
                Param::Operand => arguments.indices.push(self.operand()?),
                Param::Attr | Param::Attrs => arguments.indices.push(self.attr()?),
                Param::Region => {
                    let name = self.name()?;
                    let region = self.spec.regions.iter().position(|part| part.name == name);
                    arguments.indices.push(region.ok_or_else(|| self.unknown(name, "a region"))?);
                }
            }
            while *param == Param::Attrs && self.eat(",") {
                arguments.indices.push(self.attr()?);
            }
        }
        Ok(arguments)
    }

    fn name(&mut self) -> Compiled<&'a str> {
        self.expect("$").map(|()| self.word(&['_']))
    }

    fn unknown(&self, name: &str, what: &str) -> String {
        let spec = self.spec;
        let values = spec.operands.iter().chain(&spec.results).map(|group| group.name);
        let close = did_you_mean(
            name,
            values
                .chain(spec.attrs.iter().map(|field| field.name))
                .chain(spec.regions.iter().map(|part| part.name)),
        );
        format!(
            "`${name}` is not {what} of this op{}",
            close.map(|close| format!("; did you mean `${close}`?")).unwrap_or_default()
        )
    }

    fn variable(&mut self) -> Compiled<Kind> {
        let (before, name) = (self.rest, self.name()?);
        if let Some(group) = self.spec.operand_index(name) {
            return self.place_operands(Values::Operand(group)).map(Kind::Operands);
        }
        let lists = [
            (&self.spec.regions, &mut self.regions, Kind::Region as fn(usize) -> Kind),
            (&self.spec.successors, &mut self.successors, Kind::Successor),
        ];
        for (parts, count, kind) in lists {
            if let Some(index) = parts.iter().position(|part| part.name == name) {
                *count += 1;
                return if index + 1 == *count {
                    Ok(kind(index))
                } else {
                    Err(format!("`${name}` is out of its declared order"))
                };
            }
        }
        if self.spec.attr(name).is_none() {
            return Err(self.unknown(name, "an operand, attribute, region or successor"));
        }
        self.rest = before;
        Ok(Kind::Attr { index: self.attr()?, qualified: false })
    }

    fn attr(&mut self) -> Compiled<usize> {
        let name = self.name()?;
        let index = self
            .spec
            .attrs
            .iter()
            .position(|field| field.name == name)
            .ok_or_else(|| self.unknown(name, "an attribute"))?;
        self.placed.push(self.spec.attrs[index].name);
        Ok(index)
    }

    fn operand(&mut self) -> Compiled<usize> {
        let name = self.name()?;
        let group =
            self.spec.operand_index(name).ok_or_else(|| self.unknown(name, "an operand"))?;
        self.place_operands(Values::Operand(group)).map(|_| group)
    }

    fn place_operands(&mut self, values: Values) -> Compiled<Values> {
        if self.operands.iter().any(|&placed| {
            placed == values || placed == Values::Operands || values == Values::Operands
        }) {
            return Err("an operand is written twice".to_owned());
        }
        self.operands.push(values);
        Ok(values)
    }

    fn values(&mut self) -> Compiled<Values> {
        if self.eat("operands") {
            return Ok(Values::Operands);
        }
        if self.eat("results") {
            return Ok(Values::Results);
        }
        let name = self.name()?;
        let values = self
            .spec
            .operand_index(name)
            .map(Values::Operand)
            .or(self.spec.result_index(name).map(Values::Result));
        values.ok_or_else(|| self.unknown(name, "an operand or result"))
    }

    fn typed_values(&mut self) -> Compiled<Values> {
        self.values().inspect(|&values| self.typed.push(values))
    }

    fn check_complete(&mut self) -> Compiled<()> {
        let spec = self.spec;
        if !self.has_attr_dict {
            return Err("the format needs `attr-dict`, outside any group, for attributes that have no other place".to_owned());
        }
        if self.regions < spec.regions.len() || self.successors < spec.successors.len() {
            return Err("the format leaves out a region or successor".to_owned());
        }
        // Any pointer does to find out which types follow from others.
        let sample = Type::dialect("any.pointer", &[crate::Attr::of_type(Type::index())]);
        let attrs: Vec<_> =
            spec.attrs.iter().map(|field| (field.name, crate::Attr::i64(0))).collect();
        let mut known = Bindings::new(&attrs);
        for (i, group) in spec.operands.iter().enumerate() {
            if self.operands.contains(&Values::Operands)
                || self.operands.contains(&Values::Operand(i))
            {
                known.observe(group, sample);
            } else if group.arity == Arity::One {
                return Err(format!("the format leaves out the operand `${}`", group.name));
            } else {
                self.absent.push(Values::Operand(i));
            }
        }
        let is_written =
            |i| self.typed.contains(&Values::Results) || self.typed.contains(&Values::Result(i));
        spec.results
            .iter()
            .enumerate()
            .filter(|result| is_written(result.0))
            .for_each(|(_, group)| known.observe(group, sample));
        for (i, group) in spec.results.iter().enumerate().filter(|result| !is_written(result.0)) {
            match group.arity {
                _ if group.ty.repeated_group().is_some() => {}
                Arity::Optional | Arity::Variadic if !self.present.contains(&i) => {
                    self.absent.push(Values::Result(i))
                }
                _ if group.ty.infer(&known).is_some() => known.observe(group, sample),
                _ => {
                    return Err(format!(
                        "the type of `${0}` follows from nothing, so the format needs `type(${0})`",
                        group.name
                    ));
                }
            }
        }
        Ok(())
    }
}
