//! Each command: from its flags to options, through the workspace to a report, and to the console.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use casuist_analysis::Direction;
use casuist_core::files::canonical;
use casuist_core::text::as_spelt_on_disk;
use casuist_report::project::Typecheck;
use casuist_report::shard::Shard;
use casuist_report::solve::Objective;
use casuist_report::{Error, Exit, Render, Result, combine, html, json, suite, text};
use casuist_workspace::{
    self as workspace, Cancel, Event, Job, ReplayMode, Search, SuiteOutput, TextInput, Watcher,
    Workspace,
};

use crate::cli::{self, Cli, Command, Format, read_json};
use crate::console::{self, Console};
use crate::process::{OnInterrupt, catch_signals};
use crate::reports::{Reports, of_check};
use crate::{lsp, manual};

/// Tells a supervisor that a signal ended the search, where the exit code is that of a time limit.
const INTERRUPTED: &str = "stopped by a signal";

struct Invocation {
    workspace: Workspace,
    console: Arc<Console>,
    reports: Reports,
    cancel: Cancel,
}

pub fn execute(Cli { command, shared }: &Cli, cancel: Cancel) -> Result<Exit> {
    if let Command::Lsp(flags) = command {
        return lsp::serve(flags, shared.options(command));
    }
    let reports = Reports::new(command, shared.format)?;
    let console = Arc::new(Console::new(shared, command));
    let action =
        if let Command::Run(_) = command { OnInterrupt::Exit } else { OnInterrupt::Report };
    let observer = {
        let (console, cancel) = (console.clone(), cancel.clone());
        move |event: Event| match event {
            Event::SolverFound => catch_signals(&cancel, action),
            event => console.show(event),
        }
    };
    let mut workspace =
        Workspace::new(shared.options(command), Arc::default(), Arc::new(observer))?;
    workspace.set_cancel(cancel.clone());
    let mut invocation = Invocation { workspace, console, reports, cancel };
    let exit = invocation.answer(command);
    if invocation.cancel.is_cancelled() {
        console::tell(INTERRUPTED);
    }
    exit.inspect_err(|error| invocation.reports.send_error(&invocation.workspace, error))
}

impl Invocation {
    fn answer(&mut self, command: &Command) -> Result<Exit> {
        self.reports.refuse_unwritable(&self.workspace)?;
        let exit = self.dispatch(command)?;
        self.workspace.finish().and(self.console.finish()).map(|()| exit)
    }

    fn dispatch(&mut self, command: &Command) -> Result<Exit> {
        let Invocation { workspace, console, .. } = &*self;
        Ok(match command {
            Command::Run(flags) => self.run(flags)?,
            Command::Check(flags) => self.check(flags)?,
            Command::Tests(flags) => self.tests(flags)?,
            Command::Diff(flags) => self.diff(flags)?,
            Command::Solve(flags) => self.solve(flags)?,
            Command::Schedule(flags) => self.schedule(flags)?,
            Command::Typecheck(flags) => {
                console.report(&Typecheck::new(&workspace.open(&flags.file)?.file))
            }
            Command::Replay(flags) => {
                let root = flags.root.clone().unwrap_or_default();
                let mode = match (flags.against.clone(), flags.update) {
                    (Some(command), _) => ReplayMode::Against(command),
                    (None, true) => ReplayMode::Update,
                    (None, false) => ReplayMode::Compare,
                };
                let options =
                    workspace::Replay { root, streams_mismatches: console.is_text(), mode };
                console.report(&workspace.replay(&TextInput::named(&flags.suite), &options)?)
            }
            Command::Reach(flags) => {
                let (search, main) = (flags.search.options(&flags.entry)?, flags.main.clone());
                let options = workspace::Reach { search, main, take: flags.take.get() };
                console.report(&workspace.reach(&flags.target, &options)?)
            }
            Command::Mutate(flags) => {
                let (search, suite) = (
                    flags.search.options(&flags.entry)?,
                    flags.suite.as_ref().map(TextInput::named),
                );
                let options = workspace::Mutate { search, suite, shard: flags.shard };
                let exit =
                    console.report(&workspace.mutate(&workspace.open(&flags.file)?, &options)?);
                self.note_shard(flags.shard);
                exit
            }
            Command::Combine(flags) => {
                let report = workspace.combine(&flags.shards, suite_output(&flags.output))?;
                if matches!(*report.data, combine::Data::Tests(_))
                    && cli::file(&flags.output).is_none()
                {
                    // Standard output holds the cases.
                    console.note(&report.text(console.view));
                    report.exit()
                } else {
                    console.report(&report)
                }
            }
            Command::Init(flags) => {
                console.report(&workspace.init(flags.folder.as_deref().unwrap_or(Path::new("")))?)
            }
            Command::Sources(flags) => console
                .report(&workspace.sources(flags.folder.as_deref().unwrap_or(Path::new(".")))?),
            Command::Lsp(_) => unreachable!("the server has workspaces of its own"),
            Command::Setup => console.report(&workspace.setup()?),
            Command::Completions(flags) => {
                console.print_raw(&manual::completions(flags.shell));
                Exit::Good
            }
            Command::Man => {
                console.print_raw(&manual::man());
                Exit::Good
            }
        })
    }

