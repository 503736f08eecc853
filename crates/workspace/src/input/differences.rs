//! How a run differs from its record.

use casuist_analysis::{Case, Fault};
use casuist_core::frontend::JsonError;
use casuist_core::{Datum, Shape};
use casuist_report::Entry;
use casuist_report::case::{self, fault_in_a_line};
use serde_json::Value as Json;

use crate::input::json::{expected, within};
use crate::input::suite::failure_kind;

type Reasons = Result<Vec<String>, JsonError>;

/// Each way in which a run differs from its record: outputs by value, and failures by kind.
pub(crate) fn differences(entry: &Entry, recorded: &Json, case: &Case) -> Reasons {
    let outputs = recorded.get("output").filter(|outputs| !outputs.is_null());
    let mut reasons = Vec::new();
    match (failure_kind(recorded)?, outputs) {
        (None, None) => return Err(expected("a case with `output` or `error`")),
        (Some(_), _) => reasons.extend(failure_difference(recorded, case.fault())?),
        (None, Some(_)) => {
            reasons.extend(failure_difference(recorded, case.outcome.as_ref().err())?)
        }
    }
    if let (Some(outputs), Ok(values)) = (outputs, &case.outcome) {
        reasons.extend(output_differences(entry, outputs, values).map_err(within("output"))?);
    }
    for (index, call) in case.calls.iter().enumerate() {
        let record = &recorded["calls"][index];
        let compared = match (&call.result, record.get("result")) {
            (Ok(value), Some(result)) => {
                value_difference(entry, &call.shape.result, result, value).map_err(within("result"))
            }
            (result, _) => failure_difference(record, result.as_ref().err()),
        };
        let reason = compared.map_err(within(index)).map_err(within("calls"))?;
        reasons.extend(reason.map(|r| format!("{}: {r}", case::application(entry, call))));
    }
    Ok(reasons)
}

fn failure_difference(record: &Json, actual: Option<&Fault>) -> Result<Option<String>, JsonError> {
    let recorded = failure_kind(record)?;
    Ok((recorded != actual.map(|fault| fault.kind)).then(|| {
        let found = actual.map_or("a result".to_owned(), fault_in_a_line);
        format!("expected {}, found {found}", recorded.map_or("a result", |kind| kind.name()))
    }))
}

fn output_differences(entry: &Entry, recorded: &Json, values: &[Datum]) -> Reasons {
    let recorded = recorded.as_object().ok_or_else(|| expected("an object"))?;
    let outputs = &entry.signature().outputs;
    let mut reasons = Vec::new();
    for (output, value) in outputs.iter().zip(values) {
        let name = &output.name;
        // Catala's input form leaves out a field that is absent.
        let reason = match (recorded.get(name), &output.shape) {
            (Some(json), shape) => {
                value_difference(entry, shape, json, value).map_err(within(name))?
            }
            (None, Shape::Optional(_)) if *value == Datum::ABSENT => None,
            (None, _) => Some("the case does not record this output".to_owned()),
        };
        reasons.extend(reason.map(|reason| format!("{name}: {reason}")));
    }
    let gone = recorded.keys().filter(|name| outputs.iter().all(|output| output.name != **name));
    reasons.extend(gone.map(|name| format!("{name}: there is no such output")));
    Ok(reasons)
}

fn value_difference(
    entry: &Entry,
    shape: &Shape,
    recorded: &Json,
    actual: &Datum,
) -> Result<Option<String>, JsonError> {
    Ok(unequal(entry, shape, recorded, actual)?
        .map(|[recorded, actual]| format!("expected {recorded}, found {actual}")))
}

/// Both as text, if they differ in the output form, in which each value has one spelling and all
/// functions are alike.
pub(crate) fn unequal(
    entry: &Entry,
    shape: &Shape,
    json: &Json,
    value: &Datum,
) -> Result<Option<[String; 2]>, JsonError> {
    let unit = entry.unit();
    let written = unit.write_value(shape, value);
    if written == *json {
        return Ok(None);
    }
    let read = unit.read_value(shape, json)?;
    Ok((unit.write_value(shape, &read) != written)
        .then(|| [&read, value].map(|it| unit.show_value(shape, it))))
}
