//! The standard library.

use crate::checker::*;

#[test]
fn floor_and_ceiling_clamp() {
    value(
        "list of integer",
        "[Integer.floor of 1, 3; Integer.ceiling of 5, 3; Integer.positive of -1]",
        "[3; 3; 0]",
    );
    value(
        "list of decimal",
        "[Decimal.floor of 1.5, 0.5; Decimal.ceiling of 1.5, 0.5]",
        "[1.5; 0.5]",
    );
    value("list of money", "[Money.floor of $1, $2; Money.ceiling of $1, $2]", "[$2.00; $1.00]");
    value(
        "list of money",
        "[Money.in_excess of $5, $2; Money.in_default of $5, $2]",
        "[$3.00; $0.00]",
    );
    value("duration", "Duration.positive of -3 day", "0 day");
}

#[test]
fn sums_and_extrema() {
    value(
        "list of integer",
        "[Integer.sum of []; Integer.min of 1, 2; Integer.max of 1, 2]",
        "[0; 1; 2]",
    );
    value("decimal", "Decimal.sum of [0.5; Decimal.min of 1.0, 2.0]", "1.5");
    value("money", "Money.sum of [$1; Money.max of $1, $2]", "$3.00");
    value("duration", "Duration.sum of [1 day; 1 month]", "1 month + 1 day");
}

#[test]
fn directed_rounding() {
    for (function, expected) in
        [("truncate", [1, -1]), ("round_by_default", [1, -2]), ("round_by_excess", [2, -1])]
    {
        let [up, down] = expected;
        let both = format!("[Decimal.{function} of 1.5; Decimal.{function} of -1.5]");
        value("list of decimal", &both, &format!("[{up}.0; {down}.0]"));
        let both = format!("[Money.{function} of $1.50; Money.{function} of -$1.50]");
        value("list of money", &both, &format!("[${up}.00; -${}.00]", -down));
    }
    value("decimal", "Decimal.round_to_decimal of -1.245, 2", "-1.25");
    value("decimal", "Decimal.round_to_decimal of 150.0, -2", "200.0");
    value("money", "Money.round_to_decimal of $1.25, 1", "$1.30");
}

#[test]
fn list_positions_count_from_one() {
    value("list of integer", "List.sequence of 2, 5", "[2; 3; 4]");
    value("list of integer", "List.sequence of 5, 2", "[]");
    value("list of integer", "List.reverse of [1; 2; 3]", "[3; 2; 1]");
    let each = |call| format!("map each n among [0; 1; 2; 3] to List.{call} of [7; 8], n");
    value(
        "list of optional of integer",
        &each("nth_element"),
        "[Absent; Present content 7; Present content 8; Absent]",
    );
    value("list of list of integer", &each("remove_nth_element"), "[[7; 8]; [8]; [7]; [7; 8]]");
    value(
        "optional of integer",
        "List.last_element of (List.remove_last_element of [1; 2; 3])",
        "Present content 2",
    );
    value(
        "optional of integer",
        "List.first_element of (List.remove_first_element of [1])",
        "Absent",
    );
}

#[test]
fn dates_have_parts() {
    value("(integer, integer, integer)", "Date.to_year_month_day of |2024-02-29|", "(2024, 2, 29)");
    value("date", "Date.last_day_of_month of |2100-02-03|", "|2100-02-28|");
    value("date", "Date.first_day_of_year of |2024-07-14|", "|2024-01-01|");
    value("date", "Date.sub_round_up of |2024-03-31|, 1 month", "|2024-03-01|");
    value("integer", "Date.month_to_integer of (Date.integer_to_month of 12)", "12");
    value("Date.Day_of_week", "Date.day_of_week of |1969-07-20|", "…Sunday");
    value("Date.Day_of_week", "Date.day_of_week of |0000-01-01|", "…Saturday");
}

#[test]
fn a_failure_in_the_library_is_placed_at_the_call() {
    value(
        "date",
        "Date.of_year_month_day of 2023, 2, 29",
        "date at Date.of_year_month_day of 2023, 2, 29",
    );
    value("Date.Month", "Date.integer_to_month of 13", "date at Date.integer_to_month of 13");
}

#[test]
fn a_leap_birthday_depends_on_the_rounding() {
    let ask = |function| format!("Date.{function} of |2004-02-29|, 18 year, |2022-02-28|");
    value("boolean", &ask("is_old_enough_rounding_down"), "true");
    value("boolean", &ask("is_old_enough_rounding_up"), "false");
    value("boolean", &ask("is_young_enough_rounding_down"), "false");
    value("boolean", &ask("is_young_enough_rounding_up"), "true");
}

