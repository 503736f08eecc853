//! Telling values apart by kind and constructor, which is how an unknown value takes shape.

use std::rc::Rc;

use casuist_core::ir::{Kinds, Origin, Tag};
use casuist_smt::{FloatOperation, Term};

use super::Inspection;
use crate::choice::Halt;
use crate::{Alternative, Instance, Knowledge, Open, Value};

/// What it costs to be left with only such kinds, so that witnesses favour exact integers.
pub(super) fn cost_of(kinds: Kinds) -> u32 {
    match kinds {
        _ if kinds.is_within(Kinds::INEXACT) => 4,
        _ if kinds.is_within(Kinds::NUMBER & !Kinds::INTEGER) => 1,
        _ => 0,
    }
}

/// The kinds that a value which is no [`Value::Unknown`] may be of.
#[inline]
pub fn kinds_of(value: &Value) -> Kinds {
    match value {
        Value::Bool(Term::TRUE) => Kinds::TRUE,
        Value::Bool(Term::FALSE) => Kinds::FALSE,
        Value::Bool(_) => Kinds::BOOLEAN,
        Value::Number(scalar) => match scalar.known() {
            Some(number) if number.is_integer() => Kinds::INTEGER,
            Some(_) => Kinds::FRACTION,
            None => Kinds::RATIONAL,
        },
        Value::Float(float) if float.fract() == 0.0 => Kinds::WHOLE_FLOAT,
        Value::Float(_) => Kinds::OTHER_FLOAT,
        Value::FloatTerm(_) => Kinds::FLOAT,
        Value::Complex(parts) if matches!(parts[0], Value::Float(_)) => Kinds::FLOAT_COMPLEX,
        Value::Complex(_) => Kinds::EXACT_COMPLEX,
        Value::Text(kind, _) => *kind,
        Value::Closure(..) => Kinds::FUNCTION,
        Value::Data(_) => Kinds::DATA,
        Value::Term(_) | Value::Map(_) => Kinds::TERM,
        _ => Kinds::INTERNAL,
    }
}

impl Inspection<'_> {
    /// The value, which is an unknown only if that is open.
    #[inline]
    pub(crate) fn look<'v>(&'v self, value: &'v Value) -> Result<&'v Value, Halt> {
        let value = self.heap.resolve(value);
        match value {
            Value::Unknown(id) if !matches!(self.heap.unknowns.get(*id), Knowledge::Open(_)) => {
                Err(Halt::Needs(*id))
            }
            _ => Ok(value),
        }
    }

    /// What is known of a value that [`Inspection::look`] gave, if it is unknown.
    pub(super) fn open(&self, value: &Value) -> Option<(u32, Open)> {
        let Value::Unknown(id) = value else { return None };
        match self.heap.unknowns.get(*id) {
            Knowledge::Open(open) => Some((*id, open.clone())),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn is(&mut self, value: &Value, kinds: Kinds) -> Result<Term, Halt> {
        let value = self.look(value)?;
        let Some((id, open)) = self.open(value) else {
            let possible = kinds_of(value);
            return Ok(match possible.is_within(kinds) {
                false if possible.intersects(kinds) => self.is_of_one(&value.clone(), kinds),
                is_within => is_within.into(),
            });
        };
        if open.kinds.is_within(kinds) || !open.kinds.intersects(kinds) {
            return Ok(open.kinds.intersects(kinds).into());
        }
        let side =
            |kinds| Alternative::learning(id, open.within(kinds), cost_of(open.kinds & kinds));
        Err(Halt::Choice(vec![side(kinds), side(!kinds)]))
    }

    /// For a term, which may be of two kinds of which `kinds` has one.
    pub(super) fn is_of_one(&mut self, value: &Value, kinds: Kinds) -> Term {
        match value {
            Value::Bool(term) => term.signed(kinds.intersects(Kinds::TRUE)),
            Value::Number(scalar) => {
                let floor = self.cx.floor(scalar);
                self.cx.equal(&floor, scalar).signed(kinds.intersects(Kinds::INTEGER))
            }
            &Value::FloatTerm(term) => {
                let is_whole = self.cx.terms.on_floats(FloatOperation::IsWhole, term, term);
                is_whole.signed(kinds.intersects(Kinds::WHOLE_FLOAT))
            }
            _ => Term::FALSE,
        }
    }

    #[inline]
    pub(crate) fn instance_of(
        &mut self,
        value: &Value,
        tag: Tag,
    ) -> Result<Option<Rc<Instance>>, Halt> {
        match self.look(value)? {
            Value::Data(instance) => {
                Ok(self.program.descends(instance.tag, tag).then(|| instance.clone()))
            }
            unknown @ Value::Unknown(_) => match self.open(unknown) {
                Some((id, open)) if open.kinds.intersects(Kinds::DATA) => {
                    self.refine(id, open, tag)
                }
                _ => Ok(None),
            },
            _ => Ok(None),
        }
    }

    /// Gives `None` if the unknown can be no instance, and otherwise halts.
    fn refine(
        &mut self,
        id: u32,
        mut open: Open,
        wanted: Tag,
    ) -> Result<Option<Rc<Instance>>, Halt> {
        let (program, mut alternatives) = (self.program, Vec::new());
        for tag in program.descendants(wanted) {
            if !self.admits(&open, tag) {
                continue;
            }
            let knowledge = match (program[tag].origin, program[tag].fields) {
                (Origin::Maker(maker), _) => {
                    Knowledge::Delayed(Value::Closure(maker, None), Some(tag))
                }
                (Origin::Free, Some(count)) => {
                    let fields =
                        (0..count).map(|_| self.any_input(Kinds::ANY)).collect::<Result<_, _>>()?;
                    Knowledge::Is(Value::data(tag, self.heap.epoch, fields))
                }
                _ => return Err(Halt::Stuck("an unknown value may be a container of any size")),
            };
            alternatives.push(Alternative::learning(
                id,
                knowledge,
                u32::from(program[tag].fields != Some(0)),
            ));
        }
        if alternatives.is_empty() {
            return Ok(None);
        }
        open.not_tags.push(wanted);
        open.not_tags.sort_unstable();
        alternatives.push(Alternative::learning(id, Knowledge::Open(open), 0));
        Err(Halt::Choice(alternatives))
    }

    /// Whether an open unknown may turn out to be made by this very constructor.
    pub(super) fn admits(&self, open: &Open, tag: Tag) -> bool {
        open.kinds.intersects(Kinds::DATA)
            && self.program[tag].origin != Origin::Hidden
            && !open.not_tags.iter().any(|&excluded| self.program.descends(tag, excluded))
    }

    /// A value that is about to be called: a closure, or something that is no function.
    #[inline]
    pub(crate) fn callee(&mut self, value: &Value) -> Result<Value, Halt> {
        let is_function = self.is(value, Kinds::FUNCTION)? == Term::TRUE;
        match self.look(value)? {
            Value::Unknown(id) if is_function => Err(Halt::Needs(*id)),
            other => Ok(other.clone()),
        }
    }
}
