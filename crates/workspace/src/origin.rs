//! Which program a file of tests was generated from, so that it may be read from there.
//!
//! The user chose both paths. The record is in their cache, where no project can forge one.

use std::path::{Path, PathBuf};

use casuist_core::files::{Disk, FileSystem, canonical};
use casuist_report::digest;

use crate::output::{self, Writable};
use crate::solver::cache_folder;

fn place(tests: &Path) -> Option<PathBuf> {
    let name = digest([canonical(tests).as_os_str().as_encoded_bytes()]);
    Some(cache_folder()?.join("origins").join(name))
}

/// A record starts with this, since another file may later take the path.
fn text_digest(tests: &Path) -> Option<String> {
    Some(digest([tests.is_file().then(|| Disk.read(tests))?.ok()?]))
}

/// Without one, reading the program takes `-I`.
pub fn record(tests: &Path, program: &Path) -> Option<()> {
    let (place, text) = (place(tests)?, text_digest(tests)? + canonical(program).to_str()?);
    std::fs::create_dir_all(place.parent()?).ok()?;
    output::save(&Writable::own(place), &text).ok()
}

pub fn of(tests: &Path) -> Option<PathBuf> {
    let record = std::fs::read_to_string(place(tests)?).ok()?;
    record.strip_prefix(&text_digest(tests)?).map(PathBuf::from)
}
