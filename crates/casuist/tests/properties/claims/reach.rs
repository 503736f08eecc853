//! The claims of `reach`.

use casuist_analysis::{LineOrName, Strategy, Target, Verdict};

use super::oracle::{Oracle, applies, calls_of, run_with};
use crate::harness::{Tally, analysis, word};

pub fn test(oracle: &Oracle, tally: &mut Tally) {
    let program = &oracle.program;
    let strategy = if oracle.seed.is_multiple_of(3) { Strategy::Concolic } else { Strategy::Merge };
    for rule in
        program.rules.iter().rev().step_by(2).take(3).map(|it| program.sources.locate(it.span))
    {
        let place = LineOrName::Line(rule.line());
        let Some(target) = Target::find(program, program.signature.span.source, &place) else {
            continue;
        };
        let report = analysis(program).reach(&target, 1, &oracle.options(strategy)).unwrap();
        let (conditions, side) = (report.outcome.conditions(), applies(&rule));
        tally.note(&format!("reach: {}", word(&report.outcome)));
        if let Verdict::Proved(_) | Verdict::Bounded(_) = report.outcome.verdict() {
            for run in oracle.runs_within(conditions) {
                let is_hidden = rule.text().contains("hidden of") && run.outcome.is_ok();
                assert!(
                    !run.sides.contains(&side) && !is_hidden,
                    "{:?} reaches {rule}",
                    run.inputs
                );
            }
        }
        for witness in
            report.arrivals.iter().filter(|it| it.unfinished.is_none()).map(|it| &it.witness)
        {
            let case = &witness.case;
            let run = |sample: &[_]| run_with(&oracle.real, sample, &calls_of(case));
            assert!(
                run(std::slice::from_ref(&case.inputs))[0].sides.contains(&side),
                "{rule} does not replay"
            );
            if let Some(when) = &witness.when {
                tally.note("reach: when");
                let (sample, meets): (Vec<_>, Vec<_>) =
                    oracle.sorted_by(when, conditions, case).into_iter().unzip();
                for (run, meets) in run(&sample).iter().zip(meets) {
                    let arrives = run.sides.contains(&side);
                    assert!(
                        if meets { arrives } else { !when.is_exact() || !arrives },
                        "{when:?} is wrong for {:?} at {rule}",
                        run.inputs
                    );
                }
            }
            let variations = run(&oracle.variations(&case.inputs, &witness.inputs_that_matter));
            variations.first().inspect(|_| tally.note("reach: input does not matter"));
            for run in variations {
                assert!(run.sides.contains(&side), "{:?} matters to {rule}", run.inputs);
            }
        }
    }
}
