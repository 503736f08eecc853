//! The primitives of dynamic programs, which check their operands as they run.

use super::{Kinds, Tag};
use crate::FailureKind;

/// An operand of the wrong kind is a failure of kind [`FailureKind::Primitive`].
///
/// Those marked *unlifted* have no meaning on unknown operands: a search tries some values, and a
/// proof takes any result of the right kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dynamic {
    Is(Kinds),
    /// Whether it is an instance of this constructor, or of one that descends from it.
    IsData(Tag),
    /// An instance with the operands as its fields.
    Construct(Tag),
    /// An instance with the elements of a list as its fields.
    ConstructFrom(Tag),
    /// `index of a tag, list`: as [`Dynamic::ConstructFrom`].
    ConstructAt,
    /// A field, from 0. Fails unless [`Dynamic::IsData`] holds.
    Part(Tag, u32),
    /// `instance, index` from 0. Fails if there is no such field.
    PartAt,
    /// `instance, index, value`: a copy with that field changed; itself, if nothing changes.
    WithPart,
    /// What is left of a value after the pairs that it is known to begin with.
    ChainEnd,
    /// How many fields an instance has.
    PartCount,
    /// The index of an instance's tag.
    TagOf,
    /// The name of an instance's constructor, as a string.
    ConstructorName,
    /// [`super::Constructor::is_transparent`] of an instance.
    IsTransparent,
    /// Whether a value is an instance of a constructor that is [`super::Constructor::is_users`].
    IsUsers,
    /// Numbers of one exactness and texts of one kind by value; instances without fields by tag
    /// if they are transparent; all else by identity.
    Identical,
    /// As [`Dynamic::Identical`], but looks into transparent instances and their cells.
    Equal,

    NewCell,
    /// `count, value`: an instance of so many new cells, each of which holds the value.
    NewCells(Tag),
    ReadCell,
    /// `cell, value`.
    WriteCell,
    /// An [`super::Atom::Global`] that may not have been computed yet, which is a failure.
    Global(u32),

    /// Two numbers. A float makes the result a float, but an exact zero times anything, or divided
    /// by anything but an exact zero, is an exact zero.
    Add,
    Subtract,
    Multiply,
    /// Fails on an exact zero divisor.
    Divide,
    /// Two whole numbers, exact or not. Toward zero.
    Quotient,
    /// With the sign of the dividend.
    Remainder,
    /// With the sign of the divisor.
    Modulo,
    /// Two real numbers, compared exactly.
    Less,
    AtMost,
    /// Any two numbers, whatever their exactness.
    NumberEqual,
    /// Of a real number, keeping its exactness.
    Floor,
    /// Of a real number. Fails on an infinity or NaN. Unlifted for floats.
    ToExact,
    /// Of a real number. Unlifted.
    ToFloat,
    /// Of an exact real number. Unlifted for fractions.
    Denominator,
    /// Of an exact integer that is not negative, rounded down. Unlifted.
    IntegerRoot,
    /// `real, imaginary`. An exact zero as the second gives the first.
    MakeComplex,
    RealPart,
    ImaginaryPart,
    /// Of real numbers, made floats. Unlifted.
    Float(FloatFunction),
    /// Two exact integers. Unlifted.
    BitAnd,

    /// In characters.
    TextLength,
    /// Two texts, giving a string. Only its length is lifted.
    TextAppend,
    /// `text, start, end` in characters, giving a string. Only its bounds and length are lifted.
    TextSlice,
    /// The list of its code points. Unlifted.
    TextPoints,
    /// A text of this kind from a list of code points. Unlifted.
    TextFromPoints(Kinds),
    /// The same characters as a text of this kind. Unlifted.
    TextAs(Kinds),
    /// A string in upper case, or if false in lower case. Unlifted.
    TextCase(bool),
    /// Two texts, by code points. Unlifted.
    TextLess,
    /// `text, part`: where the part first occurs, or false. Unlifted.
    TextFind,
    /// `text, separator`: the list of the parts between separators, or for false between runs of
    /// ASCII white space. Only for a plain run.
    TextSplit,
    /// A list of strings as one. Only for a plain run.
    TextJoin,
    /// A list in increasing order, or false unless all of it is exact numbers that are known.
    SortExact,
    /// `value, depth`: an integer that equal values share. It reads atoms and pairs; at depth 1 the
    /// user's instances too; and at depth 2, for a table by identity, all instances and cells.
    HashCode,
    /// `map, code`: the list that the map has for an integer, which is at first empty.
    MapRef,
    /// `map, code, list`: the map with that list. False is the empty map, and a cell that holds a
    /// map is changed in place. Only a plain run has maps.
    MapSet,
    /// How many elements all the lists of a map have.
    MapCount,
    /// Those elements, in the order in which their codes were first set.
    MapElements,
    /// A real number as `-3`, `1/3`, `1.0`, `1e+21`, `+inf.0` or `+nan.0`. Unlifted.
    NumberToText,
    /// Reads what [`Dynamic::NumberToText`] writes, or gives false. Unlifted.
    TextToNumber,

    /// An integer whose bit `n` says whether a function takes `n` arguments.
    Arity,
    /// A string, or false.
    FunctionName,
    /// Whether a value is a closure. An unknown function is made first, and may be an instance.
    IsClosure,
    /// Whether calling a value runs no code of the user's.
    IsBuiltIn,
    /// Adds a text to what the run prints.
    Print,
    /// The next integer of the entry's one input, a list; zero past its end.
    Input,
    /// [`Dynamic::Input`] begins again with the first integer.
    Rewind,

    /// No operand: this point's place in the source, or in a library the user's call that led here.
    Place,
    /// A place as `path:line`.
    PlaceText,
    /// `payload, message, place or false`: fails, unless an [`super::Op::Catch`] is waiting.
    Throw(FailureKind),
    /// Fails as a caught fault did.
    Rethrow,
    /// `fault, default`: what was thrown, or the default where an operation failed by itself.
    Payload,
    /// A fault's message, as a string.
    FaultMessage,
    /// The name of a fault's [`FailureKind`], as a symbol.
    FaultKind,

    /// 0 in a concrete run, 1 in a search for a witness, and 2 in a proof.
    Purpose,
    /// An unknown value of these kinds. Only for a search or proof.
    Any(Kinds),
    /// Each integer from 0 up to the operand, which is left out. Earlier ones are tried first.
    Choose,
    /// `count, what`: an integer below the count, where the language leaves the choice open. A plain
    /// run takes 0. A replay tries each, and is stuck unless all end alike. Not for a search or proof.
    Unspecified,
    /// An unknown value that this function of no argument gives once it is looked at.
    Delay,
    /// `unknown, function`: an unknown that nothing has looked at is what the function gives.
    Become,
    /// True for an unknown that nothing has looked at, the function of one that is delayed, and
    /// otherwise false.
    Pending,
    /// Whether a value is found, by a bounded walk, to hold no function, cell or instance of the program's
    /// own making.
    IsInert,
    /// Whether a value is found, by a bounded walk, to hold no unknown.
    IsConcrete,
    /// Whether a value is itself a term or a guarded union.
    IsSymbolic,
    /// Ends this path, which stands for no real run.
    Abandon,
    /// No operand: the entry's domain has accepted the inputs of this run. In a program that uses
    /// this, a proof in which no path gets here is vacuous, and is refused.
    Accepted,
    /// Adds a value to those that a witness is written from.
    Note,
    /// Says in a string why the paths that are explored are not all that there are.
    Doubt,
    /// In a proof, forgets what each cell that the operands or the globals reach holds now: it may
    /// hold anything that it ever does.
    Forget,
    /// `function, stand-in`: in a proof by induction, the user's recursive calls of the first go to
    /// the second, with the list of their arguments.
    Specify,

    SolverAided(SolverAided),
}

