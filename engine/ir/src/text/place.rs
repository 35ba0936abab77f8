//! How a user names some ops: by a line of the IR or of the program that it came from, and by words that narrow it.

use std::fmt;
use std::str::FromStr;

use rustc_hash::FxHashSet;

use super::Lines;
use crate::{Loc, Module, Op};

const FORM: &str = "a place is `LINE` or `FILE:LINE[:COLUMN]`, an op's name, `@function` and `#number`, or some of them";

/// Words that an op has to fit all of, such as `kernel.py:42 tt.reduce`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// The end of a path that locations name. Without one, `line` is a line of the IR's text.
    pub file: Option<String>,
    /// From 1.
    pub line: Option<usize>,
    /// As locations count it.
    pub column: Option<usize>,
    /// The op's name.
    pub op: Option<String>,
    /// The symbol of an op around it.
    pub function: Option<String>,
    /// One of the op's results or block arguments.
    pub value: Option<usize>,
}

/// A place in one module. Ops that rules build there later are at it too.
pub struct Located {
    place: Place,
    locations: FxHashSet<Loc>,
    /// Its line, if that is one of the IR's own text.
    text_line: Option<usize>,
}

impl FromStr for Place {
    type Err = String;

    fn from_str(text: &str) -> Result<Place, String> {
        let (mut place, mut rest) = (Place::default(), text.trim());
        let refusal = || format!("`{text}` is no place: {FORM}");
        // A path may hold spaces, so the other words are taken from the end.
        while !rest.is_empty() {
            let (before, word) = rest.rsplit_once(' ').unwrap_or(("", rest));
            let is_repeated = if let Some(function) = word.strip_prefix('@') {
                place.function.replace(function.to_owned()).is_some()
            } else if let Some(number) = word.strip_prefix('#') {
                place.value.replace(number.parse().map_err(|_| refusal())?).is_some()
            } else if word.contains('.') && !word.contains([':', '/']) && !word.ends_with(".py") {
                place.op.replace(word.to_owned()).is_some()
            } else {
                break;
            };
            if is_repeated {
                return Err(refusal());
            }
            rest = before.trim_end();
        }
        fn numbered(text: &str) -> Option<(&str, usize)> {
            text.rsplit_once(':').and_then(|(before, number)| Some((before, number.parse().ok()?)))
        }
        match numbered(rest) {
            Some((before, last)) => {
                let (file, line) = numbered(before).unwrap_or((before, last));
                (place.file, place.line) = (Some(file.to_owned()), Some(line));
                place.column = (file != before).then_some(last);
            }
            None if rest.is_empty() && place != Place::default() => {}
            None => place.line = Some(rest.parse().map_err(|_| refusal())?),
        }
        Ok(place)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers = self.line.iter().chain(&self.column).map(usize::to_string);
        let position = Vec::from_iter(self.file.iter().cloned().chain(numbers)).join(":");
        let words = [
            Some(position).filter(|position| !position.is_empty()),
            self.op.clone(),
            self.function.as_ref().map(|name| format!("@{name}")),
            self.value.map(|number| format!("#{number}")),
        ];
        f.write_str(&Vec::from_iter(words.into_iter().flatten()).join(" "))
    }
}

impl Place {
    /// Finds the locations that it stands for in a module.
    pub fn locate(&self, module: &Module) -> Located {
        let lines = Lines::new(module);
        let is_file = |path: &str| {
            let start = self.file.as_ref().and_then(|file| path.strip_suffix(file.as_str()));
            start.is_some_and(|start| start.is_empty() || start.ends_with(['/', '\\']))
        };
        let is_here = |&op: &Op| {
            lines.frames(op).iter().any(|&(path, line, column)| {
                is_file(path)
                    && self.line == Some(line)
                    && self.column.is_none_or(|own| own == column)
            })
        };
        let locations =
            module.walk(module.root()).filter(is_here).map(|op| module.loc(op)).collect();
        let is_in_text =
            self.file.is_none() || module.source().is_some_and(|source| is_file(source.name()));
        Located { place: self.clone(), locations, text_line: self.line.filter(|_| is_in_text) }
    }
}

impl Located {
    /// Whether an op is here, or its result or block argument with this number.
    pub fn has(&self, module: &Module, op: Op, value: Option<usize>) -> bool {
        let Place { line, op: name, function, value: wanted, .. } = &self.place;
        let is_named = |name: &String| {
            let symbol = |outer| module.attr(outer, "sym_name")?.as_str();
            module.ancestors(op).any(|outer| symbol(outer).is_some_and(|own| own == name.as_str()))
        };
        let is_on_line = self.locations.contains(&module.loc(op))
            || module
                .span(op)
                .zip(module.source())
                .is_some_and(|(span, source)| Some(source.line(span.start)) == self.text_line);
        (line.is_none() || is_on_line)
            && name.as_ref().is_none_or(|name| module.name(op) == name.as_str())
            && function.as_ref().is_none_or(is_named)
            && wanted.zip(value).is_none_or(|(wanted, value)| wanted == value)
    }
}

#[cfg(test)]
mod tests {
    use super::Place;

    #[test]
    fn places_read_back_and_others_are_refused() {
        for text in ["17", "k.py:4", "C:\\my kernels\\é.py:4:9 tt.load @f #1", "tt.dot", "@f"] {
            assert_eq!(text.parse::<Place>().unwrap().to_string(), text);
        }
        for text in ["", "k.py", "k.py:x", "4 tt.a tt.b", "4 #x", "line 4"] {
            assert!(text.parse::<Place>().unwrap_err().contains("is no place"), "{text}");
        }
    }
}
