//! What can be told of a value without looking at any unknown within it.

use casuist_core::ir::{Dynamic, Kinds, Op, Origin, Primitive, Tag};
use casuist_smt::Term;
use smallvec::{SmallVec, smallvec};

use super::Inspection;
use crate::choice::Halt;
use crate::{Cell, Knowledge, Scalar, Value};

/// Past so many parts, a value is not known to be inert, and past so many, concrete.
const MOST_INERT_PARTS: usize = 100;
const MOST_CONCRETE_PARTS: usize = 10_000;

pub(crate) fn is_symbolic(value: &Value) -> bool {
    match value {
        Value::Bool(term) => term.as_bool().is_none(),
        Value::Number(Scalar::Term(_)) | Value::Union(_) => true,
        _ => false,
    }
}

impl Inspection<'_> {
    pub(super) fn is_symbolic(&self, value: &Value) -> bool {
        is_symbolic(value) || matches!(value, Value::Term(term) if !self.cx.terms.is_literal(*term))
    }

    pub(super) fn chain_end<'v>(&'v self, mut value: &'v Value) -> &'v Value {
        while let Value::Data(data) = self.heap.resolve(value)
            && data.tag == Tag::PAIR
        {
            value = &data.fields[1];
        }
        value
    }

    pub(super) fn pending(&self, value: &Value) -> Result<Value, Halt> {
        let Value::Unknown(id) = self.heap.resolve(value) else {
            return Ok(Value::Bool(Term::FALSE));
        };
        match self.heap.unknowns.get(*id) {
            Knowledge::Delayed(thunk, None) => Ok(thunk.clone()),
            Knowledge::Abstract(_) => Err(Halt::Needs(*id)),
            Knowledge::Open(open) => {
                let is_fresh =
                    open.kinds | Kinds::INEXACT == Kinds::ANY && open.not_tags.is_empty();
                Ok(Value::Bool(is_fresh.into()))
            }
            _ => Ok(Value::Bool(Term::FALSE)),
        }
    }

    pub(super) fn is_inert(&self, value: &Value) -> bool {
        self.holds_throughout(value, MOST_INERT_PARTS, |part| match part {
            Value::Unknown(id) => !matches!(self.heap.unknowns.get(*id), Knowledge::Abstract(_)),
            Value::Data(data) => self.program[data.tag].origin == Origin::Free,
            Value::Closure(..)
            | Value::Cell(_)
            | Value::Fault(_)
            | Value::Union(_)
            | Value::Map(_) => false,
            _ => true,
        })
    }

    pub(super) fn is_concrete(&self, value: &Value) -> bool {
        self.holds_throughout(value, MOST_CONCRETE_PARTS, |part| match part {
            Value::Unknown(_) | Value::FloatTerm(_) => false,
            Value::Cell(cell) => matches!(self.heap.cells.get(*cell), Cell::Holds(..)),
            Value::Complex(parts) => !parts.iter().any(is_symbolic),
            _ => !self.is_symbolic(part),
        })
    }

    fn holds_throughout(&self, value: &Value, most: usize, test: impl Fn(&Value) -> bool) -> bool {
        let mut pending: SmallVec<[&Value; 8]> = smallvec![value];
        for _ in 0..most {
            match pending.pop().map(|value| self.heap.resolve(value)) {
                None => return true,
                Some(value) if !test(value) => return false,
                Some(Value::Data(data)) => pending.extend(&data.fields),
                Some(Value::Cell(cell)) => {
                    if let Cell::Holds(held, ..) = self.heap.cells.get(*cell) {
                        pending.push(held);
                    }
                }
                Some(_) => {}
            }
        }
        false
    }

    /// A library's function that captures nothing, or the test for a constructor.
    pub(super) fn is_built_in(&self, value: &Value) -> bool {
        let Value::Closure(function, None) = *value else { return false };
        let program = self.program;
        let points = || program.points_of(program[function].body).map(|point| &program[point]);
        points().all(|point| !program.is_callers(point.span))
            || points().all(|point| {
                matches!(point.op, Op::Primitive(Primitive::Dynamic(Dynamic::IsData(_)), _))
            })
    }
}
