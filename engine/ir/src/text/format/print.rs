//! Writing an op by its format.

use super::{Element, Format, Kind, Values};
use crate::text::print::{Elide, Place, Printer};
use crate::{Arity, Attr, AttrClass, AttrKind, DYNAMIC, EnumStorage, Op, PartSpec, Ranges, Value};

pub(super) struct Writing<'a, 'm> {
    pub format: &'a Format,
    pub printer: &'a mut Printer<'m>,
    pub op: Op,
    /// The region whose arguments have been written.
    pub named_region: Option<usize>,
    operands: Ranges,
    results: Ranges,
}

/// The items of the declared part at `index`. Only the last part may have several.
fn part<'a, T>(items: &'a [T], parts: &[PartSpec], index: usize) -> &'a [T] {
    let rest = items.get(index..).unwrap_or_default();
    if parts[index].arity == Arity::Variadic { rest } else { &rest[..rest.len().min(1)] }
}

impl Format {
    /// Prints nothing and returns `None` if the format cannot express the op.
    pub(crate) fn print(&self, printer: &mut Printer<'_>, op: Op) -> Option<()> {
        let (module, spec) = (printer.module, self.spec);
        let operands = spec.operand_ranges(module.operands(op).len(), module.attrs(op))?;
        let results = spec.result_ranges(module.results(op).len(), module.attrs(op))?;
        let mut writing =
            Writing { format: self, printer, op, operands, results, named_region: None };
        let fits = self.absent.iter().all(|&group| writing.values(group).is_empty())
            && writing.expresses(&self.elements);
        fits.then(|| writing.sequence(&self.elements))
    }
}

impl<'m> Writing<'_, 'm> {
    #[inline]
    pub fn values(&self, values: Values) -> &'m [Value] {
        let module = self.printer.module;
        match values {
            Values::Operand(group) => &module.operands(self.op)[self.operands[group].clone()],
            Values::Result(group) => &module.results(self.op)[self.results[group].clone()],
            Values::Operands => module.operands(self.op),
            Values::Results => module.results(self.op),
        }
    }

    pub fn operands(&self, group: usize) -> &'m [Value] {
        self.values(Values::Operand(group))
    }

    pub fn attr(&self, index: usize) -> Option<Attr> {
        self.printer.module.attr(self.op, self.format.spec.attrs[index].name)
    }

    /// Does the element stand for anything in this op?
    fn is_there(&self, kind: &Kind) -> bool {
        let (module, spec) = (self.printer.module, self.format.spec);
        match *kind {
            Kind::Operands(of) | Kind::Types { of, .. } => !self.values(of).is_empty(),
            Kind::FunctionType(inputs, results) => {
                self.values(inputs).len() + self.values(results).len() > 0
            }
            Kind::Indexed(outer, inner) => {
                self.operands(outer).len() + self.operands(inner).len() > 0
            }
            Kind::Typed(group) => !self.operands(group).is_empty(),
            Kind::Present(group) => !self.results[group].is_empty(),
            Kind::Custom(directive, ref arguments) => {
                (directive.is_there)(self, arguments) != Some(false)
            }
            Kind::Attr { index, .. }
            | Kind::SymbolName(index)
            | Kind::Ints(index)
            | Kind::Mixed(_, index) => {
                self.attr(index).is_some_and(|value| Some(value) != spec.attrs[index].default)
            }
            Kind::Region(index) => part(module.regions(self.op), &spec.regions, index)
                .iter()
                .any(|&region| !module.blocks(region).is_empty()),
            Kind::Successor(index) => {
                !part(module.successors(self.op), &spec.successors, index).is_empty()
            }
            Kind::Optional { ref then, .. } | Kind::AnyOrder(ref then) => {
                then.iter().any(|element| self.is_there(&element.kind))
            }
            Kind::Literal(_) | Kind::Blank(_) | Kind::AttrDict { .. } => false,
        }
    }

    /// Would reading the text back give this op?
    fn expresses(&self, elements: &[Element]) -> bool {
        // `(, $mask^)? (, $other^)?` reads a lone `other` as the mask.
        let mut skipped_comma_group = false;
        elements.iter().all(|element| match element.kind {
            Kind::Optional { ref then, anchor, ref otherwise } => {
                let there = self.is_there(&then[anchor].kind);
                let is_comma_group = matches!(&then[..], [Element { kind: Kind::Literal(mark), .. }, Element { kind: Kind::Operands(_), .. }] if *mark == ",");
                let misread = there && is_comma_group && skipped_comma_group;
                skipped_comma_group = is_comma_group && (skipped_comma_group || !there);
                match there {
                    true => !misread && self.expresses(then),
                    false => !self.is_there(&element.kind) && self.expresses(otherwise),
                }
            }
            Kind::AnyOrder(ref clauses) => self.expresses(clauses),
            Kind::Custom(directive, ref arguments) => (directive.is_there)(self, arguments).is_some(),
            Kind::Mixed(group, index) => {
                let holes = self.attr(index).and_then(Attr::as_ints).map(|sizes| sizes.iter().filter(|&&size| size == DYNAMIC).count());
                holes == Some(self.operands(group).len())
            }
            Kind::Indexed(outer, inner) => self.operands(outer).len() == self.operands(inner).len(),
            Kind::Ints(index) => self.attr(index).and_then(Attr::as_ints).is_some(),
            Kind::SymbolName(index) => self.attr(index).and_then(Attr::as_str).is_some(),
            _ => {
                skipped_comma_group = false;
                true
            }
        })
    }

    fn sequence(&mut self, elements: &[Element]) {
        for element in elements {
            if element.space_before {
                self.printer.text(" ");
            }
            self.element(&element.kind);
        }
    }

    fn element(&mut self, kind: &Kind) {
        let (module, spec, op) = (self.printer.module, self.format.spec, self.op);
        match *kind {
            Kind::Literal(text) => self.printer.text(&text),
            Kind::Blank("\n") => self.printer.newline(),
            Kind::Blank(text) => self.printer.text(text),
            Kind::Custom(directive, ref arguments) => (directive.print)(self, arguments),
            Kind::Operands(of) => self.printer.values(self.values(of)),
            Kind::Attr { index, qualified } => match self.attr(index) {
                Some(value) if qualified => self.printer.attr(value, Place::Alone),
                Some(value) => self.printer.attr_of_class(value, &spec.attrs[index].kind),
                None => {}
            },
            Kind::SymbolName(index) => {
                let name = self.attr(index).and_then(Attr::as_str).unwrap_or_default();
                self.printer.symbol_name(name);
            }
            Kind::Ints(index) => {
                let values = self.attr(index).and_then(Attr::as_ints).unwrap_or_default();
                self.printer.list(values, |printer, value| printer.display(value));
            }
            Kind::Mixed(group, index) => {
                let sizes = self.attr(index).and_then(Attr::as_ints).unwrap_or_default();
                self.printer.mixed(&sizes, self.operands(group));
            }
            Kind::Indexed(outer, inner) => {
                self.printer.list(
                    self.operands(outer).iter().zip(self.operands(inner)),
                    |printer, (&outer, &inner)| {
                        printer.value(outer);
                        printer.text("[");
                        printer.value(inner);
                        printer.text("]");
                    },
                );
            }
            Kind::Typed(group) if self.is_there(kind) => {
                self.printer.typed_values(self.operands(group))
            }
            Kind::Typed(_) | Kind::Present(_) => {}
            Kind::Types { of, qualified } => match *self.values(of) {
                [value] if !qualified && self.format.implied_name(of).is_some() => {
                    self.printer.type_without_name(module.ty(value))
                }
                ref values => self.printer.types_of(values),
            },
            Kind::FunctionType(inputs, results) => {
                self.printer.signature(self.values(inputs), self.values(results))
            }
            Kind::Region(index) => {
                let elide = Elide { arguments: self.named_region == Some(index), terminator: true };
                self.printer
                    .list(part(module.regions(op), &spec.regions, index), |printer, &region| {
                        printer.region(region, elide)
                    });
            }
            Kind::Successor(index) => self.printer.list(
                part(module.successors(op), &spec.successors, index).iter().copied(),
                Printer::successor,
            ),
            Kind::AttrDict { keyword } => {
                self.printer.attr_dict(op, if keyword { " attributes " } else { " " }, |name| {
                    self.format.placed.contains(&name)
                });
            }
            Kind::Optional { ref then, anchor, ref otherwise } => {
                self.sequence(if self.is_there(&then[anchor].kind) { then } else { otherwise })
            }
            Kind::AnyOrder(ref clauses) => self.sequence(clauses),
        }
    }
}

