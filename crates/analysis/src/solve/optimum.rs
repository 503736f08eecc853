//! The least value of a term among the runs that succeed, by bisection.

use casuist_core::{Number, Shape};
use casuist_machine::Value;
use casuist_search::Problem;
use casuist_smt::Term;

use super::Direction;
use super::by_merging::find;
use crate::ladder::Stage;

/// An objective that improves by ten to this power is taken to have no bound.
const FARTHEST_DIGITS: i64 = 30;
/// A fraction that is not met by then is taken to be only approached.
const MAX_FRACTION_ROUNDS: u32 = 160;

/// A term that is to be small.
pub(super) struct Objective {
    term: Term,
    is_whole: bool,
}

pub(super) struct Best {
    pub value: Number,
    pub is_unbounded: bool,
    /// Why a lower value is not ruled out.
    pub doubt: Option<String>,
}

impl Objective {
    pub(super) fn new(
        problem: &Problem,
        stage: &mut Stage,
        direction: Direction,
    ) -> Result<Objective, String> {
        let last = match stage.formula.results.first() {
            Some(Value::Record(outputs)) => outputs.last(),
            _ => None,
        };
        let cx = &mut stage.prover.cx;
        let term = match last {
            Some(Value::Number(scalar)) => cx.term(scalar),
            // No run gets that far.
            None | Some(Value::Nothing) => cx.terms.number(Number::ZERO),
            Some(_) => return Err("the objective is no number".into()),
        };
        let sign = Number::integer(if direction == Direction::Least { 1 } else { -1 });
        let output = problem.program.signature.outputs.last();
        let is_whole = output.is_some_and(|output| output.shape != Shape::Decimal);
        Ok(Objective { term: cx.terms.scale(term, &sign), is_whole })
    }

    pub(super) fn is(&self, stage: &mut Stage, value: &Number) -> Term {
        let terms = &mut stage.prover.cx.terms;
        let value = terms.number(value.clone());
        terms.equal(self.term, value)
    }

    fn is_at_most(&self, stage: &mut Stage, limit: &Number) -> Term {
        let terms = &mut stage.prover.cx.terms;
        let limit = terms.number(limit.clone());
        terms.at_most(self.term, limit)
    }

    /// Its value in some run that meets the goals.
    fn sample(
        &self,
        problem: &Problem,
        stage: &mut Stage,
        goals: &[Term],
    ) -> Result<Option<Number>, String> {
        let model = find(problem, stage, goals)?;
        let prover = &mut stage.prover;
        Ok(model.map(|_| prover.evaluator.number(&prover.cx.terms, self.term)))
    }
}

/// None if no run succeeds.
pub(super) fn search(
    problem: &Problem,
    stage: &mut Stage,
    objective: &Objective,
) -> Result<Option<Best>, String> {
    let Some(value) = objective.sample(problem, stage, &[])? else { return Ok(None) };
    let mut best = Best { value, is_unbounded: false, doubt: None };
    let was_polished = std::mem::replace(&mut stage.prover.is_polished, false);
    best.doubt = improve(problem, stage, objective, &mut best).err();
    stage.prover.is_polished = was_polished;
    Ok(Some(best))
}

fn improve(
    problem: &Problem,
    stage: &mut Stage,
    objective: &Objective,
    best: &mut Best,
) -> Result<(), String> {
    let at_most = |stage: &mut Stage, limit: &Number| {
        let goal = objective.is_at_most(stage, limit);
        objective.sample(problem, stage, &[goal])
    };
    let below = |digits| &best.value - &Number::power_of_ten(digits).unwrap_or(Number::ONE);
    if at_most(stage, &below(FARTHEST_DIGITS))?.is_some() {
        best.is_unbounded = true;
        return Ok(());
    }
    // No run has a value as low as this.
    let mut floor = below(FARTHEST_DIGITS);
    for limit in (0..FARTHEST_DIGITS).step_by(2).map(below).collect::<Vec<_>>() {
        let Some(lower) = at_most(stage, &limit)? else {
            floor = limit;
            break;
        };
        best.value = lower;
    }
    for round in 0.. {
        let middle = if objective.is_whole {
            (&(&floor + &best.value) * &Number::fraction(1, 2)).floor()
        } else {
            let goals =
                [objective.is_at_most(stage, &best.value), !objective.is(stage, &best.value)];
            let Some(lower) = objective.sample(problem, stage, &goals)? else { break };
            if round == MAX_FRACTION_ROUNDS {
                return Err(
                    "the solutions come ever closer to a value that none of them has".into()
                );
            }
            best.value = lower;
            match round % 2 {
                0 => simplest_between(&floor, &best.value),
                _ => &(&floor + &best.value) * &Number::fraction(1, 2),
            }
        };
        if middle <= floor {
            break;
        }
        match at_most(stage, &middle)? {
            Some(lower) => best.value = lower,
            None => floor = middle,
        }
    }
    Ok(())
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
