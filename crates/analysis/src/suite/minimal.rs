//! A small suite that covers every goal that can be covered.

use std::cmp::Reverse;
use std::sync::Mutex;

use casuist_machine::ListBounds;
use casuist_search::{Problem, on_threads};
use casuist_smt::{Answer, Effort, Model, Term, Undecided};

use super::Status;
use super::reach::Reacher;
use crate::goals::Goals;
use crate::jobs::{Account, Queue, lock};
use crate::ladder::{Ladder, Rung, Stage};
use crate::run::Replay;
use crate::{Case, Error, Runner};

/// How many further goals a case is tried for, beyond the one that it was found for.
const MAX_PACKED_ATTEMPTS: usize = 24;

pub(crate) struct Suite {
    pub cases: Vec<Case>,
    pub reached_max_cases: bool,
    pub statuses: Vec<Status>,
    pub account: Account,
}

/// Every case found so far, with the goals that its replay covered.
struct Pool {
    cases: Vec<(Case, Vec<usize>)>,
    statuses: Vec<Status>,
    /// A goal that only failing cases cover is still worth a case that succeeds.
    has_success: Vec<bool>,
}

struct Coverer<'a> {
    problem: &'a Problem<'a>,
    goals: &'a Goals<'a>,
    pool: &'a Mutex<Pool>,
    reacher: Reacher<'a>,
    runner: Runner<'a>,
}

pub(crate) fn minimal_suite(
    problem: &Problem,
    bounds: &ListBounds,
    goals: &Goals,
    max_cases: u64,
) -> Result<Suite, Error> {
    let count = goals.len();
    let pool = Mutex::new(Pool {
        cases: Vec::new(),
        statuses: vec![Status::Open; count],
        has_success: vec![false; count],
    });
    let jobs = Queue::default();
    // Later goals lie within earlier ones, so their cases cover more.
    jobs.seed(|| (0..count).rev().map(|goal| (goal, Rung::Short)).collect());
    problem.monitor.begin(Some(count));
    let parts = on_threads(problem.jobs, || {
        let mut ladder = Ladder::<Stage>::new(problem, problem, bounds)?;
        let runner = Runner::tracing(problem.program);
        let mut coverer =
            Coverer { problem, goals, pool: &pool, reacher: Reacher::new(goals), runner };
        coverer.begin(&mut ladder);
        while let Some((goal, rung)) = jobs.pop() {
            match coverer.work_on(&mut ladder, goal, rung) {
                Some(rung) => jobs.push((goal, rung)),
                None => problem.monitor.advance(),
            }
        }
        Ok::<_, Error>(ladder.take_account())
    });
    let account = Account::total(parts)?;
    let Pool { cases, mut statuses, .. } =
        pool.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    let mut chosen = choose(cases, count);
    let reached_max_cases = chosen.len() as u64 > max_cases;
    for (_, lost) in
        chosen.drain(chosen.len().min(usize::try_from(max_cases).unwrap_or(usize::MAX))..)
    {
        lost.into_iter().for_each(|goal| statuses[goal] = Status::Open);
    }
    let named = |(case, covers): (Case, Vec<usize>)| Case {
        covers: covers.into_iter().map(|goal| goals.describe(problem.program, goal)).collect(),
        ..case
    };
    Ok(Suite {
        cases: chosen.into_iter().map(named).collect(),
        reached_max_cases,
        statuses,
        account,
    })
}

