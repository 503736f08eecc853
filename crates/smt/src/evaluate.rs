//! The value of a term under a model.

use casuist_core::{Number, calendar};

use crate::{Model, Node, Term, Terms, Unknown, float_from_bits};

/// Evaluates lazily, and remembers values until the model changes.
#[derive(Default)]
pub struct Evaluator {
    model: Model,
    /// By node: the epoch of the model that it was computed under, and its value.
    values: Vec<(u32, Number)>,
    epoch: u32,
    pending: Vec<Term>,
    /// The unknowns that were read under this model.
    read: Vec<Term>,
    work: u64,
}

impl Evaluator {
    pub fn new(model: Model) -> Evaluator {
        Evaluator { model, ..Evaluator::default() }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn set_model(&mut self, model: Model) {
        self.model = model;
        self.forget();
    }

    pub fn set(&mut self, unknown: Unknown, value: Number) {
        self.model.set(unknown, value);
        self.forget();
    }

    /// The unknowns that the values given since the model last changed depend on.
    pub fn unknowns_read(&self) -> &[Term] {
        &self.read
    }

    pub fn holds(&mut self, terms: &Terms, term: Term) -> bool {
        self.number(terms, term).is_zero() == term.is_negated()
    }

    pub fn all_hold(&mut self, terms: &Terms, constraints: &[Term]) -> bool {
        constraints.iter().all(|&constraint| self.holds(terms, constraint))
    }

    pub fn number(&mut self, terms: &Terms, term: Term) -> Number {
        self.make_room(terms);
        self.pending.push(term);
        while let Some(&next) = self.pending.last() {
            if self.known(next).is_err() {
                match self.compute(terms, next) {
                    Ok(value) => self.values[next.index()] = (self.epoch, value),
                    Err(needed) => {
                        self.pending.push(needed);
                        continue;
                    }
                }
                self.work += 1;
            }
            self.pending.pop();
        }
        self.values[term.index()].1.clone()
    }

    /// Takes a node to have this value, whatever its operands are, until the model changes.
    pub(crate) fn suppose(&mut self, terms: &Terms, term: Term, value: Number) {
        self.make_room(terms);
        self.values[term.index()] = (self.epoch, value);
    }

    /// The nodes that the values of `roots` rest on: no side that is not chosen, and of a false
    /// conjunction only one part.
    pub(crate) fn reasons(&mut self, terms: &Terms, roots: &[Term]) -> Vec<Term> {
        let (mut pending, mut seen) = (roots.to_vec(), rustc_hash::FxHashSet::default());
        let mut reasons = Vec::new();
        while let Some(term) = pending.pop().map(Term::positive) {
            if !seen.insert(term) {
                continue;
            }
            reasons.push(term);
            self.work += 1;
            match *terms.node(term) {
                Node::Choose(condition, a, b) => {
                    pending.extend([condition, if self.holds(terms, condition) { a } else { b }]);
                }
                Node::All(ref parts) => {
                    match parts.iter().find(|&&part| !self.holds(terms, part)) {
                        Some(part) => pending.push(*part),
                        None => pending.extend(parts),
                    }
                }
                ref node => pending.extend(node.operands()),
            }
        }
        reasons
    }

    #[inline]
    fn make_room(&mut self, terms: &Terms) {
        if self.values.len() < terms.size() {
            self.values.resize(terms.size(), (u32::MAX, Number::ZERO));
        }
    }

    /// How many nodes have been computed in all.
    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    pub(crate) fn forget(&mut self) {
        self.read.clear();
        self.epoch += 1;
        if self.epoch == u32::MAX {
            self.values.clear();
            self.epoch = 0;
        }
    }

    #[inline]
    fn known(&self, term: Term) -> Result<&Number, Term> {
        let (epoch, value) = &self.values[term.index()];
        if *epoch == self.epoch { Ok(value) } else { Err(term) }
    }

    #[inline]
    fn truth(&self, term: Term) -> Result<bool, Term> {
        Ok(self.known(term)?.is_zero() == term.is_negated())
    }

    /// The node's value, or an operand that must be computed first.
    fn compute(&mut self, terms: &Terms, term: Term) -> Result<Number, Term> {
        let boolean = |holds: bool| Number::integer(holds.into());
        Ok(match terms.node(term) {
            Node::True => Number::ONE,
            Node::Number(value) | Node::FloatConstant(value) => value.clone(),
            Node::Float(operation, a, b) => {
                operation.apply(float_from_bits(self.known(*a)?), float_from_bits(self.known(*b)?))
            }
            Node::Unknown(unknown) => {
                self.read.push(term.positive());
                self.model.get(*unknown)
            }
            Node::All(parts) => {
                for &part in parts {
                    if !self.truth(part)? {
                        return Ok(Number::ZERO);
                    }
                }
                Number::ONE
            }
            Node::Compare(comparison, a, bound) => {
                boolean(comparison.holds(self.known(*a)?, bound))
            }
            Node::Among(index, bits) => {
                let case = self.known(*index)?.to_i64().filter(|case| (0..128).contains(case));
                boolean(case.is_some_and(|case| bits >> case & 1 == 1))
            }
            Node::Choose(condition, a, b) => {
                self.known(if self.truth(*condition)? { *a } else { *b })?.clone()
            }
            Node::Sum(parts, constant) => {
                parts.iter().try_for_each(|(_, part)| self.known(*part).map(drop))?;
                let mut total = constant.clone();
                for (factor, part) in parts {
                    total = &total + &(factor * self.known(*part)?);
                }
                total
            }
            Node::Product(a, b) => self.known(*a)? * self.known(*b)?,
            Node::Quotient(a, b) => self.known(*a)?.div_or_zero(self.known(*b)?),
            Node::Floor(a) => self.known(*a)?.floor(),
            Node::Round(a) => self.known(*a)?.round(),
            Node::MonthStart(a) => calendar::month_start(self.known(*a)?),
            Node::MonthLength(a) => calendar::month_length(self.known(*a)?),
            Node::MonthOf(a) => calendar::month_of(self.known(*a)?),
            // These are evaluated by substitution.
            Node::Theory(_) => Number::ZERO,
        })
    }
}
