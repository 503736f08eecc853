//! A small suite that covers every goal that can be covered.

use std::sync::Mutex;
use std::time::Instant;

use casuist_search::merge::{Decision, Encoding, Encodings, ListBound};
use casuist_search::{Candidate, Evidence, Problem};
use casuist_smt::{Answer, Effort, Model, Term};

use super::pool::{Member, Pool};
use super::selection::choose;
use super::sensitive::{self, Sensitivity};
use super::targets::{Target, targets};
use super::{Coverage, Status};
use crate::chances::GoalChances;
use crate::goals::Goals;
use crate::mutations::mutations;
use crate::prefer::Polisher;
use crate::question::{Question, undecided};
use crate::queue::{Queue, lock};
use crate::replay::NOT_CONFIRMED;
use crate::{Case, Error, Goal, Runner, Test};

/// How many further goals a case is tried for, beyond the one that it was found for.
const MAX_PACKED_ATTEMPTS: usize = 24;

pub(crate) struct Suite {
    pub cases: Vec<Case>,
    pub reached_max_cases: bool,
    /// Those that were asked for, and then the slips that are to be noticed.
    pub goals: Vec<Goal>,
    pub coverage: Vec<Coverage>,
    /// How many goals the existing tests cover.
    pub covered_before: usize,
}

struct Coverer<'a> {
    problem: Problem<'a>,
    goals: &'a Goals<'a>,
    pool: &'a Mutex<Pool>,
    chances: GoalChances<'a>,
    runner: Runner<'a>,
    polisher: Option<Polisher<'a>>,
}

/// The cases that the existing tests lack.
pub(crate) fn minimal_suite(
    question: &mut Question,
    goals: &Goals,
    existing: &[Test],
    max_cases: u64,
) -> Result<Suite, Error> {
    let (problem, mut pool) = (question.problem, Pool::new(goals.len()));
    let mut runner = Runner::tracing(problem.program);
    for (index, test) in existing.iter().enumerate() {
        for case in &test.cases {
            let candidate = runner.candidate_of(case);
            if let Ok(member) = Member::replay(&mut runner, goals, candidate) {
                pool.add(Member { test: Some(index), ..member });
            }
        }
    }
    let pool = Mutex::new(pool);
    // One hard goal must leave time to see which cases count.
    question.problem.deadline -= problem.deadline.saturating_duration_since(Instant::now()) / 5;
    let reached = reach_goals(question, goals, &pool);
    question.problem = problem;
    reached?;
    let mutations = mutations(problem.program);
    let targets = targets(goals, &mutations, &lock(&pool).coverage);
    let findings = sensitive::notice(question, goals, &targets, existing, &pool)?;
    let pool = pool.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    Ok(assemble(&problem, goals, pool, targets.iter().zip(findings).collect(), max_cases))
}

fn reach_goals(question: &mut Question, goals: &Goals, pool: &Mutex<Pool>) -> Result<(), Error> {
    let (problem, options, jobs) = (question.problem, question.options, Queue::default());
    // Later goals lie within earlier ones, so their cases cover more.
    jobs.seed(|| (0..goals.len()).rev().map(|goal| (goal, ListBound::Short)).collect());
    problem.monitor.begin(Some(goals.len()));
    question.on_each_thread(|encodings| {
        let (chances, runner) = (GoalChances::new(goals), Runner::tracing(problem.program));
        let polisher = Polisher::new(problem, &options.preferences);
        let mut coverer = Coverer { problem, goals, pool, chances, runner, polisher };
        coverer.begin(encodings);
        while let Some((goal, bound)) = jobs.pop().filter(|_| !problem.must_stop()) {
            match coverer.work_on(encodings, goal, bound) {
                Some(bound) => jobs.push((goal, bound)),
                None => problem.monitor.advance(),
            }
        }
    })
}

