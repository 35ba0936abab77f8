//! The tokens of MLIR text.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
pub(crate) enum Token {
    #[regex(r"[a-zA-Z_][a-zA-Z0-9_$.]*")]
    Word,
    /// `%name`, with any `#index`.
    #[regex(r"%([0-9]+|[a-zA-Z_$.\-][a-zA-Z0-9_$.\-]*)(#[0-9]+)?")]
    Value,
    #[regex(r"\^([0-9]+|[a-zA-Z_$.\-][a-zA-Z0-9_$.\-]*)")]
    Label,
    /// `#alias` or `#dialect.attribute`.
    #[regex(r"#([0-9]+|[a-zA-Z_$.][a-zA-Z0-9_$.\-]*)")]
    Hash,
    /// `!alias` or `!dialect.type`.
    #[regex(r"!([0-9]+|[a-zA-Z_$.][a-zA-Z0-9_$.\-]*)")]
    Bang,
    #[regex(r"@[a-zA-Z_][a-zA-Z0-9_$.]*")]
    #[regex(r#"@"([^"\\\n]|\\[^\n])*""#)]
    At,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    String,
    #[regex(r"[0-9]+|0x[0-9a-fA-F]+")]
    Integer,
    #[regex(r"[0-9]+\.[0-9]*([eE][+-]?[0-9]+)?")]
    Float,
    #[token("(")]
    LParen,
    #[token(")")]
    RParen,
    #[token("[")]
    LBracket,
    #[token("]")]
    RBracket,
    #[token("{")]
    LBrace,
    #[token("}")]
    RBrace,
    #[token("<")]
    Less,
    #[token(">")]
    Greater,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("=")]
    Equal,
    #[token("->")]
    Arrow,
    #[token("-")]
    Minus,
    #[token("{-#")]
    Resources,
    #[regex(r"[+*?|]|\.\.\.")]
    Operator,
    Invalid,
    End,
}

/// The length of the [`Token::Value`] that the text starts with, if that is of the plainest kind.
#[inline]
pub(super) fn plain_value(text: &[u8]) -> Option<usize> {
    let is_number = text.get(1)?.is_ascii_digit();
    let goes_on = |byte: &u8| {
        byte.is_ascii_digit() || !is_number && (byte.is_ascii_lowercase() || *byte == b'_')
    };
    let length = 1 + text[1..].iter().position(|byte| !goes_on(byte))?;
    (length > 1 && matches!(text[length], b' ' | b',' | b')' | b':' | b'\n')).then_some(length)
}
