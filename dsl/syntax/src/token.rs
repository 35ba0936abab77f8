//! The tokens of rule files. [`crate::tokenize`] refines some of them by their neighbours.

use logos::{Lexer, Logos};

/// One token. Those without a pattern come from [`crate::tokenize`] alone.
#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\r\n\f\u{a0}\u{feff}]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
pub enum Token<'t> {
    #[regex(
        r"[A-Za-z_\u{c0}-\u{1fff}\u{3040}-\u{d7ff}][A-Za-z0-9_\u{c0}-\u{1fff}\u{3040}-\u{d7ff}]*"
    )]
    // Such as the `2d_block_load` in an op's name.
    #[regex(r"[0-9][a-df-wyz][A-Za-z0-9_]*")]
    Word(&'t str),
    #[regex(r"[0-9][0-9_]*|0x[0-9a-fA-F]+")]
    Int(&'t str),
    #[regex(r"[0-9]+\.[0-9]+([eE][+-]?[0-9]+)?")]
    Float(&'t str),
    /// With its quotes and escapes as written.
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    String(&'t str),
    /// The text between `[{` and `}]`.
    #[token("[{", fence)]
    Fence(&'t str),

    #[token("#include")]
    Include,
    #[token("#edition")]
    Edition,
    #[token("(")]
    ParenOpen,
    #[token(")")]
    ParenClose,
    #[token("[")]
    BracketOpen,
    #[token("]")]
    BracketClose,
    #[token("{")]
    BraceOpen,
    #[token("}")]
    BraceClose,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token(".")]
    Dot,
    #[token("..")]
    DotDot,
    #[token("->")]
    Arrow,
    #[token("=>")]
    FatArrow,
    #[token("=")]
    Assign,
    #[token("+=")]
    PlusAssign,
    #[token("==")]
    Equal,
    #[token("!=")]
    NotEqual,
    #[token("<")]
    Less,
    #[token("<=")]
    LessEqual,
    #[token(">")]
    Greater,
    #[token(">=")]
    GreaterEqual,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("%")]
    Percent,
    #[token("!")]
    Bang,
    #[token("&&")]
    And,
    #[token("||")]
    Or,
    #[token("|")]
    Bar,
    #[token("?")]
    Question,
    #[token("??")]
    OrElse,

    /// A word where it acts as a keyword.
    Keyword(&'static str),
    /// `Op`, `Attr`, `Type`, `Enum`, `Dialect` or `extend` at the start of an item.
    Declare(&'static str),
    /// The name of an interface, where it starts a clause of a declaration.
    ClauseHead(&'t str),
    /// A word such as `op` or `Value` with the `<` after it.
    AngleOpen(&'static str),
    /// The `>` that closes an [`Token::AngleOpen`].
    AngleClose,
    /// The `{` of an attribute list, as opposed to a block's.
    AttrsOpen,
    /// The `!` right after an operand, as opposed to the one before.
    Present,
    /// Selects the grammar of signatures.
    SignatureStart,
    /// Text that is no token.
    Invalid,
}

/// Reads up to the brace that balances the opening one, since MLIR has `}]` of its own.
fn fence<'t>(lexer: &mut Lexer<'t, Token<'t>>) -> Option<&'t str> {
    let text = lexer.remainder();
    let bytes = text.as_bytes();
    let (mut depth, mut at) = (0usize, 0);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'}' if depth == 0 && bytes.get(at + 1) == Some(&b']') => {
                lexer.bump(at + 2);
                return Some(&text[..at]);
            }
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            b'/' if bytes.get(at + 1) == Some(&b'/') => {
                at += bytes[at..].iter().take_while(|&&next| next != b'\n').count();
            }
            b'"' => {
                at += 1;
                while bytes.get(at).is_some_and(|next| !matches!(next, b'"' | b'\n')) {
                    at += 1 + usize::from(bytes[at] == b'\\');
                }
            }
            _ => {}
        }
        at += 1;
    }
    lexer.bump(text.len());
    None
}

/// The value of a string token, or `None` if it has an unknown escape.
pub(crate) fn unescape(quoted: &str) -> Option<String> {
    let mut rest = &quoted[1..quoted.len() - 1];
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        let (byte, length) = match escape.as_bytes().first()? {
            b'n' => (b'\n', 1),
            b't' => (b'\t', 1),
            &quote @ (b'"' | b'\\') => (quote, 1),
            _ => (u8::from_str_radix(escape.get(..2)?, 16).ok()?, 2),
        };
        bytes.push(byte);
        rest = &escape[length..];
    }
    bytes.extend_from_slice(rest.as_bytes());
    String::from_utf8(bytes).ok()
}

/// The value of an integer token. Hexadecimal gives any 64 bits.
pub(crate) fn integer(digits: &str) -> Option<i64> {
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok().map(u64::cast_signed),
        None => digits.replace('_', "").parse().ok(),
    }
}
