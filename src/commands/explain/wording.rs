//! How explanations name ops, values, places and amounts.

use std::path::Path;

use rewarp_dsl::Program;
use rewarp_dsl::code::Span;
use rewarp_ir::{Lines, Module, Op, Place, ValueNames};
use rewarp_rewrite::Val;
use rewarp_rewrite::choice::Subject;

/// The most characters of a rule's text that are quoted.
const LONGEST_QUOTE: usize = 70;

/// Of the module as the rules left it. Values have the names that `rewarp opt` gives them.
pub(super) struct Wording<'m> {
    pub module: &'m Module,
    pub names: ValueNames,
    lines: Lines<'m>,
}

impl<'m> Wording<'m> {
    pub fn new(module: &'m Module) -> Self {
        Wording { module, names: ValueNames::of(module), lines: Lines::new(module) }
    }

    pub fn op(&self, op: Op) -> String {
        self.module.op_text(op).with(&self.names)
    }

    /// The line of the user's program, or else of the input.
    fn line(&self, op: Op) -> Place {
        match self.lines.frames(op).last() {
            Some(&(path, line, _)) => {
                Place { file: Some(file_name(path)), line: Some(line), ..Place::default() }
            }
            None => Place { line: self.input_line(op), ..Place::default() },
        }
    }

    fn input_line(&self, op: Op) -> Option<usize> {
        Some(self.module.source()?.line(self.module.span(op)?.start))
    }

    /// The op's line in the input, which has fewer ops than one in the user's program, and its name.
    pub fn input_place(&self, op: Op) -> Place {
        Place {
            line: self.input_line(op),
            op: Some(self.module.name(op).to_string()),
            ..Place::default()
        }
    }

    /// `kernel.py:42` or `line 17`.
    pub fn position(&self, op: Op) -> String {
        let line = self.line(op);
        if line.file.is_some() { line.to_string() } else { format!("line {line}") }
    }

    /// A place that has this subject, and no other if its location allows.
    pub fn place(&self, subject: Subject) -> Place {
        let Subject { op, value } = subject;
        let is_sole = |&(value, _): &_| self.module.results(op) == [value];
        let base = Place {
            op: Some(self.module.name(op).to_string()),
            value: value.filter(|value| !is_sole(value)).map(|(_, number)| number),
            ..self.line(op)
        };
        let exact = self.lines.frames(op).into_iter().rev().map(|(path, line, column)| Place {
            file: Some(file_name(path)),
            line: Some(line),
            column: Some(column),
            ..base.clone()
        });
        let others = |place: &Place| {
            let located = place.locate(self.module);
            self.module
                .walk(self.module.root())
                .filter(|&op| located.has(self.module, op, None))
                .count()
        };
        [base.clone()].into_iter().chain(exact).min_by_key(others).unwrap_or(base)
    }

    /// `%x (tt.load, kernel.py:42)` or `tt.load (line 17)`.
    pub fn subject(&self, Subject { op, value }: Subject) -> String {
        let (name, position) = (self.module.name(op), self.position(op));
        match value {
            Some((value, _)) => {
                format!("{} ({name}, {position})", self.module.value_text(value).with(&self.names))
            }
            None => format!("{name} ({position})"),
        }
    }

    /// The values one after another as a phrase, without the `none`s.
    pub fn details(&self, values: &[Val]) -> String {
        let mut phrase = String::new();
        for value in values {
            let word = match *value {
                Val::None => continue,
                Val::List(ref parts) => self.details(parts),
                Val::Float(number) => amount(number.0),
                Val::Op(op) => self.subject(Subject { op, value: None }),
                Val::Value(value) => self.module.value_text(value).with(&self.names),
                Val::Attr(attr) => self.module.attr_to_string(attr),
                _ => value.show(self.module),
            };
            let is_attached =
                phrase.is_empty() || word.is_empty() || word.starts_with([',', ';', ':', '.']);
            phrase.extend([if is_attached { "" } else { " " }, &word]);
        }
        phrase
    }

    /// A piece of a rule file on one line.
    pub fn quote(&self, program: &Program, span: Span) -> String {
        let words =
            Vec::from_iter(program.text(span).trim_end_matches(';').split_whitespace()).join(" ");
        match words.char_indices().nth(LONGEST_QUOTE) {
            Some((end, _)) => format!("`{}...`", &words[..end]),
            None => format!("`{words}`"),
        }
    }
}

fn file_name(path: &str) -> String {
    Path::new(path).file_name().map_or(path.into(), |name| name.to_string_lossy().into_owned())
}

/// With thousands marked, and a tenth only where it tells something.
pub(super) fn amount(number: f64) -> String {
    if number.abs() < 100.0 || !number.is_finite() {
        return format!("{number:.1}").trim_end_matches(".0").to_owned();
    }
    let mut digits = format!("{:.0}", number.abs());
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    if number < 0.0 { format!("-{digits}") } else { digits }
}

#[cfg(test)]
mod tests {
    #[test]
    fn amounts() {
        let texts = [0.0, 16.0, 53.27, 852.4, -5972.0, 1234567.0].map(super::amount);
        assert_eq!(texts, ["0", "16", "53.3", "852", "-5,972", "1,234,567"]);
    }
}