#[test]
fn a_month_of_a_year() {
    let month = "(MonthYear.from_date of |2024-02-10|)";
    value("date", &format!("MonthYear.last_day_of_month of {month}"), "|2024-02-29|");
    let days = "[|2024-01-31|; |2024-02-01|; |2024-03-01|]";
    value(
        "list of boolean",
        &format!("map each d among {days} to MonthYear.is_in_the_month of {month}, d"),
        "[false; true; false]",
    );
}

fn period(begin: &str, end: &str) -> String {
    format!("Period {{ -- begin: |2024-{begin}| -- end: |2024-{end}| }}")
}

#[test]
fn a_period_holds_both_its_ends() {
    let (january, rest) = (period("01-01", "01-31"), period("01-31", "12-31"));
    value("duration", "Period.duration of (Period.of_year of 2024)", "366 day");
    value("boolean", &format!("Period.is_contained of {january}, |2024-01-31|"), "true");
    value("boolean", &format!("Period.are_adjacent of {january}, {rest}"), "false");
    value(
        "boolean",
        &format!("(Period.join of {january}, {rest}) = Period.of_year of 2024"),
        "true",
    );
    let shared = format!(
        "(Period.intersection of {january}, {rest}) = Present content {}",
        period("01-31", "01-31")
    );
    value("boolean", &shared, "true");
    let sorted =
        format!("map each p among Period.sort_by_date of [({rest}, 1); ({january}, 2)] to p.2");
    value("list of integer", &sorted, "[2; 1]");
}

#[test]
fn the_last_day_of_a_period_never_begins_a_piece() {
    let ends = |split, period| format!("map each p among Period.{split} {period} to p.end");
    let by_month = |begin, end| ends("split_by_month of", period(begin, end));
    value(
        "list of date",
        &by_month("01-15", "03-02"),
        "[|2024-01-31|; |2024-02-29|; |2024-03-02|]",
    );
    value("list of date", &by_month("01-15", "03-01"), "[|2024-01-31|; |2024-03-01|]");
    value("list of date", &by_month("01-15", "01-15"), "[]");
    let by_year = ends("split_by_year of Date.Month.September,", period("01-15", "12-31"));
    value("list of date", &by_year, "[|2024-08-31|; |2024-12-31|]");
}

#[test]
fn french_has_its_own_names() {
    french("entier", "Entier.plafond de (Entier.somme de [2; 3]), 4", "4");
    french("décimal", "Décimal.arrondi_à_la_décimale de 1,25, 1", "1,3");
    french("argent", "Argent.arrondi_par_excès de 1,01 €", "2,00 €");
    french("durée", "Durée.somme de [1 jour; 2 jour]", "3 jour");
    french("liste de entier", "Liste.inverse de (Liste.séquence de 1, 3)", "[2; 1]");
    french("date", "Date.dernier_jour_de_l_année de |2024-05-01|", "|2024-12-31|");
    french("Date.Mois", "(MoisAnnée.depuis_date de |2024-08-01|).nom_mois", "…Août");
    french("date", "(Période.depuis_mois_et_année de Date.Mois.Février, 2024).fin", "|2024-02-29|");
    french("entier", "Integer.max de 1, 2", "loi.catala_fr:3: unknown …`Integer`…");
    value("date", "Native.date_from_parts of 1, 1, 1", "law.catala_en:3: unknown …`Native`…");
}

#[test]
fn a_count_too_large_for_a_machine_word_is_answered_at_once() {
    let big = "18446744073709551617";
    value("money", &format!("Money.round_to_decimal of $12.34, {big}"), "$12.34");
    value("money", &format!("Money.round_to_decimal of $12.34, -{big}"), "$0.00");
    value("decimal", &format!("Decimal.round_to_decimal of 12.34, {big}"), "12.34");
    value("decimal", &format!("Decimal.round_to_decimal of 12.34, -{big}"), "0.0");
    value("boolean", "(Decimal.round_to_decimal of (1 / 3), 200) < 1 / 3", "true");
    value("optional of integer", &format!("List.nth_element of [7; 8], {big}"), "Absent");
    value("list of integer", &format!("List.remove_nth_element of [7; 8], {big}"), "[7; 8]");
    value("date", &format!("Date.of_year_month_day of 2020, {big}, 1"), "date at …");
    value("list of integer", &format!("List.sequence of 0, {big}"), "stuck: …");
}
