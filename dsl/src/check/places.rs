//! Where a pass belongs in the compiler that hosts the rules. Only the host knows the names.

use rewarp_syntax::ast;

use super::Checker;
use crate::program::{Place, Relation};

const ORDINALS: [&str; 10] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
const FORM: &str = "write `before`, `after` or `instead of`; then `first` to `tenth` or `last` for one run only; \
                    then the pass; then `of STAGE` if several stages have it";

pub(super) fn is_place(phase: &ast::Phase) -> bool {
    matches!(phase.words[0].text.as_str(), "before" | "after" | "instead")
}

impl Checker<'_> {
    /// The places among the statements of a pass.
    pub(super) fn places(&mut self, written: &[ast::Phase]) -> Vec<Place> {
        let mut places = Vec::new();
        for phase in written.iter().filter(|phase| is_place(phase)) {
            match place(phase) {
                Some(place) => places.push(place),
                None => _ = self.error(phase.span, "this is not a place").note(FORM),
            }
        }
        places
    }
}

fn place(phase: &ast::Phase) -> Option<Place> {
    let words: Vec<&str> = phase.words.iter().map(|word| word.text.as_str()).collect();
    let (relation, words) = match &words[..] {
        _ if phase.nested.is_some() || !phase.more.is_empty() => return None,
        ["before", rest @ ..] => (Relation::Before, rest),
        ["after", rest @ ..] => (Relation::After, rest),
        ["instead", "of", rest @ ..] => (Relation::Instead, rest),
        _ => return None,
    };
    let (words, stage) = match words {
        [rest @ .., "of", stage] => (rest, Some(stage.to_string())),
        _ => (words, None),
    };
    let (run, pass) = match words {
        [pass] => (None, pass),
        ["last", pass] => (Some(-1), pass),
        [ordinal, pass] => (Some(ORDINALS.iter().position(|known| known == ordinal)? as i8), pass),
        _ => return None,
    };
    Some(Place { span: phase.span, relation, pass: pass.to_string(), run, stage })
}
