//! From `Op`, `Attr`, `Type`, `Enum` and `Dialect` declarations to the data that drives the IR.

mod attrs;
mod lazy;
mod ops;
mod types;

use std::sync::Arc;

use rewarp_ir::{Declarations, Diagnostic, DialectSpec, Origin, Registry, Source, Symbol};
use rewarp_syntax::ast::{self, Clause, Declaration, Field, Name, Span, Term, TermKind};
use rustc_hash::FxHashSet;

pub use lazy::{declare_lazily, restore, save};

type Declared<T> = Result<T, Diagnostic>;

/// Reads the declarations of one file, which may refer to those in `registry`. One with an error is left out.
pub fn declare<'d>(
    source: &Source,
    declarations: impl IntoIterator<Item = &'d Declaration>,
    registry: &Registry,
) -> (Declarations, Vec<Diagnostic>) {
    declare_as(source, declarations, registry, false)
}

fn declare_as<'d>(
    source: &Source,
    declarations: impl IntoIterator<Item = &'d Declaration>,
    registry: &Registry,
    trusted: bool,
) -> (Declarations, Vec<Diagnostic>) {
    let mut declarer = Declarer { source, registry, trusted, made: Declarations::default() };
    let (mut seen, mut diagnostics) = (FxHashSet::default(), Vec::new());
    let mut ordered: Vec<_> = declarations.into_iter().collect();
    ordered.sort_by_key(|declaration| declaration.keyword != "Enum");
    for declaration in ordered {
        let keyword = declaration.keyword;
        let repeated = declaration.names.iter().find(|name| !seen.insert((keyword, &name.text)));
        let result = match repeated.filter(|_| keyword != "extend") {
            Some(name) => declarer.fail(name.span, format!("`{}` is declared twice", name.text)),
            None => declarer.declaration(declaration),
        };
        diagnostics.extend(result.err());
    }
    (declarer.made, diagnostics)
}

/// Like [`declare`], for a file that holds nothing but declarations.
pub fn declare_file(source: &Source, registry: &Registry) -> (Declarations, Vec<Diagnostic>) {
    let (file, errors) = rewarp_syntax::parse(0, source.text());
    let (declarations, diagnostics) = declare(source, written(&file), registry);
    let errors = errors
        .into_iter()
        .map(|error| Diagnostic::error(error.message).label(source, error.span.range(), ""));
    (declarations, errors.chain(diagnostics).collect())
}

fn written(file: &ast::File) -> impl Iterator<Item = &Declaration> {
    file.items.iter().filter_map(|item| match &item.kind {
        ast::ItemKind::Declaration(declaration) => Some(declaration),
        _ => None,
    })
}

struct Declarer<'a> {
    /// Whether to skip the slow checks.
    trusted: bool,
    source: &'a Source,
    registry: &'a Registry,
    made: Declarations,
}

