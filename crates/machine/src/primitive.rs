//! The one table of primitives.
//!
//! Each is written once over [`Scalar`]s and terms, which fold when they are constant, so its
//! concrete and symbolic meanings are the same code. Each gives a value even where it fails.

mod compare;
mod dates;
mod dynamic;
mod lists;

use std::rc::Rc;

use casuist_core::ir::{Primitive, Program, Requirement};
use casuist_core::{FailureKind, Number, Span};
use casuist_smt::{Domain, Term};

use crate::choice::Halt;
use crate::{Hazard, Heap, Limit, Purpose, Scalar, Site, SiteCause, TermContext, Value};

pub use dynamic::kinds_of;
pub(crate) use dynamic::{Inspection, is_symbolic};
pub use lists::COMPUTED_SEQUENCE;

/// A larger product is refused, before it takes all memory.
const MAX_NUMBER_BITS: usize = 1 << 20;

/// A hazard that has no place yet.
pub(crate) enum Trouble {
    Fails(FailureKind, &'static str),
    TooLong(&'static str),
    /// The primitive is unlifted for these operands, or a limit is passed.
    Unknown(&'static str),
}

impl Trouble {
    pub(crate) fn at(self, span: Span) -> Hazard {
        match self {
            Trouble::Fails(kind, what) => {
                Hazard::Fails(Site { kind, span, cause: SiteCause::Operation(what) })
            }
            Trouble::TooLong(reason) => Hazard::TooLong(Limit { span, reason: reason.into() }),
            Trouble::Unknown(reason) => Hazard::Unknown(Limit { span, reason: reason.into() }),
        }
    }
}

pub(crate) struct Operation<'a> {
    pub cx: &'a mut TermContext,
    /// In the order in which they are checked.
    pub troubles: &'a mut Vec<(Term, Trouble)>,
}

impl Operation<'_> {
    #[inline]
    pub(crate) fn apply(&mut self, primitive: Primitive, operands: &[Value]) -> Value {
        use Primitive as P;
        use Value::{Bool, Duration, Number as N};
        let cx = &mut *self.cx;
        match (primitive, operands) {
            (P::Not, [Bool(a)]) => Bool(!*a),
            (P::And, [Bool(a), Bool(b)]) => Bool(cx.terms.and(*a, *b)),
            (P::Or, [Bool(a), Bool(b)]) => Bool(cx.terms.or(*a, *b)),
            (P::Xor, [Bool(a), Bool(b)]) => Bool(!cx.terms.equal(*a, *b)),

            (P::Add, [N(a), N(b)]) => N(cx.add(a, b)),
            (P::Subtract, [N(a), N(b)]) => N(cx.subtract(a, b)),
            (P::Multiply, [N(a), N(b)]) => self.multiply(a, b),
            (P::Divide, [N(a), N(b)]) => self.divide(a, b),
            (P::Negate, [N(a)]) => N(cx.negate(a)),
            (P::Round, [N(a)]) => N(cx.round(a)),
            (P::Floor, [N(a)]) => N(cx.floor(a)),
            (P::Truncate, [N(a)]) => N(cx.truncate(a)),
            (P::PowerOfTen, [N(exponent)]) => self.power_of_ten(exponent),

            (P::Equal, [a, b]) => Bool(self.equal(a, b)),
            (P::NotEqual, [a, b]) => Bool(!self.equal(a, b)),
            (P::Less, [a, b]) => Bool(self.less(a, b, Term::TRUE)),
            (P::LessOrEqual, [a, b]) => Bool(!self.less(b, a, Term::TRUE)),
            (P::Greater, [a, b]) => Bool(self.less(b, a, Term::TRUE)),
            (P::GreaterOrEqual, [a, b]) => Bool(!self.less(a, b, Term::TRUE)),

            (P::Record, fields) => Value::Record(fields.into()),
            (P::Field(index), [Value::Record(fields)]) if (index as usize) < fields.len() => {
                fields[index as usize].clone()
            }
            (P::Variant(case), [] | [_]) => Value::variant(case, operands.first().cloned()),
            (P::IsCase(case), [Value::Variant(variant)]) => Bool(cx.among(&variant.case, &[case])),

            (P::Duration, [N(y), N(m), N(d)]) => {
                Duration(Rc::new([y.clone(), m.clone(), d.clone()]))
            }
            (P::AddDurations, [Duration(a), Duration(b)]) => duration(|i| cx.add(&a[i], &b[i])),
            (P::NegateDuration, [Duration(a)]) => duration(|i| cx.negate(&a[i])),
            (P::ScaleDuration, [Duration(a), N(by)]) => duration(|i| cx.multiply(&a[i], by)),
            (P::DivideDurations, [Duration(a), Duration(b)]) => self.divide_durations(a, b),
            (P::AddToDate(rounding), [N(date), Duration(by)]) => {
                self.add_to_date(date, by, rounding)
            }
            (P::DateFromParts, [N(year), N(month), N(day)]) => {
                self.date_from_parts(year, month, day)
            }
            (P::DateParts, [N(date)]) => Value::Record(cx.date_parts(date).map(N).into()),

            (P::List, elements) => Value::list(elements.iter().cloned()),
            (P::Range, [N(first), N(end)]) => self.range(first, end),
            (P::Length, [list]) if is_list(list) => N(list.length()),
            (P::Append, [a, b]) if is_list(a) && is_list(b) => self.append(a, b),
            (P::Zip, lists @ [_, _, ..]) if lists.iter().all(is_list) => self.zip(lists),
            (P::Reverse, [list]) if is_list(list) => self.reverse(list),
            (P::Nth, [list, N(position)]) if is_list(list) => self.nth(list, position),
            (P::RemoveNth, [list, N(position)]) if is_list(list) => self.remove_nth(list, position),
            (P::Maximum, [list]) if is_list(list) => self.extremum(list, true),
            (P::Minimum, [list]) if is_list(list) => self.extremum(list, false),
            (P::Sort { descending }, [list]) if is_list(list) => self.sort(list, descending),

            _ => {
                self.fail_if(
                    Term::TRUE,
                    FailureKind::Primitive,
                    "an operation is given a value of the wrong kind",
                );
                Value::Nothing
            }
        }
    }

    #[inline]
    fn trouble_if(&mut self, condition: Term, trouble: Trouble) {
        if condition != Term::FALSE {
            self.troubles.push((condition, trouble));
        }
    }

    #[inline]
    fn fail_if(&mut self, condition: Term, kind: FailureKind, what: &'static str) {
        self.trouble_if(condition, Trouble::Fails(kind, what));
    }

    fn multiply(&mut self, a: &Scalar, b: &Scalar) -> Value {
        let product = self.cx.multiply(a, b);
        self.within_limits(product)
    }

    fn divide(&mut self, dividend: &Scalar, divisor: &Scalar) -> Value {
        for &requirement in Primitive::Divide.requirements() {
            if let Requirement::NotZero(at) = requirement {
                let (is_zero, (kind, what)) =
                    (self.cx.is_zero([dividend, divisor][at]), requirement.failure());
                self.fail_if(is_zero, kind, what);
            }
        }
        let quotient = self.cx.divide(dividend, divisor);
        self.within_limits(quotient)
    }

    fn within_limits(&mut self, result: Scalar) -> Value {
        if result.known().is_some_and(|number| number.bits() > MAX_NUMBER_BITS) {
            self.trouble_if(Term::TRUE, Trouble::Unknown("a number grows past a million bits"));
            return Value::Nothing;
        }
        Value::Number(result)
    }

    /// Lifted for small exponents only.
    fn power_of_ten(&mut self, exponent: &Scalar) -> Value {
        const LIFTED: i64 = 12;
        let power = |exponent| Number::power_of_ten(exponent).map(Scalar::from);
        if let Some(known) = exponent.known().and_then(Number::to_i64).and_then(power) {
            return Value::Number(known);
        }
        let is_small = self.cx.between(&(-LIFTED).into(), exponent, &LIFTED.into());
        self.trouble_if(
            !is_small,
            Trouble::Unknown("a power of ten has a very large or unknown exponent"),
        );
        let mut result = self.cx.fresh_number(Domain::Decimal);
        for (candidate, power) in (-LIFTED..=LIFTED).filter_map(|e| Some((e, power(e)?))) {
            let is_it = self.cx.equal(exponent, &candidate.into());
            result = self.cx.choose(is_it, &power, &result);
        }
        Value::Number(result)
    }

    fn any_truth(&mut self) -> Term {
        self.cx.fresh(Domain::Bool)
    }
}

/// A primitive's value, and where and how it fails instead.
pub type Applied = (Value, Vec<(Term, FailureKind)>);

impl TermContext {
    /// Applies a primitive to booleans and exact numbers, outside any run. `None` where its
    /// meaning on them is not one value.
    pub fn apply(
        &mut self,
        program: &Program,
        primitive: Primitive,
        operands: &[Value],
    ) -> Option<Applied> {
        let Primitive::Dynamic(primitive) = primitive else {
            let mut troubles = Vec::new();
            let value = Operation { cx: self, troubles: &mut troubles }.apply(primitive, operands);
            let failure = |(condition, trouble)| match trouble {
                Trouble::Fails(kind, _) => Some((condition, kind)),
                _ => None,
            };
            return Some((value, troubles.into_iter().map(failure).collect::<Option<_>>()?));
        };
        let (heap, units) = (&mut Heap::default(), &[Value::Nothing, Value::Nothing]);
        let purpose = Purpose::Witness;
        let mut run = |pins: &[(Term, Number)]| {
            Inspection { program, purpose, cx: self, heap, pins, units }.apply(primitive, operands)
        };
        // Each condition that is asked about must have a side that fails at once.
        let (mut pins, mut failures) = (Vec::new(), Vec::new());
        loop {
            let sides = match run(&pins) {
                Ok(value) => return Some((value, failures)),
                Err(Halt::Fails(kind, _)) => {
                    return Some((Value::Nothing, vec![(Term::TRUE, kind)]));
                }
                Err(Halt::Choice(sides)) if sides.len() == 2 => sides,
                Err(_) => return None,
            };
            let (failing, kind) = sides.iter().enumerate().find_map(|(at, side)| {
                match run(&[&pins[..], &[side.pin.clone()?]].concat()) {
                    Err(Halt::Fails(kind, _)) => Some((at, kind)),
                    _ => None,
                }
            })?;
            failures.push((sides[failing].condition, kind));
            pins.push(sides[1 - failing].pin.clone()?);
        }
    }
}

fn is_list(value: &Value) -> bool {
    matches!(value, Value::List(_) | Value::Summary(_))
}

fn duration(part: impl FnMut(usize) -> Scalar) -> Value {
    Value::Duration(Rc::new(std::array::from_fn(part)))
}
