//! Which cases exercise the program?

mod bookmark;
mod dynamic;
mod minimal;
mod paths;
mod pool;
mod selection;
mod sensitive;
mod targets;

use casuist_search::Evidence;
use casuist_search::concolic::Share;

use crate::goals::{Goals, Wanted};
use crate::question::Question;
use crate::{Case, Cover, Error, Goal, Outcome, Test};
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
    /// What the tests that it was to complete cover by themselves.
    pub existing: Option<Existing>,
}

#[derive(Clone, Copy, Debug)]
pub struct Existing {
    pub tests: usize,
    pub covered: usize,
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
    /// A case covers it, with the evidence that none which does would notice a change there.
    Masked(Evidence),
    /// A change with no point of its own, with the evidence that no input would notice it.
    Equivalent(Evidence),
    /// With the evidence that no input covers it, which may be none.
    Uncovered(Evidence),
}

impl Coverage {
    fn status(&self) -> Status {
        match self {
            Coverage::Covered | Coverage::Masked(_) => Status::Covered,
            Coverage::Void | Coverage::Equivalent(_) => Status::Void,
            Coverage::Uncovered(evidence) if evidence.is_proof() => Status::Unreachable,
            Coverage::Uncovered(_) => Status::Open,
        }
    }

    fn into_claim(self) -> Option<Evidence> {
        match self {
            Coverage::Covered | Coverage::Void => None,
            Coverage::Masked(it) | Coverage::Equivalent(it) | Coverage::Uncovered(it) => Some(it),
        }
    }
}

pub(crate) fn tests(
    question: &mut Question,
    cover: Cover,
    existing: &[Test],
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
    let suite = minimal_suite(question, &goals, existing, max_cases)?;
    suite.cases.iter().try_for_each(sink)?;
    let statuses: Vec<Status> = suite.coverage.iter().map(Coverage::status).collect();
    let outcome = question
        .outcome_of_parts(suite.coverage.into_iter().filter_map(Coverage::into_claim).collect());
    let (cases, describe) = (suite.cases.len() as u64, |goal: usize| suite.goals[goal].clone());
    let report = report_of(describe, &statuses, cases, suite.reached_max_cases, outcome);
    let existing = Some(Existing { tests: existing.len(), covered: suite.covered_before });
    Ok(TestsReport { existing: existing.filter(|it| it.tests > 0), ..report })
}

fn report_of(
    describe: impl Fn(usize) -> Goal,
    statuses: &[Status],
    cases: u64,
    reached_max_cases: bool,
    outcome: Outcome,
) -> TestsReport {
    let with = |wanted: Status| (0..statuses.len()).filter(move |&goal| statuses[goal] == wanted);
    let described = |status| with(status).map(&describe).collect();
    TestsReport {
        outcome,
        cases,
        reached_max_cases,
        covered: with(Status::Covered).count(),
        unreachable: described(Status::Unreachable),
        open: described(Status::Open),
        existing: None,
    }
}
