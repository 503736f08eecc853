//! Claims and suites that hold of a law as Catala runs it.

use serde_json::{Value as Json, json};

use crate::project::{Project, cases, items};

fn law(code: &str) -> Project {
    Project::of(&format!("```catala\n{code}\n```\n"))
}

#[track_caller]
fn checked(project: &Project, code: i32) -> Json {
    project.run("check law.catala_en -s S --format json").exits(code).result()
}

fn assumed(result: &Json) -> Vec<&str> {
    items(&result["assumed"]).iter().map(|it| it["text"].as_str().unwrap()).collect()
}

#[test]
fn two_calls_that_are_given_their_place_conflict() {
    let project = law(
        "declaration scope S:
           input y content integer input a content boolean input b content boolean
           output start content date
         scope S:
           assertion y >= 2000 and y <= 2100 and (a or b)
           definition start under condition a consequence equals Date.of_year_month_day of y, 1, 1
           definition start under condition b consequence equals Date.of_year_month_day of y, 1, 1",
    );
    assert_eq!(checked(&project, 1)["findings"][0]["error"]["kind"], "conflict");
}

fn guarded_by(guard: &str) -> Project {
    law(&format!(
        "declaration scope S:
           input x content integer input flag content boolean context limit content integer
           output total content integer
         scope S: definition total equals x * 2 definition limit equals 3
         scope S under condition {guard}: assertion flag"
    ))
}

#[test]
fn an_assertion_under_a_computed_condition_is_a_property() {
    for guard in ["total > 100", "x > limit"] {
        assert_eq!(checked(&guarded_by(guard), 1)["findings"][0]["error"]["kind"], "assertion");
    }
}

#[test]
fn a_precondition_is_listed_with_its_guard() {
    let result = checked(&guarded_by("x > 100"), 0);
    assert_eq!(assumed(&result), ["under condition x > 100: assertion flag"]);
}

const RATES: &str = "
declaration scope S:
  context rate content decimal depends on year_no content integer
  output o content decimal
scope S:
  definition rate of year_no under condition year_no = 2024 consequence equals 10%
  definition o equals if rate of 2024 > 20% then rate of 2023 else rate of 2024";

#[test]
fn a_context_function_may_be_overridden_for_some_arguments() {
    let project = law(RATES);
    let finding = checked(&project, 1)["findings"][0].clone();
    assert_eq!(finding["error"]["kind"], "gap");
    assert_eq!(project.reproduce(&finding["reproduce"]).exits(1).json()["error"]["kind"], "gap");
    project.run("check law.catala_en").exits(1).prints(&["<not overridden>"]);
}

#[test]
fn an_override_gives_no_result_where_it_leaves_the_call_to_the_scope() {
    let project = law(RATES);
    let run = |rate: Json| {
        let input = json!({"rate": rate});
        let case =
            project.run(&format!("run law.catala_en -s S --input '{input}' --format json")).json();
        assert_eq!(case["input"], input);
        case.get("error").map_or(&case["output"]["o"], |error| &error["kind"]).clone()
    };
    assert_eq!(run(json!({"table": [[["2024"], "1/4"]], "default": "1/2"})), "1/2");
    assert_eq!(run(json!({"table": [[["2024"], "1/4"]]})), "gap");
    assert_eq!(run(json!({"table": [[["2023"], "1/4"]]})), "1/10");
    assert_eq!(run(json!({"table": [[["2024"]]], "default": "1/2"})), "1/10");
}

#[test]
fn a_partial_override_is_written_as_a_rule_with_a_condition() {
    let project = law(RATES);
    project.run("tests law.catala_en --cover paths -o suite.catala_en");
    let suite = project.read("suite.catala_en");
    assert!(suite.contains("definition subject.rate of year_no under condition"), "{suite}");
    project.run("run suite.catala_en").exits(0);
    let failing: Vec<_> =
        suite.split("\n## S ").filter(|case| case.contains("Not marked")).collect();
    assert!(!failing.is_empty());
    for case in failing {
        let number = case.lines().next().unwrap();
        let ran = project.run(&format!("run suite.catala_en -s S_case_{number} --format json"));
        assert_eq!(ran.exits(1).json()["error"]["kind"], "gap");
    }
}

#[test]
fn a_proof_takes_for_granted_that_durations_do_not_overflow() {
    let span = |limit: &str| {
        law(&format!(
            "declaration scope S: input n content integer output span content duration
             scope S: assertion n > 0 {limit} definition span equals 2 day * n assertion span > 0 day"
        ))
    };
    let overflow = "no duration or date overflows Catala's 63-bit integers";
    assert!(assumed(&checked(&span(""), 0)).contains(&overflow));
    assert!(!assumed(&checked(&span("and n < 1000"), 0)).contains(&overflow));
}

#[test]
fn a_table_of_durations_gives_no_test_that_fails() {
    let project = law("declaration scope S:
           input f content integer depends on x content duration
           input exempt content boolean
           output o content integer
         scope S: definition o equals if exempt then 2 else
           if f of (1 day) > f of (1 month) and f of (1 month) > f of (1 year) then 1 else 0");
    project.run("tests law.catala_en --cover boundaries -o suite.catala_en").exits(0);
    assert!(project.read("suite.catala_en").contains("Left out, because Catala cannot write"));
    project.run("run suite.catala_en").exits(0);
}

#[test]
fn a_function_of_a_tuple_is_written_in_a_test() {
    let project = law("declaration scope S:
           input f content integer depends on pair content (integer, integer)
           output o content boolean
         scope S: definition o equals if (f of (1, 2)) > (f of (2, 1)) then true else false");
    project.run("tests law.catala_en -o suite.catala_en").exits(0);
    assert_eq!(cases(&project.run("run suite.catala_en --format json").exits(0).stdout).len(), 2);
}

#[test]
fn a_suite_in_another_dialect_passes_or_is_not_written() {
    let giving = |input: &str, value: &str| {
        law(&format!(
            "declaration scope S: input {input} content integer output p content optional of integer
             scope S: definition p equals Present content ({value})"
        ))
    };
    let project = giving("n", "n");
    project.run("tests law.catala_en -o suite.catala_fr").exits(0);
    project.run("run suite.catala_fr").exits(0);
    for project in [giving("an", "an"), giving("n", "Integer.max of n, 0")] {
        let ran = project.run("tests law.catala_en -o suite.catala_fr");
        ran.exits(2).tells(&["cannot test this law", "`.catala_en`"]);
        assert!(!project.path("suite.catala_fr").exists());
    }
}

#[test]
fn a_fence_that_is_nearly_right_says_how_to_mark_prose() {
    let project = Project::of("text\n``catala\nscope S: definition o equals 2\n```\n");
    project.run("check law.catala_en").refused_with(&["law.catala_en:2", "```text"]);
}

#[test]
fn a_stand_in_is_listed_where_it_is_used() {
    let register = |kind: &str, body: &str| {
        format!(
            "> Module Register{kind}\n```catala-metadata\n\
             declaration look content integer depends on n content integer {body}\n```\n"
        )
    };
    for (value, expected) in
        [("Register.look of n", &["`Register` behaves like its stand-in"][..]), ("n", &[])]
    {
        let project = Project::of(&format!(
            "> Using Register\n```catala\n\
             declaration scope S: input n content integer output o content integer\n\
             scope S: definition o equals {value}\n```\n"
        ))
        .with("register.catala_en", register(" external", ""))
        .with("model/register.catala_en", register("", "equals n"))
        .with("casuist.toml", "[external.Register]\nstand_in = \"model/register.catala_en\"\n");
        assert_eq!(assumed(&checked(&project, 0)), expected);
    }
}
