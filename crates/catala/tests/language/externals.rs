//! External modules: unknown, with a stand-in, or with a command.

use casuist_core::frontend::{ExternalModule, Implementation};

use crate::checker::*;

const SIGNATURE: &str =
    "declaration band content integer depends on pay content money, start content date";

fn calling(expression: &str) -> Project {
    let declared = format!("> Module Table external\n```catala-metadata\n{SIGNATURE}\n```\n");
    Project::new("law.catala_en", giving("> Using Table", expression))
        .with("table.catala_en", declared)
}

fn implemented(implementation: impl Fn(&Project) -> Implementation) -> Project {
    let mut project = calling("Table.band of $12.50, |2024-03-01|");
    let external =
        ExternalModule { implementation: Some(implementation(&project)), ..Default::default() };
    project.options.externals.insert("Table".into(), external);
    project
}

#[test]
fn an_unknown_function_stops_only_a_run_that_calls_it() {
    calling("if true then 1 else Table.band of $1, |2024-01-01|").gives("1");
    calling("Table.band of $1, |2024-01-01|").gives("stuck: …`Table.band`…");
}

fn standing_in(code: &str) -> Project {
    implemented(|project| Implementation::StandIn(project.path("ours/table.catala_en")))
        .with("ours/table.catala_en", format!("> Module Table\n```catala-metadata\n{code}\n```\n"))
}

#[test]
fn a_stand_in_runs_like_any_code() {
    standing_in(&format!("{SIGNATURE} equals integer of pay")).gives("13");
    standing_in(&format!("{SIGNATURE} equals impossible")).gives("impossible at impossible");
}

#[test]
fn a_stand_in_must_offer_what_is_declared() {
    standing_in("").gives("table.catala_en:3: the stand-in does not define `band`");
    standing_in("declaration band content integer equals 1")
        .gives("ours/table.catala_en:3: the stand-in gives `band` another type");
    implemented(|project| Implementation::StandIn(project.path("none.catala_en")))
        .gives("…cannot read `none.catala_en`…");
}

fn command(words: &[&str]) -> Project {
    let words: Vec<String> = words.iter().map(|word| word.to_string()).collect();
    let mut project = implemented(|project| Implementation::Command {
        words: words.clone(),
        directory: project.path(""),
    });
    project.options.allow_commands = true;
    project
}

#[cfg(unix)]
fn answering(answer: &str) -> Project {
    command(&["sh", "-c", "head -n 1 > request; cat answer"]).with("answer", answer)
}

#[test]
#[cfg(unix)]
fn a_command_reads_a_call_and_writes_its_result() {
    let project = answering("{\"result\": \"7\"}\n");
    project.gives("7");
    assert_eq!(
        std::fs::read_to_string(project.path("request")).unwrap(),
        "{\"module\":\"Table\",\"function\":\"band\",\"arguments\":[\"12.50\",\"2024-03-01\"]}\n"
    );
}

#[test]
#[cfg(unix)]
fn a_command_may_report_a_failure() {
    answering(r#"{"error": {"kind": "assertion", "message": "too low"}}"#)
        .gives("assertion: too low");
    answering(r#"{"error": "too low"}"#).gives("error: too low");
}

#[test]
#[cfg(unix)]
fn a_broken_command_is_no_failure_of_the_law() {
    answering("seven\n").gives("stuck: …expected an object with `result` or `error`");
    answering("{\"result\": true}\n").gives("stuck: …in its result…");
    answering("").gives("stuck: …it ended without an answer");
    command(&["./missing"]).gives("stuck: …cannot start `./missing`…");
}

#[test]
#[cfg(unix)]
fn a_command_runs_only_when_allowed() {
    let mut project = answering("{\"result\": 7}\n");
    project.options.allow_commands = false;
    project.gives("stuck: …`Table.band`…");
    project.warns("…the command for `Table` is not run…--allow-commands…");
    assert!(!project.path("request").exists());
}
