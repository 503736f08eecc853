//! The hidden file from which `tests --resume` goes on.
//!
//! Its first line is a [`Header`], and its second the bookmark.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use casuist_analysis::Bookmark;
use casuist_report::shard::Identity;
use casuist_report::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::digest::digest;
use crate::files::lock;
use crate::output::{self, Destination, Mark};

const FORMAT: u64 = 1;

const SHORTEST_INTERVAL: Duration = Duration::from_millis(250);
const LONGEST_INTERVAL: Duration = Duration::from_secs(300);
/// The search runs so many times as long as the last checkpoint held it up.
const WORK_PER_PAUSE: u32 = 50;

#[derive(Serialize, Deserialize)]
struct Header {
    format: u64,
    run: Identity,
    /// The cases that come before the bookmark.
    suite: Mark,
    bookmark_digest: String,
}

pub struct Checkpoint {
    path: PathBuf,
    run: Identity,
    due: Mutex<Instant>,
}

impl Checkpoint {
    /// `None` if the destination is a stream.
    pub fn beside(destination: &Destination, run: Identity) -> Option<Checkpoint> {
        let due = Mutex::new(Instant::now() + SHORTEST_INTERVAL);
        Some(Checkpoint { path: destination.companion("resume")?, run, due })
    }

    /// Takes the destination back to the last checkpoint, or to nothing.
    pub fn restore(
        &self,
        destination: &Destination,
        suite: &Path,
        resumes: bool,
    ) -> Result<Option<Bookmark>> {
        if !(resumes && self.path.exists()) {
            self.remove();
            return destination.go_back_to(None).map(|_| None);
        }
        let refuse = |why: &str| {
            let message = format!("cannot resume `{}`: {why}", suite.display());
            Error::with_help(message, "leave out --resume to start again")
        };
        let bytes = std::fs::read(&self.path).map_err(|e| Error::io("read", &self.path, &e))?;
        let unreadable = format!("`{}` is damaged, or from another Casuist", self.path.display());
        let (header, bookmark) = parse(&bytes).ok_or_else(|| refuse(&unreadable))?;
        if let Some(difference) = self.run.difference_from(&header.run) {
            return Err(refuse(&format!("this run differs from that one in {difference}")));
        }
        if !destination.go_back_to(Some(header.suite))? {
            return Err(refuse("the cases that were written have since been changed"));
        }
        Ok(Some(bookmark))
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= *lock(&self.due)
    }

    /// The cases reach the disk first, so a checkpoint never speaks of any that are not there.
    pub fn save(&self, destination: &Destination, bookmark: &Bookmark) -> io::Result<()> {
        let write = || {
            let (suite, bookmark) = (destination.mark()?, serde_json::to_string(bookmark)?);
            let (run, bookmark_digest) = (self.run.clone(), digest([&bookmark]));
            let header =
                serde_json::to_string(&Header { format: FORMAT, run, suite, bookmark_digest })?;
            output::save(&self.path, &format!("{header}\n{bookmark}"))
                .map_err(|error| io::Error::other(error.to_string()))
        };
        let (outcome, mut due) = (write(), lock(&self.due));
        let interval = (due.elapsed() * WORK_PER_PAUSE).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
        *due = Instant::now() + interval;
        outcome
    }

    pub fn remove(&self) {
        // One that stays is harmless: it is followed only while its cases are still there.
        let _ = std::fs::remove_file(&self.path);
    }
}

fn parse(bytes: &[u8]) -> Option<(Header, Bookmark)> {
    let (header, bookmark) = str::from_utf8(bytes).ok()?.split_once('\n')?;
    let header: Header = serde_json::from_str(header).ok()?;
    let is_sound = header.format == FORMAT && header.bookmark_digest == digest([bookmark]);
    is_sound.then_some((header, serde_json::from_str(bookmark).ok()?))
}
