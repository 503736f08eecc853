//! How a question is to be answered.

use std::sync::Arc;
use std::time::Duration;

use casuist_core::Datum;
use casuist_search::Monitor;
use casuist_smt::Solvers;

use crate::Preference;

#[derive(Clone, Debug)]
pub struct Options {
    pub solvers: Arc<Solvers>,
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
    /// The values that reported cases are moved toward. They change no verdict.
    pub preferences: Vec<Preference>,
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
