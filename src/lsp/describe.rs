//! What a name means: hover, go to definition, and the outline.

use std::ops::Range;

use lsp_types::{
    DocumentSymbol, Hover, HoverContents, Location, MarkupContent, MarkupKind, SymbolKind,
};
use rewarp_dsl::program::{Reference, Referent};
use rewarp_dsl::{BuiltinDecl, Includes};
use rewarp_ir::{Origin, Registry};
use rewarp_syntax::ast::{ItemKind, Name};

use super::workspace::{Document, Workspace};
use crate::library::includes;
use crate::library::outline::{Entry, Kind, outline};

pub(super) fn hover(document: &Document, offset: usize) -> Option<Hover> {
    let program = &document.program;
    let own_item = || {
        let is_here = |entry: &Entry| touches(&entry.name_range, offset);
        let entry = outline(document.source.text()).into_iter().find(is_here)?;
        Some((entry.name_range, entry.head, entry.doc))
    };
    let used = |reference: &Reference| {
        let typed = (format!("{}: {}", program.text(reference.span), reference.ty), String::new());
        let (code, doc) = match reference.target {
            Referent::Defined(span) => (outline(program.source(span).text()).into_iter())
                .find(|entry| entry.name_range == span.range())
                .map_or(typed, |entry| (entry.head, entry.doc)),
            Referent::Builtin(index) => builtin_text(&rewarp_rewrite::declarations()[index]),
            Referent::Declared(name) => declared_text(origin(&program.registry, &name)?)?,
            Referent::Field => typed,
        };
        Some((reference.span.range(), code, doc))
    };
    let (range, code, doc) = reference_at(document, offset).and_then(used).or_else(own_item)?;
    let markdown = format!("```rewarp\n{code}\n```\n{doc}");
    let contents = MarkupContent { kind: MarkupKind::Markdown, value: markdown.trim_end().into() };
    Some(Hover {
        contents: HoverContents::Markup(contents),
        range: Some(document.lines.range(range)),
    })
}

pub(super) fn definition(
    workspace: &Workspace,
    document: &Document,
    offset: usize,
) -> Option<Location> {
    let program = &document.program;
    let is_here = |path: &Name| touches(&path.span.range(), offset);
    if let Some(path) = includes(document.source.text()).into_iter().find(is_here) {
        let file =
            workspace.find(&path.text, &includes::from_source(document.source.clone())).ok()?;
        return workspace.location(&file.source, 0..0);
    }
    match reference_at(document, offset)?.target {
        Referent::Defined(span) => workspace.location(program.source(span), span.range()),
        Referent::Declared(name) => {
            let (source, range) = origin(&program.registry, &name)?.place.as_ref()?;
            workspace.location(source, range.clone())
        }
        Referent::Builtin(_) | Referent::Field => None,
    }
}

pub(super) fn symbols(document: &Document) -> Vec<DocumentSymbol> {
    let symbol = |entry: Entry| {
        let kind = match entry.kind {
            Kind::Option => SymbolKind::PROPERTY,
            Kind::Pass => SymbolKind::MODULE,
            Kind::Pattern => SymbolKind::CLASS,
            Kind::Function => SymbolKind::FUNCTION,
            Kind::Constant => SymbolKind::CONSTANT,
            Kind::Type => SymbolKind::STRUCT,
            Kind::Declaration => SymbolKind::OPERATOR,
            Kind::Test => SymbolKind::EVENT,
        };
        let [range, selection_range] =
            [entry.extent, entry.name_range].map(|range| document.lines.range(range));
        #[expect(deprecated, reason = "the type has no constructor that leaves the field out")]
        DocumentSymbol {
            name: entry.name,
            kind,
            range,
            selection_range,
            detail: None,
            tags: None,
            deprecated: None,
            children: None,
        }
    };
    let entries = outline(document.source.text()).into_iter();
    entries.filter(|entry| !entry.name.trim().is_empty()).map(symbol).collect()
}

/// The paths that a file includes.
pub(super) fn includes(text: &str) -> Vec<Name> {
    let items = rewarp_syntax::parse(0, text).0.items.into_iter();
    items
        .filter_map(|item| if let ItemKind::Include(path) = item.kind { Some(path) } else { None })
        .collect()
}

/// The declaration of an op, an attribute or a type.
pub(super) fn origin(registry: &Registry, name: &str) -> Option<&'static Origin> {
    let of_attr = || registry.attr(name).or_else(|| registry.ty(name)).map(|spec| &spec.origin);
    registry.op(name).map(|spec| &spec.origin).or_else(of_attr)
}

pub(super) fn builtin_text(builtin: &BuiltinDecl) -> (String, String) {
    (builtin.signature.to_owned(), builtin.doc.to_owned())
}

/// The whole declaration, since its attributes and traits are in its body.
fn declared_text(origin: &Origin) -> Option<(String, String)> {
    let (source, range) = origin.place.as_ref()?;
    let entry =
        outline(source.text()).into_iter().find(|entry| entry.extent.contains(&range.start))?;
    Some((source.text()[entry.extent].to_owned(), origin.doc.clone()))
}

/// A name that the cursor is in beats one that it follows, and a known field beats any field.
fn reference_at(document: &Document, offset: usize) -> Option<&Reference> {
    let references = document.program.references.iter();
    references.filter(|reference| touches(&reference.span.range(), offset)).min_by_key(
        |reference| {
            let range = reference.span.range();
            (range.end == offset, range.len(), matches!(reference.target, Referent::Field))
        },
    )
}

fn touches(range: &Range<usize>, offset: usize) -> bool {
    (range.start..=range.end).contains(&offset)
}
