//! Cases, failures and places as JSON.

use casuist_analysis::{Call, Case, Fault, Finding, Goal, Witness};
use casuist_core::condition::Condition;
use casuist_core::{Diagnostic, Location};
use serde_json::{Map, Value as Json, json};

use crate::subject::Subject;

/// The version of every report's JSON.
pub const VERSION: u32 = 1;

pub fn case(subject: &Subject, case: &Case) -> Json {
    let (unit, signature) = (subject.unit(), subject.signature());
    let mut object = Map::with_capacity(6);
    let mut put = |key: &str, value: Json| object.insert(key.to_owned(), value);
    put("file", subject.loaded.file.as_str().into());
    put("entry", subject.name().into());
    put("input", unit.write_inputs(signature, &case.inputs));
    for (key, value) in unit.write_setting(&case.inputs) {
        put(&key, value);
    }
    if let Ok(values) = &case.outcome {
        let outputs = signature.outputs.iter().zip(values);
        let written =
            outputs.map(|(field, value)| (&field.name, unit.write_value(&field.shape, value)));
        put("output", written.collect());
    }
    if !case.calls.is_empty() {
        put("calls", case.calls.iter().map(|made| call(subject, made)).collect());
    }
    if let Some(failure) = case.fault() {
        put("error", fault(failure));
    }
    if !subject.ensure.is_empty() {
        put("ensure", json!(subject.ensure));
    }
    if !case.covers.is_empty() {
        put("covers", case.covers.iter().map(goal).collect());
    }
    Json::Object(object)
}

/// A call without its result.
pub fn application(subject: &Subject, call: &Call) -> Json {
    let arguments = call.shape.parameters.iter().zip(&call.arguments);
    let arguments: Json =
        arguments.map(|(shape, value)| subject.unit().write_value(shape, value)).collect();
    json!({"function": call.function, "arguments": arguments})
}

fn call(subject: &Subject, call: &Call) -> Json {
    let mut json = application(subject, call);
    match &call.result {
        Ok(value) => json["result"] = subject.unit().write_value(&call.shape.result, value),
        Err(failure) => json["error"] = fault(failure),
    }
    json
}

pub fn fault(fault: &Fault) -> Json {
    let at: Json = fault.at.iter().map(Location::to_string).collect();
    let mut json = json!({"kind": fault.kind.name(), "at": at, "message": fault.message});
    if let Some((name, declared)) = &fault.variable {
        json["variable"] = json!({"name": name, "at": declared.to_string()});
    }
    if !fault.rules.is_empty() {
        json["rules"] = fault.rules.iter().map(rule).collect();
    }
    json
}

pub fn rule(at: &Location) -> Json {
    let headings: Json = at.headings().iter().map(AsRef::<str>::as_ref).collect();
    json!({"at": at.to_string(), "last_line": at.last_line(), "headings": headings})
}

pub fn goal(goal: &Goal) -> Json {
    let mut json = json!({"at": goal.at.to_string(), "what": goal.what});
    if let Some(heading) = goal.at.headings().last() {
        json["heading"] = heading.as_ref().into();
    }
    json
}

/// The first witness, with the others as its `causes`.
pub fn finding(subject: &Subject, finding: &Finding) -> Option<Json> {
    let mut witnesses = finding.witnesses.iter().map(|found| witness(subject, found));
    let mut first = witnesses.next()?;
    first["causes"] = witnesses.collect();
    Some(first)
}

pub fn witness(subject: &Subject, witness: &Witness) -> Json {
    let mut json = case(subject, &witness.case);
    json["when"] = when(subject, witness.when.as_ref());
    json["inputs_that_matter"] = input_names(subject, &witness.inputs_that_matter);
    json["reproduce"] = super::case::command(subject, &witness.case).into();
    json
}

pub fn when(subject: &Subject, when: Option<&Condition>) -> Json {
    when.map(|condition| subject.unit().show_condition(subject.signature(), condition)).into()
}

pub fn input_names(subject: &Subject, indices: &[usize]) -> Json {
    indices.iter().map(|&index| subject.signature().inputs[index].name.as_str()).collect()
}

pub fn diagnostic(diagnostic: &Diagnostic) -> Json {
    let at: Json = diagnostic.labels.iter().map(|(at, _)| at.to_string()).collect();
    json!({"message": diagnostic.message, "at": at, "help": diagnostic.help})
}
