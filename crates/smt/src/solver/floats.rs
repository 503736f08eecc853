//! Queries about floats: first the values at which a comparison turns, then the solver's theory.

use casuist_core::Number;

use super::session::Allowance;
use super::{Effort, Solver, Undecided, smt_lib};
use crate::term::two_to;
use crate::{Domain, Node, Term, Terms, Unknown, float_bits, float_from_bits};

/// One product of doubles takes Z3 two million steps.
const COST_OF_FLOATS: u32 = 10;

const LANDMARKS: [f64; 10] =
    [0.0, 0.5, 1.0, 2.0, 10.0, 1e6, 1e16, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY];

pub(super) fn has_floats(terms: &mut Terms, constraints: &[Term]) -> bool {
    terms.has_floats
        && constraints.iter().any(|&it| terms.support(it).iter().any(|&it| terms.is_float(it)))
}

impl Solver {
    /// As [`Solver::decide`], starting from the evaluator's model.
    pub(super) fn decide_floats(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        effort: Effort,
    ) -> Result<bool, Undecided> {
        let nodes = terms.cone(constraints, |_| false);
        if self.try_turning_points(terms, constraints, &nodes) {
            self.stats.repaired += 1;
            return Ok(true);
        }
        if effort <= Effort::Minimal {
            return Err(Undecided::GaveUp);
        }
        let Allowance { steps, wait } = effort.allowance();
        let allowance =
            Allowance { steps: steps * u64::from(COST_OF_FLOATS), wait: wait * COST_OF_FLOATS };
        self.stats.float_calls += 1;
        if !self.session.check_afresh(&smt_lib(terms, constraints), allowance)? {
            return Ok(false);
        }
        let unknowns: Vec<Term> =
            nodes.into_iter().filter(|&it| terms.as_unknown(it).is_some()).collect();
        let values = self.session.values(terms, &unknowns, allowance)?;
        for (unknown, value) in
            unknowns.into_iter().filter_map(|it| terms.as_unknown(it)).zip(values)
        {
            let is_negative = unknown.domain == Domain::Float && value >= two_to(63);
            self.evaluator.set(unknown, if is_negative { &value - &two_to(64) } else { value });
        }
        if !self.evaluator.all_hold(terms, constraints) {
            return Err(self.session.lose("its model does not meet the query".into()));
        }
        Ok(true)
    }

    /// Moves one float at a time to where the most constraints hold, and of those to the shortest.
    fn try_turning_points(&mut self, terms: &Terms, constraints: &[Term], nodes: &[Term]) -> bool {
        let floats = nodes.iter().filter(|&&node| terms.is_float(node));
        let unknowns: Vec<Unknown> =
            floats.clone().filter_map(|&node| terms.as_unknown(node)).collect();
        for &unknown in unknowns.iter().rev().cycle().take(2 * unknowns.len()) {
            if self.evaluator.all_hold(terms, constraints) {
                break;
            }
            let present =
                floats.clone().map(|&node| float_from_bits(&self.evaluator.number(terms, node)));
            let mut ranks: Vec<i64> = present
                .chain(LANDMARKS)
                .filter(|it| !it.is_nan())
                .flat_map(|it| [it, -it])
                .map(rank)
                .collect();
            ranks.sort_unstable();
            ranks.dedup();
            let mut candidates = ranks.clone();
            for &node in nodes.iter().filter(|&&it| terms.node(it).is_boolean()) {
                let Node::Float(_, a, b) = *terms.node(node) else { continue };
                for pair in ranks.windows(2) {
                    let turn = self.turning_point(terms, unknown, [a, b], [pair[0], pair[1]]);
                    candidates.extend(turn.into_iter().flat_map(|turn| turn - 2..=turn + 2));
                }
            }
            let merit = |value: &f64| {
                self.evaluator.set(unknown, float_bits(*value));
                let unmet =
                    constraints.iter().filter(|&&it| !self.evaluator.holds(terms, it)).count();
                (unmet, !value.is_finite(), format!("{value:e}").len(), value.is_sign_negative())
            };
            let best = candidates.into_iter().map(unrank).chain([f64::NAN]).min_by_key(merit);
            self.evaluator.set(unknown, best.map_or(Number::ZERO, float_bits));
        }
        self.evaluator.all_hold(terms, constraints)
    }

    /// By bisection, a rank of the unknown at which two terms come to be in another order.
    fn turning_point(
        &mut self,
        terms: &Terms,
        unknown: Unknown,
        compared: [Term; 2],
        [mut low, mut high]: [i64; 2],
    ) -> Option<i64> {
        let mut order_at = |at: i64| {
            self.evaluator.set(unknown, float_bits(unrank(at)));
            let [a, b] = compared.map(|term| float_from_bits(&self.evaluator.number(terms, term)));
            a.partial_cmp(&b)
        };
        let first = order_at(low);
        if first == order_at(high) {
            return None;
        }
        while low + 1 < high {
            let middle = low.midpoint(high);
            *(if order_at(middle) == first { &mut low } else { &mut high }) = middle;
        }
        Some(high)
    }
}

/// Its position among all floats, so that neighbours differ by one.
fn rank(float: f64) -> i64 {
    let bits = float.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

fn unrank(rank: i64) -> f64 {
    f64::from_bits(if rank < 0 { rank ^ i64::MAX } else { rank } as u64)
}
