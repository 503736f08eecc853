//! The inputs for which a finding is accepted, and whether it now occurs for any other.
//!
//! An accepted input is one that failed when it was accepted, at that site or at an earlier one.

mod dependencies;
mod expression;
mod roots;

use std::cell::OnceCell;

use casuist_machine::Hazard;
use casuist_search::merge::{Decision, Encoding, Encodings, Event, Example, ListBound};
use casuist_search::{Evidence, Problem};
use casuist_smt::{Effort, Model, Term};

use super::by_merging::chances;
use crate::question::{Question, undecided};
use crate::replay::Replay;
use crate::sites::FindingKey;
use crate::{CheckReport, Error, Finding, Outcome, Runner, Witness};

/// The inputs on which one entry had one finding, in a form that outlives its source.
#[derive(Clone, Debug, Default)]
pub struct AcceptedInputs {
    /// The site's guard, over inputs by name. `None` if it cannot be written.
    pub condition: Option<String>,
    /// The preconditions, written likewise.
    pub given: Vec<String>,
    /// Of the code that the site depends on, and then of each precondition and fixed input.
    pub digests: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judgement {
    /// No input was accepted for it.
    New,
    /// Its witness is an input that was not accepted.
    Wider,
    /// What it depends on has changed, and no condition says which inputs were accepted.
    Changed,
    /// No other input has it, under the conditions of the outcome.
    Accepted,
}

/// One for each finding.
pub(crate) fn accept(
    question: &mut Question,
    findings: &[Finding],
) -> Result<Vec<AcceptedInputs>, Error> {
    let problem = question.problem;
    let (mut all, of_all_code) = (Vec::new(), OnceCell::new());
    for key in findings.iter().map(key_of) {
        if problem.must_stop() {
            let digests = of_all_code.get_or_init(|| dependencies::digests(&problem, None)).clone();
            all.push(AcceptedInputs { digests, ..AcceptedInputs::default() });
            continue;
        }
        let write = |encodings: &mut Encodings| {
            [ListBound::Any, ListBound::Full].into_iter().find_map(|bound| {
                let encoding = encodings.get(bound).ok()?;
                let guard = guard(encoding, &problem, key);
                expression::write(encoding, problem.program, guard)
            })
        };
        let can_write = !problem.program.kind.is_dynamic();
        let written = if can_write { question.with_encodings(write)? } else { None };
        let (condition, given) = written.unzip();
        let digests = dependencies::digests(&problem, Some(key));
        all.push(AcceptedInputs { condition, given: given.unwrap_or_default(), digests });
    }
    Ok(all)
}

/// `accepted` has an element for each finding. What a judgement rests on joins the outcome.
pub(crate) fn judge(
    question: &mut Question,
    report: &mut CheckReport,
    accepted: &[Vec<AcceptedInputs>],
) -> Result<Vec<Judgement>, Error> {
    let problem = question.problem;
    let (mut evidence, mut judgements) = (report.outcome.clone().into_evidence(), Vec::new());
    let of_all_code = OnceCell::new();
    // No digest covers what a command answers, so a condition is asked wherever there is one.
    let has_commands = problem.program.externals.iter().any(|it| it.answerer.is_some());
    for (finding, accepted) in report.findings.iter_mut().zip(accepted) {
        let key = key_of(finding);
        let is_unchanged = |digests: &[String]| {
            // A further precondition only takes inputs away.
            accepted.iter().filter(|it| !has_commands || it.condition.is_none()).any(|it| {
                it.digests.first() == digests.first()
                    && it.digests.iter().all(|digest| digests.contains(digest))
            })
        };
        judgements.push(if accepted.is_empty() {
            Judgement::New
        } else if is_unchanged(of_all_code.get_or_init(|| dependencies::digests(&problem, None))) {
            Judgement::Accepted
        } else if problem.must_stop() {
            evidence = evidence.and(unjudged(&problem, key, problem.stop_reason()));
            Judgement::Accepted
        } else if is_unchanged(&dependencies::digests(&problem, Some(key))) {
            Judgement::Accepted
        } else if problem.program.kind.is_dynamic() {
            Judgement::Changed
        } else {
            match question.with_encodings(|it| Outside { problem, key, accepted }.search(it))? {
                Answer::NoCondition => Judgement::Changed,
                Answer::Found(witness) => {
                    (finding.witnesses, finding.needs_odd_fact) = (vec![*witness], None);
                    Judgement::Wider
                }
                Answer::NotFound(more) => {
                    evidence = evidence.and(more);
                    Judgement::Accepted
                }
            }
        });
    }
    if !report.findings.is_empty() {
        report.outcome = Outcome::new(true, evidence, report.outcome.stats.clone());
    }
    Ok(judgements)
}

fn key_of(finding: &Finding) -> FindingKey {
    finding.key.expect("it is a finding of `check`")
}

/// Where a run has the finding, unless it fails before.
fn guard(encoding: &mut Encoding, problem: &Problem, key: FindingKey) -> Term {
    let chances = chances(encoding, problem.program, &key.site(problem.program), |it| it == key);
    encoding.takes(&chances, |hazard| matches!(hazard, Hazard::TooLong(_) | Hazard::Unknown(_)))
}

/// The search for an input that has the finding, and meets no accepted condition.
struct Outside<'a> {
    problem: Problem<'a>,
    key: FindingKey,
    accepted: &'a [AcceptedInputs],
}

