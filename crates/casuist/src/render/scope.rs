//! What an answer rests on and what it leaves out, which every report lists.

use casuist_analysis::Scope;
use casuist_core::SourceKind;
use serde_json::{Value as Json, json};

use super::{bold, count, on_one_line, place, seconds};
use crate::subject::Subject;

/// A longer list is cut in text, and whole in JSON.
const MOST_ITEMS: usize = 40;

/// Indented lists to follow a verdict, each starting on a new line.
pub fn text(scope: &Scope, with_stats: bool) -> String {
    let assumed = scope.assumed.iter().map(|at| match at.source.kind {
        SourceKind::Argument => format!("{} {}", at.source.path, on_one_line(at.text())),
        _ => format!("{at}: {}", shortened(on_one_line(at.text()))),
    });
    let open = scope.open.iter().map(|open| format!("{}: {}", place(&open.at), open.reason));
    let mut text = list("preconditions", assumed)
        + &list("bounds", scope.bounds.iter().cloned())
        + &list("open", open);
    if with_stats {
        let counts = scope.stats.counts.iter().map(|(name, count)| format!("{name}: {count}"));
        let time = format!("time: {}", seconds(scope.stats.elapsed));
        text += &list("stats", std::iter::once(time).chain(counts));
    }
    text
}

/// What weakens a verdict, in brackets, for a list of many entries.
pub fn brief(scope: &Scope, with_stats: bool) -> String {
    let mut parts = Vec::new();
    parts.extend((!scope.assumed.is_empty()).then(|| count(scope.assumed.len(), "precondition")));
    parts.extend(scope.bounds.first().map(|first| match scope.bounds.len() {
        1 => first.clone(),
        all => format!("{first}, and {}", count(all - 1, "more bound")),
    }));
    parts.extend(scope.open.first().map(|first| {
        format!("{} open, as {}: {}", count(scope.open.len(), "place"), first.at, first.reason)
    }));
    parts.extend(with_stats.then(|| seconds(scope.stats.elapsed)));
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join("; ")) }
}

/// Empty if there are no items.
pub fn list(title: &str, items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<String> = items.collect();
    if items.is_empty() {
        return String::new();
    }
    if items.len() > MOST_ITEMS + 1 {
        let rest = items.split_off(MOST_ITEMS).len();
        items.push(format!("and {rest} more, which --format json lists"));
    }
    format!("\n  {}:\n    {}", bold(title), items.join("\n    "))
}

fn shortened(text: String) -> String {
    match text.char_indices().nth(120) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

/// Adds `assumed`, `bounds`, `externals`, the open places under `open_key`, and perhaps `stats`.
pub fn add_json(
    report: &mut Json,
    subject: &Subject,
    scope: &Scope,
    open_key: &str,
    with_stats: bool,
) {
    let assumed = scope
        .assumed
        .iter()
        .map(|at| json!({"at": at.to_string(), "text": on_one_line(at.text())}));
    let open =
        scope.open.iter().map(|open| json!({"at": open.at.to_string(), "reason": open.reason}));
    report["assumed"] = assumed.collect();
    report["bounds"] = json!(scope.bounds);
    report[open_key] = open.collect();
    report["externals"] = subject.program.externals.iter().map(|f| f.name.as_str()).collect();
    if with_stats {
        let counts =
            scope.stats.counts.iter().map(|(name, count)| (name.replace(' ', "_"), *count));
        report["stats"] = counts.collect();
        report["stats"]["seconds"] = scope.stats.elapsed.as_secs_f64().into();
    }
}
