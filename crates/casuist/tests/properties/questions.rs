//! The searches find exactly the failures and paths that brute force does, on laws with few inputs.

use std::collections::BTreeSet;
use std::sync::Mutex;

use casuist_analysis::{
    Arrival, Case, Cover, Error, LineOrName, Outcome, Strategy, Target, TestsReport, Verdict,
};
use casuist_core::ir::{Op, Program};

use crate::brute_force::{Run, Side, all_runs, run, sites};
use crate::harness::{LONGEST, Loaded, analysis, for_each_law, options, word};
use crate::laws::{Law, small};

/// An answer that names no bound must hold for lists this long too.
const BEYOND: usize = LONGEST + 3;

fn unamended(seed: u64) -> Law {
    small(seed, None)
}

/// The runs that an answer speaks for.
fn runs_within(program: &Program, outcome: &Outcome) -> Vec<Run> {
    all_runs(program, if outcome.conditions().bounds.is_empty() { BEYOND } else { LONGEST })
}

/// The report, unless the question was rightly refused because no input meets the preconditions.
fn answered<T>(program: &Program, answer: Result<T, Error>) -> Option<T> {
    answer.inspect_err(|error| assert!(all_runs(program, LONGEST).is_empty(), "{error}")).ok()
}

#[test]
fn a_rule_is_reached_on_the_paths_on_which_brute_force_applies_it() {
    let tally = for_each_law(40, unamended, |_, Loaded { program, .. }, tally| {
        let runs = all_runs(program, LONGEST);
        for rule in program.rules.iter().map(|rule| program.sources.locate(rule.span)).take(4) {
            let place = LineOrName::Line(rule.line());
            let Some(target) = Target::find(program, program.signature.span.source, &place) else {
                continue;
            };
            let applies = (rule.start, rule.end, "the rule applies".into());
            let paths: BTreeSet<_> =
                runs.iter().map(|run| &run.path).filter(|it| it.contains(&applies)).collect();
            for strategy in [Strategy::Merge, Strategy::Concolic] {
                let answer = analysis(program).reach(&target, 6, &options(strategy, 1));
                let Some(report) = answered(program, answer) else { return };
                tally.note(word(&report.outcome));
                let rerun = |it: &Arrival| run(program, &it.witness.case.inputs).unwrap().path;
                let found: Vec<_> = report.arrivals.iter().map(rerun).collect();
                if program.points.iter().any(|point| matches!(point.op, Op::Repeat { .. })) {
                    continue;
                }
                assert!(found.iter().all(|path| paths.contains(path)), "{strategy:?} {rule}");
                if report.outcome.is_complete() {
                    assert_eq!(BTreeSet::from_iter(&found), paths, "{strategy:?} {rule}");
                }
                if let Verdict::Proved(_) = report.outcome.verdict() {
                    assert!(
                        all_runs(program, BEYOND).iter().all(|run| !run.path.contains(&applies))
                    );
                }
            }
        }
    });
    tally.expect("found", 200);
    tally.expect("proved", 10);
}

#[test]
fn both_strategies_find_the_failures_that_brute_force_does() {
    let tally = for_each_law(100, unamended, |_, Loaded { program, .. }, tally| {
        let expected: BTreeSet<String> =
            all_runs(program, LONGEST).into_iter().flat_map(|run| run.sites).collect();
        for strategy in [Strategy::Merge, Strategy::Concolic] {
            let Some(report) = answered(program, analysis(program).check(&options(strategy, 1)))
            else {
                return;
            };
            let witnesses = report.findings.iter().flat_map(|finding| &finding.witnesses);
            let found: BTreeSet<_> =
                witnesses.flat_map(|it| sites(it.case.fault().unwrap())).collect();
            assert!(found.is_subset(&expected), "{strategy:?} finds {found:?}, not {expected:?}");
            if !report.outcome.is_complete() {
                continue;
            }
            tally.note("decided");
            tally.note(word(&report.outcome));
            assert_eq!(found, expected, "{strategy:?}");
            assert_eq!(word(&report.outcome) == "found", !expected.is_empty(), "{strategy:?}");
            let runs = runs_within(program, &report.outcome);
            for run in &runs {
                assert!(run.sites.is_subset(&found), "{strategy:?} misses {:?}", run.inputs);
            }
            if word(&report.outcome) == "proved" && runs.len() > all_runs(program, LONGEST).len() {
                tally.note("proved for any length");
            }
        }
    });
    tally.expect("decided", 180);
    tally.expect("found", 40);
    tally.expect("proved", 20);
    tally.expect("proved for any length", 3);
}

/// The report, with a run of each case.
fn suite(program: &Program, cover: Cover, jobs: usize) -> Option<(TestsReport, Vec<Run>)> {
    let cases = Mutex::new(Vec::new());
    let keep = |case: &Case| {
        cases.lock().unwrap().push(case.clone());
        Ok(())
    };
    let report =
        answered(program, analysis(program).tests(cover, &keep, &options(Strategy::Auto, jobs)))?;
    let rerun = |case: Case| {
        let run = run(program, &case.inputs).expect("a case meets the preconditions");
        assert_eq!(run.outcome, case.outcome.clone().map_err(|fault| fault.kind));
        run
    };
    Some((report, cases.into_inner().unwrap().into_iter().map(rerun).collect()))
}

#[test]
fn a_suite_takes_every_side_that_it_does_not_call_unreachable() {
    let sides =
        |runs: Vec<Run>| runs.into_iter().flat_map(|run| run.path).collect::<BTreeSet<Side>>();
    let tally = for_each_law(60, unamended, |seed, Loaded { program, .. }, tally| {
        let cover = [Cover::Rules, Cover::Boundaries][seed as usize % 2];
        let Some((report, cases)) = suite(program, cover, 1) else { return };
        let (reachable, taken) = (sides(runs_within(program, &report.outcome)), sides(cases));
        for goal in &report.unreachable {
            tally.note("unreachable");
            let side = (goal.at.start, goal.at.end, goal.what.clone());
            assert!(!reachable.contains(&side), "reached: {goal:?}, {}", goal.at.text());
        }
        if report.outcome.is_complete() {
            tally.note("complete");
            let applying =
                reachable.iter().filter(|side| side.2 != "the rule's condition is false");
            let missed: Vec<_> = applying.filter(|side| !taken.contains(side)).collect();
            assert!(missed.is_empty(), "missed: {missed:?}");
        }
    });
    tally.expect("complete", 90);
    tally.expect("unreachable", 50);
}

#[test]
fn one_thread_and_two_list_every_path() {
    let paths = |runs: Vec<Run>| {
        let mut paths: Vec<_> = runs.into_iter().map(|run| (run.path, run.sites)).collect();
        paths.sort();
        paths
    };
    let tally = for_each_law(40, unamended, |_, Loaded { program, .. }, tally| {
        let [Some(one), Some(two)] = [1, 2].map(|jobs| suite(program, Cover::Paths, jobs)) else {
            return;
        };
        if one.0.outcome.is_complete() && two.0.outcome.is_complete() {
            tally.note("complete");
            let (one, two) = (paths(one.1), paths(two.1));
            assert_eq!(one, two);
            for path in paths(all_runs(program, LONGEST)) {
                assert!(one.contains(&path), "missed: {path:?}");
            }
        }
    });
    tally.expect("complete", 85);
}
