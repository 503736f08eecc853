//! The program as it is written, against which each mutant is measured.

use casuist_core::ir::Program;
use casuist_machine::Hazard;
use casuist_search::merge::{Decision, Encoding, Encodings, Formula, ListBound, Matching};
use casuist_search::{Candidate, Problem};
use casuist_smt::{Answer, Effort, Term};
use rustc_hash::FxHashSet;

use crate::diff::agree;
use crate::mutations::{Footprint, Mutation, links};
use crate::question::undecided;
use crate::replay::{NOT_CONFIRMED, Replay};
use crate::sites::{FindingKey, condition_for};
use crate::{Case, Fate, Runner, Test};

/// An input of the suite, with the original's run of it.
type Recorded = (Candidate, Case, Footprint);

pub(super) struct Original<'a> {
    problem: Problem<'a>,
    matching: Matching,
    /// What `check` already reports, and so would not notice.
    findings: Vec<FindingKey>,
    /// Each test, with the original's result for each of its inputs.
    suite: Vec<(&'a Test, Vec<Recorded>)>,
}

impl<'a> Original<'a> {
    pub(super) fn new(
        problem: Problem<'a>,
        findings: Vec<FindingKey>,
        suite: &'a [Test],
    ) -> Original<'a> {
        let (signature, mut runner) =
            (&problem.program.signature, Runner::observing(problem.program));
        let mut replay = |case: &Case| {
            let candidate = runner.candidate_of(case);
            let case = runner.replay(candidate.clone()).into_case()?;
            let footprint = Footprint::of(&case, runner.trace());
            Some((candidate, case, footprint))
        };
        let suite = suite
            .iter()
            .map(|it| (it, it.cases.iter().filter_map(&mut replay).collect()))
            .collect();
        Original { problem, matching: Matching::new(signature, signature, &[]), findings, suite }
    }

    pub(super) fn fate(
        &self,
        encodings: &mut Encodings,
        mutation: &Mutation,
        mutant: &Program,
        effort: Effort,
    ) -> Fate {
        let mut runner = Runner::new(mutant);
        let mut differs = |(candidate, expected, footprint): &Recorded| {
            let case = footprint.may_notice(mutation).then(|| runner.replay(candidate.clone()));
            case.and_then(Replay::into_case).is_some_and(|it| !agree(&self.matching, expected, &it))
        };
        let noticed = self.suite.iter().position(|(test, runs)| {
            test.asserts_against(mutation).unwrap_or_else(|| runs.iter().any(&mut differs))
        });
        if let Some(index) = noticed {
            let mut inputs = self.suite[index].1.iter().map(|run| run.0.clone());
            let mut new_failure = inputs.find_map(|it| self.new_failure(mutant, it));
            // A changed number seldom makes a failure, and a law may hold thousands.
            if new_failure.is_none() && !mutation.kind.is_of_value() {
                new_failure = self.find_new_failure(encodings, ListBound::Short, mutant);
            }
            return new_failure.map_or(Fate::KilledBySuite(index), Fate::KilledByCheck);
        }
        let short = self.compare(encodings, ListBound::Short, mutation, mutant, effort);
        match short {
            _ if encodings.is_exact() => short,
            Fate::KilledByCheck(_) => short,
            Fate::Open(_) if effort < Effort::Normal => short,
            // `check` tries longer lists too.
            Fate::Survives(_) => self
                .find_new_failure(encodings, ListBound::Full, mutant)
                .map_or(short, Fate::KilledByCheck),
            _ => match self.compare(encodings, ListBound::Any, mutation, mutant, Effort::Normal) {
                equivalent @ Fate::Equivalent(_) => equivalent,
                _ => self.compare(encodings, ListBound::Full, mutation, mutant, effort),
            },
        }
    }

    /// The fate in one encoding of a mutant that the suite does not notice.
    fn compare(
        &self,
        encodings: &mut Encodings,
        bound: ListBound,
        mutation: &Mutation,
        mutant: &Program,
        effort: Effort,
    ) -> Fate {
        let program = self.problem.program;
        let (encoding, formula) = match self.merge(encodings, bound, mutant) {
            Ok(merged) => merged,
            Err(why) => return Fate::Open(why),
        };
        let (links, before) = (links(encoding, &mutation.points), encoding.prover.effort);
        encoding.prover.effort = effort;
        let decision = encoding.decide_mutant(&self.matching, [program, mutant], &formula, links);
        encoding.prover.effort = before;
        match decision {
            Decision::Undecided(why) => return Fate::Open(undecided(&self.problem, why)),
            Decision::Refuted(evidence) => {
                let open = evidence.conditions().open.first();
                let why = open.map_or(NOT_CONFIRMED, |open| &open.reason);
                return evidence.proof().map_or_else(|| Fate::Open(why.into()), Fate::Equivalent);
            }
            Decision::Found(_) if encoding.prover.cx.list_bounds.has_summaries() => {
                return Fate::Open("a summary gives no witness".into());
            }
            Decision::Found(_) => {}
        }
        let candidate = encoding.candidate(&self.problem, Some(&formula));
        match [Runner::screening(program), Runner::new(mutant)]
            .map(|mut it| it.replay(candidate.clone()))
        {
            [Replay::Ran(ours, _), Replay::Ran(theirs, _)]
                if !agree(&self.matching, &ours, &theirs) =>
            {
                let new_failure = self.new_failure(mutant, candidate);
                let new_failure =
                    new_failure.or_else(|| self.find_new_failure_in(encoding, mutant, &formula));
                new_failure.map_or(Fate::Survives(ours), Fate::KilledByCheck)
            }
            [stuck @ Replay::Stuck(_), _] | [_, stuck @ Replay::Stuck(_)] => {
                Fate::Open(stuck.doubt())
            }
            _ => Fate::Open(NOT_CONFIRMED.into()),
        }
    }

    fn merge<'e>(
        &self,
        encodings: &'e mut Encodings,
        bound: ListBound,
        mutant: &Program,
    ) -> Result<(&'e mut Encoding, Formula), String> {
        let encoding = encodings.get(bound).map_err(|why| why.to_string())?;
        let formula = encoding.merge_mutant(&Problem { program: mutant, ..self.problem });
        Ok((encoding, formula.map_err(|why| why.to_string())?))
    }

    /// The mutant's case, if it fails in a way that `check` does not already report.
    fn new_failure(&self, mutant: &Program, candidate: Candidate) -> Option<Case> {
        let Replay::Ran(case, Some(failure)) = Runner::screening(mutant).replay(candidate.clone())
        else {
            return None;
        };
        let mut keys = FindingKey::all_of(&failure);
        keys.retain(|key| !self.findings.contains(key));
        // The known findings were looked for only briefly.
        if let Some(Replay::Ran(_, Some(own))) =
            keys.first().map(|_| Runner::screening(self.problem.program).replay(candidate))
        {
            keys.retain(|key| !FindingKey::all_of(&own).contains(key));
        }
        (!keys.is_empty()).then_some(case)
    }

    fn find_new_failure(
        &self,
        encodings: &mut Encodings,
        bound: ListBound,
        mutant: &Program,
    ) -> Option<Case> {
        let (encoding, formula) = self.merge(encodings, bound, mutant).ok()?;
        self.find_new_failure_in(encoding, mutant, &formula)
    }

    /// Asks about the failure sites that the mutation has changed.
    fn find_new_failure_in(
        &self,
        encoding: &mut Encoding,
        mutant: &Program,
        formula: &Formula,
    ) -> Option<Case> {
        let unchanged: FxHashSet<Term> =
            encoding.formula.hazards.iter().map(|it| it.condition).collect();
        formula.hazards.iter().enumerate().find_map(|(index, guarded)| {
            if unchanged.contains(&guarded.condition) || !matches!(guarded.hazard, Hazard::Fails(_))
            {
                return None;
            }
            let (prover, is_new) = (&mut encoding.prover, |key| !self.findings.contains(&key));
            let goal =
                condition_for(&mut prover.cx.terms, guarded.condition, &guarded.hazard, is_new);
            let effort = std::mem::replace(&mut prover.effort, Effort::Low);
            let answer = prover.find_avoiding(&[goal], &formula.hazards[..index]);
            prover.effort = effort;
            let Answer::Possible(_) = answer else { return None };
            self.new_failure(mutant, encoding.candidate(&self.problem, Some(formula)))
        })
    }
}
