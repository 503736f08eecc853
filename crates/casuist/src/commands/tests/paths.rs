//! `casuist tests --cover paths`, which can be divided into shards and resumed.

use std::io;
use std::path::Path;

use casuist_analysis::{Bookmark, Case, Options, PathSink, PathsReport, Share, TestsReport, Trail};

use super::{Failed, Suite};
use crate::cli::{Emit, Tests};
use crate::console;
use crate::emit::{Checkpoint, Destination, Emitter};
use crate::exit::Result;
use crate::identity::Identity;
use crate::shard::{Detail, letter};
use crate::subject::Subject;

pub struct Listing<'a> {
    flags: &'a Tests,
    run: Identity,
    checkpoint: Option<Checkpoint>,
    from: Option<Bookmark>,
}

impl<'a> Listing<'a> {
    /// With the destination, which holds the cases of the run that this one resumes.
    pub fn open(
        flags: &'a Tests,
        run: Identity,
        emit: Option<Emit>,
        path: Option<&Path>,
    ) -> Result<(Listing<'a>, Destination)> {
        let mut listing = Listing { flags, run, checkpoint: None, from: None };
        // Any other form is written whole, at the end.
        let Some(path) = path.filter(|_| matches!(emit, Some(Emit::Jsonl | Emit::Csv))) else {
            return Ok((listing, Destination::open(path)?));
        };
        let destination = Destination::resumable(path)?;
        let run = (listing.run.clone())
            .with("--shard", flags.shard.map(|shard| shard.to_string()))
            .with("--emit", if emit == Some(Emit::Csv) { "csv" } else { "jsonl" });
        listing.checkpoint = Checkpoint::beside(&destination, run);
        if let Some(checkpoint) = &listing.checkpoint {
            listing.from = checkpoint.restore(&destination, path, flags.resume)?;
        }
        Ok((listing, destination))
    }

    pub fn can_resume(&self) -> bool {
        self.checkpoint.is_some()
    }

    /// `None` for a run that starts from the beginning.
    pub fn cases_before(&self) -> Option<u64> {
        self.from.as_ref().map(|from| from.cases)
    }

    pub fn list(
        &self,
        subject: &Subject,
        options: &Options,
        suite: &Suite,
    ) -> std::result::Result<PathsReport, Failed> {
        let share = self.flags.shard.map_or(Share::WHOLE, |shard| shard.share());
        let sink = Sink { suite, checkpoint: self.checkpoint.as_ref() };
        casuist_analysis::paths(&subject.program, options, share, self.from.as_ref(), &sink)
    }

    pub fn finish(
        self,
        subject: &Subject,
        listed: PathsReport,
        emitter: Option<Emitter>,
    ) -> Result<TestsReport> {
        let PathsReport { report, statuses, cut, bookmark } = listed;
        let Some(emitter) = emitter else { return Ok(report) };
        // Whoever asks for so many cases has all they want, unless they take them in instalments.
        let bookmark = bookmark.filter(|_| !report.reached_max_cases || self.flags.resume);
        let left = self.checkpoint.as_ref().zip(bookmark);
        if let Some((checkpoint, bookmark)) = &left {
            checkpoint.save(emitter.destination(), bookmark).map_err(Failed::Sink)?;
        }
        if let Some(shard) = self.flags.shard {
            let (points, reached_max_cases) =
                (statuses.into_iter().map(letter).collect(), report.reached_max_cases);
            let mut summary = super::json(subject, &report, false);
            let detail = Detail { cut, points, reached_max_cases, ..Detail::default() };
            shard.stamp(&mut summary, self.run, detail);
            emitter.destination().write_final(format!("{summary}\n").as_bytes())?;
        }
        emitter.finish()?;
        if left.is_some() {
            console::note("paths are left; the same command with --resume goes on from here");
        } else if let Some(checkpoint) = &self.checkpoint {
            checkpoint.remove();
        }
        Ok(report)
    }
}

struct Sink<'a> {
    suite: &'a Suite<'a>,
    checkpoint: Option<&'a Checkpoint>,
}

impl PathSink for Sink<'_> {
    fn take(&self, trail: Trail, case: &Case) -> io::Result<()> {
        self.suite.take(case, Some(trail))
    }

    fn wants_bookmark(&self) -> bool {
        self.checkpoint.is_some_and(Checkpoint::is_due)
    }

    fn keep(&self, bookmark: &Bookmark) -> io::Result<()> {
        match (self.checkpoint, &self.suite.emitter) {
            (Some(checkpoint), Some(emitter)) => checkpoint.save(emitter.destination(), bookmark),
            _ => Ok(()),
        }
    }
}
