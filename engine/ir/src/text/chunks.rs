//! Files that hold several modules: lit tests, and dumps taken between passes.

use std::ops::Range;

/// The part of a file that holds one module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chunk<'t> {
    /// The line that opens it, without its line end; `None` for the start of the file.
    pub header: Option<&'t str>,
    /// Its bytes after the header, for [`Module::parse_range`](crate::Module::parse_range).
    pub range: Range<usize>,
}

/// Cuts `text` at each `// -----// IR Dump` header and, with `split`, at each `// -----` line.
/// Blank text before a first dump header is no chunk.
pub fn chunks(text: &str, split: bool) -> Vec<Chunk<'_>> {
    const MARKER: &str = "// -----";
    let mut chunks = vec![Chunk { header: None, range: 0..text.len() }];
    for at in memchr::memmem::find_iter(text.as_bytes(), MARKER) {
        if text[..at]
            .trim_end_matches([' ', '\t'])
            .bytes()
            .next_back()
            .is_some_and(|byte| byte != b'\n')
        {
            continue;
        }
        let end = text[at..].find('\n').map_or(text.len(), |offset| at + offset + 1);
        let header = text[at..end].trim_end();
        let is_dump = header[MARKER.len()..].starts_with("// IR Dump");
        if is_dump || split && header == MARKER {
            let last = chunks.len() - 1;
            chunks[last].range.end = at;
            chunks
                .pop_if(|first| is_dump && first.header.is_none() && text[..at].trim().is_empty());
            chunks.push(Chunk { header: Some(header), range: end..text.len() });
        }
    }
    chunks
}
