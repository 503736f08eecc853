//! `casuist replay`.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use annotate_snippets::{Level, Origin};
use casuist_analysis::{Case, Fault, Runner};
use casuist_core::frontend::JsonError;
use casuist_core::{Datum, Diagnostic, Shape};
use serde_json::{Value as Json, json};
use typed_arena::Arena;

use crate::cli::{Format, Replay, Shared};
use crate::exit::{Error, Exit, Result};
use crate::input::json::{expected, within};
use crate::input::suite::{Recorded, Suite, failure_kind};
use crate::render::case::fault_in_a_line;
use crate::subject::{Loaded, Subject};
use crate::{console, render};

#[derive(Default)]
struct Tally {
    passed: u64,
    failed: u64,
    mismatches: Vec<Json>,
    undecided_cases: Vec<Json>,
    expected_failures: Vec<Json>,
}

pub fn replay(flags: &Replay, shared: &Shared) -> Result<Exit> {
    let mut suite = Suite::open(&flags.suite)?;
    let root = flags.root.as_deref().unwrap_or(Path::new(""));
    let mut files: HashMap<String, Loaded> = HashMap::new();
    let subjects = Arena::new();
    let mut runners = HashMap::new();
    let mut tally = Tally::default();
    while let Some(recorded) = suite.next_case()? {
        let key = (recorded.file.clone(), recorded.entry.clone(), recorded.ensure.clone());
        let (subject, runner) = match runners.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(vacant) => {
                let subject = lower(&recorded, root, shared, &mut files);
                let subject: &Subject = subjects.alloc(subject.map_err(|e| recorded.blame(e))?);
                vacant.insert((subject, Runner::new(&subject.program)))
            }
        };
        let stimulus = recorded.stimulus(subject)?;
        match runner.run(&stimulus.inputs, &stimulus.calls).map_err(Error::from) {
            Ok(case) => tally.judge(subject, &recorded, &case, shared.format)?,
            Err(Error::Undecided(why)) => tally.give_up(&recorded, why),
            Err(error) => return Err(recorded.blame(error)),
        }
    }
    tally.report(shared.format)
}

fn lower(
    recorded: &Recorded,
    root: &Path,
    shared: &Shared,
    files: &mut HashMap<String, Loaded>,
) -> Result<Subject> {
    let loaded = match files.entry(recorded.file.clone()) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(vacant) => {
            // A suite written on Windows has its separators.
            let path = root.join(recorded.file.replace('\\', "/"));
            if !crate::input::as_spelt_on_disk(&path).exists() {
                return Err(Diagnostic::new(format!("there is no file `{}`", path.display()))
                    .with_help("--root names the folder that the cases' files are relative to")
                    .into());
            }
            vacant.insert(Loaded::open(&path, shared)?)
        }
    };
    loaded.lower_to_run(loaded.choose(Some(&recorded.entry))?, &recorded.ensure)
}

impl Tally {
    fn judge(
        &mut self,
        subject: &Subject,
        recorded: &Recorded,
        case: &Case,
        format: Format,
    ) -> Result<()> {
        let reasons =
            differences(subject, &recorded.json, case).map_err(|e| recorded.complain(e))?;
        let line = recorded.at.line();
        if reasons.is_empty() {
            self.passed += 1;
            if let (Format::Json, Some(fault)) = (format, case.fault()) {
                self.expected_failures
                    .push(json!({"line": line, "error": render::json::fault(fault)}));
            }
            return Ok(());
        }
        self.failed += 1;
        if format == Format::Json {
            let actual = render::json::case(subject, case);
            self.mismatches.push(json!({"line": line, "reasons": reasons, "expected": recorded.json, "actual": actual}));
            return Ok(());
        }
        let group = Level::ERROR
            .primary_title(format!("a case of `{}` no longer holds", subject.name()))
            .element(Origin::path(&recorded.at.source.path).line(line as usize))
            .elements(reasons.into_iter().map(|reason| Level::NOTE.no_name().message(reason)))
            .element(render::field("reproduce", render::case::command(subject, case)));
        console::print(&(render::draw(group) + "\n"))
    }

    fn give_up(&mut self, recorded: &Recorded, why: Diagnostic) {
        // One missing function usually stops many cases, and is named once.
        if self.undecided_cases.iter().all(|case| case["reason"] != why.message.as_str()) {
            console::warn(&why);
        }
        self.undecided_cases.push(json!({"line": recorded.at.line(), "reason": why.message}));
    }

    fn report(self, format: Format) -> Result<Exit> {
        let undecided = self.undecided_cases.len() as u64;
        let (word, exit) = match (self.failed, undecided) {
            (0, 0) => ("passed", Exit::Good),
            (0, _) => ("unknown", Exit::Unknown),
            _ => ("failed", Exit::Found),
        };
        let total = self.passed + self.failed + undecided;
        if total == 0 {
            console::warn(&Diagnostic::new("the suite holds no case"));
        }
        if format == Format::Json {
            console::print_json(&json!({
                "version": render::json::VERSION,
                "passed": self.passed,
                "failed": self.failed,
                "mismatches": self.mismatches,
                "undecided": self.undecided_cases,
                "expected_failures": self.expected_failures,
            }))?;
            return Ok(exit);
        }
        let cases = render::count(total, "case");
        let mut text = format!("{}: {} of {cases} held", render::verdict(word, exit), self.passed);
        if undecided > 0 {
            text += &format!("; {undecided} gave no result");
        }
        console::print(&text)?;
        Ok(exit)
    }
}

type Reasons = std::result::Result<Vec<String>, JsonError>;

/// Each way in which a run differs from its record: outputs by value, and failures by kind.
fn differences(subject: &Subject, recorded: &Json, case: &Case) -> Reasons {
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
        reasons.extend(output_differences(subject, outputs, values).map_err(within("output"))?);
    }
    for (index, call) in case.calls.iter().enumerate() {
        let record = &recorded["calls"][index];
        let compared = match (&call.result, record.get("result")) {
            (Ok(value), Some(result)) => {
                value_difference(subject, &call.shape.result, result, value)
                    .map_err(within("result"))
            }
            (result, _) => failure_difference(record, result.as_ref().err()),
        };
        let reason = compared.map_err(within(index)).map_err(within("calls"))?;
        reasons
            .extend(reason.map(|r| format!("{}: {r}", render::case::application(subject, call))));
    }
    Ok(reasons)
}

fn failure_difference(
    record: &Json,
    actual: Option<&Fault>,
) -> std::result::Result<Option<String>, JsonError> {
    let recorded = failure_kind(record)?;
    Ok((recorded != actual.map(|fault| fault.kind)).then(|| {
        let found = actual.map_or("a result".to_owned(), fault_in_a_line);
        format!("expected {}, found {found}", recorded.map_or("a result", |kind| kind.name()))
    }))
}

fn output_differences(subject: &Subject, recorded: &Json, values: &[Datum]) -> Reasons {
    let recorded = recorded.as_object().ok_or_else(|| expected("an object"))?;
    let outputs = &subject.signature().outputs;
    let mut reasons = Vec::new();
    for (output, value) in outputs.iter().zip(values) {
        let name = &output.name;
        // Catala's input form leaves out a field that is absent.
        let reason = match (recorded.get(name), &output.shape) {
            (Some(json), shape) => {
                value_difference(subject, shape, json, value).map_err(within(name))?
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
    subject: &Subject,
    shape: &Shape,
    recorded: &Json,
    actual: &Datum,
) -> std::result::Result<Option<String>, JsonError> {
    let unit = subject.unit();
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
