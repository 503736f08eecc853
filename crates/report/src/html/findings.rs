//! A failure in plain words, with the articles at fault and a case that shows it.

use std::collections::BTreeSet;

use casuist_analysis::{Case, Fault, Finding, OddFact, Oddity, Witness, rules_applied};
use casuist_core::{FailureKind, Location, SourceKind};
use minijinja::{Value, context};

use super::excerpts::excerpt;
use super::words::plain_variable;
use super::{Page, conditions, tree, values};
use crate::case::cause::{FileRange, causes, fault_of, site};
use crate::case::runs::Runs;
use crate::entry::Entry;
use crate::{case, text};

/// Of the code that a summary line quotes.
const MOST_LETTERS: usize = 70;

pub fn finding(page: &Page, entry: &Entry, finding: &Finding) -> Value {
    let fault = fault_of(finding);
    let odd_key = match &finding.needs_odd_fact {
        Some(proof) if proof.is_bounded() => "odd.bounded",
        Some(_) => "odd.needed",
        None => "odd.unknown",
    };
    let witness = |Witness { case, when, inputs_that_matter, implausible }: &Witness| {
        let (call, runs) =
            (case.calls.iter().find(|call| call.result.is_err()), Runs::of(entry, case));
        let commands = runs
            .as_ref()
            .map_or_else(|| vec![case::command(entry, case)], |it| it.commands().into());
        context! {
            when => conditions::in_words(page, entry, when.as_ref()),
            household => values::household(page, entry, case, inputs_that_matter),
            runs => runs.map(|runs| both_runs(page, entry, &runs)),
            odd_facts => implausible.iter().map(|it| odd_fact(page, entry, it)).collect::<Value>(),
            odd_key,
            call => call.map(|call| case::application(entry, call)),
            commands,
        }
    };
    let excerpts = causes(fault).into_iter().enumerate().map(|(index, at)| {
        let point = fault.at.get(index).filter(|_| fault.kind == FailureKind::Conflict);
        excerpt(page, at, point.unwrap_or(at))
    });
    context! {
        kind => fault.kind.name(),
        detail => (!is_about_rules(fault)).then(|| page.words.of_engine(&fault.message)),
        excerpts => excerpts.collect::<Value>(),
        tree => fault.variable.as_ref().and_then(|it| tree::link(page, entry, it)),
        witnesses => finding.witnesses.iter().map(witness).collect::<Value>(),
        is_odd => finding.witnesses.iter().all(|it| !it.implausible.is_empty()),
        ..summary(page, fault)
    }
}

fn is_about_rules(fault: &Fault) -> bool {
    matches!(fault.kind, FailureKind::Conflict | FailureKind::Gap)
}

/// What tells a failure from the others, on one line.
pub fn summary(page: &Page, fault: &Fault) -> Value {
    let code = |at: &Location| text::shortened(&text::on_one_line(at.text()), MOST_LETTERS);
    context! {
        title => title(page, fault),
        articles => page.links(causes(fault)),
        code => fault.at.first().filter(|_| !is_about_rules(fault)).map(code),
    }
}

pub fn title(page: &Page, fault: &Fault) -> String {
    let name = fault.variable.as_ref().map_or_else(|| "…".into(), |(name, _)| plain_variable(name));
    page.words.say(&format!("title.{}", fault.kind.name()), &[name])
}

/// The conflicts among one variable's rules come together, in the order of each group's first.
pub fn grouped<'a, T>(
    all: impl IntoIterator<Item = T>,
    fault: impl Fn(&T) -> &'a Fault,
) -> Vec<Vec<T>> {
    let mut groups = Vec::<(Option<(String, FileRange)>, Vec<T>)>::new();
    for item in all {
        let fault = fault(&item);
        let variable = fault.variable.as_ref().filter(|_| fault.kind == FailureKind::Conflict);
        let key = variable.map(|(name, declared)| (plain_variable(name), site(declared)));
        match groups.iter_mut().find(|(known, _)| key.is_some() && *known == key) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

fn odd_fact(page: &Page, entry: &Entry, OddFact { name, kind }: &OddFact) -> String {
    let (key, other) = match kind {
        Oddity::Negative => ("odd.negative", ""),
        Oddity::LongAgo => ("odd.long_ago", ""),
        Oddity::FarAhead => ("odd.far_ahead", ""),
        Oddity::BirthAfterToday => ("odd.after_today", ""),
        Oddity::BirthAfter(present) => ("odd.after", present.as_str()),
    };
    page.words.say(key, &[name.as_str(), other].map(|it| values::input_name(page, entry, it)))
}

fn both_runs(page: &Page, entry: &Entry, Runs { entries, cases, rules }: &Runs) -> Value {
    let names = values::runs(page, entry);
    let holds = |all: &[Location], rule: &Location| all.iter().any(|it| site(it) == site(rule));
    let applied = [0, 1].map(|side| {
        rules_applied(&entries[side].program, std::slice::from_ref(&cases[side])).concat()
    });
    let differing = rules[0].iter().filter(|rule| !holds(&rules[1], rule)).chain(&rules[1]);
    let differing = differing.filter(|rule| rule.source.kind == SourceKind::File);
    let rule = |rule: &Location| {
        let only = match applied.each_ref().map(|all| holds(all, rule)) {
            [true, false] => Some(&names[0]),
            [false, true] => Some(&names[1]),
            _ => None,
        };
        context! { only, ..excerpt(page, rule, rule) }
    };
    let mut results = values::changes(page, (&entries[0], &cases[0]), (&entries[1], &cases[1]));
    if cases.iter().any(|case| case.fault().is_some()) {
        let [old, new] = [0, 1].map(|side| outcome(page, &entries[side], &cases[side]));
        results.push([page.words.word("outcome"), old, new, String::new()]);
    }
    context! {
        rules => differing.map(rule).collect::<Value>(),
        facts => values::households(page, entries, cases),
        names,
        results,
    }
}

/// Its failure, or a line for each result.
pub fn outcome(page: &Page, entry: &Entry, case: &Case) -> String {
    let line = |it: &values::Fact| format!("{} {}", it.path, it.value);
    let results =
        || values::outputs(page, entry, case).iter().map(line).collect::<Vec<_>>().join("\n");
    case.fault().map_or_else(results, |fault| title(page, fault))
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
