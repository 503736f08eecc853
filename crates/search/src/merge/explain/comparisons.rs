//! A comparison among terms as one among the parts of the inputs.

use casuist_core::condition::{Clause, Quantity, Relation};
use casuist_core::{Number, Shape};
use casuist_smt::{Comparison, Node, Term, Terms};

use super::addresses::{Address, Addresses, Descent};

/// A comparison of more quantities is harder to read than an example.
const MAX_QUANTITIES: usize = 8;

struct Writer<'a, 't> {
    addresses: &'a Addresses,
    terms: &'t Terms,
    /// The longest so far. Every other quantity lies there too, or within no list or case.
    descents: &'a [Descent],
    count: usize,
}

/// `None` if it cannot be written.
pub(super) fn clause<'a>(
    addresses: &'a Addresses,
    terms: &Terms,
    (comparison, subject, bound): (Comparison, Term, &Number),
    holds: bool,
) -> Option<(&'a [Descent], Clause)> {
    let mut writer = Writer { addresses, terms, descents: &[], count: 0 };
    let (left, right, bound) = writer.sides(subject, bound)?;
    let shape = match &left {
        Quantity::Value(path) if path.shape == Shape::Date => Shape::Date,
        _ if terms.grain(subject).is_none() => Shape::Decimal,
        _ if left.has_amounts() => Shape::Money,
        _ => Shape::Integer,
    };
    let (relation, offset) = readable(comparison, holds, &bound, &shape, right.is_some());
    // That two formulas differ says less to a reader than a band of values does.
    let is_formula = |it: &Quantity| matches!(it, Quantity::Rounded(_) | Quantity::Product(_));
    if relation == Relation::Unequal && [&left].into_iter().chain(&right).any(is_formula) {
        return None;
    }
    let is_empty =
        matches!((&left, &right), (Quantity::Count(_), None)) && holds && bound.is_zero();
    let relation =
        if is_empty && relation == Relation::AtMost { Relation::Equal } else { relation };
    Some((writer.descents, Clause::Compare { left, relation, right, offset }))
}

