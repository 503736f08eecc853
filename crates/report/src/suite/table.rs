//! A suite as CSV for a spreadsheet: a row for each case, a column for each scalar field.

use std::borrow::Cow;

use casuist_analysis::Case;
use casuist_core::frontend::Unit;
use casuist_core::ir::Signature;
use casuist_core::{Datum, Number, Shape};

use crate::case;
use crate::entry::Entry;

/// The digits of a decimal that a spreadsheet can hold.
const DECIMAL_PLACES: usize = 15;

/// A spreadsheet's cell holds 32,767 characters.
const CELL_BYTES: usize = 32_000;

pub struct Table {
    inputs: Vec<Column>,
    outputs: Vec<Column>,
}

pub struct Column {
    pub title: String,
    pub shape: Shape,
    /// The index of an input or output, then of a field at each level within it.
    path: Vec<usize>,
}

impl Table {
    pub fn new(signature: &Signature) -> Table {
        let mut inputs = Vec::new();
        for (index, input) in signature.inputs.iter().enumerate() {
            add_columns(format!("input.{}", input.name), &input.shape, vec![index], &mut inputs);
        }
        Table { inputs, outputs: output_columns(signature) }
    }

    /// Starts with a byte-order mark, without which Excel misreads accents.
    pub fn header(&self) -> Vec<u8> {
        let values = self.inputs.iter().chain(&self.outputs).map(|column| column.title.as_str());
        let titles =
            ["case"].into_iter().chain(values).chain(["calls", "error", "error.at", "covers"]);
        ["\u{FEFF}".as_bytes(), &record(titles.map(text))].concat()
    }

    pub fn row(&self, entry: &Entry, case: &Case, number: u64) -> Vec<u8> {
        let unit = entry.unit();
        let outputs = case.outcome.as_deref().unwrap_or_default();
        let mut cells = vec![number.to_string()];
        cells.extend(self.inputs.iter().map(|column| column.cell(unit, &case.inputs)));
        cells.extend(self.outputs.iter().map(|column| column.cell(unit, outputs)));
        let calls = case.calls.iter().map(|call| {
            let result = match &call.result {
                Ok(value) => unit.show_value(&call.shape.result, value),
                Err(fault) => fault.kind.name().to_owned(),
            };
            format!("{} = {result}", case::application(entry, call))
        });
        let fault = case.fault();
        cells.extend([
            joined(calls),
            fault.map_or("", |fault| fault.kind.name()).to_owned(),
            joined(fault.iter().flat_map(|fault| &fault.at).map(ToString::to_string)),
            joined(within_a_cell(case::purposes(case)).into_iter()),
        ]);
        record(cells)
    }
}

pub fn output_columns(signature: &Signature) -> Vec<Column> {
    let mut columns = Vec::new();
    for (index, output) in signature.outputs.iter().enumerate() {
        add_columns(format!("output.{}", output.name), &output.shape, vec![index], &mut columns);
    }
    columns
}

fn add_columns(title: String, shape: &Shape, path: Vec<usize>, columns: &mut Vec<Column>) {
    let fields = shape.fields();
    for (index, field) in fields.iter().enumerate() {
        let path = [path.as_slice(), &[index]].concat();
        add_columns(format!("{title}.{}", field.name), &field.shape, path, columns);
    }
    if fields.is_empty() {
        columns.push(Column { title, shape: shape.clone(), path });
    }
}

impl Column {
    pub fn value<'a>(&self, values: &'a [Datum]) -> Option<&'a Datum> {
        self.path[1..].iter().try_fold(values.get(self.path[0])?, |value, &index| match value {
            Datum::Record(fields) => fields.get(index),
            _ => None,
        })
    }

    fn cell(&self, unit: &dyn Unit, values: &[Datum]) -> String {
        self.value(values).map_or_else(String::new, |value| cell(unit, &self.shape, value))
    }
}

pub fn cell(unit: &dyn Unit, shape: &Shape, value: &Datum) -> String {
    let mut cell = String::new();
    push_cell(&mut cell, unit, shape, value);
    cell
}

