//! A baseline's file, and which of its findings stand for those of a check.

pub mod flags;
mod update;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use casuist_analysis::{AcceptedInputs, Judgement};
use casuist_core::files::{FileSystem, relative};
use casuist_core::text::as_spelt_on_disk;
use casuist_report::baseline::{
    Accepted, Edit, Inputs, Key, Quotation, Stored, VERSION, Wording, without_spaces,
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
    /// What it quotes, and its files no longer hold.
    rewritten: HashSet<Wording>,
    /// The indices of the items, by the rest of what each quotes.
    by_wording: HashMap<BTreeSet<Wording>, Vec<usize>>,
}

impl Baseline {
    /// One that is not there accepts nothing.
    pub fn open(path: &Path, flags: Flags, files: &dyn FileSystem) -> Result<Baseline> {
        let path = as_spelt_on_disk(path);
        let items = if path.exists() { read(&path)? } else { Vec::new() };
        let (rewritten, by_wording) = Default::default();
        let mut baseline = Baseline { path, items, flags, rewritten, by_wording };
        baseline.rewritten = baseline.wordings_that_are_gone(files);
        for (index, item) in baseline.items.iter().enumerate() {
            let wordings = item.key.places.iter().map(Quotation::wording);
            let standing = wordings.filter(|it| !baseline.rewritten.contains(it)).collect();
            baseline.by_wording.entry(standing).or_default().push(index);
        }
        Ok(baseline)
    }

    /// Nothing is gone from a file that is there and cannot be read.
    fn wordings_that_are_gone(&self, files: &dyn FileSystem) -> HashSet<Wording> {
        let places = self.items.iter().flat_map(|it| &it.key.places);
        let mut wordings: HashSet<Wording> = places.map(Quotation::wording).collect();
        let mut texts = HashMap::new();
        let read = |file: &String| match self.path_of(file) {
            path if path.exists() => files.read(&path).ok().map(|text| without_spaces(&text)),
            _ => Some(String::new()),
        };
        wordings.retain(|(file, quoted)| {
            let text =
                file.clone().and_then(|it| texts.entry(it).or_insert_with_key(read).as_ref());
            text.is_some_and(|text| !text.contains(quoted))
        });
        wordings
    }

    /// The items that may stand for a finding, by their indices and in order.
    fn alike(&self, key: &Key) -> Vec<(usize, Edit)> {
        let mut subsets = BTreeSet::from([BTreeSet::new()]);
        for place in &key.places {
            for mut subset in subsets.clone() {
                subset.insert(place.wording());
                subsets.insert(subset);
            }
        }
        let indices = subsets.iter().filter_map(|it| self.by_wording.get(it)).flatten();
        let edit = |&index: &usize| Some((index, self.edit(&self.items[index], key)?));
        let mut alike: Vec<_> = indices.filter_map(edit).collect();
        alike.sort_unstable();
        alike
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The inputs of an entry for which a finding is accepted.
    pub fn accepted_inputs(&self, entry: &Entry, key: &Key) -> Vec<AcceptedInputs> {
        let alike = self.alike(key).into_iter().flat_map(|(index, _)| &self.items[index].entries);
        let own = alike.filter(|it| it.name == self.name_of(entry));
        let inputs =
            |Inputs { condition, given, digests, .. }| AcceptedInputs { condition, given, digests };
        own.filter(|it| !it.digests.is_empty()).cloned().map(inputs).collect()
    }

    /// How many findings that read so it accepts for any input.
    pub fn count_for_any_input(&self, key: &Key) -> usize {
        let same = self.alike(key).into_iter().filter(|&(_, edit)| edit == Edit::None);
        same.filter(|&(index, _)| self.items[index].is_for_any_input()).count()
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
        self.rewritten.contains(&place.wording())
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
