//! Laws whose verdict needs lists of every length, products, or a care for size.

use std::fmt::Write;
use std::path::Path;

use crate::project::{Project, Ran, command_in};

/// Each law lies in the folder that is named for its verdict.
fn assert_all_are(verdict: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/laws").join(verdict);
    let report = Ran::of(&mut command_in(&folder, "check . --format json")).json();
    let results = report["results"].as_array().unwrap();
    assert!(results.len() >= folder.read_dir().unwrap().count());
    for result in results {
        assert_eq!(result["verdict"], verdict, "{result}");
        assert_eq!(result["open"], serde_json::json!([]), "{result}");
    }
}

#[test]
fn sound_laws_over_lists_and_rates_are_proved_at_every_length() {
    assert_all_are("proved");
}

#[test]
fn failures_that_need_long_lists_are_found() {
    assert_all_are("broken");
}

fn brackets(upper: &str) -> Project {
    let mut law =
        "```catala\ndeclaration scope S:\n  input x content integer\n  output y content integer\n\
                   scope S:\n  label base definition y equals 0\n"
            .to_owned();
    for low in (0..2000).step_by(10) {
        let condition = format!("x >= {low} and x {upper} {}", low + 10);
        writeln!(
            law,
            "  exception base definition y under condition {condition} consequence equals {low}"
        )
        .unwrap();
    }
    Project::of(&(law + "```\n"))
}

#[test]
fn brackets_that_touch_conflict_at_each_edge_and_nowhere_else() {
    let check = "check law.catala_en --format json";
    assert_eq!(brackets("<").run(check).json()["results"][0]["verdict"], "proved");
    let report = brackets("<=").run(check).json();
    let findings = report["results"][0]["findings"].as_array().unwrap();
    let whens: Vec<&str> = findings.iter().map(|it| it["when"].as_str().unwrap()).collect();
    let edges: Vec<String> = (10..2000).step_by(10).map(|edge| format!("x = {edge}")).collect();
    assert_eq!(whens, edges);
}

/// Each scope calls the one below twice, with these arguments.
fn diamond(depth: usize, second: &str) -> String {
    let mut law =
        "```catala\ndeclaration scope D0:\n  input x content integer\n  output y content integer\n\
                   scope D0:\n  definition y under condition x != 7 consequence equals x\n"
            .to_owned();
    for level in 1..=depth {
        let below = level - 1;
        write!(
            law,
            "declaration scope D{level}:\n  input x content integer\n  a scope D{below}\n  b scope D{below}\n  \
             output y content integer\nscope D{level}:\n  definition a.x equals x\n  \
             definition b.x equals {second}\n  definition y equals a.y + b.y\n"
        )
        .unwrap();
    }
    law + "```\n"
}

#[test]
fn equal_calls_are_made_once() {
    let project = Project::of(&diamond(60, "x"));
    let ran = project.run(r#"run law.catala_en -s D60 --input '{"x": 1}' --format json"#);
    assert_eq!(ran.json()["output"]["y"], (1u64 << 60).to_string());
    let report = project.run("check law.catala_en -s D60 --format json").json();
    assert_eq!(report["results"][0]["findings"][0]["when"], "x = 7");
}

#[test]
fn a_call_with_other_arguments_or_under_another_condition_is_made_again() {
    let project = Project::of(&diamond(6, "if x > 100 then x else x + 1"));
    let report = project.run("check law.catala_en -s D6 --assume 'x < 2' --format json").json();
    assert_eq!(report["results"][0]["findings"][0]["input"]["x"], "1");
    let report = project.run("check law.catala_en -s D6 --assume 'x < 1' --format json").json();
    assert_eq!(report["results"][0]["verdict"], "proved");
}

const PAIRS_OF_DAYS: &str = "```catala
declaration scope Weeks:
  input first content date
  input hours content integer
  output months content integer
  output rate content decimal
scope Weeks:
  definition months equals
    let days equals map each n among List.sequence of 0, 730 to first + n * 1 day in
    number of (list of d among days such that
      not (exists e among days such that e < d and Date.get_month of e = Date.get_month of d))
  definition rate equals 1 / (hours - 40)
  assertion months <= 12
```
";

#[test]
fn a_loop_that_is_too_large_is_the_open_place_and_other_sites_are_decided() {
    let report = Project::of(PAIRS_OF_DAYS).run("check law.catala_en --format json").json();
    assert_eq!(report["results"][0]["findings"][0]["input"]["hours"], "40");
    assert_eq!(report["results"][0]["open"][0]["at"], "law.catala_en:10");
    assert!(
        report["results"][0]["open"][0]["reason"].as_str().unwrap().contains("shorten its list"),
        "{report}"
    );
}

#[test]
fn a_long_sequence_is_run_in_full() {
    let law = "```catala\ndeclaration scope S:\n  output n content integer\nscope S:\n  \
               definition n equals Integer.sum of (List.sequence of 0, 1000)\n```\n";
    let report = Project::of(law).run("run law.catala_en --format json").json();
    assert_eq!(report["output"]["n"], "499500", "{report}");
}
