//! Every kind of claim holds of every input that brute force tries, past the bound on lists too.
//!
//! The inputs that a claim speaks for are read from its own conditions, so one that it fails to
//! list is a counterexample. An `unknown` is counted as that, and never as a claim that held.

mod baseline;
mod check;
mod compiled;
mod consequences;
mod diff;
mod effects;
mod household;
mod laws;
mod mutate;
mod oracle;
mod reach;
mod solve;
mod suites;
mod vary;

use crate::harness::for_each_seed;
use oracle::Oracle;

#[test]
fn every_claim_holds_of_every_input() {
    let tally = for_each_seed(
        400,
        |seed| laws::draft(seed, None).to_string(),
        |seed, _, tally| {
            let oracle = Oracle::new(seed, None);
            let Some(()) = check::test(&oracle, tally) else { return tally.note("no input") };
            match seed % 5 {
                0 => diff::test(&oracle, tally),
                1 => reach::test(&oracle, tally),
                2 => solve::test(&oracle, tally),
                3 => mutate::test(&oracle, tally),
                _ => suites::test(&oracle, tally),
            }
            match seed % 3 {
                0 => vary::test(&oracle, tally),
                1 => household::test_schedule(&oracle, tally),
                _ => household::test_nearest(&oracle, tally),
            }
        },
    );
    for (claim, per_hundred) in [
        ("check: proved", 15),
        ("check: found", 25),
        ("check: no other failure", 20),
        ("check: dead rule", 15),
        ("check: repeated rule", 1),
        ("check: when", 25),
        ("check: exact when", 10),
        ("check: needs an odd fact", 1),
        ("check: input does not matter", 20),
        ("diff: proved", 3),
        ("diff: found", 4),
        ("diff: when", 2),
        ("diff: input does not matter", 2),
        ("effects: nobody", 10),
        ("effects: greatest", 1),
        ("effects: when", 2),
        ("vary: proved", 2),
        ("vary: found", 5),
        ("schedule: piece", 10),
        ("schedule: jump", 0),
        ("nearest: least", 3),
        ("nearest: none", 2),
        ("reach: proved", 3),
        ("reach: when", 15),
        ("reach: input does not matter", 10),
        ("solve: proved", 2),
        ("solve: blank", 3),
        ("solve: no other solution", 1),
        ("solve: optimum", 3),
        ("mutate: equivalent", 5),
        ("mutate: killed", 10),
        ("tests: complete", 12),
        ("tests: every slip is noticed", 2),
        ("tests: unreachable", 10),
    ] {
        tally.expect(claim, per_hundred);
    }
}
