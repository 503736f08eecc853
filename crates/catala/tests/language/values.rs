//! Numbers, dates, durations and comparisons, and values as JSON.

use crate::checker::*;

#[test]
fn division_is_exact() {
    value("decimal", "1 / 3 * 3.0", "1.0");
    value("decimal", "$1 / $3", "1 / 3");
    value(
        "integer",
        "99999999999999999999 * 99999999999999999999",
        "9999999999999999999800000000000000000001",
    );
    value("money", "$1 / 0.0", "division_by_zero at 0.0");
}

#[test]
fn money_rounds_at_each_operator_with_halves_away_from_zero() {
    value("money", "$0.01 * 0.5", "$0.01");
    value("money", "0.5 * -$0.01", "-$0.01");
    value("money", "$0.01 * 0.4 * 10.0", "$0.00");
    value("money", "$1 / 3 * 3", "$0.99");
    value("money", "$0.05 / 2.0", "$0.03");
    value("money", "money of -0.005", "-$0.01");
}

#[test]
fn casts_truncate_decimals_and_round_money() {
    value("list of integer", "[integer of 1.9; integer of -1.9]", "[1; -1]");
    value(
        "list of integer",
        "[integer of $1.50; integer of -$1.50; integer of $1.49]",
        "[2; -2; 1]",
    );
    value(
        "list of decimal",
        "[round of 2.5; round of -2.5; decimal of $0.07]",
        "[3.0; -3.0; 0.07]",
    );
    value(
        "list of money",
        "[round of $2.50; round of -$2.49; money of 3]",
        "[$3.00; -$2.00; $3.00]",
    );
}

#[test]
fn integers_and_decimals_never_mix() {
    value("decimal", "1 + 1.0", "law.catala_en:3: `+` cannot take `integer` and `decimal`");
    value("boolean", "1 < 1.5", "law.catala_en:3: expected `integer`, found `decimal`");
    value("integer", "integer of 1", "law.catala_en:3: `integer` cannot take `integer`");
    value("integer", "impossible + 1", "law.catala_en:3: `+` cannot take …");
}

#[track_caller]
fn rounded(mode: &str, expression: &str, expected: &str) {
    scope(
        "output x content date",
        &format!("date round {mode} definition x equals {expression}"),
        expected,
    );
}

#[test]
fn a_date_is_rounded_once_between_the_months_and_the_days() {
    rounded("down", "|2023-01-31| + 1 month", "|2023-02-28|");
    rounded("up", "|2023-01-31| + 1 month", "|2023-03-01|");
    rounded("down", "|2023-01-31| + (1 month + 1 day)", "|2023-03-01|");
    rounded("up", "|2024-03-31| - 1 month", "|2024-03-01|");
    value("date", "|2023-01-31| + 1 month", "date at |2023-01-31| + 1 month");
    value("date", "|2024-02-29| + (1 year + 1 month)", "|2025-03-29|");
    value("duration", "|2024-03-01| - |2023-03-01|", "366 day");
    value("duration", "|1900-03-01| - |1900-02-28|", "1 day");
    value("boolean", "|9999-12-31| + 1 year > |9999-12-31|", "true");
}

#[test]
fn a_rounding_mode_covers_only_what_its_scope_writes() {
    let law = |given, result| {
        format!(
            "declaration next content date depends on d content date equals d + 1 month
             declaration scope T: input d content date output y content date
             scope T: definition y equals d + 1 year
             declaration scope S: t scope T output x content date
             scope S: date round down definition t.d equals {given} definition x equals {result}"
        )
    };
    code(&law("|2023-01-31| + 1 month", "t.y"), "|2024-02-28|");
    code(&law("|2024-02-29|", "t.y"), "date at d + 1 year");
    code(&law("|2023-01-31|", "next of t.y"), "date at d + 1 month");
}

#[test]
fn durations_are_never_normalised() {
    value("duration", "14 month + 40 day", "14 month + 40 day");
    value(
        "list of boolean",
        "[1 year = 12 month; 1 year < 13 month; 2 day > 1 day]",
        "[true; true; true]",
    );
    value("boolean", "1 month + 1 day = 1 month + 1 day", "true");
    value("boolean", "1 month = 30 day", "date at …");
    value("boolean", "1 month < 400 day", "date at …");
    value("decimal", "3 day / 2 day", "1.5");
    value("decimal", "2 month / 1 month", "date at …");
    value("decimal", "2 month / 0 day", "date at …");
    value("decimal", "2 day / 0 day", "division_by_zero at 0 day");
}

#[test]
fn every_type_is_ordered_by_its_structure() {
    for (smaller, larger) in [
        ("false", "true"),
        ("[1; 5]", "[2]"),
        ("[1]", "[1; 0]"),
        ("(1, 9)", "(2, 0)"),
        ("Pair { -- a: 9 -- z: 1 }", "Pair { -- a: 0 -- z: 2 }"),
        ("Some content 9", "Last"),
        ("Some content 1", "Some content 2"),
        ("Absent", "Present content -1"),
    ] {
        let all =
            ["<", "<=", "=", "!=", ">=", ">"].map(|sign| format!("{smaller} {sign} {larger}"));
        value(
            "list of boolean",
            &format!("[{}]", all.join("; ")),
            "[true; true; false; true; false; false]",
        );
    }
}

#[test]
fn a_comparison_fails_only_on_what_it_reaches() {
    value("boolean", "(1, double) = (2, double)", "false");
    value("boolean", "(1, double) = (1, double)", "uncomparable at …");
    value("boolean", "(1, 1 month) < (2, 1 day)", "true");
    value("boolean", "[1 month] = [1 day; 1 day]", "false");
    value("boolean", "[1 month] < [1 day; 1 day]", "date at …");
}

#[track_caller]
fn read(ty: &str, input: &'static str, expected: &str) {
    let law =
        scope_text(&format!("input a content {ty} output x content {ty}"), "definition x equals a");
    let mut project = Project::new("law.catala_en", fenced(&law));
    project.input = input;
    project.gives(expected);
}

#[test]
fn json_is_read_exactly() {
    read("money", r#"{"a": 0.29}"#, "$0.29");
    read("decimal", r#"{"a": "2/6"}"#, "1 / 3");
    read("date", r#"{"a": {"year": 2024, "month": 2, "day": 29}}"#, "|2024-02-29|");
    read("duration", r#"{"a": {"months": 2}}"#, "2 month");
    read("optional of integer", "{}", "Absent");
    read(
        "list of optional of integer",
        r#"{"a": ["Absent", {"Present": 1}]}"#,
        "[Absent; Present content 1]",
    );
}

#[test]
fn json_that_does_not_fit_is_refused_with_its_place() {
    read("money", r#"{"a": "0.001"}"#, "bad input at a: …");
    read("list of date", r#"{"a": ["2024-02-29", "2023-02-29"]}"#, "bad input at a.1: …");
    read("integer", r#"{"a": 1, "b": 2}"#, "bad input at …`b`…");
    read("integer", "{}", "bad input at …`a`…");
}

#[test]
fn an_empty_object_is_an_absent_optional_unless_it_is_a_bare_field() {
    let variables = "input output l content list of optional of duration
                     input output n content optional of integer
                     input output d content optional of duration";
    let mut project =
        Project::new("law.catala_en", fenced(&format!("declaration scope S: {variables}")));
    project.input = r#"{"l": [{}, {"Present": {}}], "n": {}, "d": {}}"#;
    project.gives("[Absent; Present content 0 day], Absent, Present content 0 day");
}
