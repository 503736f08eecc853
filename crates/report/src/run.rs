//! The result of `run`.

mod derivation;

use std::sync::Arc;

use casuist_analysis::{self as analysis, FailedAssertion, failed_assertions};
use casuist_core::Diagnostic;
use schemars::JsonSchema;
use serde::Serialize;

use self::derivation::Explanation;
use crate::case::{self, compared, data::Case, data::Failure};
use crate::entry::Entry;
use crate::exit::{Exit, verdicts};
use crate::json::{Warning, each};
use crate::render::{Render, View};
use crate::text;

pub struct Report {
    pub entry: Arc<Entry>,
    pub case: analysis::Case,
    /// Whether to show how each output came about.
    pub explains: bool,
    pub printed: String,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(title = "A case: what `run` prints, one line of a suite, and what `replay` reads")]
pub struct Data {
    #[serde(flatten)]
    case: Case,
    /// The entry's other assertions that fail, after that of `error`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    other_errors: Vec<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Explanation>,
    /// From `run`, what the program printed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    printed: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Warning>,
}

verdicts!(Verdict { Passed("passed") => Good, Failed("failed") => Found });

impl Report {
    fn verdict(&self) -> Verdict {
        if self.case.fault().is_some() { Verdict::Failed } else { Verdict::Passed }
    }

    fn results(&self) -> Vec<String> {
        match self.explains {
            true => derivation::text(&self.entry, &self.case).lines().map(str::to_owned).collect(),
            false => case::results(&self.entry, &self.case),
        }
    }

    pub fn fault_text(&self) -> Option<String> {
        let draw = |it: &FailedAssertion| {
            text::draw(
                case::fault(&it.fault).elements(compared::field(compared::lines(&self.entry, it))),
            )
        };
        match &self.failed_assertions()[..] {
            [] => self.case.fault().map(|fault| text::draw(case::fault(fault))),
            all => Some(all.iter().map(draw).collect::<Vec<_>>().join("\n")),
        }
    }

    fn failed_assertions(&self) -> Vec<FailedAssertion> {
        failed_assertions(&self.entry.program, &self.case)
    }

    /// As one test among several.
    pub fn test_text(&self) -> String {
        let mut lines = vec![format!("{} {}", self.verdict(), self.entry.name())];
        lines
            .extend(self.results().iter().map(|line| format!("  {line}")).chain(self.fault_text()));
        lines.join("\n")
    }
}

impl Render for Report {
    type Data = Data;

    fn exit(&self) -> Exit {
        self.verdict().exit()
    }

    fn text(&self, _: View) -> String {
        let lines: Vec<String> = self.results().into_iter().chain(self.fault_text()).collect();
        match lines.is_empty() {
            true => format!("{} ran without failure", self.entry.name()),
            false => lines.join("\n"),
        }
    }

    fn data(&self, _: View) -> Data {
        Data {
            case: Case::new(&self.entry, &self.case),
            other_errors: (self.failed_assertions().iter().skip(1))
                .map(|it| Failure::of_assertion(&self.entry, it))
                .collect(),
            explanation: self.explains.then(|| Explanation::new(&self.entry, &self.case)),
            printed: self.printed.clone(),
            warnings: each(&self.warnings),
        }
    }
}
