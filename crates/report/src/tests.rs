//! The summary of a suite that `tests` wrote.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use casuist_analysis::{Case, Outcome, TestsReport};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::conditions::Conditions;
use crate::entry::Entry;
use crate::exit::{Exit, verdicts};
use crate::json::{EntryName, Point, VERSION, Version, each};
use crate::render::{Render, View};
use crate::shard::Stamp;
use crate::text::{count, list, styled};

pub struct Report {
    pub entry: Arc<Entry>,
    pub sample: Sample,
    pub output: Option<PathBuf>,
}

/// A suite's summary, with those of its cases that a page is to show.
pub struct Sample {
    pub cases: Vec<Case>,
    pub result: TestsReport,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Tests", title = "The summary of `tests -o`")]
pub struct Data {
    pub version: Version,
    #[serde(flatten)]
    pub name: EntryName,
    pub verdict: Verdict,
    pub cases: u64,
    pub complete: bool,
    pub points: Points,
    /// With `--from`, what those tests cover by themselves. `cases` counts only the new ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub existing: Option<Existing>,
    pub unreachable_points: Vec<Point>,
    pub open_points: Vec<Point>,
    #[serde(flatten)]
    pub conditions: Conditions,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Stamp>,
    #[serde(skip)]
    pub reached_max_cases: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Points {
    total: usize,
    covered: usize,
    unreachable: usize,
    open: usize,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Existing {
    tests: usize,
    /// A count of points.
    covered: usize,
}

impl Points {
    pub fn new(covered: usize, unreachable: usize, open: usize) -> Points {
        Points { total: covered + unreachable + open, covered, unreachable, open }
    }
}

verdicts!(
// Best first. That of several shards is the worst of theirs.
Verdict {
    Complete("complete") => Good,
    Bounded("bounded") => Good,
    Incomplete("incomplete") => Unknown,
});

impl Verdict {
    pub fn of(outcome: &Outcome) -> Verdict {
        match (outcome.is_complete(), outcome.conditions().bounds.is_empty()) {
            (true, true) => Verdict::Complete,
            (true, false) => Verdict::Bounded,
            (false, _) => Verdict::Incomplete,
        }
    }
}

impl Data {
    pub fn new(entry: &Entry, result: &TestsReport, view: View) -> Data {
        Data {
            version: VERSION,
            name: entry.into(),
            verdict: Verdict::of(&result.outcome),
            cases: result.cases,
            complete: result.outcome.is_complete(),
            points: Points::new(result.covered, result.unreachable.len(), result.open.len()),
            existing: result.existing.map(|it| Existing { tests: it.tests, covered: it.covered }),
            unreachable_points: each(&result.unreachable),
            open_points: each(&result.open),
            conditions: Conditions::new(entry, &result.outcome, view),
            shard: None,
            reached_max_cases: result.reached_max_cases,
        }
    }

    pub fn exit(&self) -> Exit {
        if self.reached_max_cases { Exit::Good } else { self.verdict.exit() }
    }

    pub fn text(&self, output: Option<&Path>) -> String {
        let (verdict, cases) = (styled(self.verdict.word(), self.exit().style()), self.cases);
        let noun = if self.existing.is_some() { "new case" } else { "case" };
        let mut text = format!("{verdict}: {} for {}", count(cases, noun), self.name.entry);
        if let Some(path) = output {
            text += &format!(" in {}", path.display());
        }
        if let Points { total: total @ 1.., covered, .. } = self.points {
            text += &format!(", covering {covered} of {}", count(total, "point"));
        }
        if self.reached_max_cases && !self.complete {
            text += "; stopped by --max-cases";
        }
        if let Some(Existing { tests, covered }) = self.existing {
            text += &format!(
                "\n  covered already: {}, by {}",
                count(covered, "point"),
                count(tests, "test")
            );
        }
        text + &list("unreachable", &self.unreachable_points)
            + &list("neither covered nor unreachable", &self.open_points)
            + &self.conditions.text()
    }
}

impl Render for Report {
    type Data = Data;

    fn exit(&self) -> Exit {
        self.data(View::default()).exit()
    }

    fn text(&self, view: View) -> String {
        self.data(view).text(self.output.as_deref())
    }

    fn data(&self, view: View) -> Data {
        Data::new(&self.entry, &self.sample.result, view)
    }
}
