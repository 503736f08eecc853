//! The claims of `solve`.

use casuist_analysis::{Direction, Solution, Standing, Strategy};
use casuist_core::Datum;
use casuist_core::frontend::Framing;

use super::oracle::{Oracle, Run, run_with};
use crate::harness::{Tally, analysis, word};

pub fn test(oracle: &Oracle, tally: &mut Tally) {
    let mut rng = fastrand::Rng::with_seed(oracle.seed);
    let Some((name, ty)) = oracle.law.numbers.last() else { return };
    let constant = if ty == "money" { ["$0", "$1.50", "$900"] } else { ["0", "2", "7"] };
    let sample: Vec<_> = oracle.runs.iter().map(|run| run.inputs.clone()).collect();
    for direction in [None, rng.choice([Direction::Least, Direction::Greatest])] {
        let wanted = format!(
            "{name} {} {}",
            rng.choice(["=", "<", ">="]).unwrap(),
            rng.choice(constant).unwrap()
        );
        let objective = direction.map(|_| name.clone());
        let [program, real] = oracle.framed(Framing {
            ensure: vec![wanted.clone()],
            objective,
            is_inverted: true,
            ..Framing::default()
        });
        let report =
            analysis(&program).solve(3, direction, &oracle.options(Strategy::Auto)).unwrap();
        tally.note(&format!("solve: {}", word(&report.outcome)));
        let run = |sample: &[_]| run_with(&real, sample, &Vec::new());
        let value = |run: &Run| {
            run.outcome.as_ref().ok().filter(|_| run.is_accepted).and_then(|it| it.last().cloned())
        };
        let best = report.optimum.as_ref().map(|optimum| &optimum.value);
        let solves =
            |run: &Run| value(run).is_some_and(|value| best.is_none_or(|best| *best == value));
        let runs = run(&sample);

        for solution in &report.solutions {
            assert!(
                solves(&run(std::slice::from_ref(&solution.case.inputs))[0]),
                "`{wanted}` does not replay"
            );
            let kept: Vec<usize> =
                (0..sample[0].len()).filter(|it| !solution.free_inputs.contains(it)).collect();
            let variations = run(&oracle.variations(&solution.case.inputs, &kept));
            variations.first().inspect(|_| tally.note("solve: blank"));
            for run in variations {
                assert!(
                    solves(&run),
                    "{:?} is no solution of `{wanted}`, with {:?} blank",
                    run.inputs,
                    solution.free_inputs
                );
            }
        }
        if report.outcome.is_complete() {
            report.solutions.first().inspect(|_| tally.note("solve: no other solution"));
            for run in runs.iter().filter(|run| {
                solves(run) && oracle.is_within(report.outcome.conditions(), &run.inputs)
            }) {
                assert!(
                    report.solutions.iter().any(|it| stands_for(it, &run.inputs)),
                    "{:?} solves `{wanted}`",
                    run.inputs
                );
            }
        }
        if let Some((Standing::Proved(proof), Datum::Number(best))) =
            report.optimum.as_ref().map(|it| (&it.standing, &it.value))
        {
            tally.note("solve: optimum");
            for run in runs.iter().filter(|run| oracle.is_within(proof.conditions(), &run.inputs)) {
                let Some(Datum::Number(other)) = value(run) else { continue };
                let is_better =
                    if direction == Some(Direction::Least) { other < *best } else { other > *best };
                assert!(
                    !is_better,
                    "{:?} is better than {best} for `{wanted}`, {direction:?}",
                    run.inputs
                );
            }
        }
    }
}

fn stands_for(solution: &Solution, inputs: &[Datum]) -> bool {
    (0..inputs.len())
        .all(|at| solution.free_inputs.contains(&at) || solution.case.inputs[at] == inputs[at])
}
