//! `casuist tests`.

mod paths;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Mutex;

use casuist_analysis::{Case, Cover, Error as Failed, PathsReport, TestsReport, Trail};
use casuist_core::Diagnostic;
use serde_json::{Value as Json, json};

use self::paths::Listing;
use crate::cli::{self, Emit, Format, Shared, Tests};
use crate::emit::{Destination, Emitter};
use crate::exit::{Exit, Result};
use crate::identity::Identity;
use crate::report::{Outlets, html};
use crate::search::{self, Sample, Searcher};
use crate::subject::{Loaded, Subject};
use crate::{console, render};

/// Where the cases go.
struct Suite<'a> {
    emitter: Option<Emitter<'a>>,
    /// The first of them, if a page is to show them.
    shown: Option<Mutex<Vec<Case>>>,
}

enum Found<'a> {
    Paths(Listing<'a>, Box<PathsReport>),
    Other(TestsReport),
}

pub fn tests(flags: &Tests, shared: &Shared) -> Result<Exit> {
    let loaded = Loaded::open(&flags.file, shared)?;
    let entry = loaded.choose(flags.entry.name.as_deref())?;
    let searcher = Searcher::new(&flags.search, shared)?;
    let framing = searcher.framing(&loaded, entry);
    let subject = loaded.lower(entry, &framing)?;
    let path = flags.output.as_deref().filter(|path| *path != Path::new("-"));
    if let Some(path) = path {
        refuse_to_overwrite_source(&subject, path)?;
    }
    // With no file for them, the cases are all the JSON that standard output has.
    let printed = match (path, shared.format) {
        (None, Format::Json) => Format::Text,
        (_, format) => format,
    };
    let outlets = Outlets::new(printed, &flags.reports.files, &[Format::Html, Format::Json])?;

    let to_terminal = path.is_none() && io::stdout().is_terminal();
    let is_for_reading = to_terminal && flags.shard.is_none() && shared.format == Format::Text;
    let emit = flags.emit.or((!is_for_reading).then(|| path.map_or(Emit::Jsonl, by_extension)));
    let is_page_alone = path.is_none() && printed == Format::Html;
    if flags.shard.is_some() {
        refuse_to_shard(&subject, flags, emit == Some(Emit::Jsonl) && !is_page_alone)?;
    }
    let options = searcher.options(&subject)?;
    let cover = match flags.cover {
        cli::Cover::Rules => Cover::Rules,
        cli::Cover::Boundaries => Cover::Boundaries,
        cli::Cover::Paths => Cover::Paths,
    };
    let (listing, destination) = if cover == Cover::Paths && !subject.program.kind.is_dynamic() {
        let run = Identity::of("tests", &subject, &framing, &options);
        let (listing, destination) = Listing::open(flags, run, emit, path)?;
        (Some(listing), destination)
    } else {
        (None, Destination::open(path)?)
    };
    if flags.resume && !listing.as_ref().is_some_and(Listing::can_resume) {
        console::note(
            "only a jsonl or csv file of Catala paths is resumed, so this run starts afresh",
        );
    }
    let cases_before = listing.as_ref().and_then(Listing::cases_before);
    let emitter = || Emitter::new(&subject, emit, path, destination, cases_before);
    let suite = Suite {
        emitter: (!is_page_alone).then(emitter).transpose()?,
        shown: outlets.wants(Format::Html).then(Mutex::default),
    };
    let preferences = subject.preferences()?;
    let take_preferred = |case: &Case| match cover {
        // Other values might take another path.
        Cover::Paths => suite.take(case, None),
        _ => suite.take(&search::preferred(&subject, &preferences, &options, cover, case), None),
    };
    let work = || match listing {
        Some(listing) => {
            listing.list(&subject, &options, &suite).map(|it| Found::Paths(listing, it.into()))
        }
        None => casuist_analysis::tests(&subject.program, cover, &options, &take_preferred)
            .map(Found::Other),
    };
    // Cases that appear as they are found show progress enough.
    let outcome =
        if to_terminal && cover == Cover::Paths { work() } else { searcher.watch(&subject, work) };
    let report = match outcome {
        Ok(Found::Paths(listing, listed)) => listing.finish(&subject, *listed, suite.emitter)?,
        Ok(Found::Other(report)) => {
            if let Some(emitter) = suite.emitter {
                emitter.finish()?;
            }
            report
        }
        Err(Failed::Sink(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return Ok(Exit::Good);
        }
        Err(error) => return Err(error.into()),
    };

    let exit = exit_of(report.complete || report.reached_max_cases);
    match (path, outlets.printed) {
        (None, _) => console::note(&text(&subject, &report, path, exit, shared.stats)),
        (_, Format::Text) => console::print(&text(&subject, &report, path, exit, shared.stats))?,
        _ => {}
    }
    if let Some(shard) = flags.shard {
        console::note(&shard.caveat());
    }
    let cases = suite.shown.unwrap_or_default().into_inner().expect("pushing does not panic");
    let sample = Sample { cases, report };
    outlets.send(|format| match format {
        Format::Html => html::tests(&subject, &sample),
        _ => format!("{}\n", json(&subject, &sample.report, shared.stats)),
    })?;
    Ok(exit)
}

impl Suite<'_> {
    fn take(&self, case: &Case, trail: Option<Trail>) -> io::Result<()> {
        if let Some(shown) = &self.shown {
            let mut shown = shown.lock().expect("pushing does not panic");
            if shown.len() < html::MOST_CASES {
                shown.push(case.clone());
            }
        }
        self.emitter.as_ref().map_or(Ok(()), |emitter| emitter.take(case, trail))
    }
}

