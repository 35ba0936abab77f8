//! Tokens with what layout needs to know of them: comments, spacing, partners and widths.

use std::ops::{Index, Range};

use rewarp_syntax::token::Token::{self, *};
use rewarp_syntax::{SyntaxError, tokenize};

pub(crate) struct Piece<'t> {
    pub token: Token<'t>,
    pub text: &'t str,
    pub gap: Gap<'t>,
    /// Whether a space parts it from the piece before, when both are on one line.
    pub spaced: bool,
    /// The closing bracket of an opening one, and else the piece itself.
    pub last: usize,
    /// Inside an item made of clauses, which has no expressions.
    pub in_clauses: bool,
    /// The columns and the forced line breaks before this piece, if the file were one line.
    column: usize,
    breaks: usize,
}

/// What stands between a token and the one before it.
#[derive(Default)]
pub(crate) struct Gap<'t> {
    /// The comment that ends the line of the token before.
    pub trailing: Option<&'t str>,
    /// The lines in between: comments, and `""` for a run of blank ones.
    pub lines: Vec<&'t str>,
    has_newline: bool,
}

/// Those of a file, and then an empty one that holds the last comments.
pub(crate) struct Pieces<'t>(Vec<Piece<'t>>);

impl<'t> Gap<'t> {
    fn new(text: &'t str, opens_file: bool) -> Self {
        let comment = |line: &'t str| line.find("//").map(|at| line[at..].trim_end());
        let mut lines = text.split('\n').peekable();
        let trailing = if opens_file { None } else { lines.next().and_then(comment) };
        let mut gap = Gap { trailing, lines: Vec::new(), has_newline: text.contains('\n') };
        while let Some(line) = lines.next() {
            let is_blank = line.trim().is_empty() && lines.peek().is_some();
            gap.lines.extend(comment(line).or(is_blank.then_some("")));
        }
        gap.lines.dedup_by(|line, above| line.is_empty() && above.is_empty());
        gap
    }

    pub fn has_comments(&self) -> bool {
        self.trailing.is_some() || self.lines.iter().any(|line| !line.is_empty())
    }
}

impl Piece<'_> {
    /// The word of an opening angle bracket, which comes before [`Self::text`].
    pub fn prefix(&self) -> &'static str {
        if let AngleOpen(word) = self.token { word } else { "" }
    }

    pub fn width(&self) -> usize {
        self.prefix().len() + self.text.chars().take_while(|&next| next != '\n').count()
    }
}

impl<'t> Pieces<'t> {
    pub fn new(text: &'t str) -> Result<Self, SyntaxError> {
        let mut tokens = tokenize(0, text)?;
        tokens.push((text.len(), Invalid, text.len()));
        let (mut pieces, mut gap_start) = (Vec::new(), 0);
        for (index, &(start, token, end)) in tokens.iter().enumerate() {
            if token == Comma && closes(tokens[index + 1].1) && !needs_comma(pieces.last()) {
                continue;
            }
            // Space and comments may stand between a word and its angle bracket.
            let start = if matches!(token, AngleOpen(_)) { end - 1 } else { start };
            pieces.push(Piece {
                token,
                text: &text[start..end],
                gap: Gap::new(&text[gap_start..start], pieces.is_empty()),
                spaced: false,
                last: pieces.len(),
                in_clauses: false,
                column: 0,
                breaks: 0,
            });
            gap_start = end;
        }
        let mut pieces = Pieces(pieces);
        pieces.pair_brackets();
        pieces.mark_clauses();
        pieces.measure();
        Ok(pieces)
    }

