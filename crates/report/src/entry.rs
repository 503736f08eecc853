//! What a report is about: a loaded file, and one entry of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use casuist_core::condition::Condition;
use casuist_core::frontend::{EntryInfo, Unit};
use casuist_core::ir::{Program, Signature};
use casuist_core::{SourceId, SourceKind, files};

use crate::digest::digest;

/// The options that a `reproduce` command must repeat to load a file in the same way.
#[derive(Clone, Debug, Default)]
pub struct Loading {
    pub include_dirs: Vec<PathBuf>,
    /// The project file, in place of the nearest.
    pub config: Option<PathBuf>,
    pub allow_commands: bool,
}

pub struct File {
    /// As the user gave it.
    pub path: String,
    pub unit: Box<dyn Unit>,
    pub loading: Loading,
}

impl File {
    /// The indices of the entries that `check` takes when none is named.
    pub fn default_entries(&self) -> std::ops::Range<usize> {
        0..self.unit.body().map_or(self.unit.entries().len(), |body| body.max(1))
    }
}

/// A scope, function or script, lowered to the core language.
#[derive(Clone)]
pub struct Entry {
    pub file: Arc<File>,
    pub index: usize,
    pub program: Arc<Program>,
    /// The properties that `program` asserts beyond its source.
    pub ensure: Vec<String>,
    /// If `program` makes two runs.
    pub pair: Option<Arc<Pair>>,
}

pub struct Pair {
    /// From the entry's inputs to those of each run.
    pub inputs: Program,
    /// Old and new.
    pub runs: [Entry; 2],
}

impl Entry {
    pub fn unit(&self) -> &dyn Unit {
        self.file.unit.as_ref()
    }

    pub fn signature(&self) -> &Signature {
        &self.program.signature
    }

    pub fn info(&self) -> &EntryInfo {
        &self.unit().entries()[self.index]
    }

    pub fn name(&self) -> &str {
        &self.info().name
    }

    pub fn show_condition(&self, condition: &Condition) -> String {
        self.unit().show_condition(self.signature(), condition)
    }

    /// Leaves out line endings, which a checkout may change.
    pub fn sources_digest(&self) -> String {
        let sources = self.program.sources.iter().filter(|it| it.kind != SourceKind::Argument);
        digest(sources.flat_map(|source| source.text.lines()))
    }

    /// The program's source that is this file, however its path is spelt.
    pub fn source_at(&self, path: &Path) -> Option<SourceId> {
        let path = path.canonicalize().ok()?;
        let mut sources = self.program.sources.iter();
        let index = sources.position(|source| files::canonical(source.path.as_ref()) == path)?;
        Some(SourceId(index as u32))
    }
}

/// The root of the Git repository that holds the file, or else the current folder.
pub(crate) fn repository_of(path: &Path) -> PathBuf {
    let path = files::canonical(path);
    path.ancestors().find(|it| it.join(".git").exists()).unwrap_or(Path::new(".")).to_owned()
}

/// The path by which a code host knows the file.
pub(crate) fn in_repository(path: &Path) -> String {
    files::relative(path, &repository_of(path))
}
