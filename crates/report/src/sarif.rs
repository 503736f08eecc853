//! The results of `check` as SARIF 2.1.0. What a baseline accepts is left out, since not every
//! reader honours suppressions.

use std::collections::BTreeMap;
use std::path::Path;

use casuist_core::{FailureKind, Location, SourceKind, files};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use crate::baseline::Key;
use crate::case::{cause::fault_of, data::Witness};
use crate::check::{Failure, Report};
use crate::json::Place;
use crate::text;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn render(report: &Report) -> String {
    let mut rules = BTreeMap::new();
    let mut results = Vec::new();
    for failure in report.new_failures() {
        let kind = report.fault(failure).kind;
        rules.insert(kind.name(), (meaning(kind), "error"));
        results.push(result(report, failure));
    }
    for rule in report.idle_rules() {
        let (id, meaning) = match rule.twins {
            [] => ("dead_rule", "A rule can never apply"),
            _ => ("repeated_rule", "A rule only repeats another"),
        };
        rules.insert(id, (meaning, "note"));
        let places = std::iter::once(rule.at).chain(rule.twins);
        let mut result = notice("note", &rule.warning(None).message, places);
        result["ruleId"] = id.into();
        results.push(result);
    }
    let rules = rules.into_iter().map(|(id, (text, level))| {
        json!({"id": id, "shortDescription": message(text), "defaultConfiguration": {"level": level}})
    });
    let log = json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [{
        "tool": {"driver": {
            "name": "Casuist",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.collect::<Json>(),
        }},
        "columnKind": "unicodeCodePoints",
        "invocations": [{
            "executionSuccessful": report.problems.is_empty(),
            "toolExecutionNotifications": notifications(report),
        }],
        "results": results,
        "properties": {"accepted": report.failures.len() - report.new_failures().count()},
    }]});
    format!("{log:#}\n")
}

fn result(report: &Report, failure: &Failure) -> Json {
    let (entry, finding) = report.example(failure);
    let (fault, witness) = (fault_of(finding), Witness::new(entry, &finding.witnesses[0]));
    let places = if fault.rules.is_empty() { &fault.at } else { &fault.rules };
    let in_files = places.iter().map(|at| if is_in_file(at) { at } else { &entry.info().location });
    let locations: Vec<Json> = in_files.map(location).collect();
    // Some readers show only the first location, and the related ones.
    let related = (1..).zip(locations.iter().skip(1)).map(|(id, other): (u32, _)| {
        let mut other = other.clone();
        other["id"] = id.into();
        other
    });

    let named = places.iter().map(|at| match is_in_file(at) {
        true => Place::from(at).to_string(),
        false => text::on_one_line(at.text()),
    });
    let mut text = format!("{}: {}.", fault.message, named.collect::<Vec<_>>().join(" and "));
    text.extend(witness.condition.when.map(|when| format!("\nWhen: {when}")));
    text += &format!("\nReproduce: {}", witness.reproduce);
    let entries: Json = report.broken_by(failure).iter().map(|it| it.name()).collect();
    let key = Key::of(entry, fault, Path::new("."));
    let mut result = json!({
        "ruleId": fault.kind.name(),
        "level": "error",
        "message": message(&text),
        "locations": locations,
        "relatedLocations": related.collect::<Json>(),
        "partialFingerprints": {"casuistFinding/v1": key.fingerprint()},
        "properties": {"entries": entries, "case": witness.case},
    });
    if report.baseline.is_some() {
        result["baselineState"] = "new".into();
    }
    result
}

fn notice<'a>(level: &str, text: &str, at: impl IntoIterator<Item = &'a Location>) -> Json {
    let locations: Json = at.into_iter().filter(|at| is_in_file(at)).map(location).collect();
    Json::from_iter([("level", level.into()), ("message", message(text)), ("locations", locations)])
}

/// What was not checked, or not decided, and what the baseline no longer needs.
fn notifications(report: &Report) -> Vec<Json> {
    let mut all = Vec::new();
    for problem in &report.problems {
        all.extend(problem.error.diagnostics().iter().map(|diagnostic| {
            let text = format!("{}: {}", problem.file, diagnostic.message);
            notice("error", &text, diagnostic.labels.first().map(|(at, _)| at))
        }));
    }
    for checked in &report.checked {
        all.extend(checked.result.outcome.conditions().open.iter().map(|open| {
            let text = format!("open in {}: {}", checked.entry.name(), open.reason);
            notice("warning", &text, [&open.at])
        }));
    }
    for item in report.no_longer_needed() {
        let text = format!("the baseline no longer needs {}", item.key.describe());
        all.push(notice("note", &text, None));
    }
    all
}

fn is_in_file(at: &Location) -> bool {
    at.source.kind == SourceKind::File
}

/// Brackets would start a link.
fn message(text: &str) -> Json {
    Json::from_iter([("text", text.replace("](", "\\]("))])
}

fn location(at: &Location) -> Json {
    let path = files::relative(at.source.path.as_ref(), Path::new("."));
    let mut json = json!({"physicalLocation": {
        "artifactLocation": {"uri": utf8_percent_encode(&path, ESCAPED_IN_PATHS).to_string()},
        "region": {
            "startLine": at.line(),
            "startColumn": at.column(),
            "endLine": at.last_line(),
            "endColumn": at.end_column(),
        },
    }});
    if let Some(article) = text::article(at) {
        json["message"] = message(&article);
    }
    json
}

fn meaning(kind: FailureKind) -> &'static str {
    match kind {
        FailureKind::Conflict => "Two rules apply, and neither is an exception to the other",
        FailureKind::Gap => "No rule gives a variable a value",
        FailureKind::DivisionByZero => "A divisor is zero",
        FailureKind::Assertion => "An assertion or property does not hold",
        FailureKind::Date => "A date is ambiguous or invalid",
        FailureKind::EmptyList => "An operation needs a list that is not empty",
        FailureKind::ListLengths => "Lists of different lengths are walked together",
        FailureKind::Uncomparable => "Values that cannot be compared are compared",
        FailureKind::Impossible => "A case marked as impossible is reached",
        FailureKind::Contract => "A contract is broken",
        FailureKind::Primitive => "An operation is given a value that it does not accept",
        FailureKind::Error => "The program raises an error",
    }
}
