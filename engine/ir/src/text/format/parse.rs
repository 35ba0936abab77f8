//! Reading an op by its format.

use smallvec::SmallVec;

use super::{Element, Format, Kind, Values};
use crate::text::parse::{Argument, Draft, Operand, Parsed, Parser, Token};
use crate::{
    Arity, Attr, AttrClass, Bindings, DYNAMIC, EnumSpec, EnumStorage, Symbol, Type, TypeRule,
};

type Types = SmallVec<[Type; 2]>;

/// What has been read of one op, in the order of the text.
pub(super) struct Reading<'a, 's> {
    pub format: &'a Format,
    pub parser: &'a mut Parser<'s>,
    pub draft: &'a mut Draft,
    /// Those of the next region's entry block.
    pub arguments: Vec<Argument>,
    /// Each with its group.
    pub operands: SmallVec<[(usize, Operand); 4]>,
    /// Each with the offset where it was written.
    pub types: SmallVec<[(Values, Types, usize); 2]>,
    present: SmallVec<[usize; 1]>,
}

impl Format {
    pub(crate) fn parse(&self, parser: &mut Parser<'_>, draft: &mut Draft) -> Parsed<()> {
        let start = parser.offset();
        let mut reading = Reading {
            format: self,
            parser,
            draft,
            operands: SmallVec::new(),
            types: SmallVec::new(),
            present: SmallVec::new(),
            arguments: Vec::new(),
        };
        reading.sequence(&self.elements)?;
        reading.finish(start)
    }

    /// The dialect type that a group must have, whose name the text may then leave out.
    pub(super) fn implied_name(&self, values: Values) -> Option<Symbol> {
        let group = match values {
            Values::Operand(i) => &self.spec.operands[i],
            Values::Result(i) => &self.spec.results[i],
            _ => return None,
        };
        let rule =
            if let TypeRule::Var(name) = group.ty { self.spec.type_var(name)? } else { &group.ty };
        if let (TypeRule::Dialect(name), Arity::One | Arity::Optional) = (rule, group.arity) {
            Some(*name)
        } else {
            None
        }
    }

    fn arity(&self, values: Values) -> Arity {
        match values {
            Values::Operand(i) => self.spec.operands[i].arity,
            Values::Result(i) => self.spec.results[i].arity,
            Values::Operands | Values::Results => Arity::Variadic,
        }
    }
}

impl Reading<'_, '_> {
    fn sequence(&mut self, elements: &[Element]) -> Parsed<()> {
        elements.iter().try_for_each(|element| self.element(&element.kind))
    }

