//! Standard output, or a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::TempPath;

use crate::exit::{Error, Result};

pub struct Destination {
    writer: Mutex<BufWriter<Box<dyn Write + Send>>>,
    path: PathBuf,
    /// The file being written, and its name until it takes the place of `path`.
    staged: Option<(File, TempPath)>,
}

impl Destination {
    pub fn open(path: Option<&Path>) -> Result<Destination> {
        let Some(path) = path else {
            return Ok(Destination::stream(Box::new(io::stdout()), Path::new("standard output")));
        };
        Destination::file(path).map_err(|error| Error::io("write", path, &error))
    }

    /// Unbuffered, so that a reader sees each case as it is found.
    fn stream(writer: Box<dyn Write + Send>, path: &Path) -> Destination {
        let writer = Mutex::new(BufWriter::with_capacity(0, writer));
        Destination { writer, path: path.to_owned(), staged: None }
    }

    fn file(path: &Path) -> io::Result<Destination> {
        let old = path.metadata().ok();
        // A device or a pipe must not be replaced.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Destination::stream(Box::new(File::create(path)?), path));
        }
        // A link stays a link, and the file behind it is replaced.
        let path = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        let folder = path.parent().unwrap_or(&path);
        fs::metadata(folder)?;
        // Made by hand, since the default would be readable by its owner alone.
        let staged = tempfile::Builder::new()
            .prefix(".casuist-")
            .suffix(".partial")
            .make_in(folder, |name| File::create_new(name))?;
        let (file, name) = staged.into_parts();
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        let writer: Box<dyn Write + Send> = Box::new(file.try_clone()?);
        let writer = Mutex::new(BufWriter::with_capacity(1 << 16, writer));
        Ok(Destination { writer, path, staged: Some((file, name)) })
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        self.writer.lock().expect("writing does not panic").write_all(bytes)
    }

    /// For writes outside the search, which have nothing to stop if the reader has left.
    pub fn write_final(&self, bytes: &[u8]) -> Result<()> {
        match self.write(bytes) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::io("write", &self.path, &error))
            }
            _ => Ok(()),
        }
    }

    pub fn commit(self) -> Result<()> {
        let Some((file, name)) = self.staged else { return Ok(()) };
        let mut writer = self.writer.into_inner().expect("writing does not panic");
        let saved = writer.flush().and_then(|()| file.sync_all());
        drop((writer, file));
        saved
            .and_then(|()| name.persist(&self.path).map_err(|failed| failed.error))
            .map_err(|error| Error::io("write", &self.path, &error))
    }
}
