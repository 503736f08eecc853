//! Which cases exercise the program?

mod bookmark;
mod by_narrowing;
mod minimal;
mod paths;
pub(crate) mod reach;

use std::time::Instant;

use casuist_core::ir::Program;
use casuist_search::concolic::Share;
use casuist_search::list_bounds;

use crate::goals::{Goals, Wanted};
use crate::{Case, Cover, Error, Options, Scope, TestsReport};
pub use bookmark::Bookmark;
pub(crate) use minimal::minimal_suite;
pub use paths::{PathSink, PathsReport, paths};

/// Takes each case of a suite, from any thread.
pub(crate) type Sink<'a> = &'a (dyn Fn(&Case) -> std::io::Result<()> + Sync);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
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
    if program.kind.is_dynamic() {
        return by_narrowing::tests(&problem, cover, max_cases, sink);
    }
    let wanted = match cover {
        Cover::Paths => return Ok(paths(program, options, Share::WHOLE, None, &sink)?.report),
        Cover::Rules => Wanted::Operands,
        Cover::Boundaries => Wanted::Boundaries,
    };
    let goals = Goals::new(program, wanted);
    let suite = minimal_suite(&problem, &bounds, &goals, max_cases)?;
    suite.cases.iter().try_for_each(sink)?;
    let (cases, scope) = (suite.cases.len() as u64, suite.account.into_scope(program, started));
    Ok(report_of(program, &goals, &suite.statuses, cases, suite.reached_max_cases, scope))
}

fn report_of(
    program: &Program,
    goals: &Goals,
    statuses: &[Status],
    cases: u64,
    reached_max_cases: bool,
    scope: Scope,
) -> TestsReport {
    let with = |wanted: Status| (0..goals.len()).filter(move |&goal| statuses[goal] == wanted);
    let described = |status| with(status).map(|goal| goals.describe(program, goal)).collect();
    TestsReport {
        cases,
        complete: !reached_max_cases && scope.open.is_empty(),
        reached_max_cases,
        covered: with(Status::Covered).count(),
        unreachable: described(Status::Unreachable),
        open: described(Status::Open),
        scope,
    }
}
