//! From the files that an editor has open to the main files that include them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use casuist_core::files::canonical;
use casuist_core::text::names_in;
use casuist_report::wording;

use crate::boundary::SETTINGS;
use crate::config::Config;
use crate::context::Context;
use crate::files::{Files, Version};
use crate::languages::{is_source, language_of};
use crate::stamp::Stamp;
use crate::walk::Walk;
use crate::workspace::Workspace;

/// Every path is canonical.
#[derive(Default)]
pub struct Index {
    homes: BTreeMap<PathBuf, Home>,
    /// By folder, and whether those below it count.
    listings: BTreeMap<(PathBuf, bool), Arc<Listing>>,
    includes: BTreeMap<PathBuf, Arc<(Version, Vec<PathBuf>)>>,
    settings: Stamp,
}

/// Where a file belongs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Home {
    /// The nearest folder with a project file, or else the editor's, or else the file's.
    pub root: PathBuf,
    /// The outermost folder that counts: the editor's, if it holds the root.
    pub top: PathBuf,
    /// Empty if no file includes it.
    pub mains: Vec<PathBuf>,
}

struct Listing {
    folders: Stamp,
    laws: Vec<PathBuf>,
}

impl Workspace {
    /// `folders` are the editor's. Only what has changed since `last` is read again, and with
    /// `trusts_disk` only the open files are taken to have changed.
    pub fn index(
        &self,
        open: &[PathBuf],
        folders: &[PathBuf],
        last: &Index,
        trusts_disk: bool,
    ) -> Index {
        let (cx, mut index) = (&self.cx, Index::default());
        folders.iter().for_each(|folder| cx.boundary.admit_project(folder));
        for path in open {
            let own = path.parent().unwrap_or(path);
            let is_root = |above: &&Path| SETTINGS.iter().any(|name| above.join(name).is_file());
            let editors = folders.iter().filter(|folder| path.starts_with(folder)).max();
            let project = own.ancestors().find(is_root).or(editors.map(PathBuf::as_path));
            let root = project.unwrap_or(own);
            let top =
                editors.map(PathBuf::as_path).filter(|it| root.starts_with(it)).unwrap_or(root);
            let mut home = Home { root: root.to_owned(), top: top.to_owned(), mains: Vec::new() };
            index.settings.0.extend(Stamp::of(&settings_above(own), &cx.files).0);
            cx.boundary.admit_file(path);
            if !SETTINGS.iter().any(|name| path.ends_with(name))
                && (is_law(path) || !is_source(path))
            {
                // The walk leaves out hidden folders, and a lone file's may be as large as a home.
                let keys = project.map(|root| (root.to_owned(), true)).into_iter();
                let mut laws: BTreeSet<PathBuf> =
                    open.iter().filter(|it| is_law(it) && it.starts_with(root)).cloned().collect();
                for key in keys.chain([(own.to_owned(), false)]) {
                    let kept = last
                        .listings
                        .get(&key)
                        .filter(|it| trusts_disk || it.folders.is_current(&cx.files));
                    let listing = index.listings.entry(key.clone());
                    let listing = listing.or_insert_with(|| {
                        kept.cloned().unwrap_or_else(|| list(cx, &key.0, key.1).into())
                    });
                    laws.extend(listing.laws.iter().cloned());
                }
                for law in &laws {
                    let is_trusted = trusts_disk && !open.contains(law);
                    let kept = last
                        .includes
                        .get(law)
                        .filter(|it| is_trusted || it.0 == cx.files.version(law));
                    let entry = index.includes.entry(law.clone());
                    entry.or_insert_with(|| {
                        kept.cloned().unwrap_or_else(|| includes(cx, law).into())
                    });
                }
                home.mains = index.mains(cx, path, laws);
            }
            index.homes.insert(path.clone(), home);
        }
        index
    }
}

impl Index {
    pub fn home(&self, path: &Path) -> Option<&Home> {
        self.homes.get(path)
    }

    pub fn is_current(&self, files: &Files) -> bool {
        self.settings.is_current(files)
            && self.listings.values().all(|listing| listing.folders.is_current(files))
            && self.includes.iter().all(|(path, it)| files.version(path) == it.0)
    }

    /// False if a law of that project has been created or deleted.
    pub fn has_same_files(&self, earlier: &Index, home: &Home) -> bool {
        let mut own = self.listings.iter().filter(|((folder, _), _)| *folder == home.root);
        own.all(|(key, now)| earlier.listings.get(key).is_none_or(|then| then.laws == now.laws))
    }

    /// Excluded files count only for a file that is excluded itself.
    fn mains(&self, cx: &Context, path: &Path, mut laws: BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let config = Config::around(
            path.parent().unwrap_or(path),
            cx.options.loading.config.as_deref(),
            &cx.reader(),
        );
        let excluded = config.map(|it| it.not_to_check()).unwrap_or_default();
        for excluded in excluded.iter().map(|it| canonical(it)).filter(|it| !path.starts_with(it)) {
            laws.retain(|law| !law.starts_with(&excluded));
        }
        let (mut mains, mut seen, mut pending) =
            (BTreeSet::new(), BTreeSet::from([path]), vec![path]);
        while let Some(part) = pending.pop() {
            let includers =
                laws.iter().filter(|law| self.includes[*law].1.iter().any(|it| it == part));
            let includers: Vec<&Path> = includers.map(PathBuf::as_path).collect();
            mains.extend((includers.is_empty() && part != path).then(|| part.to_owned()));
            pending.extend(includers.into_iter().filter(|includer| seen.insert(includer)));
        }
        mains.into_iter().collect()
    }
}

/// Every place for a project file that would apply in a folder.
pub(crate) fn settings_above(folder: &Path) -> Vec<PathBuf> {
    folder.ancestors().flat_map(|above| SETTINGS.map(|name| above.join(name))).collect()
}

/// Only these include others.
fn is_law(path: &Path) -> bool {
    is_source(path) && wording::is_literate(&path.to_string_lossy())
}

fn list(cx: &Context, folder: &Path, is_deep: bool) -> Listing {
    let mut folders = Stamp::of([&folder.to_owned()], &cx.files);
    let walk = Walk { skips_unreadable: true, ..Walk::new(&cx.boundary) };
    let paths = match is_deep {
        true => walk.below(folder, |it| is_law(it) || it.is_dir()).unwrap_or_default().paths,
        false => names_in(folder)
            .iter()
            .filter(|it| !it.starts_with('.'))
            .map(|it| folder.join(it))
            .collect(),
    };
    let below = paths.iter().filter(|it| is_deep && *it != folder && it.is_dir());
    folders.0.extend(Stamp::of(below, &cx.files).0);
    let laws = paths.iter().filter(|it| is_law(it) && it.is_file()).map(|it| canonical(it));
    Listing { folders, laws: Vec::from_iter(laws.collect::<BTreeSet<_>>()) }
}

fn includes(cx: &Context, law: &Path) -> (Version, Vec<PathBuf>) {
    let version = cx.files.version(law);
    let parts = language_of(law).map(|language| language.includes(law, &cx.reader()));
    (version, parts.into_iter().flatten().map(|part| canonical(&part)).collect())
}
