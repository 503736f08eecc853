//! `check` for a typed program, by running each of its paths.

use std::ops::ControlFlow;

use casuist_core::Failure;
use casuist_search::concolic::{self, Aim, Trail, Visitor};
use casuist_search::{Candidate, Doubts, Evidence};

use super::Findings;
use crate::question::Question;
use crate::replay::Replay;
use crate::sites::FindingKey;
use crate::{Error, Runner};

pub(super) fn check(question: &mut Question, findings: &Findings) -> Result<Evidence, Error> {
    let (problem, bounds) = (question.problem, question.bounds());
    problem.monitor.begin(None);
    let max_paths = question.options.max_cases.unwrap_or(u64::MAX);
    let visitor =
        || FailureVisitor { findings, runner: Runner::screening(problem.program), max_paths };
    question.explored(concolic::explore(&problem, &bounds, Aim::Failures, visitor), true)
}

struct FailureVisitor<'a> {
    findings: &'a Findings<'a>,
    runner: Runner<'a>,
    max_paths: u64,
}

impl Visitor for FailureVisitor<'_> {
    fn visit(
        &mut self,
        _: Trail,
        candidate: Candidate,
        failure: Option<Failure>,
        doubts: &mut Doubts,
    ) -> ControlFlow<()> {
        let problem = self.findings.problem;
        if problem.monitor.progress().done > self.max_paths {
            let reason = "the limit on cases was reached with paths left to explore";
            doubts.leave_open(problem.program.signature.span, reason);
            return ControlFlow::Break(());
        }
        let is_news = |failure: &Failure| {
            FindingKey::all_of(failure).into_iter().any(|key| !self.findings.has(key))
        };
        if let Some(expected) = failure.filter(is_news) {
            let replay = self.runner.replay(candidate);
            if let Replay::Ran(case, Some(failure)) = &replay {
                self.findings.record(case, failure);
            }
            if is_news(&expected) {
                doubts.leave_open(expected.span, replay.doubt());
            }
        }
        ControlFlow::Continue(())
    }
}
