//! Which cases exercise the program?

mod by_narrowing;
mod minimal;
mod paths;
pub(crate) mod reach;

use std::time::Instant;

use casuist_core::ir::Program;
use casuist_search::list_bounds;

use crate::goals::{Goals, Wanted};
use crate::{Case, Cover, Error, Options, TestsReport};
pub(crate) use minimal::minimal_suite;

/// Takes each case of a suite, from any thread.
pub(crate) type Sink<'a> = &'a (dyn Fn(&Case) -> std::io::Result<()> + Sync);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Open,
    Covered,
    Unreachable,
    /// Not a goal after all, such as the threshold of a comparison between lists.
    Void,
}

pub fn tests(
    program: &Program,
    cover: Cover,
    options: &Options,
    sink: Sink,
) -> Result<TestsReport, Error> {
    let (started, problem) = (Instant::now(), options.problem(program));
    let bounds = list_bounds(&problem, options.max_list);
    let max_cases = options.max_cases.unwrap_or(u64::MAX);
    if program.is_untyped() {
        return by_narrowing::tests(&problem, cover, max_cases, sink);
    }
    let wanted = match cover {
        Cover::Paths => Wanted::Sides,
        Cover::Rules => Wanted::Operands,
        Cover::Boundaries => Wanted::Boundaries,
    };
    let goals = Goals::new(program, wanted);
    let (cases, reached_max_cases, statuses, account) = if cover == Cover::Paths {
        let all = paths::all_paths(&problem, &bounds, &goals, max_cases, sink)?;
        (all.cases, all.reached_max_cases, all.statuses, all.account)
    } else {
        let suite = minimal_suite(&problem, &bounds, &goals, max_cases)?;
        suite.cases.iter().try_for_each(sink)?;
        (suite.cases.len() as u64, suite.reached_max_cases, suite.statuses, suite.account)
    };
    let with = |wanted: Status| {
        (0..goals.len()).filter(|&goal| statuses[goal] == wanted).collect::<Vec<_>>()
    };
    let described =
        |status| with(status).into_iter().map(|goal| goals.describe(program, goal)).collect();
    let scope = account.into_scope(program, started);
    Ok(TestsReport {
        cases,
        complete: !reached_max_cases && scope.open.is_empty(),
        reached_max_cases,
        covered: with(Status::Covered).len(),
        unreachable: described(Status::Unreachable),
        open: described(Status::Open),
        scope,
    })
}
