//! `tests`. A suite of paths can also be divided into shards, and resumed.

mod checkpoint;
pub(crate) mod suite_file;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use casuist_analysis::{
    self as analysis, Analysis, Bookmark, Case, Cover, PathSink, PathsReport, Share, Test,
    TestsReport, Trail,
};
use casuist_core::files::canonical;
use casuist_report::html::MOST_CASES;
use casuist_report::shard::{Command, Detail, Identity, Shard, letter};
use casuist_report::suite::{Encoder, Format};
use casuist_report::tests::{Data, Report, Sample};
use casuist_report::{Entry, Error, Exit, Result, View, json};

use self::checkpoint::Checkpoint;
use self::suite_file::Receipt;
use crate::context::Context;
use crate::existing::RecordedCases;
use crate::input::TextInput;
use crate::loaded::Loaded;
use crate::options::Search;
use crate::origin;
use crate::output::Destination;
use crate::search::{Plan, Planner};
use crate::sync::lock;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Tests {
    pub search: Search,
    pub cover: Cover,
    /// By default, that of the file's extension, or else JSON lines.
    pub format: Option<Format>,
    /// Suites, files of tests and folders of them. Only the cases that they lack are written.
    pub from: Vec<PathBuf>,
    pub resume: bool,
    pub shard: Option<Shard>,
    /// Whether the report keeps the first cases, for a page to show.
    pub with_sample: bool,
}

pub enum SuiteOutput {
    File(PathBuf),
    /// Takes each case as it is found.
    Stream(Box<dyn Write + Send>),
    Nowhere,
}

impl SuiteOutput {
    pub(crate) fn path(&self) -> Option<PathBuf> {
        if let SuiteOutput::File(path) = self { Some(path.clone()) } else { None }
    }

    pub(crate) fn open(self, cx: &Context) -> Result<Destination> {
        match self {
            SuiteOutput::File(path) => Destination::open(&cx.writable(&path)?),
            SuiteOutput::Stream(writer) => {
                Ok(Destination::stream(writer, Path::new("standard output")))
            }
            SuiteOutput::Nowhere => SuiteOutput::Stream(Box::new(io::sink())).open(cx),
        }
    }
}

struct SuiteWriter<'a> {
    encoder: Encoder<'a>,
    destination: Destination,
    checkpoint: Option<Checkpoint>,
    sample: Option<Mutex<Vec<Case>>>,
}

