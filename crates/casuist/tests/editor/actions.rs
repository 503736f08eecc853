//! Adding a test, accepting a finding, and opening the page.

use serde_json::Value as Json;

use crate::editor::{CONFLICT, Editor, LAW, holds, position_of, text};
use crate::laws::{LOYER, SHARES, TAX, scope, sound_tax};
use crate::project::Project;

const ADD: &str = "Add this household as a #[test]";
const ACCEPT: &str = "Accept this finding in the baseline";

/// Applies the action, which must add to the end of that file.
fn append(editor: &mut Editor, name: &str, action: &Json) -> String {
    let (change, (version, old)) =
        (&action["edit"]["documentChanges"][0], editor.open[name].clone());
    assert!(editor.is_uri_of(name, &change["textDocument"]["uri"]));
    assert_eq!(change["textDocument"]["version"], version);
    assert_eq!(change["edits"][0]["range"]["start"], position_of(&format!("{old}\0"), "\0"));
    let new = old + text(&change["edits"][0]["newText"]);
    editor.edit(name, &new);
    new
}

#[test]
fn the_added_test_fails_until_the_law_is_mended() {
    let project = Project::of(TAX.trim_end());
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.shows(LAW, CONFLICT);
    assert!(editor.actions(LAW, "Tax Act").is_empty());
    let action = editor.action(LAW, "children >= 2", ADD);
    append(&mut editor, LAW, &action);
    editor.has_lenses(LAW, &["broken", "broken"]);
    let action = editor.action(LAW, "10%", ADD);
    let law = append(&mut editor, LAW, &action);
    editor.has_lenses(LAW, &["broken", "broken", "broken"]);
    holds(
        text(&editor.shows(LAW, CONFLICT)[0]["message"]),
        &["breaks: Tax, Tax_case_1, Tax_case_2"],
    );
    project.write(LAW, &law);
    project.run("run law.catala_en").exits(1).prints(&["Tax_case_1", "conflict"]);
    project.write(LAW, law.replace("income >= $10,000", "income > $10,000"));
    project.run("run law.catala_en").exits(0).prints(&["Tax_case_2"]);
}

#[test]
fn a_test_is_written_as_its_file_is() {
    let law = format!("> Module Loyer\n{LOYER}").replace('\n', "\r\n");
    let (project, name) = (Project::new(), "loyer.catala_fr");
    let mut editor = Editor::on(&project);
    editor.open_as(name, "catala_fr", &law);
    // `Métropole` is never used.
    editor.shows(name, &["warning", "division_by_zero"]);
    let action = editor.action(name, "plafond / ", ADD);
    let law = append(&mut editor, name, &action);
    assert_eq!(law.matches('\n').count(), law.matches("\r\n").count());
    project.write(name, &law);
    project.run("run loyer.catala_fr").exits(1).prints(&["Éligibilité_case_1", "division_by_zero"]);
}

#[test]
fn two_tests_may_each_declare_a_function() {
    let structure = "```catala\ndeclaration structure Rates:\n  data at content integer depends on n content integer\n```\n";
    let law = scope(
        "  input rates content Rates\n  output r content decimal",
        "  definition r equals 1 / (rates.at of 3)",
    );
    let project = Project::of(&format!("{structure}{law}"));
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    for lenses in [&["broken"][..], &["broken"; 2]] {
        editor.has_lenses(LAW, lenses);
        let action = editor.action(LAW, "1 / ", ADD);
        append(&mut editor, LAW, &action);
    }
    editor.has_lenses(LAW, &["broken"; 3]);
}

#[test]
fn no_test_is_offered_that_would_pass() {
    let project = Project::of(SHARES);
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    holds(text(&editor.shows(LAW, &["division_by_zero"])[0]["message"]), &["call: share(0)"]);
    let titles = editor.actions(LAW, "estate / ").into_iter().map(|it| it["title"].clone());
    assert_eq!(titles.collect::<Vec<_>>(), [ACCEPT, "Open the page"]);
}

