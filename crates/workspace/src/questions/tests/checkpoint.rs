//! The hidden file from which `tests --resume` goes on.
//!
//! Its first line is a [`Header`], and its second the bookmark.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use casuist_analysis::Bookmark;
use casuist_report::shard::Identity;
use casuist_report::{Error, Result, digest};
use serde::{Deserialize, Serialize};

use super::suite_file;
use crate::output::{self, Destination, Mark, Writable};
use crate::sync::lock;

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
    /// Whether the first run found another suite at the destination.
    #[serde(default)]
    found_a_file: bool,
}

pub struct Checkpoint {
    path: PathBuf,
    suite: PathBuf,
    found_a_file: bool,
    /// What the run went on from.
    resumed: Option<Mark>,
    run: Identity,
    due: Mutex<Instant>,
}

impl Checkpoint {
    /// `None` if the destination is a stream.
    pub fn beside(destination: &Destination, suite: &Path, run: Identity) -> Option<Checkpoint> {
        let (path, due) = (destination.companion("resume")?, Instant::now() + SHORTEST_INTERVAL);
        let (suite, found_a_file) = (suite.to_owned(), suite_file::is_occupied(suite));
        Some(Checkpoint { path, suite, found_a_file, resumed: None, run, due: due.into() })
    }

    pub fn found_a_file(&self) -> bool {
        self.found_a_file
    }

    /// Takes the destination back to the last checkpoint, or to nothing.
    pub fn restore(
        &mut self,
        destination: &Destination,
        resumes: bool,
    ) -> Result<Option<Bookmark>> {
        let suite = &self.suite;
        if !(resumes && self.path.is_file()) {
            self.remove();
            return destination.go_back_to(None, &[]).map(|_| None);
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
        if !destination.go_back_to(Some(header.suite), &[suite, &suite_file::incomplete(suite)])? {
            return Err(refuse("the cases that were written have since been changed"));
        }
        (self.found_a_file, self.resumed) = (header.found_a_file, Some(header.suite));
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
            let found_a_file = self.found_a_file;
            let header = Header { format: FORMAT, run, suite, bookmark_digest, found_a_file };
            let text = format!("{}\n{bookmark}", serde_json::to_string(&header)?);
            output::save(&Writable::own(self.path.clone()), &text)
                .map_err(|error| io::Error::other(error.to_string()))
        };
        let (outcome, mut due) = (write(), lock(&self.due));
        let interval = (due.elapsed() * WORK_PER_PAUSE).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
        *due = Instant::now() + interval;
        outcome
    }

    /// Once nothing is left to resume, and the suite is at `written`.
    pub fn finish(&self, written: Option<&Path>) {
        self.remove();
        let earlier = suite_file::incomplete(&self.suite);
        if written != Some(&earlier) && self.resumed.is_some_and(|mark| mark.starts(&earlier)) {
            let _ = std::fs::remove_file(earlier);
        }
    }

    fn remove(&self) {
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
