//! `--dump-smt`: a file for each query that was found unsatisfiable.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use casuist_analysis::Refutations;
use twox_hash::XxHash64;

use crate::emit::Destination;
use crate::exit::{Error, Result};

#[derive(Debug)]
pub struct Dump {
    folder: PathBuf,
    first_failure: OnceLock<Error>,
}

impl Dump {
    pub fn parse(text: &str) -> std::result::Result<Arc<Dump>, &'static str> {
        let dump = Dump { folder: text.into(), first_failure: OnceLock::new() };
        (!text.is_empty()).then(|| Arc::new(dump)).ok_or("expected a folder")
    }

    /// Runs a command, which fails if the folder does not end up with all its queries.
    pub fn around<T>(&self, command: impl FnOnce() -> Result<T>) -> Result<T> {
        fs::create_dir_all(&self.folder).map_err(|it| Error::io("create", &self.folder, &it))?;
        let result = command()?;
        self.first_failure.get().cloned().map_or(Ok(result), Err)
    }
}

fn write(path: &Path, script: &str) -> Result<()> {
    let file = Destination::open(Some(path))?;
    file.write_final(script.as_bytes())?;
    file.commit()
}

impl Refutations for Dump {
    /// A file is named by what it holds, so threads, shards and later runs can share the folder.
    fn keep(&self, script: &str) {
        let name = format!("{:016x}.smt2", XxHash64::oneshot(0, script.as_bytes()));
        let path = self.folder.join(name);
        if !path.is_file()
            && let Err(error) = write(&path, script)
        {
            let _ = self.first_failure.set(error);
        }
    }
}
