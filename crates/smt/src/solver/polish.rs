//! Making a model round and plausible: by trying values first, and asking the solver only then.

use casuist_core::Number;

use super::nudge::Nudger;
use super::{Effort, Solver};
use crate::{Comparison, Domain, Term, Terms, Unknown};

/// Nodes to compute in making up for one rounded value with the other unknowns.
const REPAIR_BUDGET: u64 = 2000;
/// With more unknowns to improve than this, they are not asked about one by one.
const MAX_SINGLE_WISHES: usize = 12;

impl Solver {
    /// Improves the evaluator's model of the constraints, over their `unknowns`.
    pub(super) fn polish(&mut self, terms: &mut Terms, constraints: &[Term], unknowns: &[Term]) {
        self.try_values(terms, constraints, unknowns);
        let mut granted = constraints.to_vec();
        for wish in [plausible, not_negative, round] {
            let wishes: Vec<Term> = unknowns.iter().map(|&unknown| wish(terms, unknown)).collect();
            if self.grant(terms, &mut granted, &wishes) {
                self.try_values(terms, constraints, unknowns);
            }
        }
    }

    /// Adds as many wishes as can hold to `granted`, and says whether the model changed for them.
    fn grant(&mut self, terms: &mut Terms, granted: &mut Vec<Term>, wishes: &[Term]) -> bool {
        let (met, unmet): (Vec<Term>, Vec<Term>) =
            wishes.iter().partition(|&&wish| self.evaluator.holds(terms, wish));
        granted.push(terms.all(&met));
        let together = (unmet.len() > 1).then(|| terms.all(&unmet));
        let mut changed = false;
        for wish in together.into_iter().chain(unmet.into_iter().take(MAX_SINGLE_WISHES)) {
            let before = self.evaluator.model().clone();
            granted.push(wish);
            if self.evaluator.holds(terms, wish) {
                continue;
            }
            let is_possible = terms.all(granted) != Term::FALSE;
            if is_possible && self.decide(terms, granted, Effort::Glance) == Ok(true) {
                changed = true;
            } else {
                granted.pop();
                self.evaluator.set_model(before);
            }
        }
        changed
    }

    fn try_values(&mut self, terms: &mut Terms, constraints: &[Term], unknowns: &[Term]) {
        self.forget_unread(terms, constraints, unknowns);
        for &term in unknowns {
            let unknown = terms.as_unknown(term).expect("an unknown");
            if self.evaluator.model().get(unknown) != unknown.domain.usual() {
                self.improve(terms, constraints, term, unknown);
            }
        }
    }

    /// Gives their usual values to the unknowns that the constraints hold without.
    fn forget_unread(&mut self, terms: &Terms, constraints: &[Term], unknowns: &[Term]) {
        let mut model = self.evaluator.model().clone();
        self.evaluator.set_model(model.clone());
        self.evaluator.all_hold(terms, constraints);
        let mut read = self.evaluator.unknowns_read().to_vec();
        read.sort_unstable();
        let unread = unknowns.iter().filter(|unknown| read.binary_search(unknown).is_err());
        for unknown in unread.filter_map(|&term| terms.as_unknown(term)) {
            model.set(unknown, unknown.domain.usual());
        }
        self.evaluator.set_model(model);
    }

    fn improve(&mut self, terms: &mut Terms, constraints: &[Term], term: Term, unknown: Unknown) {
        let domain = unknown.domain;
        let before = self.evaluator.model().clone();
        let value = before.get(unknown);
        let ugliness = domain.ugliness(&value);
        let mut candidates = vec![domain.usual()];
        match domain {
            Domain::Bool | Domain::Cases(_) => {}
            Domain::Length(_) => {
                candidates.extend((1..value.to_i64().unwrap_or(0).min(32)).map(Number::from))
            }
            _ if ugliness == 0 => {}
            _ => {
                let mut near = domain.values_near(&value);
                if value <= Number::ZERO {
                    near.extend(domain.steps().into_iter().chain([Number::ZERO]));
                }
                near.retain(|near| domain.ugliness(near) < ugliness);
                near.sort_by_cached_key(|near| domain.ugliness(near));
                candidates.extend(near);
            }
        }
        for candidate in candidates {
            let is_worth_a_repair = ugliness > 0 && domain.ugliness(&candidate) == 0;
            self.evaluator.set(unknown, candidate);
            if self.evaluator.all_hold(terms, constraints) {
                return;
            }
            let mut nudger = Nudger { terms, evaluator: &mut self.evaluator, constraints };
            if is_worth_a_repair && domain == Domain::Amount {
                if nudger.repair(&[term], 0, REPAIR_BUDGET) {
                    return;
                }
                self.evaluator.set_model(before.clone());
            }
        }
        self.evaluator.set_model(before);
    }
}

fn domain_of(terms: &Terms, unknown: Term) -> Domain {
    terms.as_unknown(unknown).expect("an unknown").domain
}

fn plausible(terms: &mut Terms, unknown: Term) -> Term {
    let domain = domain_of(terms, unknown);
    if domain == Domain::Bool {
        return Term::TRUE;
    }
    let range = domain.plausible();
    let too_low =
        range.low.map_or(Term::FALSE, |low| terms.compare(Comparison::Below, unknown, &low));
    let high =
        range.high.map_or(Term::TRUE, |high| terms.compare(Comparison::AtMost, unknown, &high));
    terms.and(!too_low, high)
}

fn not_negative(terms: &mut Terms, unknown: Term) -> Term {
    match domain_of(terms, unknown) {
        Domain::Amount => !terms.compare(Comparison::Below, unknown, &Number::ZERO),
        _ => Term::TRUE,
    }
}

fn round(terms: &mut Terms, unknown: Term) -> Term {
    let domain = domain_of(terms, unknown);
    if domain != Domain::Amount {
        return Term::TRUE;
    }
    let steps = terms.scale(unknown, &Number::ONE.div_or_zero(&domain.steps()[0]));
    let whole_steps = terms.floor(steps);
    terms.equal(steps, whole_steps)
}
