//! The file that a suite goes to: its format, and what keeps a complete suite from being lost.

use std::path::{Path, PathBuf};

use casuist_core::files::canonical;
use casuist_report::shard::Identity;
use casuist_report::suite::Format;
use casuist_report::tests::Data;
use casuist_report::{Error, Result, digest, wording};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::output::{self, Destination, Mark, Writable};
use crate::solver::cache_folder;

/// The format that is asked for, unless the extension says another.
pub fn format_of(path: &Path, asked: Option<Format>) -> Result<Format> {
    let shown = path.display();
    match (Format::by_extension(path), asked) {
        (Some(own), Some(asked)) if own != asked => {
            let message = format!("the extension of `{shown}` is that of another format");
            Err(Error::with_help(message, "change the name, or leave out --emit"))
        }
        (None, None) if path.extension().is_some() => Err(Error::with_help(
            format!("cannot tell the format of `{shown}`"),
            "end its name in .jsonl, .csv, .rkt or the law's extension, or choose one with --emit",
        )),
        (own, _) => Ok(own.or(asked).unwrap_or(Format::Jsonl)),
    }
}

/// Whether a suite that is cut short has something there to leave alone.
pub fn is_occupied(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
}

/// `suite.incomplete.jsonl`.
pub fn incomplete(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = format!(".{}", wording::extension(&name));
    let (stem, rest) =
        name.split_at(name.rfind(&extension).or(name.rfind('.')).unwrap_or(name.len()));
    path.with_file_name(format!("{stem}.incomplete{rest}"))
}

/// Sends a suite that was cut short beside `path`, and gives its new path.
pub fn divert(cx: &Context, destination: &mut Destination, path: &Path) -> Result<PathBuf> {
    let beside = incomplete(path);
    destination.redirect(&cx.writable(&beside)?);
    let shown = path.display();
    cx.note(&format!("the suite is incomplete, so `{shown}` is unchanged; --force replaces it"));
    Ok(beside)
}

/// Lets `--resume` tell that a run has finished. It is in the cache, to leave the project clean.
#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub run: Identity,
    pub suite: Mark,
    pub summary: Data,
}

impl Receipt {
    fn place(suite: &Path) -> Option<PathBuf> {
        let name = digest([canonical(suite).as_os_str().as_encoded_bytes()]);
        Some(cache_folder()?.join("finished").join(name))
    }

    /// Without one, the run is only done again.
    pub fn keep(&self, suite: &Path) -> Option<()> {
        let place = Receipt::place(suite)?;
        std::fs::create_dir_all(place.parent()?).ok()?;
        output::save(&Writable::own(place), &serde_json::to_string(self).ok()?).ok()
    }

    /// The summary, if the file is still what this run wrote.
    pub fn find(suite: &Path, run: &Identity) -> Option<Data> {
        let own: Receipt =
            serde_json::from_slice(&std::fs::read(Receipt::place(suite)?).ok()?).ok()?;
        (run.difference_from(&own.run).is_none() && own.suite.is_all_of(suite))
            .then_some(own.summary)
    }
}
