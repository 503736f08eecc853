//! The least value of a term among the runs that succeed, by bisection.

use casuist_core::ir::Program;
use casuist_core::{Number, Shape};
use casuist_machine::Value;
use casuist_search::merge::{Encoding, Encodings, ListBound};
use casuist_search::{Evidence, Problem, Proof};
use casuist_smt::{Comparison, Effort, Term};

use super::Direction;
use super::by_merging::find;
use crate::Runner;
use crate::replay::Replay;

/// An objective that improves by ten to this power is taken to have no bound.
const FARTHEST_DIGITS: i64 = 30;
/// A fraction that is not met by then is taken to be only approached. A whole number takes fewer.
const MAX_FRACTION_ROUNDS: u32 = 160;

/// The program's last output, negated if it is to be large.
#[derive(Clone, Copy)]
pub(super) struct Objective {
    direction: Direction,
    is_whole: bool,
}

pub(super) struct Best {
    pub value: Number,
    pub is_unbounded: bool,
    /// That no run has a lower value.
    pub evidence: Evidence,
}

struct Bisection<'a> {
    problem: &'a Problem<'a>,
    encoding: &'a mut Encoding,
    objective: Objective,
    best: Number,
}

impl Objective {
    pub(super) fn new(program: &Program, direction: Direction) -> Objective {
        let output = program.signature.outputs.last();
        Objective {
            direction,
            is_whole: output.is_some_and(|output| output.shape != Shape::Decimal),
        }
    }

    pub(super) fn is(self, encoding: &mut Encoding, value: &Number) -> Result<Term, String> {
        self.compared(encoding, Comparison::Equal, value)
    }

    fn compared(
        self,
        encoding: &mut Encoding,
        comparison: Comparison,
        value: &Number,
    ) -> Result<Term, String> {
        let term = self.term(encoding)?;
        Ok(encoding.prover.cx.terms.compare(comparison, term, value))
    }

    fn term(self, encoding: &mut Encoding) -> Result<Term, String> {
        let last = match encoding.formula.results.first() {
            Some(Value::Record(outputs)) => outputs.last(),
            _ => None,
        };
        let cx = &mut encoding.prover.cx;
        let term = match last {
            Some(Value::Number(scalar)) => cx.term(scalar),
            // No run gets that far.
            None | Some(Value::Nothing) => cx.terms.number(Number::ZERO),
            Some(_) => return Err("the objective is no number".into()),
        };
        let sign = if self.direction == Direction::Least { 1 } else { -1 };
        Ok(cx.terms.scale(term, &sign.into()))
    }
}

/// Tries to show that no run of any size succeeds and meets the goal.
pub(super) fn rule_out_at_any_size(
    encodings: &mut Encodings,
    goal: impl FnOnce(&mut Encoding) -> Result<Term, String>,
) -> Option<Proof> {
    let summarised = encodings.get(ListBound::Any).ok()?;
    let (goal, hazards) = (goal(summarised).ok()?, summarised.formula.hazards.len());
    summarised.roughly(Effort::Normal, |it| it.decide(&[goal], hazards)).into_proof()
}

/// None if no run succeeds.
pub(super) fn search(
    encodings: &mut Encodings,
    runner: &mut Runner,
    objective: Objective,
) -> Result<Option<Best>, String> {
    let problem = encodings.subject.problem;
    let encoding = encodings.get(ListBound::Full).map_err(|why| why.to_string())?;
    let mut bisection = Bisection { problem: &problem, encoding, objective, best: Number::ZERO };
    let Ok(first) = bisection.sample(Term::TRUE)? else { return Ok(None) };
    bisection.best = first;
    bisection.encoding.prover.is_polished = false;
    let result = bisection.improve(runner);
    bisection.encoding.prover.is_polished = true;
    let (value, is_unbounded) = (bisection.best, matches!(result, Ok(None)));
    let evidence = match result {
        Ok(Some(evidence)) if encodings.is_exact() => evidence,
        Ok(Some(bounded)) => {
            let is_better = |it: &mut Encoding| objective.compared(it, Comparison::Below, &value);
            rule_out_at_any_size(encodings, is_better).map_or(bounded, Evidence::from)
        }
        Ok(None) => Evidence::none(&problem),
        Err(why) => Evidence::open(&problem, problem.program.signature.span, why),
    };
    Ok(Some(Best { value, is_unbounded, evidence }))
}

impl Bisection<'_> {
    /// The objective's value in some run that meets the goal, or the evidence that there is none.
    fn sample(&mut self, goal: Term) -> Result<Result<Number, Evidence>, String> {
        let term = self.objective.term(self.encoding)?;
        let found = find(self.problem, self.encoding, &[goal])?;
        let prover = &mut self.encoding.prover;
        Ok(found.map(|_| prover.evaluator.number(&prover.cx.terms, term)))
    }

    fn sample_at(
        &mut self,
        comparison: Comparison,
        limit: &Number,
    ) -> Result<Result<Number, Evidence>, String> {
        let goal = self.objective.compared(self.encoding, comparison, limit)?;
        self.sample(goal)
    }

    /// Lowers the best value, and gives the evidence that it is the least; none if it has no bound.
    fn improve(&mut self, runner: &mut Runner) -> Result<Option<Evidence>, String> {
        let first = self.best.clone();
        let below = |digits| &first - &Number::power_of_ten(digits).unwrap_or(Number::ONE);
        // No run has a value as low as this.
        let mut floor = below(FARTHEST_DIGITS);
        let Err(mut evidence) = self.sample_at(Comparison::AtMost, &floor)? else {
            return match runner.replay(self.encoding.candidate(self.problem, None)) {
                Replay::Ran(_, None) => Ok(None),
                other => Err(other.doubt()),
            };
        };
        for limit in (0..FARTHEST_DIGITS).step_by(2).map(below) {
            match self.sample_at(Comparison::AtMost, &limit)? {
                Ok(lower) => self.best = lower,
                Err(none) => {
                    (floor, evidence) = (limit, none);
                    break;
                }
            }
        }
        for round in 0..=MAX_FRACTION_ROUNDS {
            let mean = |best: &Number| &(&floor + best) * &Number::fraction(1, 2);
            let middle = if self.objective.is_whole {
                mean(&self.best).floor()
            } else {
                match self.sample_at(Comparison::Below, &self.best.clone())? {
                    Ok(lower) => self.best = lower,
                    Err(none) => return Ok(Some(none)),
                }
                if round % 2 == 0 { simplest_between(&floor, &self.best) } else { mean(&self.best) }
            };
            if middle <= floor {
                return Ok(Some(evidence));
            }
            match self.sample_at(Comparison::AtMost, &middle)? {
                Ok(lower) => self.best = lower,
                Err(none) => (floor, evidence) = (middle, none),
            }
        }
        Err("the solutions come ever closer to a value that none of them has".into())
    }
}

/// The fraction with the least denominator that lies strictly between two.
fn simplest_between(low: &Number, high: &Number) -> Number {
    let whole = low.floor();
    let next = &whole + &Number::ONE;
    if next < *high {
        return next;
    }
    let inverse = |number: &Number| Number::ONE.div_or_zero(&(number - &whole));
    let rest = match *low == whole {
        true => &inverse(high).floor() + &Number::ONE,
        false => simplest_between(&inverse(high), &inverse(low)),
    };
    &whole + &Number::ONE.div_or_zero(&rest)
}
