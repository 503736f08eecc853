//! Sets of values, by their kinds and by an interval for the integers.
//!
//! Going forward they say what a variable may hold; going backward, what it must hold for the
//! lookup that asked for it to be of any use.

use casuist_core::Number;
use casuist_core::ir::{Dynamic, Kinds, Primitive};
use casuist_machine::{Algebra, Scalar};
use casuist_smt::{Comparison, Range, Term};

use super::value::{Value, operand_kinds};

/// An end of an interval that is larger is dropped, or repeated squaring would never finish.
const MAX_BITS: usize = 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Outline {
    pub kinds: Kinds,
    /// Means nothing unless `kinds` has the integers.
    pub range: Range,
}

impl From<Kinds> for Outline {
    fn from(kinds: Kinds) -> Outline {
        Outline { kinds, range: Range::default() }
    }
}

impl Outline {
    pub(super) fn any() -> Outline {
        (!Kinds::NONE).into()
    }

    /// The values that an `if` takes for true, or for false.
    pub(super) fn side(holds: bool) -> Outline {
        if holds { !Kinds::FALSE } else { Kinds::FALSE }.into()
    }

    pub(super) fn booleans(may_be_true: bool, may_be_false: bool) -> Outline {
        let kind = |may, kind| if may { kind } else { Kinds::NONE };
        (kind(may_be_true, Kinds::TRUE) | kind(may_be_false, Kinds::FALSE)).into()
    }

    pub(super) fn integers(Range { low, high }: Range) -> Outline {
        let small = |end: Option<Number>| end.filter(|end| end.bits() <= MAX_BITS);
        Outline { kinds: Kinds::INTEGER, range: Range { low: small(low), high: small(high) } }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.kinds == Kinds::NONE
    }

    pub(super) fn only_value(&self) -> Option<Value> {
        match (self.kinds, &self.range.low) {
            (Kinds::TRUE, _) => Some(Value::Bool(Term::TRUE)),
            (Kinds::FALSE, _) => Some(Value::Bool(Term::FALSE)),
            (Kinds::INTEGER, Some(low)) if self.range.low == self.range.high => {
                Some(Value::Number(low.clone().into()))
            }
            _ => None,
        }
    }

    pub(super) fn meets(&self, other: &Outline) -> bool {
        let common = self.kinds & other.kinds;
        common != Kinds::NONE && (common != Kinds::INTEGER || overlap(&self.range, &other.range))
    }

    pub(super) fn within(mut self, range: &Range) -> Outline {
        self.range.low = self.range.low.max(range.low.clone());
        self.range.high = self.range.high.into_iter().chain(range.high.clone()).min();
        if !overlap(&self.range, &self.range) {
            (self.kinds, self.range) = (self.kinds & !Kinds::INTEGER, Range::default());
        }
        self
    }

    pub(super) fn join(&self, other: &Outline) -> Outline {
        let range = match [self, other].map(|it| it.kinds.meets(Kinds::INTEGER)) {
            [true, true] => self.range.hull(&other.range),
            [false, true] => other.range.clone(),
            _ => self.range.clone(),
        };
        Outline { kinds: self.kinds | other.kinds, range }
    }

    /// When a value is in the set.
    pub(super) fn holds(&self, algebra: &mut Algebra, value: &Value) -> Term {
        match value {
            Value::Number(Scalar::Term(term)) if self.kinds.meets(Kinds::INTEGER) => {
                let terms = &mut algebra.terms;
                let Range { low, high } = &self.range;
                let above = low.as_ref().map(|low| !terms.compare(Comparison::Below, *term, low));
                let below =
                    high.as_ref().map(|high| terms.compare(Comparison::AtMost, *term, high));
                terms.and(above.unwrap_or(Term::TRUE), below.unwrap_or(Term::TRUE))
            }
            Value::Number(Scalar::Known(number)) if !self.range.contains(number) => Term::FALSE,
            _ => value.is(self.kinds),
        }
    }

