//! Reads numbers, amounts, dates and truth values as people write them.

use casuist_core::frontend::{Ambiguity, Conventions, TextError};
use casuist_core::{Datum, Number, Shape, calendar};

use crate::MAX_DIGITS;
use crate::dialect::Dialect;

const CURRENCIES: [&str; 9] = ["US$", "$", "€", "£", "zł", "EUR", "GBP", "PLN", "USD"];
/// These divide thousands, and are never a decimal mark.
const SPACES: [char; 6] = [' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’'];
const TRUTHS: [[&str; 9]; 2] = [
    ["false", "faux", "fałsz", "0", "no", "non", "nie", "n", "f"],
    ["true", "vrai", "prawda", "1", "yes", "oui", "tak", "y", "t"],
];
/// A month may be cut short, to three letters or more.
const MONTHS: [&str; 3] = [
    "january february march april may june july august september october november december",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia",
];

#[derive(Clone, Copy)]
pub struct ScalarReader {
    pub dialect: Dialect,
    pub conventions: Conventions,
}

/// `None` where it is simply not one.
type Read<T> = Result<T, Option<TextError>>;

fn ambiguous<T>(readings: String, remedy: Ambiguity) -> Read<T> {
    Err(Some(TextError::Ambiguous { readings, remedy }))
}

impl ScalarReader {
    /// `None` if the shape has parts.
    pub(super) fn scalar(self, shape: &Shape, text: &str) -> Option<Result<Datum, TextError>> {
        let number = |what, read: Read<Number>| (what, read.map(Datum::Number));
        let whole = |it: Number| it.is_integer().then_some(it).ok_or(None);
        let (what, read) = match shape {
            Shape::Bool => ("true or false", truth(text).map(Datum::Bool).ok_or(None)),
            Shape::Integer => number(
                "a whole number",
                plain(text, 0).or_else(|_| self.number(shape, text).and_then(whole)),
            ),
            Shape::Money => {
                let general = |_| whole(&self.number(shape, text)? * &100.into());
                number("an amount in whole cents", plain(text, 2).or_else(general))
            }
            Shape::Decimal => number("a number", self.number(shape, text)),
            Shape::Date => number("a date that exists", self.date(text)),
            _ => return None,
        };
        Some(read.map_err(|error| {
            error.unwrap_or_else(|| TextError::Unreadable(format!("expected {what}")))
        }))
    }

    fn number(self, shape: &Shape, text: &str) -> Read<Number> {
        let bracketed = text
            .strip_prefix('(')
            .and_then(|it| it.strip_suffix(')'))
            .filter(|_| *shape == Shape::Money);
        let mut rest = bracketed.unwrap_or(text).trim();
        let mut take = |marks: &[&'static str], may_follow: bool| {
            let (mark, others) = marks.iter().find_map(|&mark| {
                Some((
                    mark,
                    rest.strip_prefix(mark).or(rest.strip_suffix(mark).filter(|_| may_follow))?,
                ))
            })?;
            rest = others.trim();
            Some(mark)
        };
        let sign = take(&["-", "−", "+"], false);
        let unit = match shape {
            Shape::Money => take(&CURRENCIES, true),
            Shape::Decimal => take(&["%"], true),
            _ => None,
        };
        let sign = sign.or_else(|| take(&["-", "−"], false));
        if rest.len() > MAX_DIGITS
            || rest.starts_with(['-', '+'])
            || (sign.is_some() && bracketed.is_some())
        {
            return Err(None);
        }
        let size = match rest.contains(['/', 'e', 'E']) {
            true => Number::parse(&rest.replace(" / ", "/").replace(',', "."))
                .filter(|_| !rest.contains(',') || !rest.contains('/')),
            false => Number::parse(&self.without_groups(shape, rest, unit)?),
        };
        let size = size.ok_or(None)?;
        let size = if unit == Some("%") { &size * &Number::fraction(1, 100) } else { size };
        Ok(if bracketed.is_some() || sign.is_some_and(|it| it != "+") { -&size } else { size })
    }

    /// The digits, with a point before the decimals.
    fn without_groups(self, shape: &Shape, text: &str, unit: Option<&str>) -> Read<String> {
        let mut marks: Vec<char> = text.chars().filter(|it| !it.is_ascii_digit()).collect();
        let mut groups: Vec<&str> = text.split(|it: char| !it.is_ascii_digit()).collect();
        let is_grouped = |groups: &[&str]| {
            (1..=3).contains(&groups[0].len())
                && !groups[0].starts_with('0')
                && groups[1..].iter().all(|it| it.len() == 3)
        };
        let has_decimals = match (&marks[..], self.conventions.decimal_mark) {
            ([.., last], Some(mark)) => *last == mark,
            (&[only @ ('.' | ',')], None) if is_grouped(&groups) => {
                let is_usual = (only == ',') == self.conventions.has_semicolons
                    || only == ',' && self.dialect == Dialect::French;
                match unit {
                    Some("$" | "US$" | "£") if only == ',' => false,
                    _ if *shape == Shape::Decimal && is_usual => true,
                    _ => {
                        let small = format!("{}.{}", groups[0], groups[1]);
                        let small = small.trim_end_matches('0').trim_end_matches('.');
                        return ambiguous(
                            format!("{} or {small}", groups.concat()),
                            Ambiguity::DecimalMark,
                        );
                    }
                }
            }
            ([others @ .., last @ ('.' | ',')], None) => !others.contains(last),
            _ => false,
        };
        let decimals = if has_decimals {
            marks.pop().and(groups.pop()).filter(|it| !it.is_empty()).ok_or(None)?
        } else {
            "0"
        };
        let is_mark = |it: &char| {
            *it == marks[0]
                && Some(*it) != self.conventions.decimal_mark
                && (SPACES.contains(it) || ".,".contains(*it))
        };
        let is_well_formed = if marks.is_empty() {
            !text.is_empty()
        } else {
            marks.iter().all(is_mark) && is_grouped(&groups)
        };
        is_well_formed.then(|| format!("0{}.{decimals}", groups.concat())).ok_or(None)
    }