    fn element(&mut self, kind: &Kind) -> Parsed<()> {
        let (spec, start) = (self.format.spec, self.parser.offset());
        match *kind {
            Kind::Literal(text) => self.parser.expect(&text)?,
            Kind::Blank(_) => {}
            Kind::Custom(directive, ref arguments) => (directive.parse)(self, arguments)?,
            Kind::Operands(Values::Operand(group)) => match spec.operands[group].arity {
                Arity::Variadic => self
                    .operands
                    .extend(self.parser.operands()?.into_iter().map(|operand| (group, operand))),
                Arity::Optional if !self.parser.at_operand() => {}
                _ => self.operands.push((group, self.parser.operand()?)),
            },
            Kind::Operands(_) => {
                let operands = self.parser.operands()?;
                let misfit = || {
                    self.parser.error(
                        self.parser.span_from(start),
                        format!("`{}` cannot have {} operand(s)", spec.name, operands.len()),
                    )
                };
                let ranges = spec.operand_ranges(operands.len(), &[]).ok_or_else(misfit)?;
                self.operands.extend(
                    ranges
                        .into_iter()
                        .enumerate()
                        .flat_map(|(group, range)| range.map(move |i| (group, i)))
                        .map(|(group, i)| (group, operands[i])),
                );
            }
            Kind::Attr { index, .. } => {
                let field = &spec.attrs[index];
                if !field.optional || self.starts(kind) {
                    let value = self.parser.attr_of_class(&field.kind)?;
                    self.draft.set(field.name, value);
                }
            }
            Kind::SymbolName(index) => {
                self.draft.set(spec.attrs[index].name, Attr::string(&self.parser.symbol_name()?))
            }
            Kind::Ints(index) => {
                let mut values = Vec::new();
                while if values.is_empty() { self.starts(kind) } else { self.parser.eat(",") } {
                    values.push(self.parser.integer()?);
                }
                self.set_ints(index, &values);
            }
            Kind::Mixed(group, index) => {
                let mut operands = Vec::new();
                let values = self
                    .parser
                    .delimited("[", "]", |parser| parser.size_or_operand(&mut operands))?;
                self.operands.extend(operands.into_iter().map(|operand| (group, operand)));
                self.set_ints(index, &values);
            }
            Kind::Indexed(outer, inner) => loop {
                self.operands.push((outer, self.parser.operand()?));
                self.parser.expect("[")?;
                self.operands.push((inner, self.parser.operand()?));
                self.parser.expect("]")?;
                if !self.parser.eat(",") {
                    break;
                }
            },
            Kind::Typed(group) => self
                .operands
                .extend(self.parser.typed_operands()?.into_iter().map(|operand| (group, operand))),
            Kind::Present(group) => self.present.push(group),
            Kind::Types { of, qualified } => {
                let types = self.types_of(of, qualified)?;
                self.types.push((of, types, start));
            }
            Kind::FunctionType(inputs, results) => {
                let types = self.parser.function_type()?;
                self.types
                    .extend([(inputs, types.0.into(), start), (results, types.1.into(), start)]);
            }
            Kind::Region(index) => self.regions(spec.regions[index].arity)?,
            Kind::Successor(index) => loop {
                self.draft.successors.push(self.parser.successor()?);
                if spec.successors[index].arity != Arity::Variadic || !self.parser.eat(",") {
                    break;
                }
            },
            Kind::AttrDict { keyword: false } => {
                let Format { placed, is_strict, .. } = self.format;
                self.parser
                    .attr_dict_without(self.draft, |name| *is_strict && placed.contains(&name))?
            }
            Kind::AttrDict { keyword: true } => self.parser.attr_dict_with_keyword(self.draft)?,
            Kind::Optional { ref then, ref otherwise, .. } if !self.starts(kind) => {
                for _ in then.iter().filter(|element| matches!(element.kind, Kind::Region(i) if spec.regions[i].arity != Arity::Variadic)) {
                    self.parser.empty_region(self.draft);
                }
                self.sequence(otherwise)?;
            }
            Kind::Optional { ref then, .. } => self.sequence(then)?,
            Kind::AnyOrder(ref clauses) => {
                let mut left: SmallVec<[_; 4]> = clauses.iter().collect();
                while let Some(next) = left.iter().position(|clause| self.starts(&clause.kind)) {
                    self.element(&left.remove(next).kind)?;
                }
            }
        }
        Ok(())
    }

    fn regions(&mut self, arity: Arity) -> Parsed<()> {
        let mut more = arity != Arity::Variadic || self.parser.at("{");
        while more {
            let arguments = std::mem::take(&mut self.arguments);
            match self.format.spec.terminator.is_some()
                || self.format.spec.has_trait(crate::Trait::SingleBlock.name())
            {
                true => self.parser.body(self.draft, &arguments)?,
                false => self.parser.region(self.draft, &arguments)?,
            };
            more = arity == Arity::Variadic && self.parser.eat(",");
        }
        Ok(())
    }

    fn set_ints(&mut self, index: usize, values: &[i64]) {
        let (field, list) = (&self.format.spec.attrs[index], Attr::ints(values));
        self.draft.set(field.name, field.kind.coerce(list).unwrap_or(list));
    }

    /// Can the element start at the current token?
    fn starts(&self, kind: &Kind) -> bool {
        let parser = &*self.parser;
        match kind {
            Kind::Literal(text) => parser.at(text),
            Kind::Operands(_) | Kind::Indexed(..) | Kind::Typed(_) => parser.at_operand(),
            Kind::Attr { index, .. } => {
                parser.at_attr_of_class(&self.format.spec.attrs[*index].kind)
            }
            Kind::SymbolName(_) => parser.token() == Token::At,
            Kind::Ints(_) => matches!(parser.token(), Token::Integer | Token::Minus),
            Kind::Mixed(..) => parser.at("["),
            Kind::Custom(directive, _) => (directive.starts)(self),
            Kind::Types { of, .. } => {
                parser.at_type() || parser.at("<") && self.format.implied_name(*of).is_some()
            }
            Kind::FunctionType(..) => parser.at("("),
            Kind::Region(_) | Kind::AttrDict { .. } => parser.at("{"),
            Kind::Successor(_) => parser.token() == Token::Label,
            Kind::Optional { then, .. } => {
                let mut kinds = then
                    .iter()
                    .map(|element| &element.kind)
                    .filter(|kind| !matches!(kind, Kind::Blank(_) | Kind::Present(_)));
                match (kinds.next(), kinds.next()) {
                    // Several groups in a row may open with a comma.
                    (Some(Kind::Literal(first)), Some(Kind::Literal(second))) if *first == "," => {
                        parser.at(",") && parser.is_next(second)
                    }
                    (Some(Kind::Literal(first)), Some(Kind::Operands(_))) if *first == "," => {
                        parser.at(",") && parser.peek() == Token::Value
                    }
                    // A brace may also open `attr-dict`.
                    (Some(Kind::Literal(first)), Some(Kind::Operands(_))) if *first == "{" => {
                        parser.at_sizes()
                    }
                    (first, _) => first.is_some_and(|first| self.starts(first)),
                }
            }
            Kind::AnyOrder(clauses) => clauses.iter().any(|clause| self.starts(&clause.kind)),
            Kind::Blank(_) | Kind::Present(_) => false,
        }
    }

