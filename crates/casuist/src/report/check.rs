//! The results of `check` as text and as JSON.

use casuist_analysis::Verdict;
use serde_json::{Value as Json, json};

use crate::exit::Exit;
use crate::render::{self, count, scope::list};
use crate::subject::Subject;
use crate::survey::{Checked, Failure, Survey, verdict_of};

/// The entries that a shared failure names.
const MOST_NAMES: usize = 8;

/// One entry in full: its new findings, its verdict, and what that rests on.
pub fn entry(survey: &Survey, index: usize, with_stats: bool) -> String {
    let Checked { subject, report, .. } = &survey.checked[index];
    let news = survey.news_of(index).into_iter();
    let (word, exit) = survey.standing(index);
    format!(
        "{}{}: {}{}",
        news.map(|found| render::case::finding(subject, found, None) + "\n").collect::<String>(),
        render::verdict(word, exit),
        sentence(survey, index),
        render::scope::text(&report.scope, with_stats)
    )
}

pub fn sentence(survey: &Survey, index: usize) -> String {
    let Checked { subject, report, .. } = &survey.checked[index];
    let name = subject.name();
    let inputs = if report.scope.assumed.is_empty() {
        "no input"
    } else {
        "no input that meets the preconditions"
    };
    let new = survey.news_of(index).len();
    let mut sentence = match (report.verdict, report.findings.len() - new) {
        (Verdict::Broken, 0) => format!("{name} fails in {}", count(new, "way")),
        (Verdict::Broken, known) if new == 0 => {
            format!("{name} fails in {} that the baseline accepts", count(known, "way"))
        }
        (Verdict::Broken, known) => {
            format!(
                "{name} fails in {}, and {known} that the baseline accepts",
                count(new, "new way")
            )
        }
        (Verdict::Proved, _) => format!("{inputs} makes {name} fail"),
        (Verdict::Bounded, _) => format!("within the bounds, {inputs} makes {name} fail"),
        (Verdict::Unknown, _) => format!("no failure of {name} was found"),
    };
    if !report.scope.open.is_empty() {
        sentence += &format!(", with {} left open", count(report.scope.open.len(), "place"));
    }
    sentence
}

pub fn failure(survey: &Survey, failure: &Failure) -> String {
    let (subject, finding) = survey.example(failure);
    let broken = survey.broken_by(failure);
    let mut names: Vec<String> =
        broken.iter().take(MOST_NAMES).map(|it| it.name().into()).collect();
    if broken.len() > MOST_NAMES {
        names.push(format!("and {} more", broken.len() - MOST_NAMES));
    }
    render::case::finding(subject, finding, Some(names.join(", ")))
}

/// A whole project: each new failure once, a line for each entry, and one summary.
pub fn project(survey: &Survey, with_stats: bool) -> String {
    let mut text: String = survey.new_failures().map(|it| failure(survey, it) + "\n").collect();
    let file_of = |index: usize| &survey.checked[index].subject.loaded.file;
    let indices: Vec<usize> = (0..survey.checked.len()).collect();
    for entries in indices.chunk_by(|&a, &b| file_of(a) == file_of(b)) {
        text += &render::bold(file_of(entries[0]));
        let is_passed_test = |&index: &usize| {
            let Checked { subject, report, .. } = &survey.checked[index];
            subject.is_test()
                && report.verdict == Verdict::Proved
                && report.scope.assumed.is_empty()
        };
        let (tests, others): (Vec<usize>, Vec<usize>) =
            entries.iter().partition(|i| is_passed_test(i));
        for index in others {
            text += &line(survey, index, with_stats);
        }
        if !tests.is_empty() {
            let proved = render::verdict("proved  ", Exit::Good);
            text += &format!("\n  {proved}  {}", count(tests.len(), "test"));
        }
        text += "\n";
    }
    text + "\n" + &summary(survey)
}

fn line(survey: &Survey, index: usize, with_stats: bool) -> String {
    let Checked { subject, report, .. } = &survey.checked[index];
    let (word, exit) = survey.standing(index);
    let new = survey.news_of(index).len();
    let counts = [(new, "failure"), (report.findings.len() - new, "accepted failure")];
    let counts = counts.into_iter().filter(|(number, _)| *number > 0);
    let counts: Vec<String> = counts.map(|(number, noun)| count(number, noun)).collect();
    let counts = if counts.is_empty() { String::new() } else { format!(": {}", counts.join(", ")) };
    format!(
        "\n  {}  {}{counts}{}",
        render::verdict(&format!("{word:<8}"), exit),
        subject.name(),
        render::scope::brief(&report.scope, with_stats)
    )
}