    fn date(self, text: &str) -> Read<Number> {
        let day = |year, month, day| calendar::day_from_parts(year, month, day);
        let digits =
            |it: &str| it.parse::<i64>().ok().filter(|_| it.bytes().all(|it| it.is_ascii_digit()));
        if let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes()
            && let [Some(year), Some(month), Some(date)] =
                [0..4, 5..7, 8..10].map(|at| digits(&text[at]))
        {
            return day(year, month, date).ok_or(None);
        }
        let text = without_midnight(text.trim_matches('|'));
        let parts: Vec<&str> =
            text.split(['-', '/', '.', ',', ' ']).filter(|it| !it.is_empty()).collect();
        let (&[first, second, last], false) = (&parts[..], text.starts_with('-')) else {
            return Err(None);
        };
        let ordinal = |it: &str| {
            digits(
                ["st", "nd", "rd", "th", "er"]
                    .iter()
                    .find_map(|end| it.strip_suffix(end))
                    .unwrap_or(it),
            )
        };
        let (a, b, year) = match [ordinal(first), ordinal(second), digits(last)] {
            [Some(year), Some(month), Some(date)] if first.len() == 4 => {
                return day(year, month, date).ok_or(None);
            }
            [Some(a), Some(b), Some(c)] if first.len() <= 2 && last.len() <= 2 => {
                let readings = format!(
                    "20{a:02}-{b:02}-{c:02}, 20{c:02}-{b:02}-{a:02} or 00{a:02}-{b:02}-{c:02}"
                );
                return ambiguous(readings, Ambiguity::Century);
            }
            _ if last.len() != 4 => return Err(None),
            [Some(date), None, Some(year)] => {
                return day(year, month(second).ok_or(None)?, date).ok_or(None);
            }
            [None, Some(date), Some(year)] => {
                return day(year, month(first).ok_or(None)?, date).ok_or(None);
            }
            [Some(a), Some(b), Some(year)] => (a, b, year),
            _ => return Err(None),
        };
        // English is written both ways.
        match (
            self.conventions.day_first.or((self.dialect != Dialect::English).then_some(true)),
            day(year, b, a),
            day(year, a, b),
        ) {
            (None, Some(one), Some(other)) if one != other => ambiguous(
                format!("{} or {}", calendar::show_day(&one), calendar::show_day(&other)),
                Ambiguity::DateOrder,
            ),
            (None, one, other) => one.or(other).ok_or(None),
            (Some(true), found, _) | (Some(false), _, found) => found.ok_or(None),
        }
    }
}

/// The usual form, with at most so many decimals, in units of the last.
fn plain(text: &str, places: usize) -> Read<Number> {
    let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    if !(1..=16).contains(&digits.len()) || decimals.len() > places || text.ends_with('.') {
        return Err(None);
    }
    let mut size = 0;
    for byte in digits.bytes().chain(decimals.bytes()) {
        size = size * 10 + i64::from(byte.is_ascii_digit().then(|| byte - b'0').ok_or(None)?);
    }
    size *= 10_i64.pow((places - decimals.len()) as u32);
    Ok(Number::integer(if digits.len() < whole.len() { -size } else { size }))
}

fn truth(text: &str) -> Option<bool> {
    let find = |text: &str| {
        (0..TRUTHS[0].len()).find_map(|at| {
            [false, true].into_iter().find(|&it| TRUTHS[usize::from(it)][at] == text)
        })
    };
    find(text).or_else(|| find(&text.to_lowercase()))
}

/// A spreadsheet gives a date the time 0:00.
fn without_midnight(text: &str) -> &str {
    let Some(colon) = text.find(':') else { return text };
    let Some((date, _)) = text[..colon].rsplit_once([' ', 'T']) else { return text };
    let is_midnight =
        text[date.len() + 1..].trim_end_matches('Z').bytes().all(|it| b"0:.".contains(&it));
    if is_midnight { date } else { text }
}

fn month(name: &str) -> Option<i64> {
    let name = name.to_lowercase();
    let months = MONTHS.iter().flat_map(|months| (1..).zip(months.split(' ')));
    let mut found = months
        .filter(|(_, month)| name.chars().count() >= 3 && month.starts_with(&name))
        .map(|(number, _)| number);
    let first = found.next()?;
    found.all(|other| other == first).then_some(first)
}
