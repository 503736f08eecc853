//! One way in which two versions differ: the rules, a case, both results and a chart.

use casuist_analysis::{Case, Difference, sweep};
use minijinja::{Value, context};

use super::words::plain;
use super::{Page, chart, findings, values};
use crate::case;
use crate::case::change::changes;
use crate::diff::MOST_RULES;
use crate::entry::Entry;

pub fn difference(page: &Page, [old, new]: [&Entry; 2], difference: &Difference) -> Value {
    let changed = changes((old, &difference.old), (new, &difference.new));
    let cells =
        changed.iter().map(|it| it.cells(|shape, value| values::show(page, new, shape, value)));
    let mut rows: Vec<[String; 4]> =
        cells.map(|[name, a, b, by]| [plain(&name), a, b, by]).collect();
    let key = match (difference.accepted, difference.old.fault(), difference.new.fault()) {
        ([true, false], ..) => "difference.excluded",
        ([false, true], ..) => "difference.accepted",
        (_, None, Some(_)) => "difference.fails",
        (_, Some(_), None) => "difference.mended",
        (_, Some(_), Some(_)) => "difference.fails_otherwise",
        (_, None, None) => "difference.changes",
    };
    let name = rows.first().map_or_else(|| new.name().to_owned(), |row| row[0].clone());
    if key != "difference.changes" || rows.is_empty() {
        let outcome = |side: usize, entry: &Entry, case: &Case| match case.fault() {
            _ if !difference.accepted[side] => page.words.word("outcome.excluded"),
            Some(fault) => findings::title(page, fault),
            None => case::results(entry, case).join("\n"),
        };
        let (before, after) = (outcome(0, old, &difference.old), outcome(1, new, &difference.new));
        rows.push([page.words.word("outcome"), before, after, String::new()]);
    }
    let excerpts = |side: usize| {
        let rules = difference.rules[side].iter();
        let shown = rules.clone().take(MOST_RULES).map(|rule| findings::excerpt(page, rule, rule));
        let more = rules.skip(MOST_RULES).filter_map(|rule| page.marks.link(rule));
        context! { shown => shown.collect::<Value>(), more => more.collect::<Value>() }
    };
    context! {
        title => page.words.say(key, &[name]),
        article => difference.rules.iter().rev().flatten().next().and_then(|it| page.marks.link(it)),
        sides => [excerpts(0), excerpts(1)],
        rows,
        when => findings::condition(new, difference.when.as_ref()),
        household => values::household(page, new, &difference.new, &difference.inputs_that_matter),
        chart => sweep([&old.program, &new.program], difference).and_then(|it| chart::chart(page, new, &it)),
        commands => [case::command(old, &difference.old), case::command(new, &difference.new)],
    }
}
