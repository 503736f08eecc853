//! Concrete runs: of a user's input, and of every candidate before it is reported.

mod case;

use std::collections::BTreeSet;
use std::sync::Arc;

use casuist_core::ir::{Program, Signature};
use casuist_core::{Datum, Diagnostic, Failure, FailureKind, FunctionShape, Span};
use casuist_machine::{Interpreter, Limit, Observation, OutputCall, Stop, Surroundings, Value};
use casuist_search::narrow::Side;
use casuist_search::{Candidate, FunctionOutput};
use casuist_smt::Term;

use crate::{Error, sites};
pub use case::{Call, Case, Fault, Run};

/// The outputs that are functions, each by its name: with dots, a field within an output.
pub fn function_outputs(signature: &Signature) -> Vec<(String, Arc<FunctionShape>)> {
    casuist_search::function_outputs(signature)
        .into_iter()
        .map(|output| (output.name, output.shape))
        .collect()
}

pub struct Runner<'p> {
    program: &'p Program,
    interpreter: Interpreter<'p>,
    functions: Vec<FunctionOutput>,
    /// Whether the inputs are a search's candidates, which may be unfit in ways of their own.
    is_screening: bool,
    /// If a trace is kept of a dynamic program, the sides that the last run took.
    sides: Option<Vec<Side>>,
    /// What the programs of a stage have printed.
    printed: String,
    surroundings: Surroundings,
    max_steps: Option<u64>,
}

/// A candidate of a dynamic program that takes longer is taken never to end.
pub(crate) const MAX_CANDIDATE_STEPS: u64 = 30_000_000;

/// The only source of the cases that a search reports.
pub(crate) enum Replay {
    Ran(Case, Option<Failure>),
    /// The input does not meet the preconditions.
    Excluded,
    Stuck(Limit),
}

pub(crate) const NOT_CONFIRMED: &str =
    "a candidate input did not give the expected result when it was run";

impl Replay {
    pub(crate) fn into_case(self) -> Option<Case> {
        if let Replay::Ran(case, _) = self { Some(case) } else { None }
    }

    /// Why a replay that was no witness leaves its question open.
    pub(crate) fn doubt(&self) -> String {
        match self {
            Replay::Stuck(limit) => format!("a candidate input cannot be run: {}", limit.reason),
            _ => NOT_CONFIRMED.into(),
        }
    }
}

