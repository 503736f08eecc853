//! Applying a baseline to the failures of a check, and updating it.

use std::path::{Path, PathBuf};

use casuist_core::files::{FileSystem, relative};
use casuist_core::text::as_spelt_on_disk;
use casuist_report::baseline::{Accepted, Quotation, Stored, Summary, Update, VERSION};
use casuist_report::check::{Failure, Report};
use casuist_report::json::EntryName;
use casuist_report::{Entry, Error, Result};

use crate::input::json::JsonInput;
use crate::output;

pub struct Baseline<'a> {
    path: PathBuf,
    pub items: Vec<Accepted>,
    /// For each failure that has been judged, the index of the item that accepts it.
    accepted_by: Vec<Option<usize>>,
    /// Whether options left out inputs, so that what was not found may still be there.
    pub is_narrowed: bool,
    files: &'a dyn FileSystem,
}

impl<'a> Baseline<'a> {
    /// One that accepts nothing.
    pub fn new(path: &Path, files: &'a dyn FileSystem) -> Baseline<'a> {
        let (items, accepted_by) = Default::default();
        Baseline { path: as_spelt_on_disk(path), items, accepted_by, is_narrowed: false, files }
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn read(&mut self) -> Result<()> {
        let shown = self.path.display();
        if !self.exists() {
            let help = "add --update-baseline to accept today's findings";
            return Err(Error::with_help(format!("there is no baseline `{shown}`"), help));
        }
        let json = JsonInput::read_file(&self.path)?.json;
        if let Some(version) = json["version"].as_u64().filter(|&version| version > VERSION.0) {
            let message = format!("`{shown}` is a baseline of version {version}");
            return Err(Error::with_help(message, "it needs a later Casuist"));
        }
        let stored: Stored = serde_json::from_value(json)
            .map_err(|error| Error::new(format!("`{shown}` is not a baseline: {error}")))?;
        self.items = stored.findings;
        Ok(())
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Marks as accepted each failure, of those not judged yet, that reads like an unused item.
    pub fn judge(&mut self, report: &mut Report) {
        for index in self.accepted_by.len()..report.failures.len() {
            let wanted = report.key(&report.failures[index], self.folder()).fingerprint();
            let item =
                self.unused().find(|(_, item)| item.key.fingerprint() == wanted).map(|it| it.0);
            report.failures[index].is_accepted = item.is_some();
            self.accepted_by.push(item);
        }
    }

    fn unused(&self) -> impl Iterator<Item = (usize, &Accepted)> {
        self.items.iter().enumerate().filter(|&(index, _)| !self.accepted_by.contains(&Some(index)))
    }

    /// Once every failure has been judged.
    pub fn summary(&self, report: &Report) -> Summary {
        let unused = self.unused().map(|(_, item)| item.clone());
        let (no_longer_needed, unconfirmed) = unused.partition(|item| self.is_gone(item, report));
        let (file, new) = (self.path.display().to_string(), report.new_failures().count());
        let accepted = report.failures.len() - new;
        Summary { file, new, accepted, no_longer_needed, unconfirmed, update: None }
    }

    /// Saves a baseline that accepts every failure, and drops what is gone.
    pub fn update(self, report: &mut Report) -> Result<Summary> {
        let before = self.summary(report);
        let item = |(failure, accepted_by): (&Failure, &Option<usize>)| {
            let old = accepted_by.map(|index| &self.items[index]);
            let unsettled = old.into_iter().flat_map(|old| &old.entries);
            let unsettled = unsettled.filter(|entry| !self.is_settled(entry, report)).cloned();
            let broken = report.broken_by(failure).into_iter().map(|entry| self.name_of(entry));
            Accepted {
                key: report.key(failure, self.folder()),
                entries: broken.chain(unsettled).collect(),
                note: old.and_then(|old| old.note.clone()),
            }
        };
        let found = report.failures.iter().zip(&self.accepted_by).map(item);
        let mut findings: Vec<Accepted> = found.chain(before.unconfirmed.iter().cloned()).collect();
        findings.sort_by(|a, b| (&a.key.places, a).cmp(&(&b.key.places, b)));
        let text = serde_json::to_string_pretty(&Stored { version: VERSION, findings });
        output::save(&self.path, &(text.expect("a baseline is plain data") + "\n"))?;

        report.failures.iter_mut().for_each(|failure| failure.is_accepted = true);
        let update = Some(Update { added: before.new, dropped: before.no_longer_needed.len() });
        Ok(Summary {
            new: 0,
            accepted: report.failures.len(),
            no_longer_needed: Vec::new(),
            update,
            ..before
        })
    }

    fn name_of(&self, entry: &Entry) -> EntryName {
        let file = relative(entry.file.path.as_ref(), self.folder());
        EntryName { file, entry: entry.name().to_owned() }
    }

    /// Whether an item that the check did not meet is known to be needed no longer.
    fn is_gone(&self, item: &Accepted, report: &Report) -> bool {
        let is_rewritten = |place: &Quotation| {
            place.file.as_ref().map(|file| self.path_of(file)).is_some_and(|path| {
                !path.exists() || self.files.read(&path).is_ok_and(|text| !place.occurs_in(&text))
            })
        };
        item.key.places.iter().any(is_rewritten)
            || (!item.entries.is_empty()
                && item.entries.iter().all(|it| self.is_settled(it, report)))
    }

    /// Whether the check found every failure that the entry has, or the entry no longer exists.
    fn is_settled(&self, name: &EntryName, report: &Report) -> bool {
        let mut of_file =
            report.checked.iter().filter(|it| self.name_of(&it.entry).file == name.file);
        !self.path_of(&name.file).exists()
            || of_file.any(|checked| {
                let is_whole =
                    checked.result.outcome.conditions().open.is_empty() && !self.is_narrowed;
                (checked.entry.name() == name.entry && is_whole)
                    || checked.entry.unit().entries().iter().all(|known| known.name != name.entry)
            })
    }

    fn path_of(&self, file: &str) -> PathBuf {
        as_spelt_on_disk(&self.folder().join(file))
    }
}