impl<'a> Writer<'a, '_> {
    /// `subject` against `bound`, as `left` against `right + offset`.
    fn sides(
        &mut self,
        subject: Term,
        bound: &Number,
    ) -> Option<(Quantity, Option<Quantity>, Number)> {
        let one = [(Number::ONE, subject)];
        let parts = match self.terms.node(subject) {
            Node::Sum(parts, constant) if constant.is_zero() => &parts[..],
            _ => &one[..],
        };
        let date = |term| self.addresses.speakable(term).filter(|it| it.place.shape == Shape::Date);
        if let Some(part) = self.part_of_date(parts) {
            return Some((part, None, bound + &Number::ONE));
        }
        match parts {
            [(_, only)] if date(*only).is_some() => {
                return Some((self.value(date(*only)?, Quantity::Value)?, None, bound.clone()));
            }
            [(Number::ONE, a), (factor, b)] if date(*a).is_some() && -factor == Number::ONE => {
                let [a, b] = [date(*a)?, date(*b)?].map(|it| self.value(it, Quantity::Value));
                return Some((a?, Some(b?), bound.clone()));
            }
            _ => {}
        }
        // Whole multiples read best, and keep a whole subject in steps of one.
        let unit = match self.terms.grain(subject) {
            Some(_) => parts.iter().fold(Number::ZERO, |unit, (factor, _)| unit.gcd(factor)),
            None => Number::ONE,
        };
        let mut sides = [Vec::new(), Vec::new()];
        for (factor, part) in parts {
            let is_whole = self.terms.grain(*part).is_none_or(Number::is_integer);
            let quantity = self.quantity(*part).filter(|_| is_whole)?;
            sides[usize::from(factor.is_negative())]
                .push((factor.abs().div_or_zero(&unit), quantity));
        }
        let [left, right] = sides.map(|mut parts| match &parts[..] {
            [] => None,
            [(Number::ONE, _)] => parts.pop().map(|(_, only)| only),
            _ => Some(Quantity::Sum(parts, Number::ZERO)),
        });
        Some((left?, right, bound.div_or_zero(&unit)))
    }

    /// The day of the month or the month of the year, if the sum is one less than that.
    fn part_of_date(&mut self, parts: &[(Number, Term)]) -> Option<Quantity> {
        let [(Number::ONE, first), (factor, second)] = parts else { return None };
        let terms = self.terms;
        let (date, part): (Term, fn(_) -> Quantity) =
            match (terms.node(*first), terms.node(*second)) {
                (_, &Node::MonthStart(month))
                    if -factor == Number::ONE && *terms.node(month) == Node::MonthOf(*first) =>
                {
                    (*first, Quantity::DayOfMonth)
                }
                (&Node::MonthOf(date), &Node::Floor(years)) if -factor == Number::integer(12) => {
                    let twelfth =
                        Node::Sum([(Number::fraction(1, 12), *first)].into(), Number::ZERO);
                    (*terms.node(years) == twelfth).then_some((date, Quantity::Month as _))?
                }
                _ => return None,
            };
        let address = self.addresses.speakable(date).filter(|it| it.place.shape == Shape::Date)?;
        self.value(address, part)
    }

    fn quantity(&mut self, term: Term) -> Option<Quantity> {
        Some(match self.terms.node(term) {
            Node::Sum(parts, constant) => {
                let parts =
                    parts.iter().map(|(factor, it)| Some((factor.clone(), self.quantity(*it)?)));
                Quantity::Sum(parts.collect::<Option<_>>()?, constant.clone())
            }
            Node::Product(a, b) => {
                Quantity::Product(Box::new([self.quantity(*a)?, self.quantity(*b)?]))
            }
            Node::Round(inner) => Quantity::Rounded(Box::new(self.quantity(*inner)?)),
            _ => {
                let address = self.addresses.speakable(term)?;
                match address.place.shape {
                    Shape::List(_) => self.value(address, Quantity::Count)?,
                    Shape::Integer | Shape::Decimal | Shape::Money => {
                        self.value(address, Quantity::Value)?
                    }
                    _ => return None,
                }
            }
        })
    }

    fn value(
        &mut self,
        address: &'a Address,
        quantity: fn(casuist_core::condition::InputPath) -> Quantity,
    ) -> Option<Quantity> {
        self.count += 1;
        if self.descents.is_empty() {
            self.descents = &address.descents;
        }
        let is_visible = address.descents.is_empty() || address.descents == self.descents;
        (is_visible && self.count <= MAX_QUANTITIES).then(|| quantity(address.place.clone()))
    }
}

/// Of `x <= 99` and `x < 100`, the one that a law would say.
fn readable(
    comparison: Comparison,
    holds: bool,
    bound: &Number,
    shape: &Shape,
    is_relative: bool,
) -> (Relation, Number) {
    let next = bound + &Number::ONE;
    let prefers_next = match shape {
        Shape::Decimal => false,
        Shape::Money => next.div_or_zero(&100.into()).is_integer(),
        _ if is_relative || next.is_zero() => next.is_zero(),
        Shape::Date => !holds,
        _ => !holds && !bound.is_zero(),
    };
    match (comparison, holds) {
        (Comparison::Equal, true) => (Relation::Equal, bound.clone()),
        (Comparison::Equal, false) => (Relation::Unequal, bound.clone()),
        (Comparison::Below, true) => (Relation::Less, bound.clone()),
        (Comparison::Below, false) => (Relation::AtLeast, bound.clone()),
        (Comparison::AtMost, true) if prefers_next => (Relation::Less, next),
        (Comparison::AtMost, false) if prefers_next => (Relation::AtLeast, next),
        (Comparison::AtMost, true) => (Relation::AtMost, bound.clone()),
        (Comparison::AtMost, false) => (Relation::Greater, bound.clone()),
    }
}
