//! Which inputs give this?
//!
//! The wanted condition is among the program's properties, so a solution is a run that succeeds.

mod by_merging;
mod by_narrowing;
mod optimum;

use std::time::Instant;

use casuist_core::Datum;
use casuist_core::ir::Program;
use casuist_search::list_bounds;

use crate::jobs::Account;
use crate::{Case, Error, Options, Scope};

#[derive(Clone, Debug)]
pub struct SolveReport {
    pub verdict: SolveVerdict,
    pub solutions: Vec<Solution>,
    /// Whether it is known that there is no other, within `scope.bounds`.
    pub is_complete: bool,
    pub optimum: Option<Optimum>,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SolveVerdict {
    Solved,
    None,
    /// None within `scope.bounds`.
    Bounded,
    Unknown,
}

/// A replayed input, which stands for all that differ from it only where nothing matters.
#[derive(Clone, Debug)]
pub struct Solution {
    pub case: Case,
    /// The indices of the inputs whose values do not matter.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// No solution is better, within `scope.bounds`.
    Proved,
    /// Some solution is better by more than 10^30.
    Unbounded,
    /// The best that was found.
    Unproved,
}

#[derive(Default)]
struct Found {
    solutions: Vec<Solution>,
    is_complete: bool,
    optimum: Option<Optimum>,
    account: Account,
}

pub fn solve(
    program: &Program,
    wanted: usize,
    direction: Option<Direction>,
    options: &Options,
) -> Result<SolveReport, Error> {
    let (started, problem) = (Instant::now(), options.problem(program));
    problem.monitor.begin(None);
    let Found { solutions, is_complete, optimum, account } = match program.kind.is_dynamic() {
        true => by_narrowing::solve(&problem, wanted),
        false => {
            let bounds = list_bounds(&problem, options.max_list);
            by_merging::solve(&problem, &bounds, wanted, direction)?
        }
    };
    let scope = account.into_scope(program, started);
    let verdict = match () {
        _ if !solutions.is_empty() => SolveVerdict::Solved,
        _ if !scope.open.is_empty() => SolveVerdict::Unknown,
        _ if !scope.bounds.is_empty() => SolveVerdict::Bounded,
        _ => SolveVerdict::None,
    };
    let is_complete = is_complete && scope.open.is_empty();
    Ok(SolveReport { verdict, solutions, is_complete, optimum, scope })
}
