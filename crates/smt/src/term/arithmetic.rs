//! Building numbers: sums in a normal form, and choices among constants computed leaf by leaf.

use casuist_core::{Number, calendar};
use smallvec::SmallVec;

use super::{Node, Term, Terms};

pub(super) type Parts = SmallVec<[(Number, Term); 4]>;

/// A longer sum stays one part of the next, or a long fold would be quadratic.
const MAX_FLATTENED_PARTS: usize = 24;

impl Terms {
    pub fn add(&mut self, a: Term, b: Term) -> Term {
        self.sum(&[(Number::ONE, a), (Number::ONE, b)], Number::ZERO)
    }

    pub fn subtract(&mut self, a: Term, b: Term) -> Term {
        self.sum(&[(Number::ONE, a), ((-1).into(), b)], Number::ZERO)
    }

    pub fn scale(&mut self, term: Term, factor: &Number) -> Term {
        self.sum(&[(factor.clone(), term)], Number::ZERO)
    }

    pub fn sum(&mut self, parts: &[(Number, Term)], constant: Number) -> Term {
        let (parts, constant) = self.flatten(parts, constant);
        match &parts[..] {
            [(factor, tree)] if self.leaves(*tree) > 0 => {
                self.map_constants(*tree, &|leaf| &(leaf * factor) + &constant)
            }
            _ => self.normal_sum(parts, constant),
        }
    }

    pub fn multiply(&mut self, a: Term, b: Term) -> Term {
        for (tree, other) in [(a, b), (b, a)] {
            if self.leaves(tree) > 0
                && (self.leaves(other) == 0 || self.leaves(tree) <= self.leaves(other))
            {
                return self.map_leaves(tree, &mut |terms, leaf| terms.scale(other, leaf));
            }
        }
        let ((left, a), (right, b)) = (self.split_factor(a), self.split_factor(b));
        let product = self.intern(Node::Product(a.min(b), a.max(b)));
        self.scale(product, &(&left * &right))
    }

    /// Zero where the divisor is zero.
    pub fn divide(&mut self, dividend: Term, divisor: Term) -> Term {
        if self.leaves(divisor) > 0 {
            return self.map_leaves(divisor, &mut |terms, leaf| {
                terms.scale(dividend, &Number::ONE.div_or_zero(leaf))
            });
        }
        if self.as_number(dividend).is_some_and(Number::is_zero) {
            return dividend;
        }
        let ((top, dividend), (bottom, divisor)) =
            (self.split_factor(dividend), self.split_factor(divisor));
        let quotient = self.intern(Node::Quotient(dividend, divisor));
        self.scale(quotient, &top.div_or_zero(&bottom))
    }

    pub fn floor(&mut self, term: Term) -> Term {
        if self.is_integer(term) { term } else { self.apply(Node::Floor, Number::floor, term) }
    }

    /// To the nearest integer, halves away from zero.
    pub fn round(&mut self, term: Term) -> Term {
        if self.is_integer(term) { term } else { self.apply(Node::Round, Number::round, term) }
    }

    /// The first day of a month, both being integers.
    pub fn month_start(&mut self, month: Term) -> Term {
        let month = self.floor(month);
        self.apply(Node::MonthStart, calendar::month_start, month)
    }

    /// How many days a month has.
    pub fn month_length(&mut self, month: Term) -> Term {
        let month = self.floor(month);
        self.apply(Node::MonthLength, calendar::month_length, month)
    }

    /// The month of a day, both being integers.
    pub fn month_of(&mut self, day: Term) -> Term {
        let day = self.floor(day);
        match *self.node(day) {
            Node::MonthStart(month) => month,
            _ => self.apply(Node::MonthOf, calendar::month_of, day),
        }
    }

    /// Replaces each constant of a tree of choices. `leaf` may give booleans.
    pub(super) fn map_leaves(
        &mut self,
        tree: Term,
        leaf: &mut dyn FnMut(&mut Terms, &Number) -> Term,
    ) -> Term {
        match self.node(tree).clone() {
            Node::Number(value) => leaf(self, &value),
            Node::Choose(condition, a, b) => {
                let (a, b) = (self.map_leaves(a, leaf), self.map_leaves(b, leaf));
                self.choose(condition, a, b)
            }
            _ => unreachable!("a tree holds only choices and constants"),
        }
    }

    /// Sorted parts with no zero coefficient, no constant and no short sum among them.
    pub(super) fn flatten(
        &self,
        parts: &[(Number, Term)],
        mut constant: Number,
    ) -> (Parts, Number) {
        let mut flat = Parts::new();
        for (factor, part) in parts {
            match self.node(*part) {
                Node::Number(value) => constant = &constant + &(factor * value),
                Node::Sum(inner, offset) if inner.len() <= MAX_FLATTENED_PARTS => {
                    constant = &constant + &(factor * offset);
                    flat.extend(inner.iter().map(|(inner, part)| (factor * inner, *part)));
                }
                _ => flat.push((factor.clone(), *part)),
            }
        }
        flat.sort_unstable_by_key(|(_, part)| *part);
        flat.dedup_by(|next, kept| {
            if next.1 == kept.1 {
                kept.0 = &kept.0 + &next.0;
            }
            next.1 == kept.1
        });
        flat.retain(|(factor, _)| !factor.is_zero());
        (flat, constant)
    }

    pub(super) fn normal_sum(&mut self, parts: Parts, constant: Number) -> Term {
        match &parts[..] {
            [] => self.number(constant),
            [(factor, part)] if *factor == Number::ONE && constant.is_zero() => *part,
            _ => self.intern(Node::Sum(parts.into_boxed_slice(), constant)),
        }
    }

    fn apply(
        &mut self,
        node: fn(Term) -> Node,
        meaning: fn(&Number) -> Number,
        term: Term,
    ) -> Term {
        match self.leaves(term) {
            0 => self.intern(node(term)),
            _ => self.map_constants(term, &meaning),
        }
    }

    fn map_constants(&mut self, tree: Term, change: &dyn Fn(&Number) -> Number) -> Term {
        self.map_leaves(tree, &mut |terms, leaf| terms.number(change(leaf)))
    }

    fn split_factor(&self, term: Term) -> (Number, Term) {
        match self.node(term) {
            Node::Sum(parts, constant) if parts.len() == 1 && constant.is_zero() => {
                parts[0].clone()
            }
            _ => (Number::ONE, term),
        }
    }
}
