//! `diff` for dynamic programs: a check of one program that runs both, and asserts that they agree.

use casuist_core::Datum;
use casuist_core::ir::Program;
use casuist_search::Candidate;

use crate::run::{NOT_CONFIRMED, Replay};
use crate::{
    Case, DiffReport, DiffVerdict, Difference, Error, Open, Options, Runner, Strategy, Verdict,
    check,
};

/// `for_new` rewrites an input of the old version for the new one.
pub fn diff_joined(
    joined: &Program,
    [old, new]: [&Program; 2],
    for_new: impl Fn(&[Datum]) -> Vec<Datum>,
    options: &Options,
) -> Result<DiffReport, Error> {
    let report = check(joined, &Options { strategy: Strategy::Narrow, ..options.clone() })?;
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
    let witnesses = report.findings.iter().flat_map(|finding| &finding.witnesses);
    let differences: Vec<_> = witnesses.filter_map(|it| confirm(&it.case.inputs)).collect();
    let mut scope = report.scope;
    let verdict = match report.verdict {
        Verdict::Proved => DiffVerdict::Same,
        Verdict::Bounded => DiffVerdict::Bounded,
        Verdict::Unknown => DiffVerdict::Unknown,
        _ if differences.is_empty() => {
            let at = joined.sources.locate(joined.signature.span);
            scope.open.push(Open { at, reason: NOT_CONFIRMED.into() });
            DiffVerdict::Unknown
        }
        _ => {
            scope.open.clear();
            DiffVerdict::Different
        }
    };
    Ok(DiffReport { verdict, differences, notes: Vec::new(), scope })
}

fn replay(program: &Program, inputs: Vec<Datum>) -> Option<Case> {
    match Runner::screening(program).replay(Candidate { inputs, calls: Vec::new() }) {
        Replay::Ran(case, _) => Some(case),
        _ => None,
    }
}
