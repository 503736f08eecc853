//! From a line or a name to the places in a program that stand for it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use casuist_core::ir::{BlockId, Op, Program, RuleId};
use casuist_core::{SourceId, Span};

#[derive(Clone, Debug)]
pub enum LineOrName {
    Line(u32),
    /// A binding, a function, a variable that rules define, or a heading above some rules.
    Name(String),
}

#[derive(Clone, Debug)]
pub struct Target {
    /// The first of the pieces of source that it stands for.
    pub span: Span,
    /// Whether to get there is for a rule to apply.
    pub is_rule: bool,
    pub(super) place: LineOrName,
}

/// A position between the points of a block, with what the user may call it.
pub(super) struct Spot<'p> {
    pub block: BlockId,
    pub position: u32,
    span: Span,
    lines: Option<RangeInclusive<u32>>,
    names: Vec<&'p str>,
    /// The rule whose consequence begins here.
    pub rule: Option<RuleId>,
}

impl Target {
    /// `None` if the program has no code there.
    pub fn find(program: &Program, source: SourceId, place: &LineOrName) -> Option<Target> {
        let first = spots_at(program, source, place)
            .into_iter()
            .min_by_key(|spot| (spot.span.start, std::cmp::Reverse(spot.span.end)))?;
        Some(Target { span: first.span, is_rule: first.rule.is_some(), place: place.clone() })
    }

    /// In this program, or in another that was made from the same sources.
    pub(super) fn spots<'p>(&self, program: &'p Program) -> Vec<Spot<'p>> {
        spots_at(program, self.span.source, &self.place)
    }
}

pub fn lines_with_code(program: &Program, source: SourceId) -> BTreeSet<u32> {
    spots(program, source).into_iter().filter_map(|spot| spot.lines).flatten().collect()
}

pub fn names_with_code(program: &Program, source: SourceId) -> BTreeSet<String> {
    spots(program, source).into_iter().flat_map(|spot| spot.names).map(Into::into).collect()
}

fn spots_at<'p>(program: &'p Program, source: SourceId, place: &LineOrName) -> Vec<Spot<'p>> {
    let mut found = spots(program, source);
    found.retain(|spot| match place {
        LineOrName::Line(line) => spot.lines.as_ref().is_some_and(|lines| lines.contains(line)),
        LineOrName::Name(name) => spot.names.contains(&name.as_str()),
    });
    // A rule's condition is evaluated for everyone; the question is for whom it holds.
    if found.iter().any(|spot| spot.rule.is_some()) {
        found.retain(|spot| spot.rule.is_some());
    }
    found
}

/// Those of one source. The copies of code that preconditions evaluate are left out.
fn spots(program: &Program, source: SourceId) -> Vec<Spot<'_>> {
    let text = program.sources.get(source);
    let on_its_line = |span: Span, block, position| {
        let line = text.line_of(span.start);
        Spot { block, position, span, lines: Some(line..=line), names: Vec::new(), rule: None }
    };
    let blocks = program.functions.iter().flat_map(|it| program.blocks_within(it.body));
    let blocks: BTreeSet<BlockId> = blocks.collect();
    let mut spots = Vec::new();
    for landmark in program.landmarks.iter().filter(|it| it.span.source == source) {
        let spot = on_its_line(landmark.span, landmark.block, landmark.position);
        spots.extend(blocks.contains(&landmark.block).then(|| match &landmark.name {
            Some(name) => Spot { lines: None, names: vec![name], ..spot },
            None => spot,
        }));
    }
    let points = blocks.iter().flat_map(|&block| program.points_of(block)).map(|it| &program[it]);
    for point in points.filter(|point| point.written && point.span.source == source) {
        match &point.op {
            Op::Match { arms, .. } => {
                spots.extend(arms.iter().map(|arm| on_its_line(arm.span, arm.body, 0)));
            }
            &Op::Rule { rule: id, consequence, .. } => {
                let (rule, variable) = (&program[id], &program[program[id].variable].name);
                let suffixes = variable.match_indices('.').map(|(dot, _)| &variable[dot + 1..]);
                let headings =
                    text.headings_at(rule.span.start).iter().flat_map(|it| [it, label(it)]);
                spots.push(Spot {
                    lines: Some(
                        text.line_of(rule.span.start)..=text.line_of(rule.consequence.start),
                    ),
                    names: suffixes.chain([variable.as_str()]).chain(headings).collect(),
                    rule: Some(id),
                    ..on_its_line(rule.span, consequence, 0)
                });
            }
            _ => {}
        }
    }
    spots
}

/// What a heading is cited by: "Article 3" of "Article 3: Low incomes".
fn label(heading: &str) -> &str {
    let ends =
        [":", ". ", ", ", " - ", " – ", " — ", " ("].iter().filter_map(|it| heading.find(it));
    heading[..ends.min().unwrap_or(heading.len())].trim_end()
}
