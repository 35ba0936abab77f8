//! Files that hold several modules: lit tests, and dumps taken between passes.

use std::fmt;
use std::ops::Range;

const MARKER: &str = "// -----";

/// The part of a file that holds one module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chunk<'t> {
    /// The line that opens it, without its line end; `None` for the start of the file.
    pub header: Option<&'t str>,
    /// What the header says, if it is that of a dump.
    pub pass: Option<PassHeader<'t>>,
    /// Its bytes after the header, for [`Module::parse_range`](crate::Module::parse_range).
    pub range: Range<usize>,
}

/// When a compiler printed one part of a dump. `Display` gives, say, `before cse`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassHeader<'t> {
    /// The pass as a command line names it, such as `cse`; without such a name, its class or step.
    pub name: &'t str,
    /// Is this the IR that the pass made, rather than the IR that it was given?
    pub is_after: bool,
    /// Did the pass fail?
    pub failed: bool,
    /// Is this a step inside a pass, as Triton's pipeliner prints them?
    pub is_internal: bool,
    /// The op that the pass ran on, such as `tt.func`, if the header names it.
    pub anchor: Option<&'t str>,
}

impl<'t> PassHeader<'t> {
    /// MLIR writes `Class (name)` or, since LLVM 23, `Class: name{options}`.
    fn parse(header: &'t str) -> Option<PassHeader<'t>> {
        let (owner, rest) =
            header.strip_prefix(MARKER)?.strip_prefix("//")?.split_once("IR Dump")?;
        let rest = rest.trim_end_matches(['/', '-', ' ']).trim_start();
        let (when, rest) = rest.split_once(' ').unwrap_or((rest, ""));
        let (pass, anchor) = match rest.rsplit_once(" ('") {
            Some((pass, anchor)) => (pass, anchor.split('\'').next()),
            None => (rest, None),
        };
        let (class, argument) = pass
            .split_once(": ")
            .or_else(|| pass.strip_suffix(')')?.rsplit_once(" ("))
            .unwrap_or((pass, ""));
        let argument = argument.split(['{', ' ']).next().filter(|name| !name.is_empty());
        Some(PassHeader {
            name: argument.unwrap_or(class).trim(),
            is_after: when.starts_with("After"),
            failed: class.ends_with(" Failed") || pass.ends_with(" Failed"),
            is_internal: !owner.trim().is_empty(),
            anchor,
        })
    }
}

impl fmt::Display for PassHeader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", if self.is_after { "after" } else { "before" }, self.name)
    }
}

impl Chunk<'_> {
    /// Ends the chunk at an offset, and returns what followed, if anything did.
    pub fn split_off(&mut self, offset: usize) -> Option<Self> {
        let rest = offset..std::mem::replace(&mut self.range.end, offset);
        (!rest.is_empty()).then_some(Chunk { header: None, pass: None, range: rest })
    }
}

/// Cuts `text` at each `// -----// IR Dump` header and, with `split`, at each `// -----` line.
/// Blank text before a first dump header is no chunk.
pub fn chunks(text: &str, split: bool) -> Vec<Chunk<'_>> {
    let mut chunks = vec![Chunk { header: None, pass: None, range: 0..text.len() }];
    for at in memchr::memmem::find_iter(text.as_bytes(), MARKER) {
        let before = text[..at].trim_end_matches([' ', '\t']);
        if !before.is_empty() && !before.ends_with('\n') {
            continue;
        }
        let end = text[at..].find('\n').map_or(text.len(), |offset| at + offset + 1);
        let header = text[at..end].trim_end();
        let pass = PassHeader::parse(header);
        if pass.is_some() || split && header == MARKER {
            let last = chunks.len() - 1;
            chunks[last].range.end = at;
            chunks.pop_if(|first| {
                pass.is_some() && first.header.is_none() && text[..at].trim().is_empty()
            });
            chunks.push(Chunk { header: Some(header), pass, range: end..text.len() });
        }
    }
    chunks
}
