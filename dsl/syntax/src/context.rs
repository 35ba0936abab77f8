//! Refines tokens by their neighbours, which keeps the grammar LR(1) and new keywords contextual.
//! It also bounds the depth of the tree, so that later phases may recurse.

use std::sync::LazyLock;

use logos::Logos;

use crate::SyntaxError;
use crate::ast::Span;
use crate::token::Token;

/// The most levels that brackets and chains of operators may add up to.
pub const MAX_NESTING: usize = 600;

/// A token between its byte offsets.
pub type Located<'t> = (usize, Token<'t>, usize);

/// PDLL's keywords, which cannot be variables.
const RESERVED: &[&str] = &[
    "Constraint",
    "Pattern",
    "Rewrite",
    "erase",
    "let",
    "not",
    "replace",
    "return",
    "rewrite",
    "with",
];
/// Keywords only where an operand or a name follows.
const CONTEXTUAL: &[&str] = &[
    "at", "do", "else", "fn", "for", "from", "if", "in", "is", "match", "then", "var", "where",
    "while",
];
const ITEMS: &[&str] =
    &["Analysis", "Hint", "Interface", "Option", "Pass", "Property", "Test", "type"];
const DECLARATIONS: &[&str] = &["Attr", "Dialect", "Enum", "Op", "Type", "extend"];
/// Keywords only at the start of a statement, where no name or call could stand.
const STATEMENTS: &[&str] = &["explore", "fire", "minimize", "pay", "require", "visit"];
const ANGLED: &[&str] = &["Attr", "List", "Map", "Op", "Value", "ValueRange", "attr", "op", "type"];

/// A quick no for most words: does one of the lists have a word of this length and first letter?
fn may_be_listed(word: &str) -> bool {
    static LENGTHS: LazyLock<[u64; 256]> = LazyLock::new(|| {
        let mut lengths = [0; 256];
        for known in [RESERVED, CONTEXTUAL, STATEMENTS, ANGLED, &["Set"]].concat() {
            lengths[usize::from(known.as_bytes()[0])] |= 1 << known.len();
        }
        lengths
    });
    LENGTHS[usize::from(word.as_bytes()[0])] >> word.len().min(63) & 1 == 1
}

/// The tokens that the parser sees. Comments are the gaps between them.
pub fn tokenize(file: u32, text: &str) -> Result<Vec<Located<'_>>, SyntaxError> {
    tokenize_from(file, text, 0)
}

pub(crate) fn tokenize_from(
    file: u32,
    text: &str,
    from: usize,
) -> Result<Vec<Located<'_>>, SyntaxError> {
    let mut lexer = Token::lexer(text);
    lexer.bump(from);
    let lexed = lexer.spanned();
    let mut raw =
        lexed.map(|(token, at)| (at.start, token.unwrap_or(Token::Invalid), at.end)).peekable();
    let mut state =
        Refiner { tokens: Vec::with_capacity((text.len() - from) / 4), ..Refiner::default() };
    while let Some((start, token, end)) = raw.next() {
        let next = raw.peek().map(|&(_, token, _)| token);
        match token {
            Token::Word(word) => {
                state.before_binding = word == "explore" && starts_with_binding(&text[end..]);
                let refined = state.word(word, next);
                let angle = raw.next_if(|_| matches!(refined, Token::AngleOpen(_)));
                state.push(start, refined, angle.map_or(end, |(_, _, end)| end));
            }
            Token::Greater | Token::GreaterEqual
                if matches!(state.level.opener, Some(Token::AngleOpen(_))) =>
            {
                state.push(start, Token::AngleClose, start + 1);
                if token == Token::GreaterEqual {
                    state.push(start + 1, Token::Assign, end);
                }
            }
            Token::Float(digits) if state.previous() == Some(Token::Dot) => {
                let (outer, inner) = digits.split_once('.').unwrap_or_default();
                let dot = start + outer.len();
                state.push(start, Token::Int(outer), dot);
                state.push(dot, Token::Dot, dot + 1);
                state.push(dot + 1, Token::Int(inner), end);
            }
            Token::BraceOpen if state.after_op_head => state.push(start, Token::AttrsOpen, end),
            Token::Bang if state.operand_ends_at(start) => state.push(start, Token::Present, end),
            _ => state.push(start, token, end),
        }
        if state.outer.len() + state.level.height() > MAX_NESTING {
            let message = format!(
                "this is nested more than {MAX_NESTING} levels deep; name its parts with `let`"
            );
            return Err(SyntaxError::new(Span::new(file, start, end), message));
        }
    }
    Ok(state.tokens)
}

/// Whether the text starts with names in parentheses, and then `in`.
fn starts_with_binding(text: &str) -> bool {
    use Token::*;
    let mut tokens = Token::lexer(text).map_while(Result::ok);
    let end = tokens.find(|token| {
        !matches!(token, ParenOpen | ParenClose | Comma | Word(_)) || *token == Word("in")
    });
    end == Some(Word("in"))
}