fn assemble(
    problem: &Problem,
    goals: &Goals,
    pool: Pool,
    targets: Vec<(&Target, Sensitivity)>,
    max_cases: u64,
) -> Suite {
    let nothing = Evidence::none(problem);
    let mut described: Vec<Goal> =
        (0..goals.len()).map(|it| goals.describe(problem.program, it)).collect();
    let settled = |(known, goal): (Option<Coverage>, &Goal)| {
        let open = || nothing.clone().leaving_open(goal.at.clone(), problem.stop_reason());
        known.unwrap_or_else(|| Coverage::Uncovered(open()))
    };
    let mut coverage: Vec<Coverage> =
        pool.coverage.into_iter().zip(&described).map(settled).collect();
    let (mut is_probed, mut is_implied) = (vec![false; goals.len()], vec![false; goals.len()]);
    let mut goal_of = Vec::new();
    for (target, sensitivity) in targets {
        let goal = target.goal.unwrap_or(coverage.len());
        goal_of.push(goal);
        if target.goal.is_none() {
            described.push(target.describe(problem.program));
            coverage.push(Coverage::Void);
            is_probed.push(true);
            is_implied.push(target.is_implied());
        }
        is_probed[goal] |= matches!(sensitivity, Sensitivity::Noticed);
        coverage[goal] = match sensitivity {
            Sensitivity::Noticed if is_implied[goal] => Coverage::Void,
            Sensitivity::Noticed => Coverage::Covered,
            Sensitivity::Unnoticed(evidence) if !evidence.is_proof() => {
                Coverage::Uncovered(evidence)
            }
            Sensitivity::Unnoticed(evidence) if target.goal.is_some() => Coverage::Masked(evidence),
            Sensitivity::Unnoticed(evidence) => Coverage::Equivalent(evidence),
        };
    }
    let (mut is_old, mut cases) = (vec![false; coverage.len()], Vec::new());
    for (member, noticed) in &pool.members {
        let reached = member.reaches.iter().copied().filter(|&goal| !is_probed[goal]);
        let mut counts_for: Vec<usize> =
            reached.chain(noticed.iter().map(|&it| goal_of[it])).collect();
        counts_for.sort_unstable();
        match member.test {
            Some(_) => counts_for.into_iter().for_each(|goal| is_old[goal] = true),
            None => cases.push((member.case.clone(), counts_for)),
        }
    }
    if cases.len() < pool.members.len() {
        cases.iter_mut().for_each(|(_, counts_for)| counts_for.retain(|&goal| !is_old[goal]));
        cases.retain(|(_, counts_for)| !counts_for.is_empty());
    }
    let is_covered_before =
        |(it, is_old): &(&Coverage, bool)| *is_old && it.status() == Status::Covered;
    let covered_before = coverage.iter().zip(is_old).filter(is_covered_before).count();
    let mut chosen = choose(cases, coverage.len());
    let reached_max_cases = chosen.len() as u64 > max_cases;
    for (_, lost) in
        chosen.drain(chosen.len().min(usize::try_from(max_cases).unwrap_or(usize::MAX))..)
    {
        lost.into_iter().for_each(|goal| coverage[goal] = Coverage::Uncovered(nothing.clone()));
    }
    let named = |(case, mut covers): (Case, Vec<usize>)| {
        if covers.iter().any(|&goal| !is_implied[goal]) {
            covers.retain(|&goal| !is_implied[goal]);
        }
        case.covering(covers.into_iter().map(|goal| described[goal].clone()).collect())
    };
    let cases = chosen.into_iter().map(named).collect();
    Suite { cases, reached_max_cases, goals: described, coverage, covered_before }
}

impl Coverer<'_> {
    /// Offers the case to start from, and drops the goals that are none.
    fn begin(&mut self, encodings: &mut Encodings) {
        let Ok(encoding) = encodings.get(ListBound::Short) else { return };
        for goal in self.goals.thresholds_without_numbers(&encoding.formula.trace) {
            lock(self.pool).coverage[goal] = Some(Coverage::Void);
        }
        if lock(self.pool).members.is_empty()
            && matches!(encoding.decide(&[], 0), Decision::Found(_))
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
        let member = Member::replay(&mut self.runner, self.goals, candidate)?;
        let member =
            member.preferred(&mut self.polisher, &mut self.runner, self.goals).unwrap_or(member);
        let (case, reaches) = (&member.case, member.reaches.clone());
        if case.fault().is_some() && case.outcome.is_ok() {
            // Without the call that fails, it is a test of the outputs.
            let _ = self.keep(Candidate { inputs: case.inputs.clone(), calls: Vec::new() });
        }
        lock(self.pool).add(member);
        Ok(reaches)
    }
}
