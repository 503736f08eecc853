//! What a failed assertion shows, and the warnings about what is never used.

use serde_json::json;

use crate::project::{Project, items};

#[test]
fn a_failed_assertion_shows_what_it_compared() {
    let project = Project::of(include_str!("../laws/findings/assertion_values.catala_en"));
    project.run("run law.catala_en").exits(1).prints(&["= compared: $120.00 with $125.00"]);
    project.run("run law.catala_en --explain").prints(&["Fee.fee = $120.00"]);
    let case = project.run("run law.catala_en --format json --explain").json();
    let compared = &case["error"]["compared"][0];
    assert_eq!([&compared["left"], &compared["right"]], ["120.00", "125.00"]);
    assert_eq!(case["explanation"]["variables"][0]["values"], json!(["120.00"]));
    project.run("check law.catala_en --format sarif").prints(&["Compared: $120.00 with $125.00"]);
}

#[test]
fn values_from_an_earlier_call_are_not_shown() {
    let law = "```catala
declaration scope Inner:
  input n content integer
  output m content integer
scope Inner:
  definition m equals n
  assertion if n < 5 then m != 3 else m > 100
#[test] declaration scope Twice:
  output both content integer
scope Twice:
  definition both equals (output of Inner with { -- n: 1 }).m + (output of Inner with { -- n: 7 }).m
  assertion both = 0
```";
    let case = Project::of(law).run("run law.catala_en --format json").exits(1).json();
    let texts: Vec<_> = items(&case["error"]["compared"]).iter().map(|it| &it["text"]).collect();
    assert_eq!(texts, ["n < 5", "m > 100"]);
    // Nothing can be said of a value whose scope has failed.
    assert!(case.get("other_errors").is_none(), "{case}");
}

#[test]
fn the_authors_messages_are_shown() {
    let project = Project::of(include_str!("../laws/findings/error_message.catala_en"));
    for format in ["text", "json", "sarif"] {
        let ran = project.run(&format!("check law.catala_en --assertions check --format {format}"));
        ran.exits(1).prints(&["a crew of one", "a crew of two", "a crew of three"]);
    }
    let case = project.run(r#"run law.catala_en --input '{"n": 2}' --format json"#).json();
    assert_eq!(case["error"]["message"], "the assertion does not hold: a crew of two");
}

#[test]
fn a_test_reports_every_assertion_that_fails() {
    let project = Project::of(include_str!("../laws/findings/every_assertion.catala_en"));
    project.run("run law.catala_en").exits(1).prints(&["1 with 10", "2 with 20", "0 of 1 test"]);
    let case = project.run("run law.catala_en --format json").json();
    assert_eq!(case["other_errors"][0]["at"], json!(["law.catala_en:9"]));
}

#[test]
fn what_is_never_used_is_a_warning() {
    let project = Project::of(include_str!("../laws/findings/unused_let.catala_en"));
    project.run("typecheck law.catala_en").exits(0).tells(&["`capped` is never used"]);
    project.run("check law.catala_en").exits(0).tells(&["`capped` is never used"]);

    let law = "```catala
declaration enumeration Kind:
  -- Made
  -- Matched
  -- Idle
declaration scope S:
  input kind content Kind
  input asserted content integer
  input forgotten content integer
  internal dead content integer
  output kept content list of integer
scope S:
  assertion asserted > 0
  definition dead equals forgotten
  definition kept equals
    let hidden equals 1 in
    let (one, other) equals (kind = Made, 2) in
    map each hidden among [3] to if one or kind with pattern Matched then hidden else 0
```";
    let report = Project::of(law).run("typecheck law.catala_en --format json").json();
    let names: Vec<_> = (items(&report["warnings"]).iter())
        .map(|it| it["message"].as_str().unwrap().split('`').nth(1).unwrap())
        .collect();
    assert_eq!(names, ["Idle", "forgotten", "dead", "hidden"]);
}
