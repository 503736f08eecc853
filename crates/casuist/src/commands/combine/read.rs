//! Reading the results of shards, and making sure that they are all those of one run.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor};
use std::path::{Path, PathBuf};

use casuist_core::Diagnostic;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::exit::{Error, Result};
use crate::input;
use crate::shard::{FORMAT, Shard, Stamp};

/// The missing shards that an error names.
const MOST_NAMES: usize = 30;
/// A larger file is a suite, and no report that was laid out over several lines.
const LARGEST_REPORT: u64 = 256 << 20;

pub struct Saved {
    pub path: PathBuf,
    /// Without its stamp.
    pub report: Json,
    pub stamp: Stamp,
    /// How many lines come before the report.
    pub cases: u64,
}

impl Saved {
    pub fn damaged(&self, how: &str) -> Error {
        Error::new(format!("{} is damaged: {how}", self.name()))
    }

    pub fn name(&self) -> String {
        format!("shard {} (`{}`)", self.stamp.shard, self.path.display())
    }

    /// The report's list under this key, of which each item is an object.
    pub fn list(&self, key: &str) -> Result<&[Json]> {
        let list = self.report[key].as_array().filter(|list| list.iter().all(Json::is_object));
        list.map(Vec::as_slice).ok_or_else(|| self.damaged(&format!("it has no list of `{key}`")))
    }
}

/// In order, and never none.
pub fn all_shards(paths: &[PathBuf]) -> Result<Vec<Saved>> {
    let mut shards: Vec<Saved> = paths.iter().map(|path| read(path)).collect::<Result<_>>()?;
    shards.sort_by_key(|saved| saved.stamp.shard.index);
    let faults = mismatches(&shards);
    let faults = if faults.is_empty() { gaps_and_repeats(&shards) } else { faults };
    if faults.is_empty() { Ok(shards) } else { Err(faults.into()) }
}

fn difference(own: &Stamp, other: &Stamp) -> Option<String> {
    let count = (own.shard.count != other.shard.count)
        .then(|| format!("the number of shards ({}, not {})", own.shard.count, other.shard.count));
    own.run.difference_from(&other.run).or(count)
}

/// Blames the few, not the first.
fn mismatches(shards: &[Saved]) -> Vec<Diagnostic> {
    let mut alike: Vec<(&Saved, usize)> = Vec::new();
    for saved in shards {
        match alike.iter_mut().find(|(known, _)| difference(&saved.stamp, &known.stamp).is_none()) {
            Some((_, count)) => *count += 1,
            None => alike.push((saved, 1)),
        }
    }
    let Some(&(usual, _)) = alike.iter().rev().max_by_key(|(_, count)| *count) else {
        return vec![Diagnostic::new("there are no shards to join")];
    };
    let with_cut = shards.iter().find(|saved| saved.stamp.detail.cut.is_some());
    let mismatch = |saved: &Saved| {
        let (other, difference) = match difference(&saved.stamp, &usual.stamp) {
            Some(difference) => (usual, difference),
            None if alike.len() == 1 && saved.stamp.detail.cut != with_cut?.stamp.detail.cut => {
                (saved.stamp.detail.cut.and(with_cut)?, "how it divided the paths".to_owned())
            }
            None => return None,
        };
        let message = format!("{} differs from {} in {difference}", saved.name(), other.name());
        Some(Diagnostic::new(message).with_help("run every shard alike, but for K in --shard K/N"))
    };
    shards.iter().filter_map(mismatch).collect()
}

fn gaps_and_repeats(shards: &[Saved]) -> Vec<Diagnostic> {
    let repeats = shards.windows(2).filter(|pair| pair[0].stamp.shard == pair[1].stamp.shard);
    let mut faults: Vec<Diagnostic> = repeats
        .map(|pair| {
            let (shard, [one, other]) =
                (pair[0].stamp.shard, [0, 1].map(|at| pair[at].path.display()));
            Diagnostic::new(format!("shard {shard} is given twice: `{one}` and `{other}`"))
        })
        .collect();
    let count = shards[0].stamp.shard.count;
    let is_missing =
        |index: &u32| shards.binary_search_by_key(index, |it| it.stamp.shard.index).is_err();
    let missing = (1..=count).filter(is_missing).map(|index| Shard { index, count }.to_string());
    let mut missing: Vec<String> = missing.collect();
    if missing.len() > MOST_NAMES {
        let rest = missing.split_off(MOST_NAMES).len();
        missing.push(format!("and {rest} more"));
    }
    faults.extend(match &missing[..] {
        [] => None,
        [one] => Some(Diagnostic::new(format!("shard {one} is missing"))),
        _ => Some(Diagnostic::new(format!("shards {} are missing", missing.join(", ")))),
    });
    faults
}

fn read(path: &Path) -> Result<Saved> {
    let (mut count, mut last) = (0, Vec::new());
    each_line(path, |line| {
        count += 1;
        last.clear();
        last.extend_from_slice(line);
        Ok(())
    })?;
    let stamped = |json: Option<Json>| json.filter(|json| json["shard"].is_object());
    let whole_file = || {
        path.metadata().ok().filter(|file| file.len() < LARGEST_REPORT)?;
        stamped(serde_json::from_str(&input::read_long_file(path).ok()?.text).ok())
    };
    let (mut report, cases) = stamped(serde_json::from_slice(&last).ok())
        .map(|report| (report, count - 1))
        .or_else(|| Some((whole_file()?, 0)))
        .ok_or_else(|| {
            Diagnostic::new(format!("`{}` is not the whole result of a shard", path.display()))
                .with_help("that is the suite of `tests --shard K/N`, or what `check` or `mutate` prints with --shard K/N --format json")
        })?;
    let stamp = report.as_object_mut().and_then(|fields| fields.shift_remove("shard"));
    let (stamp, shown) = (stamp.unwrap_or_default(), path.display());
    if let Some(format) = stamp["format"].as_u64().filter(|&format| format > FORMAT) {
        let message = format!("`{shown}` is a shard of format {format}");
        return Err(Diagnostic::new(message).with_help("it needs a later Casuist").into());
    }
    let stamp = Stamp::deserialize(stamp)
        .map_err(|error| Error::new(format!("`{shown}` is a damaged shard: {error}")))?;
    let saved = Saved { path: path.to_owned(), report, stamp, cases };
    match saved.stamp.shard.is_valid() {
        true => Ok(saved),
        false => Err(saved.damaged("there is no such shard")),
    }
}

/// Each line that is not blank, without its ending. A suite may be larger than memory.
pub fn each_line(path: &Path, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let unreadable = |error: io::Error| Error::io("read", path, &error);
    let mut file = BufReader::new(File::open(input::existing_file(path)?).map_err(unreadable)?);
    let mut reader: Box<dyn BufRead> = match file.fill_buf().map_err(unreadable)? {
        // A byte-order mark, as PowerShell's `>` writes.
        [0xEF | 0xFE | 0xFF, ..] => {
            Box::new(Cursor::new(input::read_long_file(path)?.text.clone()))
        }
        _ => Box::new(file),
    };
    let mut line = Vec::new();
    while reader.read_until(b'\n', &mut line).map_err(unreadable)? > 0 {
        if !line.trim_ascii().is_empty() {
            visit(line.trim_ascii())?;
        }
        line.clear();
    }
    Ok(())
}
