//! The claims of `diff`.

use casuist_analysis::{Conditions, Difference, Outputs, Strategy, Verdict, diff};

use super::laws;
use super::oracle::{Oracle, Run, calls_of, run_all, run_with};
use crate::harness::{Tally, word};

pub fn test(old: &Oracle, tally: &mut Tally) {
    let mut law = laws::draft(old.seed, Some(old.seed as u32 / 5 % 9));
    if old.seed.is_multiple_of(13) {
        law.text = law.text.replace("v1", "renamed");
    }
    let new = Oracle::of(old.seed, law);
    let options = old.options(Strategy::Auto);
    let outputs = Outputs { only: &[], time_for_effects: options.timeout / 4 };
    let report = diff(&old.program, &new.program, outputs, &options).unwrap();
    let conditions = report.outcome.conditions();
    tally.note(&format!("diff: {}", word(&report.outcome)));
    if let Verdict::Proved(_) | Verdict::Bounded(_) = report.outcome.verdict() {
        assert_eq!(old.program.signature.outputs, new.program.signature.outputs);
        let sample: Vec<_> = old.runs.iter().map(|run| run.inputs.clone()).collect();
        for (before, after) in old.runs.iter().zip(run_all(&new.real, &sample)) {
            let is_claimed = old.is_within(conditions, &before.inputs)
                && (before.is_accepted || after.is_accepted);
            assert!(
                !is_claimed || !differ(before, &after),
                "differs for {:?} in:\n{}",
                before.inputs,
                new.law.text
            );
        }
    }
    report.effects.iter().for_each(|it| super::effects::test([old, &new], it, conditions, tally));
    if report.changed_interface.is_empty() {
        report
            .differences
            .iter()
            .for_each(|it| test_difference([old, &new], it, conditions, tally));
    }
}

fn differ(old: &Run, new: &Run) -> bool {
    (old.is_accepted, &old.outcome, &old.calls) != (new.is_accepted, &new.outcome, &new.calls)
}

fn test_difference(
    [old, new]: [&Oracle; 2],
    difference: &Difference,
    conditions: &Conditions,
    tally: &mut Tally,
) {
    let (case, amended) = (&difference.new, &new.law.text);
    let run = |sample: &[_]| {
        let [before, after] = [old, new].map(|side| run_with(&side.real, sample, &calls_of(case)));
        before.into_iter().zip(after).collect::<Vec<_>>()
    };
    let (own_old, own_new) = &run(std::slice::from_ref(&case.inputs))[0];
    assert!(differ(own_old, own_new), "no difference for {:?} in:\n{amended}", case.inputs);
    if let Some(when) = &difference.when {
        tally.note("diff: when");
        let (sample, meets): (Vec<_>, Vec<_>) =
            new.sorted_by(when, conditions, case).into_iter().unzip();
        for ((before, after), meets) in run(&sample).iter().zip(meets) {
            let is_right = if meets {
                differ(before, after)
            } else {
                !when.is_exact() || !differ(before, after)
            };
            assert!(is_right, "{when:?} is wrong for {:?} in:\n{amended}", before.inputs);
        }
    }
    let variations = run(&new.variations(&case.inputs, &difference.inputs_that_matter));
    variations.first().inspect(|_| tally.note("diff: input does not matter"));
    for (before, after) in variations {
        // Every output that the difference shows changes just as it does there.
        let is_alike = match [&own_old.outcome, &own_new.outcome, &before.outcome, &after.outcome] {
            [Ok(a), Ok(b), Ok(c), Ok(d)] => {
                (0..a.len()).all(|at| a[at] == b[at] || (&a[at], &b[at]) == (&c[at], &d[at]))
            }
            [a, b, c, d] => (a, b) == (c, d),
        };
        assert!(
            is_alike && (&before.calls, &after.calls) == (&own_old.calls, &own_new.calls),
            "{:?} matters in:\n{amended}",
            before.inputs
        );
    }
}