impl Dynamic {
    /// Whether a solver-aided run can apply it to terms and guarded unions.
    pub fn is_lifted(self) -> bool {
        use Dynamic::*;
        !matches!(
            self,
            Denominator
                | IntegerRoot
                | MakeComplex
                | Float(_)
                | BitAnd
                | TextLength
                | TextAppend
                | TextSlice
                | TextPoints
                | TextFromPoints(_)
                | TextAs(_)
                | TextCase(_)
                | TextLess
                | TextFind
                | NumberToText
                | TextToNumber
                | Print
        )
    }

    /// How many of its first operands it looks at. The others it only keeps or passes on.
    pub fn inspected_operands(self) -> usize {
        use Dynamic::*;
        match self {
            Construct(_) | NewCell | Throw(_) | Note | IsInert | IsConcrete | IsSymbolic
            | Pending => 0,
            WriteCell | Payload | SolverAided(self::SolverAided::ForceCell) => 1,
            SolverAided(_) => 0,
            NewCells(_) => 1,
            WithPart => 2,
            _ => usize::MAX,
        }
    }
}

/// What a program needs that runs on symbolic values of its own making, and asks about them itself.
/// A sort is `boolean`, `integer`, `real`, a width, or the list of a function's sorts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SolverAided {
    /// `name, sort`: the same symbol for the same operands.
    Symbol,
    /// `name of an operator, list of operands`.
    Operate,
    /// Of a boolean, a real number or a term; otherwise false.
    SortOf,
    /// The name of a term's operator, then its operands or a symbol's name; otherwise false.
    Parts,
    /// As [`Dynamic::Equal`], but not through cells.
    Alike,
    /// Whether two values are the very same term or union.
    SameTerm,
    /// The pairs of a union's guards and values that may hold on this path; otherwise false.
    Members,
    /// The condition of this path.
    Guard,
    /// Assumes a value if set, and else asserts it. Gives false if it cannot hold on this path.
    Require(bool),
    /// The pair of what has been assumed and asserted.
    Conditions,
    SetConditions,
    /// `cell, value`: writes on every path. Gives whether that is more than this one.
    ForceCell,
    /// A string.
    Warn,
    /// The list of the symbols within a value.
    Symbols,
    /// `value, model`, where a model is as [`SolverAided::Solve`] gives it.
    Evaluate,
    /// `constraints, pairs of whether to maximise and a term, width or false, logic or false`: gives
    /// `unsat`, `unknown` or a list of pairs of a symbol and its value. That of a function is a list
    /// of rows, each its arguments and then its result; the last row also serves for all others.
    Solve,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatFunction {
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    /// `y, x`.
    Atan2,
    /// `base, exponent`.
    Power,
}
