//! Moving a case toward the values that a user prefers, as far as it stays the same case.

use casuist_core::ir::{Program, Signature};
use casuist_core::{Datum, FailureKind, Location, Number, Shape};

use crate::figures::{self, Figure};
use crate::goals::{Goals, Wanted};
use crate::{Case, Fault, Runner};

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

/// What a search may start from: a preferred value for each input that is itself a figure.
pub fn preferred_start(signature: &Signature, preferences: &[Preference]) -> Vec<Option<Datum>> {
    let start = |input: &casuist_core::ir::Input| {
        let wish = preferences.iter().find(|wish| wish.name == input.name)?;
        let is_plain = !matches!(input.shape, Shape::List(_) | Shape::Optional(_));
        let best = wish.improvements(&Number::ZERO, &input.shape).into_iter().next();
        best.filter(|_| is_plain).map(Datum::Number)
    };
    signature.inputs.iter().map(start).collect()
}

/// Replays nearby inputs, and keeps those that meet the preconditions and do as the case did.
pub struct Polisher<'a> {
    program: &'a Program,
    runner: Runner<'a>,
    goals: Goals<'a>,
    preferences: &'a [Preference],
    /// As [`crate::Options::fixed`].
    fixed: &'a [Option<Datum>],
}

impl<'a> Polisher<'a> {
    pub fn new(
        program: &'a Program,
        preferences: &'a [Preference],
        fixed: &'a [Option<Datum>],
    ) -> Polisher<'a> {
        let (runner, goals) = (Runner::tracing(program), Goals::new(program, Wanted::Boundaries));
        Polisher { program, runner, goals, preferences, fixed }
    }

    /// A case with the same failure.
    pub fn witness(&mut self, case: &Case) -> Case {
        let Some(fault) = case.fault() else { return case.clone() };
        self.polish(case, |polisher, inputs| {
            let mut moved = polisher.runner.rerun(case, inputs)?;
            if !recurs_in(fault, moved.fault()?) {
                return None;
            }
            // Of several rules that conflict, a finding names its own two.
            match moved.calls.last_mut() {
                Some(call) => call.result = Err(fault.clone()),
                None => moved.outcome = Err(fault.clone()),
            }
            Some(moved)
        })
    }

    /// A case that covers all that this one does; with `boundaries`, its thresholds too.
    pub fn test(&mut self, case: &Case, boundaries: bool) -> Case {
        let narrower = (!boundaries).then(|| Goals::new(self.program, Wanted::Operands));
        let covered = |polisher: &Self| {
            narrower.as_ref().unwrap_or(&polisher.goals).covered_by(polisher.runner.trace())
        };
        self.runner.rerun(case, &case.inputs);
        let before = covered(self);
        self.polish(case, |polisher, inputs| {
            let moved = polisher.runner.rerun(case, inputs)?;
            let ends_alike = match (case.fault(), moved.fault()) {
                (Some(before), Some(after)) => recurs_in(before, after),
                (before, after) => before.is_none() && after.is_none(),
            };
            let after = covered(polisher);
            (ends_alike && before.iter().all(|goal| after.binary_search(goal).is_ok()))
                .then(|| Case { covers: case.covers.clone(), ..moved })
        })
    }

    fn polish(
        &mut self,
        case: &Case,
        attempt: impl Fn(&mut Self, &[Datum]) -> Option<Case>,
    ) -> Case {
        let moves: Vec<(Vec<usize>, Vec<Number>)> =
            figures::of_inputs(&self.program.signature, &case.inputs)
                .into_iter()
                .filter(|figure| !matches!(self.fixed.get(figure.path[0]), Some(Some(_))))
                .filter_map(|Figure { name, shape, value, path }| {
                    let wish = self.preferences.iter().find(|wish| wish.name == name)?;
                    Some((path, wish.improvements(&value, &shape)))
                })
                .filter(|(_, better)| !better.is_empty())
                .collect();
        // Inputs that are compared with each other may only be able to move together.
        let mut together = case.inputs.clone();
        for (path, better) in &moves {
            figures::set(&mut together, path, better[0].clone());
        }
        if let Some(moved) = (moves.len() > 1).then(|| attempt(self, &together)).flatten() {
            return moved;
        }
        moves.into_iter().fold(case.clone(), |best, (path, better)| {
            let moved = better.into_iter().find_map(|value| {
                let mut inputs = best.inputs.clone();
                figures::set(&mut inputs, &path, value);
                attempt(self, &inputs)
            });
            moved.unwrap_or(best)
        })
    }
}

fn recurs_in(fault: &Fault, other: &Fault) -> bool {
    let is_same = |a: &Location, b: &Location| {
        (&a.source.path, a.start, a.end) == (&b.source.path, b.start, b.end)
    };
    fault.kind == other.kind
        && (fault.kind == FailureKind::Conflict || fault.message == other.message)
        && fault.at.iter().all(|at| other.at.iter().any(|other| is_same(at, other)))
}
