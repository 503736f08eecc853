//! The least value of a term among the runs that succeed, by bisection.

use casuist_core::Number;
use casuist_search::merge::{Decision, Encoding, Encodings, ListBound};
use casuist_search::{Evidence, Problem, Proof};
use casuist_smt::{Comparison, Effort, Model, Term, Undecided};

use crate::question::undecided;

/// The powers of ten by which the objective is first asked to improve. One that improves by the
/// last is taken to have no bound.
const STRIDES: [i64; 6] = [2, 4, 6, 9, 14, 30];
/// A fraction that is not met by then is taken to be only approached. A whole number takes fewer.
const MAX_ROUNDS: u32 = 160;

#[derive(Clone, Debug)]
pub enum Standing {
    /// No solution is better.
    Proved(Proof),
    /// Some solution is better by more than 10^30.
    Unbounded,
    /// The best that was found.
    Unproved,
}

#[derive(Clone, Copy)]
pub(crate) struct Objective<'a> {
    /// What is to be least, in any encoding.
    pub term: &'a dyn Fn(&mut Encoding) -> Term,
    pub effort: Effort,
}

pub(crate) struct Best {
    pub value: Number,
    /// Of the full encoding.
    pub model: Model,
    pub is_unbounded: bool,
    /// That no run has a lower value.
    pub evidence: Evidence,
}

struct Bisection<'a> {
    problem: Problem<'a>,
    encoding: &'a mut Encoding,
    term: Term,
    effort: Effort,
    best: (Number, Model),
}

/// What is known of the runs with a value up to some limit.
enum Below {
    Some,
    None(Evidence),
}

impl Best {
    pub(crate) fn standing(&self) -> Standing {
        match self.evidence.proof() {
            _ if self.is_unbounded => Standing::Unbounded,
            Some(proof) => Standing::Proved(proof),
            None => Standing::Unproved,
        }
    }
}

impl Objective<'_> {
    pub(crate) fn compared(
        self,
        encoding: &mut Encoding,
        comparison: Comparison,
        value: &Number,
    ) -> Term {
        let term = (self.term)(encoding);
        encoding.prover.cx.terms.compare(comparison, term, value)
    }

    /// Improves on a model of the full encoding, in which a run succeeds. `replays` says whether
    /// the encoding's last model is that of a real run.
    pub(crate) fn least(
        self,
        encodings: &mut Encodings,
        first: Model,
        replays: &mut dyn FnMut(&mut Encoding) -> bool,
    ) -> Option<Best> {
        let problem = encodings.subject.problem;
        let encoding = encodings.get(ListBound::Full).ok()?;
        let term = (self.term)(encoding);
        encoding.prover.evaluator.set_model(first.clone());
        let first = (encoding.prover.evaluator.number(&encoding.prover.cx.terms, term), first);
        let mut bisection =
            Bisection { problem, encoding, term, effort: self.effort, best: first.clone() };
        let Some(evidence) = bisection.improve() else {
            let ((value, model), evidence) = (first, Evidence::none(&problem));
            return Some(Best {
                value,
                model,
                is_unbounded: replays(bisection.encoding),
                evidence,
            });
        };
        let (value, model) = bisection.best;
        let is_bounded = evidence.proof().is_some_and(|proof| proof.is_bounded());
        let is_better = |it: &mut Encoding| self.compared(it, Comparison::Below, &value);
        let wider = is_bounded.then(|| rule_out_at_any_size(encodings, is_better)).flatten();
        Some(Best {
            value,
            model,
            is_unbounded: false,
            evidence: wider.map_or(evidence, Evidence::from),
        })
    }
}

/// Tries to show that no run of any size succeeds and meets the goal.
pub(crate) fn rule_out_at_any_size(
    encodings: &mut Encodings,
    goal: impl FnOnce(&mut Encoding) -> Term,
) -> Option<Proof> {
    let summarised = encodings.get(ListBound::Any).ok()?;
    let goal = goal(summarised);
    summarised.roughly(Effort::Normal, |it| it.decide_success(goal, None)).into_proof()
}

impl Bisection<'_> {
    /// Takes a run that it finds as the best.
    fn ask(&mut self, comparison: Comparison, limit: &Number, effort: Effort) -> Below {
        let goal = self.encoding.prover.cx.terms.compare(comparison, self.term, limit);
        match self.encoding.roughly(effort, |it| it.decide_success(goal, Some(&self.best.1))) {
            Decision::Found(model) => {
                let prover = &mut self.encoding.prover;
                self.best = (prover.evaluator.number(&prover.cx.terms, self.term), model);
                Below::Some
            }
            Decision::Refuted(evidence) => Below::None(evidence),
            Decision::Undecided(why) => Below::None(self.open(undecided(&self.problem, why))),
        }
    }

    fn open(&self, why: impl ToString) -> Evidence {
        Evidence::open(&self.problem, self.problem.program.signature.span, why)
    }

    /// Lowers the best value, and gives the evidence that it is the least; none if it has no bound.
    /// The limits on the way only guide it, so they get less effort than the last query.
    fn improve(&mut self) -> Option<Evidence> {
        let (first, guiding) = (self.best.0.clone(), self.effort.min(Effort::Low));
        let grain = self.encoding.prover.cx.terms.grain(self.term).cloned();
        let mut strides = STRIDES.into_iter().filter_map(Number::power_of_ten);
        let far = strides.clone().next_back().map(|it| &first - &it);
        // Rising limits at which no run was found. One whose query was given up may prove wrong.
        let mut floors: Vec<Number> = Vec::new();
        for round in 0..=MAX_ROUNDS {
            if self.problem.must_stop() {
                return Some(self.open(self.problem.stop_reason()));
            }
            floors.retain(|floor| *floor < self.best.0);
            let Some(low) = &floors.last().cloned() else {
                let Some(stride) = strides.next() else {
                    let is_far = far.as_ref().is_some_and(|far| self.best.0 <= *far);
                    return (!is_far)
                        .then(|| self.open(undecided(&self.problem, Undecided::GaveUp)));
                };
                let limit = (&first - &stride).min(&self.best.0 - &Number::ONE);
                if let Below::None(_) = self.ask(Comparison::AtMost, &limit, guiding) {
                    floors.push(limit);
                }
                continue;
            };
            let mean = &(low + &self.best.0) * &Number::fraction(1, 2);
            let middle = match &grain {
                Some(grain) => &mean.div_or_zero(grain).floor() * grain,
                None if round % 2 == 0 => simplest_between(low, &self.best.0),
                None => mean,
            };
            // The best so far is often on a plateau.
            let is_last = middle <= *low;
            if is_last || grain.is_none() || round % 4 == 0 {
                let effort = if is_last { self.effort } else { guiding };
                match self.ask(Comparison::Below, &self.best.0.clone(), effort) {
                    Below::None(evidence) if is_last || evidence.is_proof() => {
                        return Some(evidence);
                    }
                    Below::Some if self.best.0 <= *low => continue,
                    _ if middle >= self.best.0 => continue,
                    _ => {}
                }
            }
            if let Below::None(_) = self.ask(Comparison::AtMost, &middle, guiding) {
                floors.push(middle);
            }
        }
        Some(self.open("the solutions come ever closer to a value that none of them has"))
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