    fn types_of(&mut self, of: Values, qualified: bool) -> Parsed<Types> {
        let mut types = Types::new();
        let arity = self.format.arity(of);
        if arity != Arity::One && !self.starts(&Kind::Types { of, qualified }) {
            return Ok(types);
        }
        // Counting the operands tells a comma in the list from one after it.
        let count = self
            .operands
            .iter()
            .filter(|operand| of == Values::Operand(operand.0) || of == Values::Operands)
            .count();
        loop {
            types.push(match self.format.implied_name(of).filter(|_| !qualified) {
                Some(name) => self.parser.type_or_body(name)?,
                None => self.parser.ty()?,
            });
            if arity != Arity::Variadic || types.len() == count || !self.parser.eat(",") {
                return Ok(types);
            }
        }
    }

    /// Puts the operands in declared order, gives them their types, and works out those of the results.
    fn finish(self, start: usize) -> Parsed<()> {
        let Reading {
            format: Format { spec, .. },
            parser,
            draft,
            mut operands,
            types,
            present,
            ..
        } = self;
        operands.sort_by_key(|operand| operand.0);
        draft.operands.extend(operands.iter().map(|operand| operand.1));
        let range = |group| {
            operands.partition_point(|operand| operand.0 < group)
                ..operands.partition_point(|operand| operand.0 <= group)
        };
        if draft.info.operand_segments {
            draft.segments.extend((0..spec.operands.len()).map(|group| range(group).len()));
        }
        let mut bindings = Bindings::new(&draft.attrs);
        for (of, types, start) in &types {
            match *of {
                Values::Operand(group) => {
                    parser.assign_types(&mut draft.operands[range(group)], types, *start)?
                }
                Values::Operands => parser.assign_types(&mut draft.operands, types, *start)?,
                Values::Result(group) => {
                    types.iter().take(1).for_each(|&ty| bindings.observe(&spec.results[group], ty))
                }
                Values::Results => draft.result_types.extend_from_slice(types),
            }
        }
        if types.iter().any(|written| written.0 == Values::Results) {
            return Ok(());
        }
        // What is written counts before what an operand turns out to be, so that a mismatch is blamed on the operand.
        for written in [true, false] {
            for (&(group, _), &operand) in
                operands.iter().zip(&draft.operands).filter(|pair| pair.1.ty.is_some() == written)
            {
                parser
                    .type_of(operand)
                    .into_iter()
                    .for_each(|ty| bindings.observe(&spec.operands[group], ty));
            }
        }
        let mut sizes = SmallVec::<[usize; 4]>::new();
        for (i, group) in spec.results.iter().enumerate() {
            let before = draft.result_types.len();
            let unknown = || {
                parser.error(
                    parser.span_from(start),
                    format!(
                        "the type of the result `{}` of `{}` does not follow from these",
                        group.name, spec.name
                    ),
                )
            };
            if let Some((_, written, _)) =
                types.iter().find(|written| written.0 == Values::Result(i))
            {
                draft.result_types.extend_from_slice(written);
            } else if let Some(name) = group.ty.repeated_group() {
                for &operand in
                    &draft.operands[range(spec.operand_index(&name).ok_or_else(unknown)?)]
                {
                    let ty = parser.type_of(operand).ok_or_else(unknown)?;
                    draft.result_types.extend(group.ty.repeats(ty).then_some(ty));
                }
            } else if group.arity == Arity::One || present.contains(&i) {
                let ty = group.ty.infer(&bindings).ok_or_else(unknown)?;
                bindings.observe(group, ty);
                draft.result_types.push(ty);
            }
            sizes.push(draft.result_types.len() - before);
        }
        drop(bindings);
        if draft.info.result_segments {
            draft.attrs.push(spec.result_segments_attr(&sizes, 0));
        }
        Ok(())
    }
}

