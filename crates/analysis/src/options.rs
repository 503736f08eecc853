//! How a question is to be answered.

use std::sync::Arc;
use std::time::{Duration, Instant};

use casuist_core::Datum;
use casuist_core::ir::Program;
use casuist_search::{Monitor, Problem};

#[derive(Clone, Debug)]
pub struct Options {
    /// The solver's program and arguments. It reads SMT-LIB 2 from standard input.
    pub solver: Vec<String>,
    pub timeout: Duration,
    pub max_list: Option<u32>,
    /// For `tests`, cases; for `mutate`, a seeded sample of so many mutants.
    pub max_cases: Option<u64>,
    pub strategy: Strategy,
    pub jobs: usize,
    pub seed: u64,
    /// Inputs with a fixed value, in the signature's order. May be empty.
    pub fixed: Vec<Option<Datum>>,
    /// The case to explore from, in the signature's order. May be empty.
    pub start: Vec<Option<Datum>>,
    /// Reports progress, and stops the search when asked.
    pub monitor: Arc<Monitor>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    #[default]
    Auto,
    Concolic,
    Merge,
    Narrow,
    Backward,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cover {
    #[default]
    Rules,
    Boundaries,
    Paths,
}

impl Options {
    /// The time limit starts now.
    pub(crate) fn problem<'a>(&'a self, program: &'a Program) -> Problem<'a> {
        // A longer limit is as good as none, and may not fit in an `Instant`.
        const A_CENTURY: Duration = Duration::from_secs(100 * 365 * 86_400);
        Problem {
            program,
            fixed: &self.fixed,
            start: &self.start,
            solver: &self.solver,
            deadline: Instant::now() + self.timeout.min(A_CENTURY),
            jobs: self.jobs.max(1),
            monitor: &self.monitor,
        }
    }
}
