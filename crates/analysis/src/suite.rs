//! Which cases exercise the program?

mod bookmark;
mod dynamic;
mod minimal;
mod paths;
mod selection;

use casuist_core::ir::Program;
use casuist_search::Evidence;
use casuist_search::concolic::Share;

use crate::goals::{Goals, Wanted};
use crate::prefer::Polisher;
use crate::question::Question;
use crate::{Case, Cover, Error, Goal, Outcome};
pub use bookmark::Bookmark;
pub(crate) use minimal::minimal_suite;
pub(crate) use paths::paths;
pub use paths::{PathSink, PathsReport};

/// Takes each case of a suite, from any thread.
pub(crate) type Sink<'a> = &'a (dyn Fn(&Case) -> std::io::Result<()> + Sync);

#[derive(Clone, Debug)]
pub struct TestsReport {
    /// It is complete if every point, or every path, is covered or proved unreachable.
    pub outcome: Outcome,
    pub cases: u64,
    /// Whether `max_cases` is what stopped it.
    pub reached_max_cases: bool,
    pub covered: usize,
    pub unreachable: Vec<Goal>,
    pub open: Vec<Goal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Open,
    Covered,
    Unreachable,
    /// Not a goal after all, such as the threshold of a comparison between lists.
    Void,
}

/// What is known of one goal.
#[derive(Clone)]
pub(crate) enum Coverage {
    Covered,
    Void,
    /// With the evidence that no input covers it, which may be none.
    Uncovered(Evidence),
}

impl Coverage {
    fn status(&self) -> Status {
        match self {
            Coverage::Covered => Status::Covered,
            Coverage::Void => Status::Void,
            Coverage::Uncovered(evidence) if evidence.is_proof() => Status::Unreachable,
            Coverage::Uncovered(_) => Status::Open,
        }
    }

    fn into_claim(self) -> Option<Evidence> {
        if let Coverage::Uncovered(evidence) = self { Some(evidence) } else { None }
    }
}

pub(crate) fn tests(
    question: &mut Question,
    cover: Cover,
    sink: Sink,
) -> Result<TestsReport, Error> {
    let (program, max_cases) =
        (question.problem.program, question.options.max_cases.unwrap_or(u64::MAX));
    let wanted = match cover {
        _ if program.kind.is_dynamic() => return dynamic::tests(question, cover, max_cases, sink),
        Cover::Paths => return Ok(paths(question, Share::WHOLE, None, &sink)?.report),
        Cover::Rules => Wanted::Operands,
        Cover::Boundaries => Wanted::Boundaries,
    };
    let goals = Goals::new(program, wanted);
    let suite = minimal_suite(question, &goals, max_cases)?;
    let (cases, mut polisher) =
        (suite.cases.len() as u64, Polisher::new(question.problem, &question.options.preferences));
    for case in suite.cases {
        sink(&match &mut polisher {
            Some(polisher) => polisher.test(case, &goals),
            None => case,
        })?;
    }
    let statuses: Vec<Status> = suite.coverage.iter().map(Coverage::status).collect();
    let outcome = question
        .outcome_of_parts(suite.coverage.into_iter().filter_map(Coverage::into_claim).collect());
    Ok(report_of(program, &goals, &statuses, cases, suite.reached_max_cases, outcome))
}

fn report_of(
    program: &Program,
    goals: &Goals,
    statuses: &[Status],
    cases: u64,
    reached_max_cases: bool,
    outcome: Outcome,
) -> TestsReport {
    let with = |wanted: Status| (0..goals.len()).filter(move |&goal| statuses[goal] == wanted);
    let described = |status| with(status).map(|goal| goals.describe(program, goal)).collect();
    TestsReport {
        outcome,
        cases,
        reached_max_cases,
        covered: with(Status::Covered).count(),
        unreachable: described(Status::Unreachable),
        open: described(Status::Open),
    }
}
