//! Who gains and who loses: among all households, and among the rows of a table.

use casuist_analysis::{Effect, Shift, Standing, by_importance};
use casuist_core::{Datum, Shape};
use minijinja::{Value, context};

use super::words::plain;
use super::{Page, conditions, values};
use crate::case;
use crate::diff::Report;
use crate::diff::effects::{bounds, is_ruled_out};
use crate::suite::table::positional;

/// The most important output first. None if no difference was found.
pub fn effects(page: &Page, report: &Report) -> Option<Value> {
    let differences = &report.result.differences;
    let case = &differences.iter().find(|it| it.new.outcome.is_ok()).or(differences.first())?.new;
    let (unchanged, changed): (Vec<_>, Vec<_>) =
        by_importance(&report.new.program, case, &report.result.effects)
            .into_iter()
            .partition(|it| is_ruled_out(&it.gain) && is_ruled_out(&it.loss));
    let effect = |it: &&Effect| {
        let shifts = [shift(page, report, it, true), shift(page, report, it, false)];
        context! { name => plain(&it.name), shifts }
    };
    (!changed.is_empty()).then(|| {
        context! {
            changed => changed.iter().map(effect).collect::<Value>(),
            unchanged => unchanged.iter().map(|it| plain(&it.name)).collect::<Value>(),
        }
    })
}

fn shift(page: &Page, Report { old, new, .. }: &Report, effect: &Effect, is_gain: bool) -> Value {
    let (shift, way) = match (is_gain, effect.shape == Shape::Bool) {
        (true, false) => (&effect.gain, "gain"),
        (false, false) => (&effect.loss, "loss"),
        (true, true) => (&effect.gain, "becomes_true"),
        (false, true) => (&effect.loss, "becomes_false"),
    };
    let found = if let Shift::Found(it) = shift { Some(it) } else { None };
    let standing = match shift {
        Shift::Never(_) => "never",
        Shift::Open => "open",
        Shift::Found(_) if effect.shape == Shape::Bool => "some",
        Shift::Found(it) => match it.standing {
            Standing::Proved(_) => "proved",
            Standing::Unbounded => "unbounded",
            Standing::Unproved => "unproved",
        },
    };
    let size = found
        .filter(|_| effect.shape != Shape::Bool)
        .map(|it| values::show(page, new, &effect.shape, &Datum::Number(it.by.abs())));
    let arguments = [page.words.word(&format!("effect.{way}")), size.unwrap_or_default()];
    let limits = bounds(shift).into_iter().filter(|_| standing != "some");
    let example = found.map(|it| {
        context! {
            when => conditions::in_words(page, new, it.when.as_ref()),
            facts => values::inputs(page, new, &it.new.inputs, |_| true),
            rows => values::changes(page, (old, &it.old), (new, &it.new)),
            commands => [case::command(old, &it.old), case::command(new, &it.new)],
        }
    });
    context! {
        way,
        standing,
        sentence => page.words.say(&format!("effect.{standing}"), &arguments),
        limits => limits.map(|it| page.words.of_engine(&it)).collect::<Value>(),
        example,
    }
}

pub fn population(page: &Page, report: &Report) -> Option<Value> {
    let population = report.population.as_ref()?;
    let outputs = population.by_output().map(|(name, shape, weights, total)| {
        let total = match (shape, &total) {
            (Shape::Bool, _) => None,
            (Shape::Integer | Shape::Decimal, Datum::Number(it)) => Some(page.words.decimal(&positional(it))),
            _ => Some(values::show(page, &report.new, shape, &total)),
        };
        context! { name => plain(name), weights => weights.map(|it| page.words.decimal(&it)), total }
    });
    let failures = population.counts.failures.iter();
    Some(context! {
        rows => population.counts.rows,
        failed => population.counts.failed,
        failures => failures.map(|it| context! { row => it.row, message => it.error.message }).collect::<Value>(),
        outputs => outputs.collect::<Value>(),
    })
}
