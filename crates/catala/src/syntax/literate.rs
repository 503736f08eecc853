//! Finds the code, directives and headings in the text of a law.

use std::iter::Peekable;
use std::sync::Arc;

use casuist_core::{Heading, SourceId, Span};

use super::{Directive, Name, near_misses};
use crate::dialect::{Dialect, Keyword};
use crate::problem::{Problem, Result};

const FENCE: &str = "```";

pub enum Piece {
    Directive(Directive),
    Code { span: Span, is_public: bool },
}

pub fn read(
    text: &str,
    source: SourceId,
    dialect: Dialect,
    problems: &mut Vec<Problem>,
) -> (Vec<Piece>, Vec<Heading>) {
    let lines = text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len() as u32);
        Some((line, Span { source, start, end: start + line.trim_end().len() as u32 }))
    });
    let mut lines = lines.peekable();
    let (mut pieces, mut outline) = (Vec::new(), Headings::default());
    while let Some((line, span)) = lines.next() {
        let tag = line.trim().strip_prefix(FENCE);
        if let Some(tag @ ("catala" | "catala-metadata")) = tag {
            match lines.find(|(line, _)| closes_code(line)) {
                Some((_, last)) => {
                    let span = Span { source, start: span.end, end: last.end - FENCE.len() as u32 };
                    pieces.push(Piece::Code { span, is_public: tag != "catala" });
                }
                None => problems.push(never_closed(span, "code")),
            }
        } else if near_misses::resembles_opening(line) {
            problems.push(near_misses::fence(span));
            // So that the fence that was meant to close it does not open a block.
            while lines.next_if(|(line, _)| !line.trim_start().starts_with(['`', '~'])).is_some() {}
            lines.next_if(|(line, _)| !near_misses::resembles_opening(line));
        } else if let Some(tag) = tag {
            problems.extend(skip_block(tag, span, &mut lines).err());
        } else if let Some(words) = line.strip_prefix('>') {
            match directive(words.trim(), span, dialect) {
                Ok(directive) => pieces.extend(directive.map(Piece::Directive)),
                Err(problem) => problems.push(problem),
            }
        } else if line.starts_with('#') {
            outline.add(line, span.start);
        } else {
            problems.extend(near_misses::directive(line, span));
        }
    }
    (pieces, outline.headings)
}

fn closes_code(line: &str) -> bool {
    line.trim().strip_suffix(FENCE).is_some_and(|code| !code.contains(['#', '`']))
}

fn never_closed(opening: Span, what: &str) -> Problem {
    Problem::at(opening, format!("this block of {what} is never closed"))
        .with_help("end it with a line of three backticks")
}

/// Passes over a block that is not code, unless that would pass over law.
fn skip_block<'t>(
    tag: &str,
    opening: Span,
    lines: &mut Peekable<impl Iterator<Item = (&'t str, Span)>>,
) -> Result<()> {
    let mut first = None;
    while let Some(&(line, span)) = lines.peek() {
        if near_misses::resembles_opening(line) {
            let message = "this block of prose is still open where code starts, and would hide it";
            return Err(Problem::at(opening, message).also(span, "the code").with_help(
                "close it with a line of three backticks; to quote code as prose, \
                 open the quotation itself with ```text",
            ));
        }
        lines.next();
        if line.trim() == FENCE {
            let is_code = tag.is_empty() && first.is_some_and(near_misses::starts_code);
            return if is_code { Err(near_misses::untagged(opening)) } else { Ok(()) };
        }
        let is_comment = line.trim_start().starts_with('#') && !line.contains("#[");
        first = first.or(Some(line).filter(|line| !is_comment && !line.trim().is_empty()));
    }
    Err(never_closed(opening, "prose"))
}

/// None for an inclusion that adds no code.
fn directive(line: &str, span: Span, dialect: Dialect) -> Result<Option<Directive>> {
    let known = dialect.directives();
    let name = |text: &str| Name { text: text.into(), span };
    if let Some(target) = line.strip_prefix(known.include)
        && let Some(target) = target.trim_start().strip_prefix(':').map(str::trim)
        && !target.is_empty()
    {
        let is_reference = ["JORFARTI", "LEGIARTI", "CETATEXT"].iter().any(|prefix| {
            let number = target.strip_prefix(prefix).unwrap_or_default();
            number.len() == 12 && number.bytes().all(|byte| byte.is_ascii_digit())
        });
        let page = target.rsplit_once('@').filter(|(_, page)| page.trim().starts_with("p."));
        if page.is_some_and(|(file, _)| Dialect::split_file_name(file.trim()).is_some()) {
            return Err(Problem::at(span, "only a PDF file is included by page")
                .with_help("remove the page, to include this file's code"));
        }
        let is_text = is_reference || page.is_some() || target.ends_with(".pdf");
        return Ok((!is_text).then(|| Directive::Include(name(target))));
    }
    let words: Vec<&str> = line.split_whitespace().collect();
    let [using, alias] = [known.using, known.alias].map(|s| s.split(' ').collect::<Vec<_>>());
    let external = Keyword::External.spelt(dialect);
    match (&words[..], words.strip_prefix(&using[..])) {
        (["Module", module, rest @ ..], _) if rest.is_empty() || rest == [external] => {
            Ok(Some(Directive::Module { name: name(module), is_external: !rest.is_empty() }))
        }
        (_, Some([module])) => {
            Ok(Some(Directive::Using { module: name(module), alias: name(module) }))
        }
        (_, Some([module, middle @ .., short])) if middle == alias => {
            Ok(Some(Directive::Using { module: name(module), alias: name(short) }))
        }
        _ => Err(Problem::at(span, "a line that starts with `>` must be a directive").with_help(
            format!(
                "expected `{}: FILE`, `Module NAME` or `{} NAME`; if this is prose, start it with `\\`",
                known.include, known.using
            ),
        )),
    }
}

#[derive(Default)]
struct Headings {
    headings: Vec<Heading>,
    depths: Vec<usize>,
    /// Where the line after the last heading starts.
    resumes_at: u32,
}

impl Headings {
    fn add(&mut self, line: &str, offset: u32) {
        let rest = line.trim_start_matches('#');
        let depth = line.len() - rest.len();
        let title = rest.split('|').next().unwrap_or(rest).trim();
        let title = title.strip_suffix("[archive]").unwrap_or(title).trim_end();
        if title.is_empty() {
            return;
        }
        let is_wrapped = self.resumes_at == offset && self.depths.last() == Some(&depth);
        self.resumes_at = offset + line.len() as u32;
        if let Some(last) = self.headings.last_mut().and_then(|heading| heading.titles.last_mut())
            && is_wrapped
        {
            *last = format!("{last} {title}").into();
            return;
        }
        self.depths.retain(|&outer| outer < depth);
        let outer = self.headings.last().map_or(&[][..], |last| &last.titles[..self.depths.len()]);
        let titles = outer.iter().cloned().chain([Arc::from(title)]).collect();
        self.depths.push(depth);
        self.headings.push(Heading { offset, titles });
    }
}
