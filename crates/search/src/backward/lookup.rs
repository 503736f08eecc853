//! The rules of lookup (definition 5.1 of the paper), for a context that reaches the entry.
//!
//! Only points that a run must have finished are looked at, so one that fails ends the thread.

use casuist_core::Number;
use casuist_core::ir::{BlockId, PointId, Primitive};
use casuist_machine::Scalar;
use casuist_smt::{Answer, Effort, Model, Term};

use super::abstract_value::AbstractValue;
use super::layout::{Instruction, Name};
use super::precondition::Findings;
use super::stacks::{Context, Key, StackId};
use super::thread::{Running, Task, Thread};
use super::value::{Applied, Home, Value, apply};
use super::world::{Aspect, StaticFacts, World};

/// Why a thread is not going on.
pub(super) enum Halt {
    /// No run agrees with its choices.
    Dead,
    Undecided(String),
    /// It has had its turn.
    Paused,
}

type Went<T = ()> = Result<T, Halt>;

/// With this, lookup is the paper's concrete interpreter of section 4.
pub(super) struct FixedInputs<'a> {
    pub model: &'a Model,
    /// The values of the inputs that have been run, in order.
    pub stream: Vec<Number>,
}

pub(super) struct Lookup<'a> {
    pub facts: &'a StaticFacts<'a>,
    pub world: &'a mut World,
    pub context: &'a Context,
    /// Its values, which rest on no choice, are the cache that the context's threads share.
    pub findings: &'a mut Findings,
    pub fixed: Option<FixedInputs<'a>>,
    pub thread: Thread,
    /// The threads for the sides that were not taken.
    pub forked: Vec<Thread>,
}

