//! The results of `run --inputs` and `diff --inputs`.

mod totals;

use casuist_analysis::Ending;
use casuist_core::frontend::Ambiguity;
use schemars::JsonSchema;
use serde::Serialize;

use crate::case::{data, fault_in_a_line};
use crate::exit::Exit;
use crate::json::{VERSION, Version};
use crate::render::{Render, View};
use crate::text::{self, MOST_FAILURES, count};
pub use totals::{Comparison, ComparisonData, Totals};

/// Why a row has no result.
#[derive(Clone, Serialize, JsonSchema)]
pub struct RowError {
    /// A kind of failure; `input` or `ambiguous` for a row that cannot be read; `unknown` at a limit.
    pub kind: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// For a failure of the law.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Box<data::Failure>>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct FailedRow {
    /// The line of the file on which it starts.
    pub row: u64,
    #[serde(flatten)]
    pub error: RowError,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Counts {
    pub rows: u64,
    pub failed: u64,
    /// The first of them.
    pub failures: Vec<FailedRow>,
    #[serde(skip)]
    worst: Option<Exit>,
}

pub struct Report {
    pub counts: Counts,
    /// How many rows the compiled formula answered.
    pub compiled: u64,
}

#[derive(Serialize, JsonSchema)]
#[schemars(title = "The summary of `run --inputs`")]
pub struct Data {
    version: Version,
    #[serde(flatten)]
    counts: Counts,
    /// With `--stats`: how many rows the compiled formula answered, and not the machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    compiled: Option<u64>,
}

impl RowError {
    pub fn unreadable(column: Option<&str>, message: String) -> RowError {
        let message =
            column.iter().map(|it| format!("column `{it}`: ")).collect::<String>() + &message;
        RowError { kind: "input", message, column: column.map(Into::into), failure: None }
    }

    pub fn ambiguous(column: &str, cell: &str, readings: &str, remedy: Ambiguity) -> RowError {
        let remedy = match remedy {
            Ambiguity::DecimalMark => {
                "say which with `--decimal-mark point` or `--decimal-mark comma`"
            }
            Ambiguity::DateOrder => "say which with `--dates day-first` or `--dates month-first`",
            Ambiguity::Century => "write the year with four digits",
        };
        let message = format!("`{cell}` is ambiguous: it may be {readings}; {remedy}");
        RowError { kind: "ambiguous", ..RowError::unreadable(Some(column), message) }
    }

    /// The outputs, if it has them.
    pub fn or_outputs(ending: Ending) -> Result<Vec<casuist_core::Datum>, RowError> {
        match ending {
            Ending::Outputs(outputs) => Ok(outputs),
            Ending::Fails(fault) => Err(RowError {
                kind: fault.kind.name(),
                message: fault_in_a_line(&fault),
                column: None,
                failure: Some(Box::new((&*fault).into())),
            }),
            Ending::Stuck(message) => {
                Err(RowError { kind: "unknown", message, column: None, failure: None })
            }
        }
    }

    /// An ambiguous cell casts doubt on how the whole table is read.
    fn exit(&self) -> Exit {
        match self.kind {
            "ambiguous" => Exit::BadInput,
            "unknown" => Exit::Unknown,
            _ => Exit::Found,
        }
    }
}

impl Counts {
    pub fn of(rows: usize) -> Counts {
        Counts { rows: rows as u64, ..Counts::default() }
    }

    pub fn fail(&mut self, row: u64, error: &RowError) {
        self.failed += 1;
        // The row that decides the exit code is always shown.
        if self.failures.len() < MOST_FAILURES || Some(error.exit()) > self.worst {
            self.failures.push(FailedRow { row, error: error.clone() });
        }
        self.worst = self.worst.max(Some(error.exit()));
    }

    /// With the rows that follow.
    pub fn add(&mut self, later: Counts) {
        let failed = self.failed + later.failed;
        later.failures.iter().for_each(|it| self.fail(it.row, &it.error));
        (self.rows, self.failed) = (self.rows + later.rows, failed);
    }

    pub fn exit(&self) -> Exit {
        self.worst.unwrap_or(Exit::Good)
    }

    /// A line for each failure that is shown.
    pub fn failures_text(&self) -> String {
        let lines = self
            .failures
            .iter()
            .map(|it| format!("row {}: {}", it.row, text::on_one_line(&it.error.message)));
        let rest = text::more(self.failed as usize, self.failures.len(), "more failing row");
        lines.chain(rest).collect::<Vec<_>>().join("\n")
    }

    fn text(&self) -> String {
        format!("{}, of which {} failed", count(self.rows as usize, "row"), self.failed)
    }
}

impl Render for Report {
    type Data = Data;

    fn exit(&self) -> Exit {
        self.counts.exit()
    }

    fn text(&self, view: View) -> String {
        let compiled =
            view.stats.then(|| format!("; the compiled formula answered {}", self.compiled));
        format!("ran {}{}", self.counts.text(), compiled.unwrap_or_default())
    }

    fn data(&self, view: View) -> Data {
        Data {
            version: VERSION,
            counts: self.counts.clone(),
            compiled: view.stats.then_some(self.compiled),
        }
    }
}
