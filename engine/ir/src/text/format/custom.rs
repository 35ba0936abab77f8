//! Directives for idioms that several dialects share, each with its own reading and writing.

use super::Values;
use super::parse::Reading;
use super::print::Writing;
use crate::text::VISIBILITIES;
use crate::text::parse::{Parsed, Token};
use crate::text::print::Place;
use crate::{Attr, AttrClass, AttrField, DYNAMIC, Type};

/// What a directive takes, by its place in the op's declaration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Param {
    Attr,
    /// One attribute or more.
    Attrs,
    Operand,
    Region,
    /// The types of a group of operands or results.
    Types,
}

/// A directive's arguments: the group whose types it writes, and the indices of the others.
#[derive(Debug, Default)]
pub(super) struct Arguments {
    pub types: Option<Values>,
    pub indices: Vec<usize>,
}

#[derive(Debug)]
pub(super) struct Directive {
    pub name: &'static str,
    pub params: &'static [Param],
    pub starts: fn(&Reading<'_, '_>) -> bool,
    pub parse: fn(&mut Reading<'_, '_>, &Arguments) -> Parsed<()>,
    /// `None` if it cannot express the op, and otherwise whether it has anything to say.
    pub is_there: fn(&Writing<'_, '_>, &Arguments) -> Option<bool>,
    pub print: fn(&mut Writing<'_, '_>, &Arguments),
}

