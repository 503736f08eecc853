//! Moving a case toward the values that a user prefers, as far as it stays the same case.

use casuist_core::ir::Signature;
use casuist_core::{Datum, Failure, Number, Shape};
use casuist_search::Problem;

use crate::figures::{self, Figure};
use crate::goals::Goals;
use crate::replay::Replay;
use crate::sites::FindingKey;
use crate::{Case, Options, Runner};

/// A wish about one number or date among the inputs. It never changes a verdict.
#[derive(Clone, Debug, Default)]
pub struct Preference {
    /// One of [`crate::figure_names`].
    pub name: String,
    pub min: Option<Number>,
    pub max: Option<Number>,
    /// Positive.
    pub multiple_of: Option<Number>,
}

impl Preference {
    fn nearest_in_range(&self, value: &Number) -> Number {
        let raised = self.min.iter().fold(value, Ord::max);
        self.max.iter().fold(raised, Ord::min).clone()
    }

    /// Lower is better, and range counts for more than roundness.
    fn shortfall(&self, value: &Number) -> (bool, bool) {
        let is_odd = self.multiple_of.iter().any(|step| !value.div_or_zero(step).is_integer());
        (self.nearest_in_range(value) != *value, is_odd)
    }

    /// The values to try in place of this one, best first.
    fn improvements(&self, value: &Number, shape: &Shape) -> Vec<Number> {
        let mut anchors = vec![self.nearest_in_range(value)];
        if let (Some(min), Some(max)) = (&self.min, &self.max) {
            let eighth = |n| min + &(&(max - min) * &Number::fraction(n, 8));
            let within = (0..=8).map(eighth);
            anchors.extend(within.map(|n| if *shape == Shape::Decimal { n } else { n.floor() }));
        }
        anchors.push(value.clone());
        let around = |anchor: Number| match &self.multiple_of {
            Some(step) => {
                let steps = anchor.div_or_zero(step);
                vec![&steps.floor() * step, &steps.ceil() * step, anchor]
            }
            None => vec![anchor],
        };
        let mut better: Vec<Number> = anchors.into_iter().flat_map(around).collect();
        better.retain(|other| self.shortfall(other) < self.shortfall(value));
        better.sort_by_cached_key(|other| (self.shortfall(other), (other - value).abs()));
        better.dedup();
        better
    }
}

/// What a search starts from: the user's case, or else a preferred value for each plain input.
pub(crate) fn start(signature: &Signature, options: &Options) -> Vec<Option<Datum>> {
    let start = |(index, input): (usize, &casuist_core::ir::Input)| {
        options.start.get(index).cloned().flatten().or_else(|| {
            let wish = options.preferences.iter().find(|wish| wish.name == input.name)?;
            let is_plain = !matches!(input.shape, Shape::List(_) | Shape::Optional(_));
            let best = wish.improvements(&Number::ZERO, &input.shape).into_iter().next();
            best.filter(|_| is_plain).map(Datum::Number)
        })
    };
    signature.inputs.iter().enumerate().map(start).collect()
}

/// Replays nearby inputs, and keeps those that meet the preconditions and do as the case did.
pub(crate) struct Polisher<'a> {
    problem: Problem<'a>,
    preferences: &'a [Preference],
    runner: Runner<'a>,
}

impl<'a> Polisher<'a> {
    /// `None` if nothing is preferred.
    pub(crate) fn new(problem: Problem<'a>, preferences: &'a [Preference]) -> Option<Polisher<'a>> {
        let runner = || Runner::tracing(problem.program);
        (!preferences.is_empty()).then(|| Polisher { problem, preferences, runner: runner() })
    }

    /// A case with the same finding, if a better one is found.
    pub(crate) fn witness(&mut self, case: &Case, key: FindingKey) -> Option<(Case, Failure)> {
        let has_key = |failure: &Failure| FindingKey::all_of(failure).contains(&key);
        let (case, failure) = self.polish(case, |_, failure| failure.is_some_and(has_key))?;
        Some((case, failure?))
    }

    /// A case that ends as this one does, and covers all that it does.
    pub(crate) fn test(&mut self, case: Case, goals: &Goals) -> Case {
        let Replay::Ran(_, failure) = self.runner.rerun(&case, &case.inputs) else { return case };
        let (keys, covered) =
            (failure.as_ref().map(FindingKey::all_of), goals.covered_by(self.runner.trace()));
        let moved = self.polish(&case, |runner, failure| {
            let after = goals.covered_by(runner.trace());
            failure.map(FindingKey::all_of) == keys
                && covered.iter().all(|goal| after.binary_search(goal).is_ok())
        });
        moved.map_or(case.clone(), |(moved, _)| moved.covering(case.covers.clone()))
    }

    /// The best nearby case whose run `is_alike`, if any is better than this one.
    pub(crate) fn polish(
        &mut self,
        case: &Case,
        is_alike: impl Fn(&Runner, Option<&Failure>) -> bool,
    ) -> Option<(Case, Option<Failure>)> {
        let moves: Vec<(Vec<usize>, Vec<Number>)> =
            figures::of_inputs(&self.problem.program.signature, &case.inputs)
                .into_iter()
                .filter(|figure| self.problem.fixed_input(figure.path[0]).is_none())
                .filter_map(|Figure { name, shape, value, path }| {
                    let wish = self.preferences.iter().find(|wish| wish.name == name)?;
                    Some((path, wish.improvements(&value, &shape)))
                })
                .filter(|(_, better)| !better.is_empty())
                .collect();
        let mut attempt = |inputs: &[Datum]| match self.runner.rerun(case, inputs) {
            Replay::Ran(moved, failure) if is_alike(&self.runner, failure.as_ref()) => {
                Some((moved, failure))
            }
            _ => None,
        };
        // Inputs that are compared with each other may only be able to move together.
        let mut together = case.inputs.clone();
        for (path, better) in &moves {
            figures::set(&mut together, path, better[0].clone());
        }
        if let Some(moved) = (moves.len() > 1).then(|| attempt(&together)).flatten() {
            return Some(moved);
        }
        let mut best: Option<(Case, Option<Failure>)> = None;
        for (path, better) in moves {
            let mut inputs = best.as_ref().map_or(case, |(case, _)| case).inputs.clone();
            let moved = better.into_iter().find_map(|value| {
                figures::set(&mut inputs, &path, value);
                attempt(&inputs)
            });
            best = moved.or(best);
        }
        best
    }
}
