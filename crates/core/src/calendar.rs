//! The proleptic Gregorian calendar, for any year.
//!
//! A *day* counts from 0000-01-01, and a *month* from January of the year 0.

use std::sync::LazyLock;

use crate::Number;

/// The calendar repeats every 400 years.
pub const DAYS_PER_CYCLE: i64 = 146_097;
pub const MONTHS_PER_CYCLE: i64 = 4800;
/// 9999-12-31, the last day that an input may name.
pub const LAST_INPUT_DAY: i64 = 25 * DAYS_PER_CYCLE - 1;
/// Days before each month of a common year.
pub const DAYS_BEFORE_MONTH: [i64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];

/// The first day of a month.
pub fn month_start(month: &Number) -> Number {
    let (cycles, month) = split(month, MONTHS_PER_CYCLE);
    &(&cycles * &DAYS_PER_CYCLE.into()) + &start_within_cycle(month).into()
}

pub fn month_length(month: &Number) -> Number {
    let (_, month) = split(month, MONTHS_PER_CYCLE);
    (start_within_cycle(month + 1) - start_within_cycle(month)).into()
}

/// The fewest and the most days that so many months in a row can have.
pub fn days_in_months(count: &Number) -> (Number, Number) {
    let (cycles, count) = split(count, MONTHS_PER_CYCLE);
    static STARTS: LazyLock<Vec<i64>> =
        LazyLock::new(|| (0..2 * MONTHS_PER_CYCLE).map(start_within_cycle).collect());
    let (firsts, lasts) = (&STARTS[..MONTHS_PER_CYCLE as usize], &STARTS[count as usize..]);
    let spans = firsts.iter().zip(lasts).map(|(first, last)| last - first);
    let (fewest, most) = spans.fold((i64::MAX, 0), |(low, high), it| (low.min(it), high.max(it)));
    let whole = &cycles * &DAYS_PER_CYCLE.into();
    (&whole + &fewest.into(), &whole + &most.into())
}

/// The month in which a day lies.
pub fn month_of(day: &Number) -> Number {
    let (cycles, day) = split(day, DAYS_PER_CYCLE);
    let mut month = day * MONTHS_PER_CYCLE / DAYS_PER_CYCLE + 1;
    while start_within_cycle(month) > day {
        month -= 1;
    }
    &(&cycles * &MONTHS_PER_CYCLE.into()) + &month.into()
}

/// The day with these parts, if there is one.
pub fn day_from_parts(year: i64, month: i64, day: i64) -> Option<Number> {
    if !(1..=12).contains(&month) || day < 1 {
        return None;
    }
    let month = &(&Number::from(year) * &12.into()) + &(month - 1).into();
    let found = &month_start(&month) + &(day - 1).into();
    (found < month_start(&(&month + &Number::ONE))).then_some(found)
}

/// The year, month (from 1) and day of the month (from 1).
pub fn parts_of_day(day: &Number) -> (Number, i64, i64) {
    let month = month_of(day);
    let (year, month_of_year) = split(&month, 12);
    let offset = (day - &month_start(&month)).to_i64().expect("a whole day within its month");
    (year, month_of_year + 1, offset + 1)
}

/// Reads `2024-01-31`, or `-0001-12-31`.
pub fn parse_day(text: &str) -> Option<Number> {
    let mut parts = text.rsplitn(3, '-').map(|part| part.parse::<i64>().ok());
    let (day, month, year) = (parts.next()??, parts.next()??, parts.next()??);
    day_from_parts(year, month, day)
}

/// The text that [`parse_day`] reads.
pub fn show_day(day: &Number) -> String {
    let (year, month, day) = parts_of_day(day);
    let sign = if year.is_negative() { "-" } else { "" };
    format!("{sign}{:0>4}-{month:02}-{day:02}", year.abs().to_string())
}

fn start_within_cycle(month: i64) -> i64 {
    let (year, month) = (month / 12, month % 12);
    let leap_years_begun = year + i64::from(month >= 2);
    let multiples = |of: i64| (leap_years_begun + of - 1) / of;
    365 * year + DAYS_BEFORE_MONTH[month as usize] + multiples(4) - multiples(100) + multiples(400)
}

fn split(count: &Number, period: i64) -> (Number, i64) {
    if let Some(count) = count.to_i64() {
        return (count.div_euclid(period).into(), count.rem_euclid(period));
    }
    let periods = (count * &Number::fraction(1, period)).floor();
    let rest = (count - &(&periods * &period.into())).floor();
    (periods, rest.to_i64().expect("less than one period"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_follow_each_other_through_two_cycles() {
        let mut expected = day_from_parts(-400, 1, 1).unwrap();
        for year in -400..400 {
            let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            let lengths = [31, 28 + i64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
            for (month, length) in (1..).zip(lengths) {
                for day in 1..=length {
                    assert_eq!(day_from_parts(year, month, day), Some(expected.clone()));
                    assert_eq!(parts_of_day(&expected), (year.into(), month, day));
                    expected = &expected + &Number::ONE;
                }
                assert_eq!(day_from_parts(year, month, length + 1), None);
            }
        }
        assert_eq!(day_from_parts(0, 1, 1), Some(Number::ZERO));
        assert_eq!(day_from_parts(9999, 12, 31), Some(LAST_INPUT_DAY.into()));
    }
}
