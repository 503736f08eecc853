//! The machine with no unknowns: what `run` and every replay use.

use std::rc::Rc;

use casuist_core::ir::{AssumptionId, Program};
use casuist_core::{Cause, Datum, Diagnostic, Failure, FailureKind, Span};
use casuist_smt::{Evaluator, ExactSolver, Query, Term, Undecided};
use rustc_hash::FxHashMap;

use crate::{
    Decoder, Event, Hazard, Limit, Machine, Mode, Observation, OutputCall, Reifier, Request, State,
    Surroundings, TermContext, Value,
};

const MAX_STEPS: u64 = 1 << 30;
/// A dynamic program may well never end, which its author would rather hear soon.
const MAX_DYNAMIC_STEPS: u64 = 1 << 28;

/// Enough for every order of a table with six keys.
const MAX_RERUNS: u32 = 1000;

/// How often, and how hard, to try whether the path to a concern at one place can be taken.
const MAX_CONCERN_TRIES: u32 = 2;
const CONCERN_STEPS: u64 = 200_000;

/// Why a run gave no value.
#[derive(Clone, Debug)]
pub enum Stop {
    Failed(Failure),
    /// What the program does here is not known.
    Stuck(Limit),
    /// Only from [`Interpreter::with_assumptions`].
    Excluded,
    /// The program itself says that this input stands for no real run.
    Abandoned,
}

pub struct Interpreter<'p> {
    /// The assumption behind the last [`Stop::Excluded`].
    pub excluded_by: Option<AssumptionId>,
    machine: Machine<'p>,
    max_steps: u64,
    surroundings: Surroundings,
    solver: Option<ExactSolver>,
    /// How often a concern at each place has been looked into.
    concerns: FxHashMap<Span, u32>,
}

