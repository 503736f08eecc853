//! Choosing the input that a finding shows: ordinary if any is, with zero where nothing matters.

use casuist_core::{Number, Shape};
use casuist_search::Proof;
use casuist_search::merge::{Chance, Decision, Encoding, Encodings, ListBound};
use casuist_smt::{Effort, Model, Term};

use super::Findings;
use super::by_merging::chances;
use super::ordinary::{Norms, OddFact};
use crate::replay::Replay;
use crate::sites::FindingKey;
use crate::{Case, Runner, figures};

/// A witness, with where it came from.
#[derive(Clone)]
pub(super) struct Lead {
    pub key: FindingKey,
    pub case: Case,
    pub bound: ListBound,
    pub model: Model,
}

pub(super) struct Chooser<'a, 'p> {
    pub findings: &'a Findings<'p>,
    pub norms: Norms<'p>,
    pub runner: &'a mut Runner<'p>,
}

impl Chooser<'_, '_> {
    /// Moves the lead to an input with as few odd facts as can be found. If some are left, gives
    /// the proof, if there is one, that no ordinary input has the finding.
    pub(super) fn make_ordinary(
        &mut self,
        encodings: &mut Encodings,
        lead: &mut Lead,
    ) -> Option<Proof> {
        if self.odd_facts(lead).is_empty() {
            return None;
        }
        let (mut bounds, mut proof) = (vec![lead.bound, lead.bound.max(ListBound::Full)], None);
        bounds.dedup();
        for bound in bounds {
            proof = self.move_to_fewer(encodings, lead, bound, &[]).err()?;
        }
        let mut odd = self.odd_facts(lead);
        for fact in odd.clone() {
            let others: Vec<OddFact> = odd.iter().filter(|it| **it != fact).cloned().collect();
            if !others.is_empty()
                && others.len() < odd.len()
                && self.move_to_fewer(encodings, lead, lead.bound, &others).is_ok()
            {
                odd = self.odd_facts(lead);
            }
        }
        proof
    }

    pub(super) fn odd_facts(&self, lead: &Lead) -> Vec<OddFact> {
        self.norms.odd_facts(&lead.case.inputs)
    }

    /// To an input with no odd fact but those allowed.
    fn move_to_fewer(
        &mut self,
        encodings: &mut Encodings,
        lead: &mut Lead,
        bound: ListBound,
        allowed: &[OddFact],
    ) -> Result<(), Option<Proof>> {
        let encoding = encodings.get(bound).map_err(|_| None)?;
        let facts = self.norms.where_odd(&mut encoding.prover.cx, &encoding.unknowns.inputs);
        let refused = facts.iter().filter(|(fact, _)| !allowed.contains(fact));
        let goals: Vec<Term> = refused.map(|(_, holds)| !*holds).collect();
        *lead = self.find(encoding, Lead { bound, ..lead.clone() }, &goals, Effort::Low)?;
        Ok(())
    }

    /// Another input with the finding that meets the goals, or else the proof that there is none.
    pub(super) fn find(
        &mut self,
        encoding: &mut Encoding,
        lead: Lead,
        goals: &[Term],
        effort: Effort,
    ) -> Result<Lead, Option<Proof>> {
        let chances = self.chances(encoding, lead.key);
        let before = std::mem::replace(&mut encoding.prover.effort, effort);
        let decision = encoding.decide_chances(&chances, goals);
        encoding.prover.effort = before;
        match decision {
            Decision::Found(model) => self.confirm(encoding, lead, model, goals).ok_or(None),
            other => Err(other.into_proof()),
        }
    }

    /// Sets to zero the numbers that the failure does not read, as far as it stays the same failure.
    pub(super) fn clear_unread(
        &mut self,
        encoding: &mut Encoding,
        lead: &mut Lead,
        goals: &[Term],
    ) {
        let (chances, signature) =
            (self.chances(encoding, lead.key), &self.findings.problem.program.signature);
        let Encoding { prover, formula, unknowns, .. } = encoding;
        let mut model = lead.model.clone();
        unknowns.assign(&prover.cx.terms, &mut model, &self.runner.candidate_of(&lead.case));
        prover.evaluator.set_model(model.clone());
        let Some(taken) = chances.iter().find(|it| prover.holds(it.guard)) else { return };
        let read = prover.evaluator.unknowns_read().to_vec();
        let earlier = formula.hazards[..taken.hazards_before].iter().map(|it| !it.condition);
        let kept: Vec<Term> =
            earlier.chain(formula.accepted.iter().chain(goals).copied()).collect();
        let mut unread = Vec::new();
        for number in figures::unknowns(signature, &unknowns.inputs) {
            let term = prover.cx.term(&number.value);
            let is_chosen = self.findings.is_preferred(&number.name)
                || self.findings.problem.start.get(number.input).is_some_and(Option::is_some);
            let is_free = number.shape != Shape::Date && !is_chosen && !read.contains(&term);
            unread.extend(prover.cx.terms.as_unknown(term).filter(|_| is_free));
        }
        let mut groups = vec![&unread[..]];
        while let Some(group) = groups.pop() {
            let mut cleared = model.clone();
            group.iter().for_each(|&unknown| cleared.set(unknown, Number::ZERO));
            prover.evaluator.set_model(cleared.clone());
            if prover.evaluator.all_hold(&prover.cx.terms, &kept) {
                model = cleared;
            } else if group.len() > 1 {
                groups.extend(group.chunks(group.len().div_ceil(2)));
            }
        }
        if let Some(cleared) = (!unread.is_empty())
            .then(|| self.confirm(encoding, lead.clone(), model, goals))
            .flatten()
        {
            *lead = cleared;
        }
    }

    fn chances(&self, encoding: &mut Encoding, key: FindingKey) -> Vec<Chance> {
        let program = self.findings.problem.program;
        chances(encoding, program, &key.site(program), |it| it == key)
    }

    /// Replays the model, and moves it to preferred values if it then still meets the goals.
    fn confirm(
        &mut self,
        encoding: &mut Encoding,
        lead: Lead,
        model: Model,
        goals: &[Term],
    ) -> Option<Lead> {
        let (problem, key) = (&self.findings.problem, lead.key);
        encoding.prover.evaluator.set_model(model.clone());
        let Replay::Ran(case, Some(failure)) =
            self.runner.replay(encoding.candidate(problem, None))
        else {
            return None;
        };
        FindingKey::all_of(&failure).contains(&key).then_some(())?;
        let (preferred, mut moved) = (self.findings.presented(key, &case, &failure), model.clone());
        encoding.unknowns.assign(
            &encoding.prover.cx.terms,
            &mut moved,
            &self.runner.candidate_of(&preferred),
        );
        encoding.prover.evaluator.set_model(moved);
        let case = match goals.iter().all(|&goal| encoding.prover.holds(goal)) {
            true => preferred,
            false => case.narrowed(problem.program, key, &failure),
        };
        Some(Lead { case, model, ..lead })
    }
}
