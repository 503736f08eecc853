//! A baseline passes an amended law only if no input newly fails, and otherwise shows one that does.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use casuist_analysis::{Fault, Judgement, Runner};
use casuist_report::check::Report;
use casuist_report::{Exit, Render};
use casuist_workspace::{Check, Options, Search, Workspace};

use super::laws;
use super::oracle::{Oracle, calls_of, run_all, run_with};
use crate::harness::{LONGEST, SOLVER, Tally, for_each_seed};

const AMENDMENTS: u32 = 3;

#[test]
fn brute_force_agrees_on_whether_an_amendment_makes_an_input_newly_fail() {
    let tally = for_each_seed(
        200,
        |seed| laws::draft(seed, None).to_string(),
        |seed, _, tally| {
            let (old, folder) = (Oracle::new(seed, None), tempfile::tempdir().unwrap());
            let Some(accepted) = check(&old, folder.path(), true) else { return };
            if accepted.failures.is_empty() {
                return;
            }
            let again = check(&old, folder.path(), false).unwrap();
            assert_eq!(again.new_failures().count(), 0, "the same law fails anew");
            for amendment in (0..AMENDMENTS).map(|it| it * 3 + seed as u32 % 3) {
                let new = Oracle::new(seed, Some(amendment));
                if new.law.text != old.law.text
                    && let Some(report) = check(&new, folder.path(), false)
                {
                    compare(&old, &new, &report, tally);
                }
            }
        },
    );
    tally.expect("passes with accepted failures", 30);
    tally.expect("an accepted failure is wider", 5);
    tally.expect("brute force finds a new failure", 10);
}

/// `None` if no input meets the preconditions.
fn check(oracle: &Oracle, folder: &Path, update_baseline: bool) -> Option<Report> {
    std::fs::create_dir_all(folder.join("real")).unwrap();
    for (name, text) in [
        ("law.catala_en", &*oracle.law.text),
        ("reg.catala_en", laws::EXTERNAL),
        ("real/reg.catala_en", &laws::stand_in(oracle.seed)),
        ("casuist.toml", "[external.Reg]\nstand_in = \"real/reg.catala_en\""),
    ] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    let solver = shlex::try_join(SOLVER.iter().map(String::as_str)).ok();
    let options = Options { solver, ..Options::default() };
    let workspace = Workspace::new(options, Arc::default(), Arc::new(|_| {})).unwrap();
    let search = Search {
        entry: Some("Main".into()),
        assume: oracle.law.assume.clone(),
        max_list: (!oracle.seed.is_multiple_of(4)).then_some(LONGEST as u32),
        jobs: Some(1),
        ..Search::default()
    };
    let baseline = Some(folder.join("known.json"));
    let options = Check { search, baseline, update_baseline, ..Check::default() };
    let report = workspace.check(&folder.join("law.catala_en"), &options);
    report.inspect_err(|error| assert!(error.to_string().contains("precondition"), "{error}")).ok()
}

fn compare(old: &Oracle, new: &Oracle, report: &Report, tally: &mut Tally) {
    let (checked, amended) = (&report.checked[0], &new.law.text);
    let sample: Vec<_> = new.runs.iter().map(|run| run.inputs.clone()).collect();
    let conditions = checked.result.outcome.conditions();
    let runs = run_all(&old.real, &sample).into_iter().zip(&new.runs);
    let mut newly_failing = runs.filter(|(before, after)| {
        let is_claimed = after.is_accepted && new.is_within(conditions, &after.inputs);
        is_claimed && before.sites.is_empty() && !after.sites.is_empty()
    });
    if let Some((run, _)) = newly_failing.next() {
        tally.note("brute force finds a new failure");
        let is_told = report.exit() == Exit::Found || !conditions.open.is_empty();
        assert!(is_told, "{:?} newly fails in:\n{amended}", run.inputs);
    }
    if report.exit() == Exit::Good && !report.failures.is_empty() {
        tally.note("passes with accepted failures");
    }
    for (finding, judgement) in checked.result.findings.iter().zip(&checked.judgements) {
        let case = &finding.witnesses[0].case;
        let (inputs, calls) = (std::slice::from_ref(&case.inputs), calls_of(case));
        match judgement {
            Judgement::Accepted => continue,
            Judgement::Changed => {
                tally.note("judged again for want of a condition");
                continue;
            }
            Judgement::Wider => tally.note("an accepted failure is wider"),
            Judgement::New => tally.note("another failure"),
        }
        let before = Runner::new(&old.real).run(&case.inputs, &calls).unwrap();
        let was_the_same =
            before.fault().is_some_and(|it| place(it).is_superset(&place(case.fault().unwrap())));
        // A condition accepts nothing past the bounds of its run, on inputs or on computed lists.
        let is_long = |it: &_| matches!(it, casuist_core::Datum::List(it) if it.len() > 5);
        assert!(
            !was_the_same
                || !run_with(&old.real, inputs, &calls)[0].is_accepted
                || case.inputs.iter().any(is_long)
                || old.law.text.contains("List.sequence"),
            "{:?} failed in the same way before:\n{amended}",
            case.inputs
        );
    }
}

/// An amendment moves no line.
fn place(fault: &Fault) -> BTreeSet<(&'static str, u32, u32)> {
    let column =
        |at: &casuist_core::Location| if fault.variable.is_some() { 0 } else { at.column() };
    fault.at.iter().map(|at| (fault.kind.name(), at.line(), column(at))).collect()
}
