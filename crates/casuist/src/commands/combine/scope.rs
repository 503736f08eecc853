//! What the shards of one entry rest on and leave out, taken together.

use serde_json::Value as Json;

use super::read::Saved;
use super::{items, text};
use crate::exit::Result;
use crate::render::scope::list;

/// The first shard's report, with the bounds and the open places of all.
pub fn joined(shards: &[Saved], open_key: &str) -> Result<Json> {
    for shard in shards {
        shard.list(open_key)?;
    }
    let mut whole = shards[0].report.clone();
    for key in ["bounds", open_key] {
        whole[key] = distinct(shards.iter().flat_map(|shard| items(&shard.report[key]))).into();
    }
    if let Some(fields) = whole.as_object_mut() {
        fields.shift_remove("stats");
    }
    Ok(whole)
}

pub fn distinct<'a>(all: impl Iterator<Item = &'a Json>) -> Vec<Json> {
    let mut seen = std::collections::HashSet::new();
    all.filter(|item| seen.insert(*item)).cloned().collect()
}

/// A list of places, each with its words under `key`.
pub fn places(title: &str, places: &Json, key: &str) -> String {
    list(title, items(places).iter().map(|it| format!("{}: {}", text(&it["at"]), text(&it[key]))))
}

pub fn lists(report: &Json, open_key: &str) -> String {
    places("preconditions", &report["assumed"], "text")
        + &list("bounds", items(&report["bounds"]).iter().map(|bound| text(bound).to_owned()))
        + &places("open", &report[open_key], "reason")
}
