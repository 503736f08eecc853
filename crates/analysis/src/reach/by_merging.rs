//! `reach` in a merged program: one query for the guard of the target.

use std::collections::HashSet;

use casuist_core::Span;
use casuist_machine::{ListBounds, Observation};
use casuist_search::{Problem, explain};
use casuist_smt::{Answer, Effort, Model, Term, Undecided};

use super::marking::passage;
use super::{Arrival, path_of};
use crate::jobs::Account;
use crate::ladder::{Ladder, Rung, Stage};
use crate::run::{NOT_CONFIRMED, Replay};
use crate::{Case, Error, Polisher, Preference, Runner};

struct Finder<'a> {
    problem: &'a Problem<'a>,
    target: Span,
    wanted: usize,
    preferences: &'a [Preference],
    runner: Runner<'a>,
    paths: HashSet<u64>,
    arrivals: Vec<Arrival>,
}

pub(super) fn reach(
    problem: &Problem,
    bounds: &ListBounds,
    target: Span,
    wanted: usize,
    preferences: &[Preference],
) -> Result<(Vec<Arrival>, Account), Error> {
    let mut ladder = Ladder::<Stage>::new(problem, problem, bounds)?;
    let (runner, paths, arrivals) = (Runner::tracing(problem.program), HashSet::new(), Vec::new());
    let mut finder = Finder { problem, target, wanted, preferences, runner, paths, arrivals };
    let mut result = finder.search(&mut ladder, Rung::Short, Effort::Normal);
    if finder.arrivals.len() < wanted && !(ladder.is_exact() && result.is_ok()) {
        if finder.arrivals.is_empty() && finder.is_dead_at_any_length(&mut ladder) {
            return Ok((Vec::new(), ladder.take_account()));
        }
        result = finder.search(&mut ladder, Rung::Full, Effort::Maximal);
        ladder.note_bounds();
    }
    if let Err(why) = result {
        ladder.doubts.leave_open(target, why);
    }
    Ok((finder.arrivals, ladder.take_account()))
}

