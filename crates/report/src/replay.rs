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
) -> String {
    let group = Level::ERROR
        .primary_title(format!("a case of `{}` no longer holds", entry.name()))
        .element(Origin::path(&at.source.path).line(at.line() as usize))
        .elements(reasons.iter().map(|reason| Level::NOTE.no_name().message(reason)))
        .element(text::field("reproduce", case::command(entry, case)));
    text::draw(group) + "\n"
}

impl Report {
    pub fn total(&self) -> u64 {
        self.passed + self.failed + self.undecided.len() as u64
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
        let held =
            format!("{}: {} of {} held", self.verdict(), self.passed, count(self.total(), "case"));
        match self.undecided.len() {
            0 => held,
            undecided => format!("{held}; {undecided} gave no result"),
        }
    }

    fn data(&self, _: View) -> Data {
        Data { version: VERSION, report: self.clone() }
    }
}
