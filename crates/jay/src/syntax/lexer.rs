//! Splitting text into tokens.

use casuist_core::{SourceId, Span};

use super::{Dialect, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Integer,
    Name,
    /// A keyword or a sign.
    Reserved,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub span: Span,
}

const KEYWORDS: &[&str] = &[
    "and", "else", "false", "fun", "function", "if", "in", "input", "let", "not", "or", "rec",
    "then", "true", "with", "_",
];
const JAY_KEYWORDS: &[&str] = &["assert", "assume", "bool", "end", "int", "match"];

/// Each comes before those that it begins with.
const SIGNS: &[&str] = &[
    "->", "::", "==", "<>", "<=", ">=", "<", ">", "=", "+", "-", "*", "/", "%", "(", ")", "{", "}",
    "[", "]", ",", ".", "|", "`",
];
const JAY_SIGNS: &[&str] = &["::", "<>", ">=", ">", "[", "]", "|", "`"];

/// The last token is [`Kind::End`].
pub(super) fn tokens(
    text: &str,
    source: SourceId,
    dialect: Dialect,
) -> Result<Vec<Token<'_>>, Problem> {
    let span = |start: usize, length: usize| Span {
        source,
        start: start as u32,
        end: (start + length) as u32,
    };
    let (mut tokens, mut at) = (Vec::<Token>::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let run =
            |goes_on: fn(char) -> bool| &rest[..rest.find(|c| !goes_on(c)).unwrap_or(rest.len())];
        let (kind, word) = match first {
            '#' => (None, run(|c| c != '\n')),
            _ if first.is_whitespace() => (None, run(char::is_whitespace)),
            '0'..='9' => (Some(Kind::Integer), run(|c| c.is_ascii_digit())),
            'a'..='z' | 'A'..='Z' | '_' => {
                let word = run(|c| c.is_ascii_alphanumeric() || c == '_');
                let is_keyword = KEYWORDS.contains(&word)
                    || (dialect == Dialect::Jay && JAY_KEYWORDS.contains(&word));
                (Some(if is_keyword { Kind::Reserved } else { Kind::Name }), word)
            }
            _ => match SIGNS.iter().find(|sign| rest.starts_with(**sign)) {
                Some(sign) if dialect == Dialect::Natodefa && JAY_SIGNS.contains(sign) => {
                    let message = format!("natodefa has no `{sign}`");
                    let help = Some("it belongs to Jay, whose files end in .jay".into());
                    return Err(Problem { span: span(at, sign.len()), message, help });
                }
                Some(sign) => (Some(Kind::Reserved), *sign),
                None => {
                    let message = format!("unexpected character `{}`", first.escape_debug());
                    return Err(Problem::new(span(at, first.len_utf8()), message));
                }
            },
        };
        tokens.extend(kind.map(|kind| Token { kind, text: word, span: span(at, word.len()) }));
        at += word.len();
    }
    let end = tokens.last().map_or(0, |last| last.span.end as usize);
    tokens.push(Token { kind: Kind::End, text: "", span: span(end, 0) });
    Ok(tokens)
}
