//! The findings that a team has accepted, keyed by what survives edits.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use casuist_analysis::Fault;
use casuist_core::{Diagnostic, Location, SourceKind};
use serde::{Deserialize, Serialize};

use super::{Survey, causes};
use crate::exit::Result;
use crate::input::json::Argument;
use crate::project::files;
use crate::subject::Subject;
use crate::{input, render, wording};

/// Every later release opens every earlier version.
const VERSION: u64 = 1;

pub struct Baseline {
    pub path: PathBuf,
    pub items: Vec<Item>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    findings: Vec<Item>,
}

/// It accepts one finding. Two findings that read alike need two items.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Item {
    #[serde(flatten)]
    pub key: Key,
    /// Where it was found, and so which searches can show that it is gone.
    #[serde(default)]
    entries: BTreeSet<Entry>,
    /// The team's own words, which an update keeps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    variable: Option<String>,
    places: Vec<Place>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Place {
    /// Relative to the baseline. None for a property from a flag or the project file.
    file: Option<String>,
    headings: Vec<String>,
    text: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    file: String,
    entry: String,
}

/// The variable that a failure concerns or, for a property that no file holds, the entry.
pub fn subject_of(subject: &Subject, fault: &Fault) -> Option<String> {
    match &fault.variable {
        Some((name, _)) => Some(wording::without_modules(name).to_owned()),
        None if fault.at.iter().all(|at| at.source.kind == SourceKind::File) => None,
        None => Some(subject.name().to_owned()),
    }
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

impl Key {
    /// With files relative to `folder`.
    pub fn of(subject: &Subject, fault: &Fault, folder: &Path) -> Key {
        let place = |at: &Location| Place {
            file: (at.source.kind == SourceKind::File)
                .then(|| files::relative(Path::new(&at.source.path), folder)),
            headings: at.headings().iter().map(|title| render::on_one_line(title)).collect(),
            text: render::on_one_line(at.text()),
        };
        let mut places: Vec<Place> = causes(fault).into_iter().map(place).collect();
        places.sort();
        Key { kind: fault.kind.name().to_owned(), variable: subject_of(subject, fault), places }
    }

    /// The same for two keys that differ only in layout.
    pub fn fingerprint(&self) -> String {
        let place = |Place { file, headings, text }: &Place| {
            format!(
                "{}>{}>{}",
                file.as_deref().unwrap_or(""),
                headings.join(">"),
                without_spaces(text)
            )
        };
        let mut places: Vec<String> = self.places.iter().map(place).collect();
        places.sort();
        let variable = self.variable.as_deref().unwrap_or("");
        input::composed(&format!("{}\n{variable}\n{}", self.kind, places.join("\n")))
    }

    /// `conflict in Tax.rate: tax.catala_en (Article 2), tax.catala_en (Article 3)`.
    pub fn describe(&self) -> String {
        let place = |place: &Place| match (&place.file, place.headings.last()) {
            (Some(file), Some(heading)) => format!("{file} ({heading})"),
            (file, _) => file.as_ref().unwrap_or(&place.text).clone(),
        };
        let places: Vec<String> = self.places.iter().map(place).collect();
        let variable = self.variable.as_ref().map(|name| format!(" in `{name}`"));
        format!("{}{}: {}", self.kind, variable.unwrap_or_default(), places.join(", "))
    }
}

impl Baseline {
    /// With `may_be_missing`, a file that does not exist is an empty baseline.
    pub fn open(path: &Path, may_be_missing: bool) -> Result<Baseline> {
        let (path, shown) = (input::as_spelt_on_disk(path), path.display());
        if !path.exists() {
            if may_be_missing {
                return Ok(Baseline { path, items: Vec::new() });
            }
            return Err(Diagnostic::new(format!("there is no baseline `{shown}`"))
                .with_help("add --update-baseline to accept today's findings")
                .into());
        }
        let json = Argument::read("--baseline", &format!("@{}", path.display()))?.json;
        if let Some(version) = json["version"].as_u64().filter(|&version| version > VERSION) {
            let message = format!("`{shown}` is a baseline of version {version}");
            return Err(Diagnostic::new(message).with_help("it needs a later Casuist").into());
        }
        let stored: Stored = serde_json::from_value(json)
            .map_err(|error| Diagnostic::new(format!("`{shown}` is not a baseline: {error}")))?;
        Ok(Baseline { path, items: stored.findings })
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The indices of the items that read like this failure.
    pub(super) fn accepting(
        &self,
        subject: &Subject,
        fault: &Fault,
    ) -> impl Iterator<Item = usize> {
        let wanted = Key::of(subject, fault, self.folder()).fingerprint();
        (0..self.items.len()).filter(move |&index| self.items[index].key.fingerprint() == wanted)
    }

    fn entry_of(&self, subject: &Subject) -> Entry {
        let file = files::relative(Path::new(&subject.loaded.file), self.folder());
        Entry { file, entry: subject.name().to_owned() }
    }

    /// Whether an item that the survey did not meet is known to be needed no longer.
    pub(super) fn is_gone(&self, item: &Item, survey: &Survey) -> bool {
        let is_rewritten = |place: &Place| {
            let Some(path) = place.file.as_ref().map(|file| self.path_of(file)) else {
                return false;
            };
            let holds_it = |text: String| {
                input::composed(&without_spaces(&text)).contains(&without_spaces(&place.text))
            };
            !path.exists()
                || casuist_core::files::FileSystem::read(&casuist_core::files::Disk, &path)
                    .is_ok_and(|text| !holds_it(text))
        };
        item.key.places.iter().any(is_rewritten)
            || (!item.entries.is_empty() && item.entries.iter().all(|e| self.is_settled(e, survey)))
    }

    /// Whether the survey found every failure that the entry has, or the entry no longer exists.
    fn is_settled(&self, entry: &Entry, survey: &Survey) -> bool {
        let mut of_file =
            survey.checked.iter().filter(|it| self.entry_of(&it.subject).file == entry.file);
        !self.path_of(&entry.file).exists()
            || of_file.any(|checked| {
                let is_whole = checked.report.scope.open.is_empty() && !survey.is_narrowed;
                let mut names = checked.subject.unit().entries().iter().map(|known| &known.name);
                (checked.subject.name() == entry.entry && is_whole)
                    || names.all(|n| *n != entry.entry)
            })
    }

    fn path_of(&self, file: &str) -> PathBuf {
        input::as_spelt_on_disk(&self.folder().join(file))
    }
}

impl Survey {
    /// Makes the baseline accept every failure, and drop what is gone. Gives its new text.
    pub fn accept_all(&mut self) -> String {
        let Some(baseline) = &self.baseline else { return String::new() };
        let item = |failure: &super::Failure| {
            let subjects = self.broken_by(failure);
            let old = failure.accepted_by.map(|index| &baseline.items[index]);
            let unsettled = old.into_iter().flat_map(|old| &old.entries);
            let unsettled = unsettled.filter(|entry| !baseline.is_settled(entry, self)).cloned();
            Item {
                key: Key::of(subjects[0], self.fault(failure), baseline.folder()),
                entries: subjects.iter().map(|it| baseline.entry_of(it)).chain(unsettled).collect(),
                note: old.and_then(|old| old.note.clone()),
            }
        };
        let kept = self.unused_items().1.into_iter().cloned();
        let items: Vec<Item> = self.failures.iter().map(item).chain(kept).collect();
        let mut findings = items.clone();
        findings.sort_by(|a, b| (&a.key.places, a).cmp(&(&b.key.places, b)));
        self.baseline = Some(Baseline { path: baseline.path.clone(), items });
        for (index, failure) in self.failures.iter_mut().enumerate() {
            failure.accepted_by = Some(index);
        }
        let stored = Stored { version: VERSION, findings };
        serde_json::to_string_pretty(&stored).expect("a baseline is plain data") + "\n"
    }
}
