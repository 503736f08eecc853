//! Cuts code into tokens. The longest token wins, so `n-1` is a name and a number.

use casuist_core::Span;
use casuist_core::ir::Primitive;

use super::Scalar;
use crate::dialect::{Dialect, Keyword, Numerals};
use crate::problem::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Keyword(Keyword),
    Lower,
    Upper,
    Integer,
    Decimal,
    Money,
    Date,
    Text,
    Operator(Primitive, Option<Scalar>),
    /// `--`, `#[` or one character.
    Mark(&'static str),
    /// Already reported.
    Invalid,
    End,
}

const OPERATORS: [(&str, Primitive); 11] = [
    ("++", Primitive::Append),
    ("!=", Primitive::NotEqual),
    ("=", Primitive::Equal),
    ("<=", Primitive::LessOrEqual),
    (">=", Primitive::GreaterOrEqual),
    ("<", Primitive::Less),
    (">", Primitive::Greater),
    ("+", Primitive::Add),
    ("-", Primitive::Subtract),
    ("*", Primitive::Multiply),
    ("/", Primitive::Divide),
];

const MARKS: [&str; 13] = ["--", "#[", "(", ")", "{", "}", "[", "]", ":", ";", ".", ",", "%"];

/// The last is always [`Token::End`].
pub fn tokens(
    text: &str,
    within: Span,
    dialect: Dialect,
    problems: &mut Vec<Problem>,
) -> Vec<(Token, Span)> {
    let mut rest = &text[within.start as usize..within.end as usize];
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start();
        if rest.starts_with('#') && !rest.starts_with("#[") {
            rest = rest.split_once('\n').map_or("", |(_, next)| next);
            continue;
        }
        let (token, length) = next_token(rest, dialect);
        let start = within.end - rest.len() as u32;
        let span = Span { start, end: start + length as u32, ..within };
        if token == Token::Invalid {
            problems.push(invalid(&rest[..length], span));
        }
        tokens.push((token, span));
        if token == Token::End {
            return tokens;
        }
        rest = &rest[length..];
    }
}

fn next_token(text: &str, dialect: Dialect) -> (Token, usize) {
    let Some(first) = text.chars().next() else { return (Token::End, 0) };
    if first.is_lowercase() || first.is_uppercase() {
        let word = leading_word(text);
        let mut keywords = dialect.keywords_from(word).iter();
        let keyword = keywords.find_map(|&keyword| {
            Some((Token::Keyword(keyword), phrase(text, keyword.spelt(dialect))?))
        });
        let name = if first.is_lowercase() { Token::Lower } else { Token::Upper };
        return keyword.unwrap_or((name, word.len()));
    }
    let numerals = dialect.numerals();
    let mark = || MARKS.iter().find(|mark| text.starts_with(**mark));
    number(text, &numerals)
        .or_else(|| date(text))
        .or_else(|| quoted(text))
        .or_else(|| mark().map(|mark| (Token::Mark(mark), mark.len())))
        .or_else(|| operator(text, &numerals))
        .unwrap_or((Token::Invalid, first.len_utf8()))
}

fn leading_word(text: &str) -> &str {
    let continues =
        |c: char| c.is_lowercase() || c.is_uppercase() || matches!(c, '0'..='9' | '_' | '\'');
    &text[..text.len() - text.trim_start_matches(continues).len()]
}

fn phrase(text: &str, words: &str) -> Option<usize> {
    let rest = words.split(' ').try_fold(text, |rest, word| {
        let rest = rest.trim_start();
        (leading_word(rest) == word).then(|| &rest[word.len()..])
    })?;
    Some(text.len() - rest.len())
}

fn after_digits(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (rest.len() < text.len()).then_some(rest)
}

fn number(text: &str, numerals: &Numerals) -> Option<(Token, usize)> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (token, rest) = match after_amount(unsigned, numerals) {
        Some(rest) => (Token::Money, rest),
        None => {
            let rest = after_digits(unsigned)?;
            let fraction = rest.strip_prefix(numerals.point).and_then(after_digits);
            fraction.map_or((Token::Integer, rest), |rest| (Token::Decimal, rest))
        }
    };
    Some((token, text.len() - rest.len()))
}

fn after_amount<'a>(text: &'a str, numerals: &Numerals) -> Option<&'a str> {
    let is_space = |c: char| c.is_whitespace() && !matches!(c, '\n' | '\r');
    // French text editors put a no-break space between thousands.
    let separates = |c: char| {
        c == numerals.thousands
            || numerals.thousands == ' ' && matches!(c, '\u{A0}' | '\u{202F}' | '\u{2009}')
    };
    let digits = match numerals.currency_leads {
        true => text.strip_prefix(numerals.currency)?.trim_start_matches(is_space),
        false => text,
    };
    let mut rest = after_digits(digits)?;
    while let Some(more) = after_digits(rest.trim_start_matches(separates)) {
        rest = more;
    }
    if let Some(cents) = rest.strip_prefix(numerals.point)
        && let Some(after) = after_digits(cents)
    {
        rest = &cents[(cents.len() - after.len()).min(2)..];
    }
    match numerals.currency_leads {
        true => Some(rest),
        false => rest.trim_start_matches(is_space).strip_prefix(numerals.currency),
    }
}

fn date(text: &str) -> Option<(Token, usize)> {
    const FORM: &[u8] = b"|0000-00-00|";
    let fits = |(byte, form): (&u8, &u8)| byte == form || *form == b'0' && byte.is_ascii_digit();
    let is_date = text.as_bytes().get(..FORM.len())?.iter().zip(FORM).all(fits);
    is_date.then_some((Token::Date, FORM.len()))
}

fn quoted(text: &str) -> Option<(Token, usize)> {
    let mut is_escaped = false;
    let inside = text.strip_prefix('"')?.find(|c| {
        let closes = c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    })?;
    Some((Token::Text, inside + 2))
}

fn operator(text: &str, numerals: &Numerals) -> Option<(Token, usize)> {
    let &(sign, primitive) = OPERATORS.iter().find(|(sign, _)| text.starts_with(sign))?;
    let suffixes = [
        ("!", Scalar::Integer),
        (".", Scalar::Decimal),
        ("@", Scalar::Date),
        ("^", Scalar::Duration),
        (numerals.currency, Scalar::Money),
    ];
    let takes_suffix =
        !matches!(primitive, Primitive::Append | Primitive::Equal | Primitive::NotEqual);
    let rest = &text[sign.len()..];
    let suffix = suffixes.into_iter().find(|(mark, _)| takes_suffix && rest.starts_with(mark));
    let length = sign.len() + suffix.map_or(0, |(mark, _)| mark.len());
    Some((Token::Operator(primitive, suffix.map(|(_, scalar)| scalar)), length))
}

fn invalid(character: &str, span: Span) -> Problem {
    let problem = Problem::at(span, format!("unexpected character `{}`", character.escape_debug()));
    match character {
        "’" | "‘" => problem.with_help("Catala takes only the straight apostrophe `'`"),
        "–" | "—" | "−" => problem.with_help("Catala takes only the plain hyphen `-`"),
        "|" => problem.with_help("a date is written as in |2024-01-31|"),
        "\"" => problem.with_help("this text is never closed"),
        "$" | "€" => problem.with_help(
            "an amount has at most two decimals: $1,234.50 in English, 1 234,50 € in French",
        ),
        _ => problem,
    }
}