    fn run(&self, flags: &cli::Run) -> Result<Exit> {
        let options = workspace::Run {
            entry: flags.entry.name.clone(),
            input: read_json("--input", &flags.input)?,
            calls: read_json("--calls", &flags.calls)?,
            ensure: flags.ensure.clone(),
            explain: flags.explain,
            strict: flags.strict,
            timeout: flags.timeout,
            streams_output: self.console.is_text(),
        };
        if let Some(population) = flags.table.population(flags.jobs) {
            return self.run_table(flags, &options, &population);
        }
        let is_about_one =
            options.entry.is_some() || options.input.is_some() || options.calls.is_some();
        if !flags.more.is_empty() || as_spelt_on_disk(&flags.file).is_dir() {
            if is_about_one {
                let message = "several files, or a folder, are run for their tests";
                return Err(Error::with_help(
                    message,
                    "with --entry, --input or --calls, name one file",
                ));
            }
            return self.run_tests_in([&flags.file].into_iter().chain(&flags.more), options);
        }
        let loaded = self.workspace.open(&flags.file)?;
        if !is_about_one && loaded.entries().iter().any(|entry| entry.is_test) {
            let tests = (0..loaded.entries().len()).filter(|&it| loaded.entries()[it].is_test);
            let tests: Vec<Job> =
                tests.map(|index| Job { loaded: loaded.clone(), index }).collect();
            return Ok(self.run_tests(&tests, &[], options));
        }
        let report = self.workspace.run(&loaded, &options)?;
        let is_body = loaded.file.unit.body().is_some_and(|first| report.entry.index >= first);
        if is_body && options.input.is_none() && self.console.is_text() {
            // A module's body has printed all that it gives.
            console::tell(&report.fault_text().unwrap_or_default());
            return Ok(report.exit());
        }
        Ok(self.console.report(&report))
    }

