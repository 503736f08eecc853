//! The claims of `mutate`.

use casuist_analysis::{Case, Fate, Options, Runner, Share, Strategy, Test};

use super::oracle::{Oracle, calls_of, run_all, run_with};
use crate::harness::{Tally, analysis};

pub fn test(oracle: &Oracle, tally: &mut Tally) {
    let options = Options { max_cases: Some(5), ..oracle.options(Strategy::Auto) };
    let mut runner = Runner::new(&oracle.program);
    let suite: Vec<Case> =
        oracle.runs.iter().filter_map(|run| runner.run(&run.inputs, &[]).ok()).take(2).collect();
    let tests: Vec<Test> = suite.iter().cloned().map(Test::from).collect();
    let report = analysis(&oracle.program).mutate(Some(&tests), Share::WHOLE, &options).unwrap();
    let sample: Vec<_> = oracle.runs.iter().map(|run| run.inputs.clone()).collect();
    for mutant in &report.mutants {
        let (planted, name) =
            (mutant.planted_in(&oracle.real).unwrap(), (&mutant.mutation, &mutant.at));
        let both = |case: &Case| {
            [&oracle.real, &planted].map(|it| {
                run_with(it, std::slice::from_ref(&case.inputs), &calls_of(case)).remove(0)
            })
        };
        let tells_apart = |case: &Case| {
            let [ours, theirs] = both(case);
            (ours.outcome, ours.calls) != (theirs.outcome, theirs.calls)
        };
        match &mutant.fate {
            Fate::Equivalent(proof) => {
                tally.note("mutate: equivalent");
                for (ours, theirs) in oracle.runs.iter().zip(run_all(&planted, &sample)) {
                    let is_claimed =
                        ours.is_accepted && oracle.is_within(proof.conditions(), &ours.inputs);
                    let is_same = (&ours.outcome, &ours.calls) == (&theirs.outcome, &theirs.calls);
                    assert!(!is_claimed || is_same, "{:?} tells {name:?} apart", ours.inputs);
                }
            }
            Fate::KilledBySuite(index) => {
                tally.note("mutate: killed");
                assert!(tells_apart(&suite[*index]), "the suite does not notice {name:?}");
            }
            Fate::KilledByCheck(case) => {
                tally.note("mutate: killed");
                let [_, run] = both(case);
                let fails = run.outcome.is_err() || run.calls.iter().any(Result::is_err);
                assert!(fails, "{name:?} does not fail");
            }
            Fate::Survives(case) => {
                tally.note("mutate: survives");
                assert!(tells_apart(case), "the case for {name:?} does not notice it");
            }
            Fate::Open(_) => tally.note("mutate: unknown"),
        }
    }
}
