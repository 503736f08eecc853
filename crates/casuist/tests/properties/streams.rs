//! Backward and forward search against the machine, on generated Jay programs.

use std::collections::BTreeSet;
use std::time::Duration;

use casuist_analysis::{Case, LineOrName, Options, Runner, Strategy, Target};
use casuist_core::frontend::{Framing, Language, LoadOptions};
use casuist_core::ir::Program;
use casuist_core::{Datum, FailureKind, SourceId};
use casuist_jay::Jay;

use crate::harness::{Tally, analysis, for_each_seed, options, word};
use crate::scripts::Script;

const STRATEGIES: [Strategy; 3] = [Strategy::Backward, Strategy::Narrow, Strategy::Auto];
const INPUTS: &str = "let first = input in let second = input in\n";

fn load(text: &str) -> Program {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("script.jay");
    std::fs::write(&path, text).unwrap();
    Jay.load(&path, &LoadOptions::default()).unwrap().lower(0, &Framing::default()).unwrap()
}

fn patient(strategy: Strategy) -> Options {
    Options { timeout: Duration::from_secs(1), ..options(strategy, 1) }
}

fn reach(
    program: &Program,
    name: &str,
    take: usize,
    strategy: Strategy,
) -> casuist_analysis::ReachReport {
    let target = Target::find(program, SourceId(0), &LineOrName::Name(name.into())).unwrap();
    analysis(program).reach(&target, take, &patient(strategy)).unwrap()
}

/// `None` if the program assumes something false.
fn run(runner: &mut Runner, stream: &[i64]) -> Option<Case> {
    runner.run(&[Datum::List(stream.iter().copied().map(Datum::integer).collect())], &[]).ok()
}

/// The runs of many small inputs.
fn sample(program: &Program, seed: u64) -> Vec<Case> {
    let (mut rng, mut runner) = (fastrand::Rng::with_seed(seed), Runner::new(program));
    let mut stream = || [(); 6].map(|()| rng.i64(-4..8));
    (0..300).filter_map(|_| run(&mut runner, &stream())).collect()
}

fn site(case: &Case) -> Option<(FailureKind, u32, u32)> {
    case.fault().map(|fault| (fault.kind, fault.at[0].start, fault.at[0].end))
}

/// Lemma 4.7 of the paper: lookup gives a value if the machine does, and then the same one.
#[test]
fn with_fixed_inputs_lookup_gives_what_the_machine_does() {
    let draft = |seed| {
        let fixed =
            format!("let _ = assume (first == {} - 2 and second == {}) in\n", seed % 7, seed % 5);
        format!("{INPUTS}{fixed}{}", Script::new(seed, "second").body)
    };
    let tally = for_each_seed(150, draft, |seed, text, tally| {
        let case = run(&mut Runner::new(&load(text)), &[seed as i64 % 7 - 2, seed as i64 % 5]);
        let value = match case.as_ref().map(|case| case.outcome.as_deref()) {
            Some(Ok([Datum::Number(value)])) => Some(value.to_string()),
            _ => None,
        };
        tally.note(if value.is_some() { "a value" } else { "no value" });
        let expected = value.as_deref().unwrap_or("0").replace('-', "0 - ");
        let program = load(&format!(
            "if ({text}) + 0 == {expected} then (let same = 0 in 0) else (let other = 0 in 0)"
        ));
        let verdicts = ["same", "other"]
            .map(|name| word(&reach(&program, name, 1, Strategy::Backward).outcome));
        let same = if value.is_some() { "found" } else { "proved" };
        assert_eq!(verdicts, [same, "proved"]);
    });
    tally.expect("a value", 40);
    tally.expect("no value", 5);
}

#[test]
fn no_strategy_rules_out_a_binding_that_a_run_gets_to() {
    let draft = |seed| format!("{INPUTS}{}", Script::new(seed, "input").body);
    let tally = for_each_seed(40, draft, |seed, text, tally| {
        let (program, spots) = (load(text), Script::new(seed, "input").spots);
        for name in (0..spots).step_by(spots / 4 + 1).map(|index| format!("spot{index}")) {
            let binding = format!("let {name} = 0");
            let line = text.lines().position(|line| line.starts_with(&binding)).unwrap() as u32 + 1;
            let trapped = load(&text.replace(&binding, "let _ = assert false"));
            let gets_there = |case: &Case| case.fault().is_some_and(|it| it.at[0].line() == line);
            let is_sampled = sample(&trapped, seed).iter().any(gets_there);
            let reports = STRATEGIES.map(|strategy| reach(&program, &name, 3, strategy));
            let is_reached = is_sampled || reports.iter().any(|it| !it.arrivals.is_empty());
            let most = reports.iter().map(|it| it.arrivals.len()).max().unwrap();
            for (report, strategy) in reports.iter().zip(STRATEGIES) {
                tally.note(word(&report.outcome));
                assert!(!is_reached || word(&report.outcome) != "proved", "{strategy:?} {name}");
                assert!(
                    !report.outcome.is_complete() || report.arrivals.len() == most,
                    "{strategy:?} {name}"
                );
                for arrival in &report.arrivals {
                    let case =
                        Runner::new(&trapped).run(&arrival.witness.case.inputs, &[]).unwrap();
                    assert!(gets_there(&case), "{strategy:?} {name}");
                }
            }
        }
    });
    tally.expect("found", 300);
    tally.expect("proved", 50);
}

#[test]
fn no_strategy_misses_a_failure_without_saying_so() {
    let draft = |seed| format!("{INPUTS}{}", Script::new(seed, "input").body);
    let tally = for_each_seed(40, draft, |seed, text, tally: &mut Tally| {
        let program = load(text);
        let reports = STRATEGIES.map(|it| analysis(&program).check(&patient(it)).unwrap());
        let found = reports.each_ref().map(|report| {
            let cases = report.findings.iter().map(|finding| &finding.witnesses[0].case);
            cases.filter_map(site).collect::<BTreeSet<_>>()
        });
        let mut known: BTreeSet<_> = sample(&program, seed).iter().filter_map(site).collect();
        known.extend(found.iter().flatten());
        for ((report, found), strategy) in reports.iter().zip(&found).zip(STRATEGIES) {
            tally.note(word(&report.outcome));
            assert!(
                *found == known || !report.outcome.is_complete(),
                "{strategy:?}: {found:?} {known:?}"
            );
            assert!(known.is_empty() || word(&report.outcome) != "proved", "{strategy:?}");
        }
    });
    tally.expect("found", 50);
    tally.expect("proved", 30);
}
