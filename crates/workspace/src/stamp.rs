//! The files that a result was made from, as they were then.

use std::path::{Path, PathBuf};

use casuist_core::files::canonical;

use crate::files::{Files, Versions};

#[derive(Clone, Default)]
pub struct Stamp(pub(crate) Versions);

impl Stamp {
    /// A folder counts as changed when a file in it is created or deleted.
    pub fn of<'a>(paths: impl IntoIterator<Item = &'a PathBuf>, files: &Files) -> Stamp {
        Stamp(paths.into_iter().map(|path| (canonical(path), files.version(path))).collect())
    }

    pub fn is_current(&self, files: &Files) -> bool {
        self.0.iter().all(|(path, version)| files.version(path) == *version)
    }

    /// `path` is canonical.
    pub fn is_current_for(&self, path: &Path, files: &Files) -> bool {
        self.0.get(path).is_none_or(|version| files.version(path) == *version)
    }

    /// For a file that is known to read as it did.
    pub fn renew(&mut self, path: &Path, files: &Files) {
        if let Some(version) = self.0.get_mut(path) {
            *version = files.version(path);
        }
    }
}
