//! Joining the reports of shards into the one that a run without shards would give.

use std::path::{Path, PathBuf};

use casuist_analysis::Status;
use schemars::JsonSchema;
use serde::Serialize;

use crate::baseline::{Accepted, Summary};
use crate::check::consequences::{Folded, Precondition, fold};
use crate::check::data::{self as check, NotChecked, SharedFailure};
use crate::conditions::{Conditions, distinct};
use crate::error::{Error, Result};
use crate::exit::Exit;
use crate::json::{Point, VERSION};
use crate::render::{Render, View};
use crate::shard::{Cause, Stamp, letter};
use crate::text::{MOST_FAILURES, list, more};
use crate::{mutate, tests};

/// Where the result of a shard was read from.
pub struct Saved {
    pub path: PathBuf,
    pub stamp: Stamp,
    /// How many lines come before the report.
    pub cases: u64,
}

impl Saved {
    pub fn name(&self) -> String {
        format!("shard {} (`{}`)", self.stamp.shard, self.path.display())
    }

    pub fn damaged(&self, how: &str) -> Error {
        Error::new(format!("{} is damaged: {how}", self.name()))
    }
}

/// All the shards of one run, in order.
pub type Shards<'a, T> = [(&'a Saved, T)];

pub struct Report {
    pub data: std::sync::Arc<Data>,
    text: String,
    exit: Exit,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(
    rename = "Combined",
    title = "The result of `combine`: that of the command whose shards it joins"
)]
pub enum Data {
    Tests(tests::Data),
    Mutate(mutate::Data),
    Check(check::Data),
}

impl Render for Report {
    type Data = std::sync::Arc<Data>;

    fn exit(&self) -> Exit {
        self.exit
    }

    fn text(&self, _: View) -> String {
        self.text.clone()
    }

    fn data(&self, _: View) -> Self::Data {
        self.data.clone()
    }
}

pub fn tests(shards: &Shards<tests::Data>, output: Option<&Path>) -> Result<Report> {
    if let Some((saved, data)) = shards.iter().find(|(saved, data)| data.cases != saved.cases) {
        let (found, written) = (saved.cases, data.cases);
        return Err(saved.damaged(&format!("it holds {found} cases, where {written} were written")));
    }
    let cases = shards.iter().map(|(_, data)| data.cases).sum();
    let unfinished: Vec<&Saved> =
        shards.iter().filter(|it| !it.1.complete).map(|it| it.0).collect();
    let complete = unfinished.is_empty();
    if complete && cases == 0 {
        let help = "without --shard, the error shows them";
        return Err(Error::with_help("no input meets the preconditions", help));
    }
    let (covered, unreachable_points, open_points) = points(shards)?;
    let conditions = Conditions::joined(shards.iter().map(|(_, data)| &data.conditions));
    let data = tests::Data {
        version: VERSION,
        name: shards[0].1.name.clone(),
        verdict: shards
            .iter()
            .map(|(_, data)| data.verdict)
            .max()
            .unwrap_or(tests::Verdict::Incomplete),
        cases,
        complete,
        points: tests::Points::new(covered, unreachable_points.len(), open_points.len()),
        unreachable_points,
        open_points,
        conditions,
        existing: None,
        shard: None,
        reached_max_cases: unfinished.iter().all(|saved| saved.stamp.detail.reached_max_cases),
    };
    let text =
        data.text(output) + &list("incomplete shards", unfinished.iter().map(|it| it.name()));
    Ok(Report { text, exit: data.exit(), data: Data::Tests(data).into() })
}

/// How many points some shard covers; of the rest, those that one ruled out, and the others.
fn points(shards: &Shards<tests::Data>) -> Result<(usize, Vec<Point>, Vec<Point>)> {
    let (first, data) = &shards[0];
    let count = first.stamp.detail.points.len();
    if let Some((saved, _)) = shards.iter().find(|it| it.0.stamp.detail.points.len() != count) {
        return Err(saved.damaged("its points are not those of the first shard"));
    }
    let has = |saved: &Saved, point: usize, status| {
        char::from(saved.stamp.detail.points.as_bytes()[point]) == letter(status)
    };
    let any_has = |point, status| shards.iter().any(|(saved, _)| has(saved, point, status));
    // What no shard covers, the first describes in one list or the other.
    let mut described = [data.unreachable_points.iter(), data.open_points.iter()];
    let (mut covered, mut unreachable, mut open) = (0, Vec::new(), Vec::new());
    for point in (0..count).filter(|&point| !has(first, point, Status::Void)) {
        let description = match has(first, point, Status::Covered) {
            true => None,
            false => described[usize::from(has(first, point, Status::Open))].next(),
        };
        match description {
            _ if any_has(point, Status::Covered) => covered += 1,
            Some(it) if any_has(point, Status::Unreachable) => unreachable.push(it.clone()),
            Some(it) => open.push(it.clone()),
            None => return Err(first.damaged("it does not describe every point")),
        }
    }
    Ok((covered, unreachable, open))
}

