//! Calls: of closures, of functions given as input, and of external functions.

use std::rc::Rc;

use casuist_core::ir::{Atom, CallError, FunctionId, Op, PointId};
use casuist_core::{Datum, Shape};
use casuist_smt::{Domain, Evaluator, Term};

use super::{Machine, Mode, OutputCall};
use crate::state::{Activation, Control, Frame, Task};
use crate::value::{Table, UnknownFunction};
use crate::{Application, Decoder, Event, Hazard, SiteCause, State, Value};

/// Stands for the caller of the entry, which is no point of the program.
pub(super) const OUTSIDE: PointId = PointId(u32::MAX);

impl Machine<'_> {
    /// Computes the globals once, as far as they ask nothing of a driver.
    pub(super) fn precompute_globals(&mut self) {
        // Those of a dynamic program live in a heap.
        for &initialiser in self.program.globals.iter().filter(|_| !self.program.kind.is_dynamic())
        {
            let next_unknown = self.cx.next_unknown;
            let globals = std::mem::take(&mut self.globals);
            let mut state = State { globals, next_unknown, ..State::default() };
            self.activate(&mut state, OUTSIDE, initialiser, None, &[]);
            let event = self.run(&mut state);
            self.globals = state.globals;
            // An unknown's index is never used twice: older terms are taken not to name it.
            let is_known = self.cx.next_unknown == next_unknown && state.applications.is_empty();
            let (Event::Finished, Some(value), true) = (event, state.results.pop(), is_known)
            else {
                return;
            };
            Rc::make_mut(&mut self.globals).push(value);
            self.trace_of_globals.extend(self.trace.iter_mut().flat_map(std::mem::take));
        }
    }

    /// Starts the next of the globals, the entry and the calls of its outputs.
    pub(super) fn continue_entry(
        &mut self,
        state: &mut State,
        inputs: Rc<[Value]>,
        calls: Rc<[OutputCall]>,
    ) {
        let global = self.program.globals.get(state.globals.len());
        let (callee, arguments, guard) = match (global, state.results.split_first()) {
            (Some(&initialiser), _) => {
                (Value::Closure(initialiser, None), Rc::default(), Term::TRUE)
            }
            (None, None) => (Value::Closure(self.program.main, None), inputs.clone(), Term::TRUE),
            (None, Some((outputs, called))) => {
                let Some(call) = calls.get(called.len()) else { return };
                let field = |record: &Value, &index: &usize| match record {
                    Value::Record(fields) => fields.get(index).cloned(),
                    _ => None,
                };
                let function = call.fields.iter().try_fold(outputs.clone(), |r, i| field(&r, i));
                (function.unwrap_or_default(), call.arguments.clone(), call.guard)
            }
        };
        state.frames.push(Frame::Entry { inputs, calls });
        let sides = [Task::Apply { callee, arguments, point: OUTSIDE }, Task::Give(Value::Nothing)];
        self.branch(state, guard, OUTSIDE, sides);
    }

    pub(super) fn call(
        &mut self,
        state: &mut State,
        point: PointId,
        callee: Atom,
        arguments: &[Atom],
    ) {
        match self.atom(state, callee) {
            Value::Closure(function, captures) => {
                let arguments: smallvec::SmallVec<[Value; 4]> = self.atoms(state, arguments);
                self.activate(state, point, function, captures, &arguments);
            }
            other => self.apply(state, point, other, self.atoms(state, arguments)),
        }
    }

    pub(super) fn apply(
        &mut self,
        state: &mut State,
        point: PointId,
        callee: Value,
        arguments: Rc<[Value]>,
    ) {
        match callee {
            Value::Closure(function, captures) => {
                self.activate(state, point, function, captures, &arguments)
            }
            Value::Either(either) => {
                let side = |callee: &Value| Task::Apply {
                    callee: callee.clone(),
                    arguments: arguments.clone(),
                    point,
                };
                self.branch(state, either.0, point, [side(&either.1), side(&either.2)]);
            }
            Value::Table(table) => {
                state.control = Control::Return(self.look_up(&table, &arguments))
            }
            Value::UnknownFunction(function) => {
                let result = self.apply_unknown(state, function, arguments, false);
                state.control = Control::Return(result);
            }
            _ => self.refuse(state, point, "only a function can be called"),
        }
    }

    fn activate(
        &mut self,
        state: &mut State,
        point: PointId,
        function: FunctionId,
        captures: Option<Rc<Vec<Value>>>,
        arguments: &[Value],
    ) {
        if let Some(result) = self.recall(state, function, arguments) {
            return state.control = Control::Return(result);
        }
        let (id, function) = (function, &self.program[function]);
        if arguments.len() != function.arity as usize {
            return self.refuse(state, point, "the number of arguments is wrong");
        }
        let base = state.slots.len();
        state.slots.extend_from_slice(arguments);
        state.slots.resize(base + function.slots as usize, Value::Nothing);
        let caller = std::mem::replace(
            &mut state.activation,
            Activation {
                base,
                captures,
                function: Some(id),
                began: self.steps,
                ..Activation::default()
            },
        );
        state.frames.push(Frame::Call { caller, point });
        self.open(state, function.body);
    }

    fn look_up(&mut self, table: &Table, arguments: &[Value]) -> Value {
        let rows =
            table.rows.iter().map(|(key, result)| (self.cx.all_identical(key, arguments), result));
        let rows: Vec<_> = rows.chain([(Term::TRUE, &table.default)]).collect();
        self.cx.first_of(rows.into_iter())
    }

    /// A fresh result, unless the arguments are those of an earlier call.
    fn apply_unknown(
        &mut self,
        state: &mut State,
        function: Rc<UnknownFunction>,
        arguments: Rc<[Value]>,
        is_external: bool,
    ) -> Value {
        let name = format!("the result of {}", function.name);
        let mut result = match is_external || !function.is_memoised {
            true => self.cx.unknown_result(&function.shape.result, &name),
            false => self.cx.unknown_input(&function.shape.result, &name),
        };
        let takes_functions =
            |shape: &Shape| shape.holds(&|part| matches!(part, Shape::Function(_)));
        if function.is_memoised && !function.shape.parameters.iter().any(takes_functions) {
            for call in
                state.applications.iter().rev().filter(|call| Rc::ptr_eq(&call.function, &function))
            {
                let is_repeat = self.cx.all_identical(&call.arguments, &arguments);
                result = self.cx.merge(is_repeat, &call.result, &result);
            }
        }
        if state.summary_depth == 0 {
            let guard = state.guard();
            state.applications.push(Application {
                function,
                arguments,
                result: result.clone(),
                guard,
            });
        }
        result
    }

    pub(super) fn begin_external(
        &mut self,
        state: &mut State,
        point: PointId,
        arguments: Vec<Value>,
    ) -> Option<Event> {
        let external = &self.program[self.external_at(point)];
        let needs_values = external.answerer.is_some()
            && state.guard.is_none()
            && !arguments.iter().all(Value::is_concrete);
        let event = needs_values.then(|| {
            let reason = format!(
                "the arguments of the command behind `{}` were made concrete",
                external.name
            );
            Event::Unlifted {
                arguments: arguments.clone(),
                limit: self.limit(state, point, reason),
            }
        });
        state.control = Control::External { point, arguments };
        event
    }

    pub(super) fn call_external(
        &mut self,
        state: &mut State,
        point: PointId,
        arguments: Vec<Value>,
    ) {
        let id = self.external_at(point);
        let external = &self.program[id];
        let unknown = |machine: &mut Self, state: &mut State, condition, reason| {
            let limit = machine.limit(state, point, reason);
            machine.raise(state, condition, Hazard::Unknown(limit));
        };
        let name = &external.name;
        let result = match external
            .answerer
            .as_ref()
            .filter(|_| arguments.iter().all(Value::is_concrete))
        {
            Some(answerer) => match answerer.call(&self.concrete(&arguments)) {
                Ok(result) => (&result).into(),
                Err(CallError::Failed(kind, message)) => {
                    self.fail_if(state, Term::TRUE, point, kind, SiteCause::External(message));
                    Value::Nothing
                }
                Err(CallError::Broken(why)) => {
                    unknown(
                        self,
                        state,
                        Term::TRUE,
                        format!("the command behind `{name}` gave no answer: {why}"),
                    );
                    Value::Nothing
                }
            },
            None if matches!(self.mode, Mode::Plain | Mode::Screen) => {
                let reason = format!("the external function `{name}` has no stand-in or command");
                unknown(self, state, Term::TRUE, reason);
                Value::Nothing
            }
            None => {
                if !external.total {
                    let fails = self.cx.fresh(Domain::Bool);
                    let reason = match external.answerer {
                        Some(_) => format!(
                            "the command behind `{name}` takes only concrete arguments, and may fail"
                        ),
                        None => format!("the external function `{name}` may fail"),
                    };
                    let limit = self.limit(state, point, reason);
                    self.raise(state, fails, Hazard::MayFail(limit));
                }
                let takes_functions =
                    |shape: &Shape| shape.holds(&|part| matches!(part, Shape::Function(_)));
                if external.shape.result.holds(&|part| *part == Shape::Any)
                    || external.shape.parameters.iter().any(takes_functions)
                {
                    let reason = format!(
                        "the external function `{name}` is polymorphic or takes a function"
                    );
                    unknown(self, state, Term::TRUE, reason);
                }
                let function = self.cx.external(external);
                self.apply_unknown(state, function, arguments.into(), true)
            }
        };
        state.control = Control::Return(result);
    }

    fn external_at(&self, point: PointId) -> casuist_core::ir::ExternalId {
        let Op::CallExternal { external, .. } = self.program[point].op else {
            unreachable!("an external call")
        };
        external
    }

    /// Values that hold no unknown, as data.
    pub(crate) fn concrete(&self, values: &[Value]) -> Vec<Datum> {
        let evaluator = &mut Evaluator::default();
        Decoder { terms: &self.cx.terms, evaluator, applications: &[] }.data(values)
    }
}
