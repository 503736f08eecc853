//! What is true of aggregates, whatever their bodies are. A query is given only the facts that its
//! last model breaks, about the aggregates that the model's truth rests on.

use casuist_core::Number;
use casuist_smt::{Comparison, Evaluator, Node, Term};
use rustc_hash::FxHashSet;

use super::aggregates::Meaning;
use super::{Range, Substitution};
use crate::TermContext;

/// Facts grow with the square of this.
const MAX_AGGREGATES: usize = 120;
/// Up to so many sums over one range are compared in pairs.
const MAX_PAIRED: usize = 5;
/// So few facts are given all at once, which saves the rounds in which each would be broken.
const MAX_UNBROKEN_FACTS: usize = 150;

/// An unknown that the model's truth rests on.
type Read = (Term, Meaning);

impl TermContext {
    /// Facts of which some do not hold in the evaluator's model, in which `query` does. With none,
    /// there is no more to say against that model.
    pub fn facts_against(&mut self, query: &[Term], evaluator: &mut Evaluator) -> Vec<Term> {
        evaluator.set_model(evaluator.model().clone());
        query.iter().for_each(|&term| _ = evaluator.holds(&self.terms, term));
        self.aggregates.read_indices = evaluator.unknowns_read().iter().copied().collect();
        let mut read: Vec<Read> = evaluator
            .unknowns_read()
            .iter()
            .filter_map(|&it| Some((it, self.meaning(it)?)))
            .collect();
        let mut seen: FxHashSet<Term> = read.iter().map(|(unknown, _)| *unknown).collect();
        // An element's value rests on the index that was picked for it, and a sum on its range.
        let mut next = 0;
        while let Some((_, meaning)) = read.get(next) {
            let roots = match meaning {
                Meaning::Apply { indices, .. } => indices.clone(),
                Meaning::Sum { range, .. } | Meaning::Pick { range, .. } => vec![range.count],
            };
            for root in roots {
                let support = self.terms.support(root);
                read.extend(
                    support
                        .iter()
                        .filter(|&&it| seen.insert(it))
                        .filter_map(|&it| Some((it, self.meaning(it)?))),
                );
            }
            // The facts of a sum speak of its extremes, so those must be right as well.
            if let Meaning::Sum { range, summand } = read[next].1 {
                let picks = self.extreme_indices(range, summand).into_iter();
                read.extend(
                    picks
                        .filter(|&it| seen.insert(it))
                        .filter_map(|it| Some((it, self.meaning(it)?))),
                );
            }
            next += 1;
        }
        let mut aggregates = 0;
        read.retain(|(_, meaning)| {
            aggregates += usize::from(!matches!(meaning, Meaning::Apply { .. }));
            aggregates <= MAX_AGGREGATES
        });
        let nodes = self.terms.cone(query, |_| false);
        let tiers = [Self::linear_facts, Self::combined_facts, Self::product_facts];
        for tier in tiers {
            let mut facts = tier(self, &read, &nodes);
            let mut known: FxHashSet<Term> = query.iter().copied().chain([Term::TRUE]).collect();
            facts.retain(|&fact| known.insert(fact));
            let mut broken = facts.clone();
            broken.retain(|&fact| !evaluator.holds(&self.terms, fact));
            if !broken.is_empty() {
                return if facts.len() <= MAX_UNBROKEN_FACTS { facts } else { broken };
            }
        }
        Vec::new()
    }

    fn linear_facts(&mut self, read: &[Read], nodes: &[Term]) -> Vec<Term> {
        let is_comparison = |node: &Term| matches!(self.terms.node(*node), Node::Compare(..));
        let comparisons: Vec<Term> = nodes.iter().copied().filter(is_comparison).collect();
        let mut facts = Vec::new();
        for (position, (unknown, meaning)) in read.iter().enumerate() {
            match meaning {
                &Meaning::Sum { range, summand } => {
                    self.facts_of_sum(*unknown, range, summand, &mut facts)
                }
                &Meaning::Pick { range, is_eligible, key } => {
                    self.facts_of_pick(*unknown, range, [is_eligible, key], read, &mut facts);
                }
                Meaning::Apply { function, indices } => {
                    if let Some(fold) = self.aggregates.folds.get(function).cloned() {
                        self.facts_of_fold(&fold, indices, &comparisons, &mut facts);
                    }
                    self.congruences(*unknown, *function, indices, &read[..position], &mut facts);
                }
            }
        }
        facts
    }

