//! Looking for a case by moving inputs that are at hand. Finding none proves nothing.

use casuist_core::{Number, Shape};
use casuist_search::Candidate;
use casuist_search::merge::{Encoding, Formula};
use casuist_smt::{Model, Term};

use super::{Attempt, Searcher, Sensitivity, seeds};
use crate::suite::pool::Member;
use crate::{Case, Runner, figures};

/// For one change: how many seeds are tried, and how many amounts are solved for.
const MOST_SEEDS: usize = 12;
const MOST_AMOUNTS: usize = 8;

impl Searcher<'_> {
    /// From so many of the inputs that get to the change, solves for each amount alone.
    pub(super) fn move_one_amount(
        &mut self,
        encoding: &mut Encoding,
        attempt: &mut Attempt,
        mutant: &Formula,
        guard: Term,
        starts: usize,
    ) -> Option<Sensitivity> {
        let (differs, problem) = (encoding.differs_from(&self.matching, mutant), self.problem);
        let goal = encoding
            .prover
            .cx
            .terms
            .all(&[&[guard, differs], &encoding.formula.accepted[..]].concat());
        for start in
            attempt.near.clone().into_iter().take(starts).take_while(|_| !problem.must_stop())
        {
            for amount in
                seeds::amounts_read(encoding, differs, &start).into_iter().take(MOST_AMOUNTS)
            {
                let Some(model) = seeds::along_one_amount(encoding, goal, &start, amount) else {
                    continue;
                };
                let member = self.ordinary_member(encoding.candidate(&self.problem, None));
                if let Some(member) = member.filter(|it| self.counts(attempt, it)) {
                    self.seeds.insert(0, model);
                    return Some(self.keep(attempt, member));
                }
            }
        }
        None
    }

    /// Clears one or two amounts among the inputs, such as an income, if fewer amounts among the
    /// outputs are then zero and the case still counts.
    pub(super) fn with_fewer_zeros(&mut self, attempt: &mut Attempt, member: Member) -> Member {
        let (problem, signature) = (self.problem, &self.problem.program.signature);
        let zeros = |case: &Case| {
            let outputs =
                figures::of_outputs(signature, case.outcome.as_deref().unwrap_or_default());
            outputs.iter().filter(|it| it.shape == Shape::Money && it.value.is_zero()).count()
        };
        let mut amounts = figures::of_inputs(signature, &member.case.inputs);
        amounts.retain(|it| {
            it.shape == Shape::Money
                && !it.value.is_zero()
                && problem.fixed_input(it.path[0]).is_none()
        });
        amounts.truncate(MOST_AMOUNTS);
        let (start, mut best) = (self.tracer.candidate_of(&member.case), member);
        let pairs = (0..amounts.len()).flat_map(|gap| amounts.iter().zip(&amounts[gap..]));
        for (one, other) in pairs {
            if zeros(&best.case) == 0 {
                break;
            }
            let mut candidate = start.clone();
            for amount in [one, other] {
                figures::set(&mut candidate.inputs, &amount.path, Number::ZERO);
            }
            let better =
                self.ordinary_member(candidate).filter(|it| zeros(&it.case) < zeros(&best.case));
            best = better.filter(|it| self.counts(attempt, it)).unwrap_or(best);
        }
        best
    }

    /// Moves each seed until it meets the goals, and runs it.
    pub(super) fn try_seeds(
        &mut self,
        encoding: &mut Encoding,
        attempt: &mut Attempt,
        goals: &[Term],
    ) -> Option<Sensitivity> {
        if self.seeds.is_empty() {
            self.seeds
                .push(seeds::with_positive_outputs(encoding, &self.problem.program.signature));
        }
        for index in 0..self.seeds.len().min(MOST_SEEDS) {
            let Some(model) = encoding.prover.repair_model(goals, &self.seeds[index]) else {
                continue;
            };
            let candidate = encoding.candidate(&self.problem, None);
            let Some(member) = self.ordinary_member(candidate) else { continue };
            if self.counts(attempt, &member) {
                self.seeds[..=index].rotate_right(1);
                return Some(self.keep(attempt, member));
            }
            attempt.near.push(model);
        }
        None
    }

    /// Tries random amounts around the inputs that get to the change.
    pub(super) fn shake(
        &mut self,
        encoding: &mut Encoding,
        attempt: &mut Attempt,
        tries: usize,
    ) -> Option<Sensitivity> {
        let (problem, signature) = (self.problem, &self.problem.program.signature);
        let candidate = |model: &Model| {
            encoding.prover.evaluator.set_model(model.clone());
            encoding.candidate(&problem, None)
        };
        let starts: Vec<Candidate> = attempt.near.iter().map(candidate).collect();
        let mut screen = Runner::screening(problem.program);
        for (start, model) in starts.iter().zip(attempt.near.clone()).cycle().take(tries) {
            let is_fixed = |input| problem.fixed_input(input).is_some();
            let shaken = seeds::shaken(start, signature, is_fixed, &mut self.random)
                .filter(|_| !problem.must_stop())?;
            if screen
                .replay(shaken.clone())
                .into_case()
                .is_some_and(|it| self.differs(attempt, &it))
                && let Some(member) = self.ordinary_member(shaken.clone())
                && self.counts(attempt, &member)
            {
                let mut model = model;
                encoding.unknowns.assign(&encoding.prover.cx.terms, &mut model, &shaken);
                // A seed must meet the preconditions as the formula has them.
                self.seeds.splice(..0, encoding.prover.repair_model(&[], &model));
                return Some(self.keep(attempt, member));
            }
        }
        None
    }
}
