//! The results of checking many entries, with each failure once. Nothing here prints.

pub mod baseline;
pub mod work;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use casuist_analysis::{CheckReport, Fault, Finding, Verdict, exception_trees};
use casuist_core::{FailureKind, Location, SourceKind};

use self::baseline::{Baseline, Item};
use crate::exit::Exit;
use crate::project::{Problem, files};
use crate::search::Sample;
use crate::subject::Subject;
use crate::wording;

pub struct Checked {
    pub subject: Subject,
    pub report: CheckReport,
    /// Only where a page is to show coverage.
    pub sample: Option<Sample>,
}

/// One cause of failure, however many entries it breaks.
pub struct Failure {
    /// Each entry that it breaks, as an index into [`Survey::checked`], with its finding there.
    pub found: Vec<(usize, usize)>,
    /// The index of the baseline's item that accepts it.
    pub accepted_by: Option<usize>,
}

/// A place, however the path to its file is spelt.
pub type Site = (PathBuf, u32, u32);

pub fn site(at: &Location) -> Site {
    let file = match at.source.kind {
        SourceKind::File => files::real(Path::new(&at.source.path)),
        _ => at.source.text.as_str().into(),
    };
    (file, at.start, at.end)
}

/// What makes a failure the one that it is: both rules, the variable, or the operation.
pub fn causes(fault: &Fault) -> Vec<&Location> {
    match (fault.kind, &fault.variable) {
        (FailureKind::Conflict, _) if !fault.rules.is_empty() => fault.rules.iter().collect(),
        (FailureKind::Gap, Some((_, declared))) => vec![declared],
        _ => fault.at.iter().collect(),
    }
}

pub fn fault_of(finding: &Finding) -> &Fault {
    finding.witnesses.iter().find_map(|w| w.case.fault()).expect("a finding has a failing case")
}

#[derive(Default)]
pub struct Survey {
    pub checked: Vec<Checked>,
    pub problems: Vec<Problem>,
    /// In the order in which they were first found.
    pub failures: Vec<Failure>,
    pub baseline: Option<Baseline>,
    /// Whether flags left out inputs, so that what was not found may still be there.
    pub is_narrowed: bool,
    by_cause: HashMap<(FailureKind, Option<String>, Vec<Site>), usize>,
}

impl Survey {
    pub fn against(baseline: Option<Baseline>, is_narrowed: bool) -> Survey {
        Survey { baseline, is_narrowed, ..Survey::default() }
    }

    /// Gives the entry's index.
    pub fn add(&mut self, checked: Checked) -> usize {
        let entry = self.checked.len();
        for (index, finding) in checked.report.findings.iter().enumerate() {
            let fault = fault_of(finding);
            let mut sites: Vec<Site> = causes(fault).into_iter().map(site).collect();
            sites.sort();
            let cause = (fault.kind, baseline::subject_of(&checked.subject, fault), sites);
            let failure = *self.by_cause.entry(cause).or_insert(self.failures.len());
            if failure == self.failures.len() {
                let accepted_by = self.baseline.as_ref().and_then(|baseline| {
                    let is_free = |item| self.failures.iter().all(|f| f.accepted_by != Some(item));
                    baseline.accepting(&checked.subject, fault).find(|&item| is_free(item))
                });
                self.failures.push(Failure { found: Vec::new(), accepted_by });
            }
            self.failures[failure].found.push((entry, index));
        }
        self.checked.push(checked);
        entry
    }

    pub fn new_failures(&self) -> impl Iterator<Item = &Failure> {
        self.failures.iter().filter(|failure| failure.accepted_by.is_none())
    }

    /// The entry that shows a failure best: the variable's own, or else that with the fewest
    /// inputs, if it has any.
    pub fn example(&self, failure: &Failure) -> (&Subject, &Finding) {
        let variable = self.fault(failure).variable.as_ref();
        let owner = variable.and_then(|(name, _)| wording::without_modules(name).split('.').next());
        let rank = |&&(entry, _): &&(usize, usize)| {
            let signature = self.checked[entry].subject.signature();
            let (is_owner, inputs) =
                (owner == Some(signature.name.as_str()), signature.inputs.len());
            (!is_owner, inputs == 0, inputs)
        };
        let &(entry, index) = failure.found.iter().min_by_key(rank).expect("it was found");
        (&self.checked[entry].subject, &self.checked[entry].report.findings[index])
    }

