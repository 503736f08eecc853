//! The main files of a project: those that no other includes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use casuist_core::files::{canonical, relative};
use casuist_report::Result;

use crate::boundary::SETTINGS;
use crate::config::Config;
use crate::context::Context;
use crate::languages::language_of;
use crate::walk::{Found, Walk};

pub struct Mains {
    pub paths: Vec<PathBuf>,
    /// The real path of every source in the folder, and behind its links.
    pub own: BTreeSet<PathBuf>,
    /// The links to folders that may not be read.
    pub unread: Vec<PathBuf>,
}

/// A file outside the folder counts if it includes one inside.
pub fn main_files(cx: &Context, folder: &Path, config: &Config) -> Result<Mains> {
    let walk = Walk { excluded: &config.not_to_check(), ..Walk::new(&cx.boundary) };
    let (inside, reader) = (canonical(folder), cx.reader());
    let Found { paths: mut sources, outside: unread } = walk.sources(folder)?;
    sources.sort_by_cached_key(|path| path.ancestors().any(Path::is_symlink));
    // Each as it is spelt in reports, by its canonical path.
    let mut files: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
    for path in sources {
        files.entry(canonical(&path)).or_insert(path);
    }
    let own: BTreeSet<PathBuf> = files.keys().cloned().collect();
    let is_root = |above: &&Path| SETTINGS.iter().any(|name| above.join(name).is_file());
    let root = inside.ancestors().find(is_root).filter(|root| *root != inside);
    for path in root.iter().flat_map(|root| walk.sources(root).unwrap_or_default().paths) {
        files.entry(canonical(&path)).or_insert_with(|| relative(&path, Path::new(".")).into());
    }

    let parts_of = |path: &PathBuf| {
        let parts = language_of(path).map(|language| language.includes(path, &reader));
        (path.clone(), parts.into_iter().flatten().map(|part| canonical(&part)).collect())
    };
    let includes: BTreeMap<PathBuf, Vec<PathBuf>> = files.keys().map(parts_of).collect();
    let mut includers: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for (path, part) in
        includes.iter().flat_map(|(path, parts)| parts.iter().map(move |it| (path, it)))
    {
        includers.entry(part.clone()).or_default().push(path.clone());
    }
    let below_mains =
        reached_from(files.keys().filter(|it| !includers.contains_key(*it)), &includes);
    // Files that include each other in a ring stay, so that loading them reports it.
    let is_part = |path: &PathBuf| {
        below_mains.contains(path)
            || !reached_from([path], &includers).is_subset(&reached_from([path], &includes))
    };
    let reaching = reached_from(includers.keys().filter(|it| it.starts_with(&inside)), &includers);
    let is_relevant = |path: &PathBuf| own.contains(path) || reaching.contains(path);
    let mains = files
        .iter()
        .filter(|(path, _)| is_relevant(path) && !(includers.contains_key(*path) && is_part(path)));
    let mut paths: Vec<PathBuf> = mains.map(|(_, spelt)| spelt.clone()).collect();
    paths.sort();
    Ok(Mains { paths, own, unread })
}

fn reached_from<'a>(
    paths: impl IntoIterator<Item = &'a PathBuf>,
    includes: &'a BTreeMap<PathBuf, Vec<PathBuf>>,
) -> BTreeSet<&'a PathBuf> {
    let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(paths));
    while let Some(next) = pending.pop() {
        pending.extend(includes.get(next).into_iter().flatten().filter(|&p| reached.insert(p)));
    }
    reached
}
