//! `replay`.

mod against;

use std::collections::{HashMap, hash_map};
use std::path::PathBuf;
use std::sync::Arc;

use casuist_analysis::{Case, Runner};
use casuist_core::text::as_spelt_on_disk;
use casuist_report::case;
use casuist_report::replay::{
    Difference, ExpectedFailure, Mismatch, Report, Undecided, mismatch_text,
};
use casuist_report::{Entry, Error, Result};
use serde_json::Value as Json;
use typed_arena::Arena;

use crate::event::Event;
use crate::input::differences::differences;
use crate::input::json::misfit;
use crate::input::suite::{Recorded, Suite};
use crate::input::{TextInput, existing_file};
use crate::loaded::Loaded;
use crate::output::{Destination, Writable};
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Replay {
    /// The folder that the cases' files are relative to.
    pub root: PathBuf,
    /// Whether each mismatch is an event, so that the report need hold no more than counts.
    pub streams_mismatches: bool,
    pub mode: ReplayMode,
}

#[derive(Default)]
pub enum ReplayMode {
    #[default]
    Compare,
    /// Records today's results in the suite.
    Update,
    /// Compares the program's results with what this command answers.
    Against(String),
}

/// A recorded input, with what it gives today.
struct Replayed {
    entry: Arc<Entry>,
    recorded: Recorded,
    /// The offset at which its record ends.
    end: usize,
    case: Case,
}

impl Workspace {
    /// Do these cases still hold?
    pub fn replay(&self, source: &TextInput, options: &Replay) -> Result<Report> {
        let mut report = Report::default();
        match &options.mode {
            ReplayMode::Compare => {
                self.each_case(&mut Suite::open(source)?, options, &mut report, |it, report| {
                    let reasons = differences(&it.entry, &it.recorded.json, &it.case);
                    let reasons = reasons.map_err(|error| it.recorded.complain(error))?;
                    self.judge(it, reasons, options, report);
                    Ok(())
                })?;
            }
            ReplayMode::Update => self.update(source, options, &mut report)?,
            ReplayMode::Against(command) => self.against(source, command, options, &mut report)?,
        }
        if report.total() == 0 {
            return Err(Error::new(format!("`{source}` holds no case")));
        }
        Ok(report)
    }

    fn each_case(
        &self,
        suite: &mut Suite,
        options: &Replay,
        report: &mut Report,
        mut visit: impl FnMut(Replayed, &mut Report) -> Result<()>,
    ) -> Result<()> {
        let (mut files, entries) = (HashMap::new(), Arena::new());
        let mut runners = HashMap::new();
        while let Some(recorded) = suite.next_case()? {
            let key = (recorded.file.clone(), recorded.entry.clone(), recorded.ensure.clone());
            let (entry, runner) = match runners.entry(key) {
                hash_map::Entry::Occupied(known) => known.into_mut(),
                hash_map::Entry::Vacant(vacant) => {
                    let entry = self.entry_of(&recorded, options, &mut files);
                    let entry: &Arc<Entry> =
                        entries.alloc(Arc::new(entry.map_err(|error| recorded.blame(error))?));
                    vacant.insert((entry, Runner::new(&entry.program)))
                }
            };
            let (inputs, calls) = recorded.inputs_and_calls(entry)?;
            match runner.run(&inputs, &calls).map_err(Error::from) {
                Ok(case) => visit(
                    Replayed { entry: Arc::clone(entry), recorded, end: suite.offset, case },
                    report,
                )?,
                Err(Error::Undecided(why)) => {
                    // One missing function usually stops many cases, and is named once.
                    if report.undecided.iter().all(|known| known.reason != why.message) {
                        self.cx.warn(&why);
                    }
                    report
                        .undecided
                        .push(Undecided { line: recorded.at.line(), reason: why.message });
                }
                Err(error) => return Err(recorded.blame(error)),
            }
        }
        Ok(())
    }

