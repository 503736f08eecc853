//! Finding a model without the solver, by a random walk that prefers steps toward one.
//!
//! Evaluating a formula is thousands of times cheaper than solving it, and rounding, products and
//! the calendar cost nothing extra.

use casuist_core::{Number, calendar};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::repair::Repairer;
use crate::{Domain, Node, Term, Unknown};

/// A node of the constraints' boolean skeleton, by its index, and whether it is to hold.
type Wish = (usize, bool);

struct Gate {
    term: Term,
    /// Empty for a literal.
    parts: Vec<Wish>,
}

/// For each gate, how many literals must change for it to be false, and to be true.
type Distances = Vec<[u32; 2]>;

struct Walk<'a, 'n> {
    repairer: &'a mut Repairer<'n>,
    /// Parts first.
    gates: Vec<Gate>,
    roots: Vec<Wish>,
    random: Rng,
}

impl Repairer<'_> {
    /// Changes the evaluator's model until every constraint holds, computing about `budget` nodes
    /// at most. The same query and model always take the same walk.
    pub(super) fn walk(&mut self, budget: u64) -> bool {
        let terms = &*self.terms;
        let mut skeleton = FxHashMap::default();
        let mut pending = self.constraints.to_vec();
        while let Some(term) = pending.pop().map(Term::positive) {
            if let (None, Node::All(parts)) = (skeleton.insert(term, 0), terms.node(term)) {
                pending.extend(parts);
            }
        }
        let mut order: Vec<Term> = skeleton.keys().copied().collect();
        order.sort_unstable();
        skeleton.extend(order.iter().copied().zip(0..));
        let wish = |term: &Term| (skeleton[&term.positive()], !term.is_negated());
        let gate = |term| match terms.node(term) {
            Node::All(parts) => Gate { term, parts: parts.iter().map(wish).collect() },
            _ => Gate { term, parts: Vec::new() },
        };
        let (gates, roots) =
            (order.into_iter().map(gate).collect(), self.constraints.iter().map(wish).collect());
        Walk { repairer: self, gates, roots, random: Rng::with_seed(budget) }.run(budget)
    }
}

fn distance(distances: &Distances, (gate, holds): Wish) -> u32 {
    distances[gate][usize::from(holds)]
}

impl Walk<'_, '_> {
    fn run(&mut self, budget: u64) -> bool {
        let mut stop_at = self.repairer.evaluator.work() + budget;
        let (mut distances, mut cost) = self.measure();
        while cost > 0 && self.repairer.evaluator.work() < stop_at {
            stop_at = stop_at.saturating_sub(self.gates.len() as u64);
            let literal = self.literal_to_flip(&distances);
            let Some((unknown, before)) = self.step(literal) else { continue };
            let (after, new_cost) = self.measure();
            // An occasional step uphill leaves a dead end.
            if new_cost <= cost || (new_cost == cost + 1 && self.random.u8(..8) == 0) {
                (distances, cost) = (after, new_cost);
            } else {
                self.repairer.evaluator.set(unknown, before);
            }
        }
        cost == 0
    }

    fn measure(&mut self) -> (Distances, u32) {
        let mut all = Distances::with_capacity(self.gates.len());
        let total = |all: &Distances, wishes: &[Wish]| {
            wishes.iter().fold(0u32, |sum, &wish| sum.saturating_add(distance(all, wish)))
        };
        for Gate { term, parts } in &self.gates {
            all.push(
                match parts.iter().map(|&(gate, holds)| distance(&all, (gate, !holds))).min() {
                    Some(to_false) => [to_false, total(&all, parts)],
                    None if self.repairer.evaluator.holds(self.repairer.terms, *term) => [1, 0],
                    None => [0, 1],
                },
            );
        }
        let cost = total(&all, &self.roots).min(u32::MAX - 1);
        (all, cost)
    }

    /// A false literal whose truth would bring the constraints nearer.
    fn literal_to_flip(&mut self, distances: &Distances) -> Term {
        let mut choices = self.roots.clone();
        loop {
            choices.retain(|&wish| distance(distances, wish) > 0);
            let (gate, holds) = choices[self.random.usize(..choices.len())];
            let Gate { term, parts } = &self.gates[gate];
            if parts.is_empty() {
                return term.signed(holds);
            }
            choices = parts.iter().map(|&(part, sign)| (part, sign == holds)).collect();
            if !holds && self.random.u8(..4) > 0 {
                choices.retain(|&wish| distance(distances, wish) == distances[gate][0]);
            }
        }
    }

    /// Changes one unknown that the literal rests on, and gives its earlier value.
    fn step(&mut self, mut literal: Term) -> Option<(Unknown, Number)> {
        let Repairer { terms, evaluator, .. } = &mut *self.repairer;
        let mut reasons = evaluator.reasons(terms, &[literal]);
        // The value may be flat until one of the choices within it goes the other way.
        let is_inner = |&&term: &&Term| {
            let node = terms.node(term);
            term != literal.positive() && node.is_boolean() && !matches!(node, Node::All(_))
        };
        let inner: Vec<Term> = reasons.iter().filter(is_inner).copied().collect();
        if let Some(other) = self.random.choice(inner).filter(|_| self.random.bool()) {
            literal = other.signed(!evaluator.holds(terms, other));
            reasons = evaluator.reasons(terms, &[literal]);
        }
        let unknowns: Vec<Unknown> =
            reasons.iter().filter_map(|&it| terms.as_unknown(it)).collect();
        let unknown = self.random.choice(unknowns)?;
        let before = evaluator.model().get(unknown);
        let aimed = (self.random.u8(..8) > 0)
            .then(|| self.repairer.flipping_values(literal, unknown, usize::MAX));
        let value = self.random.choice(aimed.unwrap_or_default());
        let value = value.unwrap_or_else(|| any_value(&mut self.random, unknown.domain, &before));
        self.repairer.evaluator.set(unknown, value);
        Some((unknown, before))
    }
}

pub(super) fn any_value(random: &mut Rng, domain: Domain, now: &Number) -> Number {
    let sign = if random.u8(..16) == 0 { -1 } else { 1 };
    let value = match domain {
        Domain::Bool | Domain::Cases(_) | Domain::Length(Some(_)) => {
            random.i64(0..=domain.range().high.and_then(|high| high.to_i64()).unwrap_or(0)).into()
        }
        Domain::Length(None) | Domain::Offset | Domain::Integer => {
            let most = [3, 3, 12, 100][random.usize(..4)];
            (sign * random.i64(0..=most)).into()
        }
        Domain::Decimal => Number::fraction(sign * random.i64(0..=20), 10i64.pow(random.u32(..3))),
        Domain::Float => now.clone(),
        Domain::Amount => (sign * random.i64(0..=30) * 10i64.pow(random.u32(2..=6))).into(),
        Domain::Day => {
            let month = calendar::month_of(now);
            let months_on = |count: i64| calendar::month_start(&(&month + &count.into()));
            match random.u8(..4) {
                0 => months_on(random.i64(-360..=360)),
                1 => now + &random.i64(-40..=40).into(),
                2 => &months_on(random.i64(-6..=6)) - &Number::ONE,
                // The end of February in a year that is a multiple of four.
                _ => {
                    &months_on(2 - month.to_i64().unwrap_or(0) % 48 + 48 * random.i64(0..2))
                        - &Number::ONE
                }
            }
        }
    };
    if domain.contains(&value) { value } else { now.clone() }
}
