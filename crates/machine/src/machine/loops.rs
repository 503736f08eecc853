//! Loops over lists, item by item.

use std::rc::Rc;

use casuist_core::ir::{LoopKind, Op, PointId};
use casuist_smt::Term;

use super::{Machine, Mode};
use crate::state::{Control, Frame, Looping, Task};
use crate::{Item, List, State, Value};

impl<'p> Machine<'p> {
    pub(super) fn begin_loop(&mut self, state: &mut State, point: PointId) {
        let Op::Loop { list, .. } = &self.program[point].op else { unreachable!("a loop") };
        self.loop_over(state, point, self.atom(state, *list));
    }

    pub(super) fn loop_over(&mut self, state: &mut State, point: PointId, list: Value) {
        let mut looping = Box::new(Looping {
            point,
            list,
            began: (self.steps, self.cx.terms.size()),
            begun: 0,
            item: Item { present: Term::FALSE, value: Value::Nothing },
            segment: None,
            segments: Vec::new(),
            accumulator: Value::Nothing,
            items: Vec::new(),
            found: Term::FALSE,
        });
        if let LoopKind::Fold { initial, .. } = self.loop_kind(point) {
            looping.accumulator = self.atom(state, *initial);
        }
        match looping.list {
            Value::List(_) => self.next_item(state, looping),
            Value::Summary(_) => {
                state.summary_depth += 1;
                self.next_segment(state, looping);
            }
            _ => self.refuse(state, point, "only a list can be looped over"),
        }
    }

    pub(super) fn begin_iteration(&mut self, state: &mut State) {
        let looping = state.frames.iter().rev().find_map(|frame| match frame {
            Frame::Loop(looping) => Some(looping),
            _ => None,
        });
        let looping = looping.expect("a loop under way");
        let Op::Loop { kind, element, body, .. } = &self.program[looping.point].op else {
            unreachable!("a loop")
        };
        let base = state.activation.base;
        state.slots[base + element.0 as usize] = looping.item.value.clone();
        if let LoopKind::Fold { accumulator, .. } = kind {
            state.slots[base + accumulator.0 as usize] = looping.accumulator.clone();
        }
        self.open(state, *body);
    }

    /// `result` is nothing if the item was absent.
    pub(super) fn end_iteration(
        &mut self,
        state: &mut State,
        mut looping: Box<Looping>,
        result: Value,
    ) {
        if let Some(open) = looping.segment.take() {
            return self.end_segment(state, looping, *open, result);
        }
        let Item { mut present, value } = looping.item.clone();
        let kind = self.loop_kind(looping.point);
        if state.guard.is_none() && !matches!(result, Value::Nothing) {
            // The driver chose a path on which the item is there, and no earlier one was found.
            (present, looping.found) = (Term::TRUE, Term::FALSE);
        }
        match (kind, result) {
            (_, Value::Nothing) => {}
            (LoopKind::Fold { .. }, result) => looping.accumulator = result,
            (LoopKind::Map, result) => looping.items.push(Item { present, value: result }),
            (_, result) => {
                let holds = if let Value::Bool(holds) = result { holds } else { Term::TRUE };
                let present = self.cx.terms.and(present, holds);
                if !matches!(kind, LoopKind::Filter) {
                    looping.found = self.cx.terms.or(looping.found, present);
                }
                if state.guard.is_none() && !matches!(kind, LoopKind::Filter) {
                    looping.items.clear();
                }
                looping.items.extend((present != Term::FALSE).then_some(Item { present, value }));
            }
        }
        self.next_item(state, looping);
    }

    pub(super) fn loop_kind(&self, point: PointId) -> &'p LoopKind {
        let Op::Loop { kind, .. } = &self.program[point].op else { unreachable!("a loop") };
        kind
    }

    fn next_item(&mut self, state: &mut State, mut looping: Box<Looping>) {
        let Value::List(list) = &looping.list else { unreachable!("a list") };
        if let Some(item) = list.items.get(looping.begun).filter(|_| looping.found != Term::TRUE) {
            if self.mode == Mode::Merge && state.guard.is_some() && self.is_too_large(&looping) {
                return self.summarise_loop(state, &looping);
            }
            looping.item = item.clone();
            looping.begun += 1;
            return self.visit(state, looping);
        }
        let items = looping.items;
        state.control = Control::Return(match self.loop_kind(looping.point) {
            // Under a guard an item may have been skipped that is present elsewhere.
            LoopKind::Map if state.guard.is_some() && items.len() == list.items.len() => {
                Value::List(Rc::new(List {
                    items,
                    length: list.length.clone(),
                    is_dense: list.is_dense,
                }))
            }
            LoopKind::Map | LoopKind::Filter => self.cx.list_of(items),
            LoopKind::Any => Value::Bool(looping.found),
            LoopKind::Find => {
                let first = self.cx.first_of(items.iter().map(|item| (item.present, &item.value)));
                self.cx.optional(looping.found, first)
            }
            LoopKind::Fold { .. } => looping.accumulator,
        });
    }

    pub(super) fn visit(&mut self, state: &mut State, looping: Box<Looping>) {
        let condition = match looping.item.value {
            Value::Nothing => Term::FALSE,
            _ => self.cx.terms.and(looping.item.present, !looping.found),
        };
        let (point, skipped) = (looping.point, Task::Give(looping.accumulator.clone()));
        state.frames.push(Frame::Loop(looping));
        self.branch(state, condition, point, [Task::Iteration, skipped]);
    }
}
