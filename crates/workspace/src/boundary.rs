//! The folders that a project's links, includes and settings may lead to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use casuist_core::files::canonical;

use crate::languages::language_of;
use crate::sync::lock;

pub const PROJECT_FILE: &str = "casuist.toml";
pub const CLERK_FILE: &str = "clerk.toml";
/// The files that mark the root of a project.
pub const SETTINGS: [&str; 2] = [CLERK_FILE, PROJECT_FILE];
const RACKET_PACKAGE: &str = "info.rkt";
const GIT_FOLDER: &str = ".git";

pub const OUTSIDE: &str = "it leads outside the project; to allow that, give its folder with -I";

/// The folders in which the user's Racket looks for collections.
pub fn racket_collections() -> Vec<PathBuf> {
    let list = std::env::var_os("PLTCOLLECTS").unwrap_or_default();
    std::env::split_paths(&list).filter(|folder| folder.is_dir()).collect()
}

/// It grows only by what the user names.
#[derive(Debug, Default)]
pub struct Boundary {
    folders: Mutex<BTreeSet<PathBuf>>,
    /// Those in which only sources may be read.
    source_folders: Mutex<BTreeSet<PathBuf>>,
}

impl Boundary {
    /// With all that lies below it.
    pub fn admit(&self, path: &Path) {
        lock(&self.folders).insert(canonical(path));
    }

    /// With the nearest project that holds it, and the sources of its repository or package.
    pub fn admit_project(&self, folder: &Path) {
        let folder = canonical(folder);
        let root = |mark| folder.ancestors().find(|it| it.join(mark).exists()).map(Path::to_owned);
        let package = folder.ancestors().filter(|it| it.join(RACKET_PACKAGE).is_file()).last();
        lock(&self.source_folders)
            .extend(root(GIT_FOLDER).into_iter().chain(package.map(Path::to_owned)));
        lock(&self.folders).extend(SETTINGS.into_iter().filter_map(root).chain([folder.clone()]));
    }

    /// With its project and, if it lies in the current folder, the other sources there.
    pub fn admit_file(&self, path: &Path) {
        self.admit_project(path.parent().unwrap_or(path));
        let (real, here) = (canonical(path), canonical(Path::new(".")));
        if language_of(&real).is_some() {
            self.admit_project(real.parent().unwrap_or(&real));
        }
        lock(&self.source_folders).extend(real.starts_with(&here).then_some(here));
    }

    pub fn holds(&self, path: &Path) -> bool {
        let real = canonical(path);
        // A CI job keeps its token in Git's own folder.
        let is_within = |folder: &PathBuf| {
            real.strip_prefix(folder).is_ok_and(|rest| rest.iter().all(|part| part != GIT_FOLDER))
        };
        lock(&self.folders).iter().any(is_within)
            || language_of(&real).is_some() && lock(&self.source_folders).iter().any(is_within)
    }
}
