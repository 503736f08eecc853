//! The machine with no unknowns: what `run` and every replay use.

use std::rc::Rc;

use casuist_core::ir::{AssumptionId, Program};
use casuist_core::{Datum, Failure};
use casuist_smt::{Evaluator, Term};

use crate::{
    Algebra, Decoder, Event, Hazard, Limit, Machine, Mode, Observation, OutputCall, Reifier,
    Request, Value,
};

/// About a thousand million steps.
const MAX_PAUSES: u32 = 1 << 14;

/// Why a run gave no value.
#[derive(Clone, Debug)]
pub enum Stop {
    Failed(Failure),
    /// What the program does here is not known.
    Stuck(Limit),
    /// Only from [`Interpreter::with_assumptions`].
    Excluded(AssumptionId),
    /// The program itself says that this input stands for no real run.
    Abandoned,
}

pub struct Interpreter<'p> {
    machine: Machine<'p>,
    max_pauses: u32,
}

impl<'p> Interpreter<'p> {
    pub fn new(program: &'p Program) -> Interpreter<'p> {
        Interpreter {
            machine: Machine::new(program, Mode::Plain, Algebra::default()),
            max_pauses: MAX_PAUSES,
        }
    }

    /// One that also tests preconditions, where they stand.
    pub fn with_assumptions(program: &'p Program) -> Interpreter<'p> {
        Interpreter {
            machine: Machine::new(program, Mode::Screen, Algebra::default()),
            max_pauses: MAX_PAUSES,
        }
    }

    /// From now on, keeps what the last run observed.
    pub fn keep_trace(&mut self) {
        self.machine.trace = Some(Vec::new());
    }

    /// From now on, a run that takes about so many steps is stuck.
    pub fn limit_steps(&mut self, steps: u64) {
        self.max_pauses = (steps >> 16).min(MAX_PAUSES.into()) as u32;
    }

    /// Takes what the runs so far have printed.
    pub fn take_printed(&mut self) -> String {
        std::mem::take(&mut self.machine.printed)
    }

    pub fn trace(&self) -> &[Observation] {
        self.machine.trace.as_deref().unwrap_or_default()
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
        self.machine.trace.iter_mut().for_each(Vec::clear);
        let expected = calls.len() + 1;
        let mut state = self.machine.start(inputs.iter().map(Value::from).collect(), calls);
        let program = self.machine.program();
        let span = program.signature.span;
        let stuck = |reason: &str| Stop::Stuck(Limit { span, reason: reason.into() });
        let mut pauses = 0;
        let stop = loop {
            match self.machine.run(&mut state) {
                Event::Finished
                    if state.results().len() == expected
                        && (program.is_untyped()
                            || state.results().iter().all(Value::is_concrete)) =>
                {
                    break None;
                }
                Event::Hazard { hazard: Hazard::Fails(site), .. } => {
                    break Some(Stop::Failed(site.failure(|term| term == Term::TRUE)));
                }
                Event::Hazard {
                    hazard: Hazard::TooLong(limit) | Hazard::Unknown(limit), ..
                } => {
                    break Some(Stop::Stuck(limit));
                }
                Event::Assume { assumption, excluded: Term::TRUE, .. } => {
                    break Some(Stop::Excluded(assumption));
                }
                Event::Assume { .. } => {}
                Event::Request(Request::Abandon) => break Some(Stop::Abandoned),
                Event::Pause if pauses < self.max_pauses => pauses += 1,
                Event::Pause => break Some(stuck("the run takes too many steps")),
                Event::Finished
                | Event::Request(_)
                | Event::Branch { .. }
                | Event::Unlifted { .. } => {
                    break Some(stuck("the run met an unknown value"));
                }
            }
        };
        let (terms, evaluator) = (&self.machine.algebra.terms, &mut Evaluator::default());
        let decoder = Decoder { terms, evaluator, applications: &[] };
        (Reifier::new(program, &state.heap, decoder, false).data(state.results()), stop)
    }
}
