//! The results of `check` on one entry or many, with each failure once.

pub mod consequences;
pub mod data;
mod prose;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use casuist_analysis::{CheckReport, Fault, Finding, Judgement, exception_trees};
use casuist_core::{Diagnostic, Location};

use self::consequences::{Folded, Precondition, fold};
use self::data::{Data, SharedFailure, Standing, Verdict};
use crate::baseline::{self, Accepted, Key};
use crate::case::cause::{self, Cause, FileRange, fault_of, site};
use crate::conditions::{StatedBounds, exit_of_bounds, fixes_input};
use crate::entry::Entry;
use crate::error::Error;
use crate::exit::Exit;
use crate::json::each;
use crate::render::{Render, View};
use crate::shard::Stamp;
use crate::tests::Sample;
use crate::text::{self, MOST_FAILURES};
use crate::wording;

#[derive(Default)]
pub struct Report {
    pub is_project: bool,
    pub checked: Vec<Checked>,
    pub problems: Vec<Problem>,
    /// In the order in which they were first found.
    pub failures: Vec<Failure>,
    pub baseline: Option<baseline::Summary>,
    pub stamp: Option<Stamp>,
    by_cause: HashMap<Cause, usize>,
}

pub struct Checked {
    pub entry: Arc<Entry>,
    pub result: CheckReport,
    /// What a baseline says of each finding.
    pub judgements: Vec<Judgement>,
    pub stated: StatedBounds,
    /// Only where a page is to show coverage.
    pub sample: Option<Sample>,
}

/// A file or an entry that has no verdict.
pub struct Problem {
    pub file: String,
    pub entry: Option<String>,
    pub error: Error,
}

/// One cause of failure, however many entries it breaks.
pub struct Failure {
    /// Each entry that it breaks, as an index into [`Report::checked`], with its finding there.
    pub found: Vec<(usize, usize)>,
}

impl Report {
    /// Of a command that ended with no result.
    pub fn of_error(file: String, error: Error) -> Report {
        Report { problems: vec![Problem { file, entry: None, error }], ..Report::default() }
    }

    pub fn add(&mut self, checked: Checked) {
        for (index, finding) in checked.result.findings.iter().enumerate() {
            let cause = cause::of(&checked.entry, fault_of(finding));
            let failure = *self.by_cause.entry(cause).or_insert_with(|| {
                self.failures.push(Failure { found: Vec::new() });
                self.failures.len() - 1
            });
            self.failures[failure].found.push((self.checked.len(), index));
        }
        self.checked.push(checked);
    }

    /// Its index in [`Report::failures`].
    pub fn failure_of(&self, cause: &Cause) -> Option<usize> {
        self.by_cause.get(cause).copied()
    }

    /// The failures, with the consequences of a broken precondition folded under it.
    pub fn causes(&self) -> Vec<Folded> {
        let shared = |failure: &Failure| {
            let (error, entries) = (self.fault(failure).into(), each(self.broken_by(failure)));
            let findings =
                failure.found.iter().map(|&(entry, at)| &self.checked[entry].result.findings[at]);
            let broken = Precondition::of_all(findings.map(Precondition::of));
            (SharedFailure::new(error, self.is_accepted(failure), entries), broken)
        };
        fold(self.failures.iter().map(shared).collect())
    }

    pub fn new_causes(&self) -> Vec<Folded> {
        self.causes().into_iter().filter(|it| !it.failure.accepted).collect()
    }

    pub fn new_failures(&self) -> impl Iterator<Item = &Failure> {
        self.failures.iter().filter(|failure| !self.is_accepted(failure))
    }

    /// In every entry that it breaks.
    pub fn is_accepted(&self, failure: &Failure) -> bool {
        failure.found.iter().all(|&(entry, finding)| self.checked[entry].is_accepted(finding))
    }

    pub fn example(&self, failure: &Failure) -> (&Entry, &Finding) {
        let (entry, index) = self.best_found(failure);
        (&self.checked[entry].entry, &self.checked[entry].result.findings[index])
    }

    /// Where a failure shows best, of the entries in which it is new: the variable's own, or else
    /// that with the fewest inputs, if it has any.
    fn best_found(&self, failure: &Failure) -> (usize, usize) {
        let variable = self.fault(failure).variable.as_ref();
        let owner = variable.and_then(|(name, _)| wording::without_modules(name).split('.').next());
        let rank = |&&(entry, finding): &&(usize, usize)| {
            let checked = &self.checked[entry];
            let (name, inputs) =
                (&checked.entry.signature().name, checked.entry.signature().inputs.len());
            (checked.is_accepted(finding), owner != Some(name.as_str()), inputs == 0, inputs)
        };
        *failure.found.iter().min_by_key(rank).expect("it was found")
    }

    pub fn fault(&self, failure: &Failure) -> &Fault {
        let (entry, index) = failure.found[0];
        fault_of(&self.checked[entry].result.findings[index])
    }

    /// How a baseline in `folder` knows the failure.
    pub fn key(&self, failure: &Failure, folder: &Path) -> Key {
        Key::of(&self.checked[failure.found[0].0].entry, self.fault(failure), folder)
    }

    pub fn broken_by(&self, failure: &Failure) -> Vec<&Entry> {
        failure.found.iter().map(|&(entry, _)| &*self.checked[entry].entry).collect()
    }

    pub fn no_longer_needed(&self) -> impl Iterator<Item = &Accepted> {
        self.baseline.iter().flat_map(|baseline| &baseline.no_longer_needed)
    }

