//! Reading and writing the slots of the running call, for the inner loops.

use casuist_core::ir::{Atom, Slot};

use super::Machine;
use crate::{State, Value};

/// Hands a copy of a value to `$take`. The commonest are made where they are to be, since moving
/// a value that has only just been written stalls the processor.
macro_rules! with_copy {
    ($source:expr, |$value:ident| $take:expr) => {{
        let source: &Value = $source;
        if let Some(small) = source.small() {
            let $value = Value::Number(small.into());
            $take
        } else if let Value::Data(data) = source {
            let $value = Value::Data(data.clone());
            $take
        } else {
            let $value = source.clone();
            $take
        }
    }};
}
pub(super) use with_copy;

#[inline(always)]
pub(super) fn overwrite(place: &mut Value, value: Value) {
    if !place.owns_nothing() {
        *place = Value::Nothing;
    }
    std::mem::forget(std::mem::replace(place, value));
}

#[inline(always)]
pub(super) fn store(state: &mut State, slot: Slot, value: Value) {
    overwrite(&mut state.slots[state.activation.base + slot.0 as usize], value);
}

#[inline(always)]
pub(super) fn set_length(slots: &mut Vec<Value>, length: usize) {
    while slots.len() > length {
        match slots.last().is_some_and(Value::owns_nothing) {
            true => std::mem::forget(slots.pop()),
            false => slots.truncate(slots.len() - 1),
        }
    }
    slots.extend((slots.len()..length).map(|_| Value::Nothing));
}

impl Machine<'_> {
    /// Where an atom's value is, unless it must be made.
    #[inline(always)]
    pub(super) fn find<'a>(&'a self, state: &'a State, atom: Atom) -> Option<&'a Value> {
        match atom {
            Atom::Local(slot) => state.slots.get(state.activation.base + slot.0 as usize),
            Atom::Constant(id) => self.constants.get(id.0 as usize),
            Atom::Captured(index) => state.activation.captures.as_ref()?.get(index as usize),
            Atom::Global(index) => state.globals.get(index as usize),
            Atom::Sibling(_) | Atom::Function(_) => None,
        }
    }
}
