//! The output and the input that show a difference best. They choose a view, and decide nothing.

use std::collections::BTreeSet;

use casuist_core::ir::Program;
use casuist_core::{Datum, Number, Shape};

use super::{Difference, Effect};
use crate::figures::number_at;
use crate::{Axis, Case, Part, derive, parts_named};

/// The inputs that are tried, and the steps taken along each.
const MOST_AXES: usize = 24;
const STEPS: i64 = 16;

/// Amounts first, and among them those that are computed from the most variables in this case.
pub fn by_importance<'a>(program: &Program, case: &Case, effects: &'a [Effect]) -> Vec<&'a Effect> {
    let derivation = derive(program, case);
    let variables = |output: usize| {
        let mut pending = derivation.outputs.get(output).cloned().unwrap_or_default();
        let mut seen = BTreeSet::new();
        while let Some(step) = pending.pop() {
            if seen.insert(step) {
                pending.extend(&derivation.steps[step].uses);
            }
        }
        seen.len()
    };
    let mut effects: Vec<&Effect> = effects.iter().collect();
    effects.sort_by_cached_key(|it| {
        (it.shape != Shape::Money, std::cmp::Reverse(variables(it.paths[1][0])))
    });
    effects
}

/// The most important output that the two cases do not agree on.
pub fn main_output<'a>(
    new: &Program,
    difference: &Difference,
    effects: &'a [Effect],
) -> Option<&'a Effect> {
    let cases = [&difference.old, &difference.new];
    by_importance(new, cases[1], effects).into_iter().find(|effect| {
        let [old, new] =
            [0, 1].map(|side| number_at(cases[side].outcome.as_ref().ok()?, &effect.paths[side]));
        old != new
    })
}

/// In each version, the amount, count or date along which the change in the output varies most.
pub fn main_input(
    programs: [&Program; 2],
    difference: &Difference,
    output: &Effect,
) -> Option<[Part; 2]> {
    let inputs = [&difference.old.inputs, &difference.new.inputs];
    let [old, new] =
        [0, 1].map(|side| parts_named(&programs[side].signature, inputs[side], None).ok());
    let (old, new) = (old?, new?);
    let axes = new.iter().filter_map(|part| {
        let twin = old.iter().find(|it| it.name == part.name && it.shape == part.shape)?;
        let is_axis = matches!(part.shape, Shape::Integer | Shape::Money | Shape::Date);
        (is_axis && difference.inputs_that_matter.contains(&part.input())).then_some([twin, part])
    });
    let rated = axes.take(MOST_AXES).filter_map(|parts| {
        let [old, new] = [0, 1].map(|side| {
            let (program, inputs, output) = (programs[side], inputs[side], &output.paths[side]);
            let axis = Axis { program, inputs, part: parts[side], output };
            stops(parts[1]).iter().map(axis.sampler()).collect::<Vec<_>>()
        });
        let results: BTreeSet<_> =
            old.iter().zip(&new).filter(|(old, new)| old.is_some() || new.is_some()).collect();
        let changes: BTreeSet<_> =
            results.iter().map(|(old, new)| Some(new.as_ref()? - old.as_ref()?)).collect();
        let name = parts[1].name.rsplit('.').next().unwrap_or_default();
        let is_named = difference.rules.iter().flatten().any(|rule| rule.text().contains(name));
        // Along a date, a chart mostly shows the other amendments.
        let is_date = parts[1].shape == Shape::Date;
        let rating = (changes.len() > 1, !is_date, is_named, changes.len(), results.len());
        (results.len() > 1).then_some((std::cmp::Reverse(rating), parts))
    });
    rated.min_by_key(|(rating, _)| *rating).map(|(_, parts)| parts.map(Part::clone))
}

/// Evenly spaced values around the part's own, which is among them.
fn stops(part: &Part) -> Vec<Number> {
    let Datum::Number(own) = &part.value else { return Vec::new() };
    let reach = match part.shape {
        Shape::Date => Number::integer(730),
        Shape::Money => own.abs().max(250_000.into()),
        _ => own.abs().max(8.into()),
    };
    let low = if own.is_negative() { own - &reach } else { (own - &reach).max(Number::ZERO) };
    let stop = |step| (&low + &(&reach * &Number::fraction(2 * step, STEPS))).floor();
    (0..=STEPS).map(stop).chain([own.clone()]).collect()
}
