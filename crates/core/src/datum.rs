//! Concrete values as they enter and leave a program. Their [`crate::Shape`] gives them names.

use std::sync::Arc;

use crate::Number;
use crate::ir::{Kinds, Tag};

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
    Dynamic(DynamicDatum),
}

/// The values that only dynamic programs have. Their shape is [`crate::Shape::Any`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DynamicDatum {
    /// Its bits.
    Float(u64),
    /// Both exact, or both floats.
    Complex(Box<[Datum; 2]>),
    /// Of one of the kinds of [`Kinds::TEXT`].
    Text(Kinds, Arc<str>),
    Data(Tag, Vec<Datum>),
    /// Never a constant: a function, or an instance that is not freely made, by its identity.
    Reference(usize),
    /// Never a constant: a part of a witness that nothing looked at, by its identity, with a value
    /// to stand there.
    Free(u32, Box<Datum>),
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

    pub fn float(value: f64) -> Datum {
        Datum::Dynamic(DynamicDatum::Float(value.to_bits()))
    }

    pub fn text(kind: Kinds, text: &str) -> Datum {
        Datum::Dynamic(DynamicDatum::Text(kind, text.into()))
    }

    pub fn data(tag: Tag, fields: Vec<Datum>) -> Datum {
        Datum::Dynamic(DynamicDatum::Data(tag, fields))
    }

    pub fn integer(value: i64) -> Datum {
        Datum::Number(value.into())
    }
}
