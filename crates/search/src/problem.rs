//! What a search is given, and the unknowns that it searches over.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use casuist_core::ir::{Program, Signature};
use casuist_core::{Datum, Field, FunctionShape, Number, Shape};
use casuist_machine::{Application, Decoder, ListBounds, OutputCall, Scalar, TermContext, Value};
use casuist_smt::{Domain, Evaluator, Model, Solver, SolverSetup, Solvers, Term, Terms};

use crate::Monitor;

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub program: &'a Program,
    /// Inputs with a fixed value, in the signature's order. May be short.
    pub fixed: &'a [Option<Datum>],
    /// Where to begin, likewise.
    pub start: &'a [Option<Datum>],
    /// Whether a run ends with a call of one of the outputs that are functions.
    pub calls_outputs: bool,
    pub solvers: &'a Arc<Solvers>,
    pub deadline: Instant,
    pub jobs: usize,
    pub monitor: &'a Monitor,
}

impl Problem<'_> {
    pub fn must_stop(&self) -> bool {
        self.monitor.is_interrupted() || Instant::now() >= self.deadline
    }

    /// Why a search that [`Problem::must_stop`] did.
    pub fn stop_reason(&self) -> &'static str {
        if self.monitor.is_interrupted() {
            "the search was interrupted"
        } else {
            "the time limit was reached"
        }
    }

    pub(crate) fn new_solver(&self) -> Solver {
        Solver::new(self.solver_setup())
    }

    pub(crate) fn solver_setup(&self) -> SolverSetup {
        let interrupted = self.monitor.interruption();
        SolverSetup { solvers: self.solvers.clone(), deadline: self.deadline, interrupted }
    }

    pub fn fixed_input(&self, index: usize) -> Option<&Datum> {
        self.fixed.get(index)?.as_ref()
    }
}

/// An output, or a field within one, that is a function.
#[derive(Clone, Debug)]
pub struct FunctionOutput {
    /// With dots between fields.
    pub name: String,
    pub fields: Vec<usize>,
    pub shape: Arc<FunctionShape>,
}

pub fn function_outputs(signature: &Signature) -> Vec<FunctionOutput> {
    fn collect(fields: &[Field], prefix: &str, outer: &[usize], found: &mut Vec<FunctionOutput>) {
        for (index, field) in fields.iter().enumerate() {
            let (name, fields) = (format!("{prefix}{}", field.name), [outer, &[index]].concat());
            match &field.shape {
                Shape::Function(shape) => {
                    found.push(FunctionOutput { name, fields, shape: shape.clone() })
                }
                shape => collect(&shape.fields(), &format!("{name}."), &fields, found),
            }
        }
    }
    let mut found = Vec::new();
    collect(&signature.outputs, "", &[], &mut found);
    found
}

/// An entry's inputs, and the calls of its outputs.
///
/// A run makes at most one call, which an unknown chooses, so the failure of one hides no other.
#[derive(Clone)]
pub struct Unknowns {
    pub inputs: Rc<[Value]>,
    pub calls: Rc<[OutputCall]>,
}

/// Values for [`Unknowns`]. Nothing is known of it until it has been replayed.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub inputs: Vec<Datum>,
    /// The fields that lead to a function output, and its arguments.
    pub calls: Vec<(Vec<usize>, Vec<Datum>)>,
}

impl Candidate {
    /// The input to start from, with usual values elsewhere and empty lists; then, if it has lists,
    /// the same with one element in each.
    pub fn plain(problem: &Problem) -> Vec<Candidate> {
        let mut cx = TermContext::new(ListBounds::at_most(1));
        let unknowns = Unknowns::new(&mut cx, problem, true);
        let mut model = unknowns.starting_model(problem, &cx.terms);
        let mut models = vec![model.clone()];
        if !cx.bounded_lists.is_empty() {
            let lengths = cx.terms.unknowns().filter(|it| matches!(it.domain, Domain::Length(_)));
            lengths.for_each(|length| model.set(length, Number::ONE));
            models.push(model);
        }
        let decode =
            |model| unknowns.candidate(problem, &cx.terms, &mut Evaluator::new(model), &[]);
        models.into_iter().map(decode).collect()
    }
}

impl Unknowns {
    /// With `may_call_none`, a run may also make no call. A query that avoids every failure then
    /// still finds the inputs for which a call fails.
    pub fn new(cx: &mut TermContext, problem: &Problem, may_call_none: bool) -> Unknowns {
        let signature = &problem.program.signature;
        let inputs = signature.inputs.iter().enumerate().map(|(index, input)| {
            match problem.fixed_input(index) {
                Some(fixed) => fixed.into(),
                None => cx.unknown_input(&input.shape, &input.name),
            }
        });
        let inputs = inputs.collect();
        let mut outputs = function_outputs(signature);
        outputs.retain(|_| problem.calls_outputs);
        Unknowns { inputs, calls: Unknowns::calls(cx, &outputs, may_call_none).into() }
    }

