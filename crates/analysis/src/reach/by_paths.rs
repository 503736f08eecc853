//! `reach` in a typed program, by running each of its paths.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Mutex;

use casuist_core::{Failure, Span};
use casuist_search::concolic::{self, Aim, Trail, Visitor};
use casuist_search::{Candidate, Doubts, Evidence, Problem};

use super::marking::passage;
use super::{Arrival, path_of};
use crate::question::Question;
use crate::queue::lock;
use crate::replay::Replay;
use crate::{Error, Runner};

struct ArrivalVisitor<'a> {
    problem: &'a Problem<'a>,
    target: Span,
    wanted: usize,
    runner: Runner<'a>,
    /// With their paths.
    arrivals: &'a Mutex<(Vec<Arrival>, HashSet<u64>)>,
}

pub(super) fn reach(
    question: &mut Question,
    target: Span,
    wanted: usize,
) -> Result<(Vec<Arrival>, Evidence), Error> {
    let (problem, bounds) = (&question.problem.clone(), &question.bounds());
    let arrivals = &Mutex::default();
    let runner = || Runner::tracing(problem.program);
    let visitor = || ArrivalVisitor { problem, target, wanted, runner: runner(), arrivals };
    let exploration = concolic::explore(problem, bounds, Aim::Failures, visitor);
    let evidence = question.explored(exploration, true)?;
    Ok((std::mem::take(&mut lock(arrivals).0), evidence))
}

impl Visitor for ArrivalVisitor<'_> {
    fn visit(
        &mut self,
        _: Trail,
        candidate: Candidate,
        _: Option<Failure>,
        doubts: &mut Doubts,
    ) -> ControlFlow<()> {
        let (replay, trace) = (self.runner.replay(candidate), self.runner.trace());
        let Replay::Ran(case, _) = replay else {
            doubts.leave_open(self.target, replay.doubt());
            return ControlFlow::Continue(());
        };
        let (arrivals, paths) = &mut *lock(self.arrivals);
        if arrivals.len() < self.wanted
            && trace.iter().any(|it| passage(self.problem.program, self.target, it).is_some())
            && paths.insert(path_of(trace))
        {
            arrivals.push(Arrival::new((case, None)));
            self.problem.monitor.count_finding();
        }
        if arrivals.len() < self.wanted {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }
}
