//! What a merge does about a formula that grows too large.

use casuist_core::ir::PointId;

use super::Machine;
use super::calls::OUTSIDE;
use crate::state::{Frame, Looping};
use crate::{Limit, State, Value};

/// The most that one loop may be heading for: about half a second's work, either way.
const MAX_LOOP_TERMS: usize = 400_000;
const MAX_LOOP_STEPS: u64 = 4_000_000;

/// A loop with fewer items left is finished, however large its body is.
const MIN_ITEMS_LEFT: usize = 16;

impl Machine<'_> {
    /// Judged by its iterations so far. A loop that makes no terms is run to its end.
    pub(super) fn is_too_large(&self, looping: &Looping) -> bool {
        let Value::List(list) = &looping.list else { return false };
        let (done, all) = (looping.begun, list.items.len());
        let (steps, terms) = (self.steps - looping.began.0, self.cx.terms.size() - looping.began.1);
        done >= 2
            && all - done >= MIN_ITEMS_LEFT
            && terms >= done
            && (terms / done * all > MAX_LOOP_TERMS
                || steps / done as u64 * all as u64 > MAX_LOOP_STEPS)
    }

    /// Starts the loop again, over a summary of its list. The hazards of the iterations so far
    /// are real, so they can stay.
    pub(super) fn summarise_loop(&mut self, state: &mut State, looping: &Looping) {
        let reason = "this loop is too large to follow element by element, and its summary decides \
                      too little; shorten its list, or assume bounds on what it is built from";
        let limit = self.limit(state, looping.point, reason.into());
        self.cx.summarised_loop.get_or_insert(limit);
        let summary = self.cx.shuffled(&looping.list);
        self.loop_over(state, looping.point, summary);
    }

    /// The outermost loop that is under way, or else the outermost call.
    pub fn growing_expression(&self, state: &State) -> Limit {
        let is_users = |point: &PointId| {
            *point != OUTSIDE && self.program.is_callers(self.program.span_of(*point))
        };
        let loops = state.frames.iter().filter_map(|frame| match frame {
            Frame::Loop(looping) => Some(looping.point),
            _ => None,
        });
        let calls = state.frames.iter().filter_map(|frame| match frame {
            Frame::Call { point, .. } => Some(*point),
            _ => None,
        });
        let point = loops.chain(calls).find(is_users).unwrap_or(OUTSIDE);
        let reason = "the formula grows too large here, so the code from here on is not searched; \
                      bound the lists, fix some inputs, or check what this calls by itself";
        Limit { span: self.program.span_of(point), reason: reason.into() }
    }
}
