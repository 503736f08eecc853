//! Building comparisons, each as one subject against a constant bound.

use casuist_core::{Number, calendar};

use super::Comparison::{self, AtMost, Below, Equal};
use super::{Node, Term, Terms, Unknown};
use crate::Domain;

impl Terms {
    pub fn at_most(&mut self, a: Term, b: Term) -> Term {
        self.relate(AtMost, a, b)
    }

    pub fn less(&mut self, a: Term, b: Term) -> Term {
        !self.relate(AtMost, b, a)
    }

    /// Between two numbers or two booleans.
    pub fn equal(&mut self, a: Term, b: Term) -> Term {
        if self.node(a).is_boolean() { self.choose(a, b, !b) } else { self.relate(Equal, a, b) }
    }

    pub fn compare(&mut self, comparison: Comparison, term: Term, bound: &Number) -> Term {
        match self.node(term) {
            Node::Sum(..) | Node::Number(_) => {
                self.sign(comparison, &[(Number::ONE, term)], -bound)
            }
            _ => self.bound(comparison, term, bound.clone()),
        }
    }

    /// Whether the index of a case is one of `cases`.
    pub fn among(&mut self, index: Term, cases: &[u32]) -> Term {
        if let Some(count) = self.case_count(index) {
            let members = cases.iter().filter(|&&case| case < count);
            return self.among_bits(index, members.fold(0, |bits, case| bits | 1 << case));
        }
        let is_case = |&case| self.compare(Equal, index, &i64::from(case).into());
        let tests: Vec<Term> = cases.iter().map(is_case).collect();
        self.any(&tests)
    }

    /// For an unknown whose cases fit in a set of bits, how many it has.
    pub(super) fn case_count(&self, term: Term) -> Option<u32> {
        match self.node(term) {
            Node::Unknown(Unknown { domain: Domain::Cases(count @ ..=128), .. }) => Some(*count),
            _ => None,
        }
    }

    pub(super) fn all_cases(&self, unknown: Term) -> u128 {
        self.case_count(unknown).map_or(0, |count| u128::MAX >> (128 - count))
    }

    pub(super) fn among_bits(&mut self, unknown: Term, bits: u128) -> Term {
        match bits & self.all_cases(unknown) {
            0 => Term::FALSE,
            bits if bits & 1 == 1 => !self.among_bits(unknown, !bits),
            bits => self.intern(Node::Among(unknown, bits)),
        }
    }

    fn relate(&mut self, comparison: Comparison, a: Term, b: Term) -> Term {
        self.sign(comparison, &[(Number::ONE, a), ((-1).into(), b)], Number::ZERO)
    }

    /// Compares a sum with zero.
    fn sign(&mut self, comparison: Comparison, parts: &[(Number, Term)], constant: Number) -> Term {
        let (mut parts, constant) = self.flatten(parts, constant);
        let Some((lead, _)) = parts.first().cloned() else {
            return comparison.holds(&constant, &Number::ZERO).into();
        };
        if lead != Number::ONE {
            parts.iter_mut().for_each(|(factor, _)| *factor = factor.div_or_zero(&lead));
        }
        let bound = (-&constant).div_or_zero(&lead);
        let subject = self.normal_sum(parts, Number::ZERO);
        match (comparison, lead.is_negative()) {
            (AtMost, true) => !self.bound(Below, subject, bound),
            (Below, true) => !self.bound(AtMost, subject, bound),
            _ => self.bound(comparison, subject, bound),
        }
    }

    pub(super) fn bound(&mut self, comparison: Comparison, subject: Term, bound: Number) -> Term {
        let (comparison, bound) = match self.grain(subject) {
            None => (comparison, bound),
            Some(grain) => {
                let steps = bound.div_or_zero(grain);
                match comparison {
                    Equal if steps.is_integer() => (Equal, bound),
                    Equal => return Term::FALSE,
                    AtMost => (AtMost, &steps.floor() * grain),
                    Below => (AtMost, &(&steps.ceil() - &Number::ONE) * grain),
                }
            }
        };
        if let Some(settled) = self.settled_by_range(comparison, subject, &bound) {
            return settled.into();
        }
        if self.leaves(subject) > 0 {
            return self.map_leaves(subject, &mut |_, leaf| comparison.holds(leaf, &bound).into());
        }
        if let Some(count) = self.case_count(subject) {
            let cases =
                (0..count).filter(|&case| comparison.holds(&i64::from(case).into(), &bound));
            return self.among_bits(subject, cases.fold(0, |bits, case| bits | 1 << case));
        }
        self.invert(comparison, subject, &bound)
            .unwrap_or_else(|| self.intern(Node::Compare(comparison, subject, bound)))
    }

    fn settled_by_range(
        &self,
        comparison: Comparison,
        subject: Term,
        bound: &Number,
    ) -> Option<bool> {
        let range = self.range(subject);
        let holds_at = |end: &Option<Number>| end.as_ref().map(|end| comparison.holds(end, bound));
        match comparison {
            Equal => (!range.contains(bound)).then_some(false),
            _ if holds_at(&range.high) == Some(true) => Some(true),
            _ => (holds_at(&range.low) == Some(false)).then_some(false),
        }
    }

    /// Moves the subject's outermost operation onto the bound, where that is exact.
    fn invert(&mut self, comparison: Comparison, subject: Term, bound: &Number) -> Option<Term> {
        let next = bound + &Number::ONE;
        Some(match (comparison, self.node(subject).clone()) {
            (Equal, Node::Floor(_) | Node::Round(_) | Node::MonthOf(_) | Node::MonthStart(_)) => {
                let at_most = self.bound(AtMost, subject, bound.clone());
                let below = self.bound(Below, subject, bound.clone());
                self.and(at_most, !below)
            }
            (AtMost, Node::Floor(inner)) => self.compare(Below, inner, &next),
            (AtMost, Node::Round(inner)) => {
                let comparison = if bound.is_negative() { AtMost } else { Below };
                self.compare(comparison, inner, &(bound + &Number::fraction(1, 2)))
            }
            (AtMost, Node::MonthOf(day)) => self.compare(Below, day, &calendar::month_start(&next)),
            (AtMost, Node::MonthStart(month)) => {
                self.compare(AtMost, month, &calendar::month_of(bound))
            }
            (_, Node::Quotient(dividend, divisor)) => {
                let bounds = self.quotient_bounds.entry(subject).or_default();
                bounds.extend((!bounds.contains(bound)).then(|| bound.clone()));
                let excess = [(Number::ONE, dividend), (-bound, divisor)];
                let if_positive = self.sign(comparison, &excess, Number::ZERO);
                let shortfall = excess.map(|(factor, part)| (-&factor, part));
                let if_negative = self.sign(comparison, &shortfall, Number::ZERO);
                let is_negative = self.compare(Below, divisor, &Number::ZERO);
                let if_not_zero = self.choose(is_negative, if_negative, if_positive);
                let is_zero = self.compare(Equal, divisor, &Number::ZERO);
                self.choose(is_zero, comparison.holds(&Number::ZERO, bound).into(), if_not_zero)
            }
            (Equal, Node::Product(a, b)) if bound.is_zero() => {
                let zeros = [self.compare(Equal, a, bound), self.compare(Equal, b, bound)];
                self.any(&zeros)
            }
            _ => return None,
        })
    }
}
