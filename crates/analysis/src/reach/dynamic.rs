//! `reach` in a dynamic program: a search for the failure that marks the target.

use std::cell::RefCell;
use std::collections::HashSet;

use casuist_core::ir::Program;
use casuist_core::{Datum, Span};
use casuist_search::failures::{self, FailureKey, Judge, Plan, Replayed};
use casuist_search::scheduler::Need;
use casuist_search::{Candidate, Evidence, Problem};

use super::marking::{ARRIVAL, marker_span};
use super::{Arrival, path_of};
use crate::question::Question;
use crate::replay::{MAX_CANDIDATE_STEPS, NOT_CONFIRMED, Replay};
use crate::{Runner, strategy};

/// The limits that a candidate is tried under, of which the first that suffices is kept.
const REPLAY_STEPS: [u64; 3] = [1 << 18, 1 << 21, MAX_CANDIDATE_STEPS];

/// How long a run may go on past the target to show how it ends.
const STEPS_AFTERWARDS: u64 = 1 << 20;

pub(super) fn reach(
    question: &mut Question,
    unmarked: &Program,
    target: Span,
    wanted: usize,
) -> (Vec<Arrival>, Evidence) {
    let problem = question.problem;
    let runner = if wanted > 1 { Runner::tracing } else { Runner::screening };
    let (runner, (found, paths)) = (runner(problem.program).into(), Default::default());
    let witnesses =
        Witnesses { problem, marker: (marker_span(target), ARRIVAL), wanted, runner, found, paths };
    let plan = Plan {
        is_aimed: true,
        wants_every_path: wanted > 1,
        ..strategy::plan(question.options.strategy)
    };
    let (evidence, work) = failures::search(&problem, &witnesses, plan);
    question.work += work;
    let run_on = |(inputs, steps): (Vec<Datum>, u64)| {
        let mut runner = Runner::screening(unmarked);
        runner.limit_steps(steps + STEPS_AFTERWARDS);
        Arrival::new(runner.replay_as_far_as_it_goes(Candidate { inputs, calls: Vec::new() }))
    };
    (witnesses.found.take().into_iter().map(run_on).collect(), evidence)
}

/// The inputs whose replay got to the target, from any search.
struct Witnesses<'a> {
    problem: Problem<'a>,
    marker: FailureKey,
    wanted: usize,
    runner: RefCell<Runner<'a>>,
    /// Each with a number of steps that is enough to get there.
    found: RefCell<Vec<(Vec<Datum>, u64)>>,
    paths: RefCell<HashSet<u64>>,
}

impl Witnesses<'_> {
    fn offer(&self, candidate: Candidate, max_steps: u64) -> Replayed {
        let mut runner = self.runner.borrow_mut();
        runner.limit_steps(max_steps);
        let case = match runner.replay(candidate) {
            Replay::Ran(case, Some(failure)) if (failure.span, failure.kind) == self.marker => case,
            Replay::Stuck(_) => return Replayed::TooLong,
            _ => return Replayed::Missed,
        };
        let mut found = self.found.borrow_mut();
        // A staged run leaves no trace here, but only one search finds those, each path once.
        let is_new = match self.problem.program.stage {
            Some(_) => found.iter().all(|(inputs, _)| *inputs != case.inputs),
            None => self.paths.borrow_mut().insert(path_of(runner.trace())),
        };
        if is_new && found.len() < self.wanted {
            found.push((case.inputs.clone(), max_steps));
            self.problem.monitor.count_finding();
        }
        Replayed::Hit
    }
}

impl Judge for Witnesses<'_> {
    fn replay(&self, stream: Datum, _: FailureKey, max_steps: u64) -> Replayed {
        self.offer(Candidate { inputs: vec![stream], calls: Vec::new() }, max_steps)
    }

    fn confirm(&self, notes: &[Datum], _: FailureKey) -> Result<(), String> {
        let candidates = self.runner.borrow().candidates(notes);
        let hits = |candidate: Candidate| {
            let mut replays =
                REPLAY_STEPS.into_iter().map(|steps| self.offer(candidate.clone(), steps));
            replays.find(|&it| it != Replayed::TooLong) == Some(Replayed::Hit)
        };
        candidates.into_iter().any(hits).then_some(()).ok_or_else(|| NOT_CONFIRMED.into())
    }

    fn is_settled(&self, failure: FailureKey) -> bool {
        failure != self.marker || self.need() == Need::Nothing
    }

    fn need(&self) -> Need {
        if self.found.borrow().len() >= self.wanted { Need::Nothing } else { Need::More }
    }
}
