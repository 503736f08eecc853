//! Making a model round and plausible: by trying values first, and asking the solver only then.

use casuist_core::Number;

use super::repair::Repairer;
use super::{Effort, Solver};
use crate::{Comparison, Domain, Node, Term, Terms, Unknown};

/// Nodes to compute in making up for one rounded value with the other unknowns.
const REPAIR_BUDGET: u64 = 2000;
/// With more unknowns to improve than this, they are not asked about one by one.
const MAX_SINGLE_WISHES: usize = 12;

/// In evaluations of the whole query.
const WISH_WALK: u64 = 60;

/// What reads well of an unknown, in the order in which it matters.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wish {
    Plausible,
    NotNegative,
    Round,
}

impl Wish {
    fn of(self, terms: &mut Terms, unknown: Term) -> Term {
        [plausible, not_negative, round][self as usize](terms, unknown)
    }
}

impl Solver {
    /// Improves the evaluator's model of the constraints, over their `unknowns`.
    pub(super) fn polish(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        unknowns: &[Term],
        effort: Effort,
    ) {
        self.try_values(terms, constraints, unknowns);
        let mut granted = constraints.to_vec();
        for wish in [Wish::Plausible, Wish::NotNegative, Wish::Round] {
            if self.grant(terms, &mut granted, wish, unknowns, effort) {
                self.try_values(terms, constraints, unknowns);
            }
        }
    }

    /// Adds to `granted` the wish for as many unknowns as can have it, and says whether the model
    /// changed for that.
    fn grant(
        &mut self,
        terms: &mut Terms,
        granted: &mut Vec<Term>,
        wish: Wish,
        unknowns: &[Term],
        effort: Effort,
    ) -> bool {
        let wishes: Vec<(Term, Term)> =
            unknowns.iter().map(|&it| (it, wish.of(terms, it))).collect();
        let (met, unmet): (Vec<_>, Vec<_>) =
            wishes.iter().partition(|(_, it)| self.evaluator.holds(terms, *it));
        granted.extend(met.iter().map(|(_, it)| *it).filter(|&it| it != Term::TRUE));
        let together = (unmet.len() > 1).then_some(&unmet[..]);
        let mut changed = false;
        for group in together.into_iter().chain(unmet.chunks(1).take(MAX_SINGLE_WISHES)) {
            let (before, settled) = (self.evaluator.model().clone(), granted.len());
            granted.extend(group.iter().map(|(_, it)| *it));
            if self.evaluator.all_hold(terms, &granted[settled..]) {
                continue;
            }
            for unknown in group.iter().filter_map(|(it, _)| terms.as_unknown(*it)) {
                self.evaluator.set(unknown, unknown.domain.nice_near(&before.get(unknown)));
            }
            if terms.all(granted) != Term::FALSE && self.can_have(terms, granted, wish, effort) {
                changed = true;
            } else {
                granted.truncate(settled);
                self.evaluator.set_model(before);
            }
        }
        changed
    }

    fn can_have(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        wish: Wish,
        effort: Effort,
    ) -> bool {
        let cone = terms.cone(constraints, |_| false);
        let budget = WISH_WALK * cone.len() as u64;
        // Multiples on top of rounding are what the solver is slowest at.
        let is_simple = |&term: &Term| {
            !terms.node(term).is_hard() && !matches!(terms.node(term), Node::Round(_))
        };
        let is_worth_asking =
            effort > Effort::Minimal && (wish != Wish::Round || cone.iter().all(is_simple));
        Repairer { terms, evaluator: &mut self.evaluator, constraints }.walk(budget)
            || is_worth_asking && self.decide(terms, constraints, Effort::Low) == Ok(true)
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
            let mut repairer = Repairer { terms, evaluator: &mut self.evaluator, constraints };
            if is_worth_a_repair && domain == Domain::Amount {
                if repairer.repair(&[term], 0, REPAIR_BUDGET) {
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
