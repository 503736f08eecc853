//! Proving a thing of an output from what is proved of the outputs that it is computed from.

use casuist_smt::{Answer, Domain, Term};
use rustc_hash::FxHashMap;

use super::Prover;

/// What holds of every run that succeeds.
#[derive(Default)]
pub(super) struct Lemmas {
    facts: Vec<Term>,
    /// Numbers that may be taken for unknowns, each with its own.
    cuts: FxHashMap<Term, Term>,
}

impl Lemmas {
    pub(super) fn learn(&mut self, fact: Term) {
        self.facts.push(fact);
    }

    pub(super) fn cut_at(&mut self, prover: &mut Prover, number: Term) {
        let terms = &prover.cx.terms;
        let is_whole = terms.grain(number).is_some_and(|grain| grain.is_integer());
        if !terms.node(number).operands().is_empty() && !self.cuts.contains_key(&number) {
            let domain = if is_whole { Domain::Integer } else { Domain::Decimal };
            self.cuts.insert(number, prover.cx.fresh(domain));
        }
    }

    /// Whether the goal is impossible whatever values the cut numbers have, within the lemmas.
    pub(super) fn refute(&self, prover: &mut Prover, goal: Term) -> bool {
        let (terms, mut replaced) = (&mut prover.cx.terms, self.cuts.clone());
        if replaced.is_empty() {
            return false;
        }
        let mut goals = vec![terms.substitute(goal, &mut replaced)];
        let is_cut = |it: &Term| self.cuts.values().any(|cut| cut == it);
        if !terms.support(goals[0]).iter().any(is_cut) {
            return false;
        }
        for &fact in &self.facts {
            let fact = terms.substitute(fact, &mut replaced);
            goals.extend(terms.support(fact).iter().all(is_cut).then_some(fact));
        }
        let effort = prover.effort;
        matches!(prover.roughly(effort, |it| it.find(&goals)), Answer::Impossible)
    }
}
