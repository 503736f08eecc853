//! `tests`, in each of its forms.

use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::laws::{LOYER, TAX, endless, sound_tax};
use crate::project::{Project, Ran, cases, items};

#[test]
fn every_kind_of_suite_replays() {
    let project = Project::of(TAX);
    for cover in ["rules", "boundaries", "paths"] {
        let report = project
            .run(&format!("tests law.catala_en --cover {cover} -o suite.jsonl --format json"))
            .exits(0)
            .json();
        assert_eq!((&report["version"], &report["complete"]), (&json!(1), &json!(true)));
        assert_eq!(report["points"]["open"], 0);
        assert!(report["cases"].as_u64().unwrap() >= 3, "{report}");
        assert_eq!(
            project.run("replay suite.jsonl --format json").exits(0).json()["passed"],
            report["cases"]
        );
    }
    assert_eq!(project.files(), ["law.catala_en", "suite.jsonl"]);
}

#[test]
fn the_suite_goes_to_stdout_and_names_its_rules() {
    let ran = Project::of(&sound_tax())
        .run("tests law.catala_en")
        .exits(0)
        .tells(&["complete: ", "preconditions:"]);
    let cases = cases(&ran.stdout);
    for article in ["Article 1", "Article 2", "Article 3"] {
        assert!(
            cases
                .iter()
                .flat_map(|case| items(&case["covers"]))
                .any(|goal| goal["heading"] == article)
        );
    }
}

#[test]
fn boundaries_take_both_sides_of_a_threshold() {
    let ran = Project::of(&sound_tax()).run("tests law.catala_en --cover boundaries").exits(0);
    ran.prints(&[r#""income":"10000.00""#, r#""income":"10000.01""#]);
}

#[test]
fn csv_has_a_column_for_each_field() {
    let project = Project::new().with("loi.catala_fr", LOYER);
    let report = project.run("tests loi.catala_fr -o suite.csv --format json").exits(0).json();
    let text = project.read("suite.csv");
    let mut table = csv::Reader::from_reader(text.strip_prefix('\u{FEFF}').unwrap().as_bytes());
    let titles = "case,input.ménage.région,input.ménage.âges,input.date_d'effet,input.plafond,output.aidé,calls,error,error.at,covers";
    assert_eq!(table.headers().unwrap(), titles.split(',').collect::<Vec<_>>());
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    assert_eq!(report["cases"], rows.len());
    assert!(rows.iter().any(|row| &row[5] == "-5.00"), "{text}");
    assert!(rows.iter().any(|row| row[4].is_empty()), "{text}");
}

#[test]
fn a_file_name_does_not_become_a_formula() {
    let project = Project::new().with("=1+1.catala_en", TAX);
    let ran = project.run("tests =1+1.catala_en --emit csv").exits(0);
    let rows: Vec<_> = csv::Reader::from_reader(ran.stdout.as_bytes())
        .into_records()
        .map(Result::unwrap)
        .collect();
    assert!(rows.iter().flatten().any(|cell| cell.starts_with("'=1+1")));
    assert!(rows.iter().flatten().all(|cell| !cell.starts_with('=')));
}

#[test]
fn emitted_catala_passes_until_the_law_changes() {
    let project = Project::of(&sound_tax());
    project.run("tests law.catala_en --emit catala -o law_test.catala_en").exits(0);
    project.run("run law_test.catala_en").exits(0).prints(&["passed"]);
    project.write("law.catala_en", sound_tax().replace("15%", "16%"));
    project.run("run law_test.catala_en").exits(1);
}

#[test]
fn max_cases_is_not_a_failure() {
    let project = Project::of(&endless());
    let report = project
        .run("tests law.catala_en --cover paths --max-cases 25 -o suite.jsonl --format json")
        .exits(0)
        .json();
    assert_eq!((&report["cases"], &report["complete"]), (&json!(25), &json!(false)));
    assert_eq!(cases(&project.read("suite.jsonl")).len(), 25);
}

#[test]
fn a_timeout_leaves_a_valid_suite() {
    let project = Project::of(&endless());
    let report = project
        .run("tests law.catala_en --cover paths --timeout 0.5 -o suite.jsonl --format json")
        .exits(3)
        .json();
    assert_eq!(report["complete"], false);
    assert_eq!(
        project.run("replay suite.jsonl --format json").exits(0).json()["passed"],
        report["cases"]
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_a_valid_suite_beside_the_old_one() {
    let project = Project::of(&endless()).with("suite.jsonl", "old");
    let mut child = project
        .command("tests law.catala_en --cover paths -o suite.jsonl --format json")
        .spawn()
        .unwrap();
    let has_begun = |name: &String| {
        name.ends_with(".partial") && project.path(name).metadata().is_ok_and(|m| m.len() > 0)
    };
    while !project.files().iter().any(has_begun) && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let meanwhile = project.read("suite.jsonl");
    let signal = format!("kill -INT {}", child.id());
    Ran::of(std::process::Command::new("sh").args(["-c", &signal])).exits(0);
    let report = Ran::from(child.wait_with_output().unwrap()).exits(3).json();
    assert_eq!((meanwhile.as_str(), &report["complete"]), ("old", &json!(false)));
    assert_eq!(
        project.run("replay suite.incomplete.jsonl --format json").exits(0).json()["passed"],
        report["cases"]
    );
    assert_eq!(project.read("suite.jsonl"), "old");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let project = Project::of(&endless());
    let mut child = project.command("tests law.catala_en --cover paths").spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(cases(&first)[0]["entry"], "S");
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).exits(0).stderr, "");
}

#[test]
fn a_failed_run_leaves_every_file_alone() {
    let project = Project::of(TAX).with("suite.jsonl", "old");
    project.run("tests law.catala_en -o suite.jsonl --assume 'income < $0'").exits(2);
    project
        .run("tests law.catala_en -o law.catala_en")
        .refused_with(&["a file that this command reads"]);
    project
        .run("tests law.catala_en -o nowhere/suite.jsonl")
        .refused_with(&["cannot write `nowhere/suite.jsonl`"]);
    assert_eq!([project.read("suite.jsonl"), project.read("law.catala_en")], ["old", TAX]);
    assert_eq!(project.files(), ["law.catala_en", "suite.jsonl"]);
}

#[test]
fn cases_that_guard_another_file_or_no_longer_hold_cover_nothing() {
    let law = "```catala\ndeclaration scope S:\n  input x content integer\n  output y content integer\n\
               scope S:\n  definition y equals if x < 5 then 1 else 2\n```\n";
    let project = Project::of(law).with("other.catala_en", law);
    project.run("tests other.catala_en -o other.jsonl").exits(0);
    project
        .run("tests law.catala_en --from other.jsonl -o more.jsonl")
        .exits(2)
        .tells(&["left out"]);
    project.run("tests law.catala_en -o own.jsonl").exits(0);
    project.write("law.catala_en", law.replace("else 2", "else 3"));
    let summary = project
        .run("tests law.catala_en --from own.jsonl -o more.jsonl --format json")
        .tells(&["1 case"])
        .json();
    assert_eq!(summary["cases"], 1);
}
