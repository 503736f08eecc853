//! `replay`.

use serde_json::json;

use crate::laws::{CLASHING_HOUSEHOLD, HOUSEHOLD, SHARES, TAX};
use crate::project::{Project, items};

fn case(input: &str, outcome: &str) -> String {
    format!(r#"{{"file": "law.catala_en", "entry": "Tax", "input": {input}, {outcome}}}"#)
}

fn due(amount: &str) -> String {
    case(HOUSEHOLD, &format!(r#""output": {{"due": {amount}}}"#))
}

fn fails(input: &str, kind: &str) -> String {
    case(input, &format!(r#""error": {{"kind": "{kind}", "at": ["elsewhere:1"]}}"#))
}

#[test]
fn outputs_are_compared_by_value_and_errors_by_kind() {
    let suite =
        [due("\"4000.00\""), due("\"4000\""), due("4e3"), fails(CLASHING_HOUSEHOLD, "conflict")];
    let project = Project::of(TAX).with("suite.jsonl", suite.join("\n"));
    project.run("replay suite.jsonl").exits(0).prints(&["passed: 4 of 4 cases held"]);
    let report = project.run("replay suite.jsonl --format json").exits(0).json();
    assert_eq!([&report["version"], &report["passed"], &report["failed"]], [1, 4, 0]);
    assert_eq!(report["mismatches"], json!([]));
}

#[test]
fn each_mismatch_has_its_line_and_reason() {
    let suite = [
        due("4000"),
        due("4000.01"),
        fails(HOUSEHOLD, "gap"),
        fails(CLASHING_HOUSEHOLD, "gap"),
        case(CLASHING_HOUSEHOLD, r#""output": {"due": 0}"#),
        case(HOUSEHOLD, r#""output": {"owed": 4000}"#),
    ];
    let project = Project::of(TAX).with("suite.jsonl", suite.join("\n"));
    project.run("replay suite.jsonl").exits(1).prints(&[
        "suite.jsonl:2",
        "due: expected $4,000.01, found $4,000.00",
        "expected gap, found a result",
        "expected gap, found conflict",
        "expected a result, found conflict",
        "owed: there is no such output",
        "due: the case does not record this output",
        "failed: 1 of 6 cases held",
    ]);
    let report = project.run("replay suite.jsonl --format json").exits(1).json();
    let lines: Vec<_> =
        items(&report["mismatches"]).iter().map(|mismatch| &mismatch["line"]).collect();
    assert_eq!(lines, [2, 3, 4, 5, 6]);
    assert_eq!(report["mismatches"][0]["actual"]["output"]["due"], "4000.00");
}

#[test]
fn calls_are_replayed() {
    let replay = |result: &str| {
        let case = json!({
            "file": "law.catala_en", "entry": "Shares", "input": {"estate": 90},
            "output": {"share": "<function>"},
            "calls": [{"function": "share", "arguments": [3], "result": result}],
        });
        Project::of(SHARES).run_with_stdin("replay -", &case.to_string())
    };
    replay("30").exits(0);
    replay("31").exits(1).prints(&["share(3): expected $31.00, found $30.00"]);
}

#[test]
fn files_are_relative_to_the_root() {
    let project = Project::new().with("laws/law.catala_en", TAX).with("suite.jsonl", due("4000"));
    project.run("replay suite.jsonl --root laws").exits(0);
    project.run("replay suite.jsonl").refused_with(&[
        "there is no file `law.catala_en`",
        "suite.jsonl:1",
        "--root",
    ]);
}

#[test]
fn a_bad_case_refused_with_with_its_line() {
    let good = due("4000");
    for (bad, message) in [
        (good[..40].to_owned(), "ill-formed JSON"),
        (good[..good.len() - 1].to_owned(), "in the case that starts here"),
        ("[]".to_owned(), "one JSON object on each line"),
        (good.replace("\"entry\"", "\"scope\""), "a string `entry`"),
        (good.replace("\"Tax\"", "\"Taxe\""), "did you mean `Tax`?"),
        (good.replace("true", "\"maybe\""), "at `input.resident`"),
        (due("\"lots\""), "at `output.due`"),
        (fails(HOUSEHOLD, "oops"), "at `error.kind`"),
        (case(HOUSEHOLD, r#""note": 1"#), "`output` or `error`"),
    ] {
        let project = Project::of(TAX).with("suite.jsonl", format!("{good}\n\n{bad}\n{good}\n"));
        project.run("replay suite.jsonl").refused_with(&["suite.jsonl:3:", message]);
    }
}

#[test]
fn a_suite_of_several_megabytes_keeps_its_line_numbers() {
    let law = "```catala\ndeclaration scope S:\n  input output x content integer\n```\n";
    let case = |x: u32| {
        let note = "é".repeat(500);
        format!(
            "{{\"file\": \"law.catala_en\", \"entry\": \"S\", \"note\": \"{note}\",\n\"input\": {{\"x\": 1}}, \"output\": {{\"x\": {x}}}}}\n"
        )
    };
    let project = Project::of(law).with("suite.jsonl", case(1).repeat(3000) + &case(2));
    let report = project.run("replay suite.jsonl --format json").exits(1).json();
    assert_eq!([&report["passed"], &report["mismatches"][0]["line"]], [3000, 6001]);
    project.run("replay suite.jsonl").exits(1).prints(&["suite.jsonl:6001"]);
}
