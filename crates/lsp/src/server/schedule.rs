//! What to load and check next, and taking the results.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use casuist_core::Diagnostic;
use casuist_report::{Error, Result};
use casuist_workspace::{Cancel, Check, Home, Index, Search, Stamp, Workspace};

use super::{Event, Server};
use crate::outline::Outline;
use crate::place::Places;
use crate::program::{Interest, Program};
use crate::settings::Settings;
use crate::verdict::{Describer, Verdict};

/// Every entry gets this long before any gets its whole time, so that none holds up the others.
pub const FIRST_LOOK: Duration = Duration::from_secs(2);

/// What is to be done to learn which file includes which.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Survey {
    Done,
    Running,
    /// Only open files have changed.
    OfEdits,
    OfDisk,
}

pub struct Running {
    pub program: u64,
    entry: usize,
    pub cancel: Cancel,
    is_out_of_memory: bool,
}

/// The least is checked first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    is_second_look: bool,
    interest: Interest,
    /// Among the programs, by how lately their files were touched.
    recency: usize,
    entry: usize,
    program: u64,
}

impl Server {
    pub(super) fn schedule(&mut self) {
        if !self.is_loading {
            self.start_loading();
        }
        let Some(turn) = self.next_turn() else { return };
        match &self.running {
            None => self.start_checking(&turn),
            // A long search gives way to what has just been typed or opened.
            Some(running) if !turn.is_second_look && running.program != turn.program => {
                running.cancel.cancel()
            }
            Some(_) => {}
        }
    }

    /// Those of the open files, by how lately these were touched.
    pub(super) fn homes(&self) -> Vec<Home> {
        let (homes, mut seen) =
            (self.documents.iter().filter_map(|it| self.home_of(it)), BTreeSet::new());
        homes.filter(|home| seen.insert(home.clone())).collect()
    }

    pub(super) fn program(&self, id: u64) -> Option<&Program> {
        self.programs.values().find(|program| program.id == id)
    }

    /// Those of a check in this program.
    pub(super) fn options(&self, outline: &Outline) -> Check {
        let search = Search { timeout: self.settings.timeout, ..Search::default() };
        Check { search, baseline: outline.baseline.clone(), ..Check::default() }
    }

    fn start_loading(&mut self) {
        if self.survey > Survey::Running {
            let paths: Vec<PathBuf> = self.documents.iter().map(|it| it.path.clone()).collect();
            let (folders, index) = (self.documents.folders(), self.index.clone());
            let trusts_disk = self.survey == Survey::OfEdits;
            let survey = move |it: &Workspace| Ok(it.index(&paths, &folders, &index, trusts_disk));
            self.loader.run(survey, Event::Surveyed);
            (self.is_loading, self.survey) = (true, Survey::Running);
        } else if let Some(home) =
            self.homes().into_iter().find(|it| !self.programs.contains_key(it))
        {
            self.load(home);
        }
    }

    fn load(&mut self, home: Home) {
        let (files, settings) = (self.files.clone(), self.settings.clone());
        // If loading panics, any edit may mend that.
        let open = self.documents.iter().flat_map(|it| it.paths());
        let all_open = Stamp::of(open.chain(&home.mains), &files);
        let (own, baseline) = (home.clone(), settings.baseline().to_owned());
        let load = move |workspace: &Workspace| {
            let opened = workspace.open_home(&own, &baseline);
            Ok((Outline::new(&opened, &own.root, &own.mains[0], &files), opened.stamp))
        };
        self.loader.run(load, |result| {
            let (outline, stamp) = result
                .unwrap_or_else(|error| (Outline::of_error(&error, &home.mains[0]), all_open));
            Event::Loaded { home, settings, stamp, outline }
        });
        self.is_loading = true;
    }

