//! What does one household get, for every value of one of its amounts, counts or dates?

mod walk;

use std::collections::BTreeSet;
use std::time::Instant;

use casuist_core::ir::Program;
use casuist_core::{Datum, Diagnostic, Location, Number, Shape};
use casuist_machine::{ListBounds, TermContext};
use casuist_search::merge::Formula;
use casuist_search::{Monitor, Problem, Unknowns};
use casuist_smt::{Encloser, Enclosure, Solvers};

use crate::figures::{number_at, term_at};
use crate::household::{Part, with_free_parts, with_values};
use crate::replay::{NOT_CONFIRMED, Replay};
use crate::{Case, Derivation, Error, Fault, Runner, contrast, derive, rules_applied};
use walk::{Course, Stretch, Walk};

/// How long a list that is computed from the axis may grow.
const LONGEST_SEQUENCE: u32 = 128;
/// The parts in which a curve is compared with its chord.
const CURVE_PARTS: i64 = 256;
/// An amount that stays within so many cents of a line is only rounded.
const ROUNDING_CENTS: i64 = 5;

#[derive(Clone, Debug)]
pub struct Schedule {
    /// In order, covering the range.
    pub pieces: Vec<Piece>,
    pub jumps: Vec<Jump>,
}

#[derive(Clone, Debug)]
pub struct Piece {
    /// Both included.
    pub range: [Number; 2],
    pub result: PieceResult,
}

#[derive(Clone, Debug)]
pub enum PieceResult {
    Values(Values),
    /// As at its start.
    Fails(Fault),
    /// By a precondition.
    Excluded,
    Unsettled(String),
}

/// Amounts are in cents, dates in days, and truth is 1. At each `x` of the piece, the output is
/// within `error` of `start + slope * (x - from)`.
#[derive(Clone, Debug)]
pub struct Values {
    pub start: Number,
    pub end: Number,
    pub slope: Number,
    pub error: Number,
    pub form: Form,
    /// Those that apply at its start.
    pub rules: Vec<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Line,
    /// A line, rounded to more than the smallest unit.
    Steps,
    /// Its slope is that of its chord.
    Curve,
}

#[derive(Clone, Debug)]
pub struct Jump {
    /// The first input after it.
    pub at: Number,
    pub before: Number,
    pub after: Number,
    /// Those that apply on one side only, or in which a test comes out otherwise.
    pub rules: Vec<Location>,
}

/// One household of a program, with the part of it that moves.
pub struct Axis<'a> {
    pub program: &'a Program,
    pub inputs: &'a [Datum],
    /// An integer, an amount or a date.
    pub part: &'a Part,
    /// The index of an output, then of a field at each level: a number, a date or a truth value.
    pub output: &'a [usize],
}

