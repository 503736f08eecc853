//! Which inputs give this?
//!
//! The wanted condition is among the program's properties, so a solution is a run that succeeds.

mod by_merging;
mod dynamic;
mod nearest;

use casuist_core::Datum;
use casuist_search::Evidence;

use crate::question::Question;
use crate::{Case, Error, Outcome, Standing};
pub use nearest::nearest;

#[derive(Clone, Debug)]
pub struct SolveReport {
    /// It is complete if there is no other solution.
    pub outcome: Outcome,
    pub solutions: Vec<Solution>,
    pub optimum: Option<Optimum>,
}

/// A replayed input, which stands for all that differ from it only where nothing matters.
#[derive(Clone, Debug)]
pub struct Solution {
    pub case: Case,
    /// The indices of the inputs of which every value is proved to give a solution.
    pub free_inputs: Vec<usize>,
    /// The inputs with `_` for each part that does not matter, if there is such a part.
    pub pattern: Option<Vec<Datum>>,
}

/// Which way the program's last output is to go. That output is left out of each case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Least,
    Greatest,
}

#[derive(Clone, Debug)]
pub struct Optimum {
    /// That of the solutions.
    pub value: Datum,
    pub standing: Standing,
}

struct Found {
    solutions: Vec<Solution>,
    optimum: Option<Optimum>,
    /// That there is no other solution.
    evidence: Evidence,
}

pub(crate) fn solve(
    question: &mut Question,
    wanted: usize,
    direction: Option<Direction>,
) -> Result<SolveReport, Error> {
    question.problem.monitor.begin(None);
    let Found { solutions, optimum, evidence } = if question.problem.program.kind.is_dynamic() {
        dynamic::solve(question, wanted)
    } else {
        question.with_encodings(|encodings| by_merging::solve(encodings, wanted, direction))?
    };
    Ok(SolveReport {
        outcome: question.outcome(!solutions.is_empty(), evidence),
        solutions,
        optimum,
    })
}
