//! The output, written a token at a time. No comment is passed over.

use std::ops::Range;

use crate::pieces::Pieces;

pub(crate) const WIDTH: usize = 100;
pub(crate) const INDENT: usize = 2;

pub(crate) struct Page<'p, 't> {
    pieces: &'p Pieces<'t>,
    pub text: String,
    /// That of the line being written.
    pub indent: usize,
    /// `None` while that line is empty.
    column: Option<usize>,
}

/// Where a line break stands in its bracket, which decides the blank lines that it may keep.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Start,
    Between,
    End,
}

impl<'p, 't> Page<'p, 't> {
    pub fn new(pieces: &'p Pieces<'t>) -> Self {
        Page { pieces, text: String::new(), indent: 0, column: None }
    }

    /// Whether a range fits on the rest of this line, with `tail` columns to spare.
    pub fn fits(&self, range: &Range<usize>, tail: usize) -> bool {
        let first = &self.pieces[range.start];
        match self.column {
            None => self.fits_at(self.indent, range, tail),
            Some(column) => {
                !first.gap.has_comments()
                    && self.fits_at(column + usize::from(first.spaced), range, tail)
            }
        }
    }

    pub fn fits_at(&self, column: usize, range: &Range<usize>, tail: usize) -> bool {
        !self.pieces.must_break(range) && column + self.pieces.width(range) + tail <= WIDTH
    }

    /// Writes a range on one line, as far as its comments allow.
    pub fn flat(&mut self, range: Range<usize>) {
        for at in range {
            let piece = &self.pieces[at];
            if self.column.is_some() && piece.gap.has_comments() {
                self.break_before(at, self.indent + INDENT, Place::Start);
            }
            match self.column {
                None => self.write(&" ".repeat(self.indent)),
                Some(_) if piece.spaced => self.write(" "),
                Some(_) => {}
            }
            self.write(piece.prefix());
            self.write(piece.text);
        }
    }

    pub fn write(&mut self, text: &str) {
        self.text += text;
        self.column = Some(match text.rsplit_once('\n') {
            Some((_, last)) => last.chars().count(),
            None => self.column.unwrap_or(0) + text.chars().count(),
        });
    }

    /// Ends the line, and writes the comments that come before a piece.
    pub fn break_before(&mut self, at: usize, indent: usize, place: Place) {
        let gap = &self.pieces[at].gap;
        self.text.extend(gap.trailing.into_iter().flat_map(|comment| ["  ", comment]));
        self.text.extend(self.column.take().map(|_| '\n'));
        self.indent = indent;
        let mut lines = &gap.lines[..];
        match (place, lines) {
            (Place::Start, ["", rest @ ..]) | (Place::End, [rest @ .., ""]) => lines = rest,
            _ => {}
        }
        for line in lines {
            let indent = if line.is_empty() { 0 } else { indent };
            self.text.extend([&" ".repeat(indent), *line, "\n"]);
        }
    }
}
