//! The main files of a project: those that no other includes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use casuist_core::files::{canonical, relative};
use casuist_report::{Result, text};

use crate::config::Config;
use crate::context::Context;
use crate::languages::language_of;
use crate::walk::{SETTINGS, Walk};

/// A file outside the folder counts if it includes one inside.
pub fn main_files(cx: &Context, folder: &Path, config: &Config) -> Result<Vec<PathBuf>> {
    let walk = Walk { excluded: config.not_to_check(), obeys_git_ignore: true };
    let inside = canonical(folder);
    // Each as it is spelt in reports, by its canonical path.
    let mut files: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
    let is_root = |above: &&Path| SETTINGS.iter().any(|name| above.join(name).is_file());
    let root = inside.ancestors().find(is_root).filter(|root| *root != inside);
    for path in root.iter().flat_map(|root| walk.sources(root).unwrap_or_default()) {
        files.insert(canonical(&path), relative(&path, Path::new(".")).into());
    }
    files.retain(|path, _| !path.starts_with(&inside));
    let outside: BTreeSet<PathBuf> = files.keys().cloned().collect();
    for path in walk.sources(folder)? {
        files.entry(canonical(&path)).or_insert(path);
    }
    let all = Walk { obeys_git_ignore: false, ..walk }.sources(folder).unwrap_or_default();
    let ignored = all.iter().filter(|path| !files.contains_key(&canonical(path)));
    let ignored: Vec<String> = ignored.map(|path| path.display().to_string()).collect();
    if !ignored.is_empty() {
        cx.note(&format!("left out by .gitignore: {}", text::first_of(ignored, 5)));
    }

    let parts_of = |path: &PathBuf| {
        let parts = language_of(path).map(|language| language.includes(path, &*cx.files));
        (path.clone(), parts.into_iter().flatten().map(|part| canonical(&part)).collect())
    };
    let includes: BTreeMap<PathBuf, Vec<PathBuf>> = files.keys().map(parts_of).collect();
    let reached: BTreeMap<&PathBuf, BTreeSet<&PathBuf>> =
        files.keys().map(|path| (path, reached_from(path, &includes))).collect();
    // Files that include each other in a ring stay, so that loading them reports it.
    let is_part = |path: &PathBuf| {
        reached.iter().any(|(other, parts)| parts.contains(path) && !reached[path].contains(other))
    };
    let is_relevant = |path: &PathBuf| {
        !outside.contains(path) || reached[path].iter().any(|part| part.starts_with(&inside))
    };
    let mains = files.iter().filter(|(path, _)| is_relevant(path) && !is_part(path));
    let mut mains: Vec<PathBuf> = mains.map(|(_, spelt)| spelt.clone()).collect();
    mains.sort();
    Ok(mains)
}

fn reached_from<'a>(
    path: &'a PathBuf,
    includes: &'a BTreeMap<PathBuf, Vec<PathBuf>>,
) -> BTreeSet<&'a PathBuf> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![path]);
    while let Some(next) = pending.pop() {
        pending.extend(includes.get(next).into_iter().flatten().filter(|&p| reached.insert(p)));
    }
    reached
}
