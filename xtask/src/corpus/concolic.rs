//! The runs that a CUTECat transcript records.

use serde_json::Value as Json;

use super::printed::{Digits, Printed};
use super::transcript::{Results, pairs, result_boxes};

const FAILURE_NAMES: [(&str, &str); 4] = [
    ("↯AssertionError", "assertion"),
    ("↯Conflict", "conflict"),
    ("↯DivisionByZero", "division_by_zero"),
    ("↯Empty", "gap"),
];

#[derive(Default)]
pub struct Run<'a> {
    inputs: Results<'a>,
    pub outputs: Results<'a>,
    pub failure: Option<&'static str>,
}

pub fn runs(printed: &str) -> Vec<Run<'_>> {
    let mut runs: Vec<Run> = Vec::new();
    let mut reading_inputs = false;
    for lines in result_boxes(printed) {
        let first = lines.first().copied().unwrap_or_default();
        if first.starts_with("Evaluating with inputs") {
            runs.push(Run::default());
            reading_inputs = true;
        }
        reading_inputs &= !first.starts_with("Output of scope");
        let Some(run) = runs.last_mut() else { continue };
        if let Some((_, kind)) = FAILURE_NAMES.iter().find(|(name, _)| first.contains(name)) {
            run.failure = Some(kind);
        }
        let values = if reading_inputs { &mut run.inputs } else { &mut run.outputs };
        values.extend(pairs(&lines, ". "));
    }
    runs
}

impl Run<'_> {
    /// The object that `--input` takes.
    pub fn input(&self) -> Result<Json, String> {
        let mut object = serde_json::Map::new();
        for (name, text) in &self.inputs {
            match Printed::parse(text, Digits::English) {
                None => return Err(format!("cannot read `{text}`")),
                Some(Printed::LeftOut) => {}
                Some(value) => {
                    let name = name.strip_suffix("_in").unwrap_or(name);
                    object.insert(name.to_owned(), value.to_json());
                }
            }
        }
        Ok(object.into())
    }
}
