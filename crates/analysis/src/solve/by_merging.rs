//! `solve` in a merged program: queries for an input that meets no hazard.

use casuist_core::{Datum, Shape};
use casuist_machine::{ListBounds, Value};
use casuist_search::{Problem, explain};
use casuist_smt::{Answer, Effort, Model, Term, Undecided};

use super::optimum::{self, Objective};
use super::{Direction, Found, Optimum, Solution, Standing};
use crate::ladder::{Ladder, Rung, Stage, unknown_behaviour};
use crate::run::Replay;
use crate::{Error, Runner};

struct Lister<'a> {
    problem: &'a Problem<'a>,
    wanted: usize,
    direction: Option<Direction>,
    runner: Runner<'a>,
    found: Found,
}

pub(super) fn solve(
    problem: &Problem,
    bounds: &ListBounds,
    wanted: usize,
    direction: Option<Direction>,
) -> Result<Found, Error> {
    let mut ladder = Ladder::<Stage>::new(problem, problem, bounds)?;
    let runner = Runner::screening(problem.program);
    let mut lister = Lister { problem, wanted, direction, runner, found: Found::default() };
    if direction.is_none() && !ladder.is_exact() {
        let _ = ladder.rung(Rung::Short).map(|stage| lister.list(stage));
    }
    if lister.found.solutions.len() < wanted {
        lister.found.solutions.clear();
        let full = ladder.rung(Rung::Full).map_err(|missing| missing.reason());
        let result = full.and_then(|stage| lister.list(stage));
        let found = &mut lister.found;
        let rests_on_bounds = found.is_complete || found.optimum.is_some();
        if rests_on_bounds && !(found.solutions.is_empty() && has_none_at_any_length(&mut ladder)) {
            ladder.note_bounds();
        }
        if let Err(why) = result {
            ladder.doubts.leave_open(problem.program.signature.span, why);
        }
    }
    Ok(Found { account: ladder.take_account(), ..lister.found })
}

fn has_none_at_any_length(ladder: &mut Ladder<Stage>) -> bool {
    ladder.rung(Rung::AnyLength).is_ok_and(|Stage { prover, formula, .. }| {
        let ask = |prover: &mut casuist_search::Prover| prover.find_avoiding(&[], &formula.hazards);
        !formula.has_unknowns() && matches!(prover.roughly(Effort::Normal, ask), Answer::Impossible)
    })
}

/// A model of a run that succeeds and meets the goals, if there is one.
pub(super) fn find(
    problem: &Problem,
    stage: &mut Stage,
    goals: &[Term],
) -> Result<Option<Model>, String> {
    stage.prover.effort = Effort::Maximal;
    match stage.prover.find_avoiding(goals, &stage.formula.hazards) {
        _ if problem.must_stop() => Err(problem.stop_reason().into()),
        Answer::Possible(model) => Ok(Some(model)),
        Answer::Impossible => Ok(None),
        Answer::Undecided(Undecided::OutOfTime) => Err(problem.stop_reason().into()),
        Answer::Undecided(why) => Err(why.to_string()),
    }
}

impl Lister<'_> {
    fn list(&mut self, stage: &mut Stage) -> Result<(), String> {
        let (mut goals, mut best) = (Vec::new(), None);
        self.found.is_complete = false;
        if let Some(direction) = self.direction {
            let objective = Objective::new(self.problem, stage, direction)?;
            best = optimum::search(self.problem, stage, &objective)?;
            goals.push(best.as_ref().map_or(Term::FALSE, |best| objective.is(stage, &best.value)));
        }
        let doubt = unknown_behaviour(&mut stage.prover, &stage.formula)
            .or(best.as_mut().and_then(|it| it.doubt.take()));
        let standing = best.map(|best| match (best.is_unbounded, &doubt) {
            (true, _) => Standing::Unbounded,
            (_, None) => Standing::Proved,
            _ => Standing::Unproved,
        });
        let wanted_value = stage.prover.cx.terms.all(&goals);
        while self.found.solutions.len() < self.wanted {
            let Some(model) = find(self.problem, stage, &goals)? else {
                // Two functions are never told apart.
                let is_function = |shape: &Shape| matches!(shape, Shape::Function(_));
                let mut inputs = self.problem.program.signature.inputs.iter();
                self.found.is_complete = self.found.solutions.is_empty()
                    || !inputs.any(|input| input.shape.holds(&is_function));
                return doubt.map_or(Ok(()), Err);
            };
            let mut solution = self.confirm(stage, &model, wanted_value)?;
            goals.push(!is_like(stage, &solution));
            if let (Some(standing), Ok(outputs)) = (standing, &mut solution.case.outcome) {
                self.found.optimum = outputs.pop().map(|value| Optimum { value, standing });
            }
            self.found.solutions.push(solution);
            self.problem.monitor.count_finding();
        }
        doubt.filter(|_| standing == Some(Standing::Unproved)).map_or(Ok(()), Err)
    }

    fn confirm(
        &mut self,
        stage: &mut Stage,
        model: &Model,
        goal: Term,
    ) -> Result<Solution, String> {
        let case = match self.runner.replay(stage.candidate(self.problem)) {
            Replay::Ran(case, None) => case,
            other => return Err(other.doubt()),
        };
        let hazards = stage.formula.hazards.iter().map(|hazard| !hazard.condition);
        let succeeds = stage.prover.cx.terms.all(&hazards.chain([goal]).collect::<Vec<_>>());
        let (inputs, values) = (&self.problem.program.signature.inputs, &stage.unknowns.inputs);
        let explanation = stage
            .prover
            .roughly(Effort::Low, |prover| explain(prover, inputs, values, model, succeeds));
        let is_free = |index: &usize| {
            explanation.condition.is_some()
                && !explanation.inputs.contains(index)
                && self.problem.fixed_input(*index).is_none()
        };
        Ok(Solution {
            case,
            free_inputs: (0..inputs.len()).filter(is_free).collect(),
            pattern: None,
        })
    }
}

/// When an input is one of those that a solution stands for.
fn is_like(stage: &mut Stage, solution: &Solution) -> Term {
    let pairs = stage.unknowns.inputs.iter().zip(&solution.case.inputs).enumerate();
    let (unknowns, values): (Vec<Value>, Vec<Value>) = pairs
        .filter(|(index, _)| !solution.free_inputs.contains(index))
        .map(|(_, (unknown, value)): (_, (&Value, &Datum))| (unknown.clone(), Value::from(value)))
        .unzip();
    stage.prover.cx.all_identical(&unknowns, &values)
}
