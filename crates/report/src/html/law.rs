//! The text of the law with its code, and the marks on its rules.

use std::ops::Range;

use casuist_core::Source;
use minijinja::{Value, context};

use super::Page;
use super::marks::{Mark, MarkedRange};
use super::prose::{self, Part};

/// The files of a longer law are folded, so that the page is quick to open and to scan.
const MOST_UNFOLDED_BYTES: usize = 60_000;

pub fn files(page: &Page) -> Value {
    let sources = &page.marks.files;
    let is_open = sources.iter().map(|it| it.text.len()).sum::<usize>() <= MOST_UNFOLDED_BYTES;
    let file = |(index, source): (usize, &std::sync::Arc<Source>)| {
        let ranges: Vec<&MarkedRange> = page.marks.in_file(index).collect();
        let part = |part: &Part| match part {
            Part::Heading { line, depth, title, reference } => {
                context! { line, depth, title, reference }
            }
            Part::Prose(lines) => {
                context! { prose => Value::from_safe_string(prose::to_html(prose::text_of(source, lines.clone()))) }
            }
            Part::Code(lines) => context! { runs => runs(source, lines.clone(), &ranges) },
        };
        context! {
            index,
            is_open,
            path => source.path,
            title => source.headings.first().and_then(|it| it.titles.first()).map(|it| it.to_string()),
            rules => ranges.iter().filter(|range| range.mark != Mark::None).count(),
            is_blamed => ranges.iter().any(|range| !range.findings.is_empty()),
            parts => page.articles.parts[index].iter().map(part).collect::<Value>(),
        }
    };
    sources.iter().enumerate().map(file).collect()
}

/// Cuts a block of code where a mark begins or ends. Marks that share a line share a run.
fn runs(source: &Source, block: Range<u32>, ranges: &[&MarkedRange]) -> Vec<Value> {
    let run = |lines: Range<u32>, ranges: &[&MarkedRange]| {
        let numbers = |of: fn(&MarkedRange) -> &Vec<u32>| {
            ranges.iter().flat_map(|it| of(it).clone()).collect::<Value>()
        };
        let marks = ranges.iter().map(|range| range.mark).filter(|mark| *mark != Mark::None);
        context! {
            first => lines.start,
            lines => prose::text_of(source, lines).lines().collect::<Value>(),
            mark => marks.clone().max().unwrap_or(Mark::None).name(),
            marks => marks.map(Mark::name).collect::<Value>(),
            findings => numbers(|range| &range.findings),
            differences => numbers(|range| &range.differences),
        }
    };
    let mut rest = &ranges[ranges.partition_point(|range| range.at.line() < block.start)..];
    let (mut runs, mut next) = (Vec::new(), block.start);
    while let Some(first) =
        rest.first().map(|range| range.at.line()).filter(|&line| line < block.end)
    {
        let (mut end, mut count) = (first + 1, 0);
        while let Some(range) = rest.get(count).filter(|range| range.at.line() < end) {
            (end, count) = (end.max(range.at.last_line() + 1).min(block.end), count + 1);
        }
        if next < first {
            runs.push(run(next..first, &[]));
        }
        runs.push(run(first..end, &rest[..count]));
        (next, rest) = (end, &rest[count..]);
    }
    if next < block.end {
        runs.push(run(next..block.end, &[]));
    }
    runs
}
