//! Calls in dynamic programs: of any value, with any number of arguments, and in tail position.

use std::rc::Rc;

use casuist_core::ir::{Atom, FunctionId, PointId};
use smallvec::{SmallVec, smallvec};

use super::Machine;
use super::calls::OUTSIDE;
use crate::choice::Halt;
use crate::state::{Activation, Frame};
use crate::{Event, Request, State, Value};

pub(super) const MAX_FRAMES: usize = 10_000_000;

type Arguments = SmallVec<[Value; 4]>;

impl Machine<'_> {
    /// The callee of an [`casuist_core::ir::Op::Apply`], its first arguments and the list of the
    /// others, which is left whole if the callee takes any number.
    pub(super) fn spread(
        &mut self,
        state: &mut State,
        callee: Atom,
        list: Atom,
    ) -> Result<(Value, Vec<Value>, Value), Halt> {
        let (program, callee, list) =
            (self.program, self.atom(state, callee), self.atom(state, list));
        let mut inspection = self.inspection(state);
        let callee = inspection.callee(&callee)?;
        let needed = match &callee {
            Value::Closure(function, _) => match program[*function].variadic {
                Some(mask) if mask < 0 => {
                    (64 - mask.leading_ones()).max(program[*function].arity - 1) as usize
                }
                Some(_) => 64,
                None => program[*function].arity as usize + 1,
            },
            _ => usize::MAX,
        };
        let (arguments, rest) = inspection.take(&list, needed)?;
        Ok((callee, arguments, rest))
    }

    pub(super) fn apply_to_list(
        &mut self,
        state: &mut State,
        point: PointId,
        callee: Atom,
        list: Atom,
    ) -> Option<Event> {
        let Ok((callee, arguments, rest)) = self.spread(state, callee, list) else {
            unreachable!("the point was prepared")
        };
        self.call_with_rest(state, point, callee, arguments.into(), Some(rest))
    }

    #[inline]
    pub(super) fn call_dynamic(
        &mut self,
        state: &mut State,
        point: PointId,
        callee: Value,
        arguments: Arguments,
    ) -> Option<Event> {
        self.call_with_rest(state, point, callee, arguments, None)
    }

    #[inline]
    fn call_with_rest(
        &mut self,
        state: &mut State,
        point: PointId,
        callee: Value,
        mut arguments: Arguments,
        rest: Option<Value>,
    ) -> Option<Event> {
        let born = state.heap.epoch;
        let callee = match callee {
            Value::Unknown(_) => state.heap.resolve(&callee).clone(),
            known => known,
        };
        let (id, captures) = match (callee, self.program.call_other) {
            (Value::Closure(id, captures), _) => (id, captures),
            (other, Some(id)) => {
                arguments = smallvec![
                    other,
                    Value::chain(arguments.into_iter(), self.units[0].clone(), born)
                ];
                (id, None)
            }
            _ => {
                self.throw_refusal(state, point, "only a function can be called");
                return None;
            }
        };
        let function = &self.program[id];
        let is_accepted = match function.variadic {
            Some(mask) => mask >> arguments.len().min(63) & 1 == 1,
            None => arguments.len() == function.arity as usize,
        };
        if !is_accepted {
            let name =
                function.name.as_ref().map_or("a function".into(), |name| format!("`{name}`"));
            let why = format!("{name} is called with the wrong number of arguments");
            self.throw_refusal(state, point, &why);
            return None;
        }
        if function.variadic.is_some() {
            let fixed = (function.arity as usize - 1).min(arguments.len());
            let tail = rest.unwrap_or_else(|| self.units[0].clone());
            let others = Value::chain(arguments.drain(fixed..), tail, born);
            arguments.push(others);
        }
        let mut repeats = 0;
        if self.purpose.is_proof() {
            let Some(count) = self.unfolding(
                state,
                id,
                captures.as_deref().map_or(&[], Vec::as_slice),
                &arguments,
            ) else {
                if let Some(stand_in) = self.stand_in(state, id) {
                    let list = Value::chain(arguments.into_iter(), self.units[0].clone(), born);
                    return self.call_dynamic(state, point, stand_in, smallvec![list]);
                }
                let (callee, place) = (Value::Closure(id, captures), self.place(state, point));
                return Some(Event::Request(Request::Recursion {
                    callee,
                    arguments: arguments.into_vec(),
                    place,
                }));
            };
            repeats = count;
        }
        self.begin_call(state, point, (id, captures), arguments, repeats);
        None
    }

    #[inline]
    fn begin_call(
        &mut self,
        state: &mut State,
        point: PointId,
        (function, captures): (FunctionId, Option<Rc<Vec<Value>>>),
        arguments: Arguments,
        repeats: u32,
    ) {
        let mut activation = Activation {
            base: state.slots.len(),
            captures,
            function: Some(function),
            decisions: state.decisions,
            repeats,
            began: 0,
        };
        let is_full = state.frames.len() >= MAX_FRAMES;
        match state.frames.last_mut() {
            // A proof finds recursion by looking at the stack.
            Some(Frame::Call { point: called_at, .. }) if !self.purpose.is_proof() => {
                if self.program.is_callers(self.program.span_of(point)) {
                    *called_at = point;
                }
                activation.base = state.activation.base;
                state.slots.truncate(activation.base);
                state.activation = activation;
            }
            _ if is_full => return self.give_up(state, point, "the recursion is too deep"),
            _ => {
                let caller = std::mem::replace(&mut state.activation, activation);
                state.frames.push(Frame::Call { caller, point });
            }
        }
        let function = &self.program[function];
        state.slots.extend(arguments);
        state.slots.resize(state.activation.base + function.slots as usize, Value::Nothing);
        self.open(state, function.body);
    }

    /// Makes a state whose stack is empty run the call of a [`Request::Recursion`].
    pub fn begin_summary(&mut self, state: &mut State, callee: Value, arguments: Vec<Value>) {
        if let Value::Closure(function, captures) = callee {
            self.begin_call(state, OUTSIDE, (function, captures), arguments.into(), 0);
        }
    }
}
