//! Results as text and as JSON.

pub mod case;
pub mod change;
pub mod derivation;
pub mod json;
pub mod scope;

use std::fmt::Display;
use std::time::Duration;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use casuist_analysis::Goal;
use casuist_core::{Diagnostic, Location};

use crate::exit::Exit;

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

/// `path:line (Article 3)`.
pub fn place(at: &Location) -> String {
    match at.headings().last() {
        Some(heading) => format!("{at} ({heading})"),
        None => at.to_string(),
    }
}

pub fn goal(goal: &Goal) -> String {
    format!("{}: {}", place(&goal.at), goal.what)
}

/// A labelled line below an excerpt.
pub fn field<'a>(name: &'a str, text: String) -> annotate_snippets::Message<'a> {
    Level::NOTE.with_name(name).message(text)
}

/// A verdict, in the colour of the exit that it leads to.
pub fn verdict(word: &str, exit: Exit) -> String {
    let colour = match exit {
        Exit::Good => AnsiColor::Green,
        Exit::Unknown => AnsiColor::Yellow,
        _ => AnsiColor::Red,
    };
    let style = colour.on_default().bold();
    format!("{style}{word}{style:#}")
}

pub fn bold(text: &str) -> String {
    let style = Style::new().bold();
    format!("{style}{text}{style:#}")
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