impl Coverer<'_> {
    /// Offers the case to start from, and drops the goals that are none.
    fn begin(&mut self, ladder: &mut Ladder<Stage>) {
        let Ok(stage) = ladder.rung(Rung::Short) else { return };
        for goal in self.goals.thresholds_without_numbers(&stage.formula.trace) {
            lock(self.pool).statuses[goal] = Status::Void;
        }
        if lock(self.pool).cases.is_empty() && matches!(stage.prover.find(&[]), Answer::Possible(_))
        {
            let _ = self.keep(stage);
        }
    }

    /// Gives the rung on which to try again, if any.
    fn work_on(&mut self, ladder: &mut Ladder<Stage>, goal: usize, rung: Rung) -> Option<Rung> {
        if !self.is_wanted(goal) {
            return None;
        }
        let result = match ladder.rung(rung) {
            _ if self.problem.must_stop() => Err(self.problem.stop_reason().into()),
            Ok(stage) => self.cover(stage, rung, goal),
            Err(missing) => Err(missing.reason()),
        };
        if lock(self.pool).statuses[goal] == Status::Covered {
            return None;
        }
        let is_last = rung == Rung::Full || ladder.is_exact();
        match result {
            Ok(()) if is_last => ladder.note_bounds(),
            _ if !is_last && !self.problem.must_stop() => {
                if !self.reacher.is_never_reached(ladder, goal) {
                    return Some(Rung::Full);
                }
            }
            _ => {
                ladder.doubts.leave_open(
                    self.goals.span(goal),
                    result.err().unwrap_or(self.problem.stop_reason().into()),
                );
                return None;
            }
        }
        lock(self.pool).statuses[goal] = Status::Unreachable;
        None
    }

    fn is_wanted(&self, goal: usize) -> bool {
        let pool = lock(self.pool);
        !pool.has_success[goal] && matches!(pool.statuses[goal], Status::Open | Status::Covered)
    }

    /// Finds a case for the goal. If that succeeds and finds none, there is none on this rung.
    fn cover(&mut self, stage: &mut Stage, rung: Rung, goal: usize) -> Result<(), String> {
        let target = self.reacher.target(stage, rung, goal);
        let mut answer = stage.prover.find_avoiding(&[target], &stage.formula.hazards);
        if let Answer::Possible(model) = &answer {
            self.pack(stage, rung, target, model.clone());
        } else if lock(self.pool).statuses[goal] == Status::Covered {
            return Ok(());
        } else if !matches!(stage.prover.find(&[target]), Answer::Impossible) {
            answer = self.reacher.find(stage, rung, goal);
        }
        match answer {
            Answer::Possible(_) if self.keep(stage)?.contains(&goal) => Ok(()),
            Answer::Possible(_) => Err(crate::run::NOT_CONFIRMED.into()),
            // An input that is cut off by something unknown may have got further.
            Answer::Impossible
                if stage.formula.has_unknowns()
                    && !matches!(stage.prover.find(&[target]), Answer::Impossible) =>
            {
                Err("it lies past a place where what the program does is not known".into())
            }
            Answer::Impossible => Ok(()),
            Answer::Undecided(Undecided::OutOfTime) => Err(self.problem.stop_reason().into()),
            Answer::Undecided(why) => Err(why.to_string()),
        }
    }

    /// Leaves the prover with a model that succeeds and covers the target, and other goals too.
    fn pack(&mut self, stage: &mut Stage, rung: Rung, target: Term, mut model: Model) {
        let (mut targets, mut attempts) = (vec![target], 0);
        let wanted: Vec<usize> =
            (0..self.goals.len()).rev().filter(|&goal| self.is_wanted(goal)).collect();
        let mut together = target;
        for goal in wanted {
            let other = self.reacher.target(stage, rung, goal);
            let both = stage.prover.cx.terms.and(together, other);
            if both == Term::FALSE || attempts == MAX_PACKED_ATTEMPTS {
                continue;
            }
            targets.push(other);
            if !stage.prover.holds(other) {
                attempts += 1;
                match stage.prover.repair_model(&targets, &model) {
                    Some(moved)
                        if stage
                            .formula
                            .hazards
                            .iter()
                            .all(|guarded| !stage.prover.holds(guarded.condition)) =>
                    {
                        model = moved
                    }
                    _ => {
                        targets.pop();
                        stage.prover.evaluator.set_model(model.clone());
                        continue;
                    }
                }
            }
            together = both;
        }
        let effort = std::mem::replace(&mut stage.prover.effort, Effort::Low);
        if !matches!(
            stage.prover.find_avoiding_near(&targets, &stage.formula.hazards, &model),
            Answer::Possible(_)
        ) {
            stage.prover.evaluator.set_model(model);
        }
        stage.prover.effort = effort;
    }

    /// Replays the prover's last model into the pool, and gives the goals that it covers.
    fn keep(&mut self, stage: &mut Stage) -> Result<Vec<usize>, String> {
        let (case, succeeds) = match self.runner.replay(stage.candidate(self.problem)) {
            Replay::Ran(case, failure) => (case, failure.is_none()),
            other => return Err(other.doubt()),
        };
        let covered = self.goals.covered_by(self.runner.trace());
        let mut pool = lock(self.pool);
        for &goal in &covered {
            pool.statuses[goal] = Status::Covered;
            pool.has_success[goal] |= succeeds;
        }
        pool.cases.push((case, covered.clone()));
        Ok(covered)
    }
}

/// Cases from which none can be dropped, each with the goals that it is the first to cover.
/// One that fails is kept only for goals that no succeeding case covers.
fn choose(mut cases: Vec<(Case, Vec<usize>)>, goals: usize) -> Vec<(Case, Vec<usize>)> {
    let mut counts = vec![0u32; goals];
    let mut chosen: Vec<(Case, Vec<usize>)> = Vec::new();
    loop {
        let gain = |covers: &[usize]| covers.iter().filter(|&&goal| counts[goal] == 0).count();
        cases.retain(|(_, covers)| gain(covers) > 0 || chosen.is_empty());
        let merit = |&index: &usize| {
            (cases[index].0.fault().is_none(), gain(&cases[index].1), Reverse(index))
        };
        let Some(best) = (0..cases.len()).max_by_key(merit) else { break };
        let best = cases.remove(best);
        best.1.iter().for_each(|&goal| counts[goal] += 1);
        chosen.push(best);
    }
    let mut successes = vec![0u32; goals];
    let succeeding = chosen.iter().filter(|(case, _)| case.fault().is_none());
    succeeding.flat_map(|(_, covers)| covers).for_each(|&goal| successes[goal] += 1);
    for index in (0..chosen.len()).rev() {
        let (succeeds, covers) = (chosen[index].0.fault().is_none(), &chosen[index].1);
        let others = if succeeds { &successes } else { &counts };
        if chosen.len() > 1 && covers.iter().all(|&goal| others[goal] > 1) {
            for goal in chosen.remove(index).1 {
                counts[goal] -= 1;
                successes[goal] -= u32::from(succeeds);
            }
        }
    }
    let mut is_claimed = vec![false; goals];
    for (_, covers) in &mut chosen {
        covers.retain(|&goal| !std::mem::replace(&mut is_claimed[goal], true));
    }
    chosen
}
