//! Terms over IEEE 754 doubles, rounding to the nearest. In a model a float is its bits, as a
//! signed integer. Floats meet other terms only through the booleans that compare them.

use casuist_core::Number;

use super::{Node, Term, Terms};
use crate::Domain;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOperation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    AtMost,
    /// NaN equals nothing, and the two zeros are equal.
    Equal,
    /// NaN is itself, and the two zeros differ.
    Identical,
    /// This and the rest look only at their first operand.
    Negate,
    Floor,
    /// Finite, and with no fraction.
    IsWhole,
}

impl FloatOperation {
    pub fn is_test(self) -> bool {
        use FloatOperation::*;
        matches!(self, Less | AtMost | Equal | Identical | IsWhole)
    }

    /// As a model has it: a float's bits, or zero or one.
    pub(crate) fn apply(self, a: f64, b: f64) -> Number {
        let truth = |holds: bool| Number::integer(holds.into());
        match self {
            FloatOperation::Add => float_bits(a + b),
            FloatOperation::Subtract => float_bits(a - b),
            FloatOperation::Multiply => float_bits(a * b),
            FloatOperation::Divide => float_bits(a / b),
            FloatOperation::Negate => float_bits(-a),
            FloatOperation::Floor => float_bits(a.floor()),
            FloatOperation::Less => truth(a < b),
            FloatOperation::AtMost => truth(a <= b),
            FloatOperation::Equal => truth(a == b),
            FloatOperation::Identical => truth(float_bits(a) == float_bits(b)),
            FloatOperation::IsWhole => truth(a.fract() == 0.0),
        }
    }
}

/// Every NaN has the same.
pub fn float_bits(float: f64) -> Number {
    Number::integer(if float.is_nan() { f64::NAN } else { float }.to_bits() as i64)
}

pub fn float_from_bits(bits: &Number) -> f64 {
    bits.to_i64().map_or(f64::NAN, |bits| f64::from_bits(bits as u64))
}

impl Terms {
    pub fn float(&mut self, value: f64) -> Term {
        self.intern(Node::FloatConstant(float_bits(value)))
    }

    pub fn as_float(&self, term: Term) -> Option<f64> {
        if let Node::FloatConstant(bits) = self.node(term) {
            Some(float_from_bits(bits))
        } else {
            None
        }
    }

    /// An operation of one operand is given it twice.
    pub fn on_floats(&mut self, operation: FloatOperation, a: Term, b: Term) -> Term {
        match (self.as_float(a), self.as_float(b)) {
            (Some(a), Some(b)) if operation.is_test() => (!operation.apply(a, b).is_zero()).into(),
            (Some(a), Some(b)) => self.intern(Node::FloatConstant(operation.apply(a, b))),
            _ if operation == FloatOperation::Identical && a == b => Term::TRUE,
            _ => self.intern(Node::Float(operation, a, b)),
        }
    }

    pub fn is_float(&self, term: Term) -> bool {
        match self.node(term) {
            Node::Float(operation, ..) => !operation.is_test(),
            Node::Unknown(unknown) => unknown.domain == Domain::Float,
            node => matches!(node, Node::FloatConstant(_)),
        }
    }

    /// Where a number or a float has the value that a model gives it.
    pub fn has_value(&mut self, term: Term, value: &Number) -> Term {
        if self.is_float(term) {
            let constant = self.float(float_from_bits(value));
            return self.on_floats(FloatOperation::Identical, term, constant);
        }
        let constant = self.number(value.clone());
        self.equal(term, constant)
    }
}