    pub fn tokens(&self) -> impl Iterator<Item = Token<'t>> {
        self.0.iter().map(|piece| piece.token)
    }

    /// All but the empty last one.
    pub fn all(&self) -> Range<usize> {
        0..self.0.len() - 1
    }

    /// The columns that a range takes on one line, whether or not it may stand on one.
    pub fn width(&self, range: &Range<usize>) -> usize {
        match range.clone().last() {
            Some(last) => self[last].column + self[last].width() - self[range.start].column,
            None => 0,
        }
    }

    /// Whether a comment or the author's line break lies inside a range.
    pub fn must_break(&self, range: &Range<usize>) -> bool {
        range.clone().last().is_some_and(|last| self[last].breaks > self[range.start].breaks)
    }

    /// The pieces of a range that are in no bracket of it. A bracket counts as its opening piece.
    pub fn outermost(&self, range: &Range<usize>) -> impl Iterator<Item = usize> + use<'_, 't> {
        let end = range.end;
        std::iter::successors(Some(range.start), |&at| Some(self.0.get(at)?.last + 1))
            .take_while(move |&at| at < end)
    }

    pub fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self[open].last
    }

    /// Whether what follows this piece applies to an operand, as in `a - b`, `a[b]` and `a(b)`.
    pub fn ends_operand(&self, at: usize) -> bool {
        let token = self[at].token;
        closes(token) || matches!(token, Word(_) | Int(_) | Float(_) | String(_) | Present)
    }

    fn pair_brackets(&mut self) {
        let mut open = Vec::new();
        for at in self.all() {
            let in_generics = open.last().is_some_and(|&at| self[at].token == AngleOpen(""));
            match self[at].token {
                Less if at >= 2 && names_function(self[at - 2].token) => {
                    self.0[at].token = AngleOpen("")
                }
                Greater if in_generics => self.0[at].token = AngleClose,
                _ => {}
            }
            if opens(self[at].token) {
                open.push(at);
            } else if let Some(opener) = open.pop_if(|_| closes(self[at].token)) {
                self.0[opener].last = at;
            }
        }
    }

    fn mark_clauses(&mut self) {
        for item in self.statements(&self.all()) {
            let in_clauses =
                matches!(self[item.start].token, Declare(_) | Keyword("Hint" | "Pass" | "Test"));
            self.0[item.clone()].iter_mut().for_each(|piece| piece.in_clauses = in_clauses);
            let body = self.find(&item, &[BraceOpen]).pop().filter(|_| in_clauses);
            for clause in body.map(|open| self.statements(&self.inside(open))).unwrap_or_default() {
                if matches!(self[clause.start].token, ClauseHead(_)) {
                    self.0[clause].iter_mut().for_each(|piece| piece.in_clauses = false);
                }
            }
        }
    }

    fn measure(&mut self) {
        let mut attrs_ends = Vec::new();
        for at in 1..self.0.len() {
            let (before, piece) = (&self[at - 1], &self[at]);
            attrs_ends.extend((before.token == AttrsOpen).then_some(before.last));
            let spaced = attrs_ends.pop_if(|end| *end == at).is_none() && self.is_spaced(at);
            let stays_open = piece.gap.has_newline
                && matches!(before.token, BraceOpen | BracketOpen)
                && before.last != at;
            let breaks = stays_open || piece.gap.has_comments() || before.text.contains('\n');
            (self.0[at].spaced, self.0[at].column, self.0[at].breaks) = (
                spaced,
                before.column + before.width() + usize::from(spaced),
                before.breaks + usize::from(breaks),
            );
        }
    }

    fn is_spaced(&self, at: usize) -> bool {
        let in_clauses = self[at].in_clauses;
        match (self[at - 1].token, self[at].token) {
            (ParenOpen | BracketOpen | AttrsOpen | AngleOpen(_) | Dot | DotDot | Bang, _) => false,
            (_, ParenClose | BracketClose | AngleClose | AngleOpen("")) => false,
            (_, Comma | Semicolon | Colon | Dot | Question | Present) | (BraceOpen, BraceClose) => {
                false
            }
            (Minus, _) => !in_clauses && at >= 2 && self.ends_operand(at - 2),
            (before, DotDot) => before == Comma,
            (_, Star) => !in_clauses,
            (Word(_), ParenOpen) if at >= 2 && self[at - 2].token == Keyword("explore") => true,
            (before, ParenOpen) => !self.ends_operand(at - 1) && !names_function(before),
            (_, BracketOpen) => in_clauses || !self.ends_operand(at - 1),
            _ => true,
        }
    }
}

impl<'t> Index<usize> for Pieces<'t> {
    type Output = Piece<'t>;

    fn index(&self, at: usize) -> &Piece<'t> {
        &self.0[at]
    }
}

pub(crate) fn opens(token: Token<'_>) -> bool {
    matches!(token, ParenOpen | BracketOpen | BraceOpen | AttrsOpen | AngleOpen(_))
}

fn closes(token: Token<'_>) -> bool {
    matches!(token, ParenClose | BracketClose | BraceClose | AngleClose)
}

pub(crate) fn names_function(token: Token<'_>) -> bool {
    matches!(
        token,
        Keyword("fn" | "Constraint" | "Rewrite" | "Analysis" | "Property" | "Interface")
    )
}

/// A reserved word is a name only because a comma follows it.
fn needs_comma(before: Option<&Piece<'_>>) -> bool {
    let alone = before.and_then(|piece| tokenize(0, piece.text).ok());
    matches!(alone.as_deref(), Some([(_, Keyword(_), _)]))
}