pub(super) const DIRECTIVES: &[Directive] = &[
    // `%i + 1, symbol(%n)`: the results of an affine map, with its operands in their places.
    Directive {
        name: "affine",
        params: &[Param::Operand, Param::Attr],
        starts: |reading| !reading.parser.at("]"),
        parse: |reading, of| {
            let (map, operands) = reading.parser.affine_subscripts()?;
            reading.operands.extend(operands.into_iter().map(|operand| (of.indices[0], operand)));
            reading.draft.set(reading.field(of.indices[1]).name, Attr::affine_map(map));
            Ok(())
        },
        is_there: |writing, of| subscripts(writing, of).map(|_| true),
        print: print_subscripts,
    },
    // `(%a: type)`: the arguments of a region that follows.
    Directive {
        name: "arguments",
        params: &[Param::Region],
        starts: |reading| reading.parser.at("("),
        parse: |reading, _| {
            reading.arguments = reading.parser.delimited("(", ")", |parser| parser.argument())?;
            Ok(())
        },
        is_there: |writing, of| {
            Some(writing.printer.module.entry_block(writing.op, of.indices[0]).is_some())
        },
        print: print_arguments,
    },
    // `a|b`: a dialect attribute that holds only words, without its name and brackets.
    Directive {
        name: "bare",
        params: &[Param::Attr],
        starts: |reading| reading.parser.token() == Token::Word,
        parse: parse_bare,
        is_there: |writing, of| match writing.attr(of.indices[0]) {
            Some(attr) if attr.params().len() != 1 => None,
            attr => {
                Some(attr.is_some() && attr != writing.format.spec.attrs[of.indices[0]].default)
            }
        },
        print: |writing, of| {
            for param in writing.attr(of.indices[0]).map_or(&[][..], Attr::params) {
                writing.printer.attr(param.value, Place::InParams);
            }
        },
    },
    // `16x16x4`.
    Directive {
        name: "dims",
        params: &[Param::Attrs],
        starts: |reading| reading.parser.token() == Token::Integer,
        parse: parse_dims,
        is_there: |writing, of| {
            let is_size =
                |&at| writing.attr(at).and_then(Attr::as_int).is_some_and(|size| size > 0);
            of.indices.iter().all(is_size).then_some(true)
        },
        print: |writing, of| {
            let sizes =
                of.indices.iter().filter_map(|&at| Some(writing.attr(at)?.as_int()?.to_string()));
            let text = sizes.collect::<Vec<_>>().join("x");
            writing.printer.text(&text);
        },
    },
    // `%a, 4`: like `mixed`, without brackets. A list of lists is written `[%a], [4, 2]`.
    Directive {
        name: "dynamic",
        params: &[Param::Operand, Param::Attr],
        starts: |reading| !reading.parser.at(")") && !reading.parser.at("]"),
        parse: parse_dynamic,
        is_there: |writing, of| {
            let lists = lists(writing.attr(of.indices[1])?)?;
            let holes = lists.iter().flatten().filter(|&&size| size == DYNAMIC).count();
            (holes == writing.operands(of.indices[0]).len()).then_some(true)
        },
        print: print_dynamic,
    },
    // `[vector<2xindex>, index]`: types that go without saying if all are `index`.
    Directive {
        name: "index_types",
        params: &[Param::Types],
        starts: |reading| reading.parser.at("["),
        parse: |reading, of| {
            let start = reading.parser.offset();
            let types = reading.parser.delimited("[", "]", |parser| parser.ty())?;
            reading.types.extend(of.types.map(|group| (group, types.into(), start)));
            Ok(())
        },
        is_there: |writing, of| {
            let module = writing.printer.module;
            Some(writing.values(of.types?).iter().any(|&value| !module.ty(value).is_index()))
        },
        print: |writing, of| {
            writing.printer.text("[");
            writing.printer.types_of(of.types.map_or(&[], |group| writing.values(group)));
            writing.printer.text("]");
        },
    },
    // Nothing: an attribute that only generic form shows, and that means nothing.
    Directive {
        name: "omit",
        params: &[Param::Attr],
        starts: |_| false,
        parse: |_, _| Ok(()),
        is_there: |_, _| Some(false),
        print: |_, _| {},
    },
    // `<a = 1, b>`: those of the attributes that are not at their default.
    Directive {
        name: "props",
        params: &[Param::Attrs],
        starts: |reading| reading.parser.at("<"),
        parse: parse_props,
        is_there: |writing, of| Some(!props(writing, of).is_empty()),
        print: print_props,
    },
    // `"a|b"`: an enum's flags, in quotes if there are several.
    Directive {
        name: "quoted",
        params: &[Param::Attr],
        starts: |reading| matches!(reading.parser.token(), Token::Word | Token::String),
        parse: |reading, of| {
            let field = reading.field(of.indices[0]);
            reading
                .parser
                .attr_of_class(&field.kind)
                .map(|flags| reading.draft.set(field.name, flags))
        },
        is_there: |writing, of| Some(writing.attr(of.indices[0]).is_some()),
        print: |writing, of| {
            let spec = writing.format.spec.attrs[of.indices[0]].kind.as_enum();
            let flags = spec
                .zip(writing.attr(of.indices[0]))
                .and_then(|(spec, attr)| Some(spec.join(&spec.cases_of(attr)?)));
            writing.printer.name(&flags.unwrap_or_default());
        },
    },
    // `tensor<?xf32>{%n}, f32`: types, each followed by its dynamic sizes.
    Directive {
        name: "sized",
        params: &[Param::Types, Param::Operand],
        starts: |reading| reading.parser.at_type(),
        parse: parse_sized,
        is_there: |writing, of| sized(writing, of).map(|types| !types.is_empty()),
        print: print_sized,
    },
    // `a as b`: a type attribute and a value's type, written once if they are equal.
    Directive {
        name: "type_as",
        params: &[Param::Attr, Param::Types],
        starts: |reading| reading.parser.at_type(),
        parse: parse_type_as,
        is_there: |writing, of| type_as(writing, of).map(|_| true),
        print: |writing, of| {
            let Some((said, own)) = type_as(writing, of) else { return };
            writing.printer.ty(said);
            if own != said {
                writing.printer.text(" as ");
                writing.printer.ty(own);
            }
        },
    },
    // `public`, `private` or `nested`, for a string attribute.
    Directive {
        name: "visibility",
        params: &[Param::Attr],
        starts: |reading| VISIBILITIES.contains(&reading.parser.spelling()),
        parse: |reading, of| {
            let word = reading.parser.expect_token(Token::Word, "`public` or `private`")?;
            reading.draft.set(reading.field(of.indices[0]).name, Attr::string(word));
            Ok(())
        },
        is_there: |writing, of| match writing.attr(of.indices[0]) {
            Some(word) => VISIBILITIES.contains(&word.as_str()?).then_some(true),
            None => Some(false),
        },
        print: |writing, of| {
            let word = writing.attr(of.indices[0]).and_then(Attr::as_str).unwrap_or("public");
            writing.printer.text(word);
        },
    },
];

impl Reading<'_, '_> {
    fn field(&self, index: usize) -> &'static AttrField {
        &self.format.spec.attrs[index]
    }
}

/// The map's number of dimensions, and the text of its results, cut around each word.
fn subscripts(writing: &Writing<'_, '_>, of: &Arguments) -> Option<(usize, Vec<String>)> {
    let map = writing.attr(of.indices[1])?.as_affine_map()?;
    let text = Vec::from_iter(map.results.iter().map(ToString::to_string)).join(", ");
    let pieces =
        text.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric());
    let pieces = pieces.map(|piece| String::from_utf8_lossy(piece).into_owned()).collect();
    (map.dims + map.symbols == writing.operands(of.indices[0]).len()).then_some((map.dims, pieces))
}

