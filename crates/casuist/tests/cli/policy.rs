//! Who gains and loses, properties of two runs, schedules, and the nearest solution.

use serde_json::{Value as Json, json};

use crate::project::{Project, items};

const OLD: &str = "examples/family_benefit/2024.catala_en";
const NEW: &str = "examples/family_benefit/2025.catala_en";
const HOUSEHOLD: &str = "@examples/family_benefit/household.json";

/// With the input `x`, of which `y` is the output.
fn law(input: &str, output: &str, definition: &str) -> String {
    format!(
        "```catala\ndeclaration scope S:\n  input x content {input}\n  output y content {output}\n\
         scope S:\n  definition y equals {definition}\n```\n"
    )
}

fn effects(old: &str, new: &str, flags: &str) -> Json {
    let project = Project::of(old).with("new.catala_en", new);
    project.run(&format!("diff law.catala_en new.catala_en --format json {flags}")).json()
}

fn schedule(law: &str, flags: &str) -> Json {
    Project::of(law)
        .run(&format!("schedule law.catala_en --of y --by x --format json {flags}"))
        .exits(0)
        .json()
}

fn column(rows: &Json, field: &str) -> Json {
    items(rows).iter().map(|row| row[field].clone()).collect()
}

#[test]
fn a_steeper_taper_has_a_greatest_gain_and_a_greatest_loss() {
    let [old, new] = ["$1,000 - x * 20%", "$1,100 - x * 30%"]
        .map(|it| law("money", "money", &format!("Money.max of $0, ({it})")));
    let effect = &effects(&old, &new, "--assume 'x >= $0'")["effects"][0];
    for (shift, by) in [("gain", "100.00"), ("loss", "-266.67")] {
        assert_eq!([&effect[shift]["by"], &effect[shift]["standing"]], [by, "proved"]);
    }
}

#[test]
fn an_effect_that_nobody_has_is_null_and_one_may_be_unbounded() {
    let [old, new] = ["x", "2 * x"].map(|it| law("integer", "integer", it));
    let effect = &effects(&old, &new, "--assume 'x >= 0'")["effects"][0];
    assert_eq!([&effect["gain"]["standing"], &effect["loss"]], [&json!("unbounded"), &Json::Null]);
    assert_eq!(effect["gain"]["when"], "x > 0");
}

#[test]
fn a_truth_value_says_who_becomes_eligible_and_who_ceases_to_be() {
    let [old, new] =
        ["x >= 10 and x <= 20", "x >= 15 and x <= 30"].map(|it| law("integer", "boolean", it));
    let eligibility = &effects(&old, &new, "")["eligibility"][0];
    assert_eq!(eligibility["becomes_true"]["when"], "x >= 21 and x <= 30");
    assert_eq!(eligibility["becomes_false"]["when"], "x >= 10 and x <= 14");
}

#[test]
fn that_nobody_loses_is_proved_or_refuted() {
    let project = Project::with_examples();
    let line = format!("diff {OLD} {NEW} --ensure 'new.award >= old.award' --format json");
    let finding = project.run(&line).exits(1).result()["findings"][0].clone();
    let award =
        |run: &str| finding[run]["output"]["award"].as_str().unwrap().parse::<f64>().unwrap();
    assert!(award("new") < award("old"), "{finding}");
    let result = project
        .run(&format!("{line} --assume 'earnings <= $1,000 and children = []'"))
        .exits(0)
        .result();
    assert_eq!(result["verdict"], "proved");
}

#[test]
fn a_fact_is_proved_irrelevant_for_any_number_of_children() {
    let ran = Project::with_examples()
        .run(&format!("check {OLD} --vary sex --ensure 'new.award = old.award' --format json"));
    assert_eq!(ran.exits(0).result()["verdict"], "proved");
}

#[test]
fn a_cliff_shows_both_households_and_the_rule_that_differs() {
    let project = Project::with_examples();
    let vary = "--vary earnings --assume 'new.earnings = old.earnings + $1' --format json";
    let finding =
        project.run(&format!("check {OLD} {vary} --ensure 'new.net >= old.net'")).exits(1).result()
            ["findings"][0]
            .clone();
    assert_eq!(finding["old"]["input"]["children"], finding["new"]["input"]["children"]);
    assert_eq!(
        items(&finding["old"]["rules"][0]["headings"]).last().unwrap(),
        "Article 4: School meals"
    );
    assert_eq!(project.reproduce(&finding["new"]["reproduce"]).code, Some(0));
    let optimum =
        project.run(&format!("solve {OLD} {vary} --maximize 'old.net - new.net'")).exits(0).json()
            ["optimum"]
            .clone();
    assert_eq!([&optimum["value"], &optimum["standing"]], ["89.40", "proved"]);
}

#[test]
fn an_input_that_cannot_be_varied_is_refused() {
    let project = Project::with_examples();
    project
        .run(&format!("check {OLD} --vary earning"))
        .refused_with(&["no input `earning`", "earnings"]);
    project
        .run(&format!("check {OLD} --vary sex --ensure 'award > $0 and new.award > $0'"))
        .refused_with(&["award"]);
}

