//! The conditions under which a finding occurs.

use casuist_search::merge::{Chance, Decision, Encoding, Encodings, Event, Example, ListBound};
use casuist_smt::{Model, Term};

use super::Findings;
use super::by_merging::chances;
use crate::replay::Replay;
use crate::sites::FindingKey;
use crate::{Case, Runner, Witness};

const MAX_CAUSES: usize = 3;

/// A finding to explain, with where its witness came from.
pub(super) struct Lead {
    pub key: FindingKey,
    pub case: Case,
    pub bound: ListBound,
    pub model: Model,
}

/// Gives the finding its condition, and further witnesses that this condition does not cover.
pub(super) fn explain(
    encodings: &mut Encodings,
    findings: &Findings,
    runner: &mut Runner,
    lead: Lead,
) {
    let Lead { key, case, bound, model } = lead;
    let program = findings.problem.program;
    let chances =
        |encoding: &mut Encoding| chances(encoding, program, &key.site(program), |it| it == key);
    let fails_there = |encoding: &mut Encoding| {
        let chances = chances(encoding);
        encoding.takes(&chances, |_| true)
    };
    let (mut witnesses, mut named, mut elsewhere) = (Vec::new(), Vec::new(), Vec::new());
    let mut next = Some((case, model));
    while let Some((case, model)) = next.take().filter(|_| !findings.problem.must_stop()) {
        let candidate = runner.candidate_of(&case);
        let example = Example { bound, model: &model, candidate: &candidate, old_inputs: &[] };
        let event = Event { chances: &chances, or_fails_first: true };
        let explanation = encodings.explain(event, example, Term::TRUE);
        // Other values of the same inputs are one more example of a cause, not another cause.
        let is_repeat = explanation.is_by_example && named.contains(&explanation.named_inputs);
        let is_stated = explanation.when.is_some();
        if !witnesses.is_empty() && (is_repeat || !is_stated) {
            break;
        }
        named.push(explanation.named_inputs.clone());
        let inputs_that_matter =
            encodings.inputs_that_matter(example, explanation.named_inputs, &fails_there);
        let is_whole = explanation.when.as_ref().is_none_or(|when| when.is_exact());
        witnesses.push(Witness { case, when: explanation.when, inputs_that_matter });
        if let Ok(encoding) = encodings.get(bound)
            && !is_whole
            && witnesses.len() < MAX_CAUSES
        {
            elsewhere.push(!explanation.region);
            let chances = chances(encoding);
            next = another(encoding, findings, runner, key, &chances, &elsewhere);
        }
    }
    if !witnesses.is_empty() {
        findings.replace(key, witnesses);
    }
}

fn another(
    encoding: &mut Encoding,
    findings: &Findings,
    runner: &mut Runner,
    key: FindingKey,
    chances: &[Chance],
    goals: &[Term],
) -> Option<(Case, Model)> {
    let Decision::Found(model) = encoding.decide_chances(chances, goals) else { return None };
    let Replay::Ran(case, Some(failure)) =
        runner.replay(encoding.candidate(&findings.problem, None))
    else {
        return None;
    };
    if !FindingKey::all_of(&failure).contains(&key) {
        return None;
    }
    // Preferred values may lead back to a cause that is already shown.
    let (preferred, mut moved) = (findings.presented(key, &case, &failure), model.clone());
    encoding.unknowns.assign(
        &encoding.prover.cx.terms,
        &mut moved,
        &runner.candidate_of(&preferred),
    );
    encoding.prover.evaluator.set_model(moved);
    let is_new = goals.iter().all(|&goal| encoding.prover.holds(goal));
    Some((
        if is_new { preferred } else { case.narrowed(findings.problem.program, key, &failure) },
        model,
    ))
}