    /// The rules that are idle in every entry that reaches them.
    pub fn idle_rules(&self) -> Vec<IdleRule<'_>> {
        let mut idle: BTreeMap<FileRange, IdleRule> = BTreeMap::new();
        for rule in self.checked.iter().flat_map(Checked::idle_rules) {
            let known = idle.entry(site(rule.at)).or_insert(rule);
            known.is_bounded |= rule.is_bounded;
            known.fixes_input |= rule.fixes_input;
            known.twins = std::cmp::max_by_key(known.twins, rule.twins, |twins| twins.len());
        }
        for checked in &self.checked {
            let is_idle_here = |rule: &Location| {
                let mut idle = checked.idle_rules().map(|it| it.at);
                idle.any(|at| at.start == rule.start && at.source.path == rule.source.path)
            };
            for tree in exception_trees(&checked.entry.program) {
                let rules = tree.ranks.iter().flat_map(|rank| rank.all_rules());
                for rule in rules.filter(|rule| !is_idle_here(rule)) {
                    // `site` asks the file system, so offsets are compared first.
                    if idle.values().any(|it| it.at.start == rule.start) {
                        idle.remove(&site(rule));
                    }
                }
            }
        }
        idle.into_values().collect()
    }
}

/// A rule that can never apply, or that only repeats its twins.
#[derive(Clone, Copy)]
pub struct IdleRule<'a> {
    pub at: &'a Location,
    /// None for a dead rule.
    pub twins: &'a [Location],
    pub is_bounded: bool,
    fixes_input: bool,
}

impl Checked {
    pub fn is_accepted(&self, finding: usize) -> bool {
        self.judgements[finding] == Judgement::Accepted
    }

    /// The indices of the findings that no baseline accepts.
    pub fn new_findings(&self) -> impl Iterator<Item = usize> {
        (0..self.result.findings.len()).filter(|&index| !self.is_accepted(index))
    }

    /// As [`Report::causes`], of the findings that a baseline accepts, or else of the new ones.
    pub fn causes(&self, is_accepted: bool) -> Vec<Folded> {
        let findings = &self.result.findings;
        let own: Vec<usize> =
            (0..findings.len()).filter(|&at| self.is_accepted(at) == is_accepted).collect();
        let shared = |&at: &usize| {
            let error = fault_of(&findings[at]).into();
            (SharedFailure::new(error, is_accepted, Vec::new()), Precondition::of(&findings[at]))
        };
        let folded = fold(own.iter().map(shared).collect()).into_iter();
        let renumbered = |it: Folded| {
            let members = it.members.iter().map(|&at| own[at]).collect();
            Folded { shown: own[it.shown], members, ..it }
        };
        folded.map(renumbered).collect()
    }

    /// The flags that would accept the bounds which Casuist chose.
    pub fn accept_with(&self) -> Vec<String> {
        self.stated.accept_with(self.result.outcome.conditions())
    }

    pub fn standing(&self) -> Standing {
        let (outcome, new) = (&self.result.outcome, self.new_findings().count());
        Standing::of(
            Verdict::of(outcome),
            new,
            outcome.conditions().open.len(),
            &self.accept_with(),
        )
    }

    pub fn exit(&self) -> Exit {
        self.standing().exit().max(exit_of_bounds(&self.accept_with()))
    }

    pub fn idle_rules(&self) -> impl Iterator<Item = IdleRule<'_>> {
        let dead = self.result.dead_rules.iter().map(|it| (&it.at, &[][..], &it.proof));
        let repeated =
            self.result.repeated_rules.iter().map(|it| (&it.at, &it.twins[..], &it.proof));
        dead.chain(repeated).map(|(at, twins, proof)| IdleRule {
            at,
            twins,
            is_bounded: proof.is_bounded(),
            fixes_input: fixes_input(proof.conditions()),
        })
    }
}

impl IdleRule<'_> {
    /// `entry` is the one that it is idle in, unless it is in all.
    pub fn warning(&self, entry: Option<&str>) -> Diagnostic {
        let mut message = match self.twins {
            [] => "this rule can never apply".to_owned(),
            _ => "this rule only repeats another".to_owned(),
        };
        message.extend(entry.map(|name| format!(" in `{name}`")));
        message.extend(self.fixes_input.then_some(", given the fixed inputs"));
        message.extend(self.is_bounded.then_some(", within the bounds"));
        let warning = Diagnostic::new(message).at(self.at.clone(), "");
        self.twins
            .iter()
            .fold(warning, |it, twin| it.at(twin.clone(), "its twin, with the same consequence"))
    }
}

impl Render for Report {
    type Data = Data;

    fn exit(&self) -> Exit {
        let entries = self.checked.iter().map(Checked::exit);
        let problems = self.problems.iter().map(|problem| problem.error.exit());
        entries.chain(problems).max().unwrap_or(Exit::Good)
    }

    fn text(&self, view: View) -> String {
        let parts: Vec<String> = if self.is_project {
            let causes = self.new_causes();
            let rest = text::more(causes.len(), MOST_FAILURES, "more failure");
            let failures =
                causes.iter().take(MOST_FAILURES).map(|it| self.failure_text(it)).chain(rest);
            failures.chain([self.data(view).overview()]).collect()
        } else {
            (0..self.checked.len()).map(|index| self.entry_text(index, view)).collect()
        };
        parts
            .into_iter()
            .chain(self.baseline.as_ref().map(baseline::Summary::text))
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn data(&self, view: View) -> Data {
        Data::new(self, view)
    }
}
