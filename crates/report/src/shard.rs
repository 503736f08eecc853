//! `--shard K/N`, and what the result of a shard holds for `combine`.
//!
//! That result is the command's usual JSON report with a [`Stamp`] under `shard`. In a suite it is
//! the last line, so a file that was cut short has none.

use std::fmt;

use casuist_analysis::{Share, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::json::Version;

/// The version of the stamp. Every later release reads every earlier one.
pub const FORMAT: Version = Version(1);

const MOST_SHARDS: u32 = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    #[schemars(range(min = 1))]
    pub index: u32,
    #[schemars(range(min = 1))]
    pub count: u32,
}

impl Shard {
    pub fn parse(text: &str) -> Result<Shard, String> {
        let numbers = text.split_once('/').and_then(|(index, count)| {
            Some(Shard { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        numbers.filter(Shard::is_valid).ok_or_else(|| {
            format!("expected K/N, such as 3/8, with K from 1 to N and N up to {MOST_SHARDS}")
        })
    }

    pub fn is_valid(&self) -> bool {
        (1..=self.count).contains(&self.index) && self.count <= MOST_SHARDS
    }

    pub fn share(self) -> Share {
        Share { index: self.index - 1, count: self.count }
    }

    pub fn stamp(self, run: Identity, detail: Detail) -> Stamp {
        Stamp { format: FORMAT, shard: self, run, detail }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Stamp {
    pub format: Version,
    #[serde(flatten)]
    pub shard: Shard,
    pub run: Identity,
    pub detail: Detail,
}

/// What a run was asked, which all its shards must agree on, as must a run that resumes it.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Identity {
    version: String,
    pub command: Command,
    /// Each is named as a message would name it. Limits on time and threads are not among them.
    #[serde(flatten)]
    parts: Map<String, Json>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Tests,
    Mutate,
    Check,
}

impl Identity {
    pub fn new(command: Command) -> Identity {
        Identity { version: env!("CARGO_PKG_VERSION").into(), command, parts: Map::new() }
    }

    pub fn with(mut self, part: &str, value: impl Into<Json>) -> Identity {
        self.parts.insert(part.to_owned(), value.into());
        self
    }

    /// The first part that differs, as in "`--max-list` (3, not 5)".
    pub fn difference_from(&self, expected: &Identity) -> Option<String> {
        let [own, other] = [self, expected].map(|it| serde_json::to_value(it).unwrap_or_default());
        let mut parts = [&other, &own].into_iter().filter_map(Json::as_object).flat_map(Map::keys);
        let part = parts.find(|&part| own[part] != other[part])?;
        Some(format!("`{part}` ({}, not {})", own[part], other[part]))
    }
}

/// What joining takes beyond the report, so that `combine` needs neither sources nor solver.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Detail {
    /// For `tests`, the depth at which the paths were dealt out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<u32>,
    /// For `tests`, a letter for each point: covered, unreachable, open, or none after all.
    #[serde(skip_serializing_if = "String::is_empty")]
    #[schemars(pattern("^[cuo-]*$"))]
    pub points: String,
    /// For `tests`, whether `--max-cases` is what stopped it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reached_max_cases: bool,
    /// For `mutate`, each survivor as text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub survivors: Vec<String>,
    /// For `check`, one for each of the report's `failures`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Cause>,
    /// For `check`, whether a file or an entry was refused, and not only left undecided.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_bad_input: bool,
}

/// A failure, as other shards would know it too.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Cause {
    /// The same for failures that a baseline cannot tell apart.
    pub likeness: String,
    /// With `likeness`, tells it from every other.
    pub lines: Vec<u32>,
    /// How many such failures the baseline accepts, if it does so for any input.
    pub accepted: Option<usize>,
    /// Indices into the report's `results`, and into the `findings` there.
    pub found: Vec<(usize, usize)>,
    pub text: String,
}

pub fn letter(status: Status) -> char {
    match status {
        Status::Covered => 'c',
        Status::Unreachable => 'u',
        Status::Open => 'o',
        Status::Void => '-',
    }
}