impl<'p> Interpreter<'p> {
    pub fn new(program: &'p Program) -> Interpreter<'p> {
        Interpreter::in_mode(program, Mode::Plain)
    }

    fn in_mode(program: &'p Program, mode: Mode) -> Interpreter<'p> {
        let machine = Machine::new(program, mode, TermContext::default());
        let (surroundings, solver, concerns) = Default::default();
        let may_not_end = program.kind.is_dynamic() && !program.kind.is_solver_aided();
        let max_steps = if may_not_end { MAX_DYNAMIC_STEPS } else { MAX_STEPS };
        Interpreter { excluded_by: None, machine, max_steps, surroundings, solver, concerns }
    }

    pub fn surround(&mut self, surroundings: Surroundings) {
        self.solver = surroundings.solver.clone().map(ExactSolver::new);
        if surroundings.deadline.is_some() {
            self.max_steps = u64::MAX;
        }
        self.surroundings = surroundings;
    }

    /// One that also tests preconditions, where they stand.
    pub fn with_assumptions(program: &'p Program) -> Interpreter<'p> {
        Interpreter::in_mode(program, Mode::Screen)
    }

    /// From now on, keeps what the last run observed.
    pub fn keep_trace(&mut self) {
        self.machine.keep_trace();
    }

    /// From now on, a trace leaves out the operands of tests.
    pub fn trace_only_sides(&mut self) {
        self.machine.traces_only_sides = true;
    }

    /// From now on, a run that takes about so many steps is stuck.
    pub fn limit_steps(&mut self, steps: u64) {
        self.max_steps = steps;
    }

    /// Takes what the runs so far have printed.
    pub fn take_printed(&mut self) -> String {
        std::mem::take(&mut self.machine.printed)
    }

    pub fn trace(&self) -> &[Observation] {
        self.machine.trace.as_deref().unwrap_or_default()
    }

    fn solve(&mut self, state: &mut State, query: &Query) -> Result<(), String> {
        let solver =
            self.solver.as_mut().ok_or("the program needs a solver, which only `run` gives it")?;
        match solver.solve(&mut self.machine.cx.terms, query) {
            Ok(solution) => self.machine.give_solution(state, Some(solution)),
            Err(Undecided::GaveUp) => self.machine.give_solution(state, None),
            Err(why @ Undecided::Irrational) => {
                let warning = Diagnostic::new(format!("the answer is `(unknown)`: {why}"));
                self.surroundings.listener.iter().for_each(|listener| listener.warn(&warning));
                self.machine.give_solution(state, None);
            }
            Err(why) => return Err(why.to_string()),
        }
        Ok(())
    }

    /// Passes on what was printed, and each concern that is not shown to be on no real path.
    fn speak(&mut self) -> Option<Stop> {
        let listener = self.surroundings.listener.clone();
        listener.iter().for_each(|it| it.print(&self.take_printed()));
        for crate::Concern { condition, limit } in std::mem::take(&mut self.machine.concerns) {
            let tries = self.concerns.entry(limit.span).or_default();
            *tries += 1;
            let query = Query {
                constraints: vec![condition],
                steps: Some(CONCERN_STEPS),
                ..Query::default()
            };
            let is_impossible = |solver: &mut ExactSolver| {
                matches!(solver.solve(&mut self.machine.cx.terms, &query), Ok(None))
            };
            if *tries > MAX_CONCERN_TRIES || self.solver.as_mut().is_some_and(is_impossible) {
                continue;
            }
            *tries = MAX_CONCERN_TRIES;
            if self.surroundings.is_strict {
                return Some(Stop::Failed(Failure {
                    kind: FailureKind::Primitive,
                    span: limit.span,
                    cause: Cause::Raised(limit.reason),
                }));
            }
            let warning = Diagnostic::new(limit.reason)
                .at(self.machine.program().sources.locate(limit.span), "");
            listener.iter().for_each(|it| it.warn(&warning));
        }
        None
    }

    /// The record of outputs.
    pub fn run(&mut self, inputs: &[Datum]) -> Result<Datum, Stop> {
        let (mut results, stop) = self.run_with_calls(inputs, Rc::default());
        stop.map_or_else(|| Ok(results.swap_remove(0)), Err)
    }

    /// The record of outputs and the result of each call, up to what stopped the run, if anything.
    pub fn run_with_calls(
        &mut self,
        inputs: &[Datum],
        calls: Rc<[OutputCall]>,
    ) -> (Vec<Datum>, Option<Stop>) {
        let last_step = self.machine.steps.saturating_add(self.max_steps);
        self.machine.unspecified.iter_mut().for_each(|open| *open = Default::default());
        let first = self.run_once(inputs, calls.clone(), last_step);
        let open = self.machine.unspecified.as_mut().and_then(|open| open.first.take());
        let Some(Limit { span, reason }) = open else { return first };
        let (printed, trace) = (self.take_printed(), self.machine.trace.take());
        let mut runs = 1;
        let mut is_alike = true;
        while is_alike && self.machine.unspecified.as_mut().is_some_and(|open| open.advance()) {
            runs += 1;
            is_alike = runs <= MAX_RERUNS
                && self.machine.steps <= last_step
                && end_alike(&first, &self.run_once(inputs, calls.clone(), last_step));
        }
        (self.machine.printed, self.machine.trace) = (printed, trace);
        if is_alike || matches!(first.1, Some(Stop::Stuck(_))) {
            return first;
        }
        let reason = format!("its outcome may depend on {reason}");
        (Vec::new(), Some(Stop::Stuck(Limit { span, reason })))
    }

    fn run_once(
        &mut self,
        inputs: &[Datum],
        calls: Rc<[OutputCall]>,
        last_step: u64,
    ) -> (Vec<Datum>, Option<Stop>) {
        let expected = calls.len() + 1;
        let mut state = self.machine.start(inputs.iter().map(Value::from).collect(), calls);
        let program = self.machine.program();
        let span = program.signature.span;
        let stuck = |reason: &str| Stop::Stuck(Limit { span, reason: reason.into() });
        let stop = loop {
            let event = self.machine.run(&mut state);
            if let Some(stop) = self.speak() {
                // The machine may have run on to its end since the concern arose.
                return (Vec::new(), Some(stop));
            }
            match event {
                Event::Request(Request::Solve(query)) => {
                    if let Err(why) = self.solve(&mut state, &query) {
                        break Some(stuck(&why));
                    }
                }
                Event::Finished
                    if state.results().len() == expected
                        && (program.kind.is_dynamic()
                            || state.results().iter().all(Value::is_concrete)) =>
                {
                    break None;
                }
                Event::Hazard { hazard: Hazard::Fails(site), .. } => {
                    break Some(Stop::Failed(site.failure(|term| term == Term::TRUE)));
                }
                Event::Hazard {
                    hazard: Hazard::TooLong(limit) | Hazard::MayFail(limit) | Hazard::Unknown(limit),
                    ..
                } => {
                    break Some(Stop::Stuck(limit));
                }
                Event::Assume { excluded: Term::TRUE, assumption, .. } => {
                    self.excluded_by = Some(assumption);
                    break Some(Stop::Excluded);
                }
                Event::Assume { .. } => {}
                Event::Request(Request::Abandon) => break Some(Stop::Abandoned),
                Event::Pause if self.machine.steps > last_step => {
                    break Some(stuck("the run takes too many steps"));
                }
                Event::Pause => {
                    if let Some(reason) = self.surroundings.reason_to_stop() {
                        break Some(stuck(reason));
                    }
                }
                Event::Finished
                | Event::Request(_)
                | Event::Branch { .. }
                | Event::Unlifted { .. } => {
                    break Some(stuck("the run met an unknown value"));
                }
            }
        };
        let (terms, evaluator) = (&self.machine.cx.terms, &mut Evaluator::default());
        let decoder = Decoder { terms, evaluator, applications: &[] };
        (Reifier::new(program, &state.heap, decoder, false).data(state.results()), stop)
    }
}

fn end_alike(a: &(Vec<Datum>, Option<Stop>), b: &(Vec<Datum>, Option<Stop>)) -> bool {
    a.0 == b.0
        && match (&a.1, &b.1) {
            (Some(Stop::Failed(a)), Some(Stop::Failed(b))) => (a.span, a.kind) == (b.span, b.kind),
            (None, None) | (Some(Stop::Excluded), Some(Stop::Excluded)) => true,
            (Some(Stop::Abandoned), Some(Stop::Abandoned)) => true,
            _ => false,
        }
}
