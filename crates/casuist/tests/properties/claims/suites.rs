//! The claims of `tests`.

use std::collections::BTreeSet;
use std::sync::Mutex;

use casuist_analysis::{Case, Conditions, Cover, Fate, Options, Share, Strategy, Test};

use super::oracle::{Oracle, calls_of, run_all, run_with};
use crate::harness::{Tally, analysis};

pub fn test(oracle: &Oracle, tally: &mut Tally) {
    let covered = Mutex::new(BTreeSet::new());
    let (real, cases) = (&oracle.real, Mutex::new(Vec::new()));
    let keep = |case: &Case| {
        let run = run_with(real, std::slice::from_ref(&case.inputs), &calls_of(case)).remove(0);
        assert!(run.is_accepted && run.outcome == case.outcome.clone().map_err(|fault| fault.kind));
        covered.lock().unwrap().extend(run.sides);
        cases.lock().unwrap().push(case.clone());
        Ok(())
    };
    let cover = [Cover::Rules, Cover::Boundaries][oracle.seed as usize % 2];
    let report =
        analysis(&oracle.program).tests(cover, &keep, &oracle.options(Strategy::Auto)).unwrap();
    let runs: Vec<_> = oracle.runs_within(report.outcome.conditions()).collect();
    for goal in &report.unreachable {
        tally.note("tests: unreachable");
        let (side, is_hidden) =
            ((goal.at.start, goal.at.end, goal.what.clone()), goal.at.text().contains("hidden of"));
        for run in &runs {
            assert!(
                !(run.sides.contains(&side) || is_hidden && run.outcome.is_ok()),
                "{:?} covers {goal:?}",
                run.inputs
            );
        }
    }
    if !report.outcome.is_complete() {
        return tally.note("tests: unknown");
    }
    tally.note("tests: complete");
    let covered = covered.into_inner().unwrap();
    if cover == Cover::Boundaries {
        test_slips(oracle, &cases.into_inner().unwrap(), report.outcome.conditions(), tally);
    }
    for run in runs {
        // A rule without a condition has no such point.
        let missed = run
            .sides
            .iter()
            .find(|side| side.2 != "the rule's condition is false" && !covered.contains(side));
        assert!(missed.is_none(), "{:?} covers {missed:?}, and the suite does not", run.inputs);
    }
}

/// A complete suite of boundaries notices every slip that any input does.
fn test_slips(oracle: &Oracle, suite: &[Case], conditions: &Conditions, tally: &mut Tally) {
    let options = Options { max_cases: Some(12), ..oracle.options(Strategy::Auto) };
    let tests: Vec<Test> = suite.iter().cloned().map(Test::from).collect();
    let report = analysis(&oracle.program).mutate(Some(&tests), Share::WHOLE, &options).unwrap();
    tally.note("tests: every slip is noticed");
    let (inputs, runs): (Vec<_>, Vec<_>) =
        oracle.runs_within(conditions).map(|it| (it.inputs.clone(), it)).unzip();
    for mutant in report.mutants.iter().filter(|it| !matches!(it.fate, Fate::KilledBySuite(_))) {
        let planted = mutant.planted_in(&oracle.real).unwrap();
        let notices = |case: &Case| {
            let [ours, theirs] = [&oracle.real, &planted].map(|it| {
                run_with(it, std::slice::from_ref(&case.inputs), &calls_of(case)).remove(0)
            });
            (ours.outcome, ours.calls) != (theirs.outcome, theirs.calls)
        };
        if suite.iter().any(notices) {
            continue;
        }
        for (ours, theirs) in runs.iter().zip(run_all(&planted, &inputs)) {
            let is_same = (&ours.outcome, &ours.calls) == (&theirs.outcome, &theirs.calls);
            assert!(
                is_same,
                "only {:?} notices `{}` at {}",
                ours.inputs, mutant.mutation, mutant.at
            );
        }
    }
}
