//! Throwing a fault to the innermost handler.

use std::rc::Rc;

use casuist_core::FailureKind;
use casuist_core::ir::{Op, PointId};
use casuist_smt::Term;

use super::Machine;
use crate::state::{Control, Frame};
use crate::{Fault, Hazard, Site, SiteCause, State, Value};

impl Machine<'_> {
    /// Goes to the innermost handler, or else fails.
    pub fn throw(&mut self, state: &mut State, fault: Rc<Fault>) {
        state.pins.clear();
        if !state.has_handler() {
            let cause = SiteCause::Raised(
                fault.message.clone().unwrap_or("the program raises an error".into()),
            );
            self.raise(
                state,
                Term::TRUE,
                Hazard::Fails(Site { kind: fault.kind, span: fault.span, cause }),
            );
            state.control = Control::Return(Value::Nothing);
            // One that no handler could see is no result of a summary either.
            let is_forced = state.frames.iter().any(|frame| matches!(frame, Frame::Force { .. }));
            state.fault = (!is_forced).then_some(fault);
            return;
        }
        while let Some(frame) = state.frames.pop() {
            match frame {
                Frame::Call { caller, .. } => {
                    state.slots.truncate(state.activation.base);
                    state.activation = caller;
                }
                Frame::Join(join) => {
                    // Where both sides failed, so does the branch.
                    let failure = self.end_side(state, join, Value::Nothing, Some(fault));
                    return failure.into_iter().for_each(|fault| self.throw(state, fault));
                }
                Frame::Catch(point) => {
                    let Op::Catch { fault: slot, handler, .. } = self.program[point].op else {
                        unreachable!("a catch")
                    };
                    state.slots[state.activation.base + slot.0 as usize] = Value::Fault(fault);
                    return self.open(state, handler);
                }
                _ => {}
            }
        }
    }

    pub(super) fn throw_refusal(&mut self, state: &mut State, point: PointId, why: &str) {
        let (kind, span) = (FailureKind::Primitive, self.place(state, point));
        self.throw(state, Rc::new(Fault { kind, span, message: Some(why.into()), payload: None }));
    }
}