/// What is known of the text inside one pair of brackets.
#[derive(Default)]
struct Level<'t> {
    opener: Option<Token<'t>>,
    /// Whether an attribute list may follow the closing bracket.
    in_op_head: bool,
    /// Tokens since the last separator, each of which may deepen the tree.
    run: usize,
    /// How many there were at the last `is`.
    run_at_is: usize,
    /// Whether an `if` expression is among them.
    has_then: bool,
    /// The height of the tallest brackets since the last separator.
    inner: usize,
    /// The height of the tallest part before that.
    earlier: usize,
}

impl Level<'_> {
    fn height(&self) -> usize {
        self.earlier.max(self.run + self.inner)
    }

    fn separate(&mut self) {
        *self = Level {
            opener: self.opener,
            in_op_head: self.in_op_head,
            earlier: self.height(),
            ..Level::default()
        };
    }
}

#[derive(Default)]
struct Refiner<'t> {
    tokens: Vec<Located<'t>>,
    level: Level<'t>,
    outer: Vec<Level<'t>>,
    after_op_head: bool,
    /// Inside an item made of clauses, where every word is a name.
    in_clauses: bool,
    in_declaration: bool,
    /// Inside a declaration's clause for an interface, the token that will end it.
    clause_end: Option<Token<'t>>,
    /// Contextual keywords that name a Constraint or Rewrite, as they may in PDLL.
    taken: Vec<&'static str>,
    /// The statements that an `explore` or a `minimize` in this item has made available.
    unlocked: &'static [&'static str],
    /// Whether the word being refined is followed by `(...) in`, which no call statement is.
    before_binding: bool,
}

