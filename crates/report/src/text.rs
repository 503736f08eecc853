//! The parts of every report as text.

use std::fmt::Display;
use std::time::Duration;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Message, Renderer, Snippet};
use anstyle::Style;
use casuist_core::{Diagnostic, Location};

/// A longer list is cut in text, and whole in JSON.
const MOST_ITEMS: usize = 40;
/// Further failures are counted in text, and listed in JSON.
pub const MOST_FAILURES: usize = 50;
/// More lines of one rule or expression than this are cut.
const MOST_LINES: u32 = 12;

pub fn error(diagnostic: &Diagnostic) -> String {
    with_level(Level::ERROR, diagnostic)
}

pub fn warning(diagnostic: &Diagnostic) -> String {
    with_level(Level::WARNING, diagnostic)
}

fn with_level(level: Level, diagnostic: &Diagnostic) -> String {
    let labels = diagnostic.labels.iter().enumerate().map(|(index, (at, label))| {
        let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
        excerpt(at, at, kind, label)
    });
    let help = diagnostic.help.iter().map(|help| Level::HELP.message(help));
    let text = draw(level.primary_title(&diagnostic.message).elements(labels).elements(help));
    if diagnostic.labels.is_empty() { text } else { text + "\n" }
}

/// Always styled: the console strips the styles where they are not wanted.
pub fn draw(group: Group) -> String {
    Renderer::styled().render(&[group])
}

/// The first lines of `context` under their headings, with `marked` underlined.
pub fn excerpt<'a>(
    marked: &'a Location,
    context: &Location,
    kind: AnnotationKind,
    label: &str,
) -> Snippet<'a, Annotation<'a>> {
    let source = &marked.source;
    let context = if context.source.path == source.path { context } else { marked };
    let end_of =
        |line: u32| source.text[..source.line_start(line + 1)].trim_end_matches(['\r', '\n']).len();
    let first_lines = |at: &Location| {
        let end = end_of(at.last_line().min(at.line() + MOST_LINES - 1)).max(at.start as usize);
        at.start as usize..end.min(at.end as usize)
    };
    let (mark, shown) = (first_lines(marked), first_lines(context));
    let first_line = marked.line().min(context.line());
    let start = source.line_start(first_line);
    let furthest = mark.end.max(shown.end);
    let end = end_of(source.line_of(furthest as u32)).max(furthest).min(source.text.len());
    let relative = |span: std::ops::Range<usize>| span.start - start..span.end.min(end) - start;
    let label = match (label, article(marked).filter(|_| kind == AnnotationKind::Primary)) {
        ("", None) => None,
        (_, None) => Some(label.to_owned()),
        (_, Some(article)) => Some(format!("{label} ({article})").trim_start().to_owned()),
    };
    let snippet = Snippet::source(&source.text[start..end])
        .line_start(first_line as usize)
        .path(&source.path)
        .annotation(kind.span(relative(mark.clone())).label(label));
    // One for each line, since the middle of a long annotation is folded away.
    let lines = (shown != mark).then(|| context.line()..=source.line_of(shown.end as u32));
    snippet.annotations(lines.into_iter().flatten().map(|line| {
        let at = source.line_start(line).min(end);
        AnnotationKind::Visible.span(relative(at..at))
    }))
}

/// The two innermost headings above a place.
pub fn article(at: &Location) -> Option<String> {
    let headings = at.headings();
    (!headings.is_empty()).then(|| headings[headings.len().saturating_sub(2)..].join(" > "))
}

/// A labelled line below an excerpt.
pub fn field<'a>(name: &'a str, text: String) -> Message<'a> {
    Level::NOTE.with_name(name).message(text)
}

/// The same with several lines, unless there are none.
pub fn lines(name: &str, lines: impl IntoIterator<Item: ToString>) -> Option<Message<'_>> {
    let lines: Vec<String> = lines.into_iter().map(|line| line.to_string()).collect();
    (!lines.is_empty()).then(|| field(name, lines.join("\n")))
}

/// An indented list that starts on a new line. Empty if there are no items.
pub fn list(title: &str, items: impl IntoIterator<Item: ToString>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() {
        return String::new();
    }
    if items.len() > MOST_ITEMS + 1 {
        let rest = items.split_off(MOST_ITEMS).len();
        items.push(format!("and {rest} more, which --format json lists"));
    }
    format!("\n  {}:\n    {}", bold(title), items.join("\n    "))
}

/// The line that counts those of `all` which are not among the first so many.
pub fn more(all: usize, shown: usize, noun: &str) -> Option<String> {
    (all > shown).then(|| format!("and {}, which --format json lists\n", count(all - shown, noun)))
}

/// `a, b, and 3 more`.
pub fn first_of(mut names: Vec<String>, most: usize) -> String {
    if names.len() > most {
        let rest = names.split_off(most).len();
        names.push(format!("and {rest} more"));
    }
    names.join(", ")
}

pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", text[..cut].trim_end()),
        None => text.to_owned(),
    }
}

pub fn styled(text: &str, style: Style) -> String {
    format!("{style}{text}{style:#}")
}

pub fn bold(text: &str) -> String {
    styled(text, Style::new().bold())
}

/// With a visible sign for each control character, but for line ends, tabs and Casuist's own styles.
pub fn for_terminal(text: &str) -> String {
    const STYLES: [&str; 9] = ["0", "1", "33", "91", "92", "93", "94", "96", "97"];
    let sign = |(at, c): (usize, char)| {
        let style = text[at..].strip_prefix("\x1b[").into_iter().flat_map(|rest| {
            STYLES.into_iter().filter_map(|style| rest.strip_prefix(style)?.strip_prefix('m'))
        });
        match c {
            '\n' | '\t' => c,
            _ if !c.is_control() || text[at..].starts_with("\r\n") || style.count() > 0 => c,
            // Unicode has a picture for each of the first 32.
            '\0'..' ' => char::from_u32(0x2400 + c as u32).unwrap_or(c),
            _ => char::REPLACEMENT_CHARACTER,
        }
    };
    text.char_indices().map(sign).collect()
}

pub fn without_styles(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// `1 case`, `2 cases`.
pub fn count<N: Display + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    match noun {
        _ if number == N::from(1) => format!("1 {noun}"),
        "entry" => format!("{number} entries"),
        _ => format!("{number} {noun}s"),
    }
}

pub fn seconds(duration: Duration) -> String {
    format!("{:.3} s", duration.as_secs_f64())
}

pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
