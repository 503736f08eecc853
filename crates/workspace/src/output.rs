//! A stream, or a file that appears whole or not at all.

mod writable;

use std::fs::{self, File, TryLockError};
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use casuist_report::{Error, Result};
use same_file::Handle;
use serde::{Deserialize, Serialize};
use tempfile::TempPath;
use twox_hash::XxHash64;

pub use self::writable::Writable;
use crate::sync::lock;

/// The file appears whole or not at all.
pub fn save(path: &Writable, text: &str) -> Result<()> {
    Destination::open(path)?.save(text)
}

pub struct Destination {
    /// First, so that it is removed before the writer lets go of its lock.
    staged: Option<Staged>,
    writer: Mutex<Writer>,
    path: PathBuf,
}

struct Writer {
    buffer: BufWriter<Box<dyn Write + Send>>,
    written: RunningDigest,
}

/// The file being written, until it takes the place of the destination.
struct Staged {
    /// It removes the file when it is dropped, unless that has been turned off.
    name: Mutex<TempPath>,
    file: File,
}

/// The length and digest of the start of a file.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    length: u64,
    digest: u64,
}

impl Mark {
    pub fn starts(self, path: &Path) -> bool {
        File::open(path)
            .and_then(|file| RunningDigest::of_start(&file, self))
            .is_ok_and(|it| it.is_some())
    }

    pub fn is_all_of(self, path: &Path) -> bool {
        path.metadata().is_ok_and(|it| it.len() == self.length) && self.starts(path)
    }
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
    pub fn open(path: &Writable) -> Result<Destination> {
        let stage = |target: &Path| {
            // Made by hand, since the default would be readable by its owner alone.
            let staged = tempfile::Builder::new()
                .prefix(".casuist-")
                .suffix(".partial")
                .make_in(target.parent().unwrap_or(target), |name| File::create_new(name))?;
            staged.keep().map_err(|failed| failed.error)
        };
        Destination::file(path.path(), stage)
    }

    /// Staged where a later run finds it. Call [`Destination::go_back_to`] before writing.
    pub fn resumable(path: &Writable) -> Result<Destination> {
        let take = |file: &File| match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(io::Error::other("another run is writing it")),
            // A file system that has no locks is no reason to refuse.
            _ => Ok(()),
        };
        let destination = Destination::file(path.path(), |target| locked_beside(target, take))?;
        destination.keep_staged(true);
        Ok(destination)
    }

    /// Waits for any other run that has it open so, and makes the next one wait.
    pub fn exclusive(path: &Writable) -> Result<Destination> {
        let take = |file: &File| file.lock().or(Ok(()));
        let destination = Destination::file(path.path(), |target| locked_beside(target, take))?;
        destination.go_back_to(None, &[]).map(|_| destination)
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
    ) -> Result<Destination> {
        let open = || {
            if writable::is_stream(path) {
                let device = File::options().append(true).open(path)?;
                return Ok(Destination::stream(Box::new(device), path));
            }
            // A link is replaced, and the file behind it left alone.
            let old = path.symlink_metadata().ok().filter(fs::Metadata::is_file);
            let target = std::path::absolute(path)?;
            fs::metadata(target.parent().unwrap_or(&target))?;
            let (file, name) = stage(&target)?;
            let name = Mutex::new(TempPath::try_from_path(name)?);
            if let Some(old) = old {
                file.set_permissions(old.permissions())?;
            }
            let writer: Box<dyn Write + Send> = Box::new(file.try_clone()?);
            let buffer = BufWriter::with_capacity(1 << 16, writer);
            let writer = Writer { buffer, written: RunningDigest::default() }.into();
            Ok(Destination { writer, path: path.to_owned(), staged: Some(Staged { file, name }) })
        };
        open().map_err(|error| Error::io("write", path, &error))
    }

    /// Makes it take the place of another file in the same folder.
    pub fn redirect(&mut self, path: &Writable) {
        self.path = path.path().to_owned();
    }

    /// A hidden file that goes with this one; `None` for a stream.
    pub fn companion(&self, ending: &str) -> Option<PathBuf> {
        self.staged.as_ref().map(|_| beside(&self.path, ending))
    }

    /// Keeps what an earlier run wrote up to the mark, or nothing. That is still staged if the run
    /// was killed, and in one of `places` if it was stopped. Says whether it was found.
    pub fn go_back_to(&self, mark: Option<Mark>, places: &[&Path]) -> Result<bool> {
        let Some(Staged { file, .. }) = &self.staged else { return Ok(mark.is_none()) };
        let find = || {
            let Some(mark) = mark else { return Ok(Some(RunningDigest::default())) };
            if let Some(digest) = RunningDigest::of_start(file, mark)? {
                return Ok(Some(digest));
            }
            let Some(placed) = places.iter().find(|it| mark.starts(it)) else { return Ok(None) };
            (&*file).rewind()?;
            io::copy(&mut File::open(placed)?.take(mark.length), &mut &*file)?;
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

    pub fn save(self, text: &str) -> Result<()> {
        self.write_final(text.as_bytes())?;
        self.commit().map(drop)
    }

    /// Gives the mark of all that was written.
    pub fn commit(self) -> Result<Mark> {
        let mut writer = lock(&self.writer);
        let Some(Staged { file, name }) = &self.staged else { return Ok(writer.written.mark()) };
        // The file stays open, and so locked, until it has its new name.
        (writer.buffer.flush())
            .and_then(|()| file.sync_all())
            .and_then(|()| fs::rename(&*lock(name), &self.path))
            .map_err(|error| Error::io("write", &self.path, &error))?;
        lock(name).disable_cleanup(true);
        Ok(writer.written.mark())
    }
}

fn locked_beside(target: &Path, take: fn(&File) -> io::Result<()>) -> io::Result<(File, PathBuf)> {
    let name = beside(target, "partial");
    loop {
        if name.symlink_metadata().is_ok_and(|it| !it.is_file()) {
            fs::remove_file(&name)?;
        }
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(&name)?;
        take(&file)?;
        // The run that held the lock may have given this file its final name.
        if Handle::from_path(&name).ok() == Some(Handle::from_file(file.try_clone()?)?) {
            return Ok((file, name));
        }
    }
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{ending}", path.file_name().unwrap_or_default().display()))
}
