//! One way in which two versions differ: the rules, a case, both results and a chart.

use std::collections::{HashMap, HashSet};

use casuist_analysis::{Case, Difference, main_output, rules_applied};
use casuist_core::Location;
use minijinja::{Value, context};

use super::excerpts::{compared, counterpart, excerpt};
use super::words::plain;
use super::{Page, articles, chart, conditions, findings, values};
use crate::case::{self, cause::site};
use crate::diff::{MOST_RULES, Report};
use crate::entry::Entry;

/// Differences that the same rules explain, and that a summary would word alike, come together.
pub fn grouped(page: &Page, report: &Report) -> Vec<Vec<Value>> {
    let (mut groups, mut known) = (Vec::<Vec<Value>>::new(), HashMap::new());
    for (index, Difference { rules, .. }) in report.result.differences.iter().enumerate() {
        let shown = difference(page, report, index);
        let sites: Vec<_> = rules.iter().flatten().map(site).collect();
        let key = (sites, shown.get_attr("title").unwrap_or_default().to_string());
        let group = *known.entry(key).or_insert(groups.len());
        groups.resize(groups.len().max(group + 1), Vec::new());
        groups[group].push(shown);
    }
    groups
}

fn difference(page: &Page, report: &Report, index: usize) -> Value {
    let (Report { old, new, result, .. }, difference) = (report, &report.result.differences[index]);
    let mut rows = values::changes(page, (old, &difference.old), (new, &difference.new));
    let main = main_output(&new.program, difference, &result.effects).map(|it| plain(&it.name));
    if let Some(at) = rows.iter().position(|row| Some(&row[0]) == main.as_ref()) {
        rows[..=at].rotate_right(1);
    }
    let [name, before, after, by] = match rows.first() {
        Some(row) => row.clone(),
        None => [new.name().to_owned(), String::new(), String::new(), String::new()],
    };
    let size = by.trim_start_matches(['+', '−', '\u{a0}']).to_owned();
    let key = match (difference.accepted, difference.old.fault(), difference.new.fault()) {
        ([true, false], ..) => "difference.excluded",
        ([false, true], ..) => "difference.accepted",
        (_, None, Some(_)) => "difference.fails",
        (_, Some(_), None) => "difference.mended",
        (_, Some(_), Some(_)) => "difference.fails_otherwise",
        _ if by.starts_with('+') => "difference.rises",
        _ if by.starts_with('−') => "difference.falls",
        _ if !rows.is_empty() && before.len() + after.len() < 40 => "difference.becomes",
        _ => "difference.changes",
    };
    let has_failure = difference.old.fault().or(difference.new.fault()).is_some();
    if has_failure || difference.accepted != [true; 2] || rows.is_empty() {
        let outcome = |side: usize, entry: &Entry, case: &Case| match difference.accepted[side] {
            true => findings::outcome(page, entry, case),
            false => page.words.word("outcome.excluded"),
        };
        let (before, after) = (outcome(0, old, &difference.old), outcome(1, new, &difference.new));
        rows.push([page.words.word("outcome"), before, after, String::new()]);
    }
    let rules = || difference.rules.iter().rev().flatten();
    let period = rules().find_map(|it| page.named_period_of(it));
    let (mut seen, name_of) =
        (HashSet::new(), |it| if period.is_some() { articles::title(it) } else { page.label(it) });
    let articles: Vec<String> = rules().map(name_of).filter(|it| seen.insert(it.clone())).collect();
    let more = difference.rules.iter().flat_map(|rules| rules.iter().skip(MOST_RULES));
    let schedule = report.schedules.get(index).and_then(Option::as_ref);
    context! {
        number => index + 1,
        title => page.words.say(key, &[name, size, before, after]),
        articles,
        period,
        rules => side_by_side(page, [old, new], difference),
        more_rules => page.links(more),
        rows,
        when => conditions::in_words(page, new, difference.when.as_ref()),
        household => values::household(page, new, &difference.new, &difference.inputs_that_matter),
        chart => schedule.and_then(|it| chart::chart(page, it, true)),
        commands => [case::command(old, &difference.old), case::command(new, &difference.new)],
    }
}

/// Each changed rule beside the other version's, if there is one, even where that does not apply.
fn side_by_side(page: &Page, entries: [&Entry; 2], difference: &Difference) -> Vec<[Value; 2]> {
    let [mut old, new] =
        difference.rules.each_ref().map(|it| it.iter().take(MOST_RULES).collect::<Vec<_>>());
    let alone = |side: usize, rule: &Location| {
        let other = 1 - side;
        let twin = counterpart(page, rule, [side, other].map(|it| &*entries[it].program));
        let mut pair = match &twin {
            Some(twin) => compared(page, if side == 0 { [rule, twin] } else { [twin, rule] }),
            None => [0, 1].map(|it| if it == side { excerpt(page, rule, rule) } else { ().into() }),
        };
        if let Some(twin) = twin {
            let case = std::slice::from_ref([&difference.old, &difference.new][other]);
            let applied = rules_applied(&entries[other].program, case).concat();
            let is_idle = applied.iter().all(|it| site(it) != site(&twin));
            pair[other] = context! { is_idle, ..pair[other].clone() };
        }
        pair
    };
    let mut pairs = Vec::new();
    for rule in new {
        let twin = old.iter().position(|it| page.variable_of(it) == page.variable_of(rule));
        pairs.push(match twin {
            Some(at) => compared(page, [old.remove(at), rule]),
            None => alone(1, rule),
        });
    }
    pairs.extend(old.into_iter().map(|rule| alone(0, rule)));
    pairs
}
