//! When a run covers each goal, in each encoding.

use std::collections::BTreeMap;

use casuist_search::Proof;
use casuist_search::merge::{Chance, Decision, Encoding, Encodings, ListBound};
use casuist_smt::{Effort, Term};

use crate::goals::Goals;

/// For the encodings of one thread.
pub(crate) struct GoalChances<'a> {
    goals: &'a Goals<'a>,
    /// By list bound, then by goal.
    chances: BTreeMap<ListBound, Vec<Vec<Chance>>>,
    /// The goals that some model so far may cover.
    is_possible: Vec<bool>,
}

impl<'a> GoalChances<'a> {
    pub(crate) fn new(goals: &'a Goals<'a>) -> GoalChances<'a> {
        GoalChances { goals, chances: BTreeMap::new(), is_possible: vec![false; goals.len()] }
    }

    pub(crate) fn of(
        &mut self,
        encoding: &mut Encoding,
        bound: ListBound,
        goal: usize,
    ) -> &[Chance] {
        let all = self.chances.entry(bound).or_insert_with(|| {
            let mut chances = vec![Vec::<Chance>::new(); self.goals.len()];
            let Encoding { prover, formula, .. } = encoding;
            self.goals.scan(&mut prover.cx, &formula.trace, |goal, guard, observation| {
                // A later chance under the same condition has only more hazards before it.
                if chances[goal].iter().all(|known| known.guard != guard) {
                    let hazards_before = formula.hazards_before(observation);
                    chances[goal].push(Chance { guard, hazards_before });
                }
            });
            chances
        });
        &all[goal]
    }

    /// When a goal is covered, if nothing fails first.
    pub(crate) fn guard(&mut self, encoding: &mut Encoding, bound: ListBound, goal: usize) -> Term {
        let guards: Vec<Term> = self.of(encoding, bound, goal).iter().map(|it| it.guard).collect();
        encoding.prover.cx.terms.any(&guards)
    }

    /// Tries, with little effort, to show that no input of any size gets to a goal.
    pub(crate) fn rule_out_at_any_size(
        &mut self,
        encodings: &mut Encodings,
        goal: usize,
    ) -> Option<Proof> {
        self.decide(encodings, ListBound::Any, goal)?.into_proof()
    }

    /// Tries, with little effort, to show that no input gets to a goal, failures aside.
    pub(crate) fn rule_out(&mut self, encodings: &mut Encodings, goal: usize) -> Option<Proof> {
        if self.is_possible[goal] {
            return None;
        }
        match self.decide(encodings, ListBound::Short, goal) {
            Some(Decision::Found(_)) => {
                self.strike_off(encodings.get(ListBound::Short).ok()?);
                None
            }
            Some(Decision::Undecided(_)) => None,
            Some(refuted) if encodings.is_exact() => refuted.into_proof(),
            _ => self
                .rule_out_at_any_size(encodings, goal)
                .or_else(|| self.decide(encodings, ListBound::Full, goal)?.into_proof()),
        }
    }

    fn decide(
        &mut self,
        encodings: &mut Encodings,
        bound: ListBound,
        goal: usize,
    ) -> Option<Decision> {
        let encoding = encodings.get(bound).ok()?;
        let guard = self.guard(encoding, bound, goal);
        // A bounded encoding can still give the answer.
        let effort = if bound == ListBound::Any { Effort::Brief } else { Effort::Low };
        Some(encoding.roughly(effort, |encoding| encoding.decide(&[guard], 0)))
    }

    fn strike_off(&mut self, short: &mut Encoding) {
        let chances = self.chances.get(&ListBound::Short).into_iter().flatten();
        for (is_possible, chances) in self.is_possible.iter_mut().zip(chances) {
            *is_possible = *is_possible || chances.iter().any(|it| short.prover.holds(it.guard));
        }
    }
}