    /// Those of the least and the greatest summand.
    fn extreme_indices(&mut self, range: Range, summand: Term) -> [Term; 2] {
        [self.terms.scale(summand, &(-1).into()), summand]
            .map(|key| self.pick(range, Term::TRUE, key))
    }

    fn extremes(&mut self, range: Range, summand: Term) -> [Term; 2] {
        self.extreme_indices(range, summand).map(|index| {
            self.substitute(summand, &mut Substitution::from_iter([(range.index, index)]))
        })
    }

    fn facts_of_sum(&mut self, sum: Term, range: Range, summand: Term, facts: &mut Vec<Term>) {
        let [least, greatest] = self.extremes(range, summand);
        let (terms, count) = (&mut self.terms, range.count);
        let zero = terms.number(Number::ZERO);
        let (is_empty, is_zero) = (terms.at_most(count, zero), terms.equal(sum, zero));
        facts.push(terms.or(!is_empty, is_zero));
        // Above each floor that the summands keep to, the greatest counts in full and the rest for
        // at least that floor. Likewise below each ceiling.
        let ends = terms.range(summand).clone();
        let mut levels: Vec<Number> =
            [Number::ZERO].into_iter().chain(ends.low).chain(ends.high).collect();
        levels.extend(terms.grain(summand).into_iter().flat_map(|grain| [grain.clone(), -grain]));
        for level in levels {
            let rest = terms.sum(&[(level.clone(), count)], -&level);
            let (low, high) = (terms.add(rest, greatest), terms.add(rest, least));
            let is_above =
                [!terms.compare(Comparison::Below, least, &level), terms.at_most(low, sum)];
            let is_below =
                [terms.compare(Comparison::AtMost, greatest, &level), terms.at_most(sum, high)];
            facts.extend(
                [is_above, is_below]
                    .map(|[premise, bound]| terms.any(&[is_empty, !premise, bound])),
            );
        }
    }

    fn facts_of_pick(
        &mut self,
        pick: Term,
        range: Range,
        body: [Term; 2],
        read: &[Read],
        facts: &mut Vec<Term>,
    ) {
        let at = |cx: &mut Self, index: Term| {
            let mut map = Substitution::from_iter([(range.index, index)]);
            let [is_eligible, key] = body.map(|term| cx.substitute(term, &mut map));
            let is_within = cx.is_within(range, index);
            (cx.terms.and(is_within, is_eligible), key)
        };
        let (is_right, best) = at(self, pick);
        let count = self.count_of(range, body[0]);
        let has_none = self.terms.compare(Comparison::AtMost, count, &Number::ZERO);
        facts.push(self.terms.or(has_none, is_right));
        for index in self.indices_for(range, &body, read) {
            let (is_rival, key) = at(self, index);
            let is_beaten = self.terms.at_most(key, best);
            let is_best = self.terms.and(is_right, is_beaten);
            facts.push(self.terms.or(!is_rival, is_best));
        }
    }

