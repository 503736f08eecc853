//! The claims of `check`.

use std::collections::BTreeSet;

use casuist_analysis::{Conditions, Strategy, Verdict, Witness};
use casuist_core::Datum;

use super::oracle::{Oracle, applies, calls_of, run_with};
use crate::brute_force::sites;
use crate::harness::{Tally, analysis, word};

/// None if the law is refused, as no input meets its preconditions.
pub fn test(oracle: &Oracle, tally: &mut Tally) -> Option<()> {
    let strategy =
        if oracle.seed.is_multiple_of(11) { Strategy::Concolic } else { Strategy::Merge };
    let report = analysis(&oracle.program).check(&oracle.options(strategy));
    let is_tried = |run: &&super::oracle::Run| {
        run.inputs
            .iter()
            .zip(&oracle.fixed)
            .all(|(value, fixed)| fixed.as_ref().is_none_or(|it| it == value))
    };
    let report = report
        .inspect_err(|error| {
            assert!(!oracle.runs.iter().filter(is_tried).any(|run| run.is_accepted), "{error}")
        })
        .ok()?;
    let conditions = report.outcome.conditions();
    tally.note(&format!("check: {}", word(&report.outcome)));
    // Listing paths may leave open what merging goes on to refuse.
    let may_be_vacuous = !oracle.runs.iter().filter(is_tried).any(|run| run.is_accepted);
    if strategy == Strategy::Concolic && may_be_vacuous && word(&report.outcome) == "unknown" {
        return None;
    }
    let witnesses = || report.findings.iter().flat_map(|finding| &finding.witnesses);
    let found: BTreeSet<String> =
        witnesses().flat_map(|it| sites(it.case.fault().unwrap())).collect();
    assert_eq!(found.is_empty(), !matches!(report.outcome.verdict(), Verdict::Found));
    if report.outcome.is_complete() {
        tally.note(if found.is_empty() { "check: no failure" } else { "check: no other failure" });
        for run in oracle.runs_within(conditions) {
            assert!(
                run.sites.is_subset(&found),
                "`check` misses {:?} at {:?}",
                run.sites,
                run.inputs
            );
        }
    }
    for dead in &report.dead_rules {
        tally.note("check: dead rule");
        let is_hidden = oracle.law.hides_a_function && dead.at.text().contains("hidden of");
        for run in oracle.runs_within(dead.proof.conditions()) {
            let is_applied =
                run.sides.contains(&applies(&dead.at)) || is_hidden && run.outcome.is_ok();
            assert!(!is_applied, "the dead rule at {} applies to {:?}", dead.at, run.inputs);
        }
    }
    for repeated in &report.repeated_rules {
        tally.note("check: repeated rule");
        for run in oracle.runs_within(repeated.proof.conditions()) {
            let is_alone = !repeated.twins.iter().any(|twin| run.sides.contains(&applies(twin)));
            assert!(
                !(run.sides.contains(&applies(&repeated.at)) && is_alone),
                "{} applies alone to {:?}",
                repeated.at,
                run.inputs
            );
        }
    }
    for finding in &report.findings {
        let Some(proof) = &finding.needs_odd_fact else { continue };
        tally.note("check: needs an odd fact");
        let site = sites(finding.witnesses[0].case.fault().unwrap());
        for run in oracle.runs_within(proof.conditions()).filter(|it| it.sites.is_superset(&site)) {
            assert!(run.inputs.iter().any(has_negative), "{:?} is ordinary", run.inputs);
        }
    }
    witnesses().for_each(|witness| test_witness(oracle, witness, conditions, tally));
    Some(())
}

/// The one odd fact that the inputs of these laws can have.
fn has_negative(value: &Datum) -> bool {
    match value {
        Datum::Number(number) => number.is_negative(),
        Datum::Record(parts) | Datum::List(parts) => parts.iter().any(has_negative),
        Datum::Variant(_, payload) => payload.as_deref().is_some_and(has_negative),
        _ => false,
    }
}

fn test_witness(oracle: &Oracle, witness: &Witness, conditions: &Conditions, tally: &mut Tally) {
    let (case, site) = (&witness.case, sites(witness.case.fault().unwrap()));
    let run = |sample: &[_]| run_with(&oracle.real, sample, &calls_of(case));
    let own = &run(std::slice::from_ref(&case.inputs))[0];
    assert!(own.is_accepted && own.sites.is_superset(&site), "{site:?} does not replay");
    if let Some(when) = &witness.when {
        tally.note("check: when");
        when.is_exact().then(|| tally.note("check: exact when"));
        let (sample, meets): (Vec<_>, Vec<_>) =
            oracle.sorted_by(when, conditions, case).into_iter().unzip();
        for (run, meets) in run(&sample).iter().zip(meets) {
            // A run ends at its first failure, which may come before this one.
            assert!(
                !meets || !run.sites.is_empty(),
                "{when:?} admits {:?}, for {site:?}",
                run.inputs
            );
            assert!(
                meets || !when.is_exact() || !run.sites.is_superset(&site),
                "{when:?} leaves out {:?}",
                run.inputs
            );
        }
    }
    let variations = run(&oracle.variations(&case.inputs, &witness.inputs_that_matter));
    variations.first().inspect(|_| tally.note("check: input does not matter"));
    for run in variations {
        assert!(
            run.sites.is_superset(&site),
            "beyond {:?}, {:?} matters to {site:?}",
            witness.inputs_that_matter,
            run.inputs
        );
    }
}
