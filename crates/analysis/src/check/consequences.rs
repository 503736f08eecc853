//! The findings that only follow from breaking the precondition of a called scope.
//!
//! Catala tests a scope's assertions after its variables, so one broken precondition can show as
//! many gaps. The entry is merged once more, with those preconditions assumed where each call begins.

use std::collections::BTreeMap;

use casuist_core::ir::Program;
use casuist_core::{FailureKind, Location, Span};
use casuist_search::merge::{Decision, Encodings, ListBound};
use casuist_search::{Problem, Proof};
use casuist_smt::{Effort, Term};

use super::CheckReport;
use super::by_merging::chances;
use crate::question::Question;
use crate::replay::Replay;
use crate::sites::FindingKey;
use crate::{Error, Runner};

#[derive(Clone, Debug)]
pub struct BrokenPrecondition {
    /// The one that the finding's first case breaks, then any others that it takes to rule it out.
    pub at: Vec<Location>,
    /// That no input has the finding once those are assumed. `None` for the assertion's own failure.
    pub proof: Option<Proof>,
}

struct Attributor<'a> {
    guarded: Problem<'a>,
    program: &'a Program,
    /// In each encoding, where each call meets each precondition.
    met: BTreeMap<ListBound, Vec<(Span, Term)>>,
}

pub(crate) fn attribute(
    question: &mut Question,
    report: &mut CheckReport,
    guarded: &Program,
) -> Result<(), Error> {
    let problem = question.problem;
    let is_callees = |span: Span| {
        let has = |program: &Program| program.assumptions.iter().any(|it| it.span == span);
        has(guarded) && !has(problem.program)
    };
    let (mut runner, mut suspects) = (Runner::screening(guarded), Vec::new());
    for finding in &mut report.findings {
        let case = &finding.witnesses[0].case;
        match finding.key {
            Some(FindingKey::Operation(FailureKind::Assertion, span)) if is_callees(span) => {
                let at = vec![guarded.sources.locate(span)];
                finding.broken_precondition = Some(BrokenPrecondition { at, proof: None });
            }
            Some(key) if matches!(runner.rerun(case, &case.inputs), Replay::Excluded) => {
                let broken = runner.excluded_by().filter(|&span| is_callees(span));
                suspects.extend(broken.map(|span| (finding, key, span)));
            }
            _ => {}
        }
    }
    if suspects.is_empty() {
        return Ok(());
    }
    let guarded = Problem { program: guarded, ..problem };
    let mut attributor = Attributor { guarded, program: problem.program, met: BTreeMap::new() };
    question.with_encodings(|encodings| {
        for (finding, key, span) in suspects.into_iter().take_while(|_| !problem.must_stop()) {
            finding.broken_precondition = attributor.cause(encodings, key, span);
        }
    })
}

impl Attributor<'_> {
    fn cause(
        &mut self,
        encodings: &mut Encodings,
        key: FindingKey,
        broken: Span,
    ) -> Option<BrokenPrecondition> {
        let mut assumed = vec![broken];
        let mut proof = self.rule_out(encodings, ListBound::Short, key, &mut assumed)?;
        if proof.is_bounded() {
            let mut wider = assumed.clone();
            proof = match self.rule_out(encodings, ListBound::Any, key, &mut wider) {
                Some(proof) => {
                    assumed = wider;
                    proof
                }
                None => self.rule_out(encodings, ListBound::Full, key, &mut assumed)?,
            };
        }
        let at =
            assumed.into_iter().map(|span| self.guarded.program.sources.locate(span)).collect();
        Some(BrokenPrecondition { at, proof: Some(proof) })
    }

    /// Adds to `assumed` the first precondition that each further input with the finding breaks.
    fn rule_out(
        &mut self,
        encodings: &mut Encodings,
        bound: ListBound,
        key: FindingKey,
        assumed: &mut Vec<Span>,
    ) -> Option<Proof> {
        let encoding = encodings.get(bound).ok()?;
        if !self.met.contains_key(&bound) {
            let formula = encoding.merge_mutant(&self.guarded).ok()?;
            let spans = formula.assumptions.iter().map(|&id| self.guarded.program[id].span);
            let is_callees = |span: Span| self.program.assumptions.iter().all(|it| it.span != span);
            let met = spans.zip(formula.accepted).filter(|it| is_callees(it.0)).collect();
            self.met.insert(bound, met);
        }
        let met = &self.met[&bound];
        let chances = chances(encoding, self.program, &key.site(self.program), |it| it == key);
        loop {
            let goals: Vec<Term> =
                met.iter().filter(|it| assumed.contains(&it.0)).map(|it| it.1).collect();
            match encoding.roughly(Effort::Low, |it| it.decide_chances(&chances, &goals)) {
                Decision::Found(_) => {
                    let mut others = met.iter().filter(|it| !assumed.contains(&it.0));
                    let broken = others.find(|it| !encoding.prover.holds(it.1))?.0;
                    assumed.push(broken);
                }
                other => return other.into_proof(),
            }
        }
    }
}
