//! `casuist mutate`.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Level};
use casuist_analysis::{Case, Fate, Mutant, MutateReport, Runner, Share};
use casuist_core::Location;
use serde_json::{Value as Json, json};

use crate::cli::{Format, Mutate, Shared};
use crate::exit::{Error, Exit, Result};
use crate::identity::{Identity, digest};
use crate::input::suite::Suite;
use crate::render::{case, field};
use crate::search::Searcher;
use crate::shard::Detail;
use crate::subject::{Loaded, Subject};
use crate::{console, render};

pub fn mutate(flags: &Mutate, shared: &Shared) -> Result<Exit> {
    let loaded = Loaded::open(&flags.file, shared)?;
    let entry = loaded.choose(flags.entry.name.as_deref())?;
    let searcher = Searcher::new(&flags.search, shared)?;
    let framing = searcher.framing(&loaded, entry);
    let subject = loaded.lower(entry, &framing)?;
    let suite = flags.suite.as_deref().map(|path| read_suite(&subject, path)).transpose()?;
    let (cases, places) = suite.unzip();
    let options = searcher.options(&subject)?;
    let share = flags.shard.map_or(Share::WHOLE, |shard| shard.share());
    let report = searcher.watch(&subject, || {
        casuist_analysis::mutate_share(&subject.program, cases.as_deref(), &options, share)
    })?;

    let counts = Counts::of(&report);
    match shared.format {
        Format::Json => {
            let places = places.unwrap_or_default();
            let mut json = json(&subject, &report, &counts, &places, shared.stats);
            if let Some(shard) = flags.shard {
                let given = |case: &Case| render::json::case(&subject, case).to_string();
                let run = Identity::of("mutate", &subject, &framing, &options)
                    .with("--suite", cases.map(|cases| digest(cases.iter().map(given))))
                    .with("--max-cases", options.max_cases)
                    .with("--seed", options.seed);
                let survivors = survivors(&subject, &report)
                    .map(|text| render::without_styles(&text))
                    .collect();
                shard.stamp(&mut json, run, Detail { survivors, ..Detail::default() });
            }
            console::print_json(&json)?;
        }
        _ => console::print(&text(&subject, &report, &counts, shared.stats))?,
    }
    if let Some(shard) = flags.shard {
        console::note(&shard.caveat());
    }
    Ok(counts.verdict().1)
}

/// The suite's cases for this entry, and where each is written.
fn read_suite(subject: &Subject, path: &Path) -> Result<(Vec<Case>, Vec<Location>)> {
    let mut suite = Suite::open(path)?;
    let mut runner = Runner::new(&subject.program);
    let (mut cases, mut places) = (Vec::new(), Vec::new());
    while let Some(recorded) = suite.next_case()? {
        if recorded.entry == subject.name() {
            let stimulus = recorded.stimulus(subject)?;
            cases.push(runner.run(&stimulus.inputs, &stimulus.calls)?);
            places.push(recorded.at);
        }
    }
    if cases.is_empty() {
        return Err(Error::new(format!(
            "`{}` holds no case of `{}`",
            path.display(),
            subject.name()
        )));
    }
    Ok((cases, places))
}

#[derive(Default)]
pub struct Counts {
    pub by_check: usize,
    pub by_suite: usize,
    pub equivalent: usize,
    pub survivors: usize,
    pub open: usize,
    /// Whether the search itself left something undecided, such as mutants that it never tried.
    pub cut_short: bool,
}

impl Counts {
    fn of(report: &MutateReport) -> Counts {
        let cut_short = report.mutants.is_empty() && !report.scope.open.is_empty();
        let mut counts = Counts { cut_short, ..Counts::default() };
        for mutant in &report.mutants {
            *match mutant.fate {
                Fate::KilledByCheck(_) => &mut counts.by_check,
                Fate::KilledBySuite(_) => &mut counts.by_suite,
                Fate::Equivalent { .. } => &mut counts.equivalent,
                Fate::Survives(_) => &mut counts.survivors,
                Fate::Open(_) => &mut counts.open,
            } += 1;
        }
        counts
    }

