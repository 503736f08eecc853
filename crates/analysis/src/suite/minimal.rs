//! A small suite that covers every goal that can be covered.

use std::sync::Mutex;

use casuist_search::merge::{Decision, Encoding, Encodings, ListBound};
use casuist_search::{Candidate, Evidence, Problem};
use casuist_smt::{Answer, Effort, Model, Term};

use super::Coverage;
use super::selection::choose;
use crate::chances::GoalChances;
use crate::goals::Goals;
use crate::question::{Question, undecided};
use crate::queue::{Queue, lock};
use crate::replay::{NOT_CONFIRMED, Replay};
use crate::{Case, Error, Runner};

/// How many further goals a case is tried for, beyond the one that it was found for.
const MAX_PACKED_ATTEMPTS: usize = 24;

pub(crate) struct Suite {
    pub cases: Vec<Case>,
    pub reached_max_cases: bool,
    pub coverage: Vec<Coverage>,
}

/// Every case found so far, with the goals that its replay covered.
struct Pool {
    cases: Vec<(Case, Vec<usize>)>,
    /// `None` until something is known.
    coverage: Vec<Option<Coverage>>,
    /// A goal that only failing cases cover is still worth a case that succeeds.
    has_success: Vec<bool>,
}

struct Coverer<'a> {
    problem: Problem<'a>,
    goals: &'a Goals<'a>,
    pool: &'a Mutex<Pool>,
    chances: GoalChances<'a>,
    runner: Runner<'a>,
}

pub(crate) fn minimal_suite(
    question: &mut Question,
    goals: &Goals,
    max_cases: u64,
) -> Result<Suite, Error> {
    let (problem, count) = (question.problem, goals.len());
    let pool = Mutex::new(Pool {
        cases: Vec::new(),
        coverage: vec![None; count],
        has_success: vec![false; count],
    });
    let jobs = Queue::default();
    // Later goals lie within earlier ones, so their cases cover more.
    jobs.seed(|| (0..count).rev().map(|goal| (goal, ListBound::Short)).collect());
    problem.monitor.begin(Some(count));
    question.on_each_thread(|encodings| {
        let (chances, runner) = (GoalChances::new(goals), Runner::tracing(problem.program));
        let mut coverer = Coverer { problem, goals, pool: &pool, chances, runner };
        coverer.begin(encodings);
        while let Some((goal, bound)) = jobs.pop().filter(|_| !problem.must_stop()) {
            match coverer.work_on(encodings, goal, bound) {
                Some(bound) => jobs.push((goal, bound)),
                None => problem.monitor.advance(),
            }
        }
    })?;
    let Pool { cases, coverage, .. } =
        pool.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    let nothing = Evidence::none(&problem);
    let settled = |(goal, known): (usize, Option<Coverage>)| {
        let at = || problem.program.sources.locate(goals.span(goal));
        known.unwrap_or_else(|| {
            Coverage::Uncovered(nothing.clone().leaving_open(at(), problem.stop_reason()))
        })
    };
    let mut coverage: Vec<Coverage> = coverage.into_iter().enumerate().map(settled).collect();
    let mut chosen = choose(cases, count);
    let reached_max_cases = chosen.len() as u64 > max_cases;
    for (_, lost) in
        chosen.drain(chosen.len().min(usize::try_from(max_cases).unwrap_or(usize::MAX))..)
    {
        lost.into_iter().for_each(|goal| coverage[goal] = Coverage::Uncovered(nothing.clone()));
    }
    let named = |(case, covers): (Case, Vec<usize>)| {
        case.covering(
            covers.into_iter().map(|goal| goals.describe(problem.program, goal)).collect(),
        )
    };
    Ok(Suite { cases: chosen.into_iter().map(named).collect(), reached_max_cases, coverage })
}

