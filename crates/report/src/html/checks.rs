//! The page of `check`.

use std::collections::BTreeMap;

use casuist_analysis::Finding;
use minijinja::{Value, context};

use super::marks::Mark;
use super::{Page, cases, findings, tone};
use crate::check::consequences::Folded;
use crate::check::data::Standing;
use crate::check::{Checked, Report};
use crate::exit::Exit;
use crate::render::Render;

/// The new failures that a page shows, and likewise the accepted ones. The law's text marks them all.
const MOST_FAILURES: usize = 200;

pub fn check(report: &Report) -> String {
    let mut page = Page::new(report.checked.iter().map(|it| &*it.entry).collect());
    let samples = report.checked.iter().filter_map(|it| Some((&it.entry, it.sample.as_ref()?)));
    for (entry, sample) in samples.clone() {
        page.marks.cover(entry, sample);
    }
    for rule in report.idle_rules().iter().filter(|rule| rule.twins.is_empty()) {
        page.marks.set(rule.at, Mark::Dead { is_bounded: rule.is_bounded });
    }
    let (causes, fault) = (report.causes(), |index: usize| report.fault(&report.failures[index]));
    let (accepted, new): (Vec<&Folded>, Vec<_>) = causes.iter().partition(|it| it.failure.accepted);
    let groups = [&new, &accepted].map(|all| {
        findings::grouped(all.iter().copied().take(MOST_FAILURES), |it| fault(it.shown))
    });
    let shown = || (1..).zip(groups.iter().flatten().flatten());
    for (number, cause) in shown() {
        cause.members.iter().for_each(|&member| page.marks.blame(fault(member), Some(number)));
    }
    for failure in &report.failures {
        page.marks.blame(report.fault(failure), None);
    }
    let mut numbers = 1_u32..;
    let [findings, accepted_findings] = groups.each_ref().map(|groups| {
        let mut numbered =
            |it: &&Folded| context! { number => numbers.next(), ..cause(&page, report, it) };
        groups
            .iter()
            .map(|group| group.iter().map(&mut numbered).collect::<Value>())
            .collect::<Value>()
    });

    let entry = |(index, checked @ Checked { entry, result, .. }): (usize, &Checked)| {
        let standing = checked.standing();
        let is_passed_test = entry.info().is_test
            && standing == Standing::Proved
            && entry.signature().inputs.is_empty();
        let own = shown().filter(|(_, cause)| {
            cause.members.iter().flat_map(|&it| &report.failures[it].found).any(|it| it.0 == index)
        });
        let own = own.map(
            |(number, it)| context! { number, title => findings::title(&page, fault(it.shown)) },
        );
        (!is_passed_test).then(|| {
            context! {
                findings => own.collect::<Value>(),
                ..page.entry(entry, &result.outcome, standing.word(), checked.exit())
            }
        })
    };
    let entries: Vec<Value> = report.checked.iter().enumerate().filter_map(entry).collect();
    let problems = report.problems.iter().map(|problem| problem.error.to_string());
    let gone = report.no_longer_needed().map(|item| item.key.describe());
    let parts = context! {
        findings,
        accepted => accepted_findings,
        accepted_count => accepted.len(),
        more_new => new.len().saturating_sub(MOST_FAILURES),
        more_accepted => accepted.len().saturating_sub(MOST_FAILURES),
        gone => gone.collect::<Value>(),
        passed_tests => report.checked.len() - entries.len(),
        entries,
        examined => report.checked.len(),
        totals => totals(report),
        problems => problems.collect::<Value>(),
        suites => samples.filter_map(|(it, sample)| cases::suite(&page, it, sample)).collect::<Value>(),
    };
    let exit = if new.is_empty() { report.exit() } else { Exit::Found };
    page.render(headline(report, new.len(), !accepted.is_empty()), new.len() as u64, exit, parts)
}

fn headline(report: &Report, new: usize, has_accepted: bool) -> &'static str {
    let is_bounded =
        report.checked.iter().any(|it| !it.result.outcome.conditions().bounds.is_empty());
    let is_decided = |checked: &Checked| checked.standing() != Standing::Unknown;
    match (new, report.exit()) {
        (1.., _) if report.baseline.is_some() => "check.new",
        (1.., _) => "check.broken",
        (_, Exit::Good) if has_accepted => "check.accepted",
        (_, Exit::Good) if is_bounded => "check.bounded",
        (_, Exit::Good) if report.checked.iter().any(|it| !it.entry.ensure.is_empty()) => {
            "check.holds"
        }
        (_, Exit::Good) => "check.proved",
        _ if !has_accepted
            && report.problems.is_empty()
            && report.checked.iter().all(is_decided) =>
        {
            "check.bounded"
        }
        _ => "check.unknown",
    }
}

/// How many entries have each standing, the worst first.
fn totals(report: &Report) -> Value {
    let mut totals = BTreeMap::new();
    for checked in &report.checked {
        *totals.entry((checked.standing(), checked.exit())).or_insert(0) += 1;
    }
    let total = |((standing, exit), count): ((Standing, Exit), u32)| {
        context! { standing => standing.word(), tone => tone(exit), count }
    };
    totals.into_iter().map(total).collect()
}

/// A finding, with those that occur only where it breaks the precondition of a called scope.
fn cause(page: &Page, report: &Report, Folded { shown, members, failure }: &Folded) -> Value {
    let (entry, finding) = report.example(&report.failures[*shown]);
    let found = members.iter().flat_map(|&member| &report.failures[member].found);
    let found = found.map(|&(entry, at)| &report.checked[entry].result.findings[at]);
    let broken = found.filter_map(|it: &Finding| it.broken_precondition.as_ref());
    let broken: Vec<_> = broken.filter(|_| failure.precondition.is_some()).collect();
    let others = members.iter().filter(|member| *member != shown);
    let others =
        others.map(|&member| findings::summary(page, report.fault(&report.failures[member])));
    context! {
        breaks => failure.entries.iter().map(|it| it.entry.as_str()).collect::<Value>(),
        preconditions => page.links(broken.iter().flat_map(|it| &it.at)),
        is_cause_bounded => broken.iter().flat_map(|it| &it.proof).any(|it| it.is_bounded()),
        consequences => others.collect::<Value>(),
        ..findings::finding(page, entry, finding)
    }
}
