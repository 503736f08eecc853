//! Failures that need no search, and so are found however large the formula is.

use casuist_search::{Candidate, Problem};

use super::Findings;
use crate::replay::Replay;
use crate::sites::FindingKey;
use crate::{Case, Runner};

/// A run that takes longer is left to the search, which keeps to the time limit.
const MAX_STEPS: u64 = 5_000_000;

/// Runs the usual input with empty lists, and with lists of one. Gives the new findings.
pub(super) fn failures(problem: Problem, findings: &Findings) -> Vec<(FindingKey, Case)> {
    let mut runner = Runner::screening(problem.program);
    runner.limit_steps(MAX_STEPS);
    let record = |candidate| match runner.replay(candidate) {
        Replay::Ran(case, Some(failure)) => findings.record(&case, &failure),
        _ => Vec::new(),
    };
    Candidate::plain(&problem).into_iter().flat_map(record).collect()
}
