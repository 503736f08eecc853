//! A team's own tests and code: `run` on a folder, `tests --from`, and `replay --update` and `--against`.

use crate::project::{Project, cases, items};

const LAW: &str = "> Module Law
```catala-metadata
declaration scope Pay:
  input hours content integer
  context rate content money
  output pay content money
  output bonus content money
  output net content money depends on gross content money
```
```catala
scope Pay:
  definition rate equals $10
  definition pay equals rate * hours
  definition bonus equals $0
  exception definition bonus under condition hours > 40 consequence equals $25
  definition net of gross equals gross - $3
```";

const TESTS: &str = "> Using Law
```catala
#[test] declaration scope Overtime:
  output job scope Law.Pay
scope Overtime:
  definition job.hours equals 50
  assertion job.pay = $500
  assertion job.net of $10 = $7
```";

fn project() -> Project {
    Project::of(LAW).with("clerk.toml", "[project]").with("tests/pay.catala_en", TESTS)
}

#[test]
fn run_takes_files_and_folders() {
    let project = project().with("tests/more/wrong.catala_en", TESTS.replace("$500", "$501"));
    project.run("run .").exits(1).prints(&["tests/more/wrong.catala_en", "1 of 2 tests passed"]);
    project
        .run("run tests/pay.catala_en law.catala_en tests/pay.catala_en")
        .exits(0)
        .prints(&["1 of 1 test"]);
    assert_eq!(cases(&project.run("run tests --format json").stdout).len(), 2);
    project.run("run tests -s Overtime").refused_with(&["name one file"]);
    project.run("run law.catala_en law.catala_en").refused_with(&["no test"]);
    project.write("tests/broken.catala_en", "```catala\nscope\n```");
    project.run("run tests").exits(2).prints(&["1 of 2 tests passed; 1 file did not load"]);
}

#[test]
fn a_test_notices_only_what_it_asserts() {
    let report = project().run("mutate law.catala_en --suite tests --format json").exits(1).json();
    let fate = |line: u32| {
        let is_it = |it: &&serde_json::Value| {
            it["at"] == format!("law.catala_en:{line}") && it["slip"] == "raise the amount by 1.00"
        };
        items(&report["slips"]).iter().find(is_it).unwrap()["fate"].clone()
    };
    assert_eq!([12, 15, 16].map(fate), ["killed_by_suite", "survives", "killed_by_suite"]);
}

#[test]
fn only_the_missing_cases_are_written() {
    let project = project();
    let tests = "tests law.catala_en --cover boundaries --format json --from tests";
    let first = project.run(&format!("{tests} -o tests/more.jsonl")).exits(0).json();
    assert_eq!(first["existing"]["tests"], 1);
    assert!(first["existing"]["covered"].as_u64() < first["points"]["total"].as_u64());
    // The test gets to the bonus, but does not look at it.
    assert!(project.read("tests/more.jsonl").contains(r#""bonus":"25.00""#));
    project.run("mutate law.catala_en --suite tests").exits(0);

    let second = project.run(&format!("{tests} -o none.jsonl")).exits(0).json();
    assert_eq!(
        (&second["cases"], &second["existing"]["covered"]),
        (&0.into(), &second["points"]["total"])
    );
    project.run(&format!("{tests} -o tests/more.jsonl --force")).refused_with(&["a new file"]);
}

#[test]
fn a_test_that_fails_covers_nothing() {
    let project = project().with("tests/pay.catala_en", TESTS.replace("$500", "$501"));
    project
        .run("tests law.catala_en --from tests")
        .refused_with(&["does not pass", "holds no case"]);
}

fn case(hours: u32, pay: u32, bonus: u32) -> String {
    let output = format!(r#"{{"pay": {pay}, "bonus": {bonus}, "net": "<function>"}}"#);
    format!(
        r#"{{"file": "law.catala_en", "entry": "Pay", "input": {{"hours": {hours}}}, "output": {output}, "note": "mine"}}"#
    )
}

#[test]
fn an_update_rewrites_only_the_results_that_changed() {
    let kept = case(1, 10, 0);
    let project = project().with("suite.jsonl", format!("{kept}\r\n\r\n{}\r\n", case(41, 410, 20)));
    let shown = ["suite.jsonl:3", "bonus: expected $20.00, found $25.00", "1 of 2 cases updated"];
    project.run("replay suite.jsonl --update").exits(0).prints(&shown);
    let updated = project.read("suite.jsonl");
    let changed = &cases(updated.strip_prefix(&format!("{kept}\r\n\r\n")).unwrap())[0];
    assert_eq!((&changed["input"]["hours"], &changed["note"]), (&41.into(), &"mine".into()));
    project.run("replay suite.jsonl").exits(0);

    let damaged = format!("{}\n{{", case(41, 410, 20));
    project.write("suite.jsonl", &damaged);
    project.run("replay suite.jsonl --update").exits(2);
    assert_eq!(project.read("suite.jsonl"), damaged);
    assert!(project.files().iter().all(|name| !name.starts_with('.')));
}

#[cfg(unix)]
#[test]
fn a_command_is_compared_with_the_law() {
    let project = project().with("suite.jsonl", [case(1, 99, 0), case(2, 20, 0)].join("\n"));
    let against = |answers: &[&str]| {
        project.write("answers", answers.join("\n"));
        project.run("replay suite.jsonl --against 'cat answers'")
    };
    let [first, second] =
        [10, 20].map(|pay| format!(r#"{{"output": {{"pay": {pay}, "bonus": "0.00"}}}}"#));
    against(&[&first, &second]).exits(0);
    against(&[&first]).exits(3).tells(&["ended without an answer"]);
    against(&[&first, &first]).exits(1).prints(&["pay: the law gives $20.00, the command $10.00"]);
    against(&[&first, r#"{"error": "no"}"#]).exits(1).prints(&["the law gives a result"]);
    against(&["starting", r#"{"output": {}}"#]).exits(1).prints(&["\"starting\"", "0 of 2 cases"]);
    project.run("replay suite.jsonl --against ./absent").refused_with(&["cannot start"]);
}
