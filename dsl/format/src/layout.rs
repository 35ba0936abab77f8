//! Carries out plans, choosing by what fits on the line.
//!
//! A range that is found to fit is always written on one line. So a bracket that a first run opens,
//! and that a second run must therefore keep open, changes no choice: formatting is idempotent.

use std::ops::Range;

use rewarp_syntax::token::Token::{
    Arrow, AttrsOpen, BracketOpen, Colon, Comma, FatArrow, ParenClose, ParenOpen, Semicolon,
};

use crate::page::{INDENT, Page, Place};
use crate::pieces::{Pieces, names_function};
use crate::plan::{Content, Plan};

/// Elements up to this wide share lines, if none holds a bracket.
const SHORT: usize = 20;

struct Layout<'p, 't> {
    pieces: &'p Pieces<'t>,
    page: Page<'p, 't>,
}

pub(crate) fn file(pieces: &Pieces<'_>) -> String {
    let mut layout = Layout { pieces, page: Page::new(pieces) };
    layout.statements(&pieces.all(), 0);
    layout.page.break_before(pieces.all().end, 0, Place::End);
    layout.page.text.trim_start_matches('\n').to_owned()
}

/// Cuts a range before each of `starts`.
fn parts(range: &Range<usize>, starts: &[usize]) -> Vec<Range<usize>> {
    let ends = starts.iter().chain([&range.end]);
    [&range.start].into_iter().chain(starts).zip(ends).map(|(&start, &end)| start..end).collect()
}

impl Layout<'_, '_> {
    fn statements(&mut self, range: &Range<usize>, indent: usize) {
        for statement in self.pieces.statements(range) {
            let place = if statement.start == range.start { Place::Start } else { Place::Between };
            self.page.break_before(statement.start, indent, place);
            self.run(statement, 0, INDENT);
        }
    }

    /// Writes a range that `tail` columns will follow. Its further lines are indented by `step`.
    fn run(&mut self, range: Range<usize>, tail: usize, step: usize) {
        let pieces = self.pieces;
        if range.len() <= 1 || self.page.fits(&range, tail) {
            return self.page.flat(range);
        }
        let last = range.end - 1;
        if matches!(pieces[last].token, Semicolon | Comma) {
            self.run(range.start..last, tail + 1, step);
            return self.page.flat(last..range.end);
        }
        let hanging = self.page.indent + step;
        stacker::maybe_grow(64 << 10, 1 << 20, || match pieces.plan(&range) {
            Plan::Blocks(braces) => self.blocks(range.start, &braces),
            Plan::Attach(at) => self.attach(range, at, tail, step.max(INDENT)),
            Plan::Stack(starts) => self.lines(&parts(&range, &starts), hanging, tail, false),
            Plan::Fill(starts) => self.lines(&parts(&range, &starts), hanging, tail, true),
            Plan::Bracket(open) => self.around_bracket(range, open, tail, step.max(INDENT)),
            Plan::Unbreakable => self.page.flat(range),
        });
    }

    /// A head's further lines are indented twice, to set them apart from its block.
    fn blocks(&mut self, mut start: usize, braces: &[usize]) {
        let indent = self.page.indent;
        for &open in braces {
            self.run(start..open, " {".len(), 2 * INDENT);
            self.open_bracket(open, indent);
            start = self.pieces[open].last + 1;
        }
    }

    /// A value goes on the same line, or else whole on the next, or else around its bracket.
    fn attach(&mut self, range: Range<usize>, at: usize, tail: usize, step: usize) {
        let (indent, value) = (self.page.indent, at..range.end);
        let is_body = self.pieces[at - 1].token == FatArrow;
        let head_step = if is_body || step > INDENT { 2 * INDENT } else { INDENT };
        self.run(range.start..at, 0, head_step);
        if self.page.fits(&value, tail) {
            return self.page.flat(value);
        }
        let fits_below = self.page.fits_at(indent + step, &value, tail);
        let may_hug = !fits_below && self.page.indent == indent;
        match self.pieces.opening(&value) {
            Some(open) if may_hug && self.page.fits(&(at..open + 1), 0) => {
                self.hug(value, open, tail)
            }
            _ => {
                self.page.break_before(at, indent + step, Place::Start);
                self.run(value, tail, if self.pieces.is_linking_word(at) { INDENT } else { 0 });
            }
        }
    }

    /// The first part continues this line. With `share`, so does any other that fits.
    fn lines(&mut self, parts: &[Range<usize>], indent: usize, tail: usize, share: bool) {
        for (index, part) in parts.iter().enumerate() {
            let tail = if index + 1 == parts.len() { tail } else { 0 };
            if index > 0 && !(share && self.page.fits(part, tail)) {
                let is_element = self.pieces[part.start - 1].token == Comma;
                let place = if is_element { Place::Between } else { Place::Start };
                self.page.break_before(part.start, indent, place);
            }
            self.run(part.clone(), tail, INDENT);
        }
    }

