//! The results of `check` as SARIF 2.1.0. What a baseline accepts is left out, since not every
//! reader honours suppressions.

use std::collections::BTreeMap;
use std::path::Path;

use casuist_core::{FailureKind, Location, SourceKind};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use crate::project::files;
use crate::render;
use crate::survey::baseline::Key;
use crate::survey::{Failure, Survey, fault_of};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

const DEAD_RULE: &str = "dead_rule";

pub fn sarif(survey: &Survey) -> Json {
    let mut rules = BTreeMap::new();
    let mut results = Vec::new();
    for failure in survey.new_failures() {
        let kind = survey.fault(failure).kind;
        rules.insert(kind.name(), (meaning(kind), "error"));
        results.push(result(survey, failure));
    }
    for (rule, is_bounded) in survey.dead_rules() {
        rules.insert(DEAD_RULE, ("A rule can never apply", "note"));
        let limit = if is_bounded { ", within the bounds" } else { "" };
        results.push(json!({
            "ruleId": DEAD_RULE,
            "level": "note",
            "message": message(&format!("this rule can never apply{limit}")),
            "locations": [location(rule)],
        }));
    }
    let rules = rules.into_iter().map(|(id, (text, level))| {
        json!({"id": id, "shortDescription": {"text": text}, "defaultConfiguration": {"level": level}})
    });
    let driver = json!({
        "name": "Casuist",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.collect::<Json>(),
    });
    let run = json!({
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [{
            "executionSuccessful": survey.problems.is_empty(),
            "toolExecutionNotifications": notifications(survey),
        }],
        "results": results,
        "properties": {"accepted": survey.failures.len() - survey.new_failures().count()},
    });
    json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})
}

fn result(survey: &Survey, failure: &Failure) -> Json {
    let (subject, finding) = survey.example(failure);
    let (fault, witness) = (fault_of(finding), &finding.witnesses[0]);
    let declared = &subject.unit().entries()[subject.entry].location;
    let places = if fault.rules.is_empty() { &fault.at } else { &fault.rules };
    let in_files = places.iter().map(|at| if is_in_file(at) { at } else { declared });
    let locations: Vec<Json> = in_files.map(location).collect();
    // Some readers show only the first location, and the related ones.
    let related = (1..).zip(locations.iter().skip(1)).map(|(id, other): (u32, _)| {
        let mut other = other.clone();
        other["id"] = id.into();
        other
    });

    let mut text = fault.message.clone();
    let named = |at: &Location| match is_in_file(at) {
        true => render::place(at),
        false => render::on_one_line(at.text()),
    };
    text += &format!(": {}.", places.iter().map(named).collect::<Vec<_>>().join(" and "));
    if let Some(when) = render::json::when(subject, witness.when.as_ref()).as_str() {
        text += &format!("\nWhen: {when}");
    }
    text += &format!("\nReproduce: {}", render::case::command(subject, &witness.case));
    let entries: Json = survey.broken_by(failure).iter().map(|it| it.name()).collect();
    let key = Key::of(subject, fault, Path::new("."));
    let mut result = json!({
        "ruleId": fault.kind.name(),
        "level": "error",
        "message": message(&text),
        "locations": locations,
        "relatedLocations": related.collect::<Json>(),
        "partialFingerprints": {"casuistFinding/v1": key.fingerprint()},
        "properties": {"entries": entries, "case": render::json::case(subject, &witness.case)},
    });
    if survey.baseline.is_some() {
        result["baselineState"] = "new".into();
    }
    result
}

/// What was not checked, or not decided, and what the baseline no longer needs.
fn notifications(survey: &Survey) -> Vec<Json> {
    let notice = |level: &str, text: &str, at: Option<&Location>| {
        let locations: Json = at.filter(|at| is_in_file(at)).map(location).into_iter().collect();
        json!({"level": level, "message": message(text), "locations": locations})
    };
    let mut all = Vec::new();
    for problem in &survey.problems {
        all.extend(problem.error.diagnostics().iter().map(|diagnostic| {
            let text = format!("{}: {}", problem.file, diagnostic.message);
            notice("error", &text, diagnostic.labels.first().map(|(at, _)| at))
        }));
    }
    for checked in &survey.checked {
        all.extend(checked.report.scope.open.iter().map(|open| {
            let text = format!("open in {}: {}", checked.subject.name(), open.reason);
            notice("warning", &text, Some(&open.at))
        }));
    }
    for item in survey.unused_items().0 {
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
    json!({"text": text.replace("](", "\\](")})
}

fn location(at: &Location) -> Json {
    let source = &at.source;
    let path = files::relative(Path::new(&source.path), Path::new("."));
    let column = |line: u32, offset: u32| {
        let before = source.text.get(source.line_start(line)..offset as usize);
        before.map_or(0, |text| text.chars().count()) + 1
    };
    let mut json = json!({"physicalLocation": {
        "artifactLocation": {"uri": utf8_percent_encode(&path, ESCAPED_IN_PATHS).to_string()},
        "region": {
            "startLine": at.line(),
            "startColumn": column(at.line(), at.start),
            "endLine": at.last_line(),
            "endColumn": column(at.last_line(), at.end),
        },
    }});
    if let Some(article) = render::article(at) {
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
