//! The printer: ops and regions, in generic or custom form.

mod aliases;
pub(super) mod deferred;
mod names;
mod templates;
mod write;

use std::io;
use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;

pub(crate) use write::{Place, Writer};

use super::with_stack;
use crate::dialects::{self, Form};
use crate::{
    Attr, Block, Loc, Module, OPERAND_SEGMENTS, Op, RESULT_SEGMENTS, Region, Symbol, Value,
};

/// How much text gathers before it goes to the sink.
const FLUSH_BYTES: usize = 1 << 16;

impl Module {
    /// The module as MLIR text, in custom form where its ops have one.
    pub fn print(&self) -> String {
        Printer::new(self, false, None).file().0
    }

    /// Like [`print`](Self::print), without the names, locations and aliases that it was read with,
    /// so that modules that differ only in those give the same text.
    pub fn print_bare(&self) -> String {
        let mut bare = self.clone();
        bare.values.iter_mut().for_each(|value| value.name = None);
        bare.blocks.iter_mut().for_each(|block| block.name = None);
        bare.ops.iter_mut().for_each(|op| op.loc = Loc::default());
        bare.argument_locs.clear();
        bare.spelling = super::Spelling::default();
        bare.print()
    }

    /// The module as MLIR text in generic form.
    pub fn print_generic(&self) -> String {
        Printer::new(self, true, None).file().0
    }

    /// Writes what [`print`](Self::print) or [`print_generic`](Self::print_generic) returns, a piece at a time.
    pub fn write_to(&self, sink: &mut dyn io::Write, generic: bool) -> io::Result<()> {
        let (rest, status) = Printer::new(self, generic, Some(sink)).file();
        status.and_then(|()| sink.write_all(rest.as_bytes()))
    }

    /// One op and its regions, for people to read: it has the source's aliases, and no locations.
    /// A value without a name is shown as `%v` and its index.
    pub fn op_to_string(&self, op: Op) -> String {
        self.fragment(false, |printer| printer.op(op))
    }

    /// Like [`op_to_string`](Self::op_to_string), on one line, with `{...}` for each region.
    pub fn op_summary(&self, op: Op) -> String {
        self.fragment(true, |printer| printer.op(op))
    }

    /// The value as [`op_to_string`](Self::op_to_string) shows it, such as `%x#1`.
    pub fn value_to_string(&self, value: Value) -> String {
        self.fragment(true, |printer| printer.value(value))
    }

    /// The type, with the source's aliases.
    pub fn type_to_string(&self, ty: crate::Type) -> String {
        self.fragment(true, |printer| printer.ty(ty))
    }

    /// The attribute, with the source's aliases.
    pub fn attr_to_string(&self, attr: Attr) -> String {
        self.fragment(true, |printer| printer.attr(attr, Place::Alone))
    }

    fn fragment(&self, summary: bool, print: impl FnOnce(&mut Printer<'_>)) -> String {
        let mut printer = Printer::new(self, false, None);
        printer.summary = summary;
        self.spelling
            .aliases
            .iter()
            .for_each(|alias| printer.writer.learn_alias(&alias.name, &alias.value));
        print(&mut printer);
        printer.writer.out
    }
}

impl std::fmt::Display for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.print())
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.print_generic())
    }
}

/// What custom syntax has said of a region before it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Elide {
    /// The entry block's arguments have been named, by [`Printer::name_arguments`].
    pub arguments: bool,
    /// The op's declared terminator goes without saying when it has no operands.
    pub terminator: bool,
}

/// Writes types and attributes through the [`Writer`] that it dereferences to.
pub(crate) struct Printer<'m> {
    pub module: &'m Module,
    writer: Writer,
    /// `None` while printing a fragment, whose names need not be unique.
    names: Option<names::Names>,
    block_names: FxHashMap<Block, String>,
    templates: Vec<Option<Box<templates::Template>>>,
    /// While a template is being made.
    holes: Option<templates::Holes>,
    generic: bool,
    summary: bool,
    /// Whether a fragment is for an [`OpText`](deferred::OpText).
    defers_names: bool,
    indent: usize,
    regions_printed: usize,
    sink: Option<&'m mut dyn io::Write>,
    status: io::Result<()>,
    /// The text of each op name, properties and attributes in generic form.
    generic_attrs: FxHashMap<(Symbol, Attr), (String, String)>,
}

