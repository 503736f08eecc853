//! Literals that hold of a model, can be written, and together imply a term.

use casuist_machine::{Scalar, TermContext};
use casuist_smt::{Comparison, Domain, Evaluator, Node, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::addresses::Addresses;

/// A reason that follows the choices within its comparisons is given up past so many literals.
const MAX_UNFOLDED_LITERALS: usize = 24;

#[derive(Default)]
pub(super) struct Implicant {
    pub literals: Vec<Term>,
    /// The unknowns whose values stand in for literals that cannot be written.
    pub pinned: FxHashSet<Term>,
}

pub(super) struct Finder<'a> {
    pub cx: &'a mut TermContext,
    pub addresses: &'a Addresses,
    pub evaluator: &'a mut Evaluator,
}

impl Finder<'_> {
    pub(super) fn implicant(&mut self, target: Term) -> Implicant {
        let plain = self.collect(target, false).unwrap_or_default();
        if plain.pinned.is_empty() { plain } else { self.collect(target, true).unwrap_or(plain) }
    }

    /// With `unfolds`, fails unless a few literals do with no value pinned.
    fn collect(&mut self, target: Term, unfolds: bool) -> Option<Implicant> {
        let (mut pending, mut seen) = (vec![target], FxHashSet::default());
        let mut found = Implicant::default();
        while let Some(term) = pending.pop() {
            let terms = &self.cx.terms;
            match terms.node(term) {
                _ if !seen.insert(term) => {}
                _ if unfolds && found.literals.len() > MAX_UNFOLDED_LITERALS => return None,
                Node::True => {}
                Node::All(parts) if !term.is_negated() => pending.extend(parts),
                Node::All(parts) => {
                    let reason = parts.iter().find(|&&part| !self.evaluator.holds(terms, part));
                    pending.extend(reason.map(|&part| !part));
                }
                _ if self.addresses.clause(terms, term).is_some() => found.literals.push(term),
                _ if unfolds => pending.extend(self.unfold(term)?),
                _ => self.pin(term, &mut found),
            }
        }
        Some(found)
    }

    /// The literal with the sides that the model takes in place of its outermost choices, and the
    /// conditions for those sides. `None` if it has no choice.
    fn unfold(&mut self, literal: Term) -> Option<Vec<Term>> {
        let terms = &mut self.cx.terms;
        let (mut pending, mut seen) = (terms.node(literal).operands(), FxHashSet::default());
        let (mut chosen, mut reasons) = (FxHashMap::default(), Vec::new());
        while let Some(term) = pending.pop() {
            match *terms.node(term) {
                _ if !seen.insert(term) => {}
                Node::Choose(condition, a, b) => {
                    let holds = self.evaluator.holds(terms, condition);
                    reasons.push(condition.signed(holds));
                    chosen.insert(term, if holds { a } else { b });
                }
                ref node => pending.extend(node.operands()),
            }
        }
        reasons.first()?;
        reasons.push(terms.substitute(literal, &mut chosen));
        Some(reasons)
    }

    fn pin(&mut self, literal: Term, found: &mut Implicant) {
        self.evaluator.set_model(self.evaluator.model().clone());
        self.evaluator.holds(&self.cx.terms, literal);
        for unknown in self.evaluator.unknowns_read().to_vec() {
            if !found.pinned.insert(unknown) {
                continue;
            }
            found.literals.push(self.has_its_value(unknown));
            // The day and the month may be all that matters of a date.
            if self.cx.terms.as_unknown(unknown).is_some_and(|it| it.domain == Domain::Day) {
                let [_, month, day] = self.cx.date_parts(&Scalar::Term(unknown));
                let parts = [day, month].map(|part| self.cx.term(&part));
                found.literals.extend(parts.map(|part| self.has_its_value(part)));
            }
        }
    }

    fn has_its_value(&mut self, term: Term) -> Term {
        let terms = &mut self.cx.terms;
        let value = self.evaluator.number(terms, term);
        match terms.node(term).is_boolean() {
            true => term.signed(!value.is_zero()),
            false => terms.compare(Comparison::Equal, term, &value),
        }
    }
}
