//! Loops over summaries: the body runs once for each segment, at an arbitrary index.

use casuist_core::Shape;
use casuist_core::ir::{LoopKind, PointId};
use casuist_smt::{Domain, Term};

use super::Machine;
use crate::state::{Control, Looping, OpenSegment};
use crate::{Hazard, Item, Scalar, State, Value};

impl Machine<'_> {
    pub(super) fn next_segment(&mut self, state: &mut State, mut looping: Box<Looping>) {
        let Value::Summary(summary) = &looping.list else { unreachable!("a summary") };
        let Some(segment) = summary.segments.get(looping.begun) else {
            state.summary_depth -= 1;
            return state.control = Control::Return(self.result_of(*looping));
        };
        looping.begun += 1;
        let segment = self.cx.open_segment(segment);
        let (first, mut is_visited) = (looping.accumulator.clone(), self.cx.is_element(&segment));
        match self.loop_kind(looping.point) {
            _ if segment.range.is_none() => {}
            LoopKind::Fold { shape, .. } => {
                looping.accumulator = self.any_accumulator(state, looping.point, shape);
            }
            // The loop may stop before it gets to this index.
            LoopKind::Any | LoopKind::Find => {
                let is_reached = self.cx.fresh(Domain::Bool);
                is_visited = self.cx.terms.and(is_visited, is_reached);
            }
            LoopKind::Map | LoopKind::Filter => {}
        }
        looping.item = Item { present: is_visited, value: segment.item.value.clone() };
        looping.segment =
            Some(Box::new(OpenSegment { segment, first, before: looping.accumulator.clone() }));
        self.visit(state, looping);
    }

    /// `result` is nothing if the body never returns.
    pub(super) fn end_segment(
        &mut self,
        state: &mut State,
        mut looping: Box<Looping>,
        open: OpenSegment,
        result: Value,
    ) {
        let OpenSegment { mut segment, first, before } = open;
        self.cx.close_segment(&segment);
        match (self.loop_kind(looping.point), result) {
            (LoopKind::Fold { .. }, result) => {
                looping.accumulator = match (segment.range, result) {
                    (_, Value::Nothing) => first,
                    (Some(range), after) => self.cx.fold(range, &first, &before, &after),
                    (None, after) => after,
                };
            }
            (_, Value::Nothing) => {}
            (LoopKind::Map, result) => {
                segment.item.value = result;
                looping.segments.push(segment);
            }
            (kind, result) => {
                let holds = if let Value::Bool(holds) = result { holds } else { Term::TRUE };
                segment.item.present = self.cx.terms.and(segment.item.present, holds);
                if *kind == LoopKind::Find {
                    let earliest =
                        segment.range.map(|it| self.cx.terms.scale(it.index, &(-1).into()));
                    looping.items.push(self.cx.best_of(&segment, earliest));
                }
                if *kind == LoopKind::Filter {
                    looping.segments.push(segment);
                } else {
                    let is_found = self.cx.has_elements(&segment);
                    looping.found = self.cx.terms.or(looping.found, is_found);
                }
            }
        }
        self.next_segment(state, looping);
    }

    fn result_of(&mut self, looping: Looping) -> Value {
        let Looping { list, segments, items, found, accumulator, .. } = looping;
        match self.loop_kind(looping.point) {
            LoopKind::Map => self.cx.summary(list.length(), segments),
            LoopKind::Filter => {
                let length = segments.iter().fold(Scalar::ZERO, |length, segment| {
                    let size = self.cx.size_of(segment);
                    self.cx.add(&length, &size)
                });
                self.cx.summary(length, segments)
            }
            LoopKind::Any => Value::Bool(found),
            LoopKind::Find => {
                let first = self.cx.first_of(items.iter().map(|item| (item.present, &item.value)));
                self.cx.optional(found, first)
            }
            LoopKind::Fold { .. } => accumulator,
        }
    }

    fn any_accumulator(&mut self, state: &mut State, point: PointId, shape: &Shape) -> Value {
        // An unknown function never fails, so it cannot stand for one that the program makes.
        if shape.holds(&|part| matches!(part, Shape::Any | Shape::Function(_))) {
            let limit = self.limit(state, point, "this fold cannot be summarised".into());
            let is_wanted = self.cx.list_bounds.has_summaries();
            let hazard = if is_wanted { Hazard::TooLong(limit) } else { Hazard::Unknown(limit) };
            self.raise(state, Term::TRUE, hazard);
        }
        self.cx.unknown_result(shape, "")
    }
}