#[test]
fn a_schedule_has_pieces_rates_and_jumps_with_their_articles() {
    let line = format!(
        "schedule {NEW} --of award --by earnings --input {HOUSEHOLD} --against {OLD} --format json"
    );
    let report = Project::with_examples().run(&line).exits(0).json();
    assert_eq!(column(&report["pieces"], "from"), json!(["0.00", "500.02", "1000.01", "2874.99"]));
    assert_eq!(column(&report["pieces"], "slope"), json!(["0", "-2/5", "-2/5", "0"]));
    let jump = &report["jumps"][0];
    assert_eq!([&jump["at"], &jump["before"], &jump["after"]], ["1000.01", "840.00", "750.00"]);
    assert_eq!(items(&jump["rules"][0]["headings"]).last().unwrap(), "Article 4: School meals");
    assert_eq!(column(&report["against"]["jumps"], "at"), json!(["1200.01"]));
}

#[test]
fn steps_curves_and_failures_are_named() {
    for (definition, kinds) in [
        ("round of (x * 10%)", json!(["steps"])),
        ("x * (x / $1,000)", json!(["curve"])),
        (
            "if x < $70 then x else if x < $80 then impossible else x",
            json!(["line", "fails", "line"]),
        ),
    ] {
        assert_eq!(
            column(&schedule(&law("money", "money", definition), "--to 5000")["pieces"], "kind"),
            kinds
        );
    }
}

#[test]
fn a_jump_of_one_cent_in_width_is_not_missed() {
    let report =
        schedule(&law("money", "money", "if x = $1,234.56 then $0 else $100"), "--to 1000000");
    assert_eq!(column(&report["jumps"], "at"), json!(["1234.56", "1234.57"]));
}

#[test]
fn a_schedule_follows_a_date() {
    let report = schedule(
        &law("date", "integer", "if x < |2024-02-29| then 1 else 2"),
        "--from 2020-01-01 --to 2030-01-01",
    );
    assert_eq!(column(&report["jumps"], "at"), json!(["2024-02-29"]));
}

#[test]
fn the_nearest_solution_changes_only_what_it_may() {
    let project = Project::with_examples();
    let line = format!("solve {OLD} --nearest {HOUSEHOLD} --where 'award >= $600' --format json");
    let report = project.run(&format!("{line} --change earnings")).exits(0).json();
    assert_eq!(
        [&report["cases"][0]["input"]["earnings"], &report["optimum"]["value"]],
        ["1250.01", "249.99"]
    );
    assert_eq!(project.run(&format!("{line} --change sex")).exits(1).json()["verdict"], "none");
}

#[test]
fn a_context_variable_of_two_runs_is_its_value_or_is_refused() {
    let law = "```catala\ndeclaration scope S:\n  input x content money\n  context c content money\n  output y content money\n\
               scope S:\n  definition c equals x\n  definition y equals c\n```\n";
    let line = "check law.catala_en --vary x --ensure 'new.c = old.c'";
    Project::of(law).run(line).refused_with(&["`new.c` is a context variable"]);
    let project = Project::of(&law.replace("context c", "context output c"));
    project.run(line).exits(1);
    project.run(&format!("{line} --assume 'new.y = old.y'")).exits(0);
}

#[test]
fn two_runs_apply_their_functions_and_can_be_reproduced() {
    let law = "```catala\ndeclaration scope S:\n  input x content integer\n  input f content integer depends on z content integer\n  \
               output g content integer depends on z content integer\n\
               scope S:\n  definition g of z under condition z > f of x consequence equals z\n```\n";
    let project = Project::of(law);
    let finding =
        project.run("check law.catala_en --vary x --format json").exits(1).result()["findings"][0]
            .clone();
    let codes = ["old", "new"].map(|run| project.reproduce(&finding[run]["reproduce"]).code);
    assert!(codes == [Some(0), Some(1)] || codes == [Some(1), Some(0)], "{finding}");
}

#[test]
fn the_nearest_solution_may_take_another_case() {
    let law = law(
        "optional of money",
        "boolean",
        "match x with pattern -- Absent: true -- Present content rent: rent > $120",
    );
    let nearest = |flags: &str| {
        let line = format!(
            "solve law.catala_en --nearest '{{\"x\": \"100\"}}' --change x --where y {flags} --format json"
        );
        Project::of(&law).run(&line).exits(0).json()["cases"][0]["input"].clone()
    };
    assert_eq!(nearest(""), json!({"x": "120.01"}));
    assert_eq!(nearest("--where 'x = Absent'"), json!({}));
}

#[test]
fn a_jump_names_only_the_rules_that_its_output_comes_from() {
    let law = "```catala\ndeclaration scope S:\n  input x content integer\n  output y content integer\n  output z content integer\n\
               scope S:\n  definition y equals if x < 5 then 0 else 9\n  definition z equals if x < 5 then 1 else 2\n```\n";
    assert_eq!(column(&schedule(law, "")["jumps"][0]["rules"], "at"), json!(["law.catala_en:7"]));
}
