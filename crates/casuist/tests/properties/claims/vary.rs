//! The claims of `check --vary`.

use casuist_analysis::{Bound, Conditions, Options, Runner, Strategy, Verdict};
use casuist_core::Datum;
use casuist_core::frontend::Framing;
use casuist_core::pairing::varying;

use super::effects::value;
use super::oracle::{Oracle, Run, run_with};
use crate::harness::{Tally, analysis, word};

pub fn test(oracle: &Oracle, tally: &mut Tally) {
    let (mut rng, signature) = (fastrand::Rng::with_seed(oracle.seed), &oracle.program.signature);
    let Some((name, _)) = oracle.law.numbers.last() else { return };
    let output = signature.outputs.iter().position(|it| it.name == *name).unwrap();
    let (varied, is_equal) = (rng.usize(..2), rng.bool());
    let property = format!("new.{name} {} old.{name}", if is_equal { "=" } else { ">=" });
    let inputs = varying(&oracle.program, &[signature.inputs[varied].name.clone()]).unwrap();
    let framing = Framing { ensure: vec![property.clone()], ..Framing::default() };
    let options = Options { fixed: Vec::new(), ..oracle.options(Strategy::Auto) };
    let report = analysis(&oracle.paired(&inputs, &framing)).check(&options).unwrap();
    tally.note(&format!("vary: {}", word(&report.outcome)));

    let holds = |[old, new]: [&Run; 2]| {
        let values = value(old, output).zip(value(new, output));
        !old.is_accepted
            || !new.is_accepted
            || values.is_some_and(|(a, b)| a == b || (!is_equal && a < b))
    };
    let witnesses = report.findings.iter().flat_map(|it| &it.witnesses);
    for witness in witnesses.filter(|it| it.case.outcome.is_err()) {
        let both =
            Runner::new(&inputs).run(&witness.case.inputs, &[]).unwrap().outcome.clone().unwrap();
        let [Datum::Record(old), Datum::Record(new)] = &both[..] else { panic!("two runs") };
        assert!((0..old.len()).all(|at| at == varied || old[at] == new[at]), "{both:?}");
        let runs = run_with(&oracle.real, &[old.to_vec(), new.to_vec()], &Vec::new());
        assert!(!holds([&runs[0], &runs[1]]), "`{property}` holds of {both:?}");
    }
    if let Verdict::Proved(_) | Verdict::Bounded(_) = report.outcome.verdict() {
        let of_either = |bound: &Bound| match bound.clone() {
            Bound::List { name, length } => Bound::List {
                name: name.trim_start_matches("old.").trim_start_matches("new.").into(),
                length,
            },
            other => other,
        };
        let conditions = report.outcome.conditions();
        let conditions = Conditions {
            bounds: conditions.bounds.iter().map(of_either).collect(),
            ..conditions.clone()
        };
        for run in oracle.runs_within(&conditions) {
            assert!(run.calls.iter().all(Result::is_ok), "a call fails for {:?}", run.inputs);
        }
        let vary = |(at, run): (usize, &Run)| {
            let mut inputs = run.inputs.clone();
            inputs[varied] = oracle.runs[(at + 2) % oracle.runs.len()].inputs[varied].clone();
            inputs
        };
        let others: Vec<_> = oracle.runs.iter().enumerate().map(vary).collect();
        for (old, new) in oracle.runs.iter().zip(&run_with(&oracle.real, &others, &Vec::new())) {
            let is_claimed =
                [old, new].iter().all(|run| oracle.is_within(&conditions, &run.inputs));
            assert!(
                !is_claimed || holds([old, new]),
                "`{property}`: {:?}, {:?}",
                old.inputs,
                new.inputs
            );
        }
    }
}
