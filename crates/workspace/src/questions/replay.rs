//! `replay`.

use std::collections::{HashMap, hash_map};
use std::path::PathBuf;

use casuist_analysis::{Case, Fault, Runner};
use casuist_core::frontend::JsonError;
use casuist_core::text::as_spelt_on_disk;
use casuist_core::{Datum, Shape};
use casuist_report::case::{self, fault_in_a_line};
use casuist_report::replay::{ExpectedFailure, Mismatch, Report, Undecided, mismatch_text};
use casuist_report::{Entry, Error, Result};
use serde_json::Value as Json;
use typed_arena::Arena;

use crate::event::Event;
use crate::input::TextInput;
use crate::input::json::{expected, within};
use crate::input::suite::{Recorded, Suite, failure_kind};
use crate::loaded::Loaded;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Replay {
    /// The folder that the cases' files are relative to.
    pub root: PathBuf,
    /// Whether each mismatch is an event, so that the report need hold no more than counts.
    pub streams_mismatches: bool,
}

impl Workspace {
    /// Do these cases still hold?
    pub fn replay(&self, source: &TextInput, options: &Replay) -> Result<Report> {
        let (mut suite, mut report) = (Suite::open(source)?, Report::default());
        let (mut files, entries) = (HashMap::new(), Arena::new());
        let mut runners = HashMap::new();
        while let Some(recorded) = suite.next_case()? {
            let key = (recorded.file.clone(), recorded.entry.clone(), recorded.ensure.clone());
            let (entry, runner) = match runners.entry(key) {
                hash_map::Entry::Occupied(known) => known.into_mut(),
                hash_map::Entry::Vacant(vacant) => {
                    let entry = self.entry_of(&recorded, options, &mut files);
                    let entry: &Entry =
                        entries.alloc(entry.map_err(|error| recorded.blame(error))?);
                    vacant.insert((entry, Runner::new(&entry.program)))
                }
            };
            let (inputs, calls) = recorded.inputs_and_calls(entry)?;
            match runner.run(&inputs, &calls).map_err(Error::from) {
                Ok(case) => self.judge(entry, recorded, &case, options, &mut report)?,
                Err(Error::Undecided(why)) => {
                    // One missing function usually stops many cases, and is named once.
                    if report.undecided.iter().all(|known| known.reason != why.message) {
                        self.cx.warn(&why);
                    }
                    report
                        .undecided
                        .push(Undecided { line: recorded.at.line(), reason: why.message });
                }
                Err(error) => return Err(recorded.blame(error)),
            }
        }
        if report.total() == 0 {
            return Err(Error::new(format!("`{source}` holds no case")));
        }
        Ok(report)
    }

    fn entry_of(
        &self,
        recorded: &Recorded,
        options: &Replay,
        files: &mut HashMap<String, Loaded>,
    ) -> Result<Entry> {
        if !files.contains_key(&recorded.file) {
            // A suite written on Windows has its separators.
            let path = options.root.join(recorded.file.replace('\\', "/"));
            if !as_spelt_on_disk(&path).exists() {
                let help = "--root names the folder that the cases' files are relative to";
                return Err(Error::with_help(
                    format!("there is no file `{}`", path.display()),
                    help,
                ));
            }
            files.insert(recorded.file.clone(), self.open(&path)?);
        }
        let loaded = &files[&recorded.file];
        loaded.lower_to_run(loaded.choose(Some(&recorded.entry))?, &recorded.ensure)
    }

    fn judge(
        &self,
        entry: &Entry,
        recorded: Recorded,
        case: &Case,
        options: &Replay,
        report: &mut Report,
    ) -> Result<()> {
        let reasons =
            differences(entry, &recorded.json, case).map_err(|it| recorded.complain(it))?;
        *(if reasons.is_empty() { &mut report.passed } else { &mut report.failed }) += 1;
        let line = recorded.at.line();
        match (reasons.is_empty(), options.streams_mismatches) {
            (true, true) => {}
            (true, false) => {
                let failure =
                    case.fault().map(|fault| ExpectedFailure { line, error: fault.into() });
                report.expected_failures.extend(failure);
            }
            (false, true) => {
                self.cx.tell(Event::Mismatch(&mismatch_text(entry, case, &recorded.at, &reasons)))
            }
            (false, false) => {
                let actual = case::data::Case::new(entry, case);
                report.mismatches.push(Mismatch { line, reasons, expected: recorded.json, actual });
            }
        }
        Ok(())
    }
}

type Reasons = Result<Vec<String>, JsonError>;

/// Each way in which a run differs from its record: outputs by value, and failures by kind.
fn differences(entry: &Entry, recorded: &Json, case: &Case) -> Reasons {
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

/// Compares in the output form, in which each value has one spelling and all functions are alike.
fn value_difference(
    entry: &Entry,
    shape: &Shape,
    recorded: &Json,
    actual: &Datum,
) -> Result<Option<String>, JsonError> {
    let unit = entry.unit();
    let written = unit.write_value(shape, actual);
    if written == *recorded {
        return Ok(None);
    }
    let recorded = unit.read_value(shape, recorded)?;
    Ok((unit.write_value(shape, &recorded) != written).then(|| {
        format!(
            "expected {}, found {}",
            unit.show_value(shape, &recorded),
            unit.show_value(shape, actual)
        )
    }))
}
