//! What an answer rests on and what it leaves out, which every search reports.

use std::collections::HashSet;
use std::hash::Hash;

use casuist_core::SourceKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::entry::Entry;
use crate::json::Place;
use crate::render::View;
use crate::text::{count, list, on_one_line, seconds, shortened};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Conditions {
    /// What the answer takes for granted.
    pub assumed: Vec<Assumption>,
    /// Limits on the size of inputs. Empty if the answer holds at every size.
    pub bounds: Vec<String>,
    /// The places that were not decided.
    pub open: Vec<Open>,
    /// The functions without source that the entry reaches.
    pub externals: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub stats: Option<Stats>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Assumption {
    at: Place,
    text: String,
    /// The flag that gave it.
    #[serde(skip)]
    flag: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Open {
    at: Place,
    reason: String,
}

/// The time in `seconds`, and counts of the work done.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(into = "Map<String, Json>")]
pub struct Stats(#[schemars(with = "Map<String, Json>")] casuist_analysis::Stats);

impl From<Stats> for Map<String, Json> {
    fn from(Stats(stats): Stats) -> Self {
        let counts = stats.counts.iter().map(|&(name, n)| (name.replace(' ', "_"), n.into()));
        counts.chain([("seconds".into(), stats.elapsed.as_secs_f64().into())]).collect()
    }
}

impl Conditions {
    pub fn new(entry: &Entry, found: &casuist_analysis::Scope, view: View) -> Conditions {
        let assumed = found.assumed.iter().map(|at| Assumption {
            at: at.into(),
            text: on_one_line(at.text()),
            flag: (at.source.kind == SourceKind::Argument).then(|| at.source.path.clone()),
        });
        let open =
            found.open.iter().map(|it| Open { at: (&it.at).into(), reason: it.reason.clone() });
        Conditions {
            assumed: assumed.collect(),
            bounds: found.bounds.clone(),
            open: open.collect(),
            externals: entry.program.externals.iter().map(|it| it.name.clone()).collect(),
            stats: view.stats.then(|| Stats(found.stats.clone())),
        }
    }

    /// Those of an answer that was found in several shards, of which there is at least one.
    pub fn joined<'a>(shards: impl Iterator<Item = &'a Conditions>) -> Conditions {
        let shards: Vec<_> = shards.collect();
        Conditions {
            bounds: distinct(shards.iter().flat_map(|it| &it.bounds)),
            open: distinct(shards.iter().flat_map(|it| &it.open)),
            ..shards[0].clone()
        }
    }

    /// Completes "every" or "no".
    pub fn input(&self) -> &'static str {
        if self.assumed.is_empty() { "input" } else { "input that meets the preconditions" }
    }

    /// Indented lists to follow a verdict, each starting on a new line.
    pub fn text(&self) -> String {
        let assumed = self.assumed.iter().map(|Assumption { at, text, flag }| match flag {
            Some(flag) => format!("{flag} {text}"),
            None => format!("{}: {}", at.as_str(), shortened(text, 120)),
        });
        let stats = self.stats.iter().flat_map(|Stats(stats)| {
            let counts = stats.counts.iter().map(|(name, count)| format!("{name}: {count}"));
            std::iter::once(format!("time: {}", seconds(stats.elapsed))).chain(counts)
        });
        list("preconditions", assumed)
            + &list("bounds", &self.bounds)
            + &list("open", self.open.iter().map(|open| format!("{}: {}", open.at, open.reason)))
            + &list("stats", stats)
    }

    /// The same in brackets, for a list of many entries.
    pub fn brief(&self) -> String {
        let mut parts = Vec::new();
        parts.extend((!self.assumed.is_empty()).then(|| count(self.assumed.len(), "precondition")));
        parts.extend(self.bounds.first().map(|first| match self.bounds.len() {
            1 => first.clone(),
            all => format!("{first}, and {}", count(all - 1, "more bound")),
        }));
        parts.extend(self.open.first().map(|Open { at, reason }| {
            format!("{} open, as {}: {reason}", count(self.open.len(), "place"), at.as_str())
        }));
        parts.extend(self.stats.as_ref().map(|Stats(stats)| seconds(stats.elapsed)));
        if parts.is_empty() { String::new() } else { format!(" ({})", parts.join("; ")) }
    }
}

pub(crate) fn distinct<'a, T: Clone + Eq + Hash + 'a>(all: impl Iterator<Item = &'a T>) -> Vec<T> {
    let mut seen = HashSet::new();
    all.filter(|item| seen.insert(*item)).cloned().collect()
}
