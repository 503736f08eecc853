//! `solve` in a merged program: queries for an input that meets no hazard.

use casuist_core::{Datum, Number, Shape};
use casuist_machine::{Scalar, Value};
use casuist_search::merge::{Decision, Encoding, Encodings, Example, ListBound};
use casuist_search::{Evidence, Problem};
use casuist_smt::{Comparison, Effort, Model, Term};

use super::{Direction, Found, Optimum, Solution};
use crate::Runner;
use crate::optimum::{self, Objective};
use crate::question::undecided;
use crate::replay::Replay;

struct Lister<'a> {
    problem: Problem<'a>,
    wanted: usize,
    runner: Runner<'a>,
    /// If there is an objective, the value that every solution is to have.
    best: Option<(Objective<'a>, Number)>,
    solutions: Vec<Solution>,
}

pub(super) fn solve(
    encodings: &mut Encodings,
    wanted: usize,
    direction: Option<Direction>,
) -> Found {
    let problem = encodings.subject.problem;
    let open = |why| Evidence::open(&problem, problem.program.signature.span, why);
    let sign = if direction == Some(Direction::Least) { 1 } else { -1 };
    let term = |encoding: &mut Encoding| {
        let last = match encoding.formula.results.first() {
            Some(Value::Record(outputs)) => outputs.last(),
            _ => None,
        };
        // With no number there, no run gets that far.
        let last = if let Some(Value::Number(it)) = last { it } else { &Scalar::ZERO };
        let term = encoding.prover.cx.term(last);
        encoding.prover.cx.terms.scale(term, &sign.into())
    };
    let runner = Runner::screening(problem.program);
    let mut lister = Lister { problem, wanted, runner, best: None, solutions: Vec::new() };
    let mut best = None;
    if direction.is_some() {
        let objective = Objective { term: &term, effort: Effort::Maximal };
        let encoding = encodings.get(ListBound::Full).map_err(|why| why.to_string());
        match encoding.and_then(|it| find(&problem, it, &[])) {
            Ok(Ok(first)) => {
                let mut replays = |it: &mut Encoding| {
                    matches!(
                        lister.runner.replay(it.candidate(&problem, None)),
                        Replay::Ran(_, None)
                    )
                };
                best = objective.least(encodings, first, &mut replays);
                lister.best = best.as_ref().map(|it| (objective, it.value.clone()));
            }
            Ok(Err(_)) => {}
            Err(why) => return Found { solutions: Vec::new(), optimum: None, evidence: open(why) },
        }
    } else if !encodings.is_exact() {
        let _ = lister.list(encodings, ListBound::Short);
    }
    let mut evidence = Evidence::none(&problem);
    if lister.solutions.len() < wanted {
        lister.solutions.clear();
        evidence = lister.list(encodings, ListBound::Full).unwrap_or_else(open);
    }
    // Out of time, the best that was found still stands.
    if let Some(best) = best.as_ref().filter(|_| lister.solutions.is_empty()) {
        let found = lister.confirm(encodings, ListBound::Full, &best.model);
        lister.solutions.extend(found);
    }
    if lister.solutions.is_empty() && !encodings.is_exact() {
        evidence = optimum::rule_out_at_any_size(encodings, |_| Term::TRUE)
            .map_or(evidence, Evidence::from);
    }
    let mut tried = ListBound::Full;
    while lister.solutions.is_empty()
        && direction.is_none()
        && evidence.proof().is_some_and(|proof| proof.is_bounded())
        && let Some(longer) =
            encodings.lengthen(tried, &|it, goals| it.decide(goals, it.formula.hazards.len()))
        && lister.list(encodings, longer).is_ok()
    {
        tried = longer;
    }

    let mut solutions = lister.solutions;
    let mut optimum = None;
    if let Some(best) = best {
        let (standing, no_better) = (best.standing(), best.evidence);
        let values: Vec<Datum> =
            solutions.iter_mut().filter_map(|it| it.case.take_objective()).collect();
        optimum = values.into_iter().next().map(|value| Optimum { value, standing });
        evidence = evidence.and(no_better);
    }
    Found { solutions, optimum, evidence }
}

