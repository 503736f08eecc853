//! A failure in plain words, with the articles at fault and a case that shows it.

use std::collections::BTreeSet;

use casuist_analysis::{Case, Fault, Finding, When, Witness};
use casuist_core::{FailureKind, Location};
use minijinja::{Value, context};

use super::words::plain;
use super::{Page, prose, tree, values};
use crate::case::cause::{causes, fault_of, site};
use crate::entry::Entry;
use crate::{case, wording};

/// More lines of one rule are left to the text of the law.
const MOST_LINES: u32 = 14;

pub fn finding(page: &Page, entry: &Entry, finding: &Finding) -> Value {
    let fault = fault_of(finding);
    let witness = |Witness { case, when, inputs_that_matter, .. }: &Witness| {
        let call = case.calls.iter().find(|call| call.result.is_err());
        context! {
            when => condition(entry, when.as_ref()),
            household => values::household(page, entry, case, inputs_that_matter),
            call => call.map(|call| case::application(entry, call)),
            commands => [case::command(entry, case)],
        }
    };
    let excerpts = causes(fault).into_iter().enumerate().map(|(index, at)| {
        excerpt(
            page,
            at,
            fault.at.get(index).filter(|_| fault.kind == FailureKind::Conflict).unwrap_or(at),
        )
    });
    let variable = fault.variable.as_ref();
    let is_about_rules = matches!(fault.kind, FailureKind::Conflict | FailureKind::Gap);
    context! {
        kind => fault.kind.name(),
        title => title(page, fault),
        detail => (!is_about_rules).then(|| page.words.of_engine(&fault.message)),
        excerpts => excerpts.collect::<Value>(),
        tree => variable.and_then(|(_, declared)| tree::of_variable(page, entry, declared)),
        witnesses => finding.witnesses.iter().map(witness).collect::<Value>(),
    }
}

pub fn title(page: &Page, fault: &Fault) -> String {
    let name = fault.variable.as_ref().and_then(|(name, _)| {
        wording::without_modules(name).split_once('.').map(|(_, name)| plain(name))
    });
    let name = name.unwrap_or_else(|| "…".to_owned());
    page.words.say(&format!("title.{}", fault.kind.name()), &[name])
}

pub fn condition(entry: &Entry, when: Option<&When>) -> Option<String> {
    let when = when.map(When::condition).filter(|when| !when.is_empty())?;
    Some(entry.show_condition(when))
}

/// The lines of `whole` under their article and its text. The link leads to `point`.
pub fn excerpt(page: &Page, whole: &Location, point: &Location) -> Value {
    let end = (whole.last_line() + 1).min(whole.line() + MOST_LINES);
    let lines: Vec<&str> = prose::text_of(&whole.source, whole.line()..end).lines().collect();
    let indent = |line: &&str| line.len() - line.trim_start_matches(' ').len();
    let margin = lines.iter().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let mut code: Vec<&str> = lines.iter().map(|line| line.get(margin..).unwrap_or("")).collect();
    if end <= whole.last_line() {
        code.push("…");
    }
    context! {
        place => page.marks.link(point),
        within => whole.headings().first().filter(|_| whole.headings().len() > 1).map(|it| it.to_string()),
        prose => prose::behind(&whole.source, whole.line()),
        code => code.join("\n"),
        mark => page.marks.of(whole).name(),
    }
}

/// The first case of a suite for each way in which some fail.
pub fn among(cases: &[Case]) -> Vec<Finding> {
    let mut seen = BTreeSet::new();
    let is_new = |case: &&Case| {
        case.fault().is_some_and(|fault| {
            seen.insert((fault.kind, causes(fault).into_iter().map(site).collect::<Vec<_>>()))
        })
    };
    cases.iter().filter(is_new).cloned().map(Finding::unexplained).collect()
}
