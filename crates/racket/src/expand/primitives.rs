//! The `%name` forms, by which library code names the primitives of the core language.
//!
//! Beside these, the library has:
//!
//! | Form | Meaning |
//! |---|---|
//! | `(%apply f list)` | a call with the list's elements |
//! | `(%results e)` | the value of `e`, or its values in one `multiple` |
//! | `(%catch body fault handler)` | binds `fault` in `handler` |
//! | `(%if-used structure a b)` | `a` if the program can come by such an instance, else `b` |
//! | `(%properties v)` | the properties of `v`'s structure type, as an association list |
//! | `(%variadic mask (x ... . rest) body ...)` | a function with this arity mask |
//! | `(%named name function)`, `(%module-name)`, `(%tag structure)` | |
//! | `(%mutable-fields structure)` | a list of booleans |
//! | `(%methods definition ...)` | the association list of the names and values |
//! | `(%each-expression f form ...)` | a body whose expressions are each given to `f` |
//! | `(%unsupported "what")` | code that is outside the subset |
//! | `(%opaque-form "why" form)` | a form of the user's that is not read |

use casuist_core::FailureKind;
use casuist_core::ir::Dynamic::{self, *};
use casuist_core::ir::{FloatFunction, Kinds, SolverAided as L, Tag};

use super::{Expander, ScopeId};
use crate::syntax::{Parsed, Syntax};
use crate::tree::{Expr, MakeExpr, Node};

/// With the number of operands.
const PLAIN: &[(&str, Dynamic, usize)] = &[
    ("%cons", Construct(Tag::PAIR), 2),
    ("%car", Part(Tag::PAIR, 0), 1),
    ("%cdr", Part(Tag::PAIR, 1), 1),
    ("%pair?", IsData(Tag::PAIR), 1),
    ("%null?", IsData(Tag::NIL), 1),
    ("%void", Construct(Tag::VOID), 0),
    ("%void?", IsData(Tag::VOID), 1),
    ("%part-at", PartAt, 2),
    ("%with-part", WithPart, 3),
    ("%chain-end", ChainEnd, 1),
    ("%construct-at", ConstructAt, 2),
    ("%is-users", IsUsers, 1),
    ("%part-count", PartCount, 1),
    ("%tag-of", TagOf, 1),
    ("%constructor-name", ConstructorName, 1),
    ("%is-transparent", IsTransparent, 1),
    ("%identical", Identical, 2),
    ("%equal", Equal, 2),
    ("%new-cell", NewCell, 1),
    ("%read-cell", ReadCell, 1),
    ("%write-cell", WriteCell, 2),
    ("%add", Add, 2),
    ("%subtract", Subtract, 2),
    ("%multiply", Multiply, 2),
    ("%divide", Divide, 2),
    ("%quotient", Quotient, 2),
    ("%remainder", Remainder, 2),
    ("%modulo", Modulo, 2),
    ("%less", Less, 2),
    ("%at-most", AtMost, 2),
    ("%number-equal", NumberEqual, 2),
    ("%floor", Floor, 1),
    ("%to-exact", ToExact, 1),
    ("%to-float", ToFloat, 1),
    ("%denominator", Denominator, 1),
    ("%integer-root", IntegerRoot, 1),
    ("%make-complex", MakeComplex, 2),
    ("%real-part", RealPart, 1),
    ("%imaginary-part", ImaginaryPart, 1),
    ("%sqrt", Float(FloatFunction::Sqrt), 1),
    ("%exp", Float(FloatFunction::Exp), 1),
    ("%log", Float(FloatFunction::Log), 1),
    ("%sin", Float(FloatFunction::Sin), 1),
    ("%cos", Float(FloatFunction::Cos), 1),
    ("%tan", Float(FloatFunction::Tan), 1),
    ("%asin", Float(FloatFunction::Asin), 1),
    ("%acos", Float(FloatFunction::Acos), 1),
    ("%atan2", Float(FloatFunction::Atan2), 2),
    ("%power", Float(FloatFunction::Power), 2),
    ("%bit-and", BitAnd, 2),
    ("%text-length", TextLength, 1),
    ("%text-append", TextAppend, 2),
    ("%text-slice", TextSlice, 3),
    ("%text-points", TextPoints, 1),
    ("%text-upcase", TextCase(true), 1),
    ("%text-downcase", TextCase(false), 1),
    ("%text-less", TextLess, 2),
    ("%text-find", TextFind, 2),
    ("%text-split", TextSplit, 2),
    ("%text-join", TextJoin, 1),
    ("%sort-exact", SortExact, 1),
    ("%hash-code", HashCode, 2),
    ("%map-ref", MapRef, 2),
    ("%map-set", MapSet, 3),
    ("%map-count", MapCount, 1),
    ("%map-elements", MapElements, 1),
    ("%number-to-text", NumberToText, 1),
    ("%text-to-number", TextToNumber, 1),
    ("%arity", Arity, 1),
    ("%function-name", FunctionName, 1),
    ("%is-closure", IsClosure, 1),
    ("%is-built-in", IsBuiltIn, 1),
    ("%print", Print, 1),
    ("%place-text", PlaceText, 1),
    ("%rethrow", Rethrow, 1),
    ("%payload", Payload, 2),
    ("%fault-message", FaultMessage, 1),
    ("%fault-kind", FaultKind, 1),
    ("%purpose", Purpose, 0),
    ("%choose", Choose, 1),
    ("%unspecified", Unspecified, 2),
    ("%accepted", Accepted, 0),
    ("%delay", Delay, 1),
    ("%become", Become, 2),
    ("%pending", Pending, 1),
    ("%is-inert", IsInert, 1),
    ("%is-concrete", IsConcrete, 1),
    ("%is-symbolic", IsSymbolic, 1),
    ("%abandon", Abandon, 0),
    ("%note", Note, 1),
    ("%doubt", Doubt, 1),
    ("%forget", Forget, 1),
    ("%specify", Specify, 2),
    ("%symbol", SolverAided(L::Symbol), 2),
    ("%operate", SolverAided(L::Operate), 2),
    ("%sort-of", SolverAided(L::SortOf), 1),
    ("%term-parts", SolverAided(L::Parts), 1),
    ("%alike", SolverAided(L::Alike), 2),
    ("%same-term", SolverAided(L::SameTerm), 2),
    ("%members", SolverAided(L::Members), 1),
    ("%guard", SolverAided(L::Guard), 0),
    ("%assert", SolverAided(L::Require(false)), 1),
    ("%suppose", SolverAided(L::Require(true)), 1),
    ("%conditions", SolverAided(L::Conditions), 0),
    ("%set-conditions", SolverAided(L::SetConditions), 2),
    ("%force-cell", SolverAided(L::ForceCell), 2),
    ("%warn", SolverAided(L::Warn), 1),
    ("%symbols", SolverAided(L::Symbols), 1),
    ("%evaluate", SolverAided(L::Evaluate), 2),
    ("%solve", SolverAided(L::Solve), 4),
];