    fn entry_of(
        &self,
        recorded: &Recorded,
        options: &Replay,
        files: &mut HashMap<String, Loaded>,
    ) -> Result<Entry> {
        if !files.contains_key(&recorded.file) {
            // A suite written on Windows has its separators.
            let path = options.root.join(recorded.file.replace('\\', "/"));
            if !as_spelt_on_disk(&path).exists() {
                let help = "--root names the folder that the cases' files are relative to";
                return Err(Error::with_help(
                    format!("there is no file `{}`", path.display()),
                    help,
                ));
            }
            files.insert(recorded.file.clone(), self.open(&path)?);
        }
        let loaded = &files[&recorded.file];
        loaded.lower_to_run(loaded.choose(Some(&recorded.entry))?, &recorded.ensure)
    }

    /// Rewrites only the results that differ. All else in the file stays as it is.
    fn update(&self, source: &TextInput, options: &Replay, report: &mut Report) -> Result<()> {
        let TextInput::File(path) = source else {
            return Err(Error::with_help(
                "standard input cannot be updated",
                "name the suite's file",
            ));
        };
        let destination = Destination::exclusive(&Writable::whatever_it_holds(
            &existing_file(path)?,
            &self.cx.options,
        )?)?;
        let mut suite = Suite::open_whole(source)?;
        let (old, mut new, mut copied) = (suite.source.clone(), String::new(), 0);
        report.updated = Some(0);
        self.each_case(&mut suite, options, report, |it, report| {
            // An output may have changed its type, or have no record yet.
            let reasons = differences(&it.entry, &it.recorded.json, &it.case);
            let reasons = reasons.unwrap_or_else(|error| vec![misfit(error).message]);
            if !reasons.is_empty() {
                new += &old.text[copied..it.recorded.at.start as usize];
                new += &with_result(&it).to_string();
                copied = it.end;
            }
            self.judge(it, reasons, options, report);
            Ok(())
        })?;
        if new.is_empty() { Ok(()) } else { destination.save(&(new + &old.text[copied..])) }
    }

    /// `reasons` are the ways in which the case differs from its record, or from the command's answer.
    fn judge(
        &self,
        replayed: Replayed,
        reasons: Vec<String>,
        options: &Replay,
        report: &mut Report,
    ) {
        let Replayed { entry, recorded, case, .. } = replayed;
        let line = recorded.at.line();
        if reasons.is_empty() {
            report.passed += 1;
            let fault = case.fault().filter(|_| !options.streams_mismatches);
            return report
                .expected_failures
                .extend(fault.map(|it| ExpectedFailure { line, error: it.into() }));
        }
        *report.updated.as_mut().unwrap_or(&mut report.failed) += 1;
        if options.streams_mismatches {
            let difference = match options.mode {
                ReplayMode::Compare => Difference::NoLongerHolds,
                ReplayMode::Update => Difference::Updated,
                ReplayMode::Against(_) => Difference::Answered,
            };
            self.cx.tell(Event::Mismatch(&mismatch_text(
                &entry,
                &case,
                &recorded.at,
                &reasons,
                difference,
            )));
        } else {
            let actual = case::data::Case::new(&entry, &case);
            report.mismatches.push(Mismatch { line, reasons, expected: recorded.json, actual });
        }
    }
}

/// The record with today's result in place of its own.
fn with_result(Replayed { entry, recorded, case, .. }: &Replayed) -> Json {
    fn take(record: &mut Json, today: &Json, keys: [&str; 2]) {
        let Some(fields) = record.as_object_mut() else { return };
        for key in keys {
            match today.get(key) {
                Some(value) => fields.insert(key.to_owned(), value.clone()),
                None => fields.shift_remove(key),
            };
        }
    }
    let today = serde_json::to_value(case::data::Case::new(entry, case)).unwrap_or_default();
    let mut record = recorded.json.clone();
    take(&mut record, &today, ["output", "error"]);
    let calls = record.get_mut("calls").and_then(Json::as_array_mut).into_iter().flatten();
    calls
        .enumerate()
        .for_each(|(index, call)| take(call, &today["calls"][index], ["result", "error"]));
    record
}