impl Coverer<'_> {
    /// Offers the case to start from, and drops the goals that are none.
    fn begin(&mut self, encodings: &mut Encodings) {
        let Ok(encoding) = encodings.get(ListBound::Short) else { return };
        for goal in self.goals.thresholds_without_numbers(&encoding.formula.trace) {
            lock(self.pool).coverage[goal] = Some(Coverage::Void);
        }
        if lock(self.pool).cases.is_empty() && matches!(encoding.decide(&[], 0), Decision::Found(_))
        {
            let _ = self.keep(encoding.candidate(&self.problem, None));
        }
    }

    /// Gives the bound at which to try again, if any.
    fn work_on(
        &mut self,
        encodings: &mut Encodings,
        goal: usize,
        bound: ListBound,
    ) -> Option<ListBound> {
        if !self.is_wanted(goal) {
            return None;
        }
        let encoding = encodings.get(bound).map_err(|why| why.to_string());
        let result = encoding.and_then(|encoding| self.cover(encoding, bound, goal));
        let evidence = match result {
            _ if self.is_covered(goal) => return None,
            _ if bound == ListBound::Short && !encodings.is_exact() => {
                match self.chances.rule_out_at_any_size(encodings, goal) {
                    Some(proof) => proof.into(),
                    None => return Some(ListBound::Full),
                }
            }
            Ok(evidence) => evidence?,
            Err(why) => Evidence::open(&self.problem, self.goals.span(goal), why),
        };
        lock(self.pool).coverage[goal].get_or_insert(Coverage::Uncovered(evidence));
        None
    }

    fn is_covered(&self, goal: usize) -> bool {
        matches!(lock(self.pool).coverage[goal], Some(Coverage::Covered))
    }

    fn is_wanted(&self, goal: usize) -> bool {
        let pool = lock(self.pool);
        !pool.has_success[goal] && matches!(pool.coverage[goal], None | Some(Coverage::Covered))
    }

    /// Finds a case for the goal, or else gives the evidence that the encoding has none.
    fn cover(
        &mut self,
        encoding: &mut Encoding,
        bound: ListBound,
        goal: usize,
    ) -> Result<Option<Evidence>, String> {
        let guard = self.chances.guard(encoding, bound, goal);
        let decision = match encoding.decide(&[guard], encoding.formula.hazards.len()) {
            Decision::Found(model) => {
                self.pack(encoding, bound, guard, model.clone());
                Decision::Found(model)
            }
            _ if self.is_covered(goal) => return Ok(None),
            // It may be covered by a run that fails afterwards.
            _ => match encoding.decide(&[guard], 0) {
                refuted @ Decision::Refuted(_) => refuted,
                _ => {
                    let chances = self.chances.of(encoding, bound, goal).to_vec();
                    encoding.decide_chances(&chances, &[])
                }
            },
        };
        match decision {
            Decision::Found(_)
                if self.keep(encoding.candidate(&self.problem, None))?.contains(&goal) =>
            {
                Ok(None)
            }
            Decision::Found(_) => Err(NOT_CONFIRMED.into()),
            Decision::Refuted(evidence) => Ok(Some(evidence)),
            Decision::Undecided(why) => Err(undecided(&self.problem, why)),
        }
    }

    /// Leaves the prover with a model that succeeds and covers the target, and other goals too.
    fn pack(&mut self, encoding: &mut Encoding, bound: ListBound, target: Term, mut model: Model) {
        let (mut targets, mut attempts) = (vec![target], 0);
        let wanted: Vec<usize> =
            (0..self.goals.len()).rev().filter(|&goal| self.is_wanted(goal)).collect();
        let mut together = target;
        for goal in wanted {
            let other = self.chances.guard(encoding, bound, goal);
            let both = encoding.prover.cx.terms.and(together, other);
            if both == Term::FALSE || attempts == MAX_PACKED_ATTEMPTS {
                continue;
            }
            targets.push(other);
            if !encoding.prover.holds(other) {
                attempts += 1;
                match encoding.prover.repair_model(&targets, &model) {
                    Some(moved)
                        if encoding
                            .formula
                            .hazards
                            .iter()
                            .all(|guarded| !encoding.prover.holds(guarded.condition)) =>
                    {
                        model = moved
                    }
                    _ => {
                        targets.pop();
                        encoding.prover.evaluator.set_model(model.clone());
                        continue;
                    }
                }
            }
            together = both;
        }
        let effort = std::mem::replace(&mut encoding.prover.effort, Effort::Low);
        if !matches!(
            encoding.prover.find_avoiding_near(&targets, &encoding.formula.hazards, &model),
            Answer::Possible(_)
        ) {
            encoding.prover.evaluator.set_model(model);
        }
        encoding.prover.effort = effort;
    }

    /// Replays a candidate into the pool, and gives the goals that it covers.
    fn keep(&mut self, candidate: Candidate) -> Result<Vec<usize>, String> {
        let (case, succeeds) = match self.runner.replay(candidate) {
            Replay::Ran(case, failure) => (case, failure.is_none()),
            other => return Err(other.doubt()),
        };
        let covered = self.goals.covered_by(self.runner.trace());
        if !succeeds && case.outcome.is_ok() {
            // Without the call that fails, it is a test of the outputs.
            let _ = self.keep(Candidate { inputs: case.inputs.clone(), calls: Vec::new() });
        }
        let mut pool = lock(self.pool);
        for &goal in &covered {
            pool.coverage[goal] = Some(Coverage::Covered);
            pool.has_success[goal] |= succeeds;
        }
        pool.cases.push((case, covered.clone()));
        Ok(covered)
    }
}
