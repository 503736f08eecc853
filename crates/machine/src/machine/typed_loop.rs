//! The inner loop of typed programs. It takes a short way where a condition is known.

use casuist_core::ir::{Atom, BlockId, Op, Point, PointId, Primitive, Slot};
use casuist_smt::Term;

use super::slots::{store, with_copy};
use super::{Machine, Mode};
use crate::state::{Control, Frame};
use crate::{Event, State, Value};

impl Machine<'_> {
    /// Runs points, and the blocks that they surely lead to, until one needs more.
    pub(super) fn run_block(
        &mut self,
        state: &mut State,
        mut block: BlockId,
        mut first: PointId,
    ) -> Option<Event> {
        let program = self.program;
        'blocks: loop {
            let (end, result) = (program[block].end.0, program[block].result);
            for (index, Point { op, slot, .. }) in
                (first.0..).zip(&program.points[first.0 as usize..end as usize])
            {
                let point = PointId(index);
                if let Op::Primitive(primitive, operands) = op
                    && self.test_known(state, point, *primitive, operands, *slot).is_some()
                {
                    continue;
                }
                if let Op::Rule { condition, .. } = op
                    && matches!(self.find(state, *condition), Some(Value::Bool(Term::FALSE)))
                {
                    self.observe_side(state, point, 1);
                    store(state, *slot, Value::Empty);
                    continue;
                }
                if let Some(inner) = self.sure_block(state, point, op) {
                    if index + 1 < end || result != Atom::Local(*slot) {
                        state.frames.push(Frame::Bind { block, point });
                    }
                    (block, first) = (inner, program[inner].first);
                    self.steps += 3;
                    continue 'blocks;
                }
                let Some(value) = self.compute(state, point) else {
                    state.frames.push(Frame::Bind { block, point });
                    return self.enter(state, point);
                };
                if !state.hazards.is_empty() || matches!(value, Value::Nothing) {
                    self.bind(state, block, point, value);
                    return None;
                }
                store(state, *slot, value);
            }
            match (self.find(state, result), state.frames.last()) {
                (Some(found), Some(&Frame::Bind { block: outer, point }))
                    if !matches!(found, Value::Nothing) =>
                {
                    with_copy!(found, |value| store(state, program[point].slot, value));
                    // That frame owns nothing.
                    std::mem::forget(state.frames.pop());
                    (block, first) = (outer, PointId(point.0 + 1));
                }
                (found, _) => {
                    let is_empty = matches!(found, Some(Value::Empty));
                    let Some(next) = is_empty.then(|| self.next_competitor(state)).flatten() else {
                        state.control = Control::Return(self.atom(state, result));
                        return None;
                    };
                    (block, first) = (next, program[next].first);
                }
            }
            self.steps += 2;
        }
    }

    /// After one that does not apply, where they are tried as they are written.
    #[inline(always)]
    fn next_competitor(&self, state: &mut State) -> Option<BlockId> {
        let Frame::Compete { point, done, .. } = state.frames.last_mut()? else { return None };
        let Op::Compete(competitors) = &self.program[*point].op else { return None };
        let next = competitors.get(*done + 1).filter(|_| self.mode != Mode::ForkPruned)?;
        *done += 1;
        Some(*next)
    }

    /// The block whose result is the point's, if no unknown has a say in that.
    #[inline(always)]
    fn sure_block(&mut self, state: &mut State, point: PointId, op: &Op) -> Option<BlockId> {
        match op {
            Op::Block(block) => Some(*block),
            Op::If { condition, then, otherwise } => {
                let Value::Bool(holds) = self.find(state, *condition)? else { return None };
                let holds = holds.as_bool()?;
                self.observe_side(state, point, u32::from(!holds));
                Some(if holds { *then } else { *otherwise })
            }
            Op::Otherwise { first, fallback } => {
                matches!(self.find(state, *first)?, Value::Empty).then_some(*fallback)
            }
            Op::Match { scrutinee, arms } => {
                let Value::Variant(variant) = self.find(state, *scrutinee)? else { return None };
                let case = variant.case.known()?.to_i64()? as u32;
                let index = arms.iter().position(|arm| arm.cases.contains(&case))?;
                if let Some(slot) = arms[index].binder {
                    let payload = variant.payload(arms[index].cases[0])?.clone();
                    store(state, slot, payload);
                }
                self.observe_side(state, point, index as u32);
                Some(arms[index].body)
            }
            _ => None,
        }
    }

    /// Stores what the table of primitives would give for a test of known values, or a field.
    /// Otherwise gives `None`, and does nothing.
    #[inline(always)]
    fn test_known(
        &self,
        state: &mut State,
        point: PointId,
        primitive: Primitive,
        operands: &[Atom],
        slot: Slot,
    ) -> Option<()> {
        use Primitive as P;
        let holds = match (primitive, self.find(state, *operands.first()?)?, operands) {
            (P::Field(index), Value::Record(fields), _) => {
                with_copy!(
                    fields.get(index as usize).filter(|it| !matches!(it, Value::Nothing))?,
                    |value| store(state, slot, value)
                );
                return Some(());
            }
            (P::Not, Value::Bool(a), _) => !*a,
            (P::IsCase(case), Value::Variant(variant), _) => {
                Term::from(variant.case.known()?.to_i64()? == i64::from(case))
            }
            // The trace needs the operands.
            _ if self.traces_operands(point) => return None,
            (P::And | P::Or, Value::Bool(a), &[_, b]) => {
                let Value::Bool(b) = self.find(state, b)? else { return None };
                let (a, b) = (a.as_bool()?, b.as_bool()?);
                Term::from(if primitive == P::And { a && b } else { a || b })
            }
            (P::Equal | P::NotEqual, Value::Variant(a), &[_, b]) if a.payloads.is_empty() => {
                let Value::Variant(b) = self.find(state, b)? else { return None };
                let is_equal = a.case.known()?.to_i64()? == b.case.known()?.to_i64()?;
                Term::from(is_equal == (primitive == P::Equal))
            }
            (_, a, &[_, b]) => {
                let order = a.small()?.cmp(&self.find(state, b)?.small()?);
                Term::from(match primitive {
                    P::Less => order.is_lt(),
                    P::LessOrEqual => order.is_le(),
                    P::Greater => order.is_gt(),
                    P::GreaterOrEqual => order.is_ge(),
                    P::Equal => order.is_eq(),
                    P::NotEqual => order.is_ne(),
                    _ => return None,
                })
            }
            _ => return None,
        };
        store(state, slot, Value::Bool(holds));
        Some(())
    }
}