    fn run_tests_in<'a>(
        &self,
        paths: impl Iterator<Item = &'a PathBuf>,
        options: workspace::Run,
    ) -> Result<Exit> {
        let (mut tests, mut errors) = (Vec::new(), Vec::new());
        for path in paths {
            match self.workspace.tests_in(path) {
                Ok((found, problems)) => {
                    if found.is_empty() && problems.is_empty() {
                        self.console.note(&format!("`{}` holds no test", path.display()));
                    }
                    tests.extend(found);
                    errors.extend(problems.into_iter().map(|it| it.error));
                }
                Err(error) => errors.push(error),
            }
        }
        if tests.is_empty() && errors.is_empty() {
            return Err(Error::new("there is no test to run"));
        }
        let mut seen = HashSet::new();
        tests.retain(|test| seen.insert((canonical(test.file().as_ref()), test.index)));
        Ok(self.run_tests(&tests, &errors, options))
    }

    /// `errors` are those of the files that did not load.
    fn run_tests(&self, tests: &[Job], errors: &[Error], mut options: workspace::Run) -> Exit {
        let (mut exits, mut file) = (Vec::new(), None);
        let has_several_files = tests.iter().any(|test| test.file() != tests[0].file());
        for test in tests {
            if self.console.is_text()
                && has_several_files
                && file.replace(test.file()) != Some(test.file())
            {
                self.console.print(&text::bold(test.file()));
            }
            options.entry = Some(test.name().to_owned());
            exits.push(match self.workspace.run(&test.loaded, &options) {
                Ok(report) if self.console.is_text() => {
                    self.console.print(&report.test_text());
                    report.exit()
                }
                Ok(report) => self.console.report(&report),
                Err(error) => console::fail(&error),
            });
        }
        let of_files: Vec<Exit> = errors.iter().map(console::fail).collect();
        if self.console.is_text() {
            let passed = exits.iter().filter(|&&exit| exit == Exit::Good).count();
            let mut summary = format!("\n{passed} of {} passed", text::count(exits.len(), "test"));
            if !errors.is_empty() {
                summary += &format!("; {} did not load", text::count(errors.len(), "file"));
            }
            self.console.print(&summary);
        }
        exits.into_iter().chain(of_files).max().unwrap_or(Exit::Good)
    }

    fn run_table(
        &self,
        flags: &cli::Run,
        options: &workspace::Run,
        population: &workspace::Population,
    ) -> Result<Exit> {
        let Invocation { workspace, console, cancel, .. } = self;
        catch_signals(cancel, OnInterrupt::Report);
        let (loaded, output) = (workspace.open(&flags.file)?, suite_output(&flags.output));
        let report =
            workspace.run_table(&loaded, (options, population), output, !console.is_text())?;
        console::tell(&report.counts.failures_text());
        if cli::file(&flags.output).is_some() {
            return Ok(console.report(&report));
        }
        // Standard output holds the rows.
        console.note(&report.text(console.view));
        Ok(report.exit())
    }

    fn check(&self, flags: &cli::Check) -> Result<Exit> {
        let path = flags.path.as_deref().unwrap_or(Path::new("."));
        let options = workspace::Check {
            search: Search { vary: flags.vary.clone(), ..flags.search.options(&flags.entry)? },
            ensure: flags.ensure.clone(),
            baseline: flags.baseline.clone(),
            update_baseline: flags.update_baseline,
            shard: flags.shard,
            with_samples: self.reports.wants_page(),
            kept: flags.watch.then(workspace::Kept::default),
        };
        if !flags.watch {
            return self.check_once(path, &options);
        }
        let mut watcher = Watcher::new(&self.workspace, path, flags.baseline.as_deref())?;
        catch_signals(&self.cancel, OnInterrupt::Report);
        loop {
            let exit = self.check_once(path, &options).unwrap_or_else(|error| {
                self.reports.send_error(&self.workspace, &error);
                console::fail(&error)
            });
            self.console.note("watching for changes; Ctrl-C stops");
            if !watcher.wait()? {
                return Ok(exit);
            }
            self.console.note("\na file changed; checking again\n");
        }
    }

    fn check_once(&self, path: &Path, options: &workspace::Check) -> Result<Exit> {
        let (report, console) = (self.workspace.check(path, options)?, &self.console);
        if console.is_text() {
            // The entries of a file have been printed as each was checked.
            console.print(&match report.is_project || options.update_baseline {
                true => report.text(console.view),
                false => report.baseline.as_ref().map(|it| it.text()).unwrap_or_default(),
            });
        }
        self.reports.send(&self.workspace, console, |it| of_check(&report, it, console.view))?;
        self.note_shard(options.shard);
        Ok(report.exit())
    }

    fn tests(&mut self, flags: &cli::Tests) -> Result<Exit> {
        let (console, has_file) = (&self.console, cli::file(&flags.output).is_some());
        let is_for_reading =
            !has_file && console.is_text() && flags.shard.is_none() && io::stdout().is_terminal();
        let options = workspace::Tests {
            search: flags.search.options(&flags.entry)?,
            cover: flags.cover,
            format: flags.emit.or(is_for_reading.then_some(suite::Format::Text)),
            from: flags.from.clone(),
            resume: flags.resume,
            shard: flags.shard,
            with_sample: self.reports.wants_page(),
        };
        // With no file for the cases, standard output holds them or the page, and no summary.
        let output = match (has_file, console.format) {
            (false, Format::Html) => SuiteOutput::Nowhere,
            _ => suite_output(&flags.output),
        };
        if !has_file && console.format == Format::Json {
            self.reports.printed = Format::Text;
        }
        let loaded = self.workspace.open(&flags.file)?;
        // A page shows the cases, which only a search gives.
        if let Some(path) =
            cli::file(&flags.output).filter(|_| flags.resume && !options.with_sample)
            && let Some(summary) = self.workspace.finished_suite(&loaded, &options, path)?
        {
            console.note("this run has finished, so there is nothing to resume");
            if console.is_text() {
                console.print(&summary.text(Some(path)));
            }
            self.reports.send(&self.workspace, console, |_| json::line(&summary))?;
            return Ok(summary.exit());
        }
        let report = self.workspace.tests(&loaded, &options, output)?;
        if !has_file {
            console.note(&report.text(console.view));
        } else if console.is_text() {
            console.print(&report.text(console.view));
        }
        self.note_shard(flags.shard);
        self.reports.send(&self.workspace, console, |format| match format {
            Format::Html => html::tests(&report),
            _ => report.json(console.view),
        })?;
        Ok(report.exit())
    }

    fn diff(&self, flags: &cli::Diff) -> Result<Exit> {
        let Invocation { workspace, console, reports, .. } = self;
        let options = workspace::Diff {
            search: flags.search.options(&flags.entry)?,
            new_entry: flags.new_entry.clone(),
            only: flags.only.clone(),
            population: flags.table.population(flags.search.jobs),
            weight: flags.weight.clone(),
            with_sample: reports.wants_page(),
        };
        let (old, new) = (workspace.open(&flags.old)?, workspace.open(&flags.new)?);
        if !flags.ensure.is_empty() {
            let report = workspace.ensure_of_versions([&old, &new], &options, &flags.ensure)?;
            console.show(Event::Checked(&report, 0));
            reports.send(workspace, console, |it| of_check(&report, it, console.view))?;
            return Ok(report.exit());
        }
        let report = workspace.diff(&old, &new, &options)?;
        if console.is_text() {
            console.print(&report.text(console.view));
        }
        reports.send(workspace, console, |format| match format {
            Format::Html => html::diff(&report),
            _ => report.json(console.view),
        })?;
        Ok(report.exit())
    }

    fn solve(&self, flags: &cli::Solve) -> Result<Exit> {
        let least = flags.minimize.clone().map(|it| (it, Direction::Least));
        let objective = least.or(flags.maximize.clone().map(|it| (it, Direction::Greatest)));
        let nearest = read_json("--nearest", &flags.nearest)?;
        let options = workspace::Solve {
            search: Search { vary: flags.vary.clone(), ..flags.search.options(&flags.entry)? },
            conditions: flags.conditions.clone(),
            take: flags.take.get(),
            objective: objective.map(|(expression, direction)| Objective { expression, direction }),
            nearest: nearest
                .map(|household| workspace::Nearest { household, change: flags.change.clone() }),
        };
        Ok(self
            .console
            .report(&self.workspace.solve(&self.workspace.open(&flags.file)?, &options)?))
    }

    fn schedule(&self, flags: &cli::Schedule) -> Result<Exit> {
        let Invocation { workspace, console, reports, .. } = self;
        let options = workspace::Schedule {
            entry: flags.entry.name.clone(),
            of: flags.of.clone(),
            by: flags.by.clone(),
            input: read_json("--input", &flags.input)?,
            from: flags.from.clone(),
            to: flags.to.clone(),
            timeout: flags.timeout,
        };
        let against = flags.against.as_deref().map(|old| workspace.open(old)).transpose()?;
        let report =
            workspace.schedule(&workspace.open(&flags.file)?, against.as_ref(), &options)?;
        if console.is_text() {
            console.print(&report.text(console.view));
        }
        reports.send(workspace, console, |format| match format {
            Format::Csv => report.csv(),
            Format::Html => html::schedule(&report),
            _ => report.json(console.view),
        })?;
        Ok(report.exit())
    }

    /// Follows the result of a shard, so that it is not taken for the whole.
    fn note_shard(&self, shard: Option<Shard>) {
        if let Some(shard) = shard {
            self.console.note(&format!(
                "this is shard {shard} alone; `casuist combine` joins the results of all"
            ));
        }
    }
}

fn suite_output(output: &Option<PathBuf>) -> SuiteOutput {
    match cli::file(output) {
        Some(path) => SuiteOutput::File(path.to_owned()),
        None => SuiteOutput::Stream(Box::new(console::Raw::new())),
    }
}
