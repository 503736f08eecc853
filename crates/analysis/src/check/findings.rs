//! The replayed failures so far, one for each cause, from any thread.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use casuist_core::Failure;
use casuist_search::Problem;

use super::ordinary::Norms;
use crate::prefer::Polisher;
use crate::queue::lock;
use crate::sites::FindingKey;
use crate::{Case, Finding, Preference, Witness};

pub(super) struct Findings<'a> {
    pub problem: Problem<'a>,
    preferences: &'a [Preference],
    pub norms: Norms<'a>,
    by_key: Mutex<BTreeMap<FindingKey, Finding>>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(problem: Problem<'a>, preferences: &'a [Preference]) -> Findings<'a> {
        Findings {
            problem,
            preferences,
            norms: Norms::new(problem, preferences),
            by_key: Mutex::default(),
        }
    }

    pub(super) fn has(&self, key: FindingKey) -> bool {
        lock(&self.by_key).contains_key(&key)
    }

    pub(super) fn count(&self) -> usize {
        lock(&self.by_key).len()
    }

    pub(super) fn keys(&self) -> BTreeSet<FindingKey> {
        lock(&self.by_key).keys().copied().collect()
    }

    /// Gives the keys that are new, each with the case that now stands for it.
    pub(super) fn record(&self, case: &Case, failure: &Failure) -> Vec<(FindingKey, Case)> {
        let mut by_key = lock(&self.by_key);
        let mut news = Vec::new();
        for key in FindingKey::all_of(failure) {
            by_key.entry(key).or_insert_with(|| {
                let case = self.presented(key, case, failure);
                self.problem.monitor.count_finding();
                news.push((key, case.clone()));
                let implausible = self.norms.odd_facts(&case.inputs);
                let witnesses = vec![Witness { implausible, ..Witness::unexplained(case) }];
                Finding {
                    witnesses,
                    needs_odd_fact: None,
                    broken_precondition: None,
                    key: Some(key),
                }
            });
        }
        news
    }

    /// The case as a finding shows it: near the preferred values, and with only its own two rules.
    pub(super) fn presented(&self, key: FindingKey, case: &Case, failure: &Failure) -> Case {
        let polisher = Polisher::new(self.problem, self.preferences);
        let moved = polisher.and_then(|mut polisher| polisher.witness(case, key));
        let (case, failure) = moved.unwrap_or_else(|| (case.clone(), failure.clone()));
        case.narrowed(self.problem.program, key, &failure)
    }

    pub(super) fn is_preferred(&self, name: &str) -> bool {
        self.preferences.iter().any(|wish| wish.name == name)
    }

    pub(super) fn replace(&self, finding: Finding) {
        lock(&self.by_key).extend(finding.key.map(|key| (key, finding)));
    }

    /// In the order of the source, with those that need an odd fact last.
    pub(super) fn into_sorted(self) -> Vec<Finding> {
        let mut findings: Vec<Finding> =
            std::mem::take(&mut *lock(&self.by_key)).into_values().collect();
        findings.sort_by_cached_key(|finding| {
            let places = finding.witnesses[0].case.fault().into_iter().flat_map(|fault| &fault.at);
            let places: Vec<_> = places.map(|at| (at.source.path.clone(), at.start)).collect();
            (!finding.witnesses[0].implausible.is_empty(), places)
        });
        findings
    }
}
