//! In a proof: which recursive calls are followed, and which are summarised.

use std::rc::Rc;

use casuist_core::ir::{FunctionId, Tag};

use super::Machine;
use crate::state::{Activation, Frame};
use crate::{State, Value};

/// How deep a recursion is followed that decides nothing, that takes a known value
/// apart, and that checks a different contract each time.
const MAX_PLAIN_REPEATS: u32 = 3000;
const MAX_SHRINKING_REPEATS: u32 = 40;
const MAX_UNLIKE_REPEATS: u32 = 12;

impl Machine<'_> {
    /// What answers the user's own recursive calls of a function, if anything.
    pub(super) fn stand_in(&self, state: &State, function: FunctionId) -> Option<Value> {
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
    pub(super) fn unfolding(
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
