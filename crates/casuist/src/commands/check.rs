//! `casuist check`.

use casuist_core::Diagnostic;
use casuist_core::frontend::Framing;
use casuist_questions::{CheckReport, Verdict};
use serde_json::{Value as Json, json};

use crate::cli::{Check, Format, Shared};
use crate::exit::{Exit, Result};
use crate::search::{self, Searcher};
use crate::subject::{Loaded, Subject};
use crate::{console, render};

pub fn check(flags: &Check, shared: &Shared) -> Result<Exit> {
    let loaded = Loaded::open(&flags.file, shared)?;
    let entries = match (flags.entry.name.as_deref(), loaded.unit.entries().len()) {
        (None, count @ 2..) => (0..count).collect(),
        (name, _) => vec![loaded.choose(name)?],
    };
    let mut searcher = Searcher::new(&flags.search, shared)?;
    let framing = Framing { ensure: flags.ensure.clone(), ..search::framing(&flags.search) };
    // Flags that do not fit one of the entries are refused before any time is spent.
    let mut prepared = Vec::new();
    for &entry in &entries {
        let subject = loaded.lower(entry, &framing).inspect_err(|_| {
            if entries.len() > 1 {
                let name = &loaded.unit.entries()[entry].name;
                console::note(&format!("in `{name}`, since no --scope was chosen:"));
            }
        })?;
        prepared.push((searcher.options(&subject)?, subject));
    }

    let (mut results, mut errors, mut exit) = (Vec::new(), Vec::new(), Exit::Good);
    for (options, subject) in prepared {
        match searcher.watch(&subject, || casuist_questions::check(&subject.program, &options)) {
            Ok(report) => {
                warn_of_dead_rules(&subject, &report);
                exit = exit.worst(verdict_of(&report).1);
                match shared.format {
                    Format::Text => console::print(&text(&subject, &report, shared.stats))?,
                    Format::Json => results.push(json(&subject, &report, shared.stats)),
                }
            }
            Err(error) if entries.len() == 1 => return Err(error.into()),
            Err(error) => {
                console::tell(&format!("in `{}`:", subject.name()));
                errors.push(json!({"entry": subject.name(), "message": error.to_string()}));
                exit = exit.worst(crate::exit::Error::from(error).report());
            }
        }
    }
    if shared.format == Format::Json {
        let version = render::json::VERSION;
        console::print_json(&json!({"version": version, "results": results, "errors": errors}))?;
    }
    Ok(exit)
}

fn verdict_of(report: &CheckReport) -> (&'static str, Exit) {
    match report.verdict {
        Verdict::Broken => ("broken", Exit::Found),
        Verdict::Proved => ("proved", Exit::Good),
        Verdict::Bounded => ("bounded", Exit::Good),
        Verdict::Unknown => ("unknown", Exit::Unknown),
    }
}

fn warn_of_dead_rules(subject: &Subject, report: &CheckReport) {
    for (rule, bounded) in &report.dead_rules {
        let limit = if *bounded { ", within the bounds" } else { "" };
        let message = format!("this rule can never apply in `{}`{limit}", subject.name());
        console::warn(&Diagnostic::new(message).at(rule.clone(), ""));
    }
}

fn text(subject: &Subject, report: &CheckReport, with_stats: bool) -> String {
    let name = subject.name();
    let inputs = if report.scope.assumed.is_empty() {
        "no input"
    } else {
        "no input that meets the preconditions"
    };
    let open = render::count(report.scope.open.len(), "place");
    let mut summary = match report.verdict {
        Verdict::Broken => {
            format!("{name} fails in {}", render::count(report.findings.len(), "way"))
        }
        Verdict::Proved => format!("{inputs} makes {name} fail"),
        Verdict::Bounded => format!("within the bounds, {inputs} makes {name} fail"),
        Verdict::Unknown => format!("no failure of {name} was found"),
    };
    if !report.scope.open.is_empty() {
        summary += &format!(", with {open} left open");
    }
    let findings = report.findings.iter().map(|found| render::case::finding(subject, found) + "\n");
    let (word, exit) = verdict_of(report);
    format!(
        "{}{}: {summary}{}",
        findings.collect::<String>(),
        render::verdict(word, exit),
        render::scope::text(&report.scope, with_stats)
    )
}

fn json(subject: &Subject, report: &CheckReport, with_stats: bool) -> Json {
    let findings = report.findings.iter().filter_map(|found| render::json::finding(subject, found));
    let dead_rules = report.dead_rules.iter().map(|(rule, bounded)| {
        let mut json = render::json::rule(rule);
        json["bounded"] = (*bounded).into();
        json
    });
    let mut json = json!({
        "file": subject.loaded.file,
        "entry": subject.name(),
        "verdict": verdict_of(report).0,
        "findings": findings.collect::<Json>(),
        "dead_rules": dead_rules.collect::<Json>(),
    });
    render::scope::add_json(&mut json, subject, &report.scope, "open", with_stats);
    json
}
