//! `--dump-smt`: a file for each query that was found unsatisfiable.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use casuist_analysis::Refutations;
use casuist_report::{Error, Result};
use twox_hash::XxHash64;

use crate::options::Options;
use crate::output::{Writable, save};

#[derive(Debug)]
pub struct Dump {
    folder: PathBuf,
    first_failure: OnceLock<Error>,
}

impl Dump {
    pub fn create(folder: &Path, options: &Options) -> Result<Dump> {
        Writable::whatever_it_holds(folder, options)?;
        fs::create_dir_all(folder).map_err(|error| Error::io("create", folder, &error))?;
        Ok(Dump { folder: folder.to_owned(), first_failure: OnceLock::new() })
    }

    /// Fails if the folder lacks one of its queries.
    pub fn finish(&self) -> Result<()> {
        self.first_failure.get().cloned().map_or(Ok(()), Err)
    }
}

impl Refutations for Dump {
    /// A file is named by what it holds, so threads, shards and later runs can share the folder.
    fn keep(&self, script: &str) {
        let name = format!("{:016x}.smt2", XxHash64::oneshot(0, script.as_bytes()));
        let path = self.folder.join(name);
        if !path.is_file()
            && let Err(error) = save(&Writable::own(path), script)
        {
            let _ = self.first_failure.set(error);
        }
    }
}
