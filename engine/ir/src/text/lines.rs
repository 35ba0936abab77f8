//! The line of the user's program that an op comes from.

use rustc_hash::FxHashMap;

use super::AliasValue;
use crate::{Module, Op};

/// A file's name, as a location writes it, and a line in it.
pub type Line<'m> = (&'m str, usize);

/// Finds the lines of a module's ops.
pub struct Lines<'m> {
    module: &'m Module,
    aliases: FxHashMap<&'m str, Line<'m>>,
}

impl<'m> Lines<'m> {
    /// Reads the module's location aliases.
    pub fn new(module: &'m Module) -> Lines<'m> {
        let mut lines = Lines { module, aliases: FxHashMap::default() };
        for alias in &module.spelling.aliases {
            if let AliasValue::Location(text) = &alias.value {
                lines.aliases.extend(lines.last_in(text).map(|line| (alias.name.as_str(), line)));
            }
        }
        lines
    }

    /// The line that the op's location names, which for an inlined op is the outermost call. Without one, the
    /// op's line in the module's own text.
    pub fn of(&self, op: Op) -> Option<Line<'m>> {
        let module = self.module;
        module.loc_text(module.loc(op)).and_then(|text| self.last_in(text)).or_else(|| {
            let start = module.ancestors(op).find_map(|op| module.span(op))?.start;
            module.source().map(|source| (source.name(), source.line(start)))
        })
    }

    fn last_in(&self, location: &'m str) -> Option<Line<'m>> {
        let (mut found, mut quoted) = (None, "");
        for (position, part) in location.split('"').enumerate() {
            if position % 2 == 1 {
                quoted = part;
                continue;
            }
            let digits = part
                .strip_prefix(':')
                .and_then(|rest| rest.split([':', ' ', ')', ',', ']']).next());
            found = digits.and_then(|digits| Some((quoted, digits.parse().ok()?))).or(found);
            let mut words = part.rsplit([' ', '(', ')', '[', ']', ',']);
            found = words.find_map(|word| self.aliases.get(word).copied()).or(found);
        }
        found
    }
}
