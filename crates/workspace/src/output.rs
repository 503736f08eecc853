//! A stream, or a file that appears whole or not at all.

use std::fs::{self, File, TryLockError};
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use tempfile::TempPath;
use twox_hash::XxHash64;

use crate::files::lock;

use casuist_report::{Error, Result};

/// The file appears whole or not at all.
pub fn save(path: &Path, text: &str) -> Result<()> {
    let destination = Destination::open(path)?;
    destination.write_final(text.as_bytes())?;
    destination.commit()
}

/// Fails now, before any time is spent, if [`save`] would fail later.
pub fn refuse_unwritable(path: &Path) -> Result<()> {
    Destination::open(path).map(drop)
}

pub struct Destination {
    writer: Mutex<Writer>,
    path: PathBuf,
    staged: Option<Staged>,
}

struct Writer {
    buffer: BufWriter<Box<dyn Write + Send>>,
    written: RunningDigest,
}

/// The file being written, until it takes the place of the destination.
struct Staged {
    file: File,
    /// It removes the file when it is dropped, unless that has been turned off.
    name: Mutex<TempPath>,
}

/// The length and digest of the start of a file.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    length: u64,
    digest: u64,
}

#[derive(Default)]
struct RunningDigest {
    length: u64,
    hasher: XxHash64,
}

impl RunningDigest {
    fn add(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        self.hasher.write(bytes);
    }

    fn mark(&self) -> Mark {
        Mark { length: self.length, digest: self.hasher.finish() }
    }

    /// `None` unless the file starts as marked.
    fn of_start(mut file: &File, mark: Mark) -> io::Result<Option<RunningDigest>> {
        file.rewind()?;
        let (mut reader, mut digest) =
            (BufReader::new(file.take(mark.length)), RunningDigest::default());
        while let bytes @ [_, ..] = reader.fill_buf()? {
            digest.add(bytes);
            let length = bytes.len();
            reader.consume(length);
        }
        Ok((digest.mark() == mark).then_some(digest))
    }
}

impl Destination {
    pub fn open(path: &Path) -> Result<Destination> {
        let stage = |target: &Path| {
            // Made by hand, since the default would be readable by its owner alone.
            let staged = tempfile::Builder::new()
                .prefix(".casuist-")
                .suffix(".partial")
                .make_in(target.parent().unwrap_or(target), |name| File::create_new(name))?;
            staged.keep().map_err(|failed| failed.error)
        };
        Destination::file(path, stage).map_err(|error| Error::io("write", path, &error))
    }

    /// Staged where a later run finds it. Call [`Destination::go_back_to`] before writing.
    pub fn resumable(path: &Path) -> Result<Destination> {
        let stage = |target: &Path| {
            let name = beside(target, "partial");
            let file =
                File::options().read(true).write(true).create(true).truncate(false).open(&name)?;
            // A file system that has no locks is no reason to refuse.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return Err(io::Error::other("another run is writing it"));
            }
            Ok((file, name))
        };
        let destination =
            Destination::file(path, stage).map_err(|error| Error::io("write", path, &error))?;
        destination.keep_staged(true);
        Ok(destination)
    }

    /// Unbuffered, so that a reader sees each case as it is found.
    pub fn stream(writer: Box<dyn Write + Send>, path: &Path) -> Destination {
        let writer = Writer {
            buffer: BufWriter::with_capacity(0, writer),
            written: RunningDigest::default(),
        };
        Destination { writer: writer.into(), path: path.to_owned(), staged: None }
    }

    fn file(
        path: &Path,
        stage: impl FnOnce(&Path) -> io::Result<(File, PathBuf)>,
    ) -> io::Result<Destination> {
        let old = path.metadata().ok();
        // A device or a pipe must not be replaced.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Destination::stream(Box::new(File::create(path)?), path));
        }
        // A link stays a link, and the file behind it is replaced.
        let path = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        fs::metadata(path.parent().unwrap_or(&path))?;
        let (file, name) = stage(&path)?;
        let name = Mutex::new(TempPath::try_from_path(name)?);
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        let writer: Box<dyn Write + Send> = Box::new(file.try_clone()?);
        let buffer = BufWriter::with_capacity(1 << 16, writer);
        let writer = Writer { buffer, written: RunningDigest::default() }.into();
        Ok(Destination { writer, path, staged: Some(Staged { file, name }) })
    }

    /// A hidden file that goes with this one; `None` for a stream.
    pub fn companion(&self, ending: &str) -> Option<PathBuf> {
        self.staged.as_ref().map(|_| beside(&self.path, ending))
    }

    /// Keeps what an earlier run wrote up to the mark, or nothing. That is still staged if the run
    /// was killed, and in place if it was stopped. Says whether it was found.
    pub fn go_back_to(&self, mark: Option<Mark>) -> Result<bool> {
        let Some(Staged { file, .. }) = &self.staged else { return Ok(mark.is_none()) };
        let find = || {
            let Some(mark) = mark else { return Ok(Some(RunningDigest::default())) };
            if let Some(digest) = RunningDigest::of_start(file, mark)? {
                return Ok(Some(digest));
            }
            let Ok(placed) = File::open(&self.path) else { return Ok(None) };
            (&*file).rewind()?;
            io::copy(&mut placed.take(mark.length), &mut &*file)?;
            RunningDigest::of_start(file, mark)
        };
        let cut = |digest: Option<RunningDigest>| {
            let Some(digest) = digest else { return Ok(false) };
            file.set_len(digest.length)?;
            (&*file).seek(io::SeekFrom::End(0))?;
            lock(&self.writer).written = digest;
            Ok(true)
        };
        let found = find().and_then(cut).map_err(|error| Error::io("write", &self.path, &error))?;
        self.keep_staged(found && mark.is_some());
        Ok(found)
    }

    /// Puts what has been written on the disk, to stay there however the run ends.
    pub fn mark(&self) -> io::Result<Mark> {
        let mut writer = lock(&self.writer);
        writer.buffer.flush()?;
        if let Some(staged) = &self.staged {
            staged.file.sync_data()?;
        }
        self.keep_staged(true);
        Ok(writer.written.mark())
    }

    fn keep_staged(&self, is_kept: bool) {
        if let Some(staged) = &self.staged {
            lock(&staged.name).disable_cleanup(is_kept);
        }
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let mut writer = lock(&self.writer);
        writer.written.add(bytes);
        writer.buffer.write_all(bytes)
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
        let Some(Staged { file, name }) = self.staged else { return Ok(()) };
        let mut writer = self.writer.into_inner().expect("writing does not panic");
        // The file stays open, and so locked, until it has its new name.
        (writer.buffer.flush())
            .and_then(|()| file.sync_all())
            .and_then(|()| fs::rename(&*lock(&name), &self.path))
            .map_err(|error| Error::io("write", &self.path, &error))?;
        lock(&name).disable_cleanup(true);
        Ok(())
    }
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{ending}", path.file_name().unwrap_or_default().display()))
}
