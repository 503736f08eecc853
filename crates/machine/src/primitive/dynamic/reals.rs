//! Real numbers of either exactness, and how an unknown value becomes a number.

use std::cmp::Ordering;
use std::rc::Rc;

use casuist_core::Number;
use casuist_core::ir::{Dynamic, Kinds, Primitive, Requirement};
use casuist_smt::{Domain, FloatOperation, Term, float_from_bits};

use super::Inspection;
use super::kinds::{cost_of, kinds_of};
use crate::choice::{Halt, refuse};
use crate::primitive::MAX_NUMBER_BITS;
use crate::{Alternative, Knowledge, Open, Scalar, Value};

/// A search tries these before it asks the solver about floats, which is slow.
const FLOAT_SAMPLES: [f64; 13] = [
    1.0,
    0.0,
    -1.0,
    0.5,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    1e308,
    -1e308,
    0.1,
    1e-20,
    5e-324,
    9_007_199_254_740_992.0,
];

#[derive(Clone)]
pub(super) enum Real {
    Exact(Scalar),
    Float(f64),
    FloatTerm(Term),
    /// In a proof, any float of these kinds.
    Any(Kinds),
}

impl Real {
    pub(super) const ZERO: Real = Real::Exact(Scalar::ZERO);

    pub(super) fn is_exact_zero(&self) -> bool {
        matches!(self, Real::Exact(Scalar::Known(number)) if number.is_zero())
    }
}