/// Looks for a run that succeeds and meets the goals. Gives its model, or else the evidence that
/// there is none.
fn find(
    problem: &Problem,
    encoding: &mut Encoding,
    goals: &[Term],
) -> Result<Result<Model, Evidence>, String> {
    let effort = std::mem::replace(&mut encoding.prover.effort, Effort::Maximal);
    let decision = encoding.decide(goals, encoding.formula.hazards.len());
    encoding.prover.effort = effort;
    match decision {
        _ if problem.must_stop() => Err(problem.stop_reason().into()),
        Decision::Found(model) => Ok(Ok(model)),
        Decision::Refuted(evidence) => Ok(Err(evidence)),
        Decision::Undecided(why) => Err(undecided(problem, why)),
    }
}

impl Lister<'_> {
    /// Gives the evidence that the encoding has no other solution.
    fn list(&mut self, encodings: &mut Encodings, bound: ListBound) -> Result<Evidence, String> {
        let mut goals = Vec::new();
        while self.solutions.len() < self.wanted {
            let encoding = encodings.get(bound).map_err(|why| why.to_string())?;
            goals.push(self.is_best(encoding));
            goals.extend(self.solutions.last().map(|last| !is_like(encoding, last)));
            let model = match find(&self.problem, encoding, &goals)? {
                Ok(model) => model,
                // Two functions are never told apart.
                Err(_) if self.solutions.iter().any(|it| self.names_a_function(it)) => break,
                Err(evidence) => return Ok(evidence),
            };
            let solution = self.confirm(encodings, bound, &model)?;
            self.solutions.push(solution);
            self.problem.monitor.count_finding();
        }
        Ok(Evidence::none(&self.problem))
    }

    fn names_a_function(&self, solution: &Solution) -> bool {
        let mut inputs = self.problem.program.signature.inputs.iter().enumerate();
        inputs.any(|(index, input)| {
            !solution.free_inputs.contains(&index)
                && self.problem.fixed_input(index).is_none()
                && input.shape.holds(&|part| matches!(part, Shape::Function(_) | Shape::Opaque(_)))
        })
    }

    fn is_best(&self, encoding: &mut Encoding) -> Term {
        let is_it =
            |(it, value): &(Objective, Number)| it.compared(encoding, Comparison::Equal, value);
        self.best.as_ref().map_or(Term::TRUE, is_it)
    }

    fn confirm(
        &mut self,
        encodings: &mut Encodings,
        bound: ListBound,
        model: &Model,
    ) -> Result<Solution, String> {
        let encoding = encodings.get(bound).map_err(|why| why.to_string())?;
        encoding.prover.evaluator.set_model(model.clone());
        let candidate = encoding.candidate(&self.problem, None);
        let case = match self.runner.replay(candidate.clone()) {
            Replay::Ran(case, None) => case,
            other => return Err(other.doubt()),
        };
        let is_solution = |encoding: &mut Encoding| {
            let is_best = self.is_best(encoding);
            let Encoding { prover, formula, .. } = encoding;
            let fails = formula.any_hazard(&mut prover.cx.terms, formula.hazards.len(), |_| true);
            prover.cx.terms.all(&[&formula.accepted[..], &[is_best, !fails]].concat())
        };
        let (target, count) = (is_solution(encoding), case.inputs.len());
        let example = Example { bound, model, candidate: &candidate, old_inputs: &[] };
        let mut suspects = encodings.inputs_named_by(example, target);
        suspects.extend((0..count).filter(|&index| self.problem.fixed_input(index).is_some()));
        let matter = encodings.inputs_that_matter(example, suspects, &is_solution);
        let free_inputs = (0..count).filter(|index| !matter.contains(index)).collect();
        Ok(Solution { case, free_inputs, pattern: None })
    }
}

/// When an input is one of those that a solution stands for.
fn is_like(encoding: &mut Encoding, solution: &Solution) -> Term {
    let pairs = encoding.unknowns.inputs.iter().zip(&solution.case.inputs).enumerate();
    let (unknowns, values): (Vec<Value>, Vec<Value>) = pairs
        .filter(|(index, _)| !solution.free_inputs.contains(index))
        .map(|(_, (unknown, value))| (unknown.clone(), Value::from(value)))
        .unzip();
    encoding.prover.cx.all_identical(&unknowns, &values)
}
