//! Lines that Catala reads as prose, but that were most likely meant as code or as a directive.

use casuist_core::Span;

use crate::dialect::{Dialect, Keyword as K};
use crate::problem::Problem;

const TAGS: [&str; 2] = ["catala", "catala-metadata"];

/// Backticks, and what keyboards and word processors put in their place.
const FENCE_MARKS: [char; 8] = ['`', '~', '\'', '"', '´', '‘', '’', '｀'];

/// Without its indentation, its list marker and what cannot be seen.
fn visible(line: &str) -> &str {
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200B}'..='\u{200F}' | '\u{FEFF}');
    let line = line.trim_matches(is_blank);
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let item = ["- ", "* ", "+ ", ". ", ") "].iter().find_map(|mark| unnumbered.strip_prefix(mark));
    item.map_or(line, |item| item.trim_start_matches(is_blank))
}

/// Whether the line is, or nearly is, a fence that opens code.
pub fn resembles_opening(line: &str) -> bool {
    let line = visible(line);
    let tag = line.trim_start_matches(FENCE_MARKS);
    let marks = line[..line.len() - tag.len()].chars().count();
    let tag = tag.trim_start_matches([' ', '\t', '{', '.']).to_lowercase();
    let word = tag.split([' ', '\t', '}']).next().unwrap_or_default();
    // Fewer than three marks may open a quotation or inline code.
    let is_fence = marks >= 3 && (word == tag || line.starts_with(['`', '~']))
        || marks > 0 && word == tag && !tag.contains(FENCE_MARKS);
    let is_misspelt = |known: &&str| strsim::damerau_levenshtein(word, known) <= known.len() / 3;
    let is_transcript = word.starts_with("catala-test");
    is_fence && !is_transcript && (word.starts_with(TAGS[0]) || TAGS.iter().any(is_misspelt))
}

pub fn fence(span: Span) -> Problem {
    Problem::at(span, "this is nearly a fence of Catala code, so the code would be read as prose")
        .with_help(
            "open code with exactly ```catala or ```catala-metadata on a line of its own; \
             if this is prose, open its block with ```text",
        )
}

/// Whether a block that starts with this line holds Catala, in any dialect.
pub fn starts_code(line: &str) -> bool {
    let line = line.trim();
    let after = |text: &'_ str, keyword: K, dialect| -> Option<String> {
        Some(text.strip_prefix(keyword.spelt(dialect))?.strip_prefix(' ')?.trim_start().to_owned())
    };
    let is_named = |rest: String| rest.starts_with(char::is_uppercase);
    line.starts_with("#[test]")
        || Dialect::ALL.into_iter().any(|dialect| {
            let declares = |rest: String| {
                let kinds = [K::Scope, K::Structure, K::Enumeration];
                kinds.iter().any(|&kind| after(&rest, kind, dialect).is_some_and(is_named))
                    || rest.split_whitespace().nth(1) == Some(K::Content.spelt(dialect))
            };
            after(line, K::Scope, dialect).is_some_and(is_named)
                || after(line, K::Declaration, dialect).is_some_and(declares)
        })
}

pub fn untagged(span: Span) -> Problem {
    Problem::at(span, "this block holds Catala code but has no tag, so it would be read as prose")
        .with_help("open code with ```catala; if this is prose, open it with ```text")
}

/// For a line that does not start with `>`.
pub fn directive(line: &str, span: Span) -> Option<Problem> {
    let line = visible(line);
    let quoted = [">", "&gt;", "＞"].iter().find_map(|mark| line.strip_prefix(mark));
    let text = quoted.unwrap_or(line).trim_start_matches(['>', ' ', '\t']);
    let after = |keyword: &str| {
        let start = text.get(..keyword.len()).filter(|it| it.eq_ignore_ascii_case(keyword));
        start.map(|_| &text[keyword.len()..])
    };
    let names_module = |rest: &str, alias: &str| {
        let words: Vec<&str> = rest.split_whitespace().collect();
        let [name, rest @ ..] = &words[..] else { return false };
        let is_name = name.starts_with(char::is_uppercase)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_external = matches!(rest, [word] if word.starts_with("extern"));
        let is_aliased = rest.split_last().is_some_and(|(_, words)| words.join(" ") == alias);
        is_name && (rest.is_empty() || is_external || is_aliased)
    };
    let is_meant = Dialect::ALL.iter().map(|dialect| dialect.directives()).any(|words| {
        let includes = after(words.include).is_some_and(|rest| {
            let target = rest.trim_start().strip_prefix(':');
            let file = target.unwrap_or(rest).trim();
            let is_law = Dialect::split_file_name(file).is_some();
            match quoted {
                Some(_) => is_law || target.is_some(),
                None => is_law && !file.contains(' '),
            }
        });
        let mut uses = [words.using, "Module"].into_iter().filter_map(after);
        includes || quoted.is_some() && uses.any(|rest| names_module(rest, words.alias))
    });
    is_meant.then(|| {
        Problem::at(span, "this is nearly a directive, so it would be read as prose").with_help(
            "a directive has its `>` in the first column; if this is prose, start it with `\\`",
        )
    })
}
