//! Conditions on an entry's inputs, for a front end to write in its own language.

use crate::{Number, Shape};

/// A conjunction; empty when it always holds.
pub type Condition = Vec<Clause>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clause {
    /// A boolean has this value.
    Is(InputPath, bool),
    /// A variant or optional is one of these cases.
    Among(InputPath, Vec<u32>),
    /// A variant or optional is this case, and its payload, bound next, meets the condition.
    Payload(InputPath, u32, Condition),
    /// A list has an element at this index (from 0) that, bound next, meets the condition.
    Element(InputPath, u32, Condition),
    /// Some element of a list, bound next, meets the condition.
    Exists(InputPath, Condition),
    /// At least one of the conditions holds.
    Any(Vec<Condition>),
    /// `left relation right + offset`. Amounts count in cents, and dates in days.
    Compare { left: Quantity, relation: Relation, right: Option<Quantity>, offset: Number },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// An integer, decimal, amount or date; or a duration, compared as so many days.
    Value(InputPath),
    /// The length of a list.
    Count(InputPath),
    /// Of a date, from 1.
    DayOfMonth(InputPath),
    Month(InputPath),
    /// Multiples of quantities, and a constant. None of them is a date.
    Sum(Vec<(Number, Quantity)>, Number),
    Product(Box<[Quantity; 2]>),
    /// To the nearest integer, halves away from zero.
    Rounded(Box<Quantity>),
}

impl Quantity {
    /// The parts of the inputs that it is computed from.
    pub fn paths(&self) -> Vec<&InputPath> {
        match self {
            Quantity::Value(path)
            | Quantity::Count(path)
            | Quantity::DayOfMonth(path)
            | Quantity::Month(path) => vec![path],
            Quantity::Sum(parts, _) => parts.iter().flat_map(|(_, part)| part.paths()).collect(),
            Quantity::Product(factors) => factors.iter().flat_map(Quantity::paths).collect(),
            Quantity::Rounded(inner) => inner.paths(),
        }
    }

    pub fn has_amounts(&self) -> bool {
        self.paths().iter().any(|path| path.shape == Shape::Money)
    }
}

/// How many tests a reader has to follow.
pub fn size_of(condition: &Condition) -> usize {
    let size = |clause: &Clause| match clause {
        Clause::Is(..) | Clause::Among(..) | Clause::Compare { .. } => 1,
        Clause::Payload(_, _, inner) | Clause::Element(_, _, inner) | Clause::Exists(_, inner) => {
            1 + size_of(inner)
        }
        Clause::Any(alternatives) => alternatives.iter().map(size_of).sum(),
    };
    condition.iter().map(size).sum()
}

/// That one of the conditions holds, with the clauses that all of them have stated once.
pub fn union(conditions: &[&Condition]) -> Condition {
    let is_common = |clause: &&Clause| conditions.iter().all(|other| other.contains(clause));
    let mut common: Condition = conditions[0].iter().filter(is_common).cloned().collect();
    let rest = |it: &&Condition| it.iter().filter(|it| !is_common(it)).cloned().collect();
    let alternatives: Vec<Condition> = conditions.iter().map(rest).collect();
    if alternatives.iter().all(|alternative| !alternative.is_empty()) {
        common.push(Clause::Any(alternatives));
    }
    common
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

/// A part of an input, reached through the fields of records and tuples.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputPath {
    pub root: Root,
    pub fields: Vec<u32>,
    /// The shape of the part.
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// An input by its index; for one that may be left out, the value that it is given.
    Input(usize),
    /// What the innermost enclosing clause bound.
    Bound,
}
