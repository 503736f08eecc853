//! Assumptions that are tested in the course of a run, and not before it.
//!
//! A front end tells one by a named landmark with the assumption's span, just after the test.

use std::time::Duration;

use casuist_core::ir::{AssumptionId, Program};
use casuist_core::{Diagnostic, Location};
use casuist_search::Candidate;
use casuist_search::merge::BadPreconditions;

use super::marking::{ARRIVAL, mark};
use super::{Arrival, LineOrName, Target, search};
use crate::replay::Replay;
use crate::{Error, Finding, Options, Runner, Verdict};

/// How long to look for a run that meets an assumption, once an answer rests on it.
const VACUITY_TIME: Duration = Duration::from_secs(2);

/// Each with where a run has met it.
fn tested_midway(program: &Program) -> impl Iterator<Item = (AssumptionId, Target)> {
    (0..).map(AssumptionId).zip(&program.assumptions).filter_map(|(id, assumption)| {
        let mut landmarks = program.landmarks.iter().filter(|it| it.span == assumption.span);
        let place = LineOrName::Name(landmarks.find_map(|it| it.name.as_deref())?.into());
        Some((id, Target::find(program, assumption.span.source, &place)?))
    })
}

/// Fails if no run meets one of them.
pub(crate) fn refuse_vacuous(program: &Program, options: &Options) -> Result<(), Error> {
    let options = Options { timeout: options.timeout.min(VACUITY_TIME), ..options.clone() };
    for (_, met) in tested_midway(program) {
        if let Verdict::Proved(_) = search(program, &met, 1, &options)?.outcome.verdict() {
            let fault = BadPreconditions::Vacuous { may_need_longer_lists: false };
            return Err(Error::of_preconditions(program, fault));
        }
    }
    Ok(())
}

/// Fails if a finding lies within one of them.
pub(crate) fn refuse_failing(program: &Program, findings: &[Finding]) -> Result<(), Error> {
    let faults = || findings.iter().filter_map(|finding| finding.witnesses[0].case.fault());
    for (id, met) in tested_midway(program) {
        let text = program.sources.get(met.span.source);
        let is_within = |at: &Location| std::sync::Arc::ptr_eq(&at.source, text);
        if faults().any(|fault| fault.at.iter().any(is_within)) {
            return Err(Error::of_preconditions(program, BadPreconditions::Failing(id)));
        }
    }
    Ok(())
}

/// Fails if an input got to its target ahead of one of them, and does not go on to meet it.
pub(super) fn refuse_unmet(program: &Program, arrivals: &[Arrival]) -> Result<(), Error> {
    for (_, met) in tested_midway(program) {
        let marked = mark(program, &met);
        let mut runner = Runner::screening(&marked);
        let meets_it = |arrival: &Arrival| {
            let inputs = arrival.witness.case.inputs.clone();
            let replay = runner.replay(Candidate { inputs, calls: Vec::new() });
            matches!(replay, Replay::Ran(_, Some(failure)) if failure.kind == ARRIVAL)
        };
        if !arrivals.iter().all(meets_it) {
            let error =
                Diagnostic::new("this assumption is tested only after the place is reached")
                    .at(program.sources.locate(met.span), "")
                    .with_help("name only bindings that get their values before that");
            return Err(Error::Rejected(error));
        }
    }
    Ok(())
}
