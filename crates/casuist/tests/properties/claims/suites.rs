//! The claims of `tests`.

use std::collections::BTreeSet;
use std::sync::Mutex;

use casuist_analysis::{Case, Cover, Strategy};

use super::oracle::{Oracle, calls_of, run_with};
use crate::harness::{Tally, analysis};

pub fn test(oracle: &Oracle, tally: &mut Tally) {
    let covered = Mutex::new(BTreeSet::new());
    let real = &oracle.real;
    let keep = |case: &Case| {
        let run = run_with(real, std::slice::from_ref(&case.inputs), &calls_of(case)).remove(0);
        assert!(run.is_accepted && run.outcome == case.outcome.clone().map_err(|fault| fault.kind));
        covered.lock().unwrap().extend(run.sides);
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
    for run in runs {
        // A rule without a condition has no such point.
        let missed = run
            .sides
            .iter()
            .find(|side| side.2 != "the rule's condition is false" && !covered.contains(side));
        assert!(missed.is_none(), "{:?} covers {missed:?}, and the suite does not", run.inputs);
    }
}
