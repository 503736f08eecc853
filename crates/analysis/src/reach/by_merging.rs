//! `reach` in a merged program: one query for the guard of the target.

use std::collections::HashSet;

use casuist_core::Span;
use casuist_machine::Observation;
use casuist_search::merge::{Chance, Decision, Encoding, Encodings, Event, Example, ListBound};
use casuist_search::{Evidence, Problem};
use casuist_smt::{Effort, Model, Term};

use super::marking::passage;
use super::{Arrival, path_of};
use crate::prefer::Polisher;
use crate::question::{Question, undecided};
use crate::replay::NOT_CONFIRMED;
use crate::{Error, Preference, Runner};

struct Finder<'a> {
    problem: Problem<'a>,
    preferences: &'a [Preference],
    target: Span,
    wanted: usize,
    runner: Runner<'a>,
    paths: HashSet<u64>,
    arrivals: Vec<Arrival>,
}

pub(super) fn reach(
    question: &mut Question,
    target: Span,
    wanted: usize,
) -> Result<(Vec<Arrival>, Evidence), Error> {
    let (problem, preferences) = (question.problem, &question.options.preferences);
    let (runner, paths, arrivals) = (Runner::tracing(problem.program), HashSet::new(), Vec::new());
    let mut finder = Finder { problem, preferences, target, wanted, runner, paths, arrivals };
    let evidence = question.with_encodings(|encodings| {
        let short = finder.search(encodings, ListBound::Short, Effort::Normal);
        if finder.arrivals.len() >= wanted || (encodings.is_exact() && short.is_ok()) {
            return short;
        }
        if let Some(summarised) =
            finder.arrivals.is_empty().then(|| encodings.get(ListBound::Any).ok()).flatten()
        {
            let chances = finder.chances(summarised);
            let decision =
                summarised.roughly(Effort::Normal, |it| it.decide_chances(&chances, &[]));
            if let Some(proof) = decision.into_proof() {
                return Ok(proof.into());
            }
        }
        let (evidence, mut tried) =
            (finder.search(encodings, ListBound::Full, Effort::Maximal)?, ListBound::Full);
        while finder.arrivals.is_empty()
            && let Some(longer) = encodings
                .lengthen(tried, &|it, goals| it.decide_chances(&finder.chances(it), goals))
            && finder.search(encodings, longer, Effort::Low).is_ok()
        {
            tried = longer;
        }
        Ok(evidence)
    })?;
    Ok((finder.arrivals, evidence.unwrap_or_else(|why| Evidence::open(&problem, target, why))))
}

