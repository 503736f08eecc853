//! Sets of values, by their kinds and by an interval for the integers.
//!
//! Going forward they say what a variable may hold; going backward, what it must hold for the
//! lookup that asked for it to be of any use.

use casuist_core::Number;
use casuist_core::ir::{Dynamic, Kinds, Primitive};
use casuist_machine::{Scalar, TermContext};
use casuist_smt::{Comparison, Range, Term};

use super::value::{Value, operand_kinds};

/// An end of an interval that is larger is dropped, or repeated squaring would never finish.
const MAX_BITS: usize = 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct AbstractValue {
    pub kinds: Kinds,
    /// Means nothing unless `kinds` has the integers.
    pub range: Range,
}

impl From<Kinds> for AbstractValue {
    fn from(kinds: Kinds) -> AbstractValue {
        AbstractValue { kinds, range: Range::default() }
    }
}

impl AbstractValue {
    pub(super) fn any() -> AbstractValue {
        (!Kinds::NONE).into()
    }

    /// The values that an `if` takes for true, or for false.
    pub(super) fn side(holds: bool) -> AbstractValue {
        if holds { !Kinds::FALSE } else { Kinds::FALSE }.into()
    }

    pub(super) fn booleans(may_be_true: bool, may_be_false: bool) -> AbstractValue {
        let kind = |may, kind| if may { kind } else { Kinds::NONE };
        (kind(may_be_true, Kinds::TRUE) | kind(may_be_false, Kinds::FALSE)).into()
    }

    pub(super) fn integers(Range { low, high }: Range) -> AbstractValue {
        let small = |end: Option<Number>| end.filter(|end| end.bits() <= MAX_BITS);
        AbstractValue { kinds: Kinds::INTEGER, range: Range { low: small(low), high: small(high) } }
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

    pub(super) fn intersects(&self, other: &AbstractValue) -> bool {
        let common = self.kinds & other.kinds;
        common != Kinds::NONE && (common != Kinds::INTEGER || overlap(&self.range, &other.range))
    }

    pub(super) fn within(mut self, range: &Range) -> AbstractValue {
        self.range.low = self.range.low.max(range.low.clone());
        self.range.high = self.range.high.into_iter().chain(range.high.clone()).min();
        if !overlap(&self.range, &self.range) {
            (self.kinds, self.range) = (self.kinds & !Kinds::INTEGER, Range::default());
        }
        self
    }

    pub(super) fn join(&self, other: &AbstractValue) -> AbstractValue {
        let range = match [self, other].map(|it| it.kinds.intersects(Kinds::INTEGER)) {
            [true, true] => self.range.hull(&other.range),
            [false, true] => other.range.clone(),
            _ => self.range.clone(),
        };
        AbstractValue { kinds: self.kinds | other.kinds, range }
    }

    /// When a value is in the set.
    pub(super) fn holds(&self, cx: &mut TermContext, value: &Value) -> Term {
        match value {
            Value::Number(Scalar::Term(term)) if self.kinds.intersects(Kinds::INTEGER) => {
                let terms = &mut cx.terms;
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
    pub(super) fn of(primitive: Primitive, operands: &[&AbstractValue]) -> AbstractValue {
        if operands.iter().any(|operand| !operand.kinds.intersects(operand_kinds(primitive))) {
            return AbstractValue::default();
        }
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let (a, b) = (&first.range, &last.range);
        let [[a_true, a_false], [b_true, b_false]] = [first, last]
            .map(|it| [Kinds::TRUE, Kinds::FALSE].map(|kind| it.kinds.intersects(kind)));
        let may_be_at_most = |a: &Range, b: &Range| overlap(a, &at_most(b));
        let may_be_less = |a: &Range, b: &Range| overlap(a, &at_most(&shifted(b, -1)));
        match primitive {
            Primitive::Not => AbstractValue::booleans(a_false, a_true),
            Primitive::And => AbstractValue::booleans(a_true && b_true, a_false || b_false),
            Primitive::Or => AbstractValue::booleans(a_true || b_true, a_false && b_false),
            Primitive::Dynamic(Dynamic::Less) => {
                AbstractValue::booleans(may_be_less(a, b), may_be_at_most(b, a))
            }
            Primitive::Dynamic(Dynamic::AtMost) => {
                AbstractValue::booleans(may_be_at_most(a, b), may_be_less(b, a))
            }
            Primitive::Dynamic(Dynamic::NumberEqual) => {
                AbstractValue::booleans(overlap(a, b), may_be_less(a, b) || may_be_less(b, a))
            }
            Primitive::Dynamic(Dynamic::Add) => AbstractValue::integers(a.plus(b)),
            Primitive::Dynamic(Dynamic::Subtract) => AbstractValue::integers(a.plus(&negated(b))),
            Primitive::Dynamic(Dynamic::Multiply) => AbstractValue::integers(a.times(b)),
            Primitive::Dynamic(Dynamic::Quotient) if b.is_non_negative() => {
                AbstractValue::integers(toward_zero(a))
            }
            Primitive::Dynamic(Dynamic::Remainder) => {
                let size = b.hull(&negated(b));
                let smaller = Range { low: shifted(&size, 1).low, high: shifted(&size, -1).high };
                AbstractValue::integers(toward_zero(a)).within(&smaller)
            }
            Primitive::Dynamic(_) => Kinds::INTEGER.into(),
            _ => Kinds::BOOLEAN.into(),
        }
    }

    /// What an operand must be for a primitive to give one of these, its other operand lying in
    /// `other`.
    pub(super) fn operand(
        &self,
        primitive: Primitive,
        is_first: bool,
        other: &Range,
    ) -> AbstractValue {
        let outcome = self.kinds & Kinds::BOOLEAN;
        let Primitive::Dynamic(dynamic) = primitive else {
            return match (primitive, outcome) {
                (Primitive::Not, Kinds::FALSE) | (Primitive::And, Kinds::TRUE) => Kinds::TRUE,
                (Primitive::Not, Kinds::TRUE) | (Primitive::Or, Kinds::FALSE) => Kinds::FALSE,
                _ => Kinds::BOOLEAN,
            }
            .into();
        };
        AbstractValue::integers(match (dynamic, outcome) {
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
