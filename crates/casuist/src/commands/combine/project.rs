//! Joining the shards of `check` on a project.

use serde_json::{Value as Json, json};

use super::read::Saved;
use super::{Whole, items, scope, text};
use crate::exit::{Exit, Result};
use crate::render::{self, count, scope::list};
use crate::shard::check::Cause;

/// One cause of failure, however many shards met it.
struct Failure<'a> {
    cause: &'a Cause,
    error: &'a Json,
    is_accepted: bool,
    entries: Vec<Json>,
}

/// An entry's result, with the cause of each of its findings.
type Checked<'a> = (Json, Vec<(usize, &'a Cause, &'a Json)>);

pub fn join(shards: &[Saved]) -> Result<Whole> {
    let mut checked: Vec<Checked> = Vec::new();
    for shard in shards {
        checked.extend(results_of(shard)?);
    }
    checked.sort_by_cached_key(|(it, _)| [&it["file"], &it["entry"]].map(|it| text(it).to_owned()));
    let has_baseline = shards[0].report["baseline"].is_object();
    let failures = failures(&mut checked, has_baseline);
    let errors = scope::distinct(shards.iter().flat_map(|shard| items(&shard.report["errors"])));
    let failure = |it: &Failure| json!({"error": it.error, "accepted": it.is_accepted, "entries": it.entries});
    let mut json = json!({
        "version": render::json::VERSION,
        "results": checked.into_iter().map(|(result, _)| result).collect::<Json>(),
        "errors": errors,
        "failures": failures.iter().map(failure).collect::<Json>(),
    });
    if has_baseline {
        json["baseline"] = baseline(shards, &failures);
    }
    let of_errors = match shards.iter().any(|shard| shard.stamp.detail.has_bad_input) {
        true => Exit::BadInput,
        false if errors.is_empty() => Exit::Good,
        false => Exit::Unknown,
    };
    let exits = items(&json["results"]).iter().map(|result| standing(result).1);
    let exit = exits.fold(of_errors, Exit::worst);
    Ok(Whole { text: account(&json, &failures, exit), json, exit })
}

fn results_of(shard: &Saved) -> Result<Vec<Checked<'_>>> {
    let results = shard.list("results")?.iter();
    let mut results: Vec<Checked> = results.map(|result| (result.clone(), Vec::new())).collect();
    for (cause, failure) in shard.stamp.detail.failures.iter().zip(shard.list("failures")?) {
        for &(entry, finding) in &cause.found {
            let found =
                results.get_mut(entry).filter(|(it, _)| it["findings"][finding].is_object());
            let (_, causes) = found.ok_or_else(|| shard.damaged("a failure has no finding"))?;
            causes.push((finding, cause, &failure["error"]));
        }
    }
    Ok(results)
}

/// Applies the baseline afresh, since two shards may have spent one item of it on two failures.
fn failures<'a>(checked: &mut [Checked<'a>], has_baseline: bool) -> Vec<Failure<'a>> {
    let mut failures: Vec<Failure> = Vec::new();
    for (result, causes) in checked {
        causes.sort_by_key(|(finding, ..)| *finding);
        for &(finding, cause, error) in &*causes {
            let is_alike = |known: &Failure| known.cause.likeness == cause.likeness;
            let known =
                failures.iter().position(|it| is_alike(it) && it.cause.lines == cause.lines);
            let index = known.unwrap_or_else(|| {
                let is_accepted =
                    failures.iter().filter(|it| is_alike(it)).count() < cause.accepted;
                failures.push(Failure { cause, error, is_accepted, entries: Vec::new() });
                failures.len() - 1
            });
            failures[index].entries.push(json!({"file": result["file"], "entry": result["entry"]}));
            if has_baseline {
                result["findings"][finding]["accepted"] = failures[index].is_accepted.into();
            }
        }
    }
    failures
}

/// An item is unused if no shard used it, and is no longer needed if one of them could tell.
fn baseline(shards: &[Saved], failures: &[Failure]) -> Json {
    let is_in = |shard: &Saved, key: &str, item: &Json| {
        items(&shard.report["baseline"][key]).contains(item)
    };
    let keys = ["no_longer_needed", "unconfirmed"];
    let first = &shards[0].report["baseline"];
    let unused = keys.iter().flat_map(|key| items(&first[key]));
    let (gone, unconfirmed): (Vec<&Json>, Vec<&Json>) = unused
        .filter(|item| shards.iter().all(|shard| keys.iter().any(|key| is_in(shard, key, item))))
        .partition(|item| shards.iter().any(|shard| is_in(shard, keys[0], item)));
    let accepted = failures.iter().filter(|failure| failure.is_accepted).count();
    json!({
        "file": first["file"],
        "new": failures.len() - accepted,
        "accepted": accepted,
        "no_longer_needed": gone,
        "unconfirmed": unconfirmed,
    })
}

fn standing(result: &Json) -> (&'static str, Exit) {
    let is_accepted = items(&result["findings"]).iter().all(|finding| finding["accepted"] == true);
    match text(&result["verdict"]) {
        "proved" => ("proved", Exit::Good),
        "bounded" => ("bounded", Exit::Good),
        "broken" if !is_accepted => ("broken", Exit::Found),
        "broken" if items(&result["open"]).is_empty() => ("accepted", Exit::Good),
        _ => ("unknown", Exit::Unknown),
    }
}

/// Each new failure once, the entries that are not proved, and one summary.
fn account(json: &Json, failures: &[Failure], exit: Exit) -> String {
    let new: Vec<&Failure> = failures.iter().filter(|failure| !failure.is_accepted).collect();
    let results = items(&json["results"]);
    let name = |it: &Json| format!("{} {}", text(&it["file"]), text(&it["entry"]));
    let mut lists = String::new();
    let mut standings = Vec::new();
    for word in ["broken", "unknown", "accepted", "bounded", "proved"] {
        let entries: Vec<&Json> = results.iter().filter(|it| standing(it).0 == word).collect();
        if !entries.is_empty() {
            standings.push((word, entries.len()));
        }
        if word != "proved" {
            lists += &list(word, entries.into_iter().map(name));
        }
    }
    let errors = items(&json["errors"]);
    let word = match standings.first() {
        Some((word, _)) if errors.is_empty() || *word == "broken" => word,
        _ => "incomplete",
    };
    let standings: Vec<_> = standings.iter().map(|(word, size)| format!("{size} {word}")).collect();
    let noun = if json["baseline"].is_object() { "new failure" } else { "failure" };
    let error = |it: &Json| format!("{}: {}", name(it).trim_end(), text(&it["message"]));
    format!(
        "{}{}: {} in {} ({}){lists}{}",
        new.iter().map(|failure| format!("{}\n", failure.cause.text)).collect::<String>(),
        render::verdict(word, exit),
        count(new.len(), noun),
        count(results.len(), "entry"),
        standings.join(", "),
        list("not checked", errors.iter().map(error))
    )
}
