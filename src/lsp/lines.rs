//! Byte offsets against the protocol's positions: lines, and UTF-16 units within them.

use std::ops::Range;

use lsp_types::Position;
use rewarp_ir::Source;

pub(super) struct Lines {
    source: Source,
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(source: &Source) -> Lines {
        let text = source.text();
        let ends =
            text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        let starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect();
        Lines { source: source.clone(), starts }
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let (line, character) = (position.line as usize, position.character as usize);
        let text = self.source.text();
        let Some(&start) = self.starts.get(line) else { return text.len() };
        let mut units = 0;
        let stop = text[start..].find(|next: char| {
            units += next.len_utf16();
            units > character || matches!(next, '\n' | '\r')
        });
        stop.map_or(text.len(), |length| start + length)
    }

    pub fn range(&self, range: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(range.start), self.position(range.end))
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.source.text()[self.starts[line]..offset];
        Position::new(line as u32, before.encode_utf16().count() as u32)
    }
}
