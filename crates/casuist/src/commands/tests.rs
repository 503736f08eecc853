//! `casuist tests`.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Mutex;

use casuist_core::Diagnostic;
use casuist_questions::{Case, Cover, Goal, TestsReport};
use serde_json::{Value as Json, json};

use crate::cli::{self, Emit, Format, Shared, Tests};
use crate::emit::Emitter;
use crate::exit::{Exit, Result};
use crate::report::{Outlets, html};
use crate::search::{self, Sample, Searcher};
use crate::subject::{Loaded, Subject};
use crate::{console, render};

pub fn tests(flags: &Tests, shared: &Shared) -> Result<Exit> {
    let loaded = Loaded::open(&flags.file, shared)?;
    let entry = loaded.choose(flags.entry.name.as_deref())?;
    let subject = loaded.lower(entry, &search::framing(&loaded, entry, &flags.search))?;
    let path = flags.output.as_deref().filter(|path| *path != Path::new("-"));
    path.map_or(Ok(()), |path| refuse_to_overwrite_source(&subject, path))?;
    // With no file for them, the cases are all the JSON that standard output has.
    let printed = match (path, shared.format) {
        (None, Format::Json) => Format::Text,
        (_, format) => format,
    };
    let outlets = Outlets::new(printed, &flags.reports.files, &[Format::Html, Format::Json])?;
    let searcher = Searcher::new(&flags.search, shared)?;
    let options = searcher.options(&subject)?;

    let to_terminal = path.is_none() && io::stdout().is_terminal();
    let is_for_reading = to_terminal && shared.format == Format::Text;
    let emit = flags.emit.or((!is_for_reading).then(|| path.map_or(Emit::Jsonl, by_extension)));
    let is_page_alone = path.is_none() && printed == Format::Html;
    let emitter = (!is_page_alone).then(|| Emitter::new(&subject, emit, path)).transpose()?;
    let cover = match flags.cover {
        cli::Cover::Rules => Cover::Rules,
        cli::Cover::Boundaries => Cover::Boundaries,
        cli::Cover::Paths => Cover::Paths,
    };
    let (preferences, shown) = (subject.preferences()?, Mutex::new(Vec::new()));
    let take = |case: &Case| {
        if outlets.wants(Format::Html) {
            let mut shown = shown.lock().expect("pushing does not panic");
            if shown.len() < html::MOST_CASES {
                shown.push(case.clone());
            }
        }
        emitter.as_ref().map_or(Ok(()), |emitter| emitter.take(case))
    };
    let take_preferred = |case: &Case| match cover {
        // Other values might take another path.
        Cover::Paths => take(case),
        _ => take(&search::preferred(&subject, &preferences, &options, cover, case)),
    };
    let work = || casuist_questions::tests(&subject.program, cover, &options, &take_preferred);
    // Cases that appear as they are found show progress enough.
    let outcome =
        if to_terminal && cover == Cover::Paths { work() } else { searcher.watch(&subject, work) };
    let report = match outcome {
        Err(casuist_questions::Error::Sink(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return Ok(Exit::Good);
        }
        outcome => outcome?,
    };
    emitter.map_or(Ok(()), Emitter::finish)?;

    let exit = if report.complete || report.reached_max_cases { Exit::Good } else { Exit::Unknown };
    match (path, outlets.printed) {
        (None, _) => console::note(&text(&subject, &report, path, exit, shared.stats)),
        (_, Format::Text) => console::print(&text(&subject, &report, path, exit, shared.stats))?,
        _ => {}
    }
    let sample = Sample { cases: shown.into_inner().expect("pushing does not panic"), report };
    outlets.send(|format| match format {
        Format::Html => html::tests(&subject, &sample),
        _ => format!("{}\n", json(&subject, &sample.report, shared.stats)),
    })?;
    Ok(exit)
}

fn by_extension(path: &Path) -> Emit {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    match name.trim_end_matches(".md").rsplit_once('.') {
        Some((_, "csv")) => Emit::Csv,
        _ => Emit::of_language(path).unwrap_or(Emit::Jsonl),
    }
}

fn refuse_to_overwrite_source(subject: &Subject, path: &Path) -> Result<()> {
    if subject.is_read_from(path) {
        let message = format!("`{}` is part of the program under test", path.display());
        return Err(Diagnostic::new(message).with_help("write the suite to another file").into());
    }
    Ok(())
}

fn total_points(report: &TestsReport) -> usize {
    report.covered + report.unreachable.len() + report.open.len()
}

fn verdict_of(report: &TestsReport) -> &'static str {
    match (report.complete, report.scope.bounds.is_empty()) {
        (true, true) => "complete",
        (true, false) => "bounded",
        (false, _) => "incomplete",
    }
}

fn text(
    subject: &Subject,
    report: &TestsReport,
    path: Option<&Path>,
    exit: Exit,
    with_stats: bool,
) -> String {
    let verdict = render::verdict(verdict_of(report), exit);
    let mut text =
        format!("{verdict}: {} for {}", render::count(report.cases, "case"), subject.name());
    if let Some(path) = path {
        text += &format!(" in {}", path.display());
    }
    if total_points(report) > 0 {
        let points = render::count(total_points(report), "point");
        text += &format!(", covering {} of {points}", report.covered);
    }
    if report.reached_max_cases && !report.complete {
        text += "; stopped by --max-cases";
    }
    let describe = |goal: &Goal| format!("{}: {}", render::place(&goal.at), goal.what);
    text + &render::scope::list("unreachable", report.unreachable.iter().map(describe))
        + &render::scope::list("neither covered nor unreachable", report.open.iter().map(describe))
        + &render::scope::text(&report.scope, with_stats)
}

fn json(subject: &Subject, report: &TestsReport, with_stats: bool) -> Json {
    let mut json = json!({
        "version": render::json::VERSION,
        "file": subject.loaded.file,
        "entry": subject.name(),
        "verdict": verdict_of(report),
        "cases": report.cases,
        "complete": report.complete,
        "points": {
            "total": total_points(report),
            "covered": report.covered,
            "unreachable": report.unreachable.len(),
            "open": report.open.len(),
        },
        "unreachable_points": report.unreachable.iter().map(render::json::goal).collect::<Json>(),
        "open_points": report.open.iter().map(render::json::goal).collect::<Json>(),
    });
    render::scope::add_json(&mut json, subject, &report.scope, "open", with_stats);
    json
}
