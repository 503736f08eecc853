//! The primitives of the numeric tower.

use std::rc::Rc;

use casuist_core::Number;
use casuist_core::ir::{Dynamic, FloatFunction, Kinds};
use casuist_smt::{Domain, FloatOperation, Term};

use super::Inspection;
use super::reals::Real;
use crate::choice::{Halt, refuse};
use crate::{Scalar, Value};

impl Inspection<'_> {
    #[inline]
    pub(super) fn arithmetic(
        &mut self,
        operation: Dynamic,
        a: &Value,
        b: &Value,
    ) -> Result<Value, Halt> {
        use Dynamic::{Add, Divide, Multiply, Subtract};
        match (operation, a, b) {
            (Add, Value::Number(a), Value::Number(b)) => {
                return Ok(Value::Number(self.cx.add(a, b)));
            }
            (Subtract, Value::Number(a), Value::Number(b)) => {
                return Ok(Value::Number(self.cx.subtract(a, b)));
            }
            _ => {}
        }
        let ([a, b], [c, d]) = (self.parts(a, Kinds::NUMBER)?, self.parts(b, Kinds::NUMBER)?);
        if b.is_exact_zero() && d.is_exact_zero() {
            let real = self.combine(operation, &a, &c)?;
            return Ok(self.value_of(real));
        }
        let mut products = |sign, [w, x, y, z]: [&Real; 4]| {
            let (left, right) = (self.combine(Multiply, w, x)?, self.combine(Multiply, y, z)?);
            self.combine(sign, &left, &right)
        };
        let parts = match operation {
            Multiply => [products(Subtract, [&a, &c, &b, &d])?, products(Add, [&a, &d, &b, &c])?],
            Divide if !d.is_exact_zero() => {
                let (real, imaginary) =
                    (products(Add, [&a, &c, &b, &d])?, products(Subtract, [&b, &c, &a, &d])?);
                let norm = products(Add, [&c, &c, &d, &d])?;
                [self.over_norm(&real, &norm)?, self.over_norm(&imaginary, &norm)?]
            }
            Divide => [self.combine(Divide, &a, &c)?, self.combine(Divide, &b, &c)?],
            _ => [self.combine(operation, &a, &c)?, self.combine(operation, &b, &d)?],
        };
        self.complex(parts)
    }

    /// The norm of an exact number that is not real is never zero.
    fn over_norm(&mut self, part: &Real, norm: &Real) -> Result<Real, Halt> {
        match (part, norm) {
            (Real::Exact(part), Real::Exact(norm)) => Ok(Real::Exact(self.cx.divide(part, norm))),
            _ => self.combine(Dynamic::Divide, part, norm),
        }
    }

    fn complex(&mut self, [real, imaginary]: [Real; 2]) -> Result<Value, Halt> {
        if self.is_exact_zero(&imaginary)? {
            return Ok(self.value_of(real));
        }
        if let (Real::Exact(real), Real::Exact(imaginary)) = (&real, &imaginary) {
            return Ok(Value::Complex(Rc::new(
                [real.clone(), imaginary.clone()].map(Value::Number),
            )));
        }
        Ok(match self.float(&real)?.zip(self.float(&imaginary)?) {
            Some((real, imaginary)) => Value::Complex(Rc::new([real, imaginary].map(Value::Float))),
            None => self.heap.any(Kinds::FLOAT_COMPLEX),
        })
    }

    pub(super) fn make_complex(&mut self, real: &Value, imaginary: &Value) -> Result<Value, Halt> {
        let parts = [self.real(real, Kinds::REAL)?, self.real(imaginary, Kinds::REAL)?];
        self.complex(parts)
    }

    pub(super) fn complex_part(&mut self, value: &Value, index: usize) -> Result<Value, Halt> {
        let part = self.parts(value, Kinds::NUMBER)?[index].clone();
        Ok(self.value_of(part))
    }

    pub(super) fn whole_division(
        &mut self,
        operation: Dynamic,
        a: &Value,
        b: &Value,
    ) -> Result<Value, Halt> {
        let (a, b) = (self.real(a, Kinds::WHOLE)?, self.real(b, Kinds::WHOLE)?);
        self.check_divisor(operation, [&a, &b])?;
        if let (Real::Exact(a), Real::Exact(b)) = (&a, &b) {
            return Ok(Value::Number(self.exact_division(operation, a, b)));
        }
        let is_by_one = matches!(&b, Real::Exact(Scalar::Known(b)) if b.abs() == Number::ONE);
        if self.is_exact_zero(&a)? || is_by_one && operation != Dynamic::Quotient {
            return Ok(Value::Number(Scalar::ZERO));
        }
        let whole = |float: Option<f64>| float.and_then(Number::from_float).map(Scalar::from);
        Ok(match whole(self.float(&a)?).zip(whole(self.float(&b)?)) {
            Some((a, b)) => {
                let result = self.exact_division(operation, &a, &b);
                Value::Float(result.known().map_or(f64::NAN, Number::nearest_float))
            }
            None => self.heap.any(Kinds::FLOAT | Kinds::INTEGER),
        })
    }

    fn exact_division(&mut self, operation: Dynamic, a: &Scalar, b: &Scalar) -> Scalar {
        let ratio = self.cx.divide(a, b);
        let quotient = match operation {
            Dynamic::Modulo => self.cx.floor(&ratio),
            _ => self.cx.truncate(&ratio),
        };
        if operation == Dynamic::Quotient {
            return quotient;
        }
        let multiple = self.cx.multiply(b, &quotient);
        self.cx.subtract(a, &multiple)
    }

    #[inline]
    pub(super) fn order(
        &mut self,
        comparison: Dynamic,
        a: &Value,
        b: &Value,
    ) -> Result<Term, Halt> {
        let (a, b) = (self.real(a, Kinds::REAL)?, self.real(b, Kinds::REAL)?);
        self.compare(comparison, &a, &b)
    }

    #[inline]
    pub(super) fn number_equal(&mut self, a: &Value, b: &Value) -> Result<Term, Halt> {
        if let (Value::Number(a), Value::Number(b)) = (a, b) {
            return Ok(self.cx.equal(a, b));
        }
        let (a, b) = (self.parts(a, Kinds::NUMBER)?, self.parts(b, Kinds::NUMBER)?);
        let [real, imaginary] =
            [0, 1].map(|part| self.compare(Dynamic::NumberEqual, &a[part], &b[part]));
        Ok(self.cx.terms.and(real?, imaginary?))
    }

    pub(super) fn floor(&mut self, value: &Value) -> Result<Value, Halt> {
        Ok(match self.real(value, Kinds::REAL)? {
            Real::Exact(scalar) => Value::Number(self.cx.floor(&scalar)),
            Real::Float(float) => Value::Float(float.floor()),
            Real::FloatTerm(term) => {
                Value::FloatTerm(self.cx.terms.on_floats(FloatOperation::Floor, term, term))
            }
            Real::Any(kinds) => self.heap.any(kinds | Kinds::WHOLE_FLOAT),
        })
    }

    pub(super) fn exact_of(&mut self, value: &Value) -> Result<Value, Halt> {
        let real = self.real(value, Kinds::REAL)?;
        let exact = match self.pinned_float(real)? {
            Real::Exact(scalar) => Some(scalar),
            Real::Float(float) => Number::from_float(float).map(Scalar::from),
            Real::Any(Kinds::WHOLE_FLOAT) => Some(self.cx.fresh_number(Domain::Integer)),
            Real::FloatTerm(_) | Real::Any(_) => {
                (!self.perhaps()?).then(|| self.cx.fresh_number(Domain::Decimal))
            }
        };
        exact.map_or_else(
            || refuse("an infinity or NaN has no exact value"),
            |it| Ok(Value::Number(it)),
        )
    }

    /// With no function, the float itself.
    pub(super) fn float_function(
        &mut self,
        function: Option<FloatFunction>,
        operands: &[Value],
    ) -> Result<Value, Halt> {
        let reals =
            operands.iter().map(|it| self.real(it, Kinds::REAL)).collect::<Result<Vec<_>, _>>()?;
        if let (None, [Real::FloatTerm(term)]) = (function, &reals[..]) {
            return Ok(Value::FloatTerm(*term));
        }
        let floats =
            reals.iter().map(|it| self.float(it)).collect::<Result<Option<Vec<_>>, _>>()?;
        let Some(floats) = floats else { return Ok(self.heap.any(Kinds::FLOAT)) };
        use FloatFunction as F;
        Ok(Value::Float(match (function, &floats[..]) {
            (None, [x]) => *x,
            (Some(F::Sqrt), [x]) => x.sqrt(),
            (Some(F::Exp), [x]) => x.exp(),
            (Some(F::Log), [x]) => x.ln(),
            (Some(F::Sin), [x]) => x.sin(),
            (Some(F::Cos), [x]) => x.cos(),
            (Some(F::Tan), [x]) => x.tan(),
            (Some(F::Asin), [x]) => x.asin(),
            (Some(F::Acos), [x]) => x.acos(),
            (Some(F::Atan2), [y, x]) => y.atan2(*x),
            (Some(F::Power), [base, exponent]) => base.powf(*exponent),
            _ => return refuse("the number of operands is wrong"),
        }))
    }

    pub(super) fn denominator(&mut self, value: &Value) -> Result<Value, Halt> {
        let number = self.exact(value, Kinds::RATIONAL)?;
        let is_whole = self.is(value, Kinds::INTEGER)?;
        if self.decide(is_whole)? {
            return Ok(Value::Number(Scalar::ONE));
        }
        Ok(Value::Number(match self.concrete(&number)? {
            Some(number) => number.denominator().into(),
            None => self.any_integer_from(2),
        }))
    }

    pub(super) fn integer_root(&mut self, value: &Value) -> Result<Value, Halt> {
        let number = self.exact_integer(value)?;
        let is_negative = self.cx.less(&number, &Scalar::ZERO);
        if self.decide(is_negative)? {
            return refuse("a number that is not negative is needed here");
        }
        Ok(Value::Number(match self.concrete(&number)? {
            Some(number) => number.integer_root().into(),
            None => self.any_integer_from(0),
        }))
    }

    pub(super) fn bit_and(&mut self, a: &Value, b: &Value) -> Result<Value, Halt> {
        let (a, b) = (self.exact_integer(a)?, self.exact_integer(b)?);
        Ok(Value::Number(match self.concrete(&a)?.zip(self.concrete(&b)?) {
            Some((a, b)) => a.bit_and(&b).into(),
            None => self.cx.fresh_number(Domain::Integer),
        }))
    }

    pub(super) fn any_integer_from(&mut self, least: i64) -> Scalar {
        let excess = self.cx.fresh_number(Domain::Length(None));
        self.cx.add(&excess, &least.into())
    }
}
