//! What to call the article that a place is in, and where a link to it leads.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use casuist_core::{Location, calendar};
use minijinja::{Value, context};

use super::marks::Marks;
use super::prose::{self, Part};
use super::words::{plain, plain_variable};
use super::{Page, blocks};
use crate::entry::Entry;
use crate::text;

const MOST_LETTERS: usize = 60;

pub struct Articles {
    /// Of each of the user's files.
    pub parts: Vec<Vec<Part>>,
    /// The last one or two titles of a heading, where another heading of the same law has them too.
    shared: HashSet<Vec<Arc<str>>>,
    /// Each rule with its variable, by file and offset.
    rules: BTreeMap<(usize, u32), (Location, String)>,
    /// The date that most rules are limited by.
    present: Option<String>,
}

/// What stands above a line of code.
#[derive(Default)]
pub struct Above<'a> {
    /// Its line, and its reference.
    heading: Option<(u32, Option<&'a str>)>,
    /// The text that the code puts into effect: the last before it, under its heading.
    pub prose: Option<Range<u32>>,
    /// The first line of its fence.
    pub code: u32,
}

/// The article of a place, or else its line.
pub fn title(at: &Location) -> String {
    at.headings().last().map_or_else(|| at.to_string(), ToString::to_string)
}

fn last(titles: &[Arc<str>], count: usize) -> &[Arc<str>] {
    &titles[titles.len().saturating_sub(count)..]
}

impl Articles {
    pub fn new(entries: &[&Entry], marks: &Marks) -> Articles {
        let parts = marks.files.iter().map(|source| prose::parts(source)).collect();
        let mut articles =
            Articles { parts, shared: HashSet::new(), rules: BTreeMap::new(), present: None };
        let mut laws = HashSet::new();
        for entry in entries {
            let program = &entry.program;
            for rule in program.rules.iter() {
                let at = program.sources.locate(rule.span);
                if let Some(key) = marks.key(&at) {
                    let name = || (at, plain_variable(&program[rule.variable].name));
                    articles.rules.entry(key).or_insert_with(name);
                }
            }
            // A program of two runs holds each law twice.
            let runs = entry.pair.iter().flat_map(|pair| &pair.runs);
            for law in runs.chain(entry.pair.is_none().then_some(*entry)) {
                if laws.insert(&law.file.path) {
                    articles.note_shared_titles(law);
                }
            }
        }
        let mut counts = BTreeMap::<String, usize>::new();
        for ((file, _), (at, _)) in &articles.rules {
            for limit in blocks::limits(at, articles.above(*file, at.line()).code) {
                *counts.entry(limit.name).or_default() += 1;
            }
        }
        articles.present = counts.into_iter().max_by_key(|(_, count)| *count).map(|(name, _)| name);
        articles
    }

    fn note_shared_titles(&mut self, law: &Entry) {
        let mut seen = HashMap::new();
        for source in law.program.sources.iter() {
            // After an inclusion, the heading before it is in force again.
            let own = source.headings.iter().filter(|it| {
                source.text.get(it.offset as usize..).is_some_and(|it| it.starts_with('#'))
            });
            for heading in own {
                for titles in [1, 2].map(|count| last(&heading.titles, count)) {
                    let place = (&source.path, heading.offset);
                    if *seen.entry(titles).or_insert(place) != place {
                        self.shared.insert(titles.to_vec());
                    }
                }
            }
        }
    }

    fn above(&self, file: usize, line: u32) -> Above<'_> {
        let (parts, mut above) = (&self.parts[file], Above::default());
        let count = parts.partition_point(|part| match part {
            Part::Heading { line: first, .. } => *first <= line,
            Part::Prose(lines) | Part::Code(lines) => lines.start <= line,
        });
        for part in parts[..count].iter().rev() {
            match part {
                Part::Code(lines) => above.code = above.code.max(lines.start),
                Part::Prose(lines) => _ = above.prose.get_or_insert(lines.clone()),
                Part::Heading { line, reference, .. } => {
                    above.heading = Some((*line, reference.as_deref()));
                    break;
                }
            }
        }
        above.code = above.code.max(1);
        above
    }
}

impl Page<'_> {
    /// None for a place outside the user's files.
    pub fn above(&self, at: &Location) -> Option<Above<'_>> {
        Some(self.articles.above(self.marks.key(at)?.0, at.line()))
    }

    /// The variable of the rule that starts here.
    pub fn variable_of(&self, rule: &Location) -> Option<&str> {
        Some(&self.articles.rules.get(&self.marks.key(rule)?)?.1)
    }

    /// The rules under the heading of this place.
    pub fn rules_beside(&self, at: &Location) -> Vec<&Location> {
        let Some((file, _)) = self.marks.key(at) else { return Vec::new() };
        let heading =
            |at: &Location| at.source.headings.partition_point(|it| it.offset <= at.start);
        let rules = self.articles.rules.range((file, 0)..(file + 1, 0)).map(|(_, (rule, _))| rule);
        rules.filter(|rule| heading(rule) == heading(at)).collect()
    }

    /// The days outside which the rule does not apply, after the name of that date.
    pub fn named_period_of(&self, at: &Location) -> Option<String> {
        Some(format!("{} {}", plain(self.articles.present.as_ref()?), self.period_of(at)?))
    }

    fn period_of(&self, at: &Location) -> Option<String> {
        let limits = blocks::limits(at, self.above(at)?.code);
        let days = |is_first: bool| {
            let own = limits.iter().filter(|it| Some(&it.name) == self.articles.present.as_ref());
            own.filter(move |it| it.is_first == is_first).map(|it| &it.day)
        };
        let [first, last] =
            [days(true).max(), days(false).min()].map(|it| it.map(calendar::show_day));
        Some(match (first, last) {
            (Some(first), Some(last)) => self.words.say("period", &[first, last]),
            (Some(first), None) => self.words.say("period.from", &[first]),
            (None, last) => self.words.say("period.until", &[last?]),
        })
    }

    /// What tells an article from the others of its title, if there are any.
    pub fn version_of(&self, at: &Location) -> Option<String> {
        let (titles, shared) = (at.headings(), &self.articles.shared);
        shared.get(last(titles, 1))?;
        self.period_of(at).or_else(|| match (last(titles, 2), self.above(at)?.heading) {
            (both @ [outer, _], _) if !shared.contains(both) => {
                Some(text::shortened(outer, MOST_LETTERS))
            }
            (_, Some((_, Some(reference)))) => Some(reference.to_owned()),
            (_, heading) => Some(self.words.say("line", &[heading?.0.to_string()])),
        })
    }

    pub fn label(&self, at: &Location) -> String {
        self.version_of(at)
            .map_or_else(|| title(at), |version| format!("{} ({version})", title(at)))
    }

    /// It leads to the heading, and names the line too. None for a place outside the user's files.
    pub fn link(&self, at: &Location) -> Option<Value> {
        let (file, line) = (self.marks.key(at)?.0, self.marks.anchor(at)?);
        let heading = self.above(at)?.heading.map(|(line, _)| format!("f{file}l{line}"));
        Some(context! {
            anchor => heading.as_ref().unwrap_or(&line),
            line,
            title => title(at),
            label => self.label(at),
            place => at.to_string(),
        })
    }

    /// One for each article.
    pub fn links<'b>(&self, places: impl IntoIterator<Item = &'b Location>) -> Vec<Value> {
        let mut seen = HashSet::new();
        let places = places.into_iter().filter(|at| seen.insert(self.label(at)));
        places.filter_map(|at| self.link(at)).collect()
    }
}