#[test]
fn accepting_takes_one_finding_in_every_entry_and_only_its_households() {
    let caller = "```catala
declaration scope Share:
  input income content money
  input heirs content integer
  tax scope Tax
  output each content money
scope Share:
  assertion income >= $0
  definition tax.income equals income
  definition tax.children equals 2
  definition tax.resident equals true
  definition each equals tax.due / heirs
```
";
    let law = format!("{TAX}{caller}");
    let project = Project::of(&law);
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.shows(LAW, &["conflict", "conflict", "division_by_zero"]);
    let accept = editor.action(LAW, "15%", ACCEPT);
    editor.execute(&accept).unwrap();
    editor.has_lenses(LAW, &["accepted", "broken"]);
    editor.shows(LAW, &["division_by_zero"]);
    let report = project.run("check --baseline known.json --format json").exits(1).json();
    assert_eq!(
        (&report["baseline"]["accepted"], &report["baseline"]["new"]),
        (&1.into(), &1.into())
    );

    project.write(
        "known.json",
        project.read("known.json").replacen("\"kind\"", "\"note\": \"ours\", \"kind\"", 1),
    );
    editor.edit(LAW, &format!("\n{law}"));
    editor.shows(LAW, &["division_by_zero"]);
    let accept = editor.action(LAW, "tax.due / ", ACCEPT);
    editor.execute(&accept).unwrap();
    editor.has_lenses(LAW, &["accepted", "accepted"]);
    project.run("check --baseline known.json").exits(0);
    holds(&project.read("known.json"), &["ours"]);

    editor.edit(LAW, &law.replace("income >= $10,000", "income >= $9,000"));
    holds(
        text(&editor.shows(LAW, CONFLICT)[0]["message"]),
        &["baseline: it accepts this failure, but not"],
    );
}

#[test]
fn accepting_one_of_two_findings_that_read_alike_keeps_the_other() {
    let rules = "  definition r equals if b then 1 / n else if n < 5 then 1 / n else 0.0";
    let variables =
        "  input n content integer\n  input b content boolean\n  output r content decimal";
    let project = Project::of(&scope(variables, &rules.replace("else if", "\nelse if")));
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    for (needle, codes) in
        [("else if", &["division_by_zero"; 2][..]), ("if b", &["division_by_zero"])]
    {
        editor.shows(LAW, codes);
        let accept = editor.action(LAW, needle, ACCEPT);
        editor.execute(&accept).unwrap();
    }
    editor.has_lenses(LAW, &["accepted"]);
    project.run("check --baseline known.json").exits(0);
}

#[test]
fn an_action_for_an_earlier_text_does_nothing() {
    let project = Project::of(TAX);
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.shows(LAW, CONFLICT);
    let accept = editor.action(LAW, "15%", ACCEPT);
    editor.edit(LAW, &TAX.replace("children >= 2", "children >= 0"));
    editor.shows(LAW, CONFLICT);
    holds(&editor.execute(&accept).unwrap_err().message, &["has changed"]);
    assert_eq!(project.files(), [LAW]);
}

#[test]
fn a_file_that_is_no_baseline_is_named_and_left_alone() {
    let project = Project::of(TAX).with("known.json", "[1, 2]");
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    holds(
        text(&editor.shows(LAW, &["warning", "conflict", "conflict"])[0]["message"]),
        &["known.json"],
    );
    assert!(editor.actions(LAW, "15%").iter().all(|it| it["title"] != ACCEPT));
}

#[test]
fn the_nearest_baseline_applies_and_none_outside_the_project() {
    let project = Project::new().with("in/tax/law.catala_en", TAX).with("in/tax/casuist.toml", "");
    project.run("check in --baseline in/known.json --update-baseline").exits(0);
    let (mut editor, law) = (Editor::with(&project.path("in"), |_| {}), "tax/law.catala_en");
    editor.open(law);
    editor.has_lenses(law, &["accepted"]);
    let settings = serde_json::json!({ "settings": { "baseline": "../../outside.json" } });
    editor.notify("workspace/didChangeConfiguration", settings);
    holds(
        text(&editor.shows(law, &["warning", "conflict", "conflict"])[0]["message"]),
        &["outside the project"],
    );
    assert!(editor.actions(law, "15%").iter().all(|it| it["title"] != ACCEPT));
}

#[test]
fn the_page_shows_the_unsaved_law_and_goes_with_the_server() {
    let project = Project::of(&sound_tax());
    let mut editor = Editor::on(&project);
    editor.open_as(LAW, "", &TAX.replace("Tax Act", "Unsaved Act"));
    editor.shows(LAW, CONFLICT);
    let open = editor.action(LAW, "15%", "Open the page");
    editor.execute(&open).unwrap();
    let shown = editor.hears("window/showDocument");
    let path = text(&shown["uri"]).strip_prefix("file://").unwrap().to_owned();
    holds(&std::fs::read_to_string(&path).unwrap(), &["Unsaved Act", "Article 3", "$10,000.00"]);
    editor.exit();
    assert!(!std::path::Path::new(&path).exists());
    assert_eq!(project.files(), [LAW]);
}