fn print_subscripts(writing: &mut Writing<'_, '_>, of: &Arguments) {
    let (dims, pieces) = subscripts(writing, of).unwrap_or_default();
    let (operands, printer) = (writing.operands(of.indices[0]), &mut *writing.printer);
    for piece in pieces {
        match (&piece[..1], piece[1..].parse::<usize>()) {
            ("d", Ok(position)) => printer.value(operands[position]),
            ("s", Ok(position)) => {
                printer.text("symbol(");
                printer.value(operands[dims + position]);
                printer.text(")");
            }
            _ => printer.text(&piece),
        }
    }
}

fn print_arguments(writing: &mut Writing<'_, '_>, of: &Arguments) {
    let module = writing.printer.module;
    let Some(block) = module.entry_block(writing.op, of.indices[0]) else { return };
    writing.printer.name_arguments(module.block_region(block));
    writing.named_region = Some(of.indices[0]);
    writing.printer.text("(");
    writing.printer.list(module.arguments(block), |printer, &argument| printer.argument(argument));
    writing.printer.text(")");
}

fn parse_bare(reading: &mut Reading<'_, '_>, of: &Arguments) -> Parsed<()> {
    let (field, mut words) = (reading.field(of.indices[0]), Vec::new());
    let name = match &field.kind {
        AttrClass::Dialect(name) => *name,
        AttrClass::Enum(spec) => spec.name,
        _ => {
            return Err(reading
                .parser
                .expected("an attribute that is declared with its dialect's name"));
        }
    };
    while words.is_empty() || reading.parser.eat("|") {
        words.push(reading.parser.expect_token(Token::Word, "a word")?);
    }
    let word = crate::Param::positional(Attr::keyword(words.join("|").as_str()));
    reading.draft.set(field.name, Attr::dialect(name, vec![word]));
    Ok(())
}

fn parse_dims(reading: &mut Reading<'_, '_>, of: &Arguments) -> Parsed<()> {
    let start = reading.parser.offset();
    let first = reading.parser.expect_token(Token::Integer, "sizes, as in `16x16x4`")?;
    let rest = if of.indices.len() > 1 { reading.parser.take() } else { "" };
    let sizes: Option<Vec<i64>> =
        format!("{first}{rest}").split('x').map(|size| size.parse().ok()).collect();
    let sizes = sizes.filter(|sizes| sizes.len() == of.indices.len()).ok_or_else(|| {
        let message = format!("expected {} sizes joined by `x`", of.indices.len());
        reading.parser.error(reading.parser.span_from(start), message)
    })?;
    for (&index, size) in of.indices.iter().zip(sizes) {
        let (field, size) = (reading.field(index), Attr::i64(size));
        reading.draft.set(field.name, field.kind.coerce(size).unwrap_or(size));
    }
    Ok(())
}

fn is_nested(field: &AttrField) -> bool {
    matches!(&field.kind, AttrClass::Array(item) if matches!(**item, AttrClass::DenseArray(_)))
}

fn lists(attr: Attr) -> Option<Vec<Vec<i64>>> {
    match attr.as_array() {
        Some(lists) if lists.iter().all(|list| list.as_int().is_none()) => {
            lists.iter().map(|list| list.as_ints()).collect()
        }
        _ => Some(vec![attr.as_ints()?]),
    }
}

fn parse_dynamic(reading: &mut Reading<'_, '_>, of: &Arguments) -> Parsed<()> {
    let (group, field) = (of.indices[0], reading.field(of.indices[1]));
    let mut items = Vec::new();
    let Reading { parser, operands, .. } = reading;
    while if items.is_empty() { !parser.at(")") && !parser.at("]") } else { parser.eat(",") } {
        let mut sizes = Vec::new();
        items.push(match is_nested(field) {
            true => Attr::ints(
                &parser.delimited("[", "]", |parser| parser.size_or_operand(&mut sizes))?,
            ),
            false => Attr::i64(parser.size_or_operand(&mut sizes)?),
        });
        operands.extend(sizes.into_iter().map(|operand| (group, operand)));
    }
    let list = Attr::array(items);
    reading.draft.set(field.name, field.kind.coerce(list).unwrap_or(list));
    Ok(())
}