    fn around_bracket(&mut self, range: Range<usize>, open: usize, tail: usize, step: usize) {
        let (pieces, hanging) = (self.pieces, self.page.indent + step);
        // One break before an op's results or attributes is neater than an open bracket.
        let neat = pieces.find(&range, &[Arrow, AttrsOpen]).into_iter().rfind(|&at| {
            (pieces[at].token == Arrow || pieces[at - 1].token == ParenClose)
                && self.page.fits(&(range.start..at), 0)
                && self.page.fits_at(hanging, &(at..range.end), tail)
        });
        if let Some(at) = neat {
            return self.lines(&parts(&range, &[at]), hanging, tail, false);
        }
        let after = pieces[open].last + 1;
        self.run(range.start..open, pieces[open].width() + usize::from(pieces[open].spaced), step);
        match self.page.fits(&(open..range.end), tail) {
            true => self.page.flat(open..after),
            false => self.open_bracket(open, self.page.indent),
        }
        self.run(after..range.end, tail, step);
    }

    /// Writes a range with all its line breaks inside one bracket.
    fn hug(&mut self, range: Range<usize>, open: usize, tail: usize) {
        self.page.flat(range.start..open);
        self.open_bracket(open, self.page.indent);
        self.run(self.pieces[open].last + 1..range.end, tail, INDENT);
    }

    /// Writes a bracket whose content has lines of its own, and which closes at `indent`.
    fn open_bracket(&mut self, open: usize, indent: usize) {
        let pieces = self.pieces;
        let (inside, close, content) =
            (pieces.inside(open), pieces[open].last, pieces.content(open));
        if inside.is_empty() && !pieces[close].gap.has_comments() {
            return self.page.flat(open..close + 1);
        }
        if let Some(inner) = self.huggable_argument(open) {
            self.hug(open..close, inner, 1);
            return self.page.flat(close..close + 1);
        }
        self.page.flat(open..open + 1);
        if content == Content::Statements {
            self.statements(&inside, indent + INDENT);
        } else if !inside.is_empty() {
            self.page.break_before(inside.start, indent + INDENT, Place::Start);
            self.content(&inside, content);
        }
        self.page.break_before(close, indent + INDENT, Place::End);
        self.page.indent = indent;
        self.page.flat(close..close + 1);
    }

    fn content(&mut self, inside: &Range<usize>, content: Content) {
        let (pieces, indent) = (self.pieces, self.page.indent);
        match content {
            Content::Comprehension => {
                let mut starts = pieces.generators(inside);
                let value = inside.start..starts[0];
                let with_source = inside.start..starts.get(1).map_or(inside.end, |&next| next);
                if value.len() == 1 && self.page.fits(&with_source, 0) {
                    starts.remove(0);
                }
                self.lines(&parts(inside, &starts), indent, 0, false)
            }
            Content::Elements => {
                let elements = parts(inside, &pieces.after_commas(inside));
                let is_short = |element: &Range<usize>| {
                    pieces.width(element) <= SHORT
                        && !pieces[element.start].gap.has_comments()
                        && element.clone().all(|at| {
                            pieces[at].last == at && !matches!(pieces[at].token, Colon | FatArrow)
                        })
                };
                let is_declared =
                    pieces[inside.start].in_clauses && pieces[inside.start - 1].token == ParenOpen;
                self.lines(&elements, indent, 1, is_declared || elements.iter().all(is_short));
                if pieces[inside.end - 1].token != Comma {
                    self.page.write(",");
                }
            }
            Content::Single | Content::Statements => self.run(inside.clone(), 0, 0),
        }
    }

    /// The bracket that ends an only element, or a function given last, if it should open on this line.
    fn huggable_argument(&self, open: usize) -> Option<usize> {
        let pieces = self.pieces;
        let (inside, close) = (pieces.inside(open), pieces[open].last);
        let may_hug = matches!(
            (pieces[open].token, pieces.content(open)),
            (ParenOpen | BracketOpen, Content::Elements) | (ParenOpen, Content::Single)
        );
        if !may_hug || inside.is_empty() || pieces[open].in_clauses {
            return None;
        }
        let start = pieces.after_commas(&inside).pop().unwrap_or(inside.start);
        let fits_below = self.page.fits_at(self.page.indent + INDENT, &(start..close), 1);
        pieces.opening(&(start..close)).filter(|&inner| {
            (start == inside.start || names_function(pieces[start].token))
                && (inner == start || !fits_below)
                && pieces[inner].last + 1 == close
                && !pieces[close].gap.has_comments()
                && self.page.fits(&(open..inner + 1), 0)
        })
    }
}
