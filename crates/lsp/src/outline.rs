//! What loading some main files gives: their entries with their places, and their errors.

use std::path::{Path, PathBuf};

use casuist_core::Diagnostic;
use casuist_report::Error;
use casuist_workspace::{Files, Job, Opened};
use lsp_types::{DiagnosticSeverity as Severity, Position};

use crate::place::{Place, Places};
use crate::remark::{NOT_CHECKED, Remark, WARNING};

#[derive(Default)]
pub struct Outline {
    pub entries: Vec<Entry>,
    /// The declarations in the main files that do not load.
    pub unloaded: Vec<Place>,
    /// Why those do not.
    pub errors: Vec<Remark>,
    pub warnings: Vec<Remark>,
    /// It may not exist yet. `None` if it cannot be used.
    pub baseline: Option<PathBuf>,
    /// The folder that places in messages are relative to.
    root: PathBuf,
}

pub struct Entry {
    pub job: Job,
    pub declared: Place,
    /// Its name at the head of each block that defines a part of it.
    pub blocks: Vec<Place>,
}

impl Entry {
    pub fn heads(&self) -> impl Iterator<Item = &Place> + Clone {
        std::iter::once(&self.declared).chain(&self.blocks)
    }
}

impl Outline {
    pub fn new(opened: &Opened, root: &Path, main: &Path, files: &Files) -> Outline {
        let (mut places, start) = (Places::new(files), Place::start_of(main));
        let mut entries = Vec::new();
        for job in &opened.jobs {
            let declared = places.of_first_line(&job.loaded.entries()[job.index].location);
            let blocks = job.loaded.file.unit.blocks(job.index);
            entries.push(Entry {
                job: job.clone(),
                declared: declared.unwrap_or_else(|| start.clone()),
                blocks: blocks.iter().filter_map(|at| places.of(at)).collect(),
            });
        }
        let unloaded = opened.unloaded.iter().filter_map(|it| places.of_first_line(&it.location));
        let unloaded = unloaded.collect();
        let mut remarks = |all: &[Diagnostic], severity, code| -> Vec<Remark> {
            all.iter().map(|it| Remark::of(it, severity, code, &mut places, &start)).collect()
        };
        Outline {
            entries,
            unloaded,
            errors: remarks(&opened.errors, Severity::ERROR, NOT_CHECKED),
            warnings: remarks(&opened.warnings, Severity::WARNING, WARNING),
            baseline: opened.baseline.clone(),
            root: root.to_owned(),
        }
    }

    pub fn of_error(error: &Error, main: &Path) -> Outline {
        let remark =
            Remark::new(Place::start_of(main), Severity::ERROR, NOT_CHECKED, error.to_string());
        Outline { errors: vec![remark], ..Outline::default() }
    }

    /// The entries whose declaration or block is the last to begin before a position. There are
    /// several if main files that share it define it differently.
    pub fn entries_at(&self, path: &Path, position: Position) -> Vec<usize> {
        let last_head = |entry: &Entry| {
            let starts = entry.heads().filter(|it| it.path == path).map(|it| it.range.start);
            starts.filter(|&start| start <= position).max()
        };
        let heads: Vec<_> = self.entries.iter().map(last_head).collect();
        let last = heads.iter().flatten().max();
        (0..heads.len()).filter(|&index| last.is_some() && heads[index].as_ref() == last).collect()
    }

    /// With its paths relative to the project.
    pub fn shortening_paths(&self, text: &str) -> String {
        match self.root.parent() {
            Some(_) => text.replace(&*self.root.join("").to_string_lossy(), ""),
            None => text.to_owned(),
        }
    }
}