fn print_dynamic(writing: &mut Writing<'_, '_>, of: &Arguments) {
    let bracketed = is_nested(&writing.format.spec.attrs[of.indices[1]]);
    let lists = writing.attr(of.indices[1]).and_then(lists).unwrap_or_default();
    let mut values = writing.operands(of.indices[0]);
    writing.printer.list(lists, |printer, sizes| {
        printer.text(if bracketed { "[" } else { "" });
        values = printer.sizes(&sizes, values);
        printer.text(if bracketed { "]" } else { "" });
    });
}

fn props(writing: &Writing<'_, '_>, of: &Arguments) -> Vec<(&'static AttrField, Attr)> {
    let given = of
        .indices
        .iter()
        .filter_map(|&at| Some((&writing.format.spec.attrs[at], writing.attr(at)?)));
    given.filter(|&(field, value)| field.default != Some(value)).collect()
}

fn parse_props(reading: &mut Reading<'_, '_>, of: &Arguments) -> Parsed<()> {
    let fields: Vec<_> = of.indices.iter().map(|&at| reading.field(at)).collect();
    let Reading { parser, draft, .. } = reading;
    parser.expect("<")?;
    if parser.at("{") {
        return parser.attr_dict(draft).and_then(|()| parser.expect(">"));
    }
    parser.list_until(">", |parser| {
        let Some(field) = fields.iter().find(|field| parser.at(&field.name)) else {
            let names: Vec<_> = fields.iter().map(|field| format!("`{}`", field.name)).collect();
            return Err(parser.expected(&names.join(" or ")));
        };
        parser.take();
        let value = if parser.eat("=") { parser.attr_of_class(&field.kind)? } else { Attr::unit() };
        draft.set(field.name, value);
        Ok(())
    })
}

fn print_props(writing: &mut Writing<'_, '_>, of: &Arguments) {
    let props = props(writing, of);
    writing.printer.text("<");
    writing.printer.list(props, |printer, (field, value)| {
        printer.text(&field.name);
        if value != Attr::unit() {
            printer.text(" = ");
            printer.attr(value, Place::Alone);
        }
    });
    writing.printer.text(">");
}

/// Each type with the number of its sizes. A lone type takes all, since a dialect's may hide its shape.
fn sized(writing: &Writing<'_, '_>, of: &Arguments) -> Option<Vec<(Type, usize)>> {
    let types = writing.printer.module.types(writing.values(of.types?));
    let given = writing.operands(of.indices[0]).len();
    let holes =
        |ty: Type| ty.shape().unwrap_or_default().iter().filter(|&&size| size == DYNAMIC).count();
    let counts: Vec<_> =
        types.iter().map(|&ty| (ty, if types.len() == 1 { given } else { holes(ty) })).collect();
    (counts.iter().map(|entry| entry.1).sum::<usize>() == given).then_some(counts)
}

fn parse_sized(reading: &mut Reading<'_, '_>, of: &Arguments) -> Parsed<()> {
    let Reading { parser, operands, .. } = reading;
    let (start, mut types) = (parser.offset(), Vec::new());
    while if types.is_empty() { parser.at_type() } else { parser.eat(",") } {
        types.push(parser.ty()?);
        if parser.at_sizes() {
            let sizes = parser.delimited("{", "}", |parser| parser.operand())?;
            operands.extend(sizes.into_iter().map(|operand| (of.indices[0], operand)));
        }
    }
    reading.types.extend(of.types.map(|group| (group, types.into(), start)));
    Ok(())
}

fn print_sized(writing: &mut Writing<'_, '_>, of: &Arguments) {
    let (types, mut values) =
        (sized(writing, of).unwrap_or_default(), writing.operands(of.indices[0]));
    writing.printer.list(types, |printer, (ty, count)| {
        printer.ty(ty);
        if let Some(own @ [_, ..]) = values.split_off(..count) {
            printer.text("{");
            printer.values(own);
            printer.text("}");
        }
    });
}

fn type_as(writing: &Writing<'_, '_>, of: &Arguments) -> Option<(Type, Type)> {
    let &[value] = writing.values(of.types?) else { return None };
    Some((writing.attr(of.indices[0])?.as_type()?, writing.printer.module.ty(value)))
}

fn parse_type_as(reading: &mut Reading<'_, '_>, of: &Arguments) -> Parsed<()> {
    let (start, said) = (reading.parser.offset(), reading.parser.ty()?);
    let own = if reading.parser.eat("as") { reading.parser.ty()? } else { said };
    reading.draft.set(reading.field(of.indices[0]).name, Attr::of_type(said));
    reading.types.extend(of.types.map(|group| (group, [own][..].into(), start)));
    Ok(())
}