impl Finder<'_> {
    /// Each time that a run may get to the target: when, and how many hazards come first.
    fn chances(&self, stage: &Stage) -> Vec<(Term, usize)> {
        let mut seen = HashSet::new();
        let passages = stage.formula.trace.iter().enumerate().filter_map(|(index, observation)| {
            let guard = passage(self.problem.program, self.target, observation)?;
            // A later chance under the same condition has only more hazards before it.
            seen.insert(guard).then(|| (guard, stage.formula.hazards_before(index)))
        });
        passages.collect()
    }

    fn guard(&self, stage: &mut Stage) -> Term {
        let guards: Vec<Term> = self.chances(stage).into_iter().map(|(guard, _)| guard).collect();
        stage.prover.cx.terms.any(&guards)
    }

    fn is_dead_at_any_length(&self, ladder: &mut Ladder<Stage>) -> bool {
        ladder.rung(Rung::AnyLength).is_ok_and(|stage| {
            let guard = self.guard(stage);
            let answer = stage.prover.roughly(Effort::Normal, |prover| prover.find(&[guard]));
            matches!(answer, Answer::Impossible)
        })
    }

    /// If this succeeds with too few arrivals, no other path on the rung gets there.
    fn search(
        &mut self,
        ladder: &mut Ladder<Stage>,
        rung: Rung,
        effort: Effort,
    ) -> Result<(), String> {
        let stage = ladder.rung(rung).map_err(|missing| missing.reason())?;
        let (mut other_paths, mut doubt) = (Vec::new(), None);
        while self.arrivals.len() < self.wanted {
            if self.problem.must_stop() {
                return Err(self.problem.stop_reason().into());
            }
            stage.prover.effort = effort;
            let Some(model) = self.find(stage, &other_paths)? else {
                return doubt.map_or(Ok(()), Err);
            };
            let path = path_condition(stage);
            match self.replay(stage) {
                Ok(case) => {
                    other_paths.push(!path);
                    self.keep(stage, case, &model);
                }
                // The input may rest on what an external function answers: try one that does not.
                Err(why) => match stage.external_call_made(self.problem.program) {
                    Some(made) => {
                        other_paths.push(!made);
                        doubt = Some(why);
                    }
                    None => return Err(why),
                },
            }
        }
        Ok(())
    }

    /// A model that gets there and meets the conditions: if possible one that then succeeds.
    fn find(&self, stage: &mut Stage, conditions: &[Term]) -> Result<Option<Model>, String> {
        let with = |guard: Term| [&[guard], conditions].concat();
        let goals = with(self.guard(stage));
        if let Answer::Possible(model) = stage.prover.find_avoiding(&goals, &stage.formula.hazards)
        {
            return Ok(Some(model));
        }
        let mut is_impossible =
            |goals: &[Term]| matches!(stage.prover.find(goals), Answer::Impossible);
        if is_impossible(&goals) && is_impossible(&[stage.formula.cut_off]) {
            return Ok(None);
        }
        let mut result = match stage.formula.has_unknowns() {
            true => Err("it lies past a place where what the program does is not known".into()),
            false => Ok(None),
        };
        for (guard, before) in self.chances(stage) {
            match stage.prover.find_avoiding(&with(guard), &stage.formula.hazards[..before]) {
                Answer::Possible(model) => return Ok(Some(model)),
                Answer::Impossible => {}
                Answer::Undecided(Undecided::OutOfTime) => {
                    return Err(self.problem.stop_reason().into());
                }
                Answer::Undecided(why) => result = Err(why.to_string()),
            }
        }
        result
    }

    /// Runs the prover's last model, which must get there.
    fn replay(&mut self, stage: &mut Stage) -> Result<Arrival, String> {
        let candidate = stage.candidate(self.problem);
        let inputs = candidate.inputs.clone();
        let replay = self.runner.replay(candidate);
        let is_passage = |it| passage(self.problem.program, self.target, it).is_some();
        match (replay, self.runner.trace().iter().any(is_passage)) {
            (Replay::Ran(case, _), true) => Ok(Arrival::new(case, None)),
            (Replay::Stuck(limit), true) => Ok(Arrival::cut_short(inputs, limit.reason)),
            (Replay::Ran(..), false) => Err(NOT_CONFIRMED.into()),
            (other, _) => Err(other.doubt()),
        }
    }

    fn keep(&mut self, stage: &mut Stage, mut arrival: Arrival, model: &Model) {
        if !self.paths.insert(path_of(self.runner.trace())) {
            return;
        }
        let (inputs, guard) = (&self.problem.program.signature.inputs, self.guard(stage));
        stage.prover.effort = Effort::Normal;
        let explanation = explain(&mut stage.prover, inputs, &stage.unknowns.inputs, model, guard);
        let witness = &mut arrival.witness;
        (witness.when, witness.inputs_that_matter) = (explanation.condition, explanation.inputs);
        if let Some(case) = self.preferred(&witness.case).filter(|_| arrival.unfinished.is_none()) {
            witness.case = case;
        }
        self.arrivals.push(arrival);
        self.problem.monitor.count_finding();
    }

    /// A case nearer to the preferred values, on the path of the last run, which was this one's.
    fn preferred(&mut self, case: &Case) -> Option<Case> {
        let Problem { program, fixed, .. } = *self.problem;
        let preferences = Some(self.preferences).filter(|all| !all.is_empty())?;
        let path = path_of(self.runner.trace());
        let moved = Polisher::new(program, preferences, fixed).test(case, false);
        self.runner.rerun(&moved, &moved.inputs).filter(|_| path_of(self.runner.trace()) == path)
    }
}

/// When a run takes every side that the prover's last model does, and ends where it does.
fn path_condition(Stage { prover, formula, .. }: &mut Stage) -> Term {
    let end = formula.hazards.iter().position(|guarded| prover.holds(guarded.condition));
    let (hazards, trace) = match end {
        Some(end) => (&formula.hazards[..=end], &formula.trace[..formula.hazards[end].observed]),
        None => (&formula.hazards[..], &formula.trace[..]),
    };
    let guards = trace.iter().filter_map(|observation| match *observation {
        Observation::Took { guard, .. } => Some(guard),
        _ => None,
    });
    let decisions = guards.chain(hazards.iter().map(|guarded| guarded.condition));
    let taken: Vec<Term> = decisions.map(|it| it.signed(prover.holds(it))).collect();
    prover.cx.terms.all(&taken)
}