impl<'p> Runner<'p> {
    pub fn new(program: &'p Program) -> Runner<'p> {
        Runner::over(program, Interpreter::new(program))
    }

    /// One that also tests the preconditions.
    pub(crate) fn screening(program: &'p Program) -> Runner<'p> {
        let mut interpreter = Interpreter::with_assumptions(program);
        if program.kind.is_dynamic() {
            interpreter.limit_steps(MAX_CANDIDATE_STEPS);
        }
        Runner { is_screening: true, ..Runner::over(program, interpreter) }
    }

    /// As [`Runner::screening`], keeping a trace of each run.
    pub(crate) fn tracing(program: &'p Program) -> Runner<'p> {
        let mut runner = Runner::screening(program);
        runner.interpreter.keep_trace();
        runner.sides = program.kind.is_dynamic().then(Vec::new);
        runner
    }

    /// As [`Runner::tracing`], without the operands of tests.
    pub(crate) fn tracing_sides(program: &'p Program) -> Runner<'p> {
        let mut runner = Runner::tracing(program);
        runner.interpreter.trace_only_sides();
        runner
    }

    /// One that keeps a trace of each run, and tests no precondition.
    pub(crate) fn observing(program: &'p Program) -> Runner<'p> {
        let mut runner = Runner::new(program);
        runner.interpreter.keep_trace();
        runner
    }

    /// The assumption behind the last [`Replay::Excluded`].
    pub(crate) fn excluded_by(&self) -> Option<Span> {
        self.interpreter.excluded_by.map(|id| self.program[id].span)
    }

    pub(crate) fn calls_of(&self, case: &Case) -> Vec<OutputCall> {
        self.candidate_of(case).calls.iter().map(output_call).collect()
    }

    fn over(program: &'p Program, interpreter: Interpreter<'p>) -> Runner<'p> {
        Runner {
            program,
            interpreter,
            functions: casuist_search::function_outputs(&program.signature),
            is_screening: false,
            sides: None,
            printed: String::new(),
            surroundings: Surroundings::default(),
            max_steps: None,
        }
    }

    /// Runs the entry, and then applies the named function outputs.
    pub fn run(&mut self, inputs: &[Datum], calls: &[(String, Vec<Datum>)]) -> Result<Case, Error> {
        let candidate = self.candidate(inputs, calls)?;
        let replay = match &self.program.stage {
            Some(stage) => {
                self.replay_staged(&stage.program(inputs).map_err(Error::Rejected)?, candidate)
            }
            None => self.replay_here(candidate),
        };
        match replay {
            Replay::Ran(case, _) => Ok(case),
            Replay::Excluded => {
                Err(Error::Rejected(Diagnostic::new("the input does not meet the preconditions")))
            }
            Replay::Stuck(Limit { span, reason }) => Err(Error::Undecided(
                Diagnostic::new(reason).at(self.program.sources.locate(span), ""),
            )),
        }
    }

    pub(crate) fn candidate(
        &self,
        inputs: &[Datum],
        calls: &[(String, Vec<Datum>)],
    ) -> Result<Candidate, Error> {
        let call = |(name, arguments): &(String, Vec<Datum>)| match self
            .functions
            .iter()
            .find(|f| f.name == *name)
        {
            Some(function) => Ok((function.fields.clone(), arguments.clone())),
            None => {
                let names = self.functions.iter().map(|function| function.name.as_str());
                let message = format!("`{name}` is not an output that is a function");
                Err(Error::Rejected(Diagnostic::new(message).suggesting(name, names)))
            }
        };
        Ok(Candidate {
            inputs: inputs.to_vec(),
            calls: calls.iter().map(call).collect::<Result<_, _>>()?,
        })
    }

    pub fn surround(&mut self, surroundings: Surroundings) {
        self.interpreter.surround(surroundings.clone());
        self.surroundings = surroundings;
    }

    /// Takes what the runs so far have printed.
    pub fn take_printed(&mut self) -> String {
        std::mem::take(&mut self.printed) + &self.interpreter.take_printed()
    }

    /// From now on, a run that takes about so many steps is stuck.
    pub(crate) fn limit_steps(&mut self, steps: u64) {
        self.interpreter.limit_steps(steps);
        self.max_steps = Some(steps);
    }

    pub(crate) fn trace(&self) -> &[Observation] {
        self.interpreter.trace()
    }

    pub(crate) fn sides(&self) -> &[Side] {
        self.sides.as_deref().unwrap_or_default()
    }

    /// The inputs that may do what a narrowing search noted, the plainest first.
    pub(crate) fn candidates(&self, notes: &[Datum]) -> Vec<Candidate> {
        let all = match &self.program.stage {
            Some(stage) => stage.inputs(self.program, notes),
            None => {
                let input = |_| Datum::List(notes.to_vec());
                vec![self.program.signature.inputs.iter().map(input).collect()]
            }
        };
        all.into_iter().map(|inputs| Candidate { inputs, calls: Vec::new() }).collect()
    }

    pub(crate) fn replay(&mut self, candidate: Candidate) -> Replay {
        let Some(stage) = &self.program.stage else { return self.replay_here(candidate) };
        match stage.program(&candidate.inputs) {
            Ok(staged) => self.replay_staged(&staged, candidate),
            Err(why) => {
                Replay::Stuck(Limit { span: self.program.signature.span, reason: why.message })
            }
        }
    }

    fn replay_staged(&mut self, staged: &Program, candidate: Candidate) -> Replay {
        let mut runner = match (self.is_screening, &self.sides) {
            (_, Some(_)) => Runner::tracing(staged),
            (true, _) => Runner::screening(staged),
            _ => Runner::new(staged),
        };
        runner.surround(self.surroundings.clone());
        self.max_steps.into_iter().for_each(|steps| runner.limit_steps(steps));
        let replay = runner.replay_here(Candidate { inputs: Vec::new(), calls: Vec::new() });
        (self.printed, self.sides) = (runner.take_printed(), runner.sides);
        // The client's own text is not among the sources of the program that searches.
        let is_shared = |span: Span| span.source < self.program.sources.next_id();
        let own = |span| if is_shared(span) { span } else { self.program.signature.span };
        match replay {
            Replay::Ran(
                _,
                Some(Failure { kind: FailureKind::Contract | FailureKind::Error, span, .. }),
            ) if self.is_screening && !is_shared(span) => Replay::Excluded,
            Replay::Ran(mut case, mut failure) => {
                if let Some(failure) = failure.as_mut().filter(|_| self.is_screening) {
                    failure.span = own(failure.span);
                    case.0.outcome = Err(sites::fault(self.program, failure));
                }
                case.0.inputs = candidate.inputs;
                Replay::Ran(case, failure)
            }
            Replay::Stuck(limit) => Replay::Stuck(Limit { span: own(limit.span), ..limit }),
            Replay::Excluded => Replay::Excluded,
        }
    }

    /// The candidate that gives this case.
    pub(crate) fn candidate_of(&self, case: &Case) -> Candidate {
        let fields = |call: &Call| {
            let function = self.functions.iter().find(|function| function.name == call.function)?;
            Some((function.fields.clone(), call.arguments.clone()))
        };
        Candidate {
            inputs: case.inputs.clone(),
            calls: case.calls.iter().filter_map(fields).collect(),
        }
    }

    /// Runs a case again with other inputs, and the same calls.
    pub(crate) fn rerun(&mut self, case: &Case, inputs: &[Datum]) -> Replay {
        self.replay(Candidate { inputs: inputs.to_vec(), ..self.candidate_of(case) })
    }

    /// A case even if the run has no end to show. It then has no outputs, and comes with the reason.
    pub(crate) fn replay_as_far_as_it_goes(
        &mut self,
        candidate: Candidate,
    ) -> (Case, Option<String>) {
        let inputs = candidate.inputs.clone();
        let why = match self.replay(candidate) {
            Replay::Ran(case, _) => return (case, None),
            Replay::Excluded => "an assumption does not hold".into(),
            Replay::Stuck(limit) => limit.reason,
        };
        (
            Case(Run { inputs, outcome: Ok(Vec::new()), calls: Vec::new(), covers: Vec::new() }),
            Some(why),
        )
    }

    fn replay_here(&mut self, candidate: Candidate) -> Replay {
        let Candidate { inputs, calls: wanted } = candidate;
        let (mut calls, mut first_failure) = (Vec::new(), None);
        // A failure ends a run, so the calls after a failing one take another.
        loop {
            let rest = &wanted[calls.len()..];
            let (results, stop) =
                self.interpreter.run_with_calls(&inputs, rest.iter().map(output_call).collect());
            self.note_sides();
            let failure = match stop {
                Some(Stop::Stuck(limit)) => return Replay::Stuck(limit),
                Some(Stop::Excluded | Stop::Abandoned) => return Replay::Excluded,
                Some(Stop::Failed(failure)) => Some(failure),
                None => None,
            };
            let fault = failure.as_ref().map(|failure| sites::fault(self.program, failure));
            first_failure = first_failure.or(failure);
            let mut results = results.into_iter().map(Ok).chain(fault.map(Err));
            let outcome =
                results.next().expect("a result or a failure").map(|outputs| match outputs {
                    Datum::Record(outputs) => outputs,
                    other => vec![other],
                });
            for ((fields, arguments), result) in rest.iter().zip(results) {
                let function = self.functions.iter().find(|function| function.fields == *fields);
                let FunctionOutput { name, shape, .. } =
                    function.expect("a call of an output").clone();
                calls.push(Call { function: name, shape, arguments: arguments.clone(), result });
            }
            if outcome.is_err() || calls.len() == wanted.len() {
                let run = Run { inputs, outcome, calls, covers: Vec::new() };
                return Replay::Ran(Case(run), first_failure);
            }
        }
    }

    fn note_sides(&mut self) {
        let Some(sides) = &mut self.sides else { return };
        let side = |observation: &Observation| match *observation {
            Observation::Took { point, side, .. } => Some((self.program[point].span, side)),
            _ => None,
        };
        let taken: BTreeSet<Side> = self.interpreter.trace().iter().filter_map(side).collect();
        *sides = taken.into_iter().collect();
    }
}

fn output_call((fields, arguments): &(Vec<usize>, Vec<Datum>)) -> OutputCall {
    let arguments = arguments.iter().map(Value::from).collect();
    OutputCall { fields: fields.clone(), arguments, guard: Term::TRUE }
}
