//! `check`.

use serde_json::json;

use crate::laws::{LOYER, SHARES, TAX, scope, sound_tax};
use crate::project::{Project, items, place_of};

#[test]
fn a_conflict_reads_like_a_compiler_error() {
    let ran = Project::of(TAX).run("check law.catala_en").exits(1).prints(&[
        "error[conflict]",
        "Tax Act > Article 2",
        "under condition income <= $10,000",
        "Tax Act > Article 3",
        "under condition income >= $10,000 and children >= 2",
        "= when: ",
        "income = $10,000.00",
        "(1 other input not shown)",
        "= reproduce: casuist run law.catala_en -s Tax --input '{",
        "broken: Tax fails in 1 way",
        "preconditions:",
        "income >= $0",
    ]);
    assert_eq!(ran.stderr, "");
}

#[test]
fn a_finding_is_a_case_that_replays_and_reproduces() {
    for strategy in ["auto", "merge", "concolic"] {
        let project = Project::of(TAX);
        let result = project
            .run(&format!("check law.catala_en --format json --strategy {strategy}"))
            .exits(1)
            .result();
        assert_eq!(
            [&result["file"], &result["entry"], &result["verdict"]],
            ["law.catala_en", "Tax", "broken"]
        );
        assert_eq!([&result["bounds"], &result["open"]], [&json!([]); 2]);
        assert_eq!(result["assumed"][0]["at"], place_of(TAX, "assertion"));
        let [finding] = items(&result["findings"]) else { panic!("{result}") };
        assert_eq!(
            [&finding["error"]["kind"], &finding["input"]["income"]],
            ["conflict", "10000.00"]
        );
        assert_eq!(
            project.reproduce(&finding["reproduce"]).exits(1).json()["error"],
            finding["error"]
        );
        project.run_with_stdin("replay -", &finding.to_string()).exits(0);
    }
}

#[test]
fn assuming_the_opposite_of_when_gives_a_proof() {
    let project = Project::of(TAX);
    let result = project.run("check law.catala_en --format json").result();
    let when = result["findings"][0]["when"].as_str().unwrap();
    project
        .run(&format!("check law.catala_en --assume 'not ({when})'"))
        .exits(0)
        .prints(&["proved", "--assume not ("]);
}

#[test]
fn a_broken_property_reproduces() {
    let project = Project::of(&sound_tax());
    project.run("check law.catala_en --ensure 'due <= income'").exits(0).prints(&["proved"]);
    let result =
        project.run("check law.catala_en --ensure 'due < $5,000' --format json").exits(1).result();
    let finding = &result["findings"][0];
    assert_eq!(
        project.reproduce(&finding["reproduce"]).exits(1).json()["error"]["kind"],
        "assertion"
    );
    project.run_with_stdin("replay -", &finding.to_string()).exits(0);
}

#[test]
fn a_failure_in_a_function_output_reproduces() {
    let project = Project::of(SHARES);
    project.run("check law.catala_en").exits(1).prints(&["= call: share(0)"]);
    let result = project.run("check law.catala_en --format json").result();
    let finding = &result["findings"][0];
    assert_eq!(
        [&finding["error"]["kind"], &finding["calls"][0]["error"]["kind"]],
        ["division_by_zero"; 2]
    );
    assert_eq!(project.reproduce(&finding["reproduce"]).exits(1).json()["error"], finding["error"]);
    project.run_with_stdin("replay -", &finding.to_string()).exits(0);
}

