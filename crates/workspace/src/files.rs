//! The disk with an editor's unsaved text laid over it, and a record of what was read.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use casuist_core::files::{Disk, FileSystem, canonical};

use crate::boundary::{Boundary, OUTSIDE};
use crate::sync::lock;

/// Shared between the thread that edits and the one that asks.
#[derive(Debug, Default)]
pub struct Files {
    /// By canonical path.
    overlays: Mutex<HashMap<PathBuf, Arc<[u8]>>>,
    refuses_pipes: bool,
}

/// Differs whenever a file's text does.
#[derive(Clone, Debug, PartialEq)]
pub enum Version {
    Unsaved(Arc<[u8]>),
    Saved { modified: SystemTime, length: u64 },
    Missing,
}

/// By canonical path.
pub type Versions = BTreeMap<PathBuf, Version>;

impl Files {
    /// For a server, which must not wait for ever on a pipe or a device.
    pub fn without_pipes() -> Files {
        Files { refuses_pipes: true, ..Files::default() }
    }

    /// Later questions read this text in place of the file's.
    pub fn set_overlay(&self, path: &Path, text: &str) {
        lock(&self.overlays).insert(canonical(path), text.as_bytes().into());
    }

    pub fn remove_overlay(&self, path: &Path) {
        lock(&self.overlays).remove(&canonical(path));
    }

    pub fn is_overlaid(&self, path: &Path) -> bool {
        self.overlay(path).is_some()
    }

    pub(crate) fn overlay(&self, path: &Path) -> Option<Arc<[u8]>> {
        let overlays = lock(&self.overlays);
        (!overlays.is_empty()).then(|| overlays.get(&canonical(path)).cloned())?
    }

    pub(crate) fn version(&self, path: &Path) -> Version {
        let saved = || {
            let metadata = path.metadata().ok()?;
            Some(Version::Saved { modified: metadata.modified().ok()?, length: metadata.len() })
        };
        self.overlay(path).map(Version::Unsaved).or_else(saved).unwrap_or(Version::Missing)
    }
}

impl FileSystem for Files {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        match self.overlay(path) {
            Some(text) => Ok(Box::new(Cursor::new(text))),
            None if self.refuses_pipes && path.exists() && !path.is_file() => {
                Err(io::Error::other("it is not a regular file"))
            }
            None => Disk.open(path),
        }
    }
}

/// Notes the version of each file that one load reads, or tries to, and keeps it within bounds.
#[derive(Debug)]
pub struct Recorder {
    files: Arc<Files>,
    boundary: Arc<Boundary>,
    read: Mutex<Vec<(PathBuf, Version)>>,
}

impl Recorder {
    pub fn new(files: Arc<Files>, boundary: Arc<Boundary>) -> Recorder {
        Recorder { files, boundary, read: Mutex::default() }
    }

    pub fn is_current(&self) -> bool {
        lock(&self.read).iter().all(|(path, version)| self.files.version(path) == *version)
    }

    pub fn versions(&self) -> Versions {
        lock(&self.read).iter().map(|(path, version)| (canonical(path), version.clone())).collect()
    }
}

impl FileSystem for Recorder {
    /// The version is taken first, so a write during the read leaves the record out of date.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        lock(&self.read).push((path.to_owned(), self.files.version(path)));
        if path.exists() && !self.boundary.holds(path) {
            return Err(io::Error::other(OUTSIDE));
        }
        self.files.open(path)
    }
}
