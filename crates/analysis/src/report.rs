//! The answers to Casuist's questions, as plain data.

use std::time::Duration;

use casuist_core::condition::Condition;
use casuist_core::{Datum, Diagnostic, FailureKind, FunctionShape, Location};
use std::sync::Arc;

/// An input with what a concrete run of it gave.
#[derive(Clone, Debug)]
pub struct Case {
    /// In the signature's order.
    pub inputs: Vec<Datum>,
    /// The outputs, in the signature's order.
    pub outcome: Result<Vec<Datum>, Fault>,
    /// Applications of the outputs that are functions. None follows one that failed.
    pub calls: Vec<Call>,
    /// The points that a suite holds this case for.
    pub covers: Vec<Goal>,
}

impl Case {
    /// The failure of the entry, or else of a call.
    pub fn fault(&self) -> Option<&Fault> {
        let of_calls = || self.calls.iter().find_map(|call| call.result.as_ref().err());
        self.outcome.as_ref().err().or_else(of_calls)
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The output's name; with dots, a field within it.
    pub function: String,
    pub shape: Arc<FunctionShape>,
    pub arguments: Vec<Datum>,
    pub result: Result<Datum, Fault>,
}

/// A failure, placed in the source.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FailureKind,
    /// One sentence, lower case, with no full stop.
    pub message: String,
    /// For a conflict, the consequence of each rule; otherwise one place.
    pub at: Vec<Location>,
    /// For a conflict, the whole of each rule, in the order of `at`.
    pub rules: Vec<Location>,
    /// For a conflict or a gap, the variable's name and declaration.
    pub variable: Option<(String, Location)>,
}

/// Something that a suite can cover.
#[derive(Clone, Debug)]
pub struct Goal {
    pub at: Location,
    /// Such as "the rule applies" or "the condition is false".
    pub what: String,
}

/// What an answer rests on, and what it leaves out.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Preconditions: assertions, and expressions from the command line.
    pub assumed: Vec<Location>,
    /// Bounds on input size, each in a few words. Empty if the answer holds at every size.
    pub bounds: Vec<String>,
    pub open: Vec<Open>,
    pub stats: Stats,
}

/// A place that a search could not decide.
#[derive(Clone, Debug)]
pub struct Open {
    pub at: Location,
    pub reason: String,
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub elapsed: Duration,
    /// Named counts, such as "paths" or "solver calls", in the order in which to show them.
    pub counts: Vec<(&'static str, u64)>,
}

#[derive(Clone, Debug)]
pub struct CheckReport {
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    /// Rules that can never apply; within `scope.bounds` only, where the flag is true.
    pub dead_rules: Vec<(Location, bool)>,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Broken,
    Proved,
    Bounded,
    Unknown,
}

/// One failure site, with one to three distinct ways to get there.
#[derive(Clone, Debug)]
pub struct Finding {
    pub witnesses: Vec<Witness>,
}

#[derive(Clone, Debug)]
pub struct Witness {
    /// [`Case::fault`] is the failure.
    pub case: Case,
    /// A condition that the case meets, and under which the failure occurs.
    pub when: Option<Condition>,
    /// The indices of the inputs that the failure depends on.
    pub inputs_that_matter: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct TestsReport {
    pub cases: u64,
    pub complete: bool,
    /// Whether `max_cases` is what stopped it.
    pub reached_max_cases: bool,
    pub covered: usize,
    pub unreachable: Vec<Goal>,
    pub open: Vec<Goal>,
    pub scope: Scope,
}

#[derive(Clone, Debug)]
pub struct DiffReport {
    pub verdict: DiffVerdict,
    pub differences: Vec<Difference>,
    /// Inputs and outputs that only one side has, each as a sentence.
    pub notes: Vec<String>,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffVerdict {
    Different,
    Same,
    /// The same within `scope.bounds`.
    Bounded,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Difference {
    /// Each side's case, over its own signature.
    pub old: Case,
    pub new: Case,
    /// Whether the old, and the new, preconditions accept the input.
    pub accepted: [bool; 2],
    /// The changed rules that apply to this input, in the old and the new version.
    pub rules: [Vec<Location>; 2],
    /// Over the new signature.
    pub when: Option<Condition>,
    pub inputs_that_matter: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct MutateReport {
    pub mutants: Vec<Mutant>,
    pub scope: Scope,
}

#[derive(Clone, Debug)]
pub struct Mutant {
    pub at: Location,
    /// Such as "drop the exception".
    pub slip: String,
    pub fate: Fate,
}

#[derive(Clone, Debug)]
pub enum Fate {
    /// `check` would report this new failure; the case is the mutant's.
    KilledByCheck(Case),
    /// The case of the suite at this index gives another result.
    KilledBySuite(usize),
    /// No input tells it from the original; within the bounds only, if the flag is true.
    Equivalent {
        bounded: bool,
    },
    /// Nothing notices it, though this case of the original would.
    Survives(Case),
    Open(String),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Bad input, such as preconditions that nothing meets.
    #[error("{0}")]
    Rejected(Diagnostic),
    /// A concrete run met a limit or an unknown function, and has no result.
    #[error("{0}")]
    Undecided(Diagnostic),
    /// The receiver of the cases could not take one.
    #[error(transparent)]
    Sink(#[from] std::io::Error),
}
