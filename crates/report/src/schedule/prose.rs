//! A schedule as text, and as a table.

use casuist_analysis::{Form, Jump, Piece, PieceResult, Values};
use casuist_core::{Datum, Location, Number, Shape};

use super::{Followed, Report, kind};
use crate::case::fault_in_a_line;
use crate::json::Place;
use crate::suite::table::{cell, positional, record, text as guarded};
use crate::text::{bold, count, first_of};

const MOST_RULES: usize = 4;

pub(super) fn text(report: &Report) -> String {
    let Followed { entry, by, schedule, .. } = &report.law;
    let mut text = String::new();
    for version in report.versions() {
        if report.against.is_some() {
            text += &format!("{}\n", bold(&version.entry.file.path));
        }
        text += &(lines(report, version).join("\n") + "\n\n");
    }
    let [from, to] = report.range.each_ref().map(|it| show(report, &by.shape, it));
    format!(
        "{text}{}: `{}` of {} has {} and {} along `{}`, from {from} to {to}",
        report.verdict(),
        report.of.0,
        entry.name(),
        count(schedule.pieces.len(), "piece"),
        count(schedule.jumps.len(), "jump"),
        by.name,
    )
}

fn show(report: &Report, shape: &Shape, value: &Number) -> String {
    report.law.entry.unit().show_value(shape, &Datum::Number(value.clone()))
}

fn output(report: &Report, value: &Number) -> String {
    report.law.entry.unit().show_value(&report.of.1, &report.output(value))
}

fn jump_before<'a>(version: &'a Followed, piece: &Piece) -> Option<&'a Jump> {
    version.schedule.jumps.iter().find(|jump| jump.at == piece.range[0])
}

fn places(rules: &[Location]) -> Vec<String> {
    rules.iter().map(|at| Place::from(at).to_string()).collect()
}

fn lines(report: &Report, version: &Followed) -> Vec<String> {
    let pieces = &version.schedule.pieces;
    let range = |piece: &Piece| match piece
        .range
        .each_ref()
        .map(|it| show(report, &version.by.shape, it))
    {
        [from, to] if from == to => from,
        [from, to] => format!("{from} to {to}"),
    };
    let width = pieces.iter().map(|it| range(it).chars().count()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for piece in pieces {
        if let Some(Jump { before, after, rules, .. }) = jump_before(version, piece) {
            let way = if after > before { "up" } else { "down" };
            let size = show(report, &report.measure(), &(after - before).abs());
            let size = if report.of.1 == Shape::Bool {
                String::new()
            } else {
                format!(" {way} by {size}")
            };
            let cause = if rules.is_empty() {
                String::new()
            } else {
                format!(": {}", first_of(places(rules), MOST_RULES))
            };
            lines.push(format!("    {}{size}{cause}", bold("jump")));
        }
        let result = match &piece.result {
            PieceResult::Values(values) => course(report, values),
            PieceResult::Fails(fault) => format!("fails: {}", fault_in_a_line(fault)),
            PieceResult::Excluded => "excluded by a precondition".into(),
            PieceResult::Unsettled(why) => format!("unsettled: {why}"),
        };
        lines.push(format!("{:width$}  {result}", range(piece)));
    }
    lines
}

fn course(report: &Report, values: &Values) -> String {
    let [start, end] = [&values.start, &values.end].map(|it| output(report, it));
    if values.slope.is_zero() && values.error.is_zero() {
        return start;
    }
    let rounded = |number: &Number| {
        positional(&(&(number * &10_000.into()).round() * &Number::fraction(1, 10_000)))
    };
    let rate = match (&report.of.1, &report.law.by.shape) {
        (Shape::Money, Shape::Money) => format!("{}%", rounded(&(&values.slope * &100.into()))),
        (_, Shape::Date) => format!("{} a day", rounded(&report.slope(values))),
        _ => format!("{} a unit", rounded(&report.slope(values))),
    };
    let error = show(report, &report.measure(), &values.error);
    match values.form {
        Form::Line => format!("{start} to {end}, at {rate}"),
        Form::Steps => format!("{start} to {end}, at {rate} in steps, within {error} of that line"),
        Form::Curve => format!("{start} to {end}, on a curve within {error} of a line at {rate}"),
    }
}

pub(super) fn csv(report: &Report) -> String {
    let titles = [
        "file",
        "from",
        "to",
        "kind",
        "start",
        "end",
        "slope",
        "error",
        "jump",
        "jump.rules",
        "note",
    ];
    let mut table = ["\u{FEFF}".as_bytes(), &record(titles.map(String::from))].concat();
    let unit = report.law.entry.unit();
    let number = |shape: &Shape, value: &Number| cell(unit, shape, &Datum::Number(value.clone()));
    for version in report.versions() {
        for piece in &version.schedule.pieces {
            let mut cells = vec![guarded(&version.entry.file.path)];
            cells.extend(
                piece
                    .range
                    .iter()
                    .map(|it| number(&version.by.shape, it))
                    .chain([kind(piece).into()]),
            );
            if let PieceResult::Values(it) = &piece.result {
                cells.extend(
                    [&it.start, &it.end]
                        .map(|value| cell(unit, &report.of.1, &report.output(value))),
                );
                cells.extend([positional(&report.slope(it)), number(&report.measure(), &it.error)]);
            }
            if let Some(Jump { before, after, rules, .. }) = jump_before(version, piece) {
                cells.extend([
                    number(&report.measure(), &(after - before)),
                    guarded(&places(rules).join(" | ")),
                ]);
            }
            cells.resize(titles.len() - 1, String::new());
            cells.push(match &piece.result {
                PieceResult::Fails(fault) => guarded(&fault_in_a_line(fault)),
                PieceResult::Unsettled(why) => guarded(why),
                _ => String::new(),
            });
            table.extend(record(cells));
        }
    }
    String::from_utf8(table).expect("every cell is text")
}