fn refuse_to_shard(subject: &Subject, flags: &Tests, is_jsonl: bool) -> Result<()> {
    let (message, help) = if flags.cover != cli::Cover::Paths {
        ("only a suite of paths is divided into shards", "add --cover paths, or leave out --shard")
    } else if subject.program.kind.is_dynamic() {
        ("the paths of an untyped program cannot be divided into shards", "leave out --shard")
    } else if !is_jsonl {
        (
            "a shard is written as jsonl, for `casuist combine`",
            "give -o a name that ends in .jsonl, and no other --emit",
        )
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(message).with_help(help).into())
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

pub fn exit_of(is_as_asked: bool) -> Exit {
    if is_as_asked { Exit::Good } else { Exit::Unknown }
}

pub fn verdict_of(is_complete: bool, is_unbounded: bool) -> &'static str {
    match (is_complete, is_unbounded) {
        (true, true) => "complete",
        (true, false) => "bounded",
        (false, _) => "incomplete",
    }
}

pub fn headline(
    verdict: &str,
    exit: Exit,
    entry: &str,
    cases: u64,
    path: Option<&Path>,
    (covered, points): (usize, usize),
) -> String {
    let mut text =
        format!("{}: {} for {entry}", render::verdict(verdict, exit), render::count(cases, "case"));
    if let Some(path) = path {
        text += &format!(" in {}", path.display());
    }
    if points > 0 {
        text += &format!(", covering {covered} of {}", render::count(points, "point"));
    }
    text
}

fn text(
    subject: &Subject,
    report: &TestsReport,
    path: Option<&Path>,
    exit: Exit,
    with_stats: bool,
) -> String {
    let verdict = verdict_of(report.complete, report.scope.bounds.is_empty());
    let points = (report.covered, total_points(report));
    let mut text = headline(verdict, exit, subject.name(), report.cases, path, points);
    if report.reached_max_cases && !report.complete {
        text += "; stopped by --max-cases";
    }
    text + &render::scope::list("unreachable", report.unreachable.iter().map(render::goal))
        + &render::scope::list(
            "neither covered nor unreachable",
            report.open.iter().map(render::goal),
        )
        + &render::scope::text(&report.scope, with_stats)
}

fn json(subject: &Subject, report: &TestsReport, with_stats: bool) -> Json {
    let mut json = json!({
        "version": render::json::VERSION,
        "file": subject.loaded.file,
        "entry": subject.name(),
        "verdict": verdict_of(report.complete, report.scope.bounds.is_empty()),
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
