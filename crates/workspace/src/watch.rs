//! Waiting until a source or a setting is saved.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use casuist_core::files::canonical;
use casuist_core::text::as_spelt_on_disk;
use casuist_report::{Error, Result};
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::boundary::SETTINGS;
use crate::files::{Version, Versions};
use crate::input;
use crate::walk::Walk;
use crate::workspace::Workspace;

/// An editor may save in several steps, so the files must stay as they are for this long.
const REST: Duration = Duration::from_millis(30);

pub struct Watcher<'a> {
    workspace: &'a Workspace,
    folder: PathBuf,
    /// Files to watch beside those in the folder and those that loads read.
    others: Vec<PathBuf>,
    /// The files as they were when the last wait ended.
    seen: Versions,
    notifier: RecommendedWatcher,
    wakeups: Receiver<()>,
}

impl<'a> Watcher<'a> {
    /// `path` is a project's folder, or a file in it.
    pub fn new(workspace: &'a Workspace, path: &Path, baseline: Option<&Path>) -> Result<Self> {
        let folder = match canonical(&as_spelt_on_disk(path)) {
            folder if folder.is_dir() => folder,
            _ => canonical(&input::existing_file(path)?).with_file_name(""),
        };
        workspace.cx.boundary.admit_project(&folder);
        let settings = folder.ancestors().flat_map(|above| SETTINGS.map(|name| above.join(name)));
        let others = settings.chain(baseline.map(canonical)).collect();
        let (sender, wakeups) = mpsc::channel();
        let notifier = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = sender.send(());
            }
        });
        let (notifier, seen) = (notifier.map_err(unwatchable)?, Versions::new());
        let mut watcher = Watcher { workspace, folder, others, seen, notifier, wakeups };
        watcher.seen = watcher.snapshot()?;
        Ok(watcher)
    }

    /// Returns `true` once a file differs from what was last read, and `false` once cancelled.
    pub fn wait(&mut self) -> Result<bool> {
        let cx = &self.workspace.cx;
        let mut read = cx.versions_read();
        read.retain(|_, version| *version != Version::Missing);
        for (path, version) in read {
            self.seen.entry(path).or_insert(version);
        }
        let (mut latest, mut is_due) = (self.seen.clone(), true);
        while !cx.cancel.is_cancelled() {
            if is_due {
                let before = std::mem::replace(&mut latest, self.snapshot()?);
                if latest != self.seen && latest == before {
                    if !latest.keys().eq(self.seen.keys()) {
                        cx.forget_loads();
                    }
                    self.seen = latest;
                    return Ok(true);
                }
            }
            std::thread::sleep(REST);
            is_due = self.wakeups.try_iter().count() > 0 || latest != self.seen;
        }
        Ok(false)
    }

    /// Watches every folder of interest, and then takes the version of each file that exists.
    fn snapshot(&mut self) -> Result<Versions> {
        let (cx, walk) = (&self.workspace.cx, Walk::new(&self.workspace.cx.boundary));
        let known = cx.versions_read().into_keys().chain(self.seen.keys().cloned());
        let mut files: Vec<PathBuf> = known.chain(self.others.iter().cloned()).collect();
        let mut folders = walk.below(&self.folder, Path::is_dir).unwrap_or_default().paths;
        folders.extend(files.iter().filter_map(|file| Some(file.parent()?.to_owned())));
        folders.sort();
        folders.dedup();
        for folder in folders {
            // A folder may be gone, and one above the project may be closed to this user.
            if let Err(error) = self.notifier.watch(&folder, RecursiveMode::NonRecursive)
                && folder.read_dir().is_ok()
            {
                return Err(unwatchable(error));
            }
        }
        files.extend(walk.sources_and_settings(&self.folder).unwrap_or_default().paths);
        let versions = files.iter().map(|path| (canonical(path), cx.files.version(path)));
        Ok(versions.filter(|(_, version)| *version != Version::Missing).collect())
    }
}

fn unwatchable(error: notify::Error) -> Error {
    Error::new(format!("cannot watch for changes: {error}"))
}
