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
    /// `left relation right + offset`, over numbers of one shape. Dates are offset by days.
    Compare { left: Quantity, relation: Relation, right: Option<Quantity>, offset: Number },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// An integer, decimal, amount or date; or a duration, compared as so many days.
    Value(InputPath),
    /// The length of a list.
    Count(InputPath),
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
