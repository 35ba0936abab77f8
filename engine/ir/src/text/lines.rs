//! The line of the user's program that an op comes from.

use rustc_hash::FxHashMap;

use super::AliasValue;
use crate::{Module, Op};

/// A file's name, as a location writes it, and a line in it.
pub type Line<'m> = (&'m str, usize);

/// A line, and a column in it.
pub type Frame<'m> = (&'m str, usize, usize);

/// Of a location with more, the outermost are kept. Aliases can double their number with each line.
const MOST_FRAMES: usize = 32;

/// Finds the lines of a module's ops.
pub struct Lines<'m> {
    module: &'m Module,
    aliases: FxHashMap<&'m str, Vec<Frame<'m>>>,
}

impl<'m> Lines<'m> {
    /// Reads the module's location aliases.
    pub fn new(module: &'m Module) -> Lines<'m> {
        let mut lines = Lines { module, aliases: FxHashMap::default() };
        for alias in &module.spelling.aliases {
            if let AliasValue::Location(text) = &alias.value {
                lines.aliases.insert(alias.name.as_str(), lines.frames_in(text));
            }
        }
        lines
    }

    /// The line that the op's location names, which for an inlined op is the outermost call. Without one, the
    /// op's line in the module's own text.
    pub fn of(&self, op: Op) -> Option<Line<'m>> {
        let module = self.module;
        self.frames(op).last().map(|&(file, line, _)| (file, line)).or_else(|| {
            let start = module.ancestors(op).find_map(|op| module.span(op))?.start;
            module.source().map(|source| (source.name(), source.line(start)))
        })
    }

    /// Each position that the op's location names: for an inlined op, its own and then those of the calls.
    pub fn frames(&self, op: Op) -> Vec<Frame<'m>> {
        let text = self.module.loc_text(self.module.loc(op));
        text.map(|text| self.frames_in(text)).unwrap_or_default()
    }

    fn frames_in(&self, location: &'m str) -> Vec<Frame<'m>> {
        let (mut frames, mut quoted) = (Vec::new(), "");
        for (position, part) in location.split('"').enumerate() {
            if position % 2 == 1 {
                quoted = part;
                continue;
            }
            if let Some(rest) = part.strip_prefix(':') {
                let mut numbers =
                    rest.split([':', ' ', ')', ',', ']']).map_while(|digits| digits.parse().ok());
                frames
                    .extend(numbers.next().map(|line| (quoted, line, numbers.next().unwrap_or(0))));
            }
            let words = part.split([' ', '(', ')', '[', ']', ',']);
            frames.extend(words.filter_map(|word| self.aliases.get(word)).flatten());
        }
        frames.split_off(frames.len().saturating_sub(MOST_FRAMES))
    }
}