impl Parser<'_> {
    /// An item of a list such as `[%a, 4]`. A value goes to `operands`, and leaves a hole.
    pub fn size_or_operand(&mut self, operands: &mut Vec<Operand>) -> Parsed<i64> {
        if self.token() != Token::Value {
            return self.integer();
        }
        operands.push(self.operand()?);
        Ok(DYNAMIC)
    }

    /// Is `{%a, ...}` next?
    pub(super) fn at_sizes(&self) -> bool {
        self.at("{") && self.peek() == Token::Value
    }

    fn at_attr_of_class(&self, class: &AttrClass) -> bool {
        match class {
            AttrClass::Unit => true,
            AttrClass::Bool => self.at("true") || self.at("false"),
            AttrClass::Int(_) | AttrClass::Float(_) => {
                matches!(self.token(), Token::Integer | Token::Float | Token::Minus)
            }
            AttrClass::String => self.token() == Token::String,
            AttrClass::DenseArray(_) | AttrClass::Array(_) => self.at("[") || self.at("array"),
            AttrClass::Dictionary => self.at("{"),
            AttrClass::Type => self.at_type(),
            AttrClass::SymbolRef => self.token() == Token::At,
            AttrClass::AffineMap => self.at("affine_map") || self.token() == Token::Hash,
            AttrClass::Keyword => self.token() == Token::Word,
            AttrClass::Enum(spec) if !matches!(spec.storage, EnumStorage::Attr(_)) => {
                spec.attr_of(self.spelling().trim_matches('"')).is_some()
            }
            AttrClass::Enum(_) | AttrClass::Dialect(_) => {
                self.at("<") || self.token() == Token::Hash
            }
            AttrClass::Any => {
                use Token::*;
                matches!(self.token(), Integer | Float | Minus | String | LBracket | At | Hash)
                    || self.at_attr_word()
                    || self.at_type()
            }
        }
    }

    /// An attribute as custom form writes one of this kind: without what the kind implies.
    pub fn attr_of_class(&mut self, class: &AttrClass) -> Parsed<Attr> {
        match class {
            AttrClass::Unit => Ok(Attr::unit()),
            AttrClass::Bool => self.number(Type::bool()),
            AttrClass::Int(ty) | AttrClass::Float(ty) => self.number(*ty),
            AttrClass::DenseArray(element) if self.eat("[") => {
                self.dense_array_until("]", *element)
            }
            AttrClass::Array(item) if self.at("[") && item.as_enum().is_some() => {
                self.delimited("[", "]", |parser| parser.attr_of_class(item)).map(Attr::array)
            }
            AttrClass::Keyword => self.key().map(Attr::keyword),
            AttrClass::Enum(spec)
                if let (Some(ty), Token::Integer) = (spec.legacy, self.token()) =>
            {
                self.number(ty)
            }
            AttrClass::Enum(spec) if self.token() != Token::Hash => self.enum_attr(spec),
            AttrClass::Dialect(name) if self.at("<") => self.dialect_attr(*name, self.offset()),
            AttrClass::Any => self.attr(),
            _ => self.untyped_attr(),
        }
    }

    fn enum_attr(&mut self, spec: &EnumSpec) -> Parsed<Attr> {
        let bracketed = matches!(spec.storage, EnumStorage::Attr(_)) && self.eat("<");
        let mut cases = Vec::new();
        while cases.is_empty()
            || spec.separator.is_some() && (self.eat("|") || bracketed && self.eat(","))
        {
            let word = self.spelling().trim_matches('"');
            if spec.attr_of(word).is_none() {
                let names = || spec.cases.iter().map(|case| case.0.as_str());
                let error =
                    self.expected(&format!("a case of `{}`", spec.name)).suggest(word, names());
                return Err(error
                    .note(format!("its cases are {}", names().collect::<Vec<_>>().join(", ")))
                    .into());
            }
            self.take();
            cases.push(word);
        }
        if bracketed {
            self.expect(">")?;
        }
        spec.attr_of(&cases.join("|")).ok_or_else(|| self.expected("flags that go together"))
    }
}
