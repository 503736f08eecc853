//! The names of the primitives. The machine gives each its meaning.

use super::Dynamic;
use crate::FailureKind;

/// Integers, decimals, cents and days are all exact numbers; the front end scales and rounds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Not,
    /// Both operands are already evaluated.
    And,
    Or,
    Xor,

    Add,
    Subtract,
    Multiply,
    /// Exact. Fails on a zero divisor.
    Divide,
    Negate,
    /// To the nearest integer, halves away from zero.
    Round,
    /// Toward zero.
    Truncate,
    Floor,
    /// Ten to an integer power.
    PowerOfTen,

    /// Comparisons are structural and stop at the first difference. They fail on reaching a
    /// function, or durations that cannot be ordered.
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,

    /// A record or tuple of the operands.
    Record,
    Field(u32),
    /// This case, with the operand, if any, as its payload.
    Variant(u32),
    IsCase(u32),

    /// `years, months, days`.
    Duration,
    AddDurations,
    NegateDuration,
    /// `duration, integer`.
    ScaleDuration,
    /// Fails unless both are in days only, and then on a zero divisor.
    DivideDurations,
    /// `date, duration`: years and months together, then rounding, then days.
    AddToDate(DateRounding),
    /// `year, month, day`. Fails if there is no such day.
    DateFromParts,
    /// A tuple of the year, month and day.
    DateParts,

    /// A list of the operands.
    List,
    Length,
    Append,
    /// A list of tuples from two or more lists. Fails unless their lengths are equal.
    Zip,
    Reverse,
    /// `list, position` from 1: an optional.
    Nth,
    /// `list, position` from 1. A position outside the list removes nothing.
    RemoveNth,
    /// `first, end`: the integers from `first`, without `end`.
    Range,
    /// Of a list of `(key, value)` tuples, the value with the largest key: the last, among equals.
    /// Fails on an empty list.
    Maximum,
    /// As [`Primitive::Maximum`], for the smallest key.
    Minimum,
    /// Of a list of `(key, value)` tuples, the values in the order of their keys. Stable.
    Sort {
        descending: bool,
    },

    Dynamic(Dynamic),
}

/// What a primitive needs of the number that is its operand at this position, or else it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requirement {
    Whole(usize),
    NotZero(usize),
}

impl Requirement {
    pub fn failure(self) -> (FailureKind, &'static str) {
        match self {
            Requirement::Whole(_) => (FailureKind::Primitive, "an integer is needed here"),
            Requirement::NotZero(_) => (FailureKind::DivisionByZero, "division by zero"),
        }
    }
}

impl Primitive {
    /// For arithmetic, in the order in which they are checked. Typed, dynamic and solver-aided runs
    /// and backward search all read them here.
    pub fn requirements(self) -> &'static [Requirement] {
        use Requirement::{NotZero, Whole};
        match self {
            Primitive::Divide | Primitive::Dynamic(Dynamic::Divide) => &[NotZero(1)],
            Primitive::Dynamic(Dynamic::Quotient | Dynamic::Remainder | Dynamic::Modulo) => {
                &[Whole(0), Whole(1), NotZero(1)]
            }
            _ => &[],
        }
    }

    pub fn is_comparison(self) -> bool {
        use Primitive::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    /// Whether a suite can cover it by its operands.
    pub fn is_test(self) -> bool {
        self.is_comparison() || matches!(self, Primitive::And | Primitive::Or)
    }
}

/// What becomes of a day that its month does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DateRounding {
    /// The month's last day.
    Down,
    /// The first of the next month.
    Up,
    /// A failure.
    Ambiguous,
}
