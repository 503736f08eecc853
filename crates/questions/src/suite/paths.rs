//! A case for every path.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use casuist_core::Failure;
use casuist_machine::{ListBounds, Observation};
use casuist_search::concolic::{self, Aim, Visitor};
use casuist_search::{Candidate, Doubts, Problem};

use super::reach::{Reach, Reacher};
use super::{Sink, Status};
use crate::check::account_of;
use crate::goals::Goals;
use crate::jobs::{Account, lock};
use crate::ladder::{Ladder, Stage};
use crate::run::Replay;
use crate::{Error, Runner};

pub(super) struct AllPaths {
    pub cases: u64,
    pub reached_max_cases: bool,
    pub statuses: Vec<Status>,
    pub account: Account,
}

struct Shared<'a> {
    problem: &'a Problem<'a>,
    goals: &'a Goals<'a>,
    sink: Sink<'a>,
    max_cases: u64,
    offered: AtomicU64,
    is_covered: Vec<AtomicBool>,
    sink_error: Mutex<Option<std::io::Error>>,
}

struct CaseWriter<'a> {
    shared: &'a Shared<'a>,
    runner: Runner<'a>,
}

pub(super) fn all_paths(
    problem: &Problem,
    bounds: &ListBounds,
    goals: &Goals,
    max_cases: u64,
    sink: Sink,
) -> Result<AllPaths, Error> {
    let is_covered = (0..goals.len()).map(|_| AtomicBool::new(false)).collect();
    let shared = Shared {
        problem,
        goals,
        sink,
        max_cases,
        offered: 0.into(),
        is_covered,
        sink_error: Mutex::default(),
    };
    problem.monitor.begin(usize::try_from(max_cases).ok().filter(|_| max_cases < u64::MAX));
    let writer = || CaseWriter { shared: &shared, runner: Runner::tracing(problem.program) };
    let exploration = concolic::explore(problem, bounds, Aim::Paths, writer);
    if let Some(error) = lock(&shared.sink_error).take() {
        return Err(error.into());
    }
    let reached_max_cases = exploration.was_stopped;
    let mut account = account_of(problem.program, exploration)?;
    let status = |is_covered: &AtomicBool| {
        if is_covered.load(Relaxed) { Status::Covered } else { Status::Open }
    };
    let mut statuses: Vec<Status> = shared.is_covered.iter().map(status).collect();
    if !reached_max_cases && account.doubts.open().is_empty() && statuses.contains(&Status::Open) {
        // The paths are pruned at conflicts, so they alone do not show that the rest is dead.
        let (mut ladder, mut reacher) =
            (Ladder::<Stage>::new(problem, problem, bounds)?, Reacher::new(goals));
        for (goal, status) in
            statuses.iter_mut().enumerate().filter(|(_, status)| **status == Status::Open)
        {
            if let Reach::Never { .. } = reacher.rule_out(&mut ladder, goal) {
                *status = Status::Unreachable;
            }
        }
        account.absorb(ladder.take_account());
    }
    Ok(AllPaths {
        cases: shared.offered.load(Relaxed).min(max_cases),
        reached_max_cases,
        statuses,
        account,
    })
}

impl Visitor for CaseWriter<'_> {
    fn visit(
        &mut self,
        candidate: Candidate,
        expected: Option<Failure>,
        doubts: &mut Doubts,
    ) -> ControlFlow<()> {
        let shared = self.shared;
        let case = match self.runner.replay(candidate) {
            Replay::Ran(case, failure) if failure.is_some() == expected.is_some() => case,
            other => {
                let span = if let Replay::Stuck(limit) = &other {
                    limit.span
                } else {
                    shared.problem.program.signature.span
                };
                doubts.leave_open(span, other.doubt());
                return Continue(());
            }
        };
        if shared.offered.fetch_add(1, Relaxed) >= shared.max_cases {
            return Break(());
        }
        self.note_coverage(self.runner.trace());
        if case.fault().is_some() {
            shared.problem.monitor.count_finding();
        }
        (shared.sink)(&case).map_or_else(
            |error| {
                *lock(&shared.sink_error) = Some(error);
                Break(())
            },
            Continue,
        )
    }
}

impl CaseWriter<'_> {
    fn note_coverage(&self, trace: &[Observation]) {
        self.shared.goals.scan(&mut Default::default(), trace, |goal, _, _| {
            // Writing only when it changes keeps the threads' caches apart.
            if !self.shared.is_covered[goal].load(Relaxed) {
                self.shared.is_covered[goal].store(true, Relaxed);
            }
        });
    }
}
