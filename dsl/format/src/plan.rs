//! Where a run of tokens breaks if it is too long for one line. Nothing here depends on columns.

use std::ops::Range;

use rewarp_syntax::token::Token::{self, *};

use crate::pieces::{Pieces, names_function, opens};

/// Breaking a bracket that holds no more than this, as in `x[0]`, would gain nothing.
const TINY: usize = 4;

pub(crate) enum Plan {
    /// Heads that each end in a block, as in `if a { } else { }`. Holds the opening braces.
    Blocks(Vec<usize>),
    /// What starts at this piece is the value of what comes before it.
    Attach(usize),
    /// Each of these pieces starts a line.
    Stack(Vec<usize>),
    /// Any of these pieces may start a line.
    Fill(Vec<usize>),
    /// The bracket that opens here gets lines of its own.
    Bracket(usize),
    Unbreakable,
}

/// What a bracket holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    Statements,
    /// Parted by commas, which may also follow the last.
    Elements,
    Comprehension,
    /// An index, one thing in parentheses, or what stands in angle brackets.
    Single,
}

/// The operators, loosest first. `is` and `..` are never worth a break.
const OPERATORS: &[&[Token<'_>]] = &[
    &[Or],
    &[And],
    &[Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, Keyword("in")],
    &[OrElse],
    &[Plus, Minus],
    &[Star, Slash, Percent],
];

impl Pieces<'_> {
    /// The items of a file, or the statements or clauses of a block.
    pub fn statements(&self, range: &Range<usize>) -> Vec<Range<usize>> {
        let (mut statements, mut start, mut may_have_guard) = (Vec::new(), range.start, false);
        for at in self.outermost(range) {
            let after = self[at].last + 1;
            may_have_guard |= matches!(self[at].token, Keyword("replace" | "erase"));
            let ends = match (self[at].token, self[after].token) {
                (_, Semicolon) => false,
                (Semicolon | Fence(_), _) => true,
                (BraceOpen, Keyword("where")) => !may_have_guard,
                (BraceOpen, Keyword("else" | "with" | "do" | "in" | "is" | "then" | "from")) => {
                    false
                }
                (
                    BraceOpen,
                    Word(_) | Keyword(_) | AngleOpen(_) | Declare(_) | ClauseHead(_) | Include
                    | Edition,
                ) => true,
                _ => at > start && matches!(self[start].token, Include | Edition),
            };
            if ends || after == range.end {
                statements.push(start..after);
                (start, may_have_guard) = (after, false);
            }
        }
        statements
    }

    /// The outermost pieces that are among `tokens`, but for the first piece of the range.
    pub fn find(&self, range: &Range<usize>, tokens: &[Token<'_>]) -> Vec<usize> {
        self.outermost(range).skip(1).filter(|&at| tokens.contains(&self[at].token)).collect()
    }

    /// The pieces that follow an outermost comma.
    pub fn after_commas(&self, range: &Range<usize>) -> Vec<usize> {
        let starts = self.find(range, &[Comma]).into_iter().map(|comma| comma + 1);
        starts.filter(|&start| start < range.end).collect()
    }

    /// The pieces that start the `for`, `if` and `let` clauses of a comprehension.
    pub fn generators(&self, range: &Range<usize>) -> Vec<usize> {
        let mut starts = self.find(range, &[Keyword("for"), Keyword("if"), Keyword("let")]);
        starts.drain(..starts.iter().take_while(|&&at| self[at].token != Keyword("for")).count());
        starts
    }

    pub fn content(&self, open: usize) -> Content {
        let inside = self.inside(open);
        let has = |token| !self.find(&inside, &[token]).is_empty();
        let is_index = self.ends_operand(open - 1) && !self[open].in_clauses;
        match self[open].token {
            BraceOpen if has(FatArrow) && !has(Semicolon) => Content::Elements,
            BraceOpen => Content::Statements,
            AngleOpen(_) => Content::Single,
            _ if has(Keyword("for")) => Content::Comprehension,
            BracketOpen if is_index || self[open + 1].token == Colon => Content::Single,
            ParenOpen if !has(Comma) => Content::Single,
            _ => Content::Elements,
        }
    }

    pub fn plan(&self, range: &Range<usize>) -> Plan {
        (self.blocks(range))
            .or_else(|| self.by_keywords(range))
            .or_else(|| self.by_operators(range))
            .or_else(|| self.by_brackets(range))
            .unwrap_or(Plan::Unbreakable)
    }

    /// The bracket that can hold all of a range's line breaks, so that its start stays in place.
    pub fn opening(&self, range: &Range<usize>) -> Option<usize> {
        match self.plan(range) {
            Plan::Bracket(open) => Some(open),
            Plan::Blocks(braces) => braces.first().copied(),
            Plan::Attach(at) if !self.is_linking_word(at) => self.opening(&(at..range.end)),
            _ => None,
        }
    }

    /// Whether a keyword joins two parts of a statement, as `with` does, and so leads its own line.
    pub fn is_linking_word(&self, at: usize) -> bool {
        matches!(self[at].token, Keyword(_)) && self.ends_operand(at - 1)
    }

    fn blocks(&self, range: &Range<usize>) -> Option<Plan> {
        let first = &self[range.start];
        let has_blocks = first.in_clauses
            || names_function(first.token)
            || matches!(
                first.token,
                ClauseHead(_)
                    | Keyword(
                        "Pattern"
                            | "if"
                            | "for"
                            | "while"
                            | "at"
                            | "rewrite"
                            | "fire"
                            | "explore"
                            | "minimize"
                    )
            );
        let mut braces = self.find(range, &[BraceOpen]);
        braces.retain(|&open| self.content(open) == Content::Statements);
        let is_last = |&open: &usize| self[open].last + 1 == range.end;
        let is_value = !self.find(range, &[FatArrow, Keyword("then")]).is_empty();
        (has_blocks && !is_value && braces.last().is_some_and(is_last))
            .then_some(Plan::Blocks(braces))
    }

    fn by_keywords(&self, range: &Range<usize>) -> Option<Plan> {
        let find =
            |tokens: &[Token<'_>]| Some(self.find(range, tokens)).filter(|all| !all.is_empty());
        let first = |tokens: &[Token<'_>]| find(tokens).map(|all| all[0]);
        let after =
            |tokens: &[Token<'_>]| first(tokens).map(|at| at + 1).filter(|&at| at < range.end);
        let commas = Some(self.after_commas(range)).filter(|all| !all.is_empty());
        let start = self[range.start].token;
        let conditional = first(&[Keyword("then")]).is_some();
        let value = match start {
            _ if self[range.start].in_clauses => return commas.map(Plan::Fill),
            Keyword("replace" | "erase") => {
                first(&[Keyword("where")]).or_else(|| first(&[Keyword("with")]))
            }
            Keyword("pay" | "require") if !conditional => {
                return find(&[Keyword("for"), Keyword("if"), Keyword("else")]).map(Plan::Stack);
            }
            Keyword("where") => first(&[Keyword("else")]),
            ClauseHead(_) if !conditional && first(&[Keyword("else")]).is_some() => {
                first(&[Keyword("else")])
            }
            Keyword("if" | "else") if conditional => None,
            _ => after(&[Assign, PlusAssign, FatArrow]).map(|value| {
                let is_function = names_function(self[value].token);
                after(&[FatArrow]).filter(|_| is_function).unwrap_or(value)
            }),
        };
        (value.map(Plan::Attach))
            .or_else(|| find(&[Keyword("else")]).map(Plan::Stack))
            .or_else(|| after(&[Keyword("then")]).map(Plan::Attach))
            .or_else(|| commas.map(Plan::Fill))
            .or_else(|| {
                let guard = first(&[Keyword("if"), Keyword("from")]);
                guard
                    .filter(|&at| self.is_linking_word(at) && first(&[And, Or]).is_none())
                    .map(Plan::Attach)
            })
    }

    fn by_operators(&self, range: &Range<usize>) -> Option<Plan> {
        let has_brace = !self.find(range, &[BraceOpen]).is_empty();
        let levels = match () {
            _ if self[range.start].in_clauses => &[],
            _ if has_brace => &OPERATORS[..2],
            _ => OPERATORS,
        };
        let is_loop = matches!(self[range.start].token, Keyword("for" | "explore"));
        let loop_source = self.find(range, &[Keyword("in")]).first().copied().filter(|_| is_loop);
        for (level, operators) in levels.iter().enumerate() {
            let mut found = self.find(range, operators);
            found.retain(|&at| self.ends_operand(at - 1) && Some(at) != loop_source);
            match found[..] {
                [] => {}
                [only] if level >= 2 => return Some(Plan::Attach(only)),
                _ if matches!(operators[0], Plus | Star) => return Some(Plan::Fill(found)),
                _ => return Some(Plan::Stack(found)),
            }
        }
        let bars = self.find(range, &[Bar]);
        let has_fields = self[range.start].in_clauses && self.by_brackets(range).is_some();
        (!bars.is_empty() && !has_brace && !has_fields).then_some(Plan::Fill(bars))
    }

    /// The last braces if there are any, and else the widest brackets, with angles as a last resort.
    fn by_brackets(&self, range: &Range<usize>) -> Option<Plan> {
        let brackets = self.outermost(range).filter(|&at| opens(self[at].token));
        let worth_it = brackets.filter(|&open| {
            self.width(&self.inside(open)) > TINY || self.must_break(&(open..self[open].last + 1))
        });
        let best = worth_it.max_by_key(|&open| match self[open].token {
            BraceOpen => (2, 0),
            AngleOpen(_) => (0, self.width(&self.inside(open))),
            _ => (1, self.width(&self.inside(open))),
        });
        best.map(Plan::Bracket)
    }
}
