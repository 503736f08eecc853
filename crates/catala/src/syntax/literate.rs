//! Finds the code, directives and headings in the text of a law.

use std::sync::Arc;

use casuist_core::{Heading, SourceId, Span};

use super::{Directive, Name};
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
    let mut lines = text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len() as u32);
        Some((line, Span { source, start, end: start + line.trim_end().len() as u32 }))
    });
    let (mut pieces, mut outline) = (Vec::new(), Outline::default());
    while let Some((line, span)) = lines.next() {
        if let Some(tag) = line.trim().strip_prefix(FENCE) {
            let is_public = tag == "catala-metadata";
            let is_code = is_public || tag == "catala";
            let closes = |line: &str| {
                let before = line.trim().strip_suffix(FENCE);
                before.is_some_and(|code| code.is_empty() || is_code && !code.contains(['#', '`']))
            };
            match lines.find(|(line, _)| closes(line)) {
                Some((_, last)) if is_code => {
                    let span = Span { source, start: span.end, end: last.end - FENCE.len() as u32 };
                    pieces.push(Piece::Code { span, is_public });
                }
                None if is_code => problems.push(
                    Problem::at(span, "this block of code is never closed")
                        .with_help("end it with a line of three backticks"),
                ),
                _ => {}
            }
        } else if let Some(words) = line.strip_prefix('>') {
            match directive(words.trim(), span, dialect) {
                Ok(directive) => pieces.extend(directive.map(Piece::Directive)),
                Err(problem) => problems.push(problem),
            }
        } else if line.starts_with('#') {
            outline.add(line, span.start);
        }
    }
    (pieces, outline.headings)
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
            format!("expected `{}: FILE`, `Module NAME` or `{} NAME`", known.include, known.using),
        )),
    }
}

#[derive(Default)]
struct Outline {
    headings: Vec<Heading>,
    depths: Vec<usize>,
    /// Where the line after the last heading starts.
    resumes_at: u32,
}

impl Outline {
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
