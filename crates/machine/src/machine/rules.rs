//! Rules that compete.

use std::collections::BTreeSet;
use std::rc::Rc;

use casuist_core::FailureKind;
use casuist_core::ir::{Atom, BlockId, Op, PointId, Program};
use casuist_smt::Term;
use smallvec::SmallVec;

use super::{Machine, Mode};
use crate::state::{Control, Frame};
use crate::value::Ruling;
use crate::{Conflict, Observation, SiteCause, State, Value};

/// Up to here a conflict is stated pair by pair, since most pairs simplify to false.
const MAX_PAIRWISE: usize = 100;

impl Machine<'_> {
    /// Goes on after `done` competitors, whose rulings that may apply are `rulings`.
    pub(super) fn compete(
        &mut self,
        state: &mut State,
        point: PointId,
        done: usize,
        mut rulings: SmallVec<[Value; 1]>,
    ) {
        let program = self.program;
        let Op::Compete(written) = &program[point].op else { unreachable!("a competition") };
        let next = match self.mode == Mode::ForkPruned && state.guard.is_none() {
            true if rulings.iter().filter(|ruling| ruling.applies() == Term::TRUE).count() > 1 => {
                None
            }
            true => {
                let order = self.rule_orders.entry(point);
                order.or_insert_with(|| grouped(program, point, written)).get(done)
            }
            false => written.get(done),
        };
        match next {
            Some(&block) => {
                state.frames.push(Frame::Compete { point, done, rulings });
                self.open(state, block);
            }
            None if rulings.len() < 2 => {
                state.control = Control::Return(rulings.pop().unwrap_or(Value::Empty))
            }
            None => self.settle(state, point, &rulings),
        }
    }

    pub(super) fn end_repeat(
        &mut self,
        state: &mut State,
        point: PointId,
        outer_guard: Option<Term>,
        condition: &Value,
    ) {
        let failure = state.assumption_failure.take().unwrap_or(Term::FALSE);
        let holds = if let Value::Bool(holds) = condition { *holds } else { Term::FALSE };
        let guard = self.cx.terms.all(&[state.guard(), holds, !failure]);
        if let Some(trace) = self.trace.as_mut().filter(|_| guard != Term::FALSE) {
            trace.push(Observation::Took { point, side: 0, guard });
        }
        state.guard = outer_guard;
        state.control = Control::Return(Value::Empty);
    }

    fn settle(&mut self, state: &mut State, point: PointId, rulings: &[Value]) {
        let rulings: Vec<&Ruling> = rulings
            .iter()
            .filter_map(
                |value| if let Value::Ruling(ruling) = value { Some(&**ruling) } else { None },
            )
            .collect();
        let applies: Vec<Term> = rulings.iter().map(|ruling| ruling.applies).collect();
        let (condition, overlaps) = self.two_hold(&applies);
        if condition != Term::FALSE {
            let competitors = rulings.iter().map(|ruling| ruling.origins.to_vec()).collect();
            let conflict = Rc::new(Conflict { competitors, overlaps, guard: state.guard() });
            let cause = SiteCause::Conflict(conflict);
            self.fail_if(state, condition, point, FailureKind::Conflict, cause);
        }
        state.control = Control::Return(Value::Ruling(Rc::new(Ruling {
            applies: self.cx.terms.any(&applies),
            origins: rulings.iter().flat_map(|ruling| ruling.origins.iter().copied()).collect(),
            value: self.cx.first_of(rulings.iter().map(|ruling| (ruling.applies, &ruling.value))),
        })));
    }

    /// Where two of the conditions hold, and the pairs that can if those are few.
    fn two_hold(&mut self, conditions: &[Term]) -> (Term, Option<Vec<[usize; 2]>>) {
        let (terms, count) = (&mut self.cx.terms, conditions.len());
        let mut pairs = if count <= MAX_PAIRWISE {
            Some((0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b])).collect())
        } else {
            terms.overlapping(conditions, count * MAX_PAIRWISE / 2)
        };
        let mut clashes = Vec::new();
        if let Some(pairs) = &mut pairs {
            pairs.retain(|&[a, b]| {
                clashes.push(terms.and(conditions[a], conditions[b]));
                clashes.last() != Some(&Term::FALSE)
            });
        } else {
            let mut any_before = Term::FALSE;
            for &condition in conditions {
                clashes.push(terms.and(any_before, condition));
                any_before = terms.or(any_before, condition);
            }
        }
        (terms.any(&clashes), pairs)
    }
}

/// The competitors, with those that read the same variables moved next to the first that does.
fn grouped(program: &Program, point: PointId, competitors: &[BlockId]) -> Box<[BlockId]> {
    let is_outer = |atom: &Atom| match atom {
        Atom::Local(slot) => *slot < program[point].slot,
        other => matches!(other, Atom::Captured(_)),
    };
    let reads = |&block: &BlockId| -> BTreeSet<Atom> {
        let points = program.points_within(block);
        points.iter().flat_map(|&point| program[point].op.atoms()).filter(is_outer).collect()
    };
    let reads: Vec<BTreeSet<Atom>> = competitors.iter().map(reads).collect();
    let mut order: Vec<usize> = (0..competitors.len()).collect();
    order.sort_by_cached_key(|&index| reads.iter().position(|other| *other == reads[index]));
    order.into_iter().map(|index| competitors[index]).collect()
}