    /// The indices at which the query speaks of the elements that a body does.
    fn indices_for(&mut self, range: Range, body: &[Term], read: &[Read]) -> Vec<Term> {
        let mut positions = Vec::new();
        for unknown in self.mentioned(body) {
            if let Some(Meaning::Apply { function, indices }) = self.meaning(unknown) {
                positions.extend(
                    indices.iter().position(|&it| it == range.index).map(|at| (function, at)),
                );
            }
        }
        let mut indices = Vec::new();
        for (unknown, meaning) in read {
            match meaning {
                Meaning::Apply { function, indices: own } => {
                    indices.extend(
                        positions.iter().filter(|it| it.0 == *function).map(|it| own[it.1]),
                    );
                }
                Meaning::Pick { range: other, .. } if other.count == range.count => {
                    indices.push(*unknown)
                }
                _ => {}
            }
        }
        indices.extend(self.indices_of_loops(range.count));
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    /// Two picks are related by their keys, so only an index that the program computes needs this.
    fn congruences(
        &mut self,
        unknown: Term,
        function: usize,
        indices: &[Term],
        others: &[Read],
        facts: &mut Vec<Term>,
    ) {
        for (other, meaning) in others {
            let Meaning::Apply { function: theirs, indices: their_indices } = meaning else {
                continue;
            };
            let is_computed = |index: &Term| self.terms.as_unknown(*index).is_none();
            if *theirs == function && indices.iter().chain(their_indices).any(is_computed) {
                let mut reasons: Vec<Term> = indices
                    .iter()
                    .zip(their_indices)
                    .map(|(&a, &b)| !self.terms.equal(a, b))
                    .collect();
                reasons.push(self.terms.equal(unknown, *other));
                facts.push(self.terms.any(&reasons));
            }
        }
    }

    /// A combination of sums over one range is the sum of that combination.
    fn combined_facts(&mut self, read: &[Read], nodes: &[Term]) -> Vec<Term> {
        let sums = read.iter().filter_map(|(unknown, meaning)| match *meaning {
            Meaning::Sum { range, summand } if !self.aggregates.derived.contains(unknown) => {
                Some((*unknown, range, summand))
            }
            _ => None,
        });
        let sums: Vec<(Term, Range, Term)> = sums.collect();
        let mut combinations: Vec<Vec<(Number, Term)>> = Vec::new();
        for &node in nodes {
            if let Node::Sum(parts, _) = self.terms.node(node) {
                combinations.push(parts.to_vec());
            }
        }
        for (position, &(sum, range, _)) in sums.iter().enumerate() {
            let earlier = sums[..position]
                .iter()
                .filter(|other| other.1.count == range.count)
                .take(MAX_PAIRED);
            combinations
                .extend(earlier.map(|other| vec![(Number::ONE, sum), ((-1).into(), other.0)]));
        }
        let mut facts = Vec::new();
        for parts in combinations {
            let Some(&(_, Range { count, .. }, _)) =
                sums.iter().find(|it| parts.iter().any(|part| part.1 == it.0))
            else {
                continue;
            };
            let range =
                Range { index: self.plain_unknown(casuist_smt::Domain::Length(None)), count };
            let (mut whole, mut summands, mut constant) = (Vec::new(), Vec::new(), Number::ZERO);
            for (factor, part) in parts {
                match sums.iter().find(|it| it.0 == part && it.1.count == count) {
                    Some(&(_, own, summand)) => {
                        let summand = self.substitute(
                            summand,
                            &mut Substitution::from_iter([(own.index, range.index)]),
                        );
                        summands.push((factor.clone(), summand));
                    }
                    None if part == count => constant = factor.clone(),
                    None => continue,
                }
                whole.push((factor, part));
            }
            if whole.len() > 1 {
                let (summand, whole) =
                    (self.terms.sum(&summands, constant), self.terms.sum(&whole, Number::ZERO));
                let sum = self.sum_of(range, summand);
                self.aggregates.derived.extend(sums.iter().all(|it| it.0 != sum).then_some(sum));
                facts.push(self.terms.equal(sum, whole));
            }
        }
        facts
    }

    /// A sum lies between its count times the least summand, and times the greatest.
    fn product_facts(&mut self, read: &[Read], nodes: &[Term]) -> Vec<Term> {
        let mut facts = Vec::new();
        // Products are dear, so only a query that already has some is given more.
        let has_products = nodes
            .iter()
            .any(|&it| matches!(self.terms.node(it), Node::Product(..) | Node::Quotient(..)));
        for (sum, meaning) in read.iter().filter(|_| has_products) {
            let &Meaning::Sum { range, summand } = meaning else { continue };
            let [least, greatest] =
                self.extremes(range, summand).map(|it| self.terms.multiply(it, range.count));
            let bounds = [self.terms.at_most(least, *sum), self.terms.at_most(*sum, greatest)];
            facts.extend(bounds);
        }
        facts
    }
}
