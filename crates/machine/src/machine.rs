//! The machine's loop: it runs until it needs a decision, and hands that to its driver.

mod calls;
mod dynamic;
mod dynamic_calls;
mod dynamic_loop;
mod equal_calls;
mod faults;
mod growth;
mod loops;
mod rules;
mod slots;
mod solver_aided;
mod solver_aided_branches;
mod solver_aided_operations;
mod summary_loops;
mod typed_loop;
mod unfolding;

use std::rc::Rc;

use casuist_core::ir::{Atom, BlockId, Op, PointId, Primitive, Program, Tag};
use casuist_core::{FailureKind, Span};
use casuist_smt::Term;
use smallvec::SmallVec;

use crate::primitive::{Operation, Trouble};
use crate::state::{Control, Frame, Task};
use crate::{
    Event, Hazard, Knowledge, Limit, Observation, Purpose, Site, SiteCause, State, TermContext,
    Value,
};

pub(crate) use solver_aided_branches::Join;

const STEPS_BETWEEN_PAUSES: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A concrete run, which skips assumptions.
    Plain,
    /// A concrete run that tests assumptions.
    Screen,
    /// Every branch on an unknown is handed to the driver.
    Fork,
    /// As `Fork`, but competing rules are tried in groups that read the same variables, and only
    /// until two apply. A failing run still fails, though perhaps not where a plain one would.
    ForkPruned,
    /// Both sides of every branch are run, and their values merged.
    Merge,
}

/// An application of an output that is a function.
#[derive(Clone, Debug)]
pub struct OutputCall {
    /// The fields that lead from the record of outputs to the function.
    pub fields: Vec<usize>,
    pub arguments: Rc<[Value]>,
    /// Where the call is made. Elsewhere its result is [`Value::Nothing`].
    pub guard: Term,
}