/// How many entries have each standing, worst first.
pub fn standings(survey: &Survey) -> Vec<(&'static str, usize)> {
    let all: Vec<&str> = (0..survey.checked.len()).map(|it| survey.standing(it).0).collect();
    let words = ["broken", "unknown", "accepted", "bounded", "proved"].into_iter();
    let counts = words.map(|word| (word, all.iter().filter(|&&it| it == word).count()));
    counts.filter(|(_, number)| *number > 0).collect()
}

fn summary(survey: &Survey) -> String {
    let standings = standings(survey);
    let word = match standings.first() {
        Some((word, _)) if survey.problems.is_empty() || *word == "broken" => word,
        _ => "incomplete",
    };
    let mut parts: Vec<String> = standings.iter().map(|(it, n)| format!("{n} {it}")).collect();
    let files = survey.problems.iter().filter(|problem| problem.entry.is_none()).count();
    let entries = survey.problems.len() - files;
    if entries > 0 {
        parts.push(format!("{entries} not checked"));
    }
    let noun = if survey.baseline.is_some() { "new failure" } else { "failure" };
    let mut text = format!(
        "{}: {} in {}",
        render::verdict(word, survey.exit()),
        count(survey.new_failures().count(), noun),
        count(survey.checked.len() + entries, "entry"),
    );
    if !parts.is_empty() {
        text += &format!(" ({})", parts.join(", "));
    }
    if files > 0 {
        text += &format!("; {} did not load", count(files, "file"));
    }
    text
}

/// What the baseline did, and what it no longer needs.
pub fn baseline(survey: &Survey) -> Option<String> {
    let path = survey.baseline.as_ref()?.path.display();
    let accepted = survey.failures.len() - survey.new_failures().count();
    let gone = survey.unused_items().0.into_iter().map(|item| item.key.describe());
    let gone = list("no longer needed, and dropped by --update-baseline", gone);
    Some(format!(
        "{}: {path} accepts {}{gone}",
        render::bold("baseline"),
        count(accepted, "failure")
    ))
}

pub fn json(survey: &Survey, with_stats: bool) -> Json {
    let results = (0..survey.checked.len()).map(|index| entry_json(survey, index, with_stats));
    let errors = survey.problems.iter().map(|problem| {
        json!({"file": problem.file, "entry": problem.entry, "message": problem.error.to_string()})
    });
    let failures = survey.failures.iter().map(|failure| {
        let entry = |it: &&Subject| json!({"file": it.loaded.file, "entry": it.name()});
        json!({
            "error": render::json::fault(survey.fault(failure)),
            "accepted": failure.accepted_by.is_some(),
            "entries": survey.broken_by(failure).iter().map(entry).collect::<Json>(),
        })
    });
    let mut json = json!({
        "version": render::json::VERSION,
        "results": results.collect::<Json>(),
        "errors": errors.collect::<Json>(),
        "failures": failures.collect::<Json>(),
    });
    if let Some(baseline) = &survey.baseline {
        let (new, (gone, unconfirmed)) = (survey.new_failures().count(), survey.unused_items());
        json["baseline"] = json!({
            "file": baseline.path.display().to_string(),
            "new": new,
            "accepted": survey.failures.len() - new,
            "no_longer_needed": gone,
            "unconfirmed": unconfirmed,
        });
    }
    json
}

fn entry_json(survey: &Survey, index: usize, with_stats: bool) -> Json {
    let Checked { subject, report, .. } = &survey.checked[index];
    let findings = report.findings.iter().enumerate().filter_map(|(at, found)| {
        let mut json = render::json::finding(subject, found)?;
        if survey.baseline.is_some() {
            json["accepted"] = survey.is_accepted(index, at).into();
        }
        Some(json)
    });
    let dead_rules = report.dead_rules.iter().map(|(rule, bounded)| {
        let mut json = render::json::rule(rule);
        json["bounded"] = (*bounded).into();
        json
    });
    let mut json = json!({
        "file": subject.loaded.file,
        "entry": subject.name(),
        "verdict": verdict_of(report.verdict).0,
        "findings": findings.collect::<Json>(),
        "dead_rules": dead_rules.collect::<Json>(),
    });
    render::scope::add_json(&mut json, subject, &report.scope, "open", with_stats);
    json
}
