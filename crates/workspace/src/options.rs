//! The options that several questions share. Each field is the flag of the same name.

use std::path::PathBuf;
use std::time::Duration;

use casuist_analysis::Strategy;
use casuist_core::frontend::{AssertionPolicy, SourceLine};
use casuist_report::Loading;

use crate::input::json::JsonInput;

/// Of a whole workspace.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub loading: Loading,
    pub solver: Option<String>,
    pub offline: bool,
    pub dump_smt: Option<PathBuf>,
    pub force: bool,
    /// The files that the command reads beside its sources and settings.
    pub inputs: Vec<PathBuf>,
}

/// Of a search. What is `None` is left to the project file, and then to the default.
#[derive(Clone, Debug, Default)]
pub struct Search {
    pub entry: Option<String>,
    pub assume: Vec<String>,
    /// For `check` and `solve`: the inputs in which two runs differ.
    pub vary: Vec<String>,
    pub assertions: Option<AssertionPolicy>,
    pub assume_assertion: Vec<SourceLine>,
    pub check_assertion: Vec<SourceLine>,
    pub opaque: Vec<String>,
    pub pure_callbacks: bool,
    pub input: Option<JsonInput>,
    pub start: Option<JsonInput>,
    pub timeout: Option<Duration>,
    pub max_list: Option<u32>,
    pub exact_numbers: bool,
    pub max_cases: Option<u64>,
    pub strategy: Strategy,
    pub jobs: Option<usize>,
    pub seed: u64,
}

/// Long enough to mean "no limit", and short enough to add to any clock.
pub const LONGEST_TIMEOUT: Duration = Duration::from_secs(1_000_000_000);

/// Reads a time limit.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    let seconds = seconds.ok_or("expected a positive number of seconds")?;
    Ok(Duration::from_secs_f64(seconds.min(LONGEST_TIMEOUT.as_secs_f64())))
}
