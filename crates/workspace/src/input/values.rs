//! From JSON to the inputs and calls of a concrete run.

use casuist_analysis::function_outputs;
use casuist_core::frontend::JsonError;
use casuist_core::{Datum, nearest_name};
use casuist_report::{Entry, text};
use serde_json::Value as Json;

use super::json::{expected, within};

/// An output that is a function, by name, with arguments for it.
pub type Application = (String, Vec<Datum>);

type Read<T> = Result<T, JsonError>;

/// Every input; one that may be left out, and is, becomes absent.
pub fn read_inputs(entry: &Entry, json: &Json) -> Read<Vec<Datum>> {
    let inputs = entry.unit().read_inputs(entry.signature(), json, false)?;
    Ok(inputs.into_iter().map(|input| input.unwrap_or(Datum::ABSENT)).collect())
}

pub fn read_calls(entry: &Entry, json: &Json) -> Read<Vec<Application>> {
    let calls = json.as_array().ok_or_else(|| expected("a list of calls"))?;
    let read = |(index, call)| read_call(entry, call).map_err(within(index));
    calls.iter().enumerate().map(read).collect()
}

fn read_call(entry: &Entry, call: &Json) -> Read<Application> {
    let (Some(name), Some(arguments)) = (call["function"].as_str(), call["arguments"].as_array())
    else {
        return Err(expected("an object with `function` and a list of `arguments`"));
    };
    let functions = function_outputs(entry.signature());
    let Some((_, shape)) = functions.iter().find(|(known, _)| known == name) else {
        let nearest = nearest_name(name, functions.iter().map(|(known, _)| known.as_str()));
        return Err(JsonError {
            path: vec!["function".to_owned()],
            message: format!("`{name}` is not an output that is a function"),
            help: nearest.map(|nearest| format!("did you mean `{nearest}`?")),
        });
    };
    if arguments.len() != shape.parameters.len() {
        let count = text::count(shape.parameters.len(), "argument");
        return Err(within("arguments")(expected(&format!("{count} for `{name}`"))));
    }
    let values = shape.parameters.iter().zip(arguments).enumerate().map(|(at, (shape, json))| {
        entry.unit().read_value(shape, json).map_err(within(at)).map_err(within("arguments"))
    });
    Ok((name.to_owned(), values.collect::<Read<_>>()?))
}
