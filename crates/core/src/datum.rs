//! Concrete values as they enter and leave a program. Their [`crate::Shape`] gives them names.

use crate::Number;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    Bool(bool),
    /// An integer, a decimal, cents or a day.
    Number(Number),
    /// Years, months and days.
    Duration(Box<[Number; 3]>),
    /// A record or tuple.
    Record(Vec<Datum>),
    /// A case by its index, with its payload.
    Variant(u32, Option<Box<Datum>>),
    List(Vec<Datum>),
    /// A function given as input.
    Table(Box<FunctionTable>),
    /// A function that the program made.
    Function,
    /// A value of an opaque type, as JSON text.
    Opaque(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionTable {
    /// The first row whose arguments are identical to the call's applies.
    pub rows: Vec<(Vec<Datum>, Datum)>,
    pub default: Datum,
}

impl Datum {
    pub const ABSENT: Datum = Datum::Variant(0, None);

    pub fn present(value: Datum) -> Datum {
        Datum::Variant(1, Some(Box::new(value)))
    }

    pub fn integer(value: i64) -> Datum {
        Datum::Number(value.into())
    }
}
