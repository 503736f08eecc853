//! The one place that decides whether a path may be written.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use casuist_core::files::{Disk, FileSystem, canonical};
use casuist_report::{Error, Result, suite};
use encoding_rs_io::DecodeReaderBytes;

use crate::boundary::SETTINGS;
use crate::languages::is_like_a_source;
use crate::options::Options;

/// A path whose file may be replaced.
#[derive(Clone, Debug)]
pub struct Writable(PathBuf);

impl Writable {
    /// `sources` are the canonical paths of the files that loads have read.
    pub fn new(path: &Path, options: &Options, sources: &[PathBuf]) -> Result<Writable> {
        let real = canonical(path);
        let mut inputs = options.inputs.iter().chain(&options.loading.config);
        let objection = if is_stream(path) {
            None
        } else if sources.contains(&real) || inputs.any(|it| canonical(it) == real) {
            Some("is a file that this command reads")
        } else if !path.is_file() {
            None
        } else if SETTINGS.iter().any(|name| path.ends_with(name)) {
            Some("already exists, and holds settings")
        } else if is_baseline(path) {
            Some("is a baseline")
        } else if is_like_a_source(path) {
            let why = "is a source that Casuist did not generate, or that has been edited since";
            (!is_generated(path)).then_some(why)
        } else {
            // A law may include a file of any name, and any tool may keep its settings beside it.
            let is_ours = is_named_as_a_result(path) || is_suite(path) || is_generated(path);
            (!is_ours).then_some("is a file that Casuist did not generate")
        };
        let writable = Writable::whatever_it_holds(path, options)?;
        objection.map_or(Ok(()), |why| refuse(path, why, options)).map(|()| writable)
    }

    /// For a baseline that is being updated, or a folder that is added to.
    pub fn whatever_it_holds(path: &Path, options: &Options) -> Result<Writable> {
        // The folders down to the current one are the user's choice, and those below it a project's.
        let below = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
        let own = below.unwrap_or(path);
        let mut steps = own.ancestors().take(if own.is_absolute() { 1 } else { usize::MAX });
        if let Some(link) =
            steps.find(|step| step.is_symlink()).filter(|_| !is_standard_stream(path))
        {
            refuse(link, "is a symbolic link", options)?;
        }
        if path.is_file() && path.metadata().is_ok_and(|it| it.permissions().readonly()) {
            refuse(path, "is write-protected", options)?;
        }
        Ok(Writable(path.to_owned()))
    }

    /// For a name that only Casuist gives.
    pub fn own(path: PathBuf) -> Writable {
        Writable(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

fn refuse(path: &Path, why: &str, options: &Options) -> Result<()> {
    if options.force {
        return Ok(());
    }
    let message = format!("`{}` {why}", path.display());
    Err(Error::with_help(message, "write to another path, or pass --force"))
}

/// A device or a pipe, which is written to and not replaced.
pub(super) fn is_stream(path: &Path) -> bool {
    is_standard_stream(path)
        || path.symlink_metadata().is_ok_and(|it| !it.is_file() && !it.is_symlink())
}

/// The system's own links to the files that a process has open.
fn is_standard_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it))
}

fn is_generated(path: &Path) -> bool {
    Disk.read(path).is_ok_and(|it| suite::is_generated(&it))
}

fn is_named_as_a_result(path: &Path) -> bool {
    let known = ["jsonl", "ndjson", "csv", "json", "html", "sarif", "xml"];
    path.extension().is_some_and(|own| known.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// One with no case may be empty, or hold only the summary of its shard.
fn is_suite(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| it.len() == 0)
        || starts_with(path, &[r#"{"file":"#, r#"{"version":,"#, "case,"])
}

/// By how it starts, so that one with the marks of a merge counts too.
fn is_baseline(path: &Path) -> bool {
    starts_with(path, &[r#"{"version":,"findings":["#, r#"{"findings":["#])
}

/// Spaces and digits aside.
fn starts_with(path: &Path, choices: &[&str]) -> bool {
    let mut start = Vec::new();
    let _ = File::open(path)
        .and_then(|it| DecodeReaderBytes::new(it).take(1000).read_to_end(&mut start));
    start.retain(|byte| byte.is_ascii_graphic() && !byte.is_ascii_digit());
    choices.iter().any(|it| start.starts_with(it.as_bytes()))
}