    pub(crate) fn calls(
        cx: &mut TermContext,
        outputs: &[FunctionOutput],
        may_call_none: bool,
    ) -> Vec<OutputCall> {
        let chosen =
            cx.fresh_number(Domain::Cases(outputs.len() as u32 + u32::from(may_call_none)));
        let call = |(index, output): (u32, &FunctionOutput)| {
            let name = format!("an argument of {}", output.name);
            let parameters = output.shape.parameters.iter();
            let arguments = parameters.map(|shape| cx.unknown_input(shape, &name)).collect();
            OutputCall {
                fields: output.fields.clone(),
                arguments,
                guard: cx.among(&chosen, &[index]),
            }
        };
        (0..).zip(outputs).map(call).collect()
    }

    /// Where a run makes just the call that the candidate does.
    pub(crate) fn calls_as(&self, cx: &mut TermContext, candidate: &Candidate) -> Term {
        let mut parts = Vec::new();
        for call in self.calls.iter() {
            let made = candidate.calls.iter().find(|(fields, _)| *fields == call.fields);
            parts.push(call.guard.signed(made.is_some()));
            let arguments = made.iter().flat_map(|(_, arguments)| arguments);
            let arguments: Vec<Value> = arguments.map(Value::from).collect();
            parts.push(cx.all_identical(&call.arguments, &arguments));
        }
        cx.terms.all(&parts)
    }

    pub fn candidate(
        &self,
        problem: &Problem,
        terms: &Terms,
        evaluator: &mut Evaluator,
        applications: &[Application],
    ) -> Candidate {
        let made: Vec<_> =
            self.calls.iter().filter(|it| evaluator.holds(terms, it.guard)).collect();
        let mut decoder = Decoder { terms, evaluator, applications };
        let input = |(index, value)| {
            problem.fixed_input(index).cloned().unwrap_or_else(|| decoder.datum(value))
        };
        let inputs = self.inputs.iter().enumerate().map(input).collect();
        let calls =
            made.into_iter().map(|call| (call.fields.clone(), decoder.data(&call.arguments)));
        Candidate { inputs, calls: calls.collect() }
    }

    /// The model in which the inputs are those that the problem starts from.
    pub(crate) fn starting_model(&self, problem: &Problem, terms: &Terms) -> Model {
        let mut model = Model::default();
        for (value, datum) in self.inputs.iter().zip(problem.start) {
            datum.iter().for_each(|datum| assign(terms, &mut model, value, datum));
        }
        model
    }

    /// Gives the inputs and the call the candidate's values, as far as unknowns stand for them.
    pub fn assign(&self, terms: &Terms, model: &mut Model, candidate: &Candidate) {
        for (value, datum) in self.inputs.iter().zip(&candidate.inputs) {
            assign(terms, model, value, datum);
        }
        let is_made = |call: &OutputCall| candidate.calls.iter().any(|it| it.0 == call.fields);
        let chosen = self.calls.iter().position(is_made).unwrap_or(self.calls.len());
        if let Some(choice) =
            self.calls.first().and_then(|it| terms.as_unknown(terms.subject(it.guard)))
        {
            model.set(choice, (chosen as i64).into());
        }
        for (call, (_, arguments)) in self.calls.get(chosen).into_iter().zip(&candidate.calls) {
            for (value, datum) in call.arguments.iter().zip(arguments) {
                assign(terms, model, value, datum);
            }
        }
    }
}

fn assign(terms: &Terms, model: &mut Model, value: &Value, datum: &Datum) {
    let mut set = |term: Term, number: Number| {
        if let Some(unknown) =
            terms.as_unknown(term).filter(|unknown| unknown.domain.contains(&number))
        {
            model.set(unknown, number);
        }
    };
    let mut set_scalar = |scalar: &Scalar, number: Number| {
        if let Scalar::Term(term) = scalar {
            set(*term, number);
        }
    };
    let parts: Vec<(&Value, &Datum)> = match (value, datum) {
        (Value::Bool(term), Datum::Bool(holds)) => return set(*term, i64::from(*holds).into()),
        (Value::Number(scalar), Datum::Number(number)) => {
            return set_scalar(scalar, number.clone());
        }
        (Value::Duration(scalars), Datum::Duration(numbers)) => {
            return (0..3).for_each(|i| set_scalar(&scalars[i], numbers[i].clone()));
        }
        (Value::Record(values), Datum::Record(data)) => values.iter().zip(data).collect(),
        (Value::Variant(variant), Datum::Variant(case, payload)) => {
            set_scalar(&variant.case, i64::from(*case).into());
            variant.payload(*case).into_iter().zip(payload.as_deref()).collect()
        }
        (Value::List(list), Datum::List(data)) => {
            set_scalar(&list.length, (data.len().min(list.items.len()) as i64).into());
            list.items.iter().map(|item| &item.value).zip(data).collect()
        }
        (Value::Summary(summary), Datum::List(data)) => {
            return set_scalar(&summary.length, (data.len() as i64).into());
        }
        _ => return,
    };
    parts.into_iter().for_each(|(value, datum)| assign(terms, model, value, datum));
}
