//! The results of `check` as SARIF 2.1.0. What a baseline accepts is left out, since not every
//! reader honours suppressions.

use std::collections::BTreeMap;
use std::path::Path;

use casuist_core::{FailureKind, Location, SourceKind};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use crate::baseline::{Key, NEEDS_UPDATE};
use crate::case::{cause::fault_of, compared, data::Witness};
use crate::check::Report;
use crate::check::consequences::Folded;
use crate::digest::digest;
use crate::entry::{in_repository, repository_of};
use crate::exit::Exit;
use crate::json::Place;
use crate::render::Render;
use crate::text;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// GitHub shows no more, and refuses a file that has five times as many.
const MOST_FAILURES: usize = 5000;

const FINGERPRINT: &str = "casuistFinding/v1";

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The rules that are no kind of failure: an id, a meaning, a level and what to do.
type Rule = (&'static str, &'static str, &'static str, &'static str);
const DEAD: Rule =
    ("dead_rule", "A rule can never apply", "note", "Correct its condition, or delete it.");
const REPEATED: Rule =
    ("repeated_rule", "A rule only repeats another", "note", "Delete one of the two.");
const NOT_CHECKED: Rule = (
    "not_checked",
    "A file or an entry was not checked",
    "error",
    "Correct what the message names.",
);
const OPEN: Rule = (
    "open",
    "A place was not decided",
    "error",
    "Allow more time with --timeout, narrow the inputs with --assume, or mend what the message names.",
);
const BOUNDED: Rule = (
    "bounded",
    "A verdict rests on a bound that Casuist chose",
    "error",
    "State the bound, as the message says.",
);
const FAILURE_HELP: &str = "Run the command in the message to see the failure. Mend it, or accept it with --update-baseline.";

pub fn render(report: &Report) -> String {
    let (mut rules, mut results, mut seen) = (BTreeMap::new(), Vec::new(), BTreeMap::new());
    let mut add = |rule: Rule, identity: String, mut result: Json| {
        rules.insert(rule.0, rule);
        // GitHub would hash the first line, and merge the alerts that share one.
        let hash = digest([rule.0, &identity]);
        let repeats = seen.entry(hash.clone()).and_modify(|it| *it += 1).or_insert(1);
        result["partialFingerprints"]["primaryLocationLineHash"] =
            format!("{hash}:{repeats}").into();
        (result["ruleId"], result["level"]) = (rule.0.into(), rule.2.into());
        results.push(result);
    };
    let causes = report.new_causes();
    for cause in causes.iter().take(MOST_FAILURES) {
        let (kind, result) =
            (report.fault(&report.failures[cause.shown]).kind, result(report, cause));
        let identity = result["partialFingerprints"][FINGERPRINT].to_string();
        add((kind.name(), meaning(kind), "error", FAILURE_HELP), identity, result);
    }
    for rule in report.idle_rules() {
        let places = std::iter::once(rule.at).chain(rule.twins);
        let result = notice("note", &rule.warning(None).message, places);
        let identity = text::on_one_line(rule.at.text());
        add(if rule.twins.is_empty() { DEAD } else { REPEATED }, identity, result);
    }
    // Code hosts show only results, so whatever else fails the job is one too.
    let obstacles = obstacles(report);
    for (rule, notice) in &obstacles {
        add(*rule, notice["message"].to_string(), notice.clone());
    }
    let rules = rules.into_values().map(|(id, meaning, level, help)| {
        json!({
            "id": id,
            "shortDescription": message(meaning),
            "fullDescription": message(&format!("{meaning}.")),
            "help": message(help),
            "defaultConfiguration": {"level": level},
        })
    });
    let gone = report.no_longer_needed().map(|it| format!("no longer needs {}", it.key.describe()));
    let is_old = report.baseline.as_ref().is_some_and(|it| it.needs_update);
    let notes = gone.chain(is_old.then(|| NEEDS_UPDATE.to_owned()));
    let notes = notes.map(|text| notice("note", &format!("the baseline {text}"), None));
    let rest = text::more(causes.len(), MOST_FAILURES, "more failure");
    let notes = notes.chain(rest.map(|text| notice("warning", text.trim_end(), None)));
    let log = json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [{
        "tool": {"driver": {
            "name": "Casuist",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.collect::<Json>(),
        }},
        "columnKind": "unicodeCodePoints",
        "invocations": [{
            "executionSuccessful": obstacles.is_empty(),
            "exitCode": report.exit().code(),
            "toolExecutionNotifications": obstacles.into_iter().map(|it| it.1).chain(notes).collect::<Json>(),
        }],
        "results": results,
        "properties": {"accepted": report.causes().len() - causes.len()},
    }]});
    format!("{log:#}\n")
}

