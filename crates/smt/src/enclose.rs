//! What the terms of one unknown do over a range of its whole values.
//!
//! Each number is held between two constants, and also near a line, with rounding as a bounded
//! error around that line. Over a single value, both ends of every number are exact.

use std::hash::{BuildHasher, Hash};

use casuist_core::{Number, calendar};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Comparison, Node, Term, Terms};

/// A rounding with no more steps than this over the whole axis is a series of thresholds.
const MAX_THRESHOLDS: i64 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unclear {
    /// Something changes within the range, or seems to: try its halves.
    Split,
    /// The term has another unknown.
    Foreign,
}

/// What a number would be with no rounding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    pub slope: Number,
    pub intercept: Number,
    /// Names the part that is no line, which counts as error.
    pub curve: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Enclosure {
    /// The least and the greatest that it can be.
    pub ends: [Number; 2],
    pub line: Line,
    /// Likewise of its distance above the line.
    pub error: [Number; 2],
}

pub struct Encloser<'t> {
    terms: &'t Terms,
    unknown: Term,
    /// The length of the whole axis.
    width: Number,
    range: [Number; 2],
    numbers: FxHashMap<Term, Result<Enclosure, Unclear>>,
    truths: FxHashMap<Term, Result<bool, Unclear>>,
}

impl Line {
    pub fn at(&self, x: &Number) -> Number {
        &(&self.slope * x) + &self.intercept
    }
}

impl Enclosure {
    fn constant(value: Number) -> Enclosure {
        let line = Line { slope: Number::ZERO, intercept: value.clone(), curve: None };
        Enclosure { ends: [value.clone(), value], line, error: [Number::ZERO; 2] }
    }

    fn curve(name: impl Hash, ends: [Number; 2]) -> Enclosure {
        let curve = Some(FxBuildHasher.hash_one(name));
        Enclosure {
            line: Line { slope: Number::ZERO, intercept: Number::ZERO, curve },
            error: ends.clone(),
            ends,
        }
    }

    fn is_flat(&self) -> bool {
        self.line.slope.is_zero() && self.line.curve.is_none()
    }

    fn as_constant(&self) -> Option<&Number> {
        (self.is_flat() && self.error[0] == self.error[1]).then_some(&self.ends[0])
    }

    fn plus(self, factor: &Number, other: &Enclosure) -> Enclosure {
        let add = |ours: &[Number; 2], theirs: &[Number; 2]| {
            [0, 1].map(|end| {
                &ours[end] + &(factor * &theirs[end ^ usize::from(factor.is_negative())])
            })
        };
        let line = Line {
            slope: &self.line.slope + &(factor * &other.line.slope),
            intercept: &self.line.intercept + &(factor * &other.line.intercept),
            curve: match other.line.curve.filter(|_| !factor.is_zero()) {
                Some(theirs) => Some(FxBuildHasher.hash_one((self.line.curve, factor, theirs))),
                None => self.line.curve,
            },
        };
        Enclosure {
            ends: add(&self.ends, &other.ends),
            error: add(&self.error, &other.error),
            line,
        }
    }
}

