//! Calls in untyped programs: of any value, with any number of arguments, and in tail position.

use std::rc::Rc;

use casuist_core::ir::{Atom, FunctionId, PointId, Tag};
use smallvec::{SmallVec, smallvec};

use super::Machine;
use super::calls::OUTSIDE;
use crate::choice::Halt;
use crate::state::{Activation, Control, Frame};
use crate::{Event, Request, State, Value};

const MAX_FRAMES: usize = 10_000_000;
/// In a proof: how deep a recursion is followed that decides nothing, that takes a known value
/// apart, and that checks a different contract each time.
const MAX_PLAIN_REPEATS: u32 = 3000;
const MAX_SHRINKING_REPEATS: u32 = 40;
const MAX_UNLIKE_REPEATS: u32 = 12;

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
    pub(super) fn call_untyped(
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
                    return self.call_untyped(state, point, stand_in, smallvec![list]);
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

    /// What answers the user's own recursive calls of a function, if anything.
    fn stand_in(&self, state: &State, function: FunctionId) -> Option<Value> {
        let is_users = state.activation.function.is_some_and(|caller| !self.is_library(caller));
        let is_wanted =
            self.uses_stand_ins && is_users && self.program[function].variadic.is_none();
        state
            .specified
            .iter()
            .find(|(it, _)| is_wanted && *it == function)
            .map(|(_, it)| it.clone())
    }

    /// Whether a function is the library's own.
    pub fn is_library(&self, function: FunctionId) -> bool {
        let first = self.program.points_of(self.program[function].body).last();
        first.is_none_or(|point| !self.program.is_callers(self.program[point].span))
    }

    /// How many calls of this function are under way, or `None` if this one must be summarised.
    ///
    /// Every endless run repeats a function of the user's, or else one of a library's with none of
    /// the user's between. So a library's calls are compared only as far back as the user's last.
    fn unfolding(
        &self,
        state: &State,
        function: FunctionId,
        captures: &[Value],
        arguments: &[Value],
    ) -> Option<u32> {
        let callers = state.frames.iter().rev().filter_map(|frame| match frame {
            Frame::Call { caller, .. } => Some(caller),
            _ => None,
        });
        let is_library = self.is_library(function);
        let mut earlier = std::iter::once(&state.activation)
            .chain(callers)
            .take_while(|it| !is_library || it.function.is_none_or(|it| self.is_library(it)))
            .filter(|it| it.function == Some(function))
            .peekable();
        let Some(last) = earlier.peek() else { return Some(0) };
        let repeats = last.repeats + 1;
        if last.decisions == state.decisions {
            return (repeats < MAX_PLAIN_REPEATS).then_some(repeats);
        }
        let arguments_of = |it: &Activation| &state.slots[it.base..it.base + arguments.len()];
        let rigid = self.first_rigid(state, arguments, captures);
        let like = earlier.find(|it| {
            let captures = it.captures.as_deref().map_or(&[][..], Vec::as_slice);
            self.first_rigid(state, arguments_of(it), captures) == rigid
        });
        let limit = match like {
            None => MAX_UNLIKE_REPEATS,
            Some(like)
                if arguments_of(like)
                    .iter()
                    .zip(arguments)
                    .any(|(old, new)| is_part(new, old, 2)) =>
            {
                MAX_SHRINKING_REPEATS
            }
            Some(_) => 0,
        };
        (repeats < limit).then_some(repeats)
    }

    fn first_rigid(&self, state: &State, arguments: &[Value], captures: &[Value]) -> Option<usize> {
        arguments.iter().chain(captures).find_map(|value| match state.heap.resolve(value) {
            Value::Data(data) if self.program[data.tag].is_rigid => Some(Rc::as_ptr(data) as usize),
            _ => None,
        })
    }
}

/// Whether `part` lies within `whole`, so many fields down at most, with no unknown on the way.
fn is_part(part: &Value, whole: &Value, depth: u32) -> bool {
    let (Value::Data(wanted), Value::Data(whole)) = (part, whole) else { return false };
    let is_it = |field: &Value| match field {
        Value::Data(data) => {
            Rc::ptr_eq(data, wanted) || data.tag == Tag::NIL && wanted.tag == Tag::NIL
        }
        _ => false,
    };
    whole.fields.iter().any(|field| is_it(field) || depth > 1 && is_part(part, field, depth - 1))
}

impl State {
    /// Ends the run, and goes on only to compute what is delayed within its notes.
    pub fn conclude(&mut self) {
        self.clear_stack();
        self.control = Control::Settle;
    }

    pub fn clear_stack(&mut self) {
        (self.frames, self.slots, self.hazards, self.pins) = Default::default();
        (self.activation, self.control) = Default::default();
    }

    /// Answers a [`Request::Recursion`] with the call's result.
    pub fn give(&mut self, value: Value) {
        self.control = Control::Return(value);
    }

    /// Whether a failure here would be caught. What goes wrong while an unknown is computed would
    /// really have gone wrong earlier, so no handler outside sees it.
    pub fn has_handler(&self) -> bool {
        let innermost = self
            .frames
            .iter()
            .rev()
            .find(|it| matches!(it, Frame::Catch(_) | Frame::Join(_) | Frame::Force { .. }));
        matches!(innermost, Some(Frame::Catch(_) | Frame::Join(_)))
    }

    pub fn globals(&self) -> &[Value] {
        &self.globals
    }
}
