//! Splitting text into tokens.

use casuist_core::{SourceId, Span};
use logos::Logos;

use super::{Dialect, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"\s+", skip(r"#[^\n]*", allow_greedy = true))]
pub(super) enum Kind {
    #[regex("[0-9]+")]
    Integer,
    #[regex("[a-zA-Z_][a-zA-Z0-9_]*")]
    Name,
    /// A keyword or a sign.
    #[regex(r"->|::|==|<>|<=|>=|[-<>=+*/%(){}\[\],.|`]")]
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
const JAY_SIGNS: &[&str] = &["::", "<>", ">=", ">", "[", "]", "|", "`"];

/// The last token is [`Kind::End`].
pub(super) fn tokens(
    text: &str,
    source: SourceId,
    dialect: Dialect,
) -> Result<Vec<Token<'_>>, Problem> {
    let mut tokens = Vec::<Token>::new();
    for (kind, range) in Kind::lexer(text).spanned() {
        let span = Span { source, start: range.start as u32, end: range.end as u32 };
        let text = &text[range];
        let kind = match (kind, dialect) {
            (Err(()), _) => {
                let message = format!("unexpected character `{}`", text.escape_debug());
                return Err(Problem::new(span, message));
            }
            (_, Dialect::Natodefa) if JAY_SIGNS.contains(&text) => {
                let message = format!("natodefa has no `{text}`");
                let help = Some("it belongs to Jay, whose files end in .jay".into());
                return Err(Problem { span, message, help });
            }
            (_, Dialect::Jay) if JAY_KEYWORDS.contains(&text) => Kind::Reserved,
            _ if KEYWORDS.contains(&text) => Kind::Reserved,
            (Ok(kind), _) => kind,
        };
        tokens.push(Token { kind, text, span });
    }
    let end = tokens.last().map_or(0, |last| last.span.end);
    tokens.push(Token { kind: Kind::End, text: "", span: Span { source, start: end, end } });
    Ok(tokens)
}