    pub fn headline(&self, entry: &str) -> String {
        let Counts { by_check, by_suite, equivalent, survivors, open, .. } = *self;
        let (word, exit) = self.verdict();
        format!(
            "{}: {} of {entry}: {by_check} caught by check, {by_suite} by the suite, {equivalent} equivalent, {survivors} unnoticed, {open} open",
            render::verdict(word, exit),
            render::count(by_check + by_suite + equivalent + survivors + open, "slip"),
        )
    }

    pub fn add_json(&self, report: &mut Json, slips: Vec<Json>) {
        report["mutants"] = slips.len().into();
        report["killed"] = (self.by_check + self.by_suite).into();
        report["equivalent"] = self.equivalent.into();
        report["open"] = self.open.into();
        report["survivors"] = slips.iter().filter(|it| it["fate"] == "survives").cloned().collect();
        report["slips"] = slips.into();
    }

    pub fn verdict(&self) -> (&'static str, Exit) {
        match (self.survivors, self.open > 0 || self.cut_short) {
            (0, false) => ("noticed", Exit::Good),
            (0, true) => ("unknown", Exit::Unknown),
            _ => ("unnoticed", Exit::Found),
        }
    }
}

fn text(subject: &Subject, report: &MutateReport, counts: &Counts, with_stats: bool) -> String {
    let (mut equivalent, mut open) = (Vec::new(), Vec::new());
    for mutant in &report.mutants {
        let slip = format!("{}: {}", render::place(&mutant.at), mutant.slip);
        match &mutant.fate {
            Fate::Equivalent { bounded: true } => equivalent.push(slip + " (within the bounds)"),
            Fate::Equivalent { bounded: false } => equivalent.push(slip),
            Fate::Open(reason) => open.push(format!("{slip}: {reason}")),
            Fate::KilledByCheck(_) | Fate::KilledBySuite(_) | Fate::Survives(_) => {}
        }
    }
    survivors(subject, report).map(|text| text + "\n\n").collect::<String>()
        + &counts.headline(subject.name())
        + &render::scope::list("equivalent", equivalent.into_iter())
        + &render::scope::list("open slips", open.into_iter())
        + &render::scope::text(&report.scope, with_stats)
}

fn survivors(subject: &Subject, report: &MutateReport) -> impl Iterator<Item = String> {
    report.mutants.iter().filter_map(|mutant| match &mutant.fate {
        Fate::Survives(case) => Some(survivor(subject, mutant, case)),
        _ => None,
    })
}

fn survivor(subject: &Subject, mutant: &Mutant, case: &Case) -> String {
    let inputs: Vec<String> =
        (0..case.inputs.len()).map(|index| case::input(subject, case, index)).collect();
    let mut results = case::results(subject, case);
    results.extend(case.fault().map(case::fault_in_a_line));
    let group = Level::WARNING
        .with_name("survivor")
        .primary_title("neither check nor the suite would notice this slip")
        .element(render::excerpt(&mutant.at, &mutant.at, AnnotationKind::Primary, &mutant.slip))
        .element(field("add the case", inputs.join("\n")))
        .element(field("which gives", results.join("\n")))
        .element(field("reproduce", case::command(subject, case)));
    render::draw(group)
}

fn json(
    subject: &Subject,
    report: &MutateReport,
    counts: &Counts,
    places: &[Location],
    with_stats: bool,
) -> Json {
    let slips: Vec<Json> =
        report.mutants.iter().map(|mutant| slip(subject, mutant, places)).collect();
    let mut json = json!({
        "version": render::json::VERSION,
        "file": subject.loaded.file,
        "entry": subject.name(),
    });
    counts.add_json(&mut json, slips);
    render::scope::add_json(&mut json, subject, &report.scope, "open_places", with_stats);
    json
}

fn slip(subject: &Subject, mutant: &Mutant, places: &[Location]) -> Json {
    let (fate, key, detail) = match &mutant.fate {
        Fate::KilledByCheck(case) => ("killed_by_check", "case", render::json::case(subject, case)),
        Fate::KilledBySuite(index) => {
            ("killed_by_suite", "case_at", places.get(*index).map(Location::to_string).into())
        }
        Fate::Equivalent { bounded } => ("equivalent", "bounded", (*bounded).into()),
        Fate::Survives(case) => ("survives", "case", render::json::case(subject, case)),
        Fate::Open(reason) => ("open", "reason", reason.as_str().into()),
    };
    json!({"at": mutant.at.to_string(), "slip": mutant.slip, "fate": fate, key: detail})
}
