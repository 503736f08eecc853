//! The primitives in a solver-aided run: over guarded unions, and over terms that keep their shape.

use casuist_core::ir::{Dynamic, Kinds, PointId, Primitive, Requirement, Tag};
use casuist_core::{FailureKind, Number};
use casuist_smt::Term;
use smallvec::SmallVec;

use super::Machine;
use crate::choice::{Halt, refuse};
use crate::primitive::{is_symbolic, kinds_of};
use crate::union::{is_nil, spine, term_of, value_of};
use crate::{Concern, State, Value};

impl Machine<'_> {
    pub(super) fn lifted(
        &mut self,
        state: &mut State,
        point: PointId,
        primitive: Dynamic,
        operands: &[Value],
    ) -> Result<Value, Halt> {
        use Dynamic as D;
        if let (D::WriteCell, [Value::Cell(cell), value]) = (primitive, operands) {
            state.write(*cell, value.clone());
            return Ok(self.units[1].clone());
        }
        let is_plain = |value: &Value| !is_symbolic(value) && !matches!(value, Value::Term(_));
        let inspected = &operands[..primitive.inspected_operands().min(operands.len())];
        match (primitive, operands) {
            (D::Equal, [a, b]) => return Ok(Value::Bool(self.alike(state, a, b, true))),
            (D::Construct(Tag::PAIR), [first, Value::Union(lists)])
                if lists.iter().any(|it| is_nil(spine(&it.1).1)) =>
            {
                let longer = |(guard, rest): &(Term, Value)| {
                    (*guard, Value::data(Tag::PAIR, 0, [first.clone(), rest.clone()].into()))
                };
                return Ok(self.uniter().gather(lists.iter().map(longer).collect()));
            }
            (D::IsClosure | D::IsBuiltIn, [Value::Union(_)]) => {
                return Ok(Value::Bool(Term::FALSE));
            }
            (D::SolverAided(operation), _)
                if !inspected.iter().any(|it| matches!(it, Value::Union(_))) =>
            {
                return self.solver_aided(state, point, operation, operands);
            }
            _ if inspected.iter().all(is_plain) => {
                return self.apply_or_act(state, point, primitive, operands);
            }
            _ if !primitive.is_lifted() && inspected.iter().any(is_symbolic) => {
                self.warn(state, point, "a symbolic value reaches an operation that is not lifted");
                return refuse("a concrete value is needed here");
            }
            _ => {}
        }
        match inspected.iter().position(|it| matches!(it, Value::Union(_))) {
            Some(at) => self.over_members(state, point, primitive, operands, at),
            None => self.on_terms(state, point, primitive, operands),
        }
    }

    pub(super) fn warn(&mut self, state: &State, point: PointId, reason: &str) {
        self.concerns.push(Concern {
            condition: Term::TRUE,
            limit: self.limit(state, point, reason.into()),
        });
    }

    /// A member on which the primitive fails is asserted not to be the one.
    fn over_members(
        &mut self,
        state: &mut State,
        point: PointId,
        primitive: Dynamic,
        operands: &[Value],
        at: usize,
    ) -> Result<Value, Halt> {
        let Value::Union(members) = &operands[at] else { unreachable!("a union") };
        let (outer, mut results, mut failure) = (state.guard, Vec::new(), None);
        let mut operands: SmallVec<[Value; 3]> = operands.into();
        for (guard, member) in members.iter() {
            if self.is_ruled_out(state, *guard) {
                continue;
            }
            if let (Dynamic::WriteCell, Value::Cell(cell)) = (primitive, member) {
                let merged = self.uniter().merge(*guard, &operands[1], &state.heap.held(*cell));
                state.write(*cell, merged);
                results.push((*guard, self.units[1].clone()));
                continue;
            }
            operands[at] = member.clone();
            state.guard = Some(self.cx.terms.and(state.guard(), *guard));
            match self.lifted(state, point, primitive, &operands) {
                Ok(result) => results.push((*guard, result)),
                Err(halt @ Halt::Fails(..)) => {
                    self.require(state, Term::FALSE, false);
                    failure = Some(halt);
                }
                Err(other) => return Err(other),
            }
            state.guard = outer;
        }
        match self.uniter().gather(results) {
            Value::Nothing => {
                Err(failure.unwrap_or(Halt::Fails(FailureKind::Assertion, "no path leads here")))
            }
            value => Ok(value),
        }
    }

    fn on_terms(
        &mut self,
        state: &mut State,
        point: PointId,
        primitive: Dynamic,
        operands: &[Value],
    ) -> Result<Value, Halt> {
        use Dynamic as D;
        let name = match (primitive, operands) {
            (D::Identical, [a, b]) => return Ok(Value::Bool(self.alike(state, a, b, false))),
            (D::Is(kinds), [number @ Value::Number(_)])
                if kinds.intersects(Kinds::INTEGER) != kinds.intersects(Kinds::FRACTION) =>
            {
                let is_whole = self.operate("is_int", std::slice::from_ref(number))?;
                return Ok(Value::Bool(is_whole.signed(kinds.intersects(Kinds::INTEGER))));
            }
            (D::PartAt, [Value::Data(data), index]) => {
                let mut members = Vec::new();
                for (at, field) in (0..).zip(&data.fields) {
                    members.push((
                        self.operate("=", &[Value::Number(at.into()), index.clone()])?,
                        field.clone(),
                    ));
                }
                let is_within =
                    self.cx.terms.any(&members.iter().map(|it| it.0).collect::<Vec<_>>());
                self.insist(state, is_within, FailureKind::Primitive, "the index is out of range")?;
                return Ok(self.uniter().gather(members));
            }
            (D::ToExact | D::ToFloat | D::RealPart, [number @ Value::Number(_)]) => {
                return Ok(number.clone());
            }
            (D::ImaginaryPart, [Value::Number(_)]) => return Ok(Value::Number(0.into())),
            (D::Subtract, [a, b]) => {
                let negated = self.operate("-", std::slice::from_ref(b))?;
                return self.on_terms(
                    state,
                    point,
                    D::Add,
                    &[a.clone(), value_of(&self.cx.terms, negated)],
                );
            }
            (D::Add, _) => "+",
            (D::Multiply, _) => "*",
            (D::Divide, _) => "/",
            (D::Quotient, _) => "quotient",
            (D::Remainder, _) => "remainder",
            (D::Modulo, _) => "modulo",
            (D::Less, _) => "<",
            (D::AtMost, _) => "<=",
            (D::NumberEqual, _)
                if operands.iter().all(|it| kinds_of(it).is_within(Kinds::REAL)) =>
            {
                "="
            }
            (D::NumberEqual, _) => return refuse("a real number is needed here"),
            (D::Floor, _) => "to_int",
            _ => return self.apply_or_act(state, point, primitive, operands),
        };
        let result = self.operate(name, operands)?;
        for &requirement in Primitive::Dynamic(primitive).requirements() {
            let is_met = match requirement {
                Requirement::Whole(at) => self.operate("is_int", &operands[at..=at])?,
                Requirement::NotZero(at) => !self
                    .operate("=", &[Value::Number(Number::ZERO.into()), operands[at].clone()])?,
            };
            let (kind, what) = requirement.failure();
            self.insist(state, is_met, kind, what)?;
        }
        Ok(value_of(&self.cx.terms, result))
    }

    pub(super) fn operate(&mut self, name: &str, operands: &[Value]) -> Result<Term, Halt> {
        let terms = &mut self.cx.terms;
        let operands: Option<SmallVec<[Term; 3]>> =
            operands.iter().map(|it| term_of(terms, it)).collect();
        let Some(operands) = operands else {
            return refuse("a boolean, a real number or a bitvector is needed here");
        };
        terms.operate(name, &operands).or_else(refuse)
    }

    fn insist(
        &mut self,
        state: &mut State,
        condition: Term,
        kind: FailureKind,
        what: &'static str,
    ) -> Result<(), Halt> {
        if condition == Term::FALSE {
            return Err(Halt::Fails(kind, what));
        }
        self.require(state, condition, false);
        Ok(())
    }

    /// Numbers are compared whatever their exactness, and transparent instances by their parts;
    /// through cells only if `is_deep`.
    pub(super) fn alike(&mut self, state: &State, a: &Value, b: &Value, is_deep: bool) -> Term {
        let (mut pending, mut parts) = (vec![(a.clone(), b.clone())], Vec::new());
        let mut compared_cells = rustc_hash::FxHashSet::default();
        while let Some((a, b)) = pending.pop().filter(|_| parts.last() != Some(&Term::FALSE)) {
            match (&a, &b) {
                _ if a.is_same(&b) => {}
                (Value::Union(members), other) | (other, Value::Union(members)) => {
                    let mut ways = Vec::new();
                    for (guard, member) in members.iter() {
                        let is_same = self.alike(state, member, other, is_deep);
                        ways.push(self.cx.terms.and(*guard, is_same));
                    }
                    parts.push(self.cx.terms.any(&ways));
                }
                (Value::Cell(x), Value::Cell(y)) if is_deep && !compared_cells.insert((*x, *y)) => {
                }
                (Value::Cell(_), _) | (_, Value::Cell(_)) if is_deep => {
                    let inside = |it: &Value| {
                        if let Value::Cell(cell) = it { state.heap.held(*cell) } else { it.clone() }
                    };
                    pending.push((inside(&a), inside(&b)));
                }
                (Value::Data(a), Value::Data(b))
                    if (a.tag, a.fields.len()) == (b.tag, b.fields.len())
                        && self.program[a.tag].is_transparent =>
                {
                    pending.extend(a.fields.iter().cloned().zip(b.fields.iter().cloned()).rev());
                }
                (Value::Text(kind, a), Value::Text(other, b)) => {
                    parts.push((kind == other && a == b).into())
                }
                (Value::Float(a), Value::Float(b)) => {
                    parts.push((a == b || a.is_nan() && b.is_nan()).into())
                }
                (Value::Complex(a), Value::Complex(b)) => {
                    pending.extend(a.iter().cloned().zip(b.iter().cloned()))
                }
                _ => parts.push(self.operate("=", &[a, b]).unwrap_or(Term::FALSE)),
            }
        }
        self.cx.terms.all(&parts)
    }
}
