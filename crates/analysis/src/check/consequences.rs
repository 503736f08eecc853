//! The findings that only follow from breaking the precondition of a called scope.
//!
//! Catala tests a scope's assertions after its variables, so one broken precondition can show as
//! many gaps. The entry is merged once more, with those preconditions assumed where each call begins.

use std::collections::BTreeMap;

use casuist_core::ir::{AssumptionId, Program};
use casuist_core::{FailureKind, Location, Span};
use casuist_search::merge::{Chance, Decision, Encoding, Encodings, ListBound};
use casuist_search::{Problem, Proof};
use casuist_smt::{Effort, Term};
use rustc_hash::FxHashMap;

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
    tests: BTreeMap<ListBound, Vec<Test>>,
    /// The preconditions for which a proof at every length has failed, and would again.
    only_bounded: Vec<Span>,
}

/// One call's test of one precondition.
struct Test {
    span: Span,
    /// Where it holds, or the run does not get to it.
    met: Term,
    /// Where it is false, of the runs that get to it.
    excluded: Term,
    /// A run of the entry that is past so many of its hazards gets to it.
    reached_after: Option<usize>,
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
    let (tests, only_bounded) = Default::default();
    let mut attributor = Attributor { guarded, program: problem.program, tests, only_bounded };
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
        let mut bounds = [ListBound::Any, ListBound::Full].into_iter();
        let local = bounds.find_map(|it| self.rule_out_locally(encodings, it, key, broken));
        let is_widest = local.is_some();
        let mut proof = match local {
            Some(proof) => proof,
            None => self.rule_out(encodings, ListBound::Short, key, &mut assumed)?,
        };
        if proof.is_bounded() && !(is_widest && self.only_bounded.contains(&broken)) {
            let mut wider = assumed.clone();
            match self.rule_out(encodings, ListBound::Any, key, &mut wider) {
                Some(whole) => (proof, assumed) = (whole, wider),
                None if is_widest => self.only_bounded.push(broken),
                None => proof = self.rule_out(encodings, ListBound::Full, key, &mut assumed)?,
            }
        }
        let at =
            assumed.into_iter().map(|span| self.guarded.program.sources.locate(span)).collect();
        Some(BrokenPrecondition { at, proof: Some(proof) })
    }

    fn tests(&mut self, encoding: &mut Encoding, bound: ListBound) -> Option<&[Test]> {
        if !self.tests.contains_key(&bound) {
            let guarded = encoding.merge_mutant(&self.guarded).ok()?;
            let own = encoding.formula.hazards.iter().enumerate().rev();
            let own: FxHashMap<Term, usize> = own.map(|(at, it)| (it.condition, at + 1)).collect();
            let test = |(at, &id): (usize, &AssumptionId)| {
                let (excluded, before) = guarded.exclusions[at];
                let mut earlier = guarded.hazards[..before].iter();
                Test {
                    span: self.guarded.program[id].span,
                    met: guarded.accepted[at],
                    excluded,
                    reached_after: earlier
                        .try_fold(0, |most, it| Some(*own.get(&it.condition)?.max(&most))),
                }
            };
            let is_callees =
                |test: &Test| self.program.assumptions.iter().all(|it| it.span != test.span);
            let tests =
                guarded.assumptions.iter().enumerate().map(test).filter(is_callees).collect();
            self.tests.insert(bound, tests);
        }
        Some(&self.tests[&bound])
    }

    /// A run that takes a chance has passed the earlier hazards, so the query needs none of them.
    fn rule_out_locally(
        &mut self,
        encodings: &mut Encodings,
        bound: ListBound,
        key: FindingKey,
        broken: Span,
    ) -> Option<Proof> {
        let encoding = encodings.get(bound).ok()?;
        let chances = chances(encoding, self.program, &key.site(self.program), |it| it == key);
        let tests = self.tests(encoding, bound)?;
        let with_goals = |chance: Chance| {
            let is_reached =
                |it: &&Test| it.reached_after.is_some_and(|it| it <= chance.hazards_before);
            let reached = tests.iter().filter(|it| it.span == broken).filter(is_reached);
            let goals = reached.map(|it| !it.excluded).collect();
            (chance, goals)
        };
        encoding.refute_chances_locally(&chances.into_iter().map(with_goals).collect::<Vec<_>>())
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
        let met: Vec<_> = self.tests(encoding, bound)?.iter().map(|it| (it.span, it.met)).collect();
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
