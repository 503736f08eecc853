//! Whether two failures are at the same site.

use serde_json::Value as Json;

use crate::binary::{count, items, text};

/// The file's name and the line of `path:line`. Folders depend on where a tool was started.
fn place(json: &Json) -> Option<(&str, u64)> {
    let (path, line) = text(json).rsplit_once(':')?;
    Some((path.rsplit('/').next()?, line.parse().ok()?))
}

fn lies_in(at: &Json, rule: &Json) -> bool {
    place(at).zip(place(&rule["at"])).is_some_and(|((file, line), (rule_file, first))| {
        file == rule_file && (first..=count(&rule["last_line"])).contains(&line)
    })
}

/// Whether one of Casuist's errors is of `kind`, at every one of these places.
pub fn is_at(error: &Json, kind: &str, places: &[Json]) -> bool {
    let is_own = |at: &Json| items(&error["at"]).iter().any(|own| place(own) == place(at));
    let holds = |at: &Json| match kind {
        "conflict" => items(&error["rules"]).iter().any(|rule| lies_in(at, rule)),
        "gap" => is_own(at) || place(&error["variable"]["at"]) == place(at),
        _ => is_own(at),
    };
    error["kind"] == kind && places.iter().all(holds)
}

/// For two of Casuist's errors: two rules in common, one variable, or one place.
pub fn is_same(one: &Json, other: &Json) -> bool {
    let shared = |key: &str| {
        items(&one[key]).iter().filter(|item| items(&other[key]).contains(item)).count()
    };
    one["kind"] == other["kind"]
        && match text(&one["kind"]) {
            "conflict" => shared("rules") >= 2,
            "gap" => one["variable"] == other["variable"],
            _ => shared("at") >= 1,
        }
}

/// The cases in the result of a `check`, with the causes of each finding.
pub fn witnesses(result: &Json) -> impl Iterator<Item = &Json> {
    let findings = items(&result["findings"]).iter();
    findings.flat_map(|finding| std::iter::once(finding).chain(items(&finding["causes"])))
}

pub fn errors_found(result: &Json) -> impl Iterator<Item = &Json> {
    witnesses(result).map(|case| &case["error"])
}

pub fn describe(error: &Json) -> String {
    let places: Vec<&str> = items(&error["at"]).iter().map(text).collect();
    format!("{} at {}", text(&error["kind"]), places.join(" and "))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_conflict_is_anywhere_in_its_rules() {
        let rules =
            json!([{"at": "a/law:10", "last_line": 14}, {"at": "a/law:20", "last_line": 22}]);
        let error = json!({"kind": "conflict", "at": ["a/law:14", "a/law:22"], "rules": rules});
        assert!(is_at(&error, "conflict", &[json!("law:21"), json!("law:10")]));
        assert!(!is_at(&error, "conflict", &[json!("law:21"), json!("law:15")]));
        assert!(!is_at(&error, "gap", &[json!("law:14")]));
    }
}
