//! Joining the shards of `tests --cover paths`.

use std::path::Path;

use casuist_analysis::Status;
use casuist_core::Diagnostic;
use serde_json::{Value as Json, json};

use super::read::{Saved, each_line};
use super::{Whole, items, scope, text};
use crate::commands::tests::{exit_of, headline, verdict_of};
use crate::emit::Destination;
use crate::exit::Result;
use crate::shard::letter;

pub fn join(shards: &[Saved], output: Option<&Path>) -> Result<Whole> {
    let mut json = scope::joined(shards, "open")?;
    if let Some(shard) = shards.iter().find(|shard| shard.report["cases"] != shard.cases) {
        let (found, written) = (shard.cases, &shard.report["cases"]);
        return Err(shard.damaged(&format!("it holds {found} cases, where {written} were written")));
    }
    let cases: u64 = shards.iter().map(|shard| shard.cases).sum();
    let is_complete = |shard: &Saved| shard.report["complete"] == true;
    let complete = shards.iter().all(is_complete);
    if complete && cases == 0 {
        return Err(Diagnostic::new("no input meets the preconditions")
            .with_help("without --shard, the error shows them")
            .into());
    }
    let (covered, unreachable, open) = points(shards)?;
    let total = covered + unreachable.len() + open.len();
    let verdict = verdict_of(complete, items(&json["bounds"]).is_empty());
    json["verdict"] = verdict.into();
    json["cases"] = cases.into();
    json["complete"] = complete.into();
    json["points"] = json!({
        "total": total, "covered": covered, "unreachable": unreachable.len(), "open": open.len(),
    });
    json["unreachable_points"] = unreachable.into();
    json["open_points"] = open.into();

    let destination = Destination::open(output)?;
    shards.iter().try_for_each(|shard| copy_cases(shard, &destination))?;
    destination.commit()?;

    let is_as_asked = shards.iter().all(|it| is_complete(it) || it.stamp.detail.reached_max_cases);
    let exit = exit_of(is_as_asked);
    let unfinished = shards.iter().filter(|shard| !is_complete(shard)).map(Saved::name);
    let text = headline(verdict, exit, text(&json["entry"]), cases, output, (covered, total))
        + &crate::render::scope::list("incomplete shards", unfinished)
        + &scope::places("unreachable", &json["unreachable_points"], "what")
        + &scope::places("neither covered nor unreachable", &json["open_points"], "what")
        + &scope::lists(&json, "open");
    Ok(Whole { json, text, exit })
}

/// How many points some shard covers; of the rest, those that one ruled out, and the others.
fn points(shards: &[Saved]) -> Result<(usize, Vec<Json>, Vec<Json>)> {
    let first = &shards[0];
    let count = first.stamp.detail.points.len();
    if let Some(shard) = shards.iter().find(|shard| shard.stamp.detail.points.len() != count) {
        return Err(shard.damaged("its points are not those of the first shard"));
    }
    let has = |shard: &Saved, point: usize, status| {
        char::from(shard.stamp.detail.points.as_bytes()[point]) == letter(status)
    };
    let any_has = |point, status| shards.iter().any(|shard| has(shard, point, status));
    // What no shard covers, the first describes in one list or the other.
    let mut described =
        [first.list("unreachable_points")?.iter(), first.list("open_points")?.iter()];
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

fn copy_cases(shard: &Saved, destination: &Destination) -> Result<()> {
    let mut number = 0;
    each_line(&shard.path, |line| {
        number += 1;
        if number > shard.cases {
            return Ok(());
        }
        if serde_json::from_slice::<serde::de::IgnoredAny>(line).is_err() {
            return Err(shard.damaged(&format!("case {number} is not JSON")));
        }
        destination.write_final(&[line, b"\n"].concat())
    })
}
