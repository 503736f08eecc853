//! Both versions of a program along one input, with the others held as a difference has them.

use casuist_core::ir::Program;
use casuist_core::{Number, Shape, calendar};

use crate::figures::{self, Figure};
use crate::{Case, Difference, Runner};

/// The inputs that are tried as an axis, and the steps taken along each and then along the best.
const MOST_AXES: usize = 24;
const COARSE_STEPS: i64 = 12;
const FINE_STEPS: i64 = 200;

#[derive(Clone, Debug)]
pub struct Sweep {
    pub input: (String, Shape),
    /// A truth value is 0 or 1.
    pub output: (String, Shape),
    /// The input's value in the difference, which is among the samples.
    pub at: Number,
    /// In ascending order of the input.
    pub samples: Vec<Sample>,
}

#[derive(Clone, Debug)]
pub struct Sample {
    pub input: Number,
    /// Old and new. None where the version excludes the input or fails.
    pub outputs: [Option<Number>; 2],
}

/// Along the input that most changes whether, and then by how much, the versions differ.
/// None if they share no numeric input or no numeric output.
pub fn sweep(programs: [&Program; 2], difference: &Difference) -> Option<Sweep> {
    let cases = [&difference.old, &difference.new];
    let output = changed_output(programs, cases)?;
    let [old, new] = [0, 1].map(|s| figures::of_inputs(&programs[s].signature, &cases[s].inputs));
    let mut axes: Vec<[&Figure; 2]> =
        new.iter().filter_map(|figure| Some([twin(&old, &new, figure)?, figure])).collect();
    let matters = |axis: &[&Figure; 2]| difference.inputs_that_matter.contains(&axis[1].path[0]);
    axes.sort_by_key(|axis| !matters(axis));
    axes.truncate(MOST_AXES);

    let mut runners = programs.map(Runner::screening);
    let mut along = |axis: [&Figure; 2], steps: i64| -> Vec<Sample> {
        let sample = |input: Number| {
            let outputs = [0, 1].map(|side| {
                let mut inputs = cases[side].inputs.clone();
                figures::set(&mut inputs, &axis[side].path, input.clone());
                let outputs =
                    runners[side].rerun(cases[side], &inputs).into_case()?.outcome.clone().ok()?;
                let figures = figures::of_outputs(&programs[side].signature, &outputs);
                let is_it = |f: &Figure| f.name == output.name && f.path[1..] == output.path[1..];
                figures.into_iter().find(is_it).map(|figure| figure.value)
            });
            Sample { input, outputs }
        };
        stops(axis[1], steps).into_iter().map(sample).collect()
    };
    let best = axes.into_iter().rev().max_by_key(|&axis| {
        let (begins_or_ends, sizes) = interest(&along(axis, COARSE_STEPS));
        (matters(&axis) && sizes > 1, begins_or_ends, sizes)
    })?;
    Some(Sweep {
        input: (best[1].name.clone(), best[1].shape.clone()),
        at: best[1].value.clone(),
        samples: along(best, FINE_STEPS),
        output: (output.name, output.shape),
    })
}

/// The figure of `theirs` with the name and shape of one of `ours`, and the same rank among such.
fn twin<'a>(theirs: &'a [Figure], ours: &[Figure], figure: &Figure) -> Option<&'a Figure> {
    let is_alike = |other: &&Figure| other.name == figure.name && other.shape == figure.shape;
    let rank = ours.iter().filter(is_alike).position(|other| other.path == figure.path)?;
    theirs.iter().filter(is_alike).nth(rank)
}

/// The first output that changes, with amounts before the others.
fn changed_output(programs: [&Program; 2], cases: [&Case; 2]) -> Option<Figure> {
    let [old, new] = [0, 1].map(|side| {
        let outputs = cases[side].outcome.as_deref().unwrap_or_default();
        figures::of_outputs(&programs[side].signature, outputs)
    });
    let (ours, theirs) = if new.is_empty() { (&old, &new) } else { (&new, &old) };
    let is_same =
        |figure: &Figure| twin(theirs, ours, figure).is_some_and(|t| t.value == figure.value);
    ours.iter().min_by_key(|figure| (is_same(figure), figure.shape != Shape::Money)).cloned()
}

/// Whether the versions agree on part of the axis only, and in how many ways they differ along it.
fn interest(samples: &[Sample]) -> (bool, usize) {
    let accepted = samples.iter().filter(|sample| sample.outputs != [None, None]);
    let mut gaps: Vec<Option<Number>> = accepted
        .map(|Sample { outputs: [old, new], .. }| Some(new.as_ref()? - old.as_ref()?))
        .collect();
    gaps.sort();
    gaps.dedup();
    (gaps.len() > 1 && gaps.contains(&Some(Number::ZERO)), gaps.len())
}

/// Evenly spaced values around the figure's own, which is among them.
fn stops(figure: &Figure, steps: i64) -> Vec<Number> {
    let value = &figure.value;
    let (low, high) = if figure.shape == Shape::Date {
        let (two_years, last) = (Number::integer(730), calendar::LAST_INPUT_DAY.into());
        ((value - &two_years).max(Number::ZERO), (value + &two_years).min(last))
    } else {
        let least = match figure.shape {
            Shape::Money => 100_000,
            Shape::Integer => 10,
            _ => 1,
        };
        let reach = round_above(&(&value.abs() * &Number::fraction(3, 2)).max(least.into()));
        (if value.is_negative() { &Number::ZERO - &reach } else { Number::ZERO }, reach)
    };
    let stop = |step: i64| {
        let exact = &low + &(&(&high - &low) * &Number::fraction(step, steps));
        if figure.shape == Shape::Decimal { exact } else { exact.floor() }
    };
    let mut stops: Vec<Number> = (0..=steps).map(stop).chain([value.clone()]).collect();
    stops.sort();
    stops.dedup();
    stops
}

/// The least of 1, 2, 4, 8, 10, 20, ... that is no smaller.
fn round_above(number: &Number) -> Number {
    let mut power = Number::ONE;
    loop {
        let mut round = [1, 2, 4, 8].into_iter().map(|digit| &power * &Number::integer(digit));
        if let Some(found) = round.find(|round| round >= number) {
            return found;
        }
        power = &power * &Number::integer(10);
    }
}