impl Lookup<'_> {
    /// Does the thread's tasks, for about so many steps and forks.
    pub(super) fn advance(&mut self, steps: u64, forks: usize) -> Went {
        self.world.evaluator.set_model(self.thread.model.clone());
        let (last_step, mut given) = (self.thread.steps + steps, None);
        while let Some(task) = self.thread.tasks.peek().cloned() {
            let needs_no_value = matches!(task, Task::Look(..) | Task::Run { .. });
            if needs_no_value && (self.thread.steps >= last_step || self.forked.len() >= forks) {
                return Err(Halt::Paused);
            }
            self.thread.tasks.pop_mut();
            self.thread.steps += 1;
            self.world.steps += 1;
            given = self.perform(task, given)?;
        }
        Ok(())
    }

    fn perform(&mut self, task: Task, given: Option<Value>) -> Went<Option<Value>> {
        match (task, given) {
            (Task::Look(key, wanted), _) => return self.look(key, wanted),
            (Task::Run { frame, next, end }, _) => return self.run(frame, next, end),
            (Task::Assume(condition), _) => self.assume(condition)?,
            (_, None) => unreachable!("a lookup comes before each task that takes a value"),
            (Task::Remember { key, reliance }, Some(value)) => {
                match reliance == self.thread.reliance {
                    true => drop(self.findings.values.insert(key, value.clone())),
                    false => self.thread.known.insert_mut(key, value.clone()),
                }
                return Ok(Some(value));
            }
            (Task::Require(wanted), Some(value)) => {
                let holds = wanted.holds(&mut self.world.cx, &value);
                self.assume(holds)?;
            }
            (Task::RequireFunction(wanted), Some(value)) => {
                self.assume(matches!(value, Value::Closure(it, _) if it == wanted).into())?;
            }
            (Task::Define { key, wanted, first }, Some(value)) => {
                return self.define(key, wanted, first, value);
            }
            (Task::Enter(frame, point), Some(value)) => {
                let program = self.facts.layout.program;
                let whole = |frame, block: BlockId| Task::Run {
                    frame,
                    next: program[block].first,
                    end: program[block].end,
                };
                match *self.facts.layout.step(point) {
                    Instruction::If { sides, .. } => {
                        self.branch(value.truth(), sides, &AbstractValue::any(), |side| {
                            whole(frame, side)
                        })?
                    }
                    _ => {
                        let (inner, body) = self.enter(frame, point, &value)?;
                        self.thread.add(whole(inner, body));
                    }
                }
            }
        }
        Ok(None)
    }

    fn look(&mut self, key: Key, mut wanted: AbstractValue) -> Went<Option<Value>> {
        if let Some(range) = self.findings.ranges.get(&key) {
            wanted = wanted.within(range);
        }
        let possible = self.facts.flow.abstract_value_of(key.1);
        if !possible.intersects(&wanted) {
            return Err(Halt::Dead);
        }
        if let Some(value) =
            possible.only_value().or_else(|| self.findings.values.get(&key).cloned())
        {
            return Ok(Some(value));
        }
        if let Some(value) = self.thread.known.get(&key) {
            self.thread.reliance += 1;
            return Ok(Some(value.clone()));
        }
        self.find(key, wanted)
    }

    /// Goes to the step that defines a variable.
    fn find(&mut self, key: Key, wanted: AbstractValue) -> Went<Option<Value>> {
        let (Key(frame, name), layout) = (key, &self.facts.layout);
        let (operand, wanted_of_it) = match *layout.step(name) {
            Instruction::Known(ref value) => return Ok(Some(value.clone())),
            Instruction::Closure { function, .. } => {
                return Ok(Some(Value::Closure(function, Home::At(key))));
            }
            Instruction::Construct(tag, _) => return Ok(Some(Value::Data(tag, key))),
            Instruction::Input => return Ok(Some(Value::Number(self.input(key)))),
            Instruction::Fail(_) | Instruction::Abandon => return Err(Halt::Dead),
            Instruction::Assert(_) => {
                return Err(Halt::Undecided("the value of an assertion is used".into()));
            }
            Instruction::End(result) => return self.go_on(Key(frame, result), wanted),
            Instruction::Block(block) => return self.go_on(Key(frame, layout.end(block)), wanted),
            Instruction::Parameter(_) | Instruction::Own => {
                let caller = self.world.stacks.caller(frame, self.context);
                let (caller, site) = caller.expect("the entry names no parameter or capture");
                self.thread.add(Task::Remember { key, reliance: self.thread.reliance });
                return match *layout.step(name) {
                    Instruction::Parameter(index) => {
                        self.operand(Key(caller, site.into()), index, wanted)
                    }
                    _ => self.go_on(Key(caller, layout.callee(site)), wanted),
                };
            }
            Instruction::Scalar(primitive, ref operands) => {
                let other = &self.facts.flow.abstract_value_of(operands[operands.len() - 1]).range;
                (operands[0], wanted.operand(primitive, true, other))
            }
            Instruction::If { condition, sides } => {
                let [then, otherwise] = self.useful(sides, &wanted);
                (
                    condition,
                    if then == otherwise {
                        AbstractValue::any()
                    } else {
                        AbstractValue::side(then)
                    },
                )
            }
            Instruction::Captured { own: of, .. }
            | Instruction::Member { of, .. }
            | Instruction::Call { callee: of, .. }
            | Instruction::Is(_, of)
            | Instruction::IsData(_, of)
            | Instruction::Part { of, .. } => (of, AbstractValue::any()),
        };
        self.thread.add(Task::Remember { key, reliance: self.thread.reliance });
        self.thread.add(Task::Define { key, wanted, first: None });
        self.go_on(Key(frame, operand), wanted_of_it)
    }

    fn define(
        &mut self,
        key: Key,
        wanted: AbstractValue,
        first: Option<Value>,
        value: Value,
    ) -> Went<Option<Value>> {
        let (Key(frame, name), layout) = (key, &self.facts.layout);
        match (layout.step(name), &value) {
            (Instruction::Captured { index, .. }, Value::Closure(_, Home::At(home))) => {
                self.operand(*home, *index, wanted)
            }
            (Instruction::Member { function, .. }, Value::Closure(_, home)) => {
                Ok(Some(Value::Closure(*function, *home)))
            }
            (Instruction::Part { tag, index, .. }, Value::Data(_, home))
                if value.is_data(layout.program, *tag) =>
            {
                self.operand(*home, *index, wanted)
            }
            (Instruction::Is(kinds, _), _) => Ok(Some(Value::Bool(value.is(*kinds)))),
            (Instruction::IsData(tag, _), _) => {
                Ok(Some(Value::Bool(value.is_data(layout.program, *tag).into())))
            }
            (Instruction::Call { .. }, _) => {
                let (inner, body) = self.enter(frame, PointId(name.0), &value)?;
                self.go_on(Key(inner, layout.end(body)), wanted)
            }
            (Instruction::If { sides, .. }, _) => {
                let look = |side| Task::Look(Key(frame, layout.end(side)), wanted.clone());
                self.branch(value.truth(), *sides, &wanted, look).map(|()| None)
            }
            (Instruction::Scalar(primitive, operands), _) => match (first, &operands[..]) {
                (None, &[_, second]) => self.second_operand(key, *primitive, wanted, value, second),
                (None, _) => self.primitive(*primitive, &[value]),
                (Some(first), _) => self.primitive(*primitive, &[first, value]),
            },
            _ => Err(Halt::Dead),
        }
    }

    /// What is known of the first operand is passed down to the lookup of the second.
    fn second_operand(
        &mut self,
        key: Key,
        primitive: Primitive,
        wanted: AbstractValue,
        first: Value,
        second: Name,
    ) -> Went<Option<Value>> {
        let wanted_of_first =
            wanted.operand(primitive, true, &self.facts.flow.abstract_value_of(second).range);
        if !matches!(first, Value::Number(Scalar::Term(_))) {
            let holds = wanted_of_first.holds(&mut self.world.cx, &first);
            self.assume(holds)?;
        }
        // One operand may settle `and` or `or`, and then the other is skipped.
        if let (Primitive::And, Value::Bool(Term::FALSE))
        | (Primitive::Or, Value::Bool(Term::TRUE)) = (primitive, &first)
        {
            return Ok(Some(first));
        }
        let wanted_of_second = wanted.operand(primitive, false, &first.range(&self.world.cx.terms));
        self.thread.add(Task::Define { key, wanted, first: Some(first) });
        self.go_on(Key(key.0, second), wanted_of_second)
    }

    fn primitive(&mut self, primitive: Primitive, operands: &[Value]) -> Went<Option<Value>> {
        match apply(&mut self.world.cx, self.facts.layout.program, primitive, operands) {
            Applied::Gives(value, succeeds) => self.assume(succeeds).map(|()| Some(value)),
            Applied::Fails => Err(Halt::Dead),
            Applied::Unknown => Err(Halt::Undecided("a number grows too large".into())),
        }
    }

    fn go_on(&mut self, key: Key, wanted: AbstractValue) -> Went<Option<Value>> {
        self.thread.add(Task::Look(key, wanted));
        Ok(None)
    }

    fn operand(
        &mut self,
        Key(frame, point): Key,
        index: u32,
        wanted: AbstractValue,
    ) -> Went<Option<Value>> {
        let name = self.facts.layout.operand(point, index).ok_or(Halt::Dead)?;
        self.go_on(Key(frame, name), wanted)
    }

    fn enter(&mut self, frame: StackId, site: PointId, callee: &Value) -> Went<(StackId, BlockId)> {
        let layout = &self.facts.layout;
        match (callee, layout.step(site)) {
            (&Value::Closure(function, _), Instruction::Call { arguments, .. })
                if layout.header(function).parameters.len() == arguments.len() =>
            {
                Ok((self.world.stacks.push(frame, site, function), layout.program[function].body))
            }
            _ => Err(Halt::Dead),
        }
    }

    fn input(&mut self, key: Key) -> Scalar {
        let Some(fixed) = &self.fixed else {
            return Scalar::Term(self.world.unknown(key, Aspect::Input));
        };
        let term = self.world.unknowns.get(&(key, Aspect::Input));
        let unknown = term.and_then(|&term| self.world.cx.terms.as_unknown(term));
        unknown.map_or(Scalar::ZERO, |unknown| fixed.model.get(unknown).into())
    }

    /// The paper's rule of skipping, which asks that each point on the way has a value.
    fn run(&mut self, frame: StackId, next: PointId, end: PointId) -> Went<Option<Value>> {
        let StaticFacts { layout, effects, .. } = self.facts;
        let mut points = (next.0..end.0).map(PointId).filter(|&point| match self.thread.running {
            Running::Inputs => effects.reads_input(point),
            Running::Risks => effects.may_stop(point),
            Running::Everything => true,
        });
        let (Some(point), next) = (points.next(), points.next()) else { return Ok(None) };
        next.into_iter().for_each(|next| self.thread.add(Task::Run { frame, next, end }));
        let key = Key(frame, point.into());
        match *layout.step(point) {
            Instruction::If { condition: operand, .. }
            | Instruction::Call { callee: operand, .. } => {
                self.thread.add(Task::Enter(frame, point));
                return self.go_on(Key(frame, operand), AbstractValue::any());
            }
            Instruction::Block(block) => {
                let block = layout.program[block];
                self.thread.add(Task::Run { frame, next: block.first, end: block.end });
            }
            Instruction::Assert(condition) => {
                self.thread.add(Task::Require(AbstractValue::side(true)));
                return self.go_on(Key(frame, condition), AbstractValue::side(true));
            }
            Instruction::Input if self.fixed.is_some() => {
                let value = self.input(key).known().cloned();
                self.fixed.iter_mut().for_each(|fixed| fixed.stream.extend(value.clone()));
            }
            // A value that is known already says nothing of whether the step fails.
            Instruction::Scalar(..)
            | Instruction::Part { .. }
            | Instruction::Fail(_)
            | Instruction::Abandon
                if effects.may_stop(point) =>
            {
                return self.find(key, AbstractValue::any());
            }
            _ => {}
        }
        Ok(None)
    }

    /// Whether each side of an `if` may give what is wanted.
    fn useful(&self, sides: [BlockId; 2], wanted: &AbstractValue) -> [bool; 2] {
        let StaticFacts { layout, flow, .. } = self.facts;
        sides.map(|side| flow.abstract_value_of(layout.end(side)).intersects(wanted))
    }

    /// Takes the side that the model is on, which needs no query, and leaves the other for later.
    fn branch(
        &mut self,
        condition: Term,
        sides: [BlockId; 2],
        wanted: &AbstractValue,
        task: impl Fn(BlockId) -> Task,
    ) -> Went {
        let side = |holds: bool| task(sides[usize::from(!holds)]);
        let condition = self.reduce(condition);
        let holds = match (self.useful(sides, wanted), condition.as_bool()) {
            ([false, false], _) => return Err(Halt::Dead),
            ([then, otherwise], _) if then != otherwise => then,
            (_, Some(holds)) => holds,
            (_, None) => {
                let holds = self.world.evaluator.holds(&self.world.cx.terms, condition);
                self.thread.forks += 1;
                let mut other = self.thread.clone();
                other.add(side(!holds));
                other.add(Task::Assume(condition.signed(!holds)));
                self.forked.push(other);
                holds
            }
        };
        self.thread.add(side(holds));
        self.assume(condition.signed(holds))
    }

    fn reduce(&mut self, condition: Term) -> Term {
        if condition.as_bool().is_some() {
            return condition;
        }
        self.thread.reliance += 1;
        self.thread.path.reduce(&mut self.world.cx.terms, &mut self.world.paths, condition)
    }

    fn assume(&mut self, condition: Term) -> Went {
        let condition = self.reduce(condition);
        if let Some(holds) = condition.as_bool() {
            return if holds { Ok(()) } else { Err(Halt::Dead) };
        }
        let (World { cx, solver, evaluator, paths, steps, .. }, thread) =
            (&mut *self.world, &mut self.thread);
        let terms = &mut cx.terms;
        *steps += thread.path.constraints().count() as u64;
        if !evaluator.holds(terms, condition) {
            let constraints = thread.path.query(terms, &[condition]);
            thread.model =
                match solver.solve_roughly(terms, &constraints, &thread.model, Effort::Normal) {
                    Answer::Possible(model) => model,
                    Answer::Impossible => return Err(Halt::Dead),
                    Answer::Undecided(why) => return Err(Halt::Undecided(why.to_string())),
                };
            evaluator.set_model(thread.model.clone());
        }
        thread.path.assume(terms, paths, condition);
        Ok(())
    }
}
