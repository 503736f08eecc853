//! The ways in which a run can fail.

use crate::Span;
use crate::ir::{RuleId, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FailureKind {
    Conflict,
    Gap,
    DivisionByZero,
    Assertion,
    Date,
    EmptyList,
    ListLengths,
    Uncomparable,
    Impossible,
    Contract,
    /// An operation was given a value that it does not accept.
    Primitive,
    /// Raised by the program.
    Error,
}

const NAMES: [(FailureKind, &str); 12] = [
    (FailureKind::Conflict, "conflict"),
    (FailureKind::Gap, "gap"),
    (FailureKind::DivisionByZero, "division_by_zero"),
    (FailureKind::Assertion, "assertion"),
    (FailureKind::Date, "date"),
    (FailureKind::EmptyList, "empty_list"),
    (FailureKind::ListLengths, "list_lengths"),
    (FailureKind::Uncomparable, "uncomparable"),
    (FailureKind::Impossible, "impossible"),
    (FailureKind::Contract, "contract"),
    (FailureKind::Primitive, "primitive"),
    (FailureKind::Error, "error"),
];

impl FailureKind {
    /// The name that JSON uses.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|(_, name)| *name)
    }

    pub fn from_name(name: &str) -> Option<FailureKind> {
        NAMES.iter().find(|(_, known)| *known == name).map(|(kind, _)| *kind)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Failure {
    pub kind: FailureKind,
    /// The failing operation; for one in a library, the user's call that led there.
    pub span: Span,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The rules that apply together, in evaluation order.
    Rules(Vec<RuleId>),
    /// The variable that no rule defines.
    Variable(VariableId),
    /// What went wrong, in a few words.
    Operation(&'static str),
    /// What an external command said.
    External(String),
    /// What a dynamic program, or an operation in it, said.
    Raised(String),
}
