//! The claims of `diff` about who gains and who loses.

use casuist_analysis::{Conditions, Effect, Shift, Standing};
use casuist_core::{Datum, Number};

use super::oracle::{Oracle, Run, run_with};
use crate::harness::Tally;

pub fn test([old, new]: [&Oracle; 2], effect: &Effect, conditions: &Conditions, tally: &mut Tally) {
    let amended = &new.law.text;
    // New less old, for an input on which both versions give a result.
    let changes = |sample: &[Vec<Datum>]| -> Vec<Option<Number>> {
        let [before, after] = [old, new].map(|side| run_with(&side.real, sample, &Vec::new()));
        let change = |(a, b)| Some(&value(b, effect.paths[1][0])? - &value(a, effect.paths[0][0])?);
        before.iter().zip(&after).map(change).collect()
    };
    let sample: Vec<_> = old.runs.iter().map(|run| run.inputs.clone()).collect();
    let all = changes(&sample);
    for (shift, sign) in [(&effect.gain, Number::ONE), (&effect.loss, -&Number::ONE)] {
        let moves = |change: &Option<Number>, past: &Number| {
            change.as_ref().is_some_and(|change| change * &sign > past * &sign)
        };
        let none_passes = |most: &Number, conditions: &Conditions| {
            for (inputs, change) in sample.iter().zip(&all) {
                assert!(
                    !old.is_within(conditions, inputs) || !moves(change, most),
                    "`{}` moves past {most} for {inputs:?} in:\n{amended}",
                    effect.name
                );
            }
        };
        match shift {
            Shift::Open => tally.note("effects: unknown"),
            Shift::Never(proof) => {
                tally.note("effects: nobody");
                none_passes(&Number::ZERO, proof.conditions());
            }
            Shift::Found(found) => {
                let own = changes(std::slice::from_ref(&found.new.inputs)).remove(0);
                assert!(moves(&own, &Number::ZERO) && own.as_ref() == Some(&found.by), "{amended}");
                if let Standing::Proved(proof) = &found.standing {
                    tally.note("effects: greatest");
                    none_passes(&found.by, proof.conditions());
                }
                let Some(when) = &found.when else { continue };
                tally.note("effects: when");
                let (sample, meets): (Vec<_>, Vec<_>) =
                    new.sort_by(when, conditions, &found.new).into_iter().unzip();
                for ((change, meets), inputs) in changes(&sample).iter().zip(meets).zip(&sample) {
                    let moves = moves(change, &Number::ZERO);
                    assert!(
                        meets == moves || (moves && !when.is_exact()),
                        "{when:?} is wrong for {inputs:?} in:\n{amended}"
                    );
                }
            }
        }
    }
}

/// An output, with truth as 1.
pub fn value(run: &Run, output: usize) -> Option<Number> {
    match &run.outcome.as_ref().ok().filter(|_| run.is_accepted)?[output] {
        Datum::Number(number) => Some(number.clone()),
        Datum::Bool(holds) => Some(i64::from(*holds).into()),
        _ => None,
    }
}