    pub fn fault(&self, failure: &Failure) -> &Fault {
        let (entry, index) = failure.found[0];
        fault_of(&self.checked[entry].report.findings[index])
    }

    pub fn broken_by(&self, failure: &Failure) -> Vec<&Subject> {
        failure.found.iter().map(|&(entry, _)| &self.checked[entry].subject).collect()
    }

    pub fn is_accepted(&self, entry: usize, finding: usize) -> bool {
        let mut accepted = self.failures.iter().filter(|failure| failure.accepted_by.is_some());
        accepted.any(|failure| failure.found.contains(&(entry, finding)))
    }

    /// The entry's findings that no baseline accepts.
    pub fn news_of(&self, entry: usize) -> Vec<&Finding> {
        let all = self.checked[entry].report.findings.iter().enumerate();
        all.filter(|&(index, _)| !self.is_accepted(entry, index)).map(|(_, it)| it).collect()
    }

    /// An entry whose every failure is accepted is `accepted`, unless places are open.
    pub fn standing(&self, entry: usize) -> (&'static str, Exit) {
        let report = &self.checked[entry].report;
        match report.verdict {
            Verdict::Broken if self.news_of(entry).is_empty() => match report.scope.open[..] {
                [] => ("accepted", Exit::Good),
                _ => ("unknown", Exit::Unknown),
            },
            verdict => verdict_of(verdict),
        }
    }

    pub fn exit(&self) -> Exit {
        let entries = (0..self.checked.len()).map(|entry| self.standing(entry).1);
        let problems = self.problems.iter().map(|problem| problem.error.exit());
        entries.chain(problems).fold(Exit::Good, Exit::worst)
    }

    /// The items of the baseline that accept nothing: those that are gone, and those that this
    /// run cannot speak for.
    pub fn unused_items(&self) -> (Vec<&Item>, Vec<&Item>) {
        let Some(baseline) = &self.baseline else { return Default::default() };
        let is_used = |index| self.failures.iter().any(|f| f.accepted_by == Some(index));
        let unused = baseline.items.iter().enumerate().filter(|&(index, _)| !is_used(index));
        unused.map(|(_, item)| item).partition(|item| baseline.is_gone(item, self))
    }

    /// The rules that can apply in none of the entries that reach them; `true` within bounds only.
    pub fn dead_rules(&self) -> Vec<(&Location, bool)> {
        let mut dead: BTreeMap<Site, (&Location, bool)> = BTreeMap::new();
        for (rule, is_bounded) in self.checked.iter().flat_map(|it| &it.report.dead_rules) {
            dead.entry(site(rule)).or_insert((rule, false)).1 |= is_bounded;
        }
        for Checked { subject, report, .. } in &self.checked {
            let is_dead_here = |rule: &Location| {
                let mut dead = report.dead_rules.iter().map(|(at, _)| at);
                dead.any(|at| at.start == rule.start && at.source.path == rule.source.path)
            };
            for tree in exception_trees(&subject.program) {
                let rules = tree.ranks.iter().flat_map(|rank| rank.all_rules());
                for rule in rules.filter(|rule| !is_dead_here(rule)) {
                    if dead.values().any(|(at, _)| at.start == rule.start) {
                        dead.remove(&site(rule));
                    }
                }
            }
        }
        dead.into_values().collect()
    }
}

pub fn verdict_of(verdict: Verdict) -> (&'static str, Exit) {
    match verdict {
        Verdict::Broken => ("broken", Exit::Found),
        Verdict::Proved => ("proved", Exit::Good),
        Verdict::Bounded => ("bounded", Exit::Good),
        Verdict::Unknown => ("unknown", Exit::Unknown),
    }
}
