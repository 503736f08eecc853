//! Finding a model among few values of one unknown, as at a cliff, which a walk steps over.
//!
//! All other unknowns take values at random, and the line that is left is searched by halving.

use casuist_core::Number;
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::local_search::any_value;
use super::repair::Repairer;
use crate::{Comparison, Domain, Encloser, Node, Term, Unclear};

/// A constraint of fewer nodes is met by a walk before the line is drawn.
const SMALL_CONSTRAINT: usize = 40;
const WALK_BUDGET: u64 = 5000;
/// In cents, a million.
const LINE_LENGTH: i64 = 100_000_000;
const MAX_RANGES: usize = 200;

impl Repairer<'_> {
    /// Tries so many lines. The same query and model always try the same ones.
    pub(super) fn search_lines(&mut self, count: u64) -> bool {
        let all = self.terms.all(self.constraints);
        let (unknowns, near) = (self.terms.support(all), self.evaluator.model().clone());
        let mut axes = unknowns.to_vec();
        axes.retain(|&it| self.terms.as_unknown(it).is_some_and(|it| it.domain == Domain::Amount));
        let mut small = self.terms.conjuncts(all);
        small.retain(|&it| self.terms.cone(&[it], |_| false).len() < SMALL_CONSTRAINT);
        let mut random = Rng::with_seed(count);
        for &axis in axes.iter().cycle().take(count as usize) {
            self.evaluator.set_model(near.clone());
            let share = random.f32();
            for unknown in unknowns.iter().filter_map(|&it| self.terms.as_unknown(it)) {
                let value = any_value(&mut random, unknown.domain, &near.get(unknown));
                if random.f32() < share {
                    self.evaluator.set(unknown, value);
                }
            }
            let mut repairer =
                Repairer { terms: self.terms, evaluator: self.evaluator, constraints: &small };
            if repairer.walk(WALK_BUDGET + random.u64(..100)) && self.search_line(all, axis, &small)
            {
                return true;
            }
        }
        self.evaluator.set_model(near);
        false
    }

    /// Unknowns that a small constraint keeps at a fixed distance from the axis move with it.
    fn search_line(&mut self, goal: Term, axis: Term, small: &[Term]) -> bool {
        let mut moving = vec![(axis, Number::ZERO)];
        for &constraint in small.iter().filter(|it| !it.is_negated()) {
            if let Node::Compare(Comparison::Equal, subject, distance) = self.terms.node(constraint)
                && let Node::Sum(parts, _) = self.terms.node(*subject)
                && let [(Number::ONE, a), (factor, b)] = &parts[..]
                && -factor == Number::ONE
            {
                moving.extend((*a == axis).then(|| (*b, -distance)));
                moving.extend((*b == axis).then(|| (*a, distance.clone())));
            }
        }
        moving.retain(|(it, _)| {
            self.terms.as_unknown(*it).is_some_and(|it| it.domain == Domain::Amount)
        });
        let mut values = FxHashMap::default();
        for &unknown in self.terms.support(goal).iter() {
            let value = match moving.iter().find(|(it, _)| *it == unknown) {
                Some((_, distance)) => self.terms.sum(&[(Number::ONE, axis)], distance.clone()),
                None if self.terms.node(unknown).is_boolean() => {
                    self.evaluator.holds(self.terms, unknown).into()
                }
                None => {
                    let value = self.evaluator.number(self.terms, unknown);
                    self.terms.number(value)
                }
            };
            values.insert(unknown, value);
        }
        let along = self.terms.substitute(goal, &mut values);
        let mut pending = vec![[Number::ZERO, LINE_LENGTH.into()]];
        let mut encloser = Encloser::new(self.terms, axis, &pending[0]);
        for _ in 0..MAX_RANGES {
            let Some(range) = pending.pop() else { break };
            encloser.narrow(&range);
            let [from, to] = range;
            match encloser.truth(along) {
                Ok(true) => {
                    for (term, distance) in &moving {
                        self.evaluator.set(
                            self.terms.as_unknown(*term).expect("an amount"),
                            &from + distance,
                        );
                    }
                    return self.evaluator.holds(self.terms, goal);
                }
                Err(Unclear::Split) if from < to => {
                    let middle = (&(&from + &to) * &Number::fraction(1, 2)).floor();
                    pending.extend([[&middle + &Number::ONE, to], [from, middle]]);
                }
                _ => {}
            }
        }
        false
    }
}
