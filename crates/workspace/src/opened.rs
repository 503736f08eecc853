//! Loading the main files of a file that is open in an editor.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use casuist_core::Diagnostic;
use casuist_core::files::canonical;
use casuist_core::frontend::EntryInfo;
use casuist_report::{Error, Result};

use crate::baseline::Baseline;
use crate::boundary::OUTSIDE;
use crate::index::{Home, settings_above};
use crate::project::{Job, distinct_jobs};
use crate::stamp::Stamp;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Opened {
    /// Each entry once, in the order of its main file.
    pub jobs: Vec<Job>,
    /// The entries of the main files that do not load.
    pub unloaded: Vec<EntryInfo>,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// It may not exist yet. `None` if it cannot be used, which a warning explains.
    pub baseline: Option<PathBuf>,
    pub stamp: Stamp,
}

impl Workspace {
    /// The baseline is the nearest file of that name.
    pub fn open_home(&self, home: &Home, baseline: &Path) -> Opened {
        let (cx, mut opened, mut files) = (&self.cx, Opened::default(), Vec::new());
        let folders = home.mains.iter().filter_map(|main| main.parent());
        let above = folders.clone().take(1).flat_map(Path::ancestors);
        let baselines =
            above.take_while(|it| it.starts_with(&home.top)).map(|it| it.join(baseline));
        let baselines: Vec<PathBuf> = baselines.chain([home.root.join(baseline)]).collect();
        // A module that is missing may yet appear in one of these.
        let mut others: Vec<PathBuf> = folders.clone().map(Path::to_owned).collect();
        others.extend(cx.options.loading.include_dirs.iter().cloned());
        let of_folders = Stamp::of(&others, &cx.files);
        let settings: Vec<PathBuf> = folders.flat_map(settings_above).collect();
        opened.stamp = Stamp::of(settings.iter().chain(&baselines), &cx.files);

        cx.forget_loads();
        for main in &home.mains {
            match self.load(main) {
                Ok(loaded) => {
                    opened.warnings.extend_from_slice(loaded.file.unit.warnings());
                    files.push(loaded);
                }
                Err(rejection) => {
                    opened.errors.extend(rejection.errors);
                    opened.unloaded.extend(rejection.entries);
                    opened.stamp.0.extend(of_folders.0.clone());
                }
            }
        }
        opened.stamp.0.extend(cx.versions_read());
        cx.forget_loads();
        for loaded in &files {
            let misspelt = loaded.config.refuse_misspelt_entries(loaded.entries(), &cx.reader());
            opened.warnings.extend(misspelt.err().iter().flat_map(Error::diagnostics).cloned());
        }
        let mains: BTreeSet<PathBuf> = home.mains.iter().map(|it| canonical(it)).collect();
        opened.jobs = distinct_jobs(&files, &mains, &home.root);
        opened.jobs.sort_by(|a, b| (a.file(), a.index).cmp(&(b.file(), b.index)));

        let nearest = baselines.into_iter().find(|it| it.exists());
        match self.usable_baseline(nearest.unwrap_or_else(|| home.root.join(baseline))) {
            Ok(path) => opened.baseline = Some(path),
            Err(error) => opened.warnings.extend_from_slice(error.diagnostics()),
        }
        opened
    }

    fn usable_baseline(&self, path: PathBuf) -> Result<PathBuf> {
        let folder = path.parent().unwrap_or(&path);
        let shown = path.display();
        if !folder.is_dir() {
            return Err(Error::new(format!("there is no folder for the baseline `{shown}`")));
        } else if path.exists() && !path.is_file() {
            return Err(Error::new(format!("the baseline `{shown}` is not a regular file")));
        } else if !self.cx.boundary.holds(if path.exists() { &path } else { folder }) {
            return Err(Error::new(format!("cannot use the baseline `{shown}`: {OUTSIDE}")));
        }
        Baseline::open(&path, Default::default(), &*self.cx.files).map(|_| path)
    }
}
