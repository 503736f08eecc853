//! Accepting today's findings, and failing only on new ones.

use serde_json::Value as Json;

use crate::laws::{TAX, sound_tax};
use crate::project::{Project, items};

const CHECK: &str = "check --baseline known.json";

const ARTICLE_4: &str = "## Article 4
```catala
scope Tax:
  exception standard definition rate
    under condition income = $500 and not resident
    consequence equals 1%
```
";

fn accepted() -> Project {
    let project = Project::of(TAX);
    project.run(&format!("{CHECK} --update-baseline")).exits(0).prints(&["1 added, 0 dropped"]);
    project
}

#[test]
fn only_a_planted_conflict_fails_in_every_format() {
    let project = accepted();
    project.run(CHECK).exits(0).prints(&["accepted: 0 new failures"]);
    project.write("law.catala_en", format!("{TAX}{ARTICLE_4}"));
    let ran = project.run(&format!("{CHECK} --report a.sarif --report a.html --report a.json"));
    let text = ran.exits(1).prints(&["Article 2", "Article 4", "1 new failure"]).stdout;
    assert!(!text.contains("Article 3"), "{text}");

    let sarif: Json = project.read("a.sarif").parse().unwrap();
    let [result] = items(&sarif["runs"][0]["results"]) else { panic!("{sarif}") };
    let articles = items(&result["locations"]).iter().map(|place| &place["message"]["text"]);
    assert_eq!(articles.collect::<Vec<_>>(), ["Tax Act > Article 2", "Tax Act > Article 4"]);

    let json: Json = project.read("a.json").parse().unwrap();
    assert_eq!([&json["baseline"]["new"], &json["baseline"]["accepted"]], [1, 1]);
    let page = project.read("a.html");
    let cards = ["card bad", "card known"].map(|class| page.matches(class).count());
    assert_eq!(cards, [1, 1]);
}

#[test]
fn moved_lines_new_layout_and_another_witness_change_nothing() {
    let project = accepted();
    let edited = TAX
        .replace("## Article 1", "A preamble.\n\nOf some length.\n\n## Article 1")
        .replace("\n    consequence", " consequence")
        .replace("assertion income >= $0", "assertion income >= $0 and children > 7");
    project.write("law.catala_en", edited.replace('\n', "\r\n"));
    project.run(CHECK).exits(0).prints(&["accepts 1 failure"]);
}

#[test]
fn a_rewritten_rule_is_judged_again() {
    let project = accepted();
    project.write("law.catala_en", TAX.replace("children >= 2", "children >= 1"));
    project.run(CHECK).exits(1).prints(&["1 new failure", "no longer needed"]);
}

#[test]
fn what_is_mended_is_named_and_then_dropped() {
    let project = accepted();
    project.write("law.catala_en", sound_tax());
    project.run(CHECK).exits(0).prints(&["no longer needed", "conflict in `Tax.rate`"]);
    project.run(&format!("{CHECK} --update-baseline")).exits(0).prints(&["0 added, 1 dropped"]);
}

#[test]
fn an_update_keeps_notes_and_what_a_narrowed_run_did_not_look_for() {
    let project = accepted();
    let noted = project.read("known.json").replace(r#""kind""#, r#""note": "Asked.", "kind""#);
    project.write("known.json", noted);
    for flags in ["", "--assume 'children = 0'"] {
        project.run(&format!("{CHECK} --update-baseline {flags}")).exits(0).prints(&["0 dropped"]);
        assert!(project.read("known.json").contains("Asked."));
    }
}

#[test]
fn a_baseline_of_version_1_opens() {
    let stored = r#"{"version": 1, "findings": [{"kind": "conflict", "variable": "Tax.rate",
      "places": [
        {"file": "law.catala_en", "headings": ["Tax Act", "Article 2"], "text":
         "exception standard definition rate under condition income <= $10,000 consequence equals 10%"},
        {"file": "law.catala_en", "headings": ["Tax Act", "Article 3"], "text":
         "exception standard definition rate under condition income >= $10,000 and children >= 2 consequence equals 15%"}],
      "entries": [{"file": "law.catala_en", "entry": "Tax"}]}]}"#;
    Project::of(TAX).with("known.json", stored).run(CHECK).exits(0).prints(&["accepts 1 failure"]);
}

#[test]
fn a_baseline_that_cannot_be_read_is_refused_and_left_alone() {
    let project = Project::of(TAX);
    project.run(CHECK).refused_with(&["there is no baseline", "--update-baseline"]);
    for (text, message) in [
        (r#"{"version": 3}"#, "a later Casuist"),
        (r#"{"version": 1}"#, "is not a baseline"),
        ("<<<<<<< HEAD", "known.json:1"),
    ] {
        project.write("known.json", text);
        project.run(&format!("{CHECK} --update-baseline")).refused_with(&[message]);
        assert_eq!(project.read("known.json"), text);
    }
}
