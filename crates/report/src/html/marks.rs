//! What the page says about each rule, and where in the page each place of the law is.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use casuist_analysis::{Fault, exception_trees, rules_applied, rules_ruled_out};
use casuist_core::{FailureKind, Location, Source, SourceKind, files};
use minijinja::{Value, context};

use crate::case::cause::causes;
use crate::entry::Entry;
use crate::tests::Sample;

/// A later one replaces an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// A place that is no rule, or a rule that no suite has spoken for.
    None,
    Untested,
    Dead {
        is_bounded: bool,
    },
    Covered,
    Conflict,
}

impl Mark {
    /// Its class in the style sheet, and the end of the key of its words.
    pub fn name(self) -> &'static str {
        match self {
            Mark::None => "plain",
            Mark::Untested => "untested",
            Mark::Dead { is_bounded: false } => "dead",
            Mark::Dead { is_bounded: true } => "dead_bounded",
            Mark::Covered => "covered",
            Mark::Conflict => "conflict",
        }
    }
}

pub struct MarkedRange {
    pub at: Location,
    pub mark: Mark,
    pub findings: Vec<u32>,
    pub differences: Vec<u32>,
}

pub struct Marks {
    /// The user's files, each once.
    pub files: Vec<Arc<Source>>,
    /// By each spelling of a path.
    file_indices: HashMap<String, usize>,
    /// By file and offset.
    ranges: BTreeMap<(usize, u32), MarkedRange>,
}

impl Marks {
    pub fn new(entries: &[&Entry]) -> Marks {
        let (mut sources, mut file_indices) = (Vec::new(), HashMap::new());
        let mut by_real_path: HashMap<PathBuf, usize> = HashMap::new();
        for source in entries.iter().flat_map(|entry| entry.program.sources.iter()) {
            if source.kind == SourceKind::File && !file_indices.contains_key(&source.path) {
                let known = by_real_path.entry(files::canonical(Path::new(&source.path)));
                let index = known.or_insert_with(|| {
                    sources.push(source.clone());
                    sources.len() - 1
                });
                file_indices.insert(source.path.clone(), *index);
            }
        }
        Marks { files: sources, file_indices, ranges: BTreeMap::new() }
    }

    /// None for a place outside the user's files.
    pub fn key(&self, at: &Location) -> Option<(usize, u32)> {
        let index = self.file_indices.get(&at.source.path);
        Some((*index.filter(|_| at.source.kind == SourceKind::File)?, at.start))
    }

    fn range(&mut self, at: &Location) -> Option<&mut MarkedRange> {
        let blank = || MarkedRange {
            at: at.clone(),
            mark: Mark::None,
            findings: vec![],
            differences: vec![],
        };
        Some(self.ranges.entry(self.key(at)?).or_insert_with(blank))
    }

    pub fn set(&mut self, rule: &Location, mark: Mark) {
        if let Some(range) = self.range(rule) {
            range.mark = range.mark.max(mark);
        }
    }

    /// Marks every rule of the entry as covered by the suite, or as untested.
    pub fn cover(&mut self, entry: &Entry, Sample { cases, result: report }: &Sample) {
        let program = &entry.program;
        let trees = exception_trees(program);
        let rules = trees.iter().flat_map(|tree| &tree.ranks).flat_map(|rank| rank.all_rules());
        // Where only the first cases were kept, the report says what the others cover.
        let missed = (cases.len() as u64 != report.cases)
            .then(|| rules_ruled_out(program, &[&report.open[..], &report.unreachable].concat()));
        for rule in rules {
            let is_covered = missed
                .as_ref()
                .is_some_and(|missed| missed.iter().all(|other| self.key(other) != self.key(rule)));
            self.set(rule, if is_covered { Mark::Covered } else { Mark::Untested });
        }
        for rule in rules_applied(program, cases).iter().flatten() {
            self.set(rule, Mark::Covered);
        }
    }

    /// Where the entry is the page's only one, what its suite cannot reach is dead.
    pub fn cover_alone(&mut self, entry: &Entry, sample: &Sample) {
        self.cover(entry, sample);
        let is_bounded = !sample.result.outcome.conditions().bounds.is_empty();
        for rule in rules_ruled_out(&entry.program, &sample.result.unreachable) {
            self.set(&rule, Mark::Dead { is_bounded });
        }
    }

    pub fn blame(&mut self, fault: &Fault, finding: Option<u32>) {
        for at in causes(fault) {
            if fault.kind == FailureKind::Conflict {
                self.set(at, Mark::Conflict);
            }
            if let Some(range) = self.range(at) {
                range.findings.extend(finding);
            }
        }
    }

    pub fn change(&mut self, rule: &Location, difference: u32) {
        if let Some(range) = self.range(rule) {
            range.differences.push(difference);
        }
    }

    pub fn of(&self, rule: &Location) -> Mark {
        self.key(rule).and_then(|key| self.ranges.get(&key)).map_or(Mark::None, |range| range.mark)
    }

    pub fn in_file(&self, file: usize) -> impl Iterator<Item = &MarkedRange> {
        self.ranges.range((file, 0)..(file + 1, 0)).map(|(_, range)| range)
    }

    pub fn rules(&self, is_wanted: fn(Mark) -> bool) -> impl Iterator<Item = &Location> {
        self.ranges.values().filter(move |range| is_wanted(range.mark)).map(|range| &range.at)
    }

    /// How many rules have each mark.
    pub fn tally(&self) -> Value {
        let dead = [false, true].map(|is_bounded| Mark::Dead { is_bounded });
        let marks = [Mark::Conflict, Mark::Covered, dead[0], dead[1], Mark::Untested];
        let counts =
            marks.map(|it| (it, self.ranges.values().filter(|range| range.mark == it).count()));
        let counts = counts.into_iter().filter(|(_, count)| *count > 0);
        counts.map(|(mark, count)| context! { mark => mark.name(), count }).collect()
    }

    /// The id of the line of a place.
    pub fn anchor(&self, at: &Location) -> Option<String> {
        Some(format!("f{}l{}", self.key(at)?.0, at.line()))
    }
}
