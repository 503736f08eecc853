//! `check` for a dynamic program: replays what the searches for failures propose.

use std::cell::RefCell;

use casuist_core::{Datum, FailureKind};
use casuist_search::failures::{self, FailureKey, Judge, Replayed};
use casuist_search::scheduler::Need;
use casuist_search::{Candidate, Evidence};

use super::Findings;
use crate::question::Question;
use crate::replay::{MAX_CANDIDATE_STEPS, NOT_CONFIRMED, Replay};
use crate::sites::FindingKey;
use crate::{Runner, strategy};

pub(super) fn check(question: &mut Question, findings: &Findings) -> Evidence {
    let problem = &question.problem;
    problem.monitor.begin(None);
    let judge = FailureJudge { findings, runner: Runner::screening(problem.program).into() };
    let (evidence, work) =
        failures::search(problem, &judge, strategy::plan(question.options.strategy));
    question.work += work;
    evidence
}

struct FailureJudge<'a> {
    findings: &'a Findings<'a>,
    runner: RefCell<Runner<'a>>,
}

impl Judge for FailureJudge<'_> {
    fn replay(&self, stream: Datum, expected: FailureKey, max_steps: u64) -> Replayed {
        let mut runner = self.runner.borrow_mut();
        runner.limit_steps(max_steps);
        match runner.replay(Candidate { inputs: vec![stream], calls: Vec::new() }) {
            Replay::Ran(case, Some(failure)) => {
                self.findings.record(&case, &failure);
                if self.is_settled(expected) { Replayed::Hit } else { Replayed::Missed }
            }
            Replay::Stuck(_) => Replayed::TooLong,
            _ => Replayed::Missed,
        }
    }

    fn confirm(&self, notes: &[Datum], expected: FailureKey) -> Result<(), String> {
        let (mut runner, mut doubt) = (self.runner.borrow_mut(), NOT_CONFIRMED.to_owned());
        let entry = self.findings.problem.program.signature.span;
        runner.limit_steps(MAX_CANDIDATE_STEPS);
        for candidate in runner.candidates(notes) {
            match runner.replay(candidate) {
                // What fails in the client's own text is placed at the entry, and may be its own fault.
                Replay::Ran(case, Some(failure))
                    if failure.span != entry
                        || failure.kind == FailureKind::Contract
                        || (failure.span, failure.kind) == expected =>
                {
                    self.findings.record(&case, &failure);
                }
                stuck @ Replay::Stuck(_) => doubt = stuck.doubt(),
                _ => {}
            }
            if self.is_settled(expected) {
                return Ok(());
            }
        }
        Err(doubt)
    }

    fn is_settled(&self, (span, kind): FailureKey) -> bool {
        self.findings.has(FindingKey::Operation(kind, span))
    }

    fn need(&self) -> Need {
        if self.findings.keys().is_empty() { Need::More } else { Need::Little }
    }
}
