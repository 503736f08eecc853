//! Running the points of dynamic programs: those that look at unknowns, or steer a search.

use std::rc::Rc;

use casuist_core::ir::{Atom, BlockId, Dynamic, Kinds, Op, PointId, Primitive};
use casuist_smt::{Domain, Term};
use smallvec::SmallVec;

use super::Machine;
use crate::choice::{Halt, refuse};
use crate::heap::Cell;
use crate::primitive::Inspection;
use crate::state::{Control, Frame};
use crate::{
    Alternative, Event, Fault, Hazard, Knowledge, Purpose, Request, State, Value, kinds_of,
};

const MAX_CELLS: u32 = 30_000_000;
const MAX_PRINTED_BYTES: usize = 256 << 20;

impl Machine<'_> {
    #[inline]
    pub(super) fn inspection<'a>(&'a mut self, state: &'a mut State) -> Inspection<'a> {
        Inspection {
            program: self.program,
            purpose: self.purpose,
            cx: &mut self.cx,
            heap: &mut state.heap,
            pins: &state.pins,
            units: &self.units,
        }
    }

    /// The value of a dynamic primitive. For any other point, makes sure that it can be run.
    #[inline(never)]
    pub(super) fn prepare(
        &mut self,
        state: &mut State,
        point: PointId,
        op: &Op,
    ) -> Result<Option<Value>, Halt> {
        match op {
            Op::Primitive(Primitive::Dynamic(primitive), operands) => match &operands[..] {
                [a] => self.dynamic(state, point, *primitive, &[self.atom(state, *a)]),
                [a, b] => self.dynamic(
                    state,
                    point,
                    *primitive,
                    &[self.atom(state, *a), self.atom(state, *b)],
                ),
                all => self.dynamic(state, point, *primitive, &self.atoms::<Vec<_>>(state, all)),
            }
            .map(Some),
            _ if self.purpose == Purpose::Run && !matches!(op, Op::Apply { .. }) => Ok(None),
            Op::If { condition, .. } | Op::Assert(condition) => {
                let condition = self.atom(state, *condition);
                self.inspection(state).is(&condition, Kinds::FALSE).map(|_| None)
            }
            Op::Call { callee, .. } | Op::Sibling { of: callee, .. } => {
                let callee = self.atom(state, *callee);
                self.inspection(state).callee(&callee).map(|_| None)
            }
            Op::Apply { callee, list } => self.spread(state, *callee, *list).map(|_| None),
            Op::Primitive(_, operands) => {
                let operands: SmallVec<[Value; 3]> = self.atoms(state, operands);
                let is_boolean = matches!(
                    op,
                    Op::Primitive(
                        Primitive::Not | Primitive::And | Primitive::Or | Primitive::Xor,
                        _
                    )
                );
                operands
                    .iter()
                    .filter(|_| is_boolean)
                    .try_for_each(|it| self.inspection(state).is(it, Kinds::FALSE).map(drop))?;
                Ok(None)
            }
            _ => Ok(None),
        }
    }

    #[inline]
    fn dynamic(
        &mut self,
        state: &mut State,
        point: PointId,
        primitive: Dynamic,
        operands: &[Value],
    ) -> Result<Value, Halt> {
        if self.uses_stand_ins {
            self.has_made_floats |=
                matches!(primitive, Dynamic::ToFloat | Dynamic::Float(_) | Dynamic::TextToNumber)
                    || operands.iter().any(|it| kinds_of(it).intersects(Kinds::INEXACT));
        }
        match self.is_solver_aided {
            true => self.lifted(state, point, primitive, operands),
            false => self.apply_or_act(state, point, primitive, operands),
        }
    }

    #[inline]
    pub(super) fn apply_or_act(
        &mut self,
        state: &mut State,
        point: PointId,
        primitive: Dynamic,
        operands: &[Value],
    ) -> Result<Value, Halt> {
        match self.inspection(state).apply(primitive, operands) {
            Err(Halt::Control) => self.act(state, point, primitive, operands),
            result => result,
        }
    }

    /// The primitives that need more than the heap, unless the driver must be asked.
    fn act(
        &mut self,
        state: &mut State,
        point: PointId,
        primitive: Dynamic,
        operands: &[Value],
    ) -> Result<Value, Halt> {
        use Dynamic as D;
        match (primitive, operands) {
            (D::NewCell, _) if state.heap.cells.count() >= MAX_CELLS => {
                return Err(Halt::Stuck("the run makes too many mutable cells"));
            }
            (D::NewCell, [value]) => {
                let made = match self.purpose.is_proof() {
                    true => self.place(state, point),
                    false => self.program[point].span,
                };
                return Ok(Value::Cell(state.heap.cells.push(Cell::Holds(
                    value.clone(),
                    made,
                    point,
                ))));
            }
            (D::NewCells(tag), [count, value]) => {
                let count = self.inspection(state).small_integer(count)?;
                if count > i64::from(MAX_CELLS - state.heap.cells.count()) {
                    return Err(Halt::Stuck("the run makes too many mutable cells"));
                }
                let cells = (0..count)
                    .map(|_| self.act(state, point, D::NewCell, std::slice::from_ref(value)));
                let cells = cells.collect::<Result<_, _>>()?;
                return Ok(Value::data(tag, state.heap.epoch, cells));
            }
            (D::Global(index), []) => {
                let global = state.globals.get(index as usize).cloned();
                return global
                    .map_or_else(|| refuse("a variable is used before its definition"), Ok);
            }
            (D::Input, []) => return Ok(self.next_input(state)),
            (D::Unspecified, [count, Value::Text(_, what)]) if self.purpose == Purpose::Run => {
                let count = self.inspection(state).small_integer(count)?;
                let Some(mut open) = self.unspecified.take() else {
                    return Ok(Value::Number(0.into()));
                };
                open.first.get_or_insert_with(|| self.limit(state, point, what.to_string()));
                return Ok(Value::Number(self.unspecified.insert(open).choose(count).into()));
            }
            (D::Accepted, []) => self.has_accepted = true,
            (D::Rewind, []) => state.inputs_read = 0,
            (D::Place, []) => return Ok(Value::Place(self.place(state, point))),
            (D::Print, [text]) => match state.heap.resolve(text) {
                _ if self.printed.len() > MAX_PRINTED_BYTES => {
                    return Err(Halt::Stuck("the run prints more than 256 MB"));
                }
                Value::Text(_, text) if self.purpose == Purpose::Run => self.printed.push_str(text),
                _ => {}
            },
            (D::Note, [value]) if self.purpose == Purpose::Witness => {
                state.notes.push(value.clone())
            }
            (D::Note, _) => {}
            (D::SolverAided(_), _) => {
                return Err(Halt::Stuck(
                    "a program with symbolic values of its own can only be run",
                ));
            }
            (D::Forget | D::Specify, _) if !self.purpose.is_proof() => {}
            (D::Throw(_), [_, _, place]) => {
                self.inspection(state).look(place)?;
                return Err(Halt::Control);
            }
            (D::Rethrow, [fault]) => {
                self.inspection(state).fault(fault)?;
                return Err(Halt::Control);
            }
            (D::WriteCell | D::Abandon | D::Doubt | D::Forget | D::Specify, _) => {
                return Err(Halt::Control);
            }
            _ => return refuse("an operation is given the wrong number of operands"),
        }
        Ok(self.units[1].clone())
    }

    fn next_input(&mut self, state: &mut State) -> Value {
        let given = state.frames.iter().find_map(|frame| match frame {
            Frame::Entry { inputs, .. } => inputs.first(),
            _ => None,
        });
        // A call that a proof has summarised may have read any number of them.
        let input = match given.filter(|_| state.heap.epoch == 0) {
            Some(Value::List(list)) => list
                .items
                .get(state.inputs_read)
                .map_or(Value::Number(0.into()), |item| item.value.clone()),
            _ if self.purpose == Purpose::Run => Value::Number(0.into()),
            _ => match state.notes.get(state.inputs_read) {
                Some(earlier) => earlier.clone(),
                None => Value::Number(self.cx.fresh_number(Domain::Offset)),
            },
        };
        if self.purpose == Purpose::Witness && state.inputs_read == state.notes.len() {
            state.notes.push(input.clone());
        }
        state.inputs_read += 1;
        input
    }

    pub(super) fn halt(
        &mut self,
        state: &mut State,
        block: BlockId,
        point: PointId,
        halt: Halt,
    ) -> Option<Event> {
        state.control = Control::Run { block, next: point };
        let request = match halt {
            Halt::Fails(kind, what) => {
                let span = self.place(state, point);
                self.throw(
                    state,
                    Rc::new(Fault { kind, span, message: Some(what.into()), payload: None }),
                );
                return None;
            }
            Halt::Stuck(reason) => {
                self.give_up(state, point, reason);
                return None;
            }
            Halt::Needs(unknown) => return self.force(state, point, unknown),
            Halt::Choice(alternatives) => Request::Choice { alternatives, is_sample: false, point },
            Halt::Sample(alternatives) => Request::Choice { alternatives, is_sample: true, point },
            Halt::Pin(term) => Request::Pin { term, point },
            Halt::Control => self.ask(state, block, point)?,
        };
        Some(Event::Request(request))
    }

    fn ask(&mut self, state: &mut State, block: BlockId, point: PointId) -> Option<Request> {
        let Op::Primitive(Primitive::Dynamic(primitive), operands) = &self.program[point].op else {
            unreachable!("only a primitive asks")
        };
        let resolved = |&atom| state.heap.resolve(&self.atom(state, atom)).clone();
        let operands: Vec<Value> = operands.iter().map(resolved).collect();
        let text = |value: &Value| match value {
            Value::Text(_, text) => Some(text.clone()),
            _ => None,
        };
        if let Dynamic::SolverAided(_) = primitive {
            return Some(Request::Solve(self.query(&operands)));
        }
        self.bind(state, block, point, self.units[1].clone());
        let fault = match (primitive, &operands[..]) {
            (Dynamic::Throw(kind), [payload, message, place]) => {
                let span =
                    if let Value::Place(span) = place { *span } else { self.place(state, point) };
                Rc::new(Fault {
                    kind: *kind,
                    span,
                    message: text(message),
                    payload: Some(payload.clone()),
                })
            }
            (Dynamic::Rethrow, [Value::Fault(fault)]) => fault.clone(),
            (Dynamic::WriteCell, [Value::Cell(cell), value]) => {
                let Cell::Shared(class) = *state.heap.cells.get(*cell) else { return None };
                return Some(Request::Share { class, value: value.clone() });
            }
            (Dynamic::Forget, _) => return Some(Request::Forget(operands)),
            (Dynamic::Specify, [Value::Closure(function, None), stand_in]) => {
                state.specified.push((*function, stand_in.clone()));
                return None;
            }
            (Dynamic::Specify, _) => return None,
            (Dynamic::Doubt, [reason]) => {
                let reason = text(reason).unwrap_or_default().to_string();
                return Some(Request::Doubt(self.limit(state, point, reason)));
            }
            _ => return Some(Request::Abandon),
        };
        self.throw(state, fault);
        None
    }

    /// Whether the user's code has a float in it, or a run with stand-ins has computed with one.
    pub fn has_met_floats(&self) -> bool {
        fn has_float(value: &Value) -> bool {
            kinds_of(value).intersects(Kinds::INEXACT)
                || matches!(value, Value::Data(data) if data.fields.iter().any(has_float))
        }
        let program = self.program;
        let operands = program
            .points
            .iter()
            .filter(|it| program.is_users(it.span))
            .flat_map(|it| it.op.atoms());
        let mut atoms = operands.chain(program.blocks.iter().map(|block| block.result));
        self.has_made_floats || atoms.any(|atom| matches!(atom, Atom::Constant(id) if has_float(&self.constants[id.0 as usize])))
    }

    pub(super) fn give_up(&mut self, state: &mut State, point: PointId, reason: &str) {
        let limit = self.limit(state, point, reason.into());
        self.raise(state, Term::TRUE, Hazard::Unknown(limit));
        state.control = Control::Return(Value::Nothing);
    }

    /// Computes an unknown that is needed, and then goes on as the state would have.
    pub(super) fn force(
        &mut self,
        state: &mut State,
        point: PointId,
        unknown: u32,
    ) -> Option<Event> {
        let (callee, tag) = match state.heap.unknowns.get(unknown) {
            Knowledge::Abstract(class) => {
                return Some(Event::Request(Request::Expand { unknown, class: *class }));
            }
            Knowledge::Delayed(callee, tag) => (callee.clone(), *tag),
            _ => match self.program.function_maker {
                Some(maker) => (Value::Closure(maker, None), None),
                None => {
                    self.give_up(state, point, "an unknown function is called");
                    return None;
                }
            },
        };
        if let Value::Unknown(thunk) = *state.heap.resolve(&callee) {
            return self.force(state, point, thunk);
        }
        if state
            .frames
            .iter()
            .any(|it| matches!(it, Frame::Force { unknown: other, .. } if *other == unknown))
        {
            self.give_up(
                state,
                point,
                "an unknown value is needed in order to make that same value",
            );
            return None;
        }
        let (resume, pins) =
            (Box::new(std::mem::take(&mut state.control)), std::mem::take(&mut state.pins));
        state.frames.push(Frame::Force { unknown, resume, pins });
        let arguments = tag.map(|tag| Value::Number(i64::from(tag.0).into())).into_iter().collect();
        self.call_dynamic(state, point, callee, arguments)
    }

    /// Takes an alternative, and gives what it asks of the terms.
    #[must_use]
    pub fn choose(&mut self, state: &mut State, alternative: Alternative) -> Term {
        let Alternative { condition, learnt, apart, pin, gives, .. } = alternative;
        let has_learnt = !learnt.is_empty();
        for (unknown, knowledge) in learnt {
            *state.heap.unknowns.get_mut(unknown) = knowledge;
        }
        let kept_apart = match has_learnt && !state.heap.apart.is_empty() {
            true => self.inspection(state).keep_apart(),
            false => Term::TRUE,
        };
        state.heap.apart.extend(apart);
        state.pins.extend(pin);
        gives.into_iter().for_each(|value| self.give_result(state, value));
        self.cx.terms.and(condition, kept_apart)
    }

    /// Ends the point that waits for the driver.
    pub(super) fn give_result(&self, state: &mut State, value: Value) {
        if let Control::Run { block, next } = state.control {
            state.pins.clear();
            self.bind(state, block, next, value);
        }
    }

    /// Computes the next delayed unknown within the notes; with none left, the run is over.
    pub(super) fn finish_notes(&mut self, state: &mut State) -> Option<Event> {
        let mut pending: Vec<&Value> = state.notes.iter().rev().collect();
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(value) = pending.pop() {
            match state.heap.resolve(value) {
                Value::Data(data)
                    if !self.program[data.tag].is_rigid && seen.insert(Rc::as_ptr(data)) =>
                {
                    pending.extend(data.fields.iter().rev());
                }
                &Value::Unknown(id)
                    if matches!(state.heap.unknowns.get(id), Knowledge::Delayed(..)) =>
                {
                    state.control = Control::Settle;
                    return self.force(state, super::calls::OUTSIDE, id);
                }
                _ => {}
            }
        }
        None
    }
}