    /// What a primitive may give.
    pub(super) fn of(primitive: Primitive, operands: &[&Outline]) -> Outline {
        if operands.iter().any(|operand| !operand.kinds.meets(operand_kinds(primitive))) {
            return Outline::default();
        }
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let (a, b) = (&first.range, &last.range);
        let [[a_true, a_false], [b_true, b_false]] =
            [first, last].map(|it| [Kinds::TRUE, Kinds::FALSE].map(|kind| it.kinds.meets(kind)));
        let may_be_at_most = |a: &Range, b: &Range| overlap(a, &at_most(b));
        let may_be_less = |a: &Range, b: &Range| overlap(a, &at_most(&shifted(b, -1)));
        match primitive {
            Primitive::Not => Outline::booleans(a_false, a_true),
            Primitive::And => Outline::booleans(a_true && b_true, a_false || b_false),
            Primitive::Or => Outline::booleans(a_true || b_true, a_false && b_false),
            Primitive::Dynamic(Dynamic::Less) => {
                Outline::booleans(may_be_less(a, b), may_be_at_most(b, a))
            }
            Primitive::Dynamic(Dynamic::AtMost) => {
                Outline::booleans(may_be_at_most(a, b), may_be_less(b, a))
            }
            Primitive::Dynamic(Dynamic::NumberEqual) => {
                Outline::booleans(overlap(a, b), may_be_less(a, b) || may_be_less(b, a))
            }
            Primitive::Dynamic(Dynamic::Add) => Outline::integers(a.plus(b)),
            Primitive::Dynamic(Dynamic::Subtract) => Outline::integers(a.plus(&negated(b))),
            Primitive::Dynamic(Dynamic::Multiply) => Outline::integers(a.times(b)),
            Primitive::Dynamic(Dynamic::Quotient) if b.is_non_negative() => {
                Outline::integers(toward_zero(a))
            }
            Primitive::Dynamic(Dynamic::Remainder) => {
                let size = b.hull(&negated(b));
                let smaller = Range { low: shifted(&size, 1).low, high: shifted(&size, -1).high };
                Outline::integers(toward_zero(a)).within(&smaller)
            }
            Primitive::Dynamic(_) => Kinds::INTEGER.into(),
            _ => Kinds::BOOLEAN.into(),
        }
    }

    /// What an operand must be for a primitive to give one of these, its other operand lying in
    /// `other`.
    pub(super) fn operand(&self, primitive: Primitive, is_first: bool, other: &Range) -> Outline {
        let outcome = self.kinds & Kinds::BOOLEAN;
        let Primitive::Dynamic(dynamic) = primitive else {
            return match (primitive, outcome) {
                (Primitive::Not, Kinds::FALSE) | (Primitive::And, Kinds::TRUE) => Kinds::TRUE,
                (Primitive::Not, Kinds::TRUE) | (Primitive::Or, Kinds::FALSE) => Kinds::FALSE,
                _ => Kinds::BOOLEAN,
            }
            .into();
        };
        Outline::integers(match (dynamic, outcome) {
            (Dynamic::Add, _) => self.range.plus(&negated(other)),
            (Dynamic::Subtract, _) if is_first => self.range.plus(other),
            (Dynamic::Subtract, _) => other.plus(&negated(&self.range)),
            (Dynamic::NumberEqual, Kinds::TRUE) => other.clone(),
            (Dynamic::Less | Dynamic::AtMost, Kinds::TRUE | Kinds::FALSE) => {
                let holds = outcome == Kinds::TRUE;
                let gap = i64::from(holds == (dynamic == Dynamic::Less));
                match holds == is_first {
                    true => at_most(&shifted(other, -gap)),
                    false => Range { high: None, ..shifted(other, gap) },
                }
            }
            _ => Range::default(),
        })
    }
}

fn overlap(a: &Range, b: &Range) -> bool {
    let is_ordered = |a: &Range, b: &Range| {
        a.low.as_ref().zip(b.high.as_ref()).is_none_or(|(low, high)| low <= high)
    };
    is_ordered(a, b) && is_ordered(b, a)
}

fn at_most(range: &Range) -> Range {
    Range { low: None, high: range.high.clone() }
}

fn shifted(range: &Range, by: i64) -> Range {
    range.plus(&Range::point(&by.into()))
}

fn negated(range: &Range) -> Range {
    range.scaled(&(-1).into())
}

fn toward_zero(range: &Range) -> Range {
    range.hull(&Range::point(&Number::ZERO))
}
