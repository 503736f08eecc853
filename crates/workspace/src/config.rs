//! The project file, `casuist.toml`.

mod document;
mod facts;
mod reader;
mod settings;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use casuist_core::files::{FileSystem, canonical};
use casuist_core::frontend::{EntryInfo, ExternalModule, Implementation};
use casuist_core::{Diagnostic, Location, nearest_name};
use casuist_report::Result;

pub use self::facts::Fact;
pub use self::settings::Settings;
use crate::boundary::{Boundary, PROJECT_FILE};
use crate::input;
use crate::walk::Walk;

#[derive(Default)]
pub struct Config {
    /// None if there is no project file.
    pub path: Option<PathBuf>,
    pub externals: BTreeMap<String, ExternalModule>,
    exclude: Vec<PathBuf>,
    pub facts: Vec<Fact>,
    defaults: Settings,
    sections: Vec<Section>,
}

/// A table `[entry.NAME]` or `[entry."FILE:NAME"]`.
struct Section {
    name: String,
    file: Option<PathBuf>,
    at: Location,
    settings: Settings,
}

impl Section {
    /// `FILE` is the file that is checked, or the one that declares the entry.
    fn concerns(&self, main_file: &str, entry: &EntryInfo) -> bool {
        let is_among = |file: &PathBuf| {
            [main_file, &entry.location.source.path]
                .iter()
                .any(|it| canonical(it.as_ref()) == *file)
        };
        self.name == entry.name && self.file.iter().all(is_among)
    }

    fn unknown<'a>(&self, entries: impl Iterator<Item = &'a EntryInfo>) -> Diagnostic {
        let holder = if self.file.is_some() { "that file" } else { "the project" };
        let others = entries.map(|entry| entry.name.as_str()).filter(|name| *name != self.name);
        Diagnostic::new(format!("{holder} has no entry `{}`", self.name))
            .at(self.at.clone(), "")
            .suggesting(&self.name, others)
    }
}

impl Config {
    /// The file that the user named, or else the nearest in or above a folder or a program's folder.
    pub fn around(
        place: &Path,
        named: Option<&Path>,
        files: &dyn FileSystem,
    ) -> Result<Config, Diagnostic> {
        let path = named.map(input::existing_file).transpose()?.or_else(|| nearest_above(place));
        path.map_or_else(|| Ok(Config::default()), |path| reader::read(&path, files))
    }

    pub fn folder(&self) -> Option<PathBuf> {
        self.path.as_ref()?.parent().map(canonical)
    }

    pub fn lies_within(&self, folder: &Path) -> bool {
        self.folder().is_some_and(|own| own.starts_with(canonical(folder)))
    }

    pub fn lies_below(&self, folder: &Path) -> bool {
        self.lies_within(folder) && self.folder() != Some(canonical(folder))
    }

    pub fn settings(&self, main_file: &str, entry: &EntryInfo) -> Settings {
        let mut sections: Vec<&Section> =
            self.sections.iter().filter(|section| section.concerns(main_file, entry)).collect();
        sections.sort_by_key(|section| section.file.is_some());
        sections.iter().fold(self.defaults.clone(), |all, it| all.refined_by(&it.settings))
    }

    /// What is excluded, and the stand-ins.
    pub fn not_to_check(&self) -> Vec<PathBuf> {
        let stand_ins = self.externals.values().filter_map(|module| match &module.implementation {
            Some(Implementation::StandIn(path)) => Some(path),
            _ => None,
        });
        self.exclude.iter().chain(stand_ins).cloned().collect()
    }

    /// Given all the project's entries, each with its main file.
    pub fn refuse_unknown_entries(
        &self,
        entries: &[(&str, &EntryInfo)],
        files: &dyn FileSystem,
    ) -> Result<()> {
        let is_unused =
            |section: &&Section| !entries.iter().any(|(file, entry)| section.concerns(file, entry));
        let mut unused = self.sections.iter().filter(is_unused);
        match unused.find(|section| {
            section.file.is_some() || !self.is_named_in_sources(&section.name, files)
        }) {
            Some(section) => Err(section.unknown(entries.iter().map(|(_, entry)| *entry)).into()),
            None => Ok(()),
        }
    }

    /// Given only some entries: a name that is near one of them, and that no source holds.
    pub fn refuse_misspelt_entries(
        &self,
        entries: &[EntryInfo],
        files: &dyn FileSystem,
    ) -> Result<()> {
        for section in &self.sections {
            let nearest = nearest_name(&section.name, entries.iter().map(|it| it.name.as_str()));
            if nearest.is_some_and(|it| it != section.name)
                && !self.is_named_in_sources(&section.name, files)
            {
                return Err(section.unknown(entries.iter()).into());
            }
        }
        Ok(())
    }

    /// An excluded file may hold the entry, so this reads them all, without loading any.
    fn is_named_in_sources(&self, name: &str, files: &dyn FileSystem) -> bool {
        let (Some(folder), boundary) = (self.folder(), Boundary::default()) else { return false };
        boundary.admit(&folder);
        let sources = Walk::new(&boundary).sources(&folder).map(|found| found.paths);
        let is_part_of_name = |c: char| c.is_alphanumeric() || "_'-".contains(c);
        sources.iter().flatten().filter_map(|path| files.read(path).ok()).any(|text| {
            text.match_indices(name).any(|(at, _)| {
                !text[..at].ends_with(is_part_of_name)
                    && !text[at + name.len()..].starts_with(is_part_of_name)
            })
        })
    }
}

fn nearest_above(place: &Path) -> Option<PathBuf> {
    let place = canonical(place);
    let mut candidates = place.ancestors().map(|folder| folder.join(PROJECT_FILE));
    let found = candidates.find(|candidate| candidate.is_file())?;
    let here = Path::new(".").canonicalize().ok();
    let relative = here.and_then(|here| Some(found.strip_prefix(here).ok()?.to_owned()));
    Some(relative.unwrap_or(found))
}
