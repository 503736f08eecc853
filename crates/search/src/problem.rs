//! What a search is given, and the unknowns that it searches over.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use casuist_core::ir::{Program, Signature};
use casuist_core::{Datum, Field, FunctionShape, Number, Shape};
use casuist_machine::{Application, Decoder, OutputCall, Scalar, TermContext, Value};
use casuist_smt::{Evaluator, Model, Solver, SolverSetup, Term, Terms};

use crate::Monitor;

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub program: &'a Program,
    /// Inputs with a fixed value, in the signature's order. May be short.
    pub fixed: &'a [Option<Datum>],
    /// Where to begin, likewise.
    pub start: &'a [Option<Datum>],
    pub solver: &'a [String],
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
        Solver::new(SolverSetup {
            command: self.solver.to_vec(),
            deadline: self.deadline,
            interrupted: self.monitor.interruption(),
            refutations: self.monitor.refutations(),
        })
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

/// An entry's inputs, and the arguments that its function outputs are applied to.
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

impl Unknowns {
    pub fn new(cx: &mut TermContext, problem: &Problem) -> Unknowns {
        let signature = &problem.program.signature;
        let inputs = signature.inputs.iter().enumerate().map(|(index, input)| {
            match problem.fixed_input(index) {
                Some(fixed) => fixed.into(),
                None => cx.unknown_input(&input.shape, &input.name),
            }
        });
        let inputs = inputs.collect();
        let calls =
            function_outputs(signature).iter().map(|output| Unknowns::call(cx, output)).collect();
        Unknowns { inputs, calls }
    }

    pub fn call(cx: &mut TermContext, output: &FunctionOutput) -> OutputCall {
        let name = format!("an argument of {}", output.name);
        let arguments = output.shape.parameters.iter().map(|shape| cx.unknown_input(shape, &name));
        OutputCall { fields: output.fields.clone(), arguments: arguments.collect() }
    }

    pub fn candidate(
        &self,
        problem: &Problem,
        terms: &Terms,
        evaluator: &mut Evaluator,
        applications: &[Application],
    ) -> Candidate {
        let mut decoder = Decoder { terms, evaluator, applications };
        let input = |(index, value)| {
            problem.fixed_input(index).cloned().unwrap_or_else(|| decoder.datum(value))
        };
        let inputs = self.inputs.iter().enumerate().map(input).collect();
        let calls =
            self.calls.iter().map(|call| (call.fields.clone(), decoder.data(&call.arguments)));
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
        _ => return,
    };
    parts.into_iter().for_each(|(value, datum)| assign(terms, model, value, datum));
}
