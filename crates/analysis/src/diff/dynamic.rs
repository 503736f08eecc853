//! `diff` for dynamic programs: a check of one program that runs both, and asserts that they agree.

use casuist_core::Datum;
use casuist_core::ir::Program;
use casuist_search::{Candidate, Evidence};

use crate::question::{Cache, Question};
use crate::replay::NOT_CONFIRMED;
use crate::{Case, DiffReport, Difference, Error, Options, Outcome, Runner, Strategy, check};

/// `for_new` rewrites an input of the old version for the new one.
pub fn diff_joined(
    joined: &Program,
    [old, new]: [&Program; 2],
    for_new: impl Fn(&[Datum]) -> Vec<Datum>,
    options: &Options,
) -> Result<DiffReport, Error> {
    let confirm = |inputs: &[Datum]| {
        let (old, new) = (replay(old, inputs.to_vec())?, replay(new, for_new(inputs))?);
        (old.outcome.as_ref().ok() != new.outcome.as_ref().ok()).then(|| Difference {
            inputs_that_matter: (0..inputs.len()).collect(),
            old,
            new,
            accepted: [true; 2],
            rules: Default::default(),
            when: None,
        })
    };
    let options = Options { strategy: Strategy::Narrow, ..options.clone() };
    Question::ask(joined, &options, &mut Cache::default(), true, |question| {
        let report = check::check(question)?;
        let witnesses = report.findings.iter().flat_map(|finding| &finding.witnesses);
        let differences: Vec<_> = witnesses.filter_map(|it| confirm(&it.case.inputs)).collect();
        let stats = report.outcome.stats.clone();
        let mut evidence = report.outcome.into_evidence();
        if !differences.is_empty() {
            evidence = Evidence::none(&question.problem);
        } else if !report.findings.is_empty() {
            evidence =
                evidence.leaving_open(joined.sources.locate(joined.signature.span), NOT_CONFIRMED);
        }
        let outcome = Outcome::new(!differences.is_empty(), evidence, stats);
        Ok(DiffReport {
            outcome,
            differences,
            effects: Vec::new(),
            notes: Vec::new(),
            changed_interface: Vec::new(),
        })
    })
}

fn replay(program: &Program, inputs: Vec<Datum>) -> Option<Case> {
    Runner::screening(program).replay(Candidate { inputs, calls: Vec::new() }).into_case()
}