impl Declarer<'_> {
    fn declaration(&mut self, declaration: &Declaration) -> Declared<()> {
        let keyword = declaration.keyword;
        if keyword == "extend" {
            return self.extension(declaration);
        } else if let Some(clause) =
            declaration.interface_clauses.first().filter(|_| keyword != "Op")
        {
            return self.fail(clause.interface.span, "only an op has clauses for interfaces");
        }
        if keyword != "Op" && declaration.results.is_some() {
            return self.fail(declaration.names[0].span, "only an op has results");
        }
        for name in &declaration.names {
            if name.text.contains('.') == (keyword == "Dialect") {
                let shape = if keyword == "Dialect" { "one word" } else { "`dialect.name`" };
                return self.fail(name.span, format!("the name after `{keyword}` is {shape}"));
            }
        }
        if keyword == "Op" {
            return self.ops(declaration);
        }
        for name in &declaration.names {
            match keyword {
                "Attr" => self.made.attrs.push(self.attr_spec(name, declaration)?),
                "Type" => self.made.types.push(self.attr_spec(name, declaration)?),
                "Enum" => self.made.enums.push(Arc::new(self.enum_spec(name, declaration)?)),
                _ => self.made.dialects.push(self.dialect(name, declaration)?),
            }
        }
        Ok(())
    }

    /// An extension declares nothing: the checker reads its clauses.
    fn extension(&self, declaration: &Declaration) -> Declared<()> {
        let has_parts = declaration.params.is_some() || declaration.results.is_some();
        let part = has_parts.then_some(declaration.names[0].span);
        match part.or(declaration.clauses.first().map(|clause| clause.span)) {
            Some(span) => Err(self
                .error(span, "`extend` only adds clauses for interfaces")
                .note("such a clause is written `interface => value;` or `interface { ... }`")),
            None => Ok(()),
        }
    }

    fn dialect(&self, name: &Name, declaration: &Declaration) -> Declared<DialectSpec> {
        let (mut refusal, mut has_plain_enums, mut is_partial) = (None, false, false);
        for clause in &declaration.clauses {
            match clause.word.text.as_str() {
                "refuse" => refusal = Some(self.string(self.only_term(clause)?)?.to_owned()),
                "plain_enums" if clause.fields.is_empty() => has_plain_enums = true,
                "partial" if clause.fields.is_empty() => is_partial = true,
                _ => return Err(self.unknown_clause(clause, &["refuse", "plain_enums", "partial"])),
            }
        }
        Ok(DialectSpec {
            name: symbol(name),
            refusal,
            has_plain_enums,
            is_partial,
            origin: self.origin(name, declaration),
        })
    }

    fn origin(&self, name: &Name, declaration: &Declaration) -> Origin {
        Origin {
            doc: rewarp_syntax::doc_comment(self.source.text(), declaration.span.start as usize),
            place: Some((self.source.clone(), name.span.range())),
        }
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).label(self.source, span.range(), "")
    }

    fn fail<T>(&self, span: Span, message: impl Into<String>) -> Declared<T> {
        Err(self.error(span, message))
    }

    /// The error for a `word` that is none of the `known` ones.
    fn unknown(&self, span: Span, what: &str, word: &str, known: &[&str]) -> Diagnostic {
        self.error(span, format!("there is no {what} `{word}`"))
            .suggest(word, known)
            .note(format!("there are: {}", known.join(", ")))
    }

    fn unknown_clause(&self, clause: &Clause, known: &[&str]) -> Diagnostic {
        self.unknown(clause.word.span, "clause", &clause.word.text, known)
    }

    fn label(&self, field: &Field) -> Declared<Symbol> {
        let missing = || self.error(field.term.span, "expected `name: ...`");
        field.name.as_ref().map(symbol).ok_or_else(missing)
    }

    /// The term of a field that has neither a name nor a default.
    fn bare<'f>(&self, field: &'f Field) -> Declared<&'f Term> {
        match field {
            Field { name: Some(name), .. } => self.fail(name.span, "a label has no meaning here"),
            Field { default: Some(term), .. } => {
                self.fail(term.span, "a default has no meaning here")
            }
            _ => Ok(&field.term),
        }
    }

    fn only_term<'c>(&self, clause: &'c Clause) -> Declared<&'c Term> {
        match &clause.fields[..] {
            [field] => self.bare(field),
            _ => self.fail(clause.span, format!("`{}` takes one value", clause.word.text)),
        }
    }

    fn word<'t>(&self, term: &'t Term) -> Declared<&'t str> {
        match &term.kind {
            TermKind::Name(word) => Ok(word),
            _ => self.fail(term.span, "expected a name"),
        }
    }

    fn words(&self, clause: &Clause) -> Declared<Vec<Symbol>> {
        clause.fields.iter().map(|field| Ok(self.word(self.bare(field)?)?.into())).collect()
    }

    fn string<'t>(&self, term: &'t Term) -> Declared<&'t str> {
        match &term.kind {
            TermKind::String(text) => Ok(text),
            _ => self.fail(term.span, "expected a string"),
        }
    }
}

fn symbol(name: &Name) -> Symbol {
    Symbol::new(&name.text)
}
