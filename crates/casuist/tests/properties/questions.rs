//! Every answer agrees with brute force, on laws with few inputs.

use std::collections::BTreeSet;
use std::sync::Mutex;

use casuist_analysis::{
    Arrival, Case, Cover, DiffVerdict, Error, Place, ReachVerdict, Scope, Strategy, Target,
    TestsReport, Verdict, check, diff, reach, tests,
};
use casuist_core::ir::Program;

use crate::brute_force::{Run, Side, all_runs, run, sites};
use crate::harness::{LONGEST, Loaded, for_each_law, options};
use crate::laws::{Law, small};

/// An answer that names no bound must hold for lists this long too.
const BEYOND: usize = LONGEST + 3;

fn unamended(seed: u64) -> Law {
    small(seed, None)
}

/// The runs that an answer speaks for.
fn runs_within(program: &Program, scope: &Scope) -> Vec<Run> {
    all_runs(program, if scope.bounds.is_empty() { BEYOND } else { LONGEST })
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
            let place = Place::Line(rule.line());
            let Some(target) = Target::find(program, program.signature.span.source, &place) else {
                continue;
            };
            let applies = (rule.start, rule.end, "the rule applies".into());
            let paths: BTreeSet<_> =
                runs.iter().map(|run| &run.path).filter(|it| it.contains(&applies)).collect();
            for strategy in [Strategy::Merge, Strategy::Concolic] {
                let answer = reach(program, &target, 6, &[], &options(strategy, 1));
                let Some(report) = answered(program, answer) else { return };
                tally.note(&format!("{:?}", report.verdict));
                let rerun = |it: &Arrival| run(program, &it.witness.case.inputs).unwrap().path;
                let found: Vec<_> = report.arrivals.iter().map(rerun).collect();
                assert!(found.iter().all(|path| paths.contains(path)), "{strategy:?} {rule}");
                if report.is_complete {
                    assert_eq!(BTreeSet::from_iter(&found), paths, "{strategy:?} {rule}");
                }
                if report.verdict == ReachVerdict::Unreachable {
                    assert!(
                        all_runs(program, BEYOND).iter().all(|run| !run.path.contains(&applies))
                    );
                }
            }
        }
    });
    tally.expect("Reached", 200);
    tally.expect("Unreachable", 10);
}

#[test]
fn both_strategies_find_the_failures_that_brute_force_does() {
    let tally = for_each_law(100, unamended, |_, Loaded { program, .. }, tally| {
        let expected: BTreeSet<String> =
            all_runs(program, LONGEST).into_iter().flat_map(|run| run.sites).collect();
        for strategy in [Strategy::Merge, Strategy::Concolic] {
            let Some(report) = answered(program, check(program, &options(strategy, 1))) else {
                return;
            };
            let witnesses = report.findings.iter().flat_map(|finding| &finding.witnesses);
            let found: BTreeSet<_> =
                witnesses.flat_map(|it| sites(it.case.fault().unwrap())).collect();
            assert!(found.is_subset(&expected), "{strategy:?} finds {found:?}, not {expected:?}");
            if !report.scope.open.is_empty() {
                assert!(matches!(report.verdict, Verdict::Broken | Verdict::Unknown));
                continue;
            }
            tally.note("decided");
            tally.note(&format!("{:?}", report.verdict));
            assert_eq!(found, expected, "{strategy:?}");
            assert_eq!(report.verdict == Verdict::Broken, !expected.is_empty(), "{strategy:?}");
            let runs = runs_within(program, &report.scope);
            for run in &runs {
                assert!(run.sites.is_subset(&found), "{strategy:?} misses {:?}", run.inputs);
            }
            if report.verdict == Verdict::Proved && runs.len() > all_runs(program, LONGEST).len() {
                tally.note("proved for any length");
            }
            for (rule, is_bounded) in &report.dead_rules {
                tally.note("dead rule");
                let applies = (rule.start, rule.end, "the rule applies".into());
                let runs = all_runs(program, if *is_bounded { LONGEST } else { BEYOND });
                assert!(runs.iter().all(|run| !run.path.contains(&applies)), "{rule} applies");
            }
        }
    });
    tally.expect("decided", 180);
    tally.expect("Broken", 40);
    tally.expect("Proved", 20);
    tally.expect("proved for any length", 3);
    tally.expect("dead rule", 10);
}

#[test]
fn every_when_can_be_assumed_and_implies_its_failure() {
    let tally = for_each_law(100, unamended, |_, law, tally| {
        let report = answered(&law.program, check(&law.program, &options(Strategy::Merge, 1)));
        for witness in report.iter().flat_map(|it| &it.findings).flat_map(|it| &it.witnesses) {
            let Some(when) = &witness.when else { continue };
            tally.note("when");
            let when = law.unit.show_condition(&law.program.signature, when);
            let runs = all_runs(&law.also_assuming(&when), LONGEST);
            assert!(
                runs.iter().any(|run| run.inputs == witness.case.inputs),
                "{when} excludes its case"
            );
            let site = sites(witness.case.fault().unwrap());
            for run in runs {
                // A run ends at its first failure, which may come before this one.
                assert!(!run.sites.is_empty(), "{when} allows {:?} for {site:?}", run.inputs);
            }
        }
    });
    tally.expect("when", 30);
}

/// The report, with a run of each case.
fn suite(program: &Program, cover: Cover, jobs: usize) -> Option<(TestsReport, Vec<Run>)> {
    let cases = Mutex::new(Vec::new());
    let keep = |case: &Case| {
        cases.lock().unwrap().push(case.clone());
        Ok(())
    };
    let report = answered(program, tests(program, cover, &options(Strategy::Auto, jobs), &keep))?;
    let rerun = |case: Case| {
        let run = run(program, &case.inputs).expect("a case meets the preconditions");
        assert_eq!(run.outcome, case.outcome.map_err(|fault| fault.kind));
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
        let (reachable, taken) = (sides(runs_within(program, &report.scope)), sides(cases));
        for goal in &report.unreachable {
            tally.note("unreachable");
            let side = (goal.at.start, goal.at.end, goal.what.clone());
            assert!(!reachable.contains(&side), "reached: {goal:?}, {}", goal.at.text());
        }
        if report.complete {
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
        if one.0.complete && two.0.complete {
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

#[test]
fn diff_sees_a_difference_exactly_when_brute_force_does() {
    let tally = for_each_law(80, unamended, |seed, Loaded { program: old, .. }, tally| {
        let amended = small(seed, Some(seed as u32 % 5));
        let new = &Loaded::new(&amended).program;
        let outcomes = |program, longest| -> Vec<_> {
            all_runs(program, longest).into_iter().map(|run| (run.inputs, run.outcome)).collect()
        };
        let answer = diff(old, new, &options(Strategy::Auto, 1));
        let Some(report) = answered(old, answer) else {
            return assert!(outcomes(new, LONGEST).is_empty());
        };
        tally.note(&format!("{:?}", report.verdict));
        for difference in &report.differences {
            let [before, after] =
                [old, new].map(|it| run(it, &difference.new.inputs).map(|run| run.outcome));
            assert_eq!(difference.accepted, [before.is_some(), after.is_some()]);
            assert_ne!(before, after, "amended to:\n{}", amended.text);
        }
        let longest = match report.verdict {
            DiffVerdict::Same => BEYOND,
            DiffVerdict::Bounded => LONGEST,
            DiffVerdict::Different | DiffVerdict::Unknown => return,
        };
        assert!(outcomes(old, longest) == outcomes(new, longest), "amended to:\n{}", amended.text);
    });
    tally.expect("Different", 15);
    tally.expect("Same", 20);
}
