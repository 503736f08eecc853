//! What an answer rests on and what it leaves out, which every search reports.

use std::collections::HashSet;
use std::hash::Hash;

use casuist_analysis::{self as analysis, Assumed, Bound, Outcome};
use casuist_core::SourceKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::entry::Entry;
use crate::exit::Exit;
use crate::json::{Place, each};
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

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Assumption {
    at: Place,
    text: String,
    /// Left out for a precondition.
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<Kind>,
    /// The flag that gave a precondition.
    #[serde(skip)]
    flag: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Kind {
    FixedInput,
    Premise,
}

impl From<&Assumed> for Assumption {
    fn from(assumed: &Assumed) -> Assumption {
        let (at, text, kind, flag) = match assumed {
            Assumed::Precondition(at, text) => {
                let flag = (at.source.kind == SourceKind::Argument).then(|| at.source.path.clone());
                (at.into(), on_one_line(text), None, flag)
            }
            Assumed::FixedInput(name) => {
                (Place::flag("--input"), fixed(name), Some(Kind::FixedInput), None)
            }
            Assumed::Premise(at, text) => (at.into(), text.clone(), Some(Kind::Premise), None),
        };
        Assumption { at, text, kind, flag }
    }
}

/// A dynamic program's one input has no name.
pub(crate) fn fixed(input: &str) -> String {
    if input.is_empty() { "the input is fixed".into() } else { format!("`{input}` is fixed") }
}

impl From<&analysis::Open> for Open {
    fn from(open: &analysis::Open) -> Open {
        Open { at: (&open.at).into(), reason: open.reason.clone() }
    }
}

pub(crate) fn fixes_input(conditions: &analysis::Conditions) -> bool {
    conditions.assumed.iter().any(|it| matches!(it, Assumed::FixedInput(_)))
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Open {
    at: Place,
    reason: String,
}

/// The time in `seconds`, and counts of the work done.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(into = "Map<String, Json>")]
pub struct Stats(#[schemars(with = "Map<String, Json>")] analysis::Stats);

impl From<Stats> for Map<String, Json> {
    fn from(Stats(stats): Stats) -> Self {
        let counts = stats.counts.iter().map(|&(name, n)| (name.replace(' ', "_"), n.into()));
        counts.chain([("seconds".into(), stats.elapsed.as_secs_f64().into())]).collect()
    }
}

impl Conditions {
    pub fn new(entry: &Entry, outcome: &Outcome, view: View) -> Conditions {
        let analysis::Conditions { assumed, bounds, open } = outcome.conditions();
        Conditions {
            assumed: each(assumed.iter()),
            bounds: bounds.iter().map(ToString::to_string).collect(),
            open: each(open),
            stats: view.stats.then(|| Stats(outcome.stats.clone())),
            ..Conditions::none(entry)
        }
    }

    /// Of an answer that took no search.
    pub fn none(entry: &Entry) -> Conditions {
        let externals = entry.program.externals.iter().map(|it| it.name.clone()).collect();
        Conditions { assumed: vec![], bounds: vec![], open: vec![], externals, stats: None }
    }

    /// Those of an answer that was found in several shards, of which there is at least one.
    pub fn joined<'a>(shards: impl Iterator<Item = &'a Conditions>) -> Conditions {
        let shards: Vec<_> = shards.collect();
        Conditions {
            assumed: distinct(shards.iter().flat_map(|it| &it.assumed)),
            bounds: distinct(shards.iter().flat_map(|it| &it.bounds)),
            open: distinct(shards.iter().flat_map(|it| &it.open)),
            ..shards[0].clone()
        }
    }

    /// The preconditions, and the other assumptions.
    fn assumptions(&self) -> (Vec<&Assumption>, Vec<&Assumption>) {
        self.assumed.iter().partition(|it| it.kind.is_none())
    }

    /// Completes "every" or "no".
    pub fn input(&self) -> &'static str {
        if self.assumptions().0.is_empty() { "input" } else { "input that meets the preconditions" }
    }

    /// Starts a sentence that speaks of all inputs.
    pub fn limits(&self) -> &'static str {
        match (
            self.assumed.iter().any(|it| it.kind == Some(Kind::FixedInput)),
            self.bounds.is_empty(),
        ) {
            (false, true) => "",
            (false, false) => "within the bounds, ",
            (true, true) => "given the fixed inputs, ",
            (true, false) => "given the fixed inputs and within the bounds, ",
        }
    }

    /// Indented lists to follow a verdict, each starting on a new line.
    pub fn text(&self) -> String {
        let line = |Assumption { at, text, kind, flag }: &Assumption| match (flag, kind) {
            (Some(flag), _) => format!("{flag} {text}"),
            // The rest of an assertion is in its source.
            (_, None) => format!("{}: {}", at.as_str(), shortened(text, 120)),
            _ => format!("{}: {text}", at.as_str()),
        };
        let (preconditions, others) = self.assumptions();
        let stats = self.stats.iter().flat_map(|Stats(stats)| {
            let counts = stats.counts.iter().map(|(name, count)| format!("{name}: {count}"));
            std::iter::once(format!("time: {}", seconds(stats.elapsed))).chain(counts)
        });
        list("preconditions", preconditions.into_iter().map(line))
            + &list("assumed", others.into_iter().map(line))
            + &list("bounds", &self.bounds)
            + &list("open", self.open.iter().map(|open| format!("{}: {}", open.at, open.reason)))
            + &list("stats", stats)
    }

    /// The same in brackets, for a list of many entries.
    pub fn brief(&self) -> String {
        let mut parts = Vec::new();
        let (preconditions, others) = self.assumptions();
        parts.extend(
            (!preconditions.is_empty()).then(|| count(preconditions.len(), "precondition")),
        );
        parts.extend((!others.is_empty()).then(|| count(others.len(), "assumption")));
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

/// The kinds of bound that the user chose.
#[derive(Clone, Copy)]
pub struct StatedBounds {
    pub max_list: bool,
    pub exact_numbers: bool,
}

impl StatedBounds {
    /// The flags that would state the other bounds.
    pub fn accept_with(self, conditions: &analysis::Conditions) -> Vec<String> {
        let lengths = conditions.bounds.iter().filter_map(|bound| match bound {
            Bound::List { length, .. } => Some(length),
            Bound::ExactNumbers => None,
        });
        let lists = lengths.max().filter(|_| !self.max_list).map(|it| format!("--max-list {it}"));
        let is_exact = conditions.bounds.contains(&Bound::ExactNumbers) && !self.exact_numbers;
        lists.into_iter().chain(is_exact.then(|| "--exact-numbers".into())).collect()
    }
}

/// A bound that nobody chose is no pass.
pub(crate) fn exit_of_bounds(accept_with: &[String]) -> Exit {
    if accept_with.is_empty() { Exit::Good } else { Exit::Unknown }
}

pub(crate) fn accepting_line(flags: &[String]) -> Option<String> {
    let setting = |flag: &String| {
        let (name, value) = flag.split_once(' ').unwrap_or((flag, "true"));
        format!("`{} = {value}`", name.trim_start_matches('-').replace('-', "_"))
    };
    let settings = flags.iter().map(setting).collect::<Vec<_>>().join(" and ");
    (!flags.is_empty()).then(|| {
        let flags = flags.join(" ");
        format!(
            "to accept the bounds, pass {flags}, or put {settings} under [defaults] in casuist.toml"
        )
    })
}

pub(crate) fn distinct<'a, T: Clone + Eq + Hash + 'a>(all: impl Iterator<Item = &'a T>) -> Vec<T> {
    let mut seen = HashSet::new();
    all.filter(|item| seen.insert(*item)).cloned().collect()
}
