//! Equality, which on unknown values is unification; and what it means for two values to differ.

use std::rc::Rc;

use casuist_core::Number;
use casuist_core::ir::{Kinds, Origin, Tag};
use casuist_smt::{Domain, Term};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::Inspection;
use super::kinds::kinds_of;
use crate::choice::Halt;
use crate::heap::Cell;
use crate::{Alternative, Instance, Knowledge, Open, Purpose, Value};

/// What must hold for two values to be the same.
pub(crate) struct Unifier {
    pub condition: Term,
    /// Later entries override earlier ones.
    pub learnt: SmallVec<[(u32, Knowledge); 1]>,
    /// An unknown that would have to be computed or expanded to say more.
    pub blocked_on: Option<u32>,
    /// Whether the two may differ though all of the above holds.
    is_vague: bool,
    /// Whether cells were compared, whose contents may change.
    reads_cells: bool,
}

impl Inspection<'_> {
    #[inline]
    pub(super) fn same(&mut self, a: &Value, b: &Value, is_deep: bool) -> Result<Value, Halt> {
        match (a, b) {
            (Value::Text(Kinds::SYMBOL, a), Value::Text(Kinds::SYMBOL, b)) => {
                return Ok(Value::Bool((a == b).into()));
            }
            (Value::Number(a), Value::Number(b)) => {
                return Ok(Value::Bool(self.cx.equal(a, b)));
            }
            _ => {}
        }
        let (is_one, is_clients) =
            (a.is_same(b), [a, b].iter().any(|it| matches!(it, Value::Unknown(_))));
        let (a, b) = (self.heap.resolve(a).clone(), self.heap.resolve(b).clone());
        if !is_deep && !is_one && self.purpose == Purpose::Witness {
            let is_unsure =
                |it: &Value| !self.is_atom(it) && (is_clients || kinds_of(it) == Kinds::STRING);
            self.cx.guesses.identity |= is_unsure(&a) && is_unsure(&b);
        }
        if matches!((&a, &b), (Value::Unknown(a), Value::Unknown(b)) if a == b) {
            // Strings that were found equal have become one unknown, and may yet be two strings.
            let may_be_two = !is_deep && !is_one && self.purpose.is_proof() && !self.is_atom(&a);
            return Ok(Value::Bool(if may_be_two {
                self.cx.fresh(Domain::Bool)
            } else {
                Term::TRUE
            }));
        }
        self.look(&a)?;
        self.look(&b)?;
        let mut unifier = self.unify(&a, &b, is_deep)?;
        if unifier.condition == Term::FALSE {
            return Ok(Value::Bool(Term::FALSE));
        }
        match unifier.blocked_on {
            Some(id) if !self.purpose.is_proof() => return Err(Halt::Needs(id)),
            blocked_on => unifier.is_vague |= blocked_on.is_some(),
        }
        if unifier.learnt.is_empty() {
            let rest = if unifier.is_vague { self.cx.fresh(Domain::Bool) } else { Term::TRUE };
            return Ok(Value::Bool(self.cx.terms.and(unifier.condition, rest)));
        }
        // Two unknowns that are not identical may still be equal.
        let is_lasting = !(unifier.is_vague || unifier.reads_cells)
            && (is_deep || !self.purpose.is_proof() || self.is_atom(&a) || self.is_atom(&b));
        let equal = Alternative { learnt: unifier.learnt, ..Alternative::new(0) };
        let unequal = Alternative { apart: is_lasting.then_some((a, b)), ..Alternative::new(0) };
        Err(Halt::Choice(vec![
            equal.provided(unifier.condition).giving(Value::Bool(Term::TRUE)),
            unequal.giving(Value::Bool(Term::FALSE)),
        ]))
    }

    /// Whether all that is equal to this value is identical to it.
    fn is_atom(&self, value: &Value) -> bool {
        let kinds = self.open(value).map_or_else(|| kinds_of(value), |(_, open)| open.kinds);
        matches!(value, Value::Data(data) if self.is_sole_instance(data))
            || !kinds.intersects(Kinds::DATA | Kinds::STRING | Kinds::FUNCTION)
    }

    pub(crate) fn unify(&mut self, a: &Value, b: &Value, is_deep: bool) -> Result<Unifier, Halt> {
        let mut unifier = Unifier {
            condition: Term::TRUE,
            learnt: SmallVec::new(),
            blocked_on: None,
            is_vague: false,
            reads_cells: false,
        };
        let mut pending: SmallVec<[(Value, Value); 8]> = smallvec![(a.clone(), b.clone())];
        let mut compared_cells = FxHashSet::default();
        while let Some((a, b)) = pending.pop().filter(|_| unifier.condition != Term::FALSE) {
            let (a, b) = (self.walk(&unifier, &a), self.walk(&unifier, &b));
            let condition = match (&a, &b) {
                (Value::Unknown(a), Value::Unknown(b)) if a == b => Term::TRUE,
                // An immutable container holds its values with no cell around them.
                (Value::Cell(cell), other) | (other, Value::Cell(cell))
                    if is_deep && !matches!(other, Value::Cell(_)) =>
                {
                    unifier.reads_cells = true;
                    match self.heap.cells.get(*cell) {
                        Cell::Holds(held, ..) => pending.push((held.clone(), other.clone())),
                        Cell::Shared(_) => unifier.is_vague = true,
                    }
                    Term::TRUE
                }
                (Value::Unknown(id), other) | (other, Value::Unknown(id)) => {
                    self.bind(&mut unifier, *id, other, is_deep)?
                }
                (Value::Bool(a), Value::Bool(b)) => self.cx.terms.equal(*a, *b),
                (Value::Number(a), Value::Number(b)) => self.cx.equal(a, b),
                (Value::Float(a), Value::Float(b)) => {
                    (a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()).into()
                }
                (&Value::FloatTerm(a), &Value::FloatTerm(b)) => {
                    self.cx.terms.on_floats(casuist_smt::FloatOperation::Identical, a, b)
                }
                (&Value::FloatTerm(term), &Value::Float(float))
                | (&Value::Float(float), &Value::FloatTerm(term)) => {
                    self.cx.terms.has_value(term, &casuist_smt::float_bits(float))
                }
                (Value::Complex(a), Value::Complex(b)) => {
                    pending.extend(a.iter().cloned().zip(b.iter().cloned()));
                    Term::TRUE
                }
                (Value::Text(kind, a), Value::Text(other, b)) => {
                    unifier.is_vague |=
                        self.purpose.is_proof() && !is_deep && *kind == Kinds::STRING;
                    (kind == other && a == b).into()
                }
                (Value::Data(a), Value::Data(b)) if Rc::ptr_eq(a, b) => Term::TRUE,
                (one, other) | (other, one)
                    if self.is_disguised(one)
                        && (self.is_disguised(other) || matches!(other, Value::Closure(..))) =>
                {
                    self.cx.guesses.identity = true;
                    unifier.is_vague = true;
                    self.purpose.is_proof().into()
                }
                (Value::Data(a), Value::Data(b))
                    if a.tag != b.tag || a.fields.len() != b.fields.len() =>
                {
                    Term::FALSE
                }
                (Value::Data(a), Value::Data(b)) if self.is_compared_by_fields(a, is_deep) => {
                    pending.extend(a.fields.iter().cloned().zip(b.fields.iter().cloned()).rev());
                    Term::TRUE
                }
                (Value::Cell(a), Value::Cell(b)) if is_deep && a != b => {
                    unifier.reads_cells = true;
                    match (self.heap.cells.get(*a), self.heap.cells.get(*b)) {
                        // Cycles are equal unless something in them differs.
                        _ if !compared_cells.insert((*a, *b)) => {}
                        (Cell::Holds(a, ..), Cell::Holds(b, ..)) => {
                            pending.push((a.clone(), b.clone()))
                        }
                        _ => unifier.is_vague = true,
                    }
                    Term::TRUE
                }
                _ if a.is_same(&b) => Term::TRUE,
                (Value::Closure(a, _), Value::Closure(b, _)) if a != b => Term::FALSE,
                // A proof copies values, and a client may pass one value twice.
                (Value::Data(a), Value::Data(b)) if self.are_both_original(a, b) => Term::FALSE,
                (Value::Data(_), Value::Data(_))
                | (Value::Closure(..), Value::Closure(..))
                | (Value::Cell(_), Value::Cell(_)) => {
                    unifier.is_vague = true;
                    self.purpose.is_proof().into()
                }
                _ => Term::FALSE,
            };
            unifier.condition = self.cx.terms.and(unifier.condition, condition);
        }
        Ok(unifier)
    }

    fn is_compared_by_fields(&self, instance: &Instance, is_deep: bool) -> bool {
        self.program[instance.tag].is_transparent && (is_deep || self.is_sole_instance(instance))
    }

    fn is_sole_instance(&self, instance: &Instance) -> bool {
        instance.fields.is_empty()
            && (instance.tag <= Tag::VOID || !self.program[instance.tag].is_users)
    }

    /// A function of the client's, or one behind a contract: it may be any other function.
    fn is_disguised(&self, value: &Value) -> bool {
        let Value::Data(data) = value else { return false };
        self.program[data.tag].is_callable && !self.program[data.tag].is_rigid
    }

    /// Whether both were made before a proof began to copy values, and by the program itself.
    fn are_both_original(&self, a: &Instance, b: &Instance) -> bool {
        a.born == 0 && b.born == 0 && self.program[a.tag].origin == Origin::Hidden
    }

    fn knowledge<'k>(&'k self, unifier: &'k Unifier, id: u32) -> &'k Knowledge {
        let learnt = unifier.learnt.iter().rev().find(|(other, _)| *other == id);
        learnt.map_or_else(|| self.heap.unknowns.get(id), |(_, knowledge)| knowledge)
    }

    fn walk<'v>(&'v self, unifier: &'v Unifier, mut value: &'v Value) -> Value {
        while let Value::Unknown(id) = value
            && let Knowledge::Is(known) = self.knowledge(unifier, *id)
        {
            value = known;
        }
        value.clone()
    }

    /// Makes an unknown the same as another value, and gives the condition for that.
    fn bind(
        &mut self,
        unifier: &mut Unifier,
        id: u32,
        value: &Value,
        is_deep: bool,
    ) -> Result<Term, Halt> {
        let Knowledge::Open(open) = self.knowledge(unifier, id).clone() else {
            unifier.blocked_on.get_or_insert(id);
            return Ok(Term::TRUE);
        };
        let (mut value, possible) = (value.clone(), kinds_of(value));
        let condition = match &value {
            Value::Unknown(other) => return Ok(self.join(unifier, (id, open), *other, is_deep)),
            Value::Data(instance) if self.program[instance.tag].is_callable => {
                open.kinds.intersects(Kinds::FUNCTION).into()
            }
            _ if !possible.intersects(open.kinds) => return Ok(Term::FALSE),
            Value::Data(instance) if !self.admits(&open, instance.tag) => return Ok(Term::FALSE),
            Value::Data(instance) => {
                let (occurs, has_identity) = self.occurs_check(unifier, id, &value);
                if occurs {
                    return Ok(Term::FALSE);
                }
                // Equal containers need not be one container, so this one is made first.
                if has_identity && self.is_compared_by_fields(instance, is_deep) {
                    if matches!(self.heap.unknowns.get(id), Knowledge::Open(_)) {
                        self.instance_of(&Value::Unknown(id), instance.tag)?;
                    }
                    unifier.is_vague = true;
                    return Ok(Term::TRUE);
                }
                if is_deep && self.purpose.is_proof() {
                    value = self.copy(unifier, &value);
                }
                Term::TRUE
            }
            Value::Text(kind, text) => match open.measure {
                Some(measure) => {
                    let known = self.cx.terms.number(measure_of(*kind, text));
                    self.cx.terms.equal(measure, known)
                }
                None => Term::TRUE,
            },
            _ if possible.is_within(open.kinds) => Term::TRUE,
            _ => self.is_of_one(&value, open.kinds),
        };
        unifier.learnt.push((id, Knowledge::Is(value)));
        Ok(condition)
    }

    fn join(
        &mut self,
        unifier: &mut Unifier,
        (id, open): (u32, Open),
        other: u32,
        is_deep: bool,
    ) -> Term {
        let Knowledge::Open(mut both) = self.knowledge(unifier, other).clone() else {
            unifier.blocked_on.get_or_insert(other);
            return Term::TRUE;
        };
        let kinds = both.kinds & open.kinds;
        if kinds == Kinds::NONE {
            return Term::FALSE;
        }
        self.cx.guesses.constancy |= is_deep && kinds.intersects(Kinds::DATA);
        // Equal values that may hold cells stay two values, of the kinds that they share.
        if is_deep && self.purpose.is_proof() && kinds.intersects(Kinds::DATA) {
            unifier.is_vague = true;
            unifier.learnt.extend([(id, open.within(kinds)), (other, both.within(kinds))]);
            return Term::TRUE;
        }
        both.not_tags.extend(open.not_tags);
        both.not_tags.sort_unstable();
        both.not_tags.dedup();
        let measures = both.measure.zip(open.measure);
        both.measure = both.measure.or(open.measure);
        unifier
            .learnt
            .extend([(other, both.within(kinds)), (id, Knowledge::Is(Value::Unknown(other)))]);
        measures.map_or(Term::TRUE, |(a, b)| self.cx.terms.equal(a, b))
    }

    /// Whether the unknown occurs in a value; and whether that has a cell, or in a proof may have.
    fn occurs_check(&self, unifier: &Unifier, id: u32, value: &Value) -> (bool, bool) {
        let (mut pending, mut has_identity): (SmallVec<[Value; 8]>, _) =
            (smallvec![value.clone()], false);
        while let Some(value) = pending.pop() {
            match self.walk(unifier, &value) {
                Value::Unknown(other) if other == id => return (true, has_identity),
                Value::Data(data) if self.program[data.tag].is_transparent => {
                    pending.extend(data.fields.iter().cloned());
                }
                Value::Cell(_) => has_identity = true,
                Value::Unknown(_) => has_identity |= self.purpose.is_proof(),
                _ => {}
            }
        }
        (false, has_identity)
    }

    /// An equal value that is not identical.
    fn copy(&self, unifier: &Unifier, value: &Value) -> Value {
        match self.walk(unifier, value) {
            Value::Data(data) if self.program[data.tag].is_transparent => {
                let fields = data.fields.iter().map(|field| self.copy(unifier, field));
                Value::data(data.tag, self.heap.epoch, fields.collect())
            }
            other => other,
        }
    }

    /// Checks again the pairs that must differ, and gives what that now asks of the terms.
    pub(crate) fn keep_apart(&mut self) -> Term {
        let (mut pairs, mut condition) = (std::mem::take(&mut self.heap.apart), Term::TRUE);
        pairs.retain(|(a, b)| {
            let Ok(unifier) = self.unify(a, b, true) else { return true };
            let is_open = !unifier.learnt.is_empty() || unifier.blocked_on.is_some();
            if !(is_open || unifier.is_vague || unifier.reads_cells) {
                condition = self.cx.terms.and(condition, !unifier.condition);
            }
            is_open && unifier.condition != Term::FALSE
        });
        self.heap.apart = pairs;
        condition
    }
}

/// See [`Open::measure`].
fn measure_of(kind: Kinds, text: &str) -> Number {
    Number::integer(match (kind, text.chars().next()) {
        (Kinds::CHARACTER, Some(character)) => u32::from(character).into(),
        _ => text.chars().count() as i64,
    })
}
