//! The parts of a literate file, and its Markdown as HTML that can neither run nor fetch anything.

use std::ops::Range;

use casuist_core::Source;
use minijinja::Value;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, html};

use crate::wording;

const FENCE: &str = "```";

/// Each holds a range of line numbers.
pub enum Part {
    Heading { depth: usize, title: String },
    Prose(Range<u32>),
    Code(Range<u32>),
}

pub fn text_of(source: &Source, lines: Range<u32>) -> &str {
    &source.text[source.line_start(lines.start)..source.line_start(lines.end)]
}

pub fn parts(source: &Source) -> Vec<Part> {
    let end = source.text.lines().count() as u32 + 1;
    if !wording::is_literate(&source.path) {
        return vec![Part::Code(1..end)];
    }
    let (mut parts, mut lines) = (Vec::new(), (1..).zip(source.text.lines()));
    while let Some((number, line)) = lines.next() {
        if line.trim_start().starts_with(FENCE) {
            let closes = |(_, line): &(u32, &str)| line.trim_end().ends_with(FENCE);
            let last = lines.find(closes).map(|(at, line)| at + u32::from(line.trim() != FENCE));
            parts.push(Part::Code(number + 1..last.unwrap_or(end)));
        } else if line.starts_with('#') {
            let rest = line.trim_start_matches('#');
            let title = rest.split('|').next().unwrap_or(rest).trim().to_owned();
            parts.push(Part::Heading { depth: line.len() - rest.len(), title });
        } else if line.starts_with('>') {
            match parts.last_mut() {
                Some(Part::Code(directives)) if directives.end == number => directives.end += 1,
                _ => parts.push(Part::Code(number..number + 1)),
            }
        } else if let Some(Part::Prose(prose)) = parts.last_mut() {
            prose.end = number + 1;
        } else if !line.trim().is_empty() {
            parts.push(Part::Prose(number..number + 1));
        }
    }
    parts
}

/// The text that the code on this line puts into effect: the last before it, under its heading.
pub fn behind(source: &Source, line: u32) -> Option<Value> {
    let mut latest = None;
    for part in parts(source) {
        match part {
            Part::Heading { .. } => latest = None,
            Part::Prose(lines) => latest = Some(lines),
            Part::Code(lines) if lines.end > line => break,
            Part::Code(_) => {}
        }
    }
    latest.map(|lines| to_html(text_of(source, lines)))
}

pub fn to_html(markdown: &str) -> Value {
    let mut text = String::new();
    for (is_table, piece) in pieces(&markdown.replace('\r', "")) {
        if is_table {
            let block = Event::Start(Tag::CodeBlock(CodeBlockKind::Indented));
            let events = [block, Event::Text(piece.into()), Event::End(TagEnd::CodeBlock)];
            html::push_html(&mut text, events.into_iter());
        } else {
            html::push_html(
                &mut text,
                Parser::new_ext(&piece, Options::ENABLE_TABLES).filter_map(inert),
            );
        }
    }
    Value::from_safe_string(text)
}

/// Markup is shown as it is written. Of links and images, only the words are left.
fn inert(event: Event) -> Option<Event> {
    match event {
        Event::Html(markup) | Event::InlineHtml(markup) => Some(Event::Text(markup)),
        Event::Start(Tag::HtmlBlock | Tag::Heading { .. }) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock | TagEnd::Heading(_)) => Some(Event::End(TagEnd::Paragraph)),
        Event::Start(Tag::Link { .. } | Tag::Image { .. })
        | Event::End(TagEnd::Link | TagEnd::Image) => None,
        other => Some(other),
    }
}

/// Sets apart Pandoc's tables, which are ruled with dashes and laid out with spaces.
fn pieces(markdown: &str) -> Vec<(bool, String)> {
    let is_rule = |line: &str| line.contains("---") && line.chars().all(|c| "-+=: \t".contains(c));
    let (mut pieces, mut is_within_table) = (Vec::<(bool, String)>::new(), false);
    for paragraph in markdown.split("\n\n").map(|it| it.trim_matches('\n')) {
        let lines: Vec<&str> = paragraph.lines().collect();
        let is_table = is_within_table || (lines.len() > 1 && lines.iter().any(|it| is_rule(it)));
        let [opens, closes] =
            [lines.first(), lines.last()].map(|it| it.is_some_and(|it| is_rule(it)));
        is_within_table = is_table && (is_within_table || opens) && !closes;
        match pieces.last_mut() {
            Some((was_table, text)) if *was_table == is_table => {
                *text += &format!("\n\n{paragraph}")
            }
            _ => pieces.push((is_table, paragraph.to_owned())),
        }
    }
    pieces
}
