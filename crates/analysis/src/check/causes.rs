//! The conditions under which a finding occurs.

use casuist_search::merge::{Encoding, Encodings, Event, Example};
use casuist_smt::{Effort, Term};

use super::by_merging::chances;
use super::examples::{Chooser, Lead};
use crate::{Finding, Witness};

/// So many are shown, and so many are looked for in case they make an exact condition together.
const MAX_SHOWN_CAUSES: usize = 3;
const MAX_JOINED_CAUSES: usize = 5;

/// Gives the finding its condition, and further witnesses that this condition does not cover.
pub(super) fn explain(encodings: &mut Encodings, chooser: &mut Chooser, mut first: Lead) {
    let (key, problem) = (first.key, chooser.findings.problem);
    let chances = |it: &mut Encoding| {
        chances(it, problem.program, &key.site(problem.program), |it| it == key)
    };
    let fails_there = |encoding: &mut Encoding| {
        let chances = chances(encoding);
        encoding.takes(&chances, |_| true)
    };
    let event = Event { chances: &chances, or_fails_first: true };
    let needs_odd_fact = chooser.make_ordinary(encodings, &mut first);

    let (mut witnesses, mut whens) = (Vec::<Witness>::new(), Vec::new());
    let (mut named, mut elsewhere) = (Vec::new(), Vec::new());
    let mut next = Some(first.clone());
    while let Some(mut lead) = next.take().filter(|_| !problem.must_stop()) {
        let Ok(encoding) = encodings.get(lead.bound) else { break };
        chooser.clear_unread(encoding, &mut lead, &elsewhere);
        let candidate = chooser.runner.candidate_of(&lead.case);
        let example = Example {
            bound: lead.bound,
            model: &lead.model,
            candidate: &candidate,
            old_inputs: &[],
        };
        let explanation = encodings.explain(event, example, Term::TRUE);
        // Other values of the same inputs are one more example of a cause, not another cause.
        let is_repeat = explanation.is_by_example && named.contains(&explanation.named_inputs);
        if !witnesses.is_empty() && (is_repeat || explanation.when.is_none()) {
            break;
        }
        named.push(explanation.named_inputs.clone());
        let is_whole = explanation.when.as_ref().is_none_or(|when| when.is_exact());
        whens.extend(explanation.when.clone());
        let implausible = chooser.odd_facts(&lead);
        let is_shown = witnesses.first().is_none_or(|it| implausible.len() <= it.implausible.len());
        if is_shown && witnesses.len() < MAX_SHOWN_CAUSES {
            let inputs_that_matter =
                encodings.inputs_that_matter(example, explanation.named_inputs, &fails_there);
            let (case, when) = (lead.case.clone(), explanation.when);
            witnesses.push(Witness { case, when, inputs_that_matter, implausible });
        }
        elsewhere.push(!explanation.region);
        if let Ok(encoding) = encodings.get(lead.bound)
            && !is_whole
            && !explanation.is_large
            && whens.len() <= MAX_JOINED_CAUSES
        {
            match chooser.find(encoding, lead.clone(), &elsewhere, Effort::Low) {
                Ok(another) => next = Some(another),
                Err(_) if whens.len() < 2 => {}
                Err(_) => {
                    let union = encodings.exact_union(event, example, &whens);
                    union.into_iter().for_each(|it| witnesses[0].when = Some(it));
                }
            }
        }
    }
    if witnesses.is_empty() {
        let implausible = chooser.odd_facts(&first);
        witnesses.push(Witness { implausible, ..Witness::unexplained(first.case) });
    }
    chooser.findings.replace(Finding {
        witnesses,
        needs_odd_fact,
        broken_precondition: None,
        key: Some(key),
    });
}