impl Axis<'_> {
    pub fn schedule(
        &self,
        range: &[Number; 2],
        deadline: Instant,
        monitor: &Monitor,
    ) -> Result<Schedule, Error> {
        let program =
            with_free_parts(self.program, self.inputs, std::slice::from_ref(self.part), |_, _| {
                None
            });
        // No query is made.
        let solvers = Solvers::new(Vec::new(), None).into();
        let problem = Problem {
            program: &program,
            fixed: &[],
            start: &[],
            calls_outputs: false,
            solvers: &solvers,
            deadline,
            jobs: 1,
            monitor,
        };
        let mut cx = TermContext::new(ListBounds::at_most(LONGEST_SEQUENCE));
        let unknowns = Unknowns::new(&mut cx, &problem, true);
        let formula = Formula::new(&mut cx, &problem, &unknowns)
            .map_err(|why| Error::Undecided(Diagnostic::new(why)))?;
        let unknown = term_at(&mut cx, unknowns.inputs.first(), &[]);
        let output = term_at(&mut cx, formula.results.first(), self.output);
        let stop = || problem.must_stop().then(|| problem.stop_reason());
        let mut walk = Walk {
            formula: &formula,
            output,
            encloser: Encloser::new(&cx.terms, unknown, range),
            stop: &stop,
        };

        let mut runner = Runner::screening(self.program);
        let mut schedule = Schedule { pieces: Vec::new(), jumps: Vec::new() };
        let mut last: Option<(Case, Values)> = None;
        for stretch in walk.stretches(range) {
            let replays = stretch.range.each_ref().map(|x| self.replay(&mut runner, x));
            let before = last.take();
            let result = match (&stretch.course, replays) {
                (Course::Unsettled(why), _) => PieceResult::Unsettled(why.clone()),
                (Course::Excluded, [Replay::Excluded, Replay::Excluded]) => PieceResult::Excluded,
                (Course::Fails(_), [Replay::Ran(case, Some(_)), Replay::Ran(_, Some(_))]) => {
                    PieceResult::Fails(case.fault().expect("it failed").clone())
                }
                (Course::Values(enclosure), [Replay::Ran(first, None), Replay::Ran(end, None)]) => {
                    match self.values(&mut walk, &stretch, enclosure, [&first, &end]) {
                        Some(values) => {
                            let jump = |(case, it): (Case, Values)| {
                                self.jump(&stretch.range[0], [&it, &values], [&case, &first])
                            };
                            schedule.jumps.extend(before.and_then(jump));
                            last = Some((end, values.clone()));
                            PieceResult::Values(values)
                        }
                        None => PieceResult::Unsettled(NOT_CONFIRMED.into()),
                    }
                }
                (_, [replay, _]) => PieceResult::Unsettled(replay.doubt()),
            };
            schedule.pieces.push(Piece { range: stretch.range, result });
        }
        Ok(schedule)
    }

    /// The output at one value of the axis, by a run.
    pub fn sampler(&self) -> impl FnMut(&Number) -> Option<Number> {
        let mut runner = Runner::screening(self.program);
        move |x| self.output_of(&self.replay(&mut runner, x).into_case()?)
    }

    fn replay(&self, runner: &mut Runner, x: &Number) -> Replay {
        let inputs =
            with_values(self.inputs, std::slice::from_ref(self.part), &[Datum::Number(x.clone())]);
        runner.replay(casuist_search::Candidate { inputs, calls: Vec::new() })
    }

    fn output_of(&self, case: &Case) -> Option<Number> {
        number_at(case.outcome.as_ref().ok()?, self.output)
    }

    fn output_shape(&self) -> Shape {
        let first = self.program.signature.outputs[self.output[0]].shape.clone();
        self.output[1..].iter().fold(first, |shape, &index| shape.fields().swap_remove(index).shape)
    }

    /// `None` if the runs at its ends are not within the enclosure.
    fn values(
        &self,
        walk: &mut Walk,
        stretch: &Stretch,
        it: &Enclosure,
        cases: [&Case; 2],
    ) -> Option<Values> {
        let ([from, to], start, end) =
            (&stretch.range, self.output_of(cases[0])?, self.output_of(cases[1])?);
        let offsets = [&start - &it.line.at(from), &end - &it.line.at(to)];
        offsets
            .iter()
            .all(|offset| it.error[0] <= *offset && *offset <= it.error[1])
            .then_some(())?;
        let shape = self.output_shape();
        let (slope, error, is_curve) = match it.line.curve {
            _ if it.ends[0] == it.ends[1] => (Number::ZERO, Number::ZERO, false),
            None => {
                let error = (&it.error[1] - &offsets[0]).max(&offsets[0] - &it.error[0]);
                (it.line.slope.clone(), error, false)
            }
            Some(_) => {
                let slope = (&end - &start).div_or_zero(&(to - from));
                let chord = |x: &Number| &start + &(&slope * &(x - from));
                let error = distance(walk, &stretch.range, &chord)?;
                (slope, error, true)
            }
        };
        let error = if shape == Shape::Decimal { error } else { error.ceil() };
        let rounding = Number::integer(if shape == Shape::Money { ROUNDING_CENTS } else { 0 });
        let form = if error <= rounding {
            Form::Line
        } else if is_curve {
            Form::Curve
        } else {
            Form::Steps
        };
        let rules = rules_applied(self.program, std::slice::from_ref(cases[0])).pop()?;
        Some(Values { start, end, slope, error, form, rules })
    }

    /// The rules that apply in one of the runs, to variables that the output never comes from.
    fn unrelated_rules(&self, cases: [&Case; 2]) -> BTreeSet<(String, u32)> {
        let (mut related, mut all) = (BTreeSet::new(), Vec::new());
        for Derivation { steps, mut outputs } in cases.map(|case| derive(self.program, case)) {
            let (mut pending, mut seen) = (outputs.swap_remove(self.output[0]), BTreeSet::new());
            while let Some(step) = pending.pop() {
                if seen.insert(step) {
                    related.insert(steps[step].variable.clone());
                    pending.extend(&steps[step].uses);
                }
            }
            all.extend(steps);
        }
        let rules = all
            .iter()
            .filter(|step| !related.contains(&step.variable))
            .flat_map(|step| &step.applied);
        rules.map(|it| (it.rule.source.path.clone(), it.rule.start)).collect()
    }

    /// A change that neither slope, nor rounding to the smallest unit, accounts for.
    fn jump(&self, at: &Number, [left, right]: [&Values; 2], cases: [&Case; 2]) -> Option<Jump> {
        let rounding = |it: &Values| it.error.clone().min(ROUNDING_CENTS.into());
        let slack = if self.output_shape() == Shape::Money {
            rounding(left).max(rounding(right))
        } else {
            Number::ZERO
        };
        let (before, after) = (left.end.clone(), right.start.clone());
        let (change, slopes) = (&after - &before, [&left.slope, &right.slope]);
        let is_smooth = &change + &slack >= *slopes[0].min(slopes[1])
            && &change - &slack <= *slopes[0].max(slopes[1]);
        if is_smooth || change.is_zero() {
            return None;
        }
        let [mut earlier, mut rules] = contrast([self.program; 2], cases);
        earlier.retain(|it| {
            rules
                .iter()
                .all(|known| (&known.source.path, known.start) != (&it.source.path, it.start))
        });
        rules.extend(earlier);
        let unrelated = self.unrelated_rules(cases);
        rules.retain(|it| !unrelated.contains(&(it.source.path.clone(), it.start)));
        Some(Jump { at: at.clone(), before, after, rules })
    }
}

/// A bound on how far the output is from the chord.
fn distance(
    walk: &mut Walk,
    [from, to]: &[Number; 2],
    chord: &dyn Fn(&Number) -> Number,
) -> Option<Number> {
    let stride = (&(to - from) * &Number::fraction(1, CURVE_PARTS)).floor();
    let (mut first, mut most) = (from.clone(), Number::ZERO);
    while first <= *to {
        let last = (&first + &stride).min(to.clone());
        for Stretch { range, course } in walk.divide(&[first, last.clone()]) {
            let Course::Values(Enclosure { ends, .. }) = course else { return None };
            let gaps = range.iter().flat_map(|x| ends.iter().map(|end| (end - &chord(x)).abs()));
            most = gaps.fold(most, Number::max);
        }
        first = &last + &Number::ONE;
    }
    Some(most)
}
