//! `casuist reach`.

mod aim;

use annotate_snippets::{AnnotationKind, Group, Level};
use casuist_analysis::{Arrival, ReachReport, ReachVerdict, Scope};
use casuist_core::Location;
use serde_json::{Value as Json, json};

use crate::cli::{Format, Reach, Shared};
use crate::exit::{Exit, Result};
use crate::render::{case, field};
use crate::search::Searcher;
use crate::subject::Subject;
use crate::{console, render};
use aim::Aim;
pub use aim::{Destination, destination};

pub fn reach(flags: &Reach, shared: &Shared) -> Result<Exit> {
    let searcher = Searcher::new(&flags.search, shared)?;
    let aim = aim::take(flags, shared, &searcher)?;
    let Aim { subject, target, .. } = &aim;
    let (options, preferences) = (searcher.options(subject)?, subject.preferences()?);
    let wanted = usize::try_from(flags.take).unwrap_or(usize::MAX);
    let mut report = match target {
        Some(target) => searcher.watch(subject, || {
            casuist_analysis::reach(&subject.program, target, wanted, &preferences, &options)
        })?,
        None => ReachReport {
            verdict: ReachVerdict::Unreachable,
            arrivals: Vec::new(),
            is_complete: true,
            scope: Scope::default(),
        },
    };
    if report.arrivals.is_empty() && !aim.hidden_uses.is_empty() {
        report.scope.open.extend(aim.hidden_uses.iter().cloned());
        (report.verdict, report.is_complete) = (ReachVerdict::Unknown, false);
    }
    match shared.format {
        Format::Json => console::print_json(&json(&aim, &report, shared.stats))?,
        _ => console::print(&text(&aim, &report, wanted, shared.stats))?,
    }
    Ok(verdict_of(&report).1)
}

fn verdict_of(report: &ReachReport) -> (&'static str, Exit) {
    match report.verdict {
        ReachVerdict::Reached => ("reached", Exit::Good),
        ReachVerdict::Unreachable => ("unreachable", Exit::Found),
        ReachVerdict::Bounded => ("bounded", Exit::Found),
        ReachVerdict::Unknown => ("unknown", Exit::Unknown),
    }
}

fn text(aim: &Aim, report: &ReachReport, wanted: usize, with_stats: bool) -> String {
    let (name, place) = (aim.subject.name(), render::place(&aim.at));
    let gets_there = match aim.is_rule {
        true => format!("makes the rule at {place} apply"),
        false => format!("gets to {place}"),
    };
    let input = match report.scope.assumed.is_empty() {
        true => "input",
        false => "input that meets the preconditions",
    };
    let paths = render::count(report.arrivals.len(), "path");
    let summary = match report.verdict {
        ReachVerdict::Reached if wanted == 1 => format!("this input {gets_there}"),
        ReachVerdict::Reached if report.is_complete => {
            format!("{name} {gets_there} on {paths}, and no other")
        }
        ReachVerdict::Reached => format!("{name} {gets_there} on {paths}, and perhaps more"),
        ReachVerdict::Unreachable if aim.target.is_none() => {
            format!("{name} does not use the code at {place}")
        }
        ReachVerdict::Unreachable => format!("no {input} {gets_there}"),
        ReachVerdict::Bounded => format!("within the bounds, no {input} {gets_there}"),
        ReachVerdict::Unknown => format!("no input was found that {gets_there}"),
    };
    let arrivals = report.arrivals.iter().enumerate().map(|(index, arrival)| {
        arrival_text(&aim.subject, arrival, (index == 0).then_some(&aim.at)) + "\n\n"
    });
    let (word, exit) = verdict_of(report);
    format!(
        "{}{}: {summary}{}",
        arrivals.collect::<String>(),
        render::verdict(word, exit),
        render::scope::text(&report.scope, with_stats)
    )
}

/// Only the first shows the source.
fn arrival_text(subject: &Subject, arrival: &Arrival, at: Option<&Location>) -> String {
    let Arrival { witness, unfinished } = arrival;
    let title = if at.is_some() { "an input gets here" } else { "so does this, on another path" };
    let afterwards = match (unfinished, witness.case.fault()) {
        (Some(why), _) => Some(field("afterwards", why.clone())),
        (_, Some(fault)) => Some(field("afterwards", case::fault_in_a_line(fault))),
        _ => Some(case::results(subject, &witness.case).join("\n"))
            .filter(|results| !results.is_empty())
            .map(|results| field("output", results)),
    };
    let group = Group::with_title(Level::NOTE.with_name("case").primary_title(title))
        .elements(at.map(|at| render::excerpt(at, at, AnnotationKind::Primary, "")))
        .elements(case::when(subject, witness.when.as_ref(), "when"))
        .elements(case::inputs_that_matter(subject, &witness.case, &witness.inputs_that_matter))
        .elements(afterwards)
        .element(field("reproduce", case::command(subject, &witness.case)));
    render::draw(group)
}

fn json(Aim { subject, at, .. }: &Aim, report: &ReachReport, with_stats: bool) -> Json {
    let mut json = json!({
        "version": render::json::VERSION,
        "file": subject.loaded.file,
        "entry": subject.name(),
        "target": at.to_string(),
        "verdict": verdict_of(report).0,
        "cases": report.arrivals.iter().map(|it| arrival_json(subject, it)).collect::<Json>(),
        "complete": report.is_complete,
    });
    render::scope::add_json(&mut json, subject, &report.scope, "open", with_stats);
    json
}

fn arrival_json(subject: &Subject, Arrival { witness, unfinished }: &Arrival) -> Json {
    let mut json = render::json::witness(subject, witness);
    if let (Some(why), Some(fields)) = (unfinished, json.as_object_mut()) {
        fields.shift_remove("output");
        fields.insert("unfinished".into(), why.as_str().into());
    }
    json
}