    pub(super) fn take_index(&mut self, index: Result<Index>) {
        self.is_loading = false;
        if self.survey == Survey::Running {
            self.survey = Survey::Done;
        }
        match index {
            Ok(index) => {
                // A new or deleted file may change what a module's name means.
                let before = std::mem::replace(&mut self.index, Arc::new(index));
                let (index, homes) = (self.index.clone(), self.homes());
                self.drop_programs(|home, _| {
                    !homes.contains(home) || !index.has_same_files(&before, home)
                });
            }
            Err(error) => self.client.log(error.to_string()),
        }
        self.publisher.touch();
    }

    pub(super) fn take_outline(
        &mut self,
        home: Home,
        settings: &Settings,
        stamp: Stamp,
        outline: Outline,
    ) {
        self.is_loading = false;
        if *settings == self.settings && stamp.is_current(&self.files) {
            self.programs_loaded += 1;
            self.programs.insert(home, Program::new(self.programs_loaded, stamp, outline));
            self.publisher.touch();
        }
    }

    fn next_turn(&self) -> Option<Turn> {
        let homes = self.homes();
        let programs = homes.iter().filter_map(|home| self.programs.get(home));
        let turns = programs.enumerate().flat_map(|(recency, program)| {
            let interests = program.interests(&self.documents, &self.were_broken);
            let due = interests.into_iter().enumerate().filter(|it| !program.is_settled(it.0));
            due.map(move |(entry, interest)| Turn {
                is_second_look: program.verdicts[entry].is_some(),
                interest,
                recency,
                entry,
                program: program.id,
            })
        });
        turns.min()
    }

    fn start_checking(&mut self, &Turn { program, entry, is_second_look, .. }: &Turn) {
        let Some(Program { outline, .. }) = self.program(program) else { return };
        let (outline, options, files) =
            (outline.clone(), self.options(outline), self.files.clone());
        let limit = (!is_second_look).then_some(FIRST_LOOK);
        let check = move |workspace: &Workspace| {
            let started = Instant::now();
            let report = workspace.check_entry(&outline.entries[entry].job, &options, limit)?;
            let checked = &report.checked[0];
            let is_whole = checked.result.outcome.conditions().open.is_empty();
            let is_final = limit.is_none_or(|limit| is_whole && started.elapsed() < limit);
            let places = Places::new(&files);
            Ok(Describer { outline: &outline, index: entry, places }.verdict(checked, is_final))
        };
        let cancel = self.checker.run(check, Event::Checked);
        self.running = Some(Running { program, entry, cancel, is_out_of_memory: false });
    }

    pub(super) fn take_verdict(&mut self, verdict: Result<Verdict>) {
        let Some(Running { program, entry, cancel, is_out_of_memory }) = self.running.take() else {
            return;
        };
        let Some(program) = self.programs.values_mut().find(|it| it.id == program) else { return };
        let verdict = match verdict {
            _ if is_out_of_memory => Err(out_of_memory()),
            _ if cancel.is_cancelled() => return,
            verdict => verdict,
        };
        let (outline, places) = (&*program.outline, Places::new(&self.files));
        let earlier = program.verdicts[entry].take().into_iter().flat_map(|it| it.findings);
        let verdict = verdict.unwrap_or_else(|error| Verdict {
            findings: earlier.collect(),
            ..Describer { outline, index: entry, places }.of_error(&error)
        });
        let name = outline.entries[entry].job.name();
        match verdict.findings.is_empty() {
            true => self.were_broken.remove(name),
            false => self.were_broken.insert(name.to_owned()),
        };
        program.verdicts[entry] = Some(verdict);
        self.publisher.touch();
    }

    pub(super) fn stop_for_memory(&mut self) {
        if let Some(running) = self.running.as_mut().filter(|it| !it.cancel.is_cancelled()) {
            running.is_out_of_memory = true;
            running.cancel.cancel();
        }
        self.asked.values_mut().for_each(|asked| asked.fail(&out_of_memory()));
    }
}

fn out_of_memory() -> Error {
    let help = "narrow the question, with `assume` or `max_list` in casuist.toml";
    Error::Undecided(Diagnostic::new("the search ran out of memory").with_help(help))
}
