//! What a finding says: an ordinary input, and a condition that is exact where a short one exists.

use serde_json::{Value as Json, json};

use crate::project::Project;

/// The first finding of a scope with these inputs, in which `y` is a decimal.
fn finding(inputs: &[&str], body: &str) -> Json {
    let inputs: String = inputs.iter().map(|input| format!("  input {input}\n")).collect();
    let project = Project::of(&format!(
        "```catala\ndeclaration structure Child:\n  data birth content date\n  data income content money\n\
         declaration scope S:\n{inputs}  output y content decimal\nscope S:\n  {body}\n```\n"
    ));
    let finding = project.run("check law.catala_en --format json").json()["results"][0]["findings"]
        [0]
    .clone();
    let when = finding["when"].as_str().unwrap();
    let outside =
        project.run(&format!("check law.catala_en --assume 'not ({when})' --format json"));
    assert!(
        finding["when_exact"] == false || outside.json()["results"][0]["verdict"] == "proved",
        "{when}"
    );
    finding
}

fn gap_where(inputs: &[&str], condition: &str) -> Json {
    finding(
        inputs,
        &format!("definition y under condition not ({condition}) consequence equals 1.0"),
    )
}

#[test]
fn a_condition_states_sums_products_and_alternatives_exactly() {
    let inputs = ["a content money", "b content money", "n content integer", "r content decimal"];
    for (condition, when) in [
        ("a + b = $0", "a + b = $0.00"),
        ("a <= $16,000 * n and b > $7,000", "b > $7,000.00 and a <= $16,000.00 * n"),
        ("a * n > b", "b < a * n"),
        ("a * 30% > b + $5", "b < a * 0.3 - $5.00"),
        ("a * r >= $100", "(decimal of a) * r >= 99.995"),
        ("n = 3 and (a < $10 or b > $5,000)", "n = 3 and (b > $5,000.00 or a < $10.00)"),
        ("r * (decimal of n) > 2.5", "(decimal of n) * r > 2.5"),
    ] {
        let finding = gap_where(&inputs, condition);
        assert_eq!((&finding["when"], &finding["when_exact"]), (&json!(when), &json!(true)));
    }
}

#[test]
fn a_leap_day_is_named_as_that() {
    let finding =
        finding(&["birth content date"], "definition y equals ((birth + 18 year) - birth) / 1 day");
    assert_eq!(finding["when"], "(Date.get_day of birth) = 29 and (Date.get_month of birth) = 2");
}

#[test]
fn an_ordinary_input_is_shown_with_zero_where_nothing_matters() {
    let inputs = ["a content money", "b content money", "c content money", "rent content money"];
    let finding = finding(&inputs, "definition y equals rent / (a + b + c)");
    assert_eq!(finding["input"], json!({"a": "0.00", "b": "0.00", "c": "0.00", "rent": "0.00"}));
    assert_eq!(finding["implausible"], json!([]));
}

#[test]
fn a_failure_that_needs_an_odd_fact_says_which() {
    let finding = gap_where(&["a content money", "b content money"], "a < $0 and b < $10");
    assert_eq!(finding["implausible"], json!(["`a` is negative"]));
    assert_eq!(finding["needs_odd_fact"], true);

    let inputs = ["current_date content date", "children content list of Child"];
    let finding = gap_where(&inputs, "exists c among children such that c.birth > current_date");
    assert_eq!(finding["implausible"], json!(["`children.birth` is after `current_date`"]));
}

#[test]
fn an_amount_that_the_law_expects_to_be_negative_is_ordinary() {
    assert_eq!(gap_where(&["profit content money"], "profit < -$500")["implausible"], json!([]));
}

#[test]
fn a_failure_that_needs_an_odd_fact_comes_last() {
    let law = "```catala\ndeclaration scope S:\n  input n content integer\n  output a content decimal\n  \
               output b content decimal\nscope S:\n  definition a equals 1 / (n + 1)\n  \
               definition b equals 1 / (n - 1)\n```\n";
    let report = Project::of(law).run("check law.catala_en --format json").json();
    assert_eq!(
        [0, 1].map(|at| report["results"][0]["findings"][at]["input"]["n"].clone()),
        ["1", "-1"]
    );
}
