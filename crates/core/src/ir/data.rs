//! The values of dynamic programs: their kinds, and their constructors.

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

bitflags::bitflags! {
    /// A set of the kinds that values come in. Every value is of exactly one.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Kinds: u16 {
        const NONE = 0;
        const FALSE = 1;
        const TRUE = 1 << 1;
        const INTEGER = 1 << 2;
        /// Exact, and not whole.
        const FRACTION = 1 << 3;
        const WHOLE_FLOAT = 1 << 4;
        /// A float with a fractional part, an infinity or NaN.
        const OTHER_FLOAT = 1 << 5;
        /// With exact parts, the imaginary one not zero.
        const EXACT_COMPLEX = 1 << 6;
        const FLOAT_COMPLEX = 1 << 7;
        const SYMBOL = 1 << 8;
        const STRING = 1 << 9;
        const CHARACTER = 1 << 10;
        const KEYWORD = 1 << 11;
        const FUNCTION = 1 << 12;
        /// An instance of a constructor.
        const DATA = 1 << 13;
        /// A cell, a place or a fault, which no unknown value is.
        const INTERNAL = 1 << 14;
        /// A bit vector or an unknown function of a solver-aided run, which no unknown value is either.
        /// In any other run, a map.
        const TERM = 1 << 15;

        const BOOLEAN = Self::FALSE.bits() | Self::TRUE.bits();
        const RATIONAL = Self::INTEGER.bits() | Self::FRACTION.bits();
        const FLOAT = Self::WHOLE_FLOAT.bits() | Self::OTHER_FLOAT.bits();
        const WHOLE = Self::INTEGER.bits() | Self::WHOLE_FLOAT.bits();
        const REAL = Self::RATIONAL.bits() | Self::FLOAT.bits();
        const COMPLEX = Self::EXACT_COMPLEX.bits() | Self::FLOAT_COMPLEX.bits();
        const NUMBER = Self::REAL.bits() | Self::COMPLEX.bits();
        const EXACT = Self::RATIONAL.bits() | Self::EXACT_COMPLEX.bits();
        const INEXACT = Self::FLOAT.bits() | Self::FLOAT_COMPLEX.bits();
        const TEXT = 0b1111 << 8;
        const ANY = (1 << 14) - 1;
    }
}

impl Kinds {
    pub fn is_within(self, other: Kinds) -> bool {
        other.contains(self)
    }
}
