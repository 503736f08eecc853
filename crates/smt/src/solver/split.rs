//! A large query is simplified and split before the solver sees it, and each part is asked once.

use super::answers::{Digest, Known};
use super::{Effort, Solver, Undecided};
use crate::{Term, Terms, Unknown};

/// A query of fewer nodes goes to the solver as it is, which keeps what it shares with the last.
const MIN_SPLIT_NODES: usize = 60;

impl Solver {
    /// Whether the constraints can hold. If so, the evaluator is left with a model of them.
    pub(super) fn decide(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        effort: Effort,
    ) -> Result<bool, Undecided> {
        if self.cores.refute(constraints) {
            return Ok(false);
        }
        if !self.splits_queries || terms.cone(constraints, |_| false).len() < MIN_SPLIT_NODES {
            return self.decide_whole(terms, constraints, effort);
        }
        let parts = terms.propagate_units(constraints);
        if parts.contains(&Term::FALSE) {
            return Ok(false);
        }
        let mut answer = Ok(true);
        for group in terms.independent_groups(&parts) {
            if !self.evaluator.all_hold(terms, &group) {
                match self.decide_once(terms, &group, effort) {
                    Ok(true) => {}
                    Ok(false) => return Ok(false),
                    Err(why) => answer = Err(why),
                }
            }
        }
        answer.and_then(|_| match self.evaluator.all_hold(terms, constraints) {
            true => Ok(true),
            false => Err(Undecided::Broke("its model does not meet the query".into())),
        })
    }

    fn decide_once(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        effort: Effort,
    ) -> Result<bool, Undecided> {
        let cone = terms.cone(constraints, |_| false);
        let unknowns: Vec<Unknown> = cone.iter().filter_map(|&it| terms.as_unknown(it)).collect();
        let digest = Digest::of(terms, constraints, &cone);
        let solvers = self.session.connection.setup.solvers.clone();
        let known = solvers.answers.get(digest);
        self.stats.cached += u64::from(known.is_some());
        match known {
            Some(Known::Impossible) => return Ok(false),
            Some(Known::GivenUp(spent)) if spent >= effort => return Err(Undecided::GaveUp),
            Some(Known::Model(values)) => {
                unknowns.iter().zip(values).for_each(|(&it, value)| self.evaluator.set(it, value));
                return Ok(true);
            }
            _ => {}
        }
        let answer = self.decide_whole(terms, constraints, effort);
        let values = || unknowns.iter().map(|&it| self.evaluator.model().get(it)).collect();
        let known = match &answer {
            Ok(true) => Known::Model(values()),
            Ok(false) => Known::Impossible,
            Err(Undecided::GaveUp | Undecided::Hung) => Known::GivenUp(effort),
            Err(_) => return answer,
        };
        solvers.answers.insert(digest, known);
        answer
    }
}
