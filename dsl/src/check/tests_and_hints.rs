//! `Test` and `Hint` items.

use rewarp_ir::{Attr, Type};
use rewarp_syntax::ast::{Clause, Field, ItemKind, Name, Span, Term, TermKind};

use super::Checker;
use super::items::ItemId;
use crate::code::Const;
use crate::program::{Equivalent, Hint, Test};

const TEST_CLAUSES: &str = "there are `before [{ }]`, `after [{ }]`, `unchanged;`, `equivalent;`, `set NAME = VALUE;`, `target \"NAME\";`, `shuffle SEED;` and `remark \"TEXT\";`";
const HINT_CLAUSES: &str = "there are `ops`, `types`, `sizes`, `ranks`, `values` and `targets`, each with a list; `set NAME = [VALUE, ...];` and `example [{ }]`";
const LARGEST_SIZE: i64 = 1 << 16;
const HIGHEST_RANK: i64 = 7;

impl Checker<'_> {
    pub(super) fn check_tests_and_hints(&mut self, order: &[ItemId]) {
        for &id in order {
            let item = self.item(id);
            match &item.kind {
                ItemKind::Test { name, clauses }
                    if id.file == 0 || !self.files[id.file].origin.built_in =>
                {
                    let test = self.test(name, clauses, item.span).filter(|_| id.file == 0);
                    self.program.tests.extend(test);
                }
                ItemKind::Hint { rules, clauses } => {
                    let patterns =
                        rules.iter().filter_map(|rule| self.find_pattern(rule)).collect();
                    let mut hint = Hint { patterns, ..Hint::default() };
                    clauses.iter().for_each(|clause| self.hint_clause(clause, &mut hint));
                    self.program.hints.push(hint);
                }
                _ => {}
            }
        }
    }

    fn hint_clause(&mut self, clause: &Clause, hint: &mut Hint) {
        let word = clause.word.text.as_str();
        match (word, &clause.fence) {
            ("example", Some(text)) => hint.examples.push(text.clone()),
            ("set", None) => {
                hint.settings.extend(clause.fields.iter().filter_map(|field| self.choices(field)))
            }
            ("ops" | "types" | "sizes" | "ranks" | "values" | "targets", None) => {
                for Field { term, .. } in &clause.fields {
                    if let Err(expected) = self.hint_item(word, term, hint) {
                        self.error(term.span, format!("expected {expected}"));
                    }
                }
            }
            _ => _ = self.error(clause.word.span, "a hint has no such clause").note(HINT_CLAUSES),
        }
    }

    /// The error says what was expected.
    fn hint_item(&self, word: &str, term: &Term, hint: &mut Hint) -> Result<(), String> {
        let (name, registry) = (term_text(term), &self.program.registry);
        let number = |most: i64| {
            name.text
                .parse()
                .ok()
                .filter(|number| (1..=most).contains(number))
                .ok_or(format!("a number from 1 to {most}"))
        };
        match word {
            "ops" => {
                hint.ops.push(registry.op(&name.text).ok_or("the name of a declared op")?.name)
            }
            "types" => hint.elements.push(
                Type::parse(&name.text, registry)
                    .ok()
                    .filter(|ty| ty.bit_width().is_some())
                    .ok_or("an integer or float type")?,
            ),
            "sizes" => hint.sizes.push(number(LARGEST_SIZE)?),
            "ranks" => hint.ranks.push(number(HIGHEST_RANK)? as usize),
            "targets" => hint.targets.push(name),
            _ => {
                let number =
                    name.text.parse().map(Const::Int).or(name.text.parse().map(Const::Float));
                hint.values.push(
                    number
                        .or_else(|_| Attr::parse(&name.text, registry).map(Const::Attr))
                        .or(Err("an integer, or a number or attribute in quotes"))?,
                );
            }
        }
        Ok(())
    }

    /// `NAME = VALUE`, or `NAME = [VALUE, ...]`.
    fn choices(&mut self, field: &Field) -> Option<(String, Vec<String>)> {
        let values = match &field.default {
            Some(Term { kind: TermKind::List(values), .. }) => {
                values.iter().cloned().map(Some).collect()
            }
            other => vec![other.clone()],
        };
        let settings = values
            .into_iter()
            .map(|default| Some(self.setting(&Field { default, ..field.clone() })?.1));
        Some((term_text(&field.term).text, settings.collect::<Option<_>>()?))
    }

    fn test(&mut self, name: &Name, clauses: &[Clause], span: Span) -> Option<Test> {
        let (mut before, mut after, mut target) = (None, None, None);
        let (mut settings, mut remarks) = (Vec::new(), Vec::new());
        let (mut equivalent, mut shuffle) = (None, None);
        for clause in clauses {
            match (clause.word.text.as_str(), &clause.fence, clause.fields.as_slice()) {
                ("before", Some(text), _) if before.is_none() => before = Some(text.clone()),
                ("after", Some(text), _) if after.is_none() => after = Some(Some(text.clone())),
                ("unchanged", None, []) if after.is_none() => after = Some(None),
                ("equivalent", None, []) => equivalent = Some(Equivalent::default()),
                (
                    "equivalent",
                    None,
                    [
                        Field {
                            term, default: Some(Term { kind: TermKind::Int(seed), .. }), ..
                        },
                    ],
                ) if term_text(term).text == "seed" => {
                    equivalent = Some(Equivalent { seed: *seed as u64 })
                }
                ("shuffle", None, [Field { term: Term { kind: TermKind::Int(seed), .. }, .. }]) => {
                    shuffle = Some(*seed as u64)
                }
                ("target", None, [field]) => target = Some(term_text(&field.term)),
                ("remark", None, [field]) => remarks.push(term_text(&field.term)),
                ("set", None, fields) => {
                    settings.extend(fields.iter().filter_map(|field| self.setting(field)))
                }
                _ => {
                    _ = self
                        .error(clause.word.span, "a test has no such clause, or has it already")
                        .note(TEST_CLAUSES)
                }
            }
        }
        let Some(before) = before.filter(|_| after.is_some() || equivalent.is_some()) else {
            self.error(
                name.span,
                "a test needs `before [{ }]`, and `after [{ }]`, `unchanged;` or `equivalent;`",
            );
            return None;
        };
        let (unchanged, after) = (after == Some(None), after.flatten());
        Some(Test {
            name: name.text.clone(),
            span,
            settings,
            target,
            before,
            after,
            unchanged,
            equivalent,
            shuffle,
            remarks,
        })
    }

    fn setting(&mut self, field: &Field) -> Option<(String, String)> {
        let name = term_text(&field.term);
        let Some(value) = field.default.as_ref().map(term_text) else {
            self.error(name.span, "expected `NAME = VALUE`");
            return None;
        };
        match self
            .program
            .options
            .iter()
            .find(|option| option.name == name.text)
            .map(|option| option.parse(&value.text))
        {
            Some(Ok(_)) => return Some((name.text, value.text)),
            Some(Err(message)) => self.error(value.span, message),
            None => {
                let known: Vec<_> =
                    self.program.options.iter().map(|option| option.name.clone()).collect();
                self.error(name.span, format!("there is no option `{}`", name.text))
                    .suggest(&name.text, &known)
            }
        };
        None
    }
}

fn term_text(term: &Term) -> Name {
    let text = match &term.kind {
        TermKind::Name(text) | TermKind::String(text) => text.clone(),
        TermKind::Int(value) => value.to_string(),
        TermKind::Call(..) | TermKind::List(_) => String::new(),
    };
    Name { text, span: term.span }
}