#[test]
fn the_command_survives_spaces_and_apostrophes() {
    let project = Project::new().with("mes lois/l'aide.catala_fr", LOYER);
    let result =
        project.run(r#"check "mes lois/l'aide.catala_fr" --format json"#).exits(1).result();
    let finding = &result["findings"][0];
    assert_eq!(finding["input"].get("plafond"), None);
    assert_eq!(
        project.reproduce(&finding["reproduce"]).exits(1).json()["error"]["kind"],
        "division_by_zero"
    );
}

#[test]
fn assertions_are_preconditions_unless_told_otherwise() {
    let project = Project::of(&sound_tax());
    let line = place_of(TAX, "assertion");
    for (flags, code) in [
        (String::new(), 0),
        ("--assertions assume".to_owned(), 0),
        ("--assertions check".to_owned(), 1),
        (format!("--check-assertion {line}"), 1),
        (format!("--assertions check --assume-assertion {line}"), 0),
    ] {
        project.run(&format!("check law.catala_en {flags}")).exits(code);
    }
}

#[test]
fn input_fixes_some_fields_and_start_fixes_none() {
    let project = Project::of(TAX);
    project.run(r#"check law.catala_en --input '{"children": 1}'"#).exits(0);
    let result = project
        .run(r#"check law.catala_en --input '{"children": 7}' --format json"#)
        .exits(1)
        .result();
    assert_eq!(result["findings"][0]["input"]["children"], "7");
    project.run(r#"check law.catala_en --start '{"children": 1}'"#).exits(1);
    project.run(r#"check law.catala_en --start '{"child": 1}'"#).refused_with(&["--start: "]);
}

#[test]
fn bad_assumptions_are_errors_and_never_proofs() {
    let project = Project::of(TAX);
    project.run("check law.catala_en --assume 'income < $0'").refused_with(&["precondition"]);
    project.run("check law.catala_en --assume 'incom > $0'").refused_with(&["incom"]);
    project
        .run("check law.catala_en --assume '1 / children > 0.0'")
        .refused_with(&["1 / children"]);
}

#[test]
fn a_proof_up_to_a_length_is_bounded() {
    let law = scope(
        "  input l content list of integer\n  output x content decimal",
        "  definition x equals 1 / (combine all i among l in n initially 40 with n - 1)",
    );
    let project = Project::of(&law);
    project.run("check law.catala_en --max-list 3").exits(0).prints(&["bounded", "bounds:"]);
    let result = project.run("check law.catala_en --max-list 3 --format json").result();
    assert_eq!((&result["verdict"], items(&result["bounds"]).len()), (&json!("bounded"), 1));
}

#[test]
fn a_dead_rule_is_a_warning() {
    let law = TAX.replace("income <= $10,000", "income < $0");
    let project = Project::of(&law);
    project
        .run("check law.catala_en")
        .exits(0)
        .tells(&["warning: this rule can never apply", "Article 2"]);
    let quiet = project.run("check law.catala_en --quiet --format json").exits(0);
    assert_eq!(quiet.stderr, "");
    assert_eq!(quiet.result()["dead_rules"][0]["at"], place_of(TAX, "exception"));
}

#[test]
fn without_a_scope_every_entry_is_checked() {
    let project = Project::of(&format!("> Include: shares.catala_en\n{}", sound_tax()))
        .with("shares.catala_en", SHARES);
    let report = project.run("check law.catala_en --format json").exits(1).json();
    let mut verdicts: Vec<_> = items(&report["results"])
        .iter()
        .map(|r| format!("{} {}", r["entry"], r["verdict"]))
        .collect();
    verdicts.sort();
    assert_eq!(verdicts, [r#""Shares" "broken""#, r#""Tax" "proved""#]);
    project.run("check law.catala_en --assume 'income > $1'").refused_with(&["in `Shares`"]);
}

#[test]
fn one_job_gives_the_same_report_each_time() {
    let project = Project::of(TAX);
    let [first, second] =
        [(); 2].map(|()| project.run("check law.catala_en --jobs 1 --seed 7").exits(1).stdout);
    assert_eq!(first, second);
}

#[test]
fn stats_are_shown_on_request() {
    let project = Project::of(TAX);
    project
        .run("check law.catala_en --stats")
        .prints(&["stats:", "time: "])
        .tells(&["total time: "]);
    assert!(
        project.run("check law.catala_en --stats --format json").result()["stats"]["seconds"]
            .is_number()
    );
}
