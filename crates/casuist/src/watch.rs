//! Doing something again whenever a source file is saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::cli::Shared;
use crate::exit::{Error, Exit, Result};
use crate::project::files;
use crate::{console, interrupt};

/// Polling works alike on every system, over network mounts, and with editors that save by renaming.
const PAUSE: Duration = Duration::from_millis(300);

type Stamps = BTreeMap<PathBuf, (SystemTime, u64)>;

/// Runs `work` until Ctrl-C, and gives its last exit. `work` adds the files that it read.
pub fn watch(
    folder: &Path,
    shared: &Shared,
    mut work: impl FnMut(&mut BTreeSet<PathBuf>) -> Result<Exit>,
) -> Result<Exit> {
    interrupt::listen()?;
    let mut read: BTreeSet<PathBuf> = shared.config.iter().cloned().collect();
    for above in files::real(folder).ancestors() {
        read.extend(files::SETTINGS.map(|name| above.join(name)));
    }
    loop {
        let (started, mut seen) = (SystemTime::now(), stamps(folder, &read));
        let exit = work(&mut read).unwrap_or_else(Error::report);
        // A file that was saved during the work is checked again, even one that only now is known.
        for (path, stamp) in stamps(folder, &read) {
            if stamp.0 < started {
                seen.entry(path).or_insert(stamp);
            }
        }
        console::note("watching for changes; Ctrl-C stops");
        let mut latest = seen.clone();
        // An editor may save in several steps, so the files must also have come to rest.
        loop {
            if interrupt::was_requested() {
                return Ok(exit);
            }
            std::thread::sleep(PAUSE);
            let before = std::mem::replace(&mut latest, stamps(folder, &read));
            if latest != seen && latest == before {
                break;
            }
        }
        console::note("\na file changed; checking again\n");
    }
}

fn stamps(folder: &Path, read: &BTreeSet<PathBuf>) -> Stamps {
    let below = files::sources_and_settings(folder).unwrap_or_default();
    let stamp = |path: &PathBuf| {
        let metadata = path.metadata().ok()?;
        Some((files::real(path), (metadata.modified().ok()?, metadata.len())))
    };
    below.iter().chain(read).filter_map(stamp).collect()
}
