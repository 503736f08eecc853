//! Finding the sources and settings below a folder.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use casuist_core::files::{Disk, FileSystem, canonical};
use casuist_report::{Error, Result};
use walkdir::{DirEntry, WalkDir};

use crate::boundary::{Boundary, CLERK_FILE, SETTINGS};
use crate::languages::is_like_a_source;

/// Hidden files and clerk's build folders are always left out. What Git ignores is not, since it
/// may be tracked all the same.
pub struct Walk<'a> {
    pub boundary: &'a Boundary,
    pub excluded: &'a [PathBuf],
    /// Otherwise a folder that cannot be read is an error.
    pub skips_unreadable: bool,
}

#[derive(Default)]
pub struct Found {
    pub paths: Vec<PathBuf>,
    /// The links to folders that may not be read.
    pub outside: Vec<PathBuf>,
}

impl Walk<'_> {
    pub fn new(boundary: &Boundary) -> Walk<'_> {
        Walk { boundary, excluded: &[], skips_unreadable: false }
    }

    /// With those that cannot be loaded: a misspelt extension, or a broken link to one or to a folder.
    pub fn sources(&self, folder: &Path) -> Result<Found> {
        self.below(folder, |path| match path.exists() {
            true => is_like_a_source(path) && path.is_file(),
            false => is_like_a_source(path) || path.extension().is_none(),
        })
    }

    /// All that loading or checking the folder's programs may read there.
    pub fn sources_and_settings(&self, folder: &Path) -> Result<Found> {
        self.below(folder, |path| {
            let is_setting = SETTINGS.iter().any(|name| path.ends_with(name));
            (is_setting || is_like_a_source(path)) && path.is_file()
        })
    }

    pub fn below(&self, folder: &Path, is_wanted: fn(&Path) -> bool) -> Result<Found> {
        let mut skipped: BTreeSet<PathBuf> = self.excluded.iter().map(|it| canonical(it)).collect();
        skipped.extend(canonical(folder).ancestors().flat_map(built_by_clerk));
        let (mut paths, mut outside, mut linked) = (Vec::new(), Vec::new(), BTreeSet::new());
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        let is_entered = |entry: &DirEntry| {
            let (real, is_folder) = (canonical(entry.path()), entry.file_type().is_dir());
            if entry.depth() == 0 {
                return true;
            } else if is_hidden(entry.file_name()) || skipped.contains(&real) {
                return false;
            } else if is_folder && !self.boundary.holds(&real) {
                outside.push(plain(entry.path()));
                return false;
            }
            skipped.extend(is_folder.then(|| built_by_clerk(&real)).into_iter().flatten());
            !(is_folder && entry.path_is_symlink()) || linked.insert(real)
        };
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_entered) {
            let path = match entry {
                Ok(entry) => entry.into_path(),
                Err(error) => match (error.path().unwrap_or(folder), error.io_error()) {
                    // A link to a folder above it.
                    (_, None) => continue,
                    // Editors mark the files that they have open with hidden links to nothing.
                    (link, _) if link.is_symlink() && link.file_name().is_some_and(is_hidden) => {
                        continue;
                    }
                    (link, _)
                        if self.excluded.iter().any(|it| canonical(it) == canonical(link)) =>
                    {
                        continue;
                    }
                    (link, _) if link.is_symlink() && !link.exists() => link.to_owned(),
                    _ if self.skips_unreadable => continue,
                    (path, Some(cause)) => return Err(Error::io("read", path, cause)),
                },
            };
            paths.extend(is_wanted(&path).then(|| plain(&path)));
        }
        Ok(Found { paths, outside })
    }
}

fn plain(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// The folders that clerk writes to, or is told to leave alone, when it runs in this one.
fn built_by_clerk(folder: &Path) -> Vec<PathBuf> {
    let text = Disk.read(&folder.join(CLERK_FILE)).unwrap_or_default();
    // The front end reports a file that does not parse.
    let settings: toml::Table = text.parse().unwrap_or_default();
    let named = ["build_dir", "target_dir", "exclude_dirs"].into_iter().flat_map(|key| {
        let value = settings.get("project").and_then(|project| project.get(key));
        let list = value.and_then(toml::Value::as_array).into_iter().flatten();
        value.into_iter().chain(list).filter_map(toml::Value::as_str)
    });
    named.chain(["_build", "_targets"]).map(|name| canonical(&folder.join(name))).collect()
}
