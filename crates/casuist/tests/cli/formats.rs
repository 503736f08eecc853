//! What other programs read: JSON and its schemas, SARIF and JUnit.

use serde_json::{Value as Json, json};

use crate::laws::{CLASHING_HOUSEHOLD, HOUSEHOLD, SHARES, TAX, sound_tax};
use crate::project::{Project, cases, items, repository};

pub fn validate(name: &str, json: &Json) -> Result<(), String> {
    let (mut schemas, path) = (boon::Schemas::new(), format!("schemas/{name}.json"));
    let path = repository().join(path);
    let schema = boon::Compiler::new().compile(path.to_str().unwrap(), &mut schemas).unwrap();
    schemas.validate(json, schema).map_err(|error| format!("{error:#}\nin {json:#}"))
}

#[test]
fn every_json_output_meets_its_schema() {
    let project = Project::of(TAX)
        .with("sound.catala_en", sound_tax())
        .with("shares.catala_en", SHARES)
        .with("endless.jay", "let rec f x = f x in let here = input in f 0")
        .with("stale.jsonl", format!(
            r#"{{"file": "law.catala_en", "entry": "Tax", "input": {HOUSEHOLD}, "output": {{"due": "1"}}}}"#
        ));
    for (schema, line) in [
        ("case", &*format!("run law.catala_en --explain --input '{HOUSEHOLD}'")),
        ("case", &format!("run law.catala_en --input '{CLASHING_HOUSEHOLD}'")),
        ("typecheck", "typecheck law.catala_en"),
        ("check", "check --stats --baseline known.json --update-baseline"),
        ("check", "check law.catala_en --baseline known.json --ensure 'due < $5'"),
        ("tests", "tests law.catala_en -o suite.jsonl"),
        ("replay", "replay suite.jsonl"),
        ("replay", "replay stale.jsonl"),
        ("diff", "diff law.catala_en sound.catala_en"),
        ("reach", "reach law.catala_en:20 --take 2"),
        ("reach", "reach endless.jay:here"),
        ("solve", "solve law.catala_en --where 'due > $5' --minimize due"),
        ("mutate", "mutate sound.catala_en"),
        ("init", "init"),
        ("sources", "sources"),
    ] {
        let mut json = project.run(&format!("{line} --format json")).json();
        validate(schema, &json).unwrap_or_else(|error| panic!("{line}: {error}"));
        json[if schema == "case" { "file" } else { "version" }] = json!(0);
        assert!(validate(schema, &json).is_err(), "{line}");
    }
    validate("baseline", &project.read("known.json").parse().unwrap()).unwrap();
    cases(&project.read("suite.jsonl")).iter().for_each(|case| validate("case", case).unwrap());
}

#[test]
fn sarif_places_both_rules_of_a_conflict() {
    let project = Project::new().with("tax law/act.catala_en", TAX);
    let sarif = project.run("check --format sarif").exits(1).json();
    let [result] = items(&sarif["runs"][0]["results"]) else { panic!("{sarif}") };
    assert_eq!([&sarif["version"], &result["ruleId"]], ["2.1.0", "conflict"]);
    let places = items(&result["locations"]).iter().map(|place| {
        let place = &place["physicalLocation"];
        json!([place["artifactLocation"]["uri"], place["region"]["startLine"]])
    });
    let file = "tax%20law/act.catala_en";
    assert_eq!(places.collect::<Json>(), json!([[file, 20], [file, 27]]));
}

#[test]
fn junit_has_a_test_for_each_entry_and_each_file_that_does_not_load() {
    let project = Project::of(&TAX.replace("Article 2", "Article <2> & ]]> \u{1}"))
        .with("sound.catala_en", sound_tax())
        .with("torn.catala_en", "```catala\nscope\n```");
    let xml = project.run("check --format junit").exits(2).stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let tests = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let endings = tests.map(|test| test.first_element_child().unwrap().tag_name().name());
    assert_eq!(endings.collect::<Vec<_>>(), ["failure", "system-out", "error"]);
}

#[test]
fn a_format_that_a_command_lacks_is_refused_before_any_work() {
    let project = Project::of(TAX);
    project.run("tests law.catala_en --format sarif").refused_with(&["it is for `check`"]);
    project.run("check --report a.pdf").refused_with(&["a.pdf", ".html"]);
    project.run("check --report nowhere/a.html").refused_with(&["nowhere"]);
}
