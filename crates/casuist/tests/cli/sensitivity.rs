//! A case counts only for what its result depends on.

use crate::project::{Project, cases, items};

#[test]
fn the_cases_at_a_threshold_are_those_that_it_changes() {
    let project = Project::of(include_str!("../laws/findings/masked_boundary.catala_en"));
    project.run("tests law.catala_en --cover boundaries -o suite.jsonl").exits(0);
    let suite = cases(&project.read("suite.jsonl"));
    for earnings in ["792.99", "793.00"] {
        let rent = |case: &serde_json::Value| case["input"]["rent"].as_str()?.parse::<f64>().ok();
        let mut there = suite.iter().filter(|case| case["input"]["earnings"] == earnings);
        assert!(there.any(|case| rent(case) > Some(2000.0)), "{suite:?}");
    }
    project.run("mutate law.catala_en --suite suite.jsonl").exits(0);
}

#[test]
fn a_suite_of_rules_notices_a_change_in_each() {
    let law = include_str!("../laws/findings/masked_boundary.catala_en");
    let project = Project::of(law);
    project.run("tests law.catala_en -o suite.jsonl").exits(0);
    for amount in ["$2,000", "$9,000"] {
        project.write("law.catala_en", law.replace(amount, "$20,000"));
        project.run("replay suite.jsonl").exits(1);
    }
}

#[test]
fn boundaries_catch_every_slip_in_a_benefit() {
    let (project, law) = (Project::with_examples(), "examples/household_credit/credit.catala_en");
    project.run(&format!("tests {law} --cover boundaries -o suite.jsonl")).exits(0);
    let report =
        project.run(&format!("mutate {law} --suite suite.jsonl --format json")).exits(0).json();
    for slip in [
        "raise the amount by 1.00",
        "raise the rate by a hundredth of itself",
        "round halves to even",
    ] {
        let is_caught =
            |it: &serde_json::Value| it["slip"] == slip && it["fate"] == "killed_by_suite";
        assert!(items(&report["slips"]).iter().any(is_caught), "{slip}");
    }
    let suite = cases(&project.read("suite.jsonl"));
    assert!(suite.iter().filter(|it| it["output"]["award"] == "0.00").count() * 4 < suite.len());

    let against = "replay suite.jsonl --against 'python3 examples/household_credit/payments.py";
    project.run(&format!("{against}'")).exits(1).prints(&["award: the law gives $"]);
    project.run(&format!("{against} --half-up'")).exits(0);
}

#[test]
fn each_written_constant_is_a_slip_of_its_own() {
    let law = "```catala
declaration enumeration Zone:
  -- North
  -- South
declaration unused content money equals $7
declaration base content money equals $50
declaration scope S:
  input zone content Zone
  input start content date
  output fee content money
  output due content date
scope S:
  date round down
  definition fee equals base + (match zone with pattern
    -- North: $50
    -- South: $50)
  definition due equals start + 1 month
```";
    let case = r#"{"file": "law.catala_en", "entry": "S", "input": {"zone": "North", "start": "2024-01-01"}}"#;
    let project = Project::of(law).with("suite.jsonl", case);
    let report =
        project.run("mutate law.catala_en --suite suite.jsonl --format json").exits(1).json();
    let fates: Vec<String> = items(&report["slips"])
        .iter()
        .map(|it| format!("{} {} {}", it["at"], it["slip"], it["fate"]).replace('"', ""))
        .collect();
    assert_eq!(
        fates,
        [
            "law.catala_en:6 raise the amount by 1.00 killed_by_suite",
            "law.catala_en:15 raise the amount by 1.00 killed_by_suite",
            "law.catala_en:16 raise the amount by 1.00 survives",
            "law.catala_en:17 round the date up survives",
            "law.catala_en:17 add a month killed_by_suite",
        ]
    );
}
