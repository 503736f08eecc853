//! SolverAided runs: both sides of a branch on a term are run, and their values and cells are merged.
//!
//! A side that fails is asserted not to be taken, and its handlers outside never hear of it.

use std::rc::Rc;

use casuist_core::FailureKind;
use casuist_core::ir::{Op, PointId};
use casuist_smt::Term;
use rustc_hash::FxHashMap;

use super::Machine;
use crate::heap::Cell;
use crate::state::{Control, Frame, Task};
use crate::union::Uniter;
use crate::{Concern, Fault, Limit, State, Value};

/// A branch that is being merged.
#[derive(Clone, Debug)]
pub(crate) struct Join {
    point: PointId,
    /// Of the side that is running.
    pub condition: Term,
    outer_guard: Option<Term>,
    /// How many cells there were, and how long the trail was.
    pub cells: u32,
    trail: usize,
    /// What the first side gave and wrote, once it has ended.
    first: Option<(Value, FxHashMap<u32, Value>)>,
}

impl Machine<'_> {
    pub(super) fn uniter(&mut self) -> Uniter<'_> {
        Uniter { program: self.program, terms: &mut self.cx.terms }
    }

    /// Where a value is not false.
    pub(super) fn truth_of(&mut self, value: &Value) -> Term {
        match value {
            Value::Bool(term) => *term,
            Value::Union(members) => {
                let boolean = members.iter().find_map(|(guard, it)| {
                    if let Value::Bool(term) = it { Some((*guard, *term)) } else { None }
                });
                boolean.map_or(Term::TRUE, |(guard, term)| !self.cx.terms.and(guard, !term))
            }
            _ => Term::TRUE,
        }
    }

    /// Whether a condition cannot hold on this path, as far as its literals tell.
    pub(super) fn is_ruled_out(&mut self, state: &State, condition: Term) -> bool {
        const MOST_COMPARED: usize = 6;
        let mut known =
            state.joins().take(MOST_COMPARED).map(|join| join.condition).chain(state.guard);
        condition == Term::FALSE || known.any(|it| self.cx.terms.and(it, condition) == Term::FALSE)
    }

    pub(super) fn fork_and_join(&mut self, state: &mut State, point: PointId) {
        let Op::If { condition, .. } = self.program[point].op else { unreachable!("a branch") };
        let condition = self.truth_of(&self.atom(state, condition));
        let only = condition.as_bool().or_else(|| {
            [true, false].into_iter().find(|&it| self.is_ruled_out(state, condition.signed(!it)))
        });
        state.control = Control::Start(Task::Side { point, is_true: only.unwrap_or(true) });
        if only.is_none() {
            let (cells, trail) = (state.heap.cells.count(), state.trail.len());
            let join =
                Join { point, condition, outer_guard: state.guard, cells, trail, first: None };
            state.guard = Some(self.cx.terms.and(state.guard(), condition));
            state.frames.push(Frame::Join(Box::new(join)));
        }
    }

    /// `fault` is what ended the side, if it gave no value.
    pub(super) fn end_side(
        &mut self,
        state: &mut State,
        mut join: Box<Join>,
        value: Value,
        fault: Option<Rc<Fault>>,
    ) -> Option<Rc<Fault>> {
        if let Some(fault) = &fault {
            self.note_swallowed(state, &join, fault);
            self.require(state, Term::FALSE, false);
        }
        let mut written = FxHashMap::default();
        for (cell, old) in
            state.trail.drain(join.trail..).rev().filter(|(cell, _)| *cell < join.cells)
        {
            if let Cell::Holds(held, ..) = state.heap.cells.get_mut(cell) {
                written.entry(cell).or_insert(std::mem::replace(held, old));
            }
        }
        state.guard = join.outer_guard;
        let Some((first, mut first_written)) = join.first.take() else {
            (join.first, join.condition) = (Some((value, written)), !join.condition);
            state.guard = Some(self.cx.terms.and(state.guard(), join.condition));
            state.control = Control::Start(Task::Side { point: join.point, is_true: false });
            state.frames.push(Frame::Join(join));
            return None;
        };
        let condition = match (&first, &value) {
            (Value::Nothing, Value::Nothing) => return fault,
            (Value::Nothing, _) => Term::FALSE,
            (_, Value::Nothing) => Term::TRUE,
            _ => !join.condition,
        };
        let mut cells: Vec<u32> = written.keys().chain(first_written.keys()).copied().collect();
        cells.sort_unstable();
        cells.dedup();
        for cell in cells {
            let old = state.heap.held(cell);
            let [then, otherwise] = [&mut first_written, &mut written]
                .map(|it| it.remove(&cell).unwrap_or_else(|| old.clone()));
            let merged = self.uniter().merge(condition, &then, &otherwise);
            state.write(cell, merged);
        }
        state.control = Control::Return(self.uniter().merge(condition, &first, &value));
        None
    }

    fn note_swallowed(&mut self, state: &State, join: &Join, fault: &Fault) {
        // What a lifted operation refuses within a library is meant to be an assertion.
        let is_users = fault.kind != FailureKind::Assertion && self.program[join.point].written;
        if is_users || fault.kind == FailureKind::Error {
            let [assumed, asserted] = state.conditions();
            let condition = self.cx.terms.all(&[assumed, asserted, state.guard()]);
            let message =
                fault.message.as_deref().and_then(|it| it.lines().next()).unwrap_or("an error");
            let reason = format!(
                "an exception on a symbolic branch becomes an assertion that the branch is not taken: {message}"
            );
            self.concerns.push(Concern { condition, limit: Limit { span: fault.span, reason } });
        }
    }

    /// Asserts, or assumes, that a condition holds wherever this path is taken.
    pub(super) fn require(&mut self, state: &mut State, condition: Term, is_assumed: bool) {
        let (mut both, terms) = (state.conditions(), &mut self.cx.terms);
        let (own, other) = if is_assumed { (0, 1) } else { (1, 0) };
        let violated = terms.all(&[both[other], state.guard(), !condition]);
        both[own] = terms.and(both[own], !violated);
        state.verification = Some(both);
    }
}

impl State {
    /// The innermost first.
    pub(crate) fn joins(&self) -> impl Iterator<Item = &Join> {
        let frames = if self.guard.is_some() { &self.frames[..] } else { &[] };
        frames
            .iter()
            .rev()
            .filter_map(|frame| if let Frame::Join(join) = frame { Some(&**join) } else { None })
    }

    /// What has been assumed, and what asserted.
    pub(crate) fn conditions(&self) -> [Term; 2] {
        self.verification.unwrap_or([Term::TRUE; 2])
    }

    /// So that the side that is running can be undone.
    pub(crate) fn write(&mut self, cell: u32, value: Value) {
        if let Cell::Holds(held, ..) = self.heap.cells.get_mut(cell) {
            let old = std::mem::replace(held, value);
            self.trail.extend(self.guard.map(|_| (cell, old)));
        }
    }
}
