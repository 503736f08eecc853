//! `casuist check`, on a file or on a whole project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use casuist_core::{Diagnostic, Location};

use crate::cli::{Check, Format, Shared};
use crate::exit::{Error, Exit, Result};
use crate::identity::Identity;
use crate::project::{Problem, Project, files};
use crate::report::{self, Outlets, check as account, html, junit, sarif};
use crate::search::{self, Searcher};
use crate::subject::Loaded;
use crate::survey::Survey;
use crate::survey::baseline::Baseline;
use crate::survey::work::{Task, check_all};
use crate::{console, input, interrupt, render, shard, watch};

const FORMATS: [Format; 4] = [Format::Html, Format::Json, Format::Sarif, Format::Junit];

struct Checker<'a> {
    flags: &'a Check,
    shared: &'a Shared,
    searcher: Searcher<'a>,
    outlets: Outlets,
}

pub fn check(flags: &Check, shared: &Shared) -> Result<Exit> {
    let path = input::as_spelt_on_disk(flags.path.as_deref().unwrap_or(Path::new(".")));
    if flags.shard.is_some() && input::existing_file(&path).is_ok() {
        return Err(Diagnostic::new("--shard divides the entries of a project, not of one file")
            .with_help("name the project's folder")
            .into());
    }
    let checker = Checker {
        flags,
        shared,
        searcher: Searcher::new(&flags.search, shared)?,
        outlets: Outlets::new(shared.format, &flags.reports.files, &FORMATS)?,
    };
    if !flags.watch {
        return checker.once(&path, &mut BTreeSet::new());
    }
    let folder = match path.is_dir() {
        true => path.clone(),
        false => files::real(&input::existing_file(&path)?).with_file_name(""),
    };
    watch::watch(&folder, shared, |read| checker.once(&path, read))
}

