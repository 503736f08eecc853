//! Reading files, and comparing paths.

use std::collections::HashMap;
use std::fmt::{Debug, Display};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Diagnostic, text};

const MAX_BYTES: u64 = 64 << 20;

/// Every source and settings file is read through this, so an editor can supply unsaved text.
pub trait FileSystem: Debug + Send + Sync {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>>;

    /// The decoded text, in Unicode's composed form.
    fn read(&self, path: &Path) -> Result<String, Diagnostic> {
        let name = path.display().to_string();
        let refuse = |why: &dyn Display| Diagnostic::new(format!("cannot read `{name}`: {why}"));
        let mut bytes = Vec::new();
        let read = self.open(path).and_then(|it| it.take(MAX_BYTES + 1).read_to_end(&mut bytes));
        if read.map_err(|error| refuse(&error))? as u64 > MAX_BYTES {
            return Err(refuse(&format_args!("it is larger than {} MB", MAX_BYTES >> 20)));
        }
        let text = text::composed(&text::decode(bytes, &name)?);
        Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
    }
}

#[derive(Debug)]
pub struct Disk;

impl FileSystem for Disk {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(File::open(path)?))
    }
}

/// The files of some folders, by the name of the module that each may hold.
pub type Listing = HashMap<String, Vec<PathBuf>>;

/// The folders that have been listed. Loads that share these see no file that is made meanwhile.
#[derive(Clone, Debug, Default)]
pub struct Listings(Arc<Mutex<HashMap<String, Arc<Listing>>>>);

impl Listings {
    /// `key` holds all that `list` depends on.
    pub fn get(&self, key: impl Debug, list: impl FnOnce() -> Listing) -> Arc<Listing> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(format!("{key:?}")).or_insert_with(|| list().into()).clone()
    }
}

/// The canonical path or, if there is no such file, the absolute one.
pub fn canonical(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    path.canonicalize().or_else(|_| std::path::absolute(&path)).unwrap_or(path)
}

/// The path from `base`, with `/` on every system.
pub fn relative(path: &Path, base: &Path) -> String {
    let path = canonical(path);
    let path = pathdiff::diff_paths(&path, canonical(base)).unwrap_or(path);
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    text::composed(&parts.join("/"))
}