pub fn mutate(shards: &Shards<mutate::Data>) -> Result<Report> {
    let mut all = Vec::new();
    for (saved, data) in shards {
        if data.mutants != data.slips.len() {
            return Err(saved.damaged("it does not list every slip"));
        }
        let positions = (0..).filter(|&position| saved.stamp.shard.share().holds(position));
        let mut survivors = saved.stamp.detail.survivors.iter();
        for (mutant, position) in data.slips.iter().zip(positions) {
            let survives = matches!(mutant.fate, mutate::Fate::Survives { .. });
            all.push((position, mutant, survives.then(|| survivors.next()).flatten()));
        }
    }
    all.sort_by_key(|(position, ..)| *position);
    let slips = all.iter().map(|&(_, mutant, _)| mutant.clone()).collect();
    let survivors: Vec<String> = all.iter().filter_map(|(.., text)| text.cloned()).collect();
    let conditions = Conditions::joined(shards.iter().map(|(_, data)| &data.conditions));
    let data = mutate::Data::new(shards[0].1.name.clone(), slips, conditions);
    let (text, exit) = (data.text(&survivors), data.verdict().exit());
    Ok(Report { text, exit, data: Data::Mutate(data).into() })
}

pub fn check(shards: &Shards<check::Data>) -> Result<Report> {
    // Each entry's result, with the cause of each of its findings.
    let mut results = Vec::new();
    for (saved, data) in shards {
        let mut own: Vec<_> = data.results.iter().map(|it| (it.clone(), Vec::new())).collect();
        for cause in &saved.stamp.detail.failures {
            for &(entry, finding) in &cause.found {
                let found = own.get_mut(entry).filter(|(it, _)| finding < it.findings.len());
                let damaged = || saved.damaged("a failure has no finding");
                let (_, causes) = found.ok_or_else(damaged)?;
                let error = data.results[entry].findings[finding].first.case.error.as_ref();
                causes.push((finding, cause, error.ok_or_else(damaged)?));
            }
        }
        results.extend(own);
    }
    results.sort_by(|(a, _), (b, _)| a.name.cmp(&b.name));

    // Two shards may have spent one finding of a baseline of version 1 on two failures.
    let mut failures: Vec<(&Cause, SharedFailure, Vec<Option<Precondition>>)> = Vec::new();
    for (result, causes) in &mut results {
        causes.sort_by_key(|(finding, ..)| *finding);
        for &(finding, cause, error) in &*causes {
            let is_alike = |known: &Cause| known.likeness == cause.likeness;
            let known =
                failures.iter().position(|(it, ..)| is_alike(it) && it.lines == cause.lines);
            let index = known.unwrap_or_else(|| {
                let before = failures.iter().filter(|it| is_alike(it.0)).count();
                let accepted = cause.accepted.is_none_or(|most| before < most);
                let failure = SharedFailure::new(error.without_values(), accepted, Vec::new());
                failures.push((cause, failure, Vec::new()));
                failures.len() - 1
            });
            let (shown, failure, broken) = &mut failures[index];
            broken.push(result.findings[finding].precondition.clone());
            failure.entries.push(result.name.clone());
            let own = &mut result.findings[finding].accepted;
            *own = own
                .map(|is_accepted| is_accepted && (failure.accepted || cause.accepted.is_none()));
            if *own != Some(true) && std::mem::replace(&mut failure.accepted, false) {
                *shown = cause;
            }
        }
    }
    let accepted = failures.iter().filter(|it| it.1.accepted).count();
    let baseline = baseline(shards, failures.len() - accepted, accepted);
    let causes = fold(
        failures.iter().map(|it| (it.1.clone(), Precondition::of_all(it.2.clone()))).collect(),
    );
    let text = |it: &Folded| failures[it.shown].0.text.clone() + &it.failure.folded_text();
    let new: Vec<String> = causes.iter().filter(|it| !it.failure.accepted).map(text).collect();
    let is_bad_input = shards.iter().any(|(saved, _)| saved.stamp.detail.has_bad_input);
    let errors = distinct(shards.iter().flat_map(|(_, data)| &data.errors));
    let data = check::Data {
        version: VERSION,
        results: results.into_iter().map(|(result, _)| result).collect(),
        errors: errors.into_iter().map(|error| NotChecked { is_bad_input, ..error }).collect(),
        baseline,
        failures: causes.into_iter().map(|it| it.failure).collect(),
        shard: None,
    };
    let errors = data.errors.iter().map(|NotChecked { file, entry, message, .. }| match entry {
        Some(entry) => format!("{file} {entry}: {message}"),
        None => format!("{file}: {message}"),
    });
    let shown = new.iter().take(MOST_FAILURES).cloned();
    let shown = shown.chain(more(new.len(), MOST_FAILURES, "more failure"));
    let text = shown.map(|text| text + "\n").collect::<String>()
        + &data.overview()
        + &list("not checked", errors)
        + &data.baseline.iter().map(|it| format!("\n{}", it.text())).collect::<String>();
    Ok(Report { text, exit: data.exit(), data: Data::Check(data).into() })
}

/// An item is unused if no shard used it, and is no longer needed if one of them could tell.
fn baseline(shards: &Shards<check::Data>, new: usize, accepted: usize) -> Option<Summary> {
    let all: Vec<&Summary> = shards.iter().filter_map(|(_, data)| data.baseline.as_ref()).collect();
    let first = all.first()?;
    let is_unused = |item: &&Accepted| {
        all.iter().all(|it| it.no_longer_needed.contains(item) || it.unconfirmed.contains(item))
    };
    let unused = first.no_longer_needed.iter().chain(&first.unconfirmed).filter(is_unused).cloned();
    let (no_longer_needed, unconfirmed) =
        unused.partition(|item| all.iter().any(|it| it.no_longer_needed.contains(item)));
    Some(Summary { new, accepted, no_longer_needed, unconfirmed, ..(*first).clone() })
}