impl<'t> Encloser<'t> {
    pub fn new(terms: &'t Terms, unknown: Term, [from, to]: &[Number; 2]) -> Encloser<'t> {
        let (range, (numbers, truths)) = ([from.clone(), to.clone()], Default::default());
        Encloser { terms, unknown, width: to - from, range, numbers, truths }
    }

    /// From now on, over this part of the axis.
    pub fn narrow(&mut self, range: &[Number; 2]) {
        self.range = range.clone();
        self.numbers.clear();
        self.truths.clear();
    }

    /// Whether it holds, if that is the same throughout.
    pub fn truth(&mut self, term: Term) -> Result<bool, Unclear> {
        let node = term.positive();
        if !self.truths.contains_key(&node) {
            let truth = self.decide(node);
            self.truths.insert(node, truth);
        }
        self.truths[&node].map(|holds| holds != term.is_negated())
    }

    pub fn number(&mut self, term: Term) -> Result<Enclosure, Unclear> {
        if !self.numbers.contains_key(&term) {
            let number = self.enclose(term).map(|it| self.tightened(it));
            self.numbers.insert(term, number);
        }
        self.numbers[&term].clone()
    }

    fn decide(&mut self, term: Term) -> Result<bool, Unclear> {
        match self.terms.node(term) {
            Node::True => Ok(true),
            Node::All(parts) => {
                let mut all = Ok(true);
                for &part in parts {
                    match self.truth(part) {
                        Ok(false) => return Ok(false),
                        Err(why) if all != Err(Unclear::Split) => all = Err(why),
                        _ => {}
                    }
                }
                all
            }
            Node::Compare(comparison, subject, bound) => {
                let [low, high] = self.number(*subject)?.ends;
                let is_across = *comparison == Comparison::Equal && low < *bound && *bound < high;
                let holds = comparison.holds(&low, bound);
                if is_across || holds != comparison.holds(&high, bound) {
                    Err(Unclear::Split)
                } else {
                    Ok(holds)
                }
            }
            _ => Err(Unclear::Foreign),
        }
    }

    fn enclose(&mut self, term: Term) -> Result<Enclosure, Unclear> {
        let zero = || Enclosure::constant(Number::ZERO);
        Ok(match *self.terms.node(term) {
            Node::Number(ref value) => Enclosure::constant(value.clone()),
            Node::Unknown(_) if term == self.unknown => {
                let line = Line { slope: Number::ONE, intercept: Number::ZERO, curve: None };
                Enclosure { ends: self.range.clone(), line, ..zero() }
            }
            Node::Sum(ref parts, ref constant) => {
                let add = |sum: Enclosure, (factor, part): &(Number, Term)| {
                    Ok(sum.plus(factor, &self.number(*part)?))
                };
                parts.iter().try_fold(Enclosure::constant(constant.clone()), add)?
            }
            Node::Choose(condition, a, b) => self.choice(condition, [a, b])?,
            Node::Product(a, b) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                match (a.as_constant(), b.as_constant()) {
                    (Some(factor), _) => zero().plus(factor, &b),
                    (_, Some(factor)) => zero().plus(factor, &a),
                    _ => Enclosure::curve((term, &a.line, &b.line), corners(&a, &b, |a, b| a * b)),
                }
            }
            Node::Quotient(a, b) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                let [low, high] = &b.ends;
                match b.as_constant() {
                    Some(divisor) => zero().plus(&Number::ONE.div_or_zero(divisor), &a),
                    None if low < high && *low <= Number::ZERO && !high.is_negative() => {
                        return Err(Unclear::Split);
                    }
                    None => Enclosure::curve(
                        (term, &a.line, &b.line),
                        corners(&a, &b, Number::div_or_zero),
                    ),
                }
            }
            Node::Floor(inner) => {
                self.rounded(inner, Number::floor, [(-1).into(), Number::ZERO])?
            }
            Node::Round(inner) => {
                self.rounded(inner, Number::round, [-1, 1].map(|it| Number::fraction(it, 2)))?
            }
            Node::MonthOf(day) => {
                constant(self.number(day)?.ends.each_ref().map(calendar::month_of))?
            }
            Node::MonthStart(month) => Enclosure::constant(calendar::month_start(
                &constant(self.number(month)?.ends)?.ends[0],
            )),
            Node::MonthLength(month) => Enclosure::constant(calendar::month_length(
                &constant(self.number(month)?.ends)?.ends[0],
            )),
            _ => return Err(Unclear::Foreign),
        })
    }

    fn rounded(
        &mut self,
        inner: Term,
        round: fn(&Number) -> Number,
        moved: [Number; 2],
    ) -> Result<Enclosure, Unclear> {
        let inner = self.number(inner)?;
        let (ends, steps) =
            (inner.ends.each_ref().map(round), &inner.line.slope.abs() * &self.width);
        let is_periodic = inner.is_flat() && inner.as_constant().is_none();
        if inner.line.curve.is_none() && !is_periodic && steps <= MAX_THRESHOLDS.into() {
            return constant(ends);
        }
        Ok(Enclosure {
            ends,
            error: [0, 1].map(|end| &inner.error[end] + &moved[end]),
            line: inner.line,
        })
    }

    /// A test of a remainder chooses anew at every step, so parallel sides count as one line.
    fn choice(&mut self, condition: Term, sides: [Term; 2]) -> Result<Enclosure, Unclear> {
        let truth = self.truth(condition);
        let is_periodic = match *self.terms.node(condition) {
            Node::Compare(_, subject, _) => {
                self.number(subject).is_ok_and(|it| it.is_flat() && it.as_constant().is_none())
            }
            _ => false,
        };
        if is_periodic
            && let [Ok(a), Ok(b)] = sides.map(|side| self.number(side))
            && (&a.line.slope, a.line.curve) == (&b.line.slope, b.line.curve)
        {
            let apart = &b.line.intercept - &a.line.intercept;
            let ends = match truth {
                Ok(holds) => if holds { &a } else { &b }.ends.clone(),
                Err(_) => hull(&a.ends, &b.ends),
            };
            let error = hull(&a.error, &b.error.each_ref().map(|it| it + &apart));
            return Ok(Enclosure { ends, error, line: a.line });
        }
        self.number(sides[usize::from(!truth?)])
    }

    fn tightened(&self, mut it: Enclosure) -> Enclosure {
        let [a, b] = self.range.each_ref().map(|x| it.line.at(x));
        let [low, high] = if a <= b { [a, b] } else { [b, a] };
        it.ends[0] = it.ends[0].clone().max(&low + &it.error[0]);
        it.ends[1] = it.ends[1].clone().min(&high + &it.error[1]);
        it
    }
}

fn hull(a: &[Number; 2], b: &[Number; 2]) -> [Number; 2] {
    [(&a[0]).min(&b[0]).clone(), (&a[1]).max(&b[1]).clone()]
}

impl Enclosure {
    /// Over both ranges. The lines must be the same.
    pub fn join(&mut self, other: &Enclosure) {
        (self.ends, self.error) = (hull(&self.ends, &other.ends), hull(&self.error, &other.error));
    }
}

fn constant([low, high]: [Number; 2]) -> Result<Enclosure, Unclear> {
    if low == high { Ok(Enclosure::constant(low)) } else { Err(Unclear::Split) }
}

fn corners(a: &Enclosure, b: &Enclosure, apply: fn(&Number, &Number) -> Number) -> [Number; 2] {
    let mut all = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(i, j)| apply(&a.ends[i], &b.ends[j]));
    all.sort();
    let [low, _, _, high] = all;
    [low, high]
}