impl<'t> Refiner<'t> {
    fn previous(&self) -> Option<Token<'t>> {
        self.tokens.last().map(|&(_, token, _)| token)
    }

    fn operand_ends_at(&self, offset: usize) -> bool {
        use Token::*;
        matches!(self.tokens.last(), Some(&(_, Word(_) | Int(_) | ParenClose | BracketClose, end)) if end == offset)
    }

    fn is_between_clauses(&self) -> bool {
        use Token::*;
        self.outer.len() == 1
            && matches!(self.previous(), Some(BraceOpen | BraceClose | Semicolon | Fence(_)))
    }

    fn word(&mut self, word: &'t str, next: Option<Token<'t>>) -> Token<'t> {
        use Token::*;
        let outer = self.outer.is_empty();
        if self.in_declaration
            && self.in_clauses
            && let Some(body @ (FatArrow | BraceOpen)) = next
            && self.is_between_clauses()
        {
            self.in_clauses = false;
            self.clause_end = Some(if body == FatArrow { Semicolon } else { BraceClose });
            return ClauseHead(word);
        }
        if !outer && !may_be_listed(word) {
            return Word(word);
        }
        let among = |words: &[&'static str]| words.iter().copied().find(|&known| known == word);
        let previous = self.previous();
        if outer && matches!(previous, None | Some(Semicolon | BraceClose | String(_) | Int(_))) {
            let item = among(DECLARATIONS).map(Declare).or(among(ITEMS).map(Keyword));
            let item = item.filter(|_| matches!(next, Some(Word(_) | String(_) | BraceOpen)));
            self.in_clauses = matches!(item, Some(Declare(_) | Keyword("Hint" | "Pass" | "Test")));
            (self.in_declaration, self.clause_end) = (matches!(item, Some(Declare(_))), None);
            if let Some(item) = item {
                return item;
            }
        }
        if previous == Some(Keyword("Interface")) && word == "all" && matches!(next, Some(Word(_)))
        {
            return Keyword("all");
        }
        if outer {
            self.unlocked = &[];
        }
        if word == "Set" {
            return self.set(previous, next);
        }
        let in_name = previous == Some(Dot) || (next == Some(Dot) && among(ANGLED).is_none());
        let is_label = matches!(next, Some(Assign | Colon | Comma | BraceClose));
        if self.in_clauses || in_name || is_label {
            return Word(word);
        }
        if let Some(angled) = among(ANGLED).filter(|_| next == Some(Less)) {
            return AngleOpen(angled);
        }
        let is_declared =
            matches!(previous, Some(Keyword("let" | "var" | "Pattern" | "Constraint" | "Rewrite")));
        let leads_operand = match next {
            Some(Word(next)) => next != "with",
            Some(
                Int(_) | Float(_) | String(_) | ParenOpen | BracketOpen | BraceOpen | Minus | Bang,
            ) => true,
            _ => false,
        };
        if let Some(keyword) = among(STATEMENTS) {
            let starts = !outer && matches!(previous, Some(Semicolon | BraceOpen | BraceClose));
            return self.statement(keyword, starts && leads_operand, next);
        }
        let in_place = match word {
            "from" => self.outer.is_empty() && previous != Some(FatArrow),
            "at" | "var" | "while" => matches!(previous, Some(Semicolon | BraceOpen | BraceClose)),
            _ => true,
        };
        if is_declared
            && next == Some(ParenOpen)
            && !matches!(previous, Some(Keyword("let" | "var")))
        {
            self.taken.extend(among(CONTEXTUAL).filter(|word| !self.taken.contains(word)));
        }
        let is_call = next == Some(ParenOpen) && self.taken.contains(&word);
        let contextual =
            among(CONTEXTUAL).filter(|_| leads_operand && in_place && !is_declared && !is_call);
        among(RESERVED).or(contextual).map_or(Word(word), Keyword)
    }

    /// `Set<` is a type, unless the file has used `Set` as a name.
    fn set(&mut self, previous: Option<Token<'t>>, next: Option<Token<'t>>) -> Token<'t> {
        let is_declared = matches!(previous, Some(Token::Keyword(_) | Token::Dot));
        if self.taken.contains(&"Set") {
            return Token::Word("Set");
        } else if next == Some(Token::Less) && !is_declared {
            return Token::AngleOpen("Set");
        }
        self.taken.push("Set");
        Token::Word("Set")
    }

    fn statement(
        &mut self,
        keyword: &'static str,
        is_placed: bool,
        next: Option<Token<'t>>,
    ) -> Token<'t> {
        let is_certain = match next {
            Some(Token::Word("if" | "in" | "is")) => false,
            Some(Token::ParenOpen) => self.before_binding,
            next => matches!(next, Some(Token::Word(_) | Token::Int(_) | Token::Float(_))),
        };
        if !is_placed || !(is_certain || self.unlocked.contains(&keyword)) {
            return Token::Word(keyword);
        }
        if matches!(keyword, "explore" | "minimize") {
            self.unlocked = &["pay", "require", "visit"];
        }
        Token::Keyword(keyword)
    }

    fn push(&mut self, start: usize, token: Token<'t>, end: usize) {
        use Token::*;
        let after_op_head = std::mem::take(&mut self.after_op_head);
        match token {
            ParenOpen | BracketOpen | BraceOpen | AttrsOpen | AngleOpen(_) => {
                let in_op_head = matches!(token, AngleOpen("op" | "attr"))
                    || (token == ParenOpen && after_op_head);
                let inner = Level { opener: Some(token), in_op_head, ..Level::default() };
                self.outer.push(std::mem::replace(&mut self.level, inner));
            }
            ParenClose | BracketClose | AngleClose => self.close(),
            BraceClose => {
                self.close_to_brace();
                self.close();
            }
            Semicolon => {
                self.close_to_brace();
                self.level.separate();
            }
            Comma | Fence(_) | Include => self.level.separate(),
            // Alternatives are a list, so their dots do not add up.
            Bar => self.level.run = self.level.run_at_is,
            Keyword("is") => {
                (self.level.run, self.level.run_at_is) = (self.level.run + 1, self.level.run + 1)
            }
            // The arms of an `if` statement are a list, however many there are.
            Keyword("if")
                if matches!(self.tokens[..], [.., (_, BraceClose, _), (_, Keyword("else"), _)])
                    && !self.level.has_then =>
            {
                self.level.separate()
            }
            Keyword("then") => (self.level.run, self.level.has_then) = (self.level.run + 1, true),
            Keyword("else" | "do" | "in") => self.level.run += 1,
            Keyword(_) | Declare(_) | ClauseHead(_) | Word(_)
                if self.previous() == Some(BraceClose) =>
            {
                self.level.separate()
            }
            Word(_) | Int(_) | Float(_) | String(_) => {}
            _ => self.level.run += 1,
        }
        if matches!(token, AngleClose) && matches!(self.previous(), Some(String(_))) {
            self.after_op_head = false;
        }
        if self.clause_end == Some(token) && self.outer.len() == 1 {
            (self.in_clauses, self.clause_end) = (true, None);
        }
        self.tokens.push((start, token, end));
    }

    fn close(&mut self) {
        if let Some(outer) = self.outer.pop() {
            let closed = std::mem::replace(&mut self.level, outer);
            self.level.inner = self.level.inner.max(closed.height());
            self.level.run += 1;
            self.after_op_head = closed.in_op_head;
        }
    }

    /// Forgets brackets that were left open, so that one slip does not spoil the rest of the file.
    fn close_to_brace(&mut self) {
        while !matches!(self.level.opener, None | Some(Token::BraceOpen | Token::AttrsOpen)) {
            self.close();
            self.after_op_head = false;
        }
    }
}