impl Printer<'_> {
    /// `[%a, 4]`: the sizes, with the next of `values` for each that is dynamic.
    pub fn mixed(&mut self, sizes: &[i64], values: &[Value]) {
        self.text("[");
        self.sizes(sizes, values);
        self.text("]");
    }

    /// Like [`mixed`](Self::mixed), without brackets. Returns the values that are left.
    pub fn sizes<'v>(&mut self, sizes: &[i64], values: &'v [Value]) -> &'v [Value] {
        let mut values = values.iter();
        self.list(sizes, |printer, &size| {
            match if size == DYNAMIC { values.next() } else { None } {
                Some(&value) => printer.value(value),
                None => printer.display(size),
            }
        });
        values.as_slice()
    }

    fn type_without_name(&mut self, ty: crate::Type) {
        let has_body = !ty.params().is_empty() || ty.shape().is_some();
        if has_body && !self.type_aliases.contains_key(&ty) {
            self.type_body(ty)
        } else {
            self.ty(ty)
        }
    }

    /// An attribute as custom form writes one of this kind: without what the kind implies.
    pub fn attr_of_class(&mut self, attr: Attr, class: &AttrClass) {
        match (class, attr.kind()) {
            (AttrClass::Unit, _) => {}
            (AttrClass::Int(_) | AttrClass::Float(_), _) => self.number(attr),
            (AttrClass::DenseArray(_), AttrKind::DenseArray { element, values }) => {
                self.text("[");
                self.list(values, |printer, &value| printer.element(value, *element));
                self.text("]");
            }
            (AttrClass::Array(item), AttrKind::Array(items)) if item.as_enum().is_some() => {
                self.text("[");
                self.list(items, |printer, &each| printer.attr_of_class(each, item));
                self.text("]");
            }
            (AttrClass::Enum(spec), AttrKind::Integer { ty, .. }) if spec.legacy == Some(*ty) => {
                self.number(attr)
            }
            (AttrClass::Enum(spec), _) => {
                let cases = spec.join(&spec.cases_of(attr).unwrap_or_default());
                match spec.storage {
                    EnumStorage::Attr(_) => self.display(format_args!("<{cases}>")),
                    _ if spec.separator.is_some() => self.text(&cases),
                    _ => self.name(&cases),
                }
            }
            (AttrClass::Dialect(_), AttrKind::Dialect { params, .. })
                if !params.is_empty() && !self.attr_aliases.contains_key(&attr) =>
            {
                self.attr_body(params)
            }
            _ => self.attr(attr, Place::Alone),
        }
    }
}
