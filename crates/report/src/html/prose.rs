//! The parts of a literate file, and its Markdown as HTML that can neither run nor fetch anything.

mod formulas;
mod tables;

use std::ops::Range;

use casuist_core::Source;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

use self::tables::Piece;
use crate::wording;

const FENCE: &str = "```";
const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_MATH);

/// Each holds a range of line numbers.
pub enum Part {
    /// `reference` follows a `|`, and names one version of an article.
    Heading {
        line: u32,
        depth: usize,
        title: String,
        reference: Option<String>,
    },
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
            let mut fields = rest.split('|').map(|it| it.trim().to_owned());
            let (title, reference) = (fields.next().unwrap_or_default(), fields.next());
            let depth = line.len() - rest.len();
            match parts.last_mut() {
                // A long heading goes on over several lines.
                Some(Part::Heading { depth: own, title: start, reference: known, .. })
                    if *own == depth && text_of(source, number - 1..number).starts_with('#') =>
                {
                    (*start, *known) = (format!("{start} {title}"), reference.or(known.take()));
                }
                _ => parts.push(Part::Heading { line: number, depth, title, reference }),
            }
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

pub fn to_html(markdown: &str) -> String {
    let mut text = String::new();
    for piece in tables::pieces(&markdown.replace('\r', "")) {
        match piece {
            Piece::Text(markdown) => text += &of_markdown(&markdown),
            Piece::Table(table) => text += &table.to_html(of_cell),
        }
    }
    text
}

fn of_markdown(markdown: &str) -> String {
    let (markdown, mut text) = (with_amounts_escaped(markdown), String::new());
    html::push_html(&mut text, Parser::new_ext(&markdown, OPTIONS).filter_map(inert));
    text.replace("<table>", "<div class=\"wide\"><table>").replace("</table>", "</table></div>")
}

/// A cell holds no blocks: `- 5` and `1.` are what they say.
fn of_cell(markdown: &str) -> String {
    let text = of_markdown(&format!("&#8203;{markdown}")).replacen("<p>\u{200B}", "", 1);
    text.trim_end().trim_end_matches("</p>").to_owned()
}

/// As in Pandoc, a `$` before a digit closes no formula, so that `$5-$10` is two amounts.
fn with_amounts_escaped(markdown: &str) -> String {
    let mut text = markdown.to_owned();
    while text.contains('$') {
        let events = Parser::new_ext(&text, OPTIONS).into_offset_iter();
        let amounts = events.filter(|(event, range)| {
            matches!(event, Event::InlineMath(_))
                && text[range.end..].starts_with(|c: char| c.is_ascii_digit())
        });
        let starts: Vec<usize> = amounts.map(|(_, range)| range.start).collect();
        if starts.is_empty() {
            break;
        }
        starts.into_iter().rev().for_each(|at| text.replace_range(at..=at, "&#36;"));
    }
    text
}

/// Markup is shown as it is written. Of links and images, only the words are left.
fn inert(event: Event) -> Option<Event> {
    let formula = |latex: &str, is_block: bool| {
        let sign = if is_block { "$$" } else { "$" };
        let as_written = || Event::Text(format!("{sign}{latex}{sign}").into());
        formulas::to_mathml(latex, is_block)
            .map_or_else(as_written, |it| Event::InlineHtml(it.into()))
    };
    match event {
        Event::InlineMath(latex) => Some(formula(&latex, false)),
        Event::DisplayMath(latex) => Some(formula(&latex, true)),
        Event::Html(markup) | Event::InlineHtml(markup) => Some(Event::Text(markup)),
        Event::Start(Tag::HtmlBlock | Tag::Heading { .. }) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock | TagEnd::Heading(_)) => Some(Event::End(TagEnd::Paragraph)),
        Event::Start(Tag::Link { .. } | Tag::Image { .. })
        | Event::End(TagEnd::Link | TagEnd::Image) => None,
        other => Some(other),
    }
}