fn result(report: &Report, Folded { shown, failure, .. }: &Folded) -> Json {
    let (entry, finding) = report.example(&report.failures[*shown]);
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

    let named = places.iter().enumerate().map(|(id, at)| match (is_in_file(at), id) {
        (false, _) => escaped(&text::on_one_line(at.text())),
        (true, 0) => escaped(&Place::from(at).to_string()),
        (true, _) => {
            let name = Place::from(at).to_string().replace('\\', "\\\\");
            format!("[{}]({id})", doubled_braces(&name).replace('[', "\\[").replace(']', "\\]"))
        }
    });
    let mut rest = witness.condition.when.map_or_else(String::new, |it| format!("\nWhen: {it}"));
    let compared = compared::lines_of(entry, &finding.witnesses[0].case);
    rest.extend(compared.iter().map(|line| format!("\nCompared: {line}")));
    rest += &format!("\nReproduce: {}", witness.reproduce);
    rest.extend(failure.folded_text().lines().map(|line| format!("\n{}", line.trim_start())));
    let named = named.collect::<Vec<_>>().join(" and ");
    let text = format!("{}: {named}.{}", escaped(&fault.message), escaped(&rest));
    let entries: Json = failure.entries.iter().map(|it| it.entry.as_str()).collect();
    let key = Key::of(entry, fault, &repository_of(entry.file.path.as_ref()));
    let mut result = json!({
        "message": {"text": text},
        "locations": locations,
        "relatedLocations": related.collect::<Json>(),
        "partialFingerprints": {FINGERPRINT: key.fingerprint()},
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

/// What was not checked, or not decided.
fn obstacles(report: &Report) -> Vec<(Rule, Json)> {
    let mut all = Vec::new();
    for problem in &report.problems {
        for diagnostic in problem.error.diagnostics() {
            let text = format!("{}: {}", problem.file, diagnostic.message);
            let mut notice = notice("error", &text, diagnostic.labels.first().map(|(at, _)| at));
            // A code host refuses a result that has no place.
            if notice["locations"][0].is_null() {
                let file = artifact(problem.file.as_ref());
                let place = json!({"artifactLocation": file, "region": {"startLine": 1}});
                notice["locations"] = json!([{"physicalLocation": place}]);
            }
            all.push((NOT_CHECKED, notice));
        }
    }
    for checked in &report.checked {
        let (name, declared) = (checked.entry.name(), &checked.entry.info().location);
        let open = &checked.result.outcome.conditions().open;
        for open in open {
            let at = if is_in_file(&open.at) { &open.at } else { declared };
            all.push((OPEN, notice("error", &format!("open in {name}: {}", open.reason), [at])));
        }
        if open.is_empty() && checked.exit() == Exit::Unknown {
            let line = checked.accepting_line();
            let rule = if line.is_some() { BOUNDED } else { OPEN };
            let text = [checked.sentence()].into_iter().chain(line).collect::<Vec<_>>().join("; ");
            all.push((rule, notice("error", &text, [declared])));
        }
    }
    all
}

fn is_in_file(at: &Location) -> bool {
    at.source.kind == SourceKind::File
}

fn message(text: &str) -> Json {
    json!({"text": escaped(text)})
}

/// Brackets would start a link.
fn escaped(text: &str) -> String {
    doubled_braces(text).replace("](", "\\](")
}

/// A single brace would start a placeholder.
fn doubled_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn artifact(path: &Path) -> Json {
    json!({"uri": utf8_percent_encode(&in_repository(path), ESCAPED_IN_PATHS).to_string()})
}

fn location(at: &Location) -> Json {
    let mut json = json!({"physicalLocation": {
        "artifactLocation": artifact(at.source.path.as_ref()),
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