impl Workspace {
    /// Which cases exercise it?
    pub fn tests(&self, loaded: &Loaded, options: &Tests, output: SuiteOutput) -> Result<Report> {
        let (cx, path, cover) = (&self.cx, output.path(), options.cover);
        let plan = self.plan_suite(loaded, options)?;
        let entry = &plan.entry;
        let existing = self.tests_to_complete(entry, options, path.as_deref())?;
        let writable = path.as_deref().map(|path| cx.writable(path)).transpose()?;
        // A test file is loaded from where it is saved.
        path.iter().for_each(|path| cx.boundary.admit_project(&path.with_file_name("")));
        let format = match &path {
            Some(path) => suite_file::format_of(path, options.format)?,
            None => options.format.unwrap_or(Format::Jsonl),
        };
        if options.shard.is_some() {
            refuse_to_shard(
                entry,
                cover,
                format == Format::Jsonl && !matches!(output, SuiteOutput::Nowhere),
            )?;
        }

        let lists_paths = cover == Cover::Paths && !entry.program.kind.is_dynamic();
        let identity = identity(&plan, options, format);
        let (destination, mut checkpoint) = match (&writable, format) {
            (Some(path), Format::Jsonl | Format::Csv) if lists_paths => {
                let destination = Destination::resumable(path)?;
                let checkpoint = Checkpoint::beside(&destination, path.path(), identity.clone());
                (destination, checkpoint)
            }
            _ => (output.open(cx)?, None),
        };
        let restore = |it: &mut Checkpoint| it.restore(&destination, options.resume);
        let from = checkpoint.as_mut().map(restore).transpose()?.flatten();
        if options.resume {
            cx.note(&match (&checkpoint, &from) {
                (None, _) => {
                    "only a jsonl or csv file of Catala paths is resumed, so this run starts afresh"
                        .into()
                }
                (_, None) => {
                    "there is no run to resume, so this one starts from the beginning".into()
                }
                (_, Some(from)) => {
                    format!("resuming after {}", casuist_report::text::count(from.cases, "case"))
                }
            });
        }
        let encoder = Encoder::new(entry, format, from.as_ref().map_or(0, |from| from.cases))?;
        if from.is_none() {
            destination.write_final(&encoder.header())?;
        }
        let sample = options.with_sample.then(Mutex::default);
        let writer = SuiteWriter { encoder, destination, checkpoint, sample };

        let (result, is_resumable) = self.analyse(&plan, |analysis| match lists_paths {
            true => writer.list_paths(analysis, &plan, options, from.as_ref()),
            false => {
                let sink = |case: &Case| writer.write(case, None);
                Ok((analysis.complete(&existing, cover, &sink, &plan.options)?, false))
            }
        })?;

        let SuiteWriter { encoder, mut destination, checkpoint, sample } = writer;
        let summary = Data::new(entry, &result, View::default());
        // A run that is resumed adds to its own cases.
        let holds_other = |path: &&Path| {
            checkpoint.as_ref().is_none_or(Checkpoint::found_a_file)
                && suite_file::is_occupied(path)
        };
        let is_cut_short = summary.exit() != Exit::Good || is_resumable;
        let spared =
            path.as_deref().filter(|_| is_cut_short && !cx.options.force).filter(holds_other);
        let beside = spared.map(|it| suite_file::divert(cx, &mut destination, it)).transpose()?;
        let path = beside.or(path);
        destination.write_final(encoder.finish(path.as_deref())?.as_bytes())?;
        let suite = destination.commit()?;
        if let (Some(path), Format::Catala | Format::Rackunit) = (&path, format) {
            origin::record(path, entry.file.path.as_ref());
        }
        if let Some(path) =
            path.as_ref().filter(|it| summary.complete && it.is_file() && existing.is_empty())
        {
            let run = identity.with("--cover", format!("{cover:?}"));
            Receipt { run, suite, summary }.keep(path);
        }
        match checkpoint {
            Some(_) if is_resumable => {
                cx.note("paths are left; the same command with --resume goes on from here")
            }
            Some(checkpoint) => checkpoint.finish(path.as_deref()),
            None => {}
        }
        let cases = sample.map(|cases| std::mem::take(&mut *lock(&cases))).unwrap_or_default();
        Ok(Report { entry: entry.clone(), sample: Sample { cases, result }, output: path })
    }

    /// The summary of the same run, if it has finished and `path` is still what it wrote.
    pub fn finished_suite(
        &self,
        loaded: &Loaded,
        options: &Tests,
        path: &Path,
    ) -> Result<Option<Data>> {
        let plan = self.plan_suite(loaded, options)?;
        let run = identity(&plan, options, suite_file::format_of(path, options.format)?);
        Ok(Receipt::find(path, &run.with("--cover", format!("{:?}", options.cover))))
    }

    fn plan_suite(&self, loaded: &Loaded, options: &Tests) -> Result<Plan> {
        let planner = Planner::new(&self.cx, &options.search)?;
        if options.cover == Cover::Boundaries {
            planner.plan_line_by_line(loaded)
        } else {
            planner.plan_chosen(loaded)
        }
    }

