//! What the library gives back.

use std::fmt;

use casuist_report::{Exit, Render, View, text};
use serde_json::Value as Json;

/// The answer to a question.
#[derive(Clone, Debug)]
pub struct Answer {
    outcome: Outcome,
    json: Json,
}

/// An answer in one word, as the command's exit code gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Exit 0: a result, a proof, a complete suite. The JSON lists any `bounds` that it rests on.
    Good,
    /// Exit 1: a failure, a difference, a surviving mutant, a goal that no input meets.
    Found,
    /// Exit 3: a limit was reached before an answer, or it rests on a bound that was not stated.
    Unknown,
}

/// Why there is no answer: bad input, no solver, or a run that could not finish.
///
/// It displays as the command would print it, with the lines of source that are at fault.
///
/// ```
/// let error = casuist::Query::new("nowhere.catala_en").typecheck().unwrap_err();
/// assert_eq!(error.to_string(), "error: there is no file `nowhere.catala_en`");
/// ```
#[derive(Clone, Debug)]
pub struct Error(String);

impl Answer {
    pub(crate) fn new(report: &impl Render) -> Answer {
        let outcome = match report.exit() {
            Exit::Good => Outcome::Good,
            Exit::Found => Outcome::Found,
            Exit::Unknown | Exit::BadInput => Outcome::Unknown,
        };
        let json = serde_json::to_value(report.data(View::default()));
        Answer { outcome, json: json.expect("a report is plain data") }
    }

    /// The answer in one word.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// What the command prints with `--format json`. Later releases may add fields.
    pub fn json(&self) -> &Json {
        &self.json
    }
}

impl Error {
    pub(crate) fn new(error: casuist_report::error::Error) -> Error {
        Error(text::without_styles(&error.text()).trim().to_owned())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