pub struct Machine<'p> {
    pub cx: TermContext,
    /// Filled if it is `Some`. See [`Machine::keep_trace`].
    pub trace: Option<Vec<Observation>>,
    /// Whether the trace leaves out the operands of tests.
    pub(crate) traces_only_sides: bool,
    pub purpose: Purpose,
    /// What a plain run has printed.
    pub printed: String,
    /// Whether a proof heeds [`casuist_core::ir::Dynamic::Specify`].
    pub uses_stand_ins: bool,
    /// Whether any run has got to [`casuist_core::ir::Dynamic::Accepted`].
    pub has_accepted: bool,
    has_made_floats: bool,
    /// Whether the run merges symbolic values of the program's own making.
    pub(crate) is_solver_aided: bool,
    pub(crate) concerns: Vec<crate::Concern>,
    /// Set in a run whose outcome must not depend on what the language leaves open.
    pub(crate) unspecified: Option<crate::unspecified::Unspecified>,
    /// How many steps have been taken in all runs.
    pub steps: u64,
    /// The count of steps at which the driver next gets a turn.
    pause: u64,
    program: &'p Program,
    mode: Mode,
    /// The empty list, and the result of an operation that has none.
    units: [Value; 2],
    constants: Vec<Value>,
    /// The first globals, as far as they are the same in every run.
    globals: Rc<Vec<Value>>,
    /// What was observed as those were computed, which every trace begins with.
    trace_of_globals: Vec<Observation>,
    rule_orders: rustc_hash::FxHashMap<PointId, Box<[BlockId]>>,
    troubles: Vec<(Term, Trouble)>,
    /// The calls of the run that is under way.
    returns: equal_calls::Returns,
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program, mode: Mode, cx: TermContext) -> Machine<'p> {
        let mut machine = Machine {
            cx,
            trace: None,
            traces_only_sides: false,
            purpose: Purpose::Run,
            printed: String::new(),
            steps: 0,
            pause: 0,
            uses_stand_ins: false,
            has_accepted: false,
            has_made_floats: false,
            is_solver_aided: mode == Mode::Plain && program.kind.is_solver_aided(),
            concerns: Vec::new(),
            unspecified: (mode == Mode::Screen).then(Default::default),
            units: [Tag::NIL, Tag::VOID].map(|tag| Value::data(tag, 0, SmallVec::new())),
            program,
            mode,
            constants: program.constants.iter().map(|constant| (&constant.value).into()).collect(),
            globals: Rc::default(),
            trace_of_globals: Vec::new(),
            rule_orders: Default::default(),
            troubles: Vec::new(),
            returns: Default::default(),
        };
        machine.precompute_globals();
        machine
    }

    pub fn program(&self) -> &'p Program {
        self.program
    }

    /// From now on, each run leaves in [`Machine::trace`] what it observed.
    pub fn keep_trace(&mut self) {
        self.trace = Some(Vec::new());
        (self.globals, self.trace_of_globals, self.returns) = Default::default();
        self.precompute_globals();
    }

    /// A run of the entry, and then of the calls.
    pub fn start(&mut self, inputs: Rc<[Value]>, calls: Rc<[OutputCall]>) -> State {
        self.trace.iter_mut().for_each(|trace| trace.clone_from(&self.trace_of_globals));
        self.returns.clear();
        let mut state = State {
            globals: self.globals.clone(),
            guard: (self.mode == Mode::Merge).then_some(Term::TRUE),
            next_unknown: self.cx.next_unknown,
            ..State::default()
        };
        self.continue_entry(&mut state, inputs, calls);
        state
    }

    pub fn run(&mut self, state: &mut State) -> Event {
        self.cx.next_unknown = state.next_unknown;
        self.pause = self.steps + STEPS_BETWEEN_PAUSES;
        let mut event = None;
        while event.is_none() && self.steps < self.pause {
            event = self.step(state);
        }
        state.next_unknown = self.cx.next_unknown;
        event.unwrap_or(Event::Pause)
    }

    #[inline]
    fn step(&mut self, state: &mut State) -> Option<Event> {
        self.steps += 1;
        if let Some((condition, hazard)) = state.hazards.pop() {
            return Some(Event::Hazard { condition, hazard });
        }
        match std::mem::take(&mut state.control) {
            Control::Run { block, next } if self.program.kind.is_dynamic() => {
                return self.run_dynamic(state, block, next);
            }
            Control::Run { block, next } => return self.run_block(state, block, next),
            Control::Settle => return self.finish_notes(state),
            Control::Return(value) => return self.deliver(state, value),
            Control::Start(task) => self.begin(state, task),
            Control::External { point, arguments } => self.call_external(state, point, arguments),
            Control::Done => return Some(Event::Finished),
            control @ Control::Branch { condition, point, .. } => {
                state.control = control;
                return Some(Event::Branch { condition, point });
            }
        }
        None
    }

    #[inline]
    fn bind(&self, state: &mut State, block: BlockId, point: PointId, value: Value) {
        state.control = match value {
            Value::Nothing => Control::Return(value),
            _ => {
                state.slots[state.activation.base + self.program[point].slot.0 as usize] = value;
                Control::Run { block, next: PointId(point.0 + 1) }
            }
        };
    }

    #[inline]
    fn atom(&self, state: &State, atom: Atom) -> Value {
        match atom {
            Atom::Local(slot) => state.slots[state.activation.base + slot.0 as usize].clone(),
            Atom::Constant(id) => self.constants[id.0 as usize].clone(),
            Atom::Captured(index) => {
                state.activation.captures.as_ref().expect("a closure")[index as usize].clone()
            }
            Atom::Global(index) => state.globals.get(index as usize).cloned().unwrap_or_default(),
            Atom::Sibling(function) => Value::Closure(function, state.activation.captures.clone()),
            Atom::Function(function) => Value::Closure(function, None),
        }
    }

    fn atoms<T: FromIterator<Value>>(&self, state: &State, atoms: &[Atom]) -> T {
        atoms.iter().map(|&atom| self.atom(state, atom)).collect()
    }

    fn truth(&self, state: &State, atom: Atom) -> Term {
        match state.heap.resolve(&self.atom(state, atom)) {
            Value::Bool(term) => *term,
            _ => Term::TRUE,
        }
    }

    /// The value of a point that runs no other code.
    #[inline]
    fn compute(&mut self, state: &mut State, point: PointId) -> Option<Value> {
        Some(match &self.program[point].op {
            Op::Primitive(primitive, operands) => {
                self.primitive(state, point, *primitive, operands)
            }
            Op::Closure { function, captures } => {
                Value::Closure(*function, Some(Rc::new(self.atoms(state, captures))))
            }
            Op::Sibling { of, function } => match state.heap.resolve(&self.atom(state, *of)) {
                Value::Closure(_, captures) => Value::Closure(*function, captures.clone()),
                _ => Value::Nothing,
            },
            Op::Unsupported(reason) => {
                self.give_up(state, point, reason);
                Value::Nothing
            }
            Op::Empty => Value::Empty,
            Op::Given(value) => Value::ruling(None, self.atom(state, *value)),
            Op::Require { ruling, variable } => {
                let ruling = self.atom(state, *ruling);
                self.fail_if(
                    state,
                    !ruling.applies(),
                    point,
                    FailureKind::Gap,
                    SiteCause::Gap(*variable),
                );
                let Value::Ruling(ruling) = ruling else { return Some(Value::Nothing) };
                if let (Some(trace), Mode::Merge | Mode::Plain) = (&mut self.trace, self.mode) {
                    trace.push(Observation::Read {
                        variable: *variable,
                        value: ruling.value.clone(),
                    });
                }
                ruling.value.clone()
            }
            Op::Assert(condition) => {
                let holds = self.truth(state, *condition);
                if let (Some(trace), Mode::Plain) = (&mut self.trace, self.mode) {
                    trace.push(Observation::Asserted { point, holds: holds == Term::TRUE });
                }
                let cause = SiteCause::Operation("the assertion does not hold");
                self.fail_if(state, !holds, point, FailureKind::Assertion, cause);
                Value::Bool(holds)
            }
            Op::Fail(kind) => {
                let cause = SiteCause::Operation("a case marked as impossible is reached");
                self.fail_if(state, Term::TRUE, point, *kind, cause);
                Value::Nothing
            }
            Op::Repeat { earlier, .. }
                if self.trace.is_none()
                    || state.assumption_failure.is_some()
                    || self.atom(state, *earlier).applies() == Term::FALSE =>
            {
                Value::Empty
            }
            // What holds of each real element need not hold of an arbitrary one.
            Op::Assume { .. }
                if self.mode == Mode::Plain
                    || state.assumption_failure.is_some()
                    || state.summary_depth > 0 =>
            {
                Value::Bool(Term::TRUE)
            }
            _ => return None,
        })
    }

    #[inline]
    fn primitive(
        &mut self,
        state: &mut State,
        point: PointId,
        primitive: Primitive,
        operands: &[Atom],
    ) -> Value {
        let mut operands: SmallVec<[Value; 3]> = match *operands {
            // Collecting them took 6% of a run.
            [a] => {
                SmallVec::from_buf_and_len([self.atom(state, a), Value::Nothing, Value::Nothing], 1)
            }
            [a, b] => SmallVec::from_buf_and_len(
                [self.atom(state, a), self.atom(state, b), Value::Nothing],
                2,
            ),
            _ => self.atoms(state, operands),
        };
        for operand in operands.iter_mut().filter(|it| matches!(it, Value::Unknown(_))) {
            *operand = state.heap.resolve(operand).clone();
        }
        if self.traces_operands(point)
            && let (Some(trace), [left, right]) = (&mut self.trace, &operands[..])
            && primitive.is_test()
        {
            let guard =
                if state.assumption_failure.is_some() { Term::FALSE } else { state.guard() };
            trace.push(Observation::Operands {
                point,
                left: left.clone(),
                right: right.clone(),
                guard,
            });
        }
        let mut operation = Operation { cx: &mut self.cx, troubles: &mut self.troubles };
        let value = operation.apply(primitive, &operands);
        while let Some((condition, trouble)) = self.troubles.pop() {
            let hazard = trouble.at(self.place(state, point));
            self.raise(state, condition, hazard);
        }
        value
    }

    #[inline(always)]
    fn traces_operands(&self, point: PointId) -> bool {
        self.trace.is_some() && !self.traces_only_sides && self.program[point].written
    }

    /// Begins a point that runs other code.
    fn enter(&mut self, state: &mut State, point: PointId) -> Option<Event> {
        match &self.program[point].op {
            Op::Block(block) => self.open(state, *block),
            Op::If { .. } if self.is_solver_aided => self.fork_and_join(state, point),
            Op::If { condition, .. } | Op::Rule { condition, .. } => {
                let sides = [true, false].map(|is_true| Task::Side { point, is_true });
                self.branch(state, self.truth(state, *condition), point, sides);
            }
            Op::Match { .. } => self.begin(state, Task::Arms { point, from: 0 }),
            Op::Otherwise { first, fallback } => {
                let first = self.atom(state, *first);
                let applies = first.applies();
                self.branch(state, applies, point, [Task::Give(first), Task::Block(*fallback)]);
            }
            Op::Compete(_) => self.compete(state, point, 0, SmallVec::new()),
            Op::Loop { .. } => self.begin_loop(state, point),
            Op::Call { callee, arguments } if self.program.kind.is_dynamic() => {
                let (callee, arguments) = (self.atom(state, *callee), self.atoms(state, arguments));
                return self.call_dynamic(state, point, callee, arguments);
            }
            Op::Call { callee, arguments } => self.call(state, point, *callee, arguments),
            Op::Apply { callee, list } => return self.apply_to_list(state, point, *callee, *list),
            Op::Catch { body, .. } => {
                state.frames.push(Frame::Catch(point));
                self.open(state, *body);
            }
            Op::CallExternal { arguments, .. } => {
                return self.begin_external(state, point, self.atoms(state, arguments));
            }
            Op::Assume { condition, .. } => {
                state.frames.push(Frame::Assume { point, guard: state.guard });
                state.guard = Some(state.guard());
                state.assumption_failure = Some(Term::FALSE);
                self.open(state, *condition);
            }
            Op::Repeat { earlier, condition, .. } => {
                let applies = self.atom(state, *earlier).applies();
                state.frames.push(Frame::Repeat { point, guard: state.guard });
                state.guard = Some(self.cx.terms.and(state.guard(), applies));
                state.assumption_failure = Some(Term::FALSE);
                self.open(state, *condition);
            }
            _ => unreachable!("the other operations run no code"),
        }
        None
    }

    #[inline]
    fn open(&self, state: &mut State, block: BlockId) {
        state.control = Control::Run { block, next: self.program[block].first };
    }

    #[inline]
    fn branch(&mut self, state: &mut State, condition: Term, point: PointId, sides: [Task; 2]) {
        let [then, otherwise] = sides;
        state.control = match (condition, state.guard) {
            (Term::TRUE, _) => Control::Start(then),
            (Term::FALSE, _) => Control::Start(otherwise),
            (_, None) => Control::Branch { condition, point, sides: Box::new([then, otherwise]) },
            (_, Some(guard)) => {
                match [condition, !condition].map(|c| self.cx.terms.and(guard, c)) {
                    [Term::FALSE, _] => Control::Start(otherwise),
                    [_, Term::FALSE] => Control::Start(then),
                    [within, _] => {
                        let second = Box::new(otherwise);
                        state.frames.push(Frame::FirstSide {
                            condition,
                            guard: state.guard,
                            second,
                        });
                        state.guard = Some(within);
                        Control::Start(then)
                    }
                }
            }
        };
    }

    fn begin(&mut self, state: &mut State, task: Task) {
        match task {
            Task::Give(value) => state.control = Control::Return(value),
            Task::Block(block) => self.open(state, block),
            Task::Side { point, is_true } => {
                self.observe_side(state, point, u32::from(!is_true));
                match self.program[point].op {
                    Op::If { then, otherwise, .. } => {
                        self.open(state, if is_true { then } else { otherwise })
                    }
                    Op::Rule { rule, consequence, .. } if is_true => {
                        state.frames.push(Frame::Rule(rule));
                        self.open(state, consequence);
                    }
                    _ => state.control = Control::Return(Value::Empty),
                }
            }
            Task::Arms { point, from } => self.test_arms(state, point, from),
            Task::Arm { point, index } => self.begin_arm(state, point, index),
            Task::Iteration => self.begin_iteration(state),
            Task::Apply { callee, arguments, point } => self.apply(state, point, callee, arguments),
        }
    }

    fn test_arms(&mut self, state: &mut State, point: PointId, from: u32) {
        let Op::Match { scrutinee, arms } = &self.program[point].op else {
            unreachable!("a match")
        };
        let Value::Variant(variant) = self.atom(state, *scrutinee) else {
            return self.refuse(state, point, "only a variant can be matched");
        };
        for (index, arm) in (0..).zip(arms).skip(from as usize) {
            let is_last = index as usize + 1 == arms.len();
            let condition =
                if is_last { Term::TRUE } else { self.cx.among(&variant.case, &arm.cases) };
            if condition != Term::FALSE {
                let sides = [Task::Arm { point, index }, Task::Arms { point, from: index + 1 }];
                return self.branch(state, condition, point, sides);
            }
        }
        self.refuse(state, point, "no arm matches");
    }

    fn begin_arm(&mut self, state: &mut State, point: PointId, index: u32) {
        let Op::Match { scrutinee, arms } = &self.program[point].op else {
            unreachable!("a match")
        };
        let arm = &arms[index as usize];
        self.observe_side(state, point, index);
        if let (Some(slot), Value::Variant(variant)) = (arm.binder, self.atom(state, *scrutinee)) {
            // Only a case that cannot occur has lost its payload.
            let Some(payload) = variant.payload(arm.cases[0]) else {
                return state.control = Control::Return(Value::Nothing);
            };
            state.slots[state.activation.base + slot.0 as usize] = payload.clone();
        }
        self.open(state, arm.body);
    }

    /// Hands a returned value to the innermost frame.
    fn deliver(&mut self, state: &mut State, value: Value) -> Option<Event> {
        match state.frames.pop() {
            None => state.results.push(value),
            Some(Frame::Bind { block, point }) => self.bind(state, block, point, value),
            Some(Frame::Call { caller, .. }) => {
                self.remember_call(state, &value);
                state.slots.truncate(state.activation.base);
                state.activation = caller;
                state.control = Control::Return(value);
            }
            Some(Frame::FirstSide { condition, guard, second }) => {
                state.frames.push(Frame::SecondSide { condition, guard, first: value });
                state.guard = guard.map(|guard| self.cx.terms.and(guard, !condition));
                state.control = Control::Start(*second);
            }
            Some(Frame::SecondSide { condition, guard, first }) => {
                state.guard = guard;
                state.control = Control::Return(self.cx.merge(condition, &first, &value));
            }
            Some(Frame::Join(join)) => _ = self.end_side(state, join, value, None),
            Some(Frame::Loop(looping)) => self.end_iteration(state, looping, value),
            Some(Frame::Assume { point, guard }) => {
                return Some(self.end_assumption(state, point, guard, &value));
            }
            Some(Frame::Repeat { point, guard }) => self.end_repeat(state, point, guard, &value),
            // One call of an output does not keep the next from being made.
            Some(Frame::Entry { inputs, calls }) if !state.results.is_empty() => {
                state.results.push(value);
                self.continue_entry(state, inputs, calls);
            }
            Some(_) if matches!(value, Value::Nothing) => state.control = Control::Return(value),
            Some(Frame::Catch(_)) => state.control = Control::Return(value),
            Some(Frame::Force { unknown, resume, pins }) => {
                (state.control, state.pins) = (*resume, pins);
                *state.heap.unknowns.get_mut(unknown) = Knowledge::Is(value);
            }
            Some(Frame::Rule(rule)) => {
                if let (Some(trace), Mode::Plain) = (&mut self.trace, self.mode) {
                    let variable = self.program[rule].variable;
                    trace.push(Observation::Read { variable, value: value.clone() });
                }
                state.control = Control::Return(Value::ruling(Some(rule), value))
            }
            Some(Frame::Compete { point, done, mut rulings }) => {
                rulings.extend((value.applies() != Term::FALSE).then_some(value));
                self.compete(state, point, done + 1, rulings);
            }
            Some(Frame::Entry { inputs, calls }) => {
                match state.globals.len() < self.program.globals.len() {
                    true => Rc::make_mut(&mut state.globals).push(value),
                    false => state.results.push(value),
                }
                self.continue_entry(state, inputs, calls);
            }
        }
        None
    }

    fn end_assumption(
        &mut self,
        state: &mut State,
        point: PointId,
        guard: Option<Term>,
        value: &Value,
    ) -> Event {
        let Op::Assume { assumption, .. } = self.program[point].op else {
            unreachable!("an assumption")
        };
        let failure = state.assumption_failure.take().unwrap_or(Term::FALSE);
        let is_false = if let Value::Bool(holds) = value { !*holds } else { Term::FALSE };
        state.guard = guard;
        state.control = Control::Return(Value::Bool(Term::TRUE));
        let excluded = self.cx.terms.all(&[state.guard(), is_false, !failure]);
        Event::Assume { assumption, excluded, failure }
    }

    #[inline]
    fn observe_side(&mut self, state: &State, point: PointId, side: u32) {
        if let Some(trace) = &mut self.trace
            && self.program[point].written
            && state.assumption_failure.is_none()
        {
            trace.push(Observation::Took { point, side, guard: state.guard() });
        }
    }

    /// The point's span; within a library, that of the innermost call that the user wrote.
    pub fn place(&self, state: &State, point: PointId) -> Span {
        let calls = state.frames.iter().rev().filter_map(|frame| match frame {
            Frame::Call { point, .. } => Some(*point),
            _ => None,
        });
        let mut spans =
            std::iter::once(point).chain(calls).map(|point| (point, self.program.span_of(point)));
        let is_outside = |span: &Span| self.program.is_callers(*span);
        match self.program.kind.is_dynamic() {
            true => {
                let is_users =
                    |(point, span): &(PointId, Span)| *point != calls::OUTSIDE && is_outside(span);
                let found = spans.find(is_users).map(|(_, span)| span);
                found.or(state.outer_place).unwrap_or(self.program.signature.span)
            }
            false => {
                spans.map(|(_, span)| span).find(is_outside).unwrap_or(self.program.span_of(point))
            }
        }
    }

    fn limit(&self, state: &State, point: PointId, reason: String) -> Limit {
        Limit { span: self.place(state, point), reason }
    }

    #[inline]
    fn fail_if(
        &mut self,
        state: &mut State,
        condition: Term,
        point: PointId,
        kind: FailureKind,
        cause: SiteCause,
    ) {
        if condition != Term::FALSE {
            let site = Site { kind, span: self.place(state, point), cause };
            self.raise(state, condition, Hazard::Fails(site));
        }
    }

    /// Fails because a value is not of the kind that its use needs.
    fn refuse(&mut self, state: &mut State, point: PointId, why: &'static str) {
        self.fail_if(state, Term::TRUE, point, FailureKind::Primitive, SiteCause::Operation(why));
        state.control = Control::Return(Value::Nothing);
    }

    /// Hazards raised in one step reach the driver last first.
    fn raise(&mut self, state: &mut State, condition: Term, hazard: Hazard) {
        let condition = self.cx.terms.and(state.guard(), condition);
        // Whether a repeated rule applies must not be guessed.
        let is_lost = self.mode == Mode::Merge
            && matches!(hazard, Hazard::Unknown(_) | Hazard::TooLong(_))
            && state.frames.iter().any(|frame| matches!(frame, Frame::Repeat { .. }));
        match state.assumption_failure.as_mut().filter(|_| !is_lost) {
            Some(failure) => *failure = self.cx.terms.or(*failure, condition),
            None if condition == Term::FALSE => {}
            None => state.hazards.push((condition, hazard)),
        }
    }
}