    /// What `output` holds now is replaced by the missing cases, so it cannot be among them.
    fn tests_to_complete(
        &self,
        entry: &Entry,
        options: &Tests,
        output: Option<&Path>,
    ) -> Result<Vec<Test>> {
        if !options.from.is_empty()
            && (options.cover == Cover::Paths || entry.program.kind.is_dynamic())
        {
            return Err(Error::new(
                "--from completes the rules or the boundaries of a Catala scope",
            ));
        }
        let mut tests = Vec::new();
        for source in &options.from {
            tests.extend(self.existing_tests(
                entry,
                &TextInput::named(source),
                RecordedCases::Holding,
            )?);
        }
        let places: BTreeSet<&String> = tests.iter().map(|(_, at)| &at.source.path).collect();
        let read: Vec<PathBuf> = places.into_iter().map(|it| canonical(it.as_ref())).collect();
        if let Some(output) = output.filter(|output| read.contains(&canonical(output))) {
            let message = format!("`{}` holds some of the tests to complete", output.display());
            return Err(Error::with_help(message, "write the missing cases to a new file"));
        }
        Ok(tests.into_iter().map(|(test, _)| test).collect())
    }
}

fn identity(plan: &Plan, options: &Tests, format: Format) -> Identity {
    (plan.identity(Command::Tests))
        .with("--shard", options.shard.map(|shard| shard.to_string()))
        .with("--emit", format!("{format:?}").to_lowercase())
}

fn refuse_to_shard(entry: &Entry, cover: Cover, is_jsonl: bool) -> Result<()> {
    let (message, help) = if cover != Cover::Paths {
        ("only a suite of paths is divided into shards", "add --cover paths, or leave out --shard")
    } else if entry.program.kind.is_dynamic() {
        ("the paths of an untyped program cannot be divided into shards", "leave out --shard")
    } else if !is_jsonl {
        let help = "give -o a name that ends in .jsonl, and no other --emit";
        ("a shard is written as jsonl, for `casuist combine`", help)
    } else {
        return Ok(());
    };
    Err(Error::with_help(message, help))
}

impl SuiteWriter<'_> {
    /// Encodes on the caller's thread, and takes a lock only to append.
    fn write(&self, case: &Case, trail: Option<Trail>) -> io::Result<()> {
        if let Some(mut sample) = self.sample.as_ref().map(lock).filter(|it| it.len() < MOST_CASES)
        {
            sample.push(case.clone());
        }
        self.destination.write(&self.encoder.case(case, trail))
    }

    /// Also says whether paths are left for a later run.
    fn list_paths(
        &self,
        analysis: &mut Analysis,
        plan: &Plan,
        options: &Tests,
        from: Option<&Bookmark>,
    ) -> Result<(TestsReport, bool)> {
        let share = options.shard.map_or(Share::WHOLE, Shard::share);
        let PathsReport { report, statuses, cut, bookmark } =
            analysis.paths(share, from, self, &plan.options)?;
        // Whoever asks for so many cases has all they want, unless they take them in instalments.
        let bookmark = bookmark.filter(|_| !report.reached_max_cases || options.resume);
        bookmark.iter().try_for_each(|it| self.keep(it)).map_err(analysis::Error::Sink)?;
        if let Some(shard) = options.shard {
            let (points, reached_max_cases) =
                (statuses.into_iter().map(letter).collect(), report.reached_max_cases);
            let detail = Detail { cut, points, reached_max_cases, ..Detail::default() };
            let shard = Some(shard.stamp(plan.identity(Command::Tests), detail));
            let summary = Data { shard, ..Data::new(&plan.entry, &report, View::default()) };
            self.destination.write_final(json::line(&summary).as_bytes())?;
        }
        Ok((report, bookmark.is_some()))
    }
}

impl PathSink for SuiteWriter<'_> {
    fn take(&self, trail: Trail, case: &Case) -> io::Result<()> {
        self.write(case, Some(trail))
    }

    fn wants_bookmark(&self) -> bool {
        self.checkpoint.as_ref().is_some_and(Checkpoint::is_due)
    }

    fn keep(&self, bookmark: &Bookmark) -> io::Result<()> {
        self.checkpoint.iter().try_for_each(|it| it.save(&self.destination, bookmark))
    }
}
