//! A baseline's file, and which of its findings stand for those of a check.

pub mod flags;
mod update;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use casuist_analysis::{AcceptedInputs, Judgement};
use casuist_core::files::{FileSystem, relative};
use casuist_core::text::as_spelt_on_disk;
use casuist_report::baseline::{
    Accepted, Edit, Inputs, Key, Quotation, Stored, VERSION, without_spaces,
};
use casuist_report::check::Report;
use casuist_report::json::EntryName;
use casuist_report::{Entry, Error, Result};

use self::flags::Flags;
use crate::input::json::JsonInput;

pub struct Baseline {
    path: PathBuf,
    pub items: Vec<Accepted>,
    /// Those of this run.
    flags: Flags,
    /// The files that it quotes, without their spaces. One that cannot be read is left out.
    texts: HashMap<String, String>,
}

impl Baseline {
    /// One that is not there accepts nothing.
    pub fn open(path: &Path, flags: Flags, files: &dyn FileSystem) -> Result<Baseline> {
        let path = as_spelt_on_disk(path);
        let items = if path.exists() { read(&path)? } else { Vec::new() };
        let (mut baseline, mut texts) =
            (Baseline { path, items, flags, texts: HashMap::new() }, HashMap::new());
        for file in baseline.items.iter().flat_map(|it| &it.key.places).flat_map(|it| &it.file) {
            let path = baseline.path_of(file);
            if !texts.contains_key(file)
                && let Some(text) =
                    if path.exists() { files.read(&path).ok() } else { Some(String::new()) }
            {
                texts.insert(file.clone(), without_spaces(&text));
            }
        }
        baseline.texts = texts;
        Ok(baseline)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The inputs of an entry for which a finding is accepted.
    pub fn accepted_inputs(&self, entry: &Entry, key: &Key) -> Vec<AcceptedInputs> {
        let name = self.name_of(entry);
        let alike = self.items.iter().filter(|item| self.edit(item, key).is_some());
        let own = alike.flat_map(|item| &item.entries).filter(|it| it.name == name);
        let inputs =
            |Inputs { condition, given, digests, .. }| AcceptedInputs { condition, given, digests };
        own.filter(|it| !it.digests.is_empty()).cloned().map(inputs).collect()
    }

    /// How many findings that read so it accepts for any input.
    pub fn count_for_any_input(&self, key: &Key) -> usize {
        let is_same = |item: &&Accepted| self.edit(item, key) == Some(Edit::None);
        self.items.iter().filter(|item| item.is_for_any_input()).filter(is_same).count()
    }

    /// Accepts those of the last entry's findings that a finding of version 1 stands for.
    pub fn accept_by_place(&self, report: &mut Report) {
        if !self.items.iter().any(Accepted::is_for_any_input) {
            return;
        }
        let (last, mut seen) = (report.checked.len() - 1, HashMap::new());
        for index in 0..report.failures.len() {
            let key = report.key(&report.failures[index], self.folder());
            let rank = *seen.entry(key.fingerprint()).and_modify(|it| *it += 1).or_insert(0);
            for &(_, finding) in report.failures[index].found.iter().filter(|it| it.0 == last) {
                let judgement = &mut report.checked[last].judgements[finding];
                if *judgement == Judgement::New && rank < self.count_for_any_input(&key) {
                    *judgement = Judgement::Accepted;
                }
            }
        }
    }

    fn edit(&self, item: &Accepted, key: &Key) -> Option<Edit> {
        item.key.edit_to(key, |place| self.is_rewritten(place))
    }

    fn is_rewritten(&self, place: &Quotation) -> bool {
        let text = place.file.as_ref().and_then(|file| self.texts.get(file));
        text.is_some_and(|text| !place.occurs_in(text))
    }

    fn name_of(&self, entry: &Entry) -> EntryName {
        let file = relative(entry.file.path.as_ref(), self.folder());
        EntryName { file, entry: entry.name().to_owned() }
    }

    fn path_of(&self, file: &str) -> PathBuf {
        as_spelt_on_disk(&self.folder().join(file))
    }
}

fn read(path: &Path) -> Result<Vec<Accepted>> {
    let (json, shown) = (JsonInput::read_file(path)?.json, path.display());
    if let Some(version) = json["version"].as_u64().filter(|&version| version > VERSION) {
        let message = format!("`{shown}` is a baseline of version {version}");
        return Err(Error::with_help(message, "it needs a later Casuist"));
    }
    let stored: Stored = serde_json::from_value(json)
        .map_err(|error| Error::new(format!("`{shown}` is not a baseline: {error}")))?;
    Ok(stored.findings)
}
