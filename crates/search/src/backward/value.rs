//! What a lookup gives.

use casuist_core::ir::{FunctionId, Kinds, Primitive, Program, Tag};
use casuist_machine::{Scalar, TermContext};
use casuist_smt::{Range, Term, Terms};
use smallvec::SmallVec;

use super::stacks::{Key, StackId};

/// A closure or an instance is only the place that made it. Its parts are looked up from there
/// when they are needed, which is the work of the paper's stack of non-local variables.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Bool(Term),
    Number(Scalar),
    Closure(FunctionId, Home),
    Data(Tag, Key),
}

/// Where a closure's captured variables are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Home {
    Nowhere,
    At(Key),
    /// Only in a sketch: wherever those of this frame's closure are.
    Hidden(StackId),
}

impl Value {
    pub(super) fn number(terms: &Terms, term: Term) -> Value {
        Value::Number(terms.as_number(term).map_or(Scalar::Term(term), |it| it.clone().into()))
    }

    /// Every value but false counts as true.
    pub(super) fn truth(&self) -> Term {
        if let Value::Bool(term) = self { *term } else { Term::TRUE }
    }

    pub(super) fn is(&self, kinds: Kinds) -> Term {
        match self {
            Value::Bool(term) => {
                match (kinds.intersects(Kinds::TRUE), kinds.intersects(Kinds::FALSE)) {
                    (if_true, if_false) if if_true == if_false => if_true.into(),
                    (if_true, _) => term.signed(if_true),
                }
            }
            Value::Number(_) => kinds.intersects(Kinds::INTEGER).into(),
            Value::Closure(..) => kinds.intersects(Kinds::FUNCTION).into(),
            Value::Data(..) => kinds.intersects(Kinds::DATA).into(),
        }
    }

    pub(super) fn is_data(&self, program: &Program, tag: Tag) -> bool {
        matches!(self, Value::Data(own, _) if program.descends(*own, tag))
    }

    pub(super) fn range(&self, terms: &Terms) -> Range {
        match self {
            Value::Number(Scalar::Known(number)) => Range::point(number),
            Value::Number(Scalar::Term(term)) => terms.range(*term).clone(),
            _ => Range::default(),
        }
    }
}

/// The kinds that a primitive on scalars takes.
pub(super) fn operand_kinds(primitive: Primitive) -> Kinds {
    if let Primitive::Dynamic(_) = primitive { Kinds::INTEGER } else { Kinds::BOOLEAN }
}

pub(super) enum Applied {
    /// The value, where the term holds. Elsewhere the primitive fails.
    Gives(Value, Term),
    Fails,
    /// The machine gives it no meaning, as for a product of millions of digits.
    Unknown,
}

/// By the machine's table.
pub(super) fn apply(
    cx: &mut TermContext,
    program: &Program,
    primitive: Primitive,
    operands: &[Value],
) -> Applied {
    use casuist_machine::Value as Plain;
    let plain = |value: &Value| match (value, operand_kinds(primitive)) {
        (Value::Bool(term), Kinds::BOOLEAN) => Some(Plain::Bool(*term)),
        (Value::Number(scalar), Kinds::INTEGER) => Some(Plain::Number(scalar.clone())),
        _ => None,
    };
    let Some(operands) = operands.iter().map(plain).collect::<Option<SmallVec<[Plain; 2]>>>()
    else {
        return Applied::Fails;
    };
    let Some((value, failures)) = cx.apply(program, primitive, &operands) else {
        return Applied::Unknown;
    };
    let succeeds =
        failures.iter().fold(Term::TRUE, |so_far, (fails, _)| cx.terms.and(so_far, !*fails));
    match value {
        _ if succeeds == Term::FALSE => Applied::Fails,
        Plain::Bool(term) => Applied::Gives(Value::Bool(term), succeeds),
        Plain::Number(scalar) => Applied::Gives(Value::Number(scalar), succeeds),
        _ => Applied::Unknown,
    }
}
