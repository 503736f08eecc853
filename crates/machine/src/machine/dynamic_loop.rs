//! The inner loop of dynamic programs. It takes a short way where no operand is unknown or large.

use casuist_core::ir::{Atom, BlockId, Dynamic, Kinds, Op, Point, PointId, Primitive, Slot, Tag};
use smallvec::SmallVec;

use super::Machine;
use super::dynamic_calls::MAX_FRAMES;
use super::slots::{overwrite, set_length, store, with_copy};
use crate::state::{Activation, Control, Frame};
use crate::{Cell, Event, State, Value, kinds_of};

impl Machine<'_> {
    /// As [`Machine::run_block`], going on through branches, calls and returns. A point in tail
    /// position pushes no frame.
    pub(super) fn run_dynamic(
        &mut self,
        state: &mut State,
        mut block: BlockId,
        mut first: PointId,
    ) -> Option<Event> {
        let program = self.program;
        // A point that is tried again goes the long way, which reads what was decided for it.
        let mut is_short = !self.uses_stand_ins && state.pins.is_empty();
        'blocks: loop {
            let (end, result) = (program[block].end.0, program[block].result);
            for (index, Point { op, slot, .. }) in
                (first.0..).zip(&program.points[first.0 as usize..end as usize])
            {
                let (point, is_tail) =
                    (PointId(index), index + 1 == end && result == Atom::Local(*slot));
                let inner = match op {
                    _ if !is_short => None,
                    Op::Primitive(Primitive::Dynamic(primitive), operands) => {
                        if self.apply_to_known(state, *primitive, operands, *slot).is_some() {
                            continue;
                        }
                        None
                    }
                    Op::If { .. } | Op::Block(_) => {
                        self.settled_block(state, point, op, false).inspect(|_| {
                            if !is_tail {
                                state.frames.push(Frame::Bind { block, point });
                            }
                            self.steps += 2;
                        })
                    }
                    Op::Call { callee, arguments } if self.steps < self.pause => self.plain_call(
                        state,
                        (point, (!is_tail).then_some(block)),
                        *callee,
                        arguments,
                    ),
                    _ => None,
                };
                if let Some(inner) = inner {
                    (block, first) = (inner, program[inner].first);
                    continue 'blocks;
                }

                let value = match self.prepare(state, point, op) {
                    Ok(value) => value.or_else(|| self.compute(state, point)),
                    Err(halt) => return self.halt(state, block, point, halt),
                };
                state.pins.clear();
                is_short = !self.uses_stand_ins;
                let Some(value) = value else {
                    if !is_tail {
                        state.frames.push(Frame::Bind { block, point });
                    }
                    let Some(inner) = self.settled_block(state, point, op, true) else {
                        return self.enter(state, point);
                    };
                    (block, first) = (inner, program[inner].first);
                    self.steps += 2;
                    continue 'blocks;
                };
                if !state.hazards.is_empty() || matches!(value, Value::Nothing) {
                    self.bind(state, block, point, value);
                    return None;
                }
                store(state, *slot, value);
            }
            let waiting = match state.frames[..] {
                [.., Frame::Bind { block, point }] => Some((block, point, false)),
                [.., Frame::Bind { block, point }, Frame::Call { .. }] => {
                    Some((block, point, true))
                }
                _ => None,
            };
            let found = self.find(state, result).filter(|it| !matches!(it, Value::Nothing));
            let (Some((outer, point, is_call)), Some(found)) = (waiting, found) else {
                state.control = Control::Return(self.atom(state, result));
                return None;
            };
            with_copy!(found, |value| {
                if let (true, Some(Frame::Call { caller, .. })) = (is_call, state.frames.last_mut())
                {
                    set_length(&mut state.slots, state.activation.base);
                    std::mem::swap(&mut state.activation, caller);
                    caller.captures = None;
                    // Neither this frame nor the next owns anything now.
                    std::mem::forget(state.frames.pop());
                }
                std::mem::forget(state.frames.pop());
                store(state, program[point].slot, value);
            });
            (block, first) = (outer, PointId(point.0 + 1));
            self.steps += 2 + u64::from(is_call);
        }
    }

    #[inline(always)]
    fn resolved<'a>(&'a self, state: &'a State, atom: Atom) -> Option<&'a Value> {
        self.find(state, atom).map(|value| state.heap.resolve(value))
    }

    /// The block that a point runs, if that takes no decision. Once a condition has been looked
    /// at, one that is still unknown is not false.
    #[inline(always)]
    fn settled_block(
        &mut self,
        state: &State,
        point: PointId,
        op: &Op,
        is_looked_at: bool,
    ) -> Option<BlockId> {
        match *op {
            Op::Block(block) => Some(block),
            Op::If { condition, then, otherwise } => {
                let is_true = match self.resolved(state, condition) {
                    Some(Value::Bool(term)) => term.as_bool()?,
                    Some(Value::Union(_)) => return None,
                    Some(Value::Unknown(_)) if !is_looked_at => return None,
                    _ => true,
                };
                self.observe_side(state, point, u32::from(!is_true));
                Some(if is_true { then } else { otherwise })
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn words(&self, state: &State, operands: &[Atom]) -> Option<(i64, i64)> {
        let &[a, b] = operands else { return None };
        Some((self.resolved(state, a)?.small()?, self.resolved(state, b)?.small()?))
    }

    /// Stores what the table of primitives would give, for the commonest of them where they
    /// succeed. Otherwise gives `None`, and does nothing.
    #[inline(always)]
    fn apply_to_known(
        &self,
        state: &mut State,
        primitive: Dynamic,
        operands: &[Atom],
        slot: Slot,
    ) -> Option<()> {
        use Dynamic as D;
        macro_rules! operand {
            ($index:literal) => {
                self.resolved(state, *operands.get($index)?)?
            };
        }
        let holds = match primitive {
            D::Add | D::Subtract | D::Multiply | D::Quotient | D::Remainder | D::Modulo => {
                let (a, b) = self.words(state, operands)?;
                let result = match primitive {
                    D::Add => a.checked_add(b),
                    D::Subtract => a.checked_sub(b),
                    D::Multiply => a.checked_mul(b),
                    D::Quotient => a.checked_div(b),
                    D::Remainder => a.checked_rem(b),
                    _ => a.checked_rem_euclid(b).filter(|_| b > 0),
                };
                store(state, slot, Value::Number(result?.into()));
                return Some(());
            }
            D::Less => self.words(state, operands).map(|(a, b)| a < b)?,
            D::AtMost => self.words(state, operands).map(|(a, b)| a <= b)?,
            D::NumberEqual => self.words(state, operands).map(|(a, b)| a == b)?,
            D::Identical | D::Equal => match (operand!(0), operand!(1)) {
                (Value::Text(kind, a), Value::Text(other, b))
                    if *kind != Kinds::STRING || primitive == D::Equal =>
                {
                    kind == other && a == b
                }
                (a, b) => a.small()? == b.small()?,
            },
            D::Is(kinds) => match operand!(0) {
                Value::Unknown(_) | Value::Union(_) | Value::Term(_) | Value::Nothing => {
                    return None;
                }
                value => {
                    let own = kinds_of(value);
                    (own.is_within(kinds) || !own.intersects(kinds))
                        .then(|| own.is_within(kinds))?
                }
            },
            D::IsData(tag) => match operand!(0) {
                Value::Data(data) => data.tag == tag || self.program.descends(data.tag, tag),
                Value::Unknown(_) | Value::Union(_) => return None,
                _ => false,
            },
            D::Construct(Tag::PAIR) if !self.is_solver_aided => {
                let &[first, rest] = operands else { return None };
                let fields = SmallVec::from_buf([self.atom(state, first), self.atom(state, rest)]);
                store(state, slot, Value::data(Tag::PAIR, state.heap.epoch, fields));
                return Some(());
            }
            _ => {
                let source = match primitive {
                    D::Construct(Tag::VOID) => &self.units[1],
                    D::Global(index) => state.globals.get(index as usize)?,
                    D::Part(tag, index) => match operand!(0) {
                        Value::Data(data) if data.tag == tag => data.fields.get(index as usize)?,
                        _ => return None,
                    },
                    D::PartAt => match operand!(0) {
                        Value::Data(data) => {
                            data.fields.get(usize::try_from(operand!(1).small()?).ok()?)?
                        }
                        _ => return None,
                    },
                    D::ReadCell => {
                        let &Value::Cell(cell) = operand!(0) else { return None };
                        match state.heap.cells.get(cell) {
                            Cell::Holds(Value::Nothing, ..) | Cell::Shared(_) => return None,
                            Cell::Holds(value, ..) => value,
                        }
                    }
                    D::WriteCell if !self.is_solver_aided => {
                        let &Value::Cell(cell) = operand!(0) else { return None };
                        with_copy!(self.find(state, *operands.get(1)?)?, |value| {
                            let Cell::Holds(held, ..) = state.heap.cells.get_mut(cell) else {
                                return None;
                            };
                            overwrite(held, value);
                        });
                        &self.units[1]
                    }
                    _ => return None,
                };
                with_copy!(source, |value| store(state, slot, value));
                return Some(());
            }
        };
        store(state, slot, Value::Bool(holds.into()));
        Some(())
    }

    /// Begins a call with just the arguments that its function has parameters for, and gives the
    /// body. `block` is the caller's, unless the call is in tail position.
    #[inline(always)]
    fn plain_call(
        &mut self,
        state: &mut State,
        (point, block): (PointId, Option<BlockId>),
        callee: Atom,
        arguments: &[Atom],
    ) -> Option<BlockId> {
        let (id, captures) = match callee {
            Atom::Function(id) => (id, &None),
            Atom::Sibling(id) => (id, &state.activation.captures),
            _ => match self.resolved(state, callee)? {
                Value::Closure(id, captures) => (*id, captures),
                _ => return None,
            },
        };
        let (function, top) = (&self.program[id], state.slots.len());
        // A proof looks at each call, to find recursion.
        if function.variadic.is_some()
            || function.arity as usize != arguments.len()
            || self.purpose.is_proof()
            || state.frames.len() + 1 >= MAX_FRAMES
        {
            return None;
        }
        let captures = captures.clone();
        for &argument in arguments {
            state.slots.push(Value::Nothing);
            let last = state.slots.len() - 1;
            match self.find(state, argument) {
                Some(found) => with_copy!(found, |value| overwrite(&mut state.slots[last], value)),
                None => state.slots[last] = self.atom(state, argument),
            }
        }
        let mut activation = Activation {
            base: top,
            captures,
            function: Some(id),
            decisions: state.decisions,
            repeats: 0,
            began: 0,
        };
        match (block, state.frames.last_mut()) {
            (None, Some(Frame::Call { point: called_at, .. })) => {
                if self.program.is_callers(self.program[point].span) {
                    *called_at = point;
                }
                activation.base = state.activation.base;
                for (from, to) in (top..top + arguments.len()).zip(activation.base..) {
                    with_copy!(&state.slots[from], |value| overwrite(&mut state.slots[to], value));
                }
                state.activation = activation;
            }
            _ => {
                block.into_iter().for_each(|block| state.frames.push(Frame::Bind { block, point }));
                let caller = std::mem::replace(&mut state.activation, activation);
                state.frames.push(Frame::Call { caller, point });
            }
        }
        set_length(&mut state.slots, state.activation.base + function.slots as usize);
        self.steps += 1;
        Some(function.body)
    }
}