enum Answer {
    NoCondition,
    Found(Box<Witness>),
    NotFound(Evidence),
}

impl Outside<'_> {
    fn search(&self, encodings: &mut Encodings) -> Answer {
        if !encodings.is_exact()
            && let Ok(summarised) = encodings.get(ListBound::Any)
            && let Some(outside) = self.outside(summarised)
            && let Some(proof) =
                summarised.roughly(Effort::Normal, |it| self.decide(it, outside)).into_proof()
        {
            return Answer::NotFound(proof.into());
        }
        let encoding = match encodings.get(ListBound::Full) {
            Ok(encoding) => encoding,
            Err(why) => return self.open(why.to_string()),
        };
        let Some(outside) = self.outside(encoding) else { return Answer::NoCondition };
        encoding.prover.effort = Effort::Maximal;
        let decision = self.decide(encoding, outside);
        encoding.prover.effort = Effort::Normal;
        match decision {
            Decision::Found(model) => self.witness(encodings, &model, outside),
            Decision::Refuted(evidence) => Answer::NotFound(evidence),
            Decision::Undecided(why) => self.open(undecided(&self.problem, why)),
        }
    }

    /// `None` if no condition can be read for the entry's inputs as they are now.
    fn outside(&self, encoding: &mut Encoding) -> Option<Term> {
        let read = |it: &AcceptedInputs| {
            expression::read(encoding, self.problem.program, it.condition.as_ref()?, &it.given)
        };
        let regions: Vec<Term> = self.accepted.iter().filter_map(read).collect();
        (!regions.is_empty()).then(|| !encoding.prover.cx.terms.any(&regions))
    }

    fn decide(&self, encoding: &mut Encoding, outside: Term) -> Decision {
        let program = self.problem.program;
        let chances = chances(encoding, program, &self.key.site(program), |it| it == self.key);
        encoding.decide_chances(&chances, &[outside])
    }

    /// Of the full encoding's last model.
    fn witness(&self, encodings: &mut Encodings, model: &Model, outside: Term) -> Answer {
        let (program, key, bound) = (self.problem.program, self.key, ListBound::Full);
        let encoding = encodings.get(bound).expect("it has just been searched");
        let candidate = encoding.candidate(&self.problem, None);
        let case = match Runner::screening(program).replay(candidate.clone()) {
            Replay::Ran(case, Some(failure)) if FindingKey::all_of(&failure).contains(&key) => {
                case.narrowed(program, key, &failure)
            }
            replay => return self.open(replay.doubt()),
        };
        let chances = |it: &mut Encoding| chances(it, program, &key.site(program), |it| it == key);
        let event = Event { chances: &chances, or_fails_first: true };
        let example = Example { bound, model, candidate: &candidate, old_inputs: &[] };
        let when = encodings.explain(event, example, outside).when;
        Answer::Found(Witness { when, ..Witness::unexplained(case) }.into())
    }

    fn open(&self, why: String) -> Answer {
        Answer::NotFound(unjudged(&self.problem, self.key, &why))
    }
}

fn unjudged(problem: &Problem, key: FindingKey, why: &str) -> Evidence {
    let reason = format!("whether only accepted inputs fail here is not known: {why}");
    Evidence::open(problem, key.site(problem.program).span(problem.program), reason)
}