/// Numbers and dates are bare, so that they can be summed and sorted. What is absent is empty.
pub fn push_cell(cell: &mut String, unit: &dyn Unit, shape: &Shape, value: &Datum) {
    match (shape, value) {
        (Shape::Optional(_), Datum::Variant(_, None)) => {}
        (Shape::Optional(shape), Datum::Variant(_, Some(value))) => {
            push_cell(cell, unit, shape, value)
        }
        (_, Datum::Bool(truth)) => cell.push_str(if *truth { "true" } else { "false" }),
        (Shape::Money, Datum::Number(cents)) => push_digits(cell, cents, 2),
        (Shape::Integer | Shape::Decimal, Datum::Number(number)) => push_positional(cell, number),
        (_, Datum::Number(_)) => {
            cell.push_str(&unit.write_value(shape, value).to_string().replace('"', ""))
        }
        _ => cell.push_str(&text(&unit.show_value(shape, value))),
    }
}

/// With a decimal point, since a spreadsheet takes `1/3` for a date.
pub fn positional(number: &Number) -> String {
    let mut cell = String::new();
    push_positional(&mut cell, number);
    cell
}

fn push_positional(cell: &mut String, number: &Number) {
    if number.is_integer() {
        return push_digits(cell, number, 0);
    }
    let scale = Number::integer(10_i64.pow(DECIMAL_PLACES as u32));
    push_digits(cell, &(number * &scale).round(), DECIMAL_PLACES);
    cell.truncate(cell.trim_end_matches('0').trim_end_matches('.').len());
}

/// An integer, with a point before its last so many digits.
fn push_digits(cell: &mut String, number: &Number, places: usize) {
    let (mut buffer, large);
    let digits = match number.to_i64() {
        Some(small) => {
            buffer = itoa::Buffer::new();
            buffer.format(small.unsigned_abs())
        }
        None => {
            large = number.abs().to_string();
            &large
        }
    };
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    cell.extend(number.is_negative().then_some('-'));
    cell.push_str(if whole.is_empty() { "0" } else { whole });
    cell.extend((places > 0).then_some('.'));
    cell.extend(std::iter::repeat_n('0', places - fraction.len()));
    cell.push_str(fraction);
}

/// The first parts, with a count of those that would not fit.
fn within_a_cell(mut parts: Vec<String>) -> Vec<String> {
    let mut length = 0;
    let fits = |part: &&String| {
        length += text(part).len() + " | ".len();
        length <= CELL_BYTES
    };
    let rest = parts.split_off(parts.iter().take_while(fits).count()).len();
    parts.extend((rest > 0).then(|| format!("and {rest} more")));
    parts
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    text(&parts.collect::<Vec<_>>().join(" | "))
}

/// An apostrophe keeps a spreadsheet from running text as a formula. Where the list separator
/// is a semicolon, a cell may also start after one.
pub fn text(content: &str) -> String {
    let guarded = content.split(';').map(|part| {
        let is_formula = part.trim_start().starts_with(['=', '+', '-', '@']);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    });
    guarded.collect::<Vec<_>>().join(";")
}

/// As [`text`], for a cell of the user's own. A number stays one.
pub fn copied(content: &str) -> Cow<'_, str> {
    let is_plain = |it: &str| {
        it.bytes().next().is_none_or(|it| it.is_ascii_alphanumeric()) && !it.contains(';')
    };
    let is_number = |it: &str| it.bytes().all(|it| it.is_ascii_digit() || b".,".contains(&it));
    match is_plain(content) || content.strip_prefix('-').is_some_and(is_number) {
        true => content.into(),
        false => text(content).into(),
    }
}

pub fn record(cells: impl IntoIterator<Item = String>) -> Vec<u8> {
    let mut writer =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    writer.write_record(cells).expect("memory takes every write");
    writer.into_inner().expect("memory takes every write")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_positional() {
        let shown = ["0", "100", "-1/8", "2/3"].map(|n| positional(&Number::parse(n).unwrap()));
        assert_eq!(shown, ["0", "100", "-0.125", "0.666666666666667"]);
    }

    #[test]
    fn the_points_of_a_case_fit_in_a_cell() {
        let cell = joined(within_a_cell(vec!["é".repeat(50); 1000]).into_iter());
        assert!(cell.len() <= 32_767 && cell.ends_with("é | and 690 more"), "{cell}");
    }

    #[test]
    fn text_is_never_a_formula() {
        let shown = ["=1+1", " @SUM(A1)", "-1 day", "a;=b", "a - b"].map(text);
        assert_eq!(shown, ["'=1+1", "' @SUM(A1)", "'-1 day", "a;'=b", "a - b"]);
    }
}
