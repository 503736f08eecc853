//! A schedule's pieces and jumps, as tables.

use casuist_analysis::{Form, Jump, Piece, PieceResult, Values};
use casuist_core::{Datum, Number, Shape};
use minijinja::{Value, context};

use super::{Page, findings, values};
use crate::case::cause::causes;
use crate::schedule::{Followed, Report};
use crate::suite::table::positional;

/// Of pieces, and likewise of jumps. The chart has them all.
const MOST_ROWS: usize = 200;

fn show(page: &Page, report: &Report, shape: &Shape, value: &Number) -> String {
    values::show(page, &report.law.entry, shape, &Datum::Number(value.clone()))
}

fn output(page: &Page, report: &Report, value: &Number) -> String {
    values::show(page, &report.law.entry, &report.of.1, &report.output(value))
}

pub fn jumps(page: &Page, report: &Report, version: &Followed) -> Value {
    let jump = |Jump { at, before, after, rules }: &Jump| {
        let size = show(page, report, &report.measure(), &(after - before).abs());
        let sign = if after < before { '−' } else { '+' };
        context! {
            at => show(page, report, &version.by.shape, at),
            before => output(page, report, before),
            after => output(page, report, after),
            by => (report.of.1 != Shape::Bool).then(|| format!("{sign}\u{a0}{size}")),
            articles => page.links(rules),
        }
    };
    let all = &version.schedule.jumps;
    context! {
        rows => all.iter().take(MOST_ROWS).map(jump).collect::<Value>(),
        more => all.len().saturating_sub(MOST_ROWS),
    }
}

pub fn pieces(page: &Page, report: &Report, version: &Followed) -> Value {
    let piece = |Piece { range, result }: &Piece| {
        let result = match result {
            PieceResult::Values(it) => context! {
                ends => [&it.start, &it.end].map(|value| output(page, report, value)),
                course => course(page, report, it),
                articles => page.links(&it.rules),
            },
            PieceResult::Fails(fault) => {
                context! { course => findings::title(page, fault), articles => page.links(causes(fault)) }
            }
            PieceResult::Excluded => context! { course => page.words.word("outcome.excluded") },
            PieceResult::Unsettled(why) => {
                context! { course => page.words.say("piece.unsettled", &[page.words.of_engine(why)]) }
            }
        };
        context! { range => range.each_ref().map(|x| show(page, report, &version.by.shape, x)), ..result }
    };
    let all = &version.schedule.pieces;
    context! {
        rows => all.iter().take(MOST_ROWS).map(piece).collect::<Value>(),
        more => all.len().saturating_sub(MOST_ROWS),
    }
}

fn course(page: &Page, report: &Report, values: &Values) -> String {
    if values.slope.is_zero() && values.error.is_zero() {
        return page.words.word("piece.flat");
    }
    let (key, rate) = match (&report.of.1, &report.law.by.shape) {
        (Shape::Money, Shape::Money) => ("rate.share", &values.slope * &Number::integer(100)),
        (_, Shape::Date) => ("rate.day", report.slope(values)),
        _ => ("rate.unit", report.slope(values)),
    };
    let rounded = &(&rate * &Number::integer(10_000)).round() * &Number::fraction(1, 10_000);
    let (about, sign) =
        (if rounded == rate { "" } else { "≈\u{a0}" }, if rate.is_negative() { '−' } else { '+' });
    let rate = format!("{about}{sign}{}", page.words.decimal(&positional(&rounded.abs())));
    let form = match values.form {
        Form::Line => "piece.line",
        Form::Steps => "piece.steps",
        Form::Curve => "piece.curve",
    };
    let error = show(page, report, &report.measure(), &values.error);
    page.words.say(form, &[page.words.say(key, &[rate]), error])
}
