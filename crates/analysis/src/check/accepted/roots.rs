//! What a condition can name: an entry's inputs, and the call that a run makes of its outputs.

use std::rc::Rc;

use casuist_core::ir::{Input, Program};
use casuist_core::{Case, Number, Shape, VariantShape};
use casuist_machine::{Scalar, Value, Variant};
use casuist_search::function_outputs;
use casuist_search::merge::Encoding;

/// No input has such a name, and no output that of [`NO_CALL`].
const CALL: &str = "@call";
const NO_CALL: &str = "@none";

pub(super) struct Root {
    pub name: String,
    pub shape: Shape,
    pub value: Value,
}

pub(super) fn inputs(encoding: &Encoding, program: &Program) -> Vec<Root> {
    let inputs = program.signature.inputs.iter().zip(encoding.unknowns.inputs.iter());
    let root = |(input, value): (&Input, &Value)| Root {
        name: input.name.clone(),
        shape: input.shape.clone(),
        value: value.clone(),
    };
    inputs.map(root).collect()
}

/// A variant with a case for each output that is a function, which carries its arguments.
pub(super) fn call(encoding: &mut Encoding, program: &Program) -> Root {
    let (calls, outputs) = (&encoding.unknowns.calls, function_outputs(&program.signature));
    let cases = outputs.iter().map(|output| Case {
        name: output.name.replace('.', "/"),
        payload: Some(Shape::Tuple(output.shape.parameters.as_slice().into())),
    });
    let cases = cases.chain([Case { name: NO_CALL.into(), payload: None }]).collect();
    let shape = Shape::Variant(VariantShape { name: CALL.into(), module: None, cases }.into());
    // One unknown chooses the call, and every guard tests it.
    let choice = calls.first().map(|call| encoding.prover.cx.terms.support(call.guard)[0]);
    let arguments =
        calls.iter().map(|call| Value::Record(call.arguments.iter().cloned().collect()));
    let case = choice.map_or(Scalar::Known(Number::ZERO), Scalar::Term);
    let value = Value::Variant(Rc::new(Variant { case, payloads: (0..).zip(arguments).collect() }));
    Root { name: CALL.into(), shape, value }
}