impl Deref for Printer<'_> {
    type Target = Writer;

    #[inline]
    fn deref(&self) -> &Writer {
        &self.writer
    }
}

impl DerefMut for Printer<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Writer {
        &mut self.writer
    }
}

impl<'m> Printer<'m> {
    fn new(module: &'m Module, generic: bool, sink: Option<&'m mut dyn io::Write>) -> Printer<'m> {
        Printer {
            module,
            writer: Writer::default(),
            names: None,
            block_names: FxHashMap::default(),
            generic,
            templates: Vec::new(),
            holes: None,
            summary: false,
            defers_names: false,
            indent: 0,
            regions_printed: 0,
            sink,
            status: Ok(()),
            generic_attrs: FxHashMap::default(),
        }
    }

    fn file(&mut self) -> (String, io::Result<()>) {
        let module = self.module;
        self.names = Some(names::Names::new(module));
        self.leading_aliases();
        self.aliases_are_final = true;
        self.templates = templates::table(module);
        let bare = module.spelling.bare
            && module.attrs(module.root()).is_empty()
            && module.first_op(module.body()).is_some();
        for op in if bare { module.ops(module.body()).collect() } else { vec![module.root()] } {
            self.op(op);
            self.text("\n");
            self.flush();
        }
        self.trailing_aliases();
        for section in &module.spelling.resources {
            self.display(format_args!("\n{section}\n"));
        }
        (std::mem::take(&mut self.writer.out), std::mem::replace(&mut self.status, Ok(())))
    }

    fn flush(&mut self) {
        if self.writer.out.len() >= FLUSH_BYTES
            && let Some(sink) = &mut self.sink
        {
            if self.status.is_ok() {
                self.status = sink.write_all(self.writer.out.as_bytes());
            }
            self.writer.out.clear();
        }
    }

    /// Starts a line at the current op's indentation.
    #[inline]
    pub fn newline(&mut self) {
        const SPACES: &str = "                                ";
        if self.summary {
            return self.text(" ");
        }
        self.text("\n");
        (0..self.indent / SPACES.len()).for_each(|_| self.writer.text(SPACES));
        self.writer.text(&SPACES[..self.indent % SPACES.len()]);
    }

    /// Runs `print` one level of indentation deeper.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.indent += 2;
        print(self);
        self.indent -= 2;
    }

    /// Items parted by commas.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T),
    ) {
        for (i, item) in items.into_iter().enumerate() {
            if i > 0 {
                self.text(", ");
            }
            each(self, item);
        }
    }

    #[inline]
    pub fn values(&mut self, values: &[Value]) {
        self.list(values.iter().copied(), Self::value);
    }

    #[inline]
    pub fn type_of(&mut self, value: Value) {
        self.writer.ty(self.module.ty(value));
    }

    #[inline]
    pub fn types_of(&mut self, values: &[Value]) {
        self.list(values.iter().copied(), Self::type_of);
    }

    /// `%a, %b : type, type`.
    pub fn typed_values(&mut self, values: &[Value]) {
        self.values(values);
        self.text(" : ");
        self.types_of(values);
    }

    /// `(types) -> types`.
    pub fn signature(&mut self, inputs: &[Value], results: &[Value]) {
        self.text("(");
        self.types_of(inputs);
        let plain = matches!(results, [one] if self.module.ty(*one).as_function().is_none());
        self.text(if plain { ") -> " } else { ") -> (" });
        self.types_of(results);
        self.text(if plain { "" } else { ")" });
    }

    /// `%name: type`, and its location.
    pub fn argument(&mut self, value: Value) {
        self.value(value);
        self.text(": ");
        self.type_of(value);
        self.location(self.module.value_loc(value));
    }

    #[inline]
    pub fn location(&mut self, loc: Loc) {
        if let Some(text) = self.module.loc_text(loc).filter(|_| self.names.is_some()) {
            [" loc(", text, ")"].into_iter().for_each(|part| self.text(part));
        }
    }

    pub fn successor(&mut self, block: Block) {
        match self.block_names.get(&block) {
            Some(name) => self.writer.display(format_args!("^{name}")),
            None => self.display(format_args!("^bb{}", block.index())),
        }
    }

    /// `prefix` and the op's attributes in braces, if any is left without those that are `written`
    /// elsewhere, those at their default and the segment sizes.
    #[inline]
    pub fn attr_dict(&mut self, op: Op, prefix: &str, written: impl Fn(Symbol) -> bool) {
        let data = &self.module.ops[op.index()];
        if data.attrs == data.info.defaults {
            return;
        }
        let implied = |name: Symbol| {
            data.info.operand_segments && name == OPERAND_SEGMENTS
                || data.info.result_segments && name == RESULT_SEGMENTS
        };
        let left = self.module.attrs(op).iter().copied();
        let mut left = left
            .filter(|&(name, value)| {
                !written(name) && !implied(name) && data.info.defaults.field(name) != Some(value)
            })
            .peekable();
        if left.peek().is_some() {
            self.text(prefix);
            self.dictionary(left, Place::Alone);
        }
    }

    fn op(&mut self, op: Op) {
        self.result_names(op);
        self.op_without_results(op);
        self.bind_results(op);
    }

    /// The op from its name on.
    pub fn op_without_results(&mut self, op: Op) {
        if self.generic || self.templated_form(op).is_none() {
            self.generic_form(op);
        }
        self.location(self.module.loc(op));
    }

    fn custom_form(&mut self, op: Op) -> Option<()> {
        let module = self.module;
        let data = &module.ops[op.index()];
        let forms = data.info.forms();
        // Custom form would turn a property that nothing declares into a discardable attribute.
        let has_strange_properties =
            data.rare.as_ref().is_some_and(|rare| !rare.properties.is_empty());
        if forms.is_empty() || has_strange_properties || !module.fits_declaration(op) {
            return None;
        }
        let first = match forms.len() {
            1 => 0,
            _ => module
                .spelling
                .syntax
                .get(&data.info.name)
                .copied()
                .unwrap_or(module.spelling.legacy.into()),
        };
        let (start, regions_printed) = (self.out.len(), self.regions_printed);
        for form in forms[first..].iter().chain(&forms[..first]) {
            let open_scopes = self.open_scopes();
            self.text(dialects::printed_name(module, op));
            let printed = match form {
                Form::Format(format) => format.print(self, op),
                Form::Native(native) => (native.print)(self, op),
            };
            if printed.is_some() {
                return printed;
            }
            assert_eq!(
                regions_printed, self.regions_printed,
                "a custom form declines before its first region"
            );
            self.close_scopes_to(open_scopes);
            self.out.truncate(start);
        }
        None
    }

    fn generic_form(&mut self, op: Op) {
        let module = self.module;
        self.string(&module.name(op));
        self.text("(");
        self.values(module.operands(op));
        self.text(")");
        if !module.successors(op).is_empty() {
            self.text("[");
            self.list(module.successors(op).iter().copied(), Self::successor);
            self.text("]");
        }
        if module.ops[op.index()].rare.is_none() {
            let key = (module.name(op), module.attr_dictionary(op));
            if !self.generic_attrs.contains_key(&key) {
                let text = self.generic_attr_text(op);
                self.generic_attrs.insert(key, text);
            }
            let (properties, discardable) = &self.generic_attrs[&key];
            self.writer.text(properties);
            self.writer.text(discardable);
        } else {
            let (properties, discardable) = self.generic_attr_text(op);
            self.text(&properties);
            if !module.regions(op).is_empty() {
                self.text(" (");
                self.list(module.regions(op), |printer, &region| printer.region_in_full(region));
                self.text(")");
            }
            self.text(&discardable);
        }
        self.text(" : ");
        self.signature(module.operands(op), module.results(op));
    }

    /// ` <{properties}>` and ` {discardable attributes}`, each empty if there are none.
    fn generic_attr_text(&mut self, op: Op) -> (String, String) {
        let module = self.module;
        let data = &module.ops[op.index()];
        let is_property = |name| {
            data.info.declares(name) && (module.spelling.legacy || !data.info.is_legacy(name))
                || data
                    .rare
                    .as_ref()
                    .is_some_and(|rare| rare.properties.binary_search(&name).is_ok())
        };
        let attrs = module
            .attrs(op)
            .iter()
            .map(|&(name, value)| (name, module.plain_enum(op, name, value).unwrap_or(value)));
        let (properties, discardable): (Vec<_>, Vec<_>) =
            attrs.partition(|entry| is_property(entry.0));
        let mut text = |open, entries: Vec<_>, close| {
            let start = self.out.len();
            if !entries.is_empty() {
                self.text(open);
                self.dictionary(entries, Place::Alone);
                self.text(close);
            }
            self.out.split_off(start)
        };
        (text(" <", properties, ">"), text(" ", discardable, ""))
    }

    /// `{ ... }` in custom form, where an empty entry block needs no label.
    pub fn region(&mut self, region: Region, elide: Elide) {
        let entry = self.module.blocks(region).first().copied();
        let label =
            !elide.arguments && entry.is_some_and(|entry| !self.module.arguments(entry).is_empty());
        self.blocks(region, elide, label);
    }

    /// `{ ... }` with nothing left out.
    pub fn region_in_full(&mut self, region: Region) {
        let entry = self.module.blocks(region).first().copied();
        let label = entry.is_some_and(|entry| {
            !self.module.arguments(entry).is_empty() || self.module.first_op(entry).is_none()
        });
        self.blocks(region, Elide::default(), label);
    }

    fn blocks(&mut self, region: Region, elide: Elide, label_entry: bool) {
        self.regions_printed += 1;
        if self.summary {
            return self.text("{...}");
        }
        let module = self.module;
        if !elide.arguments {
            self.name_arguments(region);
        }
        let predecessors = self.name_blocks(region);
        let implied = module
            .spec(module.region_owner(region))
            .and_then(|spec| spec.terminator)
            .filter(|_| elide.terminator);
        let is_implied = |op| {
            Some(module.name(op)) == implied && module.next_op(op).is_none() && module.is_plain(op)
        };
        self.text("{");
        for (i, &block) in module.blocks(region).iter().enumerate() {
            if i > 0 || label_entry {
                self.block_header(
                    block,
                    (i > 0).then(|| predecessors.get(&block).map_or(&[][..], Vec::as_slice)),
                );
            }
            self.indent += 2;
            with_stack(|| {
                for op in module.ops(block).filter(|&op| !is_implied(op)) {
                    self.newline();
                    self.op(op);
                    self.flush();
                }
            });
            self.indent -= 2;
        }
        self.newline();
        self.text("}");
        self.close_scopes_to(self.open_scopes().saturating_sub(1));
    }

    fn block_header(&mut self, block: Block, predecessors: Option<&[Block]>) {
        self.newline();
        self.successor(block);
        let arguments = self.module.arguments(block);
        if !arguments.is_empty() {
            self.text("(");
            self.list(arguments.iter().copied(), Self::argument);
            self.text(")");
        }
        self.text(":");
        match predecessors {
            None => {}
            Some([]) => self.text("  // no predecessors"),
            Some([_]) => self.text("  // pred: "),
            Some(several) => self.display(format_args!("  // {} preds: ", several.len())),
        }
        self.list(predecessors.unwrap_or_default().iter().copied(), Self::successor);
    }
}

impl Module {
    /// Does the op have nothing but its name, and empty blocks?
    fn is_plain(&self, op: Op) -> bool {
        let data = &self.ops[op.index()];
        self.operands(op).is_empty()
            && data.attrs == data.info.defaults
            && self.nested_blocks(op).all(|block| self.first_op(block).is_none())
    }
}
