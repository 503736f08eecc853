//! Where a claim takes for granted that Catala's machine integers do not overflow.

use casuist_catala::Catala;
use casuist_core::frontend::{Framing, Language};

use crate::checker::*;

const INPUTS: &str = "input n content integer input d content date input l content list of date
    input p content Person output x content boolean";

/// `expected` is a word of each premise, with the text that it points at.
#[track_caller]
fn premises(inputs: &str, body: &str, expected: &[(&str, &str)]) {
    let law = format!(
        "declaration structure Person: data born content date data income content money
         declaration later content date depends on a content date, by content duration equals a + by
         {}",
        scope_text(inputs, body)
    );
    let project = Project::new("law.catala_en", fenced(&law));
    let unit = Catala.load(&project.path("law.catala_en"), &project.options).unwrap();
    let program = unit.lower(0, &Framing::default()).unwrap();
    let found: Vec<_> =
        program.premises.iter().map(|it| (&it.text, program.sources.locate(it.span))).collect();
    let found: Vec<_> =
        found.iter().map(|(text, at)| (text.split(' ').nth(1).unwrap(), at.text())).collect();
    assert_eq!(found, expected, "{body}");
}

fn using(expression: &str) -> String {
    format!("definition x equals let u equals {expression} in true")
}

#[test]
fn an_unbounded_number_may_overflow() {
    for (expression, word) in [
        ("2 day * n", "duration"),
        ("1 day * (integer of p.income)", "duration"),
        ("9000000000000000000 day", "duration"),
        ("Date.of_year_month_day of n, 1, 1", "year"),
        ("Period.of_year of n", "year"),
        ("List.nth_element of l, n", "position"),
        ("List.remove_nth_element of l, n", "position"),
        ("List.sequence of 0, n", "sequence"),
        ("Money.round_to_decimal of $1, n", "count"),
    ] {
        premises(INPUTS, &using(expression), &[(word, expression)]);
    }
    let doubling = "combine all a among l in span initially 1 day with span + span";
    premises(INPUTS, &using(doubling), &[("duration", "span + span")]);
}

#[test]
fn a_duration_that_is_given_may_overflow_where_it_is_used() {
    let inputs = &format!("{INPUTS} input span content duration");
    for expression in ["d + span", "span + 1 day", "span > 1 year"] {
        premises(inputs, &using(expression), &[("duration", expression)]);
    }
    premises(inputs, &using("later of d, span"), &[("duration", "a + by")]);
    premises(inputs, &using("(span, d + 1 day)"), &[]);
}

#[test]
fn ordinary_dates_and_exact_numbers_do_not() {
    for expression in [
        "n * n * n",
        "p.born + 18 year <= d",
        "later of d, 1 month",
        "(d - p.born) * 12 > 100 day",
        "1 day * (number of l)",
        "Duration.sum of (map each a among l to a - d)",
        "Date.of_year_month_day of (Date.get_year of d + 1), n, n",
        "Date.last_day_of_month of d",
        "Date.day_of_week of d",
        "Date.integer_to_month of n",
        "Period.split_by_month of Period { -- begin: p.born -- end: d }",
        "List.last_element of l",
        "Money.round_to_decimal of p.income, -1",
    ] {
        premises(INPUTS, &using(expression), &[]);
    }
    let bounded = "assertion n >= 2000 and n <= 2100 ".to_owned() + &using("Period.of_year of n");
    premises(INPUTS, &bounded, &[]);
}
