//! The result of `replay`.

use annotate_snippets::{Level, Origin};
use casuist_analysis as analysis;
use casuist_core::Location;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use crate::case::{self, data::Case, data::Failure};
use crate::entry::Entry;
use crate::exit::{Exit, verdicts};
use crate::json::{VERSION, Version};
use crate::render::{Render, View};
use crate::text::{self, count};

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Report {
    pub passed: u64,
    pub failed: u64,
    pub mismatches: Vec<Mismatch>,
    pub undecided: Vec<Undecided>,
    /// The cases that fail as recorded.
    pub expected_failures: Vec<ExpectedFailure>,
    /// With `--update`, how many cases now record another result. `mismatches` lists them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated: Option<u64>,
}

/// What a case that differs from the law's result means.
#[derive(Clone, Copy)]
pub enum Difference {
    NoLongerHolds,
    Updated,
    Answered,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Mismatch {
    pub line: u32,
    pub reasons: Vec<String>,
    pub expected: Json,
    pub actual: Case,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Undecided {
    pub line: u32,
    pub reason: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct ExpectedFailure {
    pub line: u32,
    pub error: Failure,
}

#[derive(Serialize, JsonSchema)]
#[schemars(title = "The result of `replay`")]
pub struct Data {
    version: Version,
    #[serde(flatten)]
    report: Report,
}

verdicts!(Verdict {
    Passed("passed") => Good,
    Failed("failed") => Found,
    Unknown("unknown") => Unknown,
});

/// `at` is the case's place in its suite.
pub fn mismatch_text(
    entry: &Entry,
    case: &analysis::Case,
    at: &Location,
    reasons: &[String],
    difference: Difference,
) -> String {
    let (level, what) = match difference {
        Difference::NoLongerHolds => (Level::ERROR, "no longer holds"),
        Difference::Updated => (Level::INFO.with_name("updated"), "has another result"),
        Difference::Answered => (Level::ERROR, "gets another result from the command"),
    };
    let group = level
        .primary_title(format!("a case of `{}` {what}", entry.name()))
        .element(Origin::path(&at.source.path).line(at.line() as usize))
        .elements(reasons.iter().map(|reason| Level::NOTE.no_name().message(reason)))
        .element(text::field("reproduce", case::command(entry, case)));
    text::draw(group) + "\n"
}

impl Report {
    pub fn total(&self) -> u64 {
        self.passed + self.failed + self.updated.unwrap_or(0) + self.undecided.len() as u64
    }

    fn verdict(&self) -> Verdict {
        match (self.failed, self.undecided.len()) {
            (0, 0) => Verdict::Passed,
            (0, _) => Verdict::Unknown,
            _ => Verdict::Failed,
        }
    }
}

impl Render for Report {
    type Data = Data;

    fn exit(&self) -> Exit {
        self.verdict().exit()
    }

    fn text(&self, _: View) -> String {
        let (verdict, all) = (self.verdict(), count(self.total(), "case"));
        let held = match self.updated {
            Some(updated) => format!("{verdict}: {updated} of {all} updated"),
            None => format!("{verdict}: {} of {all} held", self.passed),
        };
        match self.undecided.len() {
            0 => held,
            undecided => format!("{held}; {undecided} gave no result"),
        }
    }

    fn data(&self, _: View) -> Data {
        Data { version: VERSION, report: self.clone() }
    }
}
