//! A case for every path: of the whole tree or of one share, from the start or from a bookmark.

use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use casuist_core::{Diagnostic, Failure};
use casuist_machine::Observation;
use casuist_search::concolic::{self, Aim, Frontier, Part, Share, Trail, Visitor};
use casuist_search::{Candidate, Doubts, Evidence, Problem};

use super::{Bookmark, Sink, Status, report_of};
use crate::chances::GoalChances;
use crate::goals::{Goals, Wanted};
use crate::question::Question;
use crate::queue::lock;
use crate::replay::Replay;
use crate::{Case, Error, Runner, TestsReport};

/// Takes a suite of paths as it is found, from any thread.
pub trait PathSink: Sync {
    fn take(&self, trail: Trail, case: &Case) -> io::Result<()>;

    /// Once true, it must stay so until [`PathSink::keep`] is called.
    fn wants_bookmark(&self) -> bool {
        false
    }

    /// Is given a bookmark that comes just after the cases taken so far.
    fn keep(&self, _bookmark: &Bookmark) -> io::Result<()> {
        Ok(())
    }
}

impl PathSink for Sink<'_> {
    fn take(&self, _: Trail, case: &Case) -> io::Result<()> {
        self(case)
    }
}

pub struct PathsReport {
    pub report: TestsReport,
    /// For each point, in an order that every share has.
    pub statuses: Vec<Status>,
    /// Shares fit together if this is the same. `None` if the search stopped before it was known.
    pub cut: Option<u32>,
    /// Where to go on from, if paths are left.
    pub bookmark: Option<Bookmark>,
}

struct Shared<'a> {
    problem: &'a Problem<'a>,
    goals: &'a Goals<'a>,
    sink: &'a dyn PathSink,
    max_cases: u64,
    offered: AtomicU64,
    is_covered: Vec<AtomicBool>,
    sink_error: Mutex<Option<io::Error>>,
}

struct CaseWriter<'a> {
    shared: &'a Shared<'a>,
    runner: Runner<'a>,
}

pub(crate) fn paths(
    question: &mut Question,
    share: Share,
    from: Option<&Bookmark>,
    sink: &dyn PathSink,
) -> Result<PathsReport, Error> {
    let (problem, options, bounds) = (question.problem, question.options, question.bounds());
    let program = problem.program;
    let goals = Goals::new(program, Wanted::Sides);
    let damaged = || Error::Rejected(Diagnostic::new("the run to resume is damaged"));
    let frontier = from.map_or(Some(Frontier::root()), Bookmark::frontier).ok_or_else(damaged)?;
    let cases_before = from.map_or(0, |from| from.cases);
    let was_covered = |goal| from.is_some_and(|from| from.covered.binary_search(&goal).is_ok());
    let shared = Shared {
        problem: &problem,
        goals: &goals,
        sink,
        max_cases: options.max_cases.unwrap_or(u64::MAX).max(cases_before),
        offered: cases_before.into(),
        is_covered: (0..goals.len()).map(|goal| was_covered(goal).into()).collect(),
        sink_error: Mutex::default(),
    };
    let most = options.max_cases.map(|most| most.saturating_sub(cases_before));
    problem.monitor.begin(most.and_then(|most| usize::try_from(most).ok()));

    // Without a cut the search has to stop, and visits nothing.
    let cut = concolic::cut_depth(&problem, &bounds, share.count);
    let part = Part { share, cut: cut.unwrap_or(0) };
    let writer = || CaseWriter { shared: &shared, runner: Runner::tracing_sides(program) };
    let (exploration, left) =
        concolic::explore_from(frontier, &problem, &bounds, Aim::Paths, part, writer);
    if let Some(error) = lock(&shared.sink_error).take() {
        return Err(error.into());
    }
    let reached_max_cases = exploration.tally.was_stopped;
    // That a part holds no path does not show that no input meets the preconditions.
    let mut claims =
        vec![question.explored(exploration, share == Share::WHOLE && cases_before == 0)?];
    let mut statuses = vec![Status::Open; goals.len()];
    shared.covered().for_each(|goal| statuses[goal] = Status::Covered);
    if claims[0].is_proof() {
        claims.extend(rule_out(question, &goals, share, &mut statuses)?);
    }
    let outcome = question.outcome_of_parts(claims);
    Ok(PathsReport {
        report: report_of(
            |goal| goals.describe(program, goal),
            &statuses,
            shared.cases(),
            reached_max_cases,
            outcome,
        ),
        statuses,
        cut,
        bookmark: (!left.is_empty()).then(|| shared.bookmark(&left)),
    })
}

/// The paths are pruned at conflicts, so they alone do not show that the rest is dead.
fn rule_out(
    question: &mut Question,
    goals: &Goals,
    share: Share,
    statuses: &mut [Status],
) -> Result<Vec<Evidence>, Error> {
    let is_to_ask = |&goal: &usize| statuses[goal] == Status::Open && share.holds(goal);
    let to_ask: Vec<usize> = (0..statuses.len()).filter(is_to_ask).collect();
    if to_ask.is_empty() {
        return Ok(Vec::new());
    }
    question.with_encodings(|encodings| {
        let mut chances = GoalChances::new(goals);
        let rule_out = |goal| {
            let proof = chances.rule_out(encodings, goal)?;
            statuses[goal] = Status::Unreachable;
            Some(proof.into())
        };
        to_ask.into_iter().filter_map(rule_out).collect()
    })
}

impl Shared<'_> {
    fn cases(&self) -> u64 {
        self.offered.load(Relaxed).min(self.max_cases)
    }

    fn covered(&self) -> impl Iterator<Item = usize> {
        (0..self.is_covered.len()).filter(|&goal| self.is_covered[goal].load(Relaxed))
    }

    fn bookmark(&self, frontier: &Frontier) -> Bookmark {
        Bookmark::new(frontier, self.cases(), self.covered().collect())
    }

    /// Breaks once the sink has failed.
    fn note(&self, outcome: io::Result<()>) -> ControlFlow<()> {
        let mut first_error = lock(&self.sink_error);
        *first_error = first_error.take().or(outcome.err());
        if first_error.is_some() { Break(()) } else { Continue(()) }
    }
}

impl Visitor for CaseWriter<'_> {
    fn visit(
        &mut self,
        trail: Trail,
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
        shared.note(shared.sink.take(trail, &case))
    }

    fn wants_frontier(&self) -> bool {
        self.shared.sink.wants_bookmark()
    }

    fn see_frontier(&self, frontier: &Frontier) {
        // A failure here ends the search at its next case.
        let _ = self.shared.note(self.shared.sink.keep(&self.shared.bookmark(frontier)));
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
