//! A solver that prints anything at all. No model is believed unless it holds.
#![no_main]

use std::time::{Duration, Instant};

use casuist_smt::{
    Answer, Comparison, Domain, Effort, Evaluator, Model, Solver, SolverSetup, Solvers, Terms,
    Unknown,
};

libfuzzer_sys::fuzz_target!(|replies: &[u8]| {
    let replies = casuist_fuzz::scratch_file("replies", replies).display().to_string();
    let command = ["sh", "-c", "cat \"$0\"; exec cat > /dev/null", &replies];
    let mut solver = Solver::new(SolverSetup {
        solvers: Solvers::new(command.map(Into::into).into(), None).into(),
        deadline: Instant::now() + Duration::from_secs(5),
        interrupted: Default::default(),
    });
    // Factoring, which no small move of a model does.
    let mut terms = Terms::default();
    let [x, y] = [0, 1].map(|index| terms.unknown(Unknown { index, domain: Domain::Integer }));
    let product = terms.multiply(x, y);
    let constraints = [
        !terms.compare(Comparison::AtMost, x, &1.into()),
        !terms.compare(Comparison::AtMost, y, &1.into()),
        terms.compare(Comparison::Equal, product, &(10_007 * 10_009).into()),
    ];
    let answer = solver.solve(&mut terms, &constraints, &Model::default(), Effort::Low);
    if let Answer::Possible(model) = answer {
        let mut evaluator = Evaluator::default();
        evaluator.set_model(model);
        assert!(constraints.iter().all(|&constraint| evaluator.holds(&terms, constraint)));
    }
});