/// Those that begin with operands that are not evaluated: see [`Expander::primitive`].
const PARAMETRIC: &str = "%is %any %text-from-points %text-as %is-data %construct %construct-from %new-cells %part %throw %place";

const KINDS: &[(&str, Kinds)] = &[
    ("false", Kinds::FALSE),
    ("true", Kinds::TRUE),
    ("integer", Kinds::INTEGER),
    ("fraction", Kinds::FRACTION),
    ("whole-float", Kinds::WHOLE_FLOAT),
    ("other-float", Kinds::OTHER_FLOAT),
    ("exact-complex", Kinds::EXACT_COMPLEX),
    ("float-complex", Kinds::FLOAT_COMPLEX),
    ("symbol", Kinds::SYMBOL),
    ("string", Kinds::STRING),
    ("character", Kinds::CHARACTER),
    ("keyword", Kinds::KEYWORD),
    ("function", Kinds::FUNCTION),
    ("data", Kinds::DATA),
    ("internal", Kinds::INTERNAL),
    ("term", Kinds::TERM),
    ("boolean", Kinds::BOOLEAN),
    ("rational", Kinds::RATIONAL),
    ("float", Kinds::FLOAT),
    ("whole", Kinds::WHOLE),
    ("real", Kinds::REAL),
    ("complex", Kinds::COMPLEX),
    ("number", Kinds::NUMBER),
    ("exact", Kinds::EXACT),
    ("inexact", Kinds::INEXACT),
    ("text", Kinds::TEXT),
    ("any", Kinds::ANY),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    PLAIN.iter().map(|entry| entry.0).chain(PARAMETRIC.split(' '))
}

fn kinds(names: &[Syntax]) -> Parsed<Kinds> {
    names.iter().try_fold(Kinds::NONE, |all, name| {
        let entry = KINDS.iter().find(|entry| name.symbol() == Some(entry.0));
        Ok(all | entry.ok_or_else(|| name.fault("expected a kind"))?.1)
    })
}

impl Expander {
    pub(super) fn primitive(
        &mut self,
        form: &str,
        syntax: &Syntax,
        scope: ScopeId,
    ) -> Parsed<Expr> {
        let one = std::slice::from_ref;
        let (primitive, operands) = match (form, syntax.operands()?) {
            ("%is", [names @ .., value]) => (Is(kinds(names)?), one(value)),
            ("%any", names) => (Any(kinds(names)?), &[][..]),
            ("%text-from-points", [kind, list]) => (TextFromPoints(kinds(one(kind))?), one(list)),
            ("%text-as", [kind, text]) => (TextAs(kinds(one(kind))?), one(text)),
            ("%is-data", [name, value]) => (IsData(self.tag_of(name, scope)?), one(value)),
            ("%construct", [name, fields @ ..]) => (Construct(self.tag_of(name, scope)?), fields),
            ("%construct-from", [name, list]) => {
                (ConstructFrom(self.tag_of(name, scope)?), one(list))
            }
            ("%new-cells", [name, rest @ ..]) => (NewCells(self.tag_of(name, scope)?), rest),
            ("%part", [name, index, value]) => {
                let index = index.index().ok_or_else(|| syntax.malformed())?;
                (Part(self.tag_of(name, scope)?, index as u32), one(value))
            }
            ("%throw", [kind, rest @ ..]) if rest.len() == 3 => {
                let kind = kind.symbol().and_then(FailureKind::from_name);
                (Throw(kind.ok_or_else(|| syntax.malformed())?), rest)
            }
            ("%place", []) => (Place, &[][..]),
            ("%place", [form]) => return Ok(form.expr(Node::Primitive(Place, Vec::new()))),
            (_, operands) => {
                let entry = PLAIN.iter().find(|entry| entry.0 == form && entry.2 == operands.len());
                (entry.ok_or_else(|| syntax.malformed())?.1, operands)
            }
        };
        Ok(syntax.expr(Node::Primitive(primitive, self.expressions(operands, scope)?)))
    }
}
