//! The values of dynamic programs: their kinds, and their constructors.

use std::ops::{BitAnd, BitOr, Not};

use super::FunctionId;

/// An index into [`super::Program::constructors`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(pub u32);

/// Every dynamic program has these three.
impl Tag {
    /// The empty list.
    pub const NIL: Tag = Tag(0);
    pub const PAIR: Tag = Tag(1);
    /// What an operation gives that has no result.
    pub const VOID: Tag = Tag(2);
}

#[derive(Clone, Debug, PartialEq)]
pub struct Constructor {
    pub name: String,
    /// Its instances are also instances of this one, whose fields come first.
    pub parent: Option<Tag>,
    /// With inherited fields. `None` where instances differ in it.
    pub fields: Option<u32>,
    /// Whether [`super::Dynamic::Equal`] compares instances by their fields, through cells.
    pub is_transparent: bool,
    pub origin: Origin,
    /// Marks descriptions of behaviour, such as contracts, which a proof must keep apart.
    pub is_rigid: bool,
    /// Whether an unknown function may turn out to be an instance.
    pub is_callable: bool,
    /// False for a library's own.
    pub is_users: bool,
}

/// How an unknown value comes to be an instance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// With an unknown value in each field.
    Free,
    /// From this function, which is given the index of the tag and chooses an instance.
    Maker(FunctionId),
    /// Never: the constructor is a library's own business.
    Hidden,
}

impl Constructor {
    /// A transparent one, of which an unknown value may be any instance.
    pub fn plain(name: &str, fields: u32) -> Constructor {
        Constructor {
            name: name.into(),
            parent: None,
            fields: Some(fields),
            is_transparent: true,
            origin: Origin::Free,
            is_rigid: false,
            is_callable: false,
            is_users: true,
        }
    }
}

/// A set of the kinds that values come in. Every value is of exactly one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kinds(pub u16);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    pub const FALSE: Kinds = Kinds(1);
    pub const TRUE: Kinds = Kinds(1 << 1);
    pub const INTEGER: Kinds = Kinds(1 << 2);
    /// Exact, and not whole.
    pub const FRACTION: Kinds = Kinds(1 << 3);
    pub const WHOLE_FLOAT: Kinds = Kinds(1 << 4);
    /// A float with a fractional part, an infinity or NaN.
    pub const OTHER_FLOAT: Kinds = Kinds(1 << 5);
    /// With exact parts, the imaginary one not zero.
    pub const EXACT_COMPLEX: Kinds = Kinds(1 << 6);
    pub const FLOAT_COMPLEX: Kinds = Kinds(1 << 7);
    pub const SYMBOL: Kinds = Kinds(1 << 8);
    pub const STRING: Kinds = Kinds(1 << 9);
    pub const CHARACTER: Kinds = Kinds(1 << 10);
    pub const KEYWORD: Kinds = Kinds(1 << 11);
    pub const FUNCTION: Kinds = Kinds(1 << 12);
    /// An instance of a constructor.
    pub const DATA: Kinds = Kinds(1 << 13);
    /// A cell, a place or a fault, which no unknown value is.
    pub const INTERNAL: Kinds = Kinds(1 << 14);
    /// A bit vector or an unknown function of a solver-aided run, which no unknown value is either.
    pub const TERM: Kinds = Kinds(1 << 15);

    pub const BOOLEAN: Kinds = Kinds::FALSE.or(Kinds::TRUE);
    pub const RATIONAL: Kinds = Kinds::INTEGER.or(Kinds::FRACTION);
    pub const FLOAT: Kinds = Kinds::WHOLE_FLOAT.or(Kinds::OTHER_FLOAT);
    pub const WHOLE: Kinds = Kinds::INTEGER.or(Kinds::WHOLE_FLOAT);
    pub const REAL: Kinds = Kinds::RATIONAL.or(Kinds::FLOAT);
    pub const COMPLEX: Kinds = Kinds::EXACT_COMPLEX.or(Kinds::FLOAT_COMPLEX);
    pub const NUMBER: Kinds = Kinds::REAL.or(Kinds::COMPLEX);
    pub const EXACT: Kinds = Kinds::RATIONAL.or(Kinds::EXACT_COMPLEX);
    pub const INEXACT: Kinds = Kinds::FLOAT.or(Kinds::FLOAT_COMPLEX);
    pub const TEXT: Kinds = Kinds(0b1111 << 8);
    pub const ANY: Kinds = Kinds((1 << 14) - 1);

    pub const fn or(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub fn meets(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_within(self, other: Kinds) -> bool {
        self.0 & !other.0 == 0
    }
}

impl BitOr for Kinds {
    type Output = Kinds;
    fn bitor(self, other: Kinds) -> Kinds {
        self.or(other)
    }
}

impl BitAnd for Kinds {
    type Output = Kinds;
    fn bitand(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}

impl Not for Kinds {
    type Output = Kinds;
    fn not(self) -> Kinds {
        Kinds(!self.0)
    }
}
