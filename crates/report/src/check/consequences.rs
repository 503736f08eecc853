//! Folding the failures that follow from one broken precondition into one.

use std::collections::{HashMap, HashSet};

use casuist_analysis as analysis;
use casuist_core::Location;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::data::SharedFailure;
use crate::case::{self, data::Failure};
use crate::conditions::distinct;
use crate::json::Place;
use crate::text::count;

const MOST_SHOWN: usize = 5;

/// A precondition of a called scope.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Precondition {
    at: Place,
    /// The flags that assume it, with any others that it takes to rule the finding out.
    assume_with: Vec<String>,
    /// Whether that is known only within the bounds on lists.
    bounded: bool,
}

impl Precondition {
    pub fn of(finding: &analysis::Finding) -> Option<Precondition> {
        let broken = finding.broken_precondition.as_ref()?;
        let flag = |at: &Location| {
            format!("--assume-assertion {}:{}", case::quoted(&at.source.path), at.line())
        };
        Some(Precondition {
            at: broken.at.first()?.into(),
            assume_with: broken.at.iter().map(flag).collect(),
            bounded: broken.proof.as_ref().is_some_and(|it| it.is_bounded()),
        })
    }

    /// That of a failure, from those of its findings. One with none makes it a cause of its own.
    pub fn of_all(each: impl IntoIterator<Item = Option<Precondition>>) -> Option<Precondition> {
        each.into_iter().collect::<Option<Vec<_>>>()?.into_iter().reduce(Precondition::and)
    }

    fn and(self, other: Precondition) -> Precondition {
        let assume_with = distinct(self.assume_with.iter().chain(&other.assume_with));
        Precondition { at: self.at, assume_with, bounded: self.bounded || other.bounded }
    }
}

/// One cause of failure.
pub struct Folded {
    /// The index of the failure whose case stands for it.
    pub shown: usize,
    /// The indices of all its failures.
    pub members: Vec<usize>,
    pub failure: SharedFailure,
}

/// In the order of each one's first failure.
pub fn fold(failures: Vec<(SharedFailure, Option<Precondition>)>) -> Vec<Folded> {
    let (mut groups, mut by_place) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (index, (_, broken)) in failures.iter().enumerate() {
        let new = groups.len();
        match broken.as_ref().map_or(new, |it| *by_place.entry(it.at.as_str()).or_insert(new)) {
            known if known < new => groups[known].push(index),
            _ => groups.push(vec![index]),
        }
    }
    let folded = |group: Vec<usize>| {
        let Some(broken) = Precondition::of_all(group.iter().map(|&it| failures[it].1.clone()))
        else {
            return Folded {
                shown: group[0],
                failure: failures[group[0]].0.clone(),
                members: group,
            };
        };
        let members = || group.iter().map(|&it| &failures[it].0);
        let is_own = |it: &SharedFailure| it.error.is_assertion_at(&broken.at);
        let rank = |&it: &usize| (failures[it].0.accepted, !is_own(&failures[it].0));
        let own = members().find(|it| is_own(it)).map(|it| it.error.clone());
        let mut entries: Vec<_> = members().flat_map(|it| it.entries.clone()).collect();
        entries.sort();
        entries.dedup();
        let failure = SharedFailure {
            error: own.unwrap_or_else(|| Failure::of_precondition(broken.at.clone())),
            accepted: members().all(|it| it.accepted),
            entries,
            consequences: members().filter(|it| !is_own(it)).cloned().collect(),
            precondition: Some(broken.clone()),
        };
        let shown = group.iter().copied().min_by_key(rank).unwrap_or(group[0]);
        Folded { shown, failure, members: group }
    };
    groups.into_iter().map(folded).collect()
}

impl SharedFailure {
    /// The lines that follow the case of a folded failure.
    pub fn folded_text(&self) -> String {
        let Some(Precondition { at, assume_with, bounded }) = &self.precondition else {
            return String::new();
        };
        let mut text = format!("  cause: a call breaks the precondition at {at}\n");
        let new: Vec<_> =
            self.consequences.iter().filter(|it| self.accepted || !it.accepted).collect();
        if !new.is_empty() {
            text += &format!(
                "  consequences: {}, only where {} broken{}\n",
                count(new.len(), "failure"),
                if assume_with.len() == 1 { "it is" } else { "one of the preconditions below is" },
                if *bounded { ", within the bounds" } else { "" },
            );
        }
        text.extend(
            new.iter().take(MOST_SHOWN).map(|it| format!("    {}\n", it.error.in_a_line())),
        );
        text.extend(
            (new.len() > MOST_SHOWN).then(|| format!("    and {} more\n", new.len() - MOST_SHOWN)),
        );
        text + &format!("  to assume it: {}\n", assume_with.join(" "))
    }
}

/// How many causes the findings with these preconditions have.
pub fn count_causes(findings: impl Iterator<Item = Option<Precondition>>) -> usize {
    let mut seen = HashSet::new();
    findings
        .filter(|it| it.as_ref().is_none_or(|it| seen.insert(it.at.as_str().to_owned())))
        .count()
}