impl Checker<'_> {
    /// Adds the files that it read to `read`.
    fn once(&self, path: &Path, read: &mut BTreeSet<PathBuf>) -> Result<Exit> {
        let Check { baseline, update_baseline, search, .. } = self.flags;
        read.extend(baseline.clone());
        let baseline = baseline.as_ref().map(|path| Baseline::open(path, *update_baseline));
        let is_narrowed =
            search.input.is_some() || !search.assume.is_empty() || search.max_list.is_some();
        let mut survey = Survey::against(baseline.transpose()?, is_narrowed);
        let is_project = path.is_dir();
        let run = if is_project {
            self.project(path, &mut survey)?
        } else {
            self.file(path, &mut survey)?;
            None
        };
        let sources = survey.checked.iter().flat_map(|it| it.subject.program.sources.iter());
        read.extend(sources.map(|source| PathBuf::from(&source.path)));

        let update = update_baseline.then(|| self.update(&mut survey)).transpose()?;
        if self.outlets.printed == Format::Text {
            if is_project {
                console::print(&account::project(&survey, self.shared.stats))?;
            } else if *update_baseline {
                for index in 0..survey.checked.len() {
                    self.print_entry(&survey, index)?;
                }
            }
            if let Some(line) = update.or_else(|| account::baseline(&survey)) {
                console::print(&line)?;
            }
        }
        self.outlets.send(|format| match format {
            Format::Html => html::check(&survey),
            Format::Sarif => format!("{:#}\n", sarif::sarif(&survey)),
            Format::Junit => junit::junit(&survey),
            Format::Json | Format::Text => {
                let mut json = account::json(&survey, self.shared.stats);
                if let Some((shard, run)) = self.flags.shard.zip(run.clone()) {
                    shard.stamp(&mut json, run, shard::check::detail(&survey));
                }
                format!("{json}\n")
            }
        })?;
        if let Some(shard) = self.flags.shard {
            console::note(&shard.caveat());
        }
        Ok(survey.exit())
    }

    /// One entry after another, each with every thread, and each reported as it ends.
    fn file(&self, path: &Path, survey: &mut Survey) -> Result<()> {
        let loaded = Loaded::open(path, self.shared)?;
        let entries = match (self.flags.entry.name.as_deref(), loaded.usual_entries()) {
            (None, all) if all.len() > 1 => all,
            (name, _) => vec![loaded.choose(name)?],
        };
        // Flags that do not fit one of the entries are refused before any time is spent.
        let prepare = |&entry: &usize| {
            Task::new(&loaded, entry, self.flags, &self.searcher).inspect_err(|_| {
                if entries.len() > 1 {
                    let name = &loaded.unit.entries()[entry].name;
                    let noun = crate::wording::entry_noun(&loaded.file);
                    console::note(&format!("in `{name}`, since no --{noun} was chosen:"));
                }
            })
        };
        for task in entries.iter().map(prepare).collect::<Result<Vec<Task>>>()? {
            let (name, monitor) = (task.subject.name().to_owned(), task.options.monitor.clone());
            match search::with_progress(&monitor, &name, || task.run(self.wants_page())) {
                Ok(checked) => {
                    for (rule, is_bounded) in &checked.report.dead_rules {
                        warn_of_dead_rule(rule, &format!(" in `{name}`"), *is_bounded);
                    }
                    let index = survey.add(checked);
                    if self.outlets.printed == Format::Text && !self.flags.update_baseline {
                        self.print_entry(survey, index)?;
                    }
                }
                Err(error) if entries.len() == 1 => return Err(error),
                Err(error) => {
                    give_up(survey, Problem { file: loaded.file.clone(), entry: Some(name), error })
                }
            }
        }
        Ok(())
    }

    /// For a shard, gives what all the shards have in common.
    fn project(&self, folder: &Path, survey: &mut Survey) -> Result<Option<Identity>> {
        let mut project = Project::open(folder, self.shared)?;
        if project.jobs.is_empty() && project.problems.is_empty() {
            let message = format!("there is nothing to check in `{}`", folder.display());
            return Err(Diagnostic::new(message)
                .with_help("name a file, or a project's folder")
                .into());
        }
        if let Some(name) = &self.flags.entry.name {
            project.narrow_to(name)?;
        }
        project.warnings().into_iter().for_each(console::warn);
        for problem in std::mem::take(&mut project.problems) {
            give_up(survey, problem);
        }
        let keep_own =
            |it| shard::check::keep_own(it, &mut project, self.flags, &self.searcher, survey);
        let run = self.flags.shard.map(keep_own);
        if !project.jobs.is_empty() {
            self.searcher.solver()?;
        }
        let monitor = interrupt::monitor();
        monitor.begin(Some(project.jobs.len()));
        let results = search::with_progress(&monitor, "entries", || {
            check_all(&project, self.flags, &self.searcher, self.wants_page(), &|| {
                monitor.advance()
            })
        });
        for (job, result) in project.jobs.into_iter().zip(results) {
            match result {
                Ok(checked) => {
                    survey.add(checked);
                }
                Err(error) => {
                    give_up(survey, Problem { file: job.file, entry: Some(job.entry), error })
                }
            }
        }
        // With a baseline, only what is new should show. A rule may apply in another shard.
        if survey.baseline.is_none() && run.is_none() {
            for (rule, is_bounded) in survey.dead_rules() {
                warn_of_dead_rule(rule, "", is_bounded);
            }
        }
        Ok(run)
    }

    fn wants_page(&self) -> bool {
        self.outlets.wants(Format::Html)
    }

    fn print_entry(&self, survey: &Survey, index: usize) -> Result<()> {
        console::print(&account::entry(survey, index, self.shared.stats))
    }

    /// Saves the baseline, and says what changed.
    fn update(&self, survey: &mut Survey) -> Result<String> {
        if interrupt::was_requested() {
            return Err(Error::new("the check was interrupted, so the baseline is unchanged"));
        }
        let path = &survey.baseline.as_ref().expect("the flag requires one").path.clone();
        let (added, dropped) = (survey.new_failures().count(), survey.unused_items().0.len());
        report::save(path, &survey.accept_all())?;
        Ok(format!(
            "{}: {} accepts {} ({added} added, {dropped} dropped)",
            render::bold("baseline"),
            path.display(),
            render::count(survey.failures.len(), "failure")
        ))
    }
}

fn give_up(survey: &mut Survey, problem: Problem) {
    let is_told = |known: &Problem| known.error.to_string() == problem.error.to_string();
    if !survey.problems.iter().any(is_told) {
        console::tell(&format!("in `{}`:", problem.entry.as_ref().unwrap_or(&problem.file)));
        problem.error.clone().report();
    }
    survey.problems.push(problem);
}

fn warn_of_dead_rule(rule: &Location, context: &str, is_bounded: bool) {
    let limit = if is_bounded { ", within the bounds" } else { "" };
    let message = format!("this rule can never apply{context}{limit}");
    console::warn(&Diagnostic::new(message).at(rule.clone(), ""));
}