impl Inspection<'_> {
    /// The real and imaginary parts of a number of the `wanted` kinds.
    pub(super) fn parts(&mut self, value: &Value, wanted: Kinds) -> Result<[Real; 2], Halt> {
        let is_wanted = self.is(value, wanted)?;
        if !self.decide(is_wanted)? {
            return refuse(match wanted {
                Kinds::NUMBER => "a number is needed here",
                Kinds::REAL => "a real number is needed here",
                Kinds::WHOLE => "an integer is needed here",
                Kinds::INTEGER => "an exact integer is needed here",
                _ => "an exact number is needed here",
            });
        }
        let real = |value: &Value| match value {
            Value::Float(float) => Real::Float(*float),
            Value::FloatTerm(term) => Real::FloatTerm(*term),
            Value::Number(scalar) => Real::Exact(scalar.clone()),
            _ => Real::Any(Kinds::FLOAT),
        };
        let value = self.look(value)?.clone();
        match (self.open(&value), &value) {
            (None, Value::Complex(parts)) => Ok([real(&parts[0]), real(&parts[1])]),
            (None, _) => Ok([real(&value), Real::ZERO]),
            (Some((_, Open { kinds, .. })), _)
                if self.purpose.is_proof() && kinds.is_within(Kinds::FLOAT) =>
            {
                Ok([Real::Any(kinds), Real::ZERO])
            }
            (Some((_, Open { kinds: Kinds::FLOAT_COMPLEX, .. })), _) if self.purpose.is_proof() => {
                Ok([Real::Any(Kinds::FLOAT), Real::Any(Kinds::FLOAT)])
            }
            (Some((id, open)), _) => Err(self.materialise(id, &open)),
        }
    }

    pub(super) fn real(&mut self, value: &Value, wanted: Kinds) -> Result<Real, Halt> {
        let [real, _] = self.parts(value, wanted)?;
        Ok(real)
    }

    pub(super) fn exact(&mut self, value: &Value, wanted: Kinds) -> Result<Scalar, Halt> {
        match self.real(value, wanted)? {
            Real::Exact(scalar) => Ok(scalar),
            _ => refuse("an exact number is needed here"),
        }
    }

    pub(super) fn exact_integer(&mut self, value: &Value) -> Result<Scalar, Halt> {
        self.exact(value, Kinds::INTEGER)
    }

    /// The numbers that an unknown may be, by how they are represented.
    fn materialise(&mut self, id: u32, open: &Open) -> Halt {
        let is = |value: Value, cost| Alternative::learning(id, Knowledge::Is(value), cost);
        let (kinds, mut alternatives) = (open.kinds, Vec::new());
        if kinds.intersects(Kinds::RATIONAL) {
            let domain =
                if kinds.intersects(Kinds::FRACTION) { Domain::Decimal } else { Domain::Integer };
            let number = Value::Number(self.cx.fresh_number(domain));
            let fits = match kinds.intersects(Kinds::INTEGER) {
                true => Term::TRUE,
                false => self.is_of_one(&number, kinds),
            };
            alternatives.push(is(number, 0).provided(fits));
        }
        if kinds.intersects(Kinds::EXACT_COMPLEX) {
            let parts = [(); 2].map(|()| self.cx.fresh_number(Domain::Decimal));
            let is_real = self.cx.is_zero(&parts[1]);
            alternatives
                .push(is(Value::Complex(Rc::new(parts.map(Value::Number))), 1).provided(!is_real));
        }
        if self.purpose.is_proof() {
            let inexact =
                [Kinds::FLOAT, Kinds::FLOAT_COMPLEX].into_iter().filter(|it| kinds.intersects(*it));
            alternatives
                .extend(inexact.map(|kinds| Alternative::learning(id, open.within(kinds), 0)));
            return Halt::Choice(alternatives);
        }
        let complex =
            |real, imaginary| Value::Complex(Rc::new([real, imaginary].map(Value::Float)));
        let samples = FLOAT_SAMPLES
            .map(Value::Float)
            .into_iter()
            .chain([complex(0.0, 1.0), complex(1.0, 0.0)]);
        let cost = cost_of(Kinds::FLOAT) - cost_of(kinds) + 1;
        alternatives
            .extend(samples.filter(|it| kinds_of(it).intersects(kinds)).map(|it| is(it, cost)));
        if kinds.intersects(Kinds::FLOAT) {
            let any = Value::FloatTerm(self.cx.fresh(Domain::Float));
            let fits = if Kinds::FLOAT.is_within(kinds) {
                Term::TRUE
            } else {
                self.is_of_one(&any, kinds)
            };
            alternatives.push(is(any, cost + 2).provided(fits));
        }
        if kinds.intersects(Kinds::FLOAT_COMPLEX) {
            Halt::Sample(alternatives)
        } else {
            Halt::Choice(alternatives)
        }
    }

    pub(super) fn value_of(&mut self, real: Real) -> Value {
        match real {
            Real::Exact(scalar) => Value::Number(scalar),
            Real::Float(float) => Value::Float(float),
            Real::FloatTerm(term) => Value::FloatTerm(term),
            Real::Any(kinds) => self.heap.any(kinds),
        }
    }

    /// The nearest float, unless a proof does not know it.
    pub(super) fn float(&mut self, real: &Real) -> Result<Option<f64>, Halt> {
        Ok(match real {
            Real::Exact(scalar) => self.concrete(scalar)?.map(|number| number.nearest_float()),
            Real::Float(float) => Some(*float),
            Real::FloatTerm(term) => {
                self.concrete(&Scalar::Term(*term))?.as_ref().map(float_from_bits)
            }
            Real::Any(_) => None,
        })
    }

    /// A float term takes one value, for an operation that the solver's theory lacks.
    pub(super) fn pinned_float(&mut self, real: Real) -> Result<Real, Halt> {
        let is_term = matches!(real, Real::FloatTerm(_));
        Ok(if is_term {
            self.float(&real)?.map_or(Real::Any(Kinds::FLOAT), Real::Float)
        } else {
            real
        })
    }

    fn float_term(&mut self, real: &Real) -> Result<Term, Halt> {
        if let Real::FloatTerm(term) = real {
            return Ok(*term);
        }
        let float = self.float(real)?.ok_or(Halt::Stuck("a float is not known"))?;
        Ok(self.cx.terms.float(float))
    }

    fn combine_terms(&mut self, operation: Dynamic, a: &Real, b: &Real) -> Result<Real, Halt> {
        let (a_is_zero, b_is_zero) = (self.is_exact_zero(a)?, self.is_exact_zero(b)?);
        let (x, y) = (self.float_term(a)?, self.float_term(b)?);
        let (operation, x) = match operation {
            Dynamic::Add if a_is_zero => return Ok(b.clone()),
            Dynamic::Add | Dynamic::Subtract if b_is_zero => return Ok(a.clone()),
            Dynamic::Add => (FloatOperation::Add, x),
            Dynamic::Subtract if a_is_zero => (FloatOperation::Negate, y),
            Dynamic::Subtract => (FloatOperation::Subtract, x),
            Dynamic::Multiply => (FloatOperation::Multiply, x),
            _ => (FloatOperation::Divide, x),
        };
        Ok(Real::FloatTerm(self.cx.terms.on_floats(operation, x, y)))
    }

    /// An exact number lies between two floats, or is one, and is compared as those are.
    fn compare_terms(&mut self, comparison: Dynamic, a: &Real, b: &Real) -> Result<Term, Halt> {
        let mut operation = match comparison {
            Dynamic::Less => FloatOperation::Less,
            Dynamic::AtMost => FloatOperation::AtMost,
            _ => FloatOperation::Equal,
        };
        let mut operands = [self.float_term(a)?, self.float_term(b)?];
        for (side, real) in [a, b].into_iter().enumerate() {
            let Real::Exact(scalar) = real else { continue };
            let Some(exact) = self.concrete(scalar)? else { continue };
            let nearest = exact.nearest_float();
            let order =
                Number::from_float(nearest).map_or(nearest.total_cmp(&0.0), |it| it.cmp(&exact));
            match (order, operation, side) {
                (Ordering::Equal, ..) => continue,
                (_, FloatOperation::Equal, _) => return Ok(Term::FALSE),
                (Ordering::Less, _, 0) => operands[0] = self.cx.terms.float(nearest.next_up()),
                (Ordering::Greater, _, 1) => operands[1] = self.cx.terms.float(nearest.next_down()),
                _ => {}
            }
            operation = FloatOperation::AtMost;
        }
        Ok(self.cx.terms.on_floats(operation, operands[0], operands[1]))
    }

    pub(super) fn is_exact_zero(&mut self, real: &Real) -> Result<bool, Halt> {
        let Real::Exact(scalar) = real else { return Ok(false) };
        let is_zero = self.cx.is_zero(scalar);
        self.decide(is_zero)
    }

    /// A float may be zero unless it must also be whole: the quotient is then an infinity.
    pub(super) fn check_divisor(
        &mut self,
        operation: Dynamic,
        operands: [&Real; 2],
    ) -> Result<(), Halt> {
        let requirements = Primitive::Dynamic(operation).requirements();
        for &requirement in requirements {
            let Requirement::NotZero(at) = requirement else { continue };
            let is_zero = match operands[at] {
                exact @ Real::Exact(_) => self.is_exact_zero(exact)?,
                _ if !requirements.contains(&Requirement::Whole(at)) => false,
                Real::Float(divisor) => *divisor == 0.0,
                Real::Any(_) => self.perhaps()?,
                term @ Real::FloatTerm(_) => {
                    let is_zero = self.compare(Dynamic::NumberEqual, term, &Real::ZERO)?;
                    self.decide(is_zero)?
                }
            };
            if is_zero {
                let (kind, what) = requirement.failure();
                return Err(Halt::Fails(kind, what));
            }
        }
        Ok(())
    }

    /// One of the four operations.
    pub(super) fn combine(&mut self, operation: Dynamic, a: &Real, b: &Real) -> Result<Real, Halt> {
        self.check_divisor(operation, [a, b])?;
        if let (Real::Exact(a), Real::Exact(b)) = (a, b) {
            let result = match operation {
                Dynamic::Add => self.cx.add(a, b),
                Dynamic::Subtract => self.cx.subtract(a, b),
                Dynamic::Multiply => self.cx.multiply(a, b),
                _ => self.cx.divide(a, b),
            };
            return match result.known().is_some_and(|number| number.bits() > MAX_NUMBER_BITS) {
                true => Err(Halt::Stuck("a number grows past a million bits")),
                false => Ok(Real::Exact(result)),
            };
        }
        let is_product = matches!(operation, Dynamic::Multiply | Dynamic::Divide);
        if is_product && (self.is_exact_zero(a)? || self.is_exact_zero(b)?) {
            return Ok(Real::ZERO);
        }
        if let (Real::FloatTerm(_), _) | (_, Real::FloatTerm(_)) = (a, b) {
            return self.combine_terms(operation, a, b);
        }
        let (Some(x), Some(y)) = (self.float(a)?, self.float(b)?) else {
            return Ok(Real::Any(match (a, b) {
                // Too little to carry the largest float over to infinity.
                (Real::Any(Kinds::WHOLE_FLOAT), Real::Exact(Scalar::Known(step)))
                | (Real::Exact(Scalar::Known(step)), Real::Any(Kinds::WHOLE_FLOAT))
                    if !is_product && step.to_i64().is_some() =>
                {
                    Kinds::WHOLE_FLOAT
                }
                _ => Kinds::FLOAT,
            }));
        };
        Ok(Real::Float(match operation {
            Dynamic::Add if a.is_exact_zero() => y,
            Dynamic::Add if b.is_exact_zero() => x,
            Dynamic::Add => x + y,
            Dynamic::Subtract if a.is_exact_zero() => -y,
            Dynamic::Subtract => x - y,
            Dynamic::Multiply => x * y,
            _ => x / y,
        }))
    }

    /// One of the three comparisons, which are exact.
    pub(super) fn compare(
        &mut self,
        comparison: Dynamic,
        a: &Real,
        b: &Real,
    ) -> Result<Term, Halt> {
        if let (Real::FloatTerm(_), _) | (_, Real::FloatTerm(_)) = (a, b) {
            return self.compare_terms(comparison, a, b);
        }
        let holds = |order: Option<Ordering>| match comparison {
            Dynamic::Less => order == Some(Ordering::Less),
            Dynamic::AtMost => order.is_some_and(Ordering::is_le),
            _ => order == Some(Ordering::Equal),
        };
        let exactly = |real: &Real| match real {
            Real::Exact(scalar) => Ok(scalar.clone()),
            Real::Float(float) => Number::from_float(*float).map(Scalar::from).ok_or(*float),
            Real::FloatTerm(_) | Real::Any(_) => Err(f64::NAN),
        };
        Ok(match (a, b, exactly(a), exactly(b)) {
            (Real::Any(_), ..) | (_, Real::Any(_), ..) => self.cx.fresh(Domain::Bool),
            (Real::Float(a), Real::Float(b), ..) => holds(a.partial_cmp(b)).into(),
            (.., Err(unbounded), _) => holds(unbounded.partial_cmp(&0.0)).into(),
            (.., Err(unbounded)) => holds(0.0.partial_cmp(&unbounded)).into(),
            (.., Ok(a), Ok(b)) => match comparison {
                Dynamic::Less => self.cx.less(&a, &b),
                Dynamic::AtMost => self.cx.at_most(&a, &b),
                _ => self.cx.equal(&a, &b),
            },
        })
    }
}
