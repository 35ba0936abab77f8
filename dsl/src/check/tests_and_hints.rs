//! `Test` and `Hint` items.

use rewarp_syntax::ast::{Clause, Field, ItemKind, Name, Span, Term, TermKind};

use super::Checker;
use super::items::ItemId;
use crate::program::{Hint, Test};

const TEST_CLAUSES: &str = "there are `before [{ }]`, `after [{ }]`, `unchanged;`, `set NAME = VALUE;`, `target \"NAME\";` and `remark \"TEXT\";`";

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
                    self.program.hints.push(Hint { patterns, clauses: clauses.clone() });
                }
                _ => {}
            }
        }
    }

    fn test(&mut self, name: &Name, clauses: &[Clause], span: Span) -> Option<Test> {
        let (mut before, mut after, mut target) = (None, None, None);
        let (mut settings, mut remarks) = (Vec::new(), Vec::new());
        for clause in clauses {
            match (clause.word.text.as_str(), &clause.fence, clause.fields.as_slice()) {
                ("before", Some(text), _) if before.is_none() => before = Some(text.clone()),
                ("after", Some(text), _) if after.is_none() => after = Some(Some(text.clone())),
                ("unchanged", None, []) if after.is_none() => after = Some(None),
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
        let (Some(before), Some(after)) = (before, after) else {
            self.error(name.span, "a test needs `before [{ }]`, and `after [{ }]` or `unchanged;`");
            return None;
        };
        Some(Test { name: name.text.clone(), span, settings, target, before, after, remarks })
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
