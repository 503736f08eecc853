//! Numbers that are either known or terms. Primitives are written once, over these.

use casuist_core::{Number, calendar};
use casuist_smt::{Term, Terms};

use crate::TermContext;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scalar {
    Known(Number),
    /// Never a constant.
    Term(Term),
}

impl Scalar {
    pub const ZERO: Scalar = Scalar::Known(Number::ZERO);
    pub const ONE: Scalar = Scalar::Known(Number::ONE);

    pub fn known(&self) -> Option<&Number> {
        match self {
            Scalar::Known(number) => Some(number),
            Scalar::Term(_) => None,
        }
    }
}

impl From<i64> for Scalar {
    #[inline]
    fn from(value: i64) -> Scalar {
        Scalar::Known(value.into())
    }
}

/// Each row gives a name, its concrete meaning and its symbolic meaning.
macro_rules! operations {
    ($($name:ident($($operand:ident),*) -> $result:ident = $known:expr, $symbolic:path;)*) => {
        impl TermContext {$(
            #[inline]
            pub fn $name(&mut self, $($operand: &Scalar),*) -> $result {
                if let ($(Scalar::Known($operand),)*) = ($($operand,)*) {
                    return $known.into();
                }
                $(let $operand = self.term($operand);)*
                let term = $symbolic(&mut self.terms, $($operand),*);
                <$result as FromTerm>::from_term(self, term)
            }
        )*}
    };
}

operations! {
    add(a, b) -> Scalar = a + b, Terms::add;
    subtract(a, b) -> Scalar = a - b, Terms::subtract;
    multiply(a, b) -> Scalar = a * b, Terms::multiply;
    divide(a, b) -> Scalar = a.div_or_zero(b), Terms::divide;
    floor(a) -> Scalar = a.floor(), Terms::floor;
    round(a) -> Scalar = a.round(), Terms::round;
    month_start(a) -> Scalar = calendar::month_start(a), Terms::month_start;
    month_length(a) -> Scalar = calendar::month_length(a), Terms::month_length;
    month_of(a) -> Scalar = calendar::month_of(a), Terms::month_of;
    less(a, b) -> Term = a < b, Terms::less;
    at_most(a, b) -> Term = a <= b, Terms::at_most;
    equal(a, b) -> Term = a == b, Terms::equal;
}

impl From<Number> for Scalar {
    fn from(number: Number) -> Scalar {
        Scalar::Known(number)
    }
}

trait FromTerm {
    fn from_term(cx: &TermContext, term: Term) -> Self;
}

impl FromTerm for Term {
    fn from_term(_: &TermContext, term: Term) -> Term {
        term
    }
}

impl FromTerm for Scalar {
    fn from_term(cx: &TermContext, term: Term) -> Scalar {
        cx.scalar(term)
    }
}

impl TermContext {
    pub fn term(&mut self, scalar: &Scalar) -> Term {
        match scalar {
            Scalar::Known(number) => self.terms.number(number.clone()),
            Scalar::Term(term) => *term,
        }
    }

    pub fn scalar(&self, term: Term) -> Scalar {
        self.terms.as_number(term).map_or(Scalar::Term(term), |number| number.clone().into())
    }

    pub(crate) fn negate(&mut self, a: &Scalar) -> Scalar {
        self.subtract(&Scalar::ZERO, a)
    }

    /// Toward zero.
    pub(crate) fn truncate(&mut self, a: &Scalar) -> Scalar {
        let (floor, negated) = (self.floor(a), self.negate(a));
        let floor_of_negated = self.floor(&negated);
        let ceiling = self.negate(&floor_of_negated);
        let is_negative = self.less(a, &Scalar::ZERO);
        self.choose(is_negative, &ceiling, &floor)
    }

    pub(crate) fn is_zero(&mut self, a: &Scalar) -> Term {
        self.equal(a, &Scalar::ZERO)
    }

    /// `low <= a <= high`.
    pub(crate) fn between(&mut self, low: &Scalar, a: &Scalar, high: &Scalar) -> Term {
        let (above, below) = (self.at_most(low, a), self.at_most(a, high));
        self.terms.and(above, below)
    }

    pub(crate) fn choose(&mut self, condition: Term, then: &Scalar, otherwise: &Scalar) -> Scalar {
        match condition {
            Term::FALSE => otherwise.clone(),
            _ if condition == Term::TRUE || then == otherwise => then.clone(),
            _ => {
                let (then, otherwise) = (self.term(then), self.term(otherwise));
                let term = self.terms.choose(condition, then, otherwise);
                self.scalar(term)
            }
        }
    }

    /// One where the condition holds, and otherwise zero.
    pub(crate) fn indicator(&mut self, condition: Term) -> Scalar {
        self.choose(condition, &Scalar::ONE, &Scalar::ZERO)
    }

    /// Whether the index of a case is one of `cases`.
    pub fn among(&mut self, case: &Scalar, cases: &[u32]) -> Term {
        match case {
            Scalar::Known(case) => cases.iter().any(|&c| case.to_i64() == Some(c.into())).into(),
            Scalar::Term(case) => self.terms.among(*case, cases),
        }
    }
}
