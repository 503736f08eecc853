//! Deciding a query with the solver, which learns of hard arithmetic only as far as it must.
//!
//! Products, quotients and the calendar start as unknowns with loose facts. All that is added
//! later is true of them, so unsatisfiable is a proof at every stage but the one that fixes
//! factors. A model counts only once the real terms have been evaluated under it.

use casuist_core::{Number, calendar};
use rustc_hash::{FxHashMap, FxHashSet};

use super::nudge::Nudger;
use super::session::Allowance;
use super::smtlib::{self, Assertion};
use super::{Solver, Undecided};
use crate::{Comparison, Node, Range, Term, Terms};

const MAX_REFINEMENTS: usize = 12;
/// Nodes to compute in moving the solver's rough model onto a real one.
const REPAIR_BUDGET: u64 = 20_000;

struct Query<'a> {
    constraints: &'a [Term],
    allowance: Allowance,
    levels: Vec<Vec<Assertion>>,
    unknowns: Vec<Term>,
    hard: Vec<Term>,
}

impl Solver {
    /// Whether the constraints can hold. If so, the evaluator is left with a model of them.
    pub(super) fn decide(
        &mut self,
        terms: &mut Terms,
        constraints: &[Term],
        allowance: Allowance,
    ) -> Result<bool, Undecided> {
        let mut query = Query::new(terms, constraints, allowance);
        for round in 0..MAX_REFINEMENTS {
            if !self.session.check(terms, &query.levels, allowance)? {
                return Ok(false);
            }
            if self.read_model(terms, &query)? {
                return Ok(true);
            }
            let corrections = self.corrections(terms, &query)?;
            if corrections.is_empty() {
                return Err(self.session.lose("its model does not meet the query".into()));
            }
            let rough = self.evaluator.model().clone();
            let mut nudger = Nudger { terms, evaluator: &mut self.evaluator, constraints };
            if nudger.repair(&[], usize::MAX, REPAIR_BUDGET) {
                return Ok(true);
            }
            self.evaluator.set_model(rough);
            if round % 4 == 1 && self.holds_with_fixed_factors(terms, &mut query)? {
                return Ok(true);
            }
            query.levels.push(corrections);
        }
        query.levels.push(query.hard.iter().map(|&term| Assertion::Exact(term)).collect());
        match self.session.check(terms, &query.levels, allowance)? {
            true if self.read_model(terms, &query)? => Ok(true),
            true => Err(self.session.lose("its model does not meet the query".into())),
            false => Ok(false),
        }
    }

    /// Takes the solver's values for the unknowns, and says whether the constraints really hold.
    fn read_model(&mut self, terms: &Terms, query: &Query) -> Result<bool, Undecided> {
        let values = self.session.values(terms, &query.unknowns, query.allowance)?;
        for (&term, value) in query.unknowns.iter().zip(values) {
            match terms.as_unknown(term) {
                Some(unknown) if unknown.domain.contains(&value) => {
                    self.evaluator.set(unknown, value)
                }
                _ => return Err(self.session.lose("its model does not meet the query".into())),
            }
        }
        Ok(self.evaluator.all_hold(terms, query.constraints))
    }

    /// Facts that rule out each value that the solver's model wrongly gave to a hard node.
    fn corrections(&mut self, terms: &Terms, query: &Query) -> Result<Vec<Assertion>, Undecided> {
        let with_operands = |&term| terms.node(term).operands().into_iter().chain([term]);
        let mut wanted: Vec<Term> = query.hard.iter().flat_map(with_operands).collect();
        wanted.retain(|&term| terms.as_number(term).is_none());
        let values = self.session.values(terms, &wanted, query.allowance)?;
        let values: FxHashMap<Term, Number> = wanted.into_iter().zip(values).collect();
        let value = |term| terms.as_number(term).unwrap_or_else(|| &values[&term]);
        let correction = |&term: &Term| {
            let real = match *terms.node(term) {
                Node::Product(a, b) => value(a) * value(b),
                Node::Quotient(a, b) => value(a).div_or_zero(value(b)),
                Node::MonthStart(month) => calendar::month_start(value(month)),
                Node::MonthOf(day) => calendar::month_of(value(day)),
                _ => return None,
            };
            (real != *value(term)).then(|| match smtlib::factors(terms, term) {
                Some([a, b]) if a == term => Assertion::Tangent(term, real, value(b).clone()),
                Some([a, b]) => Assertion::Tangent(term, value(a).clone(), value(b).clone()),
                None => Assertion::Exact(term),
            })
        };
        Ok(query.hard.iter().filter_map(correction).collect())
    }

    /// Looks for a model in which one factor of every product keeps its present value.
    fn holds_with_fixed_factors(
        &mut self,
        terms: &mut Terms,
        query: &mut Query,
    ) -> Result<bool, Undecided> {
        let mut fixed = Vec::new();
        for &term in &query.hard {
            let Some(factors @ [left, right]) = smtlib::factors(terms, term) else {
                fixed.push(Assertion::Exact(term));
                continue;
            };
            let [a, b] = factors.map(|factor| self.evaluator.number(terms, factor));
            // The factor that depends on less is the one to fix; a quotient is never fixed itself.
            let fix_left = left != term && terms.support(left).len() < terms.support(right).len();
            let (factor, value) = if fix_left { (left, &a) } else { (right, &b) };
            fixed.push(Assertion::Holds(terms.compare(Comparison::Equal, factor, value)));
            fixed.push(Assertion::Tangent(term, a, b));
        }
        query.levels.push(fixed);
        let answer = self.session.check(terms, &query.levels, query.allowance);
        query.levels.pop();
        match answer {
            Ok(true) => self.read_model(terms, query),
            Ok(false) | Err(Undecided::GaveUp) => Ok(false),
            Err(other) => Err(other),
        }
    }
}

impl<'a> Query<'a> {
    fn new(terms: &mut Terms, constraints: &'a [Term], allowance: Allowance) -> Query<'a> {
        let (mut unknowns, mut hard, mut levels) = (Vec::new(), Vec::new(), Vec::new());
        let mut seen = FxHashSet::default();
        for &constraint in constraints {
            let mut level = Vec::new();
            for term in terms.cone(&[constraint], |term| seen.contains(&term)) {
                seen.insert(term);
                let is_bounded = *terms.range(term) != Range::default();
                match terms.node(term) {
                    node @ Node::Unknown(_) => {
                        unknowns.push(term);
                        level.extend(
                            (is_bounded && !node.is_boolean()).then_some(Assertion::Loose(term)),
                        );
                    }
                    node if node.is_hard() => {
                        hard.push(term);
                        level.push(Assertion::Loose(term));
                    }
                    _ => {}
                }
            }
            level.push(Assertion::Holds(constraint));
            levels.push(level);
        }
        Query { constraints, allowance, levels, unknowns, hard }
    }
}
