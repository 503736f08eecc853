//! Substitution.

use rustc_hash::FxHashMap;

use super::{Node, Term, Terms};

impl Terms {
    /// Rebuilds a term with each key of `replaced` swapped for its value, simplifying on the way.
    /// The map gains every term that was rebuilt, so it can be passed again.
    pub fn substitute(&mut self, term: Term, replaced: &mut FxHashMap<Term, Term>) -> Term {
        if !replaced.contains_key(&term.positive()) {
            for old in self.cone(&[term], |term| replaced.contains_key(&term)) {
                let new = self.rebuild(old, &|t| replaced[&t.positive()].signed(!t.is_negated()));
                replaced.insert(old, new);
            }
        }
        replaced[&term.positive()].signed(!term.is_negated())
    }

    pub(super) fn rebuild(&mut self, term: Term, new: &dyn Fn(Term) -> Term) -> Term {
        if self.node(term).operands().iter().all(|&operand| new(operand) == operand) {
            return term;
        }
        match self.node(term).clone() {
            Node::True | Node::Number(_) | Node::FloatConstant(_) | Node::Unknown(_) => term,
            Node::Float(operation, a, b) => self.on_floats(operation, new(a), new(b)),
            Node::All(parts) => self.all(&parts.iter().map(|&part| new(part)).collect::<Vec<_>>()),
            Node::Compare(comparison, subject, bound) => {
                self.compare(comparison, new(subject), &bound)
            }
            Node::Among(index, bits) => {
                let cases: Vec<u32> = (0..128).filter(|case| bits >> case & 1 == 1).collect();
                self.among(new(index), &cases)
            }
            Node::Choose(condition, a, b) => self.choose(new(condition), new(a), new(b)),
            Node::Sum(mut parts, constant) => {
                parts.iter_mut().for_each(|(_, part)| *part = new(*part));
                self.sum(&parts, constant)
            }
            Node::Product(a, b) => self.multiply(new(a), new(b)),
            Node::Quotient(a, b) => self.divide(new(a), new(b)),
            Node::Floor(a) => self.floor(new(a)),
            Node::Round(a) => self.round(new(a)),
            Node::MonthStart(a) => self.month_start(new(a)),
            Node::MonthLength(a) => self.month_length(new(a)),
            Node::MonthOf(a) => self.month_of(new(a)),
            Node::Theory(it) => {
                let operands: Vec<Term> = it.operands.iter().map(|&operand| new(operand)).collect();
                self.operate(it.operator, &operands).unwrap_or(term)
            }
        }
    }
}
