//! Finding a model without the solver, by moving one unknown at a time across a threshold.

use casuist_core::Number;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{Domain, Evaluator, Node, Term, Terms, Unknown};

const MAX_MOVES: usize = 4;
const MAX_LITERALS: usize = 8;
const MAX_UNKNOWNS_PER_LITERAL: usize = 6;
const MAX_SECANT_STEPS: usize = 8;

type Values = SmallVec<[Number; 4]>;

pub(super) struct Repairer<'a> {
    pub terms: &'a mut Terms,
    pub evaluator: &'a mut Evaluator,
    pub constraints: &'a [Term],
}

impl Repairer<'_> {
    /// Changes the evaluator's model until every constraint holds, computing about `budget` nodes
    /// at most. Leaves `frozen` alone, and sets nothing uglier than `ugliest`.
    pub(super) fn repair(&mut self, frozen: &[Term], ugliest: usize, budget: u64) -> bool {
        let stop_at = self.evaluator.work() + budget;
        let mut moved = frozen.to_vec();
        for _ in 0..MAX_MOVES {
            let mut broken = self.constraints.iter().rev().copied();
            let Some(broken) = broken.find(|&c| !self.evaluator.holds(self.terms, c)) else {
                return true;
            };
            let mut best: Option<((usize, usize), Term, Number)> = None;
            'search: for literal in self.literals_to_flip(broken) {
                let support = self.terms.support(literal);
                let free = support.iter().rev().filter(|&term| !moved.contains(term));
                for &term in free.take(MAX_UNKNOWNS_PER_LITERAL) {
                    if self.evaluator.work() > stop_at {
                        break 'search;
                    }
                    let unknown = self.terms.as_unknown(term).expect("a support holds unknowns");
                    let before = self.evaluator.model().get(unknown);
                    for value in self.flipping_values(literal, unknown, ugliest) {
                        self.evaluator.set(unknown, value.clone());
                        let cost = (self.count_broken(), unknown.domain.ugliness(&value));
                        if cost == (0, 0) {
                            return true;
                        }
                        if best.as_ref().is_none_or(|(least, ..)| cost < *least) {
                            best = Some((cost, term, value));
                        }
                    }
                    self.evaluator.set(unknown, before);
                }
            }
            let Some((_, term, value)) = best else { return false };
            self.evaluator.set(self.terms.as_unknown(term).expect("an unknown"), value);
            moved.push(term);
        }
        self.count_broken() == 0
    }

    fn count_broken(&mut self) -> usize {
        self.constraints.iter().filter(|&&c| !self.evaluator.holds(self.terms, c)).count()
    }

    /// False literals under a false condition, any of which brings it nearer to holding.
    fn literals_to_flip(&mut self, condition: Term) -> Vec<Term> {
        let (mut pending, mut literals) = (vec![condition], Vec::new());
        let mut seen = FxHashSet::default();
        while let Some(wanted) = pending.pop().filter(|_| literals.len() < MAX_LITERALS) {
            if !seen.insert(wanted) || self.evaluator.holds(self.terms, wanted) {
                continue;
            }
            match self.terms.node(wanted) {
                Node::All(parts) => {
                    pending.extend(parts.iter().map(|p| p.signed(!wanted.is_negated())))
                }
                _ => literals.push(wanted),
            }
        }
        literals
    }

    /// A few values of the unknown that make the literal hold. Changes the unknown on the way.
    pub(super) fn flipping_values(
        &mut self,
        literal: Term,
        unknown: Unknown,
        ugliest: usize,
    ) -> Values {
        let domain = unknown.domain;
        let mut candidates: SmallVec<[Number; 16]> =
            match (domain, self.terms.node(literal).clone()) {
                (Domain::Bool, _) => (0..2).map(Number::from).collect(),
                (Domain::Cases(count), _) => (0..i64::from(count)).map(Number::from).collect(),
                (_, Node::Compare(_, subject, bound)) => {
                    match self.crossing(subject, &bound, unknown) {
                        Some(crossing) => domain.values_near(&crossing),
                        None => return Values::new(),
                    }
                }
                _ => return Values::new(),
            };
        candidates.sort_by_cached_key(|value| domain.ugliness(value));
        let flips = |value: &Number| {
            self.evaluator.set(unknown, value.clone());
            self.evaluator.holds(self.terms, literal)
        };
        let allowed = candidates.into_iter().take_while(|value| domain.ugliness(value) <= ugliest);
        allowed.filter(flips).take(3).collect()
    }

    /// Roughly where the subject meets the bound as the unknown varies, by the secant method.
    fn crossing(&mut self, subject: Term, bound: &Number, unknown: Unknown) -> Option<Number> {
        if self.terms.as_unknown(subject).is_some() {
            return Some(bound.clone());
        }
        let (resolution, mut stride) = match unknown.domain {
            Domain::Decimal => (1_000_000, 1.0),
            Domain::Amount => (1, 10_000.0),
            Domain::Day => (1, 365.0),
            _ => (1, 1.0),
        };
        let exact = |x: f64| Number::fraction((x * resolution as f64).round() as i64, resolution);
        let start = self.evaluator.model().get(unknown).to_f64();
        let mut excess_at = |x: f64| {
            self.evaluator.set(unknown, exact(x));
            (&self.evaluator.number(self.terms, subject) - bound).to_f64()
        };
        let (mut last, mut next) = ((start, excess_at(start)), start + stride);
        for _ in 0..MAX_SECANT_STEPS {
            let excess = excess_at(next);
            if excess == 0.0 {
                break;
            }
            if excess == last.1 {
                // Flat here: look further out, on the other side.
                stride *= -12.0;
                next = last.0 + stride;
                continue;
            }
            let correction = excess * (next - last.0) / (excess - last.1);
            (last, next) = ((next, excess), next - correction);
            if !next.is_finite() || next.abs() > 1e12 {
                return None;
            }
            if correction.abs() * (resolution as f64) < 1.0 {
                break;
            }
        }
        Some(exact(next))
    }
}
