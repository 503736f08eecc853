//! `--shard K/N`, and what the result of a shard holds for `combine`.
//!
//! That result is the command's usual JSON report with a [`Stamp`] under `shard`. In a suite it is
//! the last line, so a file that was cut short has none.

pub mod check;

use std::fmt;

use casuist_analysis::{Share, Status};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::identity::Identity;

/// The version of the stamp. Every later release reads every earlier one.
pub const FORMAT: u64 = 1;

const MOST_SHARDS: u32 = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: u32,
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

    pub fn stamp(self, report: &mut Json, run: Identity, detail: Detail) {
        let stamp = Stamp { format: FORMAT, shard: self, run, detail };
        report["shard"] = serde_json::to_value(stamp).expect("a stamp is plain data");
    }

    /// Follows the text of a result, so that it is not taken for the whole.
    pub fn caveat(self) -> String {
        format!("this is shard {self} alone; `casuist combine` joins the results of all")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Stamp {
    pub format: u64,
    #[serde(flatten)]
    pub shard: Shard,
    pub run: Identity,
    pub detail: Detail,
}

/// What joining takes beyond the report, so that `combine` needs neither sources nor solver.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    /// For `tests`, the depth at which the paths were dealt out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<u32>,
    /// For `tests`, a letter for each point: see [`letter`].
    #[serde(skip_serializing_if = "String::is_empty")]
    pub points: String,
    /// For `tests`, whether `--max-cases` is what stopped it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reached_max_cases: bool,
    /// For `mutate`, each survivor as text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub survivors: Vec<String>,
    /// For `check`, one for each of the report's `failures`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<check::Cause>,
    /// For `check`, whether a file or an entry was refused, and not only left undecided.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_bad_input: bool,
}

pub fn letter(status: Status) -> char {
    match status {
        Status::Covered => 'c',
        Status::Unreachable => 'u',
        Status::Open => 'o',
        Status::Void => '-',
    }
}
