//! Finding the sources and settings below a folder.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use casuist_core::files::{Disk, FileSystem, canonical};
use casuist_report::{Error, Result};
use ignore::{DirEntry, WalkBuilder};

use crate::files::lock;
use crate::languages::language_of;

pub const PROJECT_FILE: &str = "casuist.toml";
const CLERK_FILE: &str = "clerk.toml";
const GIT_IGNORE: &str = ".gitignore";

/// The files that mark the root of a project.
pub const SETTINGS: [&str; 2] = [CLERK_FILE, PROJECT_FILE];

/// Hidden files and clerk's build folders are always left out.
#[derive(Clone, Default)]
pub struct Walk {
    pub excluded: Vec<PathBuf>,
    /// Only the `.gitignore` files in and below the folder count, so that every machine agrees.
    pub obeys_git_ignore: bool,
}

impl Walk {
    /// Every file in a known language.
    pub fn sources(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        self.below(folder, |path| language_of(path).is_some() && path.is_file())
    }

    /// All that loading or checking the folder's programs may read there.
    pub fn sources_and_settings(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        self.below(folder, |path| {
            let is_setting = SETTINGS.iter().chain(&[GIT_IGNORE]).any(|name| path.ends_with(name));
            (is_setting || language_of(path).is_some()) && path.is_file()
        })
    }

    pub fn below(&self, folder: &Path, is_wanted: fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
        let mut skipped: BTreeSet<PathBuf> = self.excluded.iter().map(|it| canonical(it)).collect();
        skipped.extend(canonical(folder).ancestors().flat_map(built_by_clerk));
        let skipped = Mutex::new(skipped);
        let is_entered = move |entry: &DirEntry| {
            let (name, mut skipped) = (entry.file_name(), lock(&skipped));
            let is_hidden = name.as_encoded_bytes().starts_with(b".") && name != GIT_IGNORE;
            if entry.file_type().is_some_and(|it| it.is_dir()) {
                skipped.extend(built_by_clerk(entry.path()));
            }
            !is_hidden && !skipped.contains(&canonical(entry.path()))
        };
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(false).git_ignore(self.obeys_git_ignore).require_git(false);
        let mut found = Vec::new();
        for entry in walk.sort_by_file_name(Ord::cmp).filter_entry(is_entered).build() {
            let path = match entry {
                Ok(entry) => entry.into_path(),
                // Git passes over a pattern that is not well formed.
                Err(error) if error.io_error().is_none() => continue,
                Err(error) => return Err(unreadable(&error, folder)),
            };
            if is_wanted(&path) {
                found.push(path.components().filter(|part| *part != Component::CurDir).collect());
            }
        }
        Ok(found)
    }
}

fn unreadable(error: &ignore::Error, folder: &Path) -> Error {
    let path = if let ignore::Error::WithPath { path, .. } = error { path } else { folder };
    // The walk wraps the system's error in words of its own.
    let cause = path.read_dir().err().unwrap_or_else(|| std::io::Error::other(error.to_string()));
    Error::io("read", path, &cause)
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
