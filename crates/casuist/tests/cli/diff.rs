//! `diff`.

use serde_json::json;

use crate::laws::{TAX, sound_tax};
use crate::project::{Project, items, place_of};

const DIFF: &str = "diff old.catala_en law.catala_en";

fn amended(new: &str) -> Project {
    Project::of(new).with("old.catala_en", sound_tax())
}

#[test]
fn a_rewording_is_the_same() {
    let project = amended(&sound_tax().replace("children >= 2", "1 < children"));
    project.run(DIFF).exits(0).prints(&["same: Tax gives the same result"]);
    let report = project.run(&format!("{DIFF} --format json")).exits(0).json();
    assert_eq!([&report["version"], &report["verdict"]], [&json!(1), &json!("same")]);
    assert_eq!([&report["bounds"], &report["differences"]], [&json!([]); 2]);
}

#[test]
fn a_change_shows_both_results_and_its_size() {
    let project = amended(&sound_tax().replace("15%", "12%"));
    let fixed = format!(r#"{DIFF} --input '{{"income": 20000}}'"#);
    project.run(&fixed).exits(1).prints(&[
        "the old rule",
        "the new rule",
        "Article 3",
        "= when: ",
        "due: $3,000.00 -> $2,400.00 (down by $600.00)",
        "different: Tax changes in 1 way",
    ]);
    let report = project.run(&format!("{fixed} --format json")).exits(1).json();
    let [difference] = items(&report["differences"]) else { panic!("{report}") };
    assert_eq!(difference["input"]["income"], "20000.00");
    assert_eq!(
        difference["changes"],
        json!([{"name": "due", "old": "3000.00", "new": "2400.00", "by": "-600.00"}])
    );
    let both = format!("{}\n{}", difference["old"], difference["new"]);
    project.run_with_stdin("replay -", &both).exits(0).prints(&["2 of 2"]);
    project.run(&format!("{DIFF} --assume 'children < 2'")).exits(0);
}

#[test]
fn a_new_failure_is_a_difference() {
    let project = amended(TAX);
    project.run(DIFF).exits(1).prints(&[
        "the new version fails",
        "= old: due = $1,000.00",
        "= new: conflict at",
    ]);
    let report = project.run(&format!("{DIFF} --format json")).json();
    assert_eq!(report["differences"][0]["new"]["error"]["kind"], "conflict");
}

#[test]
fn a_narrower_precondition_is_a_difference() {
    let project = amended(&sound_tax().replace("income >= $0", "income >= $100"));
    project.run(DIFF).exits(1).prints(&["the new preconditions exclude an input"]);
    let line = place_of(TAX, "assertion");
    project.run(&format!("{DIFF} --assume 'income >= $100' --check-assertion {line}")).exits(0);
}

#[test]
fn an_input_on_one_side_is_reported() {
    let law = sound_tax().replace("  input resident content boolean\n", "");
    let project = amended(&law.replace(", resident)", ", true)"));
    project.run(DIFF).exits(0).prints(&["on one side only", "resident"]);
    project
        .run(&format!("{DIFF} -s Taxes"))
        .refused_with(&["`old.catala_en` has no scope `Taxes`"]);
}