impl Finder<'_> {
    fn chances(&self, encoding: &Encoding) -> Vec<Chance> {
        let (formula, mut seen) = (&encoding.formula, HashSet::new());
        let passages = formula.trace.iter().enumerate().filter_map(|(index, observation)| {
            let guard = passage(self.problem.program, self.target, observation)?;
            // A later chance under the same condition has only more hazards before it.
            seen.insert(guard)
                .then(|| Chance { guard, hazards_before: formula.hazards_before(index) })
        });
        passages.collect()
    }

    /// Gives the evidence that no other path of the encoding gets there.
    fn search(
        &mut self,
        encodings: &mut Encodings,
        bound: ListBound,
        effort: Effort,
    ) -> Result<Evidence, String> {
        let (mut other_paths, mut doubt) = (Vec::new(), None);
        while self.arrivals.len() < self.wanted {
            let encoding = encodings.get(bound).map_err(|why| why.to_string())?;
            if self.problem.must_stop() {
                return Err(self.problem.stop_reason().into());
            }
            encoding.prover.effort = effort;
            let decision = self.decide(encoding, &other_paths);
            encoding.prover.effort = Effort::Normal;
            let model = match decision {
                Decision::Found(model) => model,
                Decision::Refuted(evidence) => return doubt.map_or(Ok(evidence), Err),
                Decision::Undecided(why) => return Err(undecided(&self.problem, why)),
            };
            let path = path_condition(encoding);
            match self.replay(encoding) {
                Ok(arrival) => {
                    other_paths.push(!path);
                    self.keep(encodings, arrival, bound, &model);
                }
                // The input may rest on what an external function answers: try one that does not.
                Err(why) => {
                    other_paths
                        .push(!encoding.external_call_made(self.problem.program).ok_or(&why)?);
                    doubt = Some(why);
                }
            }
        }
        Ok(Evidence::none(&self.problem))
    }

    /// Looks for an input that gets there and meets the conditions: if possible one that succeeds.
    fn decide(&self, encoding: &mut Encoding, conditions: &[Term]) -> Decision {
        let chances = self.chances(encoding);
        let goals = [&[encoding.takes(&chances, |_| false)], conditions].concat();
        if let found @ Decision::Found(_) = encoding.decide(&goals, encoding.formula.hazards.len())
        {
            return found;
        }
        match encoding.decide(&goals, 0) {
            refuted @ Decision::Refuted(_) => refuted,
            _ => encoding.decide_chances(&chances, conditions),
        }
    }

    /// Runs the prover's last model, which must get there.
    fn replay(&mut self, encoding: &mut Encoding) -> Result<Arrival, String> {
        let (case, unfinished) =
            self.runner.replay_as_far_as_it_goes(encoding.candidate(&self.problem, None));
        let is_passage = |it| passage(self.problem.program, self.target, it).is_some();
        match unfinished {
            _ if self.runner.trace().iter().any(is_passage) => Ok(Arrival::new((case, unfinished))),
            Some(why) => Err(format!("a candidate input cannot be run: {why}")),
            None => Err(NOT_CONFIRMED.into()),
        }
    }

    /// The last run must be the arrival's.
    fn keep(
        &mut self,
        encodings: &mut Encodings,
        mut arrival: Arrival,
        bound: ListBound,
        model: &Model,
    ) {
        let (path, witness) = (path_of(self.runner.trace()), &mut arrival.witness);
        if !self.paths.insert(path) {
            return;
        }
        let polisher =
            Polisher::new(self.problem, self.preferences).filter(|_| arrival.unfinished.is_none());
        let fails = witness.case.fault().is_some();
        let is_alike = |runner: &Runner, failure: Option<&_>| {
            path_of(runner.trace()) == path && failure.is_some() == fails
        };
        if let Some((case, _)) = polisher.and_then(|mut it| it.polish(&witness.case, is_alike)) {
            witness.case = case;
        }
        let candidate = self.runner.candidate_of(&witness.case);
        let example = Example { bound, model, candidate: &candidate, old_inputs: &[] };
        let chances = |encoding: &mut Encoding| self.chances(encoding);
        let gets_there =
            |encoding: &mut Encoding| encoding.takes(&self.chances(encoding), |_| true);
        let explanation = encodings.explain(
            Event { chances: &chances, or_fails_first: false },
            example,
            Term::TRUE,
        );
        witness.inputs_that_matter =
            encodings.inputs_that_matter(example, explanation.named_inputs, &gets_there);
        witness.when = explanation.when;
        self.arrivals.push(arrival);
        self.problem.monitor.count_finding();
    }
}

/// When a run takes every side that the prover's last model does, and ends where it does.
fn path_condition(Encoding { prover, formula, .. }: &mut Encoding) -> Term {
    let end = formula.hazards.iter().position(|guarded| prover.holds(guarded.condition));
    let (hazards, trace) = match end {
        Some(end) => (&formula.hazards[..=end], &formula.trace[..formula.hazards[end].observed]),
        None => (&formula.hazards[..], &formula.trace[..]),
    };
    let guards = trace.iter().filter_map(|observation| match *observation {
        Observation::Took { guard, .. } => Some(guard),
        _ => None,
    });
    let decisions = guards.chain(hazards.iter().map(|guarded| guarded.condition));
    let taken: Vec<Term> = decisions.map(|it| it.signed(prover.holds(it))).collect();
    prover.cx.terms.all(&taken)
}
